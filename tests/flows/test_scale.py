"""One plan on real Django admin, wherever its flows run."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from distributed import Client

from tests.flows.shop import statuses, write
from tests.support.django_admin import ADMIN, BYSTANDERS, PASSWORD, django_admin
from tests.support.thorough import THOROUGH
from trajcache.flows import Runner
from trajcache.playbooks import FolderStore

SETTINGS = """
[tool.trajcache]
timeout = 20
reports = "failed"
variables = { user = "%s" }
plans.admin = { flows = ["flows"] }
"""
KINDS = {
    "add": """
        Let name = user{@unique}
        Let password = {$NEW_PASSWORD}
        1. Open /admin/auth/user/
        2. Add the user {name} with the password {password}
        """,
    "search": """
        Let words = %s
        1. Open /admin/auth/user/
        2. Search the users for {words}
        """,
    "listed": """
        Let name = %s
        1. Open /admin/auth/user/
           Expect: The list shows {name}
        """,
}


def administrator(task):
    page, values, verb = task.page, task.values, task.instruction.split()[0]
    if verb == "Sign":
        task.fill(page.locator("#id_username"), values["user"])
        task.fill(page.locator("#id_password"), values["password"])
        task.click(page.get_by_role("button", name="Log in"))
    elif verb == "Add":
        task.click(page.locator(".object-tools .addlink"))
        task.fill(page.locator("#id_username"), values["name"])
        task.fill(page.locator("#id_password1"), values["password"])
        task.fill(page.locator("#id_password2"), values["password"])
        task.click(page.get_by_role("button", name="Save", exact=True))
    elif verb == "Search":
        task.fill(page.locator("#searchbar"), values["words"])
        task.click(page.get_by_role("button", name="Search"))
    else:
        task.expect(page.locator("#result_list"), text=values["name"])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two worker processes, each in an empty folder of its own, where it must leave nothing."""
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(host="127.0.0.1", silence_logs=50, **options) as client:
        for worker in client.nthreads():
            client.run(os.chdir, tmp_path_factory.mktemp("worker"), workers=[worker])
        yield client


@pytest.fixture
def far_away(tmp_path, monkeypatch):
    """No socket fits in this temporary folder, so workers are as cut off as on another machine."""
    monkeypatch.setattr("multiprocessing.util.get_temp_dir", lambda: str(tmp_path / ("x" * 120)))


@pytest.mark.timeout(900)
def test_a_plan_gives_the_same_results_wherever_it_runs(tmp_path, monkeypatch, cluster, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ADMIN_PASSWORD", PASSWORD)
    monkeypatch.setenv("NEW_PASSWORD", "an0ther long phrase")
    Path("pyproject.toml").write_text(SETTINGS % ADMIN)
    write(setup="Let password = {$ADMIN_PASSWORD}; Sign in as {user} with {password}")
    kinds = ["add", *["search", "listed"] * (9 if THOROUGH else 2), "add"]
    for number, kind in enumerate(kinds):
        text = KINDS[kind].replace("%s", BYSTANDERS[number % 3])
        Path(f"flows/{number}_{kind}.md").write_text(text)

    with django_admin() as admin:
        runner = Runner(base_url=admin.url, mode="cache-only")
        teacher = runner.replace(mode="auto", agent=administrator, workers=2)
        learned = teacher.run(sorted(Path("flows").glob("[012]_*")))
        assert learned.passed, [result.reason for result in learned.results]
        assert len(FolderStore("playbooks").list()) == 4

        runs = [runner.replace(workers=0).run(plan="admin")]
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            runs.append(runner.replace(executor=pool).run(plan="admin"))
        request.getfixturevalue("far_away")
        runs.append(runner.replace(executor=cluster.get_executor()).run(plan="admin"))
        assert [verb for verb, _ in admin.history()] == ["add"] * 7

    assert [run.result_line for run in runs] == [f"{len(kinds)} tests · {len(kinds)} passed"] * 3
    assert runner.store.search(kinds=["plan"]) == runs[::-1]
    seen = [[(r.id, [(s.source, s.actions) for s in r.steps]) for r in run.results] for run in runs]
    assert seen[0] == seen[1] == seen[2]
    assert all(run.totals.model_calls == 0 for run in runs)
    assert all(any(run.folder.glob("0_add/screenshot_*")) for run in runs)
    assert not any(cluster.run(lambda: list(Path().iterdir())).values())


@pytest.mark.usefixtures("far_away")
def test_dask_does_not_run_the_test_of_a_dead_worker_again(runner, site, cluster):
    write(a="Add A; Kill the worker", b="Add B", c="Add C")
    run = runner.replace(executor=cluster).run()
    assert statuses(run) == {"a": "BROKEN", "b": "PASSED", "c": "PASSED"}
    assert "worker died" in run.results[0].reason
    assert sorted(site.items) == ["A", "B", "C"]
    assert sorted(playbook.step for playbook in FolderStore("playbooks").list()) == [
        "Add B",
        "Add C",
    ]
