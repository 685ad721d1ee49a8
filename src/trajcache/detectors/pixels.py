"""Judging an action by the pixels around its point."""

from trajcache.core.comparison import Comparison, Verdict
from trajcache.detectors.detector import CacheDetector


class PixelDetector(CacheDetector):
    """Finds the recorded point on the current screen, and hits if its panel reads the same.

    It follows a shift, and overlooks a distant clock, a caret, a hover, a focus ring, other
    smoothing, and the text in fields that the flow has typed into. A target that reads differently,
    is covered or has gained a twin is a miss. Other changed text in its panel, or a changed value
    that was not typed, is unsure. For an action with no coordinates the whole screen counts.
    """

    needs_screenshot = True

    def detect(self, comparison: Comparison) -> Verdict:
        verdict = _by_sight(comparison)
        unseen = [d.reason for d in comparison.differences if d.kind != "section"]
        if verdict.is_hit and unseen:
            return Verdict.unsure("; ".join(unseen), point=verdict.point)
        return verdict


def _by_sight(comparison: Comparison) -> Verdict:
    recorded, current = comparison.recorded.screenshot, comparison.current.screenshot
    point = comparison.recorded.coordinates
    if recorded is not None and recorded == current:
        return Verdict.hit("the screen is exactly as recorded", point=point)
    if recorded is None or recorded.read() is None:
        return Verdict.unsure("the action has no recorded screenshot to compare with")
    if current is None:
        return Verdict.unsure("there is no screenshot of the current screen to compare")

    from trajcache.detectors.vision.assessment import Assessment
    from trajcache.detectors.vision.screens import decode

    then, now = decode(recorded), decode(current)
    if point and not (0 <= point.x < then.image.width and 0 <= point.y < then.image.height):
        return Verdict.miss("the recorded point is outside the recorded screenshot")
    exact = comparison.action.verb == "expect"
    return Assessment(then, now, point, comparison.typed_at, exact=exact).verdict()
