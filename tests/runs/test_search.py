import json
import shutil
import time
from datetime import date, datetime, timedelta

import pytest

from trajcache.core.errors import UsageError
from trajcache.runs import DamagedRun, RunNotFound, RunStore, period_start


def names(runs):
    return [run.name for run in runs]


def at(text):
    return {"started": datetime.fromisoformat(text)}


def test_a_run_is_named_after_its_plan_or_its_tests(keep):
    assert keep(login="PASSED", a=None, b=None).name == "login +2 more"
    planned = keep(details={"plan": "Smoke"}, login="PASSED")
    assert (planned.name, planned.kind) == ("Smoke", "plan")


def test_runs_that_start_in_one_second_are_distinct_and_come_newest_first(store, keep):
    start = datetime(2027, 1, 2, 9, 30)
    made = [keep(details={"started": start + timedelta(milliseconds=n)}).id for n in range(12)]
    assert made[:2] == ["2027-01-02_09-30-00", "2027-01-02_09-30-00_2"]
    assert [run.id for run in store.search()] == made[::-1]
    assert [run.id for run in store.search(limit=2)] == made[:-3:-1]
    assert store.search(limit=0) == []


def test_text_matches_part_of_a_plan_or_of_any_test_in_any_case(store, keep):
    keep(details={"plan": "Nightly"}, login="PASSED", Straße=None)
    keep(search="PASSED", export="PASSED")
    assert names(store.search("NIGHT")) == names(store.search("strasse")) == ["Nightly"]
    assert names(store.search(" xpor ")) == ["search +1 more"]
    assert store.search("more") == store.search("%") == store.search("search export") == []


def test_both_edges_of_a_window_count_up_to_the_end_of_its_last_minute(store, keep):
    for moment in ["09:59:59.9", "10:00:00", "10:30:59.9", "10:31:00", "23:59:59"]:
        keep(moment, details=at(f"2027-01-02 {moment}"))
    window = store.search(start=datetime(2027, 1, 2, 10), end=datetime(2027, 1, 2, 10, 30))
    assert names(window) == ["10:30:59.9", "10:00:00"]
    assert store.search(start="2027-01-02 10:00", end="2027-01-02 10:30") == window
    assert len(store.search(start=date(2027, 1, 2), end="2027-01-02")) == 5
    assert len(store.search(start=date.min, end=date.max)) == 5
    assert store.search(end=date(2027, 1, 1)) == []


def test_times_are_local(store, keep, monkeypatch):
    keep(details=at("2027-01-02 23:30+00:00"))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        found = RunStore(store.folder).search(start="2027-01-03 08:30", end="2027-01-03 08:30")
    time.tzset()
    assert [run.started.hour for run in found] == [8]


def test_periods_start_at_a_midnight_and_today_is_one_of_the_last_seven_days():
    now = datetime(2027, 3, 3, 15, 45)
    assert period_start("today", now) == datetime(2027, 3, 3)
    assert period_start("last 7 days", now) == datetime(2027, 2, 25)
    assert period_start("this month", now) == datetime(2027, 3, 1)


def test_outcomes_overlap_choices_widen_and_filters_narrow(store, keep):
    keep("warned", a="PASSED", b="WARNING")
    keep("mixed", details={"trigger": "CI", "plan": "p"}, a="FAILED", b="BROKEN", c="WARNING")
    keep("short", details={"trigger": "deploy hook"}, a="PASSED", b=None)
    assert names(store.search(outcomes=["passed"])) == ["warned"]
    assert names(store.search(outcomes=["warnings"])) == ["mixed", "warned"]
    assert names(store.search(outcomes="failures")) == names(store.search(outcomes=["broken"]))
    assert names(store.search(outcomes=["passed", "broken"])) == ["mixed", "warned"]
    assert names(store.search(outcomes=["warnings"], kinds=["test"])) == ["warned"]
    assert names(store.search(triggers=["ci", "deploy hook"])) == ["short", "mixed"]
    assert store.triggers() == ["CI", "deploy hook", "manual"]


@pytest.mark.parametrize(
    "wrong", [{"outcomes": ["red"]}, {"kinds": ["x"]}, {"start": "1/2/27"}, {"limit": -1}]
)
def test_a_wrong_filter_is_refused(store, wrong):
    with pytest.raises(UsageError):
        store.search(**wrong)


def test_the_store_shows_folders_that_are_moved_copied_in_or_deleted(store, keep, tmp_path):
    first, second = keep("first", a="PASSED"), keep("second", a="FAILED")
    assert len(store.search()) == 2
    shutil.move(first.folder, tmp_path / "elsewhere")
    assert names(store.search()) == ["second"]
    shutil.copytree(tmp_path / "elsewhere", store.folder / "from a colleague")
    shutil.rmtree(second.folder)
    assert [(run.id, run.passed) for run in store.search()] == [("from a colleague", True)]
    shutil.rmtree(store.folder / "from a colleague" / "a")
    assert store.search(outcomes=["passed"]) == []


def test_the_index_is_only_a_cache(store, keep):
    runs = [keep(a="PASSED") for _ in range(60)]
    assert len(store.search()) == 60
    (index,) = store.folder.glob(".index*")
    shutil.rmtree(runs[0].folder)
    assert len(RunStore(store.folder).search(outcomes=["passed"])) == 59
    index.write_text("[1, 2")
    assert len(RunStore(store.folder).search(outcomes=["passed"])) == 59
    index.write_bytes(index.read_bytes().replace(b'["passed"]', b'["broken"]'))
    assert len(RunStore(store.folder).search(outcomes=["passed"])) == 59


def test_a_snapshot_of_the_newest_reads_no_older_run(store, keep):
    oldest, *_ = (
        keep(name, details={"started": datetime(2026, 3, day)}) for day, name in enumerate("abc", 1)
    )
    (oldest.folder / "run.json").write_text("{")
    newest = store.snapshot(2)
    assert (names(newest.search()), newest.damaged()) == (["c", "b"], [])
    assert len(store.damaged()) == 1


def test_a_search_reads_no_conversation(store, keep):
    conversation = keep(a="PASSED").folder / "conversation.jsonl"
    conversation.unlink()
    conversation.mkdir()
    assert [run.result_line for run in store.search("a")] == ["1 test · 1 passed"]


@pytest.mark.parametrize("content", ["", "{", "[]", '{"format": 1}', '{"format": 99}', None])
def test_a_damaged_folder_is_reported_and_hides_no_other(store, keep, content):
    keep("good", a="PASSED")
    header = keep("bad", a="PASSED").folder / "run.json"
    header.unlink() if content is None else header.write_text(content)
    (store.folder / "notes").mkdir()
    assert names(store.search()) == ["good"]
    assert [damage.folder for damage in store.damaged()] == [header.parent]
    with pytest.raises(DamagedRun, match=r"run\.json"):
        store.get(header.parent.name)


def test_a_run_with_a_damaged_result_has_not_passed(store, keep):
    folder = keep(a="PASSED", b="PASSED").folder
    (folder / "b" / "b_result.json").write_text("{")
    run = store.get(folder.name)
    assert (run.passed, len(run.results)) == (False, 1)
    assert "b_result.json" in store.damaged()[0].reason


def test_no_id_leads_out_of_the_store(store, keep):
    folder = keep(a="PASSED").folder
    for id in ["", "..", "../runs", str(folder), "x" * 300, "a\0"]:
        with pytest.raises(RunNotFound):
            store.get(id)
    header = json.loads((folder / "run.json").read_text())
    header["tests"][0]["id"] = "../../outside"
    (folder / "run.json").write_text(json.dumps(header))
    with pytest.raises(DamagedRun):
        store.get(folder.name)


def test_a_snapshot_keeps_its_list(store, keep):
    keep("before")
    snapshot = store.snapshot()
    keep("after")
    assert names(snapshot.search()) == ["before"]


def test_pruning_deletes_only_what_no_rule_keeps(store, keep):
    def aged(days, status="PASSED"):
        return keep(details={"started": datetime.now() - timedelta(days)}, a=status).id

    oldest, failed, old, _ = aged(40), aged(30, "FAILED"), aged(20), aged(1)
    running = store.start(started=datetime.now() - timedelta(50))
    (store.folder / "notes").mkdir()
    assert store.prune(keep=1, dry_run=True) == [old, failed, oldest]
    assert store.prune(keep=2, older_than=timedelta(10), keep_failed=True) == [oldest]
    assert store.prune(older_than=timedelta(25)) == [failed]
    assert len(store.prune(keep=0)) == 2
    assert sorted(p.name for p in store.folder.iterdir()) == [".gitignore", running.id, "notes"]
    running.finish()
    with pytest.raises(UsageError):
        store.prune()


def test_the_folder_ignores_itself_in_git_unless_it_holds_other_things(store, keep, tmp_path):
    assert store.search() == []
    assert not store.folder.exists()
    keep()
    assert (store.folder / ".gitignore").read_text() == "*\n"
    RunStore(tmp_path).start().finish()
    assert not (tmp_path / ".gitignore").exists()
