import shutil
import tempfile
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from trajcache.core import events
from trajcache.core.actions import Action, Snapshot, Target
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import Miss
from trajcache.core.events import ActionPerformed, AgentSaid, StepFinished, ToolCalled
from trajcache.core.model import Usage
from trajcache.core.pictures import Picture, Point
from trajcache.core.playbook import Trajectory
from trajcache.core.secrets import Redactor, Secret
from trajcache.core.steps import StepKey, StepResult
from trajcache.runs import PhaseFinished, Run, RunStore, picture_path

NOW, THEN = Picture.of(b"\xff\xd8 now"), Picture.of(b"\x89PNG then")
ACTION = Action("click", Target("button", "Save"), pre_check_snapshot=Snapshot(screenshot=THEN))
EVERY_EVENT = [
    events.FlowStarted("login", "auto"),
    events.StepStarted("do", "Save {x}", "Save 1", step=1),
    events.Compared(Comparison("Save", ACTION, Snapshot(screenshot=THEN)), Verdict.hit(), "E"),
    ActionPerformed(1, "click", "click Save", "replay", picture=NOW, point=Point(1, 2)),
    events.Missed(Miss("do", "Save", "a", "b", 2), recorded=THEN, picture=NOW, structure="<p>"),
    events.AgentPrompted("system", "text"),
    events.ModelCalled("agent", "m", Usage(1, 2), None, 0.5),
    AgentSaid("hm"),
    ToolCalled("click", {"target": "e1", "list": [1, None]}, "done"),
    events.CheckEvaluated("shows", True),
    StepFinished(StepResult("repair", 1, cost=None), Trajectory((ACTION,))),
    events.PlaybookChanged(StepKey("do", "Save {x}"), "candidate"),
    events.Noted("info", "note"),
    events.FlowFinished(True),
]


def kept(store, *emitted):
    writer = store.start(tests=["login"])
    test = writer.test("login")
    for event in emitted:
        test.emit(event)
    test.finish("PASSED")
    return writer.finish()


def test_every_event_comes_back_with_its_pictures_wherever_the_folder_goes(store, tmp_path):
    assert {type(event).__name__ for event in EVERY_EVENT} == {
        kind.__name__
        for kind in events.Event.__subclasses__()
        if kind.__module__ == events.__name__
    }
    run = Run(shutil.move(kept(store, *EVERY_EVENT).folder, tmp_path / "moved"))
    assert list(run.events()) == EVERY_EVENT
    (missed,) = run.events(events.Missed)
    assert (missed.picture.read(), missed.recorded.read()) == (NOW.read(), THEN.read())
    assert picture_path(missed.picture) == run.folder / "login" / "screenshot_2.jpg"
    assert [(p.name, p.status, p.tool_calls, p.count) for p in run.phases] == [
        ("login", "PASSED", 1, len(EVERY_EVENT))
    ]


def test_a_comparison_shares_its_screenshot_with_its_action_alone(store):
    comparison = Comparison("Save", ACTION, Snapshot(screenshot=THEN), Snapshot(screenshot=NOW))
    compared = events.Compared(comparison, Verdict.hit(), "E")
    done = ActionPerformed(1, "click", "click Save", "replay", picture=NOW)
    run = kept(store, compared, done, compared, done, done)
    files = sorted(file.name for file in (run.folder / "login").glob("*.??g"))
    assert files == [f"picture_{THEN.name}", *(f"screenshot_{n}.jpg" for n in (1, 2, 3))]
    assert next(run.events(events.Compared)).comparison.current.screenshot.read() == NOW.read()


def test_a_comparison_with_no_screenshot_of_its_own_has_its_picture_by_hash(store):
    comparison = Comparison("Save", ACTION, Snapshot(), Snapshot(screenshot=NOW))
    run = kept(store, events.Compared(comparison, Verdict.hit(), "E"))
    journal, folder = run.folder / "conversation.jsonl", run.folder / "login"
    named = b',"screenshot":"screenshot_1.jpg"'
    journal.write_bytes(journal.read_bytes().replace(named, b" " * len(named)))
    (folder / "screenshot_1.jpg").rename(folder / f"picture_{NOW.name}")
    assert next(run.events(events.Compared)).comparison.current.screenshot.read() == NOW.read()


@settings(max_examples=15)
@given(st.lists(st.text(), min_size=1, max_size=4), st.text())
def test_any_names_make_safe_and_distinct_folders_and_any_text_comes_back(names, text):
    names += ["../a", "a/", "A", "a.", "a_2", "CON", "run.json", "登录", "注销", "é" * 300]
    with tempfile.TemporaryDirectory() as folder:
        writer = RunStore(folder).start(tests=names)
        for name in names:
            test = writer.test(name)
            test.emit(AgentSaid(text))
            test.finish("PASSED")
        run = writer.finish()
        folders = {path.name.casefold() for path in run.folder.iterdir() if path.is_dir()}
        assert len(folders) == len(names)
        assert {"登录", "注销"} <= folders
        assert "con" not in folders
        assert [result.name for result in run.results] == names
        assert [event.text for event in run.events()] == [text] * len(names)


def test_tests_that_run_at_once_are_read_apart_and_page_by_page(store):
    writer = store.start(tests=["a", "a b"])

    def talk(name):
        test = writer.test(name)
        for number in range(200):
            test.emit(AgentSaid(f"{name} {number}"))
        test.finish("PASSED")

    with ThreadPoolExecutor() as pool:
        list(pool.map(talk, ["a", "a b"]))
    first, second = writer.finish().phases
    assert [event.text for event in first.events(skip=198, limit=50)] == ["a 198", "a 199"]
    assert [event.text for event in second.events(limit=1)] == ["a b 0"]


def test_another_writer_can_join_a_run_and_add_tests(store):
    owner = store.start("suite")
    owner.expect(["a", "b"])
    with store.join(owner.id) as guest:
        guest.test("a").finish("PASSED")
        guest.test("extra").finish("PASSED")
    assert store.get(owner.id).state == "running"
    assert owner.finish().result_line == "2 tests · 2 passed · 1 not executed"


def test_a_running_run_can_be_read_and_followed_to_its_end(store):
    writer = store.start(tests=["a"])
    test = writer.test("a")
    test.emit(ToolCalled("click", {}, "done"))
    (run,) = store.running()
    assert (run.passed, run.result_line) == (False, "No results yet · running")
    assert [(p.status, p.tool_calls) for p in run.phases] == [(None, 1)]
    following = store.follow(run.id)
    seen = [next(following), next(following)]
    ending = threading.Timer(0.1, lambda: (test.finish("PASSED"), writer.finish()))
    ending.start()
    assert [type(moment.event) for moment in following] == [PhaseFinished]
    ending.join()
    assert len(list(store.follow(run.id, after=seen[0].cursor))) == 2
    assert store.running() == []
    assert store.search()[0].passed


def test_torn_and_unknown_lines_are_passed_over(store):
    run = kept(store, AgentSaid("kept"))
    with (run.folder / "conversation.jsonl").open("ab") as file:
        file.write(b'{"phase":"login","event":"FromTheFuture"}\n\xff\n{"phase":"login","ev')
    assert len(list(run.conversation())) == 3


def test_a_secret_that_is_found_late_leaves_every_file(store):
    writer = store.start(tests=["a", "b"], variables={"pw": "k9!", "user": "ada"})
    test, other = writer.test("a"), writer.test("b")
    test.emit(ActionPerformed(1, "fill", "type k9! at /?q=k9%21", "agent", picture=NOW))
    other.emit(AgentSaid("untouched \x7f"))
    test.emit(StepFinished(StepResult("agent", instruction="Sign in as ada with k9!")))
    redactor = Redactor()
    redactor.add("k9!")
    test.scrub(redactor)
    test.finish("FAILED", "k9! was refused")
    run = writer.finish()
    files = [path for path in run.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"k9" in path.read_bytes()]
    action, _, said = run.events()
    assert action.description == "type [secret] at /?q=[secret]"
    assert (action.picture.read(), said.text) == (NOW.read(), "untouched \x7f")
    assert run.header.variables == {"pw": None, "user": "ada"}


def test_metadata_may_hold_anything_and_a_secret_in_it_is_masked(store):
    run = store.start(metadata={"day": date(2027, 1, 2), "key": Secret("abc")}).finish()
    assert run.metadata == {"day": "2027-01-02", "key": "[secret]"}


def long_flow(count):
    return [StepResult("replay", text=f"Type pin {n}", saved_cost=0.5) for n in range(count)]


def test_a_long_flow_keeps_every_step_without_holding_them_all(store):
    with store.start(tests=["long"]) as writer:
        test = writer.test("long")
        results = []
        for step in long_flow(350):
            results.append(weakref.ref(step))
            test.emit(StepFinished(step))
        assert sum(result() is not None for result in results) <= 100
        assert list(test.steps) == long_flow(350)
        redactor = Redactor()
        redactor.add(Secret("pin"))
        test.scrub(redactor)
        test.finish("PASSED")
    (result,) = writer.read().results
    assert [step.text for step in result.steps] == [f"Type [secret] {n}" for n in range(350)]
    assert (result.totals.replayed, result.totals.saved_cost) == (350, 175)


def test_a_long_flow_whose_conversation_is_deleted_does_not_pass(store):
    with store.start(tests=["long"]) as writer:
        test = writer.test("long")
        for step in long_flow(150):
            test.emit(StepFinished(step))
        (writer.folder / "conversation.jsonl").unlink()
        result = test.finish("PASSED")
    assert result.status == "BROKEN"
    assert "conversation is gone" in result.reason
