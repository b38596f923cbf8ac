"""Reads OpenCode's sessions, from its database or from the JSON that `opencode export` prints."""

import json
import os
import re
import sqlite3
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from glob import escape
from pathlib import Path

from ..clock import parse_time
from ..json_limits import LONGEST_LINE, parse_record
from ..jsonc import strict
from ..model import EventKind
from ..text.display import printable
from ..text.markdown import without_front_matter
from .base import Origin, Part, Position, Reader, Record, Rewound, Said, ToolResult
from .fields import (
    Json,
    decoded,
    digest,
    joined_text,
    keep_recent,
    object_at,
    objects_at,
    text_at,
    unquoted,
    value_at,
)
from .jsonl import read_document, read_lines, read_sidecar
from .parts import HALF_A_TICK, INTERRUPTED, Toolbox, inside, is_failure, shell_run
from .sqlite import SIDECARS, TABLES, is_database, read_only, table_names
from .templates import Template, as_typed, command_files, with_parents

TOOLS = Toolbox(
    shell="bash shell",
    edit="apply_patch edit multiedit patch write",
    ask="question",
    delegate="subagent task",
    explore="codesearch glob grep list lsp read webfetch websearch",
    bookkeeping="plan_enter plan_exit skill todoread todowrite",
)
INIT = ("Please analyze this codebase and create an AGENTS.md", "Create or update `AGENTS.md`")
# Version 1 puts a skill's text before this, and what the person typed after its name below.
SKILL_END = re.compile(
    r"\n\nBase directory for this skill: .*[/\\]([^/\\\n]*)\nRelative paths in this skill .*"
)
UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
DECLINED = ("The user rejected permission", "The user dismissed this question")
WRAPPING = re.compile(r"\A<subagent [^>\n]*>\n|\n</subagent>\Z|(?<!\n)\n++Exited with code -?\d+\Z")
PAGE = 200  # rows fetched at once, so that no read keeps OpenCode from checkpointing
REVIEW = Template(
    "review",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback."
    "\n\n---\n\nInput: $ARGUMENTS\n\n---\n\n## Determining What to Review $THE_REST",
)


@dataclass(frozen=True)
class Layout:
    sessions: str
    messages: str
    parts: str = ""

    def fits(self, tables: Container[str]) -> bool:
        return all(name in tables for name in (self.sessions, self.messages, self.parts) if name)


LAYOUTS = (Layout("session", "message", "part"), Layout("session_v2", "session_message"))


class OpenCodeReader(Reader):
    host = "opencode"

    def recognises(self, record: Json) -> bool:
        is_export = text_at(record, "info", "id").startswith("ses") and "messages" in record
        return is_export or any(layout.fits(object_at(record, TABLES)) for layout in LAYOUTS)

    def is_companion(self, path: Path) -> bool:
        return path.name.endswith(SIDECARS)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        return as_typed(_read(path, position), _templates_for)


READER = OpenCodeReader()


def _read(path: Path, position: Position) -> Iterator[Record]:
    if is_database(path):
        with read_only(path) as db:
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_LINE)  # refused before it is loaded
            tables = table_names(db)
            for layout in LAYOUTS:
                if layout.fits(tables):
                    yield from _Follower(db, layout, position).records()
    elif (document := read_document(path, position)) is not None:
        yield from _exported(document, path)
    else:
        position.restart()
        lines = Position()  # each export is on one line, and none counts as read until all are
        for export in read_lines(path, lines):
            yield from _exported(export, path)
        position.skipped_lines = lines.skipped_lines


def _exported(export: Json, path: Path) -> Iterator[Record]:
    info = object_at(export, "info")
    session, parent = text_at(info, "id"), text_at(info, "parentID")
    origin = _session_origin(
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
        if at >= origin.opened_at and _is_finished(kind, message):
            times.append(at)
            yield _message_record(origin, text_at(message, "id"), at, kind, message)
        elif at < origin.opened_at and not number and not _has_original(path, at):
            # Nothing in a fork's export says whether its parent was paused or forgotten.
            yield Record(origin, f"{session}:copy", None, at, [], copied_at=origin.opened_at)
    if times:
        yield from _title_record(origin, text_at(info, "title"), times[0])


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


def _session_origin(
    session: str, subagent: str, folder: str, created: object, rules: object
) -> Origin:
    """A session's origin. It is scripted if it may ask no questions, as in `opencode run`."""
    if isinstance(rules, str):
        rules = decoded(f'{{"rules": {rules}}}').get("rules")
    scripted = any(
        (rule.get("permission"), rule.get("action")) == ("question", "deny")
        for rule in objects_at(rules)
    )
    return Origin(session, subagent, printable(folder), "", parse_time(created) or 0.0, scripted)


def _is_finished(kind: str, message: Json) -> bool:
    match kind:
        case "user":  # version 1 writes the message first and its parts afterwards
            return bool(_words(message))
        case "assistant" | "shell":
            return bool(value_at(message, "time", "completed") or message.get("error"))
    return message.get("status") not in ("queued", "running")


def _message_record(origin: Origin, message_id: str, at: float, kind: str, message: Json) -> Record:
    text, parts = _words(message), list[Part]()
    match kind:
        case "user" if text.startswith(INIT):
            parts = [Said(EventKind.NOTICE, "/init")]
        case "user":
            if skill := SKILL_END.search(text):
                text = f"/{skill[1]} {text[skill.end() :].strip()}".strip()
            parts = [Said(EventKind.TASK if origin.subagent else EventKind.PROMPT, text)]
            if unquoted(text) != text:  # as `opencode run` stores its argument
                origin = replace(origin, scripted=True)
        case "assistant" if message.get("summary") is True:
            parts = [] if message.get("error") else [Said(EventKind.SUMMARY, text)]
        case "assistant":
            parts = list(_reply_parts(message))
        case "compaction" if message.get("status") != "failed":
            parts = [Said(EventKind.SUMMARY, text_at(message, "summary"))]
        case "shell":
            output = text_at(message, "output") or text_at(message, "output", "output")
            command, failed = text_at(message, "command"), is_failure(message.get("exit"))
            parts = shell_run(message_id, "shell", command, output, failed)
    # Version 2 takes over the messages of 1 under their ids, except for the summaries.
    summaries = [p.text for p in parts if isinstance(p, Said) and p.kind is EventKind.SUMMARY]
    name = digest(summaries[0]) if summaries else message_id or at
    key = f"{origin.subagent or origin.session}:{name}"
    return Record(origin, key, message_id or None, at, parts)


def _title_record(origin: Origin, title: str, first_asked: float) -> Iterator[Record]:
    """The title, dated like the prompt that it sums up, so that a pause covers both."""
    if title and not UNTITLED.match(title):
        key = f"{origin.subagent or origin.session}:{digest(title)}"
        yield Record(origin, key, None, first_asked, [Said(EventKind.TITLE, title)])


def _words(message: Json) -> str:
    parts = filter(_is_spoken, objects_at(message, "content"))
    return text_at(message, "text") or joined_text(list(parts))


def _is_spoken(part: Json) -> bool:
    return part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")


def _reply_parts(message: Json) -> Iterator[Part]:
    for part in objects_at(message, "content"):
        if _is_spoken(part):
            yield Said(EventKind.REPLY, text_at(part, "text"))
        elif part.get("type") == "tool":
            yield from _tool_parts(part)
    if error := object_at(message, "error"):
        name = text_at(error, "name") or text_at(error, "type")
        cause = text_at(error, "data", "message") or text_at(error, "message") or name
        yield INTERRUPTED if "abort" in name.lower() else Said(EventKind.ERROR, cause)


def _tool_parts(part: Json) -> Iterator[Part]:
    call_id, state = text_at(part, "callID") or text_at(part, "id"), object_at(part, "state")
    name, arguments = text_at(part, "tool") or text_at(part, "name"), object_at(state, "input")
    # `execute` runs JavaScript, which may call several tools.
    via = " ".join(text_at(call, "tool") for call in objects_at(state, "metadata", "toolCalls"))
    yield TOOLS.call(call_id, name, arguments, via=via or text_at(arguments, "code"))
    if state.get("status") == "completed":
        text = text_at(state, "output") or joined_text(state.get("content"))
        text = inside("task_result", text) or WRAPPING.sub("", text)
        yield ToolResult(call_id, text, is_failure(value_at(state, "metadata", "exit")))
    elif state.get("status") == "error":
        error = text_at(state, "error") or text_at(state, "error", "message")
        if declined := error.removeprefix("Error: ").startswith(DECLINED):
            error = error.partition("feedback:")[2].strip()
        yield ToolResult(call_id, error, failed=True, declined=declined)


class _Follower:
    """Follows the database, whose rows change in place and can be deleted.

    The state holds a trail of the last rows seen, to carry on from the newest that is still there,
    the ids of the messages that were not finished yet, and the time of the newest that was read.
    """

    def __init__(self, db: sqlite3.Connection, layout: Layout, position: Position) -> None:
        self.db, self.layout, self.position = db, layout, position
        self.state: Json = position.reader.setdefault(layout.messages, {})
        columns = "rowid, id, session_id, time_created" + ("" if layout.parts else ", type")
        self.select = f"SELECT {columns} FROM {layout.messages} WHERE"
        self.origins: dict[str, Origin | None] = {}
        self.originals: dict[str, set[int]] = {}

    def records(self) -> Iterator[Record]:
        self.state.setdefault("read_to", self._newest_in_trail())
        yield from self._deleted()
        for row in self._by_id(self.state.get("unfinished", [])):
            yield from self._message(row)
        trail = self.state.get("trail", [])
        # A deleted row's number is used again, and VACUUM may lower them all.
        now = {row["id"]: row["rowid"] for row in self._by_id([seen[1] for seen in trail])}
        after = max((min(seen[0], now.get(seen[1], 0)) for seen in trail), default=0)
        query = f"{self.select} rowid > ? ORDER BY rowid LIMIT {PAGE}"
        while rows := self.db.execute(query, (after,)).fetchall():
            for row in rows:
                after, at = row["rowid"], parse_time(row["time_created"])
                seen = [after, str(row["id"]), str(row["session_id"]), at]
                keep_recent(self.state, "trail", seen)
                yield from self._message(row)
        self.state["read_to"] = max(self.state["read_to"], self._newest_in_trail())
        yield from self._titles()

    def _newest_in_trail(self) -> float:
        return max((seen[3] or 0.0 for seen in self.state.get("trail", [])), default=0.0)

    def _is_read_elsewhere(self, copy: sqlite3.Row, at: float) -> bool:
        """Whether the original of a fork's copy, which keeps its time, was or will be read."""
        if at <= self.state["read_to"]:
            return True
        if (fork := copy["session_id"]) not in self.originals:
            sessions, messages = self.layout.sessions, self.layout.messages
            query = f"""SELECT time_created FROM {messages} WHERE session_id IN (
                    SELECT id FROM {sessions}
                    WHERE time_created < (SELECT time_created FROM {sessions} WHERE id = :id))
                AND time_created IN (SELECT time_created FROM {messages} WHERE session_id = :id)"""
            self.originals[fork] = {row[0] for row in self.db.execute(query, {"id": fork})}
        return copy["time_created"] in self.originals[fork]

    def _by_id(self, ids: list[str]) -> list[sqlite3.Row]:
        query = f"{self.select} id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
        return self.db.execute(query, (json.dumps(ids),)).fetchall()

    def _deleted(self) -> Iterator[Record]:
        """Rewinds for the turns that `/undo` took back, which the next prompt deletes."""
        trail = self.state.get("trail", [])
        present = {row["id"] for row in self._by_id([seen[1] for seen in trail])}
        gone: dict[str, list[float]] = {}
        for _, message_id, session, at in trail:
            if message_id not in present and at:
                gone.setdefault(session, []).append(at)
        for session, times in gone.items():
            if origin := self._origin(session):
                key = f"{session}:undo:{min(times)}"
                # The trail may be shorter than what was taken back.
                query = f"""SELECT max(time_created) FROM {self.layout.messages}
                    WHERE session_id = ? AND time_created < ?"""
                (kept,) = self.db.execute(query, (session, round(max(times) * 1000))).fetchone()
                since = (parse_time(kept) or 0.0) + HALF_A_TICK
                yield Record(origin, key, None, max(times), [Rewound(since)])
        self.state["trail"] = [seen for seen in trail if seen[1] in present]

    def _message(self, row: sqlite3.Row) -> Iterator[Record]:
        message_id, at = str(row["id"]), parse_time(row["time_created"])
        waiting = self.state.get("unfinished", [])
        self.state["unfinished"] = [other for other in waiting if other != message_id]
        origin = self._origin(row["session_id"])
        if origin is None or at is None:
            return
        if at < origin.opened_at and self._is_read_elsewhere(row, at):
            return
        if (data := self._data(self.layout.messages, row["id"])) is None:
            self.position.skipped_lines += 1
            return
        message, parts = dict(data), []
        if self.layout.parts:
            query = f"SELECT id FROM {self.layout.parts} WHERE message_id = ? ORDER BY id"
            ids = self.db.execute(query, (row["id"],)).fetchall()
            parts = [self._data(self.layout.parts, part) for (part,) in ids]
            message["content"] = [part or {} for part in parts]
        kind = self._kind(row, data)
        if _is_finished(kind, message) or self._is_abandoned(row, data):
            self.position.skipped_lines += parts.count(None)
            yield _message_record(origin, message_id, at, kind, message)
        else:
            keep_recent(self.state, "unfinished", message_id)

    def _data(self, table: str, row_id: object) -> Json | None:
        """One row's data, which may be large. None if it is damaged or past a limit."""
        query = f"SELECT CAST(data AS TEXT) FROM {table} WHERE id = ?"
        try:
            rows = self.db.execute(query, (row_id,)).fetchall()
        except sqlite3.DataError:
            return None
        return parse_record(text_at(rows[0][0])) if rows else {}

    def _kind(self, row: sqlite3.Row, data: Json | None = None) -> str:
        if not self.layout.parts:
            return text_at(row["type"])
        return text_at(data or self._data(self.layout.messages, row["id"]), "role")

    def _is_abandoned(self, row: sqlite3.Row, data: Json) -> bool:
        """Whether a later reply exists. A later prompt may have been queued during this one."""
        query = f"{self.select} session_id = ? AND time_created > ? ORDER BY time_created LIMIT 20"
        later = self.db.execute(query, (row["session_id"], row["time_created"])).fetchall()
        if not any(self._kind(other) == "assistant" for other in later):
            return False
        # It may have been finished in the usual way since it was fetched.
        return self._data(self.layout.messages, row["id"]) == data

    def _titles(self) -> Iterator[Record]:
        """The titles of the sessions that changed, or that this pass has read messages of."""
        sessions, since = self.layout.sessions, self.state.get("titled", 0)
        rows = self.db.execute(
            f"""SELECT id, title, time_updated, (
                SELECT min(time_created) FROM {self.layout.messages}
                WHERE session_id = s.id AND time_created >= s.time_created)
            FROM {sessions} s WHERE time_updated > ? OR id IN (SELECT value FROM json_each(?))
            ORDER BY time_updated""",
            (since, json.dumps(list(self.origins), default=str)),
        )
        for session, title, updated, first in rows.fetchall():
            if (origin := self._origin(session)) and (at := parse_time(first)):
                yield from _title_record(origin, text_at(title), at)
            if parse_time(updated) and isinstance(updated, int):
                self.state["titled"] = max(since, updated)

    def _origin(self, session: str) -> Origin | None:
        if session not in self.origins:
            self.origins[session] = None  # also ends a loop of parents
            query = f"SELECT * FROM {self.layout.sessions} WHERE id = ?"
            if found := self.db.execute(query, (session,)).fetchone():
                row = dict(found)
                parent = text_at(row, "parent_id")
                above = self._origin(parent) if parent else None
                self.origins[session] = _session_origin(
                    above.session if above else parent or str(session),
                    str(session) if parent else "",
                    text_at(row, "directory"),
                    row.get("time_created"),
                    row.get("permission"),
                )
        return self.origins[session]
