"""Terms that file an event under its project, agent, kind and fortnight.

With them the index narrows a search by itself, and skips what a join would have to read. They
start with a private-use character, which is part of no word, so no query or text can spell one.
Changing them needs a migration that rebuilds the index.
"""

from collections.abc import Sequence

from ..text.terms import any_of

MOST_LABELS = 16  # more would cost the index more time than they save
FORTNIGHT = 14 * 86400
PROJECT, AGENT, KIND, TIME = (f"\ue000{letter}" for letter in "pakt")


def label(prefix: str, value: object) -> str:
    return prefix + "".join(filter(str.isalnum, str(value)))


def any_label(prefix: str, values: Sequence[object]) -> list[str]:
    """Returns an FTS5 term that matches any of the values, or no term if it wouldn't help."""
    if not 0 < len(values) <= MOST_LABELS:
        return []
    return [f"({any_of([label(prefix, value) for value in values], fts5=True)})"]


def fortnight(at: float) -> int:
    return int(max(at, 0) // FORTNIGHT)


def event_labels(project_id: int, host: str, kind: str, at: float) -> str:
    return f"{PROJECT}{project_id} {label(AGENT, host)} {KIND}{kind} {TIME}{fortnight(at)}"
