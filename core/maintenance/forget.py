"""Forgets for good: in the store, its archives and our backups.

The store comes last, so after an interruption the same command finds its target and carries on.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..capture.sessions import opening_of
from ..codemap.database import drop_map, forget_text
from ..errors import MemtuiError, NotFoundError, RefusedError
from ..model import Fact, Project, Session
from ..paths import Home
from ..store.archive_file import (
    archive_files,
    archive_path,
    read_archives,
    remove_drafts,
    write_archive,
)
from ..store.backups import (
    known_backups,
    open_backup,
    remove_unfinished_backups,
    unreachable_backups,
)
from ..store.carry_over import carry_over
from ..store.database import IN_LIST, Store, exclusively
from ..store.facts import facts_by_id, select_facts
from ..store.indexes import writing_events
from ..store.journal import Job, note_job
from ..store.pace import Progress, long_turn
from ..store.projects import project_uid
from ..store.published import list_vaults
from ..store.tombstones import add_tombstone
from ..text.display import printable
from .archive import settle_claims, stand_in_uid
from .erase_rows import erase_events, erase_rows, summarise_archive
from .erasure import Erasure, Target, What, erasure_of, matching_events, merged_parts
from .space import mark_rebuild_pending, rebuild

SHORTEST_TEXT = 2
Openings = dict[tuple[str, str, str], str | None]  # by host, session and sub-agent


@dataclass(frozen=True)
class ForgetPlan:
    target: Target
    sessions: int  # that go whole
    events: int  # that go, or in which the words are blanked
    facts: list[Fact]
    archives: int
    backups: list[Path]
    out_of_reach: list[str] = field(default_factory=list)  # what may still hold it, and why
    vaults: int = 0
    replaced: list[Fact] = field(default_factory=list)  # by facts that go; they stay retired


def session_target(session: Session) -> Target:
    return Target(What.SESSION, session.native_id)


def fact_target(fact: Fact) -> Target:
    return Target(What.FACT, fact.uid, fact.project_path, fact.text)


def project_target(store: Store, project: Project) -> Target:
    if uid := project_uid(store, project.id):
        return Target(What.PROJECT, uid, project.path)
    raise NotFoundError(f"memtui knows no project at {project.path}.")


def text_target(text: str) -> Target:
    if len(text := printable(text).strip()) < SHORTEST_TEXT:
        raise RefusedError(f"Give at least {SHORTEST_TEXT} characters to forget.")
    return Target(What.TEXT, text)


def plan_forget(store: Store, target: Target) -> ForgetPlan:
    """Counts what forgetting would erase, and names what it can't reach."""
    erasure = erasure_of(store, target)
    sessions, events = store.execute(
        f"""SELECT count(*) FILTER (WHERE parent_id IS NULL),
            coalesce(sum(event_count + archived), 0) FROM sessions WHERE id {IN_LIST}""",
        (erasure.sessions,),
    ).fetchone()
    events += len(matching_events(store, erasure))
    problems = [f"The backup {p} isn't there now." for p in unreachable_backups(store.home)]
    archives = sum(path.exists() for path in _archives_of(store, erasure.sessions))
    for _, archive in read_archives(_archives_to_search(store, erasure), problems):
        found = sum(erasure.reaches(event.text) for event in archive.events)
        archives, events = archives + bool(found), events + found
    folders = (
        "SELECT path FROM projects UNION SELECT folder FROM sessions UNION SELECT path FROM sources"
    )
    if target.what is What.TEXT and any(map(erasure.reaches, store.column(folders))):
        problems.append("It is also part of a folder's or a transcript's name, which stays.")
    facts, backups = facts_by_id(store, erasure.facts), known_backups(store.home)
    vaults = len(list_vaults(store))
    replaced = f"""status = 'superseded' AND NOT listed AND superseded_by {IN_LIST}
        AND NOT id {IN_LIST} ORDER BY id"""
    older = select_facts(store, replaced, (erasure.facts, erasure.facts + erasure.heirs))
    return ForgetPlan(target, sessions, events, facts, archives, backups, problems, vaults, older)


def forget(store: Store, target: Target, progress: Progress = lambda *_: None) -> list[str]:
    """Erases the target everywhere. Returns a problem for each backup that may still hold it."""
    with exclusively(store.home):
        remove_unfinished_backups(store.home)
        steps = len(known_backups(store.home)) + 1
        done, parts = iter(range(steps)), merged_parts(store, target)

        def erase(copy: Store) -> list[str]:
            progress(next(done, steps), steps)
            found = _forget_in(copy, target)
            for part in parts:
                if erasure_of(copy, part) != Erasure():
                    found += _forget_in(copy, part)
            return found

        problems = _in_backups(store.home, erase)
        erase(store)  # the plan has named its problems
        # A backup from before the session must keep it out too, should the store be lost.
        _in_backups(store.home, lambda backup: carry_over(store, backup))
    progress(steps, steps)
    return problems


def target_in_backups(home: Home, session: str) -> Target | None:
    """Returns the target for a session that is only in a backup, as after an earlier restore."""
    query = "SELECT native_id FROM sessions WHERE native_id = ?"
    found: list[object] = []
    with exclusively(home):
        _in_backups(home, lambda backup: found.extend(backup.execute(query, (session,))))
    return Target(What.SESSION, session) if found else None


def _in_backups(home: Home, step: Callable[[Store], list[str] | None]) -> list[str]:
    problems = []
    for folder in known_backups(home):
        try:
            with open_backup(folder) as backup:
                problems += step(backup) or []
                backup.execute("PRAGMA journal_mode = DELETE")
        except MemtuiError as error:
            problems.append(f"The backup {folder} was not changed: {error}")
    return problems


def _forget_in(store: Store, target: Target) -> list[str]:
    problems: list[str] = []
    mark_rebuild_pending(store.home)
    settle_claims(store, erasure_of(store, target).sessions)
    erasure = erasure_of(store, target)
    remove_drafts(store.home)
    if erasure.project_id is not None:
        drop_map(store, erasure.project_id)
    openings = _blank_archives(store, erasure, problems)
    _bury_archived_events(store, erasure)
    # The search takes long in a large store, so only what arrives meanwhile is searched locked.
    newest = store.value("SELECT coalesce(max(id), 0) FROM events")
    erase_events(store, erasure, matching_events(store, erasure))
    with long_turn(store.home, store.writing):
        erasure = erasure_of(store, target)
        for path in _archives_of(store, erasure.sessions):
            path.unlink(missing_ok=True)
        erase_rows(store, erasure, matching_events(store, erasure, newest))
        _retitle(store, openings)
        if target.what is What.TEXT:
            add_tombstone(store, target.key)
        note_job(store, Job.FORGET)
    # Only once the text is buried, so that no indexing can bring it back into the code map.
    if target.what in (What.TEXT, What.SECRETS):
        forget_text(store, erasure.blanked)
    rebuild(store)
    return problems


def _bury_archived_events(store: Store, erasure: Erasure) -> None:
    """Marks the sessions' archived events as forgotten, while the archives can still name them."""
    # Those of a damaged archive stay marked as archived, which keeps them out as well.
    for _, archive in read_archives(_archives_of(store, erasure.sessions), problems=[]):
        uids = [(bytes.fromhex(event.uid),) for event in archive.events]
        with store.writing():
            store.db.executemany("UPDATE removed_events SET event_id = NULL WHERE uid = ?", uids)


def _archives_of(store: Store, sessions: list[int]) -> list[Path]:
    query = f"SELECT host, native_id FROM sessions WHERE parent_id IS NULL AND id {IN_LIST}"
    return [archive_path(store.home, *row) for row in store.tuples(query, (sessions,))]


def _archives_to_search(store: Store, erasure: Erasure) -> list[Path]:
    if not erasure.blanks:
        return []
    if erasure.within is None:
        return archive_files(store.home)
    return [path for path in _archives_of(store, erasure.within) if path.exists()]


def _blank_archives(store: Store, erasure: Erasure, problems: list[str]) -> Openings:
    """Returns their sessions' new openings, since an old one may end in a part of the text."""
    openings: Openings = {}
    for path, archive in read_archives(_archives_to_search(store, erasure), problems):
        reached = (event for event in archive.events if erasure.reaches(event.text))
        changed = [replace(event, text=erasure.blanked(event.text)) for event in reached]
        if changed:
            summarise_archive(store, archive := archive.with_events(changed))
            write_archive(path, archive)
        for subagent in {event.subagent for event in archive.events}:
            first = {e.kind: e.text for e in reversed(archive.events) if e.subagent == subagent}
            name = (archive.header["host"], archive.header["session"], subagent)
            openings[name] = opening_of(first.get)
    return openings


def _retitle(store: Store, openings: Openings) -> None:
    with writing_events(store) as writer:
        for (host, session, subagent), opening in openings.items():
            store.execute(
                "UPDATE sessions SET opening = ? WHERE (native_id, host, subagent) = (?, ?, ?)",
                (opening, session, host, subagent),
            )
            query = "SELECT id FROM events WHERE uid = ? AND text != ?"
            stand_in = store.value(query, (stand_in_uid(host, session), opening))
            if opening and stand_in and not subagent:
                writer.reword(stand_in, opening)
