"""Raising and settling conflicts. Each function takes them as the caller saw them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..capture.clean import safe_text
from ..errors import RefusedError
from ..model import PERSON, Conflict, Fact, Party, Scope
from ..resolve.compare import compare
from ..resolve.resolver import learn, merge_or_settle
from ..resolve.settle import record_clash, settle_clashes, supersede, would_silence
from ..store.conflicts import conflicts_of, is_open_conflict, overrides_of
from ..store.database import Store
from ..store.facts import get_fact
from ..store.journal import Action
from ..text.display import one_line
from .advice import advise
from .facts import drop_clashes, require_unchanged, retire, reword, vouch
from .remember import own_receipt, typed_statement

LONGEST_REASON = 200
JOINS_ON = re.compile(
    r"(?:for|in|on|at|when|while|if|unless|except|during|under|within|inside|outside|with|without"
    r"|before|after|until|since|from|only|locally)\b",
    re.IGNORECASE,
)
BEFORE_THE_REASON = re.compile(r",? because\b|[.!]?$")


def dispute(store: Store, a: Fact, b: Fact, reason: str = "") -> Conflict | None:
    """Marks two facts as conflicting. Returns None across scopes, where the project's wins."""
    if a.id == b.id:
        raise RefusedError("A conflict needs two different facts.")
    for fact in (a, b):
        if not (fact.in_force or fact.is_listed):
            raise RefusedError(
                f"Fact {fact.id} is {fact.status}. Only facts in force or listed can conflict."
            )
    if a.scope is b.scope is Scope.PROJECT and a.project_id != b.project_id:
        raise RefusedError(f"Facts {a.id} and {b.id} are of different projects, so both can hold.")
    if a.scope is not b.scope and (a.listed or b.listed) and not would_silence(store, a, b):
        raise RefusedError(f"One of facts {a.id} and {b.id} is global, so a project may differ.")
    reason = one_line(safe_text(reason), LONGEST_REASON)
    with store.writing():
        require_unchanged(store, (a, b))
        if _between(store, a, b) or b.id in [other.id for other in overrides_of(store, a.id)]:
            raise RefusedError(f"Facts {a.id} and {b.id} are already known to conflict.")
        action = Action(store)
        record_clash(action, a, b, reason, Party.PERSON)
        if conflict := _between(store, a, b):
            reason = reason or compare(a, b).reason
            action.change("conflicts", conflict.id, marked=True, reason=reason)
        return _between(store, a, b)


def keep(store: Store, conflict: Conflict, fact_id: int) -> None:
    """Keeps one side. An older loser was true once and is superseded; a newer is rejected.

    A global fact that loses to a project's is only overridden there.
    """
    older, newer = conflict.older, conflict.newer
    _require_side(conflict, fact_id)
    with _settling(store, conflict) as action:
        winner, loser = (older, newer) if fact_id == older.id else (newer, older)
        action.log("kept", winner, f"Instead of: {loser.in_ledger}")
        vouch(action, winner)
        if winner is conflict.local:
            action.change("conflicts", conflict.id, raised_by=Party.PERSON)  # not the judge's now
        elif loser is older:
            supersede(action, loser, winner, action.at, PERSON)
        else:
            retire(action, loser, f"In favour of: {winner.text}")
        _admit(action, winner)


def keep_suggested(store: Store, conflict: Conflict) -> Fact:
    if (advice := advise(conflict)).keep is None:
        raise RefusedError(f"No side is suggested: {advice.because}.")
    keep(store, conflict, advice.keep.id)
    return advice.keep


def keep_both(
    store: Store, conflict: Conflict, qualifiers: Mapping[int, str] | None = None
) -> None:
    """Keeps both. `qualifiers` says, by a side's id, where it holds: "in tests"."""
    qualifiers = qualifiers or {}
    for fact_id in qualifiers:
        _require_side(conflict, fact_id)
    sides = (conflict.older, conflict.newer)
    narrowed = [
        (fact, typed_statement(qualified(fact.text, qualifiers[fact.id]), fact.kind).claim)
        for fact in sides
        if qualifiers.get(fact.id, "").strip()
    ]
    with _settling(store, conflict) as action:
        action.change("conflicts", conflict.id, state="both")
        for fact, claim in narrowed:
            reword(action, fact, replace(claim, alternatives=fact.alternatives))
            drop_clashes(action, fact)
        older, newer = (get_fact(store, fact.id) for fact in sides)
        for fact, other in ((older, newer), (newer, older)):
            vouch(action, fact)
            action.log("kept", fact, f"Together with: {other.text}")
        for was, _ in narrowed:
            fact = get_fact(store, was.id)
            action.log("edited", fact, f"Was: {was.text}")
            settle_clashes(action, fact)
        for fact in sides:
            _admit(action, fact)


def dismiss(store: Store, conflict: Conflict) -> None:
    """Records that the two wordings don't clash. It vouches for neither, and a proposal waits."""
    with _settling(store, conflict) as action:
        action.change("conflicts", conflict.id, state="both", cleared_by=Party.PERSON)
        fact = conflict.rival_of(conflict.waiting) if conflict.waiting else conflict.newer
        fact = conflict.older if conflict.older.listed else fact
        action.log("dismissed", fact, f"Not a conflict with: {conflict.rival_of(fact).in_ledger}")


def qualified(text: str, qualifier: str) -> str:
    """Returns a text with a qualifier before its reason, in brackets if it wouldn't read on."""
    if not (qualifier := " ".join(qualifier.split()).rstrip(".")):
        return text
    if not (JOINS_ON.match(qualifier) or qualifier.startswith("(")):
        qualifier = f"({qualifier})"
    return BEFORE_THE_REASON.sub(lambda rest: f" {qualifier}{rest[0]}", text, count=1)


def keep_neither(store: Store, conflict: Conflict) -> None:
    with _settling(store, conflict) as action:
        for fact in (conflict.older, conflict.newer):
            retire(action, fact, "Neither side of a conflict held.")


def rewrite(store: Store, conflict: Conflict, text: str) -> Fact:
    """Replaces both sides with one fact in the person's words. A global side stays, elsewhere."""
    statement = typed_statement(text)
    sides = (conflict.local,) if conflict.local else (conflict.older, conflict.newer)
    local = sides[-1]
    claim = replace(statement.claim, scope=local.scope)
    with _settling(store, conflict) as action:
        # Both step aside first, or the new words would count as a repeat of one of them.
        for fact in sides:
            action.change("facts", fact.id, status="superseded", valid_to=None)
        receipt = own_receipt(action, claim.text)
        new = learn(action, replace(statement, claim=claim), receipt, local.project_id)
        for fact in sides:
            supersede(action, fact, new, action.at, PERSON)
        if conflict.local and new.scope is Scope.PROJECT:
            record_clash(action, new, conflict.rival_of(local), conflict.reason, Party.PERSON)
        return new


def _admit(action: Action, was: Fact) -> None:
    """A correction or a line that was kept is now in force, and has yet to meet the other facts."""
    if not was.in_force and (fact := get_fact(action.store, was.id)).in_force:
        action.log("accepted", fact)
        merge_or_settle(action, fact.id)


def _require_side(conflict: Conflict, fact_id: int) -> None:
    older, newer = conflict.older, conflict.newer
    if fact_id not in (older.id, newer.id):
        raise RefusedError(
            f"Conflict {conflict.id} is between facts {older.id} and {newer.id}, not {fact_id}."
        )


def _between(store: Store, a: Fact, b: Fact) -> Conflict | None:
    return next((c for c in conflicts_of(store, a.id) if b.id in (c.older.id, c.newer.id)), None)


@contextmanager
def _settling(store: Store, conflict: Conflict) -> Iterator[Action]:
    with store.writing():
        if not is_open_conflict(store, conflict.id):
            raise RefusedError("That conflict has just been settled elsewhere.")
        require_unchanged(store, (conflict.older, conflict.newer))
        yield Action(store)
