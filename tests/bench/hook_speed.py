"""How long agents wait for the hooks, as multiples of a bare Python start in the same run.

python tests/bench/hook_speed.py [--rounds N] [--peer PATH/TO/graph-memory]
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "helpers"))

from hooking import Hooks, payload
from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.model import PERSON, Authority, Claim, Kind, Receipt
from memtui.core.paths import Home
from memtui.core.resolve.resolver import add_receipt
from memtui.core.store.facts import claim_columns
from memtui.core.store.journal import Action
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from memtui.hooks import spool
from memtui.hooks.launcher import hook_command
from support import Transcript, repository

BARE = [sys.executable, "-I", "-S", "-c", "pass"]
FACTS, PROJECTS = 5000, 10
chance = random.Random(1)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
VOCABULARY = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(8000)]
ZIPF = [1 / rank for rank in range(20, 20 + len(VOCABULARY))]


def sentence(length):
    return " ".join(chance.choices(VOCABULARY, ZIPF, k=length))


def add_facts(store, folders):
    projects = [ensure_project(store, str(folder)).id for folder in folders]
    with store.writing():
        action = Action(store)
        for number in range(FACTS):
            claim = Claim(text=sentence(12), kind=chance.choice(list(Kind)))
            row = {"scope": "global" if number % 100 == 0 else "project", "status": "current"}
            row |= {"project_id": projects[number % PROJECTS], "confidence": 0.9, "learned_at": 0}
            at = clock.now() - chance.uniform(0, 300) * clock.DAY
            receipt = Receipt(quote=claim.text, speaker=PERSON, authority=Authority.PERSON, at=at)
            add_receipt(action, action.add("facts", row | claim_columns(claim)), receipt)


def add_turn(log):
    log.prompt(sentence(25)).call("Read", file_path="a.py").result(sentence(200) * 8)
    log.call("Edit", file_path=f"src/{sentence(1)}.py").result("ok").reply(sentence(120))
    del log.records[:-1]  # the next turn needs only its parent


def transcript(store, folder, cwd, megabytes):
    log = Transcript(folder, cwd=cwd)
    while not log.path.exists() or log.path.stat().st_size < megabytes * 1e6:
        add_turn(log)
    ingest(store, [log.path])
    return log


def timed(command, data=b"", cwd=None):
    start = time.perf_counter()
    done = subprocess.run(command, input=data, capture_output=True, check=True, cwd=cwd)
    return time.perf_counter() - start, done.stdout


def worker_seconds(hooks, log):
    """The processor time of a whole worker, from its start to its exit, for one new turn."""
    add_turn(log)
    spool.add(hooks.data, "claude", "stop", payload(log))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-EPm", "memtui.hooks.worker", hooks.data, hooks.data])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(root, rounds, peer):
    folders = [repository(root / f"project-{number}") for number in range(PROJECTS)]
    hooks = Hooks(Home.default())
    with open_store(hooks.home) as store:
        add_facts(store, folders)
        # Lessons, because the brief fills up with rules, and recall skips what it has told.
        query = "SELECT text FROM facts WHERE project_id = 1 AND kind = 'lesson'"
        topics = [" ".join(text.split()[:5]) for (text,) in store.db.execute(query)]
        small, large = (transcript(store, root, folders[0], size) for size in (0.2, 20))

    def ours(event):
        return hook_command(hooks.home, "claude", event)

    # Each is the slow case: no worker is running yet, and every prompt has facts to recall.
    cases = {
        "capture hook": (ours("stop"), "Stop", False),
        "session start": (ours("start"), "SessionStart", True),
        "prompt recall": (ours("prompt"), "UserPromptSubmit", True),
    }
    if peer:
        cases["peer: stop hook"] = ([peer, "hook-event"], "Stop", False)
        cases["peer: session start"] = ([peer, "hook-event"], "SessionStart", False)
    bare, times = [], {name: [] for name in cases}
    for _ in range(rounds + 1):
        add_turn(large)
        prompt = f"{chance.choice(topics)} {sentence(15)}"
        for name, (command, event, must_answer) in cases.items():
            data = payload(large, hook_event_name=event, prompt=prompt)
            timed(BARE)  # an idle machine is slow to start anything, which would flatter us
            bare.append(timed(BARE)[0])
            seconds, answer = timed(command, data, folders[0])
            assert answer or not must_answer, f"{name} told the agent nothing"
            times[name].append(seconds)
            hooks.wait_for_worker()
    unit = statistics.median(bare)
    print(f"bare start: {unit * 1000:.1f} ms")
    for name, samples in times.items():
        median = statistics.median(samples[1:])  # the first run compiles bytecode
        print(f"{name}: {median / unit:.2f}x ({median * 1000:.1f} ms)")
    turns = [(worker_seconds(hooks, small), worker_seconds(hooks, large)) for _ in range(7)]
    for size, samples in zip(("0.2 MB", "20 MB"), zip(*turns, strict=True), strict=True):
        print(
            f"worker CPU for a turn, {size} transcript: {statistics.median(samples) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--peer", type=os.path.abspath, help="epistemic-graph-memory's program")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(HOME=str(root), MEMTUI_HOME=str(root / "memtui"), PATH=os.defpath)
        measure(root, options.rounds, options.peer)
