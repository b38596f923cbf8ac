"""A query as it is put to the store."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    text: str  # what it is about, without filters and exclusions
    phrases: list[str]
    typing: bool  # an answer is owed before the next keystroke
    event_condition: str  # SQL on `events e` and `sessions s`: the view and the filters
    fact_condition: str  # the same on `facts f`
