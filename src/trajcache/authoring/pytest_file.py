"""A flow as a pytest file that needs only Playwright."""

import os
from collections.abc import Iterable, Mapping
from textwrap import indent

from attrs import define, evolve, field

from trajcache.authoring.drafts import as_values
from trajcache.authoring.references import rewritten
from trajcache.authoring.snippets import preamble
from trajcache.authoring.snippets.texts import one_line, quoted, variable, write_text
from trajcache.authoring.snippets.write_actions import UNWRITABLE, write_action
from trajcache.authoring.snippets.write_targets import write_setting, write_target
from trajcache.core import templates
from trajcache.core.actions import Action, Outcome, names_in
from trajcache.core.addresses import path_fits, path_of
from trajcache.core.errors import UsageError
from trajcache.core.playbook import PlaybookStore, Trajectory
from trajcache.core.secrets import Secret, Value
from trajcache.core.templates import Placeholder
from trajcache.flows import Flow, FlowStep, Folders
from trajcache.playbooks import StoreLike, open_store
from trajcache.playbooks.names import words

_MACROS = {
    "@unique": '"u" + uuid4().hex[:9]',
    "@uuid": "str(uuid4())",
    "@email": '"u" + uuid4().hex[:9] + "@example.test"',
    "@today": "datetime.now().date().isoformat()",
    "@now": 'datetime.now().isoformat(timespec="seconds")',
}
_FIXTURE = '''\
@pytest.fixture
def page(request):
    """A page that shows the app. The variable BASE_URL says where that is."""
    with ExitStack() as stack:
        try:
            playwright = request.getfixturevalue("playwright")  # if pytest-playwright has one
        except pytest.FixtureLookupError:
            playwright = stack.enter_context(sync_playwright())
        headed = request.config.getoption("--headed", False)
        browser = playwright.chromium.launch(executable_path=which("chromium"), headless=not headed)
        stack.callback(browser.close)
        yield browser.new_context(base_url={address}).new_page()'''


def export_pytest(
    store: StoreLike,
    flow: Flow | str | os.PathLike[str],
    *,
    base_url: str | None = None,
    values: Mapping[str, object] | None = None,
) -> str:
    """The source of a pytest file that does the flow, with its folder's setup and teardown.

    Each step is its newest trajectory that is not stale. Secrets, a host's macros and variables
    with no value are read from the environment. Raises ``UsageError`` that lists each step that
    has no playbook or needs a model or a tool.
    """
    flow = flow if isinstance(flow, Flow) else Flow.read(flow)
    folders = Folders().around(flow)
    before = [*(folder.setup for folder in folders if folder.setup), flow]
    after = [flow, *(folder.teardown for folder in reversed(folders) if folder.teardown)]
    lets = {
        name.casefold(): let for each in (*after, *before) for name, let in each.variables.items()
    }
    given = {
        n.casefold(): v if isinstance(v, Secret) else templates.escape(v)
        for n, v in as_values(values).items()
    }
    test = _Test(
        open_store(store),
        lets | given,
        {s.into.casefold() for f in (*before, *after) for s in (*f.steps, *f.teardown) if s.into},
    )
    address = f'environ.get("BASE_URL", {quoted(base_url)})' if base_url else 'environ["BASE_URL"]'
    body = [
        line
        for each in before
        if each.steps
        for line in test.opening(each, address) + test.steps(each.steps)
    ]
    teardown = test.steps(step for each in after for step in each.teardown)
    if test.faults:
        raise UsageError(f'"{flow.name}" cannot be exported:\n' + "\n".join(test.faults))
    if teardown:
        body = ["try:", *_indented(body), "finally:", *_indented(teardown)]
    name = "_".join(word for word in words(flow.name) if f"_{word}".isidentifier()) or "flow"
    function = "\n".join(
        [f"def test_{name}(page: Page) -> None:", *_indented([*test.top, "", *body])]
    )
    fixture = _FIXTURE.format(address=address)
    return preamble.module(f"{function}\n\n\n{fixture}", title=f"# {one_line(flow.name)}")


def _indented(lines: list[str]) -> list[str]:
    return [indent("\n".join(lines).strip("\n") or "pass", "    ")]


def _renamed(template: str, names: Mapping[str, str] = {}) -> str:
    """A flow's names are the same in any case, and an earlier step's value is the flow's too."""

    def rename(name: str) -> str:
        return names.get(name) or (name if name[0] in "$@*#" else name.removeprefix("^").casefold())

    parts = templates.parse(template)
    return templates.join(
        p if isinstance(p, str) else Placeholder(rename(p.name), p.format) for p in parts
    )


@define
class _Test:
    store: PlaybookStore
    lets: Mapping[str, Value]
    captured: set[str]
    top: list[str] = field(factory=list)
    """The variables that are known before the first step."""
    faults: list[str] = field(factory=list)
    defined: set[str] = field(factory=set)
    path: str | None = None
    count: int = 0

    def opening(self, flow: Flow, address: str) -> list[str]:
        return [] if flow.steps[0].is_address else [f"page.goto({address})", ""]

    def steps(self, steps: Iterable[FlowStep]) -> list[str]:
        return [
            line for step in steps for line in (f"# {one_line(str(step))}", *self.step(step), "")
        ]

    def step(self, step: FlowStep) -> list[str]:
        self.count += 1
        trajectory = self.choose(step)
        if trajectory is None and step.kind == "open":
            self.path = path_of(f"http://app{step.text}") if step.text[0] == "/" else None
            address = _renamed(step.text)
            return [*self.define(templates.names(address)), f"page.goto({write_text(address)})"]
        if trajectory is None or step.step.always_agent:
            cause = (
                "it is for the agent"
                if step.step.always_agent
                else "it has no playbook; run the flow first"
            )
            self.faults.append(f'  "{step.text}": {cause}')
            return []
        own = {a.into: f"{a.into}_{self.count}" for a in trajectory.actions if a.into}
        answer = step.into and step.into.casefold()
        actions = [
            evolve(
                rewritten(a, lambda text, _: _renamed(text, own)),
                into=own.get(a.into or "", answer if a.verb == "read" else None),
            )
            for a in trajectory.actions
        ]
        if not step.step.verify_outcome:
            actions = [evolve(action, outcome=Outcome()) for action in actions]
        lines = [line for action in actions for line in write_action(action)]
        if any(a.verb == "tool" for a in actions) or any(
            line.startswith(UNWRITABLE) for line in lines
        ):
            self.faults.append(
                f'  "{step.text}": it needs a model, a tool or a comparison of pictures'
            )
        self.path = next((a.outcome.path for a in reversed(actions) if a.outcome.path), self.path)
        warning = ["# Recorded for one state of the page; nothing here checks that it still holds."]
        needed = sorted(names_in(actions) - {action.into for action in actions})
        lines = _if_there(actions[0], lines) if step.step.optional and actions else lines
        return self.define(needed) + warning * trajectory.pinned + lines

    def choose(self, step: FlowStep) -> Trajectory | None:
        playbook = None if step.is_address else self.store.get(step.key)
        live = [t for t in playbook.trajectories if t.status != "stale"] if playbook else []

        def elsewhere(trajectory: Trajectory) -> bool:
            start = (trajectory.start.path or "").replace("{*}", templates.ANY_TEXT)
            return bool(start and self.path) and not path_fits(start, f"http://app{self.path}")

        return min(live, key=lambda t: (elsewhere(t), bool(t.pins)), default=None)

    def define(self, names: Iterable[str]) -> list[str]:
        """The lines that give these names their values, unless those can stand at the top."""
        lines = []
        for name in names:
            if name in self.defined or name in self.captured or name[0] == "$":
                continue
            self.defined.add(name)
            let = self.lets.get(name)
            if not isinstance(let, str):
                value = _MACROS.get(name) or f"environ[{quoted(name.lstrip('@').upper())}]"
                self.top.append(f"{variable(name)} = {value}")
                continue
            needed = templates.names(_renamed(let))
            lines += self.define(needed)
            line = f"{variable(name)} = {write_text(_renamed(let))}"
            if self.captured.isdisjoint(needed):
                self.top.append(line)
            else:
                self.captured.add(name)
                lines.append(line)
        return lines


def _if_there(first: Action, lines: list[str]) -> list[str]:
    if first.target is None or first.target.kind == "point":
        return lines
    test = f"if appears({write_target(first.target)}):"
    return [*write_setting(first.target), test, *_indented(lines)]
