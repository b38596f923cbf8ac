"""Tells whether capture is working. It needs no open store, so it can report a broken one."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.maintenance.lost_store import Loss, find_loss
from ..core.paths import Home
from . import spool

STALLED_SECONDS = 60
LEAST_FREE_BYTES = 1 << 20


@dataclass(frozen=True)
class Fault:
    message: str
    at: float

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Health:
    pending: int
    set_aside: int
    last_capture: float | None  # when the worker last finished a hook's work
    last_fault: Fault | None
    loss: Loss | None = None  # it is then also the last fault, which no capture ends

    @property
    def failing(self) -> bool:
        """Whether nothing has been captured since the last fault."""
        if self.loss:
            return True
        return self.last_fault is not None and self.last_fault.at > (self.last_capture or 0)


def set_aside_folder(home: Home) -> Path:
    return home.data / "set-aside"


def capture_stamp(home: Home) -> Path:
    return home.data / "last-capture"


def capture_health(home: Home) -> Health:
    now = time.time()
    waiting = spool.entries(str(home.data))
    fault = _logged_fault(home)
    last_capture = _time_of(capture_stamp(home))
    loss = find_loss(home)
    if trouble := _disk_trouble(home) or loss:
        fault = Fault(str(trouble), now)
    elif (since := spool.describe(waiting[0])[0] if waiting else now) < now - STALLED_SECONDS:
        stalled = Fault("Captures are waiting, and the worker isn't taking them.", now)
        fault = fault if fault and fault.at >= since else stalled  # a logged fault says more
    set_aside = len([*set_aside_folder(home).glob("*.json")])
    return Health(len(waiting), set_aside, last_capture, fault, loss)


def resume_waiting_work(home: Home) -> None:
    """Wakes the worker for entries left by one that was killed, or that met a broken store."""
    with suppress(OSError):
        if spool.entries(str(home.data)):
            spool.wake(str(home.data), str(home.settings))


def _time_of(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def _logged_fault(home: Home) -> Fault | None:
    path = Path(spool.fault_file(str(home.data)))
    try:
        return Fault(path.read_text(encoding="utf-8", errors="replace"), path.stat().st_mtime)
    except OSError:
        return None


def _disk_trouble(home: Home) -> str | None:
    """What would also have kept a hook from noting its fault."""
    if not home.data.is_dir():
        return None
    if not os.access(home.data, os.W_OK):
        return f"{home.data} is read-only, so nothing can be captured."
    if shutil.disk_usage(home.data).free < LEAST_FREE_BYTES:
        return f"The disk that holds {home.data} is full, so nothing can be captured."
    return None
