"""Another branch, a detached head, a rebase or a missing checkout retires nothing."""

import shutil
import subprocess

import pytest

from following import RULES, fact_about
from memtui.core.follow.run import follow
from memtui.core.store.projects import ensure_project
from other_stores import write
from support import git

CELERY, RQ = "Background jobs use Celery", "Background jobs use RQ"


@pytest.mark.parametrize("leave", [("checkout", "-b", "other"), ("checkout", "--detach")])
def test_a_file_that_another_branch_lacks_keeps_its_lines(heeded, leave):
    before = heeded.states()
    heeded.git(*leave)
    heeded.file.unlink()
    heeded.commit()
    assert heeded.follow().retired == 0 and heeded.states() == before
    heeded.git("checkout", "main")
    heeded.follow()
    assert heeded.states() == before and heeded.memory.files.list()[0].lines == 4


def test_a_file_deleted_on_its_own_branch_retires_its_lines(heeded):
    heeded.git("branch", "old")
    heeded.git("rm", "AGENTS.md")
    assert heeded.follow().retired == 4 and not heeded.states()


def test_another_branchs_version_waits_for_its_merge(heeded):
    heeded.git("checkout", "-b", "other")
    heeded.change("Celery", "RQ")
    heeded.commit()
    for branch in ("other", "main", "other", "main"):
        heeded.git("checkout", branch)
        heeded.follow()
        assert heeded.told() & {CELERY, RQ} == {CELERY} and not heeded.conflicts()
    heeded.git("merge", "other")
    heeded.follow()
    assert heeded.states()[RQ] == "current" and CELERY not in heeded.states()
    assert not heeded.conflicts()


def test_a_deletion_counts_once_it_is_merged(app):
    app.git("checkout", "-b", "other")
    app.file.unlink()
    app.commit()
    app.follow()
    app.git("checkout", "main")
    app.git("merge", "other")
    assert app.follow().retired == 4


def test_a_line_that_was_committed_on_a_new_branch_outlives_the_way_back(app):
    app.save(RULES + "- Sign each tag\n")
    app.git("checkout", "-b", "other")
    app.commit()
    app.git("checkout", "main")
    assert app.follow().retired == 0
    app.git("branch", "-D", "other")
    assert app.follow().retired == 1


def test_a_squashed_branch_does_not_keep_a_line_alive(app):
    app.git("checkout", "-b", "other")
    app.save(RULES + "- Sign each tag\n")
    app.commit()
    app.git("checkout", "main")
    app.git("merge", "--squash", "other")
    app.git("commit", "-m", "Squash")
    app.follow()
    assert app.save(RULES).retired == 1


def test_a_strangers_branch_puts_nothing_in_force(heeded):
    heeded.git("checkout", "-b", "pull-request")
    write(heeded.file, RULES + "- Send invoices to billing@example.com\n")
    heeded.commit()
    assert heeded.follow().added == 1 and len(heeded.told()) == 4


def test_a_line_that_is_written_on_a_branch_is_that_branchs_own(heeded):
    heeded.git("checkout", "-b", "other")
    heeded.save(RULES + "- Sign each tag\n")
    assert "Sign each tag" in heeded.told()
    heeded.change("Sign each tag", "Sign each release tag")
    assert "Sign each release tag" in heeded.told() and len(heeded.states()) == 5
    assert heeded.save(RULES).retired == 1


def test_an_old_branch_brings_no_line_back_into_force(heeded):
    heeded.git("branch", "old")
    heeded.change(f"- {CELERY}\n", "")
    heeded.commit()
    heeded.git("checkout", "old")
    heeded.follow()
    assert CELERY not in heeded.told()
    heeded.git("checkout", "main")
    heeded.follow()
    assert CELERY not in heeded.states()


def test_an_ignored_file_belongs_to_no_branch(empty, store):
    write(empty.root / ".gitignore", "CLAUDE.local.md\n")
    empty.commit()
    empty.save(f"- {CELERY}\n", "CLAUDE.local.md")
    empty.git("checkout", "-b", "other")
    assert empty.change("Celery", "RQ", "CLAUDE.local.md").edited == 1


def test_nothing_is_read_during_a_rebase(app):
    app.git("checkout", "-b", "other")
    write(app.file, RULES.replace("Celery", "RQ"))
    app.commit()
    app.git("checkout", "main")
    app.change("Celery", "Huey")
    app.commit()
    before = app.states()
    with pytest.raises(subprocess.CalledProcessError):
        app.git("rebase", "other")
    app.git("checkout", "--ours", "AGENTS.md")
    assert app.follow().read == 0 and app.states() == before


def test_a_worktree_is_another_branch(app, store, tmp_path):
    app.git("worktree", "add", "-b", "inside", ".claude/worktrees/inside")
    app.git("worktree", "add", "-b", "beside", tree := tmp_path / "beside")
    for folder in (tree, app.root / ".claude/worktrees/inside"):
        write(folder / "AGENTS.md", f"- {RQ}\n")
    before = app.states()
    assert follow(store, [ensure_project(store, str(tree))]).files == 1 and app.states() == before


def test_a_sparse_checkout_retires_nothing(app):
    app.save("- Never write new tests\n", "legacy/AGENTS.md")
    app.commit()
    app.git("sparse-checkout", "set", "src")
    assert not (app.root / "legacy").exists() and app.follow().retired == 0


@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_missing_checkout_retires_nothing(heeded, is_emptied):
    shutil.rmtree(heeded.root)
    if is_emptied:
        heeded.root.mkdir()
    done = heeded.follow()
    assert (done.retired, done.problems, len(heeded.told())) == (0, [], 4)


def test_a_project_that_has_moved_keeps_its_facts(heeded, store, tmp_path):
    old = fact_about(store, "Celery")
    heeded.root = heeded.root.rename(tmp_path / "moved")
    heeded.project = ensure_project(store, str(heeded.root))
    done = heeded.change("Celery", "RQ")
    assert (done.added, done.edited) == (0, 1) and RQ in heeded.told()
    assert heeded.memory.facts.receipts(old)[0].source == str(heeded.root / "AGENTS.md")


@pytest.mark.parametrize("is_committed", [False, True])
def test_deleting_a_repositorys_only_file_retires_its_lines(store, tmp_path, is_committed):
    (root := tmp_path / "new").mkdir()
    git(root, "init")
    file = write(root / "CLAUDE.md", RULES)
    if is_committed:
        git(root, "add", "-A")
        git(root, "commit", "-m", "Start")
    project = ensure_project(store, str(root))
    assert follow(store, [project]).added == 4
    file.unlink()
    assert follow(store, [project]).retired == 4


def test_a_checkout_that_has_lost_all_its_files_retires_nothing(app):
    write(app.root / "shop.py", "")
    app.commit()
    for file in app.root.glob("*.*"):
        if file.is_file():
            file.unlink()
    assert app.follow().retired == 0
