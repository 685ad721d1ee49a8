import asyncio
import subprocess
import sys

import pytest

from tests.support.loops import in_a_thread
from trajcache.core.actions import Action, Target
from trajcache.core.calls import drive
from trajcache.core.errors import BudgetExceeded
from trajcache.detectors import (
    CacheDetector,
    Comparison,
    Difference,
    ElementDetector,
    PixelDetector,
    Point,
    Snapshot,
    Verdict,
    detector_name,
    judge,
    wants_screenshot,
)

CLICK = Action("click", Target("button", "Save"))
COMPARISON = Comparison("Save the invoice", CLICK)


class Says(CacheDetector):
    def __init__(self, answer, point=None):
        self.answer, self.point, self.asked = answer, point, 0

    def detect(self, comparison):
        self.asked += 1
        if isinstance(self.answer, Exception):
            raise self.answer
        return Verdict(self.answer, f"it is {self.answer}", self.point)


def judged(detector, comparison=COMPARISON):
    return drive(judge(detector, comparison, ask=None, memory={}))


def test_a_subclass_is_tested_with_no_browser():
    class OnlyOnStaging(CacheDetector):
        def detect(self, comparison):
            return Verdict.hit() if "staging" in comparison.current.url else Verdict.miss("no")

    detector = ElementDetector() & OnlyOnStaging()

    assert detector.detect(Comparison("Save", CLICK, current=Snapshot(url="https://staging.test")))
    assert not detector.detect(Comparison("Save", CLICK, current=Snapshot(url="https://a.test")))


@pytest.mark.parametrize(
    ("first", "second", "both", "otherwise"),
    [
        ("hit", "hit", "hit", "hit"),
        ("hit", "unsure", "unsure", "hit"),
        ("hit", "miss", "miss", "hit"),
        ("unsure", "hit", "unsure", "hit"),
        ("unsure", "unsure", "unsure", "unsure"),
        ("unsure", "miss", "miss", "miss"),
        ("miss", "hit", "miss", "miss"),
    ],
)
def test_and_needs_both_and_or_asks_the_second_when_unsure(first, second, both, otherwise):
    fallback = Says(second)

    assert (Says(first) & Says(second)).detect(COMPARISON).answer == both
    assert (Says(first) | fallback).detect(COMPARISON).answer == otherwise
    assert fallback.asked == (first == "unsure")


def test_a_moved_point_is_carried_through_combinations():
    there = Point(30, 40)

    assert (Says("hit", there) & Says("hit")).detect(COMPARISON).point == there
    assert (Says("hit") & Says("hit", there)).detect(COMPARISON).point == there
    assert (Says("unsure", there) | Says("hit")).detect(COMPARISON).point == there
    assert not (Says("hit", there) & Says("hit", Point(1, 1))).detect(COMPARISON)


def test_an_exception_is_a_miss_that_no_other_detector_overrules():
    verdict = judged(Says(KeyError("tenant")) | Says("hit"))

    assert (verdict.answer, verdict.reason) == ("miss", "Says raised KeyError: 'tenant'")


def test_running_out_of_budget_is_not_hidden():
    with pytest.raises(BudgetExceeded):
        judged(Says("hit") & Says(BudgetExceeded("spent")))


@pytest.mark.parametrize("answer", [True, None, "hit"])
def test_only_a_verdict_can_be_a_hit(answer):
    class Careless(CacheDetector):
        def detect(self, comparison):
            return answer

    verdict = judged(Careless())

    assert verdict.answer == "miss"
    assert "must return Verdict" in verdict.reason


def test_a_detector_may_be_async():
    class Slow(CacheDetector):
        async def detect(self, comparison):
            await asyncio.sleep(0)
            return Verdict.hit("in the end")

    judging = judge(ElementDetector() & Slow(), COMPARISON, ask=None, memory={})

    assert in_a_thread(asyncio.run, judging) == Verdict.hit("in the end")


@pytest.mark.parametrize("kind", ["alternatives", "text", "page", "value", "section"])
def test_by_default_an_element_misses_on_any_difference_but_a_section_title(kind):
    comparison = Comparison("Save", CLICK, differences=(Difference(kind, "it changed"),))

    assert judged(None, comparison).answer == ("hit" if kind == "section" else "miss")


def test_a_screenshot_is_wanted_only_by_detectors_that_look():
    at_a_point = Action("click", Target("point"))

    assert not wants_screenshot(None, CLICK)
    assert not wants_screenshot(ElementDetector() & Says("hit"), at_a_point)
    assert wants_screenshot(None, at_a_point)
    assert wants_screenshot(ElementDetector() | PixelDetector(), CLICK)
    assert detector_name(None, at_a_point) == "PixelDetector | ModelDetector"


def test_importing_the_detectors_loads_no_image_library():
    script = "import sys, trajcache.detectors; print({'numpy', 'PIL'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
