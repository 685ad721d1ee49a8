"""The ``tools=`` and ``on_event=`` seams."""

from collections.abc import Callable

from attrs import frozen

from trajcache.core.events import Event
from trajcache.testing.conformance import samples
from trajcache.testing.conformance.rules import calling


@frozen
class _FromALaterRelease(Event):
    """Kinds of event may be added, so a listener must pass over those it does not know."""


def check_on_event(on_event: Callable[[Event], object]) -> None:
    """Send it a flow that passes and one that fails, with every kind of event and one unknown."""
    with calling() as call:
        for event in (
            *samples.flow(passed=True),
            _FromALaterRelease(),
            *samples.flow(passed=False),
        ):
            try:
                call(on_event, event)
            except Exception as error:
                kind = type(event).__name__
                raise AssertionError(f"on_event raised {error!r} for {kind}.") from error
