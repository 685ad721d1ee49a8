"""Optimising a flow on a real page: each ending, and what it leaves of the store."""

import shutil

import pytest
from attrs import evolve

from tests.authoring.notes_app import ADD, FLOW, SHOWN, Notes
from tests.support.site import serve
from trajcache import Flow, authoring
from trajcache.core.wording import say_action
from trajcache.flows import RunStarted
from trajcache.playbooks import FolderStore, PlaybookError, StepKey, find


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """The playbooks of the long way, proven."""
    with serve() as site:
        app = Notes(site, tmp_path_factory.mktemp("learned"))
        assert app.runner.run(FLOW, repeat=2).passed
    return app.playbooks


@pytest.fixture
def app(site, tmp_path, learned):
    shutil.copytree(learned, tmp_path / "playbooks")
    return Notes(site, tmp_path)


def at_stage(stage, happen):
    def listen(progress):
        if isinstance(progress, RunStarted) and stage in progress.run.name:
            happen()

    return listen


def test_a_detour_and_repeats_are_dropped_and_the_check_is_kept(app):
    before, check, seen = app.files(), find(app.playbooks, SHOWN), []
    watching = app.runner.replace(on_progress=lambda _: seen.append(app.files() == before))

    ending = authoring.optimize(FLOW, watching)

    assert (ending.status, ending.reason) == ("promoted", "Dropped 4 actions.")
    assert len(seen) > 30
    assert all(seen), "a kill during any of the runs would have left a changed store"
    (short,) = find(app.playbooks, ADD).trajectories
    assert short.status == "proven"
    assert [say_action(action) for action in short.actions] == [
        "click the button 'New note'",
        "fill the field 'Title' with '{title}'",
        "click the button 'Save'",
    ]
    assert find(app.playbooks, SHOWN) == check
    assert any(line[0] == "-" and "Help" in line for line in ending.diff.splitlines())
    assert (len(app.titles), app.visits.count("/help")) == (3, 1)

    promoted = app.files()
    assert authoring.optimize(FLOW, app.runner).status == "unchanged"
    assert app.files() == promoted
    (long,) = authoring.restore(app.playbooks, ADD).trajectories
    assert (long.status, len(long.actions)) == ("proven", 7)


def test_a_miss_is_repaired_and_the_old_release_keeps_a_way_through(app):
    app.save = "Keep"

    ending = authoring.optimize(FLOW, app.runner.replace(timeout=2))

    assert (ending.status, ending.reason) == ("promoted", "Dropped 4 actions, repaired 1 step.")
    new, old = find(app.playbooks, ADD).trajectories
    assert [action.target.name for action in new.actions] == ["New note", "Title", "Keep"]
    assert [action.target.name for action in old.actions] == ["New note", "Title", "Save"]
    assert (new.status, old.status) == ("proven", "candidate")


def test_a_flow_that_fails_is_blocked(app):
    before, app.loses_notes = app.files(), True

    ending = authoring.optimize(FLOW, app.runner.replace(timeout=1.5))

    assert (ending.status, len(ending.runs)) == ("blocked", 1)
    assert app.files() == before


def test_a_flow_with_no_check_needs_review(app):
    before = app.files()

    ending = authoring.optimize(evolve(FLOW, steps=[ADD]), app.runner)

    assert (ending.status, ending.rolled_back) == ("needs review", False)
    assert "no check" in ending.reason
    assert ending.diff
    assert app.files() == before


def test_a_repaired_check_needs_review(app):
    before, app.heading = app.files(), "Jottings"
    flow = Flow("Welcome", [f"Expect: {SHOWN}"], variables={"title": "Welcome"})

    ending = authoring.optimize(flow, app.runner.replace(timeout=1.5))

    assert ending.status == "needs review"
    assert f'What "{SHOWN}" looks at has changed' in ending.reason
    assert app.files() == before


def test_a_promotion_after_which_the_flow_fails_is_rolled_back(app):
    before = app.files()
    break_the_app = at_stage("confirm", lambda: setattr(app, "loses_notes", True))

    ending = authoring.optimize(FLOW, app.runner.replace(on_progress=break_the_app))

    assert (ending.status, ending.rolled_back) == ("needs review", True)
    assert [run.passed for run in ending.runs] == [True, True, False]
    assert app.files() == before


def test_a_promotion_that_cannot_be_written_whole_is_undone(app):
    class FullDisk(FolderStore):
        def update(self, key, change):
            if key.kind == "check":
                raise PlaybookError("The disk is full.")
            super().update(key, change)

    FolderStore(app.playbooks).update(StepKey.of("check", SHOWN), lambda _: None)
    before = app.files()

    ending = authoring.optimize(FLOW, app.runner.replace(playbooks=FullDisk(app.playbooks)))

    assert (ending.status, ending.reason) == ("blocked", "The disk is full.")
    assert len(ending.revisions) == 2
    assert app.files() == before
