"""What a Gemini CLI message holds, and whose words they are."""

import re

from ..model import EventKind
from .base import INTERRUPTED, Part, Purpose, Said, ToolResult
from .fields import Json, inside, object_at, objects_at, text_at
from .tools import Toolbox, is_failure, shell_run

TOOLS = Toolbox(
    {
        Purpose.SHELL: "run_shell_command",
        Purpose.EDIT: "edit replace write_file",
        Purpose.ASK: "ask_user",
        Purpose.DELEGATE: "codebase_investigator delegate_to_agent generalist invoke_agent",
        Purpose.EXPLORE: "glob google_web_search grep_search list_directory read_file"
        " read_many_files search_file_content web_fetch",
        Purpose.BOOKKEEPING: "activate_skill complete_task enter_plan_mode exit_plan_mode"
        " save_memory update_topic write_todos",
    }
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


def words(message: Json) -> str:
    """`displayContent` is a prompt as typed, before files and commands were expanded into it."""
    content = message.get("displayContent") or message.get("content") or message.get("parts")
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    texts = (text_at(b) or text_at(b, "text") for b in blocks if not object_at(b).get("thought"))
    return "\n".join(filter(None, texts))


def acknowledges_summary(message: Json) -> bool:
    return message.get("type") == "gemini" and words(message) == ACKNOWLEDGEMENT


def said_parts(message: Json, in_subagent: bool) -> list[Part]:
    if not (text := words(message)):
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


def tool_parts(call: Json) -> list[Part]:
    """Nothing until the call has ended."""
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
