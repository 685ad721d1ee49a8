"""An edit, laid over the trajectory that was shown.

Code says less than a recording holds. So the shown code is read back too, and only what differs
between the two readings is taken from the edit.
"""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import attrs
from attrs import evolve

from trajcache.authoring.snippets import notes
from trajcache.authoring.snippets.read_checks import ORIGIN
from trajcache.authoring.snippets.read_steps import Written, read_sections
from trajcache.authoring.snippets.write_steps import to_snippet
from trajcache.core.actions import Action, Target
from trajcache.core.playbook import Trajectory
from trajcache.core.steps import StepKey

_IDENTITY = ("kind", "name", "role", "hint")
_REACH = 20
"""How many places a changed action may be from the one that it was made from."""


def merge(
    key: StepKey, old: Trajectory, edited: Sequence[Written]
) -> list[tuple[Action, Action | None]]:
    """Each action of the edit, with the old action that it is or was made from."""
    shown = [written.action for written in read_sections(to_snippet(key, old))[0].actions]
    sources = _sources(shown, [written.action for written in edited])
    merged: list[tuple[Action, Action | None]] = []
    for at, written in enumerate(edited):
        if at not in sources:
            merged.append((written.action, None))
            continue
        before = old.actions[sources[at]]
        kept = notes.as_left(before, notes.of_action(before), written.comments)
        if kept.verb == "depends_on" and before.text_pin and not kept.text_pin:
            merged.append((written.action, before))
        else:
            merged.append((_action(kept, shown[sources[at]], written.action), before))
    return merged


def _sources(shown: list[Action], edited: list[Action]) -> dict[int, int]:
    """For each edited action, the shown one that it stands for: the same, moved, or changed."""
    numbers: dict[Action, int] = {}
    old, new = ([numbers.setdefault(a, len(numbers)) for a in each] for each in (shown, edited))
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    sources = {
        j + n: i + n for tag, i, end, j, _ in opcodes if tag == "equal" for n in range(end - i)
    }
    free = set(range(len(old))) - set(sources.values())
    moved = defaultdict(list)
    for i in sorted(free, reverse=True):
        moved[old[i]].append(i)
    for j, number in enumerate(new):
        if j not in sources and moved[number]:
            sources[j] = moved[number].pop()
            free.remove(sources[j])
    for _, start, end, first, last in (opcode for opcode in opcodes if opcode[0] == "replace"):
        shift = start - first
        scored = [
            (-likeness, abs(i - j - shift), i, j)
            for j in range(first, last)
            if j not in sources
            for i in range(max(start, j + shift - _REACH), min(end, j + shift + _REACH))
            if i in free and (likeness := _likeness(shown[i], edited[j]))
        ]
        for *_, i, j in sorted(scored):
            if i in free and j not in sources:
                sources[j] = i
                free.remove(i)
    return sources


def _likeness(one: Action, other: Action) -> int:
    if one.verb != other.verb or one.verb == "judge":
        return 0
    parts = ("argument", "outcome", "condition", "native_dialog", "into")
    return (
        1
        + 3 * (one.target == other.target)
        + sum(getattr(one, p) == getattr(other, p) for p in parts)
    )


def _changes(shown: Any, edited: Any) -> dict[str, Any]:
    names = (field.name for field in attrs.fields(type(shown)))
    return {n: getattr(edited, n) for n in names if getattr(edited, n) != getattr(shown, n)}


def _action(old: Action, shown: Action, edited: Action) -> Action:
    if edited == shown:
        return old
    changes = _changes(shown, edited)
    for name in changes.keys() & {"target", "to"}:
        changes[name] = _target(getattr(old, name), getattr(shown, name), getattr(edited, name))
    origin = ORIGIN.match(old.argument or "") if old.verb == "goto" else None
    if origin and (shown.argument or "")[:1] == changes.get("argument", "")[:1] == "/":
        changes["argument"] = origin[0] + changes["argument"]
    if "outcome" in changes:
        changes["outcome"] = evolve(old.outcome, **_changes(shown.outcome, edited.outcome))
    # A point means nothing without its picture. Anything else is now as good as written by hand.
    if not (old.is_at_a_point and "target" not in changes):
        changes.setdefault("pre_check_snapshot", None)
    return evolve(old, **changes)


def _target(old: Target | None, shown: Target | None, edited: Target | None) -> Target | None:
    if not (old and shown and edited) or "point" in (old.kind, edited.kind):
        return edited
    changes = _changes(shown, edited)
    if "anchors" in changes:
        recorded = {(anchor.part, anchor.text): anchor for anchor in old.anchors}
        unwritten = tuple(a for a in old.anchors if a.part in ("frame", "column"))
        changes["anchors"] = unwritten + tuple(
            recorded.get((a.part, a.text), a) if a in shown.anchors else a for a in edited.anchors
        )
    if changes.keys() & _IDENTITY:
        changes |= {name: getattr(edited, name) for name in ("name", "role", "hint", "exact")}
        changes |= {"icon": "", "plain": False}
        if old.within.startswith("("):
            changes["within"] = ""
        changes["in_dialog"] = True if old.in_dialog and not edited.hint else None
        if changes["in_dialog"]:
            changes["plain"] = old.plain and not edited.role
    return evolve(old, **changes)
