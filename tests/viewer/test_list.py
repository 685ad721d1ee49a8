import re
import shutil
import threading
from datetime import datetime, timedelta

import pytest

from tests.support import sample_runs as samples
from tests.support.sample_runs import Steps, sample_run
from tests.viewer.samples import button, expect, link, listed, tab
from trajcache.runs import RunStore


@pytest.fixture
def history(store):
    """Newest first: checkout, nightly, login, search, import."""
    today = datetime.now().replace(hour=0, minute=0, second=1)
    runs = (
        ({"checkout": samples.failing}, today + timedelta(seconds=1), {}),
        ({"login": samples.passing, "pay": samples.missed}, today, {"plan": "nightly"}),
        ({"login": samples.passing}, today - timedelta(days=6), {"trigger": "CI"}),
        ({"search": samples.warning}, datetime(2020, 5, 4, 10, 30, 59), {"trigger": "scheduled"}),
        ({"import": samples.failing}, datetime(2020, 5, 4, 9, 0), {"trigger": "CI"}),
    )
    return [sample_run(store, tests, started=when, **more) for tests, when, more in runs]


def test_each_filter_narrows_the_list_and_its_choices_widen_it(page, view, history):
    view()
    page.get_by_text("Filters", exact=True).click()

    def choose(label, names, on=True):
        page.locator("#filters").get_by_label(label, exact=True).set_checked(on)
        expect(listed(page)).to_have_text(names)

    choose("Failures", ["checkout", "import"])
    expect(page.locator("#list-count")).to_contain_text("2 of 5 runs")
    choose("Broken", ["checkout", "nightly", "import"])
    choose("Plan", ["nightly"])
    choose("Test", ["checkout", "nightly", "import"])
    choose("CI", ["import"])
    choose("Manual", ["checkout", "nightly", "import"])
    button(page, "Clear all").click()
    expect(listed(page)).to_have_count(5)
    expect(page.get_by_label("Failures")).not_to_be_checked()
    choose("Passed", ["login", "search"])
    choose("Warnings", ["login", "search"])
    choose("Passed", ["search"], on=False)
    choose("Warnings", ["checkout", "nightly", "login", "search", "import"], on=False)
    choose("Today", ["checkout", "nightly"])
    choose("Last 7 days", ["checkout", "nightly", "login"])
    choose("This month", ["checkout", "nightly"] + ["login"] * (datetime.now().day > 6))
    page.get_by_label("Between…").check()
    page.get_by_label("From").fill("2020-05-04T09:01")
    page.get_by_label("To", exact=True).fill("2020-05-04T10:30")
    expect(listed(page)).to_have_text(["search"])
    assert page.locator("#filter-trigger label").all_inner_texts() == ["CI", "Manual", "Scheduled"]


def test_a_search_survives_navigation_and_leaves_the_open_run_in_place(page, view, history):
    view(f"/runs/{history[0].id}/summary")
    page.keyboard.press("/")
    page.keyboard.type("LOG")
    expect(listed(page)).to_have_text(["nightly", "login"])
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Passed", exact=True).first.check()
    expect(listed(page)).to_have_text(["login"])
    expect(page.locator("main article")).to_contain_text("checkout")

    link(page, "Playbooks").click()
    link(page, "Runs").click()
    expect(listed(page)).to_have_text(["login"])
    expect(page.get_by_role("searchbox")).to_have_value("LOG")
    button(page, "Clear filters").click()
    expect(listed(page)).to_have_text(["nightly", "login"])
    page.get_by_role("searchbox").fill("no such test")
    expect(page.locator("#results")).to_have_text("No run fits.")
    button(page, "Clear all").click()
    expect(listed(page)).to_have_count(5)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_eight_runs_are_shown_by_day_until_a_search_or_show_all_lifts_the_cap(page, view, store):
    first = sample_run(store, {"old": samples.skipped}, started=datetime(2020, 5, 4))
    for copy in range(129):
        shutil.copytree(first.folder, f"{first.folder}_{copy}")
    sample_run(store, {"new": samples.skipped}, started=datetime.now())
    view()
    expect(listed(page)).to_have_text(["new"] + ["old"] * 7)
    expect(page.locator("#history h2")).to_have_text(["Today", "Monday 4 May 2020"])

    page.get_by_role("searchbox").fill("old")
    expect(listed(page)).to_have_count(100)
    expect(page.locator("#list-count")).to_contain_text("130 of 131 runs")
    button(page, "Clear all").click()
    button(page, "Show all 131").click()
    listed(page).nth(99).scroll_into_view_if_needed()
    expect(listed(page)).to_have_count(131)
    button(page, "Show the newest only").click()
    expect(listed(page)).to_have_count(8)


def test_two_runs_stay_open_at_once_until_all_are_collapsed(page, view, history):
    view()
    button(page, "Contents of nightly").click()
    button(page, "Contents of checkout").press("Enter")
    expect(page.locator(".contents")).to_have_count(2)
    expect(button(page, "Contents of checkout")).to_be_focused()

    link(page.locator("#list"), re.compile("Broken pay No report")).click()
    expect(page.locator("h1")).to_have_text("pay")
    expect(page.locator(".contents")).to_have_count(2)
    button(page, "Collapse all").click()
    expect(page.locator(".contents")).to_have_count(0)


def test_a_run_streams_while_it_goes_and_then_moves_into_history(page, view, store):
    view()
    expect(page.locator("h1")).to_have_text("No runs yet")
    with store.start(tests=["checkout"]) as writer:
        phase = writer.test("checkout")
        steps = Steps(phase)
        link(page.locator("#running"), re.compile("checkout")).click()
        page.wait_for_url(f"**/{writer.id}")
        tab(page, "Conversation").click()
        with steps.step("Pay by card", "agent"):
            steps.ask_model("I will open the basket.")
            expect(page.locator("main")).to_contain_text("I will open the basket.")
            page.locator(".call summary").click()
            steps.ask_model("Now I pay.")
            expect(page.locator("main")).to_contain_text("Now I pay.")
            assert page.get_by_text("Clicked. The page is").first.is_visible()
        phase.finish("PASSED")
    expect(page.locator("#verdict")).to_have_text("PASSED 1 test · 1 passed")
    expect(page.locator("#history .name")).to_have_text(["checkout"])
    expect(page.locator("#running")).to_have_count(0)


def test_the_list_works_without_script(browser, host, new_app, history):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(host(new_app(token=None)))
        page.get_by_role("searchbox").fill("login")
        page.keyboard.press("Enter")
        expect(listed(page)).to_have_text(["nightly", "login"])


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("outcome=green", "There is no outcome"),
        ("start=soon", "is not a time"),
        ("show=x", "5 runs"),
    ],
)
def test_a_wrong_filter_in_an_address_is_explained(client, history, query, said):
    assert said in client.get(f"/?{query}").text


def test_the_newest_runs_are_shown_while_the_older_ones_are_first_read(page, host, new_app, store):
    class SlowDisk(RunStore):
        def snapshot(self, newest=None):
            return store.snapshot(newest)

        def search(self, *text, **filters):
            read.wait(60)

    read = threading.Event()
    samples.sample_history(store, 12, tests=1)
    app = new_app(runs=SlowDisk(store.folder), token=None)
    app.extensions["trajcache"].read_ahead()
    page.goto(host(app))
    expect(listed(page)).to_have_count(8)
    expect(page.locator("#list-count")).to_have_text("Reading older runs…")
    read.set()
    expect(button(page, "Show all 12")).to_be_visible()
