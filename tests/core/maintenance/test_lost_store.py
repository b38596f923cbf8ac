"""A deleted or emptied store is never taken for a first run, nor a first run for a loss."""

import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from release.pinned import RELEASES
from release.surface import answer, mcp_client, printed

from hooking import payload
from memtui.core.curate.remember import remember
from memtui.core.errors import StoreError
from memtui.core.maintenance.backup import back_up
from memtui.core.maintenance.checks import check_store
from memtui.core.maintenance.lost_store import HEADLINE, find_loss
from memtui.core.paths import Home
from memtui.core.store.backups import known_backups
from memtui.core.store.open import open_store
from support import MEMTUI, SHOP, Transcript, memtui, statuses

posix = pytest.mark.skipif(sys.platform == "win32", reason="an open file can't be deleted")


def blank(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM")


def with_its_kin(path):
    for found in path.parent.glob("memtui.db*"):
        found.unlink()


LOSSES = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "blank": blank,
    "with its kin": with_its_kin,
}


@pytest.fixture
def ours():
    printed("remember", "We use Go", "--project", SHOP)
    return Home.default()


def texts():
    return [fact["text"] for fact in answer("facts", "--all")]


def failures():
    return {found["check"]: found for found in answer("doctor") if not found["ok"]}


def offered(text):
    return shlex.split(re.search(r"`memtui (backup --restore .*?)`", text)[1])


@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
def test_it_is_told_after_a_hook_until_the_backup_is_restored(ours, hooks, logs, tmp_path, lose):
    printed("backup", tmp_path / "my disk")
    lose(ours.store)
    hooks.fire("stop", Transcript(logs).prompt("We use Redis").reply("OK."))
    hooks.wait_for_worker()
    assert texts() == ["We use Redis"]  # capture goes on
    status, report = answer("status"), memtui("doctor", "--fix", code=1).stdout
    assert status["lost"] and HEADLINE in status["last_fault"]["message"]
    assert HEADLINE in report and "All is well" not in report
    assert offered(report) == offered(printed("status"))
    printed(*offered(report), "--yes")
    printed("ingest", logs)
    assert sorted(texts()) == ["We use Go", "We use Redis"]
    assert (answer("status")["lost"], failures()) == (False, {})


@pytest.mark.parametrize("first", ["doctor", "status", "facts", "sweep"])
def test_with_no_backup_it_is_told_until_the_person_starts_afresh(ours, first):
    ours.store.unlink()
    printed(first)
    printed("remember", "We use Rust")
    assert "No backup" in failures()["store"]["remedy"]
    memtui("doctor", "--start-afresh", env={"CLAUDECODE": "1"}, code=1)
    assert HEADLINE in printed("status")
    assert "All is well" in printed("doctor", "--start-afresh")
    assert (texts(), answer("status")["last_fault"]) == (["We use Rust"], None)
    assert "No store was lost" in memtui("doctor", "--start-afresh", code=1).stderr
    ours.store.unlink()
    assert [*failures()] == ["store"]


async def test_an_agent_that_asks_is_told(ours):
    ours.store.unlink()
    async with mcp_client() as client:
        assert HEADLINE in (await client.call_tool("memory_status", {})).content[0].text


def test_putting_the_file_back_by_hand_ends_the_notice(ours, tmp_path):
    ours.store.rename(tmp_path / "moved.db")
    assert answer("status")["lost"]
    shutil.copyfile(tmp_path / "moved.db", ours.store)
    assert (texts(), failures()) == (["We use Go"], {})


def test_a_store_of_format_1_is_missed_too(home, monkeypatch):
    RELEASES[0].unpack(home)
    monkeypatch.setenv("MEMTUI_HOME", str(home / "memtui"))
    Home.default().store.unlink()
    vault = {page: page.read_bytes() for page in home.glob("vault/**/*.md")}
    printed("remember", "We use Rust", "--project", home / "shop")
    assert "PostgreSQL" in (home / "shop/.claude/rules/memtui.local.md").read_text()
    assert vault == {page: page.read_bytes() for page in vault}
    printed(*offered(printed("status")), "--yes")
    assert "We use PostgreSQL 16" in texts()


def test_copies_of_the_new_store_are_never_offered(ours):
    good = answer("backup")["path"]
    ours.store.unlink()
    for _ in range(2):
        printed("backup")
    assert offered(printed("status"))[-1] == good
    assert answer("backup", "--restore", ours.backups, "--yes")["path"] == good
    ours.store.unlink()
    assert offered(printed("status"))[-1] == good  # nor is the store that the restore replaced


def test_a_backup_on_a_detached_disk_is_named(ours, tmp_path):
    folder = answer("backup", tmp_path / "disk")["path"]
    (tmp_path / "disk").rename(tmp_path / "detached")
    ours.store.unlink()
    assert f"{folder}, but isn't there now" in printed("status")


def test_a_damaged_store_is_offered_its_backup(ours):
    folder = answer("backup")["path"]
    ours.store.write_bytes(ours.store.read_bytes()[:20_000])
    assert offered(failures()["store"]["remedy"])[-1] == folder


def test_what_was_paused_or_forgotten_stays_out_of_the_new_store(ours, logs):
    printed("ingest", Transcript(logs).prompt("The code word is zorblax").path)
    printed("pause", "--all")
    Transcript(logs, days_ago=0).prompt("We use Vim")
    printed("backup")
    printed("forget", "--matching", "zorblax", "--yes")
    ours.store.unlink()
    printed("ingest", logs)
    assert answer("sessions", "--all")
    assert answer("search", "zorblax", "--all") == answer("search", "Vim", "--all") == []


def test_going_back_keeps_what_was_stored_since_and_the_curation_before(ours, hooks, logs):
    log = Transcript(logs).prompt("Never push to main.").prompt("Always use tabs.")
    printed("ingest", log.path)
    printed("edit", 2, "Ask before you push")
    printed("reject", 3)
    printed("backup")
    ours.store.unlink()
    printed("ingest", log.path)
    printed("remember", "Logs are JSON", "--project", SHOP)
    turn = {"session_id": "a", "cwd": SHOP, "prompt": "We use Redis"}
    memtui("hook", "mytool", "prompt", input=json.dumps(turn))
    hooks.wait_for_worker()
    printed(*offered(printed("status")), "--yes")
    assert sorted(texts()) == ["Ask before you push", "Logs are JSON", "We use Go", "We use Redis"]
    assert len(answer("sessions", "--all")) == 2
    assert (answer("status")["lost"], failures()) == (False, {})


def test_archives_made_since_the_backup_outlive_restoring_it(ours, logs):
    printed("backup")
    log = Transcript(logs).prompt("Why is the build slow?")
    printed("ingest", log.path)
    printed("archive", "--session", log.id)
    ours.store.unlink()
    printed(*offered(printed("status")), "--yes")
    assert [*failures()] == ["stray archives"]
    printed("doctor", "--fix")
    assert answer("search", "slow", "--all")


@posix
@pytest.mark.parametrize("how", ["deleted", "emptied"])
def test_a_process_that_still_has_it_open_neither_loses_a_write_nor_harms_the_new_one(store, how):
    remember(store, "We use Go", None)  # and its log stays on the disk
    back_up(store)
    LOSSES[how](store.home.store)
    assert find_loss(store.home)
    memtui("remember", "We use Rust")
    with pytest.raises(StoreError, match="deleted or replaced while in use"):
        remember(store, "We use Zig", None)
    store.close()
    assert texts() == ["We use Rust"]
    assert [found.finding for found in check_store(store.home) if not found.ok] == [HEADLINE]


@posix
def test_a_store_behind_a_link_is_made_again_where_it_was(ours, tmp_path):
    ours.store.symlink_to(ours.store.rename(tmp_path / "real.db"))
    ours.store.write_bytes(b"")
    assert answer("status")["lost"]
    assert ours.store.is_symlink() and (tmp_path / "real.db").stat().st_size


@pytest.mark.parametrize("is_lost", [False, True])
def test_processes_that_race_to_make_it_agree(ours, is_lost):
    ours.store.unlink() if is_lost else shutil.rmtree(ours.data)
    runs = [subprocess.Popen([*MEMTUI, "remember", "We use Zig", "--json"]) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    with open_store(ours) as store:
        assert [*statuses(store)] == ["We use Zig"]
        assert len(store.tuples("SELECT * FROM lost_store")) == is_lost


def test_a_first_run_and_deleted_data_are_no_loss(hooks, logs, tmp_path):
    for _ in range(2):
        assert failures() == {}
        log = Transcript(logs).prompt("We use Redis").reply("OK.")
        memtui("hook", "claude", "stop", input=payload(log).decode())
        hooks.wait_for_worker()
        assert (texts(), answer("status")["last_fault"]) == (["We use Redis"], None)
        printed("uninstall", "--backup", tmp_path / "safe", "--delete-data", "--yes")
        assert not hooks.home.data.exists() and not known_backups(hooks.home)
