"""Reads OpenCode's sessions, from its database or from the JSON that `opencode export` prints."""

import os
from collections.abc import Iterator
from glob import escape
from pathlib import Path

from ...clock import parse_time
from ...jsonc import strict
from ...text.markdown import without_front_matter
from ..base import Position, Reader, Record
from ..fields import Json, decoded, object_at, objects_at, text_at, value_at
from ..jsonl import read_document, read_lines, read_sidecar
from ..sqlite import SIDECARS, TABLES, is_database
from ..templates import Template, as_typed, command_files, with_parents
from .database import (
    LAYOUTS,
    is_finished,
    message_record,
    read_database,
    session_origin,
    title_record,
)

REVIEW = Template(
    "review",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback."
    "\n\n---\n\nInput: $ARGUMENTS\n\n---\n\n## Determining What to Review $THE_REST",
)


class OpenCodeReader(Reader):
    host = "opencode"

    def recognises(self, record: Json) -> bool:
        is_export = text_at(record, "info", "id").startswith("ses") and "messages" in record
        return is_export or any(layout.fits(object_at(record, TABLES)) for layout in LAYOUTS)

    def is_companion(self, path: Path) -> bool:
        return path.name.endswith(SIDECARS)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        return as_typed(self._read(path, position), _templates_for)

    def _read(self, path: Path, position: Position) -> Iterator[Record]:
        if is_database(path):
            yield from read_database(path, position)
            return
        document = read_document(path, position)
        if document is not None:
            yield from _exported(document, path)
            return
        position.restart()
        lines = Position()  # each export is on one line, and none counts as read until all are
        for export in read_lines(path, lines):
            yield from _exported(export, path)
        position.skipped_lines = lines.skipped_lines


READER = OpenCodeReader()


def _exported(export: Json, path: Path) -> Iterator[Record]:
    info = object_at(export, "info")
    session, parent = text_at(info, "id"), text_at(info, "parentID")
    origin = session_origin(
        parent or session,
        session if parent else "",
        text_at(info, "directory") or text_at(info, "location", "directory"),
        value_at(info, "time", "created"),
        info.get("permission"),
    )
    times: list[float] = []
    for number, entry in enumerate(objects_at(export, "messages") if session else []):
        message = object_at(entry, "info") or entry
        at = parse_time(value_at(message, "time", "created")) or origin.opened_at
        kind = text_at(message, "role") or text_at(message, "type")
        if "parts" in entry:
            message = {**message, "content": entry["parts"]}
        if at >= origin.opened_at and is_finished(kind, message):
            times.append(at)
            yield message_record(origin, text_at(message, "id"), at, kind, message)
        elif at < origin.opened_at and not number and not _has_original(path, at):
            # Nothing in a fork's export says whether its parent was paused or forgotten.
            yield Record(origin, f"{session}:copy", None, at, [], copied_at=origin.opened_at)
    if times:
        yield from title_record(origin, text_at(info, "title"), times[0])


def _has_original(fork: Path, at: float) -> bool:
    """Whether an export beside this one has a message of the same time."""
    others = (other for other in fork.parent.glob(f"*{escape(fork.suffix)}") if other != fork)
    return any(str(round(at * 1000)) in read_sidecar(other) for other in others)


def _templates_for(folder: str) -> Iterator[Template]:
    """The commands and skills that OpenCode expands into a prompt."""
    home, above = Path(os.path.expanduser("~")), with_parents(folder)
    own = [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "opencode")]
    own += [Path(moved)] if (moved := os.environ.get("OPENCODE_CONFIG_DIR")) else []
    own += [place / ".opencode" for place in dict.fromkeys([*above, home])]
    yield REVIEW
    for place in own:
        for kind in ("command", "commands"):
            for name, text in command_files(place / kind, ".md"):
                yield Template(name, without_front_matter(text))
    for place in [*own, *above]:
        for file in ("opencode.json", "opencode.jsonc"):
            settings = decoded(strict(read_sidecar(place / file)))
            commands = {**object_at(settings, "command"), **object_at(settings, "commands")}
            yield from (Template(name, text_at(c, "template")) for name, c in commands.items())
    shared = [place / agent for place in {*above, home} for agent in (".claude", ".agents")]
    for skills in (place / kind for place in [*own, *shared] for kind in ("skill", "skills")):
        for name, text in command_files(skills, "/SKILL.md", "*"):
            yield Template(name, without_front_matter(text))
