"""Finds the few facts that are closest in meaning to each of those that are being judged."""

from functools import cached_property
from typing import Any

from ..resolve import meaning
from ..semantic.vectors import fact_vectors
from ..store.database import IN_LIST, Store
from ..store.judged import IS_COMPARED

EVERYWHERE = 0  # in place of a project's id


class Shortlist:
    """Reads the vectors once, when they are first needed.

    A fact doesn't meet those whose turn is still to come, so each pair is judged once.
    """

    def __init__(self, store: Store, turns: list[int]) -> None:
        import numpy

        home = f"CASE scope WHEN 'global' THEN {EVERYWHERE} ELSE project_id END"
        homes = set(store.column(f"SELECT {home} FROM facts WHERE id {IN_LIST}", (turns,)))
        rows = store.tuples(
            f"""SELECT id, {home} AS home, status = 'current', listed FROM facts f
            WHERE (? OR home {IN_LIST}) AND {IS_COMPARED} ORDER BY id""",
            (EVERYWHERE in homes, homes | {EVERYWHERE}),
        )
        self._store = store
        self._places = {row[0]: place for place, row in enumerate(rows)}
        self._ids, self._homes, *flags = numpy.array(rows, dtype=numpy.int64).reshape(-1, 4).T
        self._in_force, self._listed = (flag.astype(bool) for flag in flags)
        self._is_past = ~numpy.isin(self._ids, turns)

    def has_had_its_turn(self, fact_id: int) -> bool:
        return fact_id not in self._places or bool(self._is_past[self._places[fact_id]])

    def end_turn(self, fact_id: int) -> None:
        if fact_id in self._places:
            self._is_past[self._places[fact_id]] = True

    def closest(self, fact_id: int) -> list[int]:
        """Returns the closest facts in force, corrections and listed facts that it can meet.

        Listed ones are chosen apart, so that they have no say in which others meet.
        """
        if (place := self._places.get(fact_id)) is None:
            return []
        held, listed = self._in_force, self._listed
        rivals = self._is_past & (held | held[place] | (listed & listed[place]))
        if (home := self._homes[place]) != EVERYWHERE:
            rivals &= (self._homes == home) | (self._homes == EVERYWHERE)
        if not rivals.any():
            return []
        import numpy

        cosines = numpy.einsum("ij,j->i", self._vectors, self._vectors[place])
        others = rivals & ~listed
        found: list[int] = []
        for group, among in ((held, others), (~held & ~listed, others), (listed, rivals)):
            group = group & among & (cosines >= meaning.least_cosine(max(int(among.sum()), 1)))
            best = (-cosines[group]).argsort(kind="stable")[: meaning.SHORTLIST]
            found += self._ids[group][best].tolist()
        return found

    @cached_property
    def _vectors(self) -> Any:
        """A row of length 1 for each fact, or of zeros if it has just changed."""
        import numpy

        stored = fact_vectors(self._store, [*self._places])
        width = max(map(len, stored.values()), default=1)
        whole = (stored.get(fact_id, b"").ljust(width, b"\0") for fact_id in self._places)
        packed = numpy.frombuffer(b"".join(whole), numpy.int8)
        rows = packed.reshape(-1, width).astype(numpy.float32)
        rows /= numpy.sqrt(numpy.einsum("ij,ij->i", rows, rows)).clip(min=1)[:, None]
        return rows
