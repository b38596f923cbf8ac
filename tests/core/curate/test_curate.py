"""Curating facts, settling conflicts, and taking any of it back."""

from dataclasses import replace

import pytest

from memtui.core.curate import conflicts
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import skip, undo
from memtui.core.errors import RefusedError
from memtui.core.model import Authority, Kind
from memtui.core.search.find import search_facts
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.ledger import list_ledger
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING, View
from support import fact_about, facts, statuses

MYSQL, POSTGRES = "We use MySQL", "We use PostgreSQL"


@pytest.fixture
def conflict(store, said):
    said(MYSQL, days_ago=9)
    said(POSTGRES)
    return list_conflicts(store, EVERYTHING)[0]


@pytest.fixture
def blog(store):
    return ensure_project(store, "/home/dev/blog").id


def memory(store):
    open_ids = [conflict.id for conflict in list_conflicts(store, EVERYTHING)]
    return [replace(fact, trust=0) for fact in facts(store)], open_ids


SETTLINGS = {
    "older": (lambda s, c: conflicts.keep(s, c, c.older.id), ["current", "rejected"]),
    "newer": (lambda s, c: conflicts.keep(s, c, c.newer.id), ["superseded", "current"]),
    "both": (conflicts.keep_both, ["current", "current"]),
    "neither": (conflicts.keep_neither, ["rejected", "rejected"]),
    "rewrite": (
        lambda s, c: conflicts.rewrite(s, c, "We use PostgreSQL 16"),
        ["superseded", "superseded", "current"],
    ),
}


@pytest.mark.parametrize("way", SETTLINGS)
def test_each_way_to_settle_and_its_undo(store, conflict, way):
    settle, expected = SETTLINGS[way]
    before = memory(store)
    settle(store, conflict)
    assert [fact.status for fact in sorted(facts(store), key=lambda f: f.id)] == expected
    assert list_conflicts(store, EVERYTHING) == []
    with pytest.raises(RefusedError, match="settled elsewhere"):
        settle(store, conflict)
    undo(store)
    assert memory(store) == before


@pytest.mark.parametrize("way", SETTLINGS)
def test_older_history_does_not_reopen_a_settled_conflict(store, said, conflict, way):
    SETTLINGS[way][0](store, conflict)
    said(MYSQL, POSTGRES, days_ago=0.5)
    assert list_conflicts(store, EVERYTHING) == []


def test_rejecting_or_editing_a_side_ends_the_conflict(store, conflict):
    curate.reject(store, [conflict.older])
    assert statuses(store)[POSTGRES] == "current"
    undo(store)
    edited = curate.edit(store, conflict.older, "We use Redis for the cache", Kind.DECISION)
    assert (edited.status, edited.kind, edited.authority) == ("current", "decision", 5)
    assert (
        search_facts(store, EVERYTHING, "redis").hits
        and not search_facts(store, EVERYTHING, "mysql").hits
    )
    undo(store)
    assert [found.id for found in list_conflicts(store, EVERYTHING)] == [conflict.id]
    assert search_facts(store, EVERYTHING, "mysql").hits


def test_promote_and_demote(store, shop, blog):
    (fact,) = curate.promote(store, [remember(store, "We use ruff", shop)])
    assert search_facts(store, View(blog), "ruff").hits
    (fact,) = curate.demote(store, [fact])
    assert (fact.scope, fact.project_id) == ("project", shop)
    assert not search_facts(store, View(blog), "ruff").hits


def test_promoting_into_a_contradiction_raises_a_conflict(store, shop, blog):
    remember(store, MYSQL, blog, everywhere=True)
    (fact,) = curate.promote(store, [remember(store, POSTGRES, shop)])
    assert fact.status == "disputed"
    assert curate.demote(store, [fact])[0].status == "current"


def test_promoting_what_is_already_global_merges_the_two(store, shop, blog):
    one, two = remember(store, POSTGRES, shop), remember(store, "we use postgres", blog)
    before = memory(store)
    curate.promote(store, [one, two])
    (fact,) = search_facts(store, View(blog), "postgres").hits
    assert (fact.scope, fact.times_said) == ("global", 2)
    undo(store)
    assert memory(store) == before


def test_confirming_renews_trust_but_revives_nothing(store, said):
    said(MYSQL, days_ago=400)
    assert curate.confirm(store, facts(store))[0].trust == pytest.approx(1, abs=0.001)
    curate.reject(store, facts(store))
    with pytest.raises(RefusedError, match="is rejected"):
        curate.confirm(store, facts(store))


def test_a_bulk_action_is_one_step_and_undo_walks_back(store, said, shop):
    said("We use Go.", "We use Redis for the cache.", entrypoint="sdk-cli")
    steps = [
        lambda: curate.accept(store, facts(store)),
        lambda: curate.pin(store, facts(store), True),
        lambda: remember(store, MYSQL, shop),
        lambda: remember(store, "We switched from MySQL to PostgreSQL", shop),
        lambda: curate.promote(store, [fact_about(store, "Go")]),
        lambda: curate.reject(store, facts(store)),
    ]
    history = []
    for step in steps:
        history.append(memory(store))
        step()
    written = len(list_ledger(store, EVERYTHING))
    while history:
        last = undo(store)
        assert memory(store) == history.pop()
    assert last.summary == "accepted 2 facts"
    assert len(list_ledger(store, EVERYTHING)) > written
    with pytest.raises(RefusedError, match="nothing to undo"):
        undo(store)


def test_undo_keeps_receipts_that_came_since(store, said, shop):
    remember(store, POSTGRES, shop)
    said(POSTGRES)
    undo(store)
    (fact,) = facts(store)
    assert (fact.times_said, fact.authority) == (1, Authority.PERSON)


def test_undo_refuses_when_a_later_change_depends_on_the_action(store, said, shop):
    remember(store, MYSQL, shop)
    said(POSTGRES)
    before = memory(store)
    with pytest.raises(RefusedError, match=r"later change depends on it.*PostgreSQL"):
        undo(store)
    assert memory(store) == before


def test_a_fact_that_undo_brings_back_meets_what_came_since(store, said):
    said(MYSQL, days_ago=9)
    curate.reject(store, facts(store))
    said(POSTGRES)
    undo(store)
    assert len(list_conflicts(store, EVERYTHING)) == 1


def test_an_action_on_a_stale_view_does_nothing_at_all(store, shop):
    seen = [remember(store, text, shop) for text in ("We use Go", "We use ruff")]
    curate.edit(store, seen[1], "We use black")
    with pytest.raises(RefusedError, match="changed elsewhere"):
        curate.reject(store, seen)
    assert set(statuses(store).values()) == {"current"}


@pytest.mark.parametrize("text", ["", " \x1b[0m ", "word " * 300])
def test_a_fact_is_one_short_sentence(store, shop, text):
    with pytest.raises(RefusedError, match="A fact"):
        remember(store, text, shop)


def test_announcing_a_change_that_was_once_rejected_is_heard(store, said, conflict):
    conflicts.keep(store, conflict, conflict.older.id)
    said("We switched from MySQL to PostgreSQL.", days_ago=-1)
    assert len(list_conflicts(store, EVERYTHING)) == 1


def test_promoting_a_disputed_fact_settles_nothing_and_shows_everywhere(store, conflict, blog):
    curate.promote(store, [conflict.newer])
    assert [found.id for found in list_conflicts(store, View(blog))] == [conflict.id]


def test_demoting_a_merged_fact_gives_each_project_its_own_back(store, shop, blog):
    curate.promote(store, [remember(store, MYSQL, shop), remember(store, MYSQL, blog)])
    curate.demote(store, search_facts(store, EVERYTHING, "mysql").hits)
    assert {(f.project_id, f.scope, f.status) for f in facts(store)} == {
        (project, "project", "current") for project in (shop, blog)
    }


def test_keeping_both_does_not_outlive_a_change_of_meaning(store, conflict):
    conflicts.keep_both(store, conflict)
    curate.edit(store, fact_about(store, "Postgre"), "We use Postgres")
    assert list_conflicts(store, EVERYTHING) == []
    assert curate.edit(store, fact_about(store, "Postgre"), "We use SQLite").status == "disputed"


def test_a_blocked_undo_can_be_skipped(store, said, shop):
    remember(store, "We use Go", shop)
    remember(store, MYSQL, shop)
    said(POSTGRES)
    assert "MySQL" in skip(store) and "Go" in undo(store).summary
    assert set(statuses(store)) == {MYSQL, POSTGRES}


def test_a_repeat_can_add_a_reason_or_a_kind_and_a_pin_follows_a_change(store, shop):
    curate.pin(store, [remember(store, MYSQL, shop)], True)
    fact = remember(store, f"{MYSQL} because it is cheap", shop, kind=Kind.RULE)
    assert (fact.times_said, fact.rationale, fact.kind) == (2, "it is cheap", "rule")
    remember(store, "We switched from MySQL to PostgreSQL", shop)
    assert [fact.status for fact in facts(store) if fact.pinned] == ["current"]
