import json
import tempfile
import tracemalloc
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import other_stores
from memtui.core.capture.ingest import ingest
from memtui.core.curate import facts as curate
from memtui.core.curate.conflicts import keep_both
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import MemtuiError, RefusedError
from memtui.core.exporters import json_stream
from memtui.core.exporters.json_export import export_json
from memtui.core.importers.json_export import logs as merging_logs
from memtui.core.maintenance import forget as forgetting
from memtui.core.maintenance.archive import archive, plan_archive, restore
from memtui.core.maintenance.checks import check_store
from memtui.core.model import Kind
from memtui.core.paths import Home
from memtui.core.store.archive_file import archive_files
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.indexes import writing_events
from memtui.core.store.ledger import list_ledger
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING, View
from other_stores import SESSION, mason, write
from support import (
    API_KEY,
    SHOP,
    Transcript,
    events,
    fact_about,
    facts,
    repository,
    statuses,
    stored_bytes,
)

WORDS = ["We use MySQL", "We use PostgreSQL", "We switched to SQLite", "Never use tabs"]
TEXTS = st.sampled_from(WORDS) | st.text(min_size=1, max_size=20)
STEPS = ["say", "say", "remember", "remember", "global", "reject", "pin", "edit", "both", "undo"]
STEPS += ["archive", "forget fact", "forget session", "forget text"]
bring = partial(other_stores.bring, is_mine=True)


@pytest.fixture
def other(tmp_path):
    with open_store(Home.at(tmp_path / "other")) as opened:
        yield opened


def exported(store, view=EVERYTHING):
    path = store.home.data.with_suffix(".json")
    assert not export_json(store, path, view).problems
    return path


def contents(store):
    """Apart from the moment of the export, and the notes of imports."""
    document = json.loads(exported(store).read_bytes())
    document["ledger"] = [entry for entry in document["ledger"] if entry["action"] != "imported"]
    return {**document, "exported_at": None}


def as_shown(store):
    """Read without the export's help, so that a field that it drops shows here."""
    local = ("id", "project_id", "superseded_by", "trust")
    rows = [{k: v for k, v in vars(fact).items() if k not in local} for fact in facts(store)]
    rows += [{**vars(s), "id": 0, "project_id": 0} for s in list_sessions(store, EVERYTHING)]
    return [
        {k: pytest.approx(v, abs=1e-5) if type(v) is float else v for k, v in r.items()}
        for r in rows
    ]


def act(store, logs, step, text):
    project_id = ensure_project(store, [SHOP, "C:\\work\\café"][len(text) % 2]).id
    known, sessions = facts(store), list_sessions(store, EVERYTHING)
    fact, session = known and known[len(text) % len(known)], sessions and sessions[0]
    if step == "say":
        transcript = Transcript(logs).prompt(text).run("make", "boom", failed=True).reply(text)
        ingest(store, [transcript.prompt("Look", isSidechain=True, agentId="helper").path])
    elif step in ("remember", "global"):
        remember(store, text, project_id, everywhere=step == "global")
    elif step == "reject" and fact:
        curate.reject(store, [fact])
    elif step == "pin" and fact:
        curate.pin(store, [fact], True)
    elif step == "edit" and fact:
        curate.edit(store, fact, text)
    elif step == "both":
        for conflict in list_conflicts(store, EVERYTHING)[:1]:
            keep_both(store, conflict)
    elif step == "undo":
        undo(store)
    elif step == "archive":
        archive(store, plan_archive(store, EVERYTHING))
    elif step == "forget fact" and fact:
        forgetting.forget(store, forgetting.fact_target(fact))
    elif step == "forget session" and session:
        forgetting.forget(store, forgetting.session_target(session))
    elif step == "forget text":
        forgetting.forget(store, forgetting.text_target(text))


def live(store, logs, steps):
    for step, text in steps:
        with suppress(RefusedError):
            act(store, logs, step, text)


HISTORIES = st.lists(st.tuples(st.sampled_from(STEPS), TEXTS), min_size=2, max_size=8)


@settings(max_examples=settings.default.max_examples // 3)
@given(HISTORIES, HISTORIES)
def test_a_round_trip_loses_nothing_and_a_merge_can_be_repeated_and_undone(theirs, ours):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        there, here = (stack.enter_context(open_store(Home.at(folder / name))) for name in "ab")
        live(there, folder, theirs)
        path = exported(there)
        if not bring(here, path).is_empty:
            assert contents(here) == contents(there)
            assert as_shown(here) == as_shown(there)
            assert bring(here, path).is_empty and bring(there, exported(here)).is_empty
            undo(here)
        assert not facts(here) and not events(here) and not archive_files(here.home)
        live(here, folder, ours)
        before = statuses(here), events(here)
        if not bring(here, path).is_empty:
            assert bring(here, path).is_empty
            undo(here)
        assert (statuses(here), events(here)) == before


def test_archived_logs_arrive_archived(store, other, said):
    said("Why is the build slow?")
    before = events(store)
    archive(store, plan_archive(store, EVERYTHING))
    assert bring(other, exported(store), preview=True).events == 2
    assert bring(other, exported(store)).events == 2
    assert not [finding for finding in check_store(other.home) if not finding.ok]
    (session,) = list_sessions(other, EVERYTHING)
    restore(other, session)
    assert events(other) == before
    archive_files(store.home)[0].unlink()
    assert "missing" in export_json(store, store.home.data / "partial.json").problems[0]


def test_tombstones_travel_and_hold_no_text(store, other, shop, said):
    gone, kept = said("The launch is called Bluebird"), said("Ask Marguerite about it")
    fact = remember(store, "The vault code is written under the desk", shop)
    older = exported(store).rename(store.home.data / "older.json")
    session = next(s for s in list_sessions(store, EVERYTHING) if s.native_id == gone.id)
    forgetting.forget(store, forgetting.session_target(session))
    forgetting.forget(store, forgetting.text_target("Marguerite"))
    forgetting.forget(store, forgetting.fact_target(fact))
    bring(other, newer := exported(store))
    bring(other, older)
    ingest(other, [gone.path, kept.path])
    for word in (b"Bluebird", b"Marguerite", b"under the desk"):
        assert word not in newer.read_bytes() + stored_bytes(other)


def test_two_stores_meet_through_the_resolver(store, other, shop):
    for text in ("We use MySQL", "Never use tabs"):
        remember(store, text, shop)
    for text in ("We use PostgreSQL", "Never use tabs"):
        remember(other, text, ensure_project(other, SHOP).id)
    outcome = bring(other, exported(store))
    assert (outcome.facts, outcome.repeats, outcome.conflicts) == (1, 1, 1)
    assert fact_about(other, "tabs").times_said == 2


def test_the_later_change_wins(store, other, shop):
    first, second = (remember(store, text, shop) for text in ("Lint on save", "Ship on Mondays"))
    bring(other, older := exported(store).rename(store.home.data / "older.json"))
    curate.edit(store, first, "Lint before each commit")
    curate.reject(other, [fact_about(other, second.text)])
    assert bring(other, exported(store)).changed == 1
    assert statuses(other) == {"Lint before each commit": "current", second.text: "rejected"}
    assert bring(other, older).is_empty


def test_a_decision_returns_to_the_ledger_with_a_second_import(store, other, shop):
    remember(store, "We chose Vite", shop, kind=Kind.DECISION, rationale="It is quick")
    bring(other, path := exported(store))
    undo(other)
    assert not list_ledger(other, EVERYTHING, decisions_only=True)
    bring(other, path)
    (entry,) = list_ledger(other, EVERYTHING, decisions_only=True)
    assert (entry.rationale, entry.fact_id) == ("It is quick", fact_about(other, "Vite").id)


def test_a_clone_elsewhere_is_the_same_project(store, other, tmp_path):
    there, here = (repository(tmp_path / n, "https://example.com/shop.git") for n in ("a", "b"))
    remember(store, "Lint on save", ensure_project(store, str(there)).id)
    project = ensure_project(other, str(here))
    assert bring(other, exported(store)).projects == [project.path]


def test_one_project_can_be_exported_and_put_anywhere(store, other, shop, said):
    said("A private matter", cwd="/home/dev/diary")
    remember(store, "Pages are numbered", ensure_project(store, "/home/dev/diary").id)
    remember(store, "Lint on save", shop)
    path = exported(store, View(shop))
    assert not any(word in path.read_text() for word in ("private", "diary", "numbered"))
    assert bring(other, path, "/srv/shop", chosen=True).projects == ["/srv/shop"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_tool_rewrote(store, other, shop, said, monkeypatch, encoding):
    said("Où est le café?")
    remember(store, "Lint on save", shop)
    document = json.loads((path := exported(store)).read_bytes())
    document["facts"][0] |= {"rationale": f"Says {API_KEY}", "novel": [1.5e3]}
    del document["dismissals"], document["facts"][0]["keywords"]
    text = json.dumps({**document, "size": 12345.5}, indent=2, sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding=encoding, newline="\r\n")
    monkeypatch.setattr(json_stream, "CHUNK", 7)
    bring(other, path)
    assert (events(other), statuses(other)) == (events(store), statuses(store))
    assert API_KEY.encode() not in stored_bytes(other)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer memtui"),
        ("\n]}\n", "", "cut short"),
        ('"kind": "prompt"', '"kind": 7', "item 1 of `events` has a `kind` that is not one of"),
        ('"speaker"', '"spoke"', "`receipts` with a part that has no `speaker`"),
        ('"projects": [\n{"uid": "', '"projects": [\n{"uid": "x', "refers to a project"),
        ('"tellings": [\n]', '"tellings": 3', "not a list"),
    ],
)
def test_a_damaged_export_changes_nothing(store, other, shop, said, old, new, cause):
    said("Hello there")
    remember(store, "Lint on save", shop)
    text = (path := exported(store)).read_text()
    assert old in text
    with pytest.raises(MemtuiError, match=cause):
        bring(other, write(path, text.replace(old, new)))
    assert not other.tuples("SELECT 1 FROM projects UNION SELECT 1 FROM ledger")


def test_neither_direction_holds_the_file_in_memory(store, other, said, monkeypatch):
    monkeypatch.setattr(json_stream, "CHUNK", 10_000)
    monkeypatch.setattr(merging_logs, "EVENTS_AT_ONCE", 10)
    said("Hello there")
    with writing_events(store) as writer:
        for n in range(400):
            writer.add(n.to_bytes(16), 1, None, "output", 1e9, "." * 4000, later=True)
    tracemalloc.start()
    try:
        bring(other, path := exported(store), preview=True)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_replacing_an_imported_log_is_told_and_can_be_made_good(store, other, logs, tmp_path):
    ingest(store, [Transcript(logs, session=SESSION).prompt("Hello there").path])
    bring(other, vault := mason(tmp_path / "mason"))
    copies = events(other)
    assert "memory-mason again" in bring(other, exported(store)).notes[0]
    undo(other)
    bring(other, vault)
    assert events(other) == copies
