import shutil
from datetime import date, datetime, timedelta

import pytest
from lxml import etree

from tests.exporters.reading import pdf_text
from tests.support.sample_runs import (
    failing,
    missed,
    passing,
    repaired,
    sample_history,
    sample_run,
    skipped,
    unpriced,
    warning,
)
from trajcache.core.errors import UsageError
from trajcache.exporters import History, ManagementReport, charts, write_missing_reports
from trajcache.runs import Entry, RunStore
from trajcache.testing import ScriptedModel

MARCH = datetime(2026, 3, 1, 12)


def daily(store, **tests):
    """A run a day from 1 March. Each letter is a result: pass, fail, broken or skipped."""
    scripts = {"p": passing, "f": failing, "b": missed, "s": skipped}
    for day, letters in enumerate(zip(*tests.values(), strict=True)):
        results = {name: scripts[letter] for name, letter in zip(tests, letters, strict=True)}
        sample_run(store, results, started=MARCH + timedelta(day))


def test_figures_count_results_and_not_setups_skips_or_unreached_tests(store, run):
    whole = History.read(store).whole

    assert (whole.passed, whole.failed, whole.not_executed, whole.pass_rate) == (3, 2, 1, 0.6)
    assert (whole.runs, whole.passed_runs, whole.hit_rate) == (1, 0, 10 / 12)
    assert (whole.cost, whole.saved_cost, whole.saved_seconds) == pytest.approx((0.76, 0.9, 110))


def test_failing_and_flipping_are_told_apart(store):
    daily(store, steady="pppppp", broke="ppffbf", unsteady="pfpsfp")

    history = History.read(store)

    assert [(t.name, t.failures, t.runs) for t in history.failing] == [
        ("broke", 4, 6),
        ("unsteady", 2, 5),
    ]
    assert [(test.name, test.flips) for test in history.flipping] == [("unsteady", 4)]
    assert history.flipping[0].recent == (True, False, True, False, True)
    assert history.flipping[0].last_failed_run == "2026-03-05_12-00-00"


def test_a_test_that_fails_on_one_device_only_is_not_flipping(store):
    for day in range(3):
        scripts = {Entry("pay", device="desk"): warning, Entry("pay", device="phone"): failing}
        sample_run(store, scripts, started=MARCH + timedelta(day))

    history = History.read(store)

    assert [(test.name, test.device) for test in history.failing] == [("pay", "phone")]
    assert history.flipping == ()


def test_both_ends_of_the_range_count_and_days_without_runs_have_no_rate(store):
    daily(store, a="ppfp")
    sample_run(store, {"a": failing}, started=datetime(2026, 3, 6, 23, 59, 59))
    sample_run(store, {"a": passing}, started=datetime(2026, 3, 7))

    history = History.read(store, start="2026-03-03", end=date(2026, 3, 6))

    assert (history.start, history.end) == (date(2026, 3, 3), date(2026, 3, 6))
    assert [period.figures.pass_rate for period in history.periods] == [0, 1, None, 0]


@pytest.mark.parametrize(
    ("start", "unit", "periods"),
    [("2026-02-01", "day", 29), ("2025-03-03", "week", 52), ("2023-03-01", "month", 37)],
)
def test_a_longer_range_has_longer_periods(store, start, unit, periods):
    daily(store, a="p")

    history = History.read(store, start=start, end="2026-03-01")

    assert (history.unit, len(history.periods), history.whole.runs) == (unit, periods, 1)


def test_a_range_of_all_time_charts_only_the_days_that_have_runs(store):
    daily(store, a="pp")

    assert len(History.of(store.search(), date.min, date.max).periods) == 2


def test_a_range_that_ends_before_it_starts_is_refused(store):
    with pytest.raises(UsageError, match="after its end"):
        History.read(store, start="2026-03-02", end="2026-03-01")


def test_running_and_vanished_runs_are_left_out(store):
    daily(store, a="pf")
    gone = store.search()[0]
    runs = [type(gone)(run.folder) for run in store.search()]
    shutil.rmtree(gone.folder)

    with store.start(tests=["a"]) as writer:
        assert History.of([*runs, writer.read()]).whole.runs == 1


def test_a_report_written_later_adds_to_the_cost(store):
    run = sample_run(store, {"a": repaired})
    assert History.read(store).whole.cost == pytest.approx(0.38)

    write_missing_reports(run, ScriptedModel(cost=0.03))

    assert History.read(store).whole.cost == pytest.approx(0.41)


def test_another_process_gets_the_same_history_from_the_index_alone(store):
    sample_history(store, 60)
    history = History.read(store)

    for result in store.folder.glob("*/*/*_result.json"):
        result.write_text("{")

    assert history.failing
    assert History.read(RunStore(store.folder)) == history


def test_an_indexed_history_follows_deleted_runs_and_later_reports(store):
    runs = sample_history(store, 60, tests=1)
    left = History.read(store).whole.cost - runs[0].cost

    shutil.rmtree(runs[0].folder)
    write_missing_reports(runs[1], ScriptedModel(cost=0.03))

    after = History.read(RunStore(store.folder)).whole
    assert (after.runs, after.cost) == (59, pytest.approx(left + 0.03))


def test_a_history_is_read_where_no_index_can_be_written(store):
    sample_history(store, 60, tests=1)
    History.read(store)
    (index,) = store.folder.glob(".index*")
    index.unlink()
    index.mkdir()

    assert History.read(RunStore(store.folder)).whole.runs == 60


def test_an_unknown_price_is_never_charted_as_zero(store):
    sample_run(store, {"a": unpriced})

    history = History.read(store)

    assert (history.whole.known_cost, history.whole.unpriced) == (None, 1)
    assert "Cost" not in [chart.title for chart in charts(history)]


@pytest.mark.parametrize("results", ["", "p", "pfp"])
def test_charts_are_plain_svg_with_a_mark_for_each_period(store, results):
    daily(store, a=results)

    drawn = [etree.fromstring(chart.svg) for chart in charts(History.read(store))]

    assert [len(svg.findall(".//{*}title")) for svg in drawn] == [len(results)] * 4
    assert not any(svg.xpath("//@style | //*[local-name() = 'style']") for svg in drawn)
    heights = [float(point.get("cy")) for point in drawn[0].iter("{*}circle")]
    assert [height == min(heights) for height in heights] == [r == "p" for r in results]


def test_the_management_report_says_the_figures_of_its_range(store, tmp_path):
    runs = sample_history(store, 20)[-10:]
    results = [result for run in runs for result in run.results]
    rate = sum(result.status.is_pass for result in results) / 50
    history = History.read(store, start="2026-03-03", end="2026-03-12")

    text = pdf_text(ManagementReport("Shop quality").export(history, tmp_path / "m.pdf"))

    assert text.startswith("Shop quality 3 March to 12 March 2026")
    assert f"{rate:.0%} of 50 test results passed, in 10 runs" in text
    assert f"${sum(run.totals.saved_cost for run in runs):.2f} saved" in text
    assert all(result.name in text for result in results if result.status.is_failure)


def test_an_empty_range_says_so_and_shows_no_rate(store, tmp_path):
    history = History.read(store, start="2020-01-01", end="2020-01-31")

    text = pdf_text(ManagementReport().export(history, tmp_path / "m.pdf"))

    assert "No tests ran in this period." in text
    assert "%" not in text
