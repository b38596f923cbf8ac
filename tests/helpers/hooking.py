"""Firing the hook as an agent does: the installed command, in a process of its own."""

import json
import os
import subprocess
import time

from memtui.hooks import spool
from memtui.hooks.launcher import hook_command, write_launcher
from memtui.hooks.spool import take_lock
from support import SHOP


class Hooks:
    def __init__(self, home):
        self.home, self.data = home, str(home.data)
        write_launcher(home)

    def start(self, event, host="claude", env=None):
        return subprocess.Popen(
            hook_command(self.home, host, event),
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def raw(self, event, data, host="claude", env=None):
        """Reads to the end of both pipes, as agents do, and insists on a silent exit 0."""
        hook = self.start(event, host, env)
        printed, complaint = hook.communicate(data, timeout=30)
        assert (hook.returncode, complaint) == (0, b"")
        return printed.decode()

    def fire(self, event, log=None, host="claude", env=None, **fields):
        return self.raw(event, payload(log, **fields), host, env)

    def told(self, event, log=None, **options):
        printed = self.fire(event, log, **options)
        answer = json.loads(printed) if printed else {}
        return answer.get("hookSpecificOutput", answer).get("additionalContext", "")

    def wait_for_worker(self, empty_spool=True):
        def idle():
            if (lock := take_lock(self.data)) is not None:
                os.close(lock)
            return lock is not None

        if empty_spool:
            wait_until(lambda: not spool.entries(self.data))
        wait_until(idle)


def payload(log=None, **fields):
    about = {"session_id": "session-1", "cwd": SHOP}
    if log:
        about = {"session_id": log.id, "cwd": log.fields["cwd"], "transcript_path": str(log.path)}
    return json.dumps({**about, **fields}).encode()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
