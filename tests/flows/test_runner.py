import threading
from pathlib import Path

import pytest

from tests.flows.shop import PASSWORD, clerk, statuses, write
from trajcache.core.errors import UsageError
from trajcache.core.events import StepFinished
from trajcache.flows import (
    Device,
    DeviceAwaited,
    DeviceBusy,
    EntryFinished,
    Flow,
    FlowError,
    Plan,
    RunStarted,
    Settings,
)
from trajcache.playbooks import FolderStore, MemoryStore

ITEM = (
    "Let item = Ink {@unique}; Open /; Add {item}; Expect: the list shows {ITEM}; "
    "Capture stock: the stock; Add {stock}; ## Teardown; Remove {item}; Remove {stock}"
)


def test_a_flow_is_learned_then_replayed_with_new_values_and_kept_with_its_reports(runner, site):
    write(item=ITEM)
    learned = runner.run("flows")
    replayed = runner.replace(agent=None, mode="cache-only").run(repeat=2)
    assert (learned.passed, learned.totals.by_agent) == (True, 6)
    assert statuses(replayed) == {"item": "PASSED", "item #2": "PASSED"}
    assert replayed.totals.by_agent == 0
    assert len({line for line in site.log if "add Ink" in line}) == 3
    assert (site.log.count("guest add 101"), site.items) == (3, [])
    kept = {path.name for path in replayed.folder.rglob("*")}
    assert {"summary_report.md", "report.html", "item_report.md", "screenshot_1.jpg"} <= kept


def test_each_way_of_going_wrong_has_its_status_and_is_torn_down_and_teaches_nothing(runner, site):
    write(
        lost="Add A; Expect: the list shows Z; Add B; ## Teardown; Remove A",
        stuck="Juggle now; Capture n: it; ## Teardown; Remove {n}; Remove C; Open /; Remove D",
        untidy="Add E; ## Teardown; Juggle now",
    )
    run = runner.replace(timeout=2).run("flows")
    assert statuses(run) == {"lost": "FAILED", "stuck": "BROKEN", "untidy": "BROKEN"}
    assert run.results[2].reason.startswith("Teardown: ")
    assert site.log == ["guest add A", "guest remove A", "guest remove D", "guest add E"]
    assert FolderStore("playbooks").list() == []


def test_setups_run_once_around_their_flows_and_hand_on_the_sign_in_values_and_rules(runner, site):
    write(
        setup="Let shelf = Top; Sign in with {$SHOP_PASSWORD}",
        teardown="Remove {shelf}",
        rules="Be quick",
        a="Add {shelf}",
        inner__setup="Add Box",
        inner__teardown="Remove Box",
        inner__rules="Be careful",
        inner__b="Add B",
        z="Add Z",
    )
    rules = {}

    def agent(task):
        rules[task.instruction] = task.rules
        clerk(task)

    run = runner.replace(agent=agent).run("flows")
    assert (run.name, run.result_line) == ("a +2 more", "3 tests · 3 passed")
    changes = ["add Top", "add Box", "add B", "remove Box", "add Z", "remove Top"]
    assert site.log == [f"ada {change}" for change in changes]
    assert (rules["Add B"], rules["Add Z"]) == ("- Be quick\n\n- Be careful", "- Be quick")
    assert (run.folder / "flows_setup_result.json").exists()
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert not [path for path in files if b"pl4in" in path.read_bytes()]


def test_a_failed_setup_breaks_its_tests_and_still_has_its_teardown(runner, site):
    write(x__setup="Juggle now", x__teardown="Remove X", x__a="Add A", x__b="Add B")
    write(y__c="Add C", y__teardown="Juggle now")
    Path("setup.md").write_text("1. Install the project")
    run = runner.run(["flows/x/a.md", "flows/x/b.md", "flows/y"])
    assert statuses(run) == {"a": "BROKEN", "b": "BROKEN", "c": "PASSED"}
    assert (run.name, site.log) == ("a +2 more", ["guest remove X", "guest add C"])
    assert run.results[0].reason.startswith("Setup failed: ")
    assert "error logged: y teardown failed" in run.result_line


def test_the_callers_variables_are_data_and_a_password_among_them_is_not_kept(runner, site):
    write(a="Let item = Ink; Sign in with {pw}; Add {item}")
    run = runner.replace(variables={"item": "{@unique} {x}", "pw": PASSWORD}).run()
    assert site.log == ["ada add {@unique} {x}"]
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert not [path for path in files if b"pl4in" in path.read_bytes()]
    assert "did not keep the value of {pw}" in runner.rerun_refusal(run)
    assert runner.replace(variables={"pw": PASSWORD}).rerun(run).passed
    assert site.log == ["ada add {@unique} {x}"] * 2


@pytest.mark.parametrize(
    ("steps", "line", "cause"),
    [
        ("Let item = 1; Add {itme}", 2, "Did you mean {item}"),
        ("Add {n}; Capture n: the stock", 1, "before the step that captures it"),
        ("Add A; ## Teardown; Remove {x}", 3, "unknown variable"),
        ("Add {@uniq}", 1, "{@unique}"),
        ("Add {$NOT_SET}", 1, "NOT_SET is not set"),
        ("Add {first name}", 1, "no placeholder"),
        ("Let a = {b}; Let b = {a}; Add {a}", 2, "made from itself"),
        ("Let n = 1; Capture n: the stock", 2, "captured too"),
    ],
)
def test_a_value_that_cannot_be_had_is_an_error_before_anything_starts(runner, steps, line, cause):
    write(a="Add A", b=steps)
    with pytest.raises(FlowError) as raised:
        runner.run("flows")
    assert str(raised.value).startswith(f"flows/b.md:{line}: ")
    assert cause in str(raised.value)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("settings", "call"),
    [
        ({"mode": "cached"}, {}),
        ({"base_url": None}, {}),
        ({"base_url": "localhost:8000"}, {}),
        ({"workers": -1}, {}),
        ({"executor": 4}, {}),
        ({}, {"plan": "smoke"}),
        ({}, {"device": "phone"}),
        ({}, {"repeat": 0}),
    ],
)
def test_a_wrong_call_starts_nothing(runner, settings, call):
    write(a="Open /; Add A")
    with pytest.raises(UsageError):
        runner.replace(**settings).run(**call)
    assert not Path("runs").exists()


def test_a_plan_runs_its_flows_on_each_of_its_devices(runner, site):
    write(a="Add A", other="Add B")
    cookie = '{"name": "user", "value": "ada", "url": "%s"}' % site.url  # noqa: UP031
    Path("ada.json").write_text(f'{{"cookies": [{cookie}]}}')
    devices = {"phone": Device(viewport="390x844", storage_state="ada.json"), "desk": Device()}
    plans = {"Smoke": Plan(flows=("flows/a*",), devices=("phone", "desk"), reports="never")}
    widths = []

    def agent(task):
        widths.append(task.page.viewport_size["width"])
        clerk(task)

    settings = Settings(devices=devices, plans=plans)
    run = runner.replace(agent=agent, mode="off", settings=settings).run(plan="Smoke")
    assert (run.name, run.kind, run.passed) == ("Smoke", "plan", True)
    assert [(r.name, r.device) for r in run.results] == [
        ("a [phone]", "phone"),
        ("a [desk]", "desk"),
    ]
    assert (widths, site.log) == ([390, 1280], ["ada add A", "guest add A"])
    assert run.report(run.results[0]).state == "none"
    assert not Path("playbooks").exists()


def test_an_exclusive_device_refuses_or_queues_the_next_run(runner):
    write(a="Add A")
    runner = runner.replace(settings=Settings(devices={"kiosk": Device(exclusive=True)}))
    refusals, queued, waiting = [], [], threading.Event()
    patient = runner.replace(on_progress=lambda p: isinstance(p, DeviceAwaited) and waiting.set())
    second = threading.Thread(target=lambda: queued.append(patient.run(device="kiosk", queue=True)))

    def meanwhile(progress):
        if isinstance(progress, RunStarted):
            try:
                runner.replace(runs="elsewhere").run(device="kiosk")
            except DeviceBusy as refusal:
                refusals.append(str(refusal))
            second.start()
            waiting.wait(30)

    first = runner.replace(on_progress=meanwhile).run(device="kiosk")
    second.join()
    assert '"kiosk" is taken' in refusals[0]
    assert waiting.is_set()
    assert queued[0].passed
    assert queued[0].started >= first.finished


def test_processes_take_a_closure_from_a_thread_with_a_page_and_report_live(runner, site, page):
    page.goto(site.url)
    store, label, seen = MemoryStore(), "New item", []

    def agent(task):
        task.fill(task.page.get_by_label(label), task.values["item"])
        task.click(task.page.get_by_role("button", name="Add"))

    def progress(news):
        if isinstance(getattr(news, "event", None), StepFinished):
            (live,) = runner.store.running()
            seen.append((len(live.results), len(list(live.events(StepFinished)))))
        elif isinstance(news, EntryFinished):
            raise RuntimeError("a fault in the host's hook")

    flows = [Flow("add", ["Add {item}"], variables={"item": item}) for item in "AB"]
    run = runner.replace(agent=agent, workers=1, playbooks=store, on_progress=progress).run(flows)
    assert [(r.id, r.steps[0].source) for r in run.results] == [
        ("add", "agent"),
        ("add_2", "replay"),
    ]
    assert (run.passed, site.items, seen) == (True, ["A", "B"], [(0, 1), (1, 2)])
    assert [t.status for playbook in store.list() for t in playbook.trajectories] == ["proven"]


def test_two_workers_that_learn_one_step_at_once_both_keep_their_trajectory(runner, site):
    site.pages["/elsewhere"] = site.pages["/"]
    write(a="Add A", b="Open /elsewhere; Add A")
    together = threading.Barrier(2)

    def agent(task):
        together.wait(60)
        clerk(task)

    # A barrier cannot be pickled, so these workers are threads.
    assert runner.replace(agent=agent, workers=2).run().passed
    (playbook,) = FolderStore("playbooks").list()
    assert sorted(t.start.path for t in playbook.trajectories) == ["/", "/elsewhere"]


def test_a_miss_in_cache_only_is_broken_and_names_the_nearest_playbook(runner, site):
    write(a="Let item = A; Add the item {item}")
    runner.run()
    write(a="Let item = B; Add this item {item}")
    run = runner.replace(mode="cache-only").run()
    assert (statuses(run), site.items) == ({"a": "BROKEN"}, ["A"])
    assert "Add the item {item}" in (run.folder / "conversation.jsonl").read_text()
