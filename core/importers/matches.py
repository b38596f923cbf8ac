"""Finds the facts that each imported claim repeats or contradicts, before the lock is taken.

Comparing is most of an import's work. The resolver then meets only the few facts that matter.
"""

from collections import defaultdict
from collections.abc import Hashable
from heapq import nlargest
from typing import Generic, TypeVar

from ..model import Claim, Scope
from ..resolve.compare import Relation, are_one_list, compare, may_clash
from ..resolve.gist import gist
from ..resolve.neighbours import neighbours
from ..resolve.parse import read
from ..store.facts import facts_by_id
from ..store.journal import Action
from ..store.listed import folded_lines
from ..store.view import EVERYTHING, GLOBAL_ONLY, View

T = TypeVar("T")
# How many of the claims before it a claim is compared with: more in a file of ordinary length.
CLOSEST, CLOSEST_AT_FIRST, ORDINARY = 8, 20, 150
LATEST = 100  # of the claims with one word, so that a common word costs no more in a long file


class _Index(Generic[T]):
    """Claims that the store's own index didn't hold when it was asked."""

    def __init__(self) -> None:
        self._entries: list[tuple[T, Claim]] = []
        self._by_project: dict[int | None, dict[Hashable, list[int]]] = defaultdict(dict)

    def add(self, name: T, claim: Claim, project_id: int | None) -> None:
        home = project_id if claim.scope is Scope.PROJECT else None
        for word in _words(claim):
            self._by_project[home].setdefault(word, []).append(len(self._entries))
        self._entries.append((name, claim))

    def related(self, claim: Claim, project_id: int | None) -> list[T]:
        """A word counts for more the rarer it is."""
        scores: dict[int, float] = defaultdict(float)
        for project, index in self._by_project.items():
            if claim.scope is Scope.GLOBAL or project in (None, project_id):
                for word in _words(claim):
                    holders = index.get(word, [])
                    weight = 100 if isinstance(word, tuple) else (len(holders) + 1) ** -0.5
                    for place in holders[-LATEST:]:
                        scores[place] += weight
        most = CLOSEST if len(self._entries) >= ORDINARY else CLOSEST_AT_FIRST
        closest = nlargest(most, scores, key=lambda place: (round(scores[place], 9), place))
        entries = (self._entries[place] for place in closest)
        return [name for name, other in entries if _are_related(claim, other)]


def _words(claim: Claim) -> list[Hashable]:
    """The last stands for all of them, and is shared only with a repeat."""
    return [*read(claim).links, gist(claim.text).words]


def _are_related(a: Claim, b: Claim) -> bool:
    """A mere sign of a clash counts between scopes, where it may hold an imported claim back."""
    is_related = compare(a, b).relation is not Relation.UNRELATED
    return is_related or (a.scope is not b.scope and may_clash(a, b))


class Matches:
    """The facts near each imported claim, by any name for it that is unique in the import."""

    def __init__(self, action: Action) -> None:
        self._action, self._store = action, action.store
        self._held: dict[Hashable, list[int]] = {}
        self._earlier: dict[Hashable, list[Hashable]] = {}
        self._lines: dict[Hashable, dict[Hashable, Claim]] = defaultdict(dict)  # by file
        self._facts: dict[Hashable, int] = {}
        self._noted: set[int] = set()
        self._incoming: _Index[Hashable] = _Index()
        self._newcomers: _Index[int] = _Index()
        self._seen_change = self._last_change()
        self._has_facts = self._store.exists("SELECT 1 FROM facts")

    def look_in_store(self, name: Hashable, claim: Claim, project_id: int | None) -> None:
        views = [GLOBAL_ONLY, EVERYTHING] if claim.scope is Scope.GLOBAL else [View(project_id)]
        views = views if self._has_facts else []
        near = {
            fact.id: fact
            for view in views
            for listed in (False, True)
            for fact in neighbours(self._store, claim, view, listed)
        }
        reworded = {line.superseded_by for line in folded_lines(self._store, *near)}
        self._held[name] = [
            f.id for f in near.values() if f.aliases or f.id in reworded or _are_related(claim, f)
        ]

    def look_in_import(
        self, name: Hashable, claim: Claim, project_id: int | None, file: Hashable = None
    ) -> None:
        """Compares a claim with those before it. Call in the order in which they will be stored."""
        related = self._incoming.related(claim, project_id)
        beside = self._lines[file] if file else {}
        self._earlier[name] = [
            one for one in related if not (one in beside and are_one_list(beside[one], claim))
        ]
        beside[name] = claim
        self._incoming.add(name, claim, project_id)

    def note_fact(self, name: Hashable, fact_id: int, is_new: bool = False) -> None:
        """`is_new`: an action of its own made the fact, which is no other writer's."""
        self._facts[name] = fact_id
        if is_new:
            self._noted.add(fact_id)

    def nearby(self, name: Hashable, claim: Claim, project_id: int | None) -> set[int] | None:
        """The ids of related facts, new ones of other writers too. None if it wasn't looked up."""
        if name not in self._held:
            return None
        self._note_newcomers()
        earlier = (self._facts[one] for one in self._earlier.get(name, ()) if one in self._facts)
        return {*self._held[name], *earlier, *self._newcomers.related(claim, project_id)}

    def _last_change(self) -> int:
        return int(self._store.value("SELECT coalesce(max(id), 0) FROM changes"))

    def _note_newcomers(self) -> None:
        query = """SELECT DISTINCT row_id FROM changes
            WHERE id > ? AND +table_name = 'facts' AND action_id != ?"""
        ours = self._action.id if self._action.has_begun else 0
        ids = self._store.column(query, (self._seen_change, ours))
        ids = [fact_id for fact_id in ids if fact_id not in self._noted]
        for fact in facts_by_id(self._store, ids) if ids else ():
            self._newcomers.add(fact.id, fact, fact.project_id)
        self._seen_change = self._last_change()
