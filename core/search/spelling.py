"""Completes and corrects a word, from the words that the store holds."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from ..store.database import IN_LIST, Store
from ..text.snippet import folded
from ..text.terms import STOP_WORDS

COMPLETIONS = 8
FEW_EVENTS = 5000  # the index gathers every word with a prefix quickly, if they are no commoner
FACTS_READ, EVENTS_READ = 500, 40
SHORTEST_TYPO, LONGEST_TYPO = 4, 30
TWO_TYPOS_FROM = 8  # letters
KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
NEAR_KEYS = {  # and the vowels, which are mistaken for each other
    key: row[max(place - 1, 0) : place + 2] + ("aeiou" if key in "aeiou" else "")
    for row in KEY_ROWS
    for place, key in enumerate(row)
}
LAST = "\U0010ffff"


def completions(store: Store, start: str, fact_condition: str, indexes: Iterable[str]) -> list[str]:
    """Returns the commonest words with this start. A stemmed index would miss `encodi*`."""
    between = "FROM words WHERE word > ? AND word < ?"
    query = f"SELECT word {between} ORDER BY events DESC LIMIT {2 * COMPLETIONS}"
    common = [word for word in store.column(query, (start, start + LAST)) if word not in STOP_WORDS]
    rows = (
        row
        for index in indexes
        for row in store.db.execute(
            f"""SELECT f.terms FROM {index} CROSS JOIN facts f ON f.id = docid
            WHERE {index} MATCH ? AND instr(' ' || f.terms, ?) AND {fact_condition}
            ORDER BY docid DESC LIMIT {COMPLETIONS}""",
            (f'"{start[:2]}*"', f" {start}"),  # two letters are never stemmed
        )
    )
    in_facts = (word for (terms,) in rows for word in terms.split() if word.startswith(start))
    found = dict.fromkeys((*common[:COMPLETIONS], *(w for w in in_facts if w not in STOP_WORDS)))
    found.pop(start, None)
    if start[0].isdigit():  # the word table has no hashes or numbers
        wants_the_rest = len(start) >= 4
    else:
        total = f"SELECT total(events) <= {FEW_EVENTS} {between}"
        has_more = len(common) > COMPLETIONS and len(start) >= 3
        wants_the_rest = has_more and store.value(total, (start, start + LAST))
    likeliest = [*found][: COMPLETIONS + 3]
    return [*likeliest, f"{start}*"] if wants_the_rest else likeliest


def continuations(store: Store, expression: str, head: str, start: str) -> list[str]:
    """Returns the words with this `start` that follow `head` in the newest events that match."""
    texts = store.column(newest_events("substr(text, 1, 1000)", EVENTS_READ), (expression,))
    text = " ".join(folded(" ".join(texts)).split())
    found = Counter(re.findall(rf" {re.escape(head)} ({re.escape(start)}[^\W_]*)", f" {text}"))
    return [word for word, _ in found.most_common(3)]


def corrections(store: Store, word: str, fact_condition: str, bold: bool) -> Iterator[str]:
    """Yields what a typo may mean, the likeliest first. Only `bold` goes beyond one slip."""
    if not (SHORTEST_TYPO <= len(word) <= LONGEST_TYPO and word.isalpha()):
        return
    query = f"SELECT terms FROM facts f WHERE {fact_condition} ORDER BY id DESC LIMIT {FACTS_READ}"
    in_facts = " ".join(store.column(query)).split()
    further = _one_edit_from(word) if bold and len(word) > SHORTEST_TYPO else set()
    for near in (_slips(word), further):
        yield from _commonest(store, f"word {IN_LIST}", json.dumps([*near]))
        yield from sorted(near.intersection(in_facts))
    if bold and len(word) >= TWO_TYPOS_FROM:
        common = store.column(
            """SELECT word FROM words WHERE word > ? AND word < ? AND length(word) BETWEEN ? AND ?
            ORDER BY events DESC LIMIT 300""",
            (word[:2], word[:2] + LAST, len(word) - 2, len(word) + 2),
        )
        others = (*common, *{w for w in in_facts if w.startswith(word[:2])})
        alike = (other for other in others if len({*other} ^ {*word}) <= 3)
        yield from (other for other in alike if _within_edits(word, other, 2))


def words_holding(store: Store, part: str) -> list[str]:
    """Returns the words that hold `part`, as `postgres` holds `gres`. It reads the whole table."""
    return _commonest(store, "instr(word, ?) > 1", part) if len(part) >= SHORTEST_TYPO else []


def events_with(store: Store, word: str) -> int:
    """Returns how many events hold a word."""
    query = "SELECT coalesce(max(events), 0) FROM words WHERE word = ?"
    return int(store.value(query, (word,)))


def newest_events(columns: str, limit: int) -> str:
    """Returns the query for the newest events that match. It takes the match expression."""
    return f"""SELECT {columns} FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        WHERE event_index MATCH ? ORDER BY event_index.rowid DESC LIMIT {limit:d}"""


def _slips(word: str) -> set[str]:
    """Returns the words that differ by two swapped letters, or one missed, doubled or mistyped.

    Any other change more often makes a word that was meant ("host") into one that wasn't ("most").
    """
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    found = {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    for head, tail in cuts[1:]:
        found |= {head + new + tail for new in {*ascii_lowercase, *word}}
        if tail[:1] in {head[-1], *NEAR_KEYS.get(head[-1], ""), *NEAR_KEYS.get(tail[1:2], "")}:
            found.add(head + tail[1:])
        if len(word) > SHORTEST_TYPO + 1:
            found |= {head + new + tail[1:] for new in NEAR_KEYS.get(tail[:1], "")}
    return found - {word}


def _one_edit_from(word: str) -> set[str]:
    letters = ("", *{*ascii_lowercase, *word})
    cuts = [(word[:place], word[place:]) for place in range(len(word))]
    edited = {head + new + tail[n:] for head, tail in cuts for new in letters for n in (0, 1)}
    return edited - {word}


def _within_edits(a: str, b: str, edits: int) -> bool:
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    if not (a and b and edits):
        return max(len(a), len(b)) <= edits
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[1::-1] == b[:2]:  # two letters swapped
        rests.append((a[2:], b[2:]))
    return any(_within_edits(*rest, edits - 1) for rest in rests)


def _commonest(store: Store, condition: str, value: str) -> list[str]:
    query = f"SELECT word FROM words WHERE {condition} ORDER BY events DESC LIMIT {COMPLETIONS}"
    return store.column(query, (value,))
