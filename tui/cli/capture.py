"""`ingest`, `redistill`, `pause` and `unpause`."""

from argparse import Namespace
from dataclasses import asdict

from ...core.api import Memory
from ...core.api.capture import Pause
from ...core.errors import MemtuiError
from ...core.text.display import plural
from ..format import words
from . import display, json_output
from .context import opened
from .prompts import UNCHANGED, progress_bar


def ingest(options: Namespace) -> None:
    with opened(options) as memory, progress_bar("Reading") as progress:
        paths = options.paths or None
        report = memory.capture.ingest(
            paths, source=options.source, session_id=options.session_id, progress=progress
        )
        has_history = paths or memory.capture.history()
    if options.json:
        json_output.emit(asdict(report))
    elif not has_history:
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
    if options.json:
        counts = {"sessions": plan.sessions, "archived": plan.archived}
        json_output.emit({"dry_run": options.dry_run, **counts, **changes})
        return
    for change, texts in changes.items():
        for text in texts:
            display.say(f"{change:<10} {text}")
    counted = ", ".join(f"{len(texts):,} {change}" for change, texts in changes.items())
    display.say(f"Read {plural(plan.sessions, 'session')}: {counted}.")
    if plan.archived:
        display.say(f"Left out {plural(plan.archived, 'archived session')}.")
    if options.dry_run:
        display.say(UNCHANGED)
    elif any(changes.values()):
        display.say("`memtui undo` takes it all back.")


def pause(options: Namespace) -> None:
    with opened(options) as memory:
        what, changed = memory.capture.pause(None if options.all else options.session)
        where = _where(memory, what)
    if options.json:
        json_output.emit({"paused": True, "changed": changed})
    else:
        display.say(f"Capture is paused {where}. What is said until you unpause is never stored.")


def unpause(options: Namespace) -> None:
    with opened(options) as memory:
        what, changed = memory.capture.unpause(None if options.all else options.session)
        where = _where(memory, what)
        remaining = words.paused_places(memory)
    if options.json:
        json_output.emit({"paused": False, "changed": changed, "still_paused": remaining})
        return
    display.say(f"Capture is on again {where}." if changed else f"There was no pause {where}.")
    if remaining:
        display.say(f"Still paused: {', '.join(remaining)}.")


def _where(memory: Memory, pause: Pause) -> str:
    if pause.project_id:
        return f"in {memory.projects.get(pause.project_id).path}"
    return f"for session {pause.session}" if pause.session else "everywhere"
