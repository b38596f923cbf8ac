"""Keeps the events' index and word table in step with the events."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..search.labels import event_labels
from ..search.terms import index_text
from ..text import count_tokens
from .database import Store

LONGEST_WORD = 30
FILED_EVENTS = """SELECT e.id, e.text, s.project_id, s.host, e.kind, e.at
    FROM events e CROSS JOIN sessions s ON s.id = e.session_id"""


class EventWriter:
    def __init__(self, store: Store) -> None:
        self.db = store.db
        self.words: Counter[str] = Counter()
        self._waiting = 0  # the first of the events that are to be indexed together

    def add(
        self,
        uid: bytes,
        session_id: int,
        source_id: str | None,
        kind: str,
        at: float,
        text: str,
        event_id: int | None = None,
        later: bool = False,
    ) -> int:
        """An event that comes back from an archive keeps its id, which receipts point to.

        New events may be indexed `later`, all together. Most writes make FTS5 write out what it
        holds, so one by one they cost a segment each.
        """
        if not later:
            self.catch_up()
        row = (event_id, uid, session_id, source_id, kind, at, count_tokens(len(text)), text)
        added = self.db.execute(
            "INSERT INTO events (id, uid, session_id, source_id, kind, at, tokens, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        ).lastrowid
        if later:
            self._waiting = self._waiting or added or 0
        else:
            for event in self.filed(added or 0):
                self.index(*event)
        return added or 0

    def catch_up(self) -> None:
        """Indexes the events that wait. Call it before anything else may move or remove them."""
        first, self._waiting = self._waiting, 0
        query = f"{FILED_EVENTS} WHERE e.id >= ? ORDER BY e.id"
        for id_, text, *filing in self.db.execute(query, (first,)) if first else ():
            self.index(id_, text, event_labels(*filing))

    def index(self, event_id: int, text: str, labels: str) -> None:
        terms = index_text(text)
        query = "INSERT INTO event_index (rowid, terms) VALUES (?, ?)"
        self.db.execute(query, (event_id, f"{labels} {terms}"))
        self.words.update(set(terms.split()))

    def unindex(self, event_id: int, text: str, labels: str) -> None:
        terms = index_text(text)  # the index holds no text, so it must be told what to drop
        query = "INSERT INTO event_index (event_index, rowid, terms) VALUES ('delete', ?, ?)"
        self.db.execute(query, (event_id, f"{labels} {terms}"))
        self.words.subtract(set(terms.split()))

    def filed(self, event_id: int) -> list[tuple[int, str, str]]:
        """The event's id, text and labels, if it is there."""
        self.catch_up()
        rows = self.db.execute(f"{FILED_EVENTS} WHERE e.id = ?", (event_id,))
        return [(id_, text, event_labels(*filing)) for id_, text, *filing in rows]

    def remove(self, event_id: int) -> None:
        for event in self.filed(event_id):
            self.unindex(*event)
        self.db.execute("DELETE FROM events WHERE id = ?", (event_id,))

    def reword(self, event_id: int, text: str) -> None:
        query = "SELECT uid, session_id, source_id, kind, at FROM events WHERE id = ?"
        for uid, session_id, source_id, kind, at in self.db.execute(query, (event_id,)).fetchall():
            self.remove(event_id)
            self.add(uid, session_id, source_id, kind, at, text, event_id)


@contextmanager
def writing_events(store: Store) -> Iterator[EventWriter]:
    with store.writing():
        yield (writer := EventWriter(store))
        writer.catch_up()
        counts = [
            (word, count)
            for word, count in writer.words.items()
            if count and len(word) <= LONGEST_WORD and word[0].isalpha()
        ]
        store.db.executemany(
            "INSERT INTO words VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET events = events + excluded.events",
            counts,
        )
        fewer = [(word,) for word, count in counts if count < 0]
        store.db.executemany("DELETE FROM words WHERE word = ? AND events <= 0", fewer)


def index_afresh(store: Store) -> None:
    """Makes the index and the word table again, from the events alone."""
    with writing_events(store) as writer:
        store.db.execute("INSERT INTO event_index (event_index) VALUES ('delete-all')")
        store.db.execute("DELETE FROM words")
        for event_id, text, *filing in store.db.execute(f"{FILED_EVENTS} ORDER BY e.id"):
            writer.index(event_id, text, event_labels(*filing))


@contextmanager
def refiling(store: Store, event_ids: Iterable[int]) -> Iterator[None]:
    """Goes around any change that may put these events in another project."""
    with writing_events(store) as writer:
        before = [event for event_id in sorted(event_ids) for event in writer.filed(event_id)]
        yield
        moved = [(old, new) for old in before for new in writer.filed(old[0]) if new != old]
        for old, _ in moved:
            writer.unindex(*old)
        for _, new in moved:
            writer.index(*new)
