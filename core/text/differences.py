"""Finds the few words in which two rival facts differ, however each is phrased."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum, auto
from functools import lru_cache

from .patterns import pattern, wordset
from .snippet import Span
from .technologies import mentions
from .terms import CJK
from .thesaurus import LIGHT, OPPOSITES, concepts

FEW = 3  # places on one side; more would leave the eye nowhere to go
LONGEST_SLOT = 3  # words that stand where the other fact has others
LONGEST_COMPARED = 2000  # characters

# A path, a version or a flag stays whole.
_JOINED = re.compile(
    rf"(?:(?<![\w-])--?(?=[a-z])|(?<!\S)[~.]?/|[$@*]|(?<![\w.])\.)?[^\W{CJK}]+"
    rf"(?:(?:[./:@*]+|(?<=\d),(?=\d{{3}})|-(?=\d)|(?<=\d)-)[^\W{CJK}]+)*[/%]?",
)
_HYPHENATED = re.compile(r"\b[a-z]+(?:-[a-z]+)+", re.IGNORECASE)
_CODE = re.compile(r"`[^`]+`")
_FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
_LOOKS_NAMED = re.compile(r"[\d_/@$*]|\w[.:]\w|^[.-]|[a-z][A-Z]")
_DENIES = pattern(r"""
    \b(?:never|(?:do|does|must|should|is|are|can|will) ?not|not|no longer|no|nothing|none|nobody
    |(?:do|does|is|are|ca|wo|should|must)n['’]?t|avoid|without|forbidden|banned|prohibited
    |off[ -]limits|instead of|rather than|nicht|kein\w*|nie(?:mals)?|nunca|jamais|pas|não|не)\b
    |不要|不得|不能|不再|禁止|不|ないで|ません|ない|않|금지""")
_INSISTS = pattern(r"""
    \b(?:always|must|may|can|ok(?:ay)?|fine|allowed|required|only|immer|siempre|toujours)\b
    |总是|必须|可以|必ず|항상""")
_NUMERALS = wordset("zero one two three four five six seven eight nine ten twice hundred million")
_SWITCHED = pattern(r"""
    \b(?:en|dis)abled?\b|\b(?:on|off)(?=$|[.,;)]| by default| (?:in|for)\b)
    |(?<=\bturn )(?:on|off)\b|(?<=\bturned )(?:on|off)\b""")
_REASON = pattern(r"\bbecause\b|\bso that\b|\bsince\b")
_CLAUSE_ENDS = re.compile(r"[,;:()—，。、]|\. | - ")


class Weight(IntEnum):
    """How surely a word that the other fact lacks is the point of the clash."""

    GENERAL = auto()
    PLAIN = auto()
    NAME = auto()  # code, a path, a number or a known tool


@dataclass(frozen=True)
class _Word:
    key: str
    span: Span
    weight: Weight
    kinds: frozenset[str]  # what it is one of, such as "database"
    is_denied: bool


@lru_cache(maxsize=256)
def differences(a: str, b: str) -> tuple[list[Span], list[Span]]:
    """Returns the spans to highlight in each text. Filler, endings and synonyms don't count."""
    if _claim(a) != _claim(b):
        a, b = _claim(a), _claim(b)
    a, b = a[:LONGEST_COMPARED], b[:LONGEST_COMPARED]
    ours, theirs = _words(a), _words(b)
    first, second = _apart(a, ours, b, theirs), _apart(b, theirs, a, ours)
    is_shuffled = sorted(word.key for word in ours) == sorted(word.key for word in theirs)
    if is_shuffled and not (first or second):  # their order is the point
        first, second = _moved(ours, theirs), _moved(theirs, ours)
    return _joined(a, first), _joined(b, second)


def _claim(text: str) -> str:
    """Returns the text up to its reason, on which the two needn't agree."""
    reason = _REASON.search(text, 12)
    return text[: reason.start()] if reason else text


def _words(text: str) -> list[_Word]:
    """Returns the words that carry meaning, in order."""
    code = [found.span() for found in _CODE.finditer(text)]
    denials = [found.span() for found in _DENIES.finditer(text)]
    taken: set[int] = {at for span in denials for at in range(*span) if not _inside(at, code)}
    words = []

    def add(key: str, start: int, end: int, weight: Weight, *kinds: str) -> None:
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            before = (after for _, after in denials if after <= start)
            is_denied = any(not _CLAUSE_ENDS.search(text, after, start) for after in before)
            words.append(_Word(key, (start, end), weight, frozenset(kinds), is_denied))

    if switch := _SWITCHED.search(text):  # a later one is an exception to it
        state = "on" if switch[0].lower().startswith(("on", "en")) else "off"
        add(state, *switch.span(), Weight.PLAIN, "switch")
    for named in mentions(text):
        weight = Weight.NAME if named.is_tool else Weight.PLAIN
        add(named.name, named.start, named.end, weight, *named.categories)
    for found in (*_FLAG.finditer(text), *_JOINED.finditer(text)):
        if _LOOKS_NAMED.search(said := found[0]) and said not in ("e.g", "i.e", "and/or"):
            is_number = said.lstrip("v$")[:1].isdigit()
            kind = "number" if is_number else "path" if "/" in said else "name"
            add(said.lower().strip("/"), *found.span(), Weight.NAME, kind)
    rest = "".join(" " if at in taken else letter for at, letter in enumerate(text))
    for concept, start, end in concepts(rest):
        if text[start] in "<>":
            continue
        if text[start:end].lower() in _NUMERALS:
            add(text[start:end].lower(), start, end, Weight.GENERAL, "number")
        elif _inside(start, code):
            add(concept or text[start:end].lower(), start, end, Weight.NAME, "name")
        elif concept in OPPOSITES:
            add(concept, start, end, Weight.PLAIN, OPPOSITES[concept])
        elif concept.isdecimal():
            add(concept, start, end, Weight.NAME, "number")
        elif concept:
            add(concept, start, end, Weight.GENERAL if concept in LIGHT else Weight.PLAIN)
    return sorted(words, key=lambda word: word.span)


def _inside(at: int, spans: list[Span]) -> bool:
    return any(start <= at < end for start, end in spans)


def _apart(text: str, ours: list[_Word], other: str, theirs: list[_Word]) -> list[Span]:
    """Returns the best of the words that the other lacks, and a "never" that it contradicts."""
    own, stance = _lacking(ours, theirs), _stance(text, ours, other, theirs)
    contested = {kind for word in _lacking(theirs, ours) for kind in word.kinds}
    in_slots = _in_slots(ours, theirs)
    rivals = [word for word in own if word.kinds & contested or word in in_slots]
    names = [word for word in own if word.weight is Weight.NAME]
    plain = [word for word in own if word.weight is Weight.PLAIN]
    if len(own) <= FEW and len(own) * 2 <= len(ours):  # nearly the same sentence
        chosen = [*rivals, *names, *plain] or own
    else:  # in a paraphrase most plain words differ, and that means nothing
        chosen = rivals or names or (plain if len(plain) <= FEW and not stance else [])
    numbers = {word.span[1] for word in chosen if "number" in word.kinds}
    chosen += [unit for unit in own if unit.span[0] - 1 in numbers]
    spans = _joined(text, [_whole(text, word.span) for word in chosen])[:FEW]
    starts = {start for start, _ in spans}
    denials = [found.span() for found in _DENIES.finditer(text) if found.end() + 1 in starts]
    return [*stance, *denials, *spans]


def _whole(text: str, span: Span) -> Span:
    """Widens a span to the hyphenated word that it is part of."""
    start, end = span
    around = (found.span() for found in _HYPHENATED.finditer(text))
    return next(((min(a, start), max(b, end)) for a, b in around if a < end and start < b), span)


def _lacking(ours: list[_Word], theirs: list[_Word]) -> list[_Word]:
    """Returns the words that the other lacks. In "pnpm, not npm" a denied name is another word."""
    both_deny = all(any(word.is_denied for word in side) for side in (ours, theirs))

    def meaning(word: _Word) -> tuple[str, bool]:
        return word.key, both_deny and word.is_denied and bool(word.kinds)

    said = {meaning(word) for word in theirs}
    return [word for word in ours if meaning(word) not in said]


def _in_slots(ours: list[_Word], theirs: list[_Word]) -> set[_Word]:
    """Returns the words that stand where the other has different ones, in the same sentence."""
    matcher = _matcher(ours, theirs)
    if matcher.ratio() < 0.5:
        return set()
    return {
        word
        for change, start, end, their_start, their_end in matcher.get_opcodes()
        if change == "replace" and max(end - start, their_end - their_start) <= LONGEST_SLOT
        for word in ours[start:end]
        if word.weight == max(other.weight for other in ours[start:end])
    }


def _stance(text: str, ours: list[_Word], other: str, theirs: list[_Word]) -> list[Span]:
    """Returns its "never" or its "always", if only one of the two denies what they share."""
    shared = {word.key for word in ours} & {word.key for word in theirs}
    denied, they_deny = (
        {word.key for word in side if word.key in shared}
        - {word.key for word in side if not word.is_denied}
        for side in (ours, theirs)
    )
    denials, their_denials = [*_DENIES.finditer(text)], [*_DENIES.finditer(other)]
    if word := next((word for word in ours if word.key in denied - they_deny), None):
        return [found.span() for found in denials if found.end() <= word.span[0]][-1:]
    if denials and not their_denials:  # "force-pushing is forbidden"
        return [found.span() for found in denials if not _leads_on(text, found.end(), ours)][:1]
    if they_deny - denied or (their_denials and not denials):
        return [found.span() for found in _INSISTS.finditer(text)][:1]
    return []


def _leads_on(text: str, at: int, words: list[_Word]) -> bool:
    """Whether a word follows this place within its clause."""
    following = next((word for word in words if word.span[0] >= at), None)
    return bool(following and not _CLAUSE_ENDS.search(text, at, following.span[0]))


def _moved(ours: list[_Word], theirs: list[_Word]) -> list[Span]:
    pairs = zip(ours, theirs, strict=False)
    return [word.span for word, other in pairs if word.key != other.key][:FEW]


def _matcher(ours: list[_Word], theirs: list[_Word]) -> SequenceMatcher[str]:
    keys = ([word.key for word in side] for side in (ours, theirs))
    return SequenceMatcher(None, next(keys), next(keys), autojunk=False)


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Makes one span of neighbouring words."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and text[joined[-1][1] : start] in ("", " ", "-"):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
