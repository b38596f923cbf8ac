"""A query as it is put to the store: understood, narrowed, completed and corrected."""

from dataclasses import dataclass, field

from ..text.dates import Period
from ..text.terms import any_of, words
from .filters import Reach
from .query import Term


@dataclass
class Question:
    text: str  # what it is about, without filters and exclusions
    typing: bool  # an answer is owed before the next keystroke
    reach: Reach
    terms: list[Term]
    without: list[str]
    period: Period | None = None  # what was said then ranks higher
    notes: list[str] = field(default_factory=list)  # how it was read, for the person
    cut_short: bool = False  # there were more matches than were ranked
    shares: dict[int, dict[str, float]] = field(default_factory=dict)  # by fact, then by word

    @property
    def phrases(self) -> list[str]:
        return [*dict.fromkeys(phrase for term in self.terms for phrase in term.spellings)]

    @property
    def exact(self) -> list[str]:
        return [term.name for term in self.terms if term.exact]

    @property
    def event_condition(self) -> str:
        """SQL on `events e` and `sessions s`: the view and the filters."""
        return " AND ".join((*self.reach.of_sessions, *self.reach.events)) or "1"

    @property
    def fact_condition(self) -> str:
        """The same on `facts f`, with the exclusions and the quoted phrases."""
        holding = "(SELECT docid FROM fact_index WHERE fact_index MATCH '{}')"
        wanted = [f"+f.id IN {holding.format(any_of([phrase]))}" for phrase in self.exact]
        unwanted = [f"f.id NOT IN {holding.format(any_of(self.without))}"] * bool(self.without)
        return " AND ".join((*self.reach.facts, *wanted, *unwanted)) or "1"

    def narrowed(self, *expressions: str) -> str:
        """A match expression for the events that hold all of these, and are within reach."""
        quoted = [any_of([phrase], fts5=True) for phrase in self.exact]
        parts = dict.fromkeys((*expressions, *quoted, *self.reach.labels))
        wanted = " AND ".join(f"({part})" for part in parts)
        unwanted = any_of([*self.without, *self.reach.unwanted], fts5=True)
        return f"({wanted}) NOT ({unwanted})" if wanted and unwanted else wanted

    def admits(self, text: str) -> bool:
        """Quoted words must stand as typed, though the indexes ignore endings."""
        if not (self.exact or self.without):
            return True
        held = f" {' '.join(words(text))} "
        return all(_holds(held, phrase) for phrase in self.exact) and not any(
            _holds(held, phrase) for phrase in self.without
        )


def _holds(held: str, phrase: str) -> bool:
    return (f" {phrase} " if phrase.isascii() else f" {phrase}") in held
