"""`status`: what the store holds, and whether capture is working."""

from argparse import Namespace
from dataclasses import replace

from ...core.api import EVERYTHING, Memory
from ...core.api.recovery import last_backup, made_at
from ...core.text.display import plural, printable
from ...hooks.health import Health, capture_health, resume_waiting_work
from ..format import words
from ..format.local_models import judge_state
from ..format.model import MODEL_IS_OFF, history_rows, model_rows
from . import display, json_output
from .context import opened


def status(options: Namespace) -> None:
    with opened(options) as memory:
        # Health first: once it says that nothing is pending, the counts must hold that work.
        health = capture_health(memory.home)
        if options.json:
            json_output.emit(json_output.status(memory, health))
        else:
            _show(memory, health, options.all)
    resume_waiting_work(memory.home)


def _show(memory: Memory, health: Health, everything: bool) -> None:
    if health.loss:  # not in the table, which would break its command across lines
        print(printable(str(health.loss)), end="\n\n")
        health = replace(health, last_fault=None)
    totals, backup = memory.capture.totals(), last_backup(memory.home)
    read = plural(totals.files, "file")
    if totals.skipped_lines:
        read += f", {plural(totals.skipped_lines, 'damaged or oversized line')} skipped"
    is_captured = memory.capture.is_on_here()
    rows = {
        "This project": None if everything else words.counts_summary(memory.counts()),
        "All projects": words.counts_summary(memory.within(EVERYTHING).counts()),
        **words.health_rows(memory, health),
        **(model_rows(memory) or {"Model": MODEL_IS_OFF}),
        **history_rows(memory),
        "Search": "by words and by meaning" if memory.semantic.is_on else None,
        "Conflicts": judge_state(memory),
        "This folder": None if is_captured else "is not captured, because of a setting",
        "Read": read,
        "Followed": words.followed_files(memory.within(EVERYTHING).files.list()),
        "Kept": f"{plural(totals.events, 'event')}, in {memory.config.general.mode} mode",
        "Tokens": f"{totals.stored_tokens:,} stored of about {totals.raw_tokens:,} read",
        "Store": str(memory.home.store),
        "Backup": words.moment(made_at(backup)) if backup else "none yet",
        "Config": str(memory.home.config_file),
    }
    display.labelled(rows)
