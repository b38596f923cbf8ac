"""Reads Claude Code's transcripts: sessions and sub-agents, messages, and rewinds."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..clock import parse_time
from ..model import ANSWERED, MEANS, NOT_CHOSEN, EventKind
from ..text.display import printable
from .base import Origin, Part, Position, Reader, Record, Rewound, Said, ToolResult
from .fields import Json, digest, joined_text, keep_recent, object_at, objects_at, text_at, value_at
from .jsonl import read_json, read_lines
from .parts import HALF_A_TICK, INTERRUPTED, Toolbox, inside, record_key, shell_call
from .spans import without_program_blocks

OWN_TYPES = {"summary": "leafUuid", "file-history-snapshot": "messageId"}
SESSION_TYPES = {"user", "assistant", "system", "attachment", "queue-operation", "mode"}
SESSION_TYPES |= {"permission-mode", "ai-title", "custom-title", "last-prompt", "progress"}
TOOLS = Toolbox(
    shell="Bash PowerShell",
    edit="Edit MultiEdit NotebookEdit Write",
    plan="ExitPlanMode exit_plan_mode",
    delegate="Agent Task",
    ask="AskUserQuestion",
    explore="Glob Grep LS LSP NotebookRead Read WebFetch WebSearch",
    bookkeeping="EnterPlanMode KillShell Skill TaskCreate TaskGet TaskList TaskStop"
    " TaskUpdate TodoRead TodoWrite ToolSearch",
)
HOUSEKEEPING = re.compile(
    "/?(add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|help|hooks|ide|login"
    "|logout|mcp|memory|model|permissions|plugin|quit|rename|resume|rewind|status|theme|usage)"
)
NOT_TYPED = (
    "<local-command-",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "Caveat: The messages below were generated",
)
# Backslash-Enter starts a new line in the prompt box. A shell's continuation has a space before it.
TYPED_NEWLINE = re.compile(r"(?<![ \t\\])\\\n")
SUMMARY_START = "This session is being continued from a previous conversation"
DECLINED = "The user doesn't want to "
SHELL_ESCAPE = "shell-escape"  # the id that joins a command typed after `!` to its output
TURNS_KEPT = 300
CLEAR = "<command-name>/clear<"  # version 1 hangs each resume from the same record as this


class ClaudeReader(Reader):
    host = "claude"

    def recognises(self, record: Json) -> bool:
        kind = text_at(record, "type")
        return ("sessionId" in record and kind in SESSION_TYPES) or OWN_TYPES.get(kind) in record

    def is_companion(self, path: Path) -> bool:
        return path.name.startswith("agent-") and path.name.endswith(".meta.json")

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        for line in read_lines(path, position):
            yield from _records(line, position.reader, path)


READER = ClaudeReader()


def records_in(lines: Iterable[Json], state: Json, path: Path) -> Iterator[Record]:
    """The records in a transcript's lines that another system has kept."""
    return (record for line in lines for record in _records(line, state, path))


def _records(line: Json, state: Json, path: Path) -> Iterator[Record]:
    """A line's records. `state` has what later lines leave out: the time, session and folder."""
    time = parse_time(text_at(line, "timestamp"))
    at = state["at"] = time or state.get("at", 0.0)
    session = state["session"] = text_at(line, "sessionId") or state.get("session") or path.stem
    session = text_at(line, "forkedFrom", "sessionId") or session
    if time and "sessionId" in line:
        state.setdefault("opened", {}).setdefault(session, time)
    if folder := text_at(line, "cwd") or text_at(line, "project"):
        state["folder"] = printable(folder)
    state["branch"] = text_at(line, "gitBranch") or state.get("branch", "")

    subagent = _subagent(line, state) if line.get("isSidechain") is True else ""
    parts = _parts(line, state, bool(subagent))
    since = _rewound_since(line, state, time) if time and not subagent else None
    if not parts and since is None:
        return
    if subagent and not state.get("described"):
        state["described"] = True
        if description := text_at(read_json(path.with_suffix(".meta.json")), "description"):
            parts.append(Said(EventKind.TITLE, description))
    at = at or path.stat().st_mtime
    origin = Origin(
        session,
        subagent,
        state.get("folder", ""),
        state["branch"],
        state.get("opened", {}).get(session, at),
        _is_scripted(line),
    )
    source_id = text_at(line, "uuid") or None
    key = record_key(line, source_id, session)
    if since is not None:
        yield Record(origin, f"{key}:rewind", None, at - HALF_A_TICK, [Rewound(since)])
    if parts:
        yield Record(origin, key, source_id, at, parts)


def _parts(line: Json, state: Json, in_subagent: bool) -> list[Part]:
    match line.get("type"):
        case "user":
            parts = _user_parts(line, in_subagent)
            state["warming_up"] = parts == [Said(EventKind.TASK, "Warmup")]
            queued = state.get("queued", [])
            if queued and (mark := _prompt_digest(parts)) in queued:
                queued.remove(mark)  # already read from its attachment
                return []
            return [] if state["warming_up"] else parts
        case "assistant":
            state.pop("queued", None)
            if in_subagent and _is_warm_up_reply(line, state):
                return []
            return _assistant_parts(line)
        case "attachment" if text_at(line, "attachment", "type") == "queued_command":
            queued = line["attachment"]
            if queued.get("commandMode", "prompt") != "prompt" or not _is_from_person(queued):
                return []
            parts = _prompt_parts(queued.get("prompt"), in_subagent)
            state.setdefault("queued", []).append(_prompt_digest(parts))
            return parts
        case "system" if line.get("subtype") == "api_error":
            cause = text_at(line, "error", "error", "error", "message")
            return [Said(EventKind.ERROR, f"API error: {cause or 'the request failed'}")]
        case "custom-title":
            state["named"] = True
            return [Said(EventKind.TITLE, text_at(line, "customTitle"))]
        case "ai-title" if not state.get("named"):
            return [Said(EventKind.TITLE, text_at(line, "aiTitle"))]
    return []


def _is_scripted(line: Json) -> bool:
    """True for `claude -p` and the SDKs, though not for the editor extensions that use one."""
    entrypoint = text_at(line, "entrypoint")
    return entrypoint.startswith("sdk") or (not entrypoint and line.get("promptSource") == "sdk")


def _is_warm_up_reply(line: Json, state: Json) -> bool:
    """Whether it is the hello of an idle sub-agent, which version 2.0 starts unasked."""
    unasked = line.get("parentUuid") is None
    ended = text_at(line, "message", "stop_reason") == "end_turn"
    return bool(state.get("warming_up")) or (unasked and ended)


def _subagent(line: Json, state: Json) -> str:
    if agent_id := text_at(line, "agentId"):
        return agent_id
    # Version 1 writes sub-agents into the main file, told apart only by their chains of parents.
    tips: dict[str, str] = state.setdefault("tips", {})
    uuid = text_at(line, "uuid")
    tips[uuid] = tips.get(text_at(line, "parentUuid")) or uuid or "sidechain"
    for stale in list(tips)[:-64]:
        del tips[stale]
    return tips[uuid]


def _prompt_digest(parts: list[Part]) -> str:
    return digest("".join(part.text for part in parts if isinstance(part, Said)))


def _is_from_person(record: Json) -> bool:
    sender = text_at(record, "origin", "kind")
    return (
        not record.get("isMeta")
        and sender in ("", "human", "cli")
        and record.get("promptSource") != "system"
    )


def _user_parts(record: Json, in_subagent: bool) -> list[Part]:
    content = value_at(record, "message", "content")
    if results := _blocks(content, "tool_result"):
        return [_result(block, record) for block in results]
    if record.get("isCompactSummary") or _text(content).startswith(SUMMARY_START):
        return [Said(EventKind.SUMMARY, _text(content))]
    return _prompt_parts(content, in_subagent) if _is_from_person(record) else []


def _prompt_parts(content: object, in_subagent: bool) -> list[Part]:
    text, kind = _text(content), EventKind.TASK if in_subagent else EventKind.PROMPT
    start = text.lstrip()
    if start.startswith(NOT_TYPED):
        return []
    if start.startswith("<command-"):
        name, arguments = inside("command-name", text), inside("command-args", text)
        if not name or HOUSEKEEPING.fullmatch(name):
            return []
        call = f"/{name.lstrip('/')}"
        if len(arguments.split()) < 2 and arguments.isascii():  # an id or a path says nothing alone
            return [Said(EventKind.NOTICE, f"{call} {arguments}".strip())]
        return [Said(EventKind.NOTICE, call), Said(kind, arguments)]
    if start.startswith("<bash-input>"):
        return [shell_call(SHELL_ESCAPE, "Bash", inside("bash-input", text))]
    if start.startswith(("<bash-stdout>", "<bash-stderr>")):
        output = f"{inside('bash-stdout', text)}\n{inside('bash-stderr', text)}"
        return [ToolResult(SHELL_ESCAPE, output, failed=False)]
    if start.startswith("[Request interrupted by user"):
        return [INTERRUPTED]
    if not text and _blocks(content, "image"):
        return [Said(EventKind.NOTICE, "Pasted an image")]
    text = TYPED_NEWLINE.sub("\n", text)
    return [Said(kind, text)] if text else []


def _assistant_parts(record: Json) -> list[Part]:
    content = value_at(record, "message", "content")
    text = _text(content)
    parts: list[Part] = []
    if text and text not in ("No response requested.", "(no content)"):
        kind = EventKind.ERROR if record.get("isApiErrorMessage") else EventKind.REPLY
        parts.append(Said(kind, text))
    for use in _blocks(content, "tool_use"):
        parts.append(TOOLS.call(text_at(use, "id"), text_at(use, "name"), object_at(use, "input")))
    return parts


def _result(block: Json, record: Json) -> ToolResult:
    call_id, text = text_at(block, "tool_use_id"), _text(block.get("content"))
    failed = block.get("is_error") is True
    if failed and text.startswith(DECLINED):
        return ToolResult(call_id, text.partition("the user said:")[2], failed, declined=True)
    details = record.get("toolUseResult")
    if isinstance(details, dict) and isinstance(answers := details.get("answers"), dict):
        text = "\n".join(_answer(*entry, details) for entry in answers.items())
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return ToolResult(call_id, text, failed)


def _answer(question: str, answer: object, form: Json) -> str:
    """Returns a question with its answer, and what the form said of its options."""
    asked = (one for one in objects_at(form.get("questions")) if one.get("question") == question)
    options = objects_at(next(asked, {}).get("options"))
    offered = {
        text_at(one, "label"): " ".join(text_at(one, "description").split()) for one in options
    }
    lines = [f"{question}{ANSWERED}{answer}"]
    if (
        isinstance(answer, str) and answer in offered
    ):  # or else it was typed, or several were picked
        means = offered.pop(answer)
        notes = ((MEANS, means), (NOT_CHOSEN, " | ".join(offered)))
        lines += [lead + note for lead, note in notes if note]
    return "\n".join(lines)


def _blocks(content: object, kind: str) -> list[Json]:
    return [block for block in objects_at(content) if block.get("type") == kind]


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    texts = (text_at(block, "text") for block in _blocks(content, "text"))
    return "\n\n".join(without_program_blocks([*filter(None, texts)]))


def _rewound_since(line: Json, state: Json, at: float) -> float | None:
    """When the withdrawn turns began, if this record of the main conversation ends a rewind.

    A rewind leaves no record of its own, but the next turn names the same parent as the first of
    the withdrawn turns did. Tool results, hooks and progress notes branch too, but open no turn.
    """
    own, parent = text_at(line, "uuid"), text_at(line, "parentUuid")
    if not own or "parentUuid" not in line:
        return None
    if parent:
        state["chained"] = True
    if not _opens_turn(line):
        return None
    place, name = (digest(f"{state['session']}:{uuid}")[:8] for uuid in (parent, own))
    turns: list[tuple[str, str, float]] = state.get("turns", [])
    if any(name == seen for _, seen, _ in turns):  # written a second time
        return None
    since = next((began for sibling, _, began in turns if sibling == place), None)
    if not parent and (line.get("isMeta") or not state.get("chained")):
        since = None  # a new start, or a file whose records name no parents
    if _starts_over(line, state) and turns:
        since = state["first_turn"][0]
    if not line.get("isMeta") and CLEAR not in joined_text(value_at(line, "message", "content")):
        keep_recent(state, "turns", [place, name, at], TURNS_KEPT)
    return since if since is not None and since < at else None


def _starts_over(line: Json, state: Json) -> bool:
    """Whether the turns' count restarts, as it does after a rewind to the very start."""
    if value_at(line, "turnPosition", "turnIndex") != 1 or "turnPromptId" not in line:
        return False
    prompt = digest(text_at(line, "turnPromptId"))[:8]
    if state.get("first_turn", [0, "", ""])[2] != state["session"]:
        state["first_turn"] = [state["at"], prompt, state["session"]]
    return bool(state["first_turn"][1] != prompt)


def _opens_turn(line: Json) -> bool:
    if line.get("type") == "system":
        return line.get("subtype") == "local_command"
    if line.get("type") != "user" or line.get("isCompactSummary"):
        return False
    return not _blocks(value_at(line, "message", "content"), "tool_result")
