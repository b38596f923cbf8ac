"""Cuts a clause into terms: plain words, and the values that facts can disagree on."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from ..text.patterns import pattern
from ..text.stems import PATH
from ..text.technologies import HINTS, mentions
from ..text.thesaurus import HOLLOW, LIGHT, OPPOSITES, concepts, concepts_in, is_listed
from .quantities import quantities

_CODE = pattern(r"""
    `[^`]+`|(?:(?<=run )|(?<=with )|(?<=is ))(?:make|just) (?!sure|the\b|an?\b|it\b)[\w:-]+
    (?=$|[,.]| (?:to|for|before|now)\b)|(?:(?<=use )|(?<=no )|(?<=avoid ))any(?=$| in )""")
_ADDRESS = pattern(r"https?://[^\s,;)`]*[\w/]|(?<![\w/])(?!and/|ci/)[a-z_][\w.-]+/[\w/.*-]*[\w/*]")
_IDENTIFIER = re.compile(
    r""""[^"]+"|(?<![\w-])(?:--?[a-z][\w-]*|[\#@][\w-]+
    |[A-Za-z]\w*(?:(?:[_.@]|::)[A-Za-z]\w*)+|\w+_(?!\w)|[A-Z]?[a-z]+[A-Z]\w*|[A-Z]+(?:-[A-Z]\w*)+)""",
    re.VERBOSE | re.ASCII,
)

NUMBERS_AN_ENTRY = pattern(r"\b(?:step|phase|stage|option|part|tier|rule|row) \W*$")
_VERSION_OF = pattern(r" ?(?:version:? )?(?:is |to |>= ?)?")
_COUNTS = pattern(r" [a-z]+[^si ]s\b")
_MEASURES = {"frequency": "rate framerate", "size": "size"}
_NAME = pattern(r"[#@]?[a-z\d][a-z\d-]*_?|\"[^\"]+\"")
# One of a series: a region, or a name with a number, such as ES2022.
_SERIES = pattern(r"""
    (?<![\w-])(?:[a-z]+-(?:north|south|east|west|central)+-?\d|([a-z]{2,})-?\d[\w.]*)\b""")


class Sort(Enum):
    WORD = auto()
    TOOL = auto()
    CHOICE = auto()  # a known convention, or a word with a known opposite
    AMOUNT = auto()
    LITERAL = auto()  # a path, a command or an identifier


class Term(NamedTuple):
    key: str  # the same for all that means the same
    said: str
    start: int
    end: int
    sort: Sort = Sort.WORD
    questions: tuple[str, ...] = ()  # two values that answer one question are rivals
    implies: frozenset[str] = frozenset()  # as PostgreSQL does "database"
    narrows: bool = False  # it says where, when or what for
    link: str = ""  # the word that gives it as a value, such as "is" or "with"
    is_denied: bool = False  # it follows a "not"
    is_an_option: bool = False  # it is one of "A, B or C"

    def agrees(self, other: "Term") -> bool:
        """Whether they are equal, or one is a case of the other, as 3.12.1 is of 3.12."""
        if self.sort is not other.sort or self.sort not in (Sort.AMOUNT, Sort.LITERAL):
            return self.key == other.key or self.said.lower() == other.said.lower()
        short, long = sorted((self.key, other.key), key=len)
        if self.sort is Sort.AMOUNT:
            return short == long or (long.startswith(f"{short}.") and "version" in self.implies)
        is_within = f" {short} " in f" {long} " or f"/{short}/" in f"/{long}/"
        return is_within or self.said.lower() == other.said.lower()

    def is_among(self, others: Iterable["Term"]) -> bool:
        return any(self.agrees(other) or self.key in other.implies for other in others)


def weight(found: Iterable[Term]) -> float:
    """Counts distinct terms. A general word counts half, and one such as "code" nothing."""
    keys = {term.key: term.sort is Sort.WORD for term in found}
    words = [key for key, is_a_word in keys.items() if is_a_word]
    return len(keys) - sum((key in LIGHT) + (key in HOLLOW) for key in words) / 2


def terms(text: str) -> list[Term]:
    """Returns the terms of a text in order, without filler."""
    found: list[Term] = []
    rest = text
    for finder in (_code, _places, _known, _identifiers, _amounts, _words):
        for term in list(finder(rest)):
            if "\0" not in rest[term.start : term.end]:
                found.append(term)
                rest = rest[: term.start] + "\0" * (term.end - term.start) + rest[term.end :]
    found.sort(key=lambda term: term.start)
    # The 18 of "React 18" is no rival to the 20 of "Node 20".
    for n, (x, y) in enumerate(pairwise(found), 1):
        is_bare = y.questions == ("number",) and not _COUNTS.match(text, y.end)
        if x.sort is Sort.TOOL and is_bare and _VERSION_OF.fullmatch(text, x.end, y.start):
            found[n] = y._replace(questions=(f"{x.key} version",), implies=concepts_in("version"))
    return found


def _literal(said: str, start: int, question: str = "") -> Term:
    question = question or ("name" if _NAME.fullmatch(said) else "code")
    key = re.sub(r"^(?:https?://|\.?/|run )|[/.*]+$", "", said.strip('`" ')) or said
    implies = concepts_in(key).union(mention.name for mention in mentions(key))
    return Term(key, said, start, start + len(said), Sort.LITERAL, (question,), implies)


def _code(text: str) -> Iterator[Term]:
    """Yields what is in backticks, but for a known name or an amount. A command's tool is one."""
    for span in _CODE.finditer(text):
        code, start = span[0].strip("`"), span.start() + span[0].startswith("`")
        ends = [name.end for name in mentions(code) if name.start == 0]
        ends += [amount.end for amount in quantities(code) if amount.start == 0]
        if ends and code[ends[0] : ends[0] + 1] in ("", " "):
            code, start = code[ends[0] + 1 :], start + ends[0] + 1
        if code:
            is_a_place = " " not in code and (PATH.match(code) or _ADDRESS.match(code))
            question = "location" if is_a_place else "command" if " " in span[0] else ""
            yield _literal(code, start, question)


def _places(text: str) -> Iterator[Term]:
    places = [match for finder in (_ADDRESS, PATH) for match in finder.finditer(text)]
    for place in sorted(places, key=lambda match: -len(match[0])):
        if not any(m.start <= place.start() and m.end >= place.end() - 1 for m in mentions(text)):
            yield _literal(place[0].rstrip("."), place.start(), "location")


def _known(text: str) -> Iterator[Term]:
    for m in mentions(text):
        if m.categories != ("frequency",):  # "daily" is an amount
            sort = Sort.TOOL if m.is_tool else Sort.CHOICE
            implies = concepts_in(", ".join(HINTS[category] for category in m.categories))
            yield Term(m.name, text[m.start : m.end], m.start, m.end, sort, m.categories, implies)


def _identifiers(text: str) -> Iterator[Term]:
    for one in _SERIES.finditer(text):
        if not is_listed(one[0].lower()):
            yield Term(one[0].lower(), one[0], *one.span(), Sort.CHOICE, (one[1] or "region",))
    for name in _IDENTIFIER.finditer(text):
        words = concepts_in(name[0])
        if len(words) > 1 or not any(map(is_listed, words)):
            yield _literal(name[0], name.start())


def _amounts(text: str) -> Iterator[Term]:
    for dimension, value, start, end in quantities(text):
        if dimension == "number" and NUMBERS_AN_ENTRY.search(text, 0, start):
            continue
        question = "number" if dimension == "version" else dimension
        implies = concepts_in(_MEASURES.get(dimension, ""))
        if dimension == "rate":  # it has its noun inside it, as in "100 requests a day"
            implies = concepts_in(f"rate limit, {text[start:end]}")
        yield Term(value, text[start:end], start, end, Sort.AMOUNT, (question,), implies)


def _words(text: str) -> Iterator[Term]:
    for concept, start, end in concepts(text):
        said = text[start:end]
        if concept == "after" and text[end:].startswith(" \0"):
            continue  # "after an hour" gives no order of steps
        if concept in OPPOSITES:
            yield Term(concept, said, start, end, Sort.CHOICE, (OPPOSITES[concept],))
        elif concept and not is_listed(concept) and said.isascii() and said.istitle() and start:
            yield Term(concept, said, start, end, Sort.LITERAL, ("name",))
        elif concept:
            yield Term(concept, said, start, end)
