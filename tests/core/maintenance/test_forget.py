"""Forgetting: the text is in no byte that is ours, it doesn't come back, and the rest works."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from faults.history import archive_all, check_sound, contents, holds, restore_all

from hooking import payload
from memtui.core.capture.ingest import ingest
from memtui.core.config.recall import Limits
from memtui.core.curate import conflicts
from memtui.core.curate.facts import accept, edit, reject
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import skip, undo
from memtui.core.errors import RefusedError
from memtui.core.exporters.rules_file import publish
from memtui.core.maintenance import forget as forgetting
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.forget import fact_target, plan_forget, session_target, text_target
from memtui.core.paths import Home
from memtui.core.store.archive_file import archive_files
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project, find_project
from memtui.core.store.sessions import find_session, list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks import spool
from memtui.hooks.background.jobs import load_job
from support import SHOP, Transcript, events, fact_about, facts, memory_on, statuses

RULE = "Never deploy zorblax on Fridays"


@pytest.fixture(autouse=True)
def freed_pages_keep_their_text(store):
    store.db.execute("PRAGMA secure_delete = OFF")  # some builds of SQLite have it on


def forget(store, target):
    remaining = memory_on(store).maintenance.forget(plan_forget(store, target))
    check_sound(store)
    return remaining


def target_of(store, what, log):
    if what == "project":
        return forgetting.project_target(store, find_project(store, log.fields["cwd"]))
    if what == "session":
        return session_target(find_session(store, log.id))
    return fact_target(fact_about(store, "zorblax")) if what == "fact" else text_target("ZorBlax")


def undo_all(store):
    with suppress(RefusedError):
        while True:
            undo(store)


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("what", ["session", "fact", "project", "text"])
def test_it_is_gone_from_everywhere_and_stays_gone(store, said, logs, tmp_path, what, archived):
    (folder := tmp_path / "app").mkdir()
    log = said(f"{RULE}.", "Now tidy the readme", cwd=folder)
    ingest(store, [log.reply(f"Noted: {RULE}.", isSidechain=True, agentId="scout").path])
    bystander = said("We use Go.")
    remember(store, "We use Redis", ensure_project(store, SHOP).id)
    data = str(store.home.data)
    published = [
        publish(store, mode, str(folder), Limits(1000, 0, 30)) for mode in ("shared", "local")
    ]
    back_up(store)
    if archived:
        archive_all(store)
    outside = back_up(store, tmp_path / "disk")
    spool.add(data, "claude", "stop", b"garbled " + RULE.encode())
    assert load_job(store.home, spool.entries(data)[0]) is None
    spool.add(data, "claude", "prompt", payload(log, prompt=RULE))
    (draft := Path(spool.folder(data), ".1-draft")).write_text(RULE)
    os.utime(draft, (1e9, 1e9))
    assert all("zorblax" in file.read_text() for file in published)

    assert forget(store, target_of(store, what, log)) == []

    assert not holds(store, "zorblax") and len(spool.entries(data)) == 1
    assert not any("zorblax" in file.read_text() for file in published)
    with open_store(Home.at(outside)) as backup:
        assert not holds(backup, "zorblax") and "We use Go" in statuses(backup)
    log.fork()
    shutil.copy(log.path, logs / "copy.jsonl")
    log.path.write_bytes(b"\n" + log.path.read_bytes())
    ingest(store, [logs])
    restore_all(store)
    assert not holds(store, "zorblax")
    assert (("prompt", "Now tidy the readme") in events(store)) == (what in ("fact", "text"))
    assert events(store, bystander.id) == [("prompt", "We use Go."), ("reply", "OK.")]
    skip(store)
    undo(store)
    assert statuses(store) == {"We use Go": "current"}


@pytest.mark.parametrize("what", ["session", "project", "text"])
def test_it_stays_gone_after_going_back_to_a_backup_from_before_it(store, said, logs, what):
    early = back_up(store)
    log = said(f"{RULE}.")
    archive_all(store)
    forget(store, target_of(store, what, log))
    restore_backup(store.home, inspect_backup(early))
    log.fork()
    ingest(store, [logs])
    assert not holds(store, "zorblax")


@pytest.mark.parametrize("what", ["fact", "project"])
def test_a_backup_that_knows_it_under_another_id(store, said, logs, what):
    early = back_up(store)
    log = said(f"{RULE}.")
    archive_all(store)
    restore_backup(store.home, inspect_backup(early))
    ingest(store, [logs])
    forget(store, target_of(store, what, log))
    assert not holds(store, "zorblax")


@pytest.mark.parametrize("archived", [False, True])
def test_a_title_that_was_cut_short_inside_the_text(store, said, archived):
    said("word " * 21 + "zorblaxquuxington rest")
    assert list_sessions(store, EVERYTHING)[0].title.endswith("zorblaxquuxing…")
    if archived:
        archive_all(store)
    forget(store, text_target("zorblaxquuxington"))
    assert not holds(store, "zorblax")
    assert "[forgotten]" in list_sessions(store, EVERYTHING)[0].title


def test_a_branch_a_given_title_and_a_command_that_awaits_its_result(store, logs):
    log = Transcript(logs, gitBranch="fix/zorblax").prompt("hello").call("Bash", command="zorblax")
    ingest(store, [log.add("ai-title", aiTitle="About zorblax").path])
    forget(store, text_target("zorblax"))
    assert not holds(store, "zorblax")


def test_text_in_unread_history_is_blanked_but_new_words_are_kept(store, logs):
    Transcript(logs).prompt("See myZorblax\n   Quux, then zorblax quux. Éclair 密码。")
    for text in ("zorblax  quux", "éclair", "密码"):
        forget(store, text_target(text))
    Transcript(logs, days_ago=-0.1).prompt("zorblax quux")
    ingest(store, [logs])
    blanked = "See my[forgotten], then [forgotten]. [forgotten] [forgotten]。"
    assert [text for _, text in events(store)] == [blanked, "zorblax quux"]


def test_forgetting_twice_changes_no_more_even_for_a_part_of_the_blank(store, said):
    said("I forgot it")
    for _ in range(2):
        forget(store, text_target("forgot"))
    assert events(store)[0] == ("prompt", "I [forgotten] it")


def test_an_alternative_with_a_quote_or_a_backslash(store, shop):
    remember(store, "We use Go", shop, alternatives=['C:\\zorblax "x"'])
    forget(store, text_target('C:\\zorblax "x"'))
    assert not holds(store, "zorblax")


@pytest.mark.parametrize("what", ["text", "fact"])
def test_the_old_words_of_an_edited_fact(store, said, tmp_path, what):
    said(f"{RULE}.", cwd=tmp_path)
    shared = publish(store, "shared", str(tmp_path), Limits(1000, 0, 30))
    fact = edit(store, facts(store)[0], "Never deploy on Mondays")
    forget(store, text_target("zorblax") if what == "text" else fact_target(fact))
    undo_all(store)
    assert not holds(store, "zorblax") and "zorblax" not in shared.read_text()
    assert [*statuses(store)] == ["Never deploy on Mondays"] * (what == "text")


@pytest.mark.parametrize("what", ["text", "fact", "project"])
def test_a_fact_that_was_undone(store, shop, said, what):
    remember(store, RULE, shop)
    undo(store)
    if what == "fact":
        remember(store, RULE, shop)
    forget(store, target_of(store, what, said("hello")))
    assert not holds(store, "zorblax")


def test_a_twin_that_was_merged_into_the_fact(store, shop):
    kept = remember(store, RULE, shop)
    edit(store, remember(store, "We use Go", shop), "Do not ever deploy zorblax on Fridays")
    assert sorted(statuses(store).values()) == ["current", "superseded"]
    forget(store, fact_target(kept))
    assert not holds(store, "zorblax")


@pytest.mark.parametrize("winner", [None, "older", "newer"])
@pytest.mark.parametrize("side", ["MySQL", "PostgreSQL"])
def test_one_side_of_a_conflict(store, said, side, winner):
    said("We use MySQL.", days_ago=9)
    said("We use PostgreSQL.")
    (conflict,) = list_conflicts(store, EVERYTHING)
    if winner:
        conflicts.keep(store, conflict, getattr(conflict, winner).id)
    rows = contents(store)["ledger"].total()
    forget(store, fact_target(fact_about(store, side)))
    assert not holds(store, side) and contents(store)["ledger"].total() == rows
    skip(store)
    undo_all(store)
    assert [*statuses(store).values()] == ["current"]


def test_a_bulk_action_can_still_be_undone_for_the_facts_that_stay(store, shop):
    rejected = reject(store, [remember(store, text, shop) for text in (RULE, "We use MySQL")])
    remember(store, "We use PostgreSQL", shop)
    accept(store, rejected)
    forget(store, text_target("zorblax"))
    skip(store)
    undo(store)
    assert statuses(store) == {"We use MySQL": "rejected", "We use PostgreSQL": "current"}
    undo_all(store)
    assert facts(store) == [] and not holds(store, "zorblax")


def test_a_fact_that_another_session_also_gave_stays_with_that_receipt(store, said):
    log = said("We use Go.", "zorblax", days_ago=2)
    said("We use Go.")
    forget(store, target_of(store, "session", log))
    assert [(fact.text, fact.times_said) for fact in facts(store)] == [("We use Go", 1)]


def test_what_is_out_of_reach_is_named(store, said, tmp_path):
    said("zorblax", cwd="/home/dev/zorblax")
    archive_all(store)
    archive_files(store.home)[0].write_bytes(b"damaged")
    back_up(store, tmp_path / "disk").rename(tmp_path / "moved")
    Home.at(back_up(store)).store.write_text("damaged " * 100)
    remaining = " ".join(forget(store, text_target("zorblax")))
    assert all(s in remaining for s in ("isn't there", "is damaged", "folder's", "was not changed"))


def test_a_fork_does_not_return_a_branch_or_a_waiting_command(store, logs):
    log = Transcript(logs, gitBranch="zorblax").prompt("hello").call("Bash", command="echo zorblax")
    ingest(store, [log.path])
    forget(store, text_target("zorblax"))
    ingest(store, [log.fork().path])
    assert not holds(store, "zorblax")


@pytest.mark.parametrize("is_said_elsewhere", [False, True])
def test_a_reason_that_a_repeat_added_goes_with_its_session(store, logs, is_said_elsewhere):
    fuller = "Never post bills because zorblax stamps are dear."
    Transcript(logs, days_ago=3).prompt("Never post bills.")
    log = Transcript(logs, days_ago=2).prompt(fuller)
    if is_said_elsewhere:
        Transcript(logs).prompt(fuller)
    ingest(store, [logs])
    edit(store, fact_about(store, "bills"), "Never post any bills", None)
    forget(store, target_of(store, "session", log))
    reason = "zorblax stamps are dear" if is_said_elsewhere else ""
    assert [fact.rationale for fact in facts(store)] == [reason]
    assert ("zorblax" in "".join(store.db.iterdump())) is is_said_elsewhere
