"""Settles a fact's clashes with its neighbours: by retiring a side, or by raising a conflict."""

from collections.abc import Collection
from functools import partial

from .. import clock
from ..model import (
    LISTED,
    LIVE,
    PERSON,
    Authority,
    Fact,
    Party,
    Scope,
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
    facts_by_id,
    get_fact,
)
from ..store.journal import MEMTUI, Action, Row
from ..store.ledger import was_pinned_when_superseded
from ..store.listed import are_of_two_branches, folded_lines, rests_on_files
from ..store.view import EVERYTHING, View
from ..text.sections import differ_in_heading
from .compare import Relation, are_one_list, old_says_more
from .neighbours import Neighbourhood

SPEAKER = "repository"
# Of a fact's receipts: the repository gave one, and none of the others weighs as much.
RESTS_ON_IT = (
    f"max(speaker = '{SPEAKER}')"
    f" AND min(speaker = '{SPEAKER}' OR authority < {Authority.REPOSITORY:d})"
)
Ids = Collection[int]


def settle_clashes(
    action: Action, fact: Fact, among: Ids | None = None, nearby: Ids | None = None
) -> None:
    """Settles, or raises as a conflict, each clash between a fact and the others in force."""
    _settle(action, fact, Neighbourhood(action.store, fact, _view_of_rivals(fact), nearby), among)


def settle_near(action: Action, fact: Fact, near: Neighbourhood, among: Ids | None = None) -> None:
    """Like `settle_clashes`, but reuses what the search for a twin looked up and compared."""
    _settle(action, fact, near.within(_view_of_rivals(fact)), among)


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
    conflict_id = conflict_between(action.store, fact.id, other_id)[0]
    _save_pair(action, conflict_id, (fact.id, other_id), "", ending)


def _save_pair(action: Action, conflict_id: int, ids: Ids, reason: str, row: Row) -> None:
    """Changes the pair's row of `conflicts`, or adds one with this reason."""
    if conflict_id:
        action.change("conflicts", conflict_id, **row)
    else:
        first, second = sorted(ids)
        action.add("conflicts", {"fact_a": first, "fact_b": second, "reason": reason, **row})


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
    _save_pair(action, conflict_id, (fact.id, other.id), reason, row)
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
        and not are_siblings(store, fact, other)
    ]
    for is_loose in (False, True):  # it takes more to retire a fact than to dispute it
        found = [(other, verdict.reason) for other, verdict in clashes if verdict.loose is is_loose]
        if found and get_fact(store, fact.id).status in LIVE:
            settle(action, fact, found, Party.RULES, may_retire=not is_loose)


def are_listed_together(store: Store, a: Fact, b: Fact) -> bool:
    """Whether they are entries of one list in a file, and so only seem to clash."""
    return are_of_one_file(store, a.id, b.id) and are_one_list(a, b)


def are_siblings(store: Store, a: Fact, b: Fact) -> bool:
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


def may_correct(fact: Fact) -> bool:
    """Whether it waits in the person's own words. Pastes and reported views have less authority."""
    return fact.in_inbox and fact.authority >= Authority.PERSON


def _corrects(proposal: Fact, held: Fact) -> bool:
    """Whether a proposal would dispute a fact that it clashes with."""
    return may_correct(proposal) and held.in_force and proposal.confirmed_at > held.confirmed_at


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
