"""What ties facts to a repository: links to the code that they name, and confirmations."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import StrEnum

from ..model import Fact, Support
from .database import Store, Values
from .facts import select_facts
from .file_lines import RULES_FILE
from .view import View


class Target(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    SYMBOL = "symbol"
    PACKAGE = "package"
    SCRIPT = "script"


PATHS = (Target.FILE, Target.FOLDER)
COLUMNS = "fact_id, kind, name, path, line, renamed, seen_in, gone_at"
NEVER_SEEN = "never"  # in place of a commit
IS_LIVE = "status IN ('current', 'proposed')"
LINKABLE = f"FROM facts WHERE project_id = ? AND scope = 'project' AND {IS_LIVE}"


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
    def was_never_seen(self) -> bool:
        return self.seen_in == NEVER_SEEN

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def _links(store: Store, table: str, condition: str, values: Values = ()) -> list[Link]:
    query = f"SELECT {COLUMNS} FROM {table} WHERE {condition} ORDER BY fact_id, kind, name"
    rows = store.tuples(query, values)
    return [
        Link(fact_id, Target(kind), name, path, line, bool(renamed), seen_in, gone_at)
        for fact_id, kind, name, path, line, renamed, seen_in, gone_at in rows
    ]


def links_of(store: Store, fact_id: int) -> list[Link]:
    return _links(store, "link_view", "fact_id = ?", (fact_id,))


def live_links(store: Store, view: View) -> list[Link]:
    """Returns the links of facts that are in force or proposed."""
    live = f"SELECT id FROM facts f WHERE {view.sessions('f')} AND {IS_LIVE} AND {store.shown('f')}"
    return _links(store, "link_view", f"fact_id IN ({live})")


def stored_links(store: Store, project_id: int) -> list[Link]:
    """Returns the links of `linkable_facts`, also those that an edit has dropped."""
    return _links(store, "code_links", f"fact_id IN (SELECT id {LINKABLE})", (project_id,))


def replace_links(store: Store, removed: Iterable[Link], added: Iterable[Link]) -> None:
    store.db.executemany(
        "DELETE FROM code_links WHERE fact_id = ? AND kind = ? AND name = ?",
        [(link.fact_id, link.kind, link.name) for link in removed],
    )
    query = f"REPLACE INTO code_links ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    store.db.executemany(query, map(astuple, added))


def linkable_facts(store: Store, project_id: int) -> list[tuple[int, str, str]]:
    """Returns the id, text and JSON paths of the project's facts in force or proposed."""
    return store.tuples(f"SELECT id, text, paths {LINKABLE}", (project_id,))


def lines_of_files(store: Store, project_id: int) -> list[tuple[int, str, str, str]]:
    """Returns the id, text, context and paths of the `linkable_facts` that a file's line gave."""
    query = f"""SELECT id, text, context, paths {LINKABLE} AND (listed OR EXISTS (
        SELECT 1 FROM receipts WHERE fact_id = facts.id AND speaker = ?))"""
    return store.tuples(query, (project_id, RULES_FILE))


def linked_facts(store: Store, project_id: int) -> list[Fact]:
    """Returns the project's facts in force that name something in it, and stale listed ones."""
    condition = """project_id = ? AND scope = 'project' AND (
        status IN ('current', 'disputed') AND id IN (SELECT fact_id FROM link_view)
        OR status = 'proposed' AND listed AND id IN (SELECT fact_id FROM link_view WHERE flagged)
    ) ORDER BY id"""
    return select_facts(store, condition, (project_id,))


def facts_with_text_or_glob(store: Store, view: View, text: str) -> list[tuple[int, str, str]]:
    """Returns rows like `linkable_facts`, of facts that hold the text or any pattern of paths."""
    query = f"""SELECT id, text, paths FROM facts f WHERE {view.facts("f")} AND {IS_LIVE}
        AND {store.shown("f")} AND (instr(paths, '*') OR instr(lower(text), lower(?)))"""
    return store.tuples(query, (text,))


def fact_states(store: Store, project_id: int) -> list[tuple[int, str, str, str, bool]]:
    """Returns each fact's id, text, status and scope, and whether the repository confirms it."""
    return store.tuples(
        f"""SELECT id, text, status, scope, id IN (SELECT fact_id FROM confirmations)
        FROM facts f WHERE {View(project_id).facts("f")} AND NOT listed"""
    )


def confirmation_times(store: Store, project_id: int) -> dict[int, float]:
    query = "SELECT fact_id, at FROM confirmations JOIN facts ON id = fact_id WHERE project_id = ?"
    return dict(store.tuples(query, (project_id,)))


def is_confirmed(store: Store, fact_id: int) -> bool:
    return store.exists("SELECT 1 FROM confirmations WHERE fact_id = ?", (fact_id,))


def save_confirmation(store: Store, support: Support, at: float) -> None:
    """Stores where the repository confirms a fact. It writes only if that has changed."""
    row = (*astuple(support), at)
    if store.tuples("SELECT * FROM confirmations WHERE fact_id = ?", (support.fact_id,)) != [row]:
        store.execute("REPLACE INTO confirmations VALUES (?, ?, ?, ?, ?)", row)


def remove_confirmation(store: Store, fact_id: int) -> None:
    store.execute("DELETE FROM confirmations WHERE fact_id = ?", (fact_id,))
