"""Gives the demo rules files and notes, in a made-up home folder."""

import os
import site
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from .. import clock
from ..agents import AGENTS
from ..follow.run import follow
from ..loading.claude import usual_folder
from ..store.database import Store
from ..store.projects import ensure_project
from ..verify.locate import relink

PROJECT, DELETED = "shop-api", "scripts/seed_orders.py"
DAYS_OLD = 18  # after a session chose Celery, and before another dropped it


@contextmanager
def made_up_home() -> Iterator[Path]:
    """Makes a throwaway folder the home folder, so that no real agent's file is read or written."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="memtui-demo-", ignore_cleanup_errors=True) as made:
        folder = Path(made).resolve()
        for agent in AGENTS.values():
            os.environ.pop(agent.home_variable, None)
            os.environ.pop(agent.home_parent_variable, None)
        os.environ["PYTHONUSERBASE"] = site.getuserbase()  # child processes must still find memtui
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(folder)))
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(before)


def write_files(home: Path) -> None:
    files = tomllib.loads(resources.files(__package__).joinpath("files.toml").read_text("utf-8"))
    notes = usual_folder(AGENTS["claude"], str(home / PROJECT))
    for name, text in files.items():
        path = home / name.format(notes=notes)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (written := clock.now() - DAYS_OLD * clock.DAY, written))


def follow_files(store: Store, home: Path) -> None:
    follow(store)
    root = home / PROJECT
    project = ensure_project(store, str(root))
    relink(store, project.id, root)
    (root / DELETED).unlink()
    relink(store, project.id, root)
