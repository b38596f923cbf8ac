"""What it costs to follow 50 projects in which nothing has changed.

Run: python tests/bench/follow_speed.py [--projects 50] [--lines 40]
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from import_speed import rules
from measuring import cpu_seconds, in_turns, report

from memtui.core.follow.run import follow
from memtui.core.paths import Home
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project

FOLDERS = 30


def make_project(root, lines, seed):
    """A repository with two rules files and some folders of code."""
    subprocess.run(["git", "init", "--quiet", root], check=True)
    for number in range(FOLDERS):
        (folder := root / "src" / f"part{number}").mkdir(parents=True)
        (folder / "main.py").touch()
    (root / "AGENTS.md").write_text("".join(f"- {rule}\n" for rule in rules(lines, seed)))
    (root / "src" / "AGENTS.md").write_text("- Never write new tests\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=50)
    parser.add_argument("--lines", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = os.environ["PATH"]
        os.environ.clear()  # so that no agent's real folder is found
        os.environ.update(PATH=path, HOME=str(Path(scratch, "home")))
        roots = [Path(scratch, f"project{number}") for number in range(options.projects)]
        for seed, root in enumerate(roots):
            make_project(root, options.lines, seed)
        with open_store(Home.at(Path(scratch, "data"))) as store:
            projects = [ensure_project(store, str(root)) for root in roots]
            first = cpu_seconds(follow, store, projects)
            assert not follow(store).read
            again, turn = in_turns(
                7,
                lambda: cpu_seconds(follow, store),
                lambda: cpu_seconds(follow, store, projects[:1], thorough=False),
            )
    detail = f"{again * 1000:.0f} ms, against {first:.1f} s"
    report("Unchanged projects / their first reading", again / first, detail, at_most=0.05)
    report("One turn's look / a look at all of them", turn / again, f"{turn * 1000:.1f} ms")


if __name__ == "__main__":
    main()
