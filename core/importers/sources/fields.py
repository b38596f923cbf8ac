"""Takes values out of other programs' fields, which may have any shape."""

import re
import unicodedata

from ... import clock


def words(value: object) -> str:
    """A value as text. Missing, null and empty are alike."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def label(value: object) -> str:
    """One of a few known values, such as a status, however it was typed."""
    return unicodedata.normalize("NFKC", words(value)).casefold().rstrip(".")


def listed(value: object) -> tuple[str, ...]:
    """The items of a list, or of one line with commas. `*.{ts,tsx}` is one item."""
    if not isinstance(value, list):
        value = re.split(r",(?![^{]*\})", re.sub(r"^\[(?!\[)(.*)\]$", r"\1", words(value)))
    return tuple(filter(None, (words(item).strip("\"'") for item in value)))


def share(value: object) -> float:
    """A number from 0 to 1. Anything else counts as 1."""
    try:
        number = float(words(value))
    except ValueError:
        return 1.0
    return number if 0 <= number <= 1 else 1.0


def moment(value: object) -> float | None:
    """Reads a time as `clock.parse_time` does, but a bare day is a local one."""
    text = words(value).upper().replace(" UTC", "Z")
    at = clock.parse_time(text)
    is_a_day = at and len(text) <= 10 and not clock.EPOCH_TIME.fullmatch(text)
    return clock.parse_iso(text) if is_a_day else at
