"""Which detectors judge an action: the host's or the default, and any custom prompt."""

from trajcache.core.actions import Action
from trajcache.core.calls import Ask, Caller, call_here
from trajcache.core.comparison import Comparison, Verdict
from trajcache.detectors.detector import CacheDetector, Means, members, verdict_of
from trajcache.detectors.elements import ElementDetector
from trajcache.detectors.model import ModelDetector
from trajcache.detectors.pixels import PixelDetector


class _Follow(PixelDetector):
    """Says where a point has moved to, and leaves the judgement to a custom prompt."""

    def detect(self, comparison: Comparison) -> Verdict:
        return Verdict.unsure("", point=super().detect(comparison).point)


_ELEMENTS = ElementDetector()
_MODEL = ModelDetector()
_PIXELS = PixelDetector()
_POINTS = _PIXELS | _MODEL
_PROMPTED_POINTS = _Follow() | _MODEL


def _chosen(detector: CacheDetector | None, action: Action) -> CacheDetector:
    if detector is None and action.is_at_a_point:
        if action.custom_prompt:
            return _PROMPTED_POINTS
        # A check that pixels cannot answer goes to the agent, which says that it was judged.
        return _POINTS if action.condition is None else _PIXELS
    if detector is None:
        detector = _ELEMENTS
    if not action.custom_prompt or type(detector) is ModelDetector:
        return detector
    # A member that has already put the prompt to its model answers again from memory.
    models = (ModelDetector(m.model) for m in members(detector) if isinstance(m, ModelDetector))
    return detector & next(models, _MODEL)


async def judge(
    detector: CacheDetector | None,
    comparison: Comparison,
    *,
    call: Caller = call_here,
    ask: Ask | None,
    memory: dict[object, Verdict],
) -> Verdict:
    """The verdict that a replay obeys. With no ``detector``, the default one judges.

    A custom prompt must hit as well, under any detector. A detector that raises, or answers with
    something other than a ``Verdict``, gives a miss; only ``BudgetExceeded`` is let through.
    ``memory`` keeps the model's verdicts, so that identical comparisons are asked once.
    """
    chosen = _chosen(detector, comparison.action)
    if type(chosen) is ElementDetector:
        return chosen.detect(comparison)
    return await verdict_of(chosen, comparison, Means(call, ask, memory))


def wants_screenshot(detector: CacheDetector | None, action: Action) -> bool:
    """Whether ``judge`` needs ``comparison.current.screenshot`` for this action."""
    return _chosen(detector, action).needs_screenshot


def detector_name(detector: CacheDetector | None, action: Action) -> str:
    """What judges this action, for a run's record: "PixelDetector | ModelDetector"."""
    chosen = _chosen(detector, action)
    return str(_MODEL if chosen is _PROMPTED_POINTS else chosen)
