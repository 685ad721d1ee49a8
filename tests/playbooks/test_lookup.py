import pytest

from tests.playbooks.samples import KEY, clicking, teach
from trajcache.core.errors import UsageError
from trajcache.playbooks import (
    FolderStore,
    MemoryStore,
    PlaybookConflict,
    PlaybookError,
    ReadOnlyStore,
    StepKey,
    file_name,
    find,
    nearest,
    set_custom_prompt,
)

STEPS = [
    KEY.text,
    "Delete the order 1041 of Ann Lee",
    "Sign in",
    "Sign in as admin",
    "顧客を追加する",
]


@pytest.fixture(params=["folder", "memory"])
def store(request, tmp_path):
    store = FolderStore(tmp_path) if request.param == "folder" else MemoryStore()
    for text in STEPS:
        teach(store, clicking("Go"), key=StepKey("do", text))
    return store


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Add a customer called The Very Long Trading Company of Old Amsterdam", KEY.text),
        ("Delete the order 2077 of Bob Ray", STEPS[1]),
        ("Delete the order {number} of {customer}", STEPS[1]),
        ("Add a client called {name}", KEY.text),
        ("顧客を追加します", STEPS[4]),
        ("Download the yearly report", None),
        ("Delete everything", None),
        (KEY.text, None),
    ],
)
def test_the_nearest_playbook_is_one_that_differs_by_a_value_or_a_word(store, asked, answer):
    assert nearest(store, StepKey("do", asked)) == answer


@pytest.mark.parametrize(
    "query",
    [
        KEY.text,
        f"do: {KEY.text}",
        file_name(KEY),
        f"playbooks/{file_name(KEY)}",
        file_name(KEY)[-15:-5],
        "a CUSTOMER",
        "Add a customer called Ann",
    ],
)
def test_a_playbook_is_found_by_what_a_person_types(store, query):
    assert find(store, query).key == KEY


def test_an_exact_step_wins_and_an_ambiguous_part_lists_the_choices(store):
    assert find(store, "sign in").step == "Sign in"
    with pytest.raises(UsageError, match=r"(?s)2 playbooks.*do-sign-in-as-admin"):
        find(store, "sign")
    with pytest.raises(UsageError, match="The nearest is"):
        find(store, "Add a client called {name}")


def test_asking_for_a_damaged_file_says_what_is_wrong_with_it(tmp_path):
    FolderStore(tmp_path).path_of(KEY).write_text("{")
    with pytest.raises(PlaybookError, match="not JSON"):
        find(tmp_path, file_name(KEY))


def test_a_custom_prompt_is_saved_needs_a_new_proof_and_can_be_removed(tmp_path):
    store, old = FolderStore(tmp_path), clicking("Save", picture=b"pixels", proven=True)
    teach(store, old)
    new = set_custom_prompt(store, KEY, old.digest, 1, "Ignore the clock.")
    assert (store.get(KEY).trajectories, new.status) == ((new,), "candidate")
    assert '"custom_cache_detection_instructions": "Ignore' in store.path_of(KEY).read_text()
    with pytest.raises(PlaybookConflict, match="in the meantime"):
        set_custom_prompt(store, KEY, old.digest, 1, "A second editor's")
    assert set_custom_prompt(store, KEY, new.digest, 1, " ") == old


def test_a_custom_prompt_that_cannot_work_or_be_kept_is_refused_with_the_reason():
    store, by_hand = MemoryStore(), clicking("Save")
    teach(store, by_hand)
    with pytest.raises(UsageError, match="written by hand"):
        set_custom_prompt(store, KEY, by_hand.digest, 1, "Ignore the clock.")
    with pytest.raises(UsageError, match="no action 0"):
        set_custom_prompt(store, KEY, by_hand.digest, 0, "Ignore the clock.")
    with pytest.raises(PlaybookError, match="read-only"):
        set_custom_prompt(ReadOnlyStore(store), KEY, by_hand.digest, 1, "Ignore the clock.")
