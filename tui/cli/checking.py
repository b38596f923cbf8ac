"""The commands that check and tidy."""

from argparse import Namespace
from dataclasses import asdict

from ...core.text import plural
from ...core.upkeep import sweep as sweeping
from .. import plans
from . import display, shapes
from .context import own_store


def sweep(options: Namespace) -> None:
    with own_store() as store:
        swept = sweeping.sweep(store, options.budget)
    if options.json:
        shapes.emit(asdict(swept))
        return
    display.say(f"Expired {plural(swept.expired, 'stale proposal')}.")
    if swept.rebuilt:
        display.say("Finished an archive or an erasure that had been cut short.")
    if swept.archives_removed:
        display.say(
            f"Removed {plural(swept.archives_removed, 'archive')} that the store holds too."
        )
    display.say(f"The store takes {plans.size(swept.size_after)}", _change(swept))
    if not swept.finished:
        display.say("The time ran out. Run it again, or give it a larger --budget.")


def _change(swept: sweeping.Swept) -> str:
    freed = swept.size_before - swept.size_after
    return f", {plans.size(freed)} less than before." if freed > 0 else "."
