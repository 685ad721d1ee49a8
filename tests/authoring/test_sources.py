"""Authoring from traces and runs, and exporting flows, on small pages."""

import zipfile

import pytest
from playwright.sync_api import expect

from trajcache import CachedAgent, Flow, RunStore, Step, authoring
from trajcache.core.errors import UsageError
from trajcache.playbooks import MemoryStore, StepKey

FORM = "<form method=post action=/add><label>Name <input name=name></label><button>Add</button>"
ROWS = "".join(
    f"<tr><td>{name}<td><button onclick=\"confirm('Delete {name}?') && "
    f"fetch('/delete', {{method: 'POST', body: '{name}'}})\">Delete</button>"
    for name in ("Mary Ann", "Ann", "Bob")
)


def test_a_trace_with_a_popup_a_frame_and_a_confirm_replays_on_another_value(page, site, tmp_path):
    site.pages["/"] = "<a href=/people target=_blank>People</a>"
    site.pages["/people"] = "<h1>People</h1><iframe src=/rows></iframe>"
    site.pages["/rows"] = f"<table>{ROWS}</table>"
    page.context.tracing.start(snapshots=True)
    page.goto(site.url)
    with page.expect_popup() as opened:
        page.click("text=People")
    tab = opened.value
    expect(tab.get_by_role("heading")).to_have_text("People")
    tab.once("dialog", lambda dialog: dialog.accept())
    row = tab.frame_locator("iframe").get_by_role("row").filter(has_text="Bob")
    with tab.expect_response("**/delete"):
        row.get_by_role("button", name="Delete").click()
    tab.close()
    page.context.tracing.stop(path=tmp_path / "trace.zip")

    store = MemoryStore()
    authoring.author_trace(store, tmp_path / "trace.zip", "Delete Bob", values={"name": "Bob"})
    assert site.url not in repr(list(store.list()))
    with CachedAgent(page, playbooks=store, mode="cache-only") as agent:
        agent.do("Delete {name}", name="Ann")
    assert site.posts == [("/delete", "Bob"), ("/delete", "Ann")]


def test_a_traced_call_that_cannot_be_replayed_is_named(page, tmp_path):
    page.context.tracing.start()
    page.evaluate("1")
    page.context.tracing.stop(path=tmp_path / "trace.zip")
    with pytest.raises(authoring.SnippetError, match=r"in the trace: page\.evaluate"):
        authoring.author_trace(MemoryStore(), tmp_path / "trace.zip", "Do it")


@pytest.mark.parametrize(
    "records", [None, "", "{", "[1]", '{"type": "before"}', "[" * 100_000], ids=range(6)
)
def test_a_file_that_is_no_trace_is_refused_by_name(tmp_path, records):
    (path := tmp_path / "odd.zip").write_text("not a zip")
    if records is not None:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("trace.trace", records)
    with pytest.raises(UsageError, match=r"odd\.zip cannot be read as a Playwright trace"):
        authoring.author_trace(MemoryStore(), path, "Do it")


def add_bob(task):
    task.fill(task.page.get_by_label("Name"), "Bob")
    task.click(task.page.get_by_role("button"))


@pytest.mark.parametrize("passed", [True, False])
def test_only_a_run_that_passed_gives_playbooks_and_its_f_string_gets_a_placeholder(
    page, site, tmp_path, passed
):
    site.pages["/"], runs, store = FORM, RunStore(tmp_path), MemoryStore()
    page.goto(site.url)
    agent = CachedAgent(page, agent=add_bob, playbooks=MemoryStore(), runs=runs, pictures=False)
    agent.do("Add Bob")
    agent.finish(passed=passed)
    if not passed:
        with pytest.raises(UsageError, match="no passed test"):
            authoring.author_run(store, runs.search()[0])
        return
    authoring.author_run(store, runs.search()[0], values={"name": "Bob"})
    assert "Bob" not in repr(store.get(StepKey("do", "Add {name}")))
    page.goto(site.url)
    with CachedAgent(page, playbooks=store, mode="cache-only") as agent:
        agent.do("Add {name}", name="Ann")
    assert site.posts[-1] == ("/add", "name=Ann")


STEPS = """
# do: Close the survey
page.get_by_text("No thanks").click()
# capture: The ticket
return page.locator("#ticket").inner_text()
# do: Add {Name}
page.get_by_label("Name").fill(Name)
with page.expect_response(response_to("POST", "/add", "2xx")):
    page.get_by_role("button", name="Add").click()
# check: It says ok
expect(page.locator("body")).to_contain_text("ok")
"""
FLOW = """
Let name = Ticket {number|lower}

1. Open /
2. Optional: Close the survey
3. Capture number: The ticket
4. Add {Name}
   Expect: It says ok
"""


@pytest.mark.parametrize("answer", ["ok", "refused"])
def test_an_exported_flow_follows_its_app_and_its_folders_teardown_runs_either_way(
    page, site, tmp_path, answer
):
    site.pages["/"] = f"<p id=ticket>T-7</p><p onclick='this.remove()'>No thanks</p>{FORM}"
    site.pages["/add"], store = answer, MemoryStore()
    authoring.author(store, STEPS)
    (folder := tmp_path / "flows").mkdir()
    (folder / "ticket.md").write_text(FLOW)
    (folder / "teardown.md").write_text("1. Open /?done")
    module = {}
    exec(authoring.export_pytest(store, folder / "ticket.md"), module)
    with page.context.browser.new_context(base_url=site.url) as context:
        tab = context.new_page()
        if answer == "ok":
            module["test_ticket"](tab)
        else:
            expect.set_options(timeout=200)
            with pytest.raises(AssertionError):
                module["test_ticket"](tab)
            expect.set_options(timeout=None)
        assert (site.posts, tab.url) == ([("/add", "name=Ticket+t-7")], f"{site.url}/?done")


def test_a_flow_that_needs_more_than_playwright_is_refused_with_each_step():
    store = MemoryStore()
    authoring.author(store, 'tools["mail"](to="a")', "Send mail")
    flow = Flow("Odd", ["Unlearned", Step("Explore", always_agent=True), "Send mail"])
    with pytest.raises(UsageError, match=r"(?s)Unlearned.*no playbook.*Explore.*Send mail.*tool"):
        authoring.export_pytest(store, flow)
