"""What the person needs to judge a proposal: why it waits, and the exchange that it came from."""

from ..agents import agent_label
from ..capture.learn import SCRIPT
from ..model import PASTED, PERSON, Authority, Event, EventKind, Fact, Receipt, Scope
from ..store.database import Store
from ..store.events import events_by_id
from ..store.facts import list_receipts
from ..store.ledger import fact_history
from ..store.turns import ANSWERING, ASKING, Turn, neighbour
from ..text.sentences import quoted_spans


def why_it_waits(store: Store, fact: Fact) -> str:
    """Says why a proposal isn't in force: as it was logged, or else from who said it."""
    history = sorted(fact_history(store, fact.id), key=lambda entry: entry.id)
    for entry in reversed(history):
        # An entry that proposes a new wording holds the fact's own reason.
        why = entry.rationale
        is_own = entry is history[0] or why == fact.rationale
        was_sent_back = entry.action == "proposed" and not is_own
        if why and not entry.undone and (entry.action == "doubted" or was_sent_back):
            return why if why.endswith((".", "?", "!", "…")) else f"{why}."
    said = list_receipts(store, fact.id)
    best = max(said, key=lambda receipt: receipt.authority, default=None)
    if best is None or best.source:
        return "It was imported, and may not be in your words."
    agent = agent_label(best.agent or best.speaker)
    if best.speaker == PERSON and best.authority >= Authority.PERSON:
        if any(r.speaker == r.agent and r.event_id for r in said) or _is_a_yes(store, best):
            return f"{agent} proposed it and you agreed, but maybe only for that task."
        return "You said it, but it isn't clear that it was meant to last."
    if best.event_id is None and best.speaker == best.agent:
        where = " for all projects" if fact.scope is Scope.GLOBAL else ""
        return f"{agent} asked to remember it{where}, and you didn't say so."
    return {
        PERSON: "It is in your prompt, but may mean something else there, or not be your view.",
        PASTED: "It is in text that you pasted, so it may not be your view.",
        SCRIPT: "A script sent it, so these may not be your words.",
        best.agent or "": f"It comes from {agent}'s side of the session, not from your words.",
    }.get(best.speaker, "These may not be your words, so it waits for you.")


def _is_a_yes(store: Store, receipt: Receipt) -> bool:
    """Whether it quotes the agent before the person. They may also have typed the arrow."""
    if not (receipt.answers and receipt.event_id):
        return False
    return not any(receipt.quote in event.text for event in events_by_id(store, [receipt.event_id]))


def exchange_around(store: Store, fact: Fact) -> list[Turn]:
    """Returns the turn in which a fact was last said, between the other side's turns.

    An approved proposal also brings the turn that proposed it. An archived session gives none.
    """
    said = {r.event_id: r for r in list_receipts(store, fact.id) if r.event_id}
    if not (quoted := events_by_id(store, [*said])):
        return []
    last, receipt = quoted[0], said[quoted[0].id]
    others = ANSWERING if last.kind in (*ASKING, EventKind.PASTE) else ASKING
    shown = [last, *filter(None, (neighbour(store, last, others, way) for way in (False, True)))]
    shown += [e for e in quoted if e.session_id == last.session_id and e.kind in others][:1]

    def turn(event: Event) -> Turn:
        own = said.get(event.id)
        pieces = own.pieces if own else receipt.answers if event.at <= last.at else []
        return Turn(event, receipt.agent or "", (*quoted_spans(event.text, pieces),), own)

    return [turn(event) for event in sorted({*shown}, key=lambda event: (event.at, event.id))]
