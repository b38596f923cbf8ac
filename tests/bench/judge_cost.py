"""What the local judge costs: its memory, and how an import grows with it.

Run: MEMTUI_MODEL_CACHE=FOLDER python tests/bench/judge_cost.py [--sizes 250 500 1000]
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from import_speed import rules
from measuring import MEMTUI, report, run

from memtui.core.paths import Home
from memtui.core.semantic.files import CACHE_VARIABLE, judge_folder
from memtui.hooks.background.local_models import MODULE

MOST_MEGABYTES = 400


def environment_in(folder, cache=""):
    folder.mkdir(exist_ok=True)
    return {"HOME": str(folder), "MEMTUI_HOME": str(folder / "data"), CACHE_VARIABLE: cache}


def imported(folder, size, cache=""):
    environment, source = environment_in(folder, cache), folder / "AGENTS.md"
    source.write_text("".join(f"- {rule}\n" for rule in rules(size, size)))
    command = [*MEMTUI, "import", source, "--project", folder, "--yes", "--json"]
    cost, printed = run(command, environment)
    return cost, json.loads(printed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[250, 500, 1000])
    sizes = parser.parse_args().sizes
    cache = os.path.abspath(os.environ.get(CACHE_VARIABLE, ""))
    with tempfile.TemporaryDirectory() as name:
        work, first = Path(name), None
        if judge_folder(Home.at(work / "none")) is None:
            sys.exit(f"It needs the semantic extra, and the models in {CACHE_VARIABLE}.")
        for size in sizes:
            cost, outcome = imported(work / f"{size}", size, cache)
            first = first or cost.cpu / size
            detail = f"{cost.cpu:.0f} s of CPU, {outcome['facts']} facts"
            growth = cost.cpu / size / first
            report(f"Import of {size}: a rule's time / at {sizes[0]}", growth, detail, at_most=1.25)
            report("  its peak memory, MB", cost.megabytes, "", at_most=MOST_MEGABYTES)

        folder = work / f"{sizes[-1]}"
        for what, given in (("with", cache), ("without", "")):
            folder = folder if given else work / "plain"
            if not given:
                imported(folder, sizes[0])
            command = [*MEMTUI, "remember", rules(1, 0)[0], "--project", folder]
            cost, _ = run(command, environment_in(folder, given))
            report(f"`remember` {what} the judge, s of CPU", cost.cpu, f"{cost.megabytes:.0f} MB")

        home = Home.at(folder / "data")
        command = [sys.executable, "-P", "-m", MODULE, home.data, home.settings]
        cost, _ = run(command, environment_in(folder, cache))
        detail = f"{cost.cpu:.0f} s of CPU"
        what = f"Second look at {sizes[0]} facts: peak memory, MB"
        report(what, cost.megabytes, detail, at_most=MOST_MEGABYTES)


if __name__ == "__main__":
    main()
