"""Whether a fact shares more with a prompt than chance would give it."""

import sqlite3
from collections import Counter
from itertools import compress, count, pairwise
from math import log

from ..text.terms import INDEXED_FACTS, any_of, words
from .cues import Cues, forms, weight_of

NEEDED = 0.7
NEEDED_FOR_BULK = 0.04  # more for each telling word in the prompt
MOST_NEEDED = 2.1  # two unusual words, however long a paste is
SPREAD = 0.35  # how fast a word loses its worth as more of the project's facts have it
SUBJECT_BONUS = 0.2
FILE_BONUS = 0.5
SHARE_OF_BEST = 0.6
CANDIDATES = 12
OCCASIONS = ("before", "after", "when", "whenever", "for")


class Evidence:
    __slots__ = ("about_file", "fact_id", "phrases", "weight")

    def __init__(self, fact_id: int, weight: float, phrases: list[str], about_file: bool) -> None:
        self.fact_id = fact_id
        self.weight = weight
        self.phrases = phrases
        self.about_file = about_file


def convincing(
    db: sqlite3.Connection, cues: Cues, held: str, wanted: str, files: list[str]
) -> list[Evidence]:
    """Strongest first. `held` and `wanted` are conditions on `facts f`.

    Facts that are held but not wanted still show how common a word is. Otherwise each prompt with
    the project's favourite word would bring out a few more, as the session learns the others.
    """
    options = [(n, *option) for n, cue in enumerate(cues.strongest()) for option in cue.items()]
    if not options:
        return []
    rows = db.execute(
        f"SELECT f.id, {wanted}, f.text, f.paths, matchinfo(fact_index, 'y') FROM {INDEXED_FACTS}"
        f" WHERE fact_index MATCH ? AND {held}",
        (any_of([phrase for _, phrase, _ in options]),),
    )
    matches = [(row, [*compress(count(), memoryview(row[4]).cast("I"))]) for row in rows]
    holders = Counter(place for _, places in matches for place in places)
    worth = {place: options[place][2] / (1 + SPREAD * log(n)) for place, n in holders.items()}
    needed = min(NEEDED + NEEDED_FOR_BULK * cues.bulk, MOST_NEEDED)
    found = []
    for (fact_id, is_wanted, text, paths, _), places in matches:
        if not is_wanted:
            continue
        best = {options[place][0]: place for place in sorted(places, key=worth.__getitem__)}
        shared = {options[place][1]: worth[place] for place in best.values()}
        about_file = bool(files) and paths != "[]" and _covers(paths, files)
        weight = sum(shared.values()) + FILE_BONUS * about_file
        if weight + SUBJECT_BONUS >= needed:
            found.append((weight, fact_id, text, [*shared], about_file))
    weighed = [
        Evidence(fact_id, weight + SUBJECT_BONUS * _is_about(text, phrases), phrases, about_file)
        for weight, fact_id, text, phrases, about_file in sorted(found, reverse=True)[:CANDIDATES]
    ]
    weighed.sort(key=lambda evidence: -evidence.weight)
    return [e for e in weighed if e.weight >= max(needed, weighed[0].weight * SHARE_OF_BEST)]


def _is_about(text: str, phrases: list[str]) -> bool:
    """A fact's first words usually name its subject, and those after "before" its occasion."""
    found = words(text)
    leading = [word for word in found[:12] if weight_of(word)][:2]
    leading += [word for before, word in pairwise(found) if before in OCCASIONS]
    asked = {form for phrase in phrases for form in forms(phrase.split()[0])}
    return any(asked.intersection(forms(word)) for word in leading)


def _covers(paths: str, files: list[str]) -> bool:
    import json  # few facts name a path

    globs = (glob.removeprefix("./") for glob in json.loads(paths))
    pieces = ([piece for piece in glob.split("*") if piece.strip("/")] for glob in globs)
    return any(parts and all(p in file for p in parts) for parts in pieces for file in files)
