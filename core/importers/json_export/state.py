"""What the steps of importing an export share, such as the id that each of its uids has here."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...exporters.json_format import Item, links_of
from ...exporters.json_stream import ExportFile
from ...store.database import Store
from ...store.tables import FACT, PROJECT, SESSION, table_named
from ...store.tombstones import Tombstones
from ..action import ImportAction
from ..outcome import Outcome

TICK = 1e-5  # an export's times are rounded to microseconds


@dataclass
class ImportState:
    action: ImportAction
    export: ExportFile
    outcome: Outcome
    tombstones: Tombstones
    projects: dict[str, int | None] = field(default_factory=dict)  # None: excluded here
    sessions: dict[str, int | None] = field(default_factory=dict)  # or forgotten
    facts: dict[str, int | None] = field(default_factory=dict)  # likewise
    forgotten_wordings: set[str] = field(default_factory=set)
    excluded: set[str] = field(default_factory=set)  # folders
    undone_action: int = 0  # holds the ledger's entries that were undone there

    @property
    def store(self) -> Store:
        return self.action.store

    def items(self, table: str) -> Iterator[Item]:
        """Yields the items of a table's list. Others may write between two of them."""
        return self.action.in_batches(self.export.items(table))

    def row(self, table_name: str, item: Item, said_at: float) -> Item:
        """Returns an item as a row: with ids for its uids, and with forgotten text blanked."""
        table = table_named(table_name)
        finders = {PROJECT.type: self.project, SESSION.type: self.session, FACT.type: self.fact}
        row = {name: item[name] for name in table.stored if name in item}
        row |= {name: finders[kind](item[link]) for name, (link, kind) in links_of(table).items()}
        texts = (name for name in table.text if row.get(name))
        return row | {name: self.tombstones.blanked(row[name], said_at) for name in texts}

    def insert_new(self, table: str, row: Item) -> None:
        """Adds a row, unless one with its unique key is there."""
        if self.store.insert(table, row, "INSERT OR IGNORE"):
            self.action.begin()

    def note_once(self, note: str) -> None:
        if note not in self.outcome.notes:
            self.outcome.notes.append(note)

    def project(self, uid: str | None) -> int | None:
        return self.projects[uid] if uid else None

    def session(self, uid: str | None) -> int | None:
        return self.sessions[uid] if uid else None

    def fact(self, uid: str | None) -> int | None:
        return self.facts[uid] if uid else None

    def is_excluded(self, item: Item) -> bool:
        """Whether it belongs to an excluded project."""
        return bool(item["project"]) and self.project(item["project"]) is None

    def forgotten_until(self, project_id: int | None, session: str | None = None) -> float:
        """Returns when it was forgotten here, or 0. That leaves a pause that began at 0."""
        query = """SELECT max(ended_at) FROM pauses WHERE NOT began_at AND NOT automatic
            AND (project_id = ? AND session IS NULL OR session = ?)"""
        return float(self.store.value(query, (project_id, session)) or 0)
