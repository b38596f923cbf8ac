"""Every table, declared once: its columns, and what each operation on whole stores does with it.

`OWN` says that the operation has code of its own for the table, in the module that it names.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from ..model import EventKind, Kind, Party, Scope

REQUIRED = object()


@dataclass(frozen=True)
class Column:
    type: str
    default: object = REQUIRED  # what an import stores if the export lacks the field
    choices: tuple[str, ...] = ()
    table: str = ""  # whose rows a nested field holds
    is_stored: bool = True
    is_exported: bool = True

    def optional(self, default: object = None) -> "Column":
        return replace(self, default=default)

    def local(self) -> "Column":
        """Returns the same column, left out of exports."""
        return replace(self, is_exported=False)

    def computed(self) -> "Column":
        """Returns a field of the export that no column holds. The table's own code fills it."""
        return replace(self, is_stored=False)


ID = Column("id").local()  # the row's number in this store
LOCAL = Column("local").local()  # any other value that holds no text and is not exported

# What somebody said or wrote, which `forget` searches.
TEXT = Column("text")
TEXT_LIST = Column("text list", "[]")  # as JSON

# What a row belongs to. An export names it by uid, in a field without the column's `_id`.
PROJECT = Column("project")
SESSION = Column("session")
FACT = Column("fact")
FACT_LIST = Column("fact list", []).computed()
AGENT_SESSION = Column("agent session")  # the agent's own id, which is the same everywhere

TIME = Column("time")
CREATED = Column("created")  # the time from which the row counts
LATER = Column("later", None)  # a time that is filled in afterwards

NAME = Column("name")  # a path, an id or a word of our own
NAME_LIST = Column("name list", [])
FLAG = Column("flag", False)
COUNT = Column("count")  # from 1
SHARE = Column("share", 1.0)  # from 0 to 1
HEX = Column("hex")
BYTES = Column("bytes")
SALT = Column("salt")  # 16 bytes
AUTHORITY = Column("authority")


def one_of(*choices: str) -> Column:
    return Column("choice", choices=choices)


def row_of(table: str) -> Column:
    return Column("row", None, table=table).computed()


def rows_of(table: str) -> Column:
    return Column("rows", [], table=table).computed()


class Forget(Enum):
    DELETE = auto()  # a row goes with its fact, session or project, or if it holds the text
    BLANK = auto()  # likewise, but a row that holds the text stays, with the text blanked
    KEEP = auto()  # rows stay as they are, so they must hold no text
    DERIVED = auto()  # a trigger or a rebuild keeps it in step with the facts or the events
    OWN = auto()  # maintenance/erase_rows.py


class Export(Enum):
    NEVER = auto()
    ROWS = auto()  # as a list. An import adds the rows whose unique key is new
    NESTED = auto()  # in a field of another table's items
    OWN = auto()  # as a list: exporters/json_export.py and importers/json_export/


class Restore(Enum):
    ROLL_BACK = auto()  # the backup's rows alone
    ADD = auto()  # the backup's rows, and the present's whose unique key they lack
    REPLACE = auto()  # likewise, but the present's row wins
    PAUSES = auto()  # likewise, for a table with no unique key: store/carry_over.py


class History(Enum):
    PRESENT = auto()  # the past sees today's rows
    DATED = auto()  # a row shows from its CREATED time on, and a LATER time once it has come
    REPLAYED = auto()  # copied, and wound back through the journal: history/replay.py
    OWN = auto()  # history/snapshot.py


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]  # in the order of the export's fields
    forget: Forget = Forget.DELETE
    export: Export = Export.NEVER
    restore: Restore = Restore.ROLL_BACK
    history: History = History.PRESENT
    exported_as: str = ""  # the name of its list, if that is not the table's
    portable: str = "1"  # the condition on rows that an export or a restore takes along
    outlives_loss: bool = True  # whether a lost store's stand-in takes them from the last backup

    @property
    def list_name(self) -> str:
        return self.exported_as or self.name

    @cached_property
    def stored(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if column.is_stored}

    @cached_property
    def text(self) -> list[str]:
        return self.names_of(TEXT, TEXT_LIST)

    @property
    def owner_columns(self) -> dict[str, str]:
        """The name and type of each column that names something with which a row is forgotten."""
        if self.forget not in (Forget.DELETE, Forget.BLANK):
            return {}
        names = self.names_of(PROJECT, SESSION, AGENT_SESSION, FACT)
        return {name: self.columns[name].type for name in names}

    def names_of(self, *kinds: Column) -> list[str]:
        """Returns the names of the stored columns that are of one of these kinds."""
        types = {kind.type for kind in kinds}
        return [name for name, column in self.stored.items() if column.type in types]


_LINE = {
    "id": ID,
    "fact_id": FACT.local(),
    **dict.fromkeys(("file_id", "line", "last_line"), LOCAL),
    **dict.fromkeys(("quote", "wording", "context", "branch"), TEXT),
}

# A table refers only to itself and to those before it. Exports keep this order.
TABLES = [
    Table(
        "projects",
        {"id": ID, "uid": NAME, "path": NAME, "is_repository": FLAG, "marks": NAME_LIST.computed()},
        forget=Forget.KEEP,
        export=Export.OWN,
    ),
    Table(
        "project_marks",
        {"mark": LOCAL, "project_id": PROJECT.local()},
        forget=Forget.KEEP,
        export=Export.NESTED,
    ),
    Table(
        "sources",
        {
            **dict.fromkeys(("path", "host", "signature", "raw_tokens", "skipped_lines"), LOCAL),
            "position": TEXT,
            "read_at": TIME,
        },
        forget=Forget.OWN,
    ),
    Table(
        "sessions",
        {
            "id": SESSION.local(),
            "uid": NAME.computed(),
            "host": NAME,
            "native_id": NAME,
            "project_id": PROJECT,
            "subagent": NAME.optional(""),
            "parent_id": SESSION.optional(),
            "folder": NAME.optional(""),
            "branch": TEXT.optional(""),
            "scripted": FLAG,
            "archived": FLAG,
            "read_by_model": FLAG.computed(),
            "opened_at": TIME,
            "started_at": CREATED,
            "ended_at": TIME,
            "compacted_at": TIME.optional(),
            "title": TEXT.optional(),
            "opening": TEXT.optional(),
            "imported_from": NAME.optional(),
            "summary": row_of("summaries"),
            "event_count": LOCAL,
            "tokens": LOCAL,
        },
        forget=Forget.BLANK,
        export=Export.OWN,
        history=History.DATED,
    ),
    Table(
        "summaries",
        {
            "session_id": SESSION.local(),
            "goal": TEXT.optional(""),
            "files": TEXT_LIST,
            "outcome": TEXT.optional(""),
            "by_model": FLAG,
        },
        forget=Forget.OWN,
        export=Export.NESTED,
    ),
    Table(
        "model_progress",
        {"session_id": SESSION.local(), "event_id": LOCAL, "failures": LOCAL},
        export=Export.NESTED,
    ),
    Table("claims", {"uid": BYTES, "session_id": SESSION}),
    Table(
        "events",
        {
            "id": ID,
            "uid": BYTES,
            "session_id": SESSION,
            "kind": one_of(*EventKind),
            "at": TIME,
            "source_id": TEXT.optional(),  # the agent's id for it: redacted, but never blanked
            "text": TEXT,
            "tokens": LOCAL,
        },
        forget=Forget.OWN,
        export=Export.OWN,
    ),
    Table("event_index", {"terms": TEXT}, forget=Forget.DERIVED),
    Table("words", {"word": TEXT, "events": COUNT}, forget=Forget.DERIVED),
    Table("event_vectors", {"id": ID, "model": LOCAL, "vector": BYTES}, forget=Forget.DERIVED),
    Table(
        "facts",
        {
            "id": ID,
            "uid": NAME,
            "text": TEXT,
            "kind": one_of(*Kind),
            "negated": FLAG,
            **dict.fromkeys(("subject", "predicate", "object", "rationale"), TEXT.optional("")),
            **dict.fromkeys(("keywords", "paths", "alternatives"), TEXT_LIST),
            "context": TEXT.optional(""),
            "scope": one_of(*Scope),
            "status": one_of("proposed", "current", "superseded", "rejected"),
            "outcome": TEXT.optional(""),
            "confidence": SHARE,
            "pinned": FLAG,
            "listed": FLAG,
            "curated_at": TIME.optional(),
            "valid_to": TIME.optional(),
            "project_id": PROJECT.optional(),
            "learned_at": TIME,
            "changed_at": TIME.optional(0.0).computed(),
            "superseded_by": FACT.optional(),
            "receipts": rows_of("receipts"),
            "terms": TEXT.local(),
        },
        forget=Forget.OWN,
        export=Export.OWN,
        history=History.REPLAYED,
    ),
    Table("fact_index", {"terms": TEXT}, forget=Forget.DERIVED, history=History.OWN),
    Table("listed_index", {"terms": TEXT}, forget=Forget.DERIVED, history=History.OWN),
    Table("fact_cues", {"id": FACT, "vector": BYTES}, forget=Forget.DERIVED),
    Table(
        "fact_vectors",
        {"id": FACT, "model": LOCAL, "vector": BYTES},
        forget=Forget.DERIVED,
        history=History.OWN,
    ),
    Table(
        "receipts",
        {
            "id": ID,
            "uid": HEX,
            "fact_id": FACT.local(),
            "quote": TEXT.optional(""),
            "speaker": NAME,
            "authority": AUTHORITY,
            "agent": NAME.optional(),
            "session_id": SESSION.optional(),
            "event_id": LOCAL,
            "event": BYTES.optional().computed(),
            "at": CREATED,
            "announces_change": FLAG,
            "source": TEXT.optional(""),
            "line": COUNT.optional(),
        },
        forget=Forget.BLANK,
        export=Export.NESTED,
        history=History.REPLAYED,
    ),
    Table(
        "conflicts",
        {
            "id": ID,
            "uid": NAME,
            "fact_a": FACT.local(),
            "fact_b": FACT.local(),
            "facts": FACT_LIST,
            "reason": TEXT.optional(""),
            "state": one_of("open", "both", "override"),
            "marked": FLAG,
            "waiting": FLAG,
            "raised_by": one_of(*Party).optional(Party.RULES),
            "cleared_by": one_of(Party.PERSON, Party.JUDGE).optional(),
        },
        forget=Forget.BLANK,
        export=Export.OWN,
        history=History.REPLAYED,
    ),
    Table(
        "code_links",
        {
            "fact_id": FACT,
            **dict.fromkeys(("name", "path"), TEXT),
            **dict.fromkeys(("kind", "line", "renamed", "seen_in"), LOCAL),
            "gone_at": LATER,
        },
        history=History.DATED,
    ),
    Table(
        "confirmations",
        {"fact_id": FACT, "path": TEXT, "line": LOCAL, "saying": TEXT, "at": CREATED},
        history=History.DATED,
    ),
    Table(
        "actions",
        {"id": ID, "uid": NAME, "at": TIME, "undoable": FLAG, "undoes": LOCAL},
        forget=Forget.OWN,
        history=History.OWN,
    ),
    Table(
        "changes",
        {
            "id": ID,
            **dict.fromkeys(("action_id", "table_name", "row_id"), LOCAL),
            **dict.fromkeys(("before", "after"), TEXT),
        },
        forget=Forget.OWN,
    ),
    Table(
        "ledger",
        {
            "id": ID,
            "action_id": LOCAL,
            **dict.fromkeys(("uid", "actor", "action"), NAME),
            "at": TIME,
            "agent": NAME.optional(),
            "fact_id": FACT.optional(),
            "project_id": PROJECT.optional(),
            **dict.fromkeys(("text", "rationale"), TEXT.optional("")),
            "alternatives": TEXT_LIST,
            "undone": FLAG.computed(),
        },
        forget=Forget.OWN,
        export=Export.OWN,
        history=History.OWN,
    ),
    Table(
        "dismissals",
        {
            "id": ID,
            "uid": NAME,
            "move": one_of("merge", "promote", "confirm"),
            "fact_ids": LOCAL,
            "facts": FACT_LIST,
            "at": TIME,
        },
        forget=Forget.KEEP,
        export=Export.OWN,
    ),
    Table(
        "tellings",
        {
            "fact_id": FACT,
            "host": NAME,
            "via": NAME,
            "session": AGENT_SESSION.optional(""),
            "at": CREATED,
            "cited_at": LATER,
        },
        export=Export.ROWS,
        history=History.DATED,
    ),
    Table(
        "pauses",
        {
            "id": ID,
            "project_id": PROJECT.optional(),
            "session": AGENT_SESSION.optional(),
            "automatic": LOCAL,
            "began_at": TIME,
            "seen_at": LOCAL,
            "ended_at": TIME.optional(),
        },
        forget=Forget.KEEP,
        export=Export.OWN,
        restore=Restore.PAUSES,
    ),
    Table(
        "removed_events",
        {"uid": BYTES, "event_id": LOCAL},
        forget=Forget.KEEP,
        export=Export.OWN,
        restore=Restore.ADD,
        exported_as="forgotten_records",
        portable="event_id IS NULL",  # the others are archived
    ),
    Table(
        "forgotten_text",
        {"salt": SALT, "digest": BYTES, "length": COUNT, "at": TIME},
        forget=Forget.KEEP,
        export=Export.ROWS,
        restore=Restore.ADD,
    ),
    Table("model_calls", {"id": ID, "at": TIME, "tokens": LOCAL, "fault": TEXT}, forget=Forget.OWN),
    # Kept current from an empty store, rules files and vaults would lose the last copy of memory.
    Table(
        "published",
        {
            "project_id": PROJECT,
            **dict.fromkeys(("path", "mode", "max_tokens", "min_trust"), LOCAL),
        },
        forget=Forget.KEEP,
        restore=Restore.REPLACE,
        outlives_loss=False,
    ),
    Table(
        "vaults",
        {"path": NAME, "token": NAME, "listed": FLAG, "owes_erasure": FLAG},
        forget=Forget.KEEP,
        restore=Restore.REPLACE,  # or an erasure that a vault has come to owe would be lost
        outlives_loss=False,
    ),
    Table(
        "history_readings",
        {
            "id": ID,
            "project_id": PROJECT.local(),
            **dict.fromkeys(("job", "place", "via", "name", "since", "is_open"), LOCAL),
        },
    ),
    Table(
        "history_sent",
        {"job": LOCAL, "session_id": SESSION.local(), "read_from": LOCAL, "read_to": LOCAL},
    ),
    Table("lost_store", {"noticed_at": TIME}, forget=Forget.KEEP),
    Table(
        "clean_up",
        {
            **dict.fromkeys(("job", "place", "next_fact", "judge", "mentioned"), LOCAL),
            **dict.fromkeys(("dropped", "doubted", "cleared", "revised"), LOCAL),
            **dict.fromkeys(("closed", "raised", "merged", "replaced", "overridden"), LOCAL),
        },
        forget=Forget.KEEP,
    ),
    # An export leaves these behind: the judge of the store that imports it looks for itself.
    Table("judged", {"fact_id": FACT, "judge": LOCAL}),
    Table("likenesses", {"fact_a": FACT, "fact_b": FACT}),
    Table(
        "verdicts",
        {"action_id": LOCAL, "fact_a": FACT, "fact_b": FACT, "outcome": LOCAL, "overruled": LOCAL},
    ),
    # These mirror this machine's files. Another store reads its own, and knows them by receipts.
    Table(
        "followed_files",
        {
            "id": ID,
            "project_id": PROJECT.local(),
            **dict.fromkeys(("path", "kind", "agent", "heeded", "signature"), LOCAL),
            **dict.fromkeys(("depends_on", "problem", "imports", "credited_to", "read_at"), LOCAL),
        },
    ),
    Table("file_lines", _LINE),
    Table("past_lines", {**_LINE, "elsewhere": LOCAL}),
    Table("line_actions", {"action_id": LOCAL, "rests_on": LOCAL}),
    Table(
        "file_edits",
        {
            "id": ID,
            "fact_id": FACT,
            **dict.fromkeys(("path", "removed", "corrects"), TEXT),
            **dict.fromkeys(("action_id", "encoding", "before", "after"), LOCAL),
            **dict.fromkeys(("start", "length", "folders"), LOCAL),
        },
    ),
]


def table_named(name: str) -> Table:
    return next(table for table in TABLES if table.name == name)
