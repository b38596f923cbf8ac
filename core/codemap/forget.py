"""Forgets in the code maps: deletes a project's map, or blanks a text in all of them."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress

from ..errors import DamagedStoreError
from ..store.database import Store
from .database import all_maps, map_path, opened, remove, remove_file, writing

Blanker = Callable[[str], str]
TEXTS = {
    "definitions": ("name", "owner", "signature", "doc", "bases", "returns"),
    "imports": ("alias", "module", "name"),
    "calls": ("name",),
}
NAMINGS = (
    *(("packages", column) for column in ("name", "folder")),
    *(("aliases", column) for column in ("name", "folder", "target")),
)


def drop_map(store: Store, project_id: int) -> bool:
    """Deletes a project's map, and returns whether it had one.

    Maps that a restored backup left without a project go too, as they may be the same one's.
    """
    existed = map_path(store, project_id).exists()
    others = store.column("SELECT id FROM projects WHERE id != ?", (project_id,))
    for path in {*all_maps(store.home)} - {map_path(store, other) for other in others}:
        remove(path)
    return existed


def forget_text(store: Store, blanked: Blanker) -> None:
    """Blanks a text in every map. A file whose path holds it leaves the map."""
    for path in all_maps(store.home):
        with suppress(DamagedStoreError), opened(path) as db:
            before = db.total_changes
            with writing(db):
                files = db.execute("SELECT id, path FROM files").fetchall()
                blank_files(db, (file_id for file_id, _ in files), blanked)
                for _, name in files:
                    if blanked(name) != name:
                        remove_file(db, name)
                for table, column in NAMINGS:
                    db.execute(f"DELETE FROM {table} WHERE blanked({column}) != {column}")
            if db.total_changes != before:
                db.execute("VACUUM")  # an index's inner pages can still hold a key that is gone
            continue
        remove(path)


def blank_files(db: sqlite3.Connection, file_ids: Iterable[int], blanked: Blanker) -> None:
    def in_sites(sites: str) -> str:
        return json.dumps([[blanked(receiver), *rest] for receiver, *rest in json.loads(sites)])

    db.create_function("blanked", 1, blanked)
    db.create_function("blanked_sites", 1, in_sites)
    ids = [(file_id,) for file_id in file_ids]
    changes = [(table, column, "blanked") for table, columns in TEXTS.items() for column in columns]
    for table, column, function in (*changes, ("calls", "sites", "blanked_sites")):
        db.executemany(
            f"""UPDATE OR REPLACE {table} SET {column} = {function}({column})
            WHERE file_id = ? AND {column} != '' AND {function}({column}) != {column}""",
            ids,
        )
