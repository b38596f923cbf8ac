"""How long each long job keeps another writer waiting. It works on copies of the data folder.

python tests/bench/lock_holds.py DATA_FOLDER [--memtui PROGRAM] [JOB...]

`scale.py --work FOLDER` leaves made-up stores to measure on.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

LARGEST = """SELECT path FROM projects p JOIN sessions ON project_id = p.id GROUP BY p.id
    ORDER BY sum(event_count) DESC LIMIT 2"""
LONGEST = "SELECT native_id FROM sessions ORDER BY event_count DESC LIMIT 1"


def jobs(store):
    """Each with the command or the damage that comes before it."""
    with closing(sqlite3.connect(store)) as db:
        (first,), (second,) = db.execute(LARGEST)
        (session,) = db.execute(LONGEST).fetchone()
    archive = ["archive", "--session", session, "--yes"]
    return {
        "forget text": (None, ["forget", "--matching", "timeout", "--yes"]),
        "forget project": (None, ["forget", "--project", first, "--yes"]),
        "archive": (None, ["archive", "--all", "--yes"]),
        "restore": (archive, ["restore", session]),
        "merge": (None, ["projects", "--merge", first, second, "--yes"]),
        "redistill": (None, ["redistill"]),
        "sweep": (None, ["sweep"]),
        "doctor": ("DELETE FROM event_index_docsize WHERE id = 5", ["doctor", "--fix"]),
    }


def longest_wait(store, command, environment):
    """With the job's own time, both in seconds. The writer waits as memtui's own do."""
    began, longest = time.monotonic(), 0.0
    job = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(store, timeout=600, isolation_level=None)) as db:
        while job.poll() is None:
            asked = time.monotonic()
            db.execute("BEGIN IMMEDIATE")
            longest = max(longest, time.monotonic() - asked)
            db.rollback()
            time.sleep(0.05)
    return {"waited": round(longest, 1), "took": round(time.monotonic() - began, 1)}


def measure(options):
    for name, (before, arguments) in jobs(options.data / "memtui.db").items():
        if options.jobs and name not in options.jobs:
            continue
        with tempfile.TemporaryDirectory() as home:
            data = shutil.copytree(options.data, Path(home, "data"))
            environment = {"HOME": home, "MEMTUI_HOME": str(data), "PATH": os.environ["PATH"]}
            program = [options.memtui] if options.memtui else [sys.executable, "-m", "memtui"]
            first = before if isinstance(before, list) else ["status"]  # which also upgrades it
            subprocess.run([*program, *first], env=environment, stdout=subprocess.DEVNULL)
            shutil.rmtree(data / "backups", ignore_errors=True)
            if isinstance(before, str):
                with closing(sqlite3.connect(data / "memtui.db", isolation_level=None)) as db:
                    db.execute(before)
            found = longest_wait(data / "memtui.db", [*program, *arguments], environment)
            print(f"{name}: {json.dumps(found)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--memtui")
    measure(parser.parse_args())
