"""A step's life: candidate, proof, repair, and what a failing flow may not change."""

import pytest

from tests.support.markup import button, clicks, deletes_the_row, named, page_of, people
from trajcache import CacheMiss, OutcomeUnknown, Step, StepFailed
from trajcache.core.model import Reply
from trajcache.playbooks import ReadOnlyStore

SAVE = page_of(button("Save"))
WIZARD = page_of(button("Next"), button("Finish"))


class Reviewer:
    def __init__(self, verdict):
        self.verdict, self.calls = verdict, 0

    def complete(self, request):
        self.calls += 1
        return Reply(f"VERDICT: {self.verdict}")


def statuses(bench):
    return [trajectory.status for trajectory in bench.trajectories]


def test_a_recording_is_a_candidate_until_a_later_flow_replays_it(bench):
    assert bench.run(SAVE, "Save it", clicks("Save")).source == "agent"
    assert statuses(bench) == ["candidate"]
    result = bench.run(SAVE, "Save it")
    assert (result.source, result.model_calls, bench.received) == ("replay", 0, ["Save"])
    assert statuses(bench) == ["proven"]


def test_a_proven_replay_writes_no_file(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.run(SAVE, "Save it")
    (path,) = bench.folder.glob("*.json")
    before = path.stat().st_mtime_ns
    bench.run(SAVE, "Save it")
    assert path.stat().st_mtime_ns == before


def test_in_auto_the_model_reviews_a_candidate_once_and_a_proven_one_never(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    model = Reviewer("YES")
    calls = [
        bench.run(SAVE, "Save it", options={"mode": "auto", "model": model}).model_calls
        for _ in range(2)
    ]
    assert calls == [1, 0]


def test_a_candidate_that_the_review_doubts_is_finished_by_the_agent_and_retired(bench):
    bench.run(WIZARD, "Complete it", clicks("Next"))
    result = bench.run(WIZARD, "Complete it", clicks("Finish"), options={"model": Reviewer("NO")})
    assert (result.source, bench.received) == ("repair", ["Next", "Finish"])
    assert statuses(bench) == ["candidate", "stale"]


def test_a_failed_action_stops_the_replay_and_nothing_later_runs(bench):
    bench.run(page_of(*map(button, "ABC")), "Do it", clicks(*"ABC"))
    with pytest.raises(CacheMiss) as missed:
        bench.hurried(page_of(*map(button, "AC")), "Do it")
    assert (missed.value.action, bench.received) == (2, ["A"])
    assert "there is no button 'B'" in missed.value.found


def test_a_repair_goes_on_from_where_the_replay_stopped_and_is_used_next_time(bench):
    bench.run(WIZARD, "Complete it", clicks("Next", "Finish"))
    bench.run(WIZARD, "Complete it")
    renamed = page_of(button("Next"), button("Done"))
    told = []

    def repair(task):
        told.extend([task.replayed, task.remaining, task.miss.action])
        task.click(named(task, "Done"))

    assert bench.hurried(renamed, "Complete it", repair).source == "repair"
    assert bench.received == ["Next", "Done"]
    assert told == [("click the button 'Next'",), ("click the button 'Finish'",), 2]
    assert statuses(bench) == ["candidate", "proven"]
    for page, last in ((renamed, "Done"), (WIZARD, "Finish")):
        assert bench.run(page, "Complete it").seconds < 4
        assert bench.received == ["Next", last]


def test_a_new_confirmation_is_a_miss_at_that_point_then_a_repair(bench):
    bench.run(page_of(button("Delete")), "Delete it", clicks("Delete"))
    asks = page_of(
        button("Delete", "d.showModal()"),
        "<dialog id=d><p>Really?</p>",
        button("Yes", "send('Delete'); d.close()"),
        "</dialog>",
    )
    with pytest.raises(CacheMiss, match="did not send POST /api"):
        bench.hurried(asks, "Delete it")
    bench.hurried(asks, "Delete it", clicks("Yes"))
    assert statuses(bench) == ["candidate", "stale"]
    bench.run(asks, "Delete it")
    assert bench.received == ["Delete"]


def test_a_way_round_found_in_a_flow_that_fails_leaves_the_playbook_untouched(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    before = bench.files
    bench.show(page_of(button("Other")))

    def flow():
        with bench.agent(clicks("Other"), timeout=0.3) as agent:
            agent.do("Save it")
            raise AssertionError

    with pytest.raises(AssertionError):
        flow()
    assert (bench.received, bench.files) == (["Other"], before)


def test_a_step_whose_error_the_host_caught_still_fails_the_flow(bench):
    bench.show(SAVE)
    agent = bench.agent(
        lambda task: task.fail("no") if "Fail" in task.instruction else clicks("Save")(task)
    )
    agent.do("Save it")
    with pytest.raises(StepFailed, match="no"):
        agent.do("Fail")
    assert (agent.finish(), bench.files) == (False, {})


def test_an_agent_that_did_nothing_leaves_no_trajectory(bench):
    bench.run(SAVE, "Save it", lambda task: None)
    assert bench.files == {}


def test_an_outcome_that_already_held_is_recorded_as_that_and_is_no_excuse_later(bench):
    def sees_it_is_done(task):
        task.expect(task.page.get_by_role("status"), "Subscribed")

    def status(text):
        return page_of(f"<p role=status>{text}</p>", button("Subscribe"))

    bench.run(status("Subscribed"), "Subscribe", sees_it_is_done)
    assert bench.run(status("Subscribed"), "Subscribe").source == "replay"
    bench.hurried(status("Not yet"), "Subscribe", clicks("Subscribe"))
    assert bench.received == ["Subscribe"]


@pytest.mark.parametrize("answer", [(503, {}, ""), None], ids=["5xx", "dropped"])
def test_a_write_of_unknown_fate_is_never_repeated(bench, answer):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.site.pages["/api"] = lambda request: answer
    with pytest.raises(OutcomeUnknown, match="POST /api"):
        bench.run(SAVE, "Save it", clicks("Save"))
    assert bench.received == ["Save"]


def test_an_agent_cannot_act_again_by_catching_an_unknown_outcome(bench):
    def stubborn(task):
        for _ in range(2):
            with pytest.raises(OutcomeUnknown):
                task.click(named(task, "Save"))

    bench.site.pages["/api"] = (500, {}, "")
    with pytest.raises(OutcomeUnknown):
        bench.run(SAVE, "Save it", stubborn)
    assert bench.received == ["Save"]


def test_a_step_that_is_meant_to_go_wrong_replays_whatever_follows(bench):
    step = Step("Save it", verify_outcome=False)
    bench.run(SAVE, step, clicks("Save"))
    bench.site.pages["/api"] = (403, {}, "")
    assert bench.run(SAVE, step).source == "replay"


@pytest.mark.parametrize(
    ("step", "mode"), [("Save it", "off"), (Step("Save it", always_agent=True), "cache-only")]
)
def test_with_caching_off_nothing_is_read_or_written(bench, step, mode):
    both = page_of(button("Save"), button("Other"))
    bench.run(both, "Save it", clicks("Save"))
    before = bench.files
    assert bench.run(both, step, clicks("Other"), options={"mode": mode}).source == "agent"
    assert (bench.received, bench.files) == (["Other"], before)


def test_refresh_records_anew_and_that_is_tried_first(bench):
    both = page_of(button("Save"), button("Other"))
    bench.run(both, "Save it", clicks("Save"))
    bench.run(both, "Save it", clicks("Other"), options={"mode": "refresh"})
    bench.run(both, "Save it")
    assert bench.received == ["Other"]


def test_a_read_only_store_drops_what_is_learned(bench):
    bench.folder = ReadOnlyStore(bench.store)
    bench.run(SAVE, "Save it", clicks("Save"))
    assert (bench.received, bench.trajectories) == (["Save"], [])


def test_for_each_learns_on_the_first_item_and_replays_the_rest(bench):
    bench.show(people("Ann Lee", "Bob Stone", "Cy Young"))
    with bench.agent(deletes_the_row) as agent:
        results = agent.for_each("Delete {name}", [{"name": "Cy Young"}, {"name": "Ann Lee"}])
    assert [result.source for result in results] == ["agent", "replay"]
    assert (bench.received, statuses(bench)) == (["Cy Young", "Ann Lee"], ["candidate"])


POPUP = (
    "<div id=p style='position:fixed;inset:0;background:#0008'><p>Join us!</p>"
    + button("Close", "p.remove()")
    + "</div>"
)


def test_a_popup_that_comes_on_some_runs_is_learned_as_a_variant(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.hurried(SAVE + POPUP, "Save it", clicks("Close", "Save"))
    for page in (SAVE, SAVE + POPUP):
        bench.run(page, "Save it")
        assert bench.received == ["Save"]


def test_an_optional_step_is_passed_over_when_its_target_is_absent(bench):
    step = Step("Close the popup", optional=True)
    bench.run(SAVE + POPUP, step, clicks("Close"))
    assert bench.run(SAVE, step).status == "skipped"
    assert bench.run(SAVE + POPUP, step).actions == 1


def test_an_interruption_is_learned_once_and_tried_whenever_a_target_is_covered(bench):
    options = {"interruptions": ["Close the popup"]}
    bench.run(SAVE, "Save it", clicks("Save"))
    assert bench.run(SAVE + POPUP, "Save it", clicks("Close"), options=options).source == "replay"
    bench.run(SAVE + POPUP, "Save it", options=options)
    assert bench.received == ["Save"]


def test_a_step_on_another_kind_of_page_is_not_replayed_there(bench):
    bench.run(SAVE, "Save it", clicks("Save"))
    bench.show(SAVE, "/danger")
    with pytest.raises(CacheMiss, match="the page is /danger"), bench.agent(timeout=0.2) as agent:
        agent.do("Save it")
    assert bench.received == []


def test_another_host_a_new_id_and_a_tracking_parameter_are_still_a_hit(bench):
    bench.site.pages |= {"/orders/17": SAVE, "/orders/9001/": SAVE}
    bench.show(path="/orders/17")
    with bench.agent(clicks("Save")) as agent:
        agent.do("Save it")
    bench.page.goto(bench.site.url.replace("127.0.0.1", "localhost") + "/orders/9001/?utm_source=x")
    with bench.agent() as agent:
        agent.do("Save it")
    assert bench.received == ["Save", "Save"]


def test_a_value_put_in_with_an_f_string_works_and_its_miss_points_to_placeholders(bench):
    page = people("Ann Lee", "Bob Stone")

    def delete_bob(task):
        task.click(task.page.get_by_role("button").last)

    bench.run(page, "Delete the customer Bob Stone", delete_bob)
    bench.run(page, "Delete the customer Bob Stone")
    assert bench.received == ["Bob Stone"]
    with pytest.raises(CacheMiss, match="placeholder") as missed:
        bench.run(page, "Delete the customer Ann Lee")
    assert missed.value.nearest == "Delete the customer Bob Stone"
