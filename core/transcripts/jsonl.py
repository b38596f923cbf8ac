"""Streams a JSON Lines file that may be growing, damaged or rewritten, or loads a whole one."""

import errno
import hashlib
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from ..json_limits import (
    LONGEST_DOCUMENT,
    LONGEST_LINE,
    STRING,
    holds_base64,
    parse_object,
    parse_record,
    records_amid_damage,
    without_last_commas,
)
from ..text.encoding import unicode_encoding
from .base import Position
from .fields import Json, objects_at

CHUNK = 1 << 20
# The first characters stay, as they may finish an escape such as \n or \u00e9.
BASE64_RUN = re.compile(rb"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{8})[A-Za-z0-9+/]{4096,}")
SEALED_BYTES = 256
BRACKETS = re.compile(rf"{STRING}|(?P<opens>[\[{{]++)|(?P<closes>[\]}}]++)".encode(), re.DOTALL)
NAMES_A_SESSION = re.compile(r'"sessionId": |"id": "ses_')  # a chat or an export, near its start
MESSAGE_DEPTH = 2  # in a document: below its object, and its list of messages
READ_AHEAD = 1 << 16
ZSTANDARD = b"\x28\xb5\x2f\xfd"  # Codex compresses the rollouts that it hasn't touched for a while
LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")


def read_lines(path: Path, position: Position) -> Iterator[Json]:
    """Each complete record after the position. A line that isn't one is counted and skipped."""
    restart_if_rewritten(path, position)
    with open_transcript(path) as file:
        file.seek(position.offset)
        while line := _next_line(file):
            records, is_damaged = line_records(_text(line))
            if is_damaged and not line.endswith(b"\n"):
                return  # still being written
            yield from records[:-1]
            position.offset = file.tell()
            position.skipped_lines += is_damaged
            yield from records[-1:]


def line_records(line: str) -> tuple[list[Json], bool]:
    """The whole records in a line, usually one, and whether it holds anything else."""
    return (
        records_amid_damage(line) if (record := parse_record(line)) is None else ([record], False)
    )


def restart_if_rewritten(path: Path, position: Position) -> None:
    if _seal(path, position.offset) != position.seal:
        position.restart()  # what we already hold collides on its ids and is not doubled


def start_over(path: Path, position: Position) -> None:
    """Goes back to the start with a fresh reader, and notes how far the turns are stored."""
    restart_if_rewritten(path, position)
    stored_to = max(position.stored_to, position.offset)
    vars(position).update(vars(Position(capture=position.capture, stored_to=stored_to)))


def seal(path: Path, position: Position) -> None:
    """Hashes what was read, to notice a rewrite. Call it before a position is stored."""
    position.seal = _seal(path, position.offset)


def next_record(path: Path, offset: int) -> Json | None:
    """The record at this offset, or None if nothing whole has been written there yet."""
    return next(read_lines(path, Position(offset, _seal(path, offset))), None)


def read_document(path: Path, position: Position) -> Json | None:
    """Loads a file that is one object over many lines. None for any other file."""
    with open_transcript(path) as file:
        if _text(file.readline(16)).strip() != "{":
            return None
        position.restart()
        file.seek(0)
        data = file.read(LONGEST_DOCUMENT) if path.stat().st_size <= LONGEST_DOCUMENT else b""
    document = _parse(data) if len(data) <= LONGEST_LINE else None
    if document is None:
        document = parse_object(_text(b"".join(_within_limits(data, position))))
    if document is None and len(data) <= LONGEST_LINE:
        document = parse_record(without_last_commas(_text(data)))
    if document is None and NAMES_A_SESSION.search(read_sidecar(path), 0, 300):
        cause = "its JSON is cut off or damaged" if data else "it is larger than 256 MB"
        raise OSError(errno.EIO, cause, str(path))
    position.skipped_lines += document is None
    return document or {}


def read_sidecar(path: Path) -> str:
    """The text of a small file that describes a transcript, or "" if it isn't there."""
    try:
        with path.open("rb") as file:
            return file.read(CHUNK).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def read_json(path: Path) -> Json:
    """The object in such a file."""
    return parse_record(read_sidecar(path)) or {}


def first_records(path: Path, lines: int = 40) -> Iterator[Json]:
    if (document := read_document(path, Position())) is not None:
        yield document
        return
    with open_transcript(path) as file:
        for line in islice(iter(lambda: _next_line(file), b""), lines):
            yield from line_records(_text(line))[0]


def _seal(path: Path, offset: int) -> str:
    if not offset:  # a database stays unopened: closing it would drop SQLite's locks on it
        return ""
    digest = hashlib.sha256()
    with open_transcript(path) as file:
        for start in (0, max(0, offset - SEALED_BYTES)):
            file.seek(start)
            digest.update(file.read(min(offset, SEALED_BYTES)))
    return digest.hexdigest()[:16]


def _next_line(file: BinaryIO) -> bytes:
    """The next line. A long one is mostly an image, which is squeezed out chunk by chunk."""
    chunk = file.readline(CHUNK)
    if len(chunk) < CHUNK or chunk.endswith(b"\n"):
        return chunk
    line = bytearray()
    while True:
        if len(line) <= LONGEST_LINE:
            line += _squeezed(chunk)
        if chunk.endswith(b"\n") or not (chunk := file.readline(CHUNK)):
            return bytes(line) if len(line) <= LONGEST_LINE else b"too long" + chunk[-1:]


def _squeezed(data: bytes) -> bytes:
    return BASE64_RUN.sub(rb"\1", data) if holds_base64(data, 4096) else data


def _within_limits(document: bytes, position: Position) -> Iterator[bytes]:
    """Its pieces, with each message held to the limits of a line."""
    done = 0
    for start, end in _messages(document):
        message = _squeezed(document[start:end])
        record = b'{"":%b}' % message if message.startswith(b"[") else message
        if len(message) > LONGEST_LINE or _parse(record) is None:
            message = b"{}"
            position.skipped_lines += 1
        yield from (document[done:start], message)
        done = end
    yield document[done:]


def _messages(document: bytes) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for found in BRACKETS.finditer(document):
        if not found.lastgroup:
            continue
        before, count = depth, found.end() - found.start()
        depth += count if found.lastgroup == "opens" else -count
        if before <= MESSAGE_DEPTH < depth:
            start = found.start() + MESSAGE_DEPTH - before
        elif depth <= MESSAGE_DEPTH < before:
            yield start, found.start() + before - MESSAGE_DEPTH


def _parse(line: bytes) -> Json | None:
    return parse_record(_text(line))


def _text(data: bytes) -> str:
    return data.strip(b"\0").decode("utf-8-sig", "replace")


@contextmanager
def open_transcript(path: Path) -> Iterator[BinaryIO]:
    """Opens it as UTF-8 bytes, however it was saved. Damaged compression is an OSError."""
    with path.open("rb", buffering=READ_AHEAD) as file:
        start = file.read(64)
        file.seek(0)
        if start.startswith(ZSTANDARD):
            with _decompressed(file, path) as plain:
                yield plain
        elif start.startswith(b'{"'):  # as an agent writes it
            yield file
        elif not (encoding := unicode_encoding(start)).startswith("utf-8") or LIST.match(start):
            yield io.BytesIO(_as_lines(file.read(LONGEST_DOCUMENT).decode(encoding, "replace")))
        else:
            yield file


def _as_lines(text: str) -> bytes:
    """A JSON list of records becomes one record on each line. Other text stays as it is."""
    data = text.encode()
    listed = parse_record(f'{{"all": {text}}}') if LIST.match(data) else None
    records = objects_at(listed, "all")
    return "".join(f"{json.dumps(record)}\n" for record in records).encode() or data


@contextmanager
def _decompressed(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as plain:
            yield cast(BinaryIO, plain)
    except (EOFError, zstd.ZstdError) as error:
        raise OSError(errno.EIO, "its compressed data is cut off or damaged", str(path)) from error
