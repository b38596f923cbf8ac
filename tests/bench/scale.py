"""memtui at 100,000 and at 1,000,000 events. Times are processor time. Linux only.

python tests/bench/scale.py --work FOLDER [--real FOLDER] [--peer PATH/TO/fr] [PART...]
"""

import argparse
import json
import os
import shutil
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "helpers"))

from history import make_projects, write_history
from measuring import MEMTUI, Cost, Size, megabytes_in, report, run
from scale_app import measure_keys, measure_start
from scale_hooks import measure_hooks
from scale_ingest import measure_gigabyte, measure_nothing_new, measure_real
from scale_peer import measure_peer
from scale_search import measure_keystrokes

PARTS = ("real", "unchanged", "gigabyte", "keystroke", "start", "keys", "hooks", "peer")


def prepare(size, projects, rebuild):
    """Makes what the work folder lacks, and returns the cost of the first ingest."""
    if not size.home.exists():
        unfinished = size.work / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        write_history(unfinished, projects(), size.events)
        unfinished.rename(size.home)
    note = size.data / "first-ingest.json"
    if is_new := rebuild or not note.exists():
        shutil.rmtree(size.data, ignore_errors=True)
        cost, printed = run([*MEMTUI, "ingest"], size.environment)
        note.write_text(json.dumps([asdict(cost), printed.splitlines()[0]]))
    cost, summary = json.loads(note.read_text())
    print(f"{size.name}, {megabytes_in(size.home):,.0f} MB{' (reused)' * (not is_new)}: {summary}")
    return Cost(**cost)


def measure(options):
    work, rounds = options.work, options.rounds
    small, large = Size(work, "100k", 100_000), Size(work, "1m", 1_000_000)
    projects = cache(lambda: make_projects(work / "projects"))
    first, built = (prepare(size, projects, options.rebuild) for size in (small, large))
    detail = f"{built.cpu:.0f} s and {built.megabytes:.0f} MB, against {first.cpu:.0f} s"
    report("Ingest per event, 1M / 100k", built.cpu / first.cpu / 10, detail)
    parts = {
        "real": lambda: options.real and measure_real(options.real, rounds),
        "unchanged": lambda: measure_nothing_new(large, rounds),
        "gigabyte": lambda: measure_gigabyte(work, projects()[0]),
        "keystroke": lambda: measure_keystrokes(large),
        "start": lambda: measure_start(large, 2 * rounds + 1),
        "keys": lambda: measure_keys(small, large, rounds),
        "hooks": lambda: measure_hooks(small, large, projects()[0], rounds),
        "peer": lambda: options.peer and measure_peer(options.peer, large, built, rounds),
    }
    for part in options.parts or PARTS:
        parts[part]()


def resolved(path):
    return Path(path).resolve()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"only: {', '.join(PARTS)}")
    parser.add_argument("--work", type=resolved, required=True, help="kept for reuse; needs 4 GB")
    parser.add_argument("--real", type=resolved, help="a folder of real transcripts")
    parser.add_argument("--peer", type=resolved, help="fast-resume's program")
    parser.add_argument("--rebuild", action="store_true", help="ingest both histories again")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    (home := options.work / "empty-home").mkdir(parents=True, exist_ok=True)
    os.environ.clear()
    os.environ.update(HOME=str(home), MEMTUI_HOME=str(home), PATH=os.defpath, LANG="C.UTF-8")
    measure(options)
