"""What the scorer sees: of a place where a sentence might be cut, and of a clause in context."""

from collections.abc import Sequence
from itertools import pairwise

from ..text.stems import wordset
from .tokens import PUNCTUATION, Token

# A new thought begins after punctuation, or with one of these.
_OPENERS = wordset("""
    we i you it this the a every always never not and but so then also okay please can lets what
    there remember task inspect act use banned now when before if because in for would TOOL""")
_FINITE = wordset("is has must should need uses lives fails was will can")
_NAMES = wordset("TOOL CHOICE CODE PATH FOLDER FILE IDENTIFIER VERSION AMOUNT NUMBER QUOTE URL")
STEM = 5  # letters; it also carries over most typos


def gaps(tokens: Sequence[Token]) -> list[int]:
    """The tokens before which the sentence might be cut."""
    return [
        at
        for at, (last, token) in enumerate(pairwise(tokens), 1)
        if token.part not in PUNCTUATION and (last.part in PUNCTUATION or token.part in _OPENERS)
    ]


def of_gap(tokens: Sequence[Token], start: int, at: int, is_break: bool) -> list[str]:
    """`start` is where the clause that would end at this gap began."""
    words, parts = _padded(tokens[at : at + 3], 3)
    first_words, first_parts = _padded(tokens[start:at][:2], 2)
    last = tokens[at - 1]
    earlier = tokens[at - 2].part if at - 2 >= start else "^"
    mark = last.part if last.part in PUNCTUATION else ""
    ahead = []
    for token in tokens[at : at + 12]:
        if token.part in PUNCTUATION:
            break
        ahead.append(token.part)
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


def of_clause(tokens: Sequence[Token], start: int, end: int) -> list[str]:
    """Of the clause itself, and of the rest of its sentence. No word starts with `<` or `@`."""
    own = [token for token in tokens[start:end] if token.part not in PUNCTUATION] or tokens[:1]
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
    found += [f"@before <{token.part}" for token in tokens[max(start - 12, 0) : start]]
    found += [f"@after <{token.part}" for token in tokens[end : end + 8]]
    behind = [token.word for token in tokens[max(start - 2, 0) : start]]
    found += [f"@behind {' '.join(behind)}", f"@behind {behind[-1:]} <{opening}"]
    found.append(f"@ahead {' '.join(token.word for token in tokens[end : end + 1])}")
    found.append(f"@opens <{tokens[0].part}" if start else "@opens")
    if tokens and tokens[-1].part == "?":
        found.append(f"@asks {end == len(tokens)}")
    return list(dict.fromkeys(found))


def _padded(tokens: Sequence[Token], length: int) -> tuple[list[str], list[str]]:
    padding = ["$"] * (length - len(tokens))
    return [t.word for t in tokens] + padding, [t.part for t in tokens] + padding


def _size(count: int) -> int:
    return count if count < 4 else 2 + (count * count).bit_length() // 2 + (count > 5)
