"""A trace's calls as statements."""

import os
import re
from itertools import groupby

from trajcache.authoring.snippets import preamble
from trajcache.authoring.snippets.read_checks import without_origin
from trajcache.authoring.snippets.texts import quoted, write_text
from trajcache.authoring.snippets.write_steps import marker
from trajcache.authoring.traces.archive import Call, Json, attribute, read_trace, unreadable
from trajcache.authoring.traces.selectors import locator, pattern
from trajcache.core.addresses import origin_of, path_pattern, same_site
from trajcache.core.errors import UsageError
from trajcache.core.steps import StepKey, StepKind

_PASSIVE = re.compile(
    r"(__)?wait|is[A-Z]|get|query|screenshot|title|content|aria|highlight|scrollInto|pdf|set(?!Input|Content)"
    r"|add(Init|Script|Style)|emulate|expose|update|register|resolve|bringToFront|pause|video|screencast"
)
_READS = {"innerText": "inner_text", "textContent": "text_content", "inputValue": "input_value"}
_TEXTS = {
    "fill": ("fill", "value"),
    "type": ("press_sequentially", "text"),
    "press": ("press", "key"),
    "keyboardPress": ("keyboard.press", "key"),
    "keyboardType": ("keyboard.type", "text"),
    "keyboardInsertText": ("keyboard.insert_text", "text"),
    "goto": ("goto", "url"),
}
_OPTIONS = ("button", "modifiers", "position", "force", "clickCount")


def trace_to_snippet(path: str | os.PathLike[str], *, groups: bool = True) -> str:
    """The Playwright code that a ``trace.zip`` shows to have run, with its typed text in clear.

    With ``groups``, each outermost ``tracing.group("...")`` is a step, and what lies outside them
    is commented out. Waits are left out. What cannot be replayed stays in, for ``author`` to name.
    """
    try:
        calls, events, requests = read_trace(path)
        acts = [
            c
            for c in calls
            if c.owner in ("Frame", "Page", "ElementHandle") and not _PASSIVE.match(c.method)
        ]
        if not acts:
            raise unreadable(path, "it holds no actions")
        if acts[-1].failed:
            raise UsageError(f"The last call in {os.fspath(path)} failed. Trace a run that passes.")
        acts = [call for call in acts if not call.failed]
        attribute([call for call in acts if not _looks(call)], events, requests)
        _drop_the_origin(acts)
        answers = [call for call in calls if call.owner == "Dialog"]
        return preamble.module("\n".join(_Script(answers).lines(acts, groups)))
    except UsageError:
        raise
    except ValueError, LookupError, TypeError, AttributeError, SyntaxError:
        raise unreadable(path, "its records are not as Playwright writes them") from None


def _drop_the_origin(calls: list[Call]) -> None:
    """Addresses on the origin that the trace began on become paths, to replay on any host."""
    visits = [call for call in calls if call.method == "goto"]
    places = (call.params["url"] if call.method == "goto" else call.url for call in calls)
    home = next(filter(None, map(origin_of, places)), None)
    for call in visits:
        if origin_of(call.params["url"]) == home:
            call.params["url"] = without_origin(call.params["url"])


def _looks(call: Call) -> bool:
    return call.method == "expect" or call.method in _READS or call.method == "innerHTML"


def _path(url: str) -> str:
    return write_text(path_pattern(url), wildcard="*")


class _Script:
    def __init__(self, answers: list[Call]) -> None:
        self.answers = answers
        self.pages: dict[str, str] = {}
        self.opened: list[str] = []

    def lines(self, calls: list[Call], by_group: bool) -> list[str]:
        by_group = by_group and any(call.group for call in calls)
        lines = []
        for group, members in groupby(calls, lambda call: call.group if by_group else None):
            step = list(members)
            said = re.match(r"(do|check|capture):", group[1]) if group else None
            kind: StepKind = "check" if all(call.method == "expect" for call in step) else "do"
            kind = said[1] if said else kind  # type: ignore[assignment]
            answer = [call for call in step if call.method in _READS][-1:] * (kind == "capture")
            step = [
                call
                for call in step
                if call.method == "expect" or not _looks(call) or call in answer
            ]
            body = [line for call in step for line in self.around(call)]
            if step and step[0].method != "goto" and step[0].url.startswith("http"):
                body.insert(0, f"page.wait_for_url(at({_path(step[0].url)}))")
            if group:
                body = ["", marker(StepKey.of(kind, group[1][said.end() if said else 0 :])), *body]
            lines += body if group or not by_group else [f"# (in no group) {line}" for line in body]
        return lines

    def page_of(self, call: Call) -> str:
        if not call.tab and call.method == "close" and self.opened:
            return self.opened[-1]
        if not call.tab and self.opened:
            raise UsageError("The trace uses several tabs. Record it with snapshots=True.")
        return self.pages.get(call.tab, "page")

    def around(self, call: Call) -> list[str]:
        """The call, with what answers it and what it waits for."""
        page = self.page_of(call)
        if call.method == "close" and page == "page":
            return []
        before, after = [], []
        waits = [
            f"{page}.expect_response("
            f'response_to({quoted(method)}, {_path(url)}, "{status // 100}xx"))'
            for method, url, status in dict.fromkeys(call.writes)
            if same_site(url, call.url)
        ]
        waits += [f"{page}.expect_download()"] * call.download
        if call.opened:
            self.pages[call.opened] = f"page{len(self.pages) + 1}"
            self.opened.append(self.pages[call.opened])
            waits.append(f"{page}.context.expect_page() as popup")
            after.append(f"{self.opened[-1]} = popup.value")
        if call.question is not None:
            answer = next((each for each in self.answers if each.start > call.start), None)
            reply = "dialog.dismiss()"
            if answer and answer.method == "accept" and answer.start <= call.end + 1000:
                text = answer.params.get("promptText")
                accept = f"dialog.accept({'' if text is None else quoted(text)})"
                reply = f"{accept} if dialog.message == {quoted(call.question)} else {reply}"
            before.append(f'{page}.once("dialog", lambda dialog: {reply})')
        if call.method == "close":
            self.opened.remove(page)
        statement = _statement(page, call)
        return (
            before
            + ([f"with {', '.join(waits)}:", f"    {statement}"] if waits else [statement])
            + after
        )


def _statement(page: str, call: Call) -> str:
    method, params = call.method, call.params
    subject = locator(page, params.get("selector") or params.get("source") or "")
    if method == "expect":
        return f"expect({subject}).{'not_' * bool(params.get('isNot'))}{_assertion(params)}"
    if method in _READS:
        return f"answer = {subject}.{_READS[method]}()"
    if method in _TEXTS:
        name, key = _TEXTS[method]
        return f"{subject}.{name}({quoted(params[key])})"
    if method == "selectOption" and len(params.get("options", ())) == 1:
        (option,) = params["options"]
        if isinstance(label := next(iter(option.values())), str):
            return f"{subject}.select_option({quoted(label)})"
    if method == "setInputFiles" and len(params.get("localPaths", ())) == 1:
        return f"{subject}.set_input_files({quoted(params['localPaths'][0])})"
    if method == "dragAndDrop":
        return f"{subject}.drag_to({locator(page, params['target'])})"
    if method == "mouseWheel":
        return f"{page}.mouse.wheel({round(params['deltaX'])}, {round(params['deltaY'])})"
    options = ", ".join(f"{_snake(key)}={params[key]!r}" for key in _OPTIONS if params.get(key))
    return f"{subject}.{_snake(method)}({options})"


def _snake(name: str) -> str:
    return re.sub(r"\W|(?=[A-Z])", "_", name).lower()


def _assertion(params: Json) -> str:
    name = _snake(params["expression"])
    texts = params.get("expectedText") or []
    given = [quoted(t["string"]) if "string" in t else pattern(t["regexSource"]) for t in texts]
    if name == "to_have_text" and texts[0].get("matchSubstring"):
        name = "to_contain_text"
    if name == "to_have_count":
        given = [str(int(params["expectedNumber"]))]
    if name == "to_have_attribute_value":
        name, given = "to_have_attribute", [quoted(params["expressionArg"]), *given]
    if name == "to_be_checked" and "'b': False" in repr(params.get("expectedValue")):
        given = ["checked=False"]
    return f"{name}({', '.join(given)})"
