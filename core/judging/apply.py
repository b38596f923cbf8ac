"""Acts on the judge's verdict about one pair, through the resolver and its guards."""

from dataclasses import replace

from ..curate.facts import inherit_conflicts
from ..model import Authority, Fact, Kind, Party, Scope
from ..resolve import resolver
from ..resolve.compare import Relation, Verdict
from ..resolve.settle import (
    are_listed_together,
    covers,
    fold,
    keep_beside,
    may_meet,
    rests_on_the_repository,
    settle,
    would_silence,
)
from ..store.conflicts import (
    CLEARED,
    conflict_between,
    conflicts_of,
    kept_beside,
    may_both_hold,
    overrides_of,
)
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.journal import MEMTUI, Action
from ..store.judged import note_likeness, rivals_by_wording
from ..store.ledger import worded_by_person_at
from ..store.review import dismissed_merges
from ..store.verdicts import Outcome, is_overruled, note_verdict, were_parted
from ..text.sections import differ_in_heading


def is_for_the_judge(store: Store, fact: Fact, other: Fact) -> bool:
    """Whether the two can meet, and nobody with better evidence has spoken on them."""
    if may_both_hold(store, fact, other) or is_overruled(store, fact.id, other.id):
        return False
    if other.id in rivals_by_wording(store, fact.id):
        # The rules dispute what the repository says only if the checkout confirms the clash.
        return not any(rests_on_the_repository(store, side) for side in (fact, other))
    is_free = conflict_between(store, fact.id, other.id)[1] in ("", CLEARED)
    return is_free and may_meet(store, fact, other)


def apply_verdict(store: Store, older: Fact, newer: Fact, verdict: Verdict) -> Outcome | None:
    """Does nothing if a side has changed since it was weighed. Call inside `store.writing()`."""
    sides = facts_by_id(store, (older.id, newer.id))
    if [*map(as_judged, sides)] != [as_judged(older), as_judged(newer)]:
        return None
    older, newer = sides
    if not is_for_the_judge(store, newer, older):
        return None
    note_likeness(store, older.id, newer.id, verdict.relation in (Relation.SAME, Relation.ALIKE))
    action, outcome = Action(store, MEMTUI), None
    if verdict.relation is Relation.CLASH:
        outcome = _clash(action, older, newer, verdict)
    elif verdict.relation is Relation.SAME and _merge(action, older, newer):
        outcome = Outcome.MERGED
    elif older.id in rivals_by_wording(store, newer.id):
        conflict_id, _ = conflict_between(store, older.id, newer.id)
        action.change("conflicts", conflict_id, state="both", cleared_by=Party.JUDGE)
        fact, other = (older, newer) if older.listed else (newer, older)
        action.log("cleared", fact, f"The local judge finds no conflict with: {other.in_ledger}")
        outcome = Outcome.CLOSED
    if outcome:
        note_verdict(action, older.id, newer.id, outcome)
    return outcome


def as_judged(fact: Fact) -> tuple[object, ...]:
    """What a verdict on a fact rests on. Whether it is disputed is not among that."""
    return fact.text, fact.scope, fact.project_id, fact.in_force or fact.state


def _clash(action: Action, older: Fact, newer: Fact, verdict: Verdict) -> Outcome | None:
    store = action.store
    if not may_meet(store, newer, older) or _is_left_alone(store, older, newer):
        return None
    if are_listed_together(store, older, newer):
        return None
    if verdict.replaces and newer.change_announced_at is None:
        # The rules miss many a change. Only the person's own words can announce one.
        newer = replace(newer, change_announced_at=worded_by_person_at(action.store, newer.id))
    settle(action, newer, [(older, verdict.reason)], Party.JUDGE, verdict.replaces)
    if not action.has_begun:
        return None
    sides = facts_by_id(action.store, (older.id, newer.id))
    if any(side.superseded_by for side in sides):
        return Outcome.REPLACED
    is_open = conflict_between(store, older.id, newer.id)[1] == "open"
    return Outcome.RAISED if is_open else Outcome.OVERRIDDEN


def _is_left_alone(store: Store, a: Fact, b: Fact) -> bool:
    """Whether a lesser fact differs from the person's global one, and that is no question.

    So it is with what the checkout shows, and between two rules files. On the judge's word alone,
    neither overrides the person.
    """
    local, everywhere = (a, b) if a.scope is Scope.PROJECT else (b, a)
    if a.scope is b.scope or not local.authority < Authority.PERSON <= everywhere.authority:
        return False
    return (
        not would_silence(store, a, b)
        or rests_on_the_repository(store, local)
        or conflict_between(store, a.id, b.id)[1] == "override"
    )


def _fold(action: Action, older: Fact, newer: Fact) -> bool:
    """Lets a fact in force stand for a line, or of two lines the one with more authority."""
    line, kept = sorted((newer, older), key=lambda fact: (not fact.listed, fact.authority))
    may_fold = (
        may_meet(action.store, line, kept)
        and covers(kept, line.scope, line.project_id)
        and {*kept.paths} == {*line.paths}
        and not were_parted(action.store, kept.id, line.id)
    )
    if may_fold:
        fold(action, line, kept)
    return may_fold


def _merge(action: Action, older: Fact, newer: Fact) -> bool:
    """The older wording stays, unless the newer has more authority or adds the person's reason."""
    if older.listed or newer.listed:
        return _fold(action, older, newer)
    store = action.store
    kept, duplicate = older, newer
    if not _may_merge(store, kept, duplicate):
        # An agent that quotes the person has their authority, but mustn't reword their fact.
        may_stay = newer.authority > older.authority or worded_by_person_at(store, newer.id)
        kept, duplicate = newer, older
        if not (may_stay and _may_merge(store, kept, duplicate)):
            return False
    inherited = conflicts_of(store, duplicate.id)
    if duplicate.authority == kept.authority and _binds(duplicate) and not _binds(kept):
        kept = replace(kept, kind=duplicate.kind)
        action.change("facts", kept.id, kind=kept.kind)
    kept = resolver.merge(action, duplicate, kept, vouched=False)
    _inherit_settlements(action, kept, duplicate)
    still_open = [c for c in inherited if not may_both_hold(store, kept, c.rival_of(duplicate))]
    inherit_conflicts(action, kept, [duplicate], still_open)
    return True


def _binds(fact: Fact) -> bool:
    return fact.kind in (Kind.RULE, Kind.DECISION)


def _inherit_settlements(action: Action, kept: Fact, duplicate: Fact) -> None:
    """What the person let stand beside one wording isn't raised again over the other."""
    store = action.store
    for other_id, cleared_by in kept_beside(store, duplicate.id):
        state = conflict_between(store, kept.id, other_id)[1]
        is_free = state in ("", CLEARED) or other_id in rivals_by_wording(store, kept.id)
        if is_free and other_id != kept.id:
            keep_beside(action, kept, other_id, cleared_by)


def _may_merge(store: Store, kept: Fact, duplicate: Fact) -> bool:
    """Whether nothing is lost or widened. Any other pair is left for Review to suggest.

    No words pass to the kept fact, where they would gain its authority and outlast a `forget`.
    """
    sides = (kept, duplicate)
    return (
        all(side.in_force for side in sides)
        and (kept.scope, {*kept.paths}) == (duplicate.scope, {*duplicate.paths})
        and duplicate.authority <= kept.authority
        and duplicate.rationale in kept.rationale
        and {*duplicate.alternatives} <= {*kept.alternatives}
        and duplicate.outcome in ("", kept.outcome)
        and not any(rests_on_the_repository(store, side) for side in sides)
        and not differ_in_heading(kept, duplicate)
        and not overrides_of(store, duplicate.id)
        and not were_parted(store, kept.id, duplicate.id)
        and frozenset((kept.id, duplicate.id)) not in dismissed_merges(store)
    )
