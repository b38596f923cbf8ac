"""Streams a JSON Lines file that may be growing, damaged or rewritten."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from .base import Position

CHUNK = 1 << 20
LONGEST_LINE = 32 << 20  # with its base64 taken out
# The first characters stay, as they may finish an escape such as \n or \u00e9.
BASE64_RUN = re.compile(rb"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{8})[A-Za-z0-9+/]{4096,}")
SEALED_BYTES = 256
Json = dict[str, Any]


def read_lines(path: Path, position: Position) -> Iterator[Json]:
    """Each complete record after the position. A line that isn't one is counted and skipped."""
    with path.open("rb") as file:
        if position.offset and _seal(file, position.offset) != position.seal:
            position.restart()  # what we already hold collides on its ids and is not doubled
        file.seek(position.offset)
        while line := _next_line(file):
            record = _parse(line)
            if record is None and not line.endswith(b"\n"):
                return  # still being written
            position.offset = file.tell()
            if record is not None:
                yield record
            elif line.strip(b" \t\r\n\0" + codecs.BOM_UTF8):
                position.skipped_lines += 1


def seal(path: Path, position: Position) -> None:
    """Call before a position is stored."""
    with path.open("rb") as file:
        position.seal = _seal(file, position.offset)


def first_records(path: Path, lines: int = 40) -> list[Json]:
    with path.open("rb") as file:
        head = islice(iter(lambda: _next_line(file), b""), lines)
        return [record for line in head if (record := _parse(line)) is not None]


def _seal(file: BinaryIO, offset: int) -> str:
    digest = hashlib.sha256()
    for start in (0, max(0, offset - SEALED_BYTES)):
        file.seek(start)
        digest.update(file.read(min(offset, SEALED_BYTES)))
    return digest.hexdigest()[:16]


def _next_line(file: BinaryIO) -> bytes:
    """A long line is mostly an image, which is squeezed out chunk by chunk."""
    chunk = file.readline(CHUNK)
    if len(chunk) < CHUNK or chunk.endswith(b"\n"):
        return chunk
    line = bytearray()
    while True:
        if len(line) <= LONGEST_LINE:
            line += BASE64_RUN.sub(rb"\1", chunk)
        if chunk.endswith(b"\n") or not (chunk := file.readline(CHUNK)):
            return bytes(line) if len(line) <= LONGEST_LINE else b"too long" + chunk[-1:]


def _parse(line: bytes) -> Json | None:
    try:
        text = line.strip(b"\0").removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace")
        record = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


_DECODER = json.JSONDecoder(strict=False)  # takes a raw NUL or tab inside a string


def text_at(record: object, *keys: str) -> str:
    """The string under these keys, or "" if the record has any other shape."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""


def parse_time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if not 1971 <= moment.year < 3000:  # beyond this, some systems can't show a time
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
