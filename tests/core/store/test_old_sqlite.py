"""memtui runs on an old SQLite, and says so in one line where that is too old."""

import json
import re

import pytest
from release.surface import mcp_client

from hooking import payload
from memtui.core.paths import Home
from memtui.core.store import database
from support import ROOT, Transcript, memtui

NEWER_SQL = re.compile(
    r"\b(?:RETURNING|MATERIALIZED|DROP COLUMN|(?:RIGHT|FULL)(?: OUTER)? JOIN|DISTINCT FROM)\b"
    r"|ON CONFLICT\s+DO UPDATE"
    r"|\b(?:unixepoch|octet_length|concat_ws|string_agg|jsonb\w*)\(|\) STRICT\b| ->> "
    r"|\bpragma_table_list\b"
)
LINE = "memtui needs SQLite 3.34 or later, and this Python has 3.26.0."


@pytest.fixture
def too_old(tmp_path):
    """Variables under which Python reports an old library."""
    (folder := tmp_path / "site").mkdir()
    (folder / "sitecustomize.py").write_text(
        "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.26.0', (3, 26, 0)"
    )
    return {"PYTHONPATH": str(folder)}


def test_no_sql_needs_more_than_the_least_version():
    sources = [
        path
        for pattern in ("core/**/*.py", "core/**/*.sql", "hooks/**/*.py", "tui/**/*.py")
        for path in ROOT.glob(pattern)
    ]
    found = {path.name: NEWER_SQL.findall(path.read_text(encoding="utf-8")) for path in sources}
    assert {name: words for name, words in found.items() if words} == {}


@pytest.mark.parametrize("command", ["", "status", "remember Go", "backup --restore . --yes"])
def test_a_command_names_the_least_version(too_old, command):
    memtui("backup", ".")
    before = Home.default().store.read_bytes()
    (line,) = memtui(*command.split(), env=too_old, code=1, process=True).stderr.splitlines()
    assert LINE in line
    assert Home.default().store.read_bytes() == before


def test_doctor_checks_it_even_before_there_is_a_store(too_old):
    report = json.loads(memtui("doctor", "--json", env=too_old, code=1, process=True).stdout)
    assert [(f["check"], f["finding"]) for f in report if not f["ok"]] == [("SQLite", LINE)]


def test_a_hook_stays_silent(too_old, hooks, logs):
    memtui("remember", "We use Go")
    said = payload(Transcript(logs).prompt("Hello"), source="startup").decode()
    done = memtui("hook", "claude", "start", input=said, env=too_old)
    assert (done.stdout, done.stderr) == ("", "")


async def test_an_mcp_tool_names_it(too_old):
    async with mcp_client(**too_old) as client:
        result = await client.call_tool("memory_recall", {"query": "Go"})
    assert result.is_error and LINE in result.content[0].text


def test_a_missing_feature_is_named(monkeypatch):
    monkeypatch.setitem(database.FEATURES, "FTS9", "CREATE VIRTUAL TABLE nine USING fts9(x)")
    with pytest.raises(database.StoreError, match="needs SQLite with FTS9, and this Python has"):
        database.require_sqlite.__wrapped__()
