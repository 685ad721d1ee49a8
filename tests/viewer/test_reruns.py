"""Real runs: a browser replays flows on an app, and the viewer starts them again."""

import re

import pytest

from tests.support import sample_runs as samples
from tests.support.loops import in_a_thread
from tests.support.sample_runs import sample_run
from tests.viewer.samples import button, expect, link, listed, menu
from trajcache import Runner
from trajcache.runs import Entry
from trajcache.testing import ScriptedModel
from trajcache.testing.script import click

BOARD = """<body style="margin:0"><canvas width=640 height=360></canvas><script>
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
pen.fillStyle = "#eef"; pen.fillRect(20, 20, 400, 200);
pen.font = "20px sans-serif"; pen.fillStyle = "#000"; pen.fillText("%s", 40, 70);
pen.fillStyle = "#24a"; pen.fillRect(40, 120, 140, 50);
pen.fillStyle = "#fff"; pen.fillText("Export", 78, 152);
canvas.onclick = () => fetch("/export", {method: "POST"});
</script>"""


@pytest.fixture
def visits(site, project):
    """The flows ``one`` and ``two`` each open a page. This lists the pages that were opened."""
    opened = []
    for name in ("one", "two"):
        (project / f"{name}.md").write_text(f"1. Open {site.url}/{name}")
        site.pages[f"/{name}"] = lambda request: opened.append(request.path) or "Here"
    return opened


def past_run(store, two=samples.failing, device=None):
    tests = {"one": samples.passing, "two": two}
    entries = {Entry(name, file=f"{name}.md", device=device): s for name, s in tests.items()}
    return sample_run(store, entries, plan="nightly", device=device)


def ends_as(page, name, line):
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("#verdict")).to_have_text(f"PASSED {line}")


def test_all_the_failed_or_one_test_is_rerun(page, view, store, visits):
    run = past_run(store)
    address = view(f"/runs/{run.id}", runner=Runner(workers=0))
    button(menu(page, "Rerun"), "Rerun all").click()
    ends_as(page, "nightly (Rerun)", "2 tests · 2 passed")
    assert visits == ["/one", "/two"]
    expect(button(menu(page, "Rerun"), "Rerun failed")).to_have_accessible_description(
        re.compile("nothing failed")
    )

    page.goto(f"{address}/runs/{run.id}")
    button(menu(page, "Rerun"), "Rerun failed").click()
    ends_as(page, "nightly (Rerun Failed)", "1 test · 1 passed")

    page.goto(f"{address}/runs/{run.id}/tests/one")
    button(page, "Rerun this test").click()
    ends_as(page, "one (Rerun)", "1 test · 1 passed")
    assert visits == ["/one", "/two", "/two", "/one"]


def test_a_rerun_is_refused_whole_if_a_file_is_gone(page, view, store, visits, project):
    run = past_run(store)
    address = view(f"/runs/{run.id}")
    (project / "two.md").unlink()
    button(menu(page, "Rerun"), "Rerun all").click()
    expect(page.get_by_role("alert")).to_contain_text("two.md is gone")

    page.goto(f"{address}/runs/{run.id}")
    reruns = menu(page, "Rerun")
    for label in ("Rerun all", "Rerun failed"):
        expect(button(reruns, label)).to_be_disabled()
    expect(reruns).to_contain_text("two.md is gone")
    page.goto(f"{address}/runs/{run.id}/tests/two")
    expect(button(page, "Rerun this test")).to_have_accessible_description(re.compile("is gone"))
    expect(listed(page)).to_have_count(1)
    assert visits == []


def test_a_run_that_is_still_going_is_neither_rerun_nor_exported(client, store):
    with store.start(tests=["one"]) as writer:
        for answer in (
            client.post(f"/runs/{writer.id}/rerun"),
            client.get(f"/runs/{writer.id}/export/json"),
        ):
            assert answer.status_code == 409
            assert "still going" in answer.text


def test_an_unknown_device_is_asked_for(page, view, store, visits, project):
    (project / "pyproject.toml").write_text(
        '[tool.trajcache.devices]\nphone.viewport = "390x800"\ndesk.viewport = "1280x800"\n'
    )
    run = past_run(store, device="old laptop")
    view(f"/runs/{run.id}")
    button(menu(page, "Rerun"), "Rerun failed").click()
    expect(page.locator(".options label")).to_have_text(["phone", "desk"])
    page.get_by_label("desk").check()
    button(page, "Rerun on this device").click()
    ends_as(page, "nightly (Rerun Failed)", "1 test · 1 passed")
    assert [result.device for result in store.search()[0].results] == ["desk"]
    assert visits == ["/two"]


def test_a_false_miss_becomes_a_hit_through_a_prompt(page, view, site, project):
    def judge(request):
        if "Ignore the figures." in request.messages[0].parts[0]:
            return "HIT: the Export button is where it was"
        return "MISS: the figures have changed"

    model = ScriptedModel({"Export the board": [click(at=(110, 145))]}, replies={"detector": judge})
    runner = Runner(model=model, base_url=site.url, workers=0, timeout=2)
    (project / "board.md").write_text("1. Open /\n2. Export the board")
    site.pages["/"] = BOARD % "Orders today: 17"
    assert in_a_thread(runner.run, "board.md").passed
    site.pages["/"] = BOARD % "Orders today: 2,948"
    assert not in_a_thread(runner.replace(mode="cache-only").run, "board.md").passed
    assert len(site.posts) == 1

    view(runner=runner)
    link(page, "Open the comparison").click()
    expect(page.locator("#verdict")).to_contain_text("the figures have changed")
    expect(page.locator(".sides circle")).to_have_count(2)
    link(page, "Improve cache detection").click()
    page.get_by_label("Custom prompt").fill("Ignore the figures.")
    button(page, "Try on past comparisons").click()
    expect(page.locator(".then .badge")).to_have_text(["miss"])
    expect(page.locator(".now .badge")).to_have_text(["hit"])
    button(page, "Save to playbook").click()
    button(page, "Rerun board").click()

    ends_as(page, "board (Rerun)", "1 test · 1 passed")
    assert len(site.posts) == 2
    link(page.locator("#tests"), "board").click()
    link(page, "cache hit").click()
    expect(page.locator("#verdict")).to_have_text(re.compile("HIT .*Export button is where it was"))
