"""Looks up definitions by name. It can be imported without tree-sitter."""

import re
import sqlite3
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..store.database import Store
from ..store.projects import is_excluded
from ..text.display import printable
from .database import map_path, reading

GRAMMARS = ("python", "javascript", "typescript", "go", "rust")
EXTRA = ("tree_sitter", *(f"tree_sitter_{name}" for name in GRAMMARS))
LOCATED = re.compile(r"([^:]+\.\w+)::?([^:].*)")
DEFINITIONS = """SELECT name, kind, path, line, end_line, owner, signature, doc, bases, returns,
    file_id, number, inside FROM definitions JOIN files ON id = file_id"""


class Definition(NamedTuple):
    name: str
    kind: str  # function, method, class, struct, constant and so on
    path: str  # from the root, with forward slashes
    line: int
    end_line: int
    owner: str  # a method's class or type
    signature: str
    doc: str
    bases: str  # what it extends or implements, with spaces between
    returns: str
    file_id: int
    number: int  # within its file
    inside: int  # the number of the definition around it, or -1

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def has_extra() -> bool:
    return all(map(find_spec, EXTRA))


def has_map(store: Store, project_id: int) -> bool:
    return map_path(store, project_id).exists()


def split_name(name: str) -> tuple[str, str]:
    """Splits `Cart.total()` or `Cart::total` into ("Cart", "total")."""
    before, _, last = name.strip().removesuffix("()").replace("::", ".").rpartition(".")
    return before.rpartition(".")[2], last


def definitions_named(store: Store, project_id: int, name: str) -> list[Definition] | None:
    """Finds `total`, `Cart.total` or `cart.total`. None if there is no map to ask."""
    with reading(map_path(store, project_id)) as db:
        # The root is written last, so a first index that was cut short proves nothing gone.
        if db is None or not db.execute("SELECT 1 FROM about").fetchone():
            return None
        return named(db, name)


def named(db: sqlite3.Connection, name: str) -> list[Definition]:
    """Finds the definitions of a name, which may be given with its file: `web/util.ts:format`."""
    place, name = "", printable(name)
    if located := LOCATED.fullmatch(name):
        place, name = "/" + located[1].replace("\\", "/").removeprefix("./"), located[2]
    qualifier, last = split_name(name)
    found = select(db, "name = ? AND kind != 'impl' ORDER BY path, line", last)
    return [d for d in found if _is_within(d, qualifier) and f"/{d.path}".endswith(place)]


def select(db: sqlite3.Connection, condition: str, *values: object) -> list[Definition]:
    return [*map(Definition._make, db.execute(f"{DEFINITIONS} WHERE {condition}", values))]


def refresh(store: Store, project_id: int, root: str | Path) -> None:
    """Brings a map up to date. Without a map, the extra or the folder, it does nothing."""
    can_run = has_map(store, project_id) and has_extra() and Path(root).is_dir()
    if can_run and not is_excluded(store, str(root)):
        from .index import update

        update(store, project_id, Path(root))


def _is_within(definition: Definition, qualifier: str) -> bool:
    """Whether the qualifier is its class, its module or its package."""
    path = Path(definition.path)
    return not qualifier or qualifier in (definition.owner, path.stem, path.parent.name)
