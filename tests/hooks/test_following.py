"""The worker follows the calling project's files after a turn."""

import subprocess
import sys

import pytest

from following import RULES, Followed, fact_about
from hooking import payload
from memtui.hooks import spool
from other_stores import claude_notes, write
from support import Transcript, stored_bytes

WORKER = """
import sys
from memtui.hooks import worker
sys.addaudithook(lambda event, details: event == "open" and print(details[0]))
worker.main(*sys.argv[1:])
"""


@pytest.fixture
def app(store, tmp_path):
    app = Followed(store, tmp_path / "shop")
    write(app.file, RULES)
    return app


def turn(hooks, session, **options):
    hooks.fire("stop", session.prompt("Carry on").reply("Done."), **options)
    hooks.wait_for_worker()


def test_a_rule_that_an_agent_adds_is_listed_with_its_session(app, store, hooks, logs, tmp_path):
    other = Followed(store, tmp_path / "blog")
    other.save("- Posts are written in Markdown\n")
    write(other.file, "- Posts are written in AsciiDoc\n")
    turn(hooks, session := Transcript(logs, cwd=app.root, days_ago=0))
    assert len(app.states()) == 5 and "Posts are written in AsciiDoc" in app.states()
    path = write(app.root / "legacy/AGENTS.md", text := "- Never write new tests\n")
    turn(hooks, session.call("Write", file_path=str(path), content=text).result("Created"))
    assert app.memory.facts.receipts(fact_about(store, "new tests"))[0].session == session.id


def test_a_turn_that_changes_no_file_loads_no_parser(app, hooks, logs):
    turn(hooks, session := Transcript(logs, cwd=app.root, days_ago=0))
    spool.add(hooks.data, "claude", "stop", payload(session.reply("Nothing more.")))
    command = [sys.executable, "-c", WORKER, hooks.data, hooks.home.settings]
    opened = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "follow" in opened and "markdown_it" not in opened and "AGENTS.md" not in opened


def test_the_notes_of_a_session_that_is_not_captured_stay_out(app, store, hooks, logs):
    note = write(claude_notes(app.root) / "MEMORY.md", "- Deploys go through Fly\n")
    app.follow()
    write(note, note.read_text() + "- Zorblax is our client\n")
    turn(hooks, Transcript(logs, cwd=app.root, days_ago=0), env={"MEMTUI_SYNC": "0"})
    app.follow()
    app.save(note.read_text() + "- Logs go to Loki\n", note)
    assert "Logs go to Loki" in app.states() and b"Zorblax" not in stored_bytes(store)


def test_a_session_can_turn_following_off(app, hooks, logs):
    turn(hooks, Transcript(logs, cwd=app.root, days_ago=0), env={"MEMTUI_FOLLOW": "0"})
    assert not app.states()
