"""Cuts a sentence into tokens, and names the features that the trained scorer sees.

The weights are stored under these names, so any change here needs `training/train.py`.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from ..text.patterns import wordset
from ..text.technologies import mentions

_TOKEN = re.compile(
    r"""`_*` | [\u3040-\u30ff\u3400-\u9fff] | [~.]{0,2}/?[^\W\u3040-\u30ff\u3400-\u9fff]+
        (?:(?:[-'./*+\#@]{1,3}|:/{0,2}(?=\S))[^\W\u3040-\u30ff\u3400-\u9fff]+){0,20}/?
        | (?<=\s)[-–]{1,2}(?=\s) | -> | [,;:?!()=&+—，、；：？]""",
    re.VERBOSE,
)
_PLAIN_PUNCTUATION = {
    "，": ",",
    "、": ",",
    "；": ";",
    "：": ":",
    "？": "?",
    "--": "—",
    "-": "—",
    "–": "—",
}
PUNCTUATION = frozenset(",;:?!()—")
_SHAPES = (
    ("URL", re.compile(r"\w+://")),
    ("NUMBER", re.compile(r"\d+$")),
    ("VERSION", re.compile(r"v?\d+(?:\.[\dx]+)+$")),
    ("AMOUNT", re.compile(r"\d")),
    ("ABSOLUTE", re.compile(r"~?/\w+/\w+/")),
    ("FOLDER", re.compile(r".*/$")),
    ("PATH", re.compile(r".*/|\.")),
    ("FILE", re.compile(r".*\w\.[A-Za-z]")),
    ("IDENTIFIER", re.compile(r".*(?:_|[a-z][A-Z]|[A-Za-z]\d)")),
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ly|(?<![su])s|ion|able)$")
# A new thought begins after punctuation, or with one of these. A cut elsewhere leaves fragments.
_OPENERS = wordset("and but so then also okay please remember")
_FINITE = wordset("is has must should need uses lives fails was will can")
_NAMES = wordset("TOOL CHOICE CODE PATH FOLDER FILE IDENTIFIER VERSION AMOUNT NUMBER QUOTE URL")
STEM = 5  # letters; it also carries over most typos


class Token(NamedTuple):
    """A word or a mark. Its `part` is its class in word_classes.toml, or else its shape."""

    word: str  # names, numbers and code stand as their shape
    part: str
    start: int
    end: int


def tokenize(sentence: str, mask: str) -> list[Token]:
    """Returns the tokens of a sentence, given its mask."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(mask):
        start, end = match.span()
        if mask[start] == "`":
            word = part = "CODE" if sentence[start] == "`" else "QUOTE"
        else:
            word, part = _word_and_part(match[0])
            part = "word" if part == "Word" and not tokens else part
        tokens.append(Token(word, part, start, end))
    return tokens


@cache
def _classes() -> dict[str, str]:
    listed = tomllib.loads(Path(__file__).with_name("word_classes.toml").read_text("utf-8"))
    return {word: name for name, words in reversed(listed.items()) for word in words.split()}


@lru_cache(maxsize=20_000)
def _word_and_part(written: str) -> tuple[str, str]:
    written = _PLAIN_PUNCTUATION.get(written, written)
    if written.lower() == "we're":  # without its apostrophe it would be "were"
        return "we're", "we"
    word = written.lower().replace("'", "")
    if part := _classes().get(word):
        return word, part
    if not word[-1].isalnum() and len(word) <= 2:
        return word, word
    if known := mentions(written):
        return ("TOOL", "TOOL") if known[0].is_tool else (word, "CHOICE")
    for shape, wording in _SHAPES:
        if wording.match(written):
            return shape, shape
    if ending := _ENDING.search(word):
        return word, f"-{ending[0]}"
    return word, "Word" if written[0].isupper() else "word-word" if "-" in word else "word"


def gaps(tokens: Sequence[Token]) -> list[int]:
    """Returns the places of the tokens before which the sentence might be cut."""
    return [
        at
        for at, (last, token) in enumerate(pairwise(tokens), 1)
        if token.part not in PUNCTUATION
        and (last.part in PUNCTUATION or (token.part in _OPENERS and at + 1 < len(tokens)))
    ]


def of_gap(tokens: Sequence[Token], start: int, at: int, is_break: bool) -> list[str]:
    """Returns the features of a cut before token `at`, in a clause that began at `start`."""
    words, parts = _padded(tokens[at : at + 3], 3)
    first_words, first_parts = _padded(tokens[start:at][:2], 2)
    last = tokens[at - 1]
    earlier = tokens[at - 2].part if at - 2 >= start else "^"
    mark = last.part if last.part in PUNCTUATION else ""
    coming = (token.part for token in tokens[at : at + 12])
    ahead = list(takewhile(lambda part: part not in PUNCTUATION, coming))
    verb_ahead = not _FINITE.isdisjoint(ahead[:5])
    verb_behind = any(token.part in _FINITE for token in tokens[start:at])
    pieces = sum(token.part in PUNCTUATION for token in tokens[start : at - 1])
    return [
        "",
        f"{mark}|",
        f"break {is_break}",
        f"break {is_break} {mark}|<{parts[0]} {parts[1] if parts[0] in ('and', 'so') else ''}",
        f"{mark}|{words[0]}",
        f"{mark}|{words[0]} {words[1]}",
        f"{mark}|<{parts[0]}",
        f"{mark}|<{parts[0]} {parts[1]}",
        f"{mark}|<{parts[0]} {parts[1]} {parts[2]}",
        f"second {words[1]}",
        f"second <{parts[1]}",
        f"last {last.word}",
        f"last <{last.part}|{parts[0]}",
        f"last <{earlier} {last.part}",
        f"last <{earlier} {last.part}|{parts[0]}",
        *(f"then {mark} <{part}" for part in dict.fromkeys(ahead[1:]) if mark),
        f"first {mark} {first_words[0]}",
        f"first {mark} <{first_parts[0]} {first_parts[1]}",
        f"first {mark} <{first_parts[0]} {min(pieces, 1)}",
        f"first {mark} <{first_parts[0]}|{parts[0]}",
        f"verbs {mark} {verb_behind} {verb_ahead}",
        f"verbs {mark} {verb_ahead} <{parts[0]}",
        f"behind {mark} {_size(at - start)}",
        f"ahead {mark} {_size(len(ahead))}",
        f"left {_size(len(tokens) - at)}",
        f"asks {mark} {tokens[-1].part == '?'}",
    ]


def of_clause(tokens: Sequence[Token]) -> list[str]:
    """Returns the features of a clause. No word starts with `<` or `@`."""
    own = [token for token in tokens if token.part not in PUNCTUATION] or tokens[:1]
    words = [token.word for token in own]
    parts = [token.part for token in own]
    lead = 0
    while lead < len(own) - 1 and parts[lead] in ("and", "but", "so", "also", "okay", "please"):
        lead += 1
    edged_words, edged_parts = ["^", *words[lead:], "$"], ["^", *parts[lead:], "$"]
    opening = edged_parts[1]
    found = ["", f"@size {_size(len(own))}", f"@names {min(sum(p in _NAMES for p in parts), 4)}"]
    found += words
    found += [f"<{part}" for part in parts]
    found += [f"{a} {b}" for a, b in pairwise(edged_words)]
    found += [f"<{a} {b}" for a, b in pairwise(edged_parts)]
    found += [f"{a.word} <{b.part}" for a, b in pairwise(own)]
    found += [f"<{a.part}> {b.word}" for a, b in pairwise(own)]
    found += [f"{word[:STEM]}…" for word in words if len(word) > STEM]
    found += [f"<{a} {b} {c}" for (a, b), (_, c) in pairwise(pairwise(edged_parts))]
    found += [f"<{opening}… {part}" for part in parts[lead + 1 :]]
    found.append(" ".join(edged_words[:3]))
    return list(dict.fromkeys(found))


def _padded(tokens: Sequence[Token], length: int) -> tuple[list[str], list[str]]:
    padding = ["$"] * (length - len(tokens))
    return [t.word for t in tokens] + padding, [t.part for t in tokens] + padding


def _size(count: int) -> int:
    """Puts a count into one of a few buckets, which widen as it grows."""
    if count < 4:
        return count
    return (3 if count > 5 else 2) + (count * count).bit_length() // 2
