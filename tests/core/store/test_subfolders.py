"""A project that is no repository reaches down into its subfolders."""

import pytest

from memtui.core.repo.folders import is_common_folder
from memtui.core.store.projects import ensure_project, find_project
from support import fact_about, memtui, repository

RULE = "Always use pnpm."


@pytest.fixture
def notes(home):
    (home / "notes" / "drafts" / "old").mkdir(parents=True)
    return home / "notes"


def test_hooks_and_commands_in_a_subfolder(store, said, hooks, notes):
    said(RULE, cwd=notes)
    below = notes / "drafts" / "old"
    assert "pnpm" in memtui("facts", cwd=below).stdout
    for _ in range(2):  # before and after the worker has marked the folder
        assert "pnpm" in hooks.told("start", cwd=str(below))
        hooks.wait_for_worker()
    said("Never use Redis.", cwd=below)
    assert fact_about(store, "Redis").project_path == str(notes)


def test_a_subfolder_that_a_hook_once_saw_joins_too(store, said, hooks, notes):
    ensure_project(store, str(notes))
    ensure_project(store, str(notes / "drafts"))
    said(RULE, cwd=notes)
    hooks.fire("start", cwd=str(notes / "drafts"))
    hooks.wait_for_worker()
    assert "pnpm" in hooks.told("start", cwd=str(notes / "drafts"))


@pytest.mark.parametrize("above", ["", "Documents", "Documents/GitHub", ".."])
def test_a_folder_that_holds_projects_keeps_its_memory_to_itself(store, said, home, above):
    (below := (home / above).resolve() / "new").mkdir(parents=True)
    said(RULE, cwd=below.parent)
    assert find_project(store, str(below)) is None


@pytest.mark.parametrize("folder", ["/", "/tmp", "/Users/kim", "C:\\", "C:\\Users\\kim\\Desktop"])
def test_common_folders_of_any_machine(folder):
    assert is_common_folder(folder) and not is_common_folder(f"{folder.rstrip('/')}/shop")


def test_a_repository_below_is_its_own_even_if_it_was_a_subfolder_first(store, said, notes):
    said(RULE, cwd=notes)
    said("Never use Redis.", cwd=notes / "drafts")
    repository(notes / "drafts")
    assert ensure_project(store, str(notes / "drafts")).path == str(notes / "drafts")
    assert fact_about(store, "pnpm").project_path == str(notes)
