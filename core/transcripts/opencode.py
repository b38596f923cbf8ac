"""OpenCode's sessions, from its database or from the JSON that `opencode export` prints."""

from collections.abc import Iterator
from pathlib import Path

from .base import Position, Record
from .fields import Json, object_at, objects_at, parse_time, text_at, value_at
from .jsonl import read_document, read_lines
from .labels import LABELS
from .opencode_database import LAYOUTS, read_database
from .opencode_messages import is_finished, message_record, session_origin, title_record
from .sqlite import SIDECARS, TABLES, is_database


class OpenCodeReader:
    host = "opencode"
    label = LABELS[host]

    def recognises(self, head: list[Json]) -> bool:
        return any(
            (text_at(record, "info", "id").startswith("ses") and "messages" in record)
            or any(layout.fits(object_at(record, TABLES)) for layout in LAYOUTS)
            for record in head
        )

    def is_companion(self, path: Path) -> bool:
        return path.name.endswith(SIDECARS)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        if is_database(path):
            yield from read_database(path, position)
            return
        document = read_document(path, position)
        if document is not None:
            yield from _exported(document)
            return
        position.restart()
        lines = Position()  # each export is on one line, and none counts as read until all are
        for export in read_lines(path, lines):
            yield from _exported(export)
        position.skipped_lines = lines.skipped_lines


def _exported(export: Json) -> Iterator[Record]:
    info = object_at(export, "info")
    session, parent = text_at(info, "id"), text_at(info, "parentID")
    origin = session_origin(
        parent or session,
        session if parent else "",
        text_at(info, "directory") or text_at(info, "location", "directory"),
        value_at(info, "time", "created"),
        info.get("permission"),
    )
    times = []
    for entry in objects_at(export, "messages") if session else []:
        message = object_at(entry, "info") or entry
        at = parse_time(value_at(message, "time", "created")) or origin.opened_at
        kind = text_at(message, "role") or text_at(message, "type")
        if "parts" in entry:
            message = {**message, "content": entry["parts"]}
        if at >= origin.opened_at and is_finished(kind, message):
            times.append(at)
            yield message_record(origin, text_at(message, "id"), at, kind, message)
    if times:
        yield from title_record(origin, text_at(info, "title"), times[0])
