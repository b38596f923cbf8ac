"""`ingest`, `redistill`, `pause` and `unpause`."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ...core.api import Memory
from ...core.api.capture import Pause
from ...core.errors import MemtuiError
from ...core.model import PERSON
from ...core.text.display import plural
from ..format import words
from . import display
from .context import opened, warn
from .prompts import UNCHANGED, progress_bar

NO_HISTORY = "No agent's history was found. Name a file or a folder, or try `memtui demo`."


def ingest(options: Namespace) -> None:
    with opened(options) as memory:
        _clean_up(memory)
        paths = options.paths or None
        with progress_bar("Reading") as progress:
            report = memory.capture.ingest(
                paths, source=options.source, session_id=options.session_id, progress=progress
            )
        has_followed = report.followed.files or report.followed.retired
        has_history = paths or memory.capture.history() or has_followed
    lines = [words.ingest_summary(report)]
    if report.events:
        lines.append(f"Stored {report.stored_tokens:,} of about {report.raw_tokens:,} tokens.")
    lines += words.ingest_remarks(report)
    display.result(options, asdict(report), *(lines if has_history else [NO_HISTORY]))
    if report.problems:
        others = len(report.problems) - 1
        more = f" So with {plural(others, 'other file')}." if others else ""
        raise MemtuiError(f"{report.problems[0]}{more} The rest was read.")


def _clean_up(memory: Memory) -> None:
    """For a person with no hooks, and so no worker."""
    if memory.capture.is_clean_up_due():
        with progress_bar("Cleaning up") as progress:
            done = memory.capture.clean_up(progress)
        if done and not (sys.stderr.isatty() and memory.actor == PERSON):  # who is told at the end
            warn(words.clean_up_news(done))


def redistill(options: Namespace) -> None:
    with opened(options) as memory:
        with progress_bar("Distilling") as progress:
            plan = memory.capture.plan_redistill(progress)
        if not options.dry_run:
            memory.capture.redistill(plan)
    changes = {
        "found": [teaching.statement.claim.text for teaching in plan.new],
        "revised": [teaching.statement.claim.text for _, teaching in plan.revised],
        "withdrawn": [fact.text for fact in plan.withdrawn],
        "restored": [fact.text for fact in plan.restored],
    }
    lines = [f"{change:<10} {text}" for change, texts in changes.items() for text in texts]
    counted = ", ".join(f"{len(texts):,} {change}" for change, texts in changes.items())
    lines.append(f"Read {plural(plan.sessions, 'session')}: {counted}.")
    if plan.archived:
        lines.append(f"Left out {plural(plan.archived, 'archived session')}.")
    if options.dry_run:
        lines.append(UNCHANGED)
    elif any(changes.values()):
        lines.append("`memtui undo` takes it all back.")
    counts = {"sessions": plan.sessions, "archived": plan.archived}
    display.result(options, {"dry_run": options.dry_run, **counts, **changes}, *lines)


def pause(options: Namespace) -> None:
    with opened(options) as memory:
        what, changed = memory.capture.pause(None if options.all else options.session)
        where = _where(memory, what)
    news = f"Capture is paused {where}. What is said until you unpause is never stored."
    display.result(options, {"paused": True, "changed": changed}, news)


def unpause(options: Namespace) -> None:
    with opened(options) as memory:
        what, changed = memory.capture.unpause(None if options.all else options.session)
        where = _where(memory, what)
        remaining = words.paused_places(memory)
    news = [f"Capture is on again {where}." if changed else f"There was no pause {where}."]
    if remaining:
        news.append(f"Still paused: {', '.join(remaining)}.")
    display.result(options, {"paused": False, "changed": changed, "still_paused": remaining}, *news)


def _where(memory: Memory, pause: Pause) -> str:
    if pause.project_id:
        return f"in {memory.projects.get(pause.project_id).path}"
    return f"for session {pause.session}" if pause.session else "everywhere"
