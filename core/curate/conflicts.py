"""Settling conflicts. Each function takes the conflict as the caller saw it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import RefusedError
from ..model import PERSON, Authority, Conflict, Fact, Receipt, Scope
from ..resolve.resolver import learn, supersede
from ..store.database import Store
from ..store.facts import conflicts_of
from ..store.journal import Action
from .facts import require_person, require_unchanged, retire, vouch
from .remember import typed_statement


def keep(store: Store, conflict: Conflict, fact_id: int, actor: str = PERSON) -> None:
    """An older loser was true once and is superseded. A newer one was wrong and is rejected."""
    older, newer = conflict.older, conflict.newer
    if fact_id not in (older.id, newer.id):
        raise RefusedError(
            f"Conflict {conflict.id} is between facts {older.id} and {newer.id}, not {fact_id}."
        )
    with _settling(store, conflict, actor) as action:
        winner, loser = (older, newer) if fact_id == older.id else (newer, older)
        vouch(action, winner)
        action.log("kept", winner, f"Instead of: {loser.text}")
        if loser is older:
            supersede(action, loser, winner, action.at, PERSON)
        else:
            retire(action, loser, f"In favour of: {winner.text}")


def keep_both(store: Store, conflict: Conflict, actor: str = PERSON) -> None:
    with _settling(store, conflict, actor) as action:
        action.change("conflicts", conflict.id, state="both")
        for fact, other in ((conflict.older, conflict.newer), (conflict.newer, conflict.older)):
            vouch(action, fact)
            action.log("kept", fact, f"Together with: {other.text}")


def keep_neither(store: Store, conflict: Conflict, actor: str = PERSON) -> None:
    with _settling(store, conflict, actor) as action:
        for fact in (conflict.older, conflict.newer):
            retire(action, fact, "Neither side of a conflict held.")


def rewrite(store: Store, conflict: Conflict, text: str, actor: str = PERSON) -> Fact:
    """One fact in the person's words takes the place of both."""
    statement = typed_statement(text)
    sides = (conflict.older, conflict.newer)
    local = next((fact for fact in sides[::-1] if fact.scope is Scope.PROJECT), conflict.newer)
    claim = replace(statement.claim, scope=local.scope)
    with _settling(store, conflict, actor) as action:
        # Both step aside first, or the new words would count as a repeat of one of them.
        for fact in sides:
            action.change("facts", fact.id, status="superseded", valid_to=None)
        receipt = Receipt(
            quote=claim.text, speaker=PERSON, authority=Authority.CURATED, at=action.at
        )
        new = learn(action, replace(statement, claim=claim), receipt, local.project_id)
        for fact in sides:
            supersede(action, fact, new, action.at, PERSON)
        return new


@contextmanager
def _settling(store: Store, conflict: Conflict, actor: str) -> Iterator[Action]:
    require_person(actor, "settle a conflict")
    with store.writing():
        if conflict.id not in [other.id for other in conflicts_of(store, conflict.older.id)]:
            raise RefusedError("That conflict has just been settled elsewhere.")
        require_unchanged(store, (conflict.older, conflict.newer))
        yield Action(store)
