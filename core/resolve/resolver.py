"""Stores a statement as a new fact or a repeat, and settles its clashes with the facts in force."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from .. import clock
from ..model import (
    LISTED,
    LIVE,
    PERSON,
    SURE,
    Authority,
    Claim,
    Fact,
    Kind,
    Party,
    Receipt,
    Scope,
    Statement,
    Status,
)
from ..repo.folders import is_foreign
from ..store.conflicts import (
    CLEARED,
    conflict_between,
    conflicts_of,
    kept_beside,
    may_both_hold,
    raiser_of,
)
from ..store.database import Store
from ..store.events import is_persons_word
from ..store.facts import (
    are_of_one_file,
    claim_columns,
    facts_by_id,
    get_fact,
    has_another_line,
    has_receipt,
    list_receipts,
    merged_facts,
)
from ..store.journal import MEMTUI, Action
from ..store.ledger import was_pinned_when_superseded, was_reshaped_since
from ..store.listed import are_of_two_branches, folded_lines, rests_on_files
from ..store.view import EVERYTHING, NO_PROJECT, View
from ..text.sections import differ_in_heading, parts_named
from .compare import Relation, are_one_list, compare, old_says_more
from .gist import gist
from .neighbours import Neighbourhood, neighbours

SPEAKER = "repository"
# Of a fact's receipts: the repository gave one, and none of the others weighs as much.
RESTS_ON_IT = (
    f"max(speaker = '{SPEAKER}')"
    f" AND min(speaker = '{SPEAKER}' OR authority < {Authority.REPOSITORY:d})"
)

Ids = Collection[int]


def learn(
    action: Action,
    statement: Statement,
    receipt: Receipt,
    project_id: int | None,
    only_propose: bool = False,
    among: Ids | None = None,
    nearby: Ids | None = None,
) -> Fact:
    """Stores one statement, and returns the fact that now holds it.

    With `among`, it can clash only with those facts. `nearby` are its neighbours' ids, for a caller
    that has looked them up already.
    """
    claim = statement.claim
    sure = claim.confidence >= SURE and not only_propose
    receipt = replace(receipt, announces_change=statement.announces_change and sure)
    near = Neighbourhood(action.store, claim, View(project_id or NO_PROJECT), nearby)
    twin = _twin_among(action.store, near, receipt, project_id)
    if twin is None:
        fact = _create(action, claim, receipt, project_id, sure)
    else:
        fact = _repeat(action, twin, claim, receipt, sure)
    if (fact.in_force and sure) or _may_correct(fact):
        settle_near(action, fact, near, among)
    return get_fact(action.store, fact.id)


def merge_or_settle(action: Action, fact_id: int, vouched: bool = True) -> Fact:
    """Merges a fact that is newly in force or changed into its twin, or settles its clashes."""
    fact = get_fact(action.store, fact_id)
    project_id = fact.project_id if fact.scope is Scope.PROJECT else None
    for other in neighbours(action.store, fact, View(project_id or NO_PROJECT)):
        rivals = other.id != fact.id and other.in_force and other.scope is fact.scope
        if rivals and compare(fact, other).relation is Relation.SAME:
            if _are_siblings(action.store, fact, other):
                continue
            return merge(action, fact, other, vouched=vouched and action.actor == PERSON)
    settle_clashes(action, fact)
    return get_fact(action.store, fact_id)


def settle_clashes(
    action: Action, fact: Fact, among: Ids | None = None, nearby: Ids | None = None
) -> None:
    """Settles, or raises as a conflict, each clash between a fact and the others in force."""
    _settle(action, fact, Neighbourhood(action.store, fact, _view_of_rivals(fact), nearby), among)


def settle_near(action: Action, fact: Fact, near: Neighbourhood, among: Ids | None = None) -> None:
    """Like `settle_clashes`, but reuses what the search for a twin looked up and compared."""
    _settle(action, fact, near.within(_view_of_rivals(fact)), among)


def find_twin(
    store: Store, claim: Claim, receipt: Receipt, project_id: int | None, nearby: Ids | None = None
) -> Fact | None:
    """Returns the fact that a claim repeats. Said again after it ended, it is a new fact."""
    near = Neighbourhood(store, claim, View(project_id or NO_PROJECT), nearby)
    return _twin_among(store, near, receipt, project_id)


def merge(
    action: Action, duplicate: Fact, kept: Fact, actor: str = MEMTUI, vouched: bool = True
) -> Fact:
    """Makes the duplicate and its own aliases into aliases of the kept fact."""
    if duplicate.listed:
        fold(action, duplicate, kept)
        return kept
    store = action.store
    for alias in (*merged_facts(store, duplicate.id), *folded_lines(store, duplicate.id)):
        action.change("facts", alias.id, superseded_by=kept.id)
    for receipt in list_receipts(action.store, duplicate.id):
        add_receipt(action, kept.id, receipt)
    _add_reason(action, kept.id, replace(duplicate, kind=kept.kind))
    vouching = {"curated_at": action.at} if vouched else {}
    action.change("facts", kept.id, pinned=kept.pinned or duplicate.pinned, **vouching)
    action.change(
        "facts", duplicate.id, status=Status.SUPERSEDED, superseded_by=kept.id, valid_to=None
    )
    action.log("merged", duplicate, f"The same as: {kept.text}", actor)
    return get_fact(action.store, kept.id)


def fold(action: Action, line: Fact, kept: Fact) -> None:
    """Lets a fact stand for a listed line that repeats it. It gains nothing that agents are told.

    It takes over the line's conflicts, except with a fact in force if it is in force itself.
    """
    store = action.store
    conflicts = conflicts_of(store, line.id)
    for folded in (*folded_lines(store, line.id), line):
        action.change(
            "facts", folded.id, status=Status.SUPERSEDED, superseded_by=kept.id, valid_to=None
        )
    action.log("merged", line, f"The same as: {kept.in_ledger}", MEMTUI)
    for other_id, cleared_by in kept_beside(store, line.id):
        is_unseen = kept.listed or get_fact(store, other_id).listed
        if is_unseen and other_id != kept.id:
            keep_beside(action, kept, other_id, cleared_by)
    for conflict in conflicts:
        rival = conflict.rival_of(line)
        if rival.id != kept.id and (kept.listed or rival.listed) and may_meet(store, kept, rival):
            record_clash(action, kept, rival, conflict.reason, conflict.raised_by)


def keep_beside(action: Action, fact: Fact, other_id: int, cleared_by: str | None) -> None:
    """Records that the person let two facts stand together."""
    ending = {"state": "both", "cleared_by": cleared_by}
    if conflict_id := conflict_between(action.store, fact.id, other_id)[0]:
        action.change("conflicts", conflict_id, **ending)
    else:
        first, second = sorted((fact.id, other_id))
        action.add("conflicts", {"fact_a": first, "fact_b": second, "reason": "", **ending})


def supersede(action: Action, old: Fact, new: Fact, at: float | None, actor: str) -> None:
    """Retires the old fact in favour of the new one, which takes over its pin."""
    action.change("facts", old.id, status=Status.SUPERSEDED, superseded_by=new.id, valid_to=at)
    if old.pinned:  # the person pinned the subject, and this is now its fact
        action.change("facts", old.id, pinned=False)
        action.change("facts", new.id, pinned=True)
    action.log("superseded", old, f"Replaced by: {new.text}", actor)


def reinstate(action: Action, old: Fact, why: str) -> None:
    """Brings back a replaced fact and its pin. The caller must then settle its clashes."""
    was_pinned = old.superseded_by and was_pinned_when_superseded(action.store, old.id)
    if was_pinned and action.change("facts", old.superseded_by or 0, pinned=False):
        action.change("facts", old.id, pinned=True)
    status = Status.PROPOSED if old.listed else Status.CURRENT
    action.change("facts", old.id, status=status, superseded_by=None, valid_to=None)
    action.log(LISTED if old.listed else "accepted", old, why)


def record_clash(action: Action, fact: Fact, other: Fact, reason: str, by: Party) -> None:
    """Opens a conflict between two facts, or an override if their scopes differ.

    One side may be a proposal. It disputes the other while it waits, but overrides nothing. Nor
    does a listed line: across scopes it is either a question for the person, or no conflict.
    """
    is_listed = fact.listed or other.listed
    may_ask = is_listed or by is Party.JUDGE
    is_question = fact.scope is other.scope or (
        may_ask and would_silence(action.store, fact, other)
    )
    if is_listed and not is_question:
        return
    state = "open" if is_question else "override"
    waiting = fact.in_inbox or other.in_inbox
    if waiting and (state == "override" or not (fact.in_force or other.in_force)):
        return
    if by is not Party.PERSON and may_both_hold(action.store, fact, other):
        return
    conflict_id, known_state = conflict_between(action.store, fact.id, other.id)
    if waiting and known_state == "open":
        action.change("conflicts", conflict_id, waiting=True)
    if known_state in ("open", state):
        if not by.goes_by_wording and raiser_of(action.store, conflict_id).goes_by_wording:
            action.change("conflicts", conflict_id, raised_by=by)
        return
    row = {"state": state, "waiting": waiting, "raised_by": by, "cleared_by": None}
    if conflict_id:
        action.change("conflicts", conflict_id, **row)
    else:
        first, second = sorted((fact.id, other.id))
        action.add("conflicts", {"fact_a": first, "fact_b": second, "reason": reason, **row})
    actor = PERSON if by is Party.PERSON else MEMTUI
    if is_listed:  # on the line, since agents can read the history of a fact in force
        fact, other = (fact, other) if fact.listed else (other, fact)
        action.log("disputed", fact, f"Conflicts with: {other.in_ledger}", actor)
    elif state == "open":
        fact, other = (fact, other) if fact.in_force else (other, fact)
        action.log("disputed", fact, f"Conflicts with: {other.text}", actor)
    else:
        local, everywhere = (fact, other) if fact.scope is Scope.PROJECT else (other, fact)
        action.log("overrides", local, f"In this project, instead of: {everywhere.text}", actor)


def would_silence(store: Store, a: Fact, b: Fact) -> bool:
    """Whether a project's file or an agent would override the person's global fact, unasked.

    A project's rules file may differ from their global rules file: that is what it is for.
    An agent's global note is always a question, since it may have been meant for one project.
    """
    local, everywhere = (a, b) if a.scope is Scope.PROJECT else (b, a)
    is_theirs = local.authority >= Authority.PERSON and not local.listed
    if a.scope is b.scope or is_theirs or everywhere.in_inbox:
        return False
    if everywhere.listed and everywhere.authority <= Authority.AGENT:
        return True
    is_a_file = everywhere.authority >= Authority.REPOSITORY and rests_on_files(
        store, everywhere.id
    )
    if is_a_file:
        return local.authority <= Authority.AGENT
    return everywhere.authority >= Authority.PERSON


def add_receipt(action: Action, fact_id: int, receipt: Receipt) -> None:
    """Adds a receipt to a fact, unless it has one from that event."""
    if not has_receipt(action.store, fact_id, receipt.event_id):
        columns = {name: value for name, value in vars(receipt).items() if name != "session"}
        action.add("receipts", {"fact_id": fact_id, **columns})


def _view_of_rivals(fact: Fact) -> View:
    return EVERYTHING if fact.scope is Scope.GLOBAL else View(fact.project_id)


def _settle(action: Action, fact: Fact, near: Neighbourhood, among: Ids | None) -> None:
    """Meets the lines of followed files last, so that they have no say in what becomes of it."""
    _settle_with(action, fact, near, near.facts, among)
    if not (lines := [other for other in near.listed if other.is_listed and other.id != fact.id]):
        return
    fact = get_fact(action.store, fact.id)
    if fact.in_force or fact.overruled:
        for line in lines:
            is_twin = near.verdict(line).relation is Relation.SAME and not fact.listed
            if is_twin and covers(fact, line.scope, line.project_id):
                fold(action, line, fact)
    lines = facts_by_id(action.store, (line.id for line in lines))
    _settle_with(action, fact, near, lines, None)


def covers(fact: Fact, scope: Scope, project_id: int | None) -> bool:
    """Whether a fact can stand for a line that repeats it, and that holds in this scope."""
    if fact.scope is Scope.GLOBAL:
        return scope is Scope.GLOBAL or fact.in_force
    return scope is Scope.PROJECT and fact.project_id == project_id


def _settle_with(
    action: Action, fact: Fact, near: Neighbourhood, others: list[Fact], among: Ids | None
) -> None:
    store = action.store
    clashes = [
        (other, verdict)
        for other in others
        if other.id != fact.id and (among is None or other.id in among)
        if may_meet(store, fact, other)
        if (verdict := near.verdict(other)).relation is Relation.CLASH
        and not may_both_hold(store, fact, other)
        and conflict_between(store, fact.id, other.id)[1] != CLEARED
        and not ((fact.listed or other.listed) and are_listed_together(store, fact, other))
        and not _are_siblings(store, fact, other)
    ]
    for is_loose in (False, True):  # it takes more to retire a fact than to dispute it
        found = [(other, verdict.reason) for other, verdict in clashes if verdict.loose is is_loose]
        if found and get_fact(store, fact.id).status in LIVE:
            settle(action, fact, found, Party.RULES, may_retire=not is_loose)


def are_listed_together(store: Store, a: Fact, b: Fact) -> bool:
    """Whether they are entries of one list in a file, and so only seem to clash."""
    return are_of_one_file(store, a.id, b.id) and are_one_list(a, b)


def _are_siblings(store: Store, a: Fact, b: Fact) -> bool:
    return differ_in_heading(a, b) and are_of_one_file(store, a.id, b.id)


def may_meet(store: Store, fact: Fact, other: Fact) -> bool:
    """Whether each is in force or listed, or one is the person's later word and waits."""
    if all(side.in_force or side.is_listed for side in (fact, other)):
        return True
    waiting = other if fact.in_force else fact
    corrects = _corrects(fact, other) or _corrects(other, fact)
    return corrects and is_persons_word(store, waiting.id)


def settle(
    action: Action, fact: Fact, found: list[tuple[Fact, str]], by: Party, may_retire: bool = True
) -> None:
    """Retires a side of each clash that was found, with its reason, or else records it."""
    may_clash = partial(_may_clash, action.store)

    def replaces(new: Fact, old: Fact) -> bool:
        # Only the person's word ends a line, since agents that load it are then told so.
        may_end = old.in_force or (old.is_listed and new.authority >= Authority.PERSON)
        return may_retire and new.in_force and may_end and _replaces(action.store, new, old)

    clashes = [
        (other, reason)
        for other, reason in found
        if replaces(fact, other) or (may_clash(fact, other) and may_clash(other, fact))
        if not are_of_two_branches(action.store, fact.id, other.id)
    ]
    for other, _ in clashes:
        if replaces(other, fact) and not replaces(fact, other):
            supersede(action, fact, other, other.change_announced_at, MEMTUI)
            return
    for other, reason in clashes:
        if replaces(fact, other):
            supersede(action, other, fact, fact.change_announced_at, MEMTUI)
        else:
            record_clash(action, fact, other, reason, by)


def _may_correct(fact: Fact) -> bool:
    """Whether it waits in the person's own words. Pastes and reported views have less authority."""
    return fact.in_inbox and fact.authority >= Authority.PERSON


def _corrects(proposal: Fact, held: Fact) -> bool:
    """Whether a proposal would dispute a fact that it clashes with."""
    return _may_correct(proposal) and held.in_force and proposal.confirmed_at > held.confirmed_at


def rests_on_the_repository(store: Store, fact: Fact) -> bool:
    query = f"SELECT {RESTS_ON_IT} FROM receipts WHERE fact_id = ?"
    return fact.authority is Authority.REPOSITORY and bool(store.value(query, (fact.id,)))


def _may_clash(store: Store, ours: Fact, other: Fact) -> bool:
    """Whether our fact doesn't rest on the repository alone, or the checkout confirms the clash.

    Such a fact is worded for the whole project, so by words alone "npm for the docs site" would
    clash with "The package manager is pnpm".
    """
    if not rests_on_the_repository(store, ours):
        return True
    from ..stack.compare import judge  # seldom needed, and slow to import
    from ..stack.survey import is_worded_for, survey

    if not ours.project_path or is_foreign(ours.project_path):
        return False
    against = judge(other, survey(ours.project_path)).against
    return any(is_worded_for(ours.text, finding) for finding in against)


def _twin_among(
    store: Store, near: Neighbourhood, receipt: Receipt, project_id: int | None
) -> Fact | None:
    """A listed line is no twin, or its words would come into force. The person's rejection is."""
    claim = near.claim
    rejected = [line for line in near.listed if line.listed and line.status is Status.REJECTED]
    twins = [
        fact
        for fact in (*near.facts, *rejected)
        if fact.status in LIVE or _still_covers(fact, claim, receipt)
        # What holds in this project doesn't wait on a proposal to make it hold everywhere.
        if fact.in_force or claim.scope is Scope.GLOBAL or fact.project_id == project_id
        if says_again(store, near, fact) or _was_rejected_alike(near, fact, receipt)
        if not is_its_sibling(store, fact, claim, receipt)
    ]
    return min(twins, key=lambda f: (not f.in_force, f.scope is not claim.scope), default=None)


def is_its_sibling(store: Store, fact: Fact, claim: Claim, receipt: Receipt) -> bool:
    """Whether the claim's own file has the fact under another heading, so they stay two."""
    return differ_in_heading(fact, claim) and has_another_line(store, fact.id, receipt)


def says_again(store: Store, near: Neighbourhood, fact: Fact) -> bool:
    """Whether the claim repeats a fact, in its own words or those of an alias."""
    wordings = (fact, *(merged_facts(store, fact.id) if fact.aliases else ()))
    return any(near.verdict(wording).relation is Relation.SAME for wording in wordings)


def _was_rejected_alike(near: Neighbourhood, fact: Fact, receipt: Receipt) -> bool:
    """Whether a rejection covers this other wording. The person's later words are exempt."""
    is_covered = receipt.authority < Authority.PERSON or receipt.at < (fact.valid_to or 0)
    is_rejected = fact.status is Status.REJECTED
    return is_rejected and is_covered and near.verdict(fact).relation is Relation.ALIKE


def _still_covers(retired: Fact, claim: Claim, receipt: Receipt) -> bool:
    """Whether a retired fact absorbs the claim, instead of the claim becoming a new fact.

    A rejection holds until the person announces the change after all, or says it more widely.
    """
    if receipt.at < (retired.valid_to or 0):
        return True
    wider = claim.scope is Scope.GLOBAL and retired.scope is Scope.PROJECT
    is_news = receipt.authority >= Authority.PERSON and (receipt.announces_change or wider)
    return retired.status is Status.REJECTED and not is_news


def _create(
    action: Action, claim: Claim, receipt: Receipt, project_id: int | None, sure: bool
) -> Fact:
    row = {
        **claim_columns(claim),
        "scope": claim.scope,
        "project_id": project_id,
        "status": Status.CURRENT if sure else Status.PROPOSED,
        "confidence": claim.confidence,
        "learned_at": clock.now(),
    }
    fact_id = action.add("facts", row)
    add_receipt(action, fact_id, receipt)
    fact = get_fact(action.store, fact_id)
    if not sure:
        verb = "proposed"
    elif claim.kind is Kind.DECISION:
        verb = "decided"
    else:
        verb = "remembered" if receipt.event_id is None else "learned"
    action.log(verb, fact)
    return fact


def _repeat(action: Action, fact: Fact, claim: Claim, receipt: Receipt, sure: bool) -> Fact:
    """Adds the receipt to a known fact, and accepts or promotes the fact if the person said it."""
    add_receipt(action, fact.id, receipt)
    revived = fact.status is Status.REJECTED and receipt.authority is Authority.CURATED
    verb = "repeated"
    if sure and receipt.authority >= fact.authority:
        _widen(action, fact, claim)
    if fact.status is Status.PROPOSED and fact.authority <= Authority.AGENT < receipt.authority:
        action.change("facts", fact.id, **claim_columns(claim))  # or the agent's reason gains it
    confirms = sure and receipt.authority >= Authority.PERSON and (fact.status in LIVE or revived)
    # Earlier words that are read late don't take back the scope or kind that the person chose.
    if confirms and not (fact.in_force and was_reshaped_since(action.store, fact.id, receipt.at)):
        if fact.authority <= Authority.AGENT or fact.listed:
            # The person's word mustn't come to cover what an agent or a file added to its version.
            action.change("facts", fact.id, **claim_columns(claim), listed=False)
        if not fact.in_force:  # it comes into force only as widely as this statement says
            action.change("facts", fact.id, status=Status.CURRENT, valid_to=None, scope=claim.scope)
            verb = "accepted"
        elif claim.scope is Scope.GLOBAL and action.change("facts", fact.id, scope=claim.scope):
            verb = "promoted"
        action.change("facts", fact.id, confidence=max(fact.confidence, claim.confidence))
        if _add_reason(action, fact.id, claim) and claim.kind is Kind.DECISION:
            verb = "decided"
    elif fact.status is Status.PROPOSED and claim.confidence < SURE:
        action.change("facts", fact.id, confidence=max(fact.confidence, claim.confidence))
    fact = get_fact(action.store, fact.id)
    action.log(verb, fact, None if verb in ("decided", "accepted") else "")
    return fact


def _widen(action: Action, fact: Fact, claim: Claim) -> None:
    """A fact that was said under "Backend" is said again: under another heading, or under none."""
    ours, theirs = parts_named(fact), parts_named(claim)
    if ours and not (theirs and theirs <= ours):
        context = f"{fact.context} / {claim.context}" if theirs else claim.context
        action.change("facts", fact.id, **claim_columns(replace(fact, context=context)))


def _add_reason(action: Action, fact_id: int, claim: Claim) -> bool:
    """Adds the claim's reason and rejected options to a fact. Returns whether any was new."""
    fact = get_fact(action.store, fact_id)
    is_known = " ".join(gist(claim.rationale).words) in " ".join(gist(fact.rationale).words)
    reasons = (fact.rationale, "" if is_known else claim.rationale)
    fuller = replace(
        fact,
        kind=Kind.DECISION if claim.kind is Kind.DECISION else fact.kind,
        rationale="; ".join(filter(None, reasons)),
        alternatives=tuple(dict.fromkeys((*fact.alternatives, *claim.alternatives))),
    )
    return action.change("facts", fact.id, **claim_columns(fuller))


def _replaces(store: Store, new: Fact, old: Fact) -> bool:
    """Whether `new` is a change announced after `old` was last said, with no less authority."""
    announced = new.change_announced_at
    if announced is None or new.scope is not old.scope or new.authority < old.authority:
        return False
    is_later = announced >= old.confirmed_at
    is_later = is_later or (new.id > old.id and _is_undated(store, old, announced))
    return is_later and not old_says_more(new, old)


def _is_undated(store: Store, fact: Fact, since: float) -> bool:
    """Whether only a wrong clock, or the time at which we read it, puts it after this moment."""
    is_wrong = store.column(
        """SELECT r.at > ? OR coalesce(e.at > r.at + ?, 0) FROM (
            SELECT at, event_id FROM receipts WHERE fact_id = ?
            UNION ALL SELECT curated_at, NULL FROM facts WHERE id = ?) r
        LEFT JOIN events e ON e.id = event_id WHERE r.at > ?""",
        (clock.now() + clock.SKEW, clock.SKEW, fact.id, fact.id, since),
    )
    return bool(is_wrong) and all(is_wrong)
