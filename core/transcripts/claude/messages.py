"""What a Claude Code message holds, and whose words they are."""

import re

from ...model import ANSWERED, EventKind
from ..base import INTERRUPTED, Part, Purpose, Said, ToolCall, ToolResult
from ..fields import Json, inside, object_at, objects_at, text_at
from ..spans import without_program_blocks
from ..tools import Toolbox

TOOLS = Toolbox(
    {
        Purpose.SHELL: "Bash PowerShell",
        Purpose.EDIT: "Edit MultiEdit NotebookEdit Write",
        Purpose.PLAN: "ExitPlanMode exit_plan_mode",
        Purpose.DELEGATE: "Agent Task",
        Purpose.ASK: "AskUserQuestion",
        Purpose.EXPLORE: "Glob Grep LS LSP NotebookRead Read WebFetch WebSearch",
        Purpose.BOOKKEEPING: "EnterPlanMode KillShell Skill TaskCreate TaskGet TaskList TaskStop"
        " TaskUpdate TodoRead TodoWrite ToolSearch",
    }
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


def is_from_person(record: Json) -> bool:
    sender = text_at(record, "origin", "kind")
    return (
        not record.get("isMeta")
        and sender in ("", "human", "cli")
        and record.get("promptSource") != "system"
    )


def user_parts(record: Json, in_subagent: bool) -> list[Part]:
    content = _content(record)
    results = [block for block in objects_at(content) if block.get("type") == "tool_result"]
    if results:
        return [_result(block, record) for block in results]
    if record.get("isCompactSummary") or _text(content).startswith(SUMMARY_START):
        return [Said(EventKind.SUMMARY, _text(content))]
    return prompt_parts(content, in_subagent) if is_from_person(record) else []


def prompt_parts(content: object, in_subagent: bool) -> list[Part]:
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
        command = inside("bash-input", text)
        return [ToolCall(SHELL_ESCAPE, "Bash", Purpose.SHELL, command, {"command": command})]
    if start.startswith(("<bash-stdout>", "<bash-stderr>")):
        output = f"{inside('bash-stdout', text)}\n{inside('bash-stderr', text)}"
        return [ToolResult(SHELL_ESCAPE, output, failed=False)]
    if start.startswith("[Request interrupted by user"):
        return [INTERRUPTED]
    if not text and any(block.get("type") == "image" for block in objects_at(content)):
        return [Said(EventKind.NOTICE, "Pasted an image")]
    text = TYPED_NEWLINE.sub("\n", text)
    return [Said(kind, text)] if text else []


def assistant_parts(record: Json) -> list[Part]:
    content = _content(record)
    text = _text(content)
    parts: list[Part] = []
    if text and text not in ("No response requested.", "(no content)"):
        kind = EventKind.ERROR if record.get("isApiErrorMessage") else EventKind.REPLY
        parts.append(Said(kind, text))
    return parts + [
        _call(block) for block in objects_at(content) if block.get("type") == "tool_use"
    ]


def _call(block: Json) -> ToolCall:
    return TOOLS.call(text_at(block, "id"), text_at(block, "name"), object_at(block, "input"))


def _result(block: Json, record: Json) -> ToolResult:
    call_id, text = text_at(block, "tool_use_id"), _text(block.get("content"))
    failed = block.get("is_error") is True
    if failed and text.startswith(DECLINED):
        return ToolResult(call_id, text.partition("the user said:")[2], failed, declined=True)
    details = record.get("toolUseResult")
    if isinstance(details, dict) and isinstance(answers := details.get("answers"), dict):
        text = "\n".join(f"{question}{ANSWERED}{answer}" for question, answer in answers.items())
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return ToolResult(call_id, text, failed)


def _content(record: Json) -> object:
    message = record.get("message")
    return message.get("content") if isinstance(message, dict) else None


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    texts = (text_at(block, "text") for block in objects_at(content) if block.get("type") == "text")
    return "\n\n".join(without_program_blocks([*filter(None, texts)]))
