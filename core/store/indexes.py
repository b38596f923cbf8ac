"""Keeps the events' index, with its labels, and the word table in step with the events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..text.display import count_tokens
from ..text.terms import any_of, index_text
from .database import Store
from .pace import Budget, long_turn

MOST_LABELS = 16  # more would cost the index more time than they save
FORTNIGHT = 14 * 86400
PROJECT, AGENT, KIND, TIME = (f"\ue000{letter}" for letter in "pakt")
LONGEST_WORD = 30
EVENTS_AT_ONCE = 1000
INDEX, NEXT_INDEX = "event_index", "event_index_next"  # the second only while it is being built
FILED_EVENTS = """SELECT e.id, e.text, s.project_id, s.host, e.kind, e.at
    FROM events e CROSS JOIN sessions s ON s.id = e.session_id"""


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


class EventWriter:
    """Adds, rewords and removes events, with their index entries. See `writing_events`."""

    def __init__(self, store: Store) -> None:
        self.db = store.db
        self.words: Counter[str] = Counter()
        self._waiting = 0  # the first of the events that are to be indexed together
        self._next_reaches = _next_index_reaches(store)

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
        """Stores an event and returns its id. One that is back from an archive keeps its old id.

        New events may be indexed `later`, all together. Most writes make FTS5 write out what it
        holds, so one by one they cost a segment each.
        """
        if not later:
            self.catch_up()
        row = (event_id, uid, session_id, source_id, kind, at, count_tokens(len(text)), text)
        query = """INSERT INTO events (id, uid, session_id, source_id, kind, at, tokens, text)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""
        added = self.db.execute(query, row).lastrowid or 0
        if later:
            self._waiting = self._waiting or added
        else:
            for event in self.filed(added):
                self.index(*event)
        return added

    def catch_up(self) -> None:
        """Indexes the events that wait. Call it before anything else may move or remove them."""
        first, self._waiting = self._waiting, 0
        query = f"{FILED_EVENTS} WHERE e.id >= ? ORDER BY e.id"
        for id_, text, *filing in self.db.execute(query, (first,)) if first else ():
            self.index(id_, text, event_labels(*filing))

    def index(self, event_id: int, text: str, labels: str) -> None:
        terms = index_text(text)
        for index in self._indexes(event_id):
            query = f"INSERT INTO {index} (rowid, terms) VALUES (?, ?)"
            self.db.execute(query, (event_id, f"{labels} {terms}"))
        self.words.update(set(terms.split()))

    def unindex(self, event_id: int, text: str, labels: str) -> None:
        terms = index_text(text)  # the index holds no text, so it must be told what to drop
        for index in self._indexes(event_id):
            # Dropping what an index lacks, as one does while it is repaired, would damage it.
            query = f"SELECT 1 FROM {index}_docsize WHERE id = ?"
            if self.db.execute(query, (event_id,)).fetchone():
                query = f"INSERT INTO {index} ({index}, rowid, terms) VALUES ('delete', ?, ?)"
                self.db.execute(query, (event_id, f"{labels} {terms}"))
        self.words.subtract(set(terms.split()))

    def _indexes(self, event_id: int) -> tuple[str, ...]:
        return (INDEX, NEXT_INDEX) if event_id <= self._next_reaches else (INDEX,)

    def filed(self, event_id: int) -> list[tuple[int, str, str]]:
        """Returns the event's id, text and labels, if it is there."""
        self.catch_up()
        rows = self.db.execute(f"{FILED_EVENTS} WHERE e.id = ?", (event_id,))
        return [(id_, text, event_labels(*filing)) for id_, text, *filing in rows]

    def remove(self, *event_ids: int) -> None:
        """Deletes events. It is quicker for many at once, since each change flushes the index."""
        for event in [event for event_id in sorted(event_ids) for event in self.filed(event_id)]:
            self.unindex(*event)
        self.db.executemany("DELETE FROM events WHERE id = ?", [(id_,) for id_ in event_ids])

    def reword(self, event_id: int, text: str) -> None:
        query = "SELECT uid, session_id, source_id, kind, at FROM events WHERE id = ?"
        for uid, session_id, source_id, kind, at in self.db.execute(query, (event_id,)).fetchall():
            self.remove(event_id)
            self.add(uid, session_id, source_id, kind, at, text, event_id)


@contextmanager
def writing_events(store: Store) -> Iterator[EventWriter]:
    """Yields a writer inside a transaction, and updates the word table at its end."""
    with store.writing():
        yield (writer := EventWriter(store))
        writer.catch_up()
        counts = [
            (word, count) for word, count in writer.words.items() if count and _is_listed(word)
        ]
        store.db.executemany(
            "INSERT INTO words VALUES (?, ?)"
            " ON CONFLICT (word) DO UPDATE SET events = events + excluded.events",
            counts,
        )
        fewer = [(word,) for word, count in counts if count < 0]
        store.db.executemany("DELETE FROM words WHERE word = ? AND events <= 0", fewer)


def index_afresh(store: Store) -> None:
    """Makes the index and the word table again, from the events alone. Call it `exclusively`.

    The new index grows beside the old in short transactions, so search and capture go on.
    """
    db, words = store.db, Counter[str]()

    def index_more() -> bool:
        query = f"{FILED_EVENTS} WHERE e.id > ? ORDER BY e.id LIMIT {EVENTS_AT_ONCE}"
        events = store.tuples(query, (_next_index_reaches(store),))
        for event_id, text, *filing in events:
            terms = index_text(text)
            query = f"INSERT INTO {NEXT_INDEX} (rowid, terms) VALUES (?, ?)"
            db.execute(query, (event_id, f"{event_labels(*filing)} {terms}"))
            words.update(set(terms.split()))
        return bool(events)

    with store.writing():
        schema = store.value("SELECT sql FROM sqlite_master WHERE name = ?", (INDEX,))
        db.execute(f"DROP TABLE IF EXISTS {NEXT_INDEX}")
        db.execute(schema.replace(INDEX, NEXT_INDEX, 1))
    Budget(store.writing).repeat(index_more)
    with long_turn(store.home, store.writing):
        while index_more():
            pass
        db.execute(f"DROP TABLE {INDEX}")
        db.execute(f"ALTER TABLE {NEXT_INDEX} RENAME TO {INDEX}")
        stored = dict(store.tuples("SELECT word, events FROM words"))
        db.executemany("DELETE FROM words WHERE word = ?", [(w,) for w in stored if w not in words])
        wrong = [
            row for row in words.items() if stored.get(row[0]) != row[1] and _is_listed(row[0])
        ]
        db.executemany("REPLACE INTO words VALUES (?, ?)", wrong)


def _next_index_reaches(store: Store) -> int:
    """Returns the last id in the index that is being built. Changes up to there go to both."""
    if not store.exists("SELECT 1 FROM sqlite_master WHERE name = ?", (NEXT_INDEX,)):
        return 0
    return int(store.value(f"SELECT coalesce(max(id), 0) FROM {NEXT_INDEX}_docsize"))


def _is_listed(word: str) -> bool:
    return len(word) <= LONGEST_WORD and word[0].isalpha()


@contextmanager
def refiling(store: Store, event_ids: Iterable[int]) -> Iterator[None]:
    """Indexes these events again if the block puts them in another project."""
    with writing_events(store) as writer:
        before = [event for event_id in sorted(event_ids) for event in writer.filed(event_id)]
        yield
        moved = [(old, new) for old in before for new in writer.filed(old[0]) if new != old]
        for old, _ in moved:
            writer.unindex(*old)
        for _, new in moved:
            writer.index(*new)
