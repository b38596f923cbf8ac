"""Reads the plain format that any tool can write: JSON Lines with `content` and maybe `role`."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..clock import EPOCH_TIME, parse_time
from ..json_limits import LONGEST_DOCUMENT
from ..model import EventKind
from ..text.display import printable
from ..text.encoding import encoding_of
from .base import Origin, Part, Position, Purpose, Reader, Record, Said, ToolCall, ToolResult
from .fields import Json, digest, joined_text, text_at
from .jsonl import CHUNK, line_records, open_transcript, read_lines
from .parts import shell_run
from .readers import reader_for
from .sqlite import is_database

ROLES = {
    **dict.fromkeys(("user", "human"), EventKind.PROMPT),
    **dict.fromkeys(("assistant", "agent", "model", "ai"), EventKind.REPLY),
    **dict.fromkeys(("tool", "function"), EventKind.OUTPUT),
    "error": EventKind.ERROR,
}
INJECTED = ("system", "developer")
HEAD_LINES = 40
TICK = 0.001  # keeps lines that have no time in their order


@dataclass
class PlainReader(Reader):
    """Reads that format, but never unasked: among an agent's files, too much has a `content`."""

    host: str = "plain"
    session: str = ""  # for every line; else each line's own, or one made from the file's name
    folder: str = ""  # for lines that name none
    scripted: bool = False

    @property
    def name(self) -> str:
        """A suffix that sets this reading apart, as a tool may reuse one file for each session."""
        return f"#{digest(f'{self.host}:{self.session}')}"

    def takes(self, path: Path) -> bool:
        if is_database(path) or reader_for(path):
            return False
        head = islice(_lines(path, Position()), HEAD_LINES)
        return any(joined_text(line.get("content")) for line in head)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        changed_at, named = path.stat().st_mtime, f"{path.stem}-{digest(str(path))[:8]}"
        for line in _lines(path, position):
            state = position.reader
            state["folder"] = printable(text_at(line, "cwd")) or state.get("folder", self.folder)
            if "content" not in line:
                position.skipped_lines += 1
                continue
            # Nobody vouches for lines with no role, so their facts wait in the inbox.
            unsigned = state.setdefault("unsigned", not role_of(line))
            given_at = parse_time(line.get("timestamp"))
            state["timed"] = state.get("timed") or bool(given_at)
            earliest = 0.0 if state["timed"] else changed_at
            state["at"] = given_at or max(state.get("at", 0.0) + TICK, earliest)
            state["session"] = _id(line, "session_id") or state.get("session", named)
            state["count"] = state.get("count", 0) + 1
            session, opened = self.session or state["session"], state.setdefault("t0", state["at"])
            origin = Origin(session, "", state["folder"], "", opened, self.scripted or unsigned)
            source_id = _id(line, "id")
            # Stored events have these keys, so what goes into one can't change.
            timed = not EPOCH_TIME.fullmatch(text_at(line, "timestamp")) and given_at
            words = text_at(line, "role").strip().lower() + joined_text(line["content"])
            key = f"{session}:{source_id or timed or state['count']}:{digest(words)}"
            role = role_of(line) or ("user" if unsigned else "")
            parts = parts_of({**line, "role": role}, key)
            yield Record(origin, key, source_id or None, state["at"], parts)


def role_of(line: Json) -> str:
    return unicodedata.normalize("NFKC", text_at(line, "role")).strip().rstrip(".:").lower()


def parts_of(line: Json, key: str) -> list[Part]:
    role, text = role_of(line), joined_text(line.get("content"))
    if not text or role in INJECTED:
        return []
    if role == "command":
        return shell_run(key, "", text, joined_text(line.get("output")), line.get("failed") is True)
    if role == "edit":
        return [ToolCall(key, "edit", Purpose.EDIT, text, {}), ToolResult(key, "", False)]
    return [Said(ROLES.get(role, EventKind.NOTICE), text)]


def _id(line: Json, name: str) -> str:
    return printable(str(line[name]))[:200] if type(line.get(name)) in (str, int) else ""


def _lines(path: Path, position: Position) -> Iterator[Json]:
    """The file's records. One in Windows-1252, which no agent writes, is read whole each time.

    Its lines are decoded one by one, since several programs may have appended to it.
    """
    with open_transcript(path) as file:
        head = file.read(CHUNK)
        data = head + file.read(LONGEST_DOCUMENT) if encoding_of(head) == "cp1252" else b""
    if not data:
        yield from read_lines(path, position)
        return
    position.restart()
    for line in data.split(b"\n"):
        text = line.decode(encoding_of(line) or "utf-8", "replace").strip("\0")
        records, is_damaged = line_records(text)
        position.skipped_lines += is_damaged
        yield from records
