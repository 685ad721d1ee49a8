"""Rule 9: what a recording saw follow an action, and whether it has followed again."""

from collections.abc import Mapping

from attrs import evolve, frozen

from trajcache.core import templates
from trajcache.core.actions import Action, NativeDialog, Outcome, Write
from trajcache.core.addresses import path_fits, path_of
from trajcache.core.elements import Effects, SentWrite
from trajcache.core.secrets import Value
from trajcache.engine.sources import Sources

_SUBMITTING = ("click", "double_click", "press", "select", "set_checked", "drag", "upload", "goto")


def _new_errors(effects: Effects) -> list[str]:
    alerts = [dialog.question for dialog in effects.native_dialogs if dialog.type == "alert"]
    return [text for text in effects.after.errors if text not in effects.before.errors] + alerts


def _outcome_of(
    action: Action, effects: Effects, sources: Sources, watched: Mapping[str, str]
) -> Outcome:
    """``watched`` maps the texts that the page was asked about to their templates."""
    before, after = effects.before, effects.after
    writes = (
        Write(write.method, sources.of_path(write.url), write.status // 100)
        for write in effects.writes
        if write.status and not write.stray
    )
    recorded = tuple(dict.fromkeys(writes))
    moved = path_of(before.url) != path_of(after.url)
    submits = action.verb in _SUBMITTING
    opened = after.dialog is not None and before.dialog is None and not moved
    closed = before.dialog is not None and after.dialog is None
    named = (
        {anchor.text for anchor in action.target.anchors if anchor.part == "row"}
        if action.target
        else ()
    )
    appeared = [watched[t] for t in watched if t in after.shown and t not in before.shown]
    gone = [
        watched[t]
        for t in watched
        if t in before.shown and t not in after.shown and watched[t] in named
    ]
    return Outcome(
        path=sources.of_path(after.url) if moved or effects.tab else None,
        writes=recorded,
        dialog="opened" if opened and submits else "closed" if closed else None,
        tab=effects.tab,
        download=bool(effects.downloads),
        shows=tuple(appeared) if submits else (),
        hides=tuple(gone) if submits and not moved else (),
        error=bool(_new_errors(effects)),
        deferred=effects.deferred,
        streams=tuple(dict.fromkeys(sources.of_path(url) for url in effects.streams)),
        press_only=effects.press_only,
    )


def with_outcome(
    action: Action, effects: Effects, sources: Sources, watched: Mapping[str, str]
) -> Action:
    """``action`` with what followed it, and with the native question that it brought up, if any."""
    text = action.native_dialog.text if action.native_dialog else None
    answers = (
        NativeDialog(seen.accepted, sources.of_page_text(seen.question), text)
        for seen in effects.native_dialogs
        if seen.type in ("confirm", "prompt")
    )
    outcome = _outcome_of(action, effects, sources, watched)
    return evolve(action, outcome=outcome, native_dialog=next(answers, None))


@frozen
class Unmet:
    """How an outcome fell short. If it is ``final``, waiting will not help."""

    expected: str
    found: str
    final: bool = False


def _is_it(write: SentWrite, wanted: Write, values: Mapping[str, Value]) -> bool:
    return write.method == wanted.method and path_fits(
        templates.pattern(wanted.path, values), write.url
    )


def unknown_fate(action: Action, effects: Effects, values: Mapping[str, Value]) -> str | None:
    """A write that may or may not have been carried out, in words."""
    for write in effects.writes:
        known = [wanted for wanted in action.outcome.writes if _is_it(write, wanted, values)]
        if write.stray and not known:
            continue
        if write.status is None and (known or not write.abandoned):
            return f"{write.method} {path_of(write.url)} got no answer"
        if write.status and write.status >= 500:
            return f"{write.method} {path_of(write.url)} was answered with {write.status}"
    return None


def undelivered(action: Action, effects: Effects) -> Unmet | None:
    """What shows that the action itself did not go as recorded, whatever its outcome should be."""
    asked = [d for d in effects.native_dialogs if d.type in ("confirm", "prompt")]
    answer = action.native_dialog
    if (
        asked
        and (answer is None or answer.accept)
        and not (asked[0].accepted and (answer or asked[0].by_host))
    ):
        expected = f"the question '{answer.question}'" if answer else "no question"
        return Unmet(
            expected, f"the page asked '{asked[0].question}', which was dismissed", final=True
        )
    if effects.press_only and not action.outcome.press_only and action.pre_check_snapshot:
        return Unmet("a whole click", "the target changed while the button was down", final=True)
    return None


def unmet(action: Action, effects: Effects, values: Mapping[str, Value]) -> Unmet | None:
    """The first part of the recorded outcome that has not followed."""
    if effects.needless:
        return None
    outcome = action.outcome
    errors = _new_errors(effects)
    if errors and not outcome.error and action.verb in _SUBMITTING:
        return Unmet("no new error message", f"the page says '{errors[0]}'", final=True)
    return (
        _unmet_write(outcome, effects, values)
        or _unmet_place(action, effects, values)
        or _unmet_sight(outcome, effects, values)
    )


def _unmet_write(outcome: Outcome, effects: Effects, values: Mapping[str, Value]) -> Unmet | None:
    for write in effects.writes:
        known = {w.status for w in outcome.writes if _is_it(write, w, values)}
        classes = known or {2, 3}
        if write.status and write.status // 100 not in classes and (known or not write.stray):
            request = f"{write.method} {path_of(write.url)}"
            return Unmet(
                f"{request} answered with {min(classes)}xx",
                f"{request} was answered with {write.status}",
                final=True,
            )
    for wanted in outcome.writes:
        if not any(write.status and _is_it(write, wanted, values) for write in effects.writes):
            request = f"{wanted.method} {templates.show(wanted.path, values)}"
            return Unmet(f"the request {request}", f"the app did not send {request}")
    return None


def _unmet_place(action: Action, effects: Effects, values: Mapping[str, Value]) -> Unmet | None:
    outcome, after = action.outcome, effects.after
    if outcome.tab and outcome.tab != effects.tab:
        return Unmet(f"a tab {outcome.tab}", f"no tab {outcome.tab}")
    if outcome.path and not path_fits(templates.pattern(outcome.path, values), after.url):
        return Unmet(
            f"the page {templates.show(outcome.path, values)}", f"the page is {path_of(after.url)}"
        )
    began = action.pre_check_snapshot.url if action.pre_check_snapshot else ""
    if (
        outcome.path
        and began not in ("", outcome.path)
        and "{" not in began
        and path_of(after.url) == began
    ):
        return Unmet(
            f"the page {templates.show(outcome.path, values)}", f"the page is still {began}"
        )
    if began and outcome.path is None and path_of(after.url) != path_of(effects.before.url):
        return Unmet("to stay on the page", f"the page is {path_of(after.url)}", final=True)
    return None


def _unmet_sight(outcome: Outcome, effects: Effects, values: Mapping[str, Value]) -> Unmet | None:
    after = effects.after
    if outcome.dialog == "opened" and after.dialog is None:
        return Unmet("a dialog to open", "no dialog opened")
    if (
        outcome.dialog == "closed"
        and after.dialog is not None
        and after.dialog == effects.before.dialog
    ):
        return Unmet("the dialog to close", f"the dialog '{after.dialog}' is still open")
    if outcome.download and not effects.downloads:
        return Unmet("a download", "nothing was downloaded")
    for template in outcome.shows:
        if (text := templates.pattern(template, values)).strip() and text not in after.shown:
            return Unmet(f"'{text}' to appear", f"the page does not show '{text}'")
    for template in outcome.hides:
        if (text := templates.pattern(template, values)) in after.shown and not outcome.writes:
            return Unmet(f"'{text}' to go", f"the page still shows '{text}'")
    return None
