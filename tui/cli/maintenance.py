"""The commands that archive, back up and forget."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ...core import clock
from ...core.config.load import Config
from ...core.errors import ConfigError, MemtuiError, NotFoundError, RefusedError, StoreError
from ...core.exporters.rules_file import refresh_published
from ...core.maintenance import archive as archiving
from ...core.maintenance import forget as forgetting
from ...core.maintenance.backup import (
    archive_problems,
    back_up,
    backup_in,
    inspect_backup,
    known_backups,
)
from ...core.maintenance.erasure import Target, What
from ...core.maintenance.lost_store import find_loss
from ...core.maintenance.space import owes_a_rebuild, rebuild
from ...core.paths import Home
from ...core.store.database import Store, open_store
from ...core.store.exclusive import exclusively
from ...core.store.journal import Job, note_job
from ...core.store.project_identity import find_project
from ...core.store.sessions import find_session, named_sessions
from ...core.store.view import EVERYTHING
from ...core.text.display import plural, printable
from ...hooks.forget import TRANSCRIPTS_REMAIN, forget_everywhere
from ..format import maintenance, words
from ..typed_path import typed_path
from . import display, json_output
from .context import fact_named, folder_of, own_store, view_of
from .prompts import agreed, progress_bar


def archive(options: Namespace) -> None:
    with own_store() as store:
        only = [s.id for name in options.session for s in named_sessions(store, name)] or None
        age = options.before or (None if only else f"{archiving.DEFAULT_DAYS}d")
        before = clock.parse_date(age) if age else None
        plan = archiving.plan_archive(
            store, EVERYTHING if only else view_of(store, options), before, only
        )
        lines = maintenance.archive_plan(store, plan)
        if not (plan.sessions or options.all or only):
            lines.append("Other projects may have some: try --all.")
        done = None
        if agreed(options, lines, "Archive them?" * bool(plan.sessions), reversible=True):
            with progress_bar("Archiving") as progress:
                done = archiving.archive(store, plan, progress)
            note_job(store, Job.ARCHIVE)
    if options.json:
        planned = {"planned": [s.native_id for s in plan.sessions], "estimated_bytes": plan.bytes}
        json_output.emit({**planned, "applied": bool(done), **asdict(done or archiving.Archived())})
    elif done:
        display.say("\n".join(maintenance.archive_result(done)))
    if done and done.problems:
        raise MemtuiError(f"{done.problems[0]} That session was left as it is.")


def restore(options: Namespace) -> None:
    if options.session and backup_in(Path(options.session)):
        _restore_backup(Path(options.session), options)
        return
    with own_store() as store:
        parts = named_sessions(store, options.session)
        session, archived = parts[0], [part for part in parts if part.archived]
        if not archived:
            raise RefusedError(f"Session {session.native_id} is not archived.")
        events = 0
        if not options.dry_run:
            events = sum(archiving.restore(store, part) for part in archived)
            note_job(store, Job.RESTORE)
    if options.json:
        json_output.emit(
            {"id": session.native_id, "applied": not options.dry_run, "events": events}
        )
    elif options.dry_run:
        display.say(f"This brings back the raw log of: {session.title}")
    else:
        display.say(f"Restored {plural(events, 'event')} of: {session.title}")


def backup(options: Namespace) -> None:
    if options.restore:
        _restore_backup(typed_path(options.restore), options)
        return
    into = typed_path(options.folder) if options.folder else None
    with open_store(Home.default(), Config()) as store:  # a bad setting must not stop it
        applied = not options.dry_run
        folder = back_up(store, into) if applied else into or store.home.backups
        problems = archive_problems(store, store.home)
    if options.json:
        json_output.emit({"path": str(folder), "applied": applied, "problems": problems})
    else:
        what = "Backed up and checked" if applied else "This makes a new backup in"
        display.say("\n".join([f"{what}: {folder}", *problems]))


def _restore_backup(folder: Path, options: Namespace) -> None:
    """It doesn't open the store first, which may be the thing that is broken."""
    from ...core.api.recovery import go_back  # slow: it loads the importer

    found = inspect_backup(folder)
    lines = [
        f"{found.folder}, from {words.moment(found.made_at)}, holds:",
        f"  {words.counts_summary(found.counts)}, {plural(found.archives, 'archive')}",
        *found.problems,
        "What was stored since the loss is added to it."
        if find_loss(Home.default())
        else "It replaces the whole store. The present one is kept as an automatic backup.",
    ]
    if found.folder.resolve() not in [path.resolve() for path in known_backups(Home.default())]:
        lines.append("`forget` doesn't reach this copy: what you forgot since it was made returns.")
    applied = agreed(options, lines, "Restore it?")
    kept = go_back(Home.default(), found) if applied else None
    if applied:
        with suppress(ConfigError), own_store() as store:  # a bad setting must not fail it
            refresh_published(store)
    if options.json:
        json_output.emit(
            {"path": str(found.folder), "applied": applied, "previous": kept and str(kept)}
        )
    elif applied:
        display.say("Restored. `memtui ingest` reads what was said since.")
        if kept:
            display.say(f"The previous store is in {kept}")


def _target(store: Store, options: Namespace) -> tuple[Target, str]:
    """With its name, for the plan."""
    named = (options.session, options.fact, options.matching) != (None,) * 3
    if options.project and (named or options.secrets):
        options.usage_error("--project forgets a whole project; the other flags are store-wide")
    if options.session is not None:
        try:
            session = find_session(store, options.session)
        except NotFoundError:
            if target := forgetting.target_in_backups(store.home, printable(options.session)):
                return target, f"Session {target.key}, which is only in a backup"
            raise
        name = f"Session {session.native_id} in {session.project_path}: {session.title}"
        return forgetting.session_target(session), name
    if options.fact is not None:
        fact = fact_named(store, options.fact)
        return forgetting.fact_target(fact), f"Fact {fact.id}: {fact.text}"
    if options.matching is not None:
        return forgetting.text_target(options.matching), "That text, in every project"
    if options.secrets:
        return Target(What.SECRETS), "The secrets that memtui can recognise, in every project"
    if not options.project:
        flags = "--session, --fact, --matching, --secrets or --project"
        options.usage_error(f"name what to forget: {flags}")
    if (project := find_project(store, folder_of(store, options))) is None:
        raise NotFoundError(f"memtui knows no project at {options.project}.")
    return forgetting.project_target(store, project), f"The project {project.path}"


def forget(options: Namespace) -> None:
    with open_store(Home.default(), Config()) as store:
        # An erasure that was killed in its last step has no target left to name.
        if owes_a_rebuild(store.home) and not options.dry_run:
            with exclusively(store.home), suppress(StoreError):
                rebuild(store)
        target, name = _target(store, options)
        plan = forgetting.plan_forget(store, target)
        remaining = plan.out_of_reach
        if applied := agreed(
            options, [name, *maintenance.forget_plan(plan)], "Forget it for good?"
        ):
            with progress_bar("Forgetting") as progress:
                remaining = forget_everywhere(store, plan, progress)
    if options.json:
        json_output.emit(
            {
                "applied": applied,
                "subject": name,
                "sessions": plan.sessions,
                "events": plan.events,
                "facts": [fact.id for fact in plan.facts],
                "replaced": [
                    {"id": old.id, "text": old.text, "by": old.superseded_by, "stays": old.status}
                    for old in plan.replaced
                ],
                "archives": plan.archives,
                "backups": [str(path) for path in plan.backups],
                "remaining": [*remaining, TRANSCRIPTS_REMAIN],
            }
        )
    elif applied:
        found = plan.sessions or plan.events or plan.facts
        done = "Forgotten." if found else "No session or fact in the store matched."
        display.say("\n".join([done, *remaining, TRANSCRIPTS_REMAIN]))
