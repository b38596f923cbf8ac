"""The commands that open the app, read transcripts and report on the store."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from ...core import clock
from ...core.capture.ingest import Progress
from ...core.capture.ingest import ingest as read_transcripts
from ...core.config import Config
from ...core.errors import MemtuiError
from ...core.store.counts import capture_totals, count_memory
from ...core.store.database import Store, open_store
from ...core.store.view import EVERYTHING, GLOBAL_ONLY
from ...core.text import plural
from ...hooks.hosts import history_folders
from .. import words
from . import display, shapes
from .context import own_store, view_of


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise MemtuiError("The app needs a terminal. `memtui --help` lists commands for scripts.")


def _run_app(store: Store, options: Namespace, is_demo: bool) -> str | None:
    from ..app import MemtuiApp

    view = EVERYTHING if is_demo else view_of(store, options)
    if view == GLOBAL_ONLY and options.project:
        raise MemtuiError(f"memtui knows no project at {options.project}.")
    app = MemtuiApp(store, EVERYTHING if view == GLOBAL_ONLY else view, is_demo=is_demo)
    outcome = app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return outcome


def open_app(options: Namespace) -> None:
    with own_store() as store:
        _require_terminal()
        outcome = _run_app(store, options, is_demo=False)
    if outcome == "demo":
        demo(options)


def demo(options: Namespace) -> None:
    from ...core.demo import demo_home

    _require_terminal()
    with demo_home() as home, open_store(home, Config()) as store:
        _run_app(store, options, is_demo=True)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def ingest(options: Namespace) -> None:
    paths = [Path(path) for path in options.paths] or history_folders()
    with own_store() as store, _progress_bar() as progress:
        report = read_transcripts(store, paths, progress)
    if options.json:
        shapes.emit(asdict(report))
    elif not paths:
        display.say("No agent's history was found. Name a file or a folder, or try `memtui demo`.")
    else:
        display.say(words.ingest_summary(report))
        if report.events:
            display.say(f"Stored {report.stored_tokens:,} of about {report.raw_tokens:,} tokens.")
        for remark in words.ingest_remarks(report):
            display.say(remark)
    if report.problems:
        others = len(report.problems) - 1
        more = f" So with {plural(others, 'other file')}." if others else ""
        raise MemtuiError(f"{report.problems[0]}{more} The rest was read.")


def status(options: Namespace) -> None:
    with own_store() as store:
        counts, totals = count_memory(store, view_of(store, options)), capture_totals(store)
        everywhere = count_memory(store, EVERYTHING)
        home, settings = store.home, store.config.general
    if options.json:
        whole = {
            "pending": 0,  # reading files leaves no work queued
            **asdict(counts),
            **asdict(totals),
            "last_capture": totals.last_capture and clock.iso(totals.last_capture),
            "sync": settings.sync,
            "mode": settings.mode,
            "store": str(home.store),
            "config": str(home.config_file),
        }
        shapes.emit(whole)
        return
    rows = {}
    if not options.all:
        rows["This project"] = words.counts_summary(counts)
    rows["All projects"] = words.counts_summary(everywhere)
    last = f"last read {words.moment(totals.last_capture)}" if totals.last_capture else "never run"
    rows["Capture"] = f"{settings.mode} mode, {last}" + ("" if settings.sync else ", paused")
    rows["Read"] = f"{plural(totals.files, 'file')}, {plural(totals.events, 'event')} kept"
    if totals.skipped_lines:
        rows["Read"] += f", {plural(totals.skipped_lines, 'damaged line')} skipped"
    rows["Tokens"] = f"{totals.stored_tokens:,} stored of about {totals.raw_tokens:,} read"
    rows |= {"Store": str(home.store), "Config": str(home.config_file)}
    display.table(([display.text((k, "dim")), display.text(v)] for k, v in rows.items()), 1)
