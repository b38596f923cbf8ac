"""A digest of recent decisions and lessons, by theme. Each entry is a fact, with its sources."""

from collections import Counter
from dataclasses import dataclass

from ..model import Fact, Receipt
from ..store.database import Store
from ..store.facts import facts_by_id, list_receipts
from ..store.review import decisions_and_lessons
from ..store.view import View
from .themes import by_theme

USUAL_DAYS = 30
MOST_ENTRIES = 200


@dataclass(frozen=True)
class Entry:
    fact: Fact
    at: float  # when it was last said
    sources: tuple[Receipt, ...]  # one from each session, the latest first
    replaced_by: Fact | None


@dataclass(frozen=True)
class Theme:
    name: str
    entries: list[Entry]


@dataclass(frozen=True)
class Digest:
    since: float
    themes: list[Theme]
    left_out: int  # the oldest, when there are too many

    @property
    def kinds(self) -> Counter[str]:
        return Counter(entry.fact.kind for theme in self.themes for entry in theme.entries)


def reflect(store: Store, view: View, since: float) -> Digest:
    """Returns the digest. It has what was replaced, but not the rejected, merged or expired."""
    recent = decisions_and_lessons(store, view, since)
    facts = facts_by_id(store, recent[:MOST_ENTRIES])
    themes = [
        Theme(name, [_entry(store, fact) for fact in members]) for name, members in by_theme(facts)
    ]
    return Digest(since, themes, len(recent) - len(facts))


def _entry(store: Store, fact: Fact) -> Entry:
    receipts = list_receipts(store, fact.id)
    latest = {receipt.session: receipt for receipt in reversed(receipts) if receipt.session}
    successors = facts_by_id(store, [fact.superseded_by]) if fact.superseded_by else []
    sources = sorted(latest.values(), key=lambda receipt: -receipt.at)
    return Entry(fact, receipts[0].at, tuple(sources), next(iter(successors), None))
