"""Every agent's reader, found by its row, and which one a file needs."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from ..agents import AGENTS
from .base import Reader
from .fields import Json
from .jsonl import first_records
from .sqlite import TABLES, is_database, read_only, table_names

READERS: dict[str, Reader] = {
    name: import_module(f".{agent.reader}", __package__).READER
    for name, agent in AGENTS.items()
    if agent.reader
}


def reader_for(path: Path) -> Reader | None:
    """The reader that recognises the file's content, whatever its name."""
    for record in _head(path):
        for reader in READERS.values():
            if reader.recognises(record):
                return reader
    return None


def _head(path: Path) -> Iterable[Json]:
    if not is_database(path):
        return first_records(path)
    with read_only(path) as db:
        return [{TABLES: dict.fromkeys(table_names(db))}]
