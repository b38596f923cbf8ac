"""Which files are followed, and what happens when one can't be relied on."""

import os
import subprocess
import sys

import pytest

from following import RULES, Followed, fact_about, facts
from memtui.core import clock
from memtui.core.config.load import load_config
from memtui.core.errors import UnreadableError
from memtui.core.follow import read
from memtui.core.follow.run import follow, follow_paths
from memtui.core.maintenance.checks import check_store
from memtui.core.store.projects import ensure_project
from other_stores import bring, claude_notes, write
from support import memtui, memtui_json, repository, stored_bytes

LONG = "".join(f"- Keep the module m{number} small\n" for number in range(6))
WATCHED = """
import sys
from memtui.tui.cli import main
sys.addaudithook(lambda event, details: event == "open" and print(details[0], file=sys.stderr))
main(["ingest", "--json"])
"""


def configure(store, text):
    write(store.home.config_file, text)
    store.config = load_config(store.home)


def test_a_projects_own_files_are_found(empty, home):
    wanted = ["AGENTS.md", "CLAUDE.local.md", "legacy/AGENTS.md", ".claude/rules/db/sql.md"]
    wanted += [".cursor/rules/ui.mdc", ".github/copilot-instructions.md", "a/b/CLAUDE.md"]
    unwanted = ["README.md", "node_modules/x/AGENTS.md", "vendor/y/CLAUDE.md", "build/AGENTS.md"]
    unwanted += ["inner/AGENTS.md", "secret/AGENTS.md"]
    write(empty.root / ".gitignore", "build/\nCLAUDE.local.md\n.claude/\n")
    repository(empty.root / "inner")
    configure(empty.store, f"exclude = ['{empty.root / 'secret'}']")
    paths = [empty.root / name for name in wanted]
    paths += [home / ".codex/AGENTS.md", claude_notes(empty.root) / "MEMORY.md"]
    for number, path in enumerate([*paths, *(empty.root / name for name in unwanted)]):
        write(path, f"- Keep module m{number} small\n")
    empty.follow()
    assert {file.path for file in empty.memory.files.list()} == {*map(str, paths)}
    assert fact_about(empty.store, "m2 ").paths == ("legacy/**",)
    assert fact_about(empty.store, "m7 ").scope == "global"


def test_a_quick_look_keeps_the_subfolders_files_in_step(empty):
    empty.save("- Never write new tests\n", "legacy/AGENTS.md")
    assert empty.follow(thorough=False).retired == 0
    write(empty.root / "legacy/AGENTS.md", "- Never write new unit tests\n")
    assert empty.follow(thorough=False).edited == 1


def test_imports_are_followed_for_as_long_as_they_are_imported(empty, tmp_path):
    write(empty.root / "docs/git.md", "- Tag each release\n\n@more.md\n")
    write(empty.root / "docs/more.md", "- Sign each tag\n\n@../CLAUDE.md\n")
    write(tmp_path / "outside.md", "- Ask Zorblax first\n")
    empty.save("- Write small commits\n\n@docs/git.md\n\n@../outside.md\n", "CLAUDE.md")
    assert {*empty.states()} == {"Tag each release", "Sign each tag", "Write small commits"}
    write(empty.root / "docs/more.md", "- Sign each release tag\n")
    assert empty.follow(thorough=False).edited == 1
    assert empty.change("@docs/git.md", "", "CLAUDE.md").retired == 2


def test_a_link_to_another_rules_file_is_one_file(app, store):
    (app.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert app.follow().files == 1 and fact_about(store, "Celery").times_said == 1


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude"])
def test_a_link_out_of_the_repository_is_not_read(empty, store, tmp_path, name):
    outside = write(tmp_path / "private/CLAUDE.md", "- Ask Zorblax first\n")
    (empty.root / name).symlink_to(outside if name == "CLAUDE.md" else outside.parent)
    (problem,) = empty.follow().problems
    assert "leads out" in problem and b"Zorblax" not in stored_bytes(store)
    assert empty.follow().problems == [problem]


@pytest.mark.parametrize(
    "settings",
    ["follow = false", "sync = false", "exclude = ['{}']", "[projects.'{}']\nfollow = false"],
)
def test_a_setting_keeps_a_project_unread(app, store, settings):
    configure(store, settings.format(app.root))
    assert app.change("Celery", "RQ").read == 0
    configure(store, "")
    assert app.follow().edited == 1


def test_what_an_agent_notes_during_a_pause_is_never_stored(app, store):
    note = write(claude_notes(app.root) / "MEMORY.md", "- Deploys go through Fly\n")
    app.follow()
    app.memory.capture.pause()
    write(note, note.read_text() + "- Zorblax is our client\n")
    os.utime(note, (clock.now(),) * 2)
    assert app.change("Celery", "RQ").read == 0
    app.memory.capture.unpause()
    assert app.follow().edited == 1
    app.save(note.read_text() + "- Logs go to Loki\n", note)
    assert "Logs go to Loki" in app.states() and b"Zorblax" not in stored_bytes(store)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n\n", "empty"),
        (RULES[: RULES.index("stored in")].encode(), "middle of a line"),
        (RULES[:-8].encode(), "middle of a line"),
        (RULES[: RULES.index("Git")].encode(), "middle of a line"),
        (b"<<<<<<< HEAD\n- Use RQ\n=======\n- Use Huey\n>>>>>>> other\n", "merge conflict"),
        (bytes(range(256)) * 20, "not text"),
        (b"\0" * 200, ""),
        (b"- Be brief\n" * 100_000, "too large"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_reported_and_retires_nothing(heeded, store, data, cause):
    before = heeded.states()
    heeded.file.write_bytes(data)
    for _ in range(2):
        (problem,) = heeded.follow().problems
        assert problem.startswith(str(heeded.file)) and cause in problem
        assert heeded.states() == before
    (finding,) = [found for found in check_store(store.home) if not found.ok]
    assert finding.finding == problem
    assert not heeded.save(RULES).problems and heeded.states() == before


def test_a_file_with_a_merge_conflict_is_not_imported(app):
    write(app.file, f"<<<<<<< HEAD\n{RULES}=======\n- Use Huey\n>>>>>>> other\n")
    with pytest.raises(UnreadableError, match="merge conflict"):
        app.heed()
    assert not app.save(f"{RULES}\n```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```\n").problems


def test_a_pipe_is_not_opened(app):
    app.file.unlink()
    os.mkfifo(app.file)
    assert "not a plain file" in app.follow().problems[0] and len(app.states()) == 4


def test_a_file_that_cannot_be_opened_retires_nothing(app):
    app.file.unlink()
    app.file.symlink_to("AGENTS.md")
    assert "can't be read" in app.follow().problems[0] and len(app.states()) == 4


def test_a_file_that_changes_while_it_is_read_is_read_again(app, monkeypatch):
    def racing(path):
        write(path, RULES + "- Sign each tag\n")
        return "- Tag each release\n"

    with monkeypatch.context() as patched:
        patched.setattr(read, "read_text", racing)
        assert "changed while" in app.save(RULES + "\n").problems[0]
    done = app.follow()
    assert (done.added, done.retired, done.problems) == (1, 0, [])


@pytest.mark.parametrize("left", ["", LONG.splitlines(keepends=True)[0]])
@pytest.mark.parametrize("proof", ["commit", "import", "an hour"])
def test_a_file_that_was_really_cut_down_counts_in_the_end(empty, monkeypatch, left, proof):
    empty.save(LONG)
    assert empty.save(left).problems and len(empty.states()) == 6
    if proof == "commit":
        empty.commit()
    elif proof == "import":
        empty.heed()
    else:
        later = clock.now() + read.SETTLES_IN + 1
        monkeypatch.setattr(clock, "now", lambda: later)
    assert not empty.follow().problems and len(empty.states()) == bool(left)


@pytest.mark.parametrize("ending", ["\n", ""])
def test_removing_the_last_line_counts_at_once(app, ending):
    assert app.save(RULES[: RULES.index("\n- Write")] + ending).retired == 1


def test_a_download_that_was_imported_is_not_followed_unasked(empty, store, tmp_path):
    bring(store, path := write(tmp_path / "tips.md", "- Tag each release\n"), empty.root)
    write(path, "- Tag each release twice\n")
    assert follow(store).read == 0
    assert follow_paths(store, [path]).edited == 1
    path.unlink()
    assert follow(store).retired == 0


def test_ingest_follows_the_repository_that_it_is_run_in(tmp_path):
    root = repository(tmp_path / "new")
    assert memtui_json("ingest", cwd=root)["followed"]["files"] == 0
    assert memtui_json("projects") == []
    write(root / "AGENTS.md", RULES)
    assert "4 lines added" in memtui("ingest", cwd=root).stdout
    write(root / "AGENTS.md", "")
    assert "AGENTS.md: It is empty." in memtui("ingest").stdout
    assert "empty" in memtui_json("status", cwd=root)["followed"][0]["problem"]


def test_following_50_unchanged_projects_opens_no_rules_file(store, tmp_path, home):
    first = Followed(store, tmp_path / "p0")
    write(home / ".claude/CLAUDE.md", "- Answer briefly\n")
    for number in range(50):
        root = first.root if not number else tmp_path / f"p{number}"
        write(root / "CLAUDE.md", f"@docs/more.md\n\n- Serve on port {8000 + number}\n")
        write(root / "docs/more.md", "- Tag each release\n")
        write(root / "legacy/AGENTS.md", "- Never write new tests\n")
        write(claude_notes(root) / "MEMORY.md", "- Deploys go through Fly\n")
        follow(store, [ensure_project(store, str(root))])
    assert len(facts(store)) == 201

    def opened():
        command = [sys.executable, "-c", WATCHED]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert '"files": 201' in done.stdout
        return [path for path in done.stderr.splitlines() if path.endswith(".md")]

    assert opened() == []
    changed = write(tmp_path / "p7/docs/more.md", "- Tag each stable release\n")
    assert opened() == [str(changed)]


def test_a_repository_with_rules_only_in_a_subfolder_is_followed(tmp_path):
    root = repository(tmp_path / "mono")
    write(root / "api/AGENTS.md", "- Keep each handler small\n")
    memtui("ingest", cwd=root)
    assert "Keep each handler small" in memtui("facts", "--status", "listed", cwd=root).stdout
