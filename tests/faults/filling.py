"""Runs in a mount namespace: `python -m faults.filling STEP DISK LOGS SEED TRIALS`."""

import random
import shutil
import sys
from pathlib import Path

from faults.steps import check_unharmed, outcome, prepare, run
from memtui.core.errors import MemtuiError
from memtui.core.paths import Home


def main(step, disk, logs, seed, trials):
    """Prints how often the step ran out of room."""
    start, home, filler = Home.at(logs.parent / "start"), Home.at(disk / "m"), disk / "filler"
    held = prepare(step, home, logs, start)
    run(step, home, logs)
    expected = outcome(step, home, logs)
    chance, refused, enough = random.Random(f"{seed} {step}"), 0, 1_000_000
    for _ in range(trials * 10):
        shutil.rmtree(home.data)
        shutil.copytree(start.data, home.data)
        room = chance.randrange(enough) if refused else 0
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - room))
        try:
            run(step, home, logs)
            enough = room + 1
        except MemtuiError as error:
            assert "the disk is full" in str(error), error
            refused += 1
        filler.unlink()
        check_unharmed(step, home, logs, held, expected)
        if refused == trials:
            break
    print(refused)


if __name__ == "__main__":
    step, disk, logs, seed, trials = sys.argv[1:]
    main(step, Path(disk), Path(logs), seed, int(trials))
