"""A project is a repository, not a folder name."""

import shutil

import pytest

from memtui.core.store.projects import ensure_project, find_project, list_projects
from support import git, repository


@pytest.fixture
def project(store):
    return lambda folder: ensure_project(store, str(folder)).id


def test_one_name_is_not_one_project(store, said, project, tmp_path):
    alpha, beta = (repository(tmp_path / name / "app") for name in ("alpha", "beta"))
    assert project(alpha) != project(beta)
    assert project("/a/b-c") != project("/a/b/c")
    said("hi", cwd=alpha)
    said("hi", cwd=beta)
    assert {found.name for found in list_projects(store)} == {"alpha/app", "beta/app"}


def test_subfolders_and_worktrees_share_a_project(project, tmp_path):
    app = repository(tmp_path / "app")
    (app / "src").mkdir()
    git(app, "worktree", "add", tmp_path / "feature")
    assert project(app / "src") == project(tmp_path / "feature") == project(app / "gone" / "deep")
    assert git(app, "status", "--porcelain") == ""


def test_a_deleted_worktree_is_still_the_project(project, tmp_path):
    app = repository(tmp_path / "app")
    git(app, "worktree", "add", tmp_path / "feature")
    first = project(app)
    git(app, "worktree", "remove", tmp_path / "feature")
    assert project(tmp_path / "feature") == project(tmp_path / "feature" / "src") == first
    assert project("/gone/app/.claude/worktrees/agent-1/src") == project("/gone/app")


@pytest.mark.parametrize("commits", [True, False])
def test_a_moved_repository_keeps_its_memory(store, project, tmp_path, commits):
    old, new = tmp_path / "old", tmp_path / "new"
    repository(old) if commits else git(tmp_path, "init", old)
    before = project(old)
    old.rename(new)
    found = find_project(store, str(new))
    assert (found.id, found.path) == (before, str(new))
    assert project(old) == project(old / "src") == before


def test_a_new_repository_at_an_old_path_starts_afresh(project, tmp_path):
    app = repository(tmp_path / "app")
    before = project(app)
    app.rename(tmp_path / "app-old")
    git(tmp_path, "init", app)
    assert project(app) != before == project(tmp_path / "app-old")


def test_a_folder_that_becomes_a_repository_keeps_its_memory(project, tmp_path):
    before = project(tmp_path / "app")
    assert project(repository(tmp_path / "app")) == before


def test_clones_of_one_remote_share_but_a_copy_does_not(project, tmp_path):
    one = repository(tmp_path / "one", "git@example.com:team/app.git")
    two = repository(tmp_path / "two", "https://user:secret@example.com/Team/app")
    assert project(one) == project(two)
    template = repository(tmp_path / "template")
    assert project(template) != project(shutil.copytree(template, tmp_path / "copy"))


def test_a_submodule_is_a_project_of_its_own(project, tmp_path):
    app = repository(tmp_path / "app")
    git(app, "submodule", "add", repository(tmp_path / "library"), "vendor")
    assert project(app) != project(app / "vendor") == project(app / "vendor" / "src")


def test_windows_paths_and_odd_names(store, project, tmp_path):
    assert project("C:\\Users\\me\\app") == project("c:/users/me/app/") != project("D:\\app")
    assert find_project(store, "C:\\Users\\me\\app").name == "app"
    app = repository(tmp_path / "Jane O'Doe" / "my app")
    assert project(app / "src") == project(app)


def test_a_repository_of_dotfiles_does_not_swallow_the_home_folder(project, home):
    repository(home)
    assert len({project(home), project(home / "notes"), project(home / "scratch")}) == 3


def test_clones_of_a_template_part_ways_with_their_remotes(project, tmp_path):
    one, two = (
        repository(tmp_path / n, "https://example.com/team/starter") for n in ("one", "two")
    )
    first = project(one)
    assert project(two) == first
    git(one, "remote", "set-url", "origin", "https://example.com/team/one")
    assert project(two) != first == project(one)


def test_a_repository_begun_above_a_project_adopts_it(store, project, tmp_path):
    (tmp_path / "app" / "notes").mkdir(parents=True)
    before = project(tmp_path / "app" / "notes")
    assert find_project(store, str(repository(tmp_path / "app"))).id == before
