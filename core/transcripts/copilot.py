"""Reads Copilot CLI's event logs, which also hold its sub-agents' events."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..clock import parse_time
from ..model import EventKind
from ..text.display import printable
from .base import Origin, Part, Position, Reader, Record, Rewound, Said, ToolResult
from .fields import Json, decoded, digest, object_at, text_at, value_at
from .jsonl import read_lines, read_sidecar
from .parts import HALF_A_TICK, INTERRUPTED, Toolbox, is_failure, opening_digest, record_key
from .spans import PASTE_MARK

TOOLS = Toolbox(
    shell="bash local_shell powershell shell",
    edit="apply_patch create edit str_replace",
    plan="exit_plan_mode",
    ask="ask_user",
    delegate="read_agent task",
    explore="fetch_copilot_cli_documentation glob grep lsp rg view web_fetch web_search",
    bookkeeping="list_agents list_bash report_intent skill sql stop_bash store_memory"
    " task_complete update_todo",
)
OWN_TYPES = ("session.start", "session.resume", "user.message", "assistant.message")
EXIT_NOTE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z")
SAVED_PASTE = re.compile(
    r'<pasted_content file="[^"]{0,4096}?(paste-[\w-]{1,99}\.txt)"[^<>]{0,200}/>'
)
WORKSPACE_FIELD = re.compile(r"^(cwd|branch|name|summary): +([^|>\s].*?)\r?$", re.MULTILINE)


class CopilotReader(Reader):
    host = "copilot"

    def recognises(self, record: Json) -> bool:
        return record.get("type") in OWN_TYPES and "data" in record and not is_from_vscode(record)

    def is_companion(self, path: Path) -> bool:
        in_session = "session-state" in path.parts and path.suffix != ".jsonl"
        return in_session or path.name == "workspace.yaml"

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        workspace = _workspace(path)
        for line in read_lines(path, position):
            state = position.reader
            _follow(line, state, path, workspace)
            data = object_at(line, "data")
            subagent = text_at(line, "agentId") or text_at(data, "parentToolCallId")
            if parts := _parts(text_at(line, "type"), data, state, bool(subagent)):
                parts = _with_saved_pastes(parts, path)
                source_id, state["last_said"] = text_at(line, "id") or None, state["at"]
                key = record_key(line, source_id, state["session"])
                yield Record(_origin(state, subagent), key, source_id, state["at"], parts)
        yield from _title(workspace.get("name") or workspace.get("summary", ""), position.reader)


READER = CopilotReader()


def is_from_vscode(record: Json) -> bool:
    """Whether it starts a log that VS Code wrote in this format."""
    return record.get("type") == "session.start" and "vscodeVersion" in object_at(record, "data")


def _follow(line: Json, state: Json, path: Path, workspace: dict[str, str]) -> None:
    """Keeps the time, the session and its folder up to date."""
    data, kind = object_at(line, "data"), line.get("type")
    at = parse_time(line.get("timestamp")) or state.get("at") or path.stat().st_mtime
    if kind == "session.start" or not state:
        named = path.parent.name if path.name == "events.jsonl" else path.stem
        state.clear()
        state.update(
            session=text_at(data, "sessionId") or named,
            opened=parse_time(data.get("startTime")) or at,  # a fork's is when it forked
            folder=printable(workspace.get("cwd", "")),
            branch=workspace.get("branch", ""),
        )
    state["at"] = at
    if kind in ("session.start", "session.resume", "session.context_changed"):
        context = object_at(data, "context") or data
        state["folder"] = printable(text_at(context, "cwd")) or state["folder"]
        state["branch"] = text_at(context, "branch") or state["branch"]


def _origin(state: Json, subagent: str = "") -> Origin:
    return Origin(state["session"], subagent, state["folder"], state["branch"], state["opened"])


def _parts(kind: str, data: Json, state: Json, in_subagent: bool) -> list[Part]:
    text = text_at(data, "content")
    match kind:
        case "user.message" if in_subagent:
            return [Said(EventKind.TASK, text)]
        # Skills, schedules, hooks and autopilot write in the user's role too, and say so.
        case "user.message" if text_at(data, "source") in ("", "user"):
            if not data.get("isAutopilotContinuation"):
                state.setdefault("first_asked", [state["at"], opening_digest(text)])
                return [Said(EventKind.PROMPT, text)]
        case "assistant.message" if text:
            return [Said(EventKind.REPLY, text)]
        case "tool.execution_start":
            given = data.get("arguments")
            arguments = decoded(given) or ({"input": given} if isinstance(given, str) else {})
            via = f"{text_at(data, 'mcpServerName')}.{text_at(data, 'mcpToolName')}"
            call_id, name = text_at(data, "toolCallId"), text_at(data, "toolName")
            return [TOOLS.call(call_id, name, arguments, via=via)]
        case "tool.execution_complete":
            return [_result(data)]
        case "session.compaction_complete" if data.get("success") is not False:
            return [Said(EventKind.SUMMARY, text_at(data, "summaryContent"))]
        case "session.error":
            return [Said(EventKind.ERROR, text_at(data, "message"))]
        case "abort":
            return [INTERRUPTED]
        # The turns are cut out of the file, but an earlier pass may have read them.
        case "session.info" if data.get("infoType") == "rewind":
            return [Rewound((state.get("last_said") or state["opened"]) + HALF_A_TICK)]
    return []


def _with_saved_pastes(parts: list[Part], path: Path) -> list[Part]:
    """Adds the long pastes, which are saved beside the log and only named in the prompt."""
    prompt = parts[0]
    if not (isinstance(prompt, Said) and prompt.kind is EventKind.PROMPT):
        return parts
    files = (path.with_name("files") / name for name in SAVED_PASTE.findall(prompt.text))
    pastes = [Said(EventKind.PASTE, read_sidecar(file)) for file in files]
    return [Said(prompt.kind, SAVED_PASTE.sub(PASTE_MARK, prompt.text)), *pastes]


def _result(data: Json) -> ToolResult:
    call_id = text_at(data, "toolCallId")
    text = text_at(data, "result", "content") or text_at(data, "error", "message")
    if text_at(data, "error", "code") == "rejected":
        return ToolResult(call_id, text.partition("feedback:")[2].strip(), True, declined=True)
    failed = data.get("success") is False
    failed |= is_failure(value_at(data, "shellExecution", "exitCode"))
    if note := EXIT_NOTE.search(text, max(0, len(text) - 200)):
        text, failed = text[: note.start()], failed or note[1] != "0"
    return ToolResult(call_id, text, failed)


def _title(name: str, state: Json) -> Iterator[Record]:
    """The session's name, unless it still goes by its first prompt."""
    if not name or "first_asked" not in state or state.get("title") == digest(name):
        return
    state["title"] = digest(name)
    at, first_words = state["first_asked"]
    if opening_digest(name.removesuffix(" (fork)")) != first_words:
        key = f"{state['session']}:{digest(name)}"
        yield Record(_origin(state), key, None, at, [Said(EventKind.TITLE, name)])


def _workspace(path: Path) -> dict[str, str]:
    """The one-line values in the YAML file beside the log."""
    fields = WORKSPACE_FIELD.findall(read_sidecar(path.with_name("workspace.yaml")))
    return {name: _unquoted(value) for name, value in fields}


def _unquoted(value: str) -> str:
    if value.startswith("'"):
        return value[1:].removesuffix("'").replace("''", "'")
    try:
        return text_at(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return ""
