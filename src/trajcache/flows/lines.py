"""The line from a worker to its Runner: leave to begin, events as they happen, and word to stop.

A worker in the Runner's process calls it directly, and one on its machine uses a private local
socket. Any other has no line, and brings its events back when its flow ends.
"""

import os
import pickle
import threading
import uuid
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from typing import Protocol

from attrs import field, frozen

from trajcache.core.events import Event
from trajcache.core.secrets import Redactor
from trajcache.flows.parcel import pack

_LOST = (OSError, EOFError, AuthenticationError)


class Line(Protocol):
    def begin(self) -> bool:
        """Whether the job may start. It may only once."""

    def emit(self, event: Event) -> None: ...

    def scrub(self, redactor: Redactor) -> None: ...

    @property
    def stopping(self) -> bool: ...

    def hang_up(self) -> None: ...


@frozen
class Ticket:
    """How a worker reaches the Runner about one job."""

    id: str
    process: int
    address: str | None
    key: bytes = field(repr=False)


_lines: dict[str, Line] = {}


class Switchboard:
    """The Runner's end of every line."""

    def __init__(self) -> None:
        self._key = os.urandom(32)
        self._listener: Listener | None = None
        self._tickets: set[str] = set()
        self._closed = False
        with suppress(OSError):
            self._listener = Listener(backlog=64, authkey=self._key)
            threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def ticket(self, line: Line) -> Ticket:
        id = uuid.uuid4().hex
        _lines[id] = line
        self._tickets.add(id)
        address = str(self._listener.address) if self._listener else None
        return Ticket(id, os.getpid(), address, self._key)

    def close(self) -> None:
        self._closed = True
        for id in self._tickets:
            del _lines[id]
        if self._listener:
            with suppress(*_LOST):
                Client(self._listener.address).close()  # Wakes the thread that accepts.

    def _accept(self, listener: Listener) -> None:
        with listener:
            while not self._closed:
                with suppress(*_LOST):
                    threading.Thread(target=_serve, args=(listener.accept(),), daemon=True).start()


def _serve(connection: Connection) -> None:
    with connection, suppress(*_LOST):
        line = _lines.get(connection.recv())
        if line is None or not line.begin():
            connection.send(False)
            return
        try:
            connection.send(True)
            _relay(connection, line)
        finally:
            line.hang_up()


def _relay(connection: Connection, line: Line) -> None:
    told = False
    while True:
        if line.stopping and not told:
            told = True
            with suppress(OSError):
                connection.send("stop")
        if not connection.poll(0.05):
            continue
        match pickle.loads(connection.recv_bytes()):
            case Redactor() as redactor:
                line.scrub(redactor)
            case Event() as event:
                line.emit(event)
            case _:
                return


class _SocketLine:
    def __init__(self, connection: Connection, id: str) -> None:
        self._connection = connection
        self._id = id

    def begin(self) -> bool:
        with suppress(*_LOST):
            self._connection.send(self._id)
            if self._connection.recv():
                return True
        self._connection.close()
        return False

    def emit(self, event: Event) -> None:
        self._send(event)

    def scrub(self, redactor: Redactor) -> None:
        self._send(redactor)

    @property
    def stopping(self) -> bool:
        """Also true once the Runner is gone: the flow then stops and tears down."""
        return self._connection.poll()

    def hang_up(self) -> None:
        self._send(None)
        self._connection.close()

    def _send(self, message: object) -> None:
        with suppress(OSError):
            self._connection.send_bytes(pack(message))


class Notebook:
    """Stands in for a line that cannot be had."""

    stopping = False

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.redactor: Redactor | None = None

    def begin(self) -> bool:
        return True

    def emit(self, event: Event) -> None:
        self.events.append(event)

    def scrub(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.events = redactor.data(self.events)

    def hang_up(self) -> None:
        pass


def dial(ticket: Ticket) -> Line:
    """The worker's end of a job's line."""
    if ticket.process == os.getpid() and ticket.id in _lines:
        return _lines[ticket.id]
    if ticket.address:
        with suppress(ValueError, *_LOST):
            return _SocketLine(Client(ticket.address, authkey=ticket.key), ticket.id)
    return Notebook()
