"""What an instruction says matters (rule 3): its values, its names and numbers, and its words."""

import re
from collections.abc import Iterable

from trajcache.core import templates

_EMPTY_WORDS = frozenset(
    """a an the this that these those it its of to in on at by for from with without into onto as
    and or but if then than so is are was were be been has have had do does not no yes all any
    each my your our their his her you we they them who which what when where there here please
    click press tap enter type fill choose pick select open go make set use using called named
    page button link field box row item shown show shows should now again also out off up down
    new""".split()
)
_RANKS = (
    r"first|second|third|fourth|fifth|\d+(st|nd|rd|th)|last|top|bottom|best|worst|most|least",
    r"any|random|another|recent|next available|suitable|similar|appropriate|whichever",
    r"(cheap|dear|pric|new|old|lat|earl|young|high|low|larg|small|big|long|short|near|clos|fast"
    r"|slow|quick|soon|few|great|heav|light|busi|safe|rich|empti|full)\w?est",
    # German, French, Spanish and Portuguese, Italian, Dutch, Russian.
    r"(erst|letzt|best|günstigst|billigst|teuerst|neuest|ältest|höchst|niedrigst|größt|kleinst)e\w?",
    r"premi(er|ère)|derni(er|ère)|meilleure?|l[ea] (plus|moins)",
    r"prim(er|eir)[oa]?|últim[oa]|mejor|melhor|más|mais (barat|car|recent|antig)\w+",
    r"prim[oa]|ultim[oa]|migliore|più",
    r"eerste|laatste|goedkoopste|duurste|nieuwste|oudste",
    r"(сам|перв|лучш)(ый|ая|ое|ую|ий|ее)|последн\w+",
)
_JUDGEMENT = re.compile(
    rf"\b({'|'.join(_RANKS)})\b(?![ _-]?name| and (last|first) name)|最|一番|가장", re.IGNORECASE
)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|(?<!\w)'([^']+)'(?!\w)")
_TOKEN = re.compile(r"[^\W_](?:[\w@.'’/:+-]*[^\W_])?")
_SENTENCE = re.compile(r"[.!?;]\s+")


def literal_text(template: str) -> str:
    """The instruction without its placeholders."""
    return "".join(part if isinstance(part, str) else " , " for part in templates.parse(template))


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def meaningful_words(literal: str) -> tuple[str, ...]:
    words = words_in(literal)
    return tuple(
        dict.fromkeys(w for w in words if w not in _EMPTY_WORDS and (len(w) > 2 or not w.isascii()))
    )


def words_apart_from(name: str, template: str) -> tuple[str, ...]:
    """Its meaningful words, but for those that say what the value ``name`` is."""
    own = set(words_in(name))
    parts = templates.parse(template)
    for at, part in enumerate(parts):
        if not isinstance(part, str) and part.name == name:
            own.update(meaningful_words(literal_text(templates.join(parts[:at])))[-1:])
    return tuple(word for word in meaningful_words(literal_text(template)) if word not in own)


def calls_for_judgement(literal: str) -> bool:
    """Whether it picks by rank or taste, as with "the cheapest", and not by name."""
    return _JUDGEMENT.search(_QUOTED.sub("", literal)) is not None


def proper_names(literal: str) -> tuple[str, ...]:
    """What it quotes, its numbers and codes, and its runs of capitalised words after the first."""
    names = [next(filter(None, found)) for found in _QUOTED.findall(literal)]
    for sentence in _SENTENCE.split(_QUOTED.sub(" , ", literal)):
        names += _names_in(sentence)
    return tuple(dict.fromkeys(names))


def _names_in(sentence: str) -> Iterable[str]:
    run: list[str] = []
    end = 0
    for number, found in enumerate(_TOKEN.finditer(sentence)):
        token = re.sub(r"['’]s$", "", found[0])
        is_capital = number > 0 and token[0].isupper() and token != "I"
        is_code = bool(re.search(r"[\d@_]|\w\.\w", token)) and not _JUDGEMENT.fullmatch(token)
        if run and not ((is_capital or is_code) and sentence[end : found.start()] == " "):
            yield " ".join(run)
            run = []
        if is_capital:
            run.append(token)
        elif is_code:
            yield token
        end = found.end() - (token != found[0])
    if run:
        yield " ".join(run)
