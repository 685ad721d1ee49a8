"""What a run consists of, and what each part must wait for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import define, evolve, field, frozen

from trajcache.core.secrets import Value
from trajcache.flows.errors import FlowError
from trajcache.flows.flow import Flow, shown
from trajcache.flows.folders import Folder, Folders
from trajcache.flows.jobs import Inheritance
from trajcache.flows.variables import check_values, defined_by
from trajcache.runs import Entry, Result
from trajcache.runs.layout import slug
from trajcache.runs.results import Role


@frozen
class Booking:
    """A flow to run as a test, under a name and on a device."""

    flow: Flow
    name: str
    device: str | None
    id: str = ""


@frozen
class Order:
    """A run that is asked for. ``folders`` may have a setup even if they are a project's own."""

    bookings: Sequence[Booking]
    folders: Sequence[Path]
    name: str | None
    plan: str | None
    trigger: str | None
    rerun_of: str | None = None
    withheld: Sequence[str] = ()
    """Variables that the first run was given and did not keep."""


@define(eq=False)
class Part:
    """A test, setup or teardown of a run, and how far it has come.

    ``setups`` are those of its folders, outermost first. ``after`` must be over before it starts.
    """

    entry: Entry
    flow: Flow
    values: dict[str, Value]
    setups: tuple[Part, ...]
    after: list[Part] = field(factory=list)
    over: bool = False
    began: bool = False
    passed: bool = False
    reason: str = ""
    inheritance: Inheritance | None = None

    def end(self, result: Result | None) -> None:
        self.over = True
        if result:
            self.passed, self.reason = result.status.is_pass, result.reason

    @property
    def failed_setup(self) -> Part | None:
        return next((setup for setup in self.setups if not setup.passed), None)


@define
class _Scope:
    """A folder on a device."""

    setup: Part | None
    teardown: Part | None


@define
class Scheduler:
    """Turns tests into parts. Raises ``FlowError`` for whatever would stop one of them."""

    directory: Path
    folders: Folders
    given: Mapping[str, Value]
    macros: Collection[str]
    _scopes: dict[tuple[Path, str | None], _Scope] = field(factory=dict)

    def schedule(self, bookings: Sequence[Booking]) -> list[Part]:
        """Tests in their order, each folder's between its setup and its teardown."""
        chains = [self.folders.around(booking.flow) for booking in bookings]
        last = {
            (folder.path, booking.device): index
            for index, (booking, chain) in enumerate(zip(bookings, chains, strict=True))
            for folder in chain
        }
        parts: list[Part] = []
        earlier: dict[object, Part] = {}
        for index, (booking, chain) in enumerate(zip(bookings, chains, strict=True)):
            flow, device = booking.flow, booking.device
            if not flow.steps:
                raise FlowError.at(flow.source, 0, "it has no steps before its teardown. Add one.")
            parts += self._enter(chain, device)
            test = self._part("test", flow, chain, device, booking.name, booking.id)
            # A flow that is repeated shows that it needs no reset only if it follows itself.
            if before := earlier.get(same := (flow.file or id(flow), device)):
                test.after.append(before)
            earlier[same] = test
            parts.append(test)
            for folder in reversed(chain):
                teardown = self._scopes[folder.path, device].teardown
                if teardown and last[folder.path, device] == index:
                    parts.append(teardown)
        return parts

    def _enter(self, chain: Sequence[Folder], device: str | None) -> Iterator[Part]:
        for depth, folder in enumerate(chain, 1):
            if (folder.path, device) in self._scopes:
                continue
            scope = self._scopes[folder.path, device] = _Scope(None, None)
            name = folder.path.name
            if folder.setup:
                scope.setup = self._part(
                    "setup", folder.setup, chain[:depth], device, f"{name} setup"
                )
                yield scope.setup
            if folder.teardown:
                flow = folder.teardown
                scope.teardown = self._part(
                    "teardown", flow, chain[:depth], device, f"{name} teardown"
                )
                scope.teardown.after += filter(None, [scope.setup])

    def _part(
        self,
        role: Role,
        flow: Flow,
        chain: Sequence[Folder],
        device: str | None,
        name: str,
        id: str = "",
    ) -> Part:
        scopes = [self._scopes[folder.path, device] for folder in chain]
        setups = tuple(scope.setup for scope in scopes if scope.setup)
        inherited = {name for setup in setups for name in defined_by(setup.flow)}
        secrets = check_values(flow, self.given, inherited, self.macros)
        rules = "\n\n".join(filter(None, (*(folder.rules for folder in chain), flow.rules)))
        file = shown(flow.file, self.directory) if flow.file else None
        part = Part(
            Entry(name, role, file, device, slug(id or name)),
            evolve(flow, rules=rules),
            {**self.given, **secrets},
            setups,
            [] if role == "teardown" else list(setups),
        )
        for scope in scopes:
            if scope.teardown:
                scope.teardown.after.append(part)
        return part
