"""Which tests a rerun takes, and why it may be refused."""

from collections.abc import Mapping
from pathlib import Path

from trajcache.flows.errors import DeviceNeeded, FlowError, RerunRefused
from trajcache.flows.flow import Flow
from trajcache.flows.schedule import Booking, Order
from trajcache.flows.settings import Settings
from trajcache.runs import Entry, Run, RunNotFound
from trajcache.runs.verdict import name_after


def source_of(run: Run, entry: Entry, project: Path | None = None) -> Path | None:
    """The file of a run's test, or None if it had none. It may be gone.

    A run from another machine, or from a project that has moved, is looked for in ``project``.
    """
    if entry.file is None:
        return None
    then = Path(run.header.directory) if run.header.directory else None
    return (then if then and then.is_dir() else project or Path.cwd()) / entry.file


def plan_rerun(
    run: Run,
    settings: Settings,
    built: Mapping[str, Flow],
    *,
    only_failed: bool,
    test: str | Entry | None,
    device: str | None,
) -> Order:
    """``built`` holds the run's flows that had no file, by test id. Raises ``RerunRefused``."""
    tests = _chosen(run, only_failed, test)
    others = [entry for entry in run.entries if entry.role != "test"]
    files = {entry.id: source_of(run, entry, settings.directory) for entry in (*tests, *others)}
    homes = {home for t in tests if (file := files[t.id]) for home in file.parents}
    hooks = [e for e in others if (f := files[e.id]) and f.parent in homes]
    if gone := [e.file for e in (*tests, *hooks) if (file := files[e.id]) and not file.is_file()]:
        names = list(dict.fromkeys(map(str, gone)))
        more = f" and {len(names) - 3} more" * (len(names) > 3)
        raise RerunRefused(
            f"Cannot rerun {run.id}: {', '.join(names[:3])}{more} {'are' if names[1:] else 'is'} "
            "gone. Put back what was renamed or deleted, or start a new run."
        )
    flows = [_flow(run, entry, files[entry.id], built) for entry in tests]
    devices = _devices(run, tests, settings, device)
    plan = run.header.plan if test is None else None
    suffix = "Rerun Failed" if only_failed and test is None else "Rerun"
    return Order(
        [Booking(f, t.name, devices[t.device], t.id) for f, t in zip(flows, tests, strict=True)],
        [file.parent for hook in hooks if (file := files[hook.id])],
        f"{plan or name_after([entry.name for entry in tests])} ({suffix})",
        plan,
        trigger="rerun",
        rerun_of=run.id,
    )


def _chosen(run: Run, only_failed: bool, test: str | Entry | None) -> list[Entry]:
    if run.state == "running":
        raise RerunRefused(f"Cannot rerun {run.id}: it is still running. Wait for it to end.")
    failed = [result for result in run.results if result.status.is_failure]
    tests: list[Entry] = list(failed if only_failed else run.tests)
    if test is not None:
        try:
            wanted = run.find(test if isinstance(test, str) else test.id)
        except RunNotFound as error:
            raise RerunRefused(str(error)) from None
        tests = [entry for entry in tests if entry.id == wanted.id]
    if not tests:
        why = "nothing failed" if only_failed else "there is no test to run"
        if only_failed and run.not_executed:
            why += ". Rerun all of it to reach the tests that were not executed"
        raise RerunRefused(f"Cannot rerun {run.id}: {why}.")
    return tests


def _flow(run: Run, entry: Entry, file: Path | None, built: Mapping[str, Flow]) -> Flow:
    if entry.id in built:
        return built[entry.id]
    if file is None:
        raise RerunRefused(
            f'Cannot rerun {run.id}: "{entry.name}" came from Python code and has no flow file. '
            "Run that code again."
        )
    try:
        return Flow.read(file)
    except FlowError as error:
        raise RerunRefused(f"Cannot rerun {run.id}: {error}") from None


def _devices(
    run: Run, tests: list[Entry], settings: Settings, named: str | None
) -> dict[str | None, str | None]:
    """The named device stands in for those that are unknown, or for all if none is."""
    used = {entry.device for entry in tests}
    unknown = {name for name in used if name is not None and name not in settings.devices}
    if unknown and named is None:
        choices = f" Choose from: {', '.join(settings.devices)}." * bool(settings.devices)
        raise DeviceNeeded(
            f'Cannot rerun {run.id}: its device "{min(unknown)}" is not in the settings. '
            f"Name the device to run on.{choices}"
        )
    return {name: named if named and name in (unknown or used) else name for name in used}
