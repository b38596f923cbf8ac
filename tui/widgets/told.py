"""What one session was told, for its conversation to show."""

from dataclasses import dataclass, field
from typing import Self

from textual.content import Content

from ...core.model import Fact
from ...core.store.database import Store
from ...core.store.facts import facts_by_id
from ...core.store.told import citing_reply, tellings_to
from ...core.text.display import plural
from ..format import words
from ..format.relations import way_told
from .fact_line import fact_words, status_mark
from .lines import muted, text, wrap


@dataclass
class Told:
    facts: list[Fact]
    notes: dict[int, str] = field(default_factory=dict)  # by fact
    cited_by: dict[int, list[Fact]] = field(default_factory=dict)  # by reply
    cited: int = 0

    @classmethod
    def read(cls, store: Store, session: str) -> Self:
        tellings = {telling.fact_id: telling for telling in tellings_to(store, session)}
        told = cls(facts_by_id(store, tellings) if tellings else [])
        for fact in told.facts:
            telling = tellings[fact.id]
            is_cited = telling.cited_at is not None
            told.cited += is_cited
            told.notes[fact.id] = way_told(telling) + " · cited" * is_cited
            if reply := citing_reply(store, telling):
                told.cited_by.setdefault(reply[1], []).append(fact)
        return told

    @property
    def heading(self) -> Content:
        gone = sum(not fact.in_force for fact in self.facts)
        return text(
            (f"Told {plural(len(self.facts), 'fact')}", "$text-secondary"),
            muted(f" · {self.cited} cited" * bool(self.cited)),
            (f" · {gone} no longer in force" * bool(gone), "$text-warning"),
        )


def told_line(fact: Fact, note: str, width: int) -> list[Content]:
    about = muted(f"  {' · '.join([note, *words.flags(fact)])}")
    line = text(muted(f"[m{fact.id}] "), fact_words(fact), about)
    return wrap(line, width, text("  ", status_mark(fact)))
