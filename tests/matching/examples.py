"""A step taught on one page, and what must become of it on others."""

import re

from tests.matching.stage import FAILED, PASSED, Lesson, verdict


class Taught:
    """In these pages, a ``*`` straight after a tag's name marks the element that is meant."""

    def __init__(self, stage, instruction, html, *moves, **values):
        self._stage = stage
        self._lesson = Lesson(instruction, moves or (("click", "T"),), values)
        self._store = stage.teach(_marked(html), self._lesson)
        self._html = html

    def _replay(self, html, values):
        values = self._lesson.values | values
        page = _marked(self._html if html is None else html)
        return self._stage.replay(page, self._lesson, self._store, values), values

    def acts(self, html=None, **values):
        replay, values = self._replay(html, values)
        assert replay.miss is None, f"{replay.miss}"
        assert replay.result == self._lesson.inputs(values)

    def gives(self, result, html=None, **values):
        replay, _ = self._replay(html, values)
        assert replay.miss is None, f"{replay.miss}"
        assert replay.result == result

    def passes(self, html=None, **values):
        self.gives(PASSED, html, **values)

    def fails(self, html=None, **values):
        self.gives(FAILED, html, **values)

    def does_not_pass(self, html=None, **values):
        replay, _ = self._replay(html, values)
        assert verdict(replay, FAILED) != "wrong"

    def misses(self, html=None, *, saying="", **values):
        replay, _ = self._replay(html, values)
        assert replay.miss, f"it went ahead: {replay.result}"
        assert not replay.result
        assert saying in replay.miss.found

    def stops_after(self, moves, html=None, **values):
        replay, values = self._replay(html, values)
        assert replay.miss, f"it went ahead: {replay.result}"
        assert replay.result == self._lesson.inputs(values)[:moves]


def _marked(html):
    return re.sub(r"<([\w-]+)\*", r'<\1 data-o="T"', html)


def each(template, *rows):
    """``template`` for each row of "cell|cell". Only a row that starts with ``*`` keeps marks."""
    return "".join(
        (template if row[0] == "*" else template.replace("*", "")).format(
            *row.lstrip("*").split("|")
        )
        for row in rows
    )


def table(*rows, head="", last="<button*>Delete</button>"):
    header = "".join(f"<th>{text}" for text in head.split("|")) + "<th>" if head else ""
    cells = "".join(f"<td>{{{i}}}" for i in range(rows[0].count("|") + 1)) if rows else ""
    return f"<table><thead><tr>{header}<tbody>{each(f'<tr>{cells}<td>{last}', *rows)}</table>"
