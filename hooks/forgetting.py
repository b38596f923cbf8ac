"""Forgetting, with the places outside the store: the spool, set-aside work and rules files."""

from pathlib import Path

from ..core.store.database import Store, explained
from ..core.upkeep.archive import Progress
from ..core.upkeep.forget import ForgetPlan, forget
from . import spool
from .health import set_aside_folder
from .jobs import load_job
from .publish import drop_forgotten_facts, refresh_published

TRANSCRIPTS_REMAIN = "The agent's own transcript is not touched. Delete that in the agent's folder."


def forget_everywhere(
    store: Store, plan: ForgetPlan, progress: Progress = lambda *_: None
) -> list[str]:
    """Returns what may still hold it, and why."""
    home = store.home
    with explained(home.store):
        for name in spool.entries(str(home.data)):
            if job := load_job(home, name):
                job.strip()
        for path in (*set_aside_folder(home).glob("*"), Path(spool.fault_file(str(home.data)))):
            path.unlink(missing_ok=True)
        drop_forgotten_facts(store, [fact.id for fact in plan.facts])
        problems = forget(store, plan.target, progress)
        refresh_published(store)
    return plan.out_of_reach + problems
