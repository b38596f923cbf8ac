"""Takes values out of records that may have any shape."""

import hashlib
from typing import Any

from ..json_limits import parse_record

Json = dict[str, Any]


def value_at(record: object, *keys: str) -> object:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def text_at(record: object, *keys: str) -> str:
    """The string under these keys, or "" if the record has any other shape."""
    for key in keys:  # as `value_at` does, without a call: this runs many times for each line
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""


def object_at(record: object, *keys: str) -> Json:
    return found if isinstance(found := value_at(record, *keys), dict) else {}


def objects_at(record: object, *keys: str) -> list[Json]:
    found = value_at(record, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def joined_text(content: object) -> str:
    """The text of a string, a block or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = (text_at(block, "text") for block in objects_at(content) or [object_at(content)])
    return "\n\n".join(filter(None, texts))


def decoded(text: object) -> Json:
    """The object in a field that holds JSON as text."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return object_at(parse_record(text) if isinstance(text, str) else text)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def keep_recent(state: Json, name: str, item: object, limit: int = 100) -> None:
    """Appends to a list in a reader's state, which is stored and must not grow with the file."""
    state[name] = [*state.get(name, []), item][-limit:]


def unquoted(text: str) -> str:
    """Takes off the quotes that a command line put around a whole prompt."""
    inner = text[1:-1]
    whole = text == f'"{inner}"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if whole else text
