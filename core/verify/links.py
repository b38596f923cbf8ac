"""A link, and reading them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..store.database import Store


class Target(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    SYMBOL = "symbol"
    PACKAGE = "package"
    SCRIPT = "script"


PATHS = (Target.FILE, Target.FOLDER)
COLUMNS = "fact_id, kind, name, path, line, renamed, seen_in, gone_at"


@dataclass(frozen=True)
class Link:
    fact_id: int
    kind: Target
    name: str  # as the fact has it
    path: str  # where it is, or was last; for a package or a script, its manifest
    line: int | None
    renamed: bool
    seen_in: str
    gone_at: float | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def select_links(
    store: Store, condition: str, values: Sequence[object] = (), table: str = "link_view"
) -> list[Link]:
    query = f"SELECT {COLUMNS} FROM {table} WHERE {condition} ORDER BY fact_id, kind, name"
    return [
        Link(fact_id, Target(kind), name, path, line, bool(renamed), seen_in, gone_at)
        for fact_id, kind, name, path, line, renamed, seen_in, gone_at in store.tuples(
            query, values
        )
    ]


def links_of(store: Store, fact_id: int) -> list[Link]:
    return select_links(store, "fact_id = ?", (fact_id,))
