from typing import get_args
from unittest.mock import MagicMock

from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.playbooks.samples import few, one_of
from trajcache import authoring
from trajcache.core import actions as vocabulary
from trajcache.core import templates
from trajcache.core.templates import Placeholder
from trajcache.playbooks import (
    Action,
    Anchor,
    Condition,
    MemoryStore,
    NativeDialog,
    Outcome,
    Picture,
    Place,
    Playbook,
    Point,
    Snapshot,
    StepKey,
    Target,
    Trajectory,
    ValuePin,
    Write,
)

KEY = StepKey("do", "Do it")
VALUES = {
    "name": "Ann O'Lee",
    "class": "a/b c",
    "page": " 7 ",
    "macro_x": "ß",
    "x²": "{name}",
    "@unique": "k3j2",
    "^número": "12",
    "_": "\\",
}
FORMATTED = [
    Placeholder("name", spec) for spec in ("upper", "slug", "url", "query", "trim", "digits")
]
FORMATTED += [Placeholder("^número", "number:1,234.00"), Placeholder("day", "date:%-d/%m/%Y")]

literal = st.text(min_size=1, max_size=6) | st.sampled_from(
    ['"', "\\", "{x}", "a\nb", "*", "$^.(", "# do: x", "\ud83d"]
)
reference = st.sampled_from([*map(Placeholder, VALUES), *FORMATTED])
typed = st.lists(literal | reference, max_size=3).map(templates.join)
wild = st.sampled_from([Placeholder("*"), Placeholder("#"), Placeholder("$TOKEN")])
matched = (
    st.lists(literal | reference | wild, min_size=1, max_size=3)
    .map(templates.join)
    .filter(str.strip)
)
hints = st.sampled_from(
    [
        "",
        "",
        "#total",
        "li.card",
        'a[data-testid="x"]',
        "div > span",
        r"#a\:b",
        'input[name="a>>b"]',
    ]
)
targets = st.builds(
    Target,
    one_of(vocabulary.Kind),
    name=st.just("") | matched,
    icon=st.sampled_from(["", "", "use:trash", "font:delete", "class:fa-x", "svg:1x", "img:a.png"]),
    anchors=few(st.builds(Anchor, one_of(vocabulary.Part), matched, loose=st.booleans())),
    within=st.sampled_from(["", "(nav)"]) | matched,
    in_dialog=st.none() | st.booleans(),
    in_frame=st.booleans(),
    hint=hints,
    row_hint=hints,
    among=st.sampled_from(["", "0123"]),
    position=st.none() | st.integers(0, 3),
    role=st.sampled_from(["", "link", "textbox", "row", "combobox", "label", "presentation"]),
)
points = st.builds(Point, st.integers(0, 999), st.integers(0, 999))
recorded = st.builds(
    Action,
    one_of(vocabulary.Verb),
    target=st.none() | targets,
    argument=st.none()
    | typed
    | st.sampled_from(["on", "/a/{name}", "0,-300", "1", "No {*} of {#}"]),
    arguments=st.dictionaries(literal, typed | st.integers() | st.lists(st.none()), max_size=2),
    to=st.none() | targets,
    to_point=st.none() | points,
    condition=st.none()
    | st.builds(
        Condition,
        one_of(vocabulary.Test),
        matched | st.sampled_from(["3", *get_args(vocabulary.State)]),
        st.booleans(),
    ),
    into=st.sampled_from([None, "read1"]),
    keys=st.booleans(),
    native_dialog=st.none()
    | st.builds(NativeDialog, st.booleans(), st.none() | matched, st.none() | typed),
    text_pin=st.sampled_from(["", "abc"]),
    page_pin=st.sampled_from(["", "abc"]),
    outcome=st.builds(
        Outcome,
        st.none() | matched,
        few(st.builds(Write, st.just("POST"), matched, st.integers(2, 4))),
        tab=st.sampled_from([None, None, "opened", "closed"]),
        download=st.booleans(),
        shows=few(matched),
    ),
    pre_check_snapshot=st.builds(
        Snapshot, screenshot=st.just(Picture.of(b"x")), coordinates=points
    ),
)
trajectories = st.builds(
    Trajectory,
    st.lists(recorded, min_size=1, max_size=3).map(tuple),
    st.builds(Place, st.none() | matched),
    few(st.builds(ValuePin, st.sampled_from(list(VALUES)), st.just("abc"))),
)


def shown(trajectory):
    store = MemoryStore([Playbook(KEY.kind, KEY.text, (trajectory,))])
    return store, authoring.show(store, KEY)


@settings(max_examples=60)
@given(trajectories)
def test_any_recording_is_shown_as_python_and_comes_back_whole_around_a_new_action(trajectory):
    store, code = shown(trajectory)
    compile(code, "snippet", "exec")
    head, colon, body = code.partition(":\n    ")
    validation = authoring.validate(store, f"{head}{colon}page.go_back(timeout=1)\n    {body}")
    assert validation.drafts, f"{validation}\n{code}"
    first, *rest = validation.drafts[0].trajectory.actions
    if trajectory.actions[0].verb != "back":
        assert first == Action("back")
        assert evolve(validation.drafts[0].trajectory, actions=tuple(rest)) == trajectory


@given(typed)
def test_a_text_means_the_same_in_the_snippet_as_in_the_playbook(template):
    action = Action("fill", Target("field", "Name", role="textbox"), template)
    code = authoring.to_snippet(KEY, Trajectory((action,)))
    assert authoring.read_snippet(code).drafts[0].trajectory.actions == (action,)
    values = VALUES | {"day": "2027-03-04"}
    module, page = {}, MagicMock()
    exec(code, module)
    module["step"](page, *(values[name] for name in templates.names(template)))
    page.get_by_role().fill.assert_called_once_with(templates.render(template, values))


words = st.lists(literal | reference, min_size=1, max_size=2).map(templates.join).filter(str.strip)
by_hand = st.builds(
    lambda role, name, exact, rows, framed: Target(
        "button",
        name,
        anchors=rows,
        row_hint="li.card" * bool(rows),
        in_frame=framed,
        exact=exact,
        role=role,
    ),
    st.sampled_from(["button", "link", "title", ""]),
    words,
    st.booleans(),
    few(st.builds(Anchor, st.just("row"), words, loose=st.booleans())),
    st.booleans(),
)


@given(
    st.lists(
        st.builds(
            Action, st.sampled_from(["click", "hover", "right_click", "double_click"]), by_hand
        ),
        min_size=1,
        max_size=3,
    )
)
def test_what_was_written_by_hand_comes_back_from_its_code_alone(actions):
    code = authoring.to_snippet(KEY, Trajectory(tuple(actions)))
    assert authoring.read_snippet(code).drafts[0].trajectory.actions == tuple(actions)


@given(trajectories, st.data())
@settings(max_examples=30)
def test_a_mangled_snippet_is_read_or_refused_with_a_line_and_never_crashes(trajectory, data):
    code = authoring.to_snippet(KEY, trajectory)
    at = data.draw(st.integers(0, len(code.partition("\n\n\ndef ")[0])))
    scrap = data.draw(
        st.sampled_from(["", "x", "()", ".first", ", 1", "[0]", "*", "\n", "\0", "-"])
    )
    mangled = code[:at] + scrap + code[at + data.draw(st.integers(0, 8)) :]
    problems = authoring.read_snippet(f"# do: Other\n{mangled}").problems
    assert all(1 <= problem.line <= mangled.count("\n") + 2 for problem in problems)


def test_a_value_whose_name_is_half_a_surrogate_pair_still_gives_python():
    read = Action("read", Target("text", "Total"), into="\ud800")
    assert "value_0eda080 = " in authoring.to_snippet(KEY, Trajectory((read,)))
