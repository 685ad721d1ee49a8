"""A trajectory as a function."""

from __future__ import annotations

import ast
from textwrap import indent

from trajcache.authoring.snippets import notes, preamble
from trajcache.authoring.snippets.write_actions import write_action
from trajcache.core.actions import Action
from trajcache.core.playbook import Trajectory
from trajcache.core.steps import StepKey

_NOT_VALUES = {"page", "int", "dialog", *preamble.NAMES}


def action_code(action: Action) -> str:
    """One action as Playwright statements, under a comment on what else its replay needs."""
    return "\n".join(notes.comment(notes.of_action(action)) + write_action(action))


def marker(key: StepKey) -> str:
    return f"# {key.kind}: " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in key.text)


def parameters(body: str) -> list[str]:
    """The names that the statements need to be given, in the order of their first use."""
    names = [node for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)]
    made = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    return list(dict.fromkeys(n.id for n in names if n.id not in made and n.id not in _NOT_VALUES))


def function(
    name: str, trajectory: Trajectory, *, with_notes: bool = True
) -> tuple[str, list[str]]:
    """A function that does the trajectory, and the parameters that it has after ``page``."""
    lines = [
        action_code(a) if with_notes else "\n".join(write_action(a)) for a in trajectory.actions
    ]
    body = "\n".join(lines) or "pass"
    given = parameters(body)
    answers = any(action.verb == "read" and not action.into for action in trajectory.actions)
    signature = ", ".join(["page: Page", *(p if p == "tools" else f"{p}: str" for p in given)])
    body += "\nreturn answer" * answers
    return (
        f"def {name}({signature}) -> {'str' if answers else 'None'}:\n{indent(body, '    ')}",
        given,
    )


def to_snippet(key: StepKey, trajectory: Trajectory) -> str:
    """The trajectory as a Python module that needs only Playwright. Its function is ``step``."""
    head = [marker(key), *notes.comment(notes.of_trajectory(trajectory))]
    return preamble.module("\n".join([*head, function("step", trajectory)[0]]))
