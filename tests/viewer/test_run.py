import json
import re
import shutil
import threading
import zipfile
from datetime import datetime
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from tests.support import sample_runs as samples
from tests.support.sample_runs import mixed_run, sample_history, sample_run
from tests.viewer.samples import button, crawl, expect, link, listed, menu, sample_playbook, tab
from trajcache.exporters import write_missing_reports
from trajcache.runs import Draft, Entry, ReportWriter


def downloaded(page, control):
    with page.expect_download(timeout=60_000) as arriving:
        control.click()
    return arriving.value


def test_the_cause_of_a_red_run_is_one_click_away(page, view, store):
    mixed_run(store)
    sample_run(store, {"later": samples.passing}, started=datetime.now())
    view()
    link(page.locator("#list"), re.compile("nightly")).click()
    lost, missed = page.locator(".cause").first, page.locator(".cause").last
    expect(lost).to_contain_text("Step 2 The list shows Acme")
    expect(lost.locator("dd")).to_have_text(
        ["the table 'Customers' shows 'Acme'", "Globex, Initech"]
    )
    expect(missed).to_contain_text("there is no button 'Save'")
    for caption in ("As recorded", "In this run"):
        missed.get_by_alt_text(caption).scroll_into_view_if_needed()
        expect(missed.get_by_alt_text(caption)).to_have_js_property("naturalWidth", 960)


def test_a_test_opens_on_its_failure_and_previews_each_action(page, view, store):
    run = sample_run(store, {"pay": samples.failing})
    page.set_viewport_size({"width": 1440, "height": 900})
    view(f"/runs/{run.id}/tests/pay")
    expect(page.locator("#preview img")).to_have_attribute("src", re.compile("screenshot_3"))
    page.locator(".step > summary").first.press("Enter")
    link(page, "Before: fill the field 'Name' with 'Acme'").focus()
    expect(page.locator("#preview img")).to_have_attribute("src", re.compile("screenshot_1"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("fill the field 'Name'")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_conversation_has_its_phases_with_the_prompt_and_the_calls_folded(page, view, store):
    run = mixed_run(store)
    view(f"/runs/{run.id}/conversation")
    expect(page.locator(".facts")).to_contain_text("$0.76")
    expect(page.locator(".phase > summary").first).to_have_text(
        "Setup Sign in flows/setup.md · 0 tool calls PASSED", use_inner_text=True
    )
    phase = page.locator("#phase-rename_a_customer")
    expect(phase).to_contain_text("1 tool call")
    for fold, inside in (("System prompt", "You operate a browser."), ("e12", "Clicked.")):
        expect(phase.get_by_text(inside)).to_be_hidden()
        phase.locator(".event summary", has_text=fold).click()
        expect(phase.get_by_text(inside)).to_be_visible()
    tab(page, "Summary").click()
    expect(page.locator("article")).to_contain_text("Merge two customers")
    tab(page, "Developer report").click()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("nightly")


def test_a_long_conversation_is_paged_and_loses_nothing(client, store):
    def talkative(steps):
        for part in range(3):
            with steps.step(f"Part {part}", "agent"):
                for turn in range(50):
                    steps.ask_model(f"Thought {part * 50 + turn}.")

    run = sample_run(store, {"one": talkative, "two": talkative})
    address, pages = f"/runs/{run.id}/conversation", []
    later = [""]
    while later:
        pages.append(client.get(address + later[0]).text)
        later = re.findall(r'href="([^"]*)">Later', pages[-1])
    assert len(pages) > 2
    assert re.findall(r"Thought (\d+)", "".join(pages)) == [str(n) for n in range(150)] * 2
    assert "Part 1" in pages[1].partition("Thought")[0]


def test_a_long_developer_report_shows_what_went_wrong_and_leads_to_the_rest(page, view, store):
    def long(steps):
        for part in range(250):
            with steps.step(f"Part {part}"):
                pass

    def long_and_lost(steps):
        long(steps)
        samples.failing(steps)

    run = sample_run(store, {"one": long, "two": long, "three": long_and_lost})
    view(f"/runs/{run.id}/developer")
    report = page.frame_locator("iframe")
    expect(report.locator("#test-three")).to_contain_text("Globex, Initech")
    expect(report.locator("#test-two")).to_contain_text("500 events of this test are left out")
    link(report.locator("#test-three"), "See all its steps").click()
    expect(page.locator(".step").first).to_contain_text("Part 0")
    page.go_back()
    link(page, "Open all of it on a page of its own").click()
    expect(page.locator(".step")).to_have_count(752)


def test_missing_reports_are_written_for_one_test_or_for_all(page, view, store):
    run = sample_run(store, {"pay": samples.failing, "login": samples.passing})
    view(f"/runs/{run.id}/tests/pay/report")
    button(page, "Write it now").click()
    expect(page.locator("article")).to_contain_text("Globex, Initech")
    expect(button(page, "Write report")).to_have_accessible_description("The report is written.")
    assert [run.report(test).state for test in run.results] == ["written", "none"]

    link(page.locator(".crumbs"), "pay +1 more").click()
    button(page, "Write reports").click()
    expect(page.locator("#tests .report-state")).to_have_text(["Report written"] * 2)
    expect(button(page, "Write reports")).to_be_disabled()
    assert store.get(run.id).result_line == run.result_line


def test_a_report_is_followed_from_queued_to_failed(page, view, store):
    run = sample_run(store, {"pay": samples.failing})
    answered = threading.Event()
    with ReportWriter(run.folder) as writer:
        writer.queue("pay")
        view(f"/runs/{run.id}/tests/pay/report")
        expect(page.locator("main h2")).to_have_text("The report is queued")
        slow = lambda: answered.wait(60) and Draft(error="Out of credit")  # noqa: E731
        threading.Thread(target=writer.write, args=("pay", slow)).start()
        expect(page.locator("main h2")).to_have_text("The report is being written")
        answered.set()
        expect(page.locator("main")).to_contain_text("Out of credit")
    expect(button(page, "Try again")).to_be_enabled()


def test_each_export_downloads_the_run_or_one_test(page, view, store):
    run = sample_run(store, {"pay": samples.failing, "login": samples.passing})
    view(f"/runs/{run.id}")
    readers = {
        "JSON": lambda path: str(json.loads(path.read_bytes())),
        "JUnit": lambda path: str([c.attrib for c in ElementTree.parse(path).iter("testcase")]),
        "PDF": lambda path: " ".join(sheet.extract_text() for sheet in PdfReader(path).pages),
        "HTML": lambda path: path.read_text("utf-8"),
        "Markdown": lambda path: path.read_text("utf-8"),
        "Zip": lambda path: " ".join(zipfile.ZipFile(path).namelist()),
    }
    for label, read in readers.items():
        file = downloaded(page, link(menu(page, "Export"), re.compile(f"^{label}", re.I)))
        assert file.suggested_filename.startswith(run.id)
        assert "login" in read(file.path()), label

    link(page.locator("#tests"), "pay").click()
    file = downloaded(page, link(menu(page, "Export"), re.compile("JUnit")))
    assert file.suggested_filename == f"{run.id}_pay.xml"
    assert [case.get("name") for case in ElementTree.parse(file.path()).iter("testcase")] == ["pay"]


def test_the_dashboard_charts_some_days_and_makes_their_management_report(page, view, store):
    sample_history(store, 10, end=datetime.now(), tests=1)
    sample_run(store, {"Refund an order": samples.failing}, started=datetime(2020, 5, 4))
    view("/dashboard")
    expect(page.locator(".tiles")).to_contain_text("10 results in 10 runs")
    assert page.locator(".charts svg").count() >= 3
    link(page, "7 days").click()
    expect(page.locator(".tiles")).to_contain_text("7 results in 7 runs")

    page.get_by_label("From", exact=True).fill("2020-05-01")
    page.get_by_label("To", exact=True).fill("2020-05-03")
    button(page, "Show").click()
    expect(button(page, "Management report")).to_have_accessible_description(re.compile("no runs"))
    page.get_by_label("To", exact=True).fill("2020-05-04")
    button(page, "Show").click()
    expect(page.locator(".tiles b").first).to_have_text("0%")
    file = downloaded(page, link(page, "Management report"))
    assert "Refund an order" in "".join(s.extract_text() for s in PdfReader(file.path()).pages)
    link(page, "Refund an order").click()
    expect(page.locator(".cause")).to_contain_text("Globex, Initech")


@pytest.mark.parametrize("days", ["start=soon", "start=2021-01-02&end=2021-01-01"])
def test_days_that_make_no_range_are_explained(client, days):
    answer = client.get(f"/dashboard?{days}")
    assert answer.status_code == 400
    assert 'role="alert"><svg' in answer.text


def test_a_flows_source_and_a_runs_folder_can_be_opened(page, view, store, project):
    (project / "pay.md").write_text("1. Pay with <b>cash</b>")
    run = sample_run(store, {Entry("pay", file="pay.md"): samples.passing, "bare": samples.passing})
    revealed = []
    view(f"/runs/{run.id}/tests/pay", reveal=revealed.append)
    tab(page, "Source").click()
    expect(page.locator("pre")).to_have_text("1. Pay with <b>cash</b>")

    link(page.locator(".crumbs"), run.name).click()
    tab(page, "Folder").click()
    with page.expect_response("**/folder"):
        button(page, "Open folder").click()
    assert [path.parent for path in revealed] == [run.folder]
    link(page.locator(".files"), re.compile("run.json")).click()
    expect(page.locator("body")).to_contain_text('"trigger"')

    address = view(f"/runs/{run.id}/files")
    expect(button(page, "Open folder")).to_have_accessible_description(re.compile("no desktop"))
    page.goto(f"{address}/runs/{run.id}/tests/bare")
    expect(button(page, "Source")).to_have_accessible_description(re.compile("names no file"))


def test_a_run_that_is_deleted_or_damaged_while_open_gives_a_message(page, view, store):
    gone, torn, whole = (sample_run(store, {name: samples.passing}) for name in "abc")
    address = view(f"/runs/{gone.id}")
    shutil.rmtree(gone.folder)
    (torn.folder / "run.json").write_text("{")
    tab(page, "Conversation").click()
    expect(page.locator("main")).to_contain_text(f'There is no run "{gone.id}"')
    expect(listed(page)).to_have_text([whole.name])
    page.get_by_text("1 damaged folder").click()
    expect(page.locator("#damaged li")).to_contain_text(torn.id)
    page.goto(f"{address}/runs/{torn.id}")
    expect(page.locator("h1")).to_have_text("This run is damaged")


def _delete(path):
    path.unlink()


def _garble(path):
    path.write_bytes(b"\xff{" + path.read_bytes()[:40] + b"\n[]\n")


@pytest.mark.parametrize("harm", [_delete, _garble])
def test_no_page_errs_whichever_files_are_harmed(client, store, project, harm):
    run = sample_run(store, {"pay": samples.missed})
    sample_playbook()
    write_missing_reports(run)
    pages = list(crawl(client))
    for pattern in ("*.jpg", "*.jsonl", "*_report.*", "*_result.json", "do-*.json", "run.json"):
        for file in project.rglob(pattern):
            harm(file)
        for address in pages:
            with client.get(address) as answer:
                assert answer.status_code < 500, (pattern, address)
