"""A trajectory as a function."""

import ast
from textwrap import indent

from trajcache.authoring.problems import SnippetError
from trajcache.authoring.snippets import notes, preamble
from trajcache.authoring.snippets.read_steps import read_sections
from trajcache.authoring.snippets.texts import one_line
from trajcache.authoring.snippets.write_actions import write_action, write_stand_in
from trajcache.core.actions import Action
from trajcache.core.playbook import Trajectory
from trajcache.core.steps import StepKey

_NOT_VALUES = {"page", "int", "dialog", *preamble.NAMES}


def action_code(action: Action) -> str:
    """One action as Playwright statements, under a comment on what else its replay needs."""
    lines = write_action(action)
    # Whatever is shown must read back, or its neighbours could not be edited either.
    try:
        reads_back = len(read_sections("\n".join(lines))[0].actions) == 1
    except SnippetError:
        reads_back = False
    lines = lines if reads_back else [write_stand_in(action)]
    return "\n".join(notes.comment(notes.of_action(action)) + lines)


def marker(key: StepKey) -> str:
    return f"# {key.kind}: {one_line(key.text)}"


def _parameters(body: str) -> list[str]:
    """The names that the statements need to be given, in the order of their first use."""
    names = [node for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)]
    made = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    needed = dict.fromkeys(n.id for n in names if n.id not in made and n.id not in _NOT_VALUES)
    return [name if name == "tools" else f"{name}: str" for name in needed]


def to_snippet(key: StepKey, trajectory: Trajectory) -> str:
    """The trajectory as a Python module that needs only Playwright. Its function is ``step``."""
    answers = any(action.verb == "read" and not action.into for action in trajectory.actions)
    body = "\n".join(map(action_code, trajectory.actions)) or "pass"
    signature = ", ".join(["page: Page", *_parameters(body)])
    lines = [
        marker(key),
        *notes.comment(notes.of_trajectory(trajectory)),
        f"def step({signature}) -> {'str' if answers else 'None'}:",
        indent(body + "\nreturn answer" * answers, "    "),
    ]
    return preamble.module("\n".join(lines))
