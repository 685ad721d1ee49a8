"""A long conversation, a page at a time, and the part of it that explains a result."""

from collections.abc import Sequence

from attrs import frozen

from trajcache.exporters import Item, StepRecord, steps_of
from trajcache.runs import Phase

EVENTS = 250
"""How many events one page shows."""
_TAIL = 150
"""How far from its end a test is read for the cause of its result."""


@frozen
class Excerpt:
    """Events ``start`` to ``end`` of ``total``, as the steps of each phase that has any of them."""

    start: int
    end: int
    total: int
    parts: tuple[tuple[Phase, list[StepRecord]], ...]
    offsets: dict[str, int]

    @classmethod
    def of(cls, phases: Sequence[Phase], start: int | None, *, from_end: bool) -> Excerpt:
        """With no ``start``, it is the first page, or the last if ``from_end``."""
        total = sum(phase.count for phase in phases)
        if start is None or start >= total:
            start = total - EVENTS if from_end or start else 0
        start = max(start, 0) if total > EVENTS else 0
        end = min(start + EVENTS, total)
        parts, offsets, offset = [], {}, 0
        for phase in phases:
            offsets[phase.id] = offset
            skip, stop = max(start - offset, 0), min(end - offset, phase.count)
            if skip < stop or (not phase.count and start <= offset <= end):
                parts.append((phase, steps_of(phase, skip, stop - skip)))
            offset += phase.count
        return cls(start, end, total, tuple(parts), offsets)

    @property
    def earlier(self) -> int:
        return max(self.start - EVENTS, 0)

    @property
    def last(self) -> int:
        return max(self.total - EVENTS, 0)


@frozen
class Cause:
    """The step that decided a result, and the miss or lost check in it, if there is one."""

    step: StepRecord
    item: Item | None

    @classmethod
    def among(cls, steps: Sequence[StepRecord]) -> Cause | None:
        for statuses in (("failed", "broken"), ("warning",)):
            for step in steps:
                if step.result and step.result.status in statuses:
                    return cls(step, next(filter(_went_wrong, reversed(step.items)), None))
        return None

    @classmethod
    def of(cls, phase: Phase) -> Cause | None:
        return cls.among(steps_of(phase, max(phase.count - _TAIL, 0)))


def _went_wrong(item: Item) -> bool:
    return item.kind == "miss" or not getattr(item.event, "held", True)
