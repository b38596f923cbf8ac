"""Whether the judge has work, and its rest after a fault. Cheap enough to ask after each write."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .. import clock
from ..errors import MemtuiError
from ..files import write_atomically
from ..paths import Home
from ..semantic.files import JUDGE_FAULT, judge_folder, made_model_folder, model_folder
from ..semantic.judge import VERSION
from ..store.clean_up import begin_second_look, open_job
from ..store.database import Store
from ..store.judged import is_any_waiting, waiting_ids
from ..store.verdicts import Outcome

REST_SECONDS = clock.DAY
BROKEN = (
    "Facts are compared by the rules alone, as the local judge failed. {}"
    " `memtui doctor` checks its files, and `memtui semantic index` tries again."
)


@dataclass
class Judged:
    """What a run did."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    retired: set[int] = field(default_factory=set)  # merged or replaced
    conflicts: int = 0  # how many more are open, or fewer


def can_judge(home: Home) -> bool:
    """Whether the models are here, and haven't failed lately."""
    if judge_folder(home) is None:
        return False
    try:
        return not 0 <= clock.now() - _fault_file(home).stat().st_mtime < REST_SECONDS
    except OSError:
        return True


def is_judging_due(store: Store) -> bool:
    return can_judge(store.home) and is_any_waiting(store, VERSION)


def look_again(store: Store, among: set[int] | None = None) -> None:
    """Makes one step of undo of all that the judge will do to the facts that wait now."""
    with store.writing():
        if not open_job(store, VERSION)[1]:
            backlog = waiting_ids(store, VERSION) if among is None else among
            begin_second_look(store, VERSION, max(backlog, default=0))


def note_fault(home: Home, error: Exception) -> None:
    """Rests the judge, and keeps what to tell the person."""
    if not (judge_folder(home) and home.store.exists()):  # it was turned off, or uninstalled
        return
    # Only our own messages are sure to quote no fact.
    cause = str(error) if isinstance(error, MemtuiError) else type(error).__name__
    message = BROKEN.format(f"{cause.rstrip('.')}.")
    known, is_told = _read_fault(home)
    _save_fault(home, message, is_told and known == message)


def last_fault(home: Home) -> str:
    """Returns why the judge is resting, if it is."""
    return _read_fault(home)[0] if judge_folder(home) and not can_judge(home) else ""


def take_fault(home: Home) -> str:
    """Returns the last fault, to the first who asks."""
    message, is_told = _read_fault(home)
    if is_told:
        return ""
    _save_fault(home, message, True)
    return message


def clear_fault(home: Home) -> None:
    _fault_file(home).unlink(missing_ok=True)


def _fault_file(home: Home) -> Path:
    return model_folder(home) / JUDGE_FAULT


def _read_fault(home: Home) -> tuple[str, bool]:
    try:
        message, is_told = json.loads(_fault_file(home).read_bytes())
    except (OSError, ValueError, TypeError):
        return "", True
    return str(message), bool(is_told)


def _save_fault(home: Home, message: str, is_told: bool) -> None:
    with suppress(OSError):  # a full disk has a message of its own
        made_model_folder(home)
        write_atomically(_fault_file(home), json.dumps([message, is_told]).encode())
