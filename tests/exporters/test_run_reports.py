import shutil
import subprocess
import sys

import pytest

from tests.exporters.reading import rows
from tests.support import sample_runs
from tests.support.sample_runs import many_tests, passing, sample_run, unpriced, write_test
from trajcache import CachedAgent, Secret
from trajcache.core import events
from trajcache.core.steps import StepResult
from trajcache.exporters import (
    HtmlExporter,
    append_step_summary,
    developer_report,
    say_cost,
    say_duration,
    say_share,
    summary_markdown,
    timeline,
    write_run_reports,
)
from trajcache.testing import demo

LOADED = """async images => {
  await Promise.all(images.map(image => { image.loading = "eager"; return image.decode(); }));
  return images.map(image => image.naturalWidth);
}"""


def test_the_summary_has_a_row_for_each_test_and_ends_with_the_cost(run):
    write_run_reports(run)

    summary = (run.folder / "summary_report.md").read_text()
    assert run.result_line in summary
    assert [row[:3] for row in rows(summary)] == [
        ["Setup: Sign in", "PASSED", "$0.00"],
        ["Add a customer", "PASSED", "$0.00"],
        ["Rename a customer", "PASSED", "$0.38"],
        ["Search the list", "WARNING", "$0.38"],
        ["Import customers", "FAILED", "$0.00"],
        ["Merge two customers", "BROKEN", "$0.00"],
        ["Print an invoice", "SKIPPED", "$0.00"],
        ["Close an account", "NOT EXECUTED", ""],
    ]
    assert "The cache saved $0.90 and 1 min 50 s." in summary
    assert summary.endswith("**Total cost: $0.76**\n")


def test_a_model_with_no_known_price_shows_no_cost_rather_than_zero(store):
    run = sample_run(store, {"add": unpriced})

    assert "$" not in summary_markdown(run)
    assert "$" not in developer_report(run)


def test_a_run_that_is_still_going_is_shown_as_running(store):
    with store.start(tests=["done", "going", "later"]) as writer:
        write_test(writer, "done", passing)
        writer.test("going").emit(events.StepStarted("do", "Pay", "Pay", step=1))
        summary, page = summary_markdown(writer.read()), developer_report(writer.read())

    assert [row[1] for row in rows(summary)] == ["PASSED", "RUNNING", "WAITING"]
    assert "**RUNNING**" in summary
    assert "did not end" in page


def test_the_developer_report_opens_from_a_moved_folder_with_no_network(run, page, tmp_path):
    write_run_reports(run)
    moved = shutil.move(run.folder, tmp_path / "moved #1")
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    page.goto((moved / "report.html").as_uri())

    assert set(page.locator("img").evaluate_all(LOADED)) == {960}
    assert all(url.startswith(moved.as_uri()) for url in requests)
    miss = page.locator("#test-merge_two_customers .miss")
    recorded, current = (picture.bounding_box() for picture in miss.locator("img").all())
    assert recorded["y"] == current["y"]
    assert recorded["x"] + recorded["width"] < current["x"]
    mark = miss.locator(".mark").bounding_box()
    scale = 960 / recorded["width"]
    x, y = ((mark[axis] + mark["width"] / 2 - recorded[axis]) * scale for axis in "xy")
    assert (x, y) == pytest.approx((sample_runs.BUTTON.x, sample_runs.BUTTON.y), abs=3)


def test_the_exported_page_stands_alone_and_tells_repairs_from_replays(run, page, tmp_path):
    file = HtmlExporter().export(run, tmp_path / "out" / "run.html")
    shutil.rmtree(run.folder)
    page.goto(file.as_uri())
    repaired = page.locator("#test-rename_a_customer")

    repaired.get_by_role("heading", name="Rename a customer").click()

    assert set(page.locator("img").evaluate_all(LOADED)) == {960}
    assert repaired.locator(".badge").all_inner_texts() == ["repaired", "replayed"]
    assert repaired.locator(".card :is(.replayed, .by-the-agent)").all_inner_texts() == [
        "replayed",
        "by the agent",
    ]
    picture = repaired.locator("img").first
    picture.click()
    assert picture.bounding_box()["width"] > 900
    page.keyboard.press("Enter")
    assert picture.bounding_box()["width"] < 400
    page.get_by_label("Went wrong").check()
    assert page.locator("h2:visible").all_inner_texts() == [
        "Import customers",
        "Merge two customers",
        "Close an account",
    ]


def test_lost_and_damaged_pictures_are_left_out(store):
    run = sample_run(store, {"add": passing})
    (run.folder / "add" / "screenshot_1.jpg").unlink()
    (run.folder / "add" / "screenshot_2.jpg").write_bytes(b"not a picture")

    page = developer_report(run)

    assert [name for name in "123" if f"screenshot_{name}" in page] == ["3"]
    assert "Click the button" in page


def test_the_step_summary_is_appended_with_failures_first_and_within_githubs_limit(
    store, tmp_path, monkeypatch
):
    run = many_tests(store, 205)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    assert not append_step_summary(run)
    file = tmp_path / "summary"
    file.write_text("An earlier command's words")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(file))

    assert append_step_summary(run)

    text = file.read_text()
    assert text.startswith("An earlier command's words\n# regression")
    assert {row[1] for row in rows(text)[:7]} == {"FAILED", "BROKEN"}
    assert [row[1] for row in rows(text)[7:11]] == ["WARNING"] * 3 + ["PASSED"]
    assert (len(rows(text)), "And 5 more rows" in text) == (200, True)


def test_a_step_inside_another_keeps_its_own_events():
    def act(words):
        return events.ActionPerformed(1, "click", words, "replay")

    def begin(words):
        return events.StepStarted("do", words, words)

    end = events.StepFinished(StepResult("replay"))
    note = events.Noted("info", "afterwards")

    pay, banner, after = timeline(
        [begin("Pay"), act("a"), begin("Close the banner"), act("b"), end, act("c"), end, note]
    )

    assert [item.event.description for item in pay.items] == ["a", "c"]
    assert [item.event.description for item in banner.items] == ["b"]
    assert (after.started, after.items[0].event) == (None, note)


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (say_cost(0.38, 0.41), "$0.38 ($0.41 with reporting)"),
        (say_cost(0.38, 0.38), "$0.38"),
        (say_cost(0.38, 0.3812), "$0.38 ($0.3812 with reporting)"),
        (say_cost(0.38, None), "$0.38"),
        (say_cost(None, 0.41), ""),
        (say_cost(0.0021), "$0.0021"),
        (say_cost(0.00001), "<$0.0001"),
        (say_cost(1234.5), "$1,234.50"),
        (say_duration(0.24), "240 ms"),
        (say_duration(59.99), "1 min"),
        (say_duration(245), "4 min 5 s"),
        (say_duration(3599.9), "1 h"),
        (say_share(0.99999), "99.9%"),
        (say_share(0.00001), "0.1%"),
        (say_share(1), "100%"),
    ],
)
def test_figures_are_worded_without_rounding_away_what_matters(said, words):
    assert said == words


def test_importing_the_exporters_loads_no_heavy_library():
    program = "import sys, trajcache.exporters; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert not {"lxml", "PIL", "jinja2", "markdown_it", "numpy", "cattrs"} & set(loaded)


def test_a_real_repair_is_reported_with_both_screens_and_without_its_secret(store, page, tmp_path):
    def add(name):
        page.context.clear_cookies()
        page.goto(app.url)
        options = {"playbooks": tmp_path / "playbooks", "runs": store}
        with CachedAgent(page, model=demo.scripted_model(), name="add", **options) as agent:
            agent.do("Sign in as {user} with {password}", user="ada", password=Secret("hunter2!"))
            agent.do("Add a customer called {name}", name=name)
            agent.check("The list shows {name}", name=name)
        return store.search(limit=1)[0]

    with demo.serve() as app:
        add("Acme")
        app.release = 2
        run = add("Umbrella")

    page.goto((run.folder / "report.html").as_uri())
    assert page.locator(".badge").all_inner_texts() == ["replayed", "repaired", "replayed"]
    assert len(page.locator(".miss img").evaluate_all(LOADED)) == 2
    assert page.locator(".step").nth(2).locator(".items > .deed").count() == 1
    assert "hunter2" not in page.content()
