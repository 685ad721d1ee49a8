"""Finding a playbook without its exact key."""

import heapq
import re
from difflib import SequenceMatcher
from typing import get_args

from trajcache.core import templates
from trajcache.core.errors import UsageError
from trajcache.core.playbook import Playbook
from trajcache.core.steps import StepKey, StepKind
from trajcache.playbooks.names import file_name, words
from trajcache.playbooks.stores import StoreLike, open_store, problems, resembling

_NEAR = 0.6
_COMPARED = 300
"""Words of a step that count towards its likeness to another."""


def nearest(store: StoreLike, key: StepKey) -> str | None:
    """The text of another step of the same kind that is almost this one, if there is any.

    That is the mark of a reworded step, or of values put in with an f-string.
    """
    wanted = set(words(key.text))

    def overlap(text: str) -> float:
        found = set(words(text))
        return len(found & wanted) / (len(found | wanted) or 1)

    others = resembling(open_store(store), key)
    texts = [p.key.text for p in others if p.kind == key.kind and p.key != key and p.trajectories]
    scored = [(_likeness(text, key.text), text) for text in heapq.nlargest(20, texts, key=overlap)]
    score, best = max(scored, default=(0.0, ""))
    return best if score >= _NEAR else None


def _likeness(stored: str, asked: str) -> float:
    """From 0 to 1, and over 1 if one is the other with values in its placeholders."""
    ours, theirs = words(stored)[:_COMPARED], words(asked)[:_COMPARED]
    if min(len(ours), len(theirs)) < 3:
        # Short steps, and scripts without spaces, are compared letter by letter.
        ours, theirs = [*stored.lower()[:_COMPARED]], [*asked.lower()[:_COMPARED]]
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    ratio = matcher.ratio()
    edits = [tag for tag, *_ in matcher.get_opcodes()]
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if set(edits) == {"equal", "replace"} and edits[0] == "equal" and shared >= 2 and ratio >= 0.4:
        # The same frame around other words, however many: most likely they are values.
        ratio = max(ratio, _NEAR)
    return ratio + (_fills(stored, asked) or _fills(asked, stored))


def _fills(template: str, text: str) -> bool:
    """Whether ``text`` is the template with something in each placeholder."""
    parts = templates.parse(template)
    literals = [part for part in parts if isinstance(part, str)]
    if len(literals) == len(parts) or not words("".join(literals)):
        return False
    at = 0
    for literal in literals:
        if (at := text.find(literal, at)) < 0:
            return False
        at += len(literal)
    first, last = parts[0], parts[-1]
    return (not isinstance(first, str) or text.startswith(first)) and (
        not isinstance(last, str) or text.endswith(last)
    )


def find(store: StoreLike, query: str | StepKey) -> Playbook:
    """The one playbook that a person means, or a ``UsageError`` that lists the choices.

    ``query`` is a file's name or path, a step's text (after ``check:`` or the like, if two kinds
    share it), the step with values filled in, or a part of a name or text.
    """
    store = open_store(store)
    if isinstance(query, StepKey):
        if playbook := store.get(query):
            return playbook
        raise UsageError(f'There is no playbook for the {query.kind} step "{query.text}".')
    prefix = re.match(r"\s*(do|check|capture):", query)
    text = " ".join(query[prefix.end() if prefix else 0 :].split())
    kinds = [kind for kind in get_args(StepKind) if not prefix or kind == prefix[1]]
    matches = [p for kind in kinds if (p := store.get(StepKey(kind, text)))]
    if not matches and text:
        name = re.split(r"[/\\]", text)[-1].removesuffix(".json") + ".json"
        known = [playbook for playbook in store.list() if playbook.kind in kinds]
        matches = [p for p in known if file_name(p.key) == name]
        if not matches and (broken := [e for e in problems(store) if f"{name} " in str(e)]):
            raise broken[0]
        part = text.casefold()
        matches = (
            matches
            or [p for p in known if p.key.text.casefold() == part]
            or [p for p in known if part in p.key.text.casefold() or part in file_name(p.key)]
            or [p for p in known if _fills(p.key.text, text)]
        )
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = "".join(f"\n  {file_name(p.key)}  {p.key.text}" for p in matches[:10])
        raise UsageError(f'{len(matches)} playbooks fit "{query}". Name one by its file:{choices}')
    near = next(filter(None, (nearest(store, StepKey(k, text)) for k in kinds)), None)
    advice = f'The nearest is "{near}".' if near else "`trajcache playbooks list` shows them all."
    raise UsageError(f'No playbook fits "{query}". {advice}')
