"""What the parts of the scale benchmark share: a stored history, timed processes, the report."""

import os
import re
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memtui.core.paths import Home

MEMTUI = [sys.executable, "-P", "-m", "memtui"]


@dataclass(frozen=True)
class Size:
    """One history in the work folder: its transcripts under `home`, and its store in `data`."""

    work: Path
    name: str
    events: int

    @property
    def home(self):
        return self.work / f"{self.name}-home"

    @property
    def data(self):
        return self.work / self.name

    @property
    def memtui_home(self):
        return Home.at(self.data)

    @property
    def environment(self):
        return {**os.environ, "HOME": str(self.home), "MEMTUI_HOME": str(self.data)}


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float  # the peak of resident memory


def run(command, environment=None, data=b""):
    """The cost of a process, and what it printed."""
    began = time.perf_counter()
    child = subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    with child.stdin:
        child.stdin.write(data)
    peak = Peak(child.pid)
    with child.stdout:
        printed = child.stdout.read()
    _, status, used = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert not child.returncode, f"{command} failed"
    cost = Cost(used.ru_utime + used.ru_stime, time.perf_counter() - began, peak.stop())
    return cost, printed.decode()


class Peak(threading.Thread):
    """Watches a process's memory. What `wait4` reports is never less than its parent's."""

    def __init__(self, pid):
        super().__init__()
        self.pid, self.megabytes, self.over = pid, 0.0, threading.Event()
        self.start()

    def run(self):
        while not self.over.wait(0.02):
            with suppress(OSError):
                self.megabytes = max(self.megabytes, peak_megabytes(self.pid))

    def stop(self):
        self.over.set()
        self.join()
        return self.megabytes


def peak_megabytes(pid):
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def cpu_seconds(work, *arguments, **options):
    began = time.process_time()
    work(*arguments, **options)
    return time.process_time() - began


def in_turns(rounds, *trials):
    """Each trial's median. They take turns, so that a busy spell slows them alike."""
    samples = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]  # one to warm up
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def megabytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def report(what, figure, detail, at_most=None, at_least=None):
    if at_most is None and at_least is None:
        verdict = ""
    elif at_least is None:
        verdict = f"{'met' if figure <= at_most else 'MISSED'} (<= {at_most:g})"
    else:
        verdict = f"{'met' if figure >= at_least else 'MISSED'} (>= {at_least:g})"
    print(f"{what:<46}{figure:>8.2f}  {verdict:<16}{detail}", flush=True)


def report_growth(what, small, large):
    detail = f"{large * 1000:.1f} ms, against {small * 1000:.1f} ms"
    report(f"{what}, 1M / 100k", large / small, detail, at_most=1.5)
