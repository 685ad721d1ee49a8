"""Rule 5: every verb is real input that reaches its target, wherever that is."""

import pytest

from tests.support.markup import SEND, button, clicks, fills_in, form, named, page_of
from trajcache import ActionError, CacheMiss
from trajcache.events import Compared


def on(selector, verb, *arguments):
    return lambda task: getattr(task, verb)(task.page.locator(selector), *arguments)


DRAG = (
    "<div draggable=true id=a>Card</div><p style='height:80px'></p>"
    "<div id=b ondragover='event.preventDefault()' ondrop=\"send('dropped')\">Done</div>"
)
STYLED = "<input type=checkbox id=c hidden onchange='send(c.checked)'><label for=c>Accept</label>"
VERBS = {
    "double click": ("<p ondblclick=\"send('twice')\">Title</p>", on("p", "double_click"), "twice"),
    "right click": ("<p oncontextmenu=\"send('menu')\">Title</p>", on("p", "right_click"), "menu"),
    "hover": ("<p style='margin:200px' onmouseenter=\"send('over')\">Title</p>", on("p", "hover"), "over"),
    "select": ("<select aria-label=Size onchange='send(this.value)'><option>S<option>Large</select>", on("select", "select", "Large"), "Large"),
    "a checkbox behind its label": (STYLED, on("input", "set_checked", True), "true"),
    "a date": ("<input type=date aria-label=Day onchange='send(this.value)'>", on("input", "fill", "2027-03-15"), "2027-03-15"),
    "press": ("<input aria-label=Find onkeydown='send(event.key)'>", lambda t: t.press("Enter", t.page.locator("input")), "Enter"),
    "press on the page": ("<body onkeydown='send(event.key)'><p>x", lambda t: t.press("Escape"), "Escape"),
    "drag": (DRAG, lambda t: t.drag(t.page.locator("#a"), t.page.locator("#b")), "dropped"),
    "scroll": ("<body onwheel='send(event.deltaY)'><p style='height:4000px'>x", lambda t: t.scroll(dy=300), "300"),
    "a point on a control": (button("Save").replace("<button", "<button style='width:200px;height:90px'"), lambda t: t.click((90, 50)), "Save"),
    "a reference": (button("Save"), lambda t: t.click(t.observe().text.split("]")[0][1:]), "Save"),
    "rich text": ("<div contenteditable aria-label=Body oninput='send(this.innerText)'>old</div>", on("div", "fill", "Large"), "Large"),
    "an svg shape": ("<svg width=300 height=200><circle cx=50 cy=50 r=20 /><rect x=150 width=60 height=60 onclick=\"send('rect')\"/></svg>", on("rect", "click"), "rect"),
}  # fmt: skip


@pytest.mark.parametrize(("html", "agent", "effect"), VERBS.values(), ids=VERBS)
def test_each_verb_replays_with_the_same_effect(bench, html, agent, effect):
    for teacher in (agent, None):
        bench.page.mouse.move(1, 1)
        bench.run(html + SEND, "Do Large on 2027-03-15", teacher)
        assert bench.received == [effect]


@pytest.mark.parametrize("target", ["input", "button"])
def test_an_upload_replays_with_this_runs_file(bench, tmp_path, target):
    page = page_of(
        "<input type=file id=f aria-label=File onchange='send(f.files[0].name)'>",
        button("Choose", "f.click()"),
    )
    for name, agent in (("a.txt", on(target, "upload", tmp_path / "a.txt")), ("b.txt", None)):
        (tmp_path / name).write_text("x")
        bench.run(page, "Upload {file}", agent, file=tmp_path / name)
        assert bench.received == [name]


def test_a_download_is_part_of_the_outcome(bench):
    bench.site.pages["/file"] = (200, {"Content-Disposition": "attachment; filename=a.csv"}, "a,b")
    bench.run("<a href=/file>Export</a>", "Export it", on("a", "click"))
    bench.run("<a href=/file>Export</a>", "Export it")
    with pytest.raises(CacheMiss, match="nothing was downloaded"):
        bench.hurried("<a href=#>Export</a>", "Export it")


def test_a_native_confirm_is_accepted_only_if_it_asks_the_same(bench):
    def asks(question):
        return page_of(button("Delete", f"confirm('{question}') && send('deleted')"))

    def agent(task):
        task.answer_dialog(accept=True)
        task.click(named(task, "Delete"))

    bench.run(asks("Delete Ann?"), "Delete {name}", agent, name="Ann")
    bench.run(asks("Delete Bob?"), "Delete {name}", name="Bob")
    assert bench.received == ["deleted"]
    with pytest.raises(CacheMiss, match="Delete everything"):
        bench.run(asks("Delete everything?"), "Delete {name}", name="Bob")
    assert bench.received == []


def test_a_confirm_that_the_hosts_own_handler_accepted_is_accepted_on_replay(bench):
    page = page_of(button("Delete", "confirm('Sure?') && send('deleted')"))
    bench.page.once("dialog", lambda dialog: dialog.accept())
    bench.run(page, "Delete it", clicks("Delete"))
    bench.run(page, "Delete it")
    assert bench.received == ["deleted"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_target_in_a_frame_below_the_fold_replays(bench, host):
    bench.site.pages["/frame"] = form("Name")
    page = f"<p style='height:2000px'></p><iframe src='{bench.site.url.replace('127.0.0.1', host)}/frame'></iframe>"

    def agent(task):
        frame = task.page.frame_locator("iframe")
        task.fill(frame.get_by_label("Name"), "Ann")
        task.click(frame.get_by_role("button"))

    bench.run(page, "Add {name}", agent, name="Ann")
    bench.run(page, "Add {name}", name="Bob")
    assert bench.received == ["Bob"]


def test_a_tab_that_the_click_opened_is_followed_and_left_when_it_closes(bench):
    bench.site.pages["/tab"] = page_of(button("Allow", "send('Allow').then(() => window.close())"))
    page = page_of(button("Connect", "window.open('/tab')"), button("Finish"))
    for agent in (clicks("Connect", "Allow", "Finish"), None):
        bench.run(page, "Connect it", agent)
        assert bench.received == ["Allow", "Finish"]


def test_a_control_that_shows_only_while_its_row_is_hovered_replays(bench):
    rows = "".join(
        f"<tr><td>{name}<td>{button('Delete', f'send({name!r})')}" for name in ("Ann", "Bob")
    )
    page = page_of(
        "<style>tr button{display:none}tr:hover button{display:inline}</style><table>", rows
    )
    bench.run(page, "Delete {name}", on("tr:first-child button", "click"), name="Ann")
    bench.run(page, "Delete {name}", name="Bob")
    assert bench.received == ["Bob"]


KEYED = "let kept = ''; {}.addEventListener('{}', e => {{ {} }})"
WIDGETS = {
    "own buffer": KEYED.format("i", "keydown", "if (e.key.length == 1) kept += e.key"),
    "delegated keyup": KEYED.format("document", "keyup", "kept = i.value"),
    "refuses paste": KEYED.format(
        "i", "input", "if (e.data?.length > 1) i.value = ''; kept = i.value"
    ),
}


@pytest.mark.parametrize("script", WIDGETS.values(), ids=WIDGETS)
def test_a_widget_that_reacts_to_keys_replays_with_the_same_effect(bench, script):
    page = page_of(
        "<label>City <input id=i></label>",
        button("Save", "send(kept)"),
        f"<script>{script}</script>",
    )
    bench.run(page, "Enter {city}", fills_in(City="{city}"), city="Oslo")
    bench.run(page, "Enter {city}", city="Lima")
    assert bench.received == ["Lima"]


def test_a_field_that_does_not_keep_the_text_is_a_miss_and_is_not_saved(bench):
    bench.run(form("Name"), "Add {name}", fills_in(Name="{name}"), name="Ann")
    with pytest.raises(CacheMiss, match="does not keep the text"):
        bench.run(
            form("Name").replace("<input>", "<input maxlength=3>"), "Add {name}", name="Roberta"
        )
    assert bench.received == []


def test_a_fill_waits_for_the_dialog_that_is_still_closing(bench):
    page = (
        form("Name")
        + f"<dialog id=d><p>Hello</p>{button('OK', 'setTimeout(() => d.close(), 1700)')}</dialog><script>d.showModal()</script>"
    )

    def agent(task):
        task.click(named(task, "OK"))
        fills_in(Name="{name}")(task)

    for teacher, name in ((agent, "Ann"), (None, "Bob")):
        bench.run(page, "Add {name}", teacher, name=name)
        assert bench.received == [name]


@pytest.mark.parametrize("event", ["mouseover", "mousedown"])
def test_a_click_that_a_swapped_element_swallows_is_never_reported_as_done(bench, event):
    plain = "<p style='margin:99px'><button id=b onclick='document.title = 1'>Save</button></p>"
    swaps = (
        plain
        + f"<script>addEventListener('{event}', e => e.target == b && b.replaceWith(Object.assign(b.cloneNode(true), {{onclick: null}})))</script>"
    )
    bench.run(plain, "Save it", clicks("Save"))
    bench.page.mouse.move(1, 1)
    with pytest.raises(CacheMiss):
        bench.hurried(swaps, "Save it")


def test_a_row_that_changes_under_the_pointer_is_not_clicked_as_the_old_one(bench):
    rows = "".join(
        f"<tr><td>{name}<td><button onclick='send(this.closest(`tr`).cells[0].innerText)'>Delete</button>"
        for name in ("Ann", "Bob")
    )
    page = page_of("<table id=t>", rows, "</table>")
    recycles = "<script>t.addEventListener('mousemove', () => { t.rows[0].cells[0].innerText = 'Bob'; t.rows[1].cells[0].innerText = 'Ann' }, {once: true})</script>"
    bench.run(page, "Delete {name}", on("tr:last-child button", "click"), name="Bob")
    bench.run(page + recycles, "Delete {name}", name="Ann")
    assert bench.received == ["Ann"]


def test_a_list_that_renders_only_the_rows_in_view_is_scrolled_to_the_row(bench):
    page = page_of(
        """<div id=box style='height:300px;overflow:auto'><ul id=rows style='height:6000px;margin:0;position:relative'></ul></div>
        <script>(box.onscroll = () => {
          const first = Math.floor(box.scrollTop / 30);
          rows.innerHTML = Array.from({length: 11}, (_, i) => first + i).filter(n => n < 200).map(n =>
            `<li style='position:absolute;height:30px;top:${n * 30}px'><span>Item ${n}</span> <button onclick='send(${n})'>Pick</button>`).join('');
        })()</script>"""
    )
    bench.run(page, "Pick {item}", on("li:nth-child(3) button", "click"), item="Item 2")
    bench.run(page, "Pick {item}", item="Item 140")
    assert bench.received == ["140"]


def test_an_agent_is_told_why_its_action_cannot_be_done(bench):
    with pytest.raises(ActionError, match="'Save' is disabled"):
        bench.hurried("<button disabled>Save</button>", "Save it", clicks("Save"))


def test_no_key_goes_astray_when_a_field_is_replaced_just_before_it_is_filled(bench):
    page = form("Name") + "<script>onkeydown = e => send('shortcut ' + e.key)</script>"
    swaps = iter(["i => i.replaceWith(i.cloneNode())"])

    def swap(event):
        if isinstance(event, Compared) and (script := next(swaps, None)):
            bench.page.locator("input").evaluate(script)

    bench.run(form("Name"), "Add {name}", fills_in(Name="{name}"), name="Ann")
    bench.run(page, "Add {name}", name="Bob", options={"on_event": swap})
    assert bench.received == ["Bob"]


def test_an_option_that_is_chosen_on_the_press_and_drawn_anew_replays(bench):
    chooses = "send(this.innerText); this.replaceWith(this.cloneNode(true))"
    page = page_of(f'<p role=option onmousedown="{chooses}">Rome')
    for agent in (on("p", "click"), None):
        bench.run(page, "Choose Rome", agent)
        assert bench.received == ["Rome"]


def test_a_field_that_is_rewritten_at_each_key_takes_its_text_whole(bench):
    pads = "<script>onkeyup = ({target}) => target.value &&= target.value.padEnd(4, '?')</script>"
    pads += "<script>document.querySelector('input').onkeydown = () => {}</script>"
    for agent, year in ((fills_in(Year="{year}"), "1990"), (None, "2027")):
        bench.run(form("Year") + pads, "Save {year}", agent, year=year)
        assert bench.received == [year]


@pytest.mark.parametrize("keys", ["", "onkeyup=''"], ids=["pasted", "typed"])
@pytest.mark.parametrize("then", ["this.value = ''", "this.outerHTML += ''"])
def test_a_code_that_sends_itself_and_empties_its_field_is_sent_once(bench, keys, then):
    def page(then):
        sends = f"if (this.value.length == 6) {{ send(this.value); {then} }}"
        return page_of(f'<label>Code <input {keys} oninput="{sends}"></label>')

    bench.run(page(""), "Enter {code}", on("input", "fill", "123456"), code="123456")
    with pytest.raises(CacheMiss, match="does not keep the text"):
        bench.run(page(then), "Enter {code}", code="654321")
    assert bench.received == ["654321"]
