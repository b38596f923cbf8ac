"""`archive`, `restore`, `backup`, `forget` and `sweep`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from ...core.api import Memory
from ...core.api.maintenance import DEFAULT_DAYS, TRANSCRIPTS_REMAIN, Archived, ForgetPlan
from ...core.api.recovery import backup_in, find_loss, inspect_backup, known_backups
from ...core.errors import MemtuiError, NotFoundError, RefusedError
from ...core.files import typed_path
from ...core.paths import Home
from ...core.text.display import plural
from ...hooks.memory import local_caller, restore_backup
from ..format import maintenance, words
from . import display, json_output
from .context import opened, warn
from .prompts import agreed, progress_bar


def archive(options: Namespace) -> None:
    with opened(options) as memory:
        only = [s.id for name in options.session for s in memory.sessions.named(name)] or None
        age = options.before or (None if only else f"{DEFAULT_DAYS}d")
        plan = memory.maintenance.plan_archive(age, only)
        lines = maintenance.archive_plan(memory, plan)
        if not (plan.sessions or options.all or only):
            lines.append("Other projects may have some: try --all.")
        done = None
        if agreed(options, lines, "Archive them?" if plan.sessions else "", reversible=True):
            with progress_bar("Archiving") as progress:
                done = memory.maintenance.archive(plan, progress)
    if options.json:
        planned = {"planned": [s.native_id for s in plan.sessions], "estimated_bytes": plan.bytes}
        json_output.emit({**planned, "applied": bool(done), **asdict(done or Archived())})
    elif done:
        display.say("\n".join(maintenance.archive_result(done)))
    if done and done.problems:
        raise MemtuiError(f"{done.problems[0]} That session was left as it is.")


def restore(options: Namespace) -> None:
    if options.session and backup_in(Path(options.session)):
        _restore_backup(Path(options.session), options)
        return
    with opened(options) as memory:
        parts = memory.sessions.named(options.session)
        session, archived = parts[0], [part for part in parts if part.archived]
        if not archived:
            raise RefusedError(f"Session {session.native_id} is not archived.")
        events = 0 if options.dry_run else memory.maintenance.restore(archived)
    shape = {"id": session.native_id, "applied": not options.dry_run, "events": events}
    did = f"Restored {plural(events, 'event')}"
    what = "This brings back the raw log" if options.dry_run else did
    display.result(options, shape, f"{what} of: {session.title}")


def backup(options: Namespace) -> None:
    if options.restore:
        _restore_backup(typed_path(options.restore), options)
        return
    into = typed_path(options.folder) if options.folder else None
    with opened(options, ignore_settings=True) as memory:
        if applied := not options.dry_run:
            folder, problems = memory.maintenance.back_up(into)
        else:
            folder, problems = into or memory.home.backups, memory.maintenance.archive_problems()
    shape = {"path": str(folder), "applied": applied, "problems": problems}
    what = "Backed up and checked" if applied else "This makes a new backup in"
    display.result(options, shape, f"{what}: {folder}", *problems)


def _restore_backup(folder: Path, options: Namespace) -> None:
    """Goes back to a backup without opening the store first, since that may be broken."""
    home, found = Home.default(), inspect_backup(folder)
    lines = [
        f"{found.folder}, from {words.moment(found.made_at)}, holds:",
        f"  {words.counts_summary(found.counts)}, {plural(found.archives, 'archive')}",
        *found.problems,
        "What was stored since the loss is added to it."
        if find_loss(home)
        else "It replaces the whole store. The present one is kept as an automatic backup.",
    ]
    if found.folder.resolve() not in [path.resolve() for path in known_backups(home)]:
        lines.append("`forget` doesn't reach this copy: what you forgot since it was made returns.")
    applied = agreed(options, lines, "Restore it?")
    kept = restore_backup(home, found, local_caller(warn=warn)) if applied else None
    news = ["Restored. `memtui ingest` reads what was said since."] if applied else []
    if kept:
        news.append(f"The previous store is in {kept}")
    shape = {"path": str(found.folder), "applied": applied, "previous": kept and str(kept)}
    display.result(options, shape, *news)


def _plan_forget(memory: Memory, options: Namespace) -> tuple[ForgetPlan, str]:
    """Returns the plan, and a name for what it erases."""
    plan = memory.maintenance.plan_forget
    named = any(given is not None for given in (options.session, options.fact, options.matching))
    if options.project and (named or options.secrets):
        options.usage_error("--project forgets a whole project; the other flags are store-wide")
    if options.session is not None:
        try:
            session = memory.sessions.get(options.session)
        except NotFoundError:
            found = plan(session=options.session)
            return found, f"Session {found.target.key}, which is only in a backup"
        name = f"Session {session.native_id} in {session.project_path}: {session.title}"
        return plan(session=session), name
    if options.fact is not None:
        fact = memory.facts.get(options.fact)
        return plan(fact=fact), f"Fact {fact.id}: {fact.text}"
    if options.matching is not None:
        return plan(text=options.matching), "That text, in every project"
    if options.secrets:
        return plan(secrets=True), "The secrets that memtui can recognise, in every project"
    if not options.project:
        flags = "--session, --fact, --matching, --secrets or --project"
        options.usage_error(f"name what to forget: {flags}")
    if (project := memory.project) is None:
        raise NotFoundError(f"memtui knows no project at {options.project}.")
    return plan(project=project), f"The project {project.path}"


def forget(options: Namespace) -> None:
    with opened(options, ignore_settings=True) as memory:
        if not options.dry_run:
            memory.maintenance.finish_erasure()
        plan, name = _plan_forget(memory, options)
        remaining = plan.out_of_reach
        lines = [name, *maintenance.forget_plan(plan)]
        if applied := agreed(options, lines, "Forget it for good?"):
            with progress_bar("Forgetting") as progress:
                remaining = memory.maintenance.forget(plan, progress)
    if options.json:
        outcome = {"applied": applied, "subject": name, **json_output.forget_plan(plan)}
        json_output.emit({**outcome, "remaining": [*remaining, TRANSCRIPTS_REMAIN]})
    elif applied:
        found = plan.sessions or plan.events or plan.facts
        done = "Forgotten." if found else "No session or fact in the store matched."
        display.say("\n".join([done, *remaining, TRANSCRIPTS_REMAIN]))


def sweep(options: Namespace) -> None:
    with opened(options) as memory:
        swept = memory.maintenance.sweep(options.budget)
    lines = [f"Expired {plural(swept.expired, 'stale proposal')}."]
    if swept.rebuilt:
        lines.append("Finished an archive or an erasure that had been cut short.")
    if removed := swept.archives_removed:
        lines.append(f"Removed {plural(removed, 'archive')} that the store holds too.")
    freed = swept.size_before - swept.size_after
    less = f", {maintenance.size(freed)} less than before" if freed > 0 else ""
    lines.append(f"The store takes {maintenance.size(swept.size_after)}{less}.")
    if not swept.finished:
        lines.append("The time ran out. Run it again, or give it a larger --budget.")
    display.result(options, asdict(swept), *lines)
