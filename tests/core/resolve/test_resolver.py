"""Repeats, announced changes and conflicts, through the real pipeline."""

from itertools import permutations

import pytest

from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.search.find import search_facts
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import list_receipts
from memtui.core.store.ledger import list_ledger
from memtui.core.store.view import EVERYTHING, View
from support import fact_about, facts, statuses

MYSQL, POSTGRES = "We use MySQL", "We use PostgreSQL"
SWITCH = "We switched from MySQL to PostgreSQL"


def test_a_fact_has_a_receipt_and_a_repeat_adds_one(store, said):
    first = said(f"Fix the cart. {POSTGRES}.", days_ago=60)
    faded = facts(store)[0]
    second = said("we use postgres", days_ago=0.1)
    (fact,) = facts(store)
    receipts = list_receipts(store, fact.id)
    assert [(r.session, r.speaker, r.agent) for r in receipts] == [
        (second.id, "person", "claude"),
        (first.id, "person", "claude"),
    ]
    assert receipts[1].quote.startswith(POSTGRES)
    assert faded.in_force and fact.trust == pytest.approx(faded.trust * 4, rel=0.01)


def test_a_contradiction_is_one_conflict_however_often_it_recurs(store, said):
    for days_ago in range(10, 5, -1):
        said(MYSQL, POSTGRES, days_ago=days_ago)
    (conflict,) = list_conflicts(store, EVERYTHING)
    assert (conflict.older.text, conflict.newer.text) == (MYSQL, POSTGRES)
    assert statuses(store) == {MYSQL: "disputed", POSTGRES: "disputed"}


def test_facts_about_different_things_coexist(store, said):
    said("We use Postgres for orders.", "We use Redis for the cache.", "We use React.")
    said("We use Tailwind.")
    assert list(statuses(store).values()) == ["current"] * 4


@pytest.mark.parametrize("order", permutations([(MYSQL, 9), (SWITCH, 5)]))
def test_an_announced_change_supersedes_whichever_is_read_first(store, said, order):
    for text, days_ago in order:
        said(text, days_ago=days_ago)
    assert statuses(store) == {MYSQL: "superseded", SWITCH: "current"}
    old, new = sorted(facts(store), key=lambda fact: fact.valid_from)
    assert (old.superseded_by, old.valid_to) == (new.id, new.valid_from)


@pytest.mark.parametrize("order", permutations([(MYSQL, 9), (SWITCH, 5), (MYSQL, 2)]))
def test_the_old_fact_said_after_the_change_is_a_conflict(store, said, order):
    for text, days_ago in order:
        said(text, days_ago=days_ago)
    assert len(list_conflicts(store, EVERYTHING)) == 1


def test_announcing_one_side_of_a_conflict_settles_it(store, said):
    said(MYSQL, POSTGRES, days_ago=9)
    said("We switched to PostgreSQL", days_ago=2)
    assert statuses(store) == {MYSQL: "superseded", POSTGRES: "current"}


def test_a_lower_authority_never_silently_replaces_a_higher_one(store, said, shop):
    remember(store, MYSQL, shop)
    said(SWITCH, days_ago=-0.01)
    assert set(statuses(store).values()) == {"disputed"}


def test_a_proposal_disputes_nothing_until_it_is_accepted(store, said):
    said(MYSQL, days_ago=9)
    said(POSTGRES, entrypoint="sdk-cli")
    assert statuses(store) == {MYSQL: "current", POSTGRES: "proposed"}
    curate.accept(store, [fact_about(store, "Postgre")])
    assert len(list_conflicts(store, EVERYTHING)) == 1


def test_a_rejected_fact_stays_rejected_until_the_person_brings_it_back(store, said, shop):
    said(MYSQL)
    curate.reject(store, facts(store))
    said(MYSQL, days_ago=-0.01)
    assert statuses(store) == {MYSQL: "rejected"}
    assert remember(store, MYSQL, shop).status == "current"


def test_projects_are_apart_and_a_project_overrides_a_global_fact(store, said, shop):
    said("In all my projects, we use npm.", cwd="/home/dev/blog")
    said("We use pnpm.")
    blog = fact_about(store, " npm").project_id
    assert list_conflicts(store, EVERYTHING) == []
    assert [fact.text for fact in search_facts(store, View(shop), "npm pnpm").hits] == [
        "We use pnpm"
    ]
    assert [fact.scope for fact in search_facts(store, View(blog), "npm pnpm").hits] == ["global"]


def test_a_decision_is_in_the_ledger_with_what_replaced_it(store, said):
    said("We decided to use MySQL instead of SQLite because we need replicas.", days_ago=9)
    said(SWITCH)
    newer, older = list_ledger(store, EVERYTHING, decisions_only=True)
    assert (older.actor, older.agent, older.rationale) == ("person", "claude", "we need replicas")
    assert (older.alternatives, older.replaced_by) == (("SQLite",), newer.text)
