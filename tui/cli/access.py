"""Refuses, inside an agent, any form of a command that its declaration doesn't allow."""

from argparse import Namespace

from ...core.agents import agent_label
from ...core.errors import RefusedError
from ...core.model import PERSON
from ...hooks.caller import current_actor


def require_access(options: Namespace) -> None:
    """Refuses an agent before anything is opened, also where no store is, as in `install`."""
    command = options.command
    forms = command.agents if command else ()
    if (agent := current_actor()) == PERSON or any(form.fits(options) for form in forms):
        return
    what = f"run `memtui {command.name}`" if command else "open the app"
    if forms:
        what += " this way"
    dry = Namespace(**{**vars(options), "dry_run": True})
    has_plan = "dry_run" in options and any(f.fits(dry) for f in forms if "dry_run" in f.arguments)
    plan = " With --dry-run it shows its plan here." if has_plan else ""
    raise RefusedError(
        f"Only the person can {what}, and this is running inside {agent_label(agent)}."
        f" They can do it in a terminal of their own, outside the agent.{plan}"
    )
