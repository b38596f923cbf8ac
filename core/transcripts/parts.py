"""What readers build their records from: tool calls and their results, and keys."""

import json
import re
import shlex

from ..model import EventKind
from .base import Part, Purpose, Said, ToolCall, ToolResult
from .fields import Json, digest, text_at

HALF_A_TICK = 0.0005  # agents give times in milliseconds
INTERRUPTED = Said(EventKind.NOTICE, "Interrupted")
# Each agent joins a server's name to its tool's in its own way.
OUR_TOOL = re.compile(r"^mcp__.*memtui|memtui[-_./]+memory_")
PATCHED_FILE = re.compile(
    r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE
)
TARGETS = (
    *("command", "cmd", "file_path", "filePath", "notebook_path", "path"),
    *("plan", "summary", "url", "pattern", "description"),
)
SHELL_FLAGS = ("-c", "-lc", "-Command", "/c")


class Toolbox:
    """An agent's tools by purpose, each given as names with spaces between them."""

    def __init__(self, **names: str) -> None:
        self._purposes = {
            name.lower(): Purpose[purpose.upper()]
            for purpose, listed in names.items()
            for name in listed.split()
        }

    def call(self, call_id: str, name: str, arguments: Json, *, via: str = "") -> ToolCall:
        """Describes a call. `via` is whatever shows its MCP server, if its name doesn't."""
        purpose = self._purposes.get(name.lower(), Purpose.OTHER)
        if OUR_TOOL.search(name) or OUR_TOOL.search(via):
            purpose = Purpose.MEMTUI
        target = next(filter(None, (text_at(arguments, key) for key in TARGETS)), "")
        if purpose is Purpose.SHELL:
            target = command_line(arguments.get("command")) or target
            purpose = Purpose.EDIT if target.startswith("apply_patch") else purpose
            patch = target
        else:
            patch = text_at(arguments, "input") or text_at(arguments, "patchText")
        if purpose is Purpose.EDIT:
            target = "\n".join(PATCHED_FILE.findall(patch)) or target
        return ToolCall(call_id, name, purpose, target, arguments)


def command_line(command: object) -> str:
    """A command as it would be typed, without the shell that was started to run it."""
    if not isinstance(command, list):
        return text_at(command)
    words = [text_at(word) for word in command]
    if len(words) >= 3 and words[-2] in SHELL_FLAGS and re.search(r"(sh|shell|cmd)\b", words[0]):
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def shell_call(call_id: str, name: str, command: str) -> ToolCall:
    return ToolCall(call_id, name, Purpose.SHELL, command, {"command": command})


def shell_run(call_id: str, name: str, command: str, output: str, failed: bool) -> list[Part]:
    """The call and the result, for a record that holds both a command and how it went."""
    return [shell_call(call_id, name, command), ToolResult(call_id, output, failed)]


def is_failure(exit_code: object) -> bool:
    if isinstance(exit_code, str):
        return re.fullmatch(r"-?[1-9][0-9]*", exit_code) is not None
    return isinstance(exit_code, int | float) and exit_code != 0


def opening_digest(text: str) -> str:
    """A digest that is the same for a prompt and for a title that was cut from it."""
    return digest(" ".join(text[:200].split())[:30])


def record_key(record: Json, source_id: str | None, session: str) -> str:
    if not source_id:
        return f"{session}:{digest(json.dumps(record, sort_keys=True))}"
    # Only a real UUID is sure to mean the same record in another session.
    return source_id if len(source_id) >= 32 else f"{session}:{source_id}"


def inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
