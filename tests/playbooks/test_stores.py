import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest
from attrs import evolve

from tests.playbooks.samples import KEY, clicking, names, teach
from trajcache.core.errors import UsageError
from trajcache.playbooks import (
    FolderStore,
    LayeredStore,
    Lesson,
    MemoryStore,
    Place,
    Playbook,
    PlaybookError,
    ReadOnlyStore,
    StepKey,
    open_store,
)


@pytest.fixture(params=["folder", "memory", "layered"])
def store(request, tmp_path):
    if request.param == "layered":
        return LayeredStore(tmp_path / "local", tmp_path / "shared")
    return FolderStore(tmp_path / "playbooks") if request.param == "folder" else MemoryStore()


def state_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_store_gives_back_what_it_was_given_until_it_is_deleted(store):
    teach(store, clicking("Save", picture=b"pixels"))
    playbook = pickle.loads(pickle.dumps(store)).get(KEY)
    assert list(store.list()) == [playbook]
    assert playbook.trajectories[0].actions[0].pre_check_snapshot.screenshot.read() == b"pixels"
    store.update(KEY, lambda _: None)
    assert (store.get(KEY), list(store.list())) == (None, [])


def test_an_update_may_not_file_a_playbook_under_another_step(store):
    with pytest.raises(UsageError, match="own key"):
        store.update(KEY, lambda _: Playbook("do", "Another step"))


def test_threads_that_update_at_once_lose_nothing(store):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: teach(store, clicking("Go", start=Place(f"/{n}"))), range(24)))
    assert len(store.get(KEY).trajectories) == 24


def test_eight_processes_that_update_at_once_lose_nothing(tmp_path):
    store = FolderStore(tmp_path)
    taught = [clicking("Go", picture=b"%d" % n, start=Place(f"/{n}")) for n in range(48)]
    with ProcessPoolExecutor(8, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(partial(store.update, KEY), [Lesson(KEY, (t,)).apply for t in taught]))
    kept = store.get(KEY).trajectories
    assert set(kept) == set(taught)
    assert all(t.actions[0].pre_check_snapshot.screenshot.read() for t in kept)


KILLED_WRITER = """
import os, signal, sys
from trajcache.playbooks import *
store, left = FolderStore(sys.argv[1]), int(sys.argv[2])
(old,) = store.list()
shot = Snapshot(screenshot=Picture.of(b"new"))
new = Trajectory((Action("click", Target("button", "New"), pre_check_snapshot=shot),))

def die(event, args):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die)
store.update(old.key, lambda _: Playbook(old.kind, old.step, (new,)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_at_any_point_of_a_write_leaves_the_old_playbook_or_the_new(tmp_path):
    survivors = set()
    for point in range(20):
        store = FolderStore(tmp_path / str(point))
        teach(store, clicking("Old", picture=b"old"))
        command = [sys.executable, "-c", KILLED_WRITER, store.path, str(point)]
        if (code := subprocess.run(command, check=False).returncode) == 0:
            break
        assert code == -9
        (action,) = store.get(KEY).trajectories[0].actions
        assert action.pre_check_snapshot.screenshot.read() == action.target.name.lower().encode()
        survivors.add(action.target.name)
        teach(store, clicking("Next"))
        assert len(list(store.path.rglob("*.jpg"))) == 1
    assert survivors == {"Old", "New"}


def test_reading_and_updates_that_change_nothing_touch_nothing(tmp_path):
    store = FolderStore(tmp_path / "playbooks")
    store.update(KEY, lambda playbook: playbook)
    assert (store.get(KEY), list(store.list()), state_of(tmp_path)) == (None, [], {})
    teach(store, clicking("Save"))
    before = state_of(tmp_path)
    teach(store, clicking("Save"))
    assert state_of(tmp_path) == before


def test_a_file_is_parsed_once_for_all_stores_and_again_when_it_changes(tmp_path):
    teach(FolderStore(tmp_path), clicking("Save"))
    assert FolderStore(tmp_path).get(KEY) is FolderStore(tmp_path).get(KEY)
    path = FolderStore(tmp_path).path_of(KEY)
    path.write_bytes(path.read_bytes().replace(b"Save", b"Keep"))
    assert names(FolderStore(tmp_path).get(KEY)) == ["Keep"]


def test_git_sees_playbooks_and_pictures_and_nothing_else(tmp_path):
    teach(FolderStore(tmp_path), clicking("Save", picture=b"pixels"))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert sorted(line.rpartition(b".")[2] for line in seen.split()) == [b"jpg", b"json"]


def test_a_picture_goes_with_its_last_use_and_nothing_else_does(tmp_path):
    store, other = FolderStore(tmp_path), StepKey("do", "Another step")
    teach(store, clicking("Save", picture=b"same"))
    (notes := next(tmp_path.rglob("*.jpg")).with_name("notes.png")).write_text("mine")
    teach(store, clicking("Save", picture=b"same"), key=other)
    store.update(KEY, lambda old: evolve(old, trajectories=(), replaced=old.trajectories))
    assert len(list(tmp_path.rglob("*.jpg"))) == 2
    store.update(KEY, lambda _: None)
    assert [path.read_bytes() for path in tmp_path.rglob("*.jpg")] == [b"same"]
    assert notes.exists()


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_playbook_works_on_when_its_picture_is_gone_or_swapped(tmp_path, spoil):
    store = FolderStore(tmp_path)
    teach(store, clicking("Save", picture=b"pixels"))
    spoil(next(tmp_path.rglob("*.jpg")))
    teach(store, clicking("Other"))
    assert store.get(KEY).trajectories[1].actions[0].pre_check_snapshot.screenshot.read() is None


def test_a_file_in_the_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "playbooks").write_text("mine")
    with pytest.raises(PlaybookError, match=r"playbooks.* cannot be"):
        teach(FolderStore(tmp_path / "playbooks"), clicking("Save"))


def test_a_read_only_store_drops_writes_without_an_error(tmp_path):
    teach(FolderStore(tmp_path), clicking("Save"))
    before = state_of(tmp_path)
    teach(ReadOnlyStore(tmp_path), clicking("New"))
    assert (names(ReadOnlyStore(tmp_path).get(KEY)), state_of(tmp_path)) == (["Save"], before)


def test_layers_learn_locally_and_still_show_what_the_shared_store_learns_later():
    local, shared = MemoryStore(), MemoryStore()
    store = LayeredStore(local, shared)
    teach(shared, clicking("Shared"))
    teach(store, clicking("Local"))
    teach(shared, clicking("Later"))
    assert names(store.get(KEY)) == ["Local", "Later", "Shared"]
    assert (names(local.get(KEY)), names(shared.get(KEY))) == (["Local"], ["Later", "Shared"])
    assert list(store.list()) == [store.get(KEY)]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (Lesson(KEY, proved=frozenset({clicking("Save").digest})).apply, "proven"),
        (lambda _: None, "stale"),
    ],
)
def test_a_shared_trajectory_is_proved_or_retired_in_the_local_layer(change, status):
    store = LayeredStore(MemoryStore(), MemoryStore())
    teach(store.shared, clicking("Save"))
    store.update(KEY, change)
    assert [t.status for t in store.get(KEY).trajectories] == [status]
    assert store.shared.get(KEY).trajectories[0].status == "candidate"


def test_what_is_neither_a_path_nor_a_store_is_refused():
    with pytest.raises(UsageError, match="MemoryStore"):
        open_store(None)


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, trajcache.playbooks; print({'cattrs', 'filelock'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"
