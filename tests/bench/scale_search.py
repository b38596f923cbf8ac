"""The keystroke's row of the scale benchmark."""

import re
import statistics
from random import Random

from measuring import cpu_seconds, report

from memtui.core.search.find import search
from memtui.core.store.open import open_store
from memtui.core.store.view import EVERYTHING

QUERIES = 24
PLAIN = (
    "SELECT rowid FROM event_index WHERE event_index MATCH ? ORDER BY bm25(event_index) LIMIT 20"
)


def queries(store, count=QUERIES):
    """One to three words from a stored reply, so common words are as common as in the text."""
    chance, found = Random(1), []
    (last,) = store.db.execute("SELECT max(id) FROM events").fetchone()
    query = "SELECT text FROM events WHERE id >= ? AND kind = 'reply' LIMIT 1"
    while len(found) < count:
        (text,) = store.db.execute(query, (chance.randrange(last * 9 // 10),)).fetchone()
        if len(words := re.findall(r"\b[a-z]{4,12}\b", text)) >= 3:
            found.append(" ".join(chance.sample(words, len(found) % 3 + 1)))
    return found


def measure_keystrokes(large):
    with open_store(large.memtui_home) as store:

        def plain(typed):
            match = " ".join(f'"{word}"' for word in typed.split()) + "*"
            store.db.execute(PLAIN, (match,)).fetchall()

        typed = [query[:n] for query in queries(store) for n in range(1, len(query) + 1)]
        times = [
            (cpu_seconds(search, store, EVERYTHING, text, typing=True), cpu_seconds(plain, text))
            for text in typed
            if not text.endswith(" ")
        ]
    ours, theirs = (statistics.quantiles(column, n=20) for column in zip(*times, strict=True))
    detail = f"{ours[-1] * 1000:.0f} ms, against {theirs[-1] * 1000:.0f} ms; medians"
    detail += f" {ours[9] * 1000:.0f} and {theirs[9] * 1000:.0f} ms; {len(times)} keystrokes"
    report(
        "Keystroke p95 at 1M, times faster than plain", theirs[-1] / ours[-1], detail, at_least=40
    )
