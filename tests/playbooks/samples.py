"""Playbooks for tests: small ones by hand, and any at all by Hypothesis."""

from typing import get_args

from attrs import evolve
from hypothesis import strategies as st

from trajcache.core.actions import Kind, Part, Test, Verb
from trajcache.playbooks import (
    Action,
    Anchor,
    Condition,
    Lesson,
    NativeDialog,
    Outcome,
    Picture,
    Place,
    Playbook,
    Point,
    Recording,
    Snapshot,
    StepKey,
    Target,
    Trajectory,
    ValuePin,
    Write,
)

KEY = StepKey("do", "Add a customer called {name}")


def clicking(name, *, picture=None, proven=False, **fields):
    snapshot = Snapshot("/", screenshot=Picture.of(picture)) if picture else None
    action = Action("click", Target("button", name), pre_check_snapshot=snapshot)
    trajectory = Trajectory((action,), **fields)
    return evolve(trajectory, proof=trajectory.digest) if proven else trajectory


def teach(store, *trajectories, key=KEY):
    store.update(key, Lesson(key, trajectories).apply)


def names(playbook):
    return [trajectory.actions[0].target.name for trajectory in playbook.trajectories]


def few(strategy):
    return st.lists(strategy, max_size=2).map(tuple)


def one_of(literal):
    return st.sampled_from(get_args(literal))


text = st.text(max_size=8) | st.sampled_from(['"\\{}\n', "\ud83d", "<<<<<<< HEAD", "日本語 🙂"])
maybe_text = st.none() | text
points = st.none() | st.builds(Point, st.integers(0, 5000), st.integers(0, 5000))
targets = st.none() | st.builds(
    Target,
    one_of(Kind),
    name=text,
    anchors=few(st.builds(Anchor, one_of(Part), text, text, st.booleans())),
    in_dialog=st.none() | st.booleans(),
    position=st.none() | st.integers(0, 9),
)
data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(text, inner, max_size=2),
    max_leaves=4,
)
actions = st.builds(
    Action,
    one_of(Verb),
    target=targets,
    argument=maybe_text,
    arguments=st.dictionaries(text, data, max_size=2),
    to_point=points,
    condition=st.none() | st.builds(Condition, one_of(Test), text, st.booleans()),
    native_dialog=st.none() | st.builds(NativeDialog, st.booleans(), maybe_text, maybe_text),
    outcome=st.builds(
        Outcome, maybe_text, few(st.builds(Write, text, text, st.integers(2, 4))), shows=few(text)
    ),
    pre_check_snapshot=st.none()
    | st.builds(
        Snapshot,
        screenshot=st.none() | st.binary(min_size=1).map(Picture.of),
        coordinates=points,
        custom_cache_detection_instructions=maybe_text,
    ),
)
trajectories = st.builds(
    Trajectory,
    few(actions),
    st.builds(Place, maybe_text, maybe_text),
    few(st.builds(ValuePin, text, text)),
    st.builds(Recording, seconds=st.floats(0, 99), cost=st.none() | st.floats(0, 9)),
    proof=maybe_text,
)
playbooks = st.builds(Playbook, st.just("do"), text, few(trajectories), few(trajectories))
