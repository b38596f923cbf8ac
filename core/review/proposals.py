"""What the person needs to judge a proposal: why it waits."""

from ..agents import agent_label
from ..capture.learn import SCRIPT
from ..model import PASTED, PERSON, Authority, Fact, Receipt, Scope
from ..store.database import Store
from ..store.events import events_by_id
from ..store.facts import list_receipts
from ..store.ledger import fact_history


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
