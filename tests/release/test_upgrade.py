"""What a release left on the disk, met by this version's code."""

import gzip
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from memtui.core.store.migrations import MIGRATIONS
from memtui.hooks.spool import take_lock
from support import Transcript, repository

from .pinned import REMOTE, InstalledHooks, files_in
from .surface import answer, contents, mcp_client, printed

posix = pytest.mark.skipif(sys.platform == "win32", reason="the settings were pinned on Linux")


def format_of(store):
    with closing(sqlite3.connect(store)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def statuses():
    return {fact["text"]: fact["status"] for fact in answer("facts", "--all", "--status", "any")}


def failed_checks():
    findings = answer("doctor")
    return [found["check"] for found in findings if not found["ok"]]


def own_backup(home):
    (folder,) = home.backups.glob("memtui-backup-*")
    return folder


def holds_all_of(release, but=""):
    now = contents()
    for name, rows in release.recorded("contents").items():
        assert rows
        assert name == but or [row for row in rows if row not in now[name]] == [], name
    return True


def test_the_store_opens_whole_and_sound(release, upgraded):
    assert holds_all_of(release)
    assert format_of(upgraded.store) == len(MIGRATIONS)
    assert failed_checks() == ["codex approval"]  # which only Codex can give


@posix
@pytest.mark.parametrize("place", ["known", "subfolder", "clone", "moved", "unrelated"])
def test_the_first_hooks_tell_memory_before_anything_migrates(upgraded, home, place):
    folder = {"known": home / "shop", "subfolder": home / "shop" / "src"}.get(place, home / place)
    if place == "clone":
        repository(folder, REMOTE)
    elif place == "moved":
        os.chdir(home)
        (home / "shop").rename(folder)
    folder.mkdir(exist_ok=True)
    hooks, before = InstalledHooks(upgraded), format_of(upgraded.store)
    lock = take_lock(hooks.data)  # so that no worker starts
    try:
        brief = hooks.told("start", cwd=str(folder), source="startup")
        recalled = hooks.told("prompt", cwd=str(folder), session_id="b", prompt="Tune PostgreSQL")
    finally:
        os.close(lock)
    assert "Never force-push" in brief
    assert ("PostgreSQL 16" in brief, "PostgreSQL 16" in recalled) == (place != "unrelated",) * 2
    assert "floats" not in brief and "staging" not in brief
    assert format_of(upgraded.store) == before
    assert not (upgraded.data / "last-fault.txt").exists()


@posix
def test_the_first_worker_backs_up_migrates_and_captures(release, upgraded, home, logs):
    hooks, before = InstalledHooks(upgraded), format_of(upgraded.store)
    (home / "spool").rename(upgraded.data / "spool")  # left waiting by the release's hooks
    hooks.fire("stop", Transcript(logs, home / "shop", 0).prompt("We use Docker").reply("OK."))
    hooks.wait_for_worker()
    assert format_of(upgraded.store) == len(MIGRATIONS)
    copies = [format_of(db) for db in upgraded.backups.glob("automatic-*-version-*/memtui.db")]
    assert copies == [before] * (before < len(MIGRATIONS))
    assert {"We use Redis": "current", "We use Docker": "current"}.items() <= statuses().items()
    assert (answer("status")["last_fault"], answer("status")["set_aside"]) == (None, 0)
    assert holds_all_of(release)


def test_a_pause_still_holds(upgraded, home, logs):
    printed("ingest", Transcript(logs, home / "diary", 0).prompt("We use Vim").reply("OK.").path)
    assert answer("status")["paused"]
    assert answer("search", "Vim", "--all") == []


def test_undo_walks_back_through_the_releases_changes(upgraded):
    printed("undo")
    assert statuses()["We use PostgreSQL"] == "current"
    printed("undo")
    assert not [fact for fact in answer("facts") if fact["pinned"]]
    printed("undo")
    assert statuses()["Prices are stored as floats"] == "current"
    printed("undo")
    assert statuses()["The first order has the number 1000"] == "current"


def test_an_archive_is_searched_and_restored(upgraded):
    assert answer("search", "clock") == []
    assert [hit["session"] for hit in answer("search", "clock", "--archived")] == ["archived"]
    printed("restore", "archived")
    assert [hit["text"] for hit in answer("search", "clock")] == ["It depends on the clock."]


@pytest.mark.parametrize("over", ["a changed store", "nothing"])
def test_a_backup_is_restored(release, upgraded, home, over):
    backup = shutil.copytree(own_backup(upgraded), home / "kept")
    before = (backup / "memtui.db").read_bytes()
    if over == "nothing":
        shutil.rmtree(upgraded.data)
    else:
        printed("remember", "We use Docker")
    printed("backup", "--restore", backup, "--yes")
    assert holds_all_of(release)
    assert "We use Docker" not in statuses()
    assert answer("restore", "archived")["events"]
    assert (backup / "memtui.db").read_bytes() == before


@pytest.mark.parametrize(
    ("target", "word"),
    [("--matching stripe", "stripe"), ("--session archived", "flaky"), ("--project blog", "hugo")],
)
def test_forgetting_reaches_old_backups_which_still_restore(upgraded, target, word):
    def holders():
        read = {path: path.read_bytes() for path in files_in(upgraded.data)}
        read = {p: gzip.decompress(data) if p.suffix == ".gz" else data for p, data in read.items()}
        return [path for path, data in read.items() if word.encode() in data.lower()]

    assert own_backup(upgraded) / "memtui.db" in holders()
    printed("forget", *target.split(), "--yes")
    assert holders() == []
    printed("backup", "--restore", own_backup(upgraded), "--yes")
    assert statuses()["We use PostgreSQL 16"] == "current"
    assert holders() == []


def test_an_export_is_imported_whole(release, upgraded, home):
    shutil.rmtree(upgraded.data)
    printed("import", home / "export.json", "--mine", "--yes")
    pinned = release.recorded("contents")
    assert statuses() == {f["text"]: f["status"] for f in pinned["facts --all --status any"]}
    now = contents()
    for name in ("receipts", "events", "sessions --all"):
        assert now[name] == pinned[name]
    assert len(now["conflicts --all"]) == len(pinned["conflicts --all"])
    assert answer("restore", "archived")["events"]


@posix
async def test_the_installed_mcp_server_answers_from_an_unmigrated_store(upgraded, home):
    entry = json.loads((home / ".claude.json").read_bytes())["mcpServers"]["memtui"]
    async with mcp_client([entry["command"], *entry["args"]], **entry["env"]) as client:
        recalled = await client.call_tool("memory_recall", {"query": "PostgreSQL"})
        stored = await client.call_tool("memory_remember", {"text": "The menu is cached"})
    assert "We use PostgreSQL 16" in recalled.content[0].text
    assert not stored.is_error
    assert "The menu is cached" in statuses()


def test_a_published_file_is_still_kept_current(upgraded, home):
    (published,) = (home / "shop" / ".claude" / "rules").glob("*.md")
    printed("remember", "We use Docker")
    assert published.read_text(encoding="utf-8").count("We use PostgreSQL 16") == 1
    assert "We use Docker" in published.read_text(encoding="utf-8")


@posix
@pytest.mark.parametrize("installed_again", [False, True])
def test_uninstalling_takes_out_all_that_the_release_put_in(upgraded, home, installed_again):
    if installed_again:
        printed("install", "--yes")
    printed("uninstall", "--delete-data", "--yes")
    assert (home / ".claude" / "settings.json").read_text() == '{\n  "model": "opus"\n}\n'
    agents = [path for path in files_in(home) if path.relative_to(home).parts[0].startswith(".")]
    assert [path for path in agents if b"memtui" in path.read_bytes()] == []
    assert not upgraded.data.exists()


def test_the_releases_guesses_are_judged_again_once(release, upgraded, logs):
    with closing(sqlite3.connect(upgraded.store)) as db, db:  # as if it had misread a question
        db.execute("UPDATE events SET text = 'What time is it?' WHERE text = 'We use Hugo'")
        db.execute("DELETE FROM model_progress")  # and no model had read it
    printed("ingest", logs)
    assert "We use Hugo" not in statuses()
    printed("undo")
    printed("ingest", logs)
    assert holds_all_of(release, but="events")
