"""Distils stored sessions again, as one step of undo. What the person has curated stays."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..capture.learn import SCRIPT, Teaching, is_known_repeat, store_teaching, teachings
from ..capture.sessions import describe_session
from ..capture.write import TEACHING
from ..curate.facts import drop_clashes
from ..curate.guesses import IS_A_GUESS
from ..curate.remember import unconfirmed_facts
from ..distill.claims import parse_fact
from ..model import PERSON, Event, Fact, Status
from ..resolve.compare import Relation, compare, may_clash
from ..resolve.sameness import differs_in_substance
from ..store.database import Store
from ..store.facts import AGENTS_WORD_ALONE, get_fact, replaced_facts, select_facts
from ..store.journal import MEMTUI, PART, Action, Job, begin_job, undo_step
from ..store.model_calls import read_so_far
from ..store.pace import Progress, in_batches
from ..store.sessions import EVENTS, count_archived, event_from
from ..store.tombstones import BLANK, is_buried_wording
from ..store.view import EVERYTHING, View
from .reread import (
    Match,
    Revision,
    if_unchanged,
    is_sure,
    known_by_event,
    matched,
    revise,
    revision_of,
    says_no_more,
    source_of,
)


@dataclass
class Redistilling:
    sessions: int = 0
    archived: int = 0  # sessions left out
    new: list[Teaching] = field(default_factory=list)
    revised: list[tuple[Fact, Teaching]] = field(default_factory=list)
    withdrawn: list[Fact] = field(default_factory=list)  # from force to the inbox
    restored: list[Fact] = field(default_factory=list)  # that a withdrawn one had replaced
    revisions: dict[int, Revision] = field(default_factory=dict)  # by fact, successors first
    misfiled: list[tuple[int, Teaching]] = field(default_factory=list)  # taken for its repeats
    unconfirmed: list[Fact] = field(default_factory=list)  # of the withdrawn, the agents' own


def plan_redistill(store: Store, progress: Progress = lambda *_: None) -> Redistilling:
    """Works out what today's distiller would change. It only reads, so capture goes on."""
    plan = Redistilling(archived=count_archived(store, EVERYTHING))
    untouched, known = select_facts(store, IS_A_GUESS), known_by_event(store, _receipts(store))
    again: dict[int | None, list[Match]] = defaultdict(list)
    for event_id, taught in _all_teachings(store, plan, progress):
        for match in matched(taught, known[event_id]):
            again[match.fact_id].append(match)
    plan.new = [one.teaching for one in again[None] if _is_news(store, one.teaching)]
    needed = {f.id: one for f in untouched if (one := revision_of(store, f, again[f.id]))}
    for revision in needed.values():
        if revision.fact.status is not Status.SUPERSEDED:
            _add_revision(store, plan, revision, needed)
    for fact in untouched:
        if fact.status is not Status.SUPERSEDED:
            _add_misfiled(store, plan, fact, again[fact.id])
    plan.unconfirmed = unconfirmed_facts(store)
    plan.withdrawn += plan.unconfirmed
    plan.new.sort(key=lambda teaching: teaching.receipt.at)
    return plan


def redistill(store: Store, plan: Redistilling) -> None:
    """Carries out the plan in short transactions. A later run finds what was left undone."""

    def learn(teaching: Teaching) -> None:
        query = f"SELECT 1 FROM events WHERE id = ? AND NOT instr(text, '{BLANK}')"
        if store.exists(query, (teaching.receipt.event_id,)):
            for fact_id, misfiled in plan.misfiled:
                if misfiled is teaching:
                    _drop_receipt(store, fact_id, teaching)
            store_teaching(store, teaching)

    def retitle(session_id: int) -> None:
        if store.exists("SELECT 1 FROM sessions WHERE id = ?", (session_id,)):
            describe_session(store, session_id)

    with undo_step(Job.REDISTILL):
        with store.writing():  # even if nothing changes, or undo would take an earlier change
            begin_job(store)
        in_batches(store.writing, plan.revisions.values(), partial(_revise, store, plan))
        in_batches(store.writing, plan.unconfirmed, partial(_send_to_inbox, store))
        in_batches(store.writing, plan.new, learn)
    sessions = store.column("SELECT id FROM sessions WHERE event_count")
    in_batches(store.writing, sessions, retitle)


def _receipts(store: Store) -> list[Any]:
    """Returns the receipts of events, with those that a rewind or an undo took back.

    What a job had added is left out, since the job may run again.
    """
    receipts = store.tuples("SELECT event_id, fact_id, quote FROM receipts WHERE event_id")
    for before in store.column(
        f"""SELECT before FROM changes JOIN actions a ON a.id = action_id
        WHERE table_name = 'receipts' AND after IS NULL AND json_valid(before)
            AND a.undoes NOT IN (SELECT row_id FROM changes WHERE table_name = '{PART}')
            AND a.undoes IS NOT NULL"""
    ):
        receipts.append([json.loads(before).get(name) for name in ("event_id", "fact_id", "quote")])
    return receipts


def _send_to_inbox(store: Store, seen: Fact) -> None:
    for fact in select_facts(store, f"id = ? AND {AGENTS_WORD_ALONE}", (seen.id,)):
        action = Action(store, MEMTUI)
        drop_clashes(action, fact)
        action.change("facts", fact.id, status=Status.PROPOSED)
        why = "Only an agent said it, and the repository doesn't confirm it."
        action.log("proposed", get_fact(store, fact.id), why)


def _add_revision(
    store: Store, plan: Redistilling, revision: Revision, needed: dict[int, Revision]
) -> None:
    fact, best = revision.fact, revision.best
    plan.revisions[fact.id] = revision
    if best and (is_sure(best) or fact.status is Status.PROPOSED):
        plan.revised.append((fact, best))
    else:
        plan.withdrawn.append(fact)
    for old in replaced_facts(store, fact.id):
        if old.id in needed:
            _add_revision(store, plan, needed[old.id], needed)
        elif not (best and _would_replace(best, old)):
            plan.restored.append(old)


def _would_replace(teaching: Teaching, old: Fact) -> bool:
    is_a_change = is_sure(teaching) and teaching.statement.announces_change
    return is_a_change and may_clash(teaching.statement.claim, old)


def _add_misfiled(store: Store, plan: Redistilling, fact: Fact, matches: list[Match]) -> None:
    """Adds words that were taken for a repeat or a part of the fact, and say something else."""
    best = plan.revisions[fact.id].best if fact.id in plan.revisions else None
    kept = best.statement.claim if best else fact
    staying = {best.receipt.event_id} if best else set()
    others = []
    for match in matches:
        teaching = match.teaching
        is_alike = compare(teaching.statement.claim, kept).relation is not Relation.UNRELATED
        is_other = differs_in_substance(teaching.statement.claim, kept) or not is_alike
        if teaching is best or not is_other or (not best and says_no_more(fact, match)):
            staying.add(teaching.receipt.event_id)
        elif _is_news(store, teaching):
            others.append(teaching)
    if staying:
        plan.new += others
        plan.misfiled += [(fact.id, t) for t in others if t.receipt.event_id not in staying]


def _is_news(store: Store, teaching: Teaching) -> bool:
    """Whether taking it in would change anything."""
    receipt = teaching.receipt
    if (receipt.event_id or 0) <= read_so_far(store, receipt.session_id or 0):
        return False  # the person's model has read these words, and passed over or reworded it
    if is_buried_wording(store, teaching.project_id, teaching.statement.claim.text):
        return False
    if _was_edited_away(store, teaching):
        return False
    is_said = teaching.receipt.speaker in (PERSON, SCRIPT) and not teaching.statement.doubt
    return is_said or not is_known_repeat(store, teaching)


def _was_edited_away(store: Store, teaching: Teaching) -> bool:
    """Whether it says what a fact did before the person, later on, put it in other words."""
    edits = store.execute(
        f"""SELECT l.rationale, f.text FROM facts f JOIN ledger l ON l.fact_id = f.id
        WHERE {View(teaching.project_id).facts("f")} AND curated_at
            AND action = 'edited' AND actor = ? AND l.at > ? AND length(l.rationale)""",
        (PERSON, teaching.receipt.at),
    )

    def relation(text: str) -> Relation:
        return compare(teaching.statement.claim, parse_fact(text).claim).relation

    return any(
        relation(was.removeprefix("Was: ")) in (Relation.SAME, Relation.ALIKE)
        and relation(now) is not Relation.SAME
        for was, now in edits
    )


def _all_teachings(
    store: Store, plan: Redistilling, progress: Progress
) -> Iterator[tuple[int, list[Teaching]]]:
    """Yields each event's id, with what the distiller finds in it today."""
    sessions = store.column("SELECT id FROM sessions WHERE event_count ORDER BY started_at")
    for done, session_id in enumerate(sessions):
        progress(done, len(sessions))
        if source := source_of(store, session_id):
            plan.sessions += not source.subagent
            for event in _teaching_events(store, session_id):
                if taught := [*teachings(store, event, source)]:
                    yield event.id, taught


def _teaching_events(store: Store, session_id: int) -> list[Event]:
    query = f"""{EVENTS} WHERE session_id = ? AND kind IN ({", ".join("?" * len(TEACHING))})
        AND NOT instr(text, '{BLANK}') ORDER BY at, id"""
    return [event_from(row) for row in store.execute(query, (session_id, *TEACHING))]


def _revise(store: Store, plan: Redistilling, revision: Revision) -> None:
    for fact in if_unchanged(store, revision.fact, IS_A_GUESS):
        revise(Action(store, MEMTUI), fact, revision, plan.revisions)


def _drop_receipt(store: Store, fact_id: int, teaching: Teaching) -> None:
    query = """SELECT id FROM receipts WHERE fact_id = ? AND event_id = ?
        AND (SELECT times_said FROM fact_view WHERE id = fact_id) > 1"""
    for receipt_id in store.column(query, (fact_id, teaching.receipt.event_id)):
        Action(store, MEMTUI).remove("receipts", receipt_id)
