"""Carries out an erasure in the ledger and the undo data. No other code removes text there."""

import json
from dataclasses import dataclass, replace
from typing import Any

from ..store.database import IN_LIST, Store
from ..store.journal import PART
from ..store.tables import TABLES
from .erasure import Erasure, with_list


@dataclass(frozen=True, eq=False)
class Change:
    id: int
    action_id: int
    table: str
    row_id: int
    before: dict[str, Any]
    after: dict[str, Any]
    text: list[str]  # the names of its table's text columns

    def is_from(self, sessions: list[int]) -> bool:
        """Whether it removed a receipt of one of them."""
        return self.table == "receipts" and self.before.get("session_id") in sessions

    def holds(self, erasure: Erasure, side: dict[str, Any]) -> bool:
        return any(erasure.reaches_column(side.get(name)) for name in self.text)


def erase_history(store: Store, erasure: Erasure) -> None:
    """Blanks the ledger and drops undo data. Call it while the erased rows are still there."""
    text = {table.name: table.text for table in TABLES}
    changes = [
        Change(
            id_, action, table, row_id, json.loads(before), json.loads(after), text.get(table, [])
        )
        for id_, action, table, row_id, before, after in store.tuples(
            """SELECT id, action_id, table_name, row_id, coalesce(before, '{}'),
                coalesce(after, '{}') FROM changes"""
        )
    ]
    facts = {*erasure.facts, *_taken_back_facts(store, erasure, changes)}
    _blank_ledger(store, erasure, facts)
    _erase_undo_data(store, erasure, facts, changes)


def _taken_back_facts(store: Store, erasure: Erasure, changes: list[Change]) -> set[int]:
    """Returns the reached facts that an undo or a rewind removed, but whose history is left."""
    reached = set()
    for change in changes:
        row = change.before
        if change.is_from(erasure.sessions):
            reached.add(row["fact_id"])
        elif change.table == "facts" and (
            row.get("project_id", 0) == (erasure.project_id or -1) or change.holds(erasure, row)
        ):
            reached.add(change.row_id)
    return reached - {*with_list(store, f"SELECT id FROM facts WHERE id {IN_LIST}", reached)}


def _blank_ledger(store: Store, erasure: Erasure, facts: set[int]) -> None:
    query = f"SELECT text FROM ledger WHERE fact_id {IN_LIST} AND text != ''"
    wordings, everywhere = {*with_list(store, query, facts)}, erasure.within is None
    for row in store.db.execute("SELECT * FROM ledger WHERE text != ''").fetchall():
        own = row["fact_id"] in facts or row["project_id"] == (erasure.project_id or 0)
        if own or (
            everywhere and any(map(erasure.reaches_column, (row["text"], row["alternatives"])))
        ):
            blank = "text = '', rationale = '', alternatives = '[]'"
            store.db.execute(f"UPDATE ledger SET {blank} WHERE id = ?", (row["id"],))
        # A note such as "Replaced by: …" quotes another fact.
        elif row["rationale"].partition(": ")[2] in wordings or (
            everywhere and erasure.reaches(row["rationale"])
        ):
            store.db.execute("UPDATE ledger SET rationale = '' WHERE id = ?", (row["id"],))


def _erase_undo_data(
    store: Store, erasure: Erasure, facts: set[int], changes: list[Change]
) -> None:
    """An action can still be undone for the rows that stay, unless that needs the erased text."""
    gone = _rows_that_go(store, replace(erasure, facts=[*facts]), changes)
    erased = {change.id for change in changes if (change.table, change.row_id) in gone}
    changes = [change for change in changes if change.id not in erased]
    telling = {change for change in changes if _tells(erasure, change)}
    spoiled = {change.action_id for change in telling}
    for change in changes:
        # Links stay on record, so that undo won't remove a fact that another row points to.
        links = change.table == "conflicts" or change.after.get("superseded_by")
        is_spoiled_part = change.table == PART and change.row_id in spoiled
        if change in telling or is_spoiled_part or (change.action_id in spoiled and not links):
            erased.add(change.id)
        elif change.before.get("superseded_by") in facts:
            query = "UPDATE changes SET before = json_set(before, '$.superseded_by', NULL)"
            store.db.execute(f"{query} WHERE id = ?", (change.id,))
    with_list(store, f"DELETE FROM changes WHERE id {IN_LIST}", erased)
    with_list(
        store,
        f"""UPDATE actions SET undoable = 0
        WHERE undoable AND (id {IN_LIST} OR id NOT IN (SELECT action_id FROM changes))""",
        spoiled,
    )


def _rows_that_go(store: Store, erasure: Erasure, changes: list[Change]) -> set[tuple[str, int]]:
    """Returns the table and id of each erased row, whether it is stored or only in the journal."""
    gone = {("facts", row_id) for row_id in erasure.facts}
    gone |= {("receipts", row_id) for row_id in erasure.receipts}
    owners = erasure.owners(store)
    for table in TABLES:
        own = [change for change in changes if change.table == table.name]
        for name, kind in table.owner_columns.items() if own else ():
            query = f"SELECT id FROM {table.name} WHERE {name} {IN_LIST}"
            removed = (change.row_id for change in own if change.before.get(name) in owners[kind])
            gone |= {
                (table.name, id_) for id_ in (*with_list(store, query, owners[kind]), *removed)
            }
    return gone


def _tells(erasure: Erasure, change: Change) -> bool:
    if erasure.within is not None and not change.is_from(erasure.within):
        return False
    return change.holds(erasure, change.before) or change.holds(erasure, change.after)
