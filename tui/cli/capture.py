"""The commands that read transcripts and pause capture.

What needs the distiller is imported where it is used, so that an idle ingest does without.
"""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from ...core.capture.ingest import ingest as read_transcripts
from ...core.errors import MemtuiError, NotFoundError
from ...core.exporters.rules_file import refresh_published
from ...core.model import PERSON
from ...core.store import pauses
from ...core.store.database import Store
from ...core.store.pauses import Pause
from ...core.store.project_identity import ensure_project
from ...core.store.sessions import agents_id, find_session
from ...core.text.display import plural, printable
from ...core.transcripts.labels import agent_name
from ...core.transcripts.plain import PlainReader
from ...hooks.agents import current_actor, history_folders
from ...hooks.background.catch_up import history_places
from ...hooks.background.jobs import note_waiting_jobs
from ..format import words
from . import display, json_output
from .context import folder_of, own_store
from .prompts import progress_bar

SHORTEST_SESSION_ID = 20


def _plain_reader(store: Store, options: Namespace) -> PlainReader | None:
    """In a folder, only a flag shows that files of no agent's are meant as transcripts."""
    if not (options.source or options.session_id):
        if not options.paths or any(Path(path).is_dir() for path in options.paths):
            return None
    elif not options.paths:
        raise MemtuiError("--source and --session-id describe a transcript. Name its file too.")
    host, session = agent_name(options.source or "plain"), printable(options.session_id or "")
    return PlainReader(host, session, folder_of(store, options))


def _whole_histories(paths: list[Path]) -> list[Path]:
    """An agent may have written a file that it singles out, even one in a history folder."""
    named = [path.resolve() for path in paths]
    return [place for place in history_folders() if any(map(place.resolve().is_relative_to, named))]


def ingest(options: Namespace) -> None:
    paths = [Path(path) for path in options.paths] or history_folders()
    with own_store() as store, progress_bar("Reading") as progress:
        note_waiting_jobs(store)
        trusted = None if current_actor() == PERSON else _whole_histories(paths)
        plain = _plain_reader(store, options)
        report = read_transcripts(store, paths, progress, plain=plain, trusted=trusted)
        refresh_published(store)
    if options.json:
        json_output.emit(asdict(report))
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


def redistill(options: Namespace) -> None:
    from ...core.maintenance import redistill as redistilling

    with own_store() as store:
        with progress_bar("Distilling") as progress:
            plan = redistilling.plan_redistill(store, progress)
        if not options.dry_run:
            redistilling.redistill(store, plan)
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
        display.say("Nothing was changed.")
    elif any(changes.values()):
        display.say("`memtui undo` takes it all back.")


def _pause_of(store: Store, options: Namespace) -> tuple[Pause, str]:
    if options.all:
        return Pause(), "everywhere"
    if options.session:
        try:
            session = agents_id(find_session(store, options.session).native_id)
        except NotFoundError:
            session = printable(options.session)  # it may have said nothing yet
            if len(session) < SHORTEST_SESSION_ID:
                raise
        return Pause(session=session), f"for session {session}"
    project = ensure_project(store, folder_of(store, options))
    return Pause(project_id=project.id), f"in {project.path}"


def pause(options: Namespace) -> None:
    with own_store() as store:
        what, where = _pause_of(store, options)
        changed = pauses.pause(store, what, history_places())
    if options.json:
        json_output.emit({"paused": True, "changed": changed})
    else:
        display.say(f"Capture is paused {where}. What is said until you unpause is never stored.")


def unpause(options: Namespace) -> None:
    with own_store() as store:
        what, where = _pause_of(store, options)
        changed = pauses.unpause(store, what, history_places())
        remaining = words.paused_places(store)
    if options.json:
        json_output.emit({"paused": False, "changed": changed, "still_paused": remaining})
        return
    display.say(f"Capture is on again {where}." if changed else f"There was no pause {where}.")
    if remaining:
        display.say(f"Still paused: {', '.join(remaining)}.")
