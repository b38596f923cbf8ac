"""Every module on the hook's path is paid for at each turn, so none may join it unnoticed."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from hooking import payload
from memtui.hooks.launcher import hook_command
from memtui.hooks.spool import take_lock
from other_stores import bring, write
from support import repository

# The libraries that a hook may import. Whatever these import in turn is allowed too.
AT_EVERY_HOOK = ("gc", "os", "sys", "time", "select", "msvcrt" if os.name == "nt" else "fcntl")
TO_ANSWER = (*AT_EVERY_HOOK, "_json", "sqlite3")
LIBRARIES = {
    "stop": AT_EVERY_HOOK,
    "start": (*TO_ANSWER, "math", "functools"),
    "prompt": (*TO_ANSWER, "math", "re", "unicodedata"),
}
MOST_OF_OUR_MODULES = {"stop": 7, "start": 20, "prompt": 26}


def imported_by(command, stdin=b""):
    python, *arguments = command
    done = subprocess.run([python, "-v", *arguments], input=stdin, capture_output=True, check=True)
    return {*re.findall(r"^import '([\w.]+)'", done.stderr.decode(), re.MULTILINE)}, done.stdout


@pytest.mark.parametrize("event", LIBRARIES)
def test_a_hook_imports_only_what_it_needs(hooks, said, event):
    said("We use PostgreSQL for the orders database.")
    sent = payload(prompt="Which database holds the orders? PostgreSQL?")
    command = hook_command(hooks.home, "claude", event)
    lock = take_lock(hooks.data)  # so that no worker starts
    modules, answer = imported_by(command, sent)
    os.close(lock)
    assert (b"PostgreSQL" in answer) == (event != "stop")

    ours = {name for name in modules if name.startswith("memtui.")}
    assert "memtui.hooks.entry" in ours and len(ours) <= MOST_OF_OUR_MODULES[event]
    code = f"import {', '.join(LIBRARIES[event])}"
    allowed, _ = imported_by([command[0], "-I", "-S", "-c", code])
    assert modules - ours <= allowed


def test_telling_what_an_agent_loads_takes_no_further_library(hooks, store, home, tmp_path):
    app = repository(tmp_path / "app")
    bring(store, write(app / "AGENTS.md", "- Lint on save"))
    bring(store, write(app / ".cursorrules", "- Tag each release"))
    write(home / ".claude/settings.json", '{"hooks": {}}')
    command, lock = hook_command(hooks.home, "claude", "start"), take_lock(hooks.data)
    modules, answer = imported_by(command, payload(cwd=str(app)))
    os.close(lock)
    assert b"Tag each release" in answer and b"Lint on save" not in answer
    allowed, _ = imported_by(
        [command[0], "-I", "-S", "-c", f"import {','.join(LIBRARIES['start'])}"]
    )
    assert {name for name in modules if not name.startswith("memtui.")} <= allowed


@pytest.mark.skipif(os.name != "posix", reason="on Windows the hook reads to the end")
def test_a_late_payload_is_taken_from_a_pipe_that_stays_open(hooks):
    python, *arguments = hook_command(hooks.home, "claude", "stop")
    lock, (reading, writing) = take_lock(hooks.data), os.pipe()
    with subprocess.Popen(
        [python, "-v", *arguments], stdin=reading, stderr=subprocess.PIPE
    ) as hook:
        assert any(line.startswith(b"import 'select'") for line in hook.stderr)  # it is waiting
        os.write(writing, sent := payload())
        hook.communicate()
    assert [entry.read_bytes() for entry in Path(hooks.data, "spool").iterdir()] == [sent]
    assert os.get_blocking(reading)
    for descriptor in (lock, reading, writing):
        os.close(descriptor)
