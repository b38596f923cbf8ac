"""Writing a person's file: its bytes, links and modes, failures, secrets, and undo."""

import os
import subprocess
import sys

import pytest

import memtui
from memtui.core.errors import UndoBlockedError
from support import stored_bytes

WRONG = "- Use Celery for background jobs\n"
RULES = f"# Rules\n\n- Don’t push a naïve façade to main\n{WRONG}- Lint every file\n"
MENDED = RULES.replace(WRONG, "")
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
posix = pytest.mark.skipif(os.name != "posix", reason="links, modes and owners")


@pytest.fixture
def path(project):
    path = project.file(RULES)
    project.reject("Celery for background jobs")
    return path


@pytest.fixture
def second(project, path):
    return project.file(RULES, "CLAUDE.md")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("main\n", "main\r\n").encode().rstrip(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"\ufeff{text}".encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_every_other_byte_stays(project, saved):
    path = project.file(saved(RULES))
    project.replace("Celery for background jobs", "Use RQ for background jobs at the café")
    project.fix()
    assert path.read_bytes() == saved(
        RULES.replace("Celery", "RQ").replace("jobs", "jobs at the café")
    )
    project.memory.undo()
    assert path.read_bytes() == saved(RULES)


def test_words_that_the_encoding_lacks_are_not_written(project):
    path = project.file(RULES.encode("cp1252"))
    project.replace("Celery for background jobs", "Use RQ → Redis for background jobs")
    project.fix()
    assert path.read_bytes() == MENDED.encode("cp1252")


@posix
def test_the_mode_the_owner_and_hard_links_stay(project, path, tmp_path):
    path.chmod(0o664)
    if os.getuid() == 0:
        os.chown(path, 1234, 1235)
    before = path.stat()
    project.fix()
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    project.memory.undo()
    os.link(path, twin := project.folder / "CLAUDE.md")
    assert project.fix().summary.startswith("Mended 1 line")
    assert twin.read_text() == MENDED and twin.samefile(path) and project.listed() == []
    project.memory.undo()
    assert twin.read_text() == RULES and twin.samefile(path)


@posix
def test_a_link_within_the_repository_stays_a_link(project, path):
    (link := project.folder / "CLAUDE.md").symlink_to("AGENTS.md")
    assert len(project.listed()) == 1 and project.plan().outside == []
    project.fix()
    assert link.is_symlink() and link.read_text() == MENDED


@posix
@pytest.mark.parametrize("name", ["AGENTS.md", ".claude/rules/team.md"])
@pytest.mark.parametrize("is_imported", [False, True])
def test_a_link_out_of_the_repository_is_named_and_needs_leave(
    project, tmp_path, name, is_imported
):
    link, target = project.folder / name, tmp_path / "elsewhere.md"
    link.parent.mkdir(parents=True, exist_ok=True)
    if is_imported:
        target.write_text(RULES)
        project.memory.transfer.import_path(target)
    else:
        project.file(RULES, name).rename(target)
    link.symlink_to(target)
    project.reject("Celery for background jobs")
    plan = project.plan()
    assert plan.outside == [str(target)] and f"+++ {target}\n" in plan.diff
    with pytest.raises(memtui.RefusedError, match="out of the repository"):
        project.drift.apply(plan)
    assert target.read_text() == RULES
    project.drift.apply(plan, through_links=True)
    assert link.is_symlink() and target.read_text() == MENDED and project.listed() == []


@posix
def test_a_global_file_that_is_linked_into_dotfiles_is_named_and_mended(project, home):
    (target := home / "dotfiles" / "claude.md").parent.mkdir()
    target.write_text(RULES)
    (link := home / ".claude" / "CLAUDE.md").parent.mkdir()
    link.symlink_to(target)
    project.memory.files.follow()
    project.reject("Celery for background jobs")
    (edit,) = project.plan().edits
    assert edit.note == f"{link} is a link to {target}." and not edit.outside
    project.fix()
    assert link.is_symlink() and target.read_text() == MENDED


def test_a_read_only_file_is_refused_and_the_others_are_mended(project, path, second):
    path.chmod(0o444)
    done = project.fix()
    assert done.problems == [f"{path} is read-only, so it was left alone."]
    assert (path.read_text(), second.read_text()) == (RULES, MENDED)
    with pytest.raises(memtui.RefusedError, match="read-only"):
        project.fix()


def test_a_file_that_changed_after_the_diff_is_refused_and_takes_no_step_of_undo(project, path):
    plan = project.plan()
    path.write_text(later := f"{RULES}- Keep modules small\n")
    with pytest.raises(memtui.RefusedError, match="has changed since the diff"):
        project.drift.apply(plan)
    assert path.read_text() == later and project.memory.undo().summary.startswith("rejected")


def test_a_line_that_holds_again_by_then_is_not_mended(project, path):
    plan = project.plan()
    project.memory.undo()
    with pytest.raises(memtui.RefusedError, match="just changed"):
        project.drift.apply(plan)
    assert path.read_text() == RULES


def test_one_failure_loses_nothing_and_undo_takes_back_the_rest(project, path, second):
    plan = project.plan()
    path.write_text(later := f"{RULES}- Keep modules small\n")
    done = project.drift.apply(plan)
    assert done.files == [str(second)] and str(path) in done.problems[0]
    assert project.memory.undo().summary == "the edit of CLAUDE.md"
    assert (path.read_text(), second.read_text()) == (later, RULES)


def test_undo_restores_all_files_or_none(project, path, second):
    project.fix()
    second.write_text(later := f"{MENDED}- Keep modules small\n")
    with pytest.raises(UndoBlockedError, match=r"CLAUDE\.md has changed since"):
        project.memory.undo()
    assert (path.read_text(), second.read_text()) == (MENDED, later)
    second.unlink()
    with pytest.raises(UndoBlockedError, match=r"CLAUDE\.md is not there"):
        project.memory.undo()
    second.write_text(RULES)  # as git would put it back
    project.memory.undo()
    assert (path.read_text(), second.read_text()) == (RULES, RULES)


def test_the_store_gets_no_copy_of_the_file_and_no_secret(project, store):
    text = f"<!-- unrelated remark -->\n- The bot's token is {SECRET} for now\n{WRONG}"
    path = project.file(text)
    project.reject("Celery for background jobs")
    assert SECRET not in project.plan().diff and project.plan().edits[0].can_be_undone
    project.fix()
    assert SECRET.encode() not in stored_bytes(store) and b"unrelated" not in stored_bytes(store)
    project.memory.undo()
    assert path.read_text() == text


@pytest.mark.parametrize(
    "line",
    [
        f"- Log in with {SECRET} to deploy\n",
        "- Log in <private>as hunter2hunter2</private> to deploy\n",
    ],
)
def test_a_line_with_a_secret_goes_for_good(project, store, line):
    path, second = project.file(line + MENDED), project.file(RULES, "CLAUDE.md")
    project.reject("to deploy", "Celery for background jobs")
    edit = project.plan().edits[0]
    assert not edit.can_be_undone and "secret" in edit.note
    project.fix()
    assert SECRET.encode() not in stored_bytes(store) and b"hunter2" not in stored_bytes(store)
    assert "except in 1 file" in project.memory.undo().summary
    assert (path.read_text(), second.read_text()) == (MENDED, RULES)


@pytest.mark.parametrize("by", ["fact", "text"])
def test_forget_reaches_what_undo_had_kept(project, store, path, by):
    project.fix()
    upkeep, what = project.memory.maintenance, {"fact": project.fact("Celery"), "text": "celery"}
    upkeep.forget(upkeep.plan_forget(**{by: what[by]}))
    assert b"celery" not in stored_bytes(store).lower()
    project.memory.skip_undo()
    with pytest.raises(UndoBlockedError, match="forgotten"):
        project.memory.undo()
    assert path.read_text() == MENDED


KILLED = """import os, sys, memtui
replace, left = os.replace, int(sys.argv[2])
def dying(*paths):
    global left
    if not left:
        os._exit(9)
    replace(*paths)
    left -= 1
    if not left:
        os._exit(9)
with memtui.open(sys.argv[1]) as memory:
    plan = memory.drift.plan(memory.drift.list())
    os.replace = dying
    memory.drift.apply(plan) if plan.edits else memory.undo()"""


@pytest.mark.parametrize("written", [0, 1, 2])
def test_after_a_kill_undo_restores_what_was_written(project, path, second, written):
    done = subprocess.run([sys.executable, "-Pc", KILLED, project.folder, str(written)])
    assert done.returncode == 9 and len(project.listed()) == 2 - written
    assert "mended" not in [entry.action for entry in project.memory.ledger.list()]
    project.memory.undo()
    assert (path.read_text(), second.read_text(), len(project.listed())) == (RULES, RULES, 2)


def test_an_undo_that_was_killed_carries_on(project, path, second):
    project.fix()
    assert subprocess.run([sys.executable, "-Pc", KILLED, project.folder, "1"]).returncode == 9
    assert (path.read_text(), second.read_text()) == (RULES, MENDED)
    project.memory.undo()
    assert second.read_text() == RULES
