"""What one session was told, for its conversation to show."""

from dataclasses import dataclass, field
from typing import Self

from textual.content import Content

from ...core.api import Memory
from ...core.model import Fact, Session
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
    def read(cls, memory: Memory, session: Session) -> Self:
        told = cls([])
        for one in memory.sessions.told(session):
            is_cited = one.telling.cited_at is not None
            told.facts.append(one.fact)
            told.cited += is_cited
            told.notes[one.fact.id] = way_told(one.telling) + (" · cited" if is_cited else "")
            if one.reply_id:
                told.cited_by.setdefault(one.reply_id, []).append(one.fact)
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
