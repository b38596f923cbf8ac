"""`archive`, `restore`, `forget` and `backup`."""

import pytest
from faults.history import archive_all, contents, holds

from memtui.core.maintenance.space import is_rebuild_pending, mark_rebuild_pending
from memtui.core.store.archive_file import archive_files
from memtui.core.store.backups import known_backups
from support import SHOP, events, facts, memtui, memtui_json, statuses, stored_bytes


@pytest.fixture
def old(said):
    said("We use Go.")
    return said("Tune the cache", "Never deploy zorblax on Fridays.", days_ago=200)


def test_archive_search_and_restore(store, old, home):
    before = contents(store)
    assert "try --all" in memtui("archive").stdout
    assert "1 session in 1 project" in memtui("archive", "--all", "--dry-run").stdout
    assert contents(store) == before
    done = memtui_json("archive", "--project", SHOP)  # it can be undone, so it needs no yes
    assert (done["planned"], done["applied"], done["events"]) == ([old.id], True, 4)
    assert [session["archived"] for session in memtui_json("sessions", "--all")] == [False, True]
    assert "Left out 1 archived session" in memtui("search", "OK", "--all").stdout
    assert old.id in {hit["session"] for hit in memtui_json("search", "OK", "--all", "--archived")}
    assert not memtui_json("restore", old.id, "--dry-run")["applied"] and archive_files(store.home)
    (home / old.id).mkdir()  # agents keep folders that are named after sessions
    assert memtui_json("restore", old.id)["events"] == 4 and contents(store) == before
    assert "not archived" in memtui("restore", old.id, code=1).stderr


def test_a_missing_archive_is_one_line_and_stops_no_backup(store, old):
    archive_all(store, only=[2])
    archive_files(store.home)[0].unlink()
    (complaint,) = memtui("restore", old.id, code=1).stderr.splitlines()
    assert "is missing" in complaint and "is missing" in memtui("backup").stdout


def test_forget_shows_its_plan_and_needs_a_yes(store, old):
    before = contents(store)
    plan = memtui("forget", "--session", old.id[:8], "--dry-run", "--yes").stdout
    assert "1 session, with 4 events" in plan and "Never deploy zorblax" in plan
    assert "Add --yes" in memtui("forget", "--matching", "zorblax", code=1).stderr
    assert memtui("forget", "--matching", "zorblax", "--json", code=1).stdout == ""
    assert contents(store) == before
    assert "own transcript" in memtui("forget", "--session", old.id, "--yes").stdout
    assert not holds(store, "zorblax")


@pytest.mark.parametrize(
    ("choice", "sessions", "left"),
    [(("--fact", "m2"), 0, 1), (("--matching", "ZORBLAX"), 0, 1), (("--project", SHOP), 2, 0)],
)
def test_forget_in_json(store, old, choice, sessions, left):
    done = memtui_json("forget", *choice, "--yes")
    assert (done["applied"], done["sessions"], len(facts(store))) == (True, sessions, left)
    assert 2 in done["facts"] and not holds(store, "zorblax")


@pytest.mark.parametrize(
    ("choice", "code"),
    [((), 2), (("--matching", " "), 1), (("--session", ""), 1), (("--project", "/nowhere"), 1)],
)
def test_forget_with_nothing_clear_to_forget(store, old, choice, code):
    memtui("forget", *choice, "--yes", code=code)
    assert len(events(store)) == 6


def test_forget_run_again_finishes_the_last_step_of_one_that_was_killed(store):
    mark_rebuild_pending(store.home)
    memtui("forget", "--session", "gone", "--yes", code=1)
    assert not is_rebuild_pending(store.home)


def test_backup_and_its_restore(store, old, said, tmp_path):
    disk = tmp_path / "disk"
    assert not memtui_json("backup", disk, "--dry-run")["applied"] and not known_backups(store.home)
    folder = memtui_json("backup", disk)["path"]
    said("We use Redis.")
    assert "2 sessions" in memtui("backup", "--restore", disk, "--dry-run").stdout
    assert "Add --yes" in memtui("restore", folder, code=1).stderr
    assert "We use Redis" in statuses(store)
    done = memtui_json("backup", "--restore", folder, "--yes")
    assert done["applied"] and done["previous"] and "We use Redis" not in statuses(store)


def test_other_peoples_files_in_the_data_folder_stay(store, tmp_path):
    names = ["archives/mylogs.jsonl.gz", "backups/photos.unfinished/n", ".restore-notes/n"]
    theirs = [
        store.home.data / n for n in (*names, *(f"backups/automatic-photos-{n}/n" for n in "1234"))
    ]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    memtui("backup", tmp_path / "safe")
    memtui("backup", "--restore", tmp_path / "safe", "--yes")
    memtui("sweep")
    assert all(path.exists() for path in theirs)


def test_an_earlier_backup_keeps_out_what_was_forgotten_since(said, logs, tmp_path):
    memtui("backup", tmp_path / "safe")
    memtui("forget", "--session", said("a quokka").id, "--yes")
    elsewhere = {"MEMTUI_HOME": str(tmp_path / "afresh")}
    assert (
        "doesn't reach"
        in memtui("backup", "--restore", tmp_path / "safe", "-y", env=elsewhere).stdout
    )
    assert memtui_json("ingest", logs, env=elsewhere)["events"] == 0


def test_a_session_that_is_only_in_a_backup_can_be_forgotten(store, said, tmp_path):
    memtui("backup", tmp_path / "safe")
    log = said("a quokka")
    memtui("backup", "--restore", tmp_path / "safe", "--yes")
    assert "only in a backup" in memtui("forget", "--session", log.id, "--yes").stdout
    assert b"quokka" not in stored_bytes(store)
    assert "store-wide" in memtui("forget", "--matching", "ab", "--project", "x", code=2).stderr
