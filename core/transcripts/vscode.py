"""Reads VS Code Copilot's transcripts: Copilot CLI's records, with other tools and folders."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from ..model import EventKind
from ..text.display import printable
from .base import Part, Position, Purpose, Reader, Record, Said, ToolCall
from .copilot import CopilotReader, is_from_vscode
from .fields import Json, digest, keep_recent, objects_at, text_at
from .jsonl import read_json
from .parts import Toolbox

TOOLS = Toolbox(
    shell="run_in_terminal",
    test="runTests",
    edit="apply_patch create_file edit_notebook_file insert_edit_into_file"
    " multi_replace_string_in_file replace_string_in_file",
    ask="ask_questions vscode_askQuestions",
    delegate="runSubagent search_subagent",
    explore="fetch_webpage file_search get_changed_files get_errors github_repo"
    " grep_search list_code_usages list_dir read_file semantic_search view_image",
    bookkeeping="create_directory manage_todo_list memory tool_search",
)
TERMINAL_NOTICE = re.compile(r"\[Terminal \S+ notification: [^\n]{0,300}")  # its output follows
FOLDER_URI = re.compile(r"(?:file://|vscode-remote://[^/]*)(?:/(?=[A-Za-z](?::|%3A)))?(.+)")


class VsCodeReader(Reader):
    host = "vscode"

    def recognises(self, record: Json) -> bool:
        return is_from_vscode(record)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        folder = _workspace_folder(path)
        for record in CopilotReader().read(path, position):
            origin = replace(record.origin, folder=record.origin.folder or folder)
            parts = [_by_whom(_with_own_tools(part), position.reader) for part in record.parts]
            yield replace(record, origin=origin, parts=parts)


READER = VsCodeReader()


def _by_whom(part: Part, state: Json) -> Part:
    """Tells a prompt from what the editor and its agent write, unmarked, in the user's role."""
    if isinstance(part, ToolCall) and part.purpose is Purpose.DELEGATE:
        for name in ("prompt", "query"):
            keep_recent(state, "tasks", digest(text_at(part.input, name).strip())[:12], 20)
    elif isinstance(part, Said) and part.kind is EventKind.PROMPT:
        if notice := TERMINAL_NOTICE.match(part.text):
            return Said(EventKind.NOTICE, notice[0])
        if digest(part.text.strip())[:12] in state.get("tasks", []):
            return Said(EventKind.TASK, part.text)
    return part


def _with_own_tools(part: Part) -> Part:
    if not isinstance(part, ToolCall):
        return part
    call = TOOLS.call(part.call_id, part.name, part.input)
    files = (text_at(edit, "filePath") for edit in objects_at(part.input, "replacements"))
    return replace(call, target=call.target or "\n".join(dict.fromkeys(files)))


def _workspace_folder(path: Path) -> str:
    """The folder of the window that the session ran in."""
    window = read_json(path.parent.parent.parent / "workspace.json")
    found = FOLDER_URI.fullmatch(text_at(window, "folder"))
    return printable(unquote(found[1])) if found else ""
