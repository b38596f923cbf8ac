"""Takes values out of records that may have any shape."""

import hashlib
import json
import re
from datetime import UTC, datetime
from typing import Any

from ..json_limits import parse_record

Json = dict[str, Any]
EPOCH_TIME = re.compile(r"[0-9]{9,13}(?:\.[0-9]{1,9})?")
# Beyond these, some systems can't show a time.
EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1971, 3000))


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
    """Content is a string, a block or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = (text_at(block, "text") for block in objects_at(content) or [object_at(content)])
    return "\n\n".join(filter(None, texts))


def decoded(text: object) -> Json:
    """The object in a field that holds JSON as text."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return object_at(parse_record(text) if isinstance(text, str) else text)


def inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def parse_time(value: object) -> float | None:
    """From ISO text, or from seconds or milliseconds since the epoch."""
    if is_number_as_text(value):
        value = float(text_at(value))
    if isinstance(value, int | float):
        if EARLIEST <= value < EARLIEST * 1000:
            value *= 1000
        return value / 1000 if EARLIEST * 1000 <= value < LATEST * 1000 else None
    try:
        moment = datetime.fromisoformat(text_at(value))
    except ValueError:
        return None
    at = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return at if EARLIEST <= at < LATEST else None


def is_number_as_text(value: object) -> bool:
    return isinstance(value, str) and EPOCH_TIME.fullmatch(value) is not None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def opening_digest(text: str) -> str:
    """The same for a prompt and for a title that was cut from it."""
    return digest(" ".join(text[:200].split())[:30])


def record_key(record: Json, source_id: str | None, session: str) -> str:
    if not source_id:
        return f"{session}:{digest(json.dumps(record, sort_keys=True))}"
    # Only a real UUID is sure to mean the same record in another session.
    return source_id if len(source_id) >= 32 else f"{session}:{source_id}"


def keep_recent(state: Json, name: str, item: object, limit: int = 100) -> None:
    """A reader's state is stored after each pass, so no list in it may grow with the file."""
    state[name] = [*state.get(name, []), item][-limit:]


def unquoted(text: str) -> str:
    """Takes off the quotes that a command line put around a whole prompt."""
    inner = text[1:-1]
    whole = text == f'"{inner}"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if whole else text
