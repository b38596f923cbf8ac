"""fast-resume on the same files. Its processor time is that of all its threads."""

import json
import tempfile
from itertools import cycle
from pathlib import Path

from measuring import MEMTUI, in_turns, megabytes_in, run
from scale_app import APP, FIRST_FRAME, first_frame
from scale_search import queries

from memtui.core.store.open import open_store


def measure_peer(program, size, built, rounds):
    """`built` is the cost of memtui's first ingest of these files."""

    def row(what, ours, theirs):
        ahead = "memtui" if ours < theirs else "fast-resume"
        times = max(ours, theirs) / min(ours, theirs)
        print(f"  {what:<44}{ours:>8.3f}{theirs:>10.3f}   {ahead}, {times:.1f} times", flush=True)

    with tempfile.TemporaryDirectory(dir=size.work) as cache:
        environment = {**size.environment, "XDG_CACHE_HOME": cache}

        def theirs(*arguments):
            return run([program, "--json", "--limit", "20", *arguments], environment)

        def ours(*arguments):
            return run([*MEMTUI, *arguments], environment)[0].cpu

        indexing, listing = theirs()
        version = run([program, "--version"], environment)[1].strip()
        sessions = json.loads(listing)["meta"]["total"]
        print(f"At {size.name}: memtui, then {version} ({sessions:,} sessions), and which is ahead")
        row("First reading, s", built.cpu, indexing.cpu)
        row("  on the clock, s", built.wall, indexing.wall)
        row("  its peak memory, MB", built.megabytes, indexing.megabytes)
        row("On disk, MB", size.memtui_home.store.stat().st_size / 1e6, megabytes_in(Path(cache)))
        again = in_turns(rounds, lambda: ours("ingest"), lambda: theirs()[0].cpu)
        row("Reading with nothing new, s", *again)
        with open_store(size.memtui_home) as store:
            mine, its = (cycle(queries(store)) for _ in range(2))
        searching = in_turns(
            3 * rounds,
            lambda: ours("search", "--all", "--json", next(mine)),
            lambda: theirs("--no-refresh", next(its))[0].cpu,
        )
        row("A search from the shell, s", *searching)
        app = [program, "--no-images", "--theme", "dark"]
        starting = in_turns(
            rounds,
            lambda: first_frame(APP, environment, *FIRST_FRAME).cpu,
            lambda: first_frame(app, environment, "ago").cpu,
        )
        row("First frame, s", *starting)
