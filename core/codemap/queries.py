"""What `memtui code` does: makes or drops a map, and finds definitions and callers in it."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..errors import NotFoundError, RefusedError
from ..repo.folders import normalise
from ..repo.git_files import checkout_of, find_repository
from ..store.database import Store
from ..store.projects import ensure_project, find_project, require_included
from ..text.display import plural, printable
from .database import drop_map, map_path, reading
from .index import Progress, Update, update
from .lookup import Definition, has_extra, has_map, named, select
from .names import VALUES, Resolver

TOP_LEVEL = "(top level)"
MOST_WORDS = 20
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
NO_EXTRA = "The code map needs tree-sitter. Install memtui with its extra, as 'memtui[code]'."
NO_MAP = "This project has no code map. `memtui code index` makes one."


class CallSite(NamedTuple):
    caller: Definition | None
    path: str
    line: int
    targets: list[Definition]  # several, when the code doesn't say which
    by_name: bool  # the object's type is unknown, so it may be a library's

    @property
    def name(self) -> str:
        return self.caller.name if self.caller else TOP_LEVEL

    @property
    def full_name(self) -> str:
        return self.caller.full_name if self.caller else TOP_LEVEL


@dataclass(frozen=True)
class Callers:
    definitions: list[Definition]
    sites: list[CallSite]
    unsure: int  # calls of that name that may mean something else

    @property
    def caveat(self) -> str:
        return f"Left out: {plural(self.unsure, 'call')} of that name that may mean something else."

    def meaning(self, site: CallSite, lead: str) -> str:
        """Which of the definitions a call means, if there are several, and whether that is sure."""
        guess = " (a guess, from the name alone)" if site.by_name else ""
        if len(self.definitions) == 1:
            return guess
        target, *others = site.targets
        which = f"one of {len(site.targets)}" if others else f"{target.full_name} in {target.path}"
        return lead + which + guess


@dataclass(frozen=True)
class State:
    root: str
    files: int
    languages: dict[str, int]
    definitions: int
    imports: int
    calls: int
    partial: int
    skipped: dict[str, int]


def index(store: Store, folder: str, progress: Progress = lambda *_: None) -> Update:
    _require_readable(store, folder)
    root = _root_of(folder)
    if root in (Path.home().resolve(), Path(root.anchor)):
        raise RefusedError(f"{root} is no project. Run this in one, or name it with --project.")
    project = find_project(store, folder) or ensure_project(store, folder)
    return update(store, project.id, root, progress)


@contextmanager
def current_map(store: Store, folder: str, refresh: bool = True) -> Iterator[sqlite3.Connection]:
    """Yields the folder's map, once it has caught up with the files."""
    _require_readable(store, folder)
    project = find_project(store, folder)
    if project is None or not has_map(store, project.id):
        raise NotFoundError(NO_MAP)
    if refresh:
        update(store, project.id, _root_of(folder))
    with reading(map_path(store, project.id)) as db:
        if db is None:
            raise NotFoundError(NO_MAP)
        yield db


def drop(store: Store, folder: str) -> bool:
    project = find_project(store, folder)
    return project is not None and drop_map(store, project.id)


def find(db: sqlite3.Connection, text: str) -> list[Definition]:
    """Finds definitions whose name or owner holds every word, whatever its case or underscores."""
    text = printable(text).strip().removesuffix("()")
    if not (words := [word.lower() for word in WORD.findall(text)][:MOST_WORDS]):
        raise RefusedError("Give a part of a name, such as `cart total`.")
    held = "instr(replace(lower(owner || name), '_', ''), ?)"
    if not text.isascii():  # SQLite's own knows only ASCII
        db.create_function("lower", 1, str.lower)
    rows = select(db, " AND ".join(["kind != 'impl'", *[held] * len(words)]), *words)
    exact, joined = named(db, text), "".join(words)

    def rank(found: Definition) -> tuple[object, ...]:
        own = [word.lower() for word in WORD.findall(found.name)]
        return (
            "".join(own) != joined,
            -sum(word in own for word in words),
            -sum(word in "".join(own) for word in words),
            *(found.kind in VALUES, "test" in found.path, len(found.name), found.path, found.line),
        )

    # A class's name alone doesn't bring all its methods.
    rest = (d for d in rows if any(word in d.name.lower().replace("_", "") for word in words))
    return [*dict.fromkeys([*exact, *sorted(rest, key=rank)])]


def callers(db: sqlite3.Connection, name: str) -> Callers:
    """Finds the calls of a name. One is listed only if all that it may mean goes by that name."""
    if not (wanted := named(db, name)):
        raise NotFoundError(f"The code map has no definition of {printable(name)}.")
    keys = {(d.file_id, d.owner, d.name) for d in wanted}
    resolver, sites, unsure = Resolver(db), [], 0
    for spelling in _spellings(db, wanted[0].name):
        for site in call_sites(db, resolver, spelling):
            fits = [(d.file_id, d.owner, d.name) in keys for d in site.targets]
            if fits and all(fits):
                sites.append(site)
            elif spelling == wanted[0].name and (any(fits) or not fits):
                unsure += 1
    once = {(site.path, site.line, site.name): site for site in sites}
    return Callers(wanted, [once[key] for key in sorted(once)], unsure)


def call_sites(
    db: sqlite3.Connection, resolver: Resolver, name: str | None = None
) -> Iterator[CallSite]:
    """Yields the calls of one name, or of all, with what each may mean."""
    query = "SELECT file_id, name, sites FROM calls"
    rows = db.execute(query) if name is None else db.execute(f"{query} WHERE name = ?", (name,))
    for file_id, called, sites in rows:
        definitions, path = resolver.file(file_id).definitions, resolver.modules.paths[file_id]
        for receiver, caller, line in json.loads(sites):
            meant = resolver.targets(file_id, caller, receiver, called)
            yield CallSite(definitions[caller] if caller >= 0 else None, path, line, *meant)


def state(db: sqlite3.Connection) -> State:
    """Counts what a map holds."""
    root, passed_over = db.execute("SELECT * FROM about").fetchone() or ("", "{}")
    files = db.execute("SELECT language, flaw FROM files").fetchall()
    languages = Counter(language for language, flaw in files if flaw in ("", "partial"))
    skipped = Counter(flaw for _, flaw in files if flaw) + Counter(json.loads(passed_over))
    definitions, imports, calls = db.execute(
        """SELECT (SELECT count(*) FROM definitions WHERE kind != 'impl'),
            (SELECT count(*) FROM imports WHERE module != ''),
            (SELECT coalesce(sum(count), 0) FROM calls)"""
    ).fetchone()
    partial = skipped.pop("partial", 0)
    return State(
        root,
        languages.total(),
        dict(languages.most_common()),
        definitions,
        imports,
        calls,
        partial,
        dict(sorted(skipped.items())),
    )


def _spellings(db: sqlite3.Connection, name: str) -> set[str]:
    """The name, and every other that it is imported or exported under."""
    renamed = db.execute("SELECT DISTINCT name, alias FROM imports WHERE alias != name").fetchall()
    names = {name}
    while more := {alias for old, alias in renamed if (old or "default") in names} - names:
        names |= more
    return names


def _root_of(folder: str) -> Path:
    """The top of the working tree around a folder, so that a worktree is mapped as it stands."""
    folder = normalise(folder)
    root = Path(checkout_of(folder) if find_repository(folder) else folder)
    if not root.is_dir():
        raise NotFoundError(f"There is no folder {root} to read code from.")
    return root


def _require_readable(store: Store, folder: str) -> None:
    if not has_extra():
        raise RefusedError(NO_EXTRA)
    require_included(store, folder)
