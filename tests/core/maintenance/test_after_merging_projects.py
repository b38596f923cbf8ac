"""A backup or an export from before a merge still holds two projects."""

import pytest
from faults.history import holds

from memtui.core.capture.ingest import ingest
from memtui.core.curate.projects import merge_projects
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.forget import fact_target, forget, project_target
from memtui.core.store.backups import known_backups
from memtui.core.store.pauses import Pause, pause
from memtui.core.store.projects import find_project
from support import SHOP, Transcript, facts, memtui, memtui_json

OLD = "/home/dev/old"
RULE = "Never deploy to zorblax."


@pytest.fixture
def two(store, said):
    said(RULE, days_ago=3)
    said(RULE, "a zebra", cwd=OLD, days_ago=2)
    back_up(store)
    return find_project(store, OLD), find_project(store, SHOP)


def test_forgetting_the_project_reaches_both_in_the_backup(store, two):
    merge_projects(store, *two)
    forget(store, project_target(store, two[1]))
    assert not holds(store, "zebra", "zorblax")


def test_forgetting_a_joined_fact_reaches_both_in_the_backup(store, two):
    merge_projects(store, *two)
    (kept,) = [fact for fact in facts(store) if fact.in_force]
    forget(store, fact_target(kept))
    assert holds(store, "zebra", "zorblax") == ["zebra"]


def test_a_pause_covers_both_after_going_back(store, two, logs):
    pause(store, Pause(two[0].id))
    private = Transcript(logs, cwd=OLD, days_ago=0).prompt("a quokka")
    merge_projects(store, *two)
    restore_backup(store.home, inspect_backup(*known_backups(store.home)))
    ingest(store, [private.path])
    assert not holds(store, "quokka")


def test_an_export_takes_no_facts_from_a_project_that_is_still_apart(store, two, tmp_path):
    elsewhere = {"MEMTUI_HOME": str(tmp_path / "elsewhere")}
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    memtui("export", before, "--all", "--yes")
    memtui("import", before, "--mine", env=elsewhere)
    merge_projects(store, *two)
    memtui("export", after, "--all", "--yes")
    assert "projects --merge" in memtui("import", after, "--mine", env=elsewhere, code=1).stderr
    memtui("projects", "--merge", "old", "shop", "--yes", env=elsewhere)
    memtui("import", after, "--mine", env=elsewhere)
    assert [fact["project"] for fact in memtui_json("facts", "--all", env=elsewhere)] == [SHOP]
