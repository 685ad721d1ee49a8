"""The ``detector=`` seam."""

from attrs import evolve

from trajcache.core.actions import Action, Snapshot, Target
from trajcache.core.comparison import Comparison, Difference, Verdict
from trajcache.core.pictures import Point
from trajcache.detectors import CacheDetector
from trajcache.testing.conformance import samples
from trajcache.testing.conformance.rules import calling, require


def check_detector(detector: CacheDetector) -> None:
    """Show it each shape of comparison that a replay can. What it answers is its own affair."""
    require(isinstance(detector, CacheDetector), "A detector must subclass CacheDetector.")
    with calling() as call:
        for case, comparison in _comparisons().items():
            if not detector.needs_screenshot:
                comparison = evolve(comparison, current=evolve(comparison.current, screenshot=None))
            values = dict(comparison.values)
            try:
                verdict, again = (call(detector.detect, comparison) for _ in range(2))
            except Exception as error:
                raise AssertionError(f"detect() raised {error!r} for {case}.") from error
            require(isinstance(verdict, Verdict), f"detect() must return a Verdict for {case}.")
            require(verdict.is_hit or verdict.reason, f"A refusal needs a reason, for {case}.")
            require(verdict.answer == again.answer, f"Asked twice, it must agree, for {case}.")
            require(comparison.values == values, "detect() must not change the comparison.")


def _comparisons() -> dict[str, Comparison]:
    same = samples.comparison()
    unpictured = evolve(same.recorded, screenshot=None)
    on_a_point = evolve(same.action, target=Target("point"))
    return {
        "an unchanged screen": same,
        "changed alternatives": evolve(
            same, differences=(Difference("alternatives", "the rows read differently"),)
        ),
        "an action at a point, with no element": evolve(
            same, action=on_a_point, element=None, typed_at=(Point(10, 10),)
        ),
        "an action with no target": evolve(
            same, action=Action("goto", argument="/people"), element=None, values={}
        ),
        "a playbook with no pictures": evolve(
            same, action=evolve(same.action, pre_check_snapshot=unpictured), recorded=unpictured
        ),
        "an action written by hand, with no snapshot": evolve(
            same, action=evolve(same.action, pre_check_snapshot=None), recorded=Snapshot()
        ),
    }
