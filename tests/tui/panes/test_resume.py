"""Resuming a session, with a small script standing in for the agent."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pyperclip
import pytest

from driving import running
from memtui.core.errors import RefusedError
from memtui.core.store.sessions import get_session
from memtui.hooks.agents.resume import resumption
from support import memtui

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
SCRIPT = """#!{python}
import json, os, sys
json.dump([os.getcwd(), *sys.argv[1:]], open({note!r}, "w"))
sys.exit(int(os.environ.get("CODE", 0)))
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Puts the stand-in alone on PATH, and tells where and how it last ran."""
    program, note = tmp_path / "bin" / "claude", tmp_path / "started.json"
    program.parent.mkdir()
    program.write_text(SCRIPT.format(python=sys.executable, note=str(note)))
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return lambda: json.loads(note.read_text()) if note.exists() else None


@pytest.fixture
def folder(tmp_path):
    made = tmp_path.resolve() / "it's $HOME; a \\ [b]folder"
    made.mkdir()
    return made


def test_the_agent_runs_in_the_sessions_folder(said, folder, started):
    log = said("hello", cwd=folder)
    line = memtui("resume", log.id[:8], "--print").stdout
    assert started() is None
    subprocess.run(["/bin/sh", "-c", line], check=True)
    assert started() == [str(folder), "--resume", log.id]
    assert "ended with code 3" in memtui("resume", log.id, env={"CODE": "3"}, code=1).stderr


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ("host = 'codex'", "codex resume abc"),
        ("host = 'gemini'", "gemini --resume abc"),
        ("host = 'copilot'", "copilot --resume=abc"),
        ("host = 'opencode'", "opencode -s abc"),
        ("host = 'cursor'", "knows no command"),
        ("native_id = '--help'", "isn't safe"),
        ("native_id = 'a & b'", "isn't safe"),
        ("folder = '-P'", "folder is gone"),
        ("folder = folder || '/gone'", "folder is gone"),
        ("folder = ''", "names no folder"),
    ],
)
def test_each_agents_command_and_each_refusal(store, said, folder, change, outcome):
    said("hello", cwd=folder, session="abc")
    store.db.execute(f"UPDATE sessions SET {change}")
    try:
        told = resumption(store, get_session(store, 1)).line
    except RefusedError as error:
        told = str(error)
    assert outcome in told


async def test_resuming_from_the_timeline(store, said, folder, started, monkeypatch):
    log, copied = said("hello", cwd=folder), []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    async with running(store) as app:
        await app.press("o")
        assert "c copies the command" in app.toast and started() is None
        monkeypatch.setattr(app.app, "suspend", nullcontext)  # a test has no terminal to lend
        await app.press("o", "c")
        assert "Back from Claude Code." in app.toasts
        assert started() == [str(folder), "--resume", log.id]
        assert copied[0].endswith(f"&& claude --resume {log.id}")
        monkeypatch.setenv("PATH", str(folder))
        await app.press("o")
        assert "`claude` is not on PATH" in app.toast
        log.path.unlink()
        await app.press("o")
        assert "transcript of this session is gone" in app.toast


async def test_the_demo_starts_no_agent(store, said, folder, started, monkeypatch):
    said("hello", cwd=folder)
    async with running(store, is_demo=True) as app:
        monkeypatch.setattr(app.app, "suspend", nullcontext)
        await app.press("o")
        assert "made up" in app.toast and started() is None
