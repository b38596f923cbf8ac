"""Reading conflicts."""

from ..errors import NotFoundError
from ..model import Conflict, Fact, Party, Support
from .database import IN_LIST, Store
from .facts import KEPT_BOTH, facts_by_id, select_facts
from .view import EVERYTHING, View

CLEARED = "cleared"  # in place of "both", where only the judge says so
STATE = f"CASE cleared_by WHEN '{Party.JUDGE}' THEN '{CLEARED}' ELSE state END"


def open_to(store: Store) -> str:
    """Returns the view of the conflicts that this reader may see."""
    return "open_conflicts" if store.hides_listed else "unsettled_conflicts"


def comes_first(store: Store) -> str:
    """Returns the condition for a conflict `c` that doesn't wait behind another on its point."""
    return "1" if store.hides_listed else "c.id NOT IN (SELECT id FROM queued_conflicts)"


def due_conflicts(store: Store, view: View) -> list[Conflict]:
    return list_conflicts(store, view, comes_first(store))


def list_conflicts(store: Store, view: View, condition: str = "1") -> list[Conflict]:
    """Returns the open conflicts, the latest first."""
    rows = store.execute(
        f"""SELECT c.id, fact_a, fact_b, reason, marked, raised_by FROM {open_to(store)} c
        WHERE {view.conflicts("c")} AND {condition}"""
    ).fetchall()
    facts = {f.id: f for f in facts_by_id(store, [row[n] for row in rows for n in (1, 2)])}
    query = f"SELECT fact_id, path, line, saying FROM confirmations WHERE fact_id {IN_LIST}"
    supports = {row[0]: Support(*row) for row in store.tuples(query, ([*facts],))}
    is_any_listed = any(fact.listed for fact in facts.values())
    query = f"SELECT ahead, count(*) FROM queued_conflicts WHERE ahead {IN_LIST} GROUP BY ahead"
    behind = dict(store.tuples(query, ([row[0] for row in rows],)) if is_any_listed else ())
    conflicts = []
    for conflict_id, a, b, reason, marked, raised_by in rows:
        if a in facts and b in facts:
            older, newer = sorted((facts[a], facts[b]), key=lambda f: (f.valid_from, f.id))
            confirmed = tuple(supports[side] for side in (a, b) if side in supports)
            about = (reason, bool(marked), confirmed, Party(raised_by), behind.get(conflict_id, 0))
            conflicts.append(Conflict(conflict_id, older, newer, *about))
    return sorted(conflicts, key=lambda c: (-c.newer.valid_from, -c.id))


def conflict_ids(store: Store, view: View) -> list[int]:
    """Returns the ids of `due_conflicts`, in its order."""
    began = "(SELECT min(at) FROM receipts WHERE fact_id = c.{})"
    return store.column(
        f"""SELECT c.id FROM {open_to(store)} c WHERE {view.conflicts("c")} AND {comes_first(store)}
        ORDER BY max({began.format("fact_a")}, {began.format("fact_b")}) DESC, c.id DESC"""
    )


def conflicts_by_id(store: Store, ids: list[int]) -> list[Conflict]:
    return list_conflicts(store, EVERYTHING, f"c.id IN ({', '.join(f'{id_:d}' for id_ in ids)})")


def conflicts_of(store: Store, fact_id: int) -> list[Conflict]:
    return list_conflicts(store, EVERYTHING, f"{fact_id:d} IN (fact_a, fact_b)")


def get_conflict(store: Store, conflict_id: int) -> Conflict:
    for conflict in list_conflicts(store, EVERYTHING, f"c.id = {conflict_id:d}"):
        return conflict
    raise NotFoundError(
        f"There is no open conflict {conflict_id}. `memtui conflicts --all` lists them."
    )


def overrides_of(store: Store, fact_id: int) -> list[Fact]:
    """Returns the global facts that a project's fact overrides; for a global one, the reverse."""
    return select_facts(
        store,
        """status IN ('current', 'disputed') AND id IN (SELECT fact_a + fact_b - ? FROM conflicts
            WHERE state = 'override' AND ? IN (fact_a, fact_b))""",
        (fact_id, fact_id),
    )


def conflict_between(store: Store, a_id: int, b_id: int) -> tuple[int, str]:
    """Returns the id and the state of two facts' conflict, or 0 and nothing."""
    query = f"SELECT id, {STATE} FROM conflicts WHERE fact_a = ? AND fact_b = ?"
    row = store.execute(query, sorted((a_id, b_id))).fetchone()
    return (row[0], row[1]) if row else (0, "")


def raiser_of(store: Store, conflict_id: int) -> Party:
    return Party(store.value("SELECT raised_by FROM conflicts WHERE id = ?", (conflict_id,)))


def may_both_hold(store: Store, a: Fact, b: Fact) -> bool:
    """Whether the person kept both, or said anywhere that these wordings don't clash."""
    query = """SELECT 1 FROM conflicts c CROSS JOIN facts a ON a.id = fact_a
        CROSS JOIN facts b ON b.id = fact_b WHERE cleared_by = 'person'
        AND (a.text = :a AND b.text = :b OR a.text = :b AND b.text = :a)"""
    is_kept = conflict_between(store, a.id, b.id)[1] == "both"
    return is_kept or store.exists(query, {"a": a.text, "b": b.text})


def kept_beside(store: Store, fact_id: int) -> list[tuple[int, str | None]]:
    """Returns the facts that the person let stand beside this one, each with its `cleared_by`."""
    query = f"""SELECT fact_a + fact_b - ?1, cleared_by FROM conflicts
        WHERE (fact_a = ?1 OR fact_b = ?1) AND {KEPT_BOTH}"""
    return store.tuples(query, (fact_id,))


def conflict_states(store: Store, fact_id: int) -> dict[int, str]:
    """Returns the state of each conflict that a fact is in, settled or not, by its id."""
    query = f"SELECT id, {STATE} FROM conflicts WHERE ? IN (fact_a, fact_b)"
    return dict(store.tuples(query, (fact_id,)))


def waiting_conflicts(store: Store, fact_id: int) -> list[int]:
    """Returns the ids of a fact's conflicts that hold while a side is in the inbox."""
    query = "SELECT id FROM conflicts WHERE waiting AND ? IN (fact_a, fact_b)"
    return store.column(query, (fact_id,))


def conflict_pairs(store: Store) -> set[tuple[int, int]]:
    """Returns the facts' ids of every conflict, settled or not, the lower first."""
    return set(store.tuples("SELECT fact_a, fact_b FROM conflicts"))


def is_open_conflict(store: Store, conflict_id: int) -> bool:
    return store.exists("SELECT 1 FROM unsettled_conflicts WHERE id = ?", (conflict_id,))


def conflicts_by_urgency(store: Store, view: View) -> list[tuple[int, int, int]]:
    """Returns each open one's id and its facts': pinned ones first, then the most told."""
    told = "(SELECT count(*) FROM tellings WHERE fact_id = {}.id)"
    return store.tuples(
        f"""SELECT c.id, fact_a, fact_b FROM {open_to(store)} c
        JOIN facts a ON a.id = fact_a JOIN facts b ON b.id = fact_b
        WHERE {view.conflicts("c")} AND {comes_first(store)}
        ORDER BY a.pinned OR b.pinned DESC, {told.format("a")} + {told.format("b")} DESC,
            c.id DESC"""
    )
