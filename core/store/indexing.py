"""Keeps the events' index and word table in step with the events."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..search.terms import index_text
from ..text import count_tokens
from .database import Store

LONGEST_WORD = 30


class EventWriter:
    def __init__(self, store: Store) -> None:
        self.db = store.db
        self.words: Counter[str] = Counter()

    def add(
        self,
        uid: bytes,
        session_id: int,
        source_id: str | None,
        kind: str,
        at: float,
        text: str,
        event_id: int | None = None,
    ) -> int:
        """An event that comes back from an archive keeps its id, which receipts point to."""
        row = (event_id, uid, session_id, source_id, kind, at, count_tokens(len(text)), text)
        added = self.db.execute(
            "INSERT INTO events (id, uid, session_id, source_id, kind, at, tokens, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        ).lastrowid
        self.index(added or 0, text)
        return added or 0

    def index(self, event_id: int, text: str) -> None:
        terms = index_text(text)
        self.db.execute("INSERT INTO event_index (rowid, terms) VALUES (?, ?)", (event_id, terms))
        self.words.update(set(terms.split()))

    def remove(self, event_id: int) -> None:
        query = "DELETE FROM events WHERE id = ? RETURNING text"
        for (text,) in self.db.execute(query, (event_id,)).fetchall():
            terms = index_text(text)  # the index holds no text, so it must be told what to drop
            query = "INSERT INTO event_index (event_index, rowid, terms) VALUES ('delete', ?, ?)"
            self.db.execute(query, (event_id, terms))
            self.words.subtract(set(terms.split()))

    def reword(self, event_id: int, text: str) -> None:
        query = "SELECT uid, session_id, source_id, kind, at FROM events WHERE id = ?"
        for uid, session_id, source_id, kind, at in self.db.execute(query, (event_id,)).fetchall():
            self.remove(event_id)
            self.add(uid, session_id, source_id, kind, at, text, event_id)


@contextmanager
def writing_events(store: Store) -> Iterator[EventWriter]:
    with store.writing():
        yield (writer := EventWriter(store))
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
        for event_id, text in store.db.execute("SELECT id, text FROM events"):
            writer.index(event_id, text)
