import json
import shutil

import pytest

from memtui.core import clock
from memtui.core.curate.conflicts import dispute
from memtui.core.curate.facts import pin, reject
from memtui.core.curate.remember import remember
from memtui.core.errors import NotFoundError
from memtui.core.lint import lint
from memtui.core.model import Kind
from memtui.core.store.facts import get_fact
from memtui.core.store.projects import ensure_project
from memtui.tui.cli import main
from vaults import Vault

PAGE = "Facts/Paint it red.md"


@pytest.fixture
def fact(store, shop):
    return remember(store, "Paint it red", shop)


@pytest.fixture
def vault(store, fact, tmp_path):
    vault = Vault(store, tmp_path / "vault")
    vault.write()
    return vault


def found(store, **options):
    return {(problem.check, problem.subject) for problem in lint(store, **options)}


@pytest.mark.parametrize(
    ("damage", "checks"),
    [
        ("UPDATE receipts SET event_id = 99", {"broken link"}),
        ("UPDATE receipts SET session_id = 99", {"broken link"}),
        ("UPDATE facts SET superseded_by = 99", {"dangling reference"}),
        ("DELETE FROM facts WHERE id = 2", {"dangling reference", "orphan"}),
        ("DELETE FROM receipts", {"orphan"}),
        ("INSERT INTO summaries VALUES (99, '', '[]', '', 0)", {"orphan"}),
    ],
)
def test_damage_to_the_store_is_found_and_mended(store, shop, fact, damage, checks):
    dispute(store, fact, remember(store, "Blue suits the logo", shop))
    assert not lint(store)
    store.db.executescript(f"PRAGMA foreign_keys = OFF; {damage}; PRAGMA foreign_keys = ON")
    assert {check for check, _ in found(store)} == checks
    assert all(problem.fixed for problem in lint(store, fix=True)) and not lint(store)
    assert get_fact(store, fact.id).in_force == (damage != "DELETE FROM receipts")


def test_an_old_fact_and_one_about_missing_files_are_only_noted(store, home, said, monkeypatch):
    fact = remember(store, "Paint it red", ensure_project(store, str(home)).id, kind=Kind.DECISION)
    store.db.execute("""UPDATE facts SET paths = '["ui/**/*.css"]'""")
    assert found(store) == {("dangling reference", f"fact {fact.id}")}
    (home / "ui").mkdir()
    later = clock.now() + 100 * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: later)
    said("hello", cwd=home)
    (note,) = lint(store, fix=True)
    assert (note.check, note.is_note, note.fixed) == ("stale", True, False)


def test_stale_missing_and_orphaned_pages_are_found_without_a_write(store, shop, fact, vault):
    gone = remember(store, "Sign every commit", shop)
    vault.write()
    reject(store, [gone])
    pin(store, [fact], True)
    (vault.root / "Profiles/You.md").unlink()
    before = vault.stamps()
    assert found(store) >= {
        *(("stale", PAGE), ("stale", "Profiles/You.md")),
        *(("orphan", "Facts/Sign every commit.md"), ("broken link", "Index.md")),
    }
    assert vault.stamps() == before
    assert all(problem.fixed for problem in lint(store, fix=True)) and not lint(store)


def test_their_own_notes_are_reported_and_never_changed(store, vault):
    text = (
        "[[paint it RED#Receipts|fine]] [[Views/Timeline.base]] [[#Here]] | [[Index\\|cell]] |\n"
        "`[[code]]` %% [[comment]] %%\n```\n[[fenced]]\n```\n[[Nowhere]]"
    )
    (vault.root / "Mine.md").write_text(text, "utf-16")
    shutil.copy(vault.root / PAGE, vault.root / "Copy.md")
    problems = lint(store, fix=True)
    assert [(p.subject, p.finding) for p in problems if not p.is_note] == [
        ("Mine.md", "[[Nowhere]] leads nowhere.")
    ]
    assert {p.subject for p in problems if p.check == "orphan"} == {"Copy.md", "Mine.md"}
    assert (vault.root / "Mine.md").read_text("utf-16") == text


def test_a_vault_that_is_gone_is_not_made_again(store, vault, home):
    shutil.rmtree(vault.root)
    assert [problem.fixed for problem in lint(store, fix=True)] == [True]
    assert not lint(store) and not vault.root.exists()
    with pytest.raises(NotFoundError, match="not a vault"):
        lint(store, [home])


def test_the_command_fails_until_it_is_mended(vault, capsys):
    (vault.root / PAGE).unlink()
    assert main(["lint"]) == 1
    said = capsys.readouterr()
    assert f"{PAGE}: The page is missing." in said.out and "lint --fix" in said.err
    assert main(["lint", "--fix", "--json"]) == 0
    assert all(problem["fixed"] for problem in json.loads(capsys.readouterr().out))
