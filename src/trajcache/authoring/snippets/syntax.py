"""Python source as a tree, within limits, and the means to recognise fixed forms in it."""

import ast
import io
import tokenize
import warnings
from functools import cache
from token import COMMENT
from typing import Any

from trajcache.authoring.problems import Problem, SnippetError

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 100

_PATIENCE = frozenset({"timeout", "no_wait_after", "delay", "wait_until"})
"""Options about waiting, which a replay decides for itself."""
_TOO_DEEP = f"the code is nested more than {MAX_DEPTH} levels deep; split it into statements"


def refusal(where: ast.AST | int, message: str) -> SnippetError:
    line = where if isinstance(where, int) else getattr(where, "lineno", 1)
    return SnippetError([Problem(line, message)])


def parse(code: str) -> tuple[ast.Module, dict[int, str]]:
    """The tree, with async code read as sync, and the comments by line."""
    if len(code) > MAX_CHARACTERS:
        line = code.count("\n", 0, MAX_CHARACTERS) + 1
        raise refusal(line, f"the snippet is longer than {MAX_CHARACTERS:,} characters; split it")
    code = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = code.split("\n")
    for number, text in enumerate(lines, 1):
        if "\0" in text or text != text.encode(errors="replace").decode():
            raise refusal(number, "this is not text; save the file as UTF-8")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            _inspect(tree)
            tokens = tokenize.generate_tokens(io.StringIO(code).readline)
            comments = {t.start[0]: t.string[1:].strip() for t in tokens if t.type == COMMENT}
    except SyntaxError as error:
        raise refusal(error.lineno or 1, f"this is not Python: {error.msg}") from None
    except RecursionError, MemoryError, tokenize.TokenError:
        raise refusal(lines.index(max(lines, key=len)) + 1, _TOO_DEEP) from None
    return _WithoutAwait().visit(tree) if "await" in code else tree, comments


def _inspect(tree: ast.AST) -> None:
    pending = [(tree, 0, 1)]
    while pending:
        node, depth, line = pending.pop()
        line = getattr(node, "lineno", line)
        if depth > MAX_DEPTH:
            raise refusal(line, _TOO_DEEP)
        if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            raise refusal(line, f"the private attribute .{node.attr:.40} is outside the grammar")
        pending += ((child, depth + 1, line) for child in ast.iter_child_nodes(node))


class _WithoutAwait(ast.NodeTransformer):
    def visit_Await(self, node: ast.Await) -> Any:
        return self.visit(node.value)


@cache
def _form(source: str) -> ast.AST:
    statement = ast.parse(source).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def match(form: str, node: ast.AST) -> dict[str, ast.expr] | None:
    """What stands for each one-letter capital of ``form``, if ``node`` has that form."""
    # The whole is among them, so that a form with no capitals gives something true.
    holes: dict[str, Any] = {"whole": node}

    def same(wanted: Any, found: Any) -> bool:
        if isinstance(wanted, ast.Name) and len(wanted.id) == 1 and wanted.id.isupper():
            holes[wanted.id] = found
            return isinstance(found, ast.expr)
        if type(wanted) is not type(found):
            return False
        if isinstance(wanted, list):
            return len(wanted) == len(found) and all(map(same, wanted, found, strict=True))
        if isinstance(wanted, ast.AST):
            return all(same(value, getattr(found, name)) for name, value in ast.iter_fields(wanted))
        return bool(wanted == found)

    return holes if same(_form(form), node.value if isinstance(node, ast.Expr) else node) else None


def method_of(node: ast.AST) -> tuple[ast.expr, str, ast.Call] | None:
    """The receiver, the method's name and the call, if ``node`` calls a method."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value, node.func.attr, node
    return None


def name_of(node: ast.AST) -> str:
    """A few words for a piece of code. They hold none of its text, which may be a secret."""
    if isinstance(node, ast.Call):
        return name_of(node.func).removesuffix("()") + "()"
    if isinstance(node, ast.Attribute):
        return f".{node.attr:.40}"
    return node.id[:40] if isinstance(node, ast.Name) else "this expression"


def outside(node: ast.AST, advice: str = "") -> SnippetError:
    return refusal(node, f"{name_of(node)} is outside the grammar{'; ' * bool(advice)}{advice}")


def arguments(call: ast.Call, *names: str, required: int = 0) -> dict[str, ast.expr]:
    """The call's arguments by name, of which the first ``required`` must be there."""
    if len(call.args) > len(names):
        raise refusal(call, f"{name_of(call)} has too many arguments")
    given = dict(zip(names, call.args, strict=False))
    for keyword in call.keywords:
        if keyword.arg in names and keyword.arg not in given:
            given[keyword.arg] = keyword.value
        elif keyword.arg in _PATIENCE:
            only_data(keyword.value)
        else:
            raise refusal(
                keyword, f"{name_of(call)} cannot be replayed with {keyword.arg or '**'}="
            )
    if missing := [name for name in names[:required] if name not in given]:
        raise refusal(call, f"{name_of(call)} needs its {missing[0]}")
    return given


def constant(node: ast.expr | None, wanted: type, default: Any = None) -> Any:
    """The value of a literal of this type, or ``default`` if there is no node."""
    if node is None:
        return default
    negative = wanted is int and match("-X", node)
    inner = negative["X"] if negative else node
    if not isinstance(inner, ast.Constant) or type(inner.value) is not wanted:
        raise refusal(node, f"a literal {wanted.__name__} belongs here")
    value: Any = inner.value
    if wanted is int and value > 10**9:
        raise refusal(node, "this number is too large")
    return -value if negative else value


def only_data(node: ast.AST) -> None:
    """Refuse code in a place whose value is passed over, so that nothing seems to have run."""
    for inner in ast.walk(node):
        if isinstance(inner, ast.Call | ast.Lambda | ast.comprehension | ast.NamedExpr):
            raise outside(node)
