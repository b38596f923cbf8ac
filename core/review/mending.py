"""The lines of rules files and notes that memory has overruled, as Review's questions."""

import os
from collections import defaultdict
from collections.abc import Iterator

from ..recall.overruled import REJECTED, REPLACED, REWORDED
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.review import left_unmended
from ..store.view import View
from .drift import Drift, list_drift
from .suggestions import Move, Suggestion

THOUGH = {REJECTED: "you rejected it", REPLACED: "it was replaced", REWORDED: "you reworded it"}


def lines_to_mend(store: Store, view: View) -> list[Drift]:
    """Returns the overruled lines, but for those that the person chose to leave."""
    lines = list_drift(store, view)
    left = left_unmended(store) if lines else set()
    return [line for line in lines if line.fact not in left]


def drift_suggestions(store: Store, view: View) -> Iterator[Suggestion]:
    """Yields one for each fact, with all the lines that still say it."""
    by_fact = defaultdict(list)
    for line in lines_to_mend(store, view):
        by_fact[line.fact].append(line)
    for fact_id, lines in by_fact.items():
        facts = {f.id: f for f in facts_by_id(store, [fact_id, lines[0].instead_id or 0])}
        places = " and ".join(f"{os.path.basename(line.file)}:{line.line}" for line in lines)
        why = f"{places} still {'say' if lines[1:] else 'says'} it, though {THOUGH[lines[0].why]}."
        if fact := facts.get(fact_id):
            instead = facts.get(lines[0].instead_id or 0)
            yield Suggestion(Move.DRIFT, why, (fact,), lines=(*lines,), instead=instead)
