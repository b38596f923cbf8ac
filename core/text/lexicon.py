"""What is known of words ahead of time, so that the hook can weigh meaning with no model.

`training/recall/make_lexicon.py` writes the table. A text's vector is the sum of its words', and
comes close to the one that the embedding model would give. Changing the table needs a migration
that empties the vectors in `fact_cues`.
"""

import os
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from math import hypot
from operator import mul

TABLE = os.path.join(os.path.dirname(__file__), "lexicon.db")
DIMENSIONS = 256  # of four bits each, in the table
UNKNOWN_SIZE = 80  # a typical word's is 100
ENDINGS = {"s": "", "es": "", "ies": "y", "ied": "y", "ed": "", "d": "", "ing": ""}

Vector = Sequence[float]

# Vectors are added as long integers with 32 bits to a dimension, which is fast without numpy.
_ONES = int.from_bytes(b"\1\0\0\0" * DIMENSIONS, "little")
_SIGNS = _ONES << 31
_LOW = bytes(range(16)) * 16
_HIGH = bytes(sorted(_LOW))
_MODULUS, _MIXER = 3**1009, 7**1201


class Word:
    """A row of the table. A word that it lacks, such as a name, is like no other word."""

    def __init__(self, known: bool, senses: int, tool: str, size: int, digits: bytes) -> None:
        self.known = known
        self.senses = senses  # in a dictionary
        self.tool = tool  # the kinds of tool that it names, with commas between
        self.size = size  # how much it weighs in a text
        lanes = bytearray(4 * DIMENSIONS)
        lanes[0::8], lanes[4::8] = digits.translate(_LOW), digits.translate(_HIGH)
        self.direction = 2 * int.from_bytes(lanes, "little") - 15 * _ONES


class Lexicon(dict[str, Word]):
    """The words that have been looked up."""

    def look_up(self, found: Iterable[str]) -> None:
        if not (wanted := {word: forms(word) for word in found if word not in self}):
            return
        path = TABLE.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        path = path.replace(os.sep, "/").removeprefix("/")
        db = sqlite3.connect(f"file:///{path}?immutable=1&mode=ro", uri=True)
        try:
            query = "SELECT senses, tool, size, digits FROM words WHERE word = ?"
            for word, options in wanted.items():
                rows = filter(None, (db.execute(query, (form,)).fetchone() for form in options))
                self[word] = Word(True, *row) if (row := next(rows, None)) else _unknown(word)
        finally:
            db.close()

    def vector(self, found: Iterable[str], shares: dict[str, float] | None = None) -> Vector:
        """Returns the sum for words that have been looked up, each in full or by its share."""
        total = _SIGNS
        for word in found:
            entry = self[word]
            total += entry.direction * round(entry.size * (shares or {}).get(word, 1))
        total ^= _SIGNS
        lanes = memoryview(total.to_bytes(4 * DIMENSIONS, sys.byteorder)).cast("i")
        return lanes.tolist() if sys.byteorder == "little" else lanes.tolist()[::-1]


def _unknown(word: str) -> Word:
    number = int.from_bytes(base(word).encode()) * _MIXER % _MODULUS
    size = UNKNOWN_SIZE // 3 if word.isdigit() else UNKNOWN_SIZE
    return Word(False, 0, "", size, number.to_bytes(DIMENSIONS, "little")[: DIMENSIONS // 2])


def cosine(first: Vector, second: Vector) -> float:
    return float(sum(map(mul, first, second)) / (hypot(*first) * hypot(*second) or 1))


@cache
def base(word: str) -> str:
    """Returns what most forms of a word have in common."""
    return min(forms(word), key=len).removesuffix("e")


def forms(word: str) -> list[str]:
    """Returns the words that this may be a form of. It is for our lists: the index stems itself."""
    found = [word]
    if word.endswith(("s", "ed", "ing")):
        if word.endswith("ing") and len(word) > 5:
            found.append(word[:-3] + "e")
        for ending, restored in ENDINGS.items():
            if word.endswith(ending) and len(base := word[: -len(ending)] + restored) > 2:
                found.append(base)
                if ending in ("ed", "ing") and base[-1] == base[-2]:
                    found.append(base[:-1])
    return found
