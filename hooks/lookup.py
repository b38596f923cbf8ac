"""Looks up a hook's project and limits. The slow ways import what they need only when taken."""

import os
import sqlite3
import sys
import time

from ..core.config.recall import Limits
from . import spool
from .payload import Call
from .quick_json import dumps, read_list

LOCK_WAIT_SECONDS = 0.1
NO_PROJECT = 0
LIMIT_VARIABLES = ("MEMTUI_MAX_TOKENS", "MEMTUI_MIN_TRUST", "MEMTUI_HALF_LIFE_DAYS")


def connect(data: str) -> sqlite3.Connection | None:
    """A bare connection to the store, or None until the worker has made it."""
    path = os.path.join(data, "memtui.db")
    if not os.path.exists(path):
        return None
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    if db.execute("PRAGMA user_version").fetchone()[0]:
        return db
    db.close()
    return None


def project_id(db: sqlite3.Connection, data: str, settings: str, folder: str) -> int:
    """The folder's project. The worker marks each folder, so only its first hook is slow."""
    folder = os.path.realpath(folder)
    spelling = folder.replace("\\", "/") if os.name == "nt" else folder
    marks = [f"folder:{spelling.lower() if sys.platform in ('win32', 'darwin') else spelling}"]
    if os.path.isfile(description := os.path.join(folder, ".git", "description")):
        marks.append(f"birth:{os.stat(description).st_mtime_ns}")  # still the same repository?
    query = " INTERSECT ".join(["SELECT project_id FROM project_marks WHERE mark = ?"] * len(marks))
    if found := db.execute(f"{query} ORDER BY 1 DESC", marks).fetchone():
        return int(found[0])
    return find_project_id(data, settings, folder)


def find_project_id(data: str, settings: str, folder: str, visitor: Call | None = None) -> int:
    """Asks the store, as capture does. A session that only visits the folder keeps its own."""
    from contextlib import closing
    from pathlib import Path

    from ..core.config.load import Config
    from ..core.paths import Home
    from ..core.store.database import Store
    from ..core.store.project_identity import find_project

    home = Home(Path(data), Path(settings))
    with closing(Store(home, Config(), LOCK_WAIT_SECONDS)) as store:
        if visitor:
            from ..core.capture.moves import Moves
            from ..core.transcripts.base import Origin

            origin = Origin(visitor.session, folder=folder)
            folder = Moves(store).workplace({}, visitor.host, origin, time.time())
        project = find_project(store, folder)
    return project.id if project else NO_PROJECT


def limits(data: str, settings: str) -> Limits:
    """The limits on what agents are told. Cached, as parsing TOML costs more than the hook."""
    inputs = [os.environ.get(name, "") for name in LIMIT_VARIABLES]
    try:
        config = os.stat(os.path.join(settings, "config.toml"))
        inputs.append(f"{config.st_size}:{config.st_mtime_ns}")
    except FileNotFoundError:
        if not any(inputs):
            return Limits()
    cache = os.path.join(data, "hook", "limits.json")
    if len(cached := read_list(cache)) == 2 and cached[0] == inputs:
        return Limits(**cached[1])
    from pathlib import Path

    from ..core.config.load import load_config
    from ..core.paths import Home

    fresh = load_config(Home(Path(data), Path(settings))).general.limits
    spool.write_private(cache, dumps([inputs, vars(fresh)]).encode())
    return fresh
