"""Which of a playbook's trajectories hold for this run's values."""

from trajcache.core import templates
from trajcache.core.errors import UsageError
from trajcache.core.playbook import Trajectory
from trajcache.engine.comparing import changed_values
from trajcache.engine.context import StepContext


async def suitable_among(context: StepContext) -> tuple[list[Trajectory], str]:
    """The trajectories that hold for this run's values, or else why none does."""
    suitable, reasons = [], []
    for trajectory in context.known:
        for name in trajectory.references:
            if (
                name[0] in "@$"
                and name not in context.values
                and (value := await context.flow.values.supply(name, context.flow.call))
            ):
                context.inherited[name] = value
        if reason := _objection_to(context, trajectory):
            reasons.append(reason)
        else:
            suitable.append(trajectory)
    return suitable, reasons[0] if reasons else "it has not been learned"


def _objection_to(context: StepContext, trajectory: Trajectory) -> str | None:
    values = context.values
    made = tuple(action.into for action in trajectory.actions if action.into)
    if not trajectory.actions:
        return "its trajectory has no actions"
    if trajectory.negative and context.step.verify_outcome:
        return "it has only been learned as a step that is meant to go wrong"
    for number, action in enumerate(trajectory.actions, 1):
        if action.lacks:
            return f"its action {number}, {action.verb}, has no {action.lacks}"
    if trajectory.actions[0].verb == "judge":
        return "no condition can express it, so a model must judge it each time"
    for name in trajectory.references:
        if name not in values and not name.startswith(made):
            return f"it was recorded with a value for {{{name}}}, which this flow has not given"
    if (changed := changed_values(context, trajectory)) and not all(
        action.is_at_a_point for action in trajectory.actions[:1]
    ):
        return f"it holds only for the value that {{{changed[0]}}} had when it was recorded"
    try:
        for text in trajectory.formatted_texts:
            if all(name in values for name in templates.names(text)):
                templates.render(text, values)
    except UsageError as error:
        return str(error)
    return None
