"""What tests share: writing transcripts, running the command, and looking into a store."""

import io
import json
import os
import subprocess
import sys
import uuid
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from memtui import Memory
from memtui.core import clock
from memtui.core.model import Status
from memtui.core.store.facts import list_facts
from memtui.core.store.sessions import list_events, list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks.memory import local_caller
from memtui.tui.cli import main
from memtui.tui.cli.display import console

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
SHOP = "/home/dev/shop"
MEMTUI = [sys.executable, "-P", "-m", "memtui"]
API_KEY = "sk-ant-" + "api03-" + "Zq7xW2mK9vB4nR8tY1cD5fG3hJ6kL0pS" * 2


class Transcript:
    """A Claude Code session that is appended to its file as it goes."""

    def __init__(self, folder, cwd=SHOP, days_ago=1.0, session=None, **fields):
        self.id = session or str(uuid.uuid4())
        self.path = Path(folder, f"{self.id}.jsonl")
        self.at = clock.now() - days_ago * clock.DAY
        self.fields = {"sessionId": self.id, "cwd": str(cwd), "gitBranch": "main", **fields}
        self.records = []

    def record(self, type, **fields):
        self.at += 1
        record = {
            "type": type,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.records[-1].get("uuid") if self.records else None,
            "timestamp": datetime.fromtimestamp(self.at, UTC).isoformat(),
            **self.fields,
            **fields,
        }
        self.records.append(record)
        return record

    def write(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def add(self, type, **fields):
        return self.write(line(self.record(type, **fields)))

    def prompt(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def reply(self, text, **fields):
        return self.add(
            "assistant", message={"content": [{"type": "text", "text": text}]}, **fields
        )

    def call(self, name, **input):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": input}
        return self.add("assistant", message={"content": [block]})

    def result(self, text, failed=False, **fields):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": text}
        return self.prompt([{**block, "is_error": failed}], **fields)

    def run(self, command, output="", failed=False):
        return self.call("Bash", command=command).result(output, failed)

    def fork(self, **options):
        """A new file with the same records under another session id."""
        fork = Transcript(self.path.parent, **options)
        fork.at = self.at + 60
        for record in self.records:
            fork.records.append({**record, "sessionId": fork.id})
            fork.write(line(fork.records[-1]))
        return fork


def line(record):
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def memory_on(store, view=EVERYTHING):
    """The API on the test's own connection."""
    return Memory(store, local_caller(), view)


def events(store, session=None):
    """(kind, text) of one session's events, or of all main sessions', oldest first."""
    return [
        (event.kind, event.text)
        for found in list_sessions(store, EVERYTHING)[::-1]
        if session in (None, found.native_id)
        for event in list_events(store, found.id)
    ]


def facts(store):
    return list_facts(store, EVERYTHING, list(Status))


def statuses(store):
    return {fact.text: fact.status for fact in facts(store)}


def fact_about(store, word):
    (fact,) = [fact for fact in facts(store) if word in fact.text]
    return fact


def stored_bytes(store):
    return b"".join(path.read_bytes() for path in store.home.data.rglob("*") if path.is_file())


def memtui(*arguments, env=None, cwd=".", input="", code=0, process=False):
    """Runs a command. A process of its own is far slower, so ask for one only where it matters."""
    arguments = [*map(str, arguments)]
    with patch.dict(os.environ, env or {}), chdir(cwd):
        if process or arguments[:1] == ["hook"]:  # a hook ends the process that it runs in
            command = [*MEMTUI, *arguments]
            done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
        else:
            done = _run_here(arguments, input)
    assert done.returncode == code, done.stderr
    return done


def _run_here(arguments, input):
    given = input if isinstance(input, bytes) else input.encode()
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(b), "utf-8") for b in (given, b"", b""))
    console.cache_clear()  # it reads the environment only once
    with patch.multiple(sys, stdin=stdin, stdout=stdout, __stdout__=stdout, stderr=stderr):
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
    stdout.seek(0)
    stderr.seek(0)
    return subprocess.CompletedProcess(arguments, code, stdout.read(), stderr.read())


def memtui_json(*arguments, **options):
    return json.loads(memtui(*arguments, "--json", **options).stdout)


def git(folder, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    command = ["git", *identity, "-c", "protocol.file.allow=always", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
