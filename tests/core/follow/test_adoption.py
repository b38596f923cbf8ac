"""Lines that only receipts tell of: from version 0.1, an export, a merged project or a backup."""

import hashlib
import shutil

import pytest

from following import RULES, Followed, fact_about, facts
from memtui.core.exporters.json_export import export_json
from memtui.core.follow.run import follow
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.model import Authority, Scope
from memtui.core.paths import Home
from memtui.core.store.events import mark_forgotten
from memtui.core.store.open import open_store
from other_stores import bring, write
from support import git

CELERY, RQ = "Background jobs use Celery", "Background jobs use RQ"


@pytest.fixture
def upgraded(empty, store):
    """As an upgrade leaves an imported file: with receipts alone, and the old reader's words."""
    write(empty.file, RULES)
    empty.heed()
    store.execute("DELETE FROM followed_files")
    store.execute("UPDATE facts SET context = '', text = 'Avoid ' || text")
    return empty


def test_an_earlier_import_is_reworded_in_place(upgraded, store):
    upgraded.memory.facts.reject(fact_about(store, "Tag"))
    upgraded.memory.facts.confirm(fact_about(store, "cents"))
    before = {fact.id: fact.status for fact in facts(store)}
    upgraded.follow()
    assert {fact.id: fact.status for fact in facts(store)} == before
    assert CELERY in upgraded.told() and "Stack" in fact_about(store, "Celery").context
    assert upgraded.drift() == ["Tag each release"] and not upgraded.conflicts()
    upgraded.save(RULES + "- Sign each tag\n")
    assert "Sign each tag" in upgraded.told()


def test_a_conflict_outlives_the_new_wording_of_its_line(upgraded, store):
    upgraded.memory.facts.remember(RQ)
    upgraded.follow()
    assert upgraded.conflicts() == [{CELERY, RQ}]


def test_a_note_that_came_in_as_the_persons_goes_back_to_its_agent(app, store, home):
    notes = write(
        home / ".codex/memories/MEMORY.md",
        f"# Task Group: shop\napplies_to: cwd={app.root}\n\n## Reusable knowledge\n"
        "- Sign each tag\n- Keep invoices for ten years\n",
    )
    bring(store, notes, app.root)
    store.execute("DELETE FROM followed_files WHERE kind = 'notes'")
    store.execute(
        "UPDATE receipts SET agent = NULL, speaker = 'rules file', authority = ? WHERE source = ?",
        (Authority.PERSON, str(notes)),
    )
    store.execute("UPDATE facts SET scope = 'global', project_id = NULL WHERE NOT listed")
    app.memory.facts.confirm(fact_about(store, "invoices"))
    app.follow()
    note = fact_about(store, "Sign")
    assert (note.in_force, note.scope, note.project_id) == (True, Scope.PROJECT, app.project.id)
    assert note.authority is Authority.AGENT
    assert [receipt.agent for receipt in app.memory.facts.receipts(note)] == ["codex"]
    assert fact_about(store, "invoices").scope is Scope.GLOBAL


def test_what_changed_before_the_upgrade_is_caught_up_with(upgraded, store):
    old = fact_about(store, "Celery")
    upgraded.save(RULES.replace("Celery", "RQ").replace("- Tag each release\n", ""))
    assert fact_about(store, "RQ").id == old.id and len(upgraded.told()) == 3


def test_a_file_that_was_deleted_before_the_upgrade_retires_its_lines(upgraded):
    write(upgraded.root / "README.md", "Shop")
    upgraded.file.unlink()
    assert upgraded.follow().retired == 4


def test_a_rejected_part_of_what_is_now_one_item_is_not_revived(upgraded, store):
    upgraded.memory.facts.reject(fact_about(store, "Tag"))
    upgraded.change("- Tag each release\n- Write", "- Tag each release, and write")
    assert not [text for text in upgraded.told() if "Tag" in text]


@pytest.mark.parametrize("is_heeded", [False, True])
def test_an_export_is_followed_on_another_machine(app, store, tmp_path, is_heeded):
    app.git("remote", "add", "origin", remote := "https://example.com/dev/shop.git")
    app.memory.projects.add(str(app.root))
    if is_heeded:
        app.heed()
    app.memory.facts.reject(fact_about(store, "Tag"))
    export_json(store, export := tmp_path / "memory.json")
    shutil.rmtree(app.root)
    with open_store(Home.at(tmp_path / "other")) as other:
        clone = Followed(other, tmp_path / "clone")
        git(clone.root, "remote", "add", "origin", remote)
        clone.memory.projects.add(str(clone.root))
        bring(other, export, clone.root, is_mine=True)
        done = clone.save(RULES.replace("Celery", "RQ"))
        assert (done.added, done.edited, len(facts(other))) == (0, 1, 4)
        assert (RQ in clone.told()) is is_heeded and clone.drift() == ["Tag each release"]


def test_a_project_that_is_merged_into_its_copy_keeps_one_fact_for_a_line(heeded, store, tmp_path):
    copy = Followed(store, tmp_path / "copy")
    copy.save(RULES)
    shutil.rmtree(heeded.root)
    copy.memory.projects.merge(heeded.project, copy.project)
    copy.follow()
    assert [*copy.states().values()] == ["current"] * 4
    copy.change("Celery", "RQ")
    assert RQ in copy.told() and len(copy.states()) == 4 and not copy.conflicts()


def test_a_restored_backup_catches_up_with_the_file(heeded, store):
    heeded.follow()
    backup, old = back_up(store), fact_about(store, "Celery")
    heeded.change("Celery", "RQ")
    restore_backup(store.home, inspect_backup(backup))
    with open_store(store.home) as restored:
        assert follow(restored).edited == 1 and fact_about(restored, "RQ").id == old.id


@pytest.mark.parametrize(
    ("markdown", "text", "quote"),
    [
        ("## Don't\n- Log the tokens", "Never log the tokens", "Log the tokens"),
        ("- **Tests**\n  - Run them often", "Tests: Run them often", "Run them often"),
        ("Tag each release. See the guide.", "Tag each release.", "Tag each release."),
    ],
)
def test_what_was_forgotten_in_its_old_wording_stays_away(empty, store, markdown, text, quote):
    project = store.value("SELECT uid FROM projects")
    receipt = ("rules file", project, f"{empty.file}:{text}", text, quote)
    mark_forgotten(store, [hashlib.sha256(repr(receipt).encode()).digest()[:16]])
    empty.save(f"- Sign each tag\n\n{markdown}\n")
    assert [fact.text for fact in facts(store)] == ["Sign each tag"]
