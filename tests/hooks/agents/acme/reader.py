"""Reads Acme Coder's logs."""

from collections.abc import Iterator
from pathlib import Path

from ..clock import parse_time
from ..model import EventKind
from .base import Origin, Position, Reader, Record, Said
from .fields import Json, text_at
from .jsonl import read_lines
from .parts import record_key

KINDS = {"asked": EventKind.PROMPT, "answered": EventKind.REPLY}


class AcmeReader(Reader):
    host = "acme"

    def recognises(self, record: Json) -> bool:
        return "acme_version" in record

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        for line in read_lines(path, position):
            if kind := KINDS.get(text_at(line, "type")):
                origin = Origin(path.stem, folder=text_at(line, "cwd"))
                key = record_key(line, None, origin.session)
                at = parse_time(line.get("time")) or path.stat().st_mtime
                yield Record(origin, key, None, at, [Said(kind, text_at(line, "text"))])


READER = AcmeReader()
