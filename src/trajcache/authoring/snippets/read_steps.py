"""A whole snippet: its frame, its steps, and what is waited for around each action."""

import ast
import re
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby
from typing import Any, cast

from attrs import define, evolve, field

from trajcache.authoring.problems import Problem, SnippetError
from trajcache.authoring.snippets import frames
from trajcache.authoring.snippets.read_actions import Scope, read_action, read_answer
from trajcache.authoring.snippets.read_checks import without_origin
from trajcache.authoring.snippets.read_targets import Located
from trajcache.authoring.snippets.syntax import (
    arguments,
    constant,
    match,
    method_of,
    only_data,
    outside,
    parse,
    refusal,
)
from trajcache.authoring.snippets.texts import read_glob, read_parts, value_name
from trajcache.core.actions import Action, Condition, NativeDialog, Write
from trajcache.core.steps import StepKey, StepKind

MAX_ACTIONS = 2000
MAX_PROBLEMS = 20

_MARKER = re.compile(r"(do|check|capture):\s*(\S.*)")
_FOLLOWS: dict[str, dict[str, Any]] = {
    "popup": {"tab": "opened"},
    "page": {"tab": "opened"},
    "download": {"download": True},
}
_LOCATING = re.compile(r"get_by_\w+|locator|frame_locator|filter|nth|and_|describe")


@define
class Written:
    """An action, the line that does it, and the comments that lead up to it."""

    action: Action
    line: int
    comments: str = ""


@define
class Section:
    """The actions under one ``# do: ...`` comment, or before any, and all its comments."""

    key: StepKey | None
    line: int
    actions: list[Written] = field(factory=list)
    comments: str = ""
    start: str | None = None


def read_sections(code: str) -> list[Section]:
    """The snippet's steps. Raises ``SnippetError`` with each line that is outside the grammar."""
    tree, comments = parse(code)
    sections = [Section(None, 1)]
    for line, text in comments.items():
        if marker := _MARKER.fullmatch(text):
            sections.append(Section(StepKey.of(cast("StepKind", marker[1]), marker[2]), line))
    reader = _Reader([section.line for section in sections[1:]])
    reader.block(tree.body)
    if reader.dialog:
        reader.problems.append(Problem(reader.dialog[1], "no action follows this dialog handler"))
    if reader.problems:
        raise SnippetError(reader.problems)
    done = reader.done
    lines = [written.line for written in done]
    for at, group in groupby(comments, lambda line: bisect(reader.markers, line)):
        sections[at].comments = "".join(f"{comments[line]}\n" for line in group)
    for at, group in groupby(comments, lambda line: bisect(lines, line - 1)):
        if at < len(done):
            done[at].comments = "".join(f"{comments[line]}\n" for line in group)
    for written in done:
        sections[bisect(reader.markers, written.line)].actions.append(written)
    for at, section in enumerate(sections):
        section.start = reader.starts.get(at)
        _settle_kinds(section.actions)
    if len(sections) > 1 and not sections[0].actions:
        sections[1].comments += sections[0].comments
        del sections[0]
    return sections


def _settle_kinds(actions: list[Written]) -> None:
    """A click on a label's element is a click on a field, if that is what the snippet fills."""
    targets = [written.action.target for written in actions]
    kinds = {
        (t.role, t.name, t.hint): t.kind for t in targets if t and t.kind not in ("button", "text")
    }
    for written, target in zip(actions, targets, strict=True):
        if (
            target
            and target.kind in ("button", "text")
            and target.role in ("label", "placeholder", "title")
        ):
            default = "field" if target.role == "placeholder" else target.kind
            kind = kinds.get((target.role, target.name, target.hint), default)
            written.action = evolve(written.action, target=evolve(target, kind=kind))


@define
class _Reader:
    markers: list[int]
    scope: Scope = field(factory=Scope)
    done: list[Written] = field(factory=list)
    problems: list[Problem] = field(factory=list)
    dialog: tuple[NativeDialog, int] | None = None
    awaited: dict[str, str] = field(factory=dict)
    """What each ``with ... as name`` waits for."""
    starts: dict[int, str] = field(factory=dict)
    tab: int = 0
    tabs: int = 1
    started: bool = False

    def block(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            if len(self.problems) >= MAX_PROBLEMS:
                return
            try:
                self.statement(statement)
            except SnippetError as error:
                self.problems += error.problems

    def statement(self, node: ast.stmt) -> None:
        if (body := frames.body_of(node)) is not None:
            before = len(self.done)
            self.block(body)
            if 0 < before < len(self.done) and self._same_step(
                self.done[before - 1].line, self.done[before].line
            ):
                raise refusal(node, "a second function needs its own step: put # do: ... above it")
        elif isinstance(node, ast.With | ast.AsyncWith):
            self.waiting(node)
        elif (
            isinstance(node, ast.Assign)
            and len(node.targets) == 1
            and isinstance(node.targets[0], ast.Name)
        ):
            self.assignment(node.targets[0].id, node.value)
        elif isinstance(node, ast.Return) and node.value:
            self.answer(node.value)
        elif isinstance(node, ast.Expr):
            self.call(node.value)
        else:
            raise frames.refusal_of(node)

    def _same_step(self, one: int, other: int) -> bool:
        return bisect(self.markers, one) == bisect(self.markers, other)

    def last(self, node: ast.AST) -> Action | None:
        """The action before this line in its step."""
        line = getattr(node, "lineno", 0)
        return (
            self.done[-1].action
            if self.done and self._same_step(self.done[-1].line, line)
            else None
        )

    def amend(self, **changes: Any) -> None:
        self.done[-1].action = evolve(self.done[-1].action, **changes)

    def follows(self, **changes: Any) -> None:
        self.amend(outcome=evolve(self.done[-1].action.outcome, **changes))

    def add(self, action: Action, tab: int | None, node: ast.expr) -> None:
        if len(self.done) >= MAX_ACTIONS:
            raise refusal(node, f"a snippet may have {MAX_ACTIONS:,} actions at most; split it")
        selectors = (
            target.hint + target.row_hint for target in (action.target, action.to) if target
        )
        self.scope.constants.count(node, (*action.deciding_texts, *selectors))
        if tab is not None and tab != self.tab:
            self.tab = tab
            self.done.append(Written(Action("switch_tab", argument=str(tab)), node.lineno))
        last = self.last(node)
        cleared = last and last.keys and not last.argument and last.target == action.target
        if cleared and action.verb == "type":
            self.amend(argument=action.argument)
        else:
            self.done.append(Written(action, node.lineno))
        self.scope.origin = self.scope.origin or ""
        if self.dialog:
            self.amend(native_dialog=self.dialog[0])
            self.dialog = None

    def call(self, node: ast.expr) -> None:
        last = self.last(node)
        receiver, name, call = method_of(node) or (node, "", None)
        if call and name in ("once", "on") and (holes := match(f'P.{name}("dialog", X)', node)):
            self.scope.locate(holes["P"])
            self.dialog = read_answer(holes["X"], self.scope), node.lineno
        elif call and name == "wait_for_load_state":
            self.scope.locate(receiver)
            constant(arguments(call, "state").get("state"), str)
        elif call and name == "wait_for_url":
            address = arguments(call, "url", required=1)["url"]
            self.arrival(self.scope.locate(receiver), address)
        elif call and name == "bring_to_front":
            arguments(call)
            self.switch(self.scope.locate(receiver).tab, node)
        elif call and name == "set_files" and last and self._awaits(receiver) == "file_chooser":
            files = arguments(call, "files", required=1)["files"]
            self.amend(verb="upload", argument=self.scope.text(files))
        else:
            action, tab = read_action(node, self.scope)
            if action.verb == "read":
                raise refusal(node, "what is read must be given a name, or returned")
            self.add(action, tab, node)
            if action.verb == "close_tab":
                self.closed()

    def arrival(self, page: Located, node: ast.expr) -> None:
        path = read_glob((match("at(X)", node) or {"X": node})["X"], self.scope.constants)
        path = without_origin(path).removeprefix("{*}" if not match("at(X)", node) else "")
        if self.last(node) and match("at(X)", node):
            self.follows(path=path)
        elif match("at(X)", node):
            self.starts[bisect(self.markers, node.lineno)] = path
        else:
            self.add(Action("expect", condition=Condition("url", path)), page.tab, node)

    def switch(self, tab: int, node: ast.expr) -> None:
        self.tab, self.tabs = tab, max(self.tabs, tab + 1)
        self.add(Action("switch_tab", argument=str(tab)), None, node)

    def closed(self) -> None:
        """The tabs after the one that closed move up, and the newest comes to the front."""
        for name, found in self.scope.locators.items():
            if found.tab > self.tab:
                self.scope.locators[name] = evolve(found, tab=found.tab - 1)
        self.tabs = max(self.tabs - 1, 1)
        self.tab = self.tabs - 1

    def _awaits(self, node: ast.expr) -> str | None:
        inner = (match("X.value", node) or {"X": node})["X"]
        return self.awaited.get(inner.id) if isinstance(inner, ast.Name) else None

    def assignment(self, name: str, node: ast.expr) -> None:
        scope, method = self.scope, method_of(node)
        if awaits := self._awaits(node):
            self.awaited[name] = awaits
            if awaits in ("popup", "page"):
                scope.locators[name] = Located(0, self.tabs - 1)
        elif frames.opens_the_page(node):
            if self.started or self.done:
                raise refusal(
                    node, "a replay has one page, and the tabs that it opens; use page.goto"
                )
            self.started = True
            scope.locators[name] = Located(0, 0)
        elif holes := match("P.context.pages[X]", node):
            scope.locate(holes["P"])
            if (tab := constant(holes["X"], int)) >= 0:
                self.switch(tab, node)
            scope.locators[name] = Located(0, self.tab)
        elif (method and _LOCATING.fullmatch(method[1])) or frames.is_locator(node):
            scope.locators[name] = scope.locate(node)
        elif isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp | ast.Name) or match(
            "environ[X]", node
        ):
            scope.constants.named[name] = read_parts(node, scope.constants)
        else:
            action, tab_of_action = read_action(node, scope)
            if action.verb not in ("read", "tool"):
                raise refusal(node, "this gives nothing to keep in a variable")
            scope.constants.named.pop(name, None)
            into = None if name == "answer" else value_name(name)
            self.add(evolve(action, into=into), tab_of_action, node)

    def answer(self, node: ast.expr) -> None:
        if not isinstance(node, ast.Name):
            self.assignment("answer", node)
        elif node.id != "answer":
            last = self.last(node)
            if last is None or last.into != value_name(node.id):
                raise refusal(node, "return what the last action read, or call the variable answer")
            self.amend(into=None)

    def waiting(self, node: ast.With | ast.AsyncWith) -> None:
        changes: dict[str, Any] = {}
        for item in node.items:
            method = method_of(item.context_expr)
            if method is None or not (
                what := re.fullmatch(
                    "expect_(popup|page|download|response|file_chooser|navigation)", method[1]
                )
            ):
                raise outside(item.context_expr)
            receiver, _, call = method
            self.scope.locate((match("P.context", receiver) or {"P": receiver})["P"])
            if item.optional_vars and not isinstance(item.optional_vars, ast.Name):
                raise outside(item.optional_vars)
            if isinstance(item.optional_vars, ast.Name):
                self.awaited[item.optional_vars.id] = what[1]
            if what[1] == "response":
                changes["writes"] = (*changes.get("writes", ()), self.write(call))
            else:
                for value in arguments(call, *["url"] * (what[1] == "navigation")).values():
                    only_data(value)
            changes |= _FOLLOWS.get(what[1], {})
        before, problems = len(self.done), len(self.problems)
        self.block(node.body)
        if len(self.done) > before:
            self.follows(**changes)
        elif len(self.problems) == problems:
            raise refusal(node, "there is no action in this block")
        if "tab" in changes:
            self.tab, self.tabs = self.tabs, self.tabs + 1

    def write(self, call: ast.Call) -> Write:
        holes = match("response_to(M, X, S)", arguments(call, "test", required=1)["test"])
        if not holes or not re.fullmatch("[0-9]xx", status := constant(holes["S"], str)):
            raise refusal(call, 'name the request as response_to("POST", "/path/*", "2xx")')
        path = read_glob(holes["X"], self.scope.constants)
        return Write(constant(holes["M"], str), path, int(status[0]))
