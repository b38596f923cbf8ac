"""Conflicts and proposals as suggestions. There may be thousands, so few are read in full."""

from ..curate.advice import why_they_clash
from ..model import Authority, Fact, Status
from ..store.conflicts import conflicts_by_id, conflicts_by_urgency
from ..store.database import Store
from ..store.facts import facts_by_id, grouped_fact_ids
from ..store.view import View
from .suggestions import Move, Suggestion

Lead = tuple[int, tuple[int, ...]]  # a conflict's or a proposal's id, and its facts' ids


def leads(store: Store, view: View, move: Move) -> list[Lead]:
    """Returns the ids of the conflicts or the proposals that wait, the most urgent first."""
    if move is Move.PROPOSAL:
        inbox = grouped_fact_ids(store, view, [Status.PROPOSED], None, None)[0]
        return [(fact_id, (fact_id,)) for fact_id in inbox]
    return [(conflict_id, (a, b)) for conflict_id, a, b in conflicts_by_urgency(store, view)]


def read(store: Store, move: Move, ids: list[int]) -> list[Suggestion]:
    """Returns those that still wait as suggestions, in the order given."""
    if move is Move.PROPOSAL:
        waiting = (fact for fact in facts_by_id(store, ids) if fact.status is Status.PROPOSED)
        return [Suggestion(move, _why_proposed(fact), (fact,)) for fact in waiting]
    found = {conflict.id: conflict for conflict in conflicts_by_id(store, ids)}
    return [
        Suggestion(move, why_they_clash(c), (c.older, c.newer), conflict=c)
        for c in map(found.get, ids)
        if c
    ]


def named(store: Store, name: str) -> Suggestion | None:
    """Returns the conflict or proposal with a `Suggestion.id`, if it still waits."""
    move, _, number = name.partition("-")
    if move not in (Move.CONFLICT, Move.PROPOSAL) or not number.isdecimal() or len(number) > 18:
        return None
    return next(iter(read(store, Move(move), [int(number)])), None)


def _why_proposed(fact: Fact) -> str:
    if fact.authority >= Authority.PERSON:
        return "You said it, but it isn't clear that it was meant to last."
    return "These may not be your words, so it waits for you."
