"""The export's lists and their fields. Writing and reading both go by this one description."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ..capture.clean import safe_text
from ..model import Authority, EventKind, Kind, Scope
from ..text.display import printable
from ..transcripts.fields import LATEST, digest

FORMAT, VERSION = "memtui-export", 1
Item = dict[str, Any]
REQUIRED = object()


@dataclass(frozen=True)
class Field:
    wanted: str  # for the message about a value that isn't
    read: Callable[[Any], Any]  # to what the store holds; raises if it can't
    write: Callable[[Any], Any] = lambda value: value
    default: Any = REQUIRED

    def optional(self, default: Any = None) -> "Field":
        return Field(self.wanted, self.read, self.write, default)


class ShapeError(ValueError):
    pass


def _only(allowed: bool, value: Any) -> Any:
    if not allowed:
        raise ValueError
    return value


def _seconds(text: str) -> float:
    at = datetime.fromisoformat(text)
    seconds = (at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp()
    return float(_only(0 <= seconds < LATEST, seconds))


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")


def _one_of(*names: str) -> Field:
    return Field(f"one of {', '.join(names)}", lambda value: _only(value in names, value))


def _texts(value: list[str]) -> str:
    return json.dumps([*map(safe_text, _only(type(value) is list, value))], ensure_ascii=False)


def _list_of(fields: Mapping[str, Field]) -> Field:
    return Field("a list", lambda items: [read_item(fields, item) for item in items], default=[])


NAME = Field("a name", lambda value: _only(bool(value), printable(value)))
HEX = Field(
    "hex digits", lambda value: _only(re.fullmatch("([0-9a-f]{2})+", value) is not None, value)
)
BYTES = Field("hex digits", lambda value: bytes.fromhex(HEX.read(value)), bytes.hex)
TEXT = Field("text", safe_text)  # an export is a file like any other, and may have been edited
TIME = Field("an ISO 8601 time", _seconds, iso)
FLAG = Field("true or false", lambda value: _only(value in (0, 1), bool(value)), bool, False)
COUNT = Field("a whole number", lambda value: _only(0 < value < 2**31, int(value)))
SHARE = Field("a number from 0 to 1", lambda value: _only(0 <= value <= 1, value), default=1.0)
TEXTS = Field("a list of text", _texts, json.loads, "[]")
NAMES = Field("a list of names", lambda v: [*map(NAME.read, _only(type(v) is list, v))], default=[])
AUTHORITY = Field(
    f"one of {', '.join(level.name.lower() for level in Authority)}",
    lambda name: Authority[name.upper()],
    lambda level: Authority(level).name.lower(),
)
LINK, BLANK, PLAIN = NAME.optional(), TEXT.optional(""), NAME.optional("")

SUMMARY = {"goal": BLANK, "files": TEXTS, "outcome": BLANK, "by_model": FLAG}
RECEIPT = {
    "uid": HEX,
    "quote": BLANK,
    "speaker": NAME,
    "authority": AUTHORITY,
    "agent": LINK,
    "session": LINK,
    "event": BYTES.optional(),
    "at": TIME,
    "announces_change": FLAG,
    "source": BLANK,
    "line": COUNT.optional(),
}
CLAIM = {
    "text": TEXT,
    "kind": _one_of(*Kind),
    "negated": FLAG,
    **dict.fromkeys(("subject", "predicate", "object", "rationale"), BLANK),
    **dict.fromkeys(("keywords", "paths", "alternatives"), TEXTS),
}
STANDING = {
    "scope": _one_of(*Scope),
    "status": _one_of("proposed", "current", "superseded", "rejected"),
    "outcome": BLANK,
    "confidence": SHARE,
    "pinned": FLAG,
    "curated_at": TIME.optional(),
    "valid_to": TIME.optional(),
}
# In the order in which they are written: each refers only to itself and to those before it.
LISTS: dict[str, dict[str, Field]] = {
    "projects": {"uid": NAME, "path": NAME, "is_repository": FLAG, "marks": NAMES},
    "sessions": {
        **dict.fromkeys(("uid", "host", "native_id", "project"), NAME),
        "subagent": PLAIN,
        "parent": LINK,
        "folder": PLAIN,
        "branch": BLANK,
        **dict.fromkeys(("scripted", "archived", "read_by_model"), FLAG),
        **dict.fromkeys(("opened_at", "started_at", "ended_at"), TIME),
        "compacted_at": TIME.optional(),
        **dict.fromkeys(("title", "opening"), TEXT.optional()),
        "imported_from": LINK,
        "summary": Field("an object", lambda item: read_item(SUMMARY, item), default=None),
    },
    "events": {
        "uid": BYTES,
        "session": NAME,
        "kind": _one_of(*EventKind),
        "at": TIME,
        "source_id": TEXT.optional(),
        "text": TEXT,
    },
    "facts": {
        "uid": NAME,
        **CLAIM,
        **STANDING,
        "project": LINK,
        "learned_at": TIME,
        "changed_at": TIME.optional(0.0),
        "superseded_by": LINK,
        "receipts": _list_of(RECEIPT),
    },
    "conflicts": {
        "uid": NAME,
        "facts": NAMES,
        "reason": BLANK,
        "state": _one_of("open", "both", "override"),
        "marked": FLAG,
    },
    "ledger": {
        **dict.fromkeys(("uid", "actor", "action"), NAME),
        "at": TIME,
        **dict.fromkeys(("agent", "fact", "project"), LINK),
        **dict.fromkeys(("text", "rationale"), BLANK),
        "alternatives": TEXTS,
        "undone": FLAG,
    },
    "dismissals": {
        "uid": NAME,
        "move": _one_of("merge", "promote", "confirm"),
        "facts": NAMES,
        "at": TIME,
    },
    "tellings": {
        **dict.fromkeys(("fact", "host", "via"), NAME),
        "session": PLAIN,
        "at": TIME,
        "cited_at": TIME.optional(),
    },
    "pauses": {"project": LINK, "session": LINK, "began_at": TIME, "ended_at": TIME.optional()},
    "forgotten_records": {"uid": BYTES},
    "forgotten_text": {
        "salt": Field("32 hex digits", lambda v: _only(len(v) == 32, BYTES.read(v)), bytes.hex),
        "digest": BYTES,
        "length": COUNT,
        "at": TIME,
    },
}


def write_item(fields: Mapping[str, Field], row: Mapping[str, Any]) -> Item:
    return {name: None if row[name] is None else f.write(row[name]) for name, f in fields.items()}


def read_item(fields: Mapping[str, Field], item: object) -> Item:
    """Unknown fields are ignored. Missing, null and empty values are alike."""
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
