"""A digest of recent decisions and lessons, by theme. Each entry is a fact, with its sources."""

from collections import Counter
from dataclasses import dataclass

from ..model import Fact, Receipt
from ..store.database import Store
from ..store.facts import facts_by_id, list_receipts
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
    """What was overturned is part of the story. What was rejected, merged or expired is not."""
    recent = store.db.execute(
        f"""SELECT f.id FROM facts f JOIN receipts r ON r.fact_id = f.id
        WHERE kind IN ('decision', 'lesson') AND {view.facts("f")}
            AND (status IN ('current', 'proposed') OR status = 'superseded' AND valid_to)
        GROUP BY f.id HAVING max(r.at) >= ? ORDER BY max(r.at) DESC, f.id DESC""",
        (since,),
    ).fetchall()
    facts = facts_by_id(store, [row[0] for row in recent[:MOST_ENTRIES]])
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
