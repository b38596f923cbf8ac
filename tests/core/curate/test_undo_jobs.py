"""After any command that changes memory, undo reverses that command or says why it can't."""

import subprocess
import sys

import pytest

from memtui.core import clock
from memtui.core.curate import facts as curate
from memtui.core.curate import projects as merging
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import skip, undo
from memtui.core.errors import UndoBlockedError
from memtui.core.history.snapshot import PastStore
from memtui.core.maintenance.checks import check_store
from memtui.core.search.find import EventHit, search
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import list_facts
from memtui.core.store.pauses import Pause, open_pauses, pause
from memtui.core.store.projects import ensure_project, find_project, get_project, list_projects
from memtui.core.store.view import EVERYTHING, View
from support import SHOP, fact_about, facts, memtui, memtui_json, repository, statuses

BLOG = "/home/dev/blog"
EARLIER = "Keep answers short"


def everything(store):
    tables = ("projects", "project_marks", "sessions", "facts", "receipts", "conflicts", "pauses")
    return {table: sorted(store.tuples(f"SELECT * FROM {table}"), key=repr) for table in tables}


def merge(store):
    source, into = (find_project(store, folder) for folder in (BLOG, SHOP))
    plan = merging.plan_merge(store, source, into)
    assert merging.merge_projects(store, source, into) == plan
    return plan


def held(store, folder):
    view = View(find_project(store, folder).id)
    return {fact.text: fact.status for fact in list_facts(store, view)}


@pytest.fixture
def two(store, said, shop):
    said("We use MySQL.", "We use pnpm.", "We use Jest.", days_ago=9)
    said("We switched to Postgres.", "We use pnpm.", "We use Vitest.", cwd=BLOG, days_ago=5)
    remember(store, EARLIER, shop)


def test_undoing_a_merge_puts_everything_back(store, two):
    before = everything(store)
    done = merge(store)
    assert (done.repeats, done.replaced, done.conflicts) == (1, 1, 1)
    assert undo(store).summary == f"the merge of {BLOG} into {SHOP}"
    assert everything(store) == before
    assert all(finding.ok for finding in check_store(store.home))
    for folder, count in ((BLOG, 1), (SHOP, 0)):
        view = View(find_project(store, folder).id)
        assert (
            len(
                [hit for hit in search(store, view, "vitest", 10).hits if isinstance(hit, EventHit)]
            )
            == count
        )
    assert EARLIER in undo(store).summary


def test_what_was_captured_since_goes_where_it_was_said(store, said, two):
    merge(store)
    said("We switched from pnpm to bun.", "We use Tailwind.", "We use Jest.", cwd=BLOG, days_ago=2)
    said("We use Redis.", days_ago=1)
    undo(store)
    assert held(store, SHOP) == dict.fromkeys(
        ("We use MySQL", "We use pnpm", "We use Jest", "We use Redis", EARLIER), "current"
    )
    assert held(store, BLOG) == {
        "We switched to Postgres": "current",
        "We switched from pnpm to bun": "current",
        "We use Tailwind": "current",
        "We use Vitest": "disputed",
        "We use Jest": "disputed",
    }
    assert len(list_conflicts(store, EVERYTHING)) == 1
    assert [row["sessions"] for row in memtui_json("projects")] == [2, 2]


def test_a_new_project_may_have_taken_its_number(store, said, two):
    merge(store)
    said("We use Redis.", cwd="/home/dev/wiki")
    undo(store)
    assert held(store, "/home/dev/wiki") == {"We use Redis": "current"}
    assert len(held(store, BLOG)) == len(list_projects(store)) == 3


def test_a_pause_since_covers_both_afterwards(store, two, shop):
    merge(store)
    pause(store, Pause(project_id=shop))
    undo(store)
    assert {one.project_id for one in open_pauses(store)} == {shop, find_project(store, BLOG).id}


def test_the_past_has_each_project_apart_again(store, two, shop):
    merge(store)
    undo(store)
    past = PastStore(store, clock.now() - clock.DAY)
    found = {fact.text for fact in list_facts(past, View(shop))}
    past.close()
    assert found == {"We use MySQL", "We use pnpm", "We use Jest"}


def test_merges_are_undone_in_turn(store, said, two, shop):
    wiki = ensure_project(store, "/home/dev/wiki")
    before = everything(store)
    merge(store)
    merging.merge_projects(store, get_project(store, shop), wiki)
    undo(store)
    undo(store)
    assert everything(store) == before
    merge(store)
    merging.merge_projects(store, get_project(store, shop), wiki)
    skip(store)
    with pytest.raises(UndoBlockedError, match="merged into another since"):
        undo(store)


def test_an_interrupted_merge_can_be_undone_or_finished(store, two, monkeypatch):
    before = everything(store)

    def cut_short():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(merging, "move_project", lambda *_: 1 / 0)
            merge(store)

    cut_short()
    undo(store)
    assert everything(store) == before
    cut_short()
    merging.merge_projects(store, *(find_project(store, folder) for folder in (BLOG, SHOP)))
    assert statuses(store)["We use MySQL"] == "superseded" and len(list_projects(store)) == 1


@pytest.mark.parametrize("command", ["analyze", "verify"])
def test_what_the_repository_taught_is_one_step(store, tmp_path, command):
    folder = repository(tmp_path / "app")
    (folder / "package.json").write_text('{"dependencies": {"react": "18", "vitest": "1"}}')
    memtui("remember", EARLIER, cwd=folder)
    memtui(command, cwd=folder)
    assert len(facts(store)) > 2
    assert memtui_json("undo") == {"undone": f"`{command}`"}
    assert statuses(store) == {EARLIER: "current"}


def test_a_sweep_by_hand_is_one_step(store, said, shop):
    said("We use Jest.", "We use MySQL.", entrypoint="sdk-cli")
    remember(store, EARLIER, shop)
    for table, column in (("facts", "learned_at"), ("actions", "at")):
        store.db.execute(f"UPDATE {table} SET {column} = {column} - 100 * 86400")
    before = statuses(store)
    assert memtui_json("sweep")["expired"] == 2
    memtui("undo")
    assert statuses(store) == before


def archive(store, log):
    memtui("archive", "--session", log.id, "--yes")


def restore(store, log):
    archive(store, log)
    memtui("undo", "--skip")
    memtui("restore", log.id)


def forget(store, log):
    memtui("forget", "--matching", "Jest", "--yes")


def go_back(store, log):
    memtui("backup", "--restore", memtui_json("backup")["path"], "--yes")


def repair(store, log):
    store.db.execute("DELETE FROM fact_index")
    memtui("doctor", "--fix")


def lint(store, log):
    store.db.execute("DELETE FROM receipts WHERE fact_id = ?", (fact_about(store, "Jest").id,))
    memtui("lint", "--fix")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (archive, "memtui restore SESSION"),
        (restore, "memtui archive --session"),
        (forget, "erases for good"),
        (go_back, "automatic backup"),
        (repair, "break the store again"),
        (lint, "break the store again"),
    ],
)
def test_undo_stops_at_what_it_cannot_reverse(store, said, shop, command, why):
    log = said("We use Jest.")
    remember(store, EARLIER, shop)
    command(store, log)
    assert why in memtui("undo", code=1).stderr
    assert EARLIER in statuses(store)
    memtui("undo", "--skip")
    assert EARLIER in memtui("undo").stdout


@pytest.mark.parametrize("how", ["--fact", "--matching", "--session"])
def test_forgetting_a_change_tells_of_the_fact_that_it_replaced(store, said, how):
    said("We use MySQL.", days_ago=9)
    log = said("We switched to Postgres.")
    old, new = fact_about(store, "MySQL"), fact_about(store, "Postgres")
    target = (how, {"--fact": new.id, "--matching": "postgres", "--session": log.id}[how])
    plan = memtui("forget", *target, "--dry-run").stdout
    assert "stays out of force" in plan and f"fact {old.id}: We use MySQL" in plan
    assert memtui_json("forget", *target, "--yes")["replaced"] == [
        {"id": old.id, "text": old.text, "by": new.id, "stays": "superseded"}
    ]
    curate.accept(store, facts(store))
    assert statuses(store) == {old.text: "current"}


def test_undo_starts_without_what_only_parting_projects_needs():
    code = "import sys, memtui.core.curate.undo; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-Pc", code], text=True).split()
    assert "memtui.core.curate.undo" in loaded and "memtui.core.curate.projects" not in loaded
