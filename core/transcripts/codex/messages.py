"""What a Codex message or tool call holds, and whose words they are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ...agents import AGENTS
from ...clock import parse_time
from ...model import ANSWERED, EventKind
from ...text.markdown import without_front_matter
from ..base import (
    HALF_A_TICK,
    Part,
    Position,
    Purpose,
    Said,
    Toolbox,
    ToolCall,
    ToolResult,
    command_line,
    is_failure,
)
from ..fields import Json, decoded, digest, joined_text, object_at, text_at, value_at
from ..jsonl import first_records, read_lines
from ..templates import Template, command_files

TOOLS = Toolbox(
    {
        Purpose.SHELL: "container.exec exec_command local_shell shell shell_command",
        Purpose.EDIT: "apply_patch",
        Purpose.ASK: "request_user_input",
        Purpose.DELEGATE: "wait_agent",
        Purpose.EXPLORE: "grep_files list_dir read_file view_image",
        Purpose.BOOKKEEPING: "close_agent followup_task list_agents send_input send_message"
        " spawn_agent update_plan",
    }
)
# The older format's events, and the items that took their place.
ENDINGS = {
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "mcp_tool_call_end": "McpToolCall",
}
NOT_TYPED = ("# AGENTS.md instructions", "<turn_aborted>", "<user_action>", "<user_shell_command>")
INIT = "Generate a file named AGENTS.md that serves as a contributor guide"
EDITOR_CONTEXT = re.compile(
    r"\A\s*# .*?^## My request(?: for Codex)?:\s*", re.DOTALL | re.MULTILINE
)
REQUEST = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
FROM_THE_APP = ("<codex_delegation>", "<codex_internal_context", "<heartbeat>", "<skill>")
APPROVED_PLAN = "PLEASE IMPLEMENT THIS PLAN:"
SKILL_LINK = re.compile(r"\[(\$[\w:.-]{1,100})\]\([^()\n]{0,500}\)")
OUTPUT_HEADER = re.compile(r"(?:Chunk ID|Exit code|Wall time): (?:.*\n){1,6}?Output:\n?")
EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
FAILURE = re.compile(r"apply_patch verification failed|\w+ failed: |failed to parse function arg")
DECLINED = re.compile(r".{0,80}rejected by user")
INDEX = "session_index.jsonl"
HISTORY = ("sessions", "archived_sessions")
_ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# After a rewind the thread goes on in a new file, which has an id of its own as well.
ROLLOUT = re.compile(rf"rollout-.*?(?P<thread>{_ID})(?:_(?P<file>{_ID}))?\.jsonl(?:\.zst)?")


def prompt_parts(text: str, kind: EventKind) -> list[Part]:
    if text.lstrip().startswith(NOT_TYPED):
        return []
    if text.startswith(INIT):
        return [Said(EventKind.NOTICE, "/init")]
    return [Said(kind, EDITOR_CONTEXT.sub("", text, count=1))]


def own_words(part: Part) -> Part:
    """What is left of a prompt without the words of Codex's apps.

    It comes after `prompt_parts`, whose text is in the keys of stored events and can't change.
    """
    if not (isinstance(part, Said) and part.kind is EventKind.PROMPT):
        return part
    # A selected file may hold that heading too, but the person's request comes last.
    text = REQUEST.split(part.text)[-1]
    if text.lstrip().startswith(FROM_THE_APP):
        return Said(EventKind.NOTICE, "")
    if text.startswith(APPROVED_PLAN):  # the agent wrote the rest
        return Said(EventKind.NOTICE, "Approved the plan")
    return Said(part.kind, SKILL_LINK.sub(r"\1", text))


def item_parts(item: Json) -> list[Part]:
    """A finished tool call, with its result."""
    name, call_id, status = text_at(item, "type"), text_at(item, "id"), item.get("status")
    failed = status == "failed" or item.get("success") is False
    output = f"{text_at(item, 'stdout')}\n{text_at(item, 'stderr')}".strip()
    match name:
        case "CommandExecution":
            output = text_at(item, "aggregated_output") or output
            failed = failed or is_failure(item.get("exit_code"))
            command = command_line(item.get("command"))
            call = ToolCall(call_id, name, Purpose.SHELL, command, {"command": command})
        case "FileChange":
            changes = object_at(item, "changes")
            files = "\n".join(text_at(how, "move_path") or file for file, how in changes.items())
            kinds = {file: text_at(how, "type") for file, how in changes.items()}
            call = ToolCall(call_id, name, Purpose.EDIT, files, kinds)
        case "McpToolCall":
            called_as = {key: item.get(key) for key in ("server", "tool", "arguments")}
            via = f"{text_at(item, 'server')}.{text_at(item, 'tool')}"
            call = TOOLS.call(call_id, name, called_as, via=via)
            result = object_at(item, "result", "Ok") or object_at(item, "result")
            error = text_at(result, "Err") or text_at(item, "error", "message")
            output = error or joined_text(result.get("content"))
            failed = failed or bool(error) or result.get("isError") is True
            output = f"{via}: {output}" if failed else output
        case "CollabAgentToolCall":
            waited = item.get("tool") == "wait"
            purpose = Purpose.DELEGATE if waited else Purpose.BOOKKEEPING
            call = ToolCall(call_id, name, purpose, "", {"tool": item.get("tool")})
            states = object_at(item, "agents_states").values()
            output = "\n\n".join(text_at(state, "completed") for state in states)
        case "SubAgentActivity" if item.get("kind") == "started":
            started = {"agent_path": item.get("agent_path")}
            call = ToolCall(call_id, name, Purpose.BOOKKEEPING, "", started)
        case "Plan":
            return [Said(EventKind.PLAN, text_at(item, "text"))]
        case _:
            return []
    declined = status == "declined"
    return [call, ToolResult(call_id, "" if declined else output, failed, declined)]


def tool_call(item: Json) -> ToolCall:
    name = text_at(item, "name") or "local_shell"
    given = item.get("arguments") or item.get("input") or item.get("action")
    arguments = decoded(given) or {"input": text_at(given)}
    # `exec` runs JavaScript, which names the tools that it calls.
    via = text_at(given) if name == "exec" else f"{text_at(item, 'namespace')}.{name}"
    return TOOLS.call(text_at(item, "call_id"), name, arguments, via=via)


def tool_result(item: Json) -> ToolResult:
    call_id, text = text_at(item, "call_id"), joined_text(item.get("output"))
    if DECLINED.match(text):
        return ToolResult(call_id, "", failed=True, declined=True)
    failed = FAILURE.match(text) is not None
    if header := OUTPUT_HEADER.match(text):
        code = EXIT_CODE.search(header[0])
        text, failed = text[header.end() :], code is not None and int(code[1]) != 0
    elif "metadata" in (result := decoded(text)):
        text = text_at(result, "output")
        failed = is_failure(value_at(result, "metadata", "exit_code"))
    elif answers := object_at(result, "answers"):
        text = "\n".join(f"{topic}{ANSWERED}{_chosen(answer)}" for topic, answer in answers.items())
    return ToolResult(call_id, text, failed)


def _chosen(answer: object) -> str:
    choices = value_at(answer, "answers")
    return ", ".join(map(text_at, choices)) if isinstance(choices, list) else ""


def thread_names(path: Path, thread: str) -> list[tuple[str, str]]:
    """Each name that the index has for it, with the time it was given. The latest is last."""
    # The last place is for rollouts in a folder that is linked into it.
    for folder in (*path.parents[:5], Path(AGENTS["codex"].folder())):
        with suppress(OSError):
            stat = (folder / INDEX).stat()
            if named := _names(folder / INDEX, stat.st_size, stat.st_mtime_ns).get(thread):
                return named
    return []


def has_rollout(path: Path, thread: str) -> bool:
    """Whether the thread's first file is near this one."""
    return _find(path, thread) is not None


def time_of_ordinal(path: Path, base: str, ordinal: int) -> float | None:
    """When the rollout called `base` came to this record. None if that file isn't there."""
    if (other := _find(path, base)) is None:
        return None
    at = 0.0
    with suppress(OSError):  # it is named when its own turn comes
        for number, line in enumerate(read_lines(other, Position())):
            at = parse_time(line.get("timestamp")) or at
            given = line.get("ordinal")
            if (given if isinstance(given, int) else number) >= ordinal:
                return at
        return at + HALF_A_TICK
    return None


def custom_prompts() -> Iterator[Template]:
    """The person's prompt files, from which older versions expand `/prompts:name`."""
    for name, text in command_files(Path(AGENTS["codex"].folder()) / "prompts", ".md"):
        yield Template(f"prompts:{name}", without_front_matter(text))


def surroundings(path: Path) -> str:
    """A mark of the thread's name and its earlier files. Empty for what is no rollout."""
    if not (named := ROLLOUT.fullmatch(path.name)):
        return ""
    names = thread_names(path, named["thread"])
    mark = f":{digest(''.join(names[-1]))[:8]}" if names else ""
    if named["file"]:
        others = _near(path, f"*{named['thread']}*.jsonl*")
        mark += f":{len({other for other in others if other.name < path.name})}"
    return mark


def _find(path: Path, name: str) -> Path | None:
    named = _near(path, f"*{name}*.jsonl*") if re.fullmatch(_ID, name) else ()
    renamed = (other for other in path.parent.glob("*.jsonl*") if not ROLLOUT.fullmatch(other.name))
    return next((p for p in chain(named, renamed) if p != path and _own_id(p) == name), None)


def _own_id(path: Path) -> str:
    """What another rollout's header calls this file."""
    if named := ROLLOUT.fullmatch(path.name):
        return named["file"] or named["thread"]
    with suppress(OSError):
        for header in first_records(path, lines=1):
            thread = text_at(header, "payload", "id")
            base = text_at(header, "payload", "history_base", "thread_id")
            return "" if base == thread else thread
    return ""


def _near(path: Path, pattern: str) -> Iterator[Path]:
    yield from path.parent.glob(pattern)
    if path.parent.name == "archived_sessions":
        live, archived = (path.parent.with_name(name) for name in HISTORY)
    elif len(path.parents) > 3 and all(folder.name.isdigit() for folder in path.parents[:3]):
        live, archived = path.parents[3], path.parents[3].parent / "archived_sessions"
    else:
        return
    yield from live.glob(f"*/*/*/{pattern}")
    yield from archived.glob(pattern)


@lru_cache(maxsize=4)
def _names(index: Path, *_version: int) -> dict[str, list[tuple[str, str]]]:
    names: dict[str, list[tuple[str, str]]] = {}
    for line in read_lines(index, Position()):
        named = text_at(line, "thread_name"), text_at(line, "updated_at")
        names.setdefault(text_at(line, "id"), []).append(named)
    return names
