"""Forgetting, also outside the store: the spool, set-aside work, rules files and vaults."""

import time
from contextlib import suppress
from pathlib import Path

from ..core.exporters.rules_file import drop_forgotten_facts, published_facts, refresh_published
from ..core.exporters.vault.forget import forget_in_vaults, prepare_vaults
from ..core.maintenance.archive import Progress
from ..core.maintenance.erasure import Target, What, erasure_of
from ..core.maintenance.forget import ForgetPlan, forget
from ..core.paths import Home
from ..core.store.database import Store, explained
from . import spool
from .background.jobs import load_job
from .health import set_aside_folder
from .install import drop_copies

TRANSCRIPTS_REMAIN = "The agent's own transcript is not touched. Delete that in the agent's folder."
DRAFT_SECONDS = 5.0  # a younger one belongs to a hook that is still running


def forget_everywhere(
    store: Store, plan: ForgetPlan, progress: Progress = lambda *_: None
) -> list[str]:
    """Returns what may still hold it, and why."""
    home = store.home
    with explained(home.store):
        _clear_spool(home)
        drop_copies(home)
        facts = [fact.id for fact in plan.facts]
        drop_forgotten_facts(store, facts + _published_in_old_words(store, plan.target))
        words = prepare_vaults(store, plan)
        problems = forget(store, plan.target, progress)
        problems += forget_in_vaults(store, words)
        problems += refresh_published(store)
    return plan.out_of_reach + problems


def _clear_spool(home: Home) -> None:
    """Waiting work stays, without what was said."""
    data = str(home.data)
    for name in spool.entries(data):
        if job := load_job(home, name):
            job.strip(keep_turns=False)
    for path in (*set_aside_folder(home).glob("*"), Path(spool.fault_file(data))):
        if not path.is_dir():
            path.unlink(missing_ok=True)
    for draft in Path(spool.folder(data)).glob(".*"):
        with suppress(FileNotFoundError):
            if not draft.is_dir() and time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                draft.unlink()


def _published_in_old_words(store: Store, target: Target) -> list[int]:
    """A shared file isn't refreshed, so it may hold a fact that was edited or undone since."""
    if target.what not in (What.TEXT, What.SECRETS):
        return []
    erasure = erasure_of(store, target)
    return [fact_id for fact_id, words in published_facts(store) if erasure.reaches(words)]
