from pathlib import Path

import pytest

from tests.flows.shop import statuses, write
from trajcache.flows import Device, DeviceNeeded, Flow, Plan, RerunRefused, Settings
from trajcache.runs import Entry


def past(runner, **tests):
    """A run of the plan Smoke on the device phone, in which each flow had the given status."""
    write(**{name: f"Add {name}" for name in tests})
    entries = [Entry(name, file=f"flows/{name}.md", device="phone") for name in tests]
    writer = runner.store.start(tests=entries, plan="Smoke", device="phone", mode="off")
    for name, status in tests.items():
        if status:
            writer.test(name).finish(status)
    return writer.finish()


@pytest.fixture
def runner(runner):
    plans = {"Smoke": Plan(flows=("flows",))}
    return runner.replace(settings=Settings(devices={"phone": Device()}, plans=plans))


def test_a_rerun_repeats_the_run_and_not_the_plan_as_it_is_today(runner, site):
    run = past(runner, c="PASSED", a=None)
    write(b="Add new")
    again = runner.rerun(run.id)
    assert (again.name, again.trigger, again.device) == ("Smoke (Rerun)", "rerun", "phone")
    assert (site.items, again.header.mode, again.header.rerun_of) == (["c", "a"], "off", run.id)


def test_only_failed_takes_the_failed_and_broken_tests(runner, site):
    run = past(runner, a="BROKEN", b="PASSED", c="WARNING", d="FAILED", e=None, f="SKIPPED")
    Path("flows/b.md").unlink()
    again = runner.rerun(run, only_failed=True)
    assert (again.name, site.items) == ("Smoke (Rerun Failed)", ["a", "d"])
    assert "nothing failed" in runner.rerun_refusal(again, only_failed=True)


def test_one_of_two_tests_with_one_name_is_rerun_alone_inside_its_setup(runner, site):
    write(x__a="Add X", x__setup="Add S", y__a="Add Y", y__setup="Add T")
    run = runner.run()
    site.items.clear()
    Path("flows/x/setup.md").unlink()
    again = runner.rerun(run, test=run.results[1])
    assert (again.name, statuses(again), site.items) == ("a (Rerun)", {"a": "PASSED"}, ["T", "Y"])
    assert "flows/x/setup.md is gone" in runner.rerun_refusal(run)


def test_a_renamed_file_refuses_the_whole_rerun(runner, site):
    run = past(runner, a="FAILED", b="FAILED")
    assert runner.rerun_refusal(run) is None
    Path("flows/b.md").rename("flows/renamed.md")
    with pytest.raises(RerunRefused, match=r"flows/b\.md is gone"):
        runner.rerun(run)
    assert (site.items, len(runner.store.search())) == ([], 1)
    assert runner.rerun_refusal(run, test="a") is None
    assert runner.rerun_refusal(run.only("a")) is None
    assert "no test called" in runner.rerun_refusal(run, test="z")


def test_an_unknown_device_must_be_named(runner):
    run = past(runner, a="FAILED")
    assert not runner.needs_device(run)
    runner = runner.replace(settings=Settings(devices={"desk": Device()}))
    assert runner.needs_device(run)
    with pytest.raises(DeviceNeeded, match="desk"):
        runner.rerun(run)
    assert runner.rerun(run, device="desk").device == "desk"


def test_a_running_run_is_not_rerun(runner):
    with runner.store.start(tests=["a"]) as writer:
        assert "still running" in runner.rerun_refusal(writer.id)


def test_only_its_own_runner_can_rerun_a_flow_that_was_built_in_python(runner):
    run = runner.run(Flow("built", ["Add A"]))
    assert runner.rerun_refusal(run) is None
    assert "no flow file" in type(runner)().rerun_refusal(run)
