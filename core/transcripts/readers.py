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
    head: Iterable[Json] = first_records(path)
    if is_database(path):
        with read_only(path) as db:
            head = [{TABLES: dict.fromkeys(table_names(db))}]
    for record in head:
        for reader in READERS.values():
            if reader.recognises(record):
                return reader
    return None
