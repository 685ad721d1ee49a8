"""Which of a trajectory's actions make no difference.

A flow's checks may not notice a lost effect, so nothing is dropped on the chance that it has none:
two clicks on "+" stay two clicks. Checks, reads, tools and writes are never dropped.
"""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from trajcache.core.actions import SETTING, Action, Outcome
from trajcache.core.playbook import Trajectory
from trajcache.playbooks.names import words

_MOVING = ("goto", "back", "reload")
_IDLE = ("hover", "scroll")
_LEAVING = re.compile(r"cancel|close|(go )?back( to .*)?")
_ACTING = frozenset(
    "accept activate apply approve archive assign bag basket buy cart clear confirm deactivate "
    "decline delete disable discard dismiss enable favorite favourite follow like logout mark out "
    "pay publish refund reject remove reset restore save select send set star submit subscribe "
    "switch toggle undo unsubscribe use vote wishlist".split()
)
"""A link with one of these words may do something, though no write request shows it."""


@frozen
class _Stop:
    """An action, with the page's address before and after it. One that is not known is ""."""

    action: Action
    before: str
    after: str

    @property
    def moves(self) -> bool:
        known = bool(self.before and self.after)
        changes = self.before != self.after if known else self.action.outcome.path is not None
        return self.action.verb in _MOVING or changes


def shortened(step: str, trajectory: Trajectory, addresses: Sequence[str] = ()) -> Trajectory:
    """The trajectory without its detours and repeats, as a candidate; itself if it has none.

    ``addresses`` are the page's URLs before each action and after the last, from one execution.
    Path patterns cannot tell a detour from turning the pages of a list, so it takes these.
    """
    known = [*addresses, *[""] * (len(trajectory.actions) + 1)]
    for at, action in enumerate(trajectory.actions[1:], 1):
        # Going back has no address, but what it undoes must have led somewhere.
        if action.verb == "back" and not known[at] and known[at - 1] == known[at + 1] != "":
            known[at] = "elsewhere"
    stops = [_Stop(a, known[at], known[at + 1]) for at, a in enumerate(trajectory.actions)]
    needed, said = set(trajectory.references), set(words(step))
    while True:
        for start, end in _needless(stops, said):
            rest = stops[:start] + stops[end:]
            # A trajectory that no longer used one of its values would do the same for all.
            if rest and set(_of(rest, trajectory).references) == needed:
                stops = rest
                break
        else:
            return trajectory if len(stops) == len(trajectory.actions) else _of(stops, trajectory)


def _of(stops: Sequence[_Stop], original: Trajectory) -> Trajectory:
    return evolve(original, actions=tuple(s.action for s in stops), proof=None, stale=None)


def _needless(stops: Sequence[_Stop], said: set[str]) -> Iterator[tuple[int, int]]:
    """Ranges of actions, each of which could go."""
    for start, stop in enumerate(stops):
        if not _is_harmless(stop.action):
            continue
        if _is_overtaken(stop, stops[start + 1 :]) or (start and _repeats(stops[start - 1], stop)):
            yield start, start + 1
        for end in _ways_back(stops, start):
            if not _is_asked_for(stops, start, end, said):
                yield start, end


def _is_harmless(action: Action) -> bool:
    outcome = action.outcome
    effects = (outcome.writes, outcome.download, outcome.tab, outcome.streams, action.native_dialog)
    verbs = (*SETTING, *_MOVING, *_IDLE, "click", "press")
    return action.verb in verbs and not any(effects) and not action.custom_prompt


def _is_overtaken(stop: _Stop, later: Sequence[_Stop]) -> bool:
    """Whether a later action does all that this one does, with nothing between that could care."""
    action, following = stop.action, later[0].action if later else None
    if following is None or stop.moves or action.outcome.dialog:
        return False
    if action.verb == "hover":
        return following.verb in ("hover", "click") and following.target == action.target
    if action.verb == "click":
        is_a_field = action.target is not None and action.target.kind == "field"
        is_quiet = action.outcome == Outcome()
        return is_a_field and is_quiet and _sets(following, action)
    if action.verb not in SETTING:
        return False
    for each in later:
        if _sets(each.action, action):
            return True
        if each.action.verb not in SETTING or each.moves or not _is_harmless(each.action):
            return False
    return False


def _sets(action: Action, other: Action) -> bool:
    """Whether ``action`` states the whole value of the other's control. A point names none."""
    target = action.target
    return action.verb in SETTING and target == other.target and not action.is_at_a_point


def _repeats(first: _Stop, second: _Stop) -> bool:
    """Whether a link is followed again from the page that it led to."""
    same = second.action.target == first.action.target and _follows_a_link(first.action)
    stays = bool(second.before) and second.before == second.after
    return same and first.moves and stays and _follows_a_link(second.action)


def _name(action: Action) -> list[str]:
    return words(action.target.name) if action.target else []


def _follows_a_link(action: Action) -> bool:
    is_a_link = action.verb == "click" and action.target and action.target.role in ("link", "tab")
    return bool(is_a_link and _name(action)) and _ACTING.isdisjoint(_name(action))


def _gives_up(action: Action) -> bool:
    if action.verb == "click":
        return _LEAVING.fullmatch(" ".join(_name(action))) is not None
    return action.verb == "back" or (action.verb, action.argument) == ("press", "Escape")


def _ways_back(stops: Sequence[_Stop], start: int) -> Iterator[int]:
    """Each end of a detour from ``start``: after it, the page is as it would be without it."""
    first = stops[start]
    if first.action.outcome.dialog == "opened" and not first.moves:
        for closing in stops[start + 1 : start + 2]:
            closes = closing.action.outcome.dialog == "closed" and not closing.moves
            if closes and _gives_up(closing.action) and _is_harmless(closing.action):
                yield start + 2
    if not first.moves:
        return
    unsaved = False
    for end, stop in enumerate(stops[start:], start + 1):
        action, later = stop.action, [each.action for each in stops[end:]]
        if not _is_harmless(action):
            return
        if action.verb in SETTING and not stop.moves:
            unsaved = True
        elif stop.moves and _gives_up(action):
            unsaved = False
        elif action.verb not in _IDLE and (unsaved or not _only_navigates(stop, first)):
            return
        if unsaved or any(each.verb == "back" for each in later):
            continue
        is_back = end - start > 1 and bool(first.before) and stop.after == first.before
        is_left = bool(later) and later[0].verb == "goto" and _starts_anywhere(later[0])
        if (is_left or is_back) and _leaves_no_input(stops[:start], later):
            yield end


def _only_navigates(stop: _Stop, first: _Stop) -> bool:
    """An address may do anything, unless it is that of the page on which the detour began."""
    if stop.action.verb == "goto":
        return bool(first.before) and stop.after == first.before
    return stop.moves and _follows_a_link(stop.action)


def _starts_anywhere(goto: Action) -> bool:
    return re.match(r"/|https?://", goto.argument or "") is not None


def _leaves_no_input(earlier: Sequence[_Stop], later: Sequence[Action]) -> bool:
    """Leaving a page may send its form or empty it, so all that was put in must be put in again."""
    for stop in reversed(earlier):
        if stop.moves:
            break
        if stop.action.verb not in _IDLE and not any(_sets(each, stop.action) for each in later):
            return False
    return True


def _is_asked_for(stops: Sequence[_Stop], start: int, end: int, said: set[str]) -> bool:
    """Whether the step names a place on the way, which the rest would not visit."""
    kept = [stop.action.target for stop in (*stops[:start], *stops[end:])]
    home = stops[start].before
    way = (
        stop.action for stop in stops[start:end] if not (home and stop.after == home != stop.before)
    )
    return any(_name(a) and set(_name(a)) <= said and a.target not in kept for a in way)
