"""A history's charts, as inline SVG.

They hold no style. Text takes the page's colour, and marks take the CSS variables ``--pass``,
``--replay`` and ``--agent`` where a page defines them.
"""

import math
from collections.abc import Callable, Sequence

from attrs import frozen

from trajcache.exporters.history import History, Period
from trajcache.exporters.rendering import render
from trajcache.exporters.wording import say_cost, say_duration, say_range, say_share

_WIDTH, _HEIGHT = 400, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 388, 26, 168
_PASS, _REPLAY, _AGENT = "var(--pass, #1d7a46)", "var(--replay, #2563b0)", "var(--agent, #7148b5)"
_DATES_SHOWN = 5


@frozen
class Chart:
    """``note`` says how to read it. ``svg`` is markup that is safe to put in a page as it is."""

    title: str
    note: str
    svg: str


@frozen
class _Mark:
    """A period's point, or its bar: ``y`` is the top of what was spent, ``above`` of the saved."""

    x: float
    y: float
    words: str
    above: float = 0.0


def charts(history: History) -> list[Chart]:
    """Pass rate, cache hit rate, cost and time. Cost is left out if no price is known at all."""
    all_figures = [period.figures for period in history.periods]
    whole, per = history.whole, f"per {history.unit}"
    made = [
        _rate(
            history,
            "Pass rate",
            f"The share of test results that passed, {per}.",
            [figures.pass_rate for figures in all_figures],
            _PASS,
        ),
        _rate(
            history,
            "Cache hit rate",
            f"The share of steps replayed from the cache, {per}.",
            [figures.hit_rate for figures in all_figures],
            _REPLAY,
        ),
    ]
    if whole.known_cost is not None:
        money = [(figures.cost, figures.saved_cost) for figures in all_figures]
        note = f"US dollars spent on AI models, and saved, {per}."
        made.append(_amounts(history, "Cost", note, money, say_cost, (1, "${}")))
    time = [(figures.seconds, max(figures.saved_seconds, 0)) for figures in all_figures]
    longest = max(map(sum, time))
    scale = (3600, "{} h") if longest > 7200 else (60, "{} min") if longest > 120 else (1, "{} s")
    note = f"Time spent running tests, and saved, {per}."
    return [*made, _amounts(history, "Time", note, time, say_duration, scale)]


def _rate(
    history: History, title: str, note: str, rates: Sequence[float | None], colour: str
) -> Chart:
    lowest = min((rate for rate in rates if rate is not None), default=0)
    floor = next(floor for floor in (0.8, 0.6, 0) if lowest >= floor)
    marks = [
        _Mark(
            _x(history, index),
            _y((rate - floor) / (1 - floor)),
            f"{_name(history, period)}: {say_share(rate)}",
        )
        for index, (period, rate) in enumerate(zip(history.periods, rates, strict=True))
        if rate is not None
    ]
    levels = [(_y(part / 4), f"{floor + (1 - floor) * part / 4:.0%}") for part in range(5)]
    return _chart(history, title, note, marks=marks, levels=levels, colour=colour, saved=None)


def _amounts(
    history: History,
    title: str,
    note: str,
    amounts: Sequence[tuple[float, float]],
    say: Callable[[float], str],
    scale: tuple[int, str],
) -> Chart:
    unit, label = scale
    highest = max(map(sum, amounts)) / unit or 1
    step = _round_step(highest / 4)
    steps = math.ceil(highest / step)
    top = steps * step * unit
    marks = [
        _Mark(
            _x(history, index),
            _y(spent / top),
            f"{_name(history, period)}: {say(spent)} spent, {say(saved)} saved",
            _y((spent + saved) / top),
        )
        for index, (period, (spent, saved)) in enumerate(zip(history.periods, amounts, strict=True))
        if period.figures.runs
    ]
    digits = max(0, -math.floor(math.log10(step)))
    digits = max(digits, 2) if digits and "$" in label else digits
    levels = [(_y(n / steps), label.format(f"{n * step:,.{digits}f}")) for n in range(steps + 1)]
    return _chart(history, title, note, marks=marks, levels=levels, colour=_AGENT, saved=_REPLAY)


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on, at any power of ten, that is at least ``least``."""
    power = 10.0 ** math.floor(math.log10(least))
    return next((factor * power for factor in (1, 2, 5) if factor * power >= least), 10 * power)


def _chart(history: History, title: str, note: str, **drawing: object) -> Chart:
    periods = list(enumerate(history.periods))
    every = math.ceil(len(periods) / _DATES_SHOWN)
    svg = render(
        "chart.svg",
        title=title,
        note=note,
        size=(_WIDTH, _HEIGHT),
        left=_LEFT,
        right=_RIGHT,
        bottom=_BOTTOM,
        dates=[(_x(history, index), _date(history, period)) for index, period in periods[::every]],
        bar=round(min((_RIGHT - _LEFT) / len(periods) * 0.72, 36), 1),
        **drawing,
    )
    return Chart(title, note, "".join(svg))


def _x(history: History, index: int) -> float:
    return round(_LEFT + (_RIGHT - _LEFT) * (index + 0.5) / len(history.periods), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)


def _date(history: History, period: Period) -> str:
    day = period.start
    is_long = (history.end - history.start).days > 200
    return f"{day:%b %Y}" if is_long else f"{day.day} {day:%b}"


def _name(history: History, period: Period) -> str:
    day = say_range(period.start, period.start)
    names = {"day": day, "week": f"The week from {day}", "month": f"{period.start:%B %Y}"}
    return names[history.unit]
