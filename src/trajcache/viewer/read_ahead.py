"""Reading the history in idle moments, so that the first dashboard need not wait for it."""

from __future__ import annotations

import threading
import time
from contextlib import suppress

from flask import Flask

from trajcache.core.errors import TrajcacheError
from trajcache.exporters import History
from trajcache.runs import RunStore

_AT_A_TIME = 10


def read_ahead(app: Flask, runs: RunStore) -> None:
    """Begin in the background. It stands aside while ``app`` answers, as both need the one core."""
    answering: set[int] = set()
    app.before_request(lambda: answering.add(threading.get_ident()))
    app.teardown_request(lambda _: answering.discard(threading.get_ident()))

    def read() -> None:
        with suppress(TrajcacheError):
            every = runs.search()
            for at in range(0, len(every), _AT_A_TIME):
                while answering:
                    time.sleep(0.02)
                History.of(every[at : at + _AT_A_TIME])

    threading.Thread(target=read, daemon=True).start()
