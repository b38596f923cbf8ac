"""Reading listed facts: the lines of followed files that no agent is told."""

from ..model import Fact
from .database import IN_LIST, Store
from .facts import select_facts


def folded_lines(store: Store, *fact_ids: int) -> list[Fact]:
    """Returns the listed facts that were found to repeat these, which now stand for them."""
    condition = f"superseded_by {IN_LIST} AND listed AND valid_to IS NULL"
    return select_facts(store, f"{condition} AND status = 'superseded'", ([*fact_ids],))


def stranded_lines(store: Store) -> list[int]:
    """Returns the folded lines whose fact went to the inbox, left its file or left the project."""
    return store.column(
        """SELECT line.id FROM facts line INDEXED BY facts_by_successor
        JOIN facts f ON f.id = line.superseded_by
        WHERE line.superseded_by IS NOT NULL AND line.listed AND line.status = 'superseded'
            AND line.valid_to IS NULL AND (
            f.status = 'proposed' AND NOT f.listed
            OR f.status = 'superseded' AND f.superseded_by IS NULL
            OR f.scope = 'project' AND (line.scope = 'global' OR line.project_id != f.project_id))
        ORDER BY line.id"""
    )


def has_a_line(store: Store, fact_id: int) -> bool:
    """Whether a file has a fact's own words on any branch, and not only words folded into it."""
    query = """SELECT 1 FROM file_lines WHERE fact_id = ?1
        UNION ALL SELECT 1 FROM past_lines WHERE fact_id = ?1 AND elsewhere"""
    return store.exists(query, (fact_id,))


def receipts_from_elsewhere(store: Store, fact_id: int, source: str) -> list[int]:
    """Returns the ids of a fact's receipts from other files, if it has any from this one."""
    query = """SELECT id FROM receipts WHERE fact_id = :id AND source != :source
        AND EXISTS (SELECT 1 FROM receipts WHERE fact_id = :id AND source = :source)"""
    return store.column(query, {"id": fact_id, "source": source})


def are_of_two_branches(store: Store, a_id: int, b_id: int) -> bool:
    """Whether one file says one of them here, and the other only on another branch."""
    query = """SELECT 1 FROM past_lines past JOIN followed_files file ON file.id = file_id
        WHERE elsewhere AND past.fact_id IN (:a, :b)
            AND NOT EXISTS (SELECT 1 FROM file_lines WHERE fact_id = past.fact_id)
            AND (EXISTS (SELECT 1 FROM file_lines
                    WHERE fact_id = :a + :b - past.fact_id AND file_id = file.id)
                OR EXISTS (SELECT 1 FROM receipts  -- a new line has its receipt before its row
                    WHERE fact_id = :a + :b - past.fact_id AND source = file.path))"""
    return store.exists(query, {"a": a_id, "b": b_id})


def rests_on_files(store: Store, fact_id: int) -> bool:
    """Whether only lines of files say it, and the person has never vouched for it."""
    query = """SELECT curated_at IS NULL AND min(line IS NOT NULL)
        FROM facts f JOIN receipts ON fact_id = f.id WHERE f.id = ?"""
    return bool(store.value(query, (fact_id,)))
