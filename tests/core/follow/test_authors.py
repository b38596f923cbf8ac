"""The session in which an agent wrote a line is its receipt, and no other is."""

import pytest

from following import RULES, fact_about, facts
from memtui.core.capture.ingest import ingest
from memtui.core.follow.authors import _sides
from memtui.core.model import Authority
from other_stores import claude_notes, write
from support import Transcript

TAG, SIGN = "- Tag each release\n", "- Sign each tag\n"


@pytest.fixture
def session(empty, logs):
    return Transcript(logs, cwd=empty.root, days_ago=0).prompt("Carry on")


def edit(session, path, old, new):
    """Makes an edit as Claude Code does."""
    write(path, path.read_text().replace(old, new))
    session.call("Edit", file_path=str(path), old_string=old, new_string=new).result("Updated.")


def credited(app, session):
    ingest(app.store, [session.path])
    app.follow()
    receipts = {fact.text: app.memory.facts.receipts(fact) for fact in facts(app.store)}
    return {text for text, said in receipts.items() if session.id in {r.session for r in said}}


@pytest.mark.parametrize("file_comes_first", [False, True])
def test_an_edit_is_the_receipt_of_the_line_that_it_added(app, store, session, file_comes_first):
    edit(session, app.file, TAG, TAG + SIGN)
    if file_comes_first:
        app.follow()
    assert credited(app, session) == {"Sign each tag"}
    fact = fact_about(store, "Sign")
    (receipt,) = app.memory.facts.receipts(fact)
    assert store.value("SELECT kind FROM events WHERE id = ?", (receipt.event_id,)) == "edit"
    assert (fact.state, fact.authority, receipt.agent) == ("listed", Authority.REPOSITORY, "claude")


def test_edits_in_a_row_and_edits_of_one_word_count(app, session):
    edit(session, app.file, TAG, TAG + SIGN)
    edit(session, app.file, "Celery", "RQ")
    assert credited(app, session) == {"Sign each tag", "Background jobs use RQ"}


def test_a_first_look_and_a_pull_are_not_the_sessions_work(empty, session):
    write(empty.file, RULES)
    session.run("git pull")
    write(empty.file, RULES + "- Logs go to Loki\n")
    edit(session, empty.file, TAG, TAG + SIGN)
    session.run("grep 'Logs go to Loki' AGENTS.md > /tmp/found")
    session.run("git add AGENTS.md && git commit -m 'Prices are stored in cents'")
    assert credited(empty, session) == {"Sign each tag"}


def test_writing_a_file_again_is_no_receipt_for_what_it_held(empty, session):
    session.call("Read", file_path=str(empty.file))
    session.result("".join(f"{n:6}\t{line}\n" for n, line in enumerate(RULES.split("\n"), 1)))
    write(empty.file, RULES + SIGN)
    session.call("Write", file_path=str(empty.file), content=RULES + SIGN).result("Updated.")
    assert credited(empty, session) == {"Sign each tag"}


def test_an_edit_that_failed_is_no_receipt(app, session):
    session.call("Edit", file_path=str(app.file), old_string="x", new_string=SIGN)
    session.result("Not found", failed=True)
    edit(session, app.file, "# Shop", "# The shop")
    write(app.file, app.file.read_text() + SIGN)
    assert credited(app, session) == set()


@pytest.mark.parametrize(
    "command",
    [
        "echo '- Sign each tag' >> AGENTS.md",
        "cat <<'EOF' | tee -a ./CLAUDE.md\n- Sign each tag\nEOF",
        r"printf '\n- Sign each tag\n' >>AGENTS.md",
        "sed -i '/Tag each release/a - Sign each tag' AGENTS.md",
    ],
)
def test_a_shell_command_counts(empty, session, command):
    (empty.root / "CLAUDE.md").symlink_to("AGENTS.md")
    write(empty.file, RULES + SIGN)
    assert credited(empty, session.run(command)) == {"Sign each tag"}


def test_a_note_keeps_an_agents_authority(empty, store, session):
    note = write(claude_notes(empty.root) / "MEMORY.md", SIGN)
    session.call("Write", file_path=str(note), content=SIGN).result("File created successfully")
    assert credited(empty, session) == {"Sign each tag"}
    assert fact_about(store, "Sign").authority is Authority.AGENT


def test_a_line_from_a_worktree_is_credited_when_it_arrives(app, logs, tmp_path):
    app.git("worktree", "add", "-b", "other", tree := tmp_path / "tree")
    session = Transcript(logs, cwd=tree, days_ago=0).prompt("Carry on")
    edit(session, tree / "AGENTS.md", TAG, TAG + SIGN)
    assert credited(app, session) == set()
    app.git("-C", tree, "commit", "-am", "Sign")
    app.git("merge", "other")
    assert credited(app, session) == {"Sign each tag"}


def test_distilling_again_leaves_a_credited_line_alone(heeded, session):
    edit(session, heeded.file, TAG, TAG + SIGN)
    assert credited(heeded, session) == {"Sign each tag"}
    heeded.memory.capture.redistill(heeded.memory.capture.plan_redistill())
    assert "Sign each tag" in heeded.told()


@pytest.mark.parametrize(
    "arguments",
    [
        {"edits": [{"old_string": "old", "new_string": "old\nnew"}]},
        {"oldString": "old", "newString": "old\nnew"},
        {"old_str": "old", "new_str": "old\nnew"},
        {"input": "*** Update File: b.md\n+other\n*** Update File: a.md\n@@\n old\n+new\n*** End"},
        {"b.md": {"content": "other"}, "a.md": {"unified_diff": "@@ -1 +1,2 @@\n old\n+new\n"}},
    ],
)
def test_each_agents_way_to_edit_is_understood(arguments):
    assert _sides(arguments, "a.md") == ("old\nnew", "old", False)
