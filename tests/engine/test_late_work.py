"""Rule 10: a replay does not run ahead of the work that an action has put off."""

import pytest

from tests.support.late import NAME, NOTE, SAVE_BOTH, TOTAL, doing, late, script, sent
from tests.support.markup import button, page_of
from trajcache import CacheMiss

SAVE_HELD = button("Save", "send(held)")
HOLDING = """let held = 'stale', timer;
const take = () => held = q.value;
const debounce = () => { clearTimeout(timer); timer = setTimeout(take, 100) };
const post = work => { const c = new MessageChannel(); c.port1.onmessage = work; c.port2.postMessage(0) };"""
HANDING_OVER = {
    "a debounce": "debounce()",
    "an interval": "timer = setInterval(() => { clearInterval(timer); take() }, 100)",
    "two timers": "setTimeout(debounce)",
    "a frame": "requestAnimationFrame(debounce)",
    "idle time": "requestIdleCallback(take)",
    "a file": "const r = new FileReader(); r.onload = take; r.readAsText(new Blob(['x'.repeat(5e6)]))",
    "a request": "fetch('/valid').then(debounce)",
}


def holding(code, control=NAME, *more):
    return page_of(control, *more, SAVE_HELD, script(HOLDING + code))


@pytest.mark.parametrize("how", HANDING_OVER.values(), ids=HANDING_OVER)
def test_an_entry_that_now_reaches_the_app_later_is_waited_for_though_nothing_shows_it(bench, how):
    bench.site.pages["/valid"] = late("ok", 0.05)
    page, before = holding(f"q.oninput = () => {{ {how} }}"), holding("q.oninput = take")
    assert sent(bench, page, "Name={v}", "Save", taught_on=before) == ["stew"]


SLOWLY = {
    "a plain timer": "q.oninput = () => setTimeout(take, 700)",
    "from a framework's effect": "q.oninput = () => post(() => setTimeout(take, 700))",
    "an interval, as in RxJS": """q.oninput = () => {
          clearInterval(timer);
          timer = setInterval(() => { clearInterval(timer); take() }, 900); }""",
    "and the short one that it sets": "q.oninput = () => setTimeout(() => setTimeout(take, 300), 700)",
    "put off again until the last key's time": """let last; q.onkeyup = () => {};
        const expire = () => { const left = last + 700 - Date.now(); left > 0 ? setTimeout(expire, left) : take() };
        q.oninput = () => {
          last = Date.now();
          timer ??= setTimeout(expire, 700);
          while (Date.now() < last + 60); }""",
}


@pytest.mark.parametrize("code", SLOWLY.values(), ids=SLOWLY)
def test_so_is_a_long_debounce(bench, code):
    assert sent(bench, holding(code), "Name={v}", "Save") == ["stew"]


def test_so_is_a_long_debounce_of_a_click(bench):
    keep = button("Keep", "clearTimeout(timer); timer = setTimeout(take, 700)")
    assert sent(bench, holding("", NAME, keep), "Name={v}", "Keep", "Save") == ["stew"]


def test_a_clicks_other_long_timers_are_not_waited_for(bench):
    page = holding("", NAME, button("Keep", "held = 'at once'; setTimeout(take, 1400)"))
    assert sent(bench, page, "Name={v}", "Keep", "Save") == ["at once"]


def test_so_is_a_choice_in_a_select(bench):
    select = "<label>Name <select id=q><option><option>soup<option>stew</select></label>"
    assert sent(bench, holding("q.onchange = debounce", select), "Name={v}", "Save") == ["stew"]


def test_so_is_a_debounce_that_a_frameworks_effect_sets_after_the_handlers(bench):
    page = holding("q.oninput = () => post(debounce)")
    assert sent(bench, page, "Name={v}", "Save") == ["stew"]


def test_so_is_what_a_field_does_when_it_is_left(bench):
    page = holding("q.onchange = debounce", NAME, NOTE)
    assert sent(bench, page, "Name={v}", "Note={v}", "Save") == ["stew"]


def test_so_is_a_click(bench):
    page = holding("", NAME, button("Keep", "debounce()"))
    assert sent(bench, page, "Name={v}", "Keep", "Save") == ["stew"]


QUEUEING = {
    "a message": "q.oninput = () => post(note)",
    "a message to the window": "onmessage = note; q.oninput = () => postMessage(0)",
    "a task": "q.oninput = () => scheduler.postTask(note)",
    "a loop of frames": """let isNew; q.oninput = () => isNew = true;
        (function loop() { if (isNew) note(); requestAnimationFrame(loop) })()""",
    "a change of size": """new ResizeObserver(note).observe(ruler);
        q.oninput = () => ruler.style.width = q.value.length + 'em'""",
}


@pytest.mark.parametrize("keys", ["", "document.onkeyup = () => {};"], ids=["pasted", "keyed"])
@pytest.mark.parametrize("code", QUEUEING.values(), ids=QUEUEING)
def test_a_field_is_not_left_before_the_work_that_its_entry_queued(bench, code, keys):
    on_leaving = "let noted; const note = () => noted = q.value; q.onblur = () => held = noted;"
    page = holding(keys + on_leaving + code, NAME, NOTE, "<div id=ruler>.</div>")
    assert sent(bench, page, "Name={v}", "Note={v}", "Save") == ["stew"]


@pytest.mark.parametrize("then", ["requestAnimationFrame", "requestIdleCallback"])
def test_a_new_page_that_starts_some_frames_after_it_has_loaded_is_waited_for(bench, then):
    code = f"onload = () => requestAnimationFrame(() => {then}(() => q.oninput = take))"
    bench.site.pages["/form"] = holding(code)
    home = page_of("<a href=/form>Open</a>")
    assert sent(bench, home, "Open", "Name={v}", "Save") == ["stew"]


def test_so_is_the_page_around_an_editor_in_a_frame(bench):
    def fill(task):
        task.fill(task.page.frame_locator("#f").get_by_label("Name"), task.values["v"])

    bench.site.pages["/editor"] = NAME
    code = "let q; f.onload = () => (q = f.contentWindow.q).addEventListener('input', debounce)"
    assert sent(bench, holding(code, "<iframe id=f src=/editor></iframe>"), fill, "Save") == [
        "stew"
    ]


def test_the_last_keys_timer_is_waited_for_when_the_same_one_fired_for_an_earlier_key(bench):
    page = holding("""q.onkeyup = () => {}; q.oninput = () => {
        const value = q.value;
        setTimeout(() => held = value, 60);
        for (const end = Date.now() + (value.length < 4) * 70; Date.now() < end;); }""")
    assert sent(bench, page, "Name={v}", "Save") == ["stew"]


FILLING_IN = {"a timer": "setTimeout(ready, 150)", "its fade": "d.ontransitionend = ready"}


@pytest.mark.parametrize("when", FILLING_IN.values(), ids=FILLING_IN)
def test_a_dialog_that_fills_in_its_form_once_shown_is_waited_for(bench, when):
    page = page_of(
        "<style>dialog { opacity: .1; transition: opacity .2s }</style>",
        button("Edit", f"d.showModal(); d.offsetTop; d.style.opacity = 1; {when}"),
        f"<dialog id=d><h2>Contact</h2>{NAME}{NOTE}{SAVE_BOTH}</dialog>",
        script("const ready = () => { q.value = 'old'; n.value = 'kept' }"),
    )
    assert sent(bench, page, "Edit", "Name={v}", "Save") == ["stew|kept"]


def test_a_pane_that_is_fading_out_is_not_typed_into_again(bench):
    page = page_of(
        f"<div id=one><h2>Billing</h2>{NAME}",
        button("Next", "one.animate({opacity: 0}, 200).finished.then(swap)"),
        f"</div><div id=two hidden><h2>Delivery</h2>{NOTE.replace('Note', 'Name')}{SAVE_BOTH}</div>",
        script("const swap = () => { one.hidden = true; two.hidden = false }"),
    )
    moves = ("Name=Ann", "Next", "Name={v}", "Save")
    assert sent(bench, page, *moves, step="Enter Ann and then {v}") == ["Ann|stew"]


def test_a_toast_that_will_fade_out_later_is_used_at_once(bench):
    toast = "<style>@keyframes out { to { opacity: 0 } }</style><div style='animation: out 1s 60s'>"
    assert sent(bench, page_of(toast, button("Undo"), "</div>"), "Undo", step="Undo") == ["Undo"]


def test_a_figure_that_counts_up_is_read_at_its_end(bench):
    count = """const began = performance.now(); (function draw() {
        const part = Math.min((performance.now() - began) / 200, 1);
        out.textContent = '$' + Math.round(10 + 10 * part);
        if (part < 1) requestAnimationFrame(draw) })()"""

    def agent(task):
        task.read(task.page.locator("#out")) if task.kind == "capture" else doing("Add")(task)

    for each in (agent, None):
        bench.show(
            page_of(button("Add", "count()"), TOTAL, script(f"function count() {{ {count} }}"))
        )
        with bench.agent(each) as flow:
            flow.do("Add one")
            assert flow.capture("the total") == "$20"


ERRORS = {
    "a frame after the answer": "send('x').then(() => requestAnimationFrame(show))",
    "a moment after the answer": "send('x').then(() => setTimeout(show, 30))",
    "for a moment": "send('x'); show(); setTimeout(() => e.remove(), 1500)",
    "until a timer that is waited for": "send('x'); show(); clearTimeout(0); setTimeout(() => e.remove(), 1200)",
}


@pytest.mark.parametrize("how", ERRORS.values(), ids=ERRORS)
def test_an_error_that_shows_late_or_briefly_fails_the_step(bench, how):
    def page(code):
        show = script("const show = () => e.textContent = 'Could not save'")
        return page_of(button("Save", code), "<p role=alert id=e></p>", show)

    bench.run(page("send('x')"), "Save it", doing("Save"))
    with pytest.raises(CacheMiss, match="Could not save"):
        bench.run(page(how), "Save it")


def toasting(text, ms):
    code = f"send('x'); e.textContent = '{text}'; setTimeout(() => e.textContent = '', {ms})"
    return page_of(button("Save", code), "<p role=alert id=e></p>")


def test_so_does_one_in_the_place_of_a_toast_whose_end_was_recorded(bench):
    bench.run(toasting("Saved", 1200), "Save it", doing("Save"))
    with pytest.raises(CacheMiss, match="Could not save"):
        bench.run(toasting("Could not save", 1200), "Save it")


def test_an_error_that_only_flickers_does_not(bench):
    page, before = toasting("Name is required", 50), toasting("", 50)
    assert sent(bench, page, "Save", taught_on=before, step="Save it") == ["x"]


@pytest.mark.parametrize(("delay", "clearing"), [(50, ""), (200, "clearTimeout(t);")])
def test_a_debounce_is_no_clock_for_sharing_its_helper_with_others(bench, delay, clearing):
    code = f"""const later = (work, ms) => {{ let t; return () => {{ {clearing} t = setTimeout(() => work(), ms) }} }};
        const layOut = later(() => {{}}, {delay}), keep = later(take, 200);
        q.oninput = later(() => post(layOut), 100);"""
    page = holding(code, NAME, button("Keep", "post(keep)"))
    assert sent(bench, page, "Name={v}", "Keep", "Save") == ["stew"]


@pytest.mark.parametrize("engine", ["", "delete window.scheduler"], ids=["Chromium", "plain"])
def test_a_page_whose_clock_is_stopped_is_not_waited_for_in_vain(bench, engine):
    page = holding("q.oninput = () => { take(); setTimeout(() => {}, 1000) }")
    bench.run(page, "Do it for {v}", doing("Name={v}", "Save"), v="soup")
    bench.page.add_init_script(engine or "0")
    bench.page.clock.install(time=0)
    bench.page.clock.pause_at(1000)
    bench.run(page, "Do it for {v}", v="stew")
    assert bench.received == ["stew"]


def test_a_reply_on_a_socket_is_waited_for(bench):
    def answer(socket):
        socket.on_message(lambda text: bench.page.wait_for_timeout(80) or socket.send(text))

    bench.page.route_web_socket("**/live", answer)
    page = page_of(
        f"<h1 id=h>Ticket 1</h1>{button('Next', 'next()')}{NAME}",
        button("Save", "send(h.textContent + '|' + q.value)"),
        script("""const live = new WebSocket('/live'), next = () => live.send('Ticket 2');
        live.onmessage = message => h.textContent = message.data"""),
    )
    assert sent(bench, page, "Next", "Name={v}", "Save") == ["Ticket 2|stew"]


def test_timers_that_never_end_do_not_stop_a_replay(bench):
    tick = "q.oninput = function tick() { setTimeout(tick, 20 + Math.random() * 20); take() }"
    assert sent(bench, holding(tick), "Name={v}", "Save") == ["stew"]
