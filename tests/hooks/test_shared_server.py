"""Codex runs the hooks of all its terminals from one server, with the first one's variables."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from hooking import payload
from memtui.hooks.launcher import hook_command
from support import Transcript, events

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
OFF = {"MEMTUI_SYNC": "false"}
SERVER = """import json, subprocess, sys
subprocess.run(json.loads(sys.argv[1]), input=sys.argv[2].encode(), check=True)
"""


@contextmanager
def terminal(folder, variables):
    ours, theirs = os.openpty()
    options = {"executable": shutil.which("sh"), "cwd": folder, "stdin": theirs}
    client = subprocess.Popen(["codex", "-c", "read _"], env={**os.environ, **variables}, **options)
    try:
        yield
    finally:
        os.write(ours, b"\n")
        client.wait()
        os.close(ours)
        os.close(theirs)


def serve(hooks, event, log, variables):
    (program := hooks.home.data.parent / "codex").write_text(SERVER)
    hook = [json.dumps(hook_command(hooks.home, "codex", event)), payload(log).decode()]
    command = [sys.executable, program, *hook, "--managed-daemon"]
    subprocess.run(command, env={**os.environ, **variables}, check=True)
    hooks.wait_for_worker()


def test_a_terminals_own_setting_holds_to_the_end_of_its_turn(store, hooks, logs):
    log = Transcript(logs, cwd=logs, days_ago=0)
    with terminal(logs, OFF):
        serve(hooks, "prompt", log.prompt("layoffs"), {})
    log.at += 60
    serve(hooks, "stop", log.reply("Noted."), {})
    assert events(store) == []


@pytest.mark.parametrize("inherited", [OFF, {"CLAUDECODE": "1"}])
def test_what_the_server_inherited_does_not_bind_a_later_terminal(store, hooks, home, inherited):
    (history := home / ".codex" / "sessions").mkdir(parents=True)
    with terminal(home, {}), terminal(history, OFF):
        serve(hooks, "prompt", Transcript(history, cwd=home).prompt("lunch"), inherited)
    assert events(store) == [("prompt", "lunch")]
