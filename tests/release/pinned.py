"""A release's pinned home folder, and unpacking it in another place."""

import gzip
import hashlib
import json
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import sqlite_fts4

import memtui
from hooking import Hooks
from support import repository

REMOTE = "https://example.com/dev/shop.git"
# The paths that pinned files hold in place of a real machine's.
STAND_INS = ("/opt/python/bin/python", "/opt/memtui", "/opt/python/libraries", "/home/dev")


@dataclass(frozen=True)
class Release:
    folder: Path

    def recorded(self, name):
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def unpack(self, home):
        """As after `pip install --upgrade`: the launcher's paths now hold this version's code."""
        with zipfile.ZipFile(self.folder / "home.zip") as packed:
            packed.extractall(home)
        relocate(home, STAND_INS, real_paths(home))
        for path in (home / "memtui", *(home / "memtui").rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        # A repository is recognised by the time at which its description was written.
        with closing(sqlite3.connect(home / "memtui" / "memtui.db")) as db:
            query = "SELECT substr(mark, 7) FROM project_marks WHERE mark GLOB 'birth:*'"
            birth = max(int(mark) for (mark,) in db.execute(query) if mark.isdigit())
        description = repository(home / "shop", REMOTE) / ".git" / "description"
        os.utime(description, ns=(birth, birth))


RELEASES = [Release(file.parent) for file in sorted(Path(__file__).parent.glob("*/home.zip"))]


def real_paths(home):
    package, libraries = Path(memtui.__file__).parent, Path(sqlite_fts4.__file__).parent.parent
    return [Path(path).as_posix() for path in (sys.executable, package, libraries, home)]


def files_in(home):
    inside = (path for path in sorted(home.rglob("*")) if path.is_file())
    return [path for path in inside if not {".git", "__pycache__"} & {*path.parts}]


def relocate(home, old_paths, new_paths):
    """Rewrites paths in every file, and the digests by which the installer knows its files."""
    pairs = sorted(zip(old_paths, new_paths, strict=True), key=lambda pair: -len(pair[0]))
    files, digests = files_in(home), []
    for path in files:
        if path.suffix == ".db":
            _relocate_store(path, old_paths[-1], new_paths[-1])
        elif path.suffix == ".gz":
            text = gzip.decompress(path.read_bytes()).decode()
            path.write_bytes(gzip.compress(_replaced(text, pairs).encode()))
        else:
            text, name = path.read_bytes().decode(), path.relative_to(home).as_posix()
            path.write_bytes((moved := _replaced(text, pairs)).encode())
            digests.append((_digest(text), _digest(moved)))
            digests.append((_digest(f"{old_paths[-1]}/{name}"), _digest(f"{new_paths[-1]}/{name}")))
    for record in home.glob("memtui/install/*.json"):
        record.write_bytes(_replaced(record.read_bytes().decode(), digests).encode())
        record.rename(record.with_name(_replaced(record.name, digests)))


def _relocate_store(path, old, new):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        columns = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND c.type = 'TEXT'"""
        for table, column in db.execute(columns).fetchall():
            change = f'"{column}" = replace("{column}", :old, :new) WHERE instr("{column}", :old)'
            db.execute(f"UPDATE {table} SET {change}", {"old": old, "new": new})
        db.execute("VACUUM")


def _replaced(text, pairs):
    return re.sub("|".join(re.escape(old) for old, _ in pairs), lambda m: dict(pairs)[m[0]], text)


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class InstalledHooks(Hooks):
    """Fires the commands that the release put in Claude Code's settings, through its launcher."""

    def __init__(self, home):
        self.home, self.data = home, str(home.data)

    def start(self, event, host="claude", env=None):
        settings = json.loads((Path.home() / ".claude" / "settings.json").read_bytes())
        name = {"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"}[event]
        (hook,) = settings["hooks"][name][0]["hooks"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(hook["command"], shell=True, **pipes)
