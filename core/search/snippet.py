"""Where a query shows in a text."""

import re
import unicodedata
from functools import lru_cache

ENDINGS = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|s|y|e)$")
Span = tuple[int, int]


@lru_cache(maxsize=64)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Close to what the index matched: a word's start or a camel's hump, with any ending."""
    options = []
    for phrase in sorted(phrases, key=len, reverse=True):
        stem = ENDINGS.sub("", _plain(phrase))
        body = r"[\W_]+".join(map(re.escape, stem.split()))
        if phrase.isascii() and phrase[0].isalnum():
            tail = "(?-i:[a-z]*)" if len(stem) > 2 else "(?-i:(?![a-z]))"
            body = rf"(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z]))|(?<=[^\x00-\x7f])){body}{tail}"
        options.append(body)
    return re.compile("|".join(options) or "(?!)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _unaccented(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base < "\u0530" else character


def _plain(text: str) -> str:
    """Without accents, and with every offset as it was."""
    return text if text.isascii() else "".join(map(_unaccented, text))


def match_spans(text: str, phrases: list[str]) -> list[Span]:
    return [found.span() for found in _pattern(tuple(phrases)).finditer(_plain(text))]


def best_match(text: str, phrases: list[str], reach: int = 80) -> int:
    """The offset of the match that has the most different matches close behind it."""
    spans = match_spans(text, phrases)[:200]

    def variety(place: int) -> int:
        near = (span for span in spans[place : place + 12] if span[0] - spans[place][0] < reach)
        return len({text[start:end].lower() for start, end in near})

    return spans[max(range(len(spans)), key=variety)][0] if spans else 0


def snippet(text: str, phrases: list[str], width: int) -> str:
    """One line of about `width` characters around the best match."""
    at = best_match(text, phrases)
    start = 0 if at < width // 2 else at - width // 4
    if start:
        start = text.find(" ", start, at) + 1 or start
    line = " ".join(text[start : start + width * 4].split())
    line = ("…" if start else "") + line
    return line if len(line) <= width else line[: width - 1] + "…"
