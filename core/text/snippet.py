"""Finds where a query's words stand in a text, and cuts a snippet around them."""

import re
import unicodedata
from functools import lru_cache

ENDINGS = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|s|y|e)$")
ACCENTED = re.compile("[\u00c0-\u052f\u1e00-\u1fff]")
MARKS = {code: chr(code) if chr(code).isalnum() else " " for code in range(128)}
Span = tuple[int, int]


@lru_cache(maxsize=64)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Returns a pattern for what the index matched: a word's start or hump, with any ending."""
    options = []
    for phrase in sorted(phrases, key=len, reverse=True):
        stem = _stem(phrase)
        body = r"[\W_]+".join(map(re.escape, stem.split()))
        if phrase.isascii() and phrase[0].isalnum():
            tail = "(?-i:[a-z]*)" if len(stem) > 2 else "(?-i:(?![a-z]))"
            body = rf"(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z]))|(?<=[^\x00-\x7f])){body}{tail}"
        options.append(body)
    return re.compile("|".join(options) or "(?!)", re.IGNORECASE)


def _stem(phrase: str) -> str:
    is_start = phrase.endswith("*") and phrase[0].isalnum()
    return _without_accents(phrase[:-1]) if is_start else ENDINGS.sub("", _without_accents(phrase))


@lru_cache(maxsize=256)
def _beginnings(phrases: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the fewest strings with which all of these begin."""
    stems = {_stem(phrase) for phrase in phrases}
    return tuple(s for s in stems if not any(s != other and s.startswith(other) for other in stems))


def folded(text: str) -> str:
    """Returns the text as `word_starts` needs it: in lower case, with a space for each mark."""
    return f" {_without_accents(text).lower().translate(MARKS)} "


def word_starts(text: str, phrases: tuple[str, ...], most: int = 5) -> list[int]:
    """Returns the first few matches in a `folded` text. Rougher than `match_spans`, and quicker."""
    starts: list[int] = []
    for stem in _beginnings(phrases):
        word = f" {stem} " if len(stem) < 4 else f" {stem}"  # a short one must stand alone
        sought, at = word if stem.isascii() else stem, -1
        while len(starts) < most and (at := text.find(sought, at + 1)) >= 0:
            starts.append(at)
    return sorted(starts)


@lru_cache(maxsize=4096)
def _unaccented(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base < "\u0530" else character


def _without_accents(text: str) -> str:
    """Removes accents, and keeps every offset."""
    return text if text.isascii() else ACCENTED.sub(lambda found: _unaccented(found[0]), text)


def match_spans(text: str, phrases: list[str]) -> list[Span]:
    return [found.span() for found in _pattern(tuple(phrases)).finditer(_without_accents(text))]


def _best_match(text: str, phrases: list[str], reach: int = 80) -> int:
    """Returns the offset of the match that has the most different matches close behind it."""
    spans = match_spans(text, phrases)[:200]

    def variety(place: int) -> int:
        near = (span for span in spans[place : place + 12] if span[0] - spans[place][0] < reach)
        return len({text[start:end].lower() for start, end in near})

    return spans[max(range(len(spans)), key=variety)][0] if spans else 0


def snippet(text: str, phrases: list[str], width: int) -> str:
    """Returns one line of about `width` characters around the best match."""
    at = _best_match(text, phrases)
    start = 0 if at < width // 2 else at - width // 4
    if start:
        start = text.find(" ", start, at) + 1 or start
    line = " ".join(text[start : start + width * 4].split())
    line = ("…" if start else "") + line
    return line if len(line) <= width else line[: width - 1] + "…"
