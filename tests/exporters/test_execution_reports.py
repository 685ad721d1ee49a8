import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.exporters.reading import rendered, rows
from tests.support.sample_runs import failing, passing, sample_run, write_test
from trajcache.core.errors import ModelError, UsageError
from trajcache.exporters import ReportQueue, write_missing_reports, write_run_reports
from trajcache.models import Picture, Reply
from trajcache.runs import Run
from trajcache.testing import ScriptedModel


def reporter(reply="It went as the record says.", cost=0.03):
    return ScriptedModel(replies={"report": reply}, cost=cost)


class HeldModel:
    """Answers only once it is let go."""

    def __init__(self):
        self.asked, self.let_go = threading.Event(), threading.Event()

    def complete(self, request):
        self.asked.set()
        assert self.let_go.wait(60)
        return Reply("At last.", cost=0.03)


def states(run):
    return {result.id: run.report(result).state for result in run.all_results}


def test_the_template_explains_each_step_with_pictures_at_no_cost(run):
    (report,) = write_missing_reports(run.only("Merge two customers"))

    file = run.report_file("merge_two_customers")
    page = rendered(file.read_text())
    assert (report.state, report.model, report.cost) == ("written", None, 0)
    assert "Step 1: Add a customer called Acme" in page.text_content()
    assert "Found: there is no button 'Save'" in page.text_content()
    assert page.xpath(".//td/img/@alt") == ["Recorded", "Current"]
    assert all((file.parent / source).is_file() for source in page.xpath(".//img/@src"))


def test_a_model_is_shown_the_saved_conversation_and_its_words_go_under_their_steps(run):
    model = reporter(
        "The save went wrong.\n\n**Step 2:** Acme was not listed.\nStep 9: no such step"
    )

    write_missing_reports(Run(run.folder).only("Import customers"), model)

    (request,) = model.requests
    record, *rest = request.messages[0].parts
    assert request.purpose == "report"
    assert "Result: FAILED" in record
    assert "Globex, Initech" in record
    assert [part.read()[:2] for part in rest if isinstance(part, Picture)] == [b"\xff\xd8"] * 2
    before, after = run.report_file("import_customers").read_text().split("## Step 2")
    assert "The save went wrong." in before
    assert "no such step" in before
    assert "> Acme was not listed." in after


def test_a_report_never_changes_a_result_whatever_its_model_says(store):
    run = sample_run(store, {"pay": failing})
    write_run_reports(run)
    result = run.folder / "pay" / "pay_result.json"
    before = result.read_bytes()

    write_missing_reports(run, reporter("# pay\n**PASSED** · all is well\nStatus: PASSED"))

    after = Run(run.folder)
    page = rendered(run.report_file("pay").read_text())
    assert result.read_bytes() == before
    assert (after.passed, after.result_line) == (False, "1 test · 1 failed")
    assert rows((run.folder / "summary_report.md").read_text())[0][1] == "FAILED"
    assert page.xpath(".//strong/text()")[0] == "FAILED"
    assert "PASSED" not in "".join(page.xpath(".//text()[not(ancestor::blockquote)]"))


@pytest.mark.parametrize(
    ("policy", "written"),
    [
        ("always", 6),
        ("failed", 2),
        ("never", 0),
    ],
)
def test_the_policy_chooses_which_tests_get_a_report(run, policy, written):
    with ReportQueue(run.folder, policy=policy) as queue:
        added = [result for result in run.all_results if queue.add(result)]

    assert len(added) == written
    assert [id for id, state in states(run).items() if state != "none"] == [r.id for r in added]
    assert all(run.report_file(result).is_file() for result in added)
    assert policy != "failed" or all(result.status.is_failure for result in added)


def test_an_unknown_policy_is_refused_with_the_choices(run):
    with pytest.raises(UsageError, match="always, failed, never"):
        ReportQueue(run.folder, policy="sometimes")


def test_a_slow_report_holds_up_no_test_and_its_cost_reaches_the_summary(store):
    model = HeldModel()
    names = [f"t{number}" for number in range(6)]
    with store.start(tests=names) as writer, ReportQueue(writer.folder, model=model) as queue:
        for name in names:
            queue.add(write_test(writer, name, passing))
            assert model.asked.wait(60)
        run = writer.finish()
        write_run_reports(run)

        assert run.passed
        assert set(states(run).values()) == {"writing", "queued"}
        model.let_go.set()

    summary = (run.folder / "summary_report.md").read_text()
    assert set(states(run).values()) == {"written"}
    assert summary.endswith("**Total cost: $0.00 ($0.18 with reporting)**\n")
    assert rendered(summary).xpath(".//a/@href")[0] == "t0/t0_report.md"


def _raises(request):
    raise ModelError("The provider is down")


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (_raises, "The provider is down"),
        (Reply("Half a", stop="cut_off", cost=0.03), "was cut off"),
        (Reply("", stop="refused", cost=0.03), "refused"),
        (Reply(" ", cost=0.03), "said nothing"),
    ],
)
def test_a_failed_report_fails_no_test_and_can_be_written_later(store, reply, error):
    with (
        store.start(tests=["a", "b"]) as writer,
        ReportQueue(writer.folder, model=reporter(reply)) as queue,
    ):
        queue.add(write_test(writer, "a", passing))
        queue.add(write_test(writer, "b", passing))
    run = Run(writer.folder)
    assert run.passed
    assert states(run) == {"a": "failed", "b": "failed"}
    assert error in run.report("a").error
    assert not run.report_file("a").exists()

    reports = write_missing_reports(run, reporter())

    assert [report.state for report in reports] == ["written", "written"]
    assert reports[0].cost == pytest.approx(0.03 if reply is _raises else 0.06)


def test_a_report_cut_off_by_a_kill_counts_as_missing(store):
    run = sample_run(store, {"pay": failing})
    program = f"""
import threading
from trajcache.exporters import write_missing_reports
from trajcache.runs import Run
class Stuck:
    def complete(self, request):
        print("asked", flush=True)
        threading.Event().wait()
write_missing_reports(Run({str(run.folder)!r}), Stuck())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"asked"
            assert run.report("pay").state == "writing"
            assert write_missing_reports(run) == []
        finally:
            process.kill()

    assert run.report("pay").missing
    assert [report.state for report in write_missing_reports(run)] == ["written"]


def test_an_interrupted_run_waits_for_no_report_and_begins_no_more(store):
    run = sample_run(store, {f"t{number}": passing for number in range(6)})
    model = HeldModel()
    queue = ReportQueue(run.folder, model=model)

    def interrupted():
        with queue:
            for result in run.results:
                queue.add(result)
            assert model.asked.wait(60)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    model.let_go.set()
    queue.close()

    assert run.report("t4").missing
    assert run.report("t5").missing


def test_a_written_report_is_never_written_twice_even_by_writers_that_race(store):
    run = sample_run(store, {f"t{number}": failing for number in range(5)})
    model = reporter()
    racers = [
        threading.Thread(target=write_missing_reports, args=(Run(run.folder), model))
        for _ in range(3)
    ]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    text = run.report_file("t0").read_text()

    assert write_missing_reports(run, reporter("Something else")) == []
    assert len(model.requests) == 5
    assert run.report_file("t0").read_text() == text


def test_an_async_model_writes_reports_too(store):
    class Awaited:
        async def complete(self, request):
            return Reply("From a coroutine.")

    run = sample_run(store, {"pay": passing})

    (report,) = write_missing_reports(run, Awaited())

    assert (report.model, report.cost) == ("Awaited", None)
    assert "From a coroutine." in run.report_file("pay").read_text()


def test_no_model_is_paid_to_explain_a_test_that_has_no_steps(run):
    model = reporter()

    (report,) = write_missing_reports(run.only("Print an invoice"), model)

    assert (report.state, model.requests) == ("written", [])


def test_a_run_whose_folder_is_gone_raises_nothing_in_the_tests(run, caplog):
    result = run.results[0]
    with ReportQueue(Path(run.folder, "gone")) as queue:
        assert not queue.add(result)
    assert "Cannot write reports" in caplog.text
