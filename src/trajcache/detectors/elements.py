"""Judging an action by the element that the browser found."""

from trajcache.core.comparison import Comparison, Verdict
from trajcache.detectors.detector import CacheDetector


class ElementDetector(CacheDetector):
    """Hits when one element fits and nothing that the action relied on has changed.

    A reworded section title is harmless. It is unsure of a point, which has no element.
    """

    def detect(self, comparison: Comparison) -> Verdict:
        if comparison.action.is_at_a_point:
            return Verdict.unsure("the action is at a point, where there is no element to compare")
        if harmful := [d.reason for d in comparison.differences if d.kind != "section"]:
            return Verdict.miss("; ".join(harmful))
        return Verdict.hit()
