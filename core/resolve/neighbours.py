"""Finds the few stored facts that a claim is worth comparing with."""

from collections.abc import Collection
from functools import cached_property

from ..model import Claim, Fact
from ..store.database import Store
from ..store.facts import facts_by_id, select_facts
from ..store.rank import matching_facts
from ..store.view import View
from ..text.technologies import MEMBERS
from ..text.terms import FACT_INDEX, LISTED_INDEX, WITH_FACTS, any_of, query_phrases, words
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
        self._store, self._nearby = store, nearby
        self._verdicts: dict[int, Verdict] = {}
        self.facts = self._look_up(listed=False)

    @cached_property
    def listed(self) -> list[Fact]:
        """Those from followed files. They are found apart, so that they crowd out no other."""
        return self._look_up(listed=True)

    def _look_up(self, listed: bool) -> list[Fact]:
        if self._nearby is None:
            return neighbours(self._store, self.claim, self.view, listed)
        ids = ", ".join(f"{fact_id:d}" for fact_id in self._nearby)
        condition = f"id IN ({ids}) AND listed = {listed:d} AND {self.view.facts('f')}"
        return select_facts(self._store, condition) if ids else []

    def within(self, view: View) -> "Neighbourhood":
        """Returns the claim's neighbours in another view, or these if it is the same."""
        if view == self.view:
            return self
        return Neighbourhood(self._store, self.claim, view, self._nearby)

    def verdict(self, fact: Fact) -> Verdict:
        if fact.id not in self._verdicts:
            self._verdicts[fact.id] = compare(self.claim, fact)
        return self._verdicts[fact.id]


def neighbours(store: Store, claim: Claim, view: View, listed: bool = False) -> list[Fact]:
    """Returns the facts, of any status, that share the most words with a claim.

    They are followed by those that name a rival of its values or a synonym of its words. With
    `listed`, it looks among the lines of followed files instead.
    """
    index = LISTED_INDEX if listed else FACT_INDEX
    if listed and not store.exists(f"SELECT 1 FROM {index}"):
        return []
    phrases = query_phrases(" ".join((*claim.keywords, *claim.alternatives, claim.text)))
    ids = _closest(store, index, phrases, view)
    if not ids and not phrases:  # text with no words is in no index
        condition = f"text = ? AND listed = ? AND {view.facts('f')}"
        return select_facts(store, condition, (claim.text, listed))
    for spellings in _other_spellings(claim):
        ids += _newest(store, index, spellings, view, ids)
    return facts_by_id(store, ids)


def _closest(store: Store, index: str, phrases: list[str], view: View) -> list[int]:
    """Returns the best matches. Every phrase counts, but only facts with a rare one are ranked."""
    conditions = [view.facts("f")]
    if len(rarest := _rarest(store, index, phrases)) < len(phrases):
        holders = f"SELECT docid FROM {index} WHERE {index} MATCH '{any_of(rarest)}'"
        # The plus keeps SQLite from running the whole match again for each holder.
        conditions.insert(0, f"+docid IN ({holders}) AND {conditions[0]}")
    for condition in conditions:  # the holders may be in other projects
        found = matching_facts(store.db, phrases, condition, NEIGHBOURS, index)
        if len(found) == NEIGHBOURS:
            break
    return [fact_id for fact_id, _ in found]


def _rarest(store: Store, index: str, phrases: list[str]) -> list[str]:
    """Returns the rarest phrases, as few as bring enough facts to rank."""
    query = f"SELECT count(*) FROM {index} WHERE {index} MATCH ?"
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


def _newest(
    store: Store, index: str, spellings: list[str], view: View, besides: list[int]
) -> list[int]:
    """Returns the newest facts with any of these. Ranking so many phrases would be slow."""
    phrases = [*filter(None, dict.fromkeys(" ".join(words(spelling)) for spelling in spellings))]
    if not phrases:
        return []
    return store.column(
        f"SELECT DISTINCT f.id FROM {index} {WITH_FACTS} WHERE {index} MATCH ?"
        f" AND {view.facts('f')} AND f.id NOT IN ({','.join(map(str, besides))})"
        " ORDER BY docid DESC LIMIT ?",
        (any_of(phrases[:MOST_SPELLINGS]), BY_SPELLING),
    )
