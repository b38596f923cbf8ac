"""Carries over what must outlive a restore or a lost store, such as pauses and tombstones."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from .. import clock
from ..errors import MemtuiError
from .backups import had_a_store, last_backup, opened_copy
from .database import IN_LIST, Store
from .projects import ensure_project, merged_uids
from .tables import FACT, ID, PROJECT, SESSION, TABLES, Restore, Table

# What names the same row in two stores.
IDENTITIES = {FACT.type: ("facts", "uid"), SESSION.type: ("sessions", "host, native_id, subagent")}


def note_loss(store: Store) -> None:
    """Marks a new store as a stand-in if it replaces a lost one. Call it as the store is made."""
    if not had_a_store(store.home):
        return
    store.execute("INSERT INTO lost_store VALUES (?)", (clock.now(),))
    # Transcripts will be read again, and what was paused or forgotten must stay out.
    if backup := last_backup(store.home):
        with suppress(MemtuiError), opened_copy(backup) as earlier:
            carry_over(earlier, store, [table for table in TABLES if table.outlives_loss])


def carry_over(source: Store, target: Store, tables: Iterable[Table] = TABLES) -> None:
    """Copies the rows of each table that a restore doesn't roll back, and the used ids."""
    with target.writing():
        for table in tables:
            if table.restore is Restore.PAUSES:
                _carry_pauses(source, target, table)
            elif table.restore is not Restore.ROLL_BACK:
                verb = "REPLACE" if table.restore is Restore.REPLACE else "INSERT OR IGNORE"
                for row in _translated_rows(source, target, table):
                    target.insert(table.name, row, verb)
        # Agents and rules files know facts by id, so a used id must not come to mean another.
        for name, last in source.tuples("SELECT name, seq FROM sqlite_sequence"):
            query = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
            if not target.execute(query, (last, name)).rowcount:
                target.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))


def _rows(source: Store, table: Table) -> Iterator[dict[str, Any]]:
    names = ", ".join(name for name, column in table.stored.items() if column is not ID)
    return map(dict, source.execute(f"SELECT {names} FROM {table.name} WHERE {table.portable}"))


def _translated_rows(source: Store, target: Store, table: Table) -> Iterator[dict[str, Any]]:
    """Yields rows with the target's ids. One whose fact or session isn't there is left out."""
    references = table.names_of(PROJECT, SESSION, FACT)
    for row in _rows(source, table):
        ids = {
            name: _same_row(source, target, table.columns[name].type, row[name])
            for name in references
            if row[name] is not None
        }
        if all(ids[name] or table.columns[name].type == PROJECT.type for name in ids):
            yield row | ids


def _same_row(source: Store, target: Store, kind: str, row_id: int) -> int | None:
    if kind == PROJECT.type:
        path = source.value("SELECT path FROM projects WHERE id = ?", (row_id,))
        return ensure_project(target, path).id if path else None
    table, names = IDENTITIES[kind]
    for identity in source.tuples(f"SELECT {names} FROM {table} WHERE id = ?", (row_id,)):
        query = f"SELECT id FROM {table} WHERE ({names}) = ({', '.join('?' * len(identity))})"
        return next(iter(target.column(query, identity)), None)
    return None


def _carry_pauses(source: Store, target: Store, table: Table) -> None:
    """A project's pauses also cover those in the target that were since merged into it."""
    pauses = [*_translated_rows(source, target, table)]
    for pause in _rows(source, table):
        uids = merged_uids(source, pause["project_id"])
        parts = target.column(f"SELECT id FROM projects WHERE uid {IN_LIST}", (uids,))
        pauses += [pause | {"project_id": part} for part in parts]
    for pause in pauses:
        target.execute(
            """DELETE FROM pauses WHERE project_id IS :project_id AND session IS :session
            AND automatic = :automatic AND began_at = :began_at""",
            pause,
        )
        target.insert("pauses", pause)
