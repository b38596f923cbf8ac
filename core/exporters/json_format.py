"""How an export spells the columns that store/tables.py declares, for writing and for reading."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from ..capture.clean import safe_text
from ..clock import LATEST, parse_iso
from ..model import Authority
from ..store.database import Store
from ..store.journal import IMPORT
from ..store.tables import (
    FACT,
    PROJECT,
    REQUIRED,
    SESSION,
    TABLES,
    Column,
    Export,
    Table,
    table_named,
)
from ..text.display import printable
from ..transcripts.fields import digest

FORMAT, VERSION = "memtui-export", 1
Item = dict[str, Any]
LINKS = (PROJECT.type, SESSION.type, FACT.type)  # spelt as uids


@dataclass(frozen=True)
class Field:
    wanted: str  # for the message about a value that isn't
    read: Callable[[Any], Any]  # to what the store holds; raises if it can't
    write: Callable[[Any], Any] = lambda value: value
    default: Any = REQUIRED
    type: str = ""  # its column's


class ShapeError(ValueError):
    pass


def _only(allowed: bool, value: Any) -> Any:
    if not allowed:
        raise ValueError
    return value


def _seconds(text: str) -> float:
    seconds = parse_iso(text, UTC)
    return float(_only(0 <= seconds < LATEST, seconds))


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")


def _texts(value: list[str]) -> str:
    return json.dumps([*map(safe_text, _only(type(value) is list, value))], ensure_ascii=False)


NAME = Field("a name", lambda value: _only(bool(value), printable(value)))
NAMES = Field("a list of names", lambda v: [*map(NAME.read, _only(type(v) is list, v))])
HEX = Field(
    "hex digits", lambda value: _only(re.fullmatch("([0-9a-f]{2})+", value) is not None, value)
)
BYTES = Field("hex digits", lambda value: bytes.fromhex(HEX.read(value)), bytes.hex)
TIME = Field("an ISO 8601 time", _seconds, iso)
FIELDS = {  # by the type of column
    **dict.fromkeys(("name", "agent session", *LINKS), NAME),
    **dict.fromkeys(("name list", "fact list"), NAMES),
    **dict.fromkeys(("time", "created", "later"), TIME),
    "hex": HEX,
    "bytes": BYTES,
    "salt": Field("32 hex digits", lambda v: _only(len(v) == 32, BYTES.read(v)), bytes.hex),
    "text": Field("text", safe_text),  # an export is a file like any other, and may be edited
    "text list": Field("a list of text", _texts, json.loads),
    "flag": Field("true or false", lambda value: _only(value in (0, 1), bool(value)), bool),
    "count": Field("a whole number", lambda value: _only(0 < value < 2**31, int(value))),
    "share": Field("a number from 0 to 1", lambda value: _only(0 <= value <= 1, value)),
    "authority": Field(
        f"one of {', '.join(level.name.lower() for level in Authority)}",
        lambda name: Authority[name.upper()],
        lambda level: Authority(level).name.lower(),
    ),
}


def listed_tables() -> list[Table]:
    """Returns the tables that have a list of their own, in the order in which they are written."""
    return [table for table in TABLES if table.export in (Export.ROWS, Export.OWN)]


@cache
def links_of(table: Table) -> dict[str, tuple[str, str]]:
    """Returns the field's name and the type of each exported column that names another row."""
    return {
        name: (name.removesuffix("_id"), column.type)
        for name, column in table.stored.items()
        if column.is_exported and column.type in LINKS
    }


def fields_of(table: Table) -> dict[str, Field]:
    """Returns the fields of a table's items, in order."""
    renamed = {name: field for name, (field, _) in links_of(table).items()}
    return {
        renamed.get(name, name): replace(_field(column), default=column.default, type=column.type)
        for name, column in table.columns.items()
        if column.is_exported
    }


def _field(column: Column) -> Field:
    if choices := column.choices:
        return Field(f"one of {', '.join(choices)}", lambda value: _only(value in choices, value))
    if not column.table:
        return FIELDS[column.type]
    nested = fields_of(table_named(column.table))
    read, write = partial(read_item, nested), partial(write_item, nested)
    if column.type == "row":
        return Field("an object", read, write)
    return Field("a list", lambda items: [*map(read, items)], lambda rows: [*map(write, rows)])


def write_item(fields: Mapping[str, Field], row: Mapping[str, Any]) -> Item:
    return {name: None if row[name] is None else f.write(row[name]) for name, f in fields.items()}


def read_item(fields: Mapping[str, Field], item: object) -> Item:
    """Returns its values as the store holds them. Missing, null and empty values are alike."""
    if not isinstance(item, dict):
        raise ShapeError("is not an object")
    values = {}
    for name, field in fields.items():
        value = item.get(name)
        if value is None or (value == "" and field.read is not safe_text):
            if field.default is REQUIRED:
                raise ShapeError(f"has no `{name}`")
            values[name] = field.default
            continue
        try:
            values[name] = field.read(value)
        except ShapeError as error:
            raise ShapeError(f"has `{name}` with a part that {error}") from None
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            raise ShapeError(f"has a `{name}` that is not {field.wanted}") from None
    return values


def session_uid(host: str, native_id: str, subagent: str) -> str:
    return digest(json.dumps([host, native_id, subagent]))


def changed_at(store: Store, fact_id: int) -> float:
    """Returns when a fact last changed, which decides between two stores that both hold it."""
    # These verbs leave a fact as it is, and an import that was undone has left nothing.
    query = f"""SELECT coalesce(max(l.at), 0) FROM ledger l JOIN actions a ON a.id = l.action_id
        WHERE fact_id = ? AND action NOT IN ('repeated', 'disputed', 'overrides', 'cleared')
        AND NOT EXISTS (
            SELECT 1 FROM changes JOIN actions undoing ON undoing.undoes = row_id
            WHERE table_name = '{IMPORT}' AND row_id IN (a.id, a.undoes))"""
    return float(store.value(query, (fact_id,)))
