"""Money, time and counts in a person's words."""

from datetime import date

from trajcache.core.steps import StepResult
from trajcache.runs import Totals

_SOURCES = {"replay": "replayed", "repair": "repaired", "agent": "by the agent"}


def say_cost(cost: float | None, with_reports: float | None = None) -> str:
    """Such as ``$0.38``, or ``$0.38 ($0.41 with reporting)``. An unknown cost is empty."""
    if cost is None:
        return ""
    digits = 4 if 0 < cost < 0.01 else 2
    said = "<$0.0001" if 0 < cost < 0.00005 else f"${cost:,.{digits}f}"
    if with_reports is None or with_reports <= cost:
        return said
    whole = say_cost(with_reports)
    return f"{said} ({f'${with_reports:,.4f}' if whole == said else whole} with reporting)"


def say_duration(seconds: float) -> str:
    """Such as ``240 ms``, ``3.2 s``, ``4 min 5 s`` or ``31 h 12 min``."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.0005 else "0 s"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if seconds < 3599.5:
        (large, small), units = divmod(round(seconds), 60), ("min", "s")
    else:
        (large, small), units = divmod(round(seconds / 60), 60), ("h", "min")
    return f"{large:,} {units[0]}" + (f" {small} {units[1]}" if small else "")


def say_share(share: float | None) -> str:
    """Such as ``97%``. Only all is ``100%`` and only none is ``0%``. An unknown share is a dash."""
    if share is None:
        return "–"
    if 0.99 < share < 1 or 0 < share < 0.01:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def say_count(count: int, noun: str) -> str:
    """Such as ``1 test`` or ``1,200 tests``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_source(step: StepResult) -> str:
    """``replayed``, ``repaired`` or ``by the agent``, unless it needs none or was not done."""
    undone = {"skipped": "passed over", "broken": "not done"}
    is_direct = step.source == "replay" and not step.cacheable
    return undone.get(step.status, "done directly" if is_direct else _SOURCES[step.source])


def say_sources(totals: Totals) -> str:
    """How the steps were done, such as ``4 replayed · 1 repaired``."""
    counts = zip(
        (totals.replayed, totals.repaired, totals.by_agent), _SOURCES.values(), strict=True
    )
    return " · ".join(f"{count:,} {word}" for count, word in counts if count)


def say_savings(totals: Totals) -> str:
    """What replays saved against their recordings, such as ``$1.20 and 3 min``. Often empty."""
    money = say_cost(totals.saved_cost) if totals.saved_cost else ""
    time = say_duration(totals.saved_seconds) if totals.saved_seconds > 0 else ""
    return " and ".join(filter(None, (money, time)))


def say_range(start: date, end: date) -> str:
    """Such as ``1 March to 30 April 2027``."""
    last = f"{end.day} {end:%B} {end.year}"
    year = "" if start.year == end.year else f" {start.year}"
    return last if start == end else f"{start.day} {start:%B}{year} to {last}"
