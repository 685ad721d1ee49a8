"""Judging an action by the pixels around its point."""

from __future__ import annotations

from trajcache.core.comparison import Comparison, Verdict
from trajcache.detectors.detector import CacheDetector


class PixelDetector(CacheDetector):
    """Hits when the screen is exactly as it was recorded, and is otherwise unsure."""

    needs_screenshot = True

    def detect(self, comparison: Comparison) -> Verdict:
        recorded = comparison.recorded
        same = recorded.screenshot and recorded.screenshot == comparison.current.screenshot
        if same and not comparison.differences:
            return Verdict.hit(point=recorded.coordinates)
        return Verdict.unsure("the screen has changed")
