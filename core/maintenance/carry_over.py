"""What must outlive going back to a backup: pauses, tombstones, what we wrote, and used ids."""

from ..store.database import Store
from ..store.project_identity import ensure_project
from ..store.projects import merged_uids
from .erasure import IN_LIST, with_list


def hand_on(present: Store, restored: Store) -> None:
    def rows(table: str, columns: str) -> list[tuple[object, ...]]:
        """Each starts with its project's id in the restored store."""
        query = f"SELECT p.path, {columns} FROM {table} LEFT JOIN projects p ON p.id = project_id"
        return [
            (path and ensure_project(restored, path).id, *rest)
            for path, *rest in present.db.execute(query).fetchall()
        ]

    def of_merged_projects(columns: str) -> list[tuple[object, ...]]:
        """A project's pauses also cover those in the backup that were since merged into it."""
        apart = f"SELECT id FROM projects WHERE uid {IN_LIST}"
        return [
            (part, *rest)
            for project_id, *rest in present.tuples(f"SELECT project_id, {columns} FROM pauses")
            for part in with_list(restored, apart, merged_uids(present, project_id))
        ]

    db = restored.db
    with restored.writing():
        columns = "session, automatic, began_at, seen_at, ended_at"
        for row in rows("pauses", columns) + of_merged_projects(columns):
            same = "project_id IS ? AND session IS ? AND automatic = ? AND began_at = ?"
            db.execute(f"DELETE FROM pauses WHERE {same}", row[:4])
            db.execute(f"INSERT INTO pauses (project_id, {columns}) VALUES (?, ?, ?, ?, ?, ?)", row)
        columns = "mode, max_tokens, min_trust"
        db.executemany(
            f"REPLACE INTO published (project_id, path, {columns}) VALUES (?, ?, ?, ?, ?)",
            rows("published", f"published.path, {columns}"),
        )
        for table, slots, query in (
            ("vaults", "?, ?, ?, ?", "SELECT * FROM vaults"),
            ("forgotten_text", "?, ?, ?, ?", "SELECT * FROM forgotten_text"),
            ("removed_events", "?, ?", "SELECT * FROM removed_events WHERE event_id IS NULL"),
        ):
            db.executemany(
                f"INSERT OR IGNORE INTO {table} VALUES ({slots})", present.db.execute(query)
            )
        # Agents and rules files know facts by id, so a used id must not come to mean another.
        for name, last in present.db.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            query = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
            if not db.execute(query, (last, name)).rowcount:
                db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
