"""What the person called no conflict stays none, and neither side gains by it."""

import pytest

from memtui.core.curate.remember import remember
from memtui.core.model import Party
from memtui.core.resolve.settle import record_clash
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.projects import ensure_project
from support import facts, memory_on, memtui, memtui_json, repository, statuses

ALWAYS, NEVER = "Always use tabs for indentation", "Never use tabs for indentation"
IN_FORCE = {ALWAYS: "current", NEVER: "current"}


@pytest.fixture
def memory(store):
    return memory_on(store)


@pytest.fixture
def dismissed(memory, said):
    said(ALWAYS, days_ago=9)
    said(NEVER, days_ago=2)
    (conflict,) = memory.conflicts.list()
    memory.conflicts.dismiss(conflict)
    return conflict


def standing(sides):
    return {(f.id, f.authority, f.confidence, f.confirmed_at) for f in sides}


def test_it_vouches_for_neither_and_is_one_ledger_row_that_undo_takes_back(store, dismissed):
    assert statuses(store) == IN_FORCE
    assert standing(facts(store)) == standing([dismissed.older, dismissed.newer])
    assert memtui("ledger", "--all").stdout.count(f"Not a conflict with: {ALWAYS}") == 1
    assert "dismissed" in memtui("undo").stdout
    assert {*statuses(store).values()} == {"disputed"}


def test_the_command_does_the_same(store, memory, dismissed):
    memory.undo()
    settled = memtui_json("resolve", dismissed.id, "--dismiss")
    assert [fact["status"] for fact in settled["facts"]] == ["current", "current"]
    assert standing(facts(store)) == standing([dismissed.older, dismissed.newer])
    assert "no open conflict" in memtui("resolve", dismissed.id, "--dismiss", code=1).stderr


@pytest.mark.parametrize("party", [party for party in Party if party is not Party.PERSON])
def test_nobody_else_raises_it_again(store, dismissed, party):
    with store.writing():
        record_clash(Action(store, MEMTUI), dismissed.older, dismissed.newer, "tabs", party)
    assert statuses(store) == IN_FORCE


def test_it_outlasts_repeats_a_redistill_and_an_earlier_export(
    store, memory, said, dismissed, tmp_path
):
    memory.undo()
    memory.transfer.export_json(tmp_path / "earlier.json")
    memory.conflicts.dismiss(dismissed)
    said(ALWAYS, NEVER)
    memory.capture.redistill(memory.capture.plan_redistill())
    memtui("import", tmp_path / "earlier.json", "--mine", "--yes")
    assert statuses(store) == IN_FORCE


def test_it_outlasts_a_rule_that_leaves_its_file_and_returns(memory, tmp_path):
    folder = repository(tmp_path / "shop")

    def read(*rules):
        (folder / "AGENTS.md").write_text("".join(f"- {rule}\n" for rule in rules))
        memtui("import", folder / "AGENTS.md", "--yes", cwd=folder)
        return memory.conflicts.list()

    memory.conflicts.dismiss(*read(ALWAYS, NEVER))
    assert read(ALWAYS, NEVER) == read(ALWAYS) == read(ALWAYS, NEVER) == []
    assert memory.counts().facts == 2


def test_it_holds_for_the_same_words_in_another_project(store, memory, dismissed):
    blog = ensure_project(store, "/home/dev/blog").id
    assert [remember(store, text, blog).status for text in (ALWAYS, NEVER)] == ["current"] * 2


def test_a_merge_does_not_bring_it_back(store, shop, memory, dismissed):
    alike = remember(store, "The editor inserts hard stops", shop)
    conflict = memory.conflicts.mark(alike, dismissed.newer.id)
    with store.writing():
        store.execute("UPDATE conflicts SET raised_by = 'judge' WHERE id = ?", (conflict.id,))
    memory.facts.merge(dismissed.older.id, [alike.id])
    assert memory.conflicts.list() == []


def test_a_reworded_side_is_compared_afresh(memory, dismissed):
    memory.facts.edit(dismissed.newer.id, "Never indent with tabs")
    assert len(memory.conflicts.list()) == 1


def test_the_person_can_mark_it_after_all(memory, dismissed):
    assert memory.conflicts.mark(dismissed.older.id, dismissed.newer.id).raised_by is Party.PERSON
