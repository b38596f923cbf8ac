"""Pairs what the distiller finds today with the facts that it found before, and revises those."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..capture.learn import Source, Teaching
from ..curate.facts import drop_clashes
from ..distill.passages import source_clauses
from ..model import SURE, Authority, Fact, Scope, Status
from ..resolve.gist import gist
from ..resolve.resolver import merge_or_settle
from ..resolve.sameness import differs_in_substance, has_the_same_words
from ..resolve.settle import reinstate, settle_clashes
from ..store.conflicts import conflicts_of
from ..store.database import IN_LIST, Store
from ..store.facts import claim_columns, get_fact, replaced_facts, select_facts
from ..store.journal import Action
from ..text.stems import stems

LEAST_SHARED = 0.5  # of the shorter one's words
NOT_FOUND = "The distiller no longer finds it in your words."
UNSURE = "The distiller is no longer sure of it."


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


def source_of(store: Store, session_id: int) -> Source | None:
    """Returns None if the session is gone."""
    row = store.execute(
        """SELECT host, project_id, scripted, subagent, folder, path, imported_from
        FROM sessions s JOIN projects p ON p.id = project_id WHERE s.id = ?""",
        (session_id,),
    ).fetchone()
    if row is None:
        return None
    trusted = store.config.for_folder(row["folder"], row["path"]).trust_scripted
    flags = bool(row["scripted"]), trusted, bool(row["subagent"])
    source = Source(row["host"], row["project_id"], *flags)
    if row["imported_from"]:  # another tool's copy, which doesn't tell whose words they were
        return replace(source, scripted=True, trust_scripted=False)
    return source


def known_by_event(store: Store, receipts: list[Any]) -> dict[int, list[Known]]:
    """Groups receipts, each an event's id, a fact's id and a quote, and adds their wordings."""
    wordings: dict[int, set[str]] = defaultdict(set)
    for fact_id, text in store.tuples(
        f"""SELECT id, text FROM facts WHERE id {IN_LIST}
        UNION SELECT fact_id, text FROM ledger WHERE fact_id {IN_LIST} AND text != ''
        UNION SELECT superseded_by, text FROM facts
            WHERE superseded_by {IN_LIST} AND valid_to IS NULL""",
        [{fact_id for _, fact_id, _ in receipts}] * 3,
    ):
        wordings[fact_id].add(text)
    known = defaultdict(list)
    for event_id, fact_id, quote in receipts:
        known[event_id].append(Known(fact_id, quote or "", tuple(sorted(wordings[fact_id]))))
    return known


def matched(taught: list[Teaching], known: list[Known]) -> Iterator[Match]:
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


def is_sure(teaching: Teaching) -> bool:
    return teaching.statement.claim.confidence >= SURE and not teaching.only_propose


def says_no_more(fact: Fact, match: Match) -> bool:
    claim = match.teaching.statement.claim
    has_its_words = {*gist(claim.text).words} <= {*gist(fact.text).words}
    return match.is_same or (has_its_words and not differs_in_substance(claim, fact))


def revision_of(store: Store, fact: Fact, matches: list[Match]) -> Revision | None:
    """Returns None if the fact is right. One in force keeps its words while they say it all."""
    backing = [one.teaching for one in matches if says_no_more(fact, one)]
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
        is_doubted = best and best.receipt.authority < Authority.PERSON <= fact.authority
        return revision if best and (is_sure(best) or is_reworded or is_doubted) else None
    if not any(map(is_sure, own)):
        return revision
    is_too_wide = fact.scope is Scope.GLOBAL and all(
        teaching.statement.claim.scope is Scope.PROJECT for teaching in own
    )
    # Only a paste said that things had changed.
    is_no_change = len(own) < fact.times_said and not any(t.statement.announces_change for t in own)
    is_unfounded = is_no_change and fact.change_announced_at and replaced_facts(store, fact.id)
    return revision if is_too_wide or is_unfounded else None


def if_unchanged(store: Store, seen: Fact, condition: str) -> list[Fact]:
    """Returns a live fact as it is now, unless it has changed since it was read."""
    same = "id = ? AND text = ? AND times_said = ? AND status != 'superseded'"
    return select_facts(store, f"{same} AND {condition}", (seen.id, seen.text, seen.times_said))


def revise(action: Action, fact: Fact, revision: Revision, pending: Container[int]) -> None:
    """Brings a fact into line with today's reading. `pending` facts are about to be revised too."""
    store, best = action.store, revision.best
    replaced = replaced_facts(store, fact.id)
    for old in replaced:
        reinstate(action, old, f"No longer replaced by: {fact.text}")
    _reread_receipts(action, revision)
    rivals = {conflict.rival_of(fact).id for conflict in conflicts_of(store, fact.id)}
    drop_clashes(action, fact)
    if best:
        claim = best.statement.claim
        columns = claim_columns(claim) | {"scope": claim.scope, "confidence": claim.confidence}
        action.change("facts", fact.id, **columns, project_id=best.project_id)
    if best and is_sure(best):
        action.change("facts", fact.id, status=Status.CURRENT)
        verb = "edited" if fact.in_force else "accepted"
        action.log(verb, get_fact(store, fact.id), "Distilled again.")
        merge_or_settle(action, fact.id)
    elif fact.in_force:
        unsure = {} if best else {"confidence": SURE / 2, "scope": Scope.PROJECT}
        action.change("facts", fact.id, status=Status.PROPOSED, pinned=False, **unsure)
        action.log("proposed", get_fact(store, fact.id), UNSURE if best else NOT_FOUND)
    else:
        action.log("edited", get_fact(store, fact.id), "Distilled again.")
    if rivals and best and not is_sure(best):  # a correction disputes from the inbox too
        settle_clashes(action, get_fact(store, fact.id), rivals)
    for old in replaced:
        if old.id not in pending and (back := get_fact(store, old.id)).in_force:
            settle_clashes(action, back)


def _reread_receipts(action: Action, revision: Revision) -> None:
    """Words that aren't the person's lose that authority, or a repeat would build on it."""
    readings = {t.receipt.event_id: t for t in (*revision.readings, revision.best) if t}
    query = "SELECT id, event_id FROM receipts WHERE fact_id = ?"
    for receipt_id, event_id in action.store.tuples(query, (revision.fact.id,)):
        if teaching := readings.get(event_id):
            new = teaching.receipt
            said = {"quote": new.quote, "speaker": new.speaker, "authority": new.authority}
            announces = teaching.statement.announces_change and is_sure(teaching)
        else:
            said, announces = {"authority": Authority.INFERRED}, False
        action.change("receipts", receipt_id, **said, announces_change=announces)
