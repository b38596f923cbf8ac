"""The ingest's rows of the scale benchmark."""

import base64
import json
import re
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from unittest.mock import patch

from history import write_turn
from language import Topic
from logs import ClaudeLog
from measuring import MEMTUI, Size, cpu_seconds, in_turns, megabytes_in, report, run

from memtui.core import clock
from memtui.core.capture import write
from memtui.core.capture.ingest import ingest
from memtui.core.paths import Home
from memtui.core.store.open import open_store

COPIES = 8
UUID_END = re.compile(rb"(?<=[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{10})[0-9a-f]{2}")


class Trial:
    """An ingest into a new store, with a clock around distilling and resolving."""

    def __init__(self, folder):
        self.folder, self.shares = folder, []

    def __call__(self):
        learn, learning = write._learn_from, []

        def timed(*arguments):
            learning.append(cpu_seconds(learn, *arguments))

        with tempfile.TemporaryDirectory() as data, patch.object(write, "_learn_from", timed):
            with open_store(Home.at(Path(data))) as store:
                began = time.process_time()
                self.events = ingest(store, [self.folder]).events
                seconds = time.process_time() - began
            self.megabytes = megabytes_in(Path(data))
        self.shares.append(sum(learning) / seconds)
        return seconds


def copy_with_new_ids(source, target, number):
    """Or the store would know each copy's records, and skip them."""

    def renumbered(data):
        return UUID_END.sub(lambda end: b"%02x" % (int(end[0], 16) ^ number), data)

    for path in source.rglob("*.json*"):
        copy = target / renumbered(bytes(path.relative_to(source))).decode()
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(renumbered(path.read_bytes()))


def parse(lines):
    for line in lines:
        try:  # noqa: SIM105 (`suppress` would slow the yardstick down)
            json.loads(line)
        except ValueError:
            pass


def measure_real(source, rounds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(COPIES):
            copy_with_new_ids(source, folder / str(number), number)
        lines = [line for log in folder.rglob("*.jsonl") for line in log.read_bytes().splitlines()]
        one, many = Trial(folder / "0"), Trial(folder)
        few, seconds, parsing = in_turns(rounds, one, many, lambda: cpu_seconds(parse, lines))
        size = megabytes_in(one.folder)
    share = sorted(many.shares)[len(many.shares) // 2]
    detail = f"{seconds:.2f} s for {size * COPIES:.0f} MB, against {parsing:.2f} s"
    report("Ingest of real transcripts / json.loads", seconds / parsing, detail, at_most=6)
    detail = f"learning facts is {share:.0%} of the ingest"
    report("  without learning facts", seconds * (1 - share) / parsing, detail)
    detail = f"{many.events:,} events, against {one.events:,}"
    report(f"  time per copy, {COPIES} copies / one", seconds / COPIES / few, detail)
    detail = f"{one.megabytes:.2f} MB for {size:.1f} MB"
    report("Store size on real transcripts, %", 100 * one.megabytes / size, detail, at_most=20)


def measure_nothing_new(large, rounds):
    opened, within = [], str(large.home)

    def note(event, arguments):
        if event == "open" and str(arguments[0]).startswith(within):
            opened.append(arguments[0])

    with open_store(large.memtui_home) as store:
        (seconds,) = in_turns(rounds, lambda: cpu_seconds(ingest, store, [large.home]))
        sys.addaudithook(note)
        unchanged = ingest(store, [large.home]).unchanged_files
    within = "\0"  # a hook can't be removed
    detail = f"of {unchanged:,}, in {seconds * 1000:.0f} ms"
    report("Files opened by an ingest with nothing new", len(opened), detail, at_most=0)


def measure_gigabyte(work, project):
    """Mostly files that the agent read, as in a real one, and a 20 MB image now and then."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        size, chance = Size(Path(name), "1gb", 0), Random(1)
        log = ClaudeLog(size.home, project.folder, clock.now() - 30 * clock.DAY, chance)
        topic, image = Topic(project, chance), base64.b64encode(chance.randbytes(15 << 20)).decode()
        with log.file:
            while log.file.tell() < 1e9:
                write_turn(log, topic, most=20)
                log.read(topic.paths[0], project.source * 3)
                if chance.random() < 0.001:
                    log.add("user", [{"type": "image", "source": {"data": image}}])
        cost, printed = run([*MEMTUI, "ingest", log.path], size.environment)
    detail = f"{re.search(r'[0-9,]+ events', printed)[0]} in {cost.cpu:.0f} s"
    report("Peak memory ingesting 1 GB, MB", cost.megabytes, detail, at_most=200)
