"""Reading conflicts."""

from .database import Store
from .view import View


def conflict_between(store: Store, a_id: int, b_id: int) -> tuple[int, str]:
    """Returns the id and the state of two facts' conflict, or 0 and nothing."""
    query = "SELECT id, state FROM conflicts WHERE fact_a = ? AND fact_b = ?"
    row = store.db.execute(query, sorted((a_id, b_id))).fetchone()
    return (row[0], row[1]) if row else (0, "")


def conflict_states(store: Store, fact_id: int) -> dict[int, str]:
    """Returns the state of each conflict that a fact is in, settled or not, by its id."""
    query = "SELECT id, state FROM conflicts WHERE ? IN (fact_a, fact_b)"
    return dict(store.tuples(query, (fact_id,)))


def conflict_pairs(store: Store) -> set[tuple[int, int]]:
    """Returns the facts' ids of every conflict, settled or not, the lower first."""
    return set(store.tuples("SELECT fact_a, fact_b FROM conflicts"))


def is_open_conflict(store: Store, conflict_id: int) -> bool:
    return store.exists("SELECT 1 FROM open_conflicts WHERE id = ?", (conflict_id,))


def conflicts_by_urgency(store: Store, view: View) -> list[tuple[int, int, int]]:
    """Returns each open one's id and its facts': pinned ones first, then the most told."""
    told = "(SELECT count(*) FROM tellings WHERE fact_id = {}.id)"
    return store.tuples(
        f"""SELECT c.id, fact_a, fact_b FROM open_conflicts c
        JOIN facts a ON a.id = fact_a JOIN facts b ON b.id = fact_b
        WHERE {view.conflicts("c")}
        ORDER BY a.pinned OR b.pinned DESC, {told.format("a")} + {told.format("b")} DESC,
            c.id DESC"""
    )
