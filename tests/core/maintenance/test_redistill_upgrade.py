"""`redistill` on what an earlier, more trusting distiller stored."""

import pytest

from memtui.core.capture import learn
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.distill.claims import parse_fact
from memtui.core.maintenance.redistill import plan_redistill, redistill
from memtui.core.resolve import compare
from memtui.core.store.facts import list_receipts
from support import fact_about, facts, statuses

MAIL = "Hi Sam,\n\n{}\n\nBest,\nDana\n\nwhat should I answer?"
TAGGED = 'what do you make of this?\n<pasted_content id="1">\n{}\n</pasted_content id="1">'
SWITCH = "We switched from pnpm to yarn"


@pytest.fixture
def once(said, store, monkeypatch):
    """Captures a prompt as if these clauses had been found in it, each as its own quote."""

    def capture(prompt, *clauses, **options):
        with monkeypatch.context() as patch:
            patch.setattr(learn, "distill", lambda *_: [*map(parse_fact, clauses)])
            said("placeholder", **options)
        store.db.execute("UPDATE events SET text = ? WHERE text = 'placeholder'", (prompt,))

    return capture


def run(store):
    redistill(store, plan := plan_redistill(store))
    again = plan_redistill(store)
    assert not (again.new or again.revisions)
    return plan


def in_force(store):
    return {fact.text for fact in facts(store) if fact.in_force}


def rows(store):
    return [store.tuples(f"SELECT * FROM {table}") for table in ("facts", "receipts", "conflicts")]


@pytest.mark.parametrize("paste", [MAIL, TAGGED])
def test_a_pasted_change_leaves_force_and_what_it_replaced_returns(store, said, once, paste):
    said("We use pnpm.", days_ago=9)
    curate.pin(store, facts(store), True)
    once(paste.format(f"{SWITCH}."), SWITCH, days_ago=5)
    before = rows(store)
    assert in_force(store) == {SWITCH}
    plan = run(store)
    assert [fact.text for fact in (*plan.withdrawn, *plan.restored)] == [SWITCH, "We use pnpm"]
    assert statuses(store) == {"We use pnpm": "current", SWITCH: "proposed"}
    assert fact_about(store, "We use").pinned
    assert undo(store).summary == "`redistill`"
    assert rows(store) == before
    run(store)
    assert in_force(store) == {"We use pnpm"}


def test_a_chain_of_pasted_changes_unwinds(store, said, once):
    said("We use pnpm.", days_ago=9)
    for days_ago, text in ((5, SWITCH), (3, "We switched from yarn to bun")):
        once(MAIL.format(f"{text}."), text, days_ago=days_ago)
    run(store)
    assert in_force(store) == {"We use pnpm"} and len(facts(store)) == 3


def test_a_pasted_rule_stops_disputing_the_real_one(store, said, once):
    said("We use pnpm.", days_ago=9)
    once(MAIL.format("Always use yarn."), "Always use yarn")
    run(store)
    assert statuses(store) == {"We use pnpm": "current", "Always use yarn": "proposed"}


def test_a_fact_that_lost_its_limit_is_not_in_force_without_it(store, once):
    once("Always force-push, but only on your own branches.", "Always force-push")
    run(store)
    (fact,) = facts(store)
    assert "own branches" in fact.text or not fact.in_force
    assert "own branches" in list_receipts(store, fact.id)[0].quote


def test_two_facts_of_one_sentence_keep_their_own_fates(store, once):
    once("We use pnpm, and never commit to main.", "We use pnpm", "Never commit to main")
    curate.reject(store, [fact_about(store, "pnpm")])
    run(store)
    assert statuses(store) == {"We use pnpm": "rejected", "Never commit to main": "current"}


def test_the_missed_half_of_a_sentence_is_found(store, once):
    once("We use pnpm, and never commit to main.", "We use pnpm")
    curate.edit(store, facts(store)[0], "We install with pnpm 9")
    run(store)
    assert in_force(store) == {"We install with pnpm 9", "Never commit to main"}


def test_a_fact_that_was_merged_away_comes_out_again(store, said, monkeypatch):
    both = {"Never merge develop into main", "Never merge main into develop"}
    with monkeypatch.context() as patch:
        patch.setattr(compare, "says_the_same", lambda *_: True)
        for text in both:
            said(f"{text}.")
    assert len(facts(store)) == 1
    run(store)
    assert {(fact.text, fact.times_said) for fact in facts(store)} == {(text, 1) for text in both}


def test_undo_takes_back_all_that_was_found_and_nothing_else(store, said, once, shop):
    remember(store, "Keep answers short", shop)
    once("We use pnpm. Never commit to main.")
    run(store)
    said("We use Redis.", days_ago=0.5)
    undo(store)
    assert in_force(store) == {"Keep answers short", "We use Redis"}
    assert len(run(store).new) == 2


def test_undo_names_what_it_had_to_leave(store, said, once):
    once("We use pnpm. Never commit to main.", days_ago=5)
    run(store)
    said(f"{SWITCH}.")
    assert undo(store).summary == "`redistill`, except for 1 change that later ones depend on"
    assert in_force(store) == {SWITCH}
