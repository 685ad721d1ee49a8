"""Replaying at points, on a screen that the test draws and whose input it keeps."""

import asyncio
import io

import pytest
from PIL import Image

from tests.detectors.drawn import Drawing
from tests.support.loops import in_a_thread
from trajcache import AsyncCachedAgent, CachedAgent, CacheMiss, CheckFailed, Secret
from trajcache.browsers import Screen
from trajcache.core.errors import ActionError
from trajcache.detectors import ModelDetector, PixelDetector
from trajcache.playbooks import MemoryStore, set_custom_prompt
from trajcache.testing import ScriptedModel

YES, FIELD = (280, 340), (260, 116)


class App:
    """``draw(app)`` gives the screen. ``sent`` is the input, less the keys that select all."""

    def __init__(self, draw):
        self.draw, self.sent, self.text, self.looks = draw, [], "", 0

    def screenshot(self):
        self.looks += 1
        return self.draw(self).png()

    def type(self, text):
        self.text = text
        self.sent.append(text)

    def screen(self, wrap=lambda function: function):
        return Screen(
            screenshot=wrap(self.screenshot),
            click=wrap(lambda *point: self.sent.append(point)),
            drag=wrap(lambda *ends: self.sent.append(ends)),
            type=wrap(self.type),
            press=wrap(lambda key: None),
        )


def blank():
    return Drawing((800, 480))


def asking(question="Archive the project?", x=200, label="Yes"):
    return App(lambda app: blank().dialog(x, 150, question, label))


def taught(app, agent, step="Confirm", kind="do", **values):
    store = MemoryStore()
    with CachedAgent(app.screen(), agent=agent, playbooks=store, timeout=0.15) as cached:
        getattr(cached, kind)(step, **values)
    return store


def confirming():
    return taught(asking(), lambda task: task.click(YES))


def replay(app, store, step="Confirm", kind="do", values=(), **options):
    options = {"mode": "cache-only", "timeout": 0.2} | options
    with CachedAgent(app.screen(), playbooks=store, **options) as cached:
        return getattr(cached, kind)(step, **dict(values))


def saying(reply):
    return ScriptedModel(replies={"detector": reply}, cost=0.01)


def test_a_replay_waits_for_its_screen_and_pays_no_model_meanwhile():
    model = saying("HIT")
    app = App(
        lambda app: blank().dialog(230, 150, "Loading" if app.looks < 4 else "Archive the project?")
    )

    replay(app, confirming(), model=model, timeout=20)

    assert (app.sent, model.requests) == ([(310, 340)], [])


def test_a_target_that_never_stops_moving_is_not_clicked():
    app = App(lambda app: blank().dialog(100 + 9 * (app.looks % 30), 150, "Archive the project?"))

    with pytest.raises(CacheMiss, match="keeps changing"):
        replay(app, confirming())

    assert app.sent == []


def test_a_spinner_far_from_the_target_does_not_stop_a_replay():
    app = App(lambda app: asking().draw(app).text(20, 20, "." * app.looks))

    replay(app, confirming())

    assert app.sent == [YES]


@pytest.mark.parametrize("own", [False, True])
def test_the_model_settles_what_pixels_are_unsure_of_and_its_cost_is_counted(own):
    app, model = asking("Archive this project?", x=240), saying("HIT: the same question")
    options = {"detector": PixelDetector() | ModelDetector(model)} if own else {"model": model}

    result = replay(app, confirming(), **options)

    assert (app.sent, result.model_calls, result.cost) == ([(320, 340)], 1, 0.01)


def test_a_hit_on_a_screen_that_changed_while_the_model_thought_is_not_acted_on():
    app = asking("Archive this project?")

    def answer(request):
        app.draw = asking("Delete your account?").draw
        return "HIT" if len(model.requests) == 1 else "MISS"

    model = saying(answer)
    with pytest.raises(CacheMiss):
        replay(app, confirming(), model=model)

    assert app.sent == []


def test_a_ticking_clock_does_not_ask_the_model_again():
    model = saying("MISS")
    question = asking("Delete your account?")
    app = App(lambda app: question.draw(app).text(740, 10, f"10:{10 + app.looks // 3}"))

    with pytest.raises(CacheMiss):
        replay(app, confirming(), model=model, detector=ModelDetector(), timeout=1)

    assert len(model.requests) == 1


def test_a_custom_prompt_holds_in_cache_only_and_needs_a_model():
    store, prompt = confirming(), "Hit if the circled button agrees. Miss otherwise."
    (playbook,) = store.list()
    set_custom_prompt(store, playbook.key, playbook.trajectories[0].digest, 1, prompt)
    app, model = asking(label="Sure"), saying("HIT")

    with pytest.raises(CacheMiss, match=r"custom prompt.*no model"):
        replay(asking(), store)
    replay(app, store, model=model)

    assert app.sent == [YES]
    assert prompt in model.requests[0].messages[0].parts[0]
    assert "Confirm" not in repr(model.requests)


def test_a_value_that_is_never_typed_is_not_replayed_by_pixels_alone():
    store = taught(asking(), lambda task: task.click(YES), "Archive {name}", name="Apollo")
    app = asking()

    with pytest.raises(CacheMiss, match="never typed"):
        replay(app, store, "Archive {name}", values={"name": "Gemini"})

    assert app.sent == []


def test_a_drag_is_refused_when_its_end_has_changed():
    def board(column):
        return App(
            lambda app: (
                blank()
                .box(20, 20, 220, 300)
                .button(40, 60, "Card")
                .box(480, 150, 220, 300)
                .text(540, 400, column)
            )
        )

    store = taught(board("Done"), lambda task: task.drag((100, 80), (560, 410)))
    same, other = board("Done"), board("Trash")

    replay(same, store)
    with pytest.raises(CacheMiss, match="where the drag ends"):
        replay(other, store)

    assert (same.sent, other.sent) == ([(100, 80, 560, 410)], [])


def form(app):
    return blank().text(40, 108, "Code").box(140, 100, 240, 32).text(146, 108, app.text)


def test_a_field_that_was_typed_into_excuses_nothing_on_the_next_screen():
    def app(record):
        listing = blank().box(60, 90, 400, 44).text(200, 104, record).button(140, 200, "Delete")
        return App(lambda app: listing if app.text else form(app))

    def search_and_delete(task):
        task.fill(FIELD, task.values["code"])
        task.click((200, 220))

    store = taught(app("Order 1042"), search_and_delete, "Delete {code}", code="A1")
    other = app("Order 1043")

    with pytest.raises(CacheMiss):
        replay(other, store, "Delete {code}", values={"code": "B2"})

    assert other.sent == [FIELD, "B2"]


def test_made_up_text_replays_only_while_the_whole_screen_reads_the_same():
    def app(code):
        return App(lambda app: form(app).box(20, 60, 400, 120).text(560, 400, code))

    store = taught(app("K7Q2"), lambda task: task.fill(FIELD, "K7Q2"), "Enter the code")
    same, other = app("K7Q2"), app("M9X4")

    replay(same, store, "Enter the code")
    with pytest.raises(CacheMiss, match="made up"):
        replay(other, store, "Enter the code")

    assert (same.sent, other.sent) == ([FIELD, "K7Q2"], [])


@pytest.mark.parametrize("target", [FIELD, None])
def test_a_secret_that_a_field_shows_is_in_no_picture(target):
    seen = []

    def sign_in(task):
        task.type(task.values["key"], target)
        seen.append(task.observe(picture=True).picture)
        task.click((200, 220))

    def app():
        return App(lambda app: form(app).button(140, 200, "Go"))

    store = taught(app(), sign_in, "Use {key}", key=Secret("hunter22"))
    again = app()
    replay(again, store, "Use {key}", values={"key": Secret("swordfish")})

    (playbook,) = store.list()
    kept = [action.pre_check_snapshot.screenshot for action in playbook.trajectories[0].actions]
    for picture in seen + kept:
        inside = Image.open(io.BytesIO(picture.read())).crop((142, 102, 378, 130))
        assert len(inside.getcolors()) == 1
    assert again.sent[-2:] == ["swordfish", (200, 220)]


def status(text, heading="Order 1042"):
    return App(lambda app: blank().text(100, 60, heading).text(100, 110, text))


def test_no_agent_overrules_a_check_whose_place_shows_something_else():
    def expects(task):
        task.expect((115, 118))

    store = taught(status("Paid"), expects, "It is paid", "check")

    assert replay(status("Paid"), store, "It is paid", "check").checks == 1
    with pytest.raises(CheckFailed):
        replay(status("Void"), store, "It is paid", "check", mode="auto", agent=expects)
    with pytest.raises(ActionError, match="judge"):
        replay(status("Void", "Bill 7"), store, "It is paid", "check", mode="auto", agent=expects)


def test_a_check_with_other_values_says_that_it_needs_a_model_and_can_be_judged():
    step, values = "It is {state}", {"state": "Void"}
    store = taught(
        status("Paid"), lambda task: task.expect((115, 118)), step, "check", state="Paid"
    )

    with pytest.raises(CacheMiss, match="needs a model"):
        replay(status("Paid"), store, step, "check", values)
    result = replay(
        status("Void"),
        store,
        step,
        "check",
        values,
        mode="auto",
        agent=lambda t: t.judge("I see it"),
    )

    assert result.judged


def test_a_capture_says_that_it_needs_a_model():
    store = taught(status("Paid"), lambda task: task.judge("Paid"), "The status", "capture")

    with pytest.raises(CacheMiss, match="model must judge"):
        replay(status("Paid"), store, "The status", "capture")


def test_an_async_host_replays_over_async_functions():
    app, store = asking(x=260), confirming()

    def asynchronous(function):
        async def call(*arguments):
            await asyncio.sleep(0)
            return function(*arguments)

        return call

    async def flow():
        async with AsyncCachedAgent(app.screen(asynchronous), playbooks=store) as cached:
            await cached.do("Confirm")

    in_a_thread(asyncio.run, flow())

    assert app.sent == [(340, 340)]
