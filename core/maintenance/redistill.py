"""Distils stored sessions again, as one step of undo. What the person has curated stays."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from ..capture.learn import SCRIPT, Source, Teaching, is_known_repeat, store_teaching, teachings
from ..capture.sessions import describe_session
from ..capture.write import TEACHING
from ..curate.facts import drop_clashes
from ..curate.guesses import IS_A_GUESS
from ..curate.remember import unconfirmed_facts
from ..distill.claims import parse_fact
from ..distill.passages import source_clauses
from ..model import PERSON, SURE, Authority, Event, Fact, Scope, Status
from ..resolve.compare import Relation, compare
from ..resolve.gist import gist
from ..resolve.resolver import merge_or_settle, reinstate, settle_clashes
from ..resolve.sameness import differs_in_substance, has_the_same_words
from ..store.database import Store
from ..store.facts import AGENTS_WORD_ALONE, claim_columns, get_fact, replaced_facts, select_facts
from ..store.journal import MEMTUI, PART, Action, Job, begin_job, undo_step
from ..store.pace import Progress, in_batches
from ..store.sessions import EVENTS, count_archived, event_from
from ..store.tombstones import BLANK, is_buried_wording
from ..store.view import EVERYTHING, View
from ..text.stems import stems

LEAST_SHARED = 0.5  # of the shorter one's words


@dataclass(frozen=True)
class Known:
    """A receipt, with every wording that its fact has had."""

    fact_id: int
    quote: str
    wordings: tuple[str, ...]


@dataclass(frozen=True)
class Match:
    """What the distiller finds in an event today, and the stored fact that it stands for."""

    teaching: Teaching
    fact_id: int | None  # None: the store has nothing from these words
    is_same: bool = False  # or else it is the same remark, read differently


@dataclass(frozen=True)
class Revision:
    fact: Fact
    best: Teaching | None  # how it reads now; None: it is no longer found
    readings: list[Teaching]  # how each of its receipts reads now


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
    untouched, known = select_facts(store, IS_A_GUESS), _known_by_event(store)
    again: dict[int | None, list[Match]] = defaultdict(list)
    for event_id, taught in _all_teachings(store, plan, progress):
        for match in _matched(taught, known[event_id]):
            again[match.fact_id].append(match)
    plan.new = [one.teaching for one in again[None] if _is_news(store, one.teaching)]
    needed = {f.id: one for f in untouched if (one := _revision(store, f, again[f.id]))}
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


def _known_by_event(store: Store) -> dict[int, list[Known]]:
    """Returns each event's receipts, with those that a rewind or an undo took back.

    What a job had added is left out, since the job may run again.
    """
    wordings: dict[int, set[str]] = defaultdict(set)
    for fact_id, text in store.tuples(
        """SELECT id, text FROM facts UNION SELECT fact_id, text FROM ledger WHERE text != ''
        UNION SELECT superseded_by, text FROM facts WHERE superseded_by AND valid_to IS NULL"""
    ):
        wordings[fact_id].add(text)
    receipts = store.tuples("SELECT event_id, fact_id, quote FROM receipts WHERE event_id")
    for before in store.column(
        f"""SELECT before FROM changes JOIN actions a ON a.id = action_id
        WHERE table_name = 'receipts' AND after IS NULL AND json_valid(before)
            AND a.undoes NOT IN (SELECT row_id FROM changes WHERE table_name = '{PART}')
            AND a.undoes IS NOT NULL"""
    ):
        receipts.append([json.loads(before).get(name) for name in ("event_id", "fact_id", "quote")])
    known = defaultdict(list)
    for event_id, fact_id, quote in receipts:
        known[event_id].append(Known(fact_id, quote or "", tuple(sorted(wordings[fact_id]))))
    return known


def _matched(taught: list[Teaching], known: list[Known]) -> Iterator[Match]:
    """Pairs each with a receipt, by wording first: a sentence may be several facts' quote."""
    spare, reworded = dict.fromkeys(known), []
    for teaching in taught:
        text = teaching.statement.claim.text
        same = [one for one in known if any(has_the_same_words(text, w) for w in one.wordings)]
        for one in same:
            spare.pop(one, None)
            yield Match(teaching, one.fact_id, is_same=True)
        if not same:
            reworded.append(teaching)
    for teaching in reworded:
        nearest = max(spare, key=lambda one: _nearness(teaching, one), default=None)
        is_near = nearest and _nearness(teaching, nearest) >= LEAST_SHARED
        yield Match(teaching, nearest.fact_id if nearest and is_near else None)


def _nearness(teaching: Teaching, known: Known) -> float:
    """A quote may since have grown from a clause to its sentence."""
    quote, ours = teaching.statement.quote, stems(teaching.statement.claim.text)
    clauses = [part for wording in known.wordings for part in source_clauses(wording, known.quote)]
    shares = [
        len(ours & theirs) / min(len(ours), len(theirs))
        for theirs in map(stems, (*known.wordings, *clauses))
        if ours and theirs
    ]
    return max([*shares, LEAST_SHARED if quote == known.quote else 0.0])


def _send_to_inbox(store: Store, seen: Fact) -> None:
    for fact in select_facts(store, f"id = ? AND {AGENTS_WORD_ALONE}", (seen.id,)):
        action = Action(store, MEMTUI)
        drop_clashes(action, fact)
        action.change("facts", fact.id, status=Status.PROPOSED)
        why = "Only an agent said it, and the repository doesn't confirm it."
        action.log("proposed", get_fact(store, fact.id), why)


def _is_sure(teaching: Teaching) -> bool:
    return teaching.statement.claim.confidence >= SURE and not teaching.only_propose


def _says_no_more(fact: Fact, match: Match) -> bool:
    claim = match.teaching.statement.claim
    has_its_words = {*gist(claim.text).words} <= {*gist(fact.text).words}
    return match.is_same or (has_its_words and not differs_in_substance(claim, fact))


def _revision(store: Store, fact: Fact, matches: list[Match]) -> Revision | None:
    """Returns None if the fact is right. One in force keeps its words while they say it all."""
    backing = [one.teaching for one in matches if _says_no_more(fact, one)]
    own = [teaching for teaching in backing if not teaching.only_propose]
    readings = own or [one.teaching for one in matches]
    best = max(
        readings,
        key=lambda t: (not t.only_propose, t in backing, t.statement.claim.confidence),
        default=None,
    )
    revision = Revision(fact, best, [one.teaching for one in matches])
    if fact.status is Status.PROPOSED:
        is_reworded = best and fact.times_said == 1 and best.statement.claim.text != fact.text
        is_doubted = best and best.only_propose and fact.authority >= Authority.PERSON
        return revision if best and (_is_sure(best) or is_reworded or is_doubted) else None
    if not own:
        return revision
    is_too_wide = fact.scope is Scope.GLOBAL and all(
        teaching.statement.claim.scope is Scope.PROJECT for teaching in own
    )
    # Only a paste said that things had changed.
    is_no_change = len(own) < fact.times_said and not any(t.statement.announces_change for t in own)
    is_unfounded = is_no_change and fact.change_announced_at and replaced_facts(store, fact.id)
    return revision if is_too_wide or is_unfounded else None


def _add_revision(
    store: Store, plan: Redistilling, revision: Revision, needed: dict[int, Revision]
) -> None:
    fact, best = revision.fact, revision.best
    plan.revisions[fact.id] = revision
    if best and (_is_sure(best) or fact.status is Status.PROPOSED):
        plan.revised.append((fact, best))
    else:
        plan.withdrawn.append(fact)
    for old in replaced_facts(store, fact.id):
        if old.id in needed:
            _add_revision(store, plan, needed[old.id], needed)
        elif not (best and _would_replace(best, old)):
            plan.restored.append(old)


def _would_replace(teaching: Teaching, old: Fact) -> bool:
    is_a_change = _is_sure(teaching) and teaching.statement.announces_change
    return is_a_change and compare(teaching.statement.claim, old).relation is Relation.CLASH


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
        if teaching is best or not is_other or (not best and _says_no_more(fact, match)):
            staying.add(teaching.receipt.event_id)
        elif _is_news(store, teaching):
            others.append(teaching)
    if staying:
        plan.new += others
        plan.misfiled += [(fact.id, t) for t in others if t.receipt.event_id not in staying]


def _is_news(store: Store, teaching: Teaching) -> bool:
    """Whether taking it in would change anything."""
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
    sessions = store.execute(
        """SELECT s.id, host, project_id, scripted, subagent, folder, path, imported_from
        FROM sessions s JOIN projects p ON p.id = project_id WHERE event_count
        ORDER BY started_at"""
    ).fetchall()
    for done, row in enumerate(sessions):
        progress(done, len(sessions))
        plan.sessions += not row["subagent"]
        trusted = store.config.for_folder(row["folder"], row["path"]).trust_scripted
        flags = bool(row["scripted"]), trusted, bool(row["subagent"])
        source = Source(row["host"], row["project_id"], *flags)
        if row["imported_from"]:  # another tool's copy, which doesn't tell whose words they were
            source = replace(source, scripted=True, trust_scripted=False)
        for event in _teaching_events(store, row["id"]):
            if taught := [*teachings(store, event, source)]:
                yield event.id, taught


def _teaching_events(store: Store, session_id: int) -> list[Event]:
    query = f"""{EVENTS} WHERE session_id = ? AND kind IN ({", ".join("?" * len(TEACHING))})
        AND NOT instr(text, '{BLANK}') ORDER BY at, id"""
    return [event_from(row) for row in store.execute(query, (session_id, *TEACHING))]


def _revise(store: Store, plan: Redistilling, revision: Revision) -> None:
    seen, best = revision.fact, revision.best
    condition = (
        f"id = ? AND text = ? AND times_said = ? AND status != 'superseded' AND {IS_A_GUESS}"
    )
    for fact in select_facts(store, condition, (seen.id, seen.text, seen.times_said)):
        action, replaced = Action(store, MEMTUI), replaced_facts(store, fact.id)
        for old in replaced:
            reinstate(action, old, f"No longer replaced by: {fact.text}")
        _reread_receipts(action, revision)
        drop_clashes(action, fact)
        if best:
            claim = best.statement.claim
            columns = claim_columns(claim) | {"scope": claim.scope, "confidence": claim.confidence}
            action.change("facts", fact.id, **columns, project_id=best.project_id)
        if best and _is_sure(best):
            action.change("facts", fact.id, status=Status.CURRENT)
            verb = "edited" if fact.in_force else "accepted"
            action.log(verb, get_fact(store, fact.id), "Distilled again.")
            merge_or_settle(action, fact.id)
        elif fact.in_force:
            unsure = {} if best else {"confidence": SURE / 2, "scope": Scope.PROJECT}
            action.change("facts", fact.id, status=Status.PROPOSED, pinned=False, **unsure)
            why = "The distiller no longer finds it in your words."
            action.log("proposed", get_fact(store, fact.id), why)
        else:
            action.log("edited", get_fact(store, fact.id), "Distilled again.")
        for old in replaced:
            if old.id not in plan.revisions and (back := get_fact(store, old.id)).in_force:
                settle_clashes(action, back)


def _reread_receipts(action: Action, revision: Revision) -> None:
    """Words that aren't the person's lose that authority, or a repeat would build on it."""
    readings = {t.receipt.event_id: t for t in (*revision.readings, revision.best) if t}
    query = "SELECT id, event_id FROM receipts WHERE fact_id = ?"
    for receipt_id, event_id in action.store.tuples(query, (revision.fact.id,)):
        if teaching := readings.get(event_id):
            new = teaching.receipt
            said = {"quote": new.quote, "speaker": new.speaker, "authority": new.authority}
            announces = teaching.statement.announces_change and _is_sure(teaching)
        else:
            said, announces = {"authority": Authority.INFERRED}, False
        action.change("receipts", receipt_id, **said, announces_change=announces)


def _drop_receipt(store: Store, fact_id: int, teaching: Teaching) -> None:
    query = """SELECT id FROM receipts WHERE fact_id = ? AND event_id = ?
        AND (SELECT times_said FROM fact_view WHERE id = fact_id) > 1"""
    for receipt_id in store.column(query, (fact_id, teaching.receipt.event_id)):
        Action(store, MEMTUI).remove("receipts", receipt_id)
