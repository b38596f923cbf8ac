"""What a Codex message or tool call holds, and whose words they are."""

import re

from ...model import ANSWERED, EventKind
from ..base import Part, Purpose, Said, ToolCall, ToolResult
from ..fields import Json, decoded, joined_text, object_at, text_at, value_at
from ..parts import Toolbox, command_line, is_failure, shell_call

TOOLS = Toolbox(
    shell="container.exec exec_command local_shell shell shell_command",
    edit="apply_patch",
    ask="request_user_input",
    delegate="wait_agent",
    explore="grep_files list_dir read_file view_image",
    bookkeeping="close_agent followup_task list_agents send_input send_message"
    " spawn_agent update_plan",
)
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
            call = shell_call(call_id, name, command_line(item.get("command")))
        case "FileChange":
            changes = object_at(item, "changes")
            files = "\n".join(text_at(how, "move_path") or file for file, how in changes.items())
            kinds = {file: text_at(how, "type") for file, how in changes.items()}
            call = ToolCall(call_id, name, Purpose.EDIT, files, kinds, changes)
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
