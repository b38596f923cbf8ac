"""Finds the few stored facts that a claim is worth comparing with."""

from ..model import Claim, Fact
from ..search.rank import matching_facts
from ..search.terms import query_phrases
from ..store.database import Store
from ..store.facts import facts_by_id, select_facts
from ..store.view import View

NEIGHBOURS = 40


def neighbours(store: Store, claim: Claim, view: View) -> list[Fact]:
    """The facts, of any status, that share the most words with a claim."""
    phrases = query_phrases(" ".join((*claim.keywords, *claim.alternatives, claim.text)))
    ids = [id_ for id_, _ in matching_facts(store.db, phrases, view.facts("f"), NEIGHBOURS)]
    if not ids:  # text with no words is in no index
        return select_facts(store, f"text = ? AND {view.facts('f')}", (claim.text,))
    return facts_by_id(store, ids)
