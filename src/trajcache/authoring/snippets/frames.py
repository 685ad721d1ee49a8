"""The code around the actions: imports, functions, and starting and stopping a browser."""

import ast

from trajcache.authoring.problems import SnippetError
from trajcache.authoring.snippets import preamble
from trajcache.authoring.snippets.syntax import match, method_of, only_data, outside, refusal

_MODULES = {"re", "pytest", "asyncio"}
_PLAYWRIGHT = {"Page", "Playwright", "Browser", "BrowserContext", "Locator", "expect"}
_IMPORTS = {
    "playwright.sync_api": {*_PLAYWRIGHT, "sync_playwright"},
    "playwright.async_api": {*_PLAYWRIGHT, "async_playwright"},
    "urllib.parse": {"quote", "quote_plus", "unquote", "urljoin", "urlsplit"},
    "datetime": {"datetime"},
    "os": {"environ"},
}
_ENTRIES = ("run(playwright)", "run(p)", "main()", "asyncio.run(main())")
_ENGINES = ("P.chromium", "P.firefox", "P.webkit")
_BROWSER = {
    "browser": {"new_context", "close"},
    "context": {"close", "storage_state", "route_from_har"},
}
_ADVICE: dict[type, str] = {
    ast.For: "a loop is outside the grammar; write one pass, and run the step with for_each",
    ast.While: "a loop is outside the grammar; a replay waits for its next target by itself",
    ast.If: "a branch is outside the grammar; author each case as a trajectory of its own",
    ast.Assert: "assert is outside the grammar; write a check as expect(...)",
}


def body_of(node: ast.stmt) -> list[ast.stmt] | None:
    """The statements in a piece of the frame, which may be none. None if it is no such piece."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        allowed = (
            _MODULES
            if isinstance(node, ast.Import)
            else _IMPORTS.get("." * node.level + (node.module or ""), set())
        )
        for alias in node.names:
            if alias.name not in allowed or alias.asname:
                advice = "; for a secret, write: from os import environ" * (alias.name == "os")
                raise refusal(
                    node, f"the import of {alias.name:.40} is outside the grammar{advice}"
                )
        return []
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return _function(node)
    if isinstance(node, ast.With | ast.AsyncWith) and len(node.items) == 1:
        started = node.items[0].context_expr
        is_start = any(match(f"{kind}_playwright()", started) for kind in ("sync", "async"))
        return node.body if is_start else None
    if isinstance(node, ast.If) and match('__name__ == "__main__"', node.test):
        return None if node.orelse else node.body
    if isinstance(node, ast.Expr | ast.Assign) and _is_plumbing(
        node.value, isinstance(node, ast.Expr)
    ):
        for target in getattr(node, "targets", ()):
            only_data(target)
        return []
    return [] if isinstance(node, ast.Pass) else None


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
    if node.name in preamble.FUNCTIONS:
        if not preamble.is_intact(node):
            raise refusal(node, f"{node.name}() has a fixed meaning, and cannot be changed")
        return []
    only_data(node.args)
    only_data(node.returns or node.args)
    if node.name == "browser_context_args" and [type(each) for each in node.body] == [ast.Return]:
        only_data(node.body[0])
        if all(match('pytest.fixture(scope="session")', d) for d in node.decorator_list):
            return []
    if node.decorator_list:
        raise outside(node.decorator_list[0])
    # A script ends by closing its page, which is no part of the step.
    body = list(node.body)
    ending = 0
    while (
        ending < len(body)
        and isinstance(last := body[-1 - ending], ast.Expr)
        and _is_plumbing(last.value, True)
    ):
        ending += 1
    if 0 < ending < len(body) and match("page.close()", body[-1 - ending]):
        del body[-1 - ending]
    return body


def _is_plumbing(node: ast.expr, alone: bool) -> bool:
    if alone and (isinstance(node, ast.Constant) or any(match(e, node) for e in _ENTRIES)):
        return True
    if (method := method_of(node)) is None:
        return False
    receiver, name, call = method
    launch = name == "launch" and any(
        (h := match(e, receiver)) and isinstance(h["P"], ast.Name) for e in _ENGINES
    )
    if not launch and not (
        isinstance(receiver, ast.Name) and name in _BROWSER.get(receiver.id, ())
    ):
        return False
    for argument in (*call.args, *call.keywords):
        only_data(argument)
    return True


def opens_the_page(node: ast.expr) -> bool:
    return any(match(f"{owner}.new_page()", node) for owner in _BROWSER)


def is_locator(node: ast.expr) -> bool:
    """Whether this is a locator that does not end in a method call."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id in ("inside", "cell", "labelled", "named", "frame_with")
    return isinstance(node, ast.Attribute)


def refusal_of(node: ast.stmt) -> SnippetError:
    kind = ast.For if isinstance(node, ast.AsyncFor) else type(node)
    return refusal(node, _ADVICE.get(kind, "this statement is outside the grammar"))
