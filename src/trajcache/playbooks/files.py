"""The playbook file: indented JSON with a format number."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from attrs import evolve

from trajcache.core.actions import Action
from trajcache.core.errors import PlaybookError
from trajcache.core.pictures import Picture
from trajcache.core.playbook import Playbook, Trajectory

FORMAT = 1
MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64

_TOO_BIG = f"it is larger than {MAX_BYTES >> 20} MiB"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
_CONFLICT = re.compile(rb"^(<{7}|>{7})", re.MULTILINE)


def dumps(playbook: Playbook) -> bytes:
    """The file's content. Equal playbooks give equal bytes, and ``loads`` can read them."""
    from trajcache.playbooks import schema

    try:
        data = {"format": FORMAT, **schema.unstructure(playbook)}
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
        # Half a surrogate pair, which a page can hold, becomes its JSON escape.
        content = text.encode(errors="backslashreplace")
        _parse(content, "the playbook")
    except (TypeError, ValueError, RecursionError) as error:
        raise PlaybookError(f'The playbook of "{playbook.step}" cannot be saved: {error}') from None
    return content


def loads(content: bytes, name: str = "The playbook") -> Playbook:
    """The playbook in a file's content. Errors call the file ``name``. Pictures have no bytes."""
    try:
        return _parse(content, name)
    except json.JSONDecodeError as error:
        if marker := _CONFLICT.search(content):
            line = content.count(b"\n", 0, marker.start()) + 1
            raise damaged(name, f"it has an unresolved merge conflict at line {line}") from None
        raise damaged(name, f"it is not JSON ({error})" if content else "it is empty") from None
    except UnicodeDecodeError:
        raise damaged(name, "it is not UTF-8 text") from None
    except RecursionError:
        raise damaged(name, _TOO_DEEP) from None
    except ValueError as error:
        raise damaged(name, str(error)) from None


def damaged(name: str, cause: str) -> PlaybookError:
    return PlaybookError(
        f"{name} is damaged: {cause}. It has been left as it is. Correct it, restore it from "
        "version control, or delete it to have the step learned again."
    )


def _parse(content: bytes, name: str) -> Playbook:
    from trajcache.playbooks import schema

    if len(content) > MAX_BYTES:
        raise ValueError(_TOO_BIG)
    data = json.loads(content, object_pairs_hook=_object, parse_constant=_no_constant)
    version = data.pop("format", None) if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError('it has no "format" number')
    if version > FORMAT:
        raise PlaybookError(
            f"{name} has format {version}, from a newer trajcache; this one reads format {FORMAT}. "
            "It has been left as it is. Upgrade trajcache to use it."
        )
    level = [data]
    for _ in range(MAX_DEPTH):
        inner = (v for one in level for v in (one.values() if isinstance(one, dict) else one))
        level = [value for value in inner if isinstance(value, dict | list)]
    if level:
        raise ValueError(_TOO_DEEP)
    return schema.structure(data)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'the field "{twice:.60}" is given twice')
    return fields


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON number")


def pictures_of(playbook: Playbook) -> Iterator[Picture]:
    """Every picture that the playbook refers to."""
    for trajectory in (*playbook.trajectories, *playbook.replaced):
        for action in trajectory.actions:
            if action.pre_check_snapshot and action.pre_check_snapshot.screenshot:
                yield action.pre_check_snapshot.screenshot


def with_pictures(playbook: Playbook, fetch: Callable[[str], Picture]) -> Playbook:
    """The same playbook, with ``fetch(name)`` in the place of each picture."""

    def action(old: Action) -> Action:
        snapshot = old.pre_check_snapshot
        if snapshot is None or snapshot.screenshot is None:
            return old
        screenshot = fetch(snapshot.screenshot.name)
        return evolve(old, pre_check_snapshot=evolve(snapshot, screenshot=screenshot))

    def each(trajectories: tuple[Trajectory, ...]) -> tuple[Trajectory, ...]:
        return tuple(evolve(t, actions=tuple(map(action, t.actions))) for t in trajectories)

    return evolve(
        playbook, trajectories=each(playbook.trajectories), replaced=each(playbook.replaced)
    )
