"""What the store holds, and whether capture is working."""

from argparse import Namespace
from dataclasses import asdict, replace

from ...core import clock
from ...core.api import EVERYTHING
from ...core.api.recovery import last_backup, made_at
from ...core.text.display import plural, printable
from ...hooks.health import capture_health, resume_waiting_work
from ..format import words
from ..format.model import model_rows, model_shape
from . import display, json_output
from .context import opened


def status(options: Namespace) -> None:
    with opened(options) as memory:
        # Health first: once it says that nothing is pending, the counts must hold that work.
        home, settings, health = memory.home, memory.config.general, capture_health(memory.home)
        counts, totals = memory.counts(), memory.capture.totals()
        everywhere, paused = memory.within(EVERYTHING).counts(), words.paused_places(memory)
        told = replace(health, last_fault=None) if health.loss else health
        capture, is_captured = words.health_rows(memory, told), memory.capture.is_on_here()
        by_meaning = memory.semantic.is_on
        model = model_shape(memory) if options.json else model_rows(memory)
    resume_waiting_work(home)
    backup = last_backup(home)
    fault, last_capture = health.last_fault, totals.last_capture
    if options.json:
        json_output.emit(
            {
                "pending": health.pending,
                "set_aside": health.set_aside,
                **asdict(counts),
                **asdict(totals),
                "last_capture": last_capture and clock.iso(last_capture),
                "last_fault": {"message": fault.message, "at": clock.iso(fault.at)}
                if fault
                else None,
                "lost": bool(health.loss),
                "last_backup": backup and {"path": str(backup), "at": clock.iso(made_at(backup))},
                "paused": paused,
                "model": model,
                "semantic": by_meaning,
                "mode": settings.mode,
                "store": str(home.store),
                "config": str(home.config_file),
            }
        )
        return
    skipped = f", {plural(totals.skipped_lines, 'damaged or oversized line')} skipped" * bool(
        totals.skipped_lines
    )
    rows = {
        "This project": None if options.all else words.counts_summary(counts),
        "All projects": words.counts_summary(everywhere),
        **capture,
        **model,
        "Search": "by words and by meaning" if by_meaning else None,
        "This folder": None if is_captured else "is not captured, because of a setting",
        "Read": f"{plural(totals.files, 'file')}{skipped}",
        "Kept": f"{plural(totals.events, 'event')}, in {settings.mode} mode",
        "Tokens": f"{totals.stored_tokens:,} stored of about {totals.raw_tokens:,} read",
        "Store": str(home.store),
        "Backup": words.moment(made_at(backup)) if backup else "none yet",
        "Config": str(home.config_file),
    }
    if health.loss:  # not in the table, which would break its command across lines
        print(printable(str(health.loss)), end="\n\n")
    display.labelled(rows)
