"""Detectors: the browser finds a target, and a detector judges whether to act on it."""

from trajcache.core.actions import Snapshot
from trajcache.core.comparison import Comparison, Difference, Element, Verdict
from trajcache.core.pictures import Picture, Point
from trajcache.detectors.detector import CacheDetector
from trajcache.detectors.elements import ElementDetector
from trajcache.detectors.judging import detector_name, judge, wants_screenshot
from trajcache.detectors.model import ModelDetector
from trajcache.detectors.pixels import PixelDetector

__all__ = [
    "CacheDetector",
    "Comparison",
    "Difference",
    "Element",
    "ElementDetector",
    "ModelDetector",
    "Picture",
    "PixelDetector",
    "Point",
    "Snapshot",
    "Verdict",
    "detector_name",
    "judge",
    "wants_screenshot",
]
