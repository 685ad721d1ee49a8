"""Showing a playbook as code, and saving that code back."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from trajcache.authoring.drafts import Validation, Values, as_values, draft
from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.snippets.read_steps import Section, read_sections
from trajcache.authoring.snippets.write_steps import marker, to_snippet
from trajcache.core.errors import UsageError
from trajcache.core.playbook import Playbook, Trajectory, digest
from trajcache.core.steps import StepKey
from trajcache.playbooks import PlaybookConflict, StoreLike, find, revise

if TYPE_CHECKING:
    from trajcache.runs import Run

_ORIGIN = re.compile(r"^trajectory ([0-9a-f]{16}), revision ([0-9a-f]{8})\b", re.MULTILINE)


def choose(playbook: Playbook, trajectory: int | str | None = None) -> Trajectory:
    """A trajectory by its number from 1 or the start of its digest; else the newest not stale."""
    known = playbook.trajectories
    if trajectory is None:
        found = sorted(known, key=lambda each: each.status == "stale")[:1]
    else:
        wanted = str(trajectory)
        found = [each for number, each in enumerate(known, 1) if str(number) == wanted]
        found = found or [
            each for each in known if len(wanted) > 3 and each.digest.startswith(wanted)
        ]
    if len(found) != 1:
        choices = ", ".join(f"{n} ({t.status}, {t.digest})" for n, t in enumerate(known, 1))
        raise UsageError(
            f'"{playbook.step}" has no trajectory {trajectory or "yet"}. '
            + (f"Choose one of: {choices}." if known else "Author one, or run the step.")
        )
    return found[0]


def _revision(playbook: Playbook) -> str:
    """Changes when a trajectory comes, goes or is edited, but not when one is proved."""
    return digest(" ".join(sorted(each.digest for each in playbook.trajectories)))[:8]


def show(store: StoreLike, step: str | StepKey, trajectory: int | str | None = None) -> str:
    """One trajectory as a Python module that needs only Playwright, ready to edit and ``commit``.

    ``step`` is whatever ``playbooks.find`` takes.
    """
    playbook = find(store, step)
    chosen = choose(playbook, trajectory)
    origin = f"# trajectory {chosen.digest}, revision {_revision(playbook)} (keep this line)\n"
    return origin + to_snippet(playbook.key, chosen)


@frozen
class _Edit:
    playbook: Playbook
    section: Section
    shown: Trajectory | None
    """The trajectory that the code says it was made from."""

    @classmethod
    def read(cls, store: StoreLike, code: str, step: str | StepKey | None) -> _Edit:
        section, *others = read_sections(code)
        if others:
            raise SnippetError(
                [Problem(others[0].line, "an edit is of one step; for several, use author")]
            )
        if step is None and section.key is None:
            raise UsageError(
                "Name the step, or begin the code with a comment such as # do: Sign in"
            )
        playbook = find(store, step or section.key or "")
        if section.key and marker(section.key) != marker(playbook.key):
            cause = f'this is not the code of "{playbook.step}"; for a new step, use author'
            raise SnippetError([Problem(section.line, cause)])
        origin = _ORIGIN.search(section.comments)
        if origin and origin[2] != _revision(playbook):
            raise PlaybookConflict(playbook.step)
        return cls(playbook, section, choose(playbook, origin[1]) if origin else None)

    @property
    def old(self) -> Trajectory | None:
        return self.shown or (choose(self.playbook) if self.playbook.trajectories else None)

    def validated(self, values: Values) -> Validation:
        return draft(self.playbook.key, self.section, self.old, as_values(values), "refuse")

    def unchanged(self, current: Playbook | None) -> Playbook:
        if current is None or _revision(current) != _revision(self.playbook):
            raise PlaybookConflict(self.playbook.step)
        return current


def validate(
    store: StoreLike,
    code: str,
    step: str | StepKey | None = None,
    *,
    values: Values = None,
    against: Run | None = None,
) -> Validation:
    """What ``commit`` would make of the code, and each problem with its line. Nothing is saved.

    ``values`` are one run's: where one stands in the code as text, that is a problem. ``against``
    is a run in which the step missed: the edited targets are counted on the page that it kept,
    without touching the app.
    """
    try:
        edit = _Edit.read(store, code, step)
    except SnippetError as error:
        return Validation(problems=error.problems)
    if against is None:
        return edit.validated(values)
    from trajcache.authoring.evidence import Evidence

    evidence = Evidence.of(against, edit.playbook.key)
    known = evidence.values | as_values(values)
    validation = edit.validated(known)
    return validation + evidence.judge(validation.drafts[0], edit.old, known)


def commit(
    store: StoreLike, code: str, step: str | StepKey | None = None, *, values: Values = None
) -> Validation:
    """Validate an edit and save it as a candidate, beside a proven original and over any other.

    Raises ``SnippetError`` if it is not valid, and ``PlaybookConflict`` if the playbook has changed
    since ``show``. Code that changes nothing saves nothing, and gives no draft.
    """
    edit = _Edit.read(store, code, step)
    validation = edit.validated(values).accepted()
    new, old = validation.drafts[0].trajectory, edit.old
    if old and new.digest == old.digest:
        return evolve(validation, drafts=())

    def change(current: Playbook | None) -> Playbook:
        playbook = edit.unchanged(current)
        superseded = [
            t
            for t in playbook.trajectories
            if old and t.digest == old.digest and t.status != "proven"
        ]
        return evolve(
            playbook, trajectories=tuple(t for t in playbook.trajectories if t not in superseded)
        ).adding(new)

    revise(store, edit.playbook.key, change)
    return validation


def replace(
    store: StoreLike, code: str, step: str | StepKey | None = None, *, values: Values = None
) -> Validation:
    """Make the code the step's only trajectory, as a candidate. ``restore`` undoes that.

    Unlike ``commit``, this takes out proven trajectories, and may drop checks.
    """
    edit = _Edit.read(store, code, step)
    key = edit.playbook.key
    validation = draft(
        key, edit.section, edit.shown, as_values(values), "refuse", keep_checks=False
    ).accepted()
    new = evolve(validation.drafts[0].trajectory, proof=None, stale=None)

    def change(current: Playbook | None) -> Playbook:
        playbook = edit.unchanged(current)
        out = playbook.trajectories
        # A second try at a replacement does not push the proven originals out of reach.
        if not any(each.status == "proven" for each in out):
            out += tuple(each for each in playbook.replaced if each.status == "proven")
        return evolve(playbook, trajectories=(new,), replaced=out)

    revise(store, key, change)
    return validation


def restore(store: StoreLike, step: str | StepKey) -> Playbook:
    """Swap a playbook's trajectories with those that ``replace`` took out, proofs and all."""
    key = find(store, step).key

    def change(playbook: Playbook | None) -> Playbook:
        if playbook is None or not playbook.replaced:
            raise UsageError(
                f'Nothing has been replaced in "{key.text}", so there is nothing to restore.'
            )
        return evolve(playbook, trajectories=playbook.replaced, replaced=playbook.trajectories)

    return revise(store, key, change) or find(store, key)
