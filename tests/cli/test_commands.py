"""Each command as it is typed, with no browser."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from trajcache import Flow, RunStore
from trajcache.cli import main

SCRIPT = """\
# do: Add a customer called {name}
page.get_by_role("link", name="Add customer").click()
page.get_by_label("Name").fill("Acme")
page.get_by_role("button", name="Save").click()
"""


def commands(group=main, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield " ".join((*words, name)), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


@pytest.fixture
def authored(trajcache):
    Path("script.py").write_bytes(b"\xef\xbb\xbf" + SCRIPT.replace("\n", "\r\n").encode())
    assert trajcache("playbooks author script.py --var name=Acme --json")["saved"]


@pytest.fixture
def history(project):
    for name, status in (("login", "PASSED"), ("[red]pay\x1b[2J", "FAILED")):
        with RunStore("runs").start(tests=[name]) as run:
            run.test(name).finish(status, "as it was")


def test_every_command_has_json_and_examples_that_it_accepts(trajcache):
    known = dict(commands())
    for name, command in known.items():
        told = trajcache(f"{name} --help")
        assert f"trajcache {name}" in told.split("Examples:")[1]
        if not isinstance(command, click.Group):
            options = {option for each in command.params for option in each.opts}
            assert {word for word in command.epilog.split() if word[:2] == "--"} | {
                "--json"
            } <= options


def test_help_imports_nothing_but_click():
    code = (
        "import sys, click; before = set(sys.modules); from trajcache.cli import main;"
        "main(['--help'], standalone_mode=False); new = set(sys.modules) - before;"
        "light = {*sys.stdlib_module_names, 'click'};"
        "print(sorted(name for name in new if name.split('.')[0] not in light))"
    )
    told = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert told.stdout.splitlines()[-1] == "['trajcache', 'trajcache.cli']"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rnu", "'run'"),
        ("run", "no such file or folder"),
        ("run flow.md --cache-only --mode refresh", "not both"),
        ("run flow.md --var hunter22", "NAME=VALUE"),
        ("run flow.md --secret password=hunter22", "environment"),
        ("run flow.md --model claude", "provider:name"),
        ("run flow.md --agent nowhere:act", "No module named 'nowhere'"),
        ("run flow.md --export tiff=out.tiff", "no export format"),
        ("run flow.md --base-url localhost:8000", "scheme"),
        ("run --plan nightly", "no plan"),
        ("runs show", "no runs"),
        ("runs show yesterday", "trajcache runs list"),
        ("runs list --since whenever", "not a time"),
        ("runs prune", "--keep"),
        ("runs prune --older-than 3", "30d"),
        ("playbooks show anything", "No playbook fits"),
        ("playbooks edit missing.py", "missing.py"),
        ("playbooks author flow.md.zip", "flow.md.zip"),
        ("playbooks export flow.md out.tar", ".zip or a .py"),
        ("playbooks import flow.md", "not a bundle"),
        ("optimize", "Name the flows"),
        ("init --base-url nowhere", "not an address"),
    ],
)
def test_a_mistake_gets_a_message_and_exit_status_2(trajcache, line, cause):
    Path("flow.md").write_text("1. Open /\n")

    told = trajcache(line, status=2)

    assert cause in told
    assert "hunter22" not in told
    assert cause in trajcache(f"{line} --json", status=2)["error"]
    assert not Path("runs").exists()


def test_init_adds_to_a_project_and_takes_nothing_away(trajcache):
    Path("pyproject.toml").write_bytes(b'[project]\r\nname = "shop"')
    Path(".gitignore").write_text("dist")

    trajcache("init --base-url http://localhost:3000")

    assert tomllib.loads(Path("pyproject.toml").read_text()) == {
        "project": {"name": "shop"},
        "tool": {"trajcache": {"base-url": "http://localhost:3000"}},
    }
    assert Path(".gitignore").read_text().split() == ["dist", "/runs/"]
    assert [step.kind for step in Flow.read("flows/home_page.md").steps] == ["open", "check"]
    assert trajcache("init --json") == {"written": []}


def test_an_edit_is_validated_saved_replaced_and_restored(trajcache, authored):
    def actions():
        (playbook,) = trajcache("playbooks list --json")
        return [each["actions"][-1] for each in playbook["trajectories"]]

    code = trajcache("playbooks show customer")
    slow = code + "    page.wait_for_timeout(500)\n"
    (problem,) = trajcache("playbooks validate - --json", 1, slow)["problems"]
    assert problem["line"] == slow.count("\n")
    assert "Nothing was saved" in trajcache("playbooks edit customer -", 1, slow)
    assert "changes nothing" in trajcache("playbooks edit -", stdin=code)

    trajcache("playbooks edit -", stdin=code.replace('"Save"', '"Create"'))
    assert actions() == ["click the button 'Create'"]
    assert "changed in the meantime" in trajcache("playbooks edit -", 1, code)

    trajcache("playbooks replace customer - --var name=Acme", 1, SCRIPT)
    trajcache("playbooks replace customer -", stdin=SCRIPT.replace('"Acme"', "name"))
    assert actions() == ["click the button 'Save'"]
    trajcache("playbooks restore customer")
    assert actions() == ["click the button 'Create'"]
    assert "written by hand" in trajcache("playbooks prompt customer 3 'In euros'", 2)


def test_the_editor_is_used_and_a_refused_edit_is_not_lost(
    trajcache, authored, monkeypatch, project
):
    assert "trajcache playbooks show" in trajcache("playbooks edit customer", 2)
    monkeypatch.setattr("tempfile.tempdir", str(project))

    monkeypatch.setenv("EDITOR", "sed -i.old s/click/smash/")
    trajcache("playbooks edit customer", 1)
    (kept,) = project.glob("step-*.py")
    assert "smash" in kept.read_text()

    monkeypatch.setenv("EDITOR", "sed -i.old s/Save/Create/")
    assert "Saved as a candidate" in trajcache("playbooks edit customer")


def test_playbooks_are_exported_checked_and_pruned(trajcache, authored):
    Path("add.md").write_text("1. Add a customer called {name}")
    Path("other.md").write_text("1. Sign out")

    trajcache("playbooks export add.md test_add.py --var name=Initech --base-url http://localhost")
    assert "Initech" in Path("test_add.py").read_text()
    assert "1 flow and 1 playbook" in trajcache("playbooks export add.md add.zip")
    assert trajcache("playbooks prune --used-by add.md --json")["pruned"] == []
    assert "Would prune 1" in trajcache("playbooks prune --used-by other.md --dry-run")
    (suggested,) = trajcache("optimize add.md other.md --suggest --json")
    assert (suggested["flow"], suggested["cause"]) == ("add.md", "edited")

    trajcache("playbooks validate")
    next(Path("playbooks").glob("*.json")).write_text("<<<<<<< HEAD")
    assert "merge conflict" in trajcache("playbooks validate", 1)


def test_runs_are_listed_shown_reported_exported_and_pruned(trajcache, history):
    failed, passed = (line.split("\t") for line in trajcache("runs list").splitlines())
    assert (failed[1:3], passed[1:3]) == (["FAILED", "[red]pay␛[2J"], ["PASSED", "login"])
    assert [run["id"] for run in trajcache("runs list --outcome passed --json")] == [passed[0]]
    assert "1 test · 1 failed" in trajcache("runs show")
    assert trajcache(f"runs show runs/{passed[0]} --test login --json")["passed"]

    (report,) = trajcache("runs report --json")
    assert "as it was" in Path(report["file"]).read_text()
    trajcache("runs export latest out/results.json")
    assert json.loads(Path("out/results.json").read_text())["id"] == failed[0]
    assert "no flow file" in trajcache("runs rerun --failed", 2)

    assert trajcache("runs prune --keep 1 --json")["pruned"] == [passed[0]]
    assert [run.id for run in RunStore("runs").search()] == [failed[0]]
