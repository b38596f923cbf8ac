"""Finds the few stored facts that a claim is worth comparing with."""

from collections.abc import Collection

from ..model import Claim, Fact
from ..store.database import Store
from ..store.facts import facts_by_id, select_facts
from ..store.rank import matching_facts
from ..store.view import View
from ..text.technologies import MEMBERS
from ..text.terms import INDEXED_FACTS, any_of, query_phrases, words
from ..text.thesaurus import OPPOSITES, SPELLINGS
from .compare import Verdict, compare
from .parse import read

NEIGHBOURS = 40
BY_SPELLING = 20  # more facts for the rivals, and again for the synonyms
MOST_SPELLINGS = 200
ENOUGH_TO_RANK = 400  # facts


class Neighbourhood:
    """A claim's neighbours, looked up once, and each compared with it at most once."""

    def __init__(
        self, store: Store, claim: Claim, view: View, nearby: Collection[int] | None = None
    ) -> None:
        """`nearby` takes the place of the look-up, for a caller that has made it already."""
        self.claim, self.view = claim, view
        if nearby is None:
            self.facts = neighbours(store, claim, view)
        else:
            ids = ", ".join(f"{fact_id:d}" for fact_id in nearby)
            self.facts = select_facts(store, f"id IN ({ids}) AND {view.facts('f')}")
        self._verdicts: dict[int, Verdict] = {}

    def verdict(self, fact: Fact) -> Verdict:
        if fact.id not in self._verdicts:
            self._verdicts[fact.id] = compare(self.claim, fact)
        return self._verdicts[fact.id]


def neighbours(store: Store, claim: Claim, view: View) -> list[Fact]:
    """Returns the facts, of any status, that share the most words with a claim.

    They are followed by those that name a rival of its values or a synonym of its words.
    """
    phrases = query_phrases(" ".join((*claim.keywords, *claim.alternatives, claim.text)))
    ids = _closest(store, phrases, view)
    if not ids and not phrases:  # text with no words is in no index
        return select_facts(store, f"text = ? AND {view.facts('f')}", (claim.text,))
    for spellings in _other_spellings(claim):
        ids += _newest(store, spellings, view, ids)
    return facts_by_id(store, ids)


def _closest(store: Store, phrases: list[str], view: View) -> list[int]:
    """Returns the best matches. Every phrase counts, but only facts with a rare one are ranked."""
    conditions = [view.facts("f")]
    if len(rarest := _rarest(store, phrases)) < len(phrases):
        holders = f"SELECT docid FROM fact_index WHERE fact_index MATCH '{any_of(rarest)}'"
        # The plus keeps SQLite from running the whole match again for each holder.
        conditions.insert(0, f"+docid IN ({holders}) AND {conditions[0]}")
    for condition in conditions:  # the holders may be in other projects
        if len(found := matching_facts(store.db, phrases, condition, NEIGHBOURS)) == NEIGHBOURS:
            break
    return [fact_id for fact_id, _ in found]


def _rarest(store: Store, phrases: list[str]) -> list[str]:
    """Returns the rarest phrases, as few as bring enough facts to rank."""
    query = "SELECT count(*) FROM fact_index WHERE fact_index MATCH ?"
    counts = {p: store.value(query, (any_of([p]),)) for p in phrases}
    total = 0
    for count in sorted(counts.values()):
        if (total := total + count) >= ENOUGH_TO_RANK:
            return [phrase for phrase in phrases if counts[phrase] <= count]
    return phrases


def _other_spellings(claim: Claim) -> tuple[list[str], list[str]]:
    """Returns the rivals of the claim's values, and the synonyms of its words."""
    terms = read(claim).terms
    questions = [question for term in terms for question in term.questions]
    rivals = [name for question in questions for name in MEMBERS.get(question, ())]
    for concept, question in OPPOSITES.items():
        if question in questions:
            rivals += SPELLINGS.get(concept, [concept])
    return rivals, [spelling for term in terms for spelling in SPELLINGS.get(term.key, ())]


def _newest(store: Store, spellings: list[str], view: View, besides: list[int]) -> list[int]:
    """Returns the newest facts with any of these. Ranking so many phrases would be slow."""
    phrases = [*filter(None, dict.fromkeys(" ".join(words(spelling)) for spelling in spellings))]
    if not phrases:
        return []
    return store.column(
        f"SELECT DISTINCT f.id FROM {INDEXED_FACTS} WHERE fact_index MATCH ? AND {view.facts('f')}"
        f" AND f.id NOT IN ({','.join(map(str, besides))}) ORDER BY docid DESC LIMIT ?",
        (any_of(phrases[:MOST_SPELLINGS]), BY_SPELLING),
    )
