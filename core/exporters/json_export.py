"""Writes the export an item to a line. Of the raw logs, it holds one session's at most."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from .. import clock
from ..errors import RefusedError, StoreError
from ..files import replacing
from ..model import EventKind
from ..store.archive_file import archive_path, read_archives
from ..store.database import Store, exclusively
from ..store.ledger import UNDONE, is_shown
from ..store.pace import Progress
from ..store.tables import FACT, PROJECT, SESSION, Export, Table, table_named
from ..store.view import EVERYTHING, View
from .json_format import (
    FORMAT,
    VERSION,
    Item,
    changed_at,
    fields_of,
    iso,
    links_of,
    listed_tables,
    session_uid,
    write_item,
)
from .json_stream import is_export


@dataclass
class Exported:
    counts: dict[str, int] = field(default_factory=dict)  # the length of each list
    subagents: int = 0  # among the sessions
    titles: int = 0  # among the events
    problems: list[str] = field(default_factory=list)  # archives that are left out


def export_json(
    store: Store, path: Path, view: View = EVERYTHING, progress: Progress = lambda *_: None
) -> Exported:
    """Writes an export to a file, which appears whole or not at all, for its owner alone."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise RefusedError(f"{path} is not a file. Name one, such as {path / 'memory.json'}.")
    if target.name.startswith(store.home.store.name) and target.parent == store.home.data.resolve():
        raise RefusedError(f"{path} is the store itself. Name another file.")
    try:
        if target.exists() and target.stat().st_size and not is_export(target):
            raise RefusedError(f"{path} exists and is no memtui export. Name another file.")
        with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            exported = write_export(store, file, view, progress)
    except OSError as error:
        raise StoreError(f"Can't write {path}: {error.strerror}.") from error
    return exported


def write_export(
    store: Store, file: TextIO, view: View = EVERYTHING, progress: Progress = lambda *_: None
) -> Exported:
    """Writes one moment of the store. Capture goes on, but archiving and forgetting wait."""
    with exclusively(store.home), store.reading():
        rows = _Rows(store, view, progress)
        header = {"format": FORMAT, "version": VERSION, "exported_at": iso(clock.now())}
        file.write(json.dumps(header)[:-1])
        for table in listed_tables():
            file.write(f',\n"{table.list_name}": [')
            count, fields = 0, fields_of(table)
            for count, row in enumerate(rows.of(table), 1):
                file.write(",\n" if count > 1 else "\n")
                file.write(json.dumps(write_item(fields, row), ensure_ascii=False))
            file.write("\n]")
            rows.exported.counts[table.list_name] = count
        file.write("}\n")
    return rows.exported


class _Rows:
    """Reads the rows that are in view. A table with an export of its own has a method here."""

    def __init__(self, store: Store, view: View, progress: Progress) -> None:
        self.store, self.view, self.progress = store, view, progress
        self.exported = Exported()
        projects = store.tuples("SELECT id, uid FROM projects")
        sessions = store.tuples(
            f"SELECT id, host, native_id, subagent FROM sessions s WHERE {view.sessions('s')}"
        )
        self.project_uids = {id_: uid for id_, uid in projects if view.project_id in (None, id_)}
        self.session_uids = {id_: session_uid(*name) for id_, *name in sessions}
        self._facts = f"facts f WHERE {view.facts('f')} AND {store.shown('f')}"
        self.fact_uids = dict(store.tuples(f"SELECT id, uid FROM {self._facts}"))
        self._uids = {
            PROJECT.type: self.project_uids,
            SESSION.type: self.session_uids,
            FACT.type: self.fact_uids,
        }

    def of(self, table: Table) -> Iterator[Item]:
        if table.export is Export.OWN:
            return self._linked(table, getattr(self, table.name)())
        return self._plain(table)

    def _linked(self, table: Table, rows: Iterable[Item]) -> Iterator[Item]:
        """Names by its uid what each row refers to, or by None if that is out of view."""
        links = links_of(table).items()
        for row in rows:
            yield row | {field: self._uids[kind].get(row[name]) for name, (field, kind) in links}

    def _plain(self, table: Table) -> Iterator[Item]:
        """Yields the rows that refer to nothing that is out of view."""
        links = links_of(table).items()
        rows = self._select(f"SELECT * FROM {table.name} WHERE {table.portable}")
        for row in self._linked(table, rows):
            if all(row[name] is None or row[field] for name, (field, _) in links):
                yield row

    def _select(self, query: str, *values: object) -> Iterator[Item]:
        return map(dict, self.store.execute(query, values))

    def _in_view(self, alias: str) -> str:
        return f"({self.view.sessions(alias)} OR {alias}.project_id IS NULL)"

    def projects(self) -> Iterator[Item]:
        # A repository's birth is a time on this disk, and would make its clone a stranger.
        marks = "SELECT mark FROM project_marks WHERE project_id = ? AND mark NOT GLOB 'birth:*'"
        for row in self._select("SELECT * FROM projects ORDER BY id"):
            if row["id"] in self.project_uids:
                yield {**row, "marks": sorted(self.store.column(marks, (row["id"],)))}

    def sessions(self) -> Iterator[Item]:
        for row in self._select(
            f"""SELECT *, EXISTS (
                SELECT 1 FROM model_progress WHERE session_id = s.id AND event_id >= coalesce((
                    SELECT max(id) FROM events WHERE session_id = s.id AND kind != 'title'), 0)
                ) AS read_by_model
            FROM sessions s WHERE {self.view.sessions("s")} ORDER BY parent_id IS NOT NULL, id"""
        ):
            self.exported.subagents += bool(row["parent_id"])
            summaries = self._select("SELECT * FROM summaries WHERE session_id = ?", row["id"])
            yield {**row, "uid": self.session_uids[row["id"]], "summary": next(summaries, None)}

    def events(self) -> Iterator[Item]:
        mains = self.store.tuples(
            f"""SELECT id, host, native_id, archived FROM sessions s
            WHERE parent_id IS NULL AND {self.view.sessions("s")} ORDER BY id"""
        )
        for done, (main, host, native_id, archived) in enumerate(mains):
            self.progress(done, len(mains))
            query = "SELECT subagent, id FROM sessions WHERE id = ? OR parent_id = ? ORDER BY id"
            family = dict(self.store.tuples(query, (main, main)))
            for event in self._archived(host, native_id) if archived else ():
                yield {**event, "session_id": family.get(event["subagent"], main)}
            query = "SELECT * FROM events WHERE session_id = ? ORDER BY at, id"
            for member in (member for member in family.values() if member in self.session_uids):
                for row in self._select(query, member):  # an archive holds no title
                    self.exported.titles += row["kind"] == EventKind.TITLE
                    yield row

    def _archived(self, host: str, native_id: str) -> Iterator[Item]:
        path = archive_path(self.store.home, host, native_id)
        query = "SELECT uid FROM removed_events WHERE uid = ? AND event_id"
        for _, archive in read_archives([path], self.exported.problems):
            for event in archive.events:  # an interrupted restore leaves some in both places
                for row in self._select(query, bytes.fromhex(event.uid)):
                    yield {**vars(event), **row}

    def facts(self) -> Iterator[Item]:
        archived = "SELECT event_id, uid FROM removed_events WHERE event_id IN"
        event_uids = dict(self.store.tuples(f"{archived} (SELECT event_id FROM receipts)"))
        receipts = """SELECT *, (SELECT uid FROM events WHERE id = event_id) AS event
            FROM receipts WHERE fact_id = ? ORDER BY id"""
        table = table_named("receipts")
        for row in self._select(f"SELECT * FROM {self._facts} ORDER BY id"):
            row["receipts"] = [*self._linked(table, self._select(receipts, row["id"]))]
            for receipt in row["receipts"]:
                event = receipt["event"] or event_uids.get(receipt["event_id"])
                receipt["event"] = receipt["session"] and event
            yield {**row, "changed_at": changed_at(self.store, row["id"])}

    def _with_facts(self, row: Item, ids: list[int]) -> Iterator[Item]:
        if all(fact_id in self.fact_uids for fact_id in ids):
            yield {**row, "facts": [self.fact_uids[fact_id] for fact_id in ids]}

    def conflicts(self) -> Iterator[Item]:
        for row in self._select("SELECT * FROM conflicts ORDER BY id"):
            yield from self._with_facts(row, [row["fact_a"], row["fact_b"]])

    def dismissals(self) -> Iterator[Item]:
        for row in self._select("SELECT * FROM dismissals ORDER BY id"):
            yield from self._with_facts(row, json.loads(row["fact_ids"]))

    def ledger(self) -> Iterator[Item]:
        return self._select(
            f"""SELECT *, {UNDONE} AS undone FROM ledger l
            WHERE ({self._in_view("l")} OR fact_id IN (SELECT id FROM facts WHERE scope = 'global'))
                AND {is_shown(self.store) if self.store.hides_listed else 1}
            ORDER BY id"""
        )

    def pauses(self) -> Iterator[Item]:
        """One that follows a setting ends here, since the settings stay behind."""
        for row in self._select(f"SELECT * FROM pauses p WHERE {self._in_view('p')} ORDER BY id"):
            if row["automatic"] and row["ended_at"] is None:
                row["ended_at"] = row["seen_at"] or row["began_at"]
            yield row

    def removed_events(self) -> Iterator[Item]:
        return self._plain(table_named("removed_events"))  # only their import is special
