"""`analyze`, and the repository's side in a conflict."""

import pytest
from stack_trees import compose, write

from driving import NOW, app_on, running
from memtui.core.curate.remember import remember
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import View
from memtui.core.verify.stack_facts import verify_stack
from scenes import SMALL, stage
from support import facts, memtui, memtui_json, statuses


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "shop", {"compose.yaml": compose("postgres:16"), "yarn.lock": ""})


def test_analyze_and_conflicts(store, root):
    write(root, {"docs/package.json": "{"})
    trial = memtui_json("analyze", "--dry-run", cwd=root)
    assert [(f["id"], f["line"]) for f in trial["facts"]] == [(None, 1), (None, 3)]
    assert not facts(store) and not store.tuples("SELECT 1 FROM projects")
    remember(store, "We use npm", ensure_project(store, str(root)).id)
    shown = memtui("analyze", cwd=root).stdout
    assert "The database is PostgreSQL 16.  compose.yaml:3" in shown
    assert "disputed  We use npm" in shown and "Read 2 files and skipped 1." in shown
    assert "✓ yarn.lock is Yarn's lock file" in memtui("conflicts", cwd=root).stdout


async def test_the_pane_shows_the_side_that_the_repository_supports(store, root):
    project_id = ensure_project(store, str(root)).id
    for name in ("PostgreSQL", "MySQL"):
        remember(store, f"Orders are stored in {name}", project_id)
    verify_stack(store, project_id, root)
    async with running(store, size=SMALL) as app:
        await app.press("2")
        await app.see("✓ compose.yaml runs")
        assert "Suggested: the older, because it is confirmed by compose.yaml." in app.screen
        await app.press("a")
    assert statuses(store)["Orders are stored in MySQL"] == "rejected"


def test_screen(snap_compare, store, root, monkeypatch):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    project_id = ensure_project(store, str(root)).id
    for name in ("PostgreSQL", "MySQL"):
        remember(store, f"Orders are stored in {name}", project_id)
    verify_stack(store, project_id, root)
    app = app_on(store, View(project_id))
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: stage(pilot, ["2"]))
