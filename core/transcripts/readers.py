"""The readers that exist, and which one a file needs."""

from collections.abc import Iterable
from pathlib import Path

from ..text.display import printable
from .base import Reader
from .claude.reader import ClaudeReader
from .codex.reader import CodexReader
from .copilot import CopilotReader
from .fields import Json
from .gemini import GeminiReader
from .jsonl import first_records
from .labels import LABELS, agent_label
from .opencode.reader import OpenCodeReader
from .sqlite import TABLES, is_database, read_only, table_names
from .vscode import VsCodeReader

# VS Code's comes before Copilot CLI's, which would take its records too.
_ALL = (
    *(ClaudeReader(), CodexReader(), GeminiReader()),
    *(VsCodeReader(), CopilotReader(), OpenCodeReader()),
)
READERS: dict[str, Reader] = {reader.host: reader for reader in _ALL}


def reader_for(path: Path) -> Reader | None:
    """Told by content, never by name."""
    for record in _head(path):
        for reader in READERS.values():
            if reader.recognises([record]):
                return reader
    return None


def _head(path: Path) -> Iterable[Json]:
    if not is_database(path):
        return first_records(path)
    with read_only(path) as db:
        return [{TABLES: dict.fromkeys(table_names(db))}]


def agent_named(name: str) -> str:
    """The host for what a person may call it: `claude`, `claude-code` or `Claude Code`."""
    wanted = printable(name).strip().lower().replace("-", " ")
    return next((host for host in LABELS if agent_label(host).lower() == wanted), wanted)
