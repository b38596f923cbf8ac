"""After an upgrade, judges the earlier version's guesses and conflicts again, as one step of undo.

It only takes away: finding more, and putting proposals into force, is for `redistill`.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial

from ..capture.learn import Teaching, teachings
from ..curate.guesses import IS_UNCURATED, drop_guess, is_explicit_rule, was_dictated
from ..errors import NotFoundError, StoreError
from ..locking import try_lock
from ..model import SURE, Fact, Status
from ..resolve.compare import Relation, compare, may_clash
from ..resolve.settle import rests_on_the_repository
from ..store.clean_up import Cleaned, cleaned, count_one, next_fact, open_job, set_next_fact
from ..store.conflicts import conflict_between
from ..store.database import IN_LIST, Store
from ..store.events import events_by_id, is_withdrawn
from ..store.facts import facts_by_id, list_receipts, replaced_facts, select_facts
from ..store.journal import MEMTUI, Action, Job, undo_step
from ..store.judged import unchecked_conflicts
from ..store.pace import Progress, in_batches
from ..store.sessions import get_session
from ..store.tombstones import BLANK
from ..store.verdicts import Outcome, note_verdict
from .archive import as_if_restored
from .reread import (
    NOT_FOUND,
    Match,
    Revision,
    if_unchanged,
    is_sure,
    known_by_event,
    matched,
    revise,
    revision_of,
    source_of,
)

FACTS_AT_ONCE = 100
# The repository and the person's model know better than any distiller.
IS_OURS_TO_JUDGE = f"""{IS_UNCURATED} AND id NOT IN (SELECT fact_id FROM confirmations)
    AND EXISTS (SELECT 1 FROM receipts r WHERE fact_id = f.id AND event_id > coalesce(
        (SELECT event_id FROM model_progress WHERE session_id = r.session_id), 0))"""

Verdicts = dict[int, Revision]  # by fact


def clean_up(store: Store, progress: Progress = lambda *_: None) -> Cleaned | None:
    """Does or finishes the clean-up, and returns what it has done in all.

    Returns None if it isn't due, changed nothing, or another process is at it. `progress` is called
    outside any transaction, and may write.
    """
    if not next_fact(store) or (lock := try_lock(str(store.home.data / "clean-up.lock"))) is None:
        return None
    try:
        job, first = open_job(store)
        while highest := next_fact(store):
            progress(first - highest, first)
            query = f"SELECT id FROM facts WHERE id <= ? ORDER BY id DESC LIMIT {FACTS_AT_ONCE}"
            ids = store.column(query, (highest,))
            verdicts = _judge(store, _with_replaced(store, ids))
            with undo_step(Job.CLEAN_UP, uid=job):
                due = [fact_id for fact_id in ids if fact_id in verdicts]
                in_batches(store.writing, due, partial(_carry_out, store, job, verdicts))
                in_batches(store.writing, _false_conflicts(store, ids), partial(_close, store, job))
            with store.writing():
                set_next_fact(store, job, min(ids, default=1) - 1)
    finally:
        os.close(lock)
    return cleaned(store, job)


def _with_replaced(store: Store, ids: list[int]) -> list[Fact]:
    """Returns the live guesses among these, and the guesses that would come back without them."""
    found: dict[int, Fact] = {}
    among = f"id {IN_LIST} AND status != 'superseded'"
    while guesses := select_facts(store, f"{among} AND {IS_OURS_TO_JUDGE}", (ids,)):
        found |= {guess.id: guess for guess in guesses}
        replaced = {old.id for guess in guesses for old in replaced_facts(store, guess.id)}
        ids, among = [*replaced - found.keys()], f"id {IN_LIST}"
    return [*found.values()]


def _judge(store: Store, guesses: list[Fact]) -> Verdicts:
    """Returns what must change. It only reads. A guess whose words can't all be read stays."""
    query = f"SELECT fact_id, session_id, event_id FROM receipts WHERE fact_id {IN_LIST}"
    receipts = store.tuples(query, ([guess.id for guess in guesses],))
    wanted: dict[int, set[int]] = defaultdict(set)
    for _, session_id, event_id in receipts:
        wanted[session_id].add(event_id)
    taught = {
        event_id: found
        for session_id, event_ids in wanted.items()
        for event_id, found in _read_again(store, session_id, event_ids)
    }
    unread = {fact_id for fact_id, _, event_id in receipts if event_id not in taught}
    query = f"""SELECT event_id, fact_id, quote FROM receipts
        WHERE session_id {IN_LIST} AND event_id {IN_LIST}"""
    known = known_by_event(store, store.tuples(query, ([*wanted], [*taught])))
    matches: dict[int | None, list[Match]] = defaultdict(list)
    for event_id, found in taught.items():
        for match in matched(found, known[event_id]):
            matches[match.fact_id].append(match)
    return {
        guess.id: verdict
        for guess in guesses
        if guess.id not in unread and (verdict := _verdict(store, guess, matches[guess.id]))
    }


def _read_again(store: Store, session_id: int, ids: set[int]) -> list[tuple[int, list[Teaching]]]:
    """Returns what each event teaches today, of those that are whole and still stand."""

    def read(logs: Store) -> Iterator[tuple[int, list[Teaching]]]:
        for event in events_by_id(logs, [*ids]):
            if source and BLANK not in event.text and not is_withdrawn(logs, event.id):
                yield event.id, [*teachings(logs, event, source)]

    source = source_of(store, session_id)
    # It may have been forgotten meanwhile, and its archive may be missing or damaged.
    with suppress(NotFoundError, StoreError), _logs_of(store, session_id) as logs:
        return [*read(logs)]
    return []


def _logs_of(store: Store, session_id: int) -> AbstractContextManager[Store]:
    main = get_session(store, get_session(store, session_id).parent_id or session_id)
    return as_if_restored(store, main) if main.archived else nullcontext(store)


def _verdict(store: Store, guess: Fact, matches: list[Match]) -> Revision | None:
    if not matches:
        return Revision(guess, None, [])
    if guess.status is Status.PROPOSED:
        matches = [replace(m, teaching=_as_proposal(m.teaching)) for m in matches]
    return revision_of(store, guess, matches)


def _as_proposal(teaching: Teaching) -> Teaching:
    claim = teaching.statement.claim
    unsure = replace(claim, confidence=min(claim.confidence, SURE - 0.01))
    return replace(teaching, statement=replace(teaching.statement, claim=unsure))


def _carry_out(store: Store, job: str, verdicts: Verdicts, fact_id: int) -> None:
    """Also does so for each guess that comes back, so that a kill leaves none of those in force."""
    if not next_fact(store) or not (verdict := verdicts.pop(fact_id, None)):
        return
    for guess in if_unchanged(store, verdict.fact, IS_OURS_TO_JUDGE):
        if was_dictated(store, guess):
            return
        action, replaced = Action(store, MEMTUI), replaced_facts(store, guess.id)
        if verdict.best is None and not is_explicit_rule(guess):
            drop_guess(action, guess, NOT_FOUND)
            count_one(store, job, "dropped" if guess.in_force else "cleared")
        else:
            revise(action, guess, verdict, ())
            is_doubted = guess.in_force and not (verdict.best and is_sure(verdict.best))
            count_one(store, job, "doubted" if is_doubted else "revised")
        for old in facts_by_id(store, [old.id for old in replaced]):
            if old.in_force:
                _carry_out(store, job, verdicts, old.id)


def _false_conflicts(store: Store, ids: list[int]) -> list[list[Fact]]:
    """Returns the pairs that the earlier rules set against each other, and today's wouldn't."""
    pairs = (facts_by_id(store, pair) for pair in unchecked_conflicts(store, ids))
    return [pair for pair in pairs if len(pair) == 2 and not _still_clash(store, *pair)]


def _still_clash(store: Store, a: Fact, b: Fact) -> bool:
    """Any sign of a clash will do, but between imported lines: those nearly always agree."""
    if any(rests_on_the_repository(store, side) for side in (a, b)):
        return True
    if all(receipt.source for side in (a, b) for receipt in list_receipts(store, side.id)):
        return compare(a, b).relation is Relation.CLASH
    return may_clash(a, b)


def _close(store: Store, job: str, pair: list[Fact]) -> None:
    """Removes the conflict and leaves no mark, so that the local judge may raise it again."""
    older, newer = pair
    texts = [side.text for side in facts_by_id(store, (older.id, newer.id))]
    is_open = (older.id, newer.id) in unchecked_conflicts(store, [newer.id])
    if next_fact(store) and is_open and texts == [older.text, newer.text]:
        action = Action(store, MEMTUI)
        action.remove("conflicts", conflict_between(store, older.id, newer.id)[0])
        action.log("cleared", newer, f"This version finds no conflict with: {older.text}")
        note_verdict(action, older.id, newer.id, Outcome.CLOSED)
        count_one(store, job, Outcome.CLOSED)
