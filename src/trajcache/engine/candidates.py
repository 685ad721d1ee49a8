"""Making a trajectory of what was done, with the pins that rules 7 and 8 call for."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve

from trajcache.core import templates
from trajcache.core.actions import Action, Anchor, names_in
from trajcache.core.playbook import Place, Recording, Trajectory, ValuePin, digest
from trajcache.core.secrets import Value
from trajcache.core.templates import Placeholder
from trajcache.engine.context import StepContext


def _without_near(action: Action, is_needless: object = None) -> Action:
    if not action.target:
        return action
    anchors = tuple(
        a
        for a in action.target.anchors
        if a.part != "near" or (callable(is_needless) and not is_needless(a))
    )
    return evolve(action, target=evolve(action.target, anchors=anchors))


def _without_chance_anchors(actions: Sequence[Action], names: Sequence[str]) -> list[Action]:
    """Text somewhere on the page anchors an action only if the step has no other use for it."""
    bare = [_without_near(action) for action in actions]
    used = names_in(bare)
    said = " ".join(text for action in bare for text in action.deciding_texts).casefold()

    def is_needless(anchor: Anchor) -> bool:
        values = templates.names(anchor.text)
        literals = [name.casefold() for name in names if name.casefold() in anchor.text.casefold()]
        return all(name in used for name in values) and all(name in said for name in literals)

    return [_without_near(action, is_needless) for action in actions]


def _with_reads_resolved(
    actions: Sequence[Action], kind: str, read: dict[str, str]
) -> list[Action]:
    """A read that is never used was relied on. In a capture, the last read is the answer."""
    used = names_in(actions)
    last = max((i for i, action in enumerate(actions) if action.verb == "read"), default=-1)
    kept = []
    for index, action in enumerate(actions):
        if action.verb == "read" and kind == "capture" and index == last:
            kept.append(evolve(action, into=None))
        elif action.verb != "read" or action.into in used or action.into not in read:
            kept.append(action)
        elif kind != "capture":
            kept.append(
                evolve(
                    action, verb="depends_on", argument=None, into=None, text_pin=read[action.into]
                )
            )
    return kept


def _with_lasting_outcomes(actions: Sequence[Action]) -> list[Action]:
    """A value that shows up along the way is a suggestion or a preview, and may not next time."""
    return [
        action
        if action.outcome.writes or index == len(actions) - 1
        else evolve(action, outcome=evolve(action.outcome, shows=(), hides=()))
        for index, action in enumerate(actions)
    ]


def _with_paths_opened(actions: Sequence[Action], used: set[str]) -> list[Action]:
    """A value that is typed or matched may be in a path by chance, or be respelled there."""

    def opened(path: str) -> str:
        parts = templates.parse(path)
        return templates.join(
            Placeholder("*") if isinstance(p, Placeholder) and p.name in used else p for p in parts
        )

    def with_paths(action: Action) -> Action:
        outcome, snapshot = action.outcome, action.pre_check_snapshot
        writes = tuple(evolve(write, path=opened(write.path)) for write in outcome.writes)
        outcome = evolve(
            outcome,
            path=outcome.path and opened(outcome.path),
            writes=writes,
            streams=tuple(map(opened, outcome.streams)),
        )
        return evolve(
            action,
            outcome=outcome,
            pre_check_snapshot=snapshot
            and evolve(
                snapshot, url=opened(snapshot.url), streams=tuple(map(opened, snapshot.streams))
            ),
        )

    return list(map(with_paths, actions))


def _used_by_chance(
    actions: Sequence[Action], values: Mapping[str, Value], known: Sequence[Trajectory]
) -> set[str]:
    """Small numbers that are typed, and typed again or seen in a name, perhaps by chance.

    An earlier recording that used another number in the very same places settles it.
    """

    def places(each: Sequence[Action]) -> list[tuple[str, str]]:
        return [(a.argument or "", a.target.name if a.target else "") for a in each]

    here = places(actions)
    alike = [t for t in known if places(t.actions) == here]
    doubted = set()
    for name, value in values.items():
        if isinstance(value, str) and value.isdigit() and len(value) < 3:
            typed, named = (
                sum(name in templates.names(place[i]) for place in here) for i in (0, 1)
            )
            settled = any(
                p.name == name and p.digest != digest(value) for t in alike for p in t.pins
            )
            if typed and typed + named > 1 and not settled:
                doubted.add(name)
    return doubted


def candidate(
    context: StepContext,
    actions: Sequence[Action],
    recording: Recording,
    *,
    read: dict[str, str],
    pinned: Iterable[str],
    known: Sequence[Trajectory],
) -> Trajectory:
    """``read`` has the pin of each text read, by name, and ``pinned`` the values known to be in
    doubt.
    """
    actions = _with_reads_resolved(actions, context.kind, read)
    actions = _with_lasting_outcomes(_without_chance_anchors(actions, context.sources.names))
    used = names_in(actions)
    actions = _with_paths_opened(actions, used)
    start = actions[0].pre_check_snapshot
    used |= set(templates.names(start.url if start and actions[0].verb != "goto" else ""))
    doubted = (set(context.given) - used) | set(pinned) | context.sources.ambiguous
    values = context.values
    doubted |= _used_by_chance(actions, values, known)
    pins = tuple(
        ValuePin(name, digest(value))
        for name in sorted(doubted)
        if isinstance(value := values.get(name), str)
        and (name in context.given or name in context.inherited)
    )
    first = actions[0]
    if first.verb == "judge":
        return Trajectory((Action("judge"),), recording=recording)
    anywhere = first.verb == "goto" or (
        len(actions) == 1 and first.condition and first.condition.test == "url"
    )
    path = first.pre_check_snapshot.url if first.pre_check_snapshot and not anywhere else None
    dialog = (
        next((a.text for a in first.target.anchors if a.part == "dialog"), None)
        if first.target
        else None
    )
    return Trajectory(
        tuple(actions),
        Place(path or None, dialog),
        pins,
        recording,
        negative=not context.step.verify_outcome,
    )
