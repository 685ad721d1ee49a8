import pytest
from attrs import evolve

from trajcache import authoring
from trajcache.core.errors import UsageError
from trajcache.flows import Flow
from trajcache.playbooks import (
    Action,
    Anchor,
    Condition,
    FolderStore,
    Lesson,
    Outcome,
    Picture,
    Place,
    PlaybookConflict,
    PlaybookError,
    ReadOnlyStore,
    Snapshot,
    StepKey,
    Target,
    Trajectory,
    ValuePin,
    Write,
)

KEY = StepKey("do", "Rename {name} in {year}")
SHOT = Snapshot("/people", screenshot=Picture.of(b"pixels"), last_agent_thought="Here.")
ROW = (Anchor("row", "{name}", "Name"),)
ACTIONS = (
    Action(
        "click",
        Target("button", "Edit", anchors=ROW, in_dialog=False, role="link"),
        pre_check_snapshot=SHOT,
    ),
    Action(
        "fill",
        Target("field", "Note", within="Details", in_dialog=False, role="textbox"),
        "Looks fine",
        page_pin="abc",
        pre_check_snapshot=SHOT,
    ),
    Action(
        "click",
        Target("button", "Save", in_dialog=False, role="button"),
        outcome=Outcome("/people", (Write("POST", "/people/{*}", 3),), shows=("{name}",)),
        pre_check_snapshot=SHOT,
    ),
    Action("expect", Target("message", in_dialog=False), condition=Condition("contains", "Saved")),
)
RECORDED = Trajectory(ACTIONS, Place("/people"), (ValuePin("year", "abc"),))
PROVEN = evolve(RECORDED, proof=RECORDED.digest)


@pytest.fixture
def store(tmp_path):
    store = FolderStore(tmp_path)
    store.update(KEY, Lesson(KEY, (PROVEN,)).apply)
    return store


def edited(store, old, new):
    code = authoring.show(store, "rename")
    assert old in code
    return code.replace(old, new)


def without(store, words):
    lines = authoring.show(store, "rename").splitlines()
    return "\n".join(line for line in lines if words not in line)


def test_an_edit_is_a_candidate_beside_the_proven_one_and_keeps_what_it_left_alone(store):
    authoring.commit(store, edited(store, '"Save"', '"Store"'))
    new, old = store.get(KEY).trajectories
    assert (new.status, old) == ("candidate", PROVEN)
    assert (new.start, new.pins, new.actions[:2]) == (old.start, old.pins, ACTIONS[:2])
    assert new.actions[0].pre_check_snapshot.screenshot.read() == b"pixels"
    save = new.actions[2]
    assert (save.target.name, save.outcome, save.pre_check_snapshot) == (
        "Store",
        ACTIONS[2].outcome,
        None,
    )


def test_editing_a_candidate_again_takes_its_place(store):
    authoring.commit(store, edited(store, '"Save"', '"Stoer"'))
    authoring.commit(store, edited(store, '"Stoer"', '"Store"'))
    assert [t.actions[2].target.name for t in store.get(KEY).trajectories] == ["Store", "Save"]


def test_reformatting_changes_nothing_and_writes_nothing(store):
    assert authoring.commit(store, edited(store, '"Save"', "\n'Save'\n")).drafts == ()
    assert store.get(KEY).trajectories == (PROVEN,)


def test_an_edited_action_in_a_row_is_still_held_to_that_row_and_column(store):
    authoring.commit(store, edited(store, '"Edit"', '"Change"'))
    assert store.get(KEY).trajectories[0].actions[0].target.anchors == ROW


def test_a_moved_action_keeps_its_snapshot(store):
    lines = authoring.show(store, KEY).splitlines()
    at = next(n for n, line in enumerate(lines) if "row = " in line)
    lines[at : at + 4] = lines[at + 2 : at + 4] + lines[at : at + 2]
    authoring.commit(store, "\n".join(lines))
    assert store.get(KEY).trajectories[0].actions == (ACTIONS[1], ACTIONS[0], *ACTIONS[2:])


def test_deleting_a_requirement_from_its_comment_drops_it_with_a_warning_for_a_pin(store):
    validation = authoring.commit(store, edited(store, "; the page as recorded", ""))
    assert store.get(KEY).trajectories[0].actions[1] == evolve(ACTIONS[1], page_pin="")
    assert "no longer misses" in str(validation)


def test_using_a_pinned_value_unpins_it(store):
    authoring.commit(store, edited(store, '"Looks fine"', 'f"Fine in {year}"'))
    assert store.get(KEY).trajectories[0].pins == ()


def test_an_edit_is_refused_if_the_playbook_changed_meanwhile(store):
    mine, theirs = edited(store, '"Save"', '"Mine"'), edited(store, '"Save"', '"Theirs"')
    authoring.commit(store, theirs)
    before = store.get(KEY)
    for save in (authoring.commit, authoring.replace):
        with pytest.raises(PlaybookConflict):
            save(store, mine)
    assert store.get(KEY) == before


def test_an_edit_of_a_read_only_store_is_refused_and_not_lost_in_silence(store):
    with pytest.raises(PlaybookError, match="read-only"):
        authoring.commit(ReadOnlyStore(store), edited(store, '"Save"', '"Store"'))


def test_an_edit_may_not_drop_a_check_or_hold_a_recorded_value(store):
    with pytest.raises(authoring.SnippetError, match=r"required check was dropped.*Saved"):
        authoring.commit(store, without(store, "to_contain_text"))
    with pytest.raises(authoring.SnippetError, match=r"recorded value of \{name\}"):
        authoring.commit(store, edited(store, "Looks fine", "For Ann"), values={"name": "Ann"})
    assert store.get(KEY).trajectories == (PROVEN,)


def test_a_replacement_takes_out_what_is_proven_until_it_is_restored(store):
    authoring.replace(store, without(store, "to_contain_text"))
    assert [(t.status, t.actions) for t in store.get(KEY).trajectories] == [
        ("candidate", ACTIONS[:3])
    ]
    authoring.replace(store, edited(store, '"Save"', '"Store"'))
    restored = authoring.restore(store, "rename").trajectories
    assert PROVEN in restored
    assert store.get(KEY).trajectories[-1].actions[0].pre_check_snapshot.screenshot.read()


def test_there_is_nothing_to_restore_before_a_replacement(store):
    with pytest.raises(UsageError, match="nothing to restore"):
        authoring.restore(store, "rename")


def test_a_trajectory_is_chosen_by_number_or_digest(store):
    authoring.commit(store, edited(store, '"Save"', '"Store"'))
    assert authoring.show(store, KEY, 2) == authoring.show(store, KEY, PROVEN.digest[:6])
    assert '"Save"' in authoring.show(store, KEY, 2)
    with pytest.raises(UsageError, match=r"2 \(proven"):
        authoring.show(store, KEY, 3)


def test_pruning_removes_stale_trajectories_and_playbooks_that_no_flow_uses(store):
    authoring.commit(store, edited(store, '"Save"', '"Store"'))
    store.update(KEY, Lesson(KEY, stale=frozenset({PROVEN.digest})).apply)
    authoring.author(store, "page.reload()", "Unused")
    (store.path / "damaged.json").write_text("{")
    flows = [Flow("rename", [KEY.text])]
    planned = authoring.prune(store, used_by=flows, dry_run=True)
    assert len(list(store.list())) == 2
    assert authoring.prune(store, used_by=flows) == planned
    assert [(p.key, p.trajectories, p.deleted) for p in planned] == [
        (KEY, 1, False),
        (StepKey("do", "Unused"), 1, True),
    ]
    assert [[t.status for t in p.trajectories] for p in store.list()] == [["candidate"]]
    assert (store.path / "damaged.json").exists()
    with pytest.raises(UsageError, match="every playbook would go"):
        authoring.prune(store, used_by=[])
