"""Whatever the judge made of the person's changes, undo walks back through each state."""

from contextlib import suppress
from itertools import combinations
from random import Random

import pytest
from judging import ALIKE, CHANGE, CLASH, SAME

from memtui.core.errors import RefusedError
from memtui.core.store.journal import next_to_undo

TEXTS = (
    *("Invoices go out on paper", "Customers get a PDF by mail", "Refunds need a note"),
    *("We use pnpm", "We use yarn", "Orders ship from the north depot"),
)


def state(store):
    facts = "SELECT id, text, scope, status, pinned, superseded_by, curated_at FROM facts"
    receipts = "SELECT fact_id, quote, at FROM receipts ORDER BY 1, 2, 3"
    conflicts = "SELECT fact_a, fact_b FROM open_conflicts ORDER BY 1, 2"
    return [store.tuples(query) for query in (facts, receipts, conflicts)]


@pytest.mark.parametrize("number", range(12))
def test_undo_walks_back_through_every_state(store, models, memory, seed, number):
    chance = Random(seed * 1000 + number)
    for pair in combinations(TEXTS, 2):
        if chance.random() < 0.5:
            models.say(chance.choice((SAME, ALIKE, CLASH, CHANGE)), *pair)
    facts, conflicts = memory.facts, memory.conflicts

    def any_fact():
        return chance.choice(facts.list("any"))

    changes = [lambda: facts.remember(chance.choice(TEXTS))] * 4 + [
        lambda: facts.edit(any_fact(), chance.choice(TEXTS)),
        lambda: chance.choice((facts.accept, facts.reject, facts.pin, facts.promote))(any_fact()),
        lambda: conflicts.keep_both(chance.choice(conflicts.list())),
        lambda: conflicts.keep(found := chance.choice(conflicts.list()), found.newer),
    ]
    states = []
    for _ in range(14):
        before, step = state(store), next_to_undo(store)
        with suppress(RefusedError, IndexError):  # it doesn't apply, or there is none to choose
            chance.choice(changes)()
        if next_to_undo(store) != step:
            states.append(before)
    for before in reversed(states):
        memory.undo()
        assert state(store) == before
