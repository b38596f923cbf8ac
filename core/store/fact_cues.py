"""Each fact's vector from the lexicon, by which a prompt finds it with no word in common.

The schema's triggers empty a vector when its fact's words change, and delete it with the fact.
"""

import sqlite3
from math import hypot

from ..text.lexicon import DIMENSIONS, Lexicon, Vector

MIDDLE, SCALE = 128, 400  # a dimension is stored as one unsigned byte
COMPARED = 128  # of a prompt's dimensions, the largest: they hold over nine tenths of it


def fill_cues(db: sqlite3.Connection) -> None:
    """Makes the vectors that are missing. Every write ends with it."""
    if not _has_cues(db):
        return
    waiting = db.execute(
        "SELECT id, terms, kind FROM fact_cues CROSS JOIN facts USING (id) WHERE vector IS NULL"
    )
    texts = {
        fact_id: [word for word in dict.fromkeys(terms.split()) if word != kind]
        for fact_id, terms, kind in waiting
    }
    lexicon = Lexicon()
    lexicon.look_up(word for found in texts.values() for word in found)
    rows = ((_as_bytes(lexicon.vector(found)), fact_id) for fact_id, found in texts.items())
    db.executemany("UPDATE fact_cues SET vector = ? WHERE id = ?", rows)


def nearest_facts(db: sqlite3.Connection, vector: Vector, condition: str, limit: int) -> list[int]:
    """Returns the facts nearest to a vector, of those that meet a condition on `facts f`."""
    if not _has_cues(db):
        return []
    rows = db.execute(
        f"""SELECT id, vector FROM facts f CROSS JOIN fact_cues USING (id)
        WHERE length(vector) = {DIMENSIONS} AND {condition}"""
    ).fetchall()
    # One long integer holds every fact's sum, in 32 bits each, since the hook has no numpy.
    table, lanes = b"".join(row[1] for row in rows), bytearray(4 * len(rows))
    total, length = int.from_bytes(b"\x80\0\0\0" * len(rows)), hypot(*vector) or 1
    for place in sorted(range(DIMENSIONS), key=lambda place: -abs(vector[place]))[:COMPARED]:
        lanes[3::4] = table[place::DIMENSIONS]
        total += round(vector[place] / length * SCALE) * int.from_bytes(lanes)
    sums = total.to_bytes(len(lanes))
    order = sorted(range(len(rows)), key=lambda n: sums[4 * n : 4 * n + 4], reverse=True)
    return [rows[n][0] for n in order[:limit]]


def _as_bytes(vector: Vector) -> bytes:
    scale = SCALE / (hypot(*vector) or 1)
    return bytes(min(max(round(MIDDLE + x * scale), 0), 255) for x in vector)


def _has_cues(db: sqlite3.Connection) -> bool:
    """A hook may meet a store that has yet to be upgraded."""
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = 'fact_cues'").fetchone() is not None
