"""How a fact stands to other facts and to sessions, in words."""

from ...core.model import Fact, Scope
from ...core.store.database import Store
from ...core.store.facts import conflicts_of, facts_by_id, overrides_of, replaced_facts
from ...core.store.told import Reached, Telling, count_tellings
from ...core.text.display import plural
from ...core.transcripts.labels import agent_label
from . import words

WAYS = {"brief": "in the brief", "recall": "at a prompt", "mcp": "through MCP"}


def linked_facts(store: Store, fact: Fact) -> list[tuple[str, Fact]]:
    rivals = [c.rival_of(fact) for c in conflicts_of(store, fact.id)]
    override = "Overrides, here" if fact.scope is Scope.PROJECT else "Overridden in a project by"
    replaced = replaced_facts(store, fact.id)
    successor = "Merged into" if fact.merged else "Replaced by"
    groups = {
        "Conflicts with": rivals,
        successor: facts_by_id(store, [fact.superseded_by] if fact.superseded_by else []),
        "Replaces": [other for other in replaced if not other.merged],
        "Merged with": [other for other in replaced if other.merged],
        override: overrides_of(store, fact.id) if fact.in_force else [],
    }
    return [(label, other) for label, others in groups.items() for other in others]


def reach_of(store: Store, fact: Fact) -> str:
    if not (told := count_tellings(store, fact.id)):
        return ""
    return f"Told to {plural(told, 'session')}, cited in {fact.times_cited or 'none'}."


def way_told(telling: Telling) -> str:
    return WAYS.get(telling.via, telling.via)


def about_reach(reach: Reached) -> tuple[str, str, str]:
    """What happened, in which session, and how and when."""
    telling = reach.telling
    how = [agent_label(telling.host), way_told(telling), words.day(telling.at)]
    verb = "told" if telling.cited_at is None else "cited"
    return verb, reach.title or "A session that wasn't captured", " · ".join(how)
