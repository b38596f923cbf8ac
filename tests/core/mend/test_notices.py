"""Until a line is mended, the agent that loads it is told that it no longer holds."""

import os
import sqlite3
from contextlib import closing

import pytest

from memtui.core.config.recall import Limits
from memtui.core.recall.brief import brief_for
from memtui.core.recall.notices import NO_LONGER
from memtui.core.store.migrations import MIGRATIONS
from memtui.hooks.spool import take_lock
from support import Transcript, git

CELERY, RQ = "Use Celery for background jobs", "Use RQ for background jobs"
RULES = f"- {CELERY}\n- Lint every file\n"


def test_it_comes_first_with_what_holds_instead_and_goes_with_the_line(project):
    project.file(RULES)
    new = project.replace(CELERY, RQ)
    lines = project.brief("codex").splitlines()
    assert lines[2:4] == [NO_LONGER, f"- “{CELERY}” (AGENTS.md). Instead: [m{new.id}] {RQ}"]
    assert "".join(lines).count(RQ) == 1 and new.id in project.memory.brief.preview("codex").facts
    assert project.brief("codex").splitlines() == lines
    project.fix()
    assert "Celery" not in project.brief("codex") and NO_LONGER not in project.brief("codex")


def test_only_an_agent_that_loads_the_line_is_told(project):
    project.file(RULES)
    project.reject(CELERY)

    def told():
        return [name for name in ("claude", "codex", "gemini", "") if CELERY in project.brief(name)]

    assert told() == ["claude", "codex"]
    project.file("- Keep modules small\n", "CLAUDE.md")  # it hides AGENTS.md
    assert told() == ["codex"]
    (project.folder / "AGENTS.md").write_text("- Lint every file\n")  # and nobody has followed that
    assert told() == []


def test_a_long_heading_or_successor_does_not_take_the_lines_place(project):
    project.file(f"## Only when {'you change the queue or ' * 6}the worker\n{RULES}")
    new = project.replace(CELERY, f"{RQ}, {'and for the mail and the reports, ' * 9}from now on")
    text = project.brief("codex")
    assert f"- “{CELERY}” (AGENTS.md). Instead: [m{new.id}]\n" in text and new.text in text


def test_a_line_past_the_agents_limit_needs_no_notice(project):
    project.note("<!-- -->\n# Notes\n" + "\n" * 300 + RULES, "MEMORY.md")
    project.reject(CELERY)
    assert len(project.listed()) == 1 and CELERY not in project.brief("claude")


def test_a_subfolders_file_and_a_worktrees_copy_count(project, tmp_path):
    project.file("- Deploy from a laptop\n", "ops/CLAUDE.md")
    project.file(RULES)
    project.reject(CELERY, "from a laptop")
    assert "from a laptop" in project.brief("claude")
    git(project.folder, "add", "AGENTS.md")
    git(project.folder, "commit", "-m", "Add rules")
    git(project.folder, "worktree", "add", tree := tmp_path / "tree")
    assert CELERY in project.memory.brief.preview("codex", folder=str(tree)).text
    (tree / "AGENTS.md").write_text("- Lint every file\n")
    assert CELERY not in project.memory.brief.preview("codex", folder=str(tree)).text


@pytest.mark.parametrize("max_tokens", [0, 60, 200, 800])
def test_many_of_them_keep_to_the_budget_and_leave_the_rules_their_room(project, max_tokens):
    project.file("".join(f"- Keep the file m{n}.py under {n + 10}0 lines\n" for n in range(60)))
    said = "push to main,commit secrets,edit migrations,skip reviews,log tokens,mock the clock"
    rules = [f"Never {words}" for words in said.split(",")]
    for rule in rules:
        project.memory.facts.remember(rule, kind="rule")
    project.memory.facts.reject([fact for fact in project.memory.facts.list() if fact.is_listed])
    text = project.brief("codex", max_tokens=max_tokens)
    assert len(text.encode()) <= max_tokens * 4
    if max_tokens >= 200:
        assert NO_LONGER in text and all(rule in text for rule in rules)


def test_no_sessions_name_repeats_a_wrong_line(project, logs):
    for title in ("Use Celery for the background jobs", "Speed up the slow background pages"):
        log = Transcript(logs, cwd=project.folder).prompt("Hello there.").reply("Done.")
        project.memory.capture.ingest([log.add("custom-title", customTitle=title).path])
    project.file(RULES)
    assert "Celery" in project.brief("gemini")
    project.reject(CELERY)
    assert "Celery" not in project.brief("gemini")
    project.fix()
    assert "Celery" not in project.brief("codex") and "slow background" in project.brief("codex")


def test_a_store_of_the_first_format_gives_notices_too(project, tmp_path):
    project.memory.transfer.import_path(project.file(RULES))
    project.reject(CELERY)
    with closing(sqlite3.connect(tmp_path / "old.db", isolation_level=None)) as db:
        MIGRATIONS[0](db)
        db.execute("PRAGMA user_version = 1")
        db.execute("ATTACH ? AS new", (str(project.memory.home.store),))
        for table in ("projects", "facts", "receipts"):
            names = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {names} FROM new.{table}")
        db.execute("DETACH new")
        text, _, _ = brief_for(db, "codex", str(project.folder), 1, 2e9, Limits())
    assert f"- “{CELERY}” (AGENTS.md)" in text


@pytest.fixture
def told(project, hooks):
    lock = take_lock(hooks.data)  # so that no worker starts

    def fire(event, host="codex", **fields):
        about = {"cwd": str(project.folder), "session_id": host, "prompt": "Go on.", **fields}
        return hooks.told(event, host=host, **about)

    project.file(RULES)
    yield fire
    os.close(lock)


def test_a_running_session_is_told_once_at_its_next_prompt(project, told):
    assert CELERY not in told("start") + told("prompt", "gemini")
    project.replace(CELERY, RQ)
    assert f"“{CELERY}” (AGENTS.md). Instead: " in told("prompt")
    assert told("prompt") == told("prompt", "gemini") == told("start", source="resume") == ""
    assert CELERY in told("start", source="clear") and told("prompt") == ""


def test_a_session_that_read_the_line_is_told_though_it_is_mended_since(project, told):
    told("start")
    project.reject(CELERY)
    project.fix()
    assert CELERY in told("prompt") and told("prompt") == ""
    assert CELERY not in told("start", session_id="new") + told("prompt", session_id="new")


def test_a_resumed_session_gets_a_new_brief_for_it(project, told):
    told("start")
    project.reject(CELERY)
    assert CELERY in told("start", source="resume") and told("prompt") == ""
