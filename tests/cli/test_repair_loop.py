"""The loop in docs/repair.md, typed into a shell as it stands there, on real Django admin."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

from tests.support.django_admin import PASSWORD, django_admin
from trajcache import RunStore

MANUAL = Path(__file__).parents[2].joinpath("docs/repair.md").read_text(encoding="utf-8")
LOOP = MANUAL.split("## The loop\n")[1].split("\n## Recording")[0]

AGENT = """
def act(task):
    page, values, role = task.page, task.values, task.page.get_by_role
    verb = task.instruction.split()[0]
    if verb == "Sign":
        task.fill(page.get_by_label("Username"), values["user"])
        task.fill(page.get_by_label("Password"), values["$ADMIN_PASSWORD"])
        task.click(role("button", name="Log in"))
    elif verb == "Add":
        task.click(role("row", name="Groups").get_by_role("link", name="Add"))
        task.fill(role("textbox", name="Name:"), values["name"])
        task.click(role("button", name="Save", exact=True))
    elif verb == "delete":
        task.click(page.locator("#result_list").get_by_role("link", name=values["name"]))
        task.click(role("button", name="Delete"))
        task.click(role("button", name="Yes, I’m sure"))
    else:
        task.expect(page.locator("#result_list"), values["name"])
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", LOOP, re.M | re.S)


def shell(commands, status=0):
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    environment = os.environ | {"PATH": path, "ADMIN_PASSWORD": PASSWORD}
    done = subprocess.run(
        ["sh", "-ec", commands], env=environment, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (status, ""), done.stdout
    return done.stdout


def test_a_renamed_button_is_repaired_from_a_terminal_with_no_model(project):
    miss, show_and_change, validate, save, prove = blocks("sh")
    with django_admin() as admin:
        shell(f"trajcache init --base-url {admin.origin}; echo timeout = 4 >> pyproject.toml")
        Path("flows/add_group.md").write_text(blocks("markdown")[0])
        Path("admin_agent.py").write_text(AGENT)
        shell("trajcache run flows/add_group.md --agent admin_agent:act --repeat 2")
        admin.set_faults(renamed={"Save": "Store"})
        before = admin.history()

        told = dict(re.findall(r"^  (\w+): +(.*)", shell(miss, status=1), re.M))

        assert (told["step"], told["action"]) == ("Add the group {name}", "3")
        assert "'Save'" in told["expected"]
        assert Path(told["picture"]).read_bytes().startswith(b"\xff\xd8")
        assert "finds nothing" in shell(f"TMPDIR=. EDITOR=true {told['edit']} 2>&1", status=1)
        assert admin.history() == before

        shell(show_and_change)
        assert re.search("the button 'Store' .*finds 1 element", shell(validate))
        assert "Saved as a candidate" in shell(save)
        listed = shell(prove)

        assert re.findall(r"^do\t.*\t(\w+)\t3$", listed, re.M) == ["proven", "proven"]
        (added, name), deleted = admin.history()[len(before) :]
        assert (added, deleted) == ("add", ("delete", name))
    assert sum(run.totals.model_calls for run in RunStore("runs").search()) == 0
