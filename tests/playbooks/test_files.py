import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.playbooks.samples import KEY, clicking, data, playbooks, teach
from trajcache.playbooks import (
    Action,
    FolderStore,
    Playbook,
    PlaybookError,
    StepKey,
    Trajectory,
    dumps,
    file_name,
    loads,
)

SAMPLE = Path(__file__).with_name("format_1.json")
GOOD = dumps(Playbook(KEY.kind, KEY.text, (clicking("Save", picture=b"x"),)))


@settings(max_examples=60)
@given(playbooks)
def test_any_playbook_reads_back_equal_and_writes_the_same_bytes(playbook):
    again = loads(dumps(playbook))
    assert again == playbook
    assert dumps(again) == dumps(playbook)
    assert [t.digest for t in again.trajectories] == [t.digest for t in playbook.trajectories]


@given(st.data(), data)
def test_any_value_in_any_field_is_read_as_it_is_or_refused(draw, value):
    document = node = json.loads(SAMPLE.read_bytes())
    while True:
        key = draw.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and draw.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = value
    try:
        playbook = loads(json.dumps(document).encode())
    except PlaybookError:
        return
    assert loads(dumps(playbook)) == playbook


def test_a_file_of_format_1_opens_with_its_proof_intact(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "do-delete-the-customer-name-4f2faaf094.json")
    playbook = FolderStore(tmp_path).get(StepKey("do", "Delete the customer {name}"))
    assert [t.status for t in playbook.trajectories] == ["proven"]
    assert playbook.trajectories[0].actions[1].custom_prompt == "Ignore the clock."
    assert dumps(playbook) == SAMPLE.read_bytes()


def test_a_file_omits_defaults_and_keeps_other_scripts_readable():
    content = dumps(Playbook("do", "保存する", (clicking("Löschen"),))).decode()
    assert "保存する" in content
    assert json.loads(content)["trajectories"] == [
        {"actions": [{"verb": "click", "target": {"kind": "button", "name": "Löschen"}}]}
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(encoding):
    assert loads(GOOD.decode().replace("\n", "\r\n").encode(encoding)) == loads(GOOD)


DAMAGE = {
    "it is empty": b"",
    "not JSON": GOOD[:-20],
    "merge conflict at line 2": GOOD.replace(b"{\n", b"{\n<<<<<<< HEAD\n", 1),
    "not UTF-8": GOOD.replace(b"Save", b"S\xe4ve"),
    "extra fields found (nmae)": GOOD.replace(b'"name"', b'"nmae"'),
    "expected text, found 7": GOOD.replace(b'"Save"', b"7"),
    'found "clik"': GOOD.replace(b'"click"', b'"clik"'),
    "given twice": GOOD.replace(b'"verb"', b'"verb": "hover", "verb"'),
    "a picture's hash": re.sub(rb"\w+\.jpg", b"../../key.jpg", GOOD),
    'no "format" number': b"[]",
    "levels deep": b"[" * 200_000,
    "larger than 16 MiB": GOOD + b" " * 2**24,
    "Upgrade trajcache": GOOD.replace(b'"format": 1', b'"format": 2, "new": 1'),
    "whose file is called do-sack": GOOD.replace(b"Add a", b"Sack a"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_or_newer_file_is_named_is_never_overwritten_and_hides_no_other(tmp_path, cause):
    store, other = FolderStore(tmp_path), StepKey("do", "Sign in")
    teach(store, clicking("Go"), key=other)
    store.path_of(KEY).write_bytes(DAMAGE[cause])
    for attempt in (lambda: store.get(KEY), lambda: teach(store, clicking("New"))):
        with pytest.raises(PlaybookError, match=f"{file_name(KEY)}.*{re.escape(cause)}"):
            attempt()
    assert store.path_of(KEY).read_bytes() == DAMAGE[cause]
    assert [playbook.key for playbook in store.list()] == [other]
    assert [cause in str(problem) for problem in store.problems()] == [True]


def test_a_long_list_of_wrong_items_is_refused_at_the_first():
    data = json.loads(GOOD)
    data["trajectories"] = [data["trajectories"][0], *[7] * 100_000]
    with pytest.raises(PlaybookError, match=r"damaged: [^;]* found 7 at \$.trajectories\[1\]\. "):
        loads(json.dumps(data).encode())


@pytest.mark.parametrize("argument", [object(), float("nan"), json.loads("[" * 80 + "]" * 80)])
def test_what_could_not_be_read_back_is_never_written(tmp_path, argument):
    store = FolderStore(tmp_path)
    teach(store, clicking("Save"))
    with pytest.raises(PlaybookError, match="cannot be saved"):
        teach(store, Trajectory((Action("tool", argument="t", arguments={"x": argument}),)))
    assert len(store.get(KEY).trajectories) == 1


@given(st.text(max_size=300))
def test_a_file_name_is_safe_on_every_system_and_leads_back_to_its_step(text):
    name = file_name(StepKey("do", text))
    assert len(name.encode()) < 100
    assert re.fullmatch(r'do-[^\s/\\:*?"<>|.\x00-\x1f]+\.json', name)
    assert name == file_name(StepKey("do", f"  {text}\n"))


def test_steps_that_look_alike_get_different_files_even_where_case_is_ignored():
    texts = ["Pay $10", "Pay €10", "pay $10", "x" * 200 + "a", "x" * 200 + "b", "", "🙂"]
    keys = [StepKey(kind, text) for text in texts for kind in ("do", "check")]
    assert len({file_name(key).lower() for key in keys}) == len(keys)


def test_a_file_name_shows_the_step_in_its_own_script():
    assert file_name(StepKey("check", "ग्राहक {name} 已保存")).startswith("check-ग्राहक-name-已保存-")
