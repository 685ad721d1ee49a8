from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from tests.playbooks.samples import KEY, clicking, names
from trajcache.playbooks import Lesson, Place, Playbook, ValuePin


def playbook(*trajectories):
    return Playbook(KEY.kind, KEY.text, trajectories)


def pinned(name):
    return clicking(name, pins=(ValuePin("name", name),))


def test_a_repair_goes_before_the_proven_trajectory_and_not_over_it():
    after = playbook(clicking("Old", proven=True)).adding(clicking("New"))
    assert [t.status for t in after.trajectories] == ["candidate", "proven"]


def test_recording_the_same_again_keeps_the_proof_and_adds_nothing():
    before = playbook(clicking("Save", proven=True))
    assert before.adding(clicking("Save", picture=b"another day")) == before


def test_an_edit_makes_a_proven_trajectory_a_candidate():
    proven = clicking("Save", proven=True)
    assert evolve(proven, actions=clicking("Delete").actions).status == "candidate"


def test_a_proof_does_not_reach_a_trajectory_that_was_edited_meanwhile():
    lesson = Lesson(KEY, proved=frozenset({clicking("Save").digest}))
    assert lesson.apply(playbook(clicking("Edited"))).trajectories[0].status == "candidate"
    assert lesson.apply(None) is None


def test_a_stale_trajectory_that_is_recorded_again_is_a_candidate():
    old = clicking("Save", proven=True)
    stale = Lesson(KEY, stale=frozenset({old.digest})).apply(playbook(old))
    assert [t.status for t in stale.trajectories] == ["stale"]
    assert [t.status for t in stale.adding(clicking("Save")).trajectories] == ["candidate"]


def test_pinned_candidates_share_one_place():
    assert names(playbook(pinned("Ann"), clicking("Any")).adding(pinned("Bob"))) == ["Bob", "Any"]


def test_the_limit_of_five_is_per_starting_page_and_drops_the_stale_first():
    stale = evolve(clicking("Stale"), stale=clicking("Stale").digest)
    before = playbook(stale, *map(clicking, "abcd"), clicking("Far", start=Place("/far")))
    assert names(before.adding(clicking("New"))) == ["New", *"abcd", "Far"]


def test_a_sixth_variant_evicts_the_oldest_only_once_it_is_proven():
    full = playbook(*(clicking(name, proven=True) for name in "abcde")).adding(clicking("New"))
    assert names(full) == ["New", *"abcde"]
    proved = Lesson(KEY, proved=frozenset({clicking("New").digest})).apply(full)
    assert names(proved) == ["New", *"abcd"]


@given(st.integers(0, 5), st.lists(st.builds(pinned, st.text()) | st.builds(clicking, st.text())))
def test_no_run_of_candidates_evicts_a_proven_trajectory_or_grows_a_playbook(count, candidates):
    proven = [clicking(f"proven {n}", proven=True) for n in range(count)]
    after = Lesson(KEY, tuple(candidates)).apply(playbook(*proven))
    assert set(proven) <= set(after.trajectories)
    assert len(after.trajectories) <= max(5, count + 1)
