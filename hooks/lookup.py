"""What a hook needs from the store and the config: by a short cut if it can, else the long way."""

import os
import sqlite3
import sys

from ..core.config.recall import Limits
from . import spool
from .quick_json import dumps, read_list

LOCK_WAIT_SECONDS = 0.1
NO_PROJECT = 0
LIMIT_VARIABLES = ("MEMTUI_MAX_TOKENS", "MEMTUI_MIN_TRUST", "MEMTUI_HALF_LIFE_DAYS")


def connect(data: str) -> sqlite3.Connection | None:
    """None until the worker has made the store."""
    path = os.path.join(data, "memtui.db")
    if not os.path.exists(path):
        return None
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    if db.execute("PRAGMA user_version").fetchone()[0]:
        return db
    db.close()
    return None


def project_id(db: sqlite3.Connection, data: str, settings: str, folder: str) -> int:
    """The worker marks each folder that a hook names, so only a folder's first hook is slow."""
    folder = os.path.realpath(folder)
    spelling = folder.replace("\\", "/") if os.name == "nt" else folder
    marks = [f"folder:{spelling.lower() if sys.platform in ('win32', 'darwin') else spelling}"]
    if os.path.isfile(description := os.path.join(folder, ".git", "description")):
        marks.append(f"birth:{os.stat(description).st_mtime_ns}")  # still the same repository?
    query = " INTERSECT ".join(["SELECT project_id FROM project_marks WHERE mark = ?"] * len(marks))
    if found := db.execute(f"{query} ORDER BY 1 DESC", marks).fetchone():
        return int(found[0])
    from pathlib import Path

    from ..core.config.load import Config
    from ..core.paths import Home
    from ..core.store.database import Store, Upgrade
    from ..core.store.project_identity import find_project

    store = Store(Home(Path(data), Path(settings)), Config(), LOCK_WAIT_SECONDS, Upgrade.NEVER)
    try:
        project = find_project(store, folder)
    finally:
        store.close()
    return project.id if project else NO_PROJECT


def limits(data: str, settings: str) -> Limits:
    """Parsing TOML costs more than the rest of the hook, so its result is kept until it changes."""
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
