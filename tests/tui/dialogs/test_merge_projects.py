"""Merging two projects, from the command line and from the project picker."""

import pytest

from driving import NOW, app_on, running
from memtui.core.curate import facts as curate
from memtui.core.curate.projects import merge_projects
from memtui.core.curate.undo import skip, undo
from memtui.core.maintenance.checks import check_store
from memtui.core.model import Authority, Status
from memtui.core.store.pauses import Pause, open_pauses, pause
from memtui.core.store.projects import find_project, list_projects
from memtui.core.store.tombstones import bury_wording, is_buried_wording
from memtui.hooks.respond import look_up_project
from scenes import SMALL, stage
from support import SHOP, fact_about, facts, memtui, memtui_json, repository

OLD = "/home/dev/old"


@pytest.fixture
def two(store, said):
    said("We use Go.", "We use Postgres.", days_ago=3)
    said("We use Go.", "We use MySQL.", "Never commit to main.", "a zebra", cwd=OLD, days_ago=2)
    return find_project(store, OLD), find_project(store, SHOP)


def test_the_command_shows_its_plan_and_needs_a_yes(store, two):
    merge = ("projects", "--merge", "old", "shop")
    assert "New conflicts: 1." in memtui(*merge, "--dry-run").stdout
    assert "Add --yes" in memtui(*merge, code=1).stderr
    assert "no project odl" in memtui("projects", "--merge", "odl", "shop", code=1).stderr
    assert len(list_projects(store)) == 2 and all(f.status is Status.CURRENT for f in facts(store))
    done = memtui_json(*merge, "--yes")
    assert (done["merged"], done["sessions"], done["repeats"]) == (True, 1, 1)
    (project,) = memtui_json("projects")
    assert (project["path"], project["sessions"], project["facts"]) == (SHOP, 2, 4)


def test_everything_moves_and_the_store_still_works(store, two, tmp_path):
    old, shop = two
    rule = fact_about(store, "main")
    curate.reject(store, [rule])
    bury_wording(store, rule.id)
    pause(store, Pause(old.id))
    merge_projects(store, old, shop)
    (go,) = [fact for fact in facts(store) if "Go" in fact.text and fact.in_force]
    assert (go.times_said, go.authority) == (2, Authority.PERSON)
    assert fact_about(store, "MySQL").status is Status.DISPUTED
    assert store.tuples("SELECT DISTINCT project_id FROM ledger") == [(shop.id,)]
    assert open_pauses(store) == [Pause(shop.id)] and is_buried_wording(store, shop.id, rule.text)
    assert [finding for finding in check_store(store.home) if not finding.ok] == []
    skip(store)
    assert undo(store).fact_ids == [rule.id] and fact_about(store, "main").in_force
    assert memtui_json("search", "zebra", "--project", SHOP)
    memtui("export", tmp_path / "all.json", "--all", "--yes")
    elsewhere = {"MEMTUI_HOME": str(tmp_path / "elsewhere")}
    memtui("import", tmp_path / "all.json", "--mine", env=elsewhere)
    assert [p["sessions"] for p in memtui_json("projects", env=elsewhere)] == [2]


def test_later_captures_from_either_repository_land_in_one_project(store, said, tmp_path):
    folders = [repository(tmp_path / n, f"https://example.com/dev/{n}.git") for n in "ab"]
    for folder in folders:
        said("before", cwd=folder)
    source, into = (find_project(store, str(folder)) for folder in folders)
    merge_projects(store, source, into)
    for folder in (*folders, folders[0] / "src"):
        said("after", cwd=folder)
        assert look_up_project(store.db, str(store.home.data), "", str(folder)) == into.id
    assert list_projects(store) == [into]


async def test_merging_from_the_picker(store, two):
    async with running(store, size=(80, 24)) as app:
        await app.press("w", "ctrl+t")
        assert "Select the project" in app.toast
        await app.press(*"old", "ctrl+t", "enter")
        assert "Moves 1 session and 3 facts" in app.screen and "Undo separates" in app.screen
        await app.press("escape")
        assert len(list_projects(store)) == 2
        await app.press("ctrl+t", "enter")
        await app.press("y")
        assert app.toast.startswith("Merged old into shop")
        assert app.main.memory.view.project_id == two[1].id and "2 sessions" in app.screen


def test_the_plan(snap_compare, store, said, monkeypatch):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    said("We use Go.", "We use Postgres.", days_ago=3)
    said("We use Go.", "We use MySQL.", cwd=OLD, days_ago=2)
    keys = ["w", *"old", "ctrl+t", "enter"]
    app = app_on(store)
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: stage(pilot, keys))
