"""The readers that exist, and which one a file needs."""

from pathlib import Path

from ..text import printable
from .base import Reader
from .claude import ClaudeReader
from .jsonl import first_records

READERS: dict[str, Reader] = {reader.host: reader for reader in (ClaudeReader(),)}


def reader_for(path: Path) -> Reader | None:
    """Told by content, never by name."""
    head = first_records(path)
    return next((reader for reader in READERS.values() if reader.recognises(head)), None)


def agent_label(host: str) -> str:
    return READERS[host].label if host in READERS else host.capitalize()


def agent_named(name: str) -> str:
    """The host for what a person may call it: `claude`, `claude-code` or `Claude Code`."""
    wanted = printable(name).strip().lower().replace("-", " ")
    return next((host for host in READERS if agent_label(host).lower() == wanted), wanted)
