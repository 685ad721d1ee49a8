"""Shown code does what its recording did, and written code does what Playwright would."""

# Each case reads best on one line.
# ruff: noqa: E501
import inspect

import pytest
from playwright.sync_api import expect

from trajcache import CachedAgent, CacheMiss, CheckFailed, authoring
from trajcache.playbooks import MemoryStore

HELPERS = """<script>
const send = text => { const r = new XMLHttpRequest(); r.open('POST', '/did', false); r.send(text); };
</script>"""


def rows(cells, tag="tr", names=("Mary Ann", "Ann", "Bob")):
    return "".join(f"<{tag}>{cells.replace('NAME', name)}</{tag.split()[0]}>" for name in names)


def table(cells, **options):
    return (
        f"<table><tr><th>Name<th>Other</tr>{rows('<td>NAME</td><td>' + cells, **options)}</table>"
    )


DELETE = """<button onclick="send('NAME')">Delete</button>"""
SAVE = "<button onclick='send(f.value)'>Save</button>"

# A page, what an agent does there with the name Bob, and what the app must get for Ann.
RECORDINGS = {
    "table row": (table(DELETE), lambda t, p: t.click(p.locator("button").last), "Ann"),
    "card": (rows(f"<b>NAME</b> <i>Member</i> {DELETE}", "div class=card"), lambda t, p: t.click(p.locator("button").last), "Ann"),
    "icon": (table("""<i class="fa fa-trash" style="cursor:pointer;padding:9px" onclick="send('NAME')"></i>"""), lambda t, p: t.click(p.locator("i").last), "Ann"),
    "drawn icon": (table("""<svg width=20 height=20 onclick="send('NAME')"><rect width=20 height=20 /></svg>"""), lambda t, p: t.click(p.locator("svg").last), "Ann"),
    "labelled icon": (table("""<button aria-label=Remove onclick="send('NAME')">×</button>"""), lambda t, p: t.click(p.locator("button").last), "Ann"),
    "spoken differently": (table("""<button aria-label="Drop NAME" onclick="send('NAME')">Delete</button>"""), lambda t, p: t.click(p.locator("button").last), "Ann"),
    "checkbox in a row": (table("""<input type=checkbox onchange="send('NAME')">"""), lambda t, p: t.set_checked(p.locator("input").last, True), "Ann"),
    "span": (rows("""<span style="cursor:pointer" onclick="send('NAME')">NAME</span>""", "p"), lambda t, p: t.click(p.locator("span").last), "Ann"),
    "tab with a count": ("""<nav><a href=# onclick="send('Ann')">Inbox <sup>3</sup></a></nav><h1>Ann</h1><h1>Bob</h1><input aria-label=Q>""", lambda t, p: (t.fill(p.locator("input"), "Bob"), t.click(p.locator("a"))), "Ann"),
    "loose label": (f"<div>City <input></div><div>Owner <input id=f></div>{SAVE}", lambda t, p: (t.fill(p.locator("#f"), "Bob"), t.click(p.locator("button"))), "Ann"),
    "starred label": (f"<label for=f>Owner <b aria-hidden=true>*</b></label><input id=f>{SAVE}", lambda t, p: (t.fill(p.locator("#f"), "Bob"), t.click(p.locator("button"))), "Ann"),
    "twin sections": (f"<fieldset><legend>Billing</legend><label>To <input></label></fieldset><fieldset><legend>Shipping</legend><label>To <input id=f></label></fieldset>{SAVE}", lambda t, p: (t.fill(p.locator("#f"), "Bob"), t.click(p.locator("button"))), "Ann"),
    "select": (f"<label>Owner <select id=f><option>Cy<option value=a>Ann<option>Bob</select></label>{SAVE}", lambda t, p: (t.select(p.locator("#f"), "Bob"), t.click(p.locator("button"))), "a"),
    "confirm": (table("""<button onclick="confirm('Delete NAME?') && send('NAME')">Delete</button>"""), lambda t, p: (t.answer_dialog(), t.click(p.locator("button").last)), "Ann"),
    "dialog": (table("""<button onclick="q.textContent='Delete NAME?';d.who='NAME';d.showModal()">Delete</button>""") + "<dialog id=d><p id=q></p><button onclick='send(d.who);d.close()'>Delete</button></dialog>", lambda t, p: (t.click(p.locator("td button").last), t.click(p.locator("dialog button"))), "Ann"),
    "frame": ("<iframe src=/inner width=600></iframe>", lambda t, p: t.click(p.frame_locator("iframe").locator("button").last), "Ann"),
    "new tab": ("<a href=/inner target=_blank>People</a>", lambda t, p: (t.click(p.locator("a")), t.click(t.page.locator("button").last)), "Ann"),
}  # fmt: skip


def show_page(page, site, html):
    site.pages["/"], site.pages["/inner"] = HELPERS + html, HELPERS + table(DELETE)
    for tab in page.context.pages[1:]:
        tab.close()
    page.goto(site.url)
    site.posts.clear()


def recorded(page, kind, step, act):
    """The function in the snippet of what an agent did for Bob."""
    store = MemoryStore()
    with CachedAgent(
        page, agent=lambda task: act(task, task.page), playbooks=store, pictures=False
    ) as agent:
        getattr(agent, kind)(step, name="Bob")
    code, module = authoring.show(store, step), {}
    assert authoring.commit(store, code).drafts == ()
    exec(code, module)
    page.set_default_timeout(10_000)
    return module["step"]


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.mark.parametrize("case", RECORDINGS)
def test_a_shown_recording_runs_in_plain_playwright_with_another_value(page, site, case):
    html, act, received = RECORDINGS[case]
    show_page(page, site, html)
    step = recorded(page, "do", "Handle {name}", act)
    show_page(page, site, html)
    step(page, name="Ann")
    assert site.posts == [("/did", received)]


READINGS = {
    "cell": (table("No. NAME"), "tr:last-child td:last-child"),
    "definition": ("<h1>NAME</h1><dl><dt>Plan<dd>Team<dt>Number<dd>No. NAME</dl>", "dd:last-child"),
    "pair": ("<h1>NAME</h1><p><span>Plan</span> <span>Team</span></p><p><span>Number</span> <span>No. NAME</span></p>", "p:last-child span:last-child"),
    "message": ("<h1>NAME</h1><p role=status>No. NAME</p>", "p"),
}  # fmt: skip


@pytest.mark.parametrize("case", READINGS)
def test_a_shown_capture_returns_the_text(page, site, case):
    html, selector = READINGS[case]
    show_page(page, site, html.replace("NAME", "Bob"))
    step = recorded(
        page, "capture", "The number of {name}", lambda t, p: t.read(p.locator(selector))
    )
    show_page(page, site, html.replace("NAME", "Ann"))
    assert (
        step(page, **dict.fromkeys(list(inspect.signature(step).parameters)[1:], "Ann"))
        == "No. Ann"
    )


def test_a_shown_check_fails_when_the_list_has_only_a_longer_name(page, site):
    show_page(page, site, table(""))
    step = recorded(
        page, "check", "The list shows {name}", lambda t, p: t.expect(p.locator("table"), "Bob")
    )
    step(page, name="Ann")
    expect.set_options(timeout=200)
    try:
        with pytest.raises(AssertionError):
            step(page, name="Mary")
    finally:
        expect.set_options(timeout=None)


def replay(page, code, kind="do", timeout=10):
    store, step = MemoryStore(), "Handle {name}" if "Bob" in code else "Handle it"
    authoring.author(store, code, f"{kind}: {step}", values={"name": "Bob"})
    with CachedAgent(page, playbooks=store, mode="cache-only", timeout=timeout) as agent:
        return getattr(agent, kind)(step, **({"name": "Ann"} if "Bob" in code else {}))


WRITTEN = {
    "row's name": (table(DELETE), 'page.get_by_role("row", name="Bob Delete").get_by_role("button").click()', "Ann"),
    "filter": (rows(f"<b>NAME</b> {DELETE}", "li"), 'page.get_by_role("listitem").filter(has_text="Bob").get_by_text("Delete").click()', "Ann"),
    "whole row": (table("x").replace("<tr><td>Ann", "<tr onclick=\"send('Ann')\"><td>Ann"), 'page.get_by_role("row", name="Bob x").click()', "Ann"),
    "cell": (table("x").replace("<td>Ann", "<td onclick=\"send('Ann')\">Ann"), 'page.get_by_role("cell", name="Bob").click()', "Ann"),
    "placeholder": (f"<label>Owner <input id=f placeholder='Who?'></label>{SAVE}", 'page.get_by_placeholder("Who?").fill("Bob"); page.locator("button").click()', "Ann"),
    "radio by label": (rows("""<input type=radio name=r onchange="send('NAME')"> NAME""", "label"), 'page.get_by_label("Bob").check()', "Ann"),
    "option's value": (f"<select id=f><option>Cy<option value=2>Ann</select>{SAVE}", 'page.get_by_role("combobox").select_option("2"); page.get_by_text("Save").click()', "2"),
    "aria-label": ("""<button aria-label="Close panel" onclick="send('x')">Hide</button>""", 'page.get_by_role("button", name="Close panel").click()', "x"),
    "title": ("""<button title="Print it" onclick="send('x')">Go</button>""", 'page.get_by_title("Print it").click()', "x"),
    "place": (table(DELETE), 'page.get_by_role("button", name="Delete").nth(1).click()', "Ann"),
    "scope": (table(DELETE).replace("<tr><td>Ann", "<tr data-testid=a><td>Ann"), 'page.get_by_test_id("a").get_by_text("Delete").click()', "Ann"),
    "dialog": (f"{DELETE}<dialog open><p>Sure?</p>{DELETE.replace('NAME', 'x')}</dialog>", 'page.get_by_role("dialog").get_by_role("button", name="Delete").click()', "x"),
    "frame": ("<iframe src=/inner width=600></iframe>", 'page.locator("iframe").content_frame.get_by_role("row", name="Bob Delete").get_by_text("Delete").click()', "Ann"),
    "popup": ("<a href=/inner target=_blank>People</a>", 'with page.expect_popup() as info:\n    page.get_by_text("People").click()\npage1 = info.value\npage1.get_by_role("row", name="Bob Delete").get_by_text("Delete").click()', "Ann"),
    "prompt": ("<button onclick='send(prompt())'>Ask</button>", 'page.once("dialog", lambda d: d.accept("Bob"))\npage.get_by_text("Ask").click()', "Ann"),
}  # fmt: skip


@pytest.mark.parametrize("case", WRITTEN)
def test_written_code_replays_with_another_value(page, site, case):
    html, code, received = WRITTEN[case]
    show_page(page, site, html)
    replay(page, code)
    assert site.posts == [("/did", received)]


@pytest.mark.parametrize("case", ["row's name", "scope", "dialog"])
def test_written_code_does_not_act_on_a_lone_namesake_somewhere_else(page, site, case):
    show_page(page, site, table(DELETE, names=["Mary Ann"]))
    with pytest.raises(CacheMiss):
        replay(page, WRITTEN[case][1], timeout=0.2)
    assert site.posts == []


CHECKS = [
    'expect(page.get_by_role("heading", name="Bob")).to_be_visible()',
    'expect(page.get_by_text("Bob")).to_be_visible()',
    'expect(page.get_by_role("main")).to_contain_text("Bob")',
    'expect(page.get_by_label("Owner")).to_have_value("Bob")',
    'expect(page.get_by_role("button", name="Cy")).to_be_hidden()',
    'expect(page.get_by_role("list").get_by_role("listitem")).to_have_count(3)',
]


@pytest.mark.parametrize("code", CHECKS)
def test_a_written_check_passes_and_fails_with_the_page(page, site, code):
    html = "<main><h1>NAME</h1><h2>More</h2><label>Owner <input value=NAME></label><button>NAME</button><ul>ITEMS</ul></main>"
    show_page(page, site, html.replace("NAME", "Ann").replace("ITEMS", "<li>x" * 3))
    replay(page, code, "check")
    show_page(page, site, html.replace("NAME", "Cy").replace("ITEMS", "<li>x"))
    with pytest.raises((CheckFailed, CacheMiss)):
        replay(page, code, "check", timeout=0.2)
