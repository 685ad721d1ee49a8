"""The list of runs: what a person has asked to see, and the runs that answer."""

from datetime import date
from itertools import groupby
from urllib.parse import parse_qsl, urlencode

from attrs import evolve, frozen
from werkzeug.datastructures import MultiDict

from trajcache.core.errors import UsageError
from trajcache.runs import Damage, Run, RunError, RunStore

CAP = 8
BATCH = 100
"""How many more runs are drawn each time the reader reaches the end of a long list."""

PERIODS = {"today": "Today", "last 7 days": "Last 7 days", "this month": "This month"}
KINDS = {"plan": "Plan", "test": "Test"}
OUTCOMES = {"passed": "Passed", "failures": "Failures", "broken": "Broken", "warnings": "Warnings"}

_LONGEST_TEXT = 200
_MOST_EXPANDED = 50
"""These two keep a view within what a cookie holds."""


@frozen
class View:
    """The search, the filters, the expanded runs, and how many to ``show`` (0 for the default)."""

    text: str = ""
    period: str = ""
    start: str = ""
    end: str = ""
    kinds: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
    expanded: tuple[str, ...] = ()
    show: int = 0

    @classmethod
    def asked(cls, form: MultiDict[str, str]) -> View:
        """The view that the list's form holds, once the button that sent it has had its effect."""
        period = form.get("period", "custom")
        custom = period == "custom"
        expanded = form.getlist("open")
        if toggled := form.get("toggle"):
            others = [id for id in expanded if id != toggled]
            expanded = others if toggled in expanded else [*others, toggled]
        start, end = (form.get(edge, "") if custom else "" for edge in ("start", "end"))
        view = cls(
            form.get("q", "")[:_LONGEST_TEXT],
            period if start or end or "period" in form else "",
            start,
            end,
            tuple(form.getlist("kind")),
            tuple(form.getlist("trigger")),
            tuple(form.getlist("outcome")),
            () if "collapse" in form else tuple(expanded[-_MOST_EXPANDED:]),
            max(form.get("more", form.get("show", 0, int), int), 0),
        )
        if clear := form.get("clear"):
            return cls(view.text if clear == "filters" else "", expanded=view.expanded)
        return view

    @classmethod
    def read(cls, query: str) -> View:
        return cls.asked(MultiDict(parse_qsl(query, keep_blank_values=True)))

    @property
    def query(self) -> str:
        fields = {
            "q": self.text,
            "period": self.period,
            "start": self.start,
            "end": self.end,
            "kind": self.kinds,
            "trigger": self.triggers,
            "outcome": self.outcomes,
            "open": self.expanded,
            "show": self.show,
        }
        return urlencode({name: value for name, value in fields.items() if value}, doseq=True)

    @property
    def filters(self) -> int:
        """How many choices are made, the search apart."""
        dated = self.period in PERIODS or bool(self.start or self.end)
        return dated + len(self.kinds) + len(self.triggers) + len(self.outcomes)

    @property
    def narrows(self) -> bool:
        return bool(self.text.strip() or self.filters)


@frozen
class Listing:
    """``found`` of the store's ``total`` runs answer to the view, and ``left`` are not drawn."""

    view: View
    running: tuple[Run, ...] = ()
    days: tuple[tuple[date, tuple[Run, ...]], ...] = ()
    found: int = 0
    total: int = 0
    left: int = 0
    triggers: tuple[str, ...] = ()
    damaged: tuple[Damage, ...] = ()
    problem: str = ""
    is_partial: bool = False

    @classmethod
    def of(cls, store: RunStore, view: View, *, is_partial: bool = False) -> Listing:
        """What cannot be read or understood is told in ``problem``, and raises nothing.

        A partial one knows of only as many runs as it draws.
        """
        try:
            runs = store.snapshot(max(view.show, CAP) if is_partial else None)
        except RunError as error:
            return cls(view, problem=str(error))
        whole = cls(
            view,
            total=len(runs.search()),
            triggers=tuple(dict.fromkeys((*runs.triggers(), *view.triggers))),
            damaged=tuple(runs.damaged()),
            is_partial=is_partial,
        )
        try:
            found = runs.search(
                view.text,
                start=view.period if view.period in PERIODS else view.start or None,
                end=view.end or None,
                kinds=view.kinds,
                triggers=view.triggers,
                outcomes=view.outcomes,
            )
        except UsageError as error:
            return evolve(whole, problem=str(error))
        alive = set(map(id, runs.running()))
        history = [run for run in found if id(run) not in alive]
        drawn = history[: max(view.show, BATCH if view.narrows else CAP)]
        days = groupby(filter(_opens, drawn), lambda run: run.started.astimezone().date())
        return evolve(
            whole,
            running=tuple(run for run in found if id(run) in alive),
            days=tuple((day, tuple(of_day)) for day, of_day in days),
            found=len(found),
            left=len(history) - len(drawn),
        )

    @property
    def drawn(self) -> int:
        return self.found - len(self.running) - self.left

    @property
    def newest(self) -> Run | None:
        return next(iter((*self.running, *(runs[0] for _, runs in self.days))), None)


def _opens(run: Run) -> bool:
    """Read the run now, so that one that has just been deleted is left out and stops nothing."""
    try:
        run.id.encode()  # A name that is not Unicode can have no address.
        return run.tally is not None
    except RunError, UnicodeError:
        return False
