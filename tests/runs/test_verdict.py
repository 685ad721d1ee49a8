import pytest

from trajcache.core.errors import CheckFailed, ModelError
from trajcache.core.events import ModelCalled, Noted, StepFinished
from trajcache.core.model import Usage
from trajcache.core.steps import StepResult
from trajcache.runs import Entry, RunNotFound, Status, status_of


@pytest.mark.parametrize(
    ("statuses", "passed", "line"),
    [
        (["PASSED"], True, "1 test · 1 passed"),
        (["WARNING", *["PASSED"] * 4], True, "5 tests · 4 passed · 1 warning"),
        (["WARNING", "WARNING"], True, "2 tests · 2 warnings"),
        (["BROKEN", "FAILED", "PASSED"], False, "3 tests · 1 passed · 1 failed · 1 broken"),
        (["PASSED", "SKIPPED"], True, "1 test · 1 passed"),
        (["PASSED", None, None], False, "1 test · 1 passed · 2 not executed"),
        (["SKIPPED"], False, "No tests ran"),
        ([None], False, "No tests ran"),
        ([], False, "No tests ran"),
    ],
)
def test_a_run_passes_when_it_reached_every_test_and_each_counted_one_passed(
    keep, statuses, passed, line
):
    run = keep(**{f"t{number}": status for number, status in enumerate(statuses)})
    assert (run.passed, run.result_line) == (passed, line)


def test_a_recovered_error_is_shown_by_its_first_line_and_fails_nothing(store):
    with store.start(tests=["login"]) as writer:
        test = writer.test("login")
        test.emit(Noted("error", "The model timed out\nTraceback ..."))
        test.finish("PASSED")
    run = store.get(writer.id)
    assert run.passed
    assert run.result_line == "1 test · 1 passed · error logged: The model timed out"


def test_a_run_with_no_result_fails_with_its_error(store):
    run = store.start(tests=["login"]).finish(error="No browser\nmore")
    assert (run.passed, run.result_line) == (False, "No browser")


def test_setups_and_teardowns_keep_results_but_are_not_tests(store):
    writer = store.start(tests=[Entry("flows setup", "setup"), "login", Entry("end", "teardown")])
    for entry, status in zip(writer.entries, ["PASSED", "PASSED", "BROKEN"], strict=True):
        writer.test(entry).finish(status)
    run = writer.finish()
    assert (run.name, run.passed, run.result_line) == ("login", True, "1 test · 1 passed")
    assert [result.role for result in run.all_results] == ["setup", "test", "teardown"]
    assert (run.folder / "flows_setup_result.json").exists()
    assert (run.folder / "login" / "login_result.json").exists()


def test_a_result_is_fixed_when_its_test_ends(store):
    writer = store.start(tests=["login"])
    test = writer.test("login")
    test.finish("FAILED", "first line\nsecond line")
    test.finish("PASSED")
    test.emit(Noted("error", "late"))
    run = writer.finish()
    assert [(r.status, r.reason) for r in run.results] == [(Status.FAILED, "first line")]
    assert run.result_line == "1 test · 1 failed"


def test_an_exception_ends_a_run_as_interrupted_and_its_open_test_as_broken(store):
    def interrupted():
        with store.start(tests=["a", "b"]) as writer:
            writer.test("a").finish("PASSED")
            writer.test("b")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    (run,) = store.search()
    assert (run.state, run.passed) == ("interrupted", False)
    assert [result.status for result in run.results] == ["PASSED", "BROKEN"]


def test_two_tests_with_one_name_keep_a_result_each(store):
    writer = store.start(tests=["login", "login"])
    writer.test("login").finish("PASSED")
    assert writer.read().tally.not_executed == 1
    writer.test("login").finish("FAILED")
    run = writer.finish()
    assert [(r.id, r.status) for r in run.results] == [("login", "PASSED"), ("login_2", "FAILED")]
    assert run.only("login_2").result_line == "1 test · 1 failed"
    with pytest.raises(RunNotFound, match="login, login_2"):
        run.only("logout")


def step(status="passed", reason="", **fields):
    return StepResult(fields.pop("source", "replay"), status=status, reason=reason, **fields)


@pytest.mark.parametrize(
    ("steps", "passed", "error", "expected"),
    [
        ([step(), step("skipped")], True, None, ("PASSED", "Every step and check held")),
        ([step("warning", "found again")], True, None, ("WARNING", "found again")),
        ([step("warning"), step("failed", "lost\nmore")], True, None, ("FAILED", "lost")),
        ([step("broken", "a miss")], False, CheckFailed("later"), ("BROKEN", "a miss")),
        ([step()], False, AssertionError("1 != 2"), ("FAILED", "1 != 2")),
        ([step()], False, ModelError("no key"), ("BROKEN", "no key")),
        ([step()], False, KeyError("x"), ("BROKEN", "KeyError: 'x'")),
        ([], False, KeyboardInterrupt(), ("BROKEN", "Interrupted")),
        ([step()], False, None, ("FAILED", "The flow was finished as not passed")),
    ],
)
def test_the_first_thing_that_went_wrong_decides_a_status(steps, passed, error, expected):
    assert status_of(steps, passed, error) == expected


def test_costs_savings_and_sources_add_up_and_an_unknown_price_is_not_zero(store):
    writer = store.start(tests=["known", "unknown"])
    known, unknown = writer.test("known"), writer.test("unknown")
    known.emit(StepFinished(step(source="agent", model_calls=2, cost=0.25)))
    known.emit(StepFinished(step(saved_cost=0.5, saved_seconds=3.0)))
    unknown.emit(StepFinished(step(source="repair", model_calls=1, cost=None)))
    known.finish("PASSED")
    unknown.finish("PASSED")
    run = writer.finish()
    assert (run.cost, run.only("known").cost, run.totals.model_calls) == (None, 0.25, 3)
    assert (run.totals.saved_cost, run.totals.saved_seconds) == (0.5, 3.0)
    assert run.totals.hit_rate == pytest.approx(1 / 3)


def test_a_step_that_never_finished_still_counts_what_it_spent(store):
    writer = store.start(tests=["a"])
    writer.test("a").emit(ModelCalled("agent", "m", Usage(10, 2), 0.125, 1.0))
    assert writer.finish().cost == 0.125
