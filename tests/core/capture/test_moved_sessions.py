"""What is said after a session moves to another repository belongs to that repository."""

import tempfile

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.config.load import load_config
from memtui.core.curate.quote_check import find_quote
from memtui.core.store.pauses import Pause, pause
from memtui.core.store.projects import ensure_project
from memtui.core.store.sessions import find_session, list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks.agents.resume import resumption
from support import Transcript, events, facts, git, line, memtui, repository, stored_bytes

FIRST, SECOND, THIRD = "Always use pnpm.", "Never use Redis.", "Never commit build output."


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path / "app")


@pytest.fixture
def blog(tmp_path):
    return repository(tmp_path / "blog")


def moving(logs, *turns):
    log = Transcript(logs, cwd=turns[0][0])
    for folder, prompt in turns:
        log.prompt(prompt, cwd=str(folder)).reply("OK.", cwd=str(folder))
    return log


def homes(store):
    return {f"{fact.text}.": fact.project_path for fact in facts(store)}


@pytest.mark.parametrize("at_once", [True, False])
def test_each_decision_stays_where_it_was_stated(store, logs, app, blog, at_once):
    log = Transcript(logs, cwd=app)
    for folder, prompt in ((app, FIRST), (blog, SECOND), (app / "src", THIRD)):
        log.prompt(prompt, cwd=str(folder))
        if not at_once:
            ingest(store, [log.path])
    ingest(store, [log.path])
    memtui("redistill")
    assert homes(store) == {FIRST: str(app), SECOND: str(blog), THIRD: str(app)}
    assert find_quote(store, SECOND, SECOND, ensure_project(store, str(blog)).id)
    assert not find_quote(store, SECOND, SECOND, ensure_project(store, str(app)).id)


@pytest.mark.parametrize(
    "visit", ["subfolder", "vendored", "dependency", "worktree", "home", "scratch", "clone", "gone"]
)
def test_a_visit_strands_nothing(store, logs, app, tmp_path, home, monkeypatch, visit):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    git(app, "worktree", "add", tmp_path / "feature")
    folder = {
        "subfolder": app / "src",
        "vendored": repository(app / "libs" / "zlib"),
        "dependency": repository(home / ".cargo" / "git" / "serde"),
        "worktree": tmp_path / "feature",
        "home": home,
        "scratch": scratch,
        "clone": repository(scratch / "upstream"),
        "gone": tmp_path / "deleted",
    }[visit]
    ingest(store, [moving(logs, (app, FIRST), (folder, SECOND)).path])
    assert homes(store) == {FIRST: str(app), SECOND: str(app)}
    assert len(list_sessions(store, EVERYTHING)) == 1


def test_a_visit_after_a_move_belongs_to_the_second_repository(store, logs, app, blog, home):
    ingest(store, [moving(logs, (app, FIRST), (blog, SECOND), (home, THIRD)).path])
    assert homes(store)[THIRD] == str(blog)


def test_from_a_folder_of_repositories_into_one(store, logs, tmp_path, app):
    ingest(store, [moving(logs, (tmp_path, FIRST), (app, SECOND)).path])
    assert homes(store)[SECOND] == str(app)


def test_history_from_another_machine(store, logs):
    turns = (("/home/dev/shop", FIRST), ("/tmp/x", THIRD), ("/home/dev/blog", SECOND))
    ingest(store, [moving(logs, *turns).path])
    assert homes(store) == {FIRST: "/home/dev/shop", THIRD: "/home/dev/shop", SECOND: turns[2][0]}


@pytest.mark.parametrize("how", ["exclude", "pause"])
def test_a_folder_that_is_not_captured_stays_out(store, logs, app, blog, home, how):
    if how == "pause":
        pause(store, Pause(ensure_project(store, str(blog)).id))
    else:
        store.home.config_file.write_text(f"exclude = ['{blog}']")
        store.config = load_config(store.home)
    log = Transcript(logs, cwd=app, days_ago=0)
    for folder, prompt in ((app, FIRST), (blog, SECOND), (home, "Redis again"), (app, THIRD)):
        log.prompt(prompt, cwd=str(folder))
    log.write(line({"type": "ai-title", "aiTitle": "Dropping Redis", "sessionId": log.id}))
    ingest(store, [log.path])
    assert events(store) == [("prompt", FIRST), ("prompt", THIRD)]
    assert b"Redis" not in stored_bytes(store)


def test_forgetting_the_second_project_takes_its_turns_alone(store, logs, app, blog):
    log = moving(logs, (app, FIRST), (blog, SECOND))
    ingest(store, [log.path])
    memtui("forget", "--project", blog, "--yes")
    ingest(store, [log.prompt(THIRD).path, log.fork().path])
    assert homes(store) == {FIRST: str(app), THIRD: str(app)}
    assert b"Redis" not in stored_bytes(store)


def test_the_session_is_still_one_to_name_and_to_resume(store, logs, app, blog):
    ingest(store, [(log := moving(logs, (app, FIRST), (blog, SECOND))).path])
    part, main = list_sessions(store, EVERYTHING)
    assert find_session(store, log.id[:8]) == main and find_session(store, part.native_id) == part
    assert resumption(store, part).command[-1] == log.id


def test_a_rewind_reaches_back_across_a_move(store, logs, app, blog):
    log = moving(logs, (app, FIRST), (blog, SECOND), (app, THIRD))
    log.prompt("Start again", parentUuid=log.records[2]["parentUuid"])
    ingest(store, [log.path])
    memtui("redistill")
    assert [f"{fact.text}." for fact in facts(store) if fact.in_force] == [FIRST]


def test_a_visiting_session_is_still_told_its_projects_memory(store, hooks, logs, app, blog):
    ingest(store, [(log := moving(logs, (app, FIRST))).path])
    visit = repository(app / "libs" / "zlib")
    assert "pnpm" in hooks.told("start", log, cwd=str(visit), source="compact")
    assert "pnpm" not in hooks.told("start", log, cwd=str(blog), source="compact")


def test_forgetting_the_session_takes_all_of_it(store, logs, app, blog):
    ingest(store, [(log := moving(logs, (app, FIRST), (blog, SECOND))).path])
    memtui("forget", "--session", log.id, "--yes")
    assert b"Redis" not in stored_bytes(store) and not events(store)
