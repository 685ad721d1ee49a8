"""Each way of authoring, on real Django admin. Its database is the judge."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.django_admin import ADMIN, BYSTANDERS, PASSWORD, django_admin
from trajcache import CachedAgent, CacheMiss, Flow, RunStore, Secret, authoring
from trajcache.playbooks import FolderStore, MemoryStore, StepKey

SIGN_IN = "Sign in as {user} with {password}"
ADD = "Add the group {name}"
SHOWN = "The list shows {name}"
READ = "The message about {name}"
DELETE = "Delete the group {name}"

CODEGEN = """\
import re
from playwright.sync_api import Playwright, sync_playwright, expect


def run(playwright: Playwright) -> None:
    browser = playwright.chromium.launch(headless=False)
    context = browser.new_context()
    page = context.new_page()
    page.goto("http://localhost:8000/admin/login/?next=/admin/")
    # do: Sign in as {user} with {password}
    page.get_by_role("textbox", name="Username:").click()
    page.get_by_role("textbox", name="Username:").fill("admin")
    page.get_by_role("textbox", name="Username:").press("Tab")
    page.get_by_role("textbox", name="Password:").fill("recorded-pass")
    page.get_by_role("button", name="Log in").click()
    # do: Add the group {name}
    page.get_by_role("row", name="Groups Add Change").get_by_role("link", name="Add").click()
    page.get_by_role("textbox", name="Name:").fill("Editors")
    page.get_by_role("button", name="Save", exact=True).click()
    # check: The list shows {name}
    expect(page.get_by_role("heading", name="Select group to change")).to_be_visible()
    expect(page.locator("#result_list")).to_contain_text("Editors")
    # do: Delete the group {name}
    row = page.get_by_role("row", name="Select this object for an action - Editors Editors")
    row.get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option("delete_selected")
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Yes, I’m sure").click()

    # ---------------------
    context.close()
    browser.close()


with sync_playwright() as playwright:
    run(playwright)
"""


@pytest.fixture(scope="module")
def site_of_admin():
    with django_admin() as admin:
        yield admin


@pytest.fixture
def admin(site_of_admin):
    site_of_admin.set_faults()
    site_of_admin.query("DELETE FROM django_admin_log")
    site_of_admin.query("DELETE FROM auth_group")
    site_of_admin.query("INSERT INTO auth_group (name) VALUES ('Senior Night Shift'), ('Others')")
    return site_of_admin


def moves(page, values):
    """Each step as (verb, locator, text), for an agent or for plain Playwright."""
    name, role = values.get("name"), page.get_by_role
    return {
        SIGN_IN: [
            ("fill", page.get_by_label("Username"), values.get("user")),
            ("fill", page.get_by_label("Password"), values.get("password")),
            ("click", role("button", name="Log in")),
        ],
        ADD: [
            ("click", role("row", name="Groups").get_by_role("link", name="Add")),
            ("fill", role("textbox", name="Name:"), name),
            ("click", role("button", name="Save", exact=True)),
        ],
        SHOWN: [("expect", page.locator("#result_list"), name)],
        READ: [("read", page.locator(".messagelist li"))],
        DELETE: [
            ("click", page.locator("#result_list").get_by_role("link", name=name, exact=True)),
            ("click", role("button", name="Delete")),
            ("click", role("button", name="Yes, I’m sure")),
        ],
    }


def by_script(task):
    first = task.instruction.split()[:2]
    (step,) = [text for text in moves(task.page, {}) if text.split()[:2] == first]
    for verb, *arguments in moves(task.page, task.values)[step]:
        getattr(task, verb)(*arguments)


def go_through(page, admin, store, name, **options):
    page.context.clear_cookies()
    page.goto(admin.url)
    options = {"mode": "cache-only", "pictures": False} | options
    with CachedAgent(page, playbooks=store, **options) as agent:
        agent.do(SIGN_IN, user=ADMIN, password=Secret(PASSWORD))
        agent.do(ADD, name=name)
        agent.check(SHOWN, name=name)
        if options.get("agent"):
            assert name in agent.capture(READ, name=name)
        agent.do(DELETE, name=name)


def assert_replays_with_another_name(page, admin, store):
    go_through(page, admin, store, "Night Shift")
    assert admin.history()[-2:] == [("add", "Night Shift"), ("delete", "Night Shift")]
    assert len(admin.query("SELECT * FROM auth_group")) == 2
    assert set(admin.users()) == {ADMIN, *BYSTANDERS}


def test_a_codegen_script_replays_with_other_values_and_is_proved(page, admin, tmp_path):
    values = {"user": "admin", "password": Secret("recorded-pass"), "name": "Editors"}
    authoring.author(tmp_path, CODEGEN, values=values)
    assert_replays_with_another_name(page, admin, tmp_path)
    assert [p.trajectories[0].status for p in FolderStore(tmp_path).list()] == ["proven"] * 4
    assert not any("recorded-pass" in path.read_text() for path in tmp_path.glob("*.json"))


def test_a_playwright_trace_replays_with_other_values(page, admin, tmp_path):
    values = {"user": ADMIN, "password": PASSWORD, "name": "Traced group"}
    tracing = page.context.tracing
    tracing.start(snapshots=True)
    page.goto(admin.url)
    for step in (SIGN_IN, ADD, SHOWN, DELETE):
        tracing.group(step)
        for verb, locator, *text in moves(page, values)[step]:
            (expect(locator).to_contain_text if verb == "expect" else getattr(locator, verb))(*text)
        tracing.group_end()
    tracing.stop(path=tmp_path / "trace.zip")

    store = MemoryStore()
    with pytest.raises(authoring.SnippetError, match="secret is in clear") as refused:
        authoring.author_trace(store, tmp_path / "trace.zip")
    assert PASSWORD not in str(refused.value)
    authoring.author_trace(store, tmp_path / "trace.zip", values=values)
    (added,) = store.get(StepKey("do", ADD)).trajectories
    assert [write.path for write in added.actions[-1].outcome.writes] == ["/admin/auth/group/add"]
    assert_replays_with_another_name(page, admin, store)


@pytest.fixture(scope="module")
def learned(browser, site_of_admin, tmp_path_factory):
    """The run of an agent whose playbooks were not kept."""
    runs = RunStore(tmp_path_factory.mktemp("runs"))
    site_of_admin.set_faults()
    with browser.new_context() as context:
        page = context.new_page()
        go_through(
            page, site_of_admin, MemoryStore(), "Learned", mode="auto", agent=by_script, runs=runs
        )
    return runs.search()[0]


def test_a_past_run_replays_with_other_values(page, admin, learned):
    store = MemoryStore()
    assert len(authoring.author_run(store, learned).drafts) == 5
    assert_replays_with_another_name(page, admin, store)


def test_a_renamed_button_is_repaired_as_code_against_the_kept_page(page, admin, learned, tmp_path):
    store, runs = FolderStore(tmp_path / "playbooks"), RunStore(tmp_path / "runs")
    authoring.author_run(store, learned)
    admin.set_faults(renamed={"Save": "Store"})
    with pytest.raises(CacheMiss):
        go_through(page, admin, store, "Missed", runs=runs, timeout=2)
    (run,) = runs.search()

    code = authoring.show(store, ADD)
    wrong = authoring.validate(store, code.replace('"Save"', '"Keep"'), against=run)
    assert (wrong.ok, [sighting.count for sighting in wrong.sightings]) == (False, [0])
    code = code.replace('"Save"', '"Store"')
    right = authoring.validate(store, code, against=run)
    assert (right.ok, [sighting.count for sighting in right.sightings]) == (True, [1])
    assert admin.history() == []

    authoring.commit(store, code)
    assert_replays_with_another_name(page, admin, store)
    assert store.get(StepKey("do", ADD)).trajectories[0].status == "proven"


FLOW = f"""\
# Groups

Let name = Exported {{@unique}}
Let user = {ADMIN}

1. Open /admin/
2. {SIGN_IN}
3. {ADD}
   Expect: {SHOWN}
4. Capture message: {READ}

## Teardown

1. {DELETE}
"""


def test_an_exported_flow_passes_without_trajcache(admin, learned, tmp_path):
    store = MemoryStore()
    authoring.author_run(store, learned)
    source = authoring.export_pytest(store, Flow.parse(FLOW), values={"password": Secret(PASSWORD)})
    assert PASSWORD not in source
    (tmp_path / "test_groups.py").write_text(source)
    (tmp_path / "conftest.py").write_text('import sys\nsys.modules["trajcache"] = None\n')
    given = {"BASE_URL": admin.origin, "PASSWORD": PASSWORD, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env=os.environ | given,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + source
    (added, name), deleted = admin.history()
    assert (added, name[:9], deleted) == ("add", "Exported ", ("delete", name))
