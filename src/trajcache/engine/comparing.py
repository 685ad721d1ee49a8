"""How what was found differs from the recording, and what the detector makes of that."""

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Snapshot
from trajcache.core.browser import Found
from trajcache.core.comparison import Comparison, Difference, Verdict
from trajcache.core.events import Compared
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Trajectory, digest
from trajcache.core.secrets import reveal
from trajcache.detectors import detector_name, judge
from trajcache.engine.context import StepContext


def changed_values(context: StepContext, trajectory: Trajectory) -> list[str]:
    """The pinned values that are not what they were (rule 8), and values that it never met."""
    values = context.values
    changed = [
        p.name
        for p in trajectory.pins
        if p.name not in values or digest(reveal(values[p.name])) != p.digest
    ]
    unnamed = [name for name in context.given if name not in templates.names(context.key.text)]
    if unnamed and trajectory.recording.origin != "hand":
        met = {pin.name for pin in trajectory.pins} | set(trajectory.references)
        changed += [name for name in unnamed if name not in met and isinstance(values[name], str)]
    return changed


def differences_of(context: StepContext, action: Action, found: Found) -> tuple[Difference, ...]:
    target, pin = action.target, context.sources.pin
    differences = []
    if target and target.among and pin(found.alternatives) != target.among:
        reason = "it was chosen by judgement, and the alternatives no longer read the same"
        differences.append(Difference("alternatives", reason))
    if action.text_pin and pin(found.text) != action.text_pin:
        differences.append(
            Difference("text", f"what the agent relied on now reads '{found.text[:200]}'")
        )
    if action.page_pin and found.handle and pin(found.page_text) != action.page_pin:
        reason = "the agent made up text for this page, and the page no longer reads the same"
        differences.append(Difference("page", reason))
    return tuple(differences)


def change_of_section(action: Action, found: Found) -> tuple[Difference, ...]:
    within = action.target.within if action.target else ""
    if not within or "{" in within or found.within == templates.pattern(within, {}):
        return ()
    return (Difference("section", f"it is under '{found.within}', and was under '{within}'"),)


def comparison_of(
    context: StepContext,
    trajectory: Trajectory,
    at: int,
    found: Found,
    differences: tuple[Difference, ...],
    picture: Picture | None,
) -> Comparison:
    action = trajectory.actions[at]
    mask, used = context.flow.redactor.data, (*context.given, *trajectory.references)
    return Comparison(
        step=context.key.text,
        action=action,
        recorded=action.pre_check_snapshot or Snapshot(),
        current=mask(
            Snapshot(
                found.url,
                found.title,
                picture,
                coordinates=picture.place_of(found.point) if picture else found.point,
            )
        ),
        values={name: mask(str(value)) for name, value in context.values.items() if name in used},
        element=mask(found.element),
        differences=mask(differences),
        kind=context.kind,
        flow=context.settings.name,
        trajectory=trajectory.digest,
        number=at + 1,
    )


async def verdict_on(context: StepContext, comparison: Comparison) -> Verdict:
    return await judge(
        context.detector,
        comparison,
        call=context.flow.call,
        ask=context.meter.ask,
        memory=context.flow.verdicts,
    )


def announce(context: StepContext, comparison: Comparison, verdict: Verdict) -> None:
    if context.flow.is_heard:
        if not context.settings.pictures:
            comparison = evolve(comparison, current=evolve(comparison.current, screenshot=None))
        context.flow.emit(
            Compared(comparison, verdict, detector_name(context.detector, comparison.action))
        )
