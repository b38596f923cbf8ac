"""Writes the export an item to a line. Of the raw logs, it holds one session's at most."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from .. import clock
from ..errors import RefusedError, StoreError
from ..model import EventKind
from ..store.archive_file import archive_path, read_archive
from ..store.database import Store
from ..store.exclusive import exclusively
from ..store.ledger import UNDONE
from ..store.view import EVERYTHING, View
from .json_format import (
    FORMAT,
    LISTS,
    RECEIPT,
    SUMMARY,
    VERSION,
    Item,
    iso,
    session_uid,
    write_item,
)
from .json_stream import is_export
from .last_change import changed_at

Progress = Callable[[int, int], None]
PROJECT = "(SELECT uid FROM projects WHERE id = {0}.project_id AND {1}) AS project"


@dataclass
class Exported:
    counts: dict[str, int] = field(default_factory=dict)  # the length of each list
    subagents: int = 0  # among the sessions
    titles: int = 0  # among the events
    problems: list[str] = field(default_factory=list)  # archives that are left out


def export_json(
    store: Store, path: Path, view: View = EVERYTHING, progress: Progress = lambda *_: None
) -> Exported:
    """The file appears whole or not at all, and only its owner can read it."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise RefusedError(f"{path} is not a file. Name one, such as {path / 'memory.json'}.")
    if target.name.startswith(store.home.store.name) and target.parent == store.home.data.resolve():
        raise RefusedError(f"{path} is the store itself. Name another file.")
    try:
        if target.exists() and target.stat().st_size and not is_export(target):
            raise RefusedError(f"{path} exists and is no memtui export. Name another file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
                exported = write_export(store, file, view, progress)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Can't write {path}: {error.strerror}.") from error
    return exported


def write_export(
    store: Store, file: TextIO, view: View = EVERYTHING, progress: Progress = lambda *_: None
) -> Exported:
    """One moment of the store. Capture goes on meanwhile, but archiving and forgetting wait."""
    with exclusively(store.home):
        store.db.execute("BEGIN")
        try:
            rows = _Rows(store, view, progress)
            header = {"format": FORMAT, "version": VERSION, "exported_at": iso(clock.now())}
            file.write(json.dumps(header)[:-1])
            for name, fields in LISTS.items():
                file.write(f',\n"{name}": [')
                count = 0
                for count, row in enumerate(getattr(rows, name)(), 1):
                    rows.exported.subagents += name == "sessions" and bool(row["parent_id"])
                    rows.exported.titles += name == "events" and row["kind"] == EventKind.TITLE
                    line = json.dumps(write_item(fields, row), ensure_ascii=False)
                    file.write(f"{',' * (count > 1)}\n{line}")
                file.write("\n]")
                rows.exported.counts[name] = count
            file.write("}\n")
        finally:
            store.db.rollback()
    return rows.exported


class _Rows:
    """A method for each of the export's lists, with rows named by uid."""

    def __init__(self, store: Store, view: View, progress: Progress) -> None:
        self.store, self.view, self.progress = store, view, progress
        self.exported = Exported()
        sessions = (
            f"SELECT id, host, native_id, subagent FROM sessions s WHERE {view.sessions('s')}"
        )
        self.session_uids = {id_: session_uid(*name) for id_, *name in store.db.execute(sessions)}
        self.fact_uids = dict(store.tuples(f"SELECT id, uid FROM facts f WHERE {view.facts('f')}"))

    def _select(self, query: str, *values: object) -> Iterator[Item]:
        return map(dict, self.store.db.execute(query, values))

    def _project(self, alias: str) -> str:
        return PROJECT.format(alias, self.view.sessions(alias))

    def _in_view(self, alias: str) -> str:
        return f"({self.view.sessions(alias)} OR {alias}.project_id IS NULL)"

    def projects(self) -> Iterator[Item]:
        # A repository's birth is a time on this disk, and would make its clone a stranger.
        marks = "SELECT mark FROM project_marks WHERE project_id = ? AND mark NOT GLOB 'birth:*'"
        for row in self._select("SELECT * FROM projects ORDER BY id"):
            if self.view.project_id in (None, row["id"]):
                found = self.store.tuples(marks, (row["id"],))
                yield {**row, "marks": sorted(mark for (mark,) in found)}

    def sessions(self) -> Iterator[Item]:
        for row in self._select(
            f"""SELECT *, {self._project("s")}, EXISTS (
                SELECT 1 FROM model_progress WHERE session_id = s.id AND event_id >= coalesce((
                    SELECT max(id) FROM events WHERE session_id = s.id AND kind != 'title'), 0)
                ) AS read_by_model
            FROM sessions s WHERE {self.view.sessions("s")} ORDER BY parent_id IS NOT NULL, id"""
        ):
            found = self._select("SELECT * FROM summaries WHERE session_id = ?", row["id"])
            row["summary"] = next((write_item(SUMMARY, summary) for summary in found), None)
            row["parent"] = self.session_uids.get(row["parent_id"])
            yield {**row, "uid": self.session_uids[row["id"]]}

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
                yield {
                    **event,
                    "session": self.session_uids.get(family.get(event["subagent"], main)),
                }
            query = "SELECT * FROM events WHERE session_id = ? ORDER BY at, id"
            for member in (member for member in family.values() if member in self.session_uids):
                for row in self._select(query, member):
                    yield {**row, "session": self.session_uids[member]}

    def _archived(self, host: str, native_id: str) -> Iterator[Item]:
        try:
            events = read_archive(archive_path(self.store.home, host, native_id)).events
        except StoreError as error:
            self.exported.problems.append(str(error))
            return
        query = "SELECT uid FROM removed_events WHERE uid = ? AND event_id"
        for event in events:  # an interrupted restore leaves some in both places
            for row in self._select(query, bytes.fromhex(event.uid)):
                yield {**vars(event), **row}

    def facts(self) -> Iterator[Item]:
        archived = "SELECT event_id, uid FROM removed_events WHERE event_id IN"
        event_uids = dict(self.store.tuples(f"{archived} (SELECT event_id FROM receipts)"))
        receipts = """SELECT *, (SELECT uid FROM events WHERE id = event_id) AS event
            FROM receipts WHERE fact_id = ? ORDER BY id"""
        query = f"SELECT *, {self._project('f')} FROM facts f WHERE {self.view.facts('f')}"
        for row in self._select(f"{query} ORDER BY id"):
            row["receipts"] = []
            for receipt in self._select(receipts, row["id"]):
                receipt["session"] = self.session_uids.get(receipt["session_id"])
                event = receipt["event"] or event_uids.get(receipt["event_id"])
                receipt["event"] = receipt["session"] and event
                row["receipts"].append(write_item(RECEIPT, receipt))
            row["superseded_by"] = self.fact_uids.get(row["superseded_by"])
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
        for row in self._select(
            f"""SELECT *, {self._project("l")}, {UNDONE} AS undone FROM ledger l
            WHERE {self._in_view("l")} OR fact_id IN (SELECT id FROM facts WHERE scope = 'global')
            ORDER BY id"""
        ):
            yield {**row, "fact": self.fact_uids.get(row["fact_id"])}

    def tellings(self) -> Iterator[Item]:
        for row in self._select("SELECT * FROM tellings"):
            if fact := self.fact_uids.get(row["fact_id"]):
                yield {**row, "fact": fact}

    def pauses(self) -> Iterator[Item]:
        """One that follows a setting ends here, since the settings stay behind."""
        query = f"SELECT *, {self._project('p')} FROM pauses p WHERE {self._in_view('p')}"
        for row in self._select(f"{query} ORDER BY id"):
            if row["automatic"] and row["ended_at"] is None:
                row["ended_at"] = row["seen_at"] or row["began_at"]
            yield row

    def forgotten_records(self) -> Iterator[Item]:
        return self._select("SELECT uid FROM removed_events WHERE event_id IS NULL")

    def forgotten_text(self) -> Iterator[Item]:
        return self._select("SELECT * FROM forgotten_text")
