"""The kinds of column that a table is declared with."""

from dataclasses import dataclass, replace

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
