"""An import lets others write while it runs, and can be interrupted at any point."""

import json
from contextlib import closing
from itertools import count

import pytest

import other_stores
from memtui.core.capture.ingest import ingest
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.exporters.json_export import export_json
from memtui.core.importers import matches
from memtui.core.importers.destination import Destination
from memtui.core.importers.json_export import logs as merging_logs
from memtui.core.importers.run import import_path
from memtui.core.maintenance.checks import check_store
from memtui.core.model import Kind
from memtui.core.paths import Home
from memtui.core.store import undo_import as taking_back
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.database import Store
from memtui.core.store.open import open_store
from memtui.core.store.pace import Pace
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from other_stores import agents_fact, bring, write
from support import SHOP, Transcript, events, fact_about, facts, statuses

DECISION = "We chose Vite for the docs site"


def rules(folder, how_many=6):
    lines = [f"- The svc{n} service owns the table{n} table" for n in range(how_many)]
    return write(folder / "AGENTS.md", "\n".join([*lines, "- We use PostgreSQL"]))


def own_export(folder):
    with open_store(Home.at(folder / "there")) as there:
        transcript = Transcript(folder).prompt("We use MySQL.").reply("OK.")
        ingest(there, [transcript.prompt("We switched to PostgreSQL.").reply("OK.").path])
        curate.pin(there, [remember(there, "Lint on save", ensure_project(there, SHOP).id)], True)
        export_json(there, folder / "memory.json")
    return folder / "memory.json"


SOURCES = (rules, own_export, *other_stores.ALL)


@pytest.fixture
def gaps(monkeypatch):
    """Makes a gap due after every item, and runs a function in each."""
    monkeypatch.setattr(Pace, "is_due", lambda _: True)
    monkeypatch.setattr(merging_logs, "EVENTS_AT_ONCE", 1)
    monkeypatch.setattr(taking_back, "EVENTS_AT_ONCE", 1)
    return lambda work: monkeypatch.setattr(Pace, "rest", lambda _: work())


@pytest.fixture
def other(store):
    """A second connection, which fails at once if the store is locked."""
    with closing(Store(store.home, store.config, lock_wait=0)) as opened:
        yield opened


def memory(store):
    texts = {fact.id: fact.text for fact in facts(store)}
    rows = {(f.text, f.status, f.times_said, texts.get(f.superseded_by)) for f in facts(store)}
    clashes = {frozenset((c.older.text, c.newer.text)) for c in list_conflicts(store, EVERYTHING)}
    return rows, clashes, events(store)


@pytest.mark.parametrize("build", SOURCES)
def test_what_others_store_meanwhile_is_kept_and_outlasts_the_undo(
    store, other, shop, tmp_path, logs, gaps, build
):
    path, turns, live = build(tmp_path), count(1), Transcript(logs)

    def write_meanwhile():
        live.reply(f"Step {(turn := next(turns))} is done.")
        if turn == 4:
            live.prompt("We decided to use Vite for the docs site because it is quick.")
        ingest(other, [live.path])

    gaps(write_meanwhile)
    outcome = bring(store, path, is_mine=True)
    decision, captured = fact_about(store, "Vite"), events(store, live.id)
    assert outcome.facts == len(facts(store)) - 1 and len(captured) > 4
    assert outcome.events == len(events(store)) - len(captured)
    gaps(lambda: None)
    undo(store)
    assert facts(store)[0].id == decision.id and len(facts(store)) == 1
    assert events(store) == captured
    assert not [finding for finding in check_store(store.home) if not finding.ok]


@pytest.mark.parametrize("build", SOURCES)
def test_a_preview_takes_no_write_lock_and_leaves_no_trace(store, other, shop, tmp_path, build):
    path = build(tmp_path)
    store.wait_for_locks(0)
    before = [*store.db.iterdump()]
    with other.writing():
        assert bring(store, path, preview=True, is_mine=True).facts
    assert [*store.db.iterdump()] == before


@pytest.mark.parametrize("preview", [False, True])
def test_a_decision_is_stored_while_rules_are_compared(store, other, shop, tmp_path, preview):
    def decide(done, total):
        if done == total // 2:
            remember(other, DECISION, shop, kind=Kind.DECISION)

    outcome = import_path(
        store, rules(tmp_path), Destination(SHOP), preview=preview, progress=decide
    )
    assert outcome.facts == 7 and statuses(store)[DECISION] == "current"


def test_a_rule_meets_a_fact_that_was_stored_meanwhile(store, other, shop, tmp_path, gaps):
    turns = count()
    gaps(lambda: next(turns) == 4 and remember(other, "We use MySQL", shop))
    assert bring(store, rules(tmp_path)).conflicts == 1
    assert undo(store).summary == "imported “AGENTS.md”"
    assert statuses(store) == {"We use MySQL": "current"}


@pytest.mark.parametrize("build", SOURCES)
def test_an_import_that_is_interrupted_again_and_again_ends_the_same(
    store, tmp_path, gaps, build, long
):
    path = build(tmp_path)
    with open_store(Home.at(tmp_path / "calm")) as calm:
        for one in (calm, store):
            remember(one, "We use MongoDB", ensure_project(one, SHOP).id)
        gaps(lambda: None)
        whole = bring(calm, path, is_mine=True)
        expected, before = memory(calm), memory(store)
    for last in count(step=1 if long else 3):
        turns = count()

        def interrupt(turns=turns, last=last):
            if next(turns) == last:
                raise KeyboardInterrupt

        gaps(interrupt)
        try:
            outcome = bring(store, path, is_mine=True)
            break
        except KeyboardInterrupt:
            assert not store.db.in_transaction
    assert last > 3 and memory(store) == expected and outcome.facts == whole.facts
    gaps(lambda: None)
    assert bring(store, path, is_mine=True).is_empty
    undo(store)
    assert memory(store) == before


def test_undoing_an_import_that_still_runs_stops_it(store, other, tmp_path, gaps):
    gaps(lambda: len(facts(other)) == 3 and undo(other))
    with pytest.raises(RefusedError, match="undone while it ran"):
        bring(store, rules(tmp_path))
    assert not facts(store)


def test_an_import_of_format_1_can_be_undone(store, tmp_path):
    bring(store, other_stores.mason(tmp_path))
    ((after,),) = store.tuples("SELECT after FROM changes WHERE table_name = 'import'")
    record = {name: value for name, value in json.loads(after).items() if name != "unfinished"}
    assert {len(record[table]) for table in ("events", "sessions", "facts")} == {2}
    query = "UPDATE changes SET after = ? WHERE table_name = 'import'"
    store.db.execute(query, (json.dumps(record),))
    undo(store)
    assert not facts(store) and not events(store)


def test_a_long_file_costs_a_few_comparisons_a_rule(store, tmp_path, monkeypatch):
    calls, compare = count(), matches.compare
    monkeypatch.setattr(matches, "compare", lambda a, b: [next(calls), compare(a, b)][1])
    lines = rules(tmp_path, 150).read_text()
    text = f"- We use MySQL\n{lines}\n- the svc0 service owns the table0 table."
    outcome = bring(store, write(tmp_path / "AGENTS.md", text))
    assert (outcome.facts, outcome.conflicts) == (152, 1)
    assert fact_about(store, "svc0").times_said == 2
    assert next(calls) <= 153 * matches.CLOSEST_AT_FIRST


def test_others_write_while_an_imports_logs_are_taken_back(store, other, shop, tmp_path, gaps):
    gaps(lambda: None)
    bring(store, own_export(tmp_path), is_mine=True)
    left = []
    gaps(lambda: left.append(len(events(other))) or agents_fact(other, DECISION, shop))
    undo(store)
    assert left == [4, 3, 2, 1] and not events(store) and [*statuses(store)] == [DECISION]
