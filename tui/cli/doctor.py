"""The commands that check and tidy."""

import sys
from argparse import Namespace
from dataclasses import asdict

from rich.text import Text

from ...core.config.load import Config
from ...core.errors import MemtuiError
from ...core.maintenance import sweep as sweeping
from ...core.maintenance.finding import Finding
from ...core.maintenance.lost_store import start_afresh
from ...core.paths import Home
from ...core.store.database import open_store
from ...core.text.display import plural
from ...hooks.doctor import examine, repair
from ..format import maintenance
from . import display, json_output
from .context import own_store

FIELDS = ("check", "ok", "finding", "remedy", "fixed")


def doctor(options: Namespace) -> None:
    """It doesn't open the store first, which may be the thing that is broken."""
    if options.start_afresh:
        with open_store(Home.default(), Config()) as store:
            kept = start_afresh(store)
        if not options.json:
            display.say("Started afresh.", f" The last backup stays in {kept}" if kept else "")
    findings = (repair if options.fix else examine)(Home.default())
    if options.json:
        json_output.emit([{name: getattr(found, name) for name in FIELDS} for found in findings])
    else:
        display.table(map(_row, findings), wide_column=1)
    if failed := [found for found in findings if not found.ok]:
        sys.stdout.flush()  # the summary comes last, also in a pipe
        names = ", ".join(found.check for found in failed)
        hint = " Try `memtui doctor --fix`." * any(found.fix for found in failed)
        raise MemtuiError(f"{plural(len(failed), 'check')} failed: {names}.{hint}")
    if not options.json:
        display.say("All is well.")


def _row(found: Finding) -> list[Text]:
    state = ("fixed", "yellow") if found.fixed else ("ok", "green") if found.ok else ("FAIL", "red")
    remedy = "" if found.ok else f"\n{found.remedy}"
    said = display.text((f"{found.check}: ", "bold"), found.finding, (remedy, "cyan"))
    return [display.text(state), said]


def sweep(options: Namespace) -> None:
    with own_store() as store:
        swept = sweeping.sweep(store, options.budget)
    if options.json:
        json_output.emit(asdict(swept))
        return
    display.say(f"Expired {plural(swept.expired, 'stale proposal')}.")
    if swept.rebuilt:
        display.say("Finished an archive or an erasure that had been cut short.")
    if swept.archives_removed:
        display.say(
            f"Removed {plural(swept.archives_removed, 'archive')} that the store holds too."
        )
    display.say(f"The store takes {maintenance.size(swept.size_after)}", _change(swept))
    if not swept.finished:
        display.say("The time ran out. Run it again, or give it a larger --budget.")


def _change(swept: sweeping.Swept) -> str:
    freed = swept.size_before - swept.size_after
    return f", {maintenance.size(freed)} less than before." if freed > 0 else "."
