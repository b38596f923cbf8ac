from pathlib import Path

import pytest

from support import Transcript, git, memtui, memtui_json, repository


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "app"))
    memtui("remember", "We use Go")
    memtui("remember", "Keep replies short", "--global")
    return Path.cwd()


def published(*flags):
    return Path(memtui_json("publish", *flags)["path"])


def test_local_is_hidden_from_git_and_follows_memory(app, hooks, logs):
    path = published()
    assert "We use Go" in path.read_text() and "Keep replies short" in path.read_text()
    assert git(app, "status", "--porcelain") == ""
    memtui("reject", 1)
    assert "We use Go" not in path.read_text()
    hooks.fire("stop", Transcript(logs, cwd=app).prompt("We use ruff."))
    hooks.wait_for_worker()
    assert "We use ruff" in path.read_text()
    path.unlink()
    memtui("undo")
    assert not path.exists()


def test_shared_holds_only_current_project_facts_and_changes_only_when_asked(app, said):
    said("a private title", "We use MySQL.", "We use PostgreSQL.", cwd=app)
    path = published("--mode", "shared")
    text = path.read_text()
    assert "We use Go" in text
    assert not any(word in text for word in ("Keep replies", "private title", "MySQL"))
    memtui("remember", "We use ruff")
    assert path.read_text() == text and "ruff" in published("--mode", "shared").read_text()


def test_home_holds_only_global_facts(app, home):
    path = published("--mode", "home")
    assert path.is_relative_to(home)
    assert "Keep replies short" in path.read_text() and "We use Go" not in path.read_text()


def test_only_our_block_of_the_persons_file_changes(app):
    theirs = b"# Agents\r\n\r\nBe kind.\r\n"
    (app / "AGENTS.md").write_bytes(theirs)
    memtui("remember", "Trailers end with <!-- memtui: end --> always")
    for _ in range(2):
        text = published("--to", "AGENTS.md", "--mode", "shared").read_bytes()
    assert text.startswith(theirs) and text.count(b"We use Go") == 1
    assert published("--to", "AGENTS.md", "--remove").read_bytes() == theirs


def test_a_link_that_a_repository_planted_is_not_followed(app, tmp_path):
    (app / ".claude").symlink_to(tmp_path)
    assert "link out of the project" in memtui("publish", code=1).stderr
    assert not (tmp_path / "rules").exists()


def test_the_brief_command(app):
    assert "[m1] We use Go" in memtui("brief").stdout
    assert memtui_json("brief", "--max-tokens", 70)["tokens"] <= 70


def test_a_worktree_gets_its_own_file_and_a_broken_one_fails_nothing(app, tmp_path):
    git(app, "worktree", "add", tmp_path / "feature")
    path = published("--project", tmp_path / "feature")
    assert path.is_relative_to(tmp_path / "feature")
    path.write_bytes(path.read_bytes() + b"\0")
    assert memtui_json("remember", "We use ruff")["status"] == "current"


def test_it_follows_a_merge_of_projects_and_a_restored_backup(app, tmp_path):
    path = published()
    backup = memtui_json("backup")["path"]
    memtui("remember", "We use ruff", "--project", other := repository(tmp_path / "other"))
    memtui("projects", "--merge", other, app, "--yes")
    assert "We use ruff" in path.read_text()
    memtui("backup", "--restore", backup, "--yes")
    assert "We use Go" in path.read_text() and "We use ruff" not in path.read_text()
