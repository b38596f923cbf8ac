"""How a fact stands to other facts and to sessions, in words."""

from ..core.model import Fact, Scope
from ..core.store.database import Store
from ..core.store.facts import conflicts_of, facts_by_id, overrides_of, replaced_facts
from ..core.store.tellings import tellings_of
from ..core.text import plural


def linked_facts(store: Store, fact: Fact) -> list[tuple[str, Fact]]:
    rivals = [c.older if c.newer.id == fact.id else c.newer for c in conflicts_of(store, fact.id)]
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
    if not (told := len(tellings_of(store, fact.id))):
        return ""
    return f"Told to {plural(told, 'session')}, cited in {fact.times_cited or 'none'}."
