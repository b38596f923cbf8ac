"""Which facts wait for the local judge, and which pairs it found alike."""

from ..model import Authority, Party
from .database import IN_LIST, Store

# Of `facts f`: it is in force or listed, or it waits in the person's own words and so may correct.
IS_COMPARED = f"""(f.status = 'current' OR f.status = 'proposed' AND (f.listed OR EXISTS (
    SELECT 1 FROM receipts WHERE fact_id = f.id AND authority >= {Authority.PERSON:d})))"""
_WAITING = f"""SELECT id FROM facts f
    WHERE NOT EXISTS (SELECT 1 FROM judged WHERE fact_id = f.id AND judge = ?) AND {IS_COMPARED}"""
# Conflicts and overrides that count now, and that rest on nothing but the two wordings.
_BY_WORDING = f"""SELECT fact_a, fact_b FROM conflicts c
    WHERE raised_by IN ('{Party.RULES}', '{Party.JUDGE}') AND NOT marked
    AND (EXISTS (SELECT 1 FROM unsettled_conflicts WHERE id = c.id) OR state = 'override' AND (
        SELECT count(*) FROM facts WHERE id IN (fact_a, fact_b) AND status = 'current') = 2)"""


def waiting_ids(store: Store, judge: int) -> list[int]:
    """Returns the facts that this version of the judge has yet to see, the oldest first.

    Listed ones come last, so that no followed file holds up what agents are told.
    """
    return store.column(f"{_WAITING} ORDER BY listed, id", (judge,))


def is_any_waiting(store: Store, judge: int) -> bool:
    return store.exists(f"{_WAITING} ORDER BY id DESC LIMIT 1", (judge,))


def is_waiting(store: Store, fact_id: int, judge: int) -> bool:
    return store.exists(f"{_WAITING} AND id = ?", (judge, fact_id))


def note_judged(store: Store, fact_ids: list[int], judge: int) -> None:
    query = f"REPLACE INTO judged SELECT id, ? FROM facts WHERE id {IN_LIST}"
    store.execute(query, (judge, fact_ids))


def rivals_by_wording(store: Store, fact_id: int) -> list[int]:
    """Returns the other side of each of a fact's conflicts that is the judge's to close."""
    pairs = store.tuples(f"{_BY_WORDING} AND (fact_a = ?1 OR fact_b = ?1)", (fact_id,))
    return [a + b - fact_id for a, b in pairs]


def unchecked_conflicts(store: Store, newer_ids: list[int]) -> list[tuple[int, int]]:
    """Returns the sides of the conflicts that only the rules have seen, by the second side."""
    query = f"""{_BY_WORDING} AND fact_b {IN_LIST} AND raised_by = '{Party.RULES}'
        AND (SELECT count(*) FROM judged WHERE fact_id IN (fact_a, fact_b)) < 2"""
    return store.tuples(query, (newer_ids,))


def note_likeness(store: Store, a_id: int, b_id: int, is_alike: bool) -> None:
    add = "INSERT OR IGNORE INTO likenesses VALUES (?, ?)"
    remove = "DELETE FROM likenesses WHERE fact_a = ? AND fact_b = ?"
    store.execute(add if is_alike else remove, sorted((a_id, b_id)))


def likenesses(store: Store) -> list[tuple[int, int]]:
    """Returns the pairs that no conflict holds apart, the newest first."""
    return store.tuples(
        f"""SELECT fact_a, fact_b FROM likenesses l WHERE NOT EXISTS (SELECT 1 FROM conflicts
            WHERE (fact_a, fact_b) = (l.fact_a, l.fact_b) AND cleared_by IS NOT '{Party.JUDGE}')
        ORDER BY fact_b DESC, fact_a DESC"""
    )
