"""SIGKILL at random moments. After each, the same step runs again, and must end as if unharmed."""

import os
import random
import shutil
import signal
import statistics
import time
import traceback

import pytest

from faults.history import write_history
from faults.steps import check_unharmed, outcome, prepare, run
from memtui.core.capture import ingest as ingesting
from memtui.core.maintenance import archive as archiving
from memtui.core.paths import Home

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
# How many kills each step gets in the long run.
KILLS = {
    "ingest": 200,
    "migration": 200,
    "archive": 200,
    "restore": 200,
    "forget text": 100,
    "forget session": 100,
    "restore backup": 50,
}


def in_a_child(work, kill_after=None):
    """Returns how long the work took, or None if the kill came between its start and its end."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, b"[")
            work()
            os.write(writing, b"]")
        except BaseException:
            os.write(writing, traceback.format_exc().encode()[-4000:])
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb", buffering=0) as pipe:
        pipe.read(1)
        began = time.monotonic()
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        said = pipe.read(4000).decode()
        took = time.monotonic() - began
    _, status = os.waitpid(child, 0)
    assert said == "]" or (not said and os.WTERMSIG(status) == signal.SIGKILL), said
    return took if said else None


@pytest.mark.parametrize("step", KILLS)
def test_a_kill_loses_and_doubles_nothing(
    step, tmp_path, logs, long, seed, monkeypatch, request, record_property
):
    # Small steps, so that kills also fall between the transactions of one session.
    monkeypatch.setattr(ingesting, "BATCH_EVENTS", 10)
    monkeypatch.setattr(archiving, "EVENTS_AT_ONCE", 10)
    write_history(logs)
    start, home = Home.at(tmp_path / "start"), Home.at(tmp_path / "trial")
    held = prepare(step, home, logs, start)

    def trial(kill_after=None):
        shutil.rmtree(home.data, ignore_errors=True)
        shutil.copytree(start.data, home.data)
        return in_a_child(lambda: run(step, home, logs), kill_after)

    if step == "migration":
        request.getfixturevalue("newer_version")
    seconds = statistics.median(trial() for _ in range(3))
    expected = outcome(step, home, logs)
    chance, wanted = random.Random(f"{seed} {step}"), KILLS[step] if long else 3
    landed = late = 0
    while landed < wanted:
        if (took := trial(chance.uniform(0, seconds))) is not None:
            late, seconds = late + 1, (seconds + took) / 2
            continue
        # The window grows until a kill is late, so that it reaches the end under any load.
        landed, seconds = landed + 1, seconds * 1.03
        check_unharmed(step, home, logs, held, expected)
    record_property("faults", f"kill, {step}: {landed} landed midway ({late} more came too late)")
