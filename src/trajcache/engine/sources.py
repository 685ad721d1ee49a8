"""Turning one run's text into references to where it came from (rules 7 and 8)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from trajcache.core import formats, templates
from trajcache.core.addresses import path_pattern
from trajcache.core.elements import Terms
from trajcache.core.playbook import digest
from trajcache.core.secrets import MASK, Redactor, Secret, Value, reveal
from trajcache.core.templates import ANY_NUMBER, ANY_TEXT, Part, Placeholder
from trajcache.engine import instruction

_LETTER = re.compile(r"[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
"""A letter of a script that puts spaces between its words."""
_DECIMAL = re.compile(r"\d[.,]\d")
_LONGEST_SPELLED = 500
_WILDCARDS = {ANY_TEXT: Placeholder("*"), ANY_NUMBER: Placeholder("#"), MASK: Placeholder("*")}

Spellings = dict[str, list[Placeholder]]


def _is_joined(left: str, right: str) -> bool:
    """Whether the end of one text runs on into the start of the next, as a word or as a number."""
    if _LETTER.fullmatch(left[-1:]) and _LETTER.fullmatch(right[:1]):
        return True
    return (
        _DECIMAL.fullmatch(left[-2:] + right[:1]) is not None
        or _DECIMAL.fullmatch(left[-1:] + right[:2]) is not None
    )


def _whole_words(
    texts: Iterable[str], text: str, *, any_case: bool = False
) -> list[tuple[int, int, str]]:
    """Where ``texts`` stand in ``text`` as whole words, in order.

    Of two that overlap, the longer.
    """
    lowered = text.lower()
    searched = lowered if any_case and len(lowered) == len(text) else text
    taken = bytearray(len(text))
    found = []
    for each in sorted(filter(None, texts), key=len, reverse=True):
        start = -1
        while (start := searched.find(each, start + 1)) >= 0:
            end = start + len(each)
            joined = _is_joined(text[max(start - 2, 0) : start], each) or _is_joined(
                each, text[end : end + 2]
            )
            if not joined and not any(taken[start:end]):
                taken[start:end] = b"\1" * len(each)
                found.append((start, end, each))
    return sorted(found)


def _is_distinctive(text: str) -> bool:
    """Whether a page that shows ``text`` is unlikely to do so by chance."""
    return (
        len(text) > 3
        and bool(re.search(r"[^\W\d]", text))
        and bool(re.search(r"[\d@ _]|.{9}", text))
    )


def _reading(placeholder: Placeholder) -> tuple[str, str]:
    """Two placeholders with the same reading mean the same: padding a day changes no date."""
    return placeholder.name, placeholder.format.replace("%-", "%") * placeholder.format.startswith(
        "date"
    )


class Sources:
    """What text in one step can have come from.

    ``ambiguous`` collects the names that are in doubt.
    """

    def __init__(
        self,
        template: str,
        own: Mapping[str, Value],
        inherited: Mapping[str, Value],
        redactor: Redactor,
    ) -> None:
        self.ambiguous: set[str] = set()
        self.typed: list[str] = []
        self._literal = instruction.literal_text(template)
        self._own = own
        self._inherited = inherited
        self._redactor = redactor

    @cached_property
    def _words(self) -> set[str]:
        return set(instruction.words_in(self._literal))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return instruction.proper_names(self._literal)

    @cached_property
    def judged(self) -> bool:
        return instruction.calls_for_judgement(self._literal)

    def _plain(self) -> dict[str, str]:
        return {name: value for name, value in self._own.items() if isinstance(value, str)}

    def _known(self) -> dict[str, str]:
        own = self._plain().values()
        inherited = self._inherited.items()
        return {
            n: v
            for n, v in inherited
            if isinstance(v, str) and _is_distinctive(v) and v not in own and v not in self._literal
        }

    def _spellings(self, *, on_a_page: bool) -> Spellings:
        """Each text that stands for a value. A value as it was given comes before any format."""
        exact: Spellings = defaultdict(list)
        other: Spellings = defaultdict(list)
        key = (lambda text: " ".join(text.split()).lower()) if on_a_page else str
        for name, text in self._plain().items():
            exact[key(text)].append(Placeholder(name))
            for spec, spelled in formats.spellings(text) if len(text) < _LONGEST_SPELLED else ():
                other[key(spelled)].append(Placeholder(name, spec))
        known = {key(text): [Placeholder(name)] for name, text in self._known().items()}
        return known | other | exact

    def terms(self, typing: str = "") -> Terms:
        """What to look for around a target. A short text that is being typed names nothing."""
        known = self._known()
        spelled = self._spellings(on_a_page=True)
        typed = [" ".join(text.split()).lower() for text in self.typed]
        short = {text.lower() for text in (*self.typed, typing) if len(text) < 3}
        values = [
            t for t, found in spelled.items() if t and t not in short and found[0].name not in known
        ]
        return Terms(
            values=tuple(text for text in values if len(text) < _LONGEST_SPELLED),
            names=tuple(name for name in self.names if name.lower() not in short),
            words=instruction.meaningful_words(self._literal),
            known=tuple(known.values()),
            typed=tuple(text for text in typed if 2 < len(text) < _LONGEST_SPELLED),
            judged=self.judged,
        )

    def _pick(self, text: str, found: list[Placeholder]) -> Placeholder:
        in_the_instruction = text.strip() and _whole_words(
            [text.lower()], self._literal, any_case=True
        )
        if len({_reading(each) for each in found}) > 1 or in_the_instruction:
            self.ambiguous.update(each.name for each in found)
        return found[0]

    def _substituted(
        self, text: str, spellings: Spellings, *, any_case: bool = False
    ) -> list[Part]:
        parts: list[Part] = []
        done = 0
        for start, end, spelled in _whole_words(spellings, text, any_case=any_case):
            parts += [text[done:start], self._pick(spelled, spellings[spelled])]
            done = end
        return [part for part in (*parts, text[done:]) if part != ""]

    def of_page_text(self, text: str, *, leave: Iterable[str] = ()) -> str:
        """A template for what a page shows. The values in ``leave`` stay as they are."""
        spellings = self._spellings(on_a_page=True)
        for each in leave:
            self.ambiguous.update(found.name for found in spellings.pop(each, ()))
        parts: list[Part] = []
        for part in self._substituted(self._without_secrets(text), spellings, any_case=True):
            pieces = (
                re.split(f"([{ANY_TEXT}{ANY_NUMBER}]|{re.escape(MASK)})", part)
                if isinstance(part, str)
                else ()
            )
            parts += [_WILDCARDS.get(piece, piece) for piece in pieces] or [part]
        return templates.join(parts)

    def _without_secrets(self, text: str) -> str:
        """A label is no leak for reading "Password" when the password is "password"."""
        if text in self._plain().values():
            return text
        masked = self._redactor.text(text)
        secrets = [each.reveal() for each in self._secrets()]
        is_a_word = any(
            s.isalpha() and s.lower() in text.lower() and s not in text for s in secrets
        )
        return (
            text if is_a_word and not self._redactor.finds(re.sub("[A-Z]", " ", text)) else masked
        )

    def of_free_text(self, text: str, *, references: bool = True) -> str:
        """A template for text that nothing depends on, such as the agent's thought."""
        doubts = set(self.ambiguous)
        parts = templates.parse(self.of_page_text(text))
        self.ambiguous = doubts
        return templates.join(
            p if references or isinstance(p, str) else Placeholder("*") for p in parts
        )

    def of_typed_text(self, typed: Value, *, password: bool = False) -> tuple[str, bool]:
        """A template for what is typed, and whether all of it has a source."""
        text = reveal(typed)
        secrets = {
            n: v for n, v in {**self._inherited, **self._own}.items() if isinstance(v, Secret)
        }
        if named := self._secret_named(typed, secrets, password):
            return str(Placeholder(named)), True
        spellings = self._spellings(on_a_page=False)
        for name, secret in secrets.items():
            for spelled in (secret.reveal(), str(Placeholder(name))):
                spellings.setdefault(spelled, [Placeholder(name)])
        if text in spellings:
            return str(self._pick(text, spellings[text])), True
        parts = self._substituted(text, spellings)
        words = (
            word for part in parts if isinstance(part, str) for word in instruction.words_in(part)
        )
        if all(
            word in self._words or (not word.isascii() and word in self._literal) for word in words
        ):
            return templates.join(parts), True
        earlier = [
            name for name, value in self._inherited.items() if value == text and len(text) > 2
        ]
        return (str(Placeholder(earlier[-1])), True) if earlier else (templates.join(parts), False)

    def _secret_named(
        self, typed: Value, secrets: Mapping[str, Secret], password: bool
    ) -> str | None:
        """Of equal secrets: the one given, else the step's own, else one that suits the field."""
        equal = [name for name, secret in secrets.items() if secret.reveal() == reveal(typed)]
        ranked = sorted(
            equal,
            key=lambda name: (
                secrets[name] is not typed,
                name not in self._own,
                ("pass" in name.lower()) != password,
            ),
        )
        return ranked[0] if ranked else None

    def of_address(self, address: str) -> tuple[str, bool]:
        """A template for a URL, and whether every id in it has a source."""
        spellings = self._spellings(on_a_page=False)
        for name, value in {**self._known(), **self._own}.items():
            text = reveal(value)
            for spec in ("slug", "url", "query") if isinstance(value, str) else ("query",):
                spellings.setdefault(formats.apply(text, spec), [Placeholder(name, spec)])
            spellings.setdefault(
                text if isinstance(value, str) else str(Placeholder(name)), [Placeholder(name)]
            )
        parts = self._substituted(address, spellings)
        in_query = False
        for index, part in enumerate(parts):
            if isinstance(part, str):
                in_query |= "?" in part
            elif not part.format and not re.match(
                "https?://|/", reveal({**self._inherited, **self._own}[part.name])
            ):
                parts[index] = Placeholder(part.name, "query" if in_query else "url")
        path = re.sub(r"^\w+://[^/]*", "", "".join(p if isinstance(p, str) else "/" for p in parts))
        return templates.join(parts), all(run in self._literal for run in re.findall(r"\d+", path))

    def of_path(self, url: str) -> str:
        """A template for a URL's path.

        What the instruction or a value names in it must be there again.
        """
        data = [
            reveal(value)
            for value in (*self._own.values(), *self._known().values(), *self._secrets())
        ]
        kept = {name: templates.escape(name) for name in self.names}
        kept |= {
            text: str(Placeholder(name)) for name, text in self._plain().items() if "/" not in text
        }
        return path_pattern(url, [text for text in data if len(text) < _LONGEST_SPELLED], kept)

    def _secrets(self) -> list[Secret]:
        values = (*self._own.values(), *self._inherited.values())
        return [value for value in values if isinstance(value, Secret)]

    def is_part_of_a_secret(self, text: str) -> bool:
        """As when a key or a one-time code is typed into several boxes."""
        piece = "".join(instruction.words_in(text))
        own = (value for value in self._own.values() if isinstance(value, Secret))
        whole = self._secrets() if len(piece) > 3 else own
        return bool(piece) and any(
            piece in "".join(instruction.words_in(each.reveal())) for each in whole
        )

    def pin(self, text: str) -> str:
        """A digest of how something reads, but for this flow's own distinctive values in it."""
        values = {**self._inherited, **self._own}
        names = {
            v.lower(): n.lstrip("^")
            for n, v in values.items()
            if isinstance(v, str) and _is_distinctive(v)
        }
        text = self._redactor.text(text)
        parts, done = [], 0
        for start, end, value in _whole_words(names, text, any_case=True):
            parts += [text[done:start], f"{{{names[value]}}}"]
            done = end
        return digest(" ".join("".join([*parts, text[done:]]).split()))
