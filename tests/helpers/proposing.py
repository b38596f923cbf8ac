"""Proposals as a model's reading leaves them, whatever the offline distiller would find."""

from memtui.core.capture.ingest import ingest
from memtui.core.capture.learn import event_receipt
from memtui.core.curate.guesses import drop_guess
from memtui.core.model import PERSON, Authority, Claim, EventKind, Kind, Statement
from memtui.core.resolve.resolver import add_receipt, learn
from memtui.core.store.facts import get_fact
from memtui.core.store.journal import Action
from support import Transcript, facts, memory_on

OFFER = "I suggest keeping the sessions in Redis, so that all workers share them."
APPROVAL = "fine by me, but only if it stays cheap"
DOUBT = "You agreed with a condition, which it leaves out."


def propose(store, log, text, quotes, confidence=0.6, authority=Authority.PERSON, kind=Kind.RULE):
    memory, receipts = memory_on(store), []
    session = memory.sessions.get(log.id)
    for quote in quotes:
        (event,) = (event for event in memory.sessions.events(session) if quote in event.text)
        who = (PERSON, authority) if event.kind is EventKind.PROMPT else ("claude", Authority.AGENT)
        receipts.append(event_receipt(event, "claude", quote, *who))
    why = "all workers share them" if kind is Kind.DECISION else ""
    said = Statement(Claim(text=text, kind=kind, rationale=why, confidence=confidence), quotes[-1])
    with store.writing():
        action = Action(store, "model", agent="claude")
        fact = learn(action, said, receipts[-1], session.project_id, only_propose=True)
        for receipt in receipts:
            add_receipt(action, fact.id, receipt)
    return get_fact(store, fact.id)


def approved_proposal(store, logs, doubt=DOUBT, **options):
    """The agent's offer and the person's approval are its two receipts."""
    log = Transcript(logs, **options).prompt("why do people get logged out?")
    log.reply(f"## Cause\n\nEach worker has its **own** copy.\n\n{OFFER} Shall I go ahead?")
    ingest(store, [log.prompt(APPROVAL).reply("I'll start with the settings.").path])
    with store.writing():
        for guess in facts(store):
            drop_guess(Action(store, "model"), guess, "")
    fact = propose(store, log, "Sessions are kept in Redis", [OFFER, APPROVAL], kind=Kind.DECISION)
    if doubt:
        with store.writing():
            Action(store, "model", agent="claude").log("doubted", fact, doubt)
    return fact
