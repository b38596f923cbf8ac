"""What is known about a file, a folder, a symbol, a package or a script."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..codemap.lookup import Definition, definitions_named, split_name
from ..errors import LockedStoreError, RefusedError
from ..model import Fact, Session, Status
from ..repo.folders import is_foreign
from ..repo.git_files import checkout_of
from ..repo.tree import leads_into, leads_to
from ..search.files import sessions_editing
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.links import PATHS, Link, Target, facts_with_text_or_glob, live_links
from ..store.projects import checkout_root, get_project, list_projects
from ..store.sessions import get_session
from ..store.view import View
from ..text.display import printable

LONGEST_NAME = 500
MOST_FACTS = 200
MOST_SESSIONS = 5
MOST_EDITS_READ = 500
NAMED, INSIDE, AROUND, MENTIONED = range(4)  # how nearly a fact concerns it


@dataclass(frozen=True)
class Related:
    fact: Fact
    link: Link | None  # None: only its words, or a pattern of paths, tie it to the name


@dataclass(frozen=True)
class About:
    name: str
    facts: list[Related]  # the nearest first
    definitions: list[Definition]
    sessions: list[Session]  # that edited it, the latest first


def update_links(store: Store, view: View) -> bool:
    """Links what was remembered or moved since the worker looked. Returns whether any was."""
    from .locate import relink  # slow to import, and listing needs none of it

    project = get_project(store, view.project_id) if view.project_id else None
    with suppress(LockedStoreError):  # the links as they stand still answer
        if project and (root := checkout_root(store, project)):
            return relink(store, project.id, root, routine=True)
    return False


def from_root(name: str, folder: str) -> str:
    """Returns a path that was given whole, or from the working folder, from its checkout's root."""
    if is_foreign(folder) or not (os.path.isabs(name) or os.path.lexists(Path(folder, name))):
        return name
    path, root = os.path.abspath(Path(folder, name)), os.path.realpath(checkout_of(folder))
    real = Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else name


def about(store: Store, view: View, name: str) -> About:
    """Returns the facts in force or proposed, definitions and sessions that concern a name."""
    name = _tidy(store, name)
    definitions = (view.project_id and definitions_named(store, view.project_id, name)) or []
    links = live_links(store, view)
    files = {definition.path for definition in definitions}
    files |= {k.path for k in links if k.kind in (*PATHS, Target.SYMBOL) and _is_named(k, name)}
    files |= {name} if "/" in name else set()
    near: dict[int, tuple[int, Link | None]] = {}
    for link in links:
        nearness = _nearness(link, name, files)
        if nearness is not None and nearness < near.get(link.fact_id, (MENTIONED,))[0]:
            near[link.fact_id] = (nearness, link)
    covering, mentioning = _unlinked(store, view, name, files)
    near = dict.fromkeys(mentioning, (MENTIONED, None)) | near
    for fact_id in covering:
        near.setdefault(fact_id, (AROUND, None))
    nearest = sorted(near, key=lambda fact_id: (near[fact_id][0], -fact_id))[:MOST_FACTS]
    facts = [
        fact for fact in facts_by_id(store, nearest) if _applies(fact, *near[fact.id], covering)
    ]
    facts.sort(key=lambda f: (f.status is Status.PROPOSED, near[f.id][0], not f.pinned))
    related = [Related(fact, near[fact.id][1]) for fact in facts]
    return About(name, related, definitions, _sessions(store, view, name, files))


def overview(store: Store, view: View, part: str = "") -> list[Related]:
    """Returns each fact with a link that holds `part`: first those that name what is gone."""
    links = [k for k in live_links(store, view) if part.lower() in f"{k.name} {k.path}".lower()]
    links.sort(key=lambda link: (not link.gone_at, not link.renamed, link.path))
    first: dict[int, Link] = {}
    for link in links:
        first.setdefault(link.fact_id, link)
    facts = facts_by_id(store, [*first][:MOST_FACTS])
    return [Related(fact, first[fact.id]) for fact in facts]


def _tidy(store: Store, given: str) -> str:
    name = printable(given).strip().strip("`").replace("\\", "/").removesuffix("()")
    if len(name) > LONGEST_NAME:
        raise RefusedError(f"A path or a name has {LONGEST_NAME} characters at most.")
    if re.match(r"/|[A-Za-z]:/", name):
        roots = (f"{project.path}/".replace("\\", "/") for project in list_projects(store))
        name = min((name.removeprefix(root) for root in roots), key=len, default=name)
    name = re.sub(r"(?::\d+)+$", "", name.removeprefix("./"))
    if not re.search(r"\w", name):
        raise RefusedError("Name a file, a folder, a symbol, a package or a script.")
    return name


def _is_named(link: Link, name: str) -> bool:
    if link.kind in PATHS:
        return leads_to(name, link.path) or leads_to(name, link.name)
    if link.kind is Target.SYMBOL:
        (owner, last), (asked_owner, asked) = split_name(link.name), split_name(name)
        return last == asked and (owner == asked_owner or not (owner and asked_owner))
    return link.name.lower() == name.lower()


def _nearness(link: Link, name: str, files: set[str]) -> int | None:
    if _is_named(link, name):
        return NAMED
    is_member = link.kind is Target.SYMBOL and split_name(link.name)[0] == name
    if is_member or f"/{name.rstrip('/')}/" in f"/{link.path}/":
        return INSIDE
    if link.kind in PATHS and any(leads_into(link.path, file) for file in files):
        return AROUND
    return None


def _unlinked(store: Store, view: View, name: str, files: set[str]) -> tuple[set[int], list[int]]:
    """Returns the facts with a pattern that covers it, and those that only say its name."""
    word = re.compile(rf"(?<![\w-]){re.escape(name.rstrip('/'))}(?![\w-])", re.IGNORECASE)
    rows = facts_with_text_or_glob(store, view, name.rstrip("/"))
    covering = {
        fact_id
        for fact_id, _, globs in rows
        if any(_covers(glob, file) for glob in json.loads(globs) for file in {name, *files})
    }
    return covering, [fact_id for fact_id, text, _ in rows if word.search(text)]


def _covers(glob: str, file: str) -> bool:
    if "*" not in glob or not (path := PurePosixPath(file)).name:
        return False
    folder, deep, rest = glob.removeprefix("./").partition("**")
    if not deep:
        return path.match(folder)
    return f"/{folder}" in f"/{file}" and path.match(rest.rpartition("/")[2] or "*")


def _applies(fact: Fact, nearness: int, link: Link | None, covering: set[int]) -> bool:
    """False for a rule for src/**/*.ts when src/a.py is asked about, though src/ is its link."""
    if link is None or nearness != AROUND or link.renamed or fact.id in covering:
        return True
    return not any(glob.startswith(f"{link.name}*") for glob in fact.paths)


def _sessions(store: Store, view: View, name: str, files: set[str]) -> list[Session]:
    paths = sorted(files)[:MOST_SESSIONS] or ([name] if "." in name else [])
    if not (paths := [path for path in paths if re.search(r"[^\W_]", path)]):
        return []
    projects = [] if view.project_id is None else [view.project_id]
    ids = sessions_editing(store, paths, projects, MOST_EDITS_READ)[:MOST_SESSIONS]
    return [get_session(store, session_id) for session_id in ids]
