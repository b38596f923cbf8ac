"""`drift` and `write`, as a person or a script runs them."""

import json
import os
from functools import partial
from unittest.mock import patch

import pytest

from support import memtui, memtui_json, repository

WRONG = "Use Celery for background jobs"
RULES = f"- {WRONG}\n- Lint every file\n"
posix = pytest.mark.skipif(os.name != "posix", reason="links")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "shop").resolve())
    (folder / "AGENTS.md").write_text(RULES)
    memtui("ingest")
    return folder / "AGENTS.md"


def id_of(words):
    return next(f["id"] for f in memtui_json("facts", "--status", "any") if words in f["text"])


def answering(answer, *arguments):
    """Runs a command as if on a terminal. Returns the question that it asked."""
    with (
        patch("memtui.tui.cli.prompts.on_terminal", return_value=True),
        patch("builtins.input", return_value=answer) as asked,
    ):
        memtui(*arguments)
    return asked.call_args.args[0]


def test_a_rejected_line_is_mentioned_listed_mended_and_restored(path):
    assert memtui_json("drift") == [] and "No overruled lines" in memtui("drift", "--fix").stdout
    assert "Still in AGENTS.md: 1 overruled line" in memtui("reject", fact := id_of(WRONG)).stdout
    (line,) = memtui_json("drift")
    assert [line[name] for name in ("file", "line", "text", "fact")] == [str(path), 1, WRONG, fact]
    assert f"{path}:1" in memtui("drift").stdout and memtui_json("drift", id_of("Lint")) == []
    assert f"\n-- {WRONG}\n" in memtui("drift", "--fix", "--dry-run").stdout
    assert answering("n", "drift", "--fix") == "Write it? [Y/n] " and path.read_text() == RULES
    assert "Mended 1 line in AGENTS.md" in memtui("drift", "--fix").stdout
    assert path.read_text() == "- Lint every file\n" and memtui_json("drift") == []
    assert "the edit of AGENTS.md" in memtui("undo").stdout and path.read_text() == RULES


def test_settling_a_conflict_mentions_the_line_that_lost(path):
    kept = memtui_json("remember", "Use RQ for background jobs")["id"]
    (conflict,) = memtui_json("conflicts")
    assert "drift --fix" in memtui("resolve", conflict["id"], "--keep", kept).stdout
    done = memtui_json("drift", "--fix", "--file", "AGENTS.md")
    assert done["applied"] and "+- Use RQ" in done["edits"][0]["diff"] and "RQ" in path.read_text()


def test_a_file_that_is_left_alone_is_an_error_also_in_json(path):
    memtui("reject", id_of(WRONG))
    path.chmod(0o444)
    done = memtui("drift", "--fix", "--json", code=1)
    assert "read-only" in done.stderr and not json.loads(done.stdout)["applied"]


def test_what_cannot_be_undone_needs_a_yes(path):
    path.write_text(f"{RULES}- Log in with ghp_{'a1B2c3D4e5' * 3}f6G7h8 to deploy\n")
    memtui("ingest")
    memtui("reject", id_of("to deploy"))
    refusal = memtui("drift", "--fix", code=1)
    assert "--yes" in refusal.stderr and "secret" in refusal.stdout and "a1B2" not in refusal.stdout
    assert "undo` takes" not in memtui("drift", "--fix", "--yes").stdout
    assert path.read_text() == RULES


@posix
def test_yes_alone_does_not_write_through_a_link_out_of_the_repository(path, tmp_path):
    memtui("reject", id_of(WRONG))
    path.symlink_to(target := path.rename(tmp_path / "team.md"))
    done = memtui("drift", "--fix", "--yes", code=1)
    assert str(target) in done.stdout and "--follow-links" in done.stderr
    assert f"{target}? [y/N]" in answering("", "drift", "--fix") and target.read_text() == RULES
    memtui("drift", "--fix", "--follow-links")
    assert path.is_symlink() and WRONG not in target.read_text()


def test_an_agent_sees_the_diff_and_writes_nothing(path):
    memtui("reject", id_of(WRONG))
    inside = partial(memtui, env={"CLAUDECODE": "1"})
    assert WRONG in inside("drift").stdout and WRONG in inside("drift", "--fix", "--dry-run").stdout
    assert "Only the person" in inside("drift", "--fix", "--yes", code=1).stderr
    assert path.read_text() == RULES


def test_an_agent_is_shown_no_line_that_was_only_listed_unless_it_loads_it(path):
    memtui("reject", id_of(WRONG))
    inside = partial(memtui, env={"GEMINI_CLI": "1"})
    assert WRONG not in inside("drift").stdout + inside("drift", "--fix", "--dry-run").stdout


def test_write_adds_a_fact_once(path):
    fact = memtui_json("remember", "Never force-push to main")["id"]
    assert "+- Never force-push" in memtui("write", fact, "--dry-run").stdout
    assert "Added to AGENTS.md" in memtui("write", fact).stdout
    assert path.read_text() == f"{RULES}- Never force-push to main\n"
    assert "already says that" in memtui("write", fact, "--to", "AGENTS.md", code=1).stderr
    memtui("undo")
    assert path.read_text() == RULES
