"""Text files as people save them, their front matter, and fields that may have any shape."""

import re
import unicodedata
from datetime import datetime
from typing import Any

import yaml

from ..transcripts.fields import EARLIEST, LATEST, parse_time

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
FIELD = re.compile(r"^([\w-]+):[ \t]*(.*)$", re.MULTILINE)
NOTHING = ("null", "~", "None")


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Its fields, all as text, and the rest with its line numbers kept."""
    if not (found := FRONT_MATTER.match(text)) or (found[1] and not FIELD.search(found[1])):
        return {}, text
    try:
        fields = yaml.load(found[1] or "", yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(
        fields, dict
    ):  # Cursor's `globs: *.ts` is not YAML, nor is all a model writes
        fields = {name: value.strip().strip("\"'") for name, value in FIELD.findall(found[1] or "")}
    fields = {name: value for name, value in fields.items() if value not in NOTHING}
    return fields, "\n" * found[0].count("\n") + text[found.end() :]


def words(value: object) -> str:
    """Missing, null and empty are alike."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def label(value: object) -> str:
    """One of a few known values, such as a status, however it was typed."""
    return unicodedata.normalize("NFKC", words(value)).casefold().rstrip(".")


def listed(value: object) -> tuple[str, ...]:
    """A list, or one line with commas. Those in `*.{ts,tsx}` part nothing."""
    if not isinstance(value, list):
        value = re.split(r",(?![^{]*\})", re.sub(r"^\[(?!\[)(.*)\]$", r"\1", words(value)))
    return tuple(filter(None, (words(item).strip("\"'") for item in value)))


def share(value: object) -> float:
    try:
        number = float(words(value))
    except ValueError:
        return 1.0
    return number if 0 <= number <= 1 else 1.0


def moment(value: object) -> float | None:
    """From ISO text, or seconds or milliseconds since the epoch. A bare day is a local one."""
    text = words(value)
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        return float(text) if EARLIEST <= float(text) < LATEST else parse_time(float(text))
    at = parse_time(text.upper().replace(" UTC", "Z"))
    return datetime.fromisoformat(text).timestamp() if at and len(text) <= 10 else at
