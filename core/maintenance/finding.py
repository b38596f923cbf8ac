"""What a check of `doctor` found, and how to fix it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..config.load import Config
from ..paths import Home
from ..store.database import Store
from ..store.journal import Job, note_job
from ..store.open import open_store

Fix = Callable[[Home], object]
RESTORE = "Go back to a backup with `memtui backup --restore FOLDER`."


@dataclass(frozen=True)
class Finding:
    check: str  # unique within one report
    ok: bool
    finding: str
    remedy: str = ""
    fix: Fix | None = None  # only what is safe to do unasked
    fixed: bool = False


def passed_check(check: str, finding: str) -> Finding:
    return Finding(check, True, finding)


def failed_check(check: str, finding: str, remedy: str) -> Finding:
    return Finding(check, False, finding, remedy)


def fixable(check: str, finding: str, how: str, fix: Fix) -> Finding:
    return Finding(check, False, finding, f"`memtui doctor --fix` {how}.", fix)


def on_store(repair: Callable[[Store], object]) -> Fix:
    """Returns a fix that runs the repair with default settings, so a bad config can't stop it."""

    def fix(home: Home) -> None:
        with open_store(home, Config()) as store:
            repair(store)
            note_job(store, Job.REPAIR)

    return fix
