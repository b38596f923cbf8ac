"""The most that one record may hold, and a JSON parser that keeps to it."""

import json
import re
import string
from typing import Any

LONGEST_LINE = 32 << 20  # bytes, with its base64 taken out; also of a message or a row
LONGEST_DOCUMENT = 256 << 20
LONGEST_FOLDER = 4096  # more than a system allows; each of its parents gets looked at
DEEPEST = 200
MOST_VALUES = 1_000_000  # parsed, a small value takes twenty times its bytes

# One that is never closed matches too, or each quote inside it would start a scan of its own.
STRING = r'"(?:[^"\\]++|\\.)*+"?'
DECODER = json.JSONDecoder(strict=False)  # takes a raw NUL or tab inside a string
RECORD_START = re.compile(r'\{\s?"([^"]{0,100})"')
LAST_COMMA = re.compile(rf"({STRING})|,(?=\s*[\]}}])", re.DOTALL)
MOST_FALSE_STARTS = 50
BETWEEN_RECORDS = " \t\r\n\0\ufeff"
BASE64_AS_A = bytes.maketrans(f"{string.ascii_letters}{string.digits}+/".encode(), b"A" * 64)


def holds_base64(data: bytes, length: int) -> bool:
    """Whether the data holds a run of base64 that long. A pattern would be many times slower."""
    return b"A" * length in data.translate(BASE64_AS_A)


def parse_record(text: str) -> dict[str, Any] | None:
    """Parses a JSON object. None for anything else, or for one beyond the limits."""
    if len(text) <= 2 * DEEPEST:
        return parse_object(text)
    containers = text.count("{") + text.count("[")
    if len(text) > MOST_VALUES and _is_too_wide(text, containers):
        return None
    record = parse_object(text)
    return None if record is None or (containers > DEEPEST and _is_too_deep(record)) else record


def records_amid_damage(line: str) -> tuple[list[dict[str, Any]], bool]:
    """The whole records in a line that isn't one, and whether it holds anything else.

    A writer that dies leaves its line open, so the next record lands on the end of it.
    """
    line = line.strip(BETWEEN_RECORDS)
    first = RECORD_START.search(line) if line.startswith("{") else None
    if not first or line.count("{") + line.count("[") + line.count(",") > MOST_VALUES:
        return [], bool(line)
    if (mended := parse_record(without_last_commas(line))) is not None:
        return [mended], False
    records, done, place, false_starts, is_damaged = [], 0, 0, 0, False
    while false_starts < MOST_FALSE_STARTS and (found := RECORD_START.search(line, place)):
        start = found.start()
        try:
            record, place = DECODER.raw_decode(line, start)
        except (ValueError, RecursionError):
            place, false_starts = start + 1, false_starts + 1
            continue
        # What follows a colon or a comma is a value of the torn record, unless it looks like one
        # of the file's own and ends the line.
        is_value = line[max(0, start - 2) : start].rstrip().endswith((":", ",", "["))
        if (is_value and (place < len(line) or first[1] not in record)) or _is_too_deep(record):
            continue
        is_damaged = is_damaged or bool(line[done:start].strip(BETWEEN_RECORDS))
        records.append(record)
        done = place
    return records, is_damaged or done < len(line)


def without_last_commas(text: str) -> str:
    """Removes commas before closing brackets, which an edit by hand often leaves."""
    return LAST_COMMA.sub(lambda found: found[1] or "", text)


def parse_object(text: str) -> dict[str, Any] | None:
    try:
        found = DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _is_too_wide(text: str, containers: int) -> bool:
    if containers + text.count(",") <= MOST_VALUES:
        return False
    # Only now is it worth telling the commas in strings from those between values.
    bare = re.sub(STRING, "", text, count=2 * MOST_VALUES, flags=re.DOTALL)
    return sum(map(bare.count, ",[{")) > MOST_VALUES


def _is_too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(DEEPEST):
        insides = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for inside in insides for inner in inside if type(inner) in (dict, list)]
        if not level:
            return False
    return True
