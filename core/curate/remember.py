"""Storing a fact on purpose."""

from dataclasses import replace

from ..capture.clean import safe_text
from ..distill import describe, says
from ..errors import RefusedError
from ..model import PERSON, Authority, Fact, Kind, Receipt, Scope, Statement
from ..resolve.resolver import learn
from ..search.terms import any_of, words
from ..store.database import Store
from ..store.journal import Action
from ..store.view import View

LONGEST_FACT = 1000
NEEDS_THE_PERSON = (Kind.RULE, Kind.PREFERENCE)


def typed_statement(text: str) -> Statement:
    """A fact as someone typed it, minus its secrets."""
    text = " ".join(safe_text(text).split())
    if not text:
        raise RefusedError("A fact needs some text.")
    if len(text) > LONGEST_FACT:
        raise RefusedError(
            f"A fact is one short sentence: {LONGEST_FACT:,} characters at most, not {len(text):,}."
        )
    return describe(text)


def remember(
    store: Store,
    text: str,
    project_id: int | None,
    *,
    everywhere: bool = False,
    kind: Kind | None = None,
    actor: str = PERSON,
) -> Fact:
    """Exactly one fact, through the resolver. With no project it is global."""
    statement = typed_statement(text)
    scope = Scope.GLOBAL if everywhere or project_id is None else statement.claim.scope
    claim = replace(statement.claim, scope=scope, kind=kind or statement.claim.kind)
    with store.writing():
        action = Action(store, actor)
        authority = Authority.CURATED if actor == PERSON else Authority.AGENT
        receipt = Receipt(
            quote=claim.text, speaker=actor, authority=authority, agent=action.agent, at=action.at
        )
        waits = False
        if actor != PERSON:
            # Memory steers later sessions, so what steers most needs the person's word. The
            # agent's choice of kind can't get a rule past that.
            heard = _heard_from_person(store, claim.text, project_id)
            steers = claim.kind in NEEDS_THE_PERSON or statement.claim.kind in NEEDS_THE_PERSON
            waits = (steers and not heard) or scope is Scope.GLOBAL
            receipt = heard or receipt
        return learn(action, replace(statement, claim=claim), receipt, project_id, waits)


def _heard_from_person(store: Store, quote: str, project_id: int | None) -> Receipt | None:
    """A receipt, if these words are in a prompt that the person really typed in this project."""
    if not (phrase := " ".join(words(quote))):
        return None
    rows = store.db.execute(
        f"""SELECT e.id, e.session_id, e.at, e.text, s.host FROM event_index
        JOIN events e ON e.id = event_index.rowid JOIN sessions s ON s.id = e.session_id
        WHERE event_index MATCH ? AND kind = 'prompt' AND NOT scripted
            AND {View(project_id).sessions("s")}
        ORDER BY e.at DESC""",
        (any_of([phrase], fts5=True),),
    )
    for event_id, session_id, at, text, host in rows.fetchall():
        if says(text, quote):
            return Receipt(
                quote=quote,
                speaker=PERSON,
                authority=Authority.PERSON,
                agent=host,
                at=at,
                event_id=event_id,
                session_id=session_id,
            )
    return None
