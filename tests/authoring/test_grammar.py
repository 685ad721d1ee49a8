import pickle

import pytest

from trajcache import authoring
from trajcache.core.errors import UsageError
from trajcache.core.secrets import Secret
from trajcache.playbooks import Action, Anchor, Condition, MemoryStore, Target

SAVE = 'page.get_by_role("button", name="Save").click()'


def read(code, step="Do it", **values):
    validation = authoring.read_snippet(code, step, values=values).accepted()
    return validation.drafts[0].trajectory.actions


REFUSED = {
    "import of os": "import os",
    "import of run": "from subprocess import run",
    "import of re": "import re as page",
    "private attribute": "page.__class__.__init__.__globals__",
    "getattr() is outside": 'getattr(page, "goto")("/")',
    "open() is outside": 'page.get_by_label("A").fill(open("ran", "w"))',
    ".touch() is outside": 'page.get_by_label("A").fill(f"{Path().touch()}")',
    "eval() is outside": 'eval("1")',
    ".evaluate() is outside": 'page.evaluate("1")',
    "__import__() is outside": 'x = __import__("os")',
    "for_each": f"for _ in range(3): {SAVE}",
    "a replay waits": f"while True: {SAVE}",
    "a branch": f"if page: {SAVE}",
    "this expression is outside": f"[{SAVE} for _ in 'ab']",
    "this statement is outside": "class A: pass",
    "expect(...)": "assert page.url",
    "fixed sleep": "page.wait_for_timeout(500)",
    "sleep is not replayed": "time.sleep(1)",
    "force=": 'page.get_by_text("A").click(force=True)',
    "modifiers=": 'page.get_by_text("A").click(modifiers=["Shift"])',
    "fixed meaning": "def at(path): return True",
    "accepts or dismisses": 'page.once("dialog", lambda d: exit())',
    "plain CSS": 'page.locator("//a[2]").click()',
    "use get_by_text": "page.locator(\"a:has-text('Delete')\").click()",
    "cannot hold a value": 'page.locator(f"#row-{name}").click()',
    "a pattern may hold": 'page.get_by_text(re.compile("(a+)+b")).click()',
    "starts with /": 'page.goto("javascript:alert(1)")',
    "recorded picture": "page.mouse.click(3, 4)",
    "unknown variable nmae": 'page.get_by_label("A").fill(nmae)',
    "secret is in clear": 'page.get_by_label("Password").fill("hunter22")',
    "cannot fail": 'expect(page.locator("body")).to_be_visible()',
    "not by its place": 'page.get_by_role("table").nth(2).get_by_text("Delete").click()',
    "by its text": 'page.get_by_role("row").nth(2).get_by_text("Delete").click()',
    "not Python": "page.goto(",
    "not text": "\0",
    "levels deep": "x = " + "+".join(["'a'"] * 50_000),
    "nested": "x = " + "(" * 5000 + ")" * 5000,
    "links at most": "page" + '.locator("a")' * 45 + ".click()",
    "longer than 1,000,000": "#" * 2_000_000,
    "longer than 200,000": 'x = "ab"; ' + "x = x + x; " * 60,
    "variables written out": f'x = "{"a" * 100_000}"; y = f"{"{x}" * 50_000}"',
    "over 2,000,000": f'x = page.get_by_text("{"a" * 100_000}"); ' + "x.click(); " * 30,
    "40 links": 'x = page.locator("a"); '
    + 'x = page.locator("*").and_(x.locator("*").and_(x)); ' * 60,
    "actions at most": "page.reload(); " * 2001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_replayed_is_refused_with_its_line_and_never_run(
    cause, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    store = MemoryStore()
    with pytest.raises(authoring.SnippetError) as refused:
        authoring.author(store, f"{SAVE}\n\n{REFUSED[cause]}\n{SAVE}", "Do it")
    problem = pickle.loads(pickle.dumps(refused.value)).problems[0]
    assert (problem.line, cause in problem.message) == (3, True), problem
    assert "hunter22" not in str(refused.value)
    assert (list(store.list()), list(tmp_path.iterdir())) == ([], [])


def test_every_faulty_line_is_named_at_once():
    problems = authoring.read_snippet(f"import sys\n{SAVE}\ntime.sleep(1)", "Do it").problems
    assert [problem.line for problem in problems] == [1, 3]


LIBRARY = """\
import re
from playwright.sync_api import Playwright, sync_playwright, expect


def run(playwright: Playwright) -> None:
    browser = playwright.chromium.launch(headless=False)
    context = browser.new_context(viewport={"width": 800, "height": 600})
    page = context.new_page()
    page.goto("http://localhost:8000/shop?tab=new")
    page.get_by_label("Name").click()
    page.get_by_label("Name").fill("Ann")
    page.close()

    # ---------------------
    context.close()
    browser.close()


with sync_playwright() as playwright:
    run(playwright)
"""
ASYNC = """\
import asyncio
import re
from playwright.async_api import Playwright, async_playwright, expect


async def run(playwright: Playwright) -> None:
    browser = await playwright.chromium.launch(headless=False)
    context = await browser.new_context()
    page = await context.new_page()
    await page.goto("http://localhost:8000/shop?tab=new")
    await page.get_by_label("Name").click()
    await page.get_by_label("Name").fill("Ann")

    # ---------------------
    await context.storage_state(path="auth.json")
    await context.close()
    await browser.close()


async def main() -> None:
    async with async_playwright() as playwright:
        await run(playwright)


asyncio.run(main())
"""
PYTEST = """\
import pytest
from playwright.sync_api import Page, expect


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args, playwright):
    return {**playwright.devices["iPhone 13"], "locale": "en"}


def test_example(page: Page) -> None:
    page.goto("http://localhost:8000/shop?tab=new")
    page.get_by_label("Name").click()
    page.get_by_label("Name").fill("Ann")
"""


@pytest.mark.parametrize(
    "code", [LIBRARY, ASYNC, PYTEST, "\ufeff" + PYTEST.replace("\n", "\r\n").replace("    ", "\t")]
)
def test_each_style_that_codegen_writes_reads_the_same(code):
    field = Target("field", "Name", role="label")
    assert read(code, "Add {name}", name="Ann") == (
        Action("goto", argument="/shop?tab=new"),
        Action("click", field),
        Action("fill", field, "{name}"),
    )


@pytest.mark.parametrize(
    ("locator", "target"),
    [
        ('get_by_text("Save", exact=True)', Target("button", "Save", exact=True)),
        ('get_by_test_id("save")', Target("button", hint='[data-testid="save"]')),
        ('frame_locator("#pay").get_by_text("Pay")', Target("button", "Pay", in_frame=True)),
        (
            'locator("#pay").content_frame.locator("#go")',
            Target("button", hint="#go", in_frame=True),
        ),
        (
            'locator("div").filter(has_text=re.compile(r"^Menu$"))',
            Target("button", "Menu", hint="div", role=""),
        ),
        (
            'get_by_test_id("row").get_by_text("Go")',
            Target("button", "Go", hint=':is([data-testid="row"]) *'),
        ),
        (
            'get_by_role("row", name="Ann").get_by_text("Go")',
            Target("button", "Go", anchors=(Anchor("row", "Ann", loose=True),)),
        ),
        (
            'get_by_role("dialog", name="Sure?").get_by_text("Go")',
            Target("button", "Go", anchors=(Anchor("dialog", "Sure?", loose=True),)),
        ),
    ],
)
def test_a_locator_becomes_a_description(locator, target):
    assert read(f"page.{locator}.click()")[0].target == target


def test_a_popup_is_followed_and_going_back_to_the_first_page_switches_tab():
    actions = read(
        "with page.expect_popup() as page1_info:\n"
        '    page.get_by_text("Help").click()\n'
        "page1 = page1_info.value\n"
        'page1.get_by_text("Agree").click()\n'
        'page.get_by_text("Next").click()\n'
    )
    assert [(a.verb, a.argument, a.outcome.tab) for a in actions] == [
        ("click", None, "opened"),
        ("click", None, None),
        ("switch_tab", "0", None),
        ("click", None, None),
    ]


def test_a_text_that_is_expected_is_looked_for_in_what_holds_it():
    (action,) = read(
        'expect(page.get_by_role("table").get_by_text("Ann", exact=True)).to_be_hidden()'
    )
    assert (action.target.kind, action.condition) == (
        "table",
        Condition("shows", "Ann", absent=True),
    )


@pytest.mark.parametrize(
    ("value", "literal", "template"),
    [
        ("Ann", "Dear Ann, not Anna", "Dear {x}, not Anna"),
        ("5", "5 of 15, not 5.50", "{x} of 15, not 5.50"),
        ("2027-03-04", "04/03/2027", "{x|date:%d/%m/%Y}"),
        ("Ann Lee", "ANN LEE {y}", "{x|upper} {{y}}"),
        ("山田", "山田さん", "{x}さん"),
    ],
)
def test_a_value_becomes_a_reference_where_it_stands_as_whole_words(value, literal, template):
    assert (
        read(f'page.get_by_label("A").fill({literal!r})', "Do {x}", x=value)[0].argument == template
    )


def test_the_user_admin_with_the_password_admin_is_told_from_both_and_from_the_path():
    code = 'page.goto("/admin/?q=admin")\npage.get_by_label("User").fill("admin")\n'
    code += 'page.get_by_label("Password").fill("admin")'
    actions = read(code, "Sign in as {user} with {password}", user="admin", password="admin")
    assert [a.argument for a in actions] == ["/admin/?q={user|query}", "{user}", "{password}"]


def test_a_value_names_a_row_before_it_is_typed_too():
    code = 'page.get_by_role("link", name="Ann").click()\npage.get_by_label("Sure?").fill("Ann")'
    assert read(code, "Delete {name}", name="Ann")[0].target.name == "{name}"


def test_a_button_that_is_named_like_what_was_typed_is_not_guessed_at():
    with pytest.raises(authoring.SnippetError, match=r"line 2.*perhaps by chance"):
        read(f'page.get_by_label("Note").fill("Save")\n{SAVE}', "Note {text}", text="Save")


def test_a_value_in_a_rows_name_picks_the_row_by_a_whole_cell():
    code = 'page.get_by_role("row", name="Ann Lee ann@x.test Delete").get_by_text("Delete").click()'
    (action,) = read(code, "Delete {name}", name="Ann Lee")
    assert action.target.anchors == (Anchor("row", "{name}"),)


def test_values_in_the_steps_text_become_placeholders_and_secrets_stay_out():
    code = 'page.get_by_label("User").fill("ada")\npage.get_by_label("Key").fill("s3cr3t!")'
    values = {"user": "ada", "key": Secret("s3cr3t!")}
    (draft,) = authoring.read_snippet(code, "Sign in as ada with s3cr3t!", values=values).drafts
    assert draft.key.text == "Sign in as {user} with {key}"
    assert "s3cr3t" not in repr(draft)
    assert "secret is in clear" in str(
        authoring.read_snippet(code, "Sign in as ada", values=values)
    )


def test_equal_values_are_refused_since_either_could_be_meant():
    with pytest.raises(UsageError, match="a or b in more than one way"):
        read('page.get_by_label("A").fill("1")', "Do {a} {b}", a="1", b="1")


@pytest.mark.parametrize(
    ("step", "code", "cause"),
    [
        ("Add {name}", 'page.get_by_label("A").fill("Ann")', "{name} is not used"),
        ("Add {name}", 'page.get_by_label("A").fill("{name}")', "make this an f-string"),
        (
            "Edit {name}",
            'page.goto("/users/42")\npage.get_by_label("A").fill(name)',
            "42 looks like a recorded id",
        ),
        ("check: It is saved", SAVE, "a check only looks"),
        ("capture: The total", SAVE, "exactly one answer"),
        ("Do it", "pass", "there is no action"),
    ],
)
def test_a_step_that_its_code_does_not_do_is_refused(step, code, cause):
    validation = authoring.read_snippet(code, step)
    assert (validation.ok, cause in str(validation)) == (False, True), str(validation)


def test_a_script_with_a_faulty_step_saves_none_of_its_steps():
    store = MemoryStore()
    with pytest.raises(authoring.SnippetError, match="line 3"):
        authoring.author(store, f"# do: Save\n{SAVE}\n# do: Add {{name}}\n{SAVE}")
    assert list(store.list()) == []
