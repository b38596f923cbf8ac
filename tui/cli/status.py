"""What the store holds, and whether capture is working."""

from argparse import Namespace
from dataclasses import asdict, replace

from ...core import clock
from ...core.maintenance.backup import last_backup
from ...core.search.semantic.files import is_on
from ...core.store.copies import made_at
from ...core.store.counts import capture_totals, count_memory
from ...core.store.project_identity import project_root
from ...core.store.view import EVERYTHING
from ...core.text.display import plural, printable
from ...hooks.health import capture_health, resume_waiting_work
from ..format import words
from ..format.model import model_rows, model_shape
from . import display, json_output
from .context import folder_of, own_store, view_of


def status(options: Namespace) -> None:
    with own_store() as store:
        # Health first: once it says that nothing is pending, the counts must hold that work.
        home, settings, health = store.home, store.config.general, capture_health(store.home)
        counts, totals = count_memory(store, view_of(store, options)), capture_totals(store)
        everywhere, paused = count_memory(store, EVERYTHING), words.paused_places(store)
        told = replace(health, last_fault=None) if health.loss else health
        capture, folder = words.health_rows(store, told), folder_of(store, options)
        off_here = not store.config.for_folder(folder, project_root(folder)).sync
        model = model_shape(store) if options.json else model_rows(store)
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
                "semantic": is_on(home),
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
        "Search": "by words and by meaning" * is_on(home),
        "This folder": "is not captured, because of a setting" * off_here,
        "Read": f"{plural(totals.files, 'file')}{skipped}",
        "Kept": f"{plural(totals.events, 'event')}, in {settings.mode} mode",
        "Tokens": f"{totals.stored_tokens:,} stored of about {totals.raw_tokens:,} read",
        "Store": str(home.store),
        "Backup": words.moment(made_at(backup)) if backup else "none yet",
        "Config": str(home.config_file),
    }
    if health.loss:  # not in the table, which would break its command across lines
        print(printable(str(health.loss)), end="\n\n")
    shown = ([display.text((name, "dim")), display.text(v)] for name, v in rows.items() if v)
    display.table(shown, wide_column=1)
