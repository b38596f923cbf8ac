"""`doctor`."""

import sys
from argparse import Namespace

from ...core.api.recovery import Finding
from ...core.errors import MemtuiError
from ...core.paths import Home
from ...core.text.display import plural
from ...hooks.doctor.checks import examine, repair
from . import display, json_output
from .context import opened


def doctor(options: Namespace) -> None:
    """Runs the checks without opening the store first, since that may be what is broken."""
    if options.start_afresh:
        with opened(options, ignore_settings=True) as memory:
            kept = memory.maintenance.start_afresh()
        if not options.json:
            display.say("Started afresh.", f" The last backup stays in {kept}" if kept else "")
    findings = (repair if options.fix else examine)(Home.default())
    if options.json:
        json_output.emit([*map(json_output.finding, findings)])
    else:
        display.table(map(_row, findings), wide_column=1)
    if failed := [found for found in findings if not found.ok]:
        sys.stdout.flush()  # the summary comes last, also in a pipe
        names = ", ".join(found.check for found in failed)
        hint = " Try `memtui doctor --fix`." if any(found.fix for found in failed) else ""
        raise MemtuiError(f"{plural(len(failed), 'check')} failed: {names}.{hint}")
    if not options.json:
        display.say("All is well.")


def _row(found: Finding) -> list[display.Cell]:
    state = ("fixed", "yellow") if found.fixed else ("ok", "green") if found.ok else ("FAIL", "red")
    remedy = "" if found.ok else f"\n{found.remedy}"
    return [state, display.text((f"{found.check}: ", "bold"), found.finding, (remedy, "cyan"))]
