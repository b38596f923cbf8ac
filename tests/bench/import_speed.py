"""How an import grows with its source, and how long it keeps other writers waiting.

Run: python tests/bench/import_speed.py [--small 500] [--large 5000]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from random import Random

from measuring import report

from memtui.core.exporters.json_export import export_json
from memtui.core.importers.destination import Destination
from memtui.core.importers.run import import_path
from memtui.core.paths import Home
from memtui.core.store.database import LOCK_WAIT_SECONDS
from memtui.core.store.open import open_store

SYLLABLES = ["ka", "lo", "mi", "ra", "ten", "vo", "zu", "pel", "dor", "fin", "gra", "hu"]
# Few patterns, so that every rule has many neighbours: the slowest case.
PATTERNS = [
    "Always run the {} check before changing the {} module",
    "Never call {} from the {} layer",
    "Keep {} settings in `config/{}.toml`",
    "The {} service owns the {} table",
    "Use the {} helper for every {} request",
]
MINE = Destination("/work/shop", is_mine=True)


def rules(how_many, seed):
    chance = Random(seed)

    def name():
        return "".join(chance.choices(SYLLABLES, k=3))

    return [chance.choice(PATTERNS).format(name(), name()) for _ in range(how_many)]


def measured(home, path, preview=False):
    """CPU seconds, and the longest time for which the write lock was held."""
    holds, began = [0.0], []

    def trace(statement):
        if statement == "BEGIN IMMEDIATE":
            began.append(time.perf_counter())
        elif statement == "COMMIT":
            holds.append(time.perf_counter() - began.pop())

    with open_store(Home.at(home)) as store:
        store.db.set_trace_callback(trace)
        start = time.process_time()
        import_path(store, path, MINE, preview=preview)
        return time.process_time() - start, max(holds)


def trials(folder, size):
    """Each source has rules of its own, so that none is read from a cache."""
    folder.mkdir()
    markdown, mem0, export = (folder / name for name in ("rules.md", "mem0.json", "export.json"))
    markdown.write_text("".join(f"- {rule}\n" for rule in rules(size, size)))
    yield "Rules file", measured(folder / "a", markdown)
    mem0.write_text(json.dumps([{"memory": rule} for rule in rules(size, size + 1)]))
    yield "mem0", measured(folder / "b", mem0)
    with open_store(Home.at(folder / "a")) as store:
        export_json(store, export)
    yield "Own export", measured(folder / "c", export)
    markdown.write_text("".join(f"- {rule}\n" for rule in rules(size, size + 2)))
    yield "Preview", measured(folder / "d", markdown, preview=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=500)
    parser.add_argument("--large", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        dict(trials(Path(work, "warm-up"), 20))
        small = dict(trials(Path(work, "small"), options.small))
        for name, (seconds, hold) in trials(Path(work, "large"), options.large):
            few, many = small[name][0] / options.small, seconds / options.large
            detail = f"{many * 1000:.1f} ms of CPU a rule, against {few * 1000:.1f} ms"
            sizes = f"{options.large:,} / {options.small:,}"
            report(f"{name}: time a rule, {sizes}", many / few, detail, at_most=1.5)
            share = hold / LOCK_WAIT_SECONDS
            report(f"{name}: longest lock / a writer's wait", share, f"{hold:.2f} s", at_most=0.1)


if __name__ == "__main__":
    main()
