import re

import pytest
from attrs import evolve

from tests.support import sample_runs as samples
from tests.support.sample_runs import sample_run
from tests.viewer.samples import STEP, button, expect, link, sample_playbook
from trajcache.playbooks import FolderStore, ReadOnlyStore, set_custom_prompt
from trajcache.testing import ScriptedModel


@pytest.fixture
def playbook():
    return sample_playbook()


def prompts(playbook):
    trajectory = FolderStore("playbooks").get(playbook.key).trajectories[0]
    return [action.custom_prompt for action in trajectory.actions]


def edit_second_action(page, view, **options):
    view("/playbooks", **options)
    link(page, STEP).click()
    link(page, re.compile("custom prompt")).nth(1).click()
    return page.get_by_label("Custom prompt")


def test_a_playbook_shows_each_trajectorys_status_actions_pictures_and_code(
    page, view, playbook, project
):
    sample_playbook("Delete the customer {name}")
    (project / "playbooks" / "do-torn.json").write_text("{")
    view("/playbooks")
    expect(page.locator(".notice")).to_contain_text("do-torn.json")
    page.get_by_role("searchbox").fill("acme ADD")
    page.keyboard.press("Enter")
    expect(page.locator("tbody th")).to_have_text([STEP])
    link(page, STEP).click()

    expect(page.locator(".trajectory > summary .badge")).to_have_text(["proven", "candidate"])
    first = page.locator(".moves li").first
    expect(first).to_contain_text("Fill the field 'Name' with 'Acme'")
    expect(first.locator("pre")).to_contain_text('.fill("Acme")')
    expect(first.locator("img")).to_have_js_property("naturalWidth", 960)
    expect(button(page, "Add a custom prompt")).to_have_accessible_description(
        re.compile("by hand")
    )
    page.get_by_text("The whole trajectory").first.click()
    expect(page.locator("#code-1")).to_contain_text("from playwright.sync_api import")


def test_a_prompt_is_saved_as_typed_and_removed_by_saving_nothing(page, view, playbook):
    text = "Only the button's label matters.\n</textarea> {braces} stay."
    field = edit_second_action(page, view)
    expect(button(page, "Try on past comparisons")).to_have_accessible_description(
        re.compile("--model")
    )
    field.fill(text)
    button(page, "Save to playbook").click()
    expect(page.locator(".notice")).to_contain_text("candidate")
    expect(field).to_have_value(text)
    assert prompts(playbook) == [None, text]

    field.fill("")
    button(page, "Save to playbook").click()
    expect(page.locator(".notice")).to_have_text("Saved to the playbook.")
    assert prompts(playbook) == [None, None]


def test_saving_over_a_playbook_that_changed_is_refused_and_keeps_what_was_typed(
    page, view, playbook
):
    field = edit_second_action(page, view)
    field.fill("Mine")
    set_custom_prompt("playbooks", playbook.key, playbook.trajectories[0].digest, 2, "Theirs")
    button(page, "Save to playbook").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Not saved.*Theirs", re.S))
    expect(field).to_have_value("Mine")
    assert prompts(playbook) == [None, "Theirs"]

    button(page, "Save to playbook").click()
    expect(page.locator(".notice")).to_contain_text("Saved")
    assert prompts(playbook) == [None, "Mine"]

    field.fill("Mine again")
    FolderStore("playbooks").update(playbook.key, lambda old: evolve(old, trajectories=()))
    button(page, "Save to playbook").click()
    expect(page.get_by_role("alert")).to_contain_text("no longer has this action")
    expect(field).to_have_value("Mine again")


def test_read_only_playbooks_refuse_a_prompt_and_keep_what_was_typed(page, view, playbook):
    field = edit_second_action(page, view, playbooks=ReadOnlyStore("playbooks"))
    field.fill("Mine")
    button(page, "Save to playbook").click()
    expect(page.get_by_role("alert")).to_contain_text("read-only")
    expect(field).to_have_value("Mine")


def test_a_prompt_is_tried_once_on_each_screen_and_saves_nothing(page, view, playbook, store):
    for _ in range(3):
        sample_run(store, {"add": samples.passing})
    model = ScriptedModel(replies={"detector": "MISS: the name is wrong"}, cost=0.02)
    edit_second_action(page, view, model=model).fill("The name must be Globex.")
    button(page, "Try on past comparisons").click()
    expect(page.locator(".now")).to_have_text(["miss the model says: the name is wrong"])
    expect(page.locator("#tried")).to_have_text(
        "0 of 1 hit with this prompt · 1 model call · $0.02"
    )
    [request] = model.requests
    assert "The name must be Globex." in request.messages[0].parts[0]
    assert prompts(playbook) == [None, None]


def test_a_comparison_far_back_in_the_history_is_found_once_a_prompt_is_tried(
    page, view, playbook, store
):
    sample_run(store, {"add": samples.passing}, started=samples.STARTED.replace(year=2025))
    samples.sample_history(store, 40)
    edit_second_action(page, view, model=ScriptedModel(replies={"detector": "HIT"})).fill("Any.")
    expect(page.locator(".none")).to_have_text("Older runs are searched when you try the prompt.")
    button(page, "Try on past comparisons").click()
    expect(page.locator("#tried")).to_contain_text("1 of 1 hit")


def test_a_miss_that_no_prompt_could_change_says_why(page, view, store):
    run = sample_run(store, {"lost": samples.repaired, "judged": samples.missed})
    for test, why in (("lost", "No detector was asked"), ("judged", "no longer have this action")):
        view(f"/runs/{run.id}/tests/{test}")
        link(page, "Open the comparison").click()
        expect(page.locator(".sides img")).to_have_count(2)
        expect(button(page, "Improve cache detection")).to_have_accessible_description(
            re.compile(why)
        )
