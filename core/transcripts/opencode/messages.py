"""What an OpenCode message holds, in either major version, and whose words they are.

Version 1 keeps a message's parts in rows of their own; here they are its `content`, as in 2.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...clock import parse_time
from ...model import EventKind
from ...text.display import printable
from ..base import INTERRUPTED, Origin, Part, Purpose, Record, Said, ToolResult
from ..fields import (
    Json,
    decoded,
    digest,
    inside,
    joined_text,
    object_at,
    objects_at,
    text_at,
    unquoted,
    value_at,
)
from ..tools import Toolbox, is_failure, shell_run

TOOLS = Toolbox(
    {
        Purpose.SHELL: "bash shell",
        Purpose.EDIT: "apply_patch edit multiedit patch write",
        Purpose.ASK: "question",
        Purpose.DELEGATE: "subagent task",
        Purpose.EXPLORE: "codesearch glob grep list lsp read webfetch websearch",
        Purpose.BOOKKEEPING: "plan_enter plan_exit skill todoread todowrite",
    }
)
INIT = ("Please analyze this codebase and create an AGENTS.md", "Create or update `AGENTS.md`")
# Version 1 puts a skill's text before this, and what the person typed after its name below.
SKILL_END = re.compile(
    r"\n\nBase directory for this skill: .*[/\\]([^/\\\n]*)\nRelative paths in this skill .*"
)
UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
DECLINED = ("The user rejected permission", "The user dismissed this question")
WRAPPING = re.compile(r"\A<subagent [^>\n]*>\n|\n</subagent>\Z|(?<!\n)\n++Exited with code -?\d+\Z")


def session_origin(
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


def is_finished(kind: str, message: Json) -> bool:
    match kind:
        case "user":  # version 1 writes the message first and its parts afterwards
            return bool(_words(message))
        case "assistant" | "shell":
            return bool(value_at(message, "time", "completed") or message.get("error"))
    return message.get("status") not in ("queued", "running")


def message_record(origin: Origin, message_id: str, at: float, kind: str, message: Json) -> Record:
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


def title_record(origin: Origin, title: str, first_asked: float) -> Iterator[Record]:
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
