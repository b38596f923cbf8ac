"""The person's pages and edits stay, and what is forgotten goes."""

import shutil
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memtui.core.curate.facts import edit, pin, reject
from memtui.core.curate.remember import remember
from memtui.core.exporters.vault import manifest
from memtui.core.exporters.vault.folder import Saved
from memtui.core.exporters.vault.merge import merge, outline
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.forget import fact_target, session_target, text_target
from memtui.core.store.facts import get_fact
from memtui.core.store.sessions import find_session
from vaults import Vault

PAGE = "Facts/Ship on Fridays to zanzibar.md"


@pytest.fixture
def fact(store, shop):
    return remember(store, "Ship on Fridays to zanzibar", shop)


@pytest.fixture
def vault(store, fact, tmp_path):
    vault = Vault(store, tmp_path / "vault")
    vault.write()
    return vault


def test_their_own_page_keeps_its_name(store, fact, tmp_path):
    vault = Vault(store, tmp_path / "theirs")
    vault.root.mkdir()
    (vault.root / "index.md").write_text("mine")
    assert vault.write().index == "Index (memtui).md"
    assert vault.text("index.md") == "mine" and not vault.broken_links()


def test_a_page_is_updated_around_their_lines_and_properties(store, fact, vault):
    vault.edit(PAGE, "## Receipts", "Ask Ann first.\n\n## Receipts")
    vault.edit(PAGE, "tags:\n", "# mine\nrating: 5\ntags:\n  - urgent\n")
    vault.edit(PAGE, '"Ship on Fridays to zanzibar"', "Ship on Fridays to zanzibar")
    edited = vault.text(PAGE)
    assert not vault.write().edited and vault.text(PAGE) == edited
    edit(store, fact, "Ship on Mondays")
    vault.write()
    text, found = (
        vault.text("Facts/Ship on Mondays.md"),
        vault.properties("Facts/Ship on Mondays.md"),
    )
    assert "Ask Ann first.\n\n## Receipts" in text and "# mine\n" in text
    assert (found["rating"], found["statement"]) == (5, "Ship on Mondays")
    assert "urgent" in found["tags"] and "# Ship on Mondays\n" in text


def test_their_version_of_a_line_wins(store, fact, vault):
    vault.edit(PAGE, "# Ship on Fridays to zanzibar", "# Release day")
    for wording in ("Ship on Mondays", "Ship on Sundays"):
        edit(store, get_fact(store, fact.id), wording)
        assert vault.write().edited == [page := f"Facts/{wording}.md"]
        assert [n for n in vault.text(page).split("\n") if n[:2] == "# "] == ["# Release day"]


@pytest.mark.parametrize("page", [PAGE, "Views/Timeline.base"])
def test_a_file_that_they_rewrote_is_left_alone(store, fact, vault, page):
    (vault.root / page).write_text("all mine")
    pin(store, [fact], True)
    vault.write()
    assert vault.text(page) == "all mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_stays_as_their_editor_saved_it(store, fact, vault, encoding):
    text = vault.text(PAGE) + "Déjà vu\n"
    (vault.root / PAGE).write_text(text, encoding, newline="\r\n")
    pin(store, [fact], True)
    assert not vault.write().edited
    saved = (vault.root / PAGE).read_bytes().decode(encoding)
    assert "pinned: true\r\n" in saved and saved.endswith("Déjà vu\r\n")


def test_a_page_that_they_renamed_is_followed(store, fact, vault):
    (vault.root / PAGE).rename(vault.root / "Release day.md")
    vault.edit("Profiles/shop.md", f"[[{PAGE[:-3]}|", "[[Release day|")  # as Obsidian does
    pin(store, [fact], True)
    assert not vault.write().edited
    assert vault.properties("Release day.md")["pinned"] and not vault.pages("Facts/*")
    assert not vault.broken_links() and vault.text("Profiles/shop.md").count("[[Release day|") == 1


def test_a_name_that_they_link_to_stays_until_a_forget(store, fact, vault):
    (vault.root / "Mine.md").write_text("See [[Ship on Fridays to zanzibar]].")
    edit(store, fact, "Ship on Mondays")
    vault.write()
    assert vault.properties(PAGE)["statement"] == "Ship on Mondays"
    assert "Mine.md" in vault.forget(text_target("zanzibar"))[0]
    assert vault.holds("zanzibar") == ["Mine.md"]


def test_notes_outlive_their_page(store, fact, vault):
    vault.append(PAGE, "\nAsk Ann first.\n")
    reject(store, [fact])
    (kept,) = vault.write().kept_notes
    assert (kept, vault.text(kept)) == (f"Kept notes/Notes on m{fact.id}.md", "Ask Ann first.\n")
    assert not vault.write().removed and not vault.holds("zanzibar")


def test_pages_are_known_again_when_the_record_is_lost(store, fact, vault):
    vault.append(PAGE, "Ask Ann first.\n")
    shutil.rmtree(vault.root / manifest.FOLDER)
    remember(store, "Paint it red", fact.project_id)
    report = vault.write()
    assert not report.edited and not [page for page in report.added if "(" in page]
    pin(store, [fact], True)
    vault.write()
    assert vault.properties(PAGE)["pinned"] and "Ask Ann" in vault.text(PAGE)


def test_our_lines_are_still_ours_after_a_crash(store, fact, vault, monkeypatch):
    def write_and_die(saved, path, text, write=Saved.write):
        write(saved, path, text)
        raise KeyboardInterrupt

    edit(store, fact, "Ship to timbuktu")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Saved, "write", write_and_die)
        vault.write()
    edit(store, get_fact(store, fact.id), "Ship on Mondays")
    assert not vault.write().edited
    assert "# Ship to timbuktu" not in vault.text("Facts/Ship on Mondays.md")


def test_forgetting_a_fact_reaches_edited_pages_and_adds_nothing(store, shop, fact, vault):
    vault.edit(PAGE, "> Ship on Fridays to zanzibar", "> Ship on Fridays to zanzibar, says Ann")
    vault.append("Profiles/shop.md", "My note.\n")
    remember(store, "Paint it red", shop)
    (told,) = vault.forget(fact_target(fact))
    assert "Kept notes" in told
    assert not vault.holds("zanzibar") and not vault.holds("Paint") and not vault.broken_links()
    assert vault.holds("[forgotten], says Ann") and vault.holds("My note.")


def test_forgetting_reaches_titles_and_raw_logs(store, said, vault):
    said("Is *timbuktu_2* up?")
    other = said("Is atlantis up?")
    vault.write(raw_logs=True)
    (log,) = vault.pages("Logs/*")
    vault.edit(log, r"> Is \*timbuktu_2\* up?", r"> Is \*timbuktu_2\* up? It was.")
    vault.forget(text_target("*timbuktu_2*"))
    assert not vault.holds("timbuktu") and vault.holds("It was.") and vault.holds("atlantis")
    vault.forget(session_target(find_session(store, other.id)))
    assert not vault.holds("atlantis") and not vault.broken_links()


def test_a_vault_that_was_away_forgets_when_it_is_back(fact, vault):
    away = vault.root.rename(vault.root.with_name("away"))
    assert "isn't there now" in vault.forget(fact_target(fact))[0]
    away.rename(vault.root)
    vault.write()
    assert not vault.holds("zanzibar")


def test_going_back_to_a_backup_leaves_an_erasure_owed(store, fact, vault):
    (vault.root / "Mine.md").write_text("See [[Ship on Fridays to zanzibar]].")
    edit(store, fact, "Ship on Mondays")
    vault.write()
    backup = back_up(store)
    away = vault.root.rename(vault.root.with_name("away"))
    vault.forget(text_target("zanzibar"))
    restore_backup(store.home, inspect_backup(backup))
    away.rename(vault.root)
    vault.write()
    assert vault.holds("zanzibar") == ["Mine.md"]


VERSIONS = st.lists(st.sampled_from(["", "", *(f"ours {n}" for n in range(9))]), max_size=12)


@given(st.lists(VERSIONS, min_size=2, max_size=4), st.lists(st.integers(0, 12), max_size=4))
@example(versions=[[], [""]], places=[])
def test_added_lines_stay_once_and_the_rest_is_current(versions, places):
    texts = ["".join(f"{line}\n" for line in ["# Title", *lines]) for lines in versions]
    lines = texts[0].splitlines()
    for number, place in enumerate(places):
        lines.insert(place, f"theirs {number}")
    page = "".join(f"{line}\n" for line in lines)
    for old, new in pairwise(texts):
        page = merge(outline(old), page, new)
    theirs = [line for line in page.splitlines() if "theirs" in line]
    assert theirs == [line for line in lines if "theirs" in line]
    assert [n for n in page.splitlines() if n not in theirs] == texts[-1].splitlines()
