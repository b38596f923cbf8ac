"""Reads Gemini CLI's chats: a log of changes to a list of messages or, in old ones, the list."""

import hashlib
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..agents import AGENTS
from ..clock import parse_time
from ..model import EventKind
from ..text.display import printable
from .base import Origin, Part, Position, Purpose, Reader, Record, Rewound, Said, ToolResult
from .fields import Json, digest, joined_text, keep_recent, object_at, objects_at, text_at
from .jsonl import (
    next_record,
    read_document,
    read_json,
    read_lines,
    read_sidecar,
    restart_if_rewritten,
)
from .parts import INTERRUPTED, Toolbox, inside, is_failure, record_key, shell_run
from .templates import Template, as_typed, command_files, with_parents

WORKSPACE = re.compile(
    r"\A<session_context>.*?(?:Workspace Directories:\*\*\s+- |working in the directory: )([^\n]+)",
    re.DOTALL,
)
TOOLS = Toolbox(
    shell="run_shell_command",
    edit="edit replace write_file",
    ask="ask_user",
    delegate="codebase_investigator delegate_to_agent generalist invoke_agent",
    explore="glob google_web_search grep_search list_directory read_file"
    " read_many_files search_file_content web_fetch",
    bookkeeping="activate_skill complete_task enter_plan_mode exit_plan_mode"
    " save_memory update_topic write_todos",
)
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
CUT_SHORT = "[The previous response was interrupted before it completed.]"  # also before a skill
NOT_TYPED = (
    "<session_context>",
    "System: ",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "This is the Gemini CLI. We are setting up the context",
)
INIT = "You are an AI agent that brings the power of Gemini directly into the terminal"
REFERENCED_FILES = "--- Content from referenced files ---"
SHELL_ESCAPE = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n"
    r"This produced the following result:\n```\n(.*)```",
    re.DOTALL,
)
# What the shell tool writes around a command's output.
BEFORE_OUTPUT = re.compile(r"\A(?:Command: .*?\n)?Output: (?:\(empty\))?", re.DOTALL)
AFTER_OUTPUT = re.compile(
    r"Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): "
)


class GeminiReader(Reader):
    host = "gemini"
    gives_line_start = True

    def recognises(self, record: Json) -> bool:
        return _is_header(record)

    def is_companion(self, path: Path) -> bool:
        if path.name in ("logs.json", "shell_history"):
            return path.with_name("chats").is_dir()
        if path.name == "projects.json":
            return path.with_name("tmp").is_dir()
        return path.name == ".project_root" or "tool-outputs" in path.parts[-3:-1]

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        return as_typed(_read(path, position), _custom_commands)


READER = GeminiReader()


def _read(path: Path, position: Position) -> Iterator[Record]:
    if (document := read_document(path, position)) is not None:
        yield from _Chat(path, position.reader).change(document, {})
        return
    restart_if_rewritten(path, position)
    chat, start = _Chat(path, position.reader), position.offset
    for line in read_lines(path, position):
        # One line can hold several records, so it counts as read only after the last.
        end, position.offset = position.offset, start
        following = next_record(path, end) if chat.is_in_doubt(line) else {}
        if following is None:
            return
        yield from chat.change(line, following)
        start = position.offset = end


def _custom_commands(folder: str) -> Iterator[Template]:
    """The commands that it may have expanded: older versions don't keep the prompt as typed."""
    in_project = (project / ".gemini" for project in with_parents(folder)[:1])
    for place in (Path(AGENTS["gemini"].folder()), *in_project):
        for name, text in command_files(place / "commands", ".toml"):
            with suppress(tomllib.TOMLDecodeError):
                yield Template(name.replace("/", ":"), text_at(tomllib.loads(text), "prompt"))


def _is_header(line: Json) -> bool:
    return "sessionId" in line and ("projectHash" in line or "messages" in line)


@dataclass
class _Chat:
    """Follows one chat's changes, and yields each turn once.

    After a resume or a compression the log sets the session id, then lists under new ids what
    the model is to keep. Only a real turn is followed at once by a `$set` of the time.
    """

    path: Path
    state: Json

    def is_in_doubt(self, line: Json) -> bool:
        return bool(self.state.get("relisting")) and line.get("type") == "user"

    def change(self, line: Json, following: Json) -> Iterator[Record]:
        state = self.state
        if _is_header(line):
            yield from self._open(line)
        elif "$set" in line:
            update = object_at(line, "$set")
            state["relisting"] = "sessionId" in update and "messages" not in update
            yield from self._listed(objects_at(update, "messages"), summaries_only=True)
            yield from self._title(update)
        elif "$patch" in line:  # it drops turns from what the model sees, but they were said
            state["relisting"] = False
        elif "$rewindTo" in line:
            yield from self._rewind(text_at(line, "$rewindTo"))
        elif _acknowledges_summary(following):
            yield from self._summary(line)
        elif not state.get("relisting") or "$set" in following:
            yield from self._message(line)

    def _open(self, header: Json) -> Iterator[Record]:
        session, subagent = text_at(header, "sessionId"), ""
        if header.get("kind") == "subagent":
            beside_parent = self.path.parent.name == "chats"
            session, subagent = session if beside_parent else self.path.parent.name, session
        opened = parse_time(header.get("startTime")) or self.path.stat().st_mtime
        folder = printable(_project_folder(self.path, header))
        self.state.clear()
        self.state.update(session=session, subagent=subagent, folder=folder, opened=opened)
        yield from self._listed(objects_at(header, "messages"), summaries_only=False)
        yield from self._title(header)

    def _listed(self, messages: list[Json], summaries_only: bool) -> Iterator[Record]:
        for message, following in zip(messages, [*messages[1:], {}], strict=False):
            self._note_folder(message)
            if _acknowledges_summary(following):
                yield from self._summary(message)
            elif not summaries_only and not _acknowledges_summary(message):
                yield from self._message(message)

    def _message(self, message: Json) -> Iterator[Record]:
        self._note_folder(message)
        at, message_id = self._time(message), text_at(message, "id")
        parts = _said_parts(message, bool(self.state.get("subagent")))
        if message.get("type") == "user" and parts:
            self.state.setdefault("first_asked", at)
            keep_recent(self.state, "turns", [digest(message_id)[:8], at])
        key = record_key(message, message_id, self._origin().subagent or self._origin().session)
        reply = digest(_words(message)) if message.get("type") != "user" else ""
        yield from self._once(f"{key}:{reply}", message_id, at, parts)
        for number, call in enumerate(objects_at(message, "toolCalls")):
            name = text_at(call, "id") or number
            yield from self._once(f"{key}:{name}", message_id, at, _tool_parts(call))

    def _summary(self, message: Json) -> Iterator[Record]:
        message_id = text_at(message, "id")
        key = record_key(message, message_id, self._origin().session)
        parts: list[Part] = [Said(EventKind.SUMMARY, _words(message))]
        yield from self._once(f"{key}:", message_id, self._time(message), parts)

    def _title(self, header: Json) -> Iterator[Record]:
        """The chat's title, dated like its first prompt. A sub-agent's summary is no title."""
        title, origin = text_at(header, "summary"), self._origin()
        if title and not origin.subagent and (at := self.state.get("first_asked")):
            key = f"{origin.session}:{digest(title)}"
            yield from self._once(key, "", at, [Said(EventKind.TITLE, title)])

    def _rewind(self, message_id: str) -> Iterator[Record]:
        turns = dict(self.state.get("turns", []))
        if since := turns.get(digest(message_id)[:8]):
            key = f"{self._origin().session}:rewind:{message_id}"
            yield from self._once(key, "", self.state["at"], [Rewound(since)])

    def _once(self, key: str, source_id: str, at: float, parts: list[Part]) -> Iterator[Record]:
        """The record, unless it was seen: a message is written again as its tool calls move on."""
        if parts and (mark := digest(key)[:12]) not in self.state.get("seen", []):
            keep_recent(self.state, "seen", mark)
            yield Record(self._origin(), key, source_id or None, at, parts)

    def _time(self, message: Json) -> float:
        latest = self.state.get("at") or self.state.get("opened") or self.path.stat().st_mtime
        at: float = parse_time(message.get("timestamp")) or latest
        self.state["at"] = max(at, self.state.get("at", at))
        return at

    def _note_folder(self, message: Json) -> None:
        """Takes the folder from the message, for a file that was moved out of its project's."""
        if self.state.get("folder") or message.get("type") != "user":
            return
        if found := WORKSPACE.match(joined_text(message.get("content"))):
            self.state["folder"] = printable(found[1])

    def _origin(self) -> Origin:
        state = self.state
        session, folder = state.get("session") or self.path.stem, state.get("folder", "")
        return Origin(session, state.get("subagent", ""), folder, "", state.get("opened", 0.0))


def _project_folder(path: Path, header: Json) -> str:
    """The project of a chat in `tmp/<name>/chats`. Older versions hash its path for the name."""
    for own in (parent.parent for parent in path.parents[:2] if parent.name == "chats"):
        if root := read_sidecar(own / ".project_root").strip():
            return root
        registry = read_json(own.parent.parent / "projects.json")
        for folder, name in object_at(registry, "projects").items():
            hashed = hashlib.sha256(folder.encode(errors="replace")).hexdigest()
            if name == own.name or hashed == header.get("projectHash"):
                return folder
    return ""


def _words(message: Json) -> str:
    """The text. `displayContent` is a prompt as typed, before files and commands were expanded."""
    content = message.get("displayContent") or message.get("content") or message.get("parts")
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    texts = (text_at(b) or text_at(b, "text") for b in blocks if not object_at(b).get("thought"))
    return "\n".join(filter(None, texts))


def _acknowledges_summary(message: Json) -> bool:
    return message.get("type") == "gemini" and _words(message) == ACKNOWLEDGEMENT


def _said_parts(message: Json, in_subagent: bool) -> list[Part]:
    if not (text := _words(message)):
        return []
    match message.get("type"):
        case "user" if not any("functionResponse" in b for b in objects_at(message, "content")):
            return _prompt_parts(text, in_subagent)
        case "gemini" | "model" if text != CUT_SHORT:
            return [Said(EventKind.REPLY, text)]
        case "error":
            return [Said(EventKind.ERROR, text)]
        case "info" if text == "Request cancelled.":
            return [INTERRUPTED]
    return []


def _prompt_parts(text: str, in_subagent: bool) -> list[Part]:
    if text.lstrip().startswith(NOT_TYPED) and not in_subagent:
        return []
    if text.lstrip().startswith(INIT):
        return [Said(EventKind.NOTICE, "/init")]
    if text.lstrip().startswith(("<scratchpad>", "<state_snapshot>")):
        return [Said(EventKind.SUMMARY, text)]
    if ran := SHELL_ESCAPE.match(text):
        return shell_run("shell-escape", "run_shell_command", ran[1], ran[2], failed=False)
    text = text.partition(REFERENCED_FILES)[0]
    return [Said(EventKind.TASK if in_subagent else EventKind.PROMPT, text)]


def _tool_parts(call: Json) -> list[Part]:
    """The call and its result, or nothing until it has ended."""
    call_id, name, status = text_at(call, "id"), text_at(call, "name"), call.get("status")
    if status not in ("success", "error", "cancelled"):
        return []
    # Older versions give an MCP tool's server only as "tool (server MCP Server)".
    server = text_at(call, "displayName").partition(" (")[2].partition(" ")[0]
    made = TOOLS.call(call_id, name, object_at(call, "args"), via=f"{server}.{name}")
    if status == "cancelled":
        return [made, ToolResult(call_id, "", failed=True, declined=True)]
    results = objects_at(call, "result")
    response = object_at(results[0] if results else {}, "functionResponse", "response")
    text = text_at(response, "output") or text_at(response, "error")
    text = inside("untrusted_context", text) or text
    failed = status == "error" or is_failure(response.get("exitCode"))
    if made.purpose is Purpose.SHELL:
        lines = BEFORE_OUTPUT.sub("", text, count=1).split("\n")
        while lines and AFTER_OUTPUT.match(lines[-1]):
            failed |= re.match(r"Exit Code: -?[1-9]", lines.pop()) is not None
        text = "\n".join(lines)
    return [made, ToolResult(call_id, text, failed)]
