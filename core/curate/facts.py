"""Accepting, rejecting, editing, pinning, promoting and merging facts.

Each function takes the facts as the caller saw them, and is one step of undo.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..errors import NotFoundError, RefusedError
from ..model import PERSON, Claim, Conflict, Fact, Kind, Scope, Statement, Status
from ..resolve import resolver
from ..resolve.compare import Relation, compare
from ..resolve.resolver import learn, merge_or_settle
from ..resolve.settle import record_clash, settle_clashes
from ..store.conflicts import conflict_states, conflicts_of
from ..store.database import Store
from ..store.facts import claim_columns, facts_by_id, get_fact, merged_facts
from ..store.journal import MEMTUI, Action
from ..store.listed import folded_lines
from .remember import (
    clean_typed,
    own_receipt,
    repeated_fact,
    require_capture,
    require_no_session_paused,
    typed_statement,
)

Step = Callable[[Action, Fact], Fact]


def accept(store: Store, facts: Sequence[Fact]) -> list[Fact]:
    """Vouches for facts: one in force is confirmed, and any other comes into force."""

    def step(action: Action, fact: Fact) -> Fact:
        vouch(action, fact)
        action.log("confirmed" if fact.in_force else "accepted", fact)
        return fact if fact.in_force else merge_or_settle(action, fact.id)

    return _each(store, facts, step)


def confirm(store: Store, facts: Sequence[Fact]) -> list[Fact]:
    """Vouches for facts like `accept`, but never brings a retired one back."""
    for fact in facts:
        require_live(fact, "confirm")
    return accept(store, facts)


def reject(store: Store, facts: Sequence[Fact]) -> list[Fact]:
    """Retires facts as wrong, so that saying them again doesn't bring them back."""

    def step(action: Action, fact: Fact) -> Fact:
        if fact.status is not Status.REJECTED:
            retire(action, fact)
        return fact

    return _each(store, facts, step)


def pin(store: Store, facts: Sequence[Fact], pinned: bool) -> list[Fact]:
    """Pins facts in force, or unpins them."""

    def step(action: Action, fact: Fact) -> Fact:
        if pinned and not fact.in_force:
            raise RefusedError(f"Fact {fact.id} is {fact.state}. Accept it before you pin it.")
        if action.change("facts", fact.id, pinned=pinned):
            action.log("pinned" if pinned else "unpinned", fact, "")
        return fact

    return _each(store, facts, step)


def promote(
    store: Store, facts: Sequence[Fact], actor: str = PERSON, session: str = ""
) -> list[Fact]:
    """Makes facts hold in all projects. An agent can only propose that."""

    def step(action: Action, fact: Fact) -> Fact:
        if fact.listed and actor != PERSON:
            raise NotFoundError(f"There is no fact {fact.id}. `memtui facts --all` lists them.")
        require_live(fact, "promote")
        if fact.scope is Scope.GLOBAL:
            return fact
        if actor != PERSON:
            return _propose_everywhere(action, fact, session)
        action.change("facts", fact.id, scope=Scope.GLOBAL)
        vouch(action, fact)
        action.log("promoted", fact, "")
        return merge_or_settle(action, fact.id)

    return _each(store, facts, step, actor)


def demote(store: Store, facts: Sequence[Fact], project_id: int | None = None) -> list[Fact]:
    """Takes global facts into one project: by default, back to the one that each came from."""

    def step(action: Action, fact: Fact) -> Fact:
        require_live(fact, "demote")
        if fact.scope is Scope.PROJECT:
            return fact
        if fact.listed:
            raise RefusedError(f"Fact {fact.id} is listed. Accept it before you demote it.")
        if (target := project_id or fact.project_id) is None:
            raise RefusedError(f"Fact {fact.id} came from no project. Choose one for it first.")
        action.change("facts", fact.id, scope=Scope.PROJECT, project_id=target)
        drop_clashes(action, fact)
        action.log("demoted", get_fact(store, fact.id), "")
        # Other projects' own versions of it were merged into it, and are needed again.
        for merged in merged_facts(store, fact.id):
            if merged.project_id not in (None, target):
                action.change(
                    "facts",
                    merged.id,
                    scope=Scope.PROJECT,
                    status=Status.CURRENT,
                    superseded_by=None,
                )
                action.log("demoted", get_fact(store, merged.id), "")
                merge_or_settle(action, merged.id)
        return merge_or_settle(action, fact.id) if fact.in_force else fact

    return _each(store, facts, step)


def edit(
    store: Store,
    fact: Fact,
    text: str,
    kind: Kind | None = None,
    *,
    reason: str | None = None,
    outcome: str | None = None,
) -> Fact:
    """Rewords a fact. The words are the person's own, so a proposal comes into force."""
    claim = typed_statement(text).claim

    def step(action: Action, fact: Fact) -> Fact:
        require_live(fact, "edit")
        reworded = replace(claim, kind=kind or fact.kind)
        if (reworded.text, reworded.kind) != (fact.text, fact.kind):
            reword(action, fact, reworded)
            in_place = get_fact(store, fact.id)
            if reworded.text != fact.text:
                drop_clashes(action, fact, compare(fact, in_place).relation is not Relation.SAME)
            was = fact.text if reworded.text != fact.text else fact.kind
            action.log("edited", in_place, f"Was: {was}")
            fact = merge_or_settle(action, fact.id)
        return _annotate(action, fact, reason, outcome)

    return _each(store, [fact], step)[0]


def annotate(
    store: Store, fact: Fact, reason: str | None = None, outcome: str | None = None
) -> Fact:
    """Sets why a fact was decided, and how it turned out. A retired one stays retired.

    None leaves one as it is, and an empty one removes it.
    """
    return _each(store, [fact], lambda action, f: _annotate(action, f, reason, outcome))[0]


def merge(store: Store, kept: Fact, duplicates: Sequence[Fact], everywhere: bool = False) -> Fact:
    """Makes duplicates aliases of a fact, which gains their receipts, conflicts and scope.

    `everywhere` promotes it as well, which is the only way to join facts of several projects.
    """
    facts = [*{fact.id: fact for fact in (kept, *duplicates)}.values()]
    if len(facts) < 2:
        raise RefusedError("Merging needs two different facts.")
    for fact in facts:
        require_live(fact, "merge")
    everywhere = everywhere or any(fact.scope is Scope.GLOBAL for fact in facts)
    if not everywhere and len({fact.project_id for fact in facts}) > 1:
        raise RefusedError("These facts are of different projects. Promote one of them first.")
    with store.writing():
        require_unchanged(store, facts)
        action = Action(store)
        promoted = everywhere and kept.scope is Scope.PROJECT
        if promoted:
            action.change("facts", kept.id, scope=Scope.GLOBAL)
            action.log("promoted", get_fact(store, kept.id), "")
        inherited = [conflict for fact in facts[1:] for conflict in conflicts_of(store, fact.id)]
        for duplicate in facts[1:]:
            resolver.merge(action, duplicate, get_fact(store, kept.id), PERSON)
        vouch(action, kept)
        merged = get_fact(store, kept.id)
        inherit_conflicts(action, merged, facts[1:], inherited)
        if promoted or not kept.in_force:  # it has yet to meet the facts that it now stands among
            settle_clashes(action, merged)
        return get_fact(store, kept.id)


def best_first(facts: Iterable[Fact]) -> list[Fact]:
    """Sorts facts by their claim to be the wording that stays."""

    def standing(fact: Fact) -> tuple[float, ...]:
        held = (fact.in_force, not fact.listed, fact.pinned)
        vouched = (*held, fact.scope is Scope.GLOBAL, fact.authority)
        return (*vouched, bool(fact.rationale), fact.times_said, fact.confidence, -fact.id)

    return sorted(facts, key=standing, reverse=True)


def inherit_conflicts(
    action: Action, kept: Fact, duplicates: Iterable[Fact], conflicts: Iterable[Conflict]
) -> None:
    """Sets the kept fact against the rivals that its duplicates had before the merge."""
    merged = {fact.id for fact in (kept, *duplicates)}
    for conflict in conflicts:
        for side in (conflict.older, conflict.newer):
            if side.id not in merged:
                record_clash(action, kept, side, conflict.reason, conflict.raised_by)


def reword(action: Action, fact: Fact, claim: Claim) -> None:
    if fact.rationale not in fact.text:  # not in the text, so the person didn't remove it
        claim = replace(claim, rationale=claim.rationale or fact.rationale)
    claim = replace(claim, context=fact.context, paths=(*claim.paths, *fact.limited_to))
    action.change("facts", fact.id, **claim_columns(claim))
    vouch(action, fact)
    # Once it means something else, saying an alias again must not count as a repeat of it.
    aliases = merged_facts(action.store, fact.id) + folded_lines(action.store, fact.id)
    alike = (Relation.SAME, Relation.ALIKE)
    if aliases and not any(compare(claim, old).relation in alike for old in (fact, *aliases)):
        for alias in aliases:
            action.change("facts", alias.id, valid_to=action.at)


def vouch(action: Action, fact: Fact) -> None:
    """Puts a fact in force on the person's word. A project's then overrides a global rival."""
    exceptions = [
        conflict
        for conflict in conflicts_of(action.store, fact.id)
        if conflict.local and conflict.local.id == fact.id
    ]
    action.change(
        "facts",
        fact.id,
        status=Status.CURRENT,
        listed=False,
        curated_at=action.at,
        confidence=1.0,
        valid_to=None,
        superseded_by=None,
    )
    for conflict in exceptions:
        action.change("conflicts", conflict.id, state="override")
        instead = conflict.rival_of(fact).in_ledger
        action.log("overrides", fact, f"In this project, instead of: {instead}", MEMTUI)


def retire(action: Action, fact: Fact, why: str = "") -> None:
    ended = fact.valid_to or action.at
    action.change("facts", fact.id, status=Status.REJECTED, valid_to=ended, pinned=False)
    action.log("rejected", fact, why)


def require_unchanged(store: Store, seen: Sequence[Fact]) -> None:
    """Refuses if a fact has changed since it was seen, so a key acts on what was on screen."""
    current = {fact.id: fact for fact in facts_by_id(store, [fact.id for fact in seen])}
    for fact in seen:
        now = current.get(fact.id)
        if now is None or (now.text, now.status, now.scope) != (fact.text, fact.status, fact.scope):
            raise RefusedError(f"Fact {fact.id} has just changed elsewhere, so nothing was done.")


def require_live(fact: Fact, verb: str) -> None:
    if fact.status in (Status.SUPERSEDED, Status.REJECTED):
        raise RefusedError(
            f"Fact {fact.id} is {fact.status}. Accept it again before you {verb} it."
        )


def drop_clashes(action: Action, fact: Fact, settled_too: bool = False) -> None:
    """Removes a fact's conflicts. The resolver raises again those that still hold."""
    for conflict_id, state in conflict_states(action.store, fact.id).items():
        if settled_too or state != "both":
            action.remove("conflicts", conflict_id)


def _each(store: Store, facts: Sequence[Fact], step: Step, actor: str = PERSON) -> list[Fact]:
    with store.writing():
        require_unchanged(store, facts)
        action = Action(store, actor)
        results = []
        for seen in facts:
            fact = get_fact(store, seen.id)
            retired_by_this_action = fact.status is Status.SUPERSEDED != seen.status
            results.append(fact if retired_by_this_action else step(action, fact))
        return [get_fact(store, fact.id) for fact in results]


def _annotate(action: Action, fact: Fact, reason: str | None, outcome: str | None) -> Fact:
    if reason is not None and (reason := clean_typed(reason, "A reason")) != fact.rationale:
        action.change("facts", fact.id, **claim_columns(replace(fact, rationale=reason)))
        action.log("annotated", fact, f"Why: {reason}" if reason else "Its reason was removed.")
    if outcome is not None and (outcome := clean_typed(outcome, "An outcome")) != fact.outcome:
        action.change("facts", fact.id, outcome=outcome)
        note = f"Outcome: {outcome}" if outcome else "Its outcome was removed."
        action.log("annotated", fact, note)
    return fact


def _propose_everywhere(action: Action, fact: Fact, session: str) -> Fact:
    require_capture(action.store, fact.project_id, session=session)
    if not session:
        require_no_session_paused(action.store, action.actor, fact.project_id)
    claim = replace(fact, scope=Scope.GLOBAL)
    receipt = own_receipt(action, fact.text)
    proposed_before = repeated_fact(action.store, claim, None)
    return proposed_before or learn(action, Statement(claim, fact.text), receipt, None, True)
