"""A seeded generator of pages, and of changes to them whose right answer is known.

A scene is an app's data and a way to draw it. A change edits either, and the scene then works out
from its data alone what is right. So changes can be combined freely.
"""

from collections.abc import Iterator
from copy import deepcopy
from random import Random

from attrs import frozen

from tests.matching.scenes.details import Details
from tests.matching.scenes.dialogs import Dialog
from tests.matching.scenes.forms import Form
from tests.matching.scenes.records import Records
from tests.matching.stage import Lesson, verdict

_SCENES = (Records, Records, Form, Records, Details, Records, Dialog, Records, Form, Details)
CASES_PER_SCENE = 5


@frozen
class Case:
    """``right`` is the only result allowed, or None. A ``harmless`` case must not miss."""

    changes: tuple[str, ...]
    html: str
    values: dict
    right: object
    harmless: bool


@frozen
class Trial:
    about: str
    html: str
    lesson: Lesson
    cases: tuple[Case, ...]


def _case(scene, random, *, harmful):
    scene = deepcopy(scene)
    harmless = scene.harmless_changes()
    changes = random.sample(harmless, min(len(harmless), random.choice((1, 1, 2, 3)) - harmful))
    changes += random.sample(scene.harmful_changes(), harmful)
    for change in changes:
        change(random)
    names = tuple(change.__name__ for change in changes)
    return Case(names, scene.html(), scene.values(), scene.right(), not harmful)


def trial(seed):
    random = Random(seed)
    scene = _SCENES[seed % len(_SCENES)](random)
    cases = (_case(scene, random, harmful=number % 2) for number in range(CASES_PER_SCENE))
    return Trial(scene.about(), scene.html(), scene.lesson(), tuple(cases))


def run(stage, seed) -> Iterator[tuple[Case, str, str]]:
    """Each case of a seed with its verdict, and a line that says what happened."""
    made = trial(seed)
    store = stage.teach(made.html, made.lesson)
    for case in made.cases:
        replay = stage.replay(case.html, made.lesson, store, case.values)
        happened = replay.miss.found if replay.miss else replay.result
        line = f"seed {seed}, {made.about}, {' + '.join(case.changes)}: {happened}"
        yield case, verdict(replay, case.right), line
