"""What a model says about a test. It is prose beside the result, and never markup."""

import re
from collections.abc import Collection

from attrs import frozen

FILE = "explanation.txt"

_STEP = re.compile(r"\W*step (\d{1,6})\W*?[:.][\s*]*(.*)", re.IGNORECASE)


@frozen
class Explanation:
    """Paragraphs about the whole test, and those about each step by its number."""

    overall: tuple[str, ...] = ()
    notes: tuple[tuple[int, str], ...] = ()

    @classmethod
    def parse(cls, text: str, steps: Collection[int]) -> Explanation:
        """A line that begins ``Step 2:`` belongs to that step, if there is one."""
        overall, notes = [], []
        for line in filter(None, map(str.strip, text.splitlines())):
            match = _STEP.fullmatch(line)
            if match and match[2] and int(match[1]) in steps:
                notes.append((int(match[1]), match[2]))
            else:
                overall.append(line)
        return cls(tuple(overall), tuple(notes))

    def of(self, step: int) -> list[str]:
        return [note for number, note in self.notes if number == step]
