"""Checks what the store's rows say of each other. `doctor` checks the file and its indexes."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path

from .. import clock
from ..maintenance.finding import RESTORE
from ..model import Authority, Scope, Status
from ..repo.folders import is_foreign
from ..store.database import Store
from ..store.facts import get_fact, select_facts
from ..store.journal import MEMTUI, Action, Job, note_job
from ..store.published import list_published, remove_published
from ..text.display import one_line

LOST = "Its receipt was lost."
WILDCARD_ON = re.compile(r"[^/]*[*?\[{].*")


class Check(StrEnum):
    BROKEN_LINK = "broken link"
    ORPHAN = "orphan"
    DANGLING = "dangling reference"
    STALE = "stale"


@dataclass(frozen=True)
class Problem:
    check: Check
    vault: str | None  # None: in the store
    subject: str  # such as a fact, or a page's path
    finding: str
    remedy: str
    # Only what loses nothing. Problems may share one, which then runs once.
    fix: Callable[[], object] | None = field(default=None, compare=False)
    is_note: bool = False  # worth knowing, but nothing is wrong
    fixed: bool = False


@dataclass(frozen=True)
class Rule:
    check: Check
    table: str
    condition: str
    subject: str  # an SQL expression
    finding: str
    remedy: str
    repair: str = ""  # a statement, up to its WHERE


def _missing(column: str, table: str) -> str:
    return f"{column} IS NOT NULL AND {column} NOT IN (SELECT id FROM {table})"


RULES = (
    Rule(
        Check.BROKEN_LINK,
        "receipts",
        f"""{_missing("event_id", "events")}
            AND event_id NOT IN (SELECT event_id FROM removed_events WHERE event_id IS NOT NULL)""",
        "'fact ' || fact_id",
        "A receipt leads to a line that is neither in the store nor archived.",
        "Keeps the quote, without the link.",
        "UPDATE receipts SET event_id = NULL",
    ),
    Rule(
        Check.BROKEN_LINK,
        "receipts",
        _missing("session_id", "sessions"),
        "'fact ' || fact_id",
        "A receipt leads to a session that is gone.",
        "Keeps the quote, without the link.",
        "UPDATE receipts SET session_id = NULL",
    ),
    Rule(
        Check.DANGLING,
        "facts",
        f"{_missing('superseded_by', 'facts')} OR superseded_by = id",
        "'fact ' || id",
        "The fact that replaced it is gone.",
        "Leaves it superseded, by nothing.",
        "UPDATE facts SET superseded_by = NULL",
    ),
    Rule(
        Check.DANGLING,
        "conflicts",
        f"{_missing('fact_a', 'facts')} OR {_missing('fact_b', 'facts')}",
        "'conflict ' || id",
        "One of its sides is gone.",
        "Removes the conflict.",
        "DELETE FROM conflicts",
    ),
    Rule(
        Check.ORPHAN,
        "receipts",
        _missing("fact_id", "facts"),
        "'fact ' || fact_id",
        "It is gone, but a receipt of it is left.",
        "Removes the receipt.",
        "DELETE FROM receipts",
    ),
    Rule(
        Check.ORPHAN,
        "summaries",
        _missing("session_id", "sessions"),
        "'summary ' || session_id",
        "Its session is gone.",
        "Removes the summary.",
        "DELETE FROM summaries",
    ),
    Rule(
        Check.ORPHAN,
        "sessions",
        _missing("parent_id", "sessions"),
        "'session ' || native_id",
        "It is gone, but a sub-agent of it is left.",
        "Lists the sub-agent as a session.",
        "UPDATE sessions SET parent_id = NULL",
    ),
    Rule(
        Check.ORPHAN,
        "events",
        _missing("session_id", "sessions"),
        "'session number ' || session_id",
        "It is gone, but its events are left.",
        RESTORE,
    ),
    *(
        Rule(
            Check.DANGLING,
            table,
            _missing("project_id", "projects"),
            name,
            "Its project is gone.",
            RESTORE,
        )
        for table, name in (("facts", "'fact ' || id"), ("sessions", "'session ' || native_id"))
    ),
)


def lint_store(store: Store) -> Iterator[Problem]:
    for rule in RULES:
        fix = partial(_repair, store, rule) if rule.repair else None
        query = f"SELECT DISTINCT {rule.subject} FROM {rule.table} WHERE {rule.condition}"
        for subject in store.column(query):
            yield Problem(rule.check, None, subject, rule.finding, rule.remedy, fix)
    yield from _without_receipt(store)
    yield from _lost_files(store)
    yield from _stale_facts(store)


def _repair(store: Store, rule: Rule) -> None:
    with store.writing():
        store.execute(f"{rule.repair} WHERE {rule.condition}")
        note_job(store, Job.REPAIR)


def _without_receipt(store: Store) -> Iterator[Problem]:
    query = "SELECT id FROM facts f WHERE NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id)"
    for fact_id in store.column(query):
        remedy = "Notes the loss. If it was in force, it waits in the inbox for you to accept."
        fix = partial(_note_loss, store, fact_id)
        yield Problem(Check.ORPHAN, None, f"fact {fact_id}", "It has no receipt.", remedy, fix)


def _note_loss(store: Store, fact_id: int) -> None:
    """Adds a receipt, and sends the fact to the inbox: nobody is known to have said it."""
    with store.writing():
        action = Action(store, MEMTUI)
        receipt = {"quote": LOST, "speaker": MEMTUI, "authority": Authority.INFERRED}
        receipt |= {"fact_id": fact_id, "at": clock.now(), "announces_change": False}
        action.add("receipts", receipt)
        if (fact := get_fact(store, fact_id)).in_force:
            action.change("facts", fact_id, status=Status.PROPOSED)
            action.log("proposed", fact, LOST)
        note_job(store, Job.REPAIR)


def _lost_files(store: Store) -> Iterator[Problem]:
    for published in list_published(store):
        if not Path(published.path).is_file():
            fix = partial(remove_published, store, published.path)
            finding, remedy = "This published file is gone.", "Takes it off the list."
            yield Problem(Check.DANGLING, None, published.path, finding, remedy, fix, is_note=True)


def _stale_facts(store: Store) -> Iterator[Problem]:
    """Yields notes on old facts, and on those whose files are gone. They have no fix."""
    for fact in select_facts(store, "times_said AND status IN ('current', 'disputed')"):
        name, said = f"fact {fact.id}", f"“{one_line(fact.text, 60)}”"
        if fact.old:
            finding = f"{said} was last confirmed on {clock.local(fact.confirmed_at):%Y-%m-%d}."
            remedy = "Confirm or reject it in `memtui review`."
            yield Problem(Check.STALE, None, name, finding, remedy, is_note=True)
        if fact.scope is Scope.PROJECT and _all_gone(fact.project_path or "", fact.paths):
            finding = f"{said} is about {', '.join(fact.paths)}, which its project doesn't have."
            remedy = "If it is out of date, edit or reject it."
            yield Problem(Check.DANGLING, None, name, finding, remedy, is_note=True)


def _all_gone(project: str, patterns: tuple[str, ...]) -> bool:
    """A pattern with no folder in it may match at any depth, which is too slow to rule out."""
    if not patterns or is_foreign(project) or not Path(project).is_dir():
        return False
    fixed_starts = (WILDCARD_ON.sub("", pattern) if "/" in pattern else "" for pattern in patterns)
    return not any(os.path.exists(Path(project, start)) for start in fixed_starts)
