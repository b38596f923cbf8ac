"""Tells which stored fact each of the distiller's findings in an event stands for."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..capture.learn import Teaching
from ..distill.quotes import source_clauses
from ..resolve.sameness import has_the_same_words
from ..store.database import Store
from ..store.journal import PART
from ..text.stems import stems

LEAST_SHARED = 0.5  # of the shorter one's words


@dataclass(frozen=True)
class Known:
    """A receipt, with every wording that its fact has had."""

    fact_id: int
    quote: str
    wordings: tuple[str, ...]


@dataclass(frozen=True)
class Match:
    """What the distiller finds in an event today, and the stored fact that it stands for."""

    teaching: Teaching
    fact_id: int | None  # None: the store has nothing from these words
    is_same: bool = False  # or else it is the same remark, read differently


def known_by_event(store: Store) -> dict[int, list[Known]]:
    """Returns each event's receipts, with those that a rewind or an undo took back.

    What a job had added is left out, since the job may run again.
    """
    wordings: dict[int, set[str]] = defaultdict(set)
    for fact_id, text in store.tuples(
        """SELECT id, text FROM facts UNION SELECT fact_id, text FROM ledger WHERE text != ''
        UNION SELECT superseded_by, text FROM facts WHERE superseded_by AND valid_to IS NULL"""
    ):
        wordings[fact_id].add(text)
    receipts = store.tuples("SELECT event_id, fact_id, quote FROM receipts WHERE event_id")
    for before in store.column(
        f"""SELECT before FROM changes JOIN actions a ON a.id = action_id
        WHERE table_name = 'receipts' AND after IS NULL AND json_valid(before)
            AND a.undoes NOT IN (SELECT row_id FROM changes WHERE table_name = '{PART}')
            AND a.undoes IS NOT NULL"""
    ):
        receipts.append([json.loads(before).get(name) for name in ("event_id", "fact_id", "quote")])
    known = defaultdict(list)
    for event_id, fact_id, quote in receipts:
        known[event_id].append(Known(fact_id, quote or "", tuple(sorted(wordings[fact_id]))))
    return known


def matched(teachings: list[Teaching], known: list[Known]) -> Iterator[Match]:
    """Pairs each with a receipt, by wording first: a sentence may be several facts' quote."""
    spare, reworded = dict.fromkeys(known), []
    for teaching in teachings:
        text = teaching.statement.claim.text
        same = [one for one in known if any(has_the_same_words(text, w) for w in one.wordings)]
        for one in same:
            spare.pop(one, None)
            yield Match(teaching, one.fact_id, is_same=True)
        if not same:
            reworded.append(teaching)
    for teaching in reworded:
        nearest = max(spare, key=lambda one: _nearness(teaching, one), default=None)
        is_near = nearest and _nearness(teaching, nearest) >= LEAST_SHARED
        yield Match(teaching, nearest.fact_id if nearest and is_near else None)


def _nearness(teaching: Teaching, known: Known) -> float:
    """A quote may since have grown from a clause to its sentence."""
    quote, ours = teaching.statement.quote, stems(teaching.statement.claim.text)
    clauses = [part for wording in known.wordings for part in source_clauses(wording, known.quote)]
    shares = [
        len(ours & theirs) / min(len(ours), len(theirs))
        for theirs in map(stems, (*known.wordings, *clauses))
        if ours and theirs
    ]
    return max([*shares, LEAST_SHARED if quote == known.quote else 0.0])
