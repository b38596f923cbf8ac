import json
import os
import re
import shlex
import sys
import time
from pathlib import Path

import pytest

from hooking import payload
from memtui.core.agents import AGENTS
from memtui.core.maintenance.archive import archive, plan_archive
from memtui.core.maintenance.space import mark_rebuild_pending
from memtui.core.paths import Home
from memtui.core.search.find import search, search_facts
from memtui.core.store.archive_file import archive_files
from memtui.core.store.pauses import Pause, pause
from memtui.core.store.view import EVERYTHING
from memtui.hooks import spool
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.background.jobs import load_job
from memtui.hooks.doctor.checks import examine, repair
from memtui.hooks.install.plan import apply, plan_install
from support import Transcript, events, memtui, memtui_json

RULE = "We use PostgreSQL for orders."


def failing():
    failed = {found.check: found for found in examine(Home.default()) if not found.ok}
    assert all(found.remedy for found in failed.values())
    return {check: found.finding for check, found in failed.items()}


def fixed():
    findings = repair(Home.default())
    assert [found for found in findings if not found.ok] == []
    return [found.check for found in findings if found.fixed]


def connect(*hosts, project=None):
    apply(plan_install(Home.default(), hosts, project))


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def no_servers(monkeypatch):
    """Loading the MCP library takes a second, so most tests load the rest only."""
    from memtui.hooks.doctor import agents

    light = agents.LOAD_SERVER.replace("memtui.hooks.mcp.server, ", "")
    monkeypatch.setattr(agents, "LOAD_SERVER", light)


def test_a_fresh_home_is_well_and_stays_fresh():
    report = memtui_json("doctor")
    assert all(found["ok"] for found in report)
    assert {*report[0]} == {"check", "ok", "finding", "remedy", "fixed"}
    assert not Home.default().data.exists()


def test_the_command_fails_until_it_has_fixed(store):
    store.home.store.chmod(0o644)
    done = memtui("doctor", code=1)
    assert re.search(r"FAIL +file modes.*\n +`memtui doctor --fix`", done.stdout)
    assert done.stderr == "memtui: 1 check failed: file modes. Try `memtui doctor --fix`.\n"
    assert re.search("fixed +file modes", memtui("doctor", "--fix").stdout)
    assert store.home.store.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("INSERT INTO event_index (event_index) VALUES ('delete-all')", "event index"),
        ("INSERT INTO event_index (rowid, terms) VALUES (99, 'stray')", "event index"),
        ("DELETE FROM event_index_data WHERE id > 10", "event index"),
        ("DELETE FROM event_index_data", "event index"),
        ("DROP TABLE event_index", "event index"),
        ("DELETE FROM fact_index", "fact index"),
        ("DELETE FROM fact_index_segdir", "fact index"),
        ("DELETE FROM fact_index_stat", "fact index"),
        ("UPDATE fact_index SET terms = 'other words'", "fact index"),
        ("UPDATE sessions SET event_count = 99", "session counts"),
    ],
)
def test_what_is_derived_is_rebuilt(store, said, damage, check):
    said(RULE, "注文は東京のデータベース", "=>")
    assert failing() == {}
    logs, words = events(store), [*map(tuple, store.db.execute("SELECT * FROM words"))]
    store.db.execute(damage)
    assert [*failing()] == fixed() == [check]
    assert events(store) == logs
    assert [*map(tuple, store.db.execute("SELECT * FROM words"))] == words
    assert len(search(store, EVERYTHING, "orders").hits) == 2
    assert search_facts(store, EVERYTHING, "orders").hits


@pytest.mark.parametrize(
    ("damage", "check", "words"),
    [
        ("PRAGMA user_version = 999", "store", "newer memtui"),
        ("DROP TRIGGER event_added", "store", "lacks event_added"),
        ("PRAGMA foreign_keys = OFF; DELETE FROM projects", "foreign keys", "sessions to projects"),
    ],
)
def test_what_has_no_safe_fix_is_named(store, said, damage, check, words):
    said(RULE)
    store.db.executescript(damage)
    (found,) = [found for found in repair(store.home) if not found.ok]
    assert (found.check, found.fixed) == (check, False)
    assert words in found.finding


@pytest.mark.parametrize("start", [0, 4096 * 3])
def test_a_corrupt_store_is_reported_and_left_as_it_is(store, said, start):
    said(RULE)
    store.close()
    sound = store.home.store.read_bytes()
    store.home.store.write_bytes(damaged := sound[:start] + b"x" * 40_960 + sound[start + 40_960 :])
    report = memtui_json("doctor", "--fix", code=1)
    (found,) = [found for found in report if not found["ok"]]
    assert found["check"] == "store" and "backup --restore" in found["remedy"]
    assert store.home.store.read_bytes() == damaged


def test_archives_and_unfinished_upkeep(store, said):
    said(RULE)
    archive(store, plan_archive(store, EVERYTHING))
    mark_rebuild_pending(store.home)
    assert fixed() == ["upkeep"]
    (path,) = archive_files(store.home)
    path.write_bytes(path.read_bytes()[:-9])
    assert "is damaged" in failing()["archives"]
    path.unlink()
    assert "is missing" in failing()["archives"]


def test_a_bad_config_hides_no_other_finding(store):
    store.home.config_file.write_text("mode = 3")
    mark_rebuild_pending(store.home)
    assert [*failing()] == ["config", "upkeep"]


def test_every_agents_hooks_run_and_leave_nothing_behind(store, home):
    connect(*HOSTS)
    before = {*store.home.data.rglob("*")}
    findings = {found.check: found for found in examine(store.home)}
    assert [check for check, found in findings.items() if not found.ok] == ["codex approval"]
    for host in (HOSTS[name] for name, agent in AGENTS.items() if agent.has_hooks):
        assert "ran and reached" in findings[f"{host.name} hooks"].finding
    for host in HOSTS:
        assert findings[f"{host} MCP server"].ok
    added = {path.name for path in {*store.home.data.rglob("*")} - before}
    assert {name for name in added if not re.search(r"pyc|\.lock", name)} == set()
    assert events(store) == []


@pytest.mark.usefixtures("no_servers")
class TestConnections:
    def test_codex_approval(self, home):
        connect("codex")
        assert "skips 5 hooks" in failing()["codex approval"]
        with (home / ".codex/config.toml").open("a") as config:
            for event in [
                "session_start",
                "user_prompt_submit",
                "stop",
                "subagent_stop",
                "session_end",
            ]:
                name = f"{home}/.codex/hooks.json:{event}:0:0"
                config.write(f'\n[hooks.state."{name}"]\ntrusted_hash = "sha256:0"\n')
        assert failing() == {}

    @pytest.mark.parametrize("launcher", ["", "import memtui_is_gone"])
    def test_a_broken_launcher_is_rewritten(self, home, launcher):
        connect("claude")
        settings = (home / ".claude/settings.json").read_bytes()
        (Home.default().data / "hook/memtui_hook.py").write_text(launcher)
        assert fixed() == ["claude hooks"]
        assert (home / ".claude/settings.json").read_bytes() == settings

    def test_a_missing_install(self, home):
        connect("gemini")
        replace_in(home / ".gemini/settings.json", sys.executable, str(home / "gone/python"))
        found = failing()
        assert "missing install" in found["gemini hooks"]
        assert "missing install" in found["gemini MCP server"]

    def test_another_store(self, tmp_path, monkeypatch):
        connect("copilot")
        monkeypatch.setenv("MEMTUI_HOME", str(tmp_path / "other"))
        found = failing()
        assert "another store" in found["copilot hooks"]
        assert "another store" in found["copilot MCP server"]

    def test_hooks_that_are_missing_off_or_unreadable(self, home):
        connect("claude")
        settings = json.loads((path := home / ".claude/settings.json").read_text())
        del settings["hooks"]["Stop"]
        for text, words in [
            (json.dumps(settings), "no hook for Stop"),
            (json.dumps({**settings, "disableAllHooks": True}), "disableAllHooks"),
            ("{}", "gone"),
            ("{", "not valid JSON"),
        ]:
            path.write_text(text)
            (finding,) = failing().values()
            assert words in finding

    def test_only_our_own_commands_are_run(self, home, tmp_path):
        (project := tmp_path / "app").mkdir()
        connect("claude", project=project)
        (history := home / ".claude/projects/shop").mkdir(parents=True)
        Transcript(history).prompt("Said outside the connected project")
        assert failing() == {}
        ran, python = tmp_path / "ran", project / "python"
        python.write_text(f"#!/bin/sh\ntouch {shlex.quote(str(ran))}")
        python.chmod(0o755)
        ours = (path := project / ".claude/settings.local.json").read_text()
        for old, new in [(sys.executable, str(python)), ("claude start", f"claude start;{python}")]:
            path.write_text(ours.replace(old, new))
            assert "was not run" in failing()[f"claude hooks in {project}"]
        assert not ran.exists()

    def test_capture_gone_quiet(self, store, home):
        (folder := home / ".claude/projects/shop").mkdir(parents=True)
        os.utime(Transcript(folder).prompt("From before memtui").path, (0, time.time() - 60))
        connect("claude")
        Transcript(folder, days_ago=0).prompt("Only just said")
        Transcript(folder).reply("In the middle of a long turn")
        Transcript(folder, cwd="/home/dev/private").prompt("Excluded")
        store.home.config_file.write_text('exclude = ["/home/dev/private"]')
        pause(store, Pause(session=Transcript(folder).prompt("Paused").id))
        store.db.execute("UPDATE pauses SET began_at = 0")
        assert failing() == {}
        Transcript(folder).prompt(RULE)
        assert "1 transcript grew" in failing()["capture"]
        assert fixed() == ["capture"]
        assert events(store) == [("prompt", RULE)]


def waiting(store, log):
    name = f"{time.time_ns() - 600 * 10**9}-1.claude.stop"
    path = Path(spool.folder(str(store.home.data)), name)
    spool.write_private(str(path), payload(log))
    return path


def test_stuck_work_is_woken(store, logs):
    waiting(store, Transcript(logs).prompt(RULE))
    assert [*failing()] == fixed() == ["worker"]
    assert events(store) == [("prompt", RULE)]


def test_set_aside_work_is_tried_again(store, logs):
    entry = waiting(store, Transcript(logs).prompt(RULE))
    load_job(store.home, entry.name).set_aside(store.home, "The disk was away.")
    assert "The disk was away." in failing()["set-aside work"]
    assert fixed() == ["set-aside work"]
    assert events(store) == [("prompt", RULE)]


def test_work_that_made_no_sense_is_not_tried_again(store):
    (entry := waiting(store, None)).write_bytes(b"garbled")
    load_job(store.home, entry.name)
    (found,) = [found for found in repair(store.home) if not found.ok]
    assert "memtui ingest" in found.remedy
