"""Memory as it stood at an earlier moment."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import permutations

import pytest

from memtui.core import clock
from memtui.core.curate import conflicts
from memtui.core.curate import facts as curate
from memtui.core.curate import facts as merge
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import MemtuiError, RefusedError
from memtui.core.history.changes import day_after, day_before, differences, last_moment, span
from memtui.core.history.snapshot import PastStore
from memtui.core.recall.brief import brief
from memtui.core.search.find import search_facts
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import list_receipts
from memtui.core.store.ledger import list_ledger
from memtui.core.store.view import EVERYTHING
from support import fact_about, facts, memtui, memtui_json, statuses, stored_bytes


def ago(days):
    return clock.now() - days * clock.DAY


def then(store, moment):
    return closing(PastStore(store, moment, searchable=True))


@pytest.fixture
def earlier(monkeypatch):
    @contextmanager
    def set_back(days):
        at = ago(days)
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda: at)
            yield

    return set_back


def everything(store):
    return (
        facts(store),
        [list_receipts(store, fact.id) for fact in facts(store)],
        list_conflicts(store, EVERYTHING),
        list_ledger(store, EVERYTHING),
        brief(store.db, None, store.now(), store.config.general.limits),
        search_facts(store, EVERYTHING, "postgresql mysql ruff tabs linting").hits,
    )


def test_every_past_moment_is_what_the_store_held_then(store, said, shop, earlier):
    def one(word):
        return [fact_about(store, word)]

    def conflict():
        return list_conflicts(store, EVERYTHING)[0]

    steps = [
        lambda: said("We use MySQL.", "We use ruff.", days_ago=0.1),
        lambda: said("We use Redis for the cache.", entrypoint="sdk-cli", days_ago=0.1),
        lambda: said("We use PostgreSQL.", days_ago=0.1),
        lambda: curate.pin(store, one("MySQL"), True),
        lambda: conflicts.keep(store, conflict(), conflict().newer.id),
        lambda: undo(store),
        lambda: conflicts.keep_both(store, conflict()),
        lambda: curate.accept(store, one("Redis")),
        lambda: remember(store, "Indent with tabs", shop),
        lambda: undo(store),
        lambda: remember(store, "Linting is done by one tool", shop),
        lambda: merge.merge(store, *one("ruff"), one("Linting")),
        lambda: undo(store),
        lambda: curate.edit(store, *one("ruff"), "We use flake8"),
        lambda: curate.annotate(store, *one("flake8"), "it has plugins", "It is slow"),
        lambda: curate.promote(store, one("flake8")),
        lambda: said("We switched from Redis to Memcached for the cache.", days_ago=0.1),
        lambda: curate.reject(store, one("MySQL")),
    ]
    seen = []
    for number, step in enumerate(steps):
        with earlier(100 - 5 * number):
            step()
            seen.append((clock.now(), everything(store)))
    for number, (moment, held) in enumerate(seen):
        with then(store, moment) as past:
            assert everything(past) == held, number
    with then(store, ago(200)) as past:
        assert facts(past) == list_ledger(past, EVERYTHING) == []


STORY = {
    30: "We use MySQL.",
    20: "We switched from MySQL to PostgreSQL.",
    10: "We switched from PostgreSQL to SQLite.",
}


@pytest.mark.parametrize("order", [*permutations(STORY)], ids=str)
def test_the_order_of_reading_makes_no_difference(store, said, order):
    for days in order:
        said(STORY[days], days_ago=days)
    for days, text in STORY.items():
        with then(store, ago(days - 1)) as past:
            assert [f.text for f in facts(past) if f.in_force] == [text.rstrip(".")]
    with then(store, ago(25)) as past:
        assert [entry.action for entry in list_ledger(past, EVERYTHING)] == ["learned"]


def test_words_read_late_date_a_fact_and_its_conflict(store, said):
    said("We use PostgreSQL.", "We use ruff.", days_ago=5)
    said("We use MySQL.", "We use ruff.", days_ago=30)
    with then(store, ago(20)) as past:
        assert statuses(past) == {"We use MySQL": "current", "We use ruff": "current"}
        assert fact_about(past, "ruff").times_said == 1
        assert "disputed" not in [entry.action for entry in list_ledger(past, EVERYTHING)]
        assert fact_about(past, "MySQL").trust > fact_about(store, "MySQL").trust


def test_an_imported_store_has_its_past_too(store, said, earlier, tmp_path):
    said("We use MySQL.", "We use ruff.", days_ago=30)
    said("We switched from MySQL to PostgreSQL.", days_ago=10)
    with earlier(8):
        curate.pin(store, [fact_about(store, "ruff")], True)
        curate.edit(store, fact_about(store, "ruff"), "We use flake8")
    other = {"MEMTUI_HOME": str(tmp_path / "other")}
    memtui("export", tmp_path / "all.json", "--all")
    memtui("import", tmp_path / "all.json", "--mine", env=other)
    found = memtui_json("facts", "--all", "--as-of", "20d", env=other)
    assert {(f["text"], f["status"], f["pinned"]) for f in found} == {
        ("We use MySQL", "current", False),
        ("We use ruff", "current", False),
    }


def test_forgotten_text_is_in_no_past(store, said, shop, earlier):
    said("We use Zanzibar for billing.", "We use ruff.", days_ago=30)
    with earlier(20):
        curate.edit(store, fact_about(store, "Zanzibar"), "We use Stripe for billing")
        remember(store, "Deploy on Zanzibar day", shop)
        curate.annotate(store, fact_about(store, "ruff"), outcome="Zanzibar liked it")
    with earlier(15):
        curate.annotate(store, fact_about(store, "ruff"), outcome="")
        for _ in range(4):
            undo(store)
    with earlier(12):
        curate.annotate(store, remember(store, "We use Go", shop), outcome="Zanzibar agrees")
    with then(store, ago(18)) as past:
        assert "Zanzibar" in repr(everything(past))
    memtui("forget", "--matching", "Zanzibar", "--yes")
    assert b"zanzibar" not in stored_bytes(store).lower()
    for days in (25, 18, 13, 1):
        with then(store, ago(days)) as past:
            assert "Zanzibar" not in repr(everything(past)) and "We use ruff" in statuses(past)


def test_the_past_is_read_only_and_holds_no_copy_of_events(store, said):
    said("We use Go.", days_ago=9)
    with then(store, ago(1)) as past:
        with pytest.raises(RefusedError, match="past"):
            curate.reject(past, facts(past))
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            past.db.execute("DELETE FROM sources")
        assert ("events",) not in past.tuples("SELECT name FROM temp.sqlite_master")
        curate.reject(store, facts(store))  # nor does it hold a lock
        assert statuses(past) == {"We use Go": "current"}


def test_differences_are_net(store, said, shop, earlier):
    said("We use MySQL.", "We use ruff.", "We use Go.", days_ago=30)
    with earlier(25):
        remember(store, "Indent with tabs", shop)
    said("We switched from MySQL to PostgreSQL.", days_ago=10)
    with earlier(9):
        undo(store)
        curate.pin(store, [fact_about(store, "Go")], True)
        curate.edit(store, fact_about(store, "ruff"), "We use flake8")
    curate.pin(store, [fact_about(store, "Go")], False)

    def changed(start, end):
        return [(*d.verbs, d.fact.text) for d in differences(store, EVERYTHING, start, end)]

    assert changed(ago(20), None) == [
        ("new", "We switched from MySQL to PostgreSQL"),
        ("replaced", "We use MySQL"),
        ("taken back", "Indent with tabs"),
        ("reworded", "We use flake8"),
    ]
    assert ("pinned", "We use Go") in changed(ago(20), ago(5))
    assert changed(ago(8), ago(5)) == []


def test_steps_land_on_days_with_changes(store, said):
    said("We use Go.", days_ago=9)
    said("We use ruff.", days_ago=4)
    last = day_before(store, EVERYTHING, None)
    first = day_before(store, EVERYTHING, last)
    assert ago(9) < first < ago(7.9) and ago(4) < last < ago(2.9)
    assert day_before(store, EVERYTHING, first) is None
    assert (day_after(store, EVERYTHING, first), day_after(store, EVERYTHING, last)) == (last, None)


def test_dates():
    assert clock.iso(last_moment("2021-03-04"))[:19] == "2021-03-04T23:59:59"
    assert clock.iso(last_moment("2021-03-04 09:30"))[:19] == "2021-03-04T09:30:00"
    assert last_moment("today") <= clock.now()
    for dates, cause in (
        (["9999-01-01"], "future"),
        (["1960-01-01"], "too long ago|not a date"),
        (["soon"], "not a date"),
        (["2d", "9d"], "earlier date first"),
    ):
        with pytest.raises(MemtuiError, match=cause):
            span(*dates)


def test_a_reason_and_an_outcome_leave_a_retired_decision_retired(store, said):
    said("We decided to use MySQL.", days_ago=30)
    said("We switched from MySQL to PostgreSQL.", days_ago=10)
    old = fact_about(store, "use MySQL")
    secret = "ghp_" + "a1B2" * 9
    new = curate.annotate(store, old, "we knew it", f"Locks hurt, see {secret}")
    assert (new.status, new.rationale) == ("superseded", "we knew it")
    assert secret.encode() not in stored_bytes(store)
    assert list_ledger(store, EVERYTHING, decisions_only=True)[-1].rationale == "we knew it"
    assert undo(store).summary == f"annotated “{old.text}”"
    assert replace(fact_about(store, "use MySQL"), trust=0) == replace(old, trust=0)
