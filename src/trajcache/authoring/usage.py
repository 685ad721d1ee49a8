"""Which playbooks some flows use."""

from collections.abc import Iterable, Sequence

from trajcache.core.playbook import PlaybookStore
from trajcache.core.steps import StepKey
from trajcache.flows import Flow, FlowStep, Folders


def with_their_folders(flows: Sequence[Flow], folders: Folders | None = None) -> list[Flow]:
    """The flows, followed by the setups and teardowns that run around them."""
    folders = folders or Folders()
    around = {folder.path: folder for flow in flows for folder in folders.around(flow)}
    return [*flows, *(f for each in around.values() for f in (each.setup, each.teardown) if f)]


def cached_steps(flows: Iterable[Flow]) -> list[FlowStep]:
    """The steps that may have a playbook."""
    steps = (step for flow in flows for step in (*flow.steps, *flow.teardown))
    return [step for step in steps if not step.is_address and not step.step.always_agent]


def not_learned(flows: Iterable[Flow], store: PlaybookStore) -> list[StepKey]:
    """The steps at which a cache-only run is sure to miss."""
    needed = (s.key for s in cached_steps(flows) if s.kind != "open" and not s.step.optional)
    return [
        key
        for key in dict.fromkeys(needed)
        if not (playbook := store.get(key))
        or all(trajectory.status == "stale" for trajectory in playbook.trajectories)
    ]
