"""Which files an agent loads. tests/e2e runs the same cases with the real agents."""

import os

import pytest

from loading_cases import CASES
from memtui.core.agents import AGENTS
from memtui.core.loading.loader import loaded_files, loads_later
from other_stores import claude_notes, write
from support import repository


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path.resolve() / "shop")


def listed(agent, folder):
    return {os.path.basename(file.path): file for file in loaded_files(agent, str(folder))}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.agent}-{case.name}")
def test_the_marked_lines_are_loaded(case, app, monkeypatch):
    for variable, value in case.variables.items():
        monkeypatch.setenv(variable, value)
    assert case.lay_out(app.parent) == case.said_to_load(app.parent)


def test_each_file_says_why_it_is_not_loaded(app):
    write(app / "CLAUDE.md", "@docs/a.md")
    write(app / "docs/a.md", "@../CLAUDE.md")
    write(app / "AGENTS.md", "a")
    write(app / ".claude/rules/ts.md", '---\npaths: ["src/*.{ts,tsx}", lib/**] # both\n---\na')
    write(claude_notes(app) / "MEMORY.md", "a\n" * 203)
    write(claude_notes(app) / "note.md", "a")
    files = listed("claude", app)
    assert {name: (file.kind, file.when, file.why) for name, file in files.items()} == {
        "CLAUDE.md": ("rules", "start", ""),
        "a.md": ("rules", "start", ""),
        "ts.md": ("rules", "paths", "only for src/*.{ts,tsx}, lib/**"),
        "AGENTS.md": ("rules", "never", "CLAUDE.md hides it"),
        "MEMORY.md": ("notes", "start", "past 200 lines"),
        "note.md": ("notes", "demand", "when the agent looks it up"),
    }
    assert files["a.md"].imported_by == str(app / "CLAUDE.md")
    assert files["MEMORY.md"].cut == range(201, 204)


def test_a_link_to_agents_md_counts_once(app):
    (app / "CLAUDE.md").symlink_to(write(app / "AGENTS.md", "a").name)
    assert [file.when for file in loaded_files("claude", str(app))] == ["start"]


def test_a_subfolders_file_is_loaded_later_by_some(app):
    def agents(name):
        path = str(write(app / name, "a"))
        return {agent for agent in AGENTS if loads_later(agent, path)}

    assert agents("api/AGENTS.md") == {"claude", "opencode", "cursor"}
    assert agents("api/.claude/rules/a.md") == agents("CLAUDE.md") - {"opencode"} == {"claude"}
    assert agents("api/AGENTS.md") == {"opencode", "cursor"}


def test_the_rules_of_editors_say_when_they_apply(app):
    write(app / ".cursor/rules/always.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\na")
    write(app / ".cursor/rules/some.mdc", "---\nglobs: *.ts\nalwaysApply: false\n---\na")
    write(app / ".cursor/rules/asked.mdc", "---\ndescription: SQL\nglobs:\n---\na")
    write(app / ".windsurf/rules/always.md", "---\ntrigger: always_on\n---\na")
    write(app / ".windsurf/rules/asked.md", "---\ntrigger: manual\n---\na")
    write(app / ".github/instructions/asked.instructions.md", "a")
    when = {"always": "start", "some": "paths", "asked": "demand"}
    files = [
        pair for agent in ("cursor", "windsurf", "vscode") for pair in listed(agent, app).items()
    ]
    assert [file.when for _, file in files] == [when[name.split(".")[0]] for name, _ in files]
    assert len(files) == 6


def test_vs_code_loads_200_lines_of_all_its_global_notes(app, home):
    folder = (
        home / ".vscode-server/data/User/globalStorage/github.copilot-chat/memory-tool/memories"
    )
    for name in "abc":
        write(folder / f"{name}.md", "line\n" * 150)
    cuts = [file.cut for file in loaded_files("vscode", str(app))]
    assert cuts == [range(0), range(48, 151), range(1, 151)]


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        '{"context": {"fileName": [1, "\\u0000"]}, "autoMemoryDirectory": 3}',
        "memories = 1",
        "[" * 99_999,
    ],
    ids=range(5),
)
def test_broken_settings_and_odd_files_stop_nothing(app, home, content):
    for name in (".claude/settings.json", ".gemini/settings.json", ".codex/config.toml"):
        write(
            home / name, content if len(content) > 2 else f"{content} autoMemory fileName memories"
        )
    (app / "AGENTS.md").write_bytes(b"---\n@\0 @~nobody/x \xff<!--")
    (app / "GEMINI.md").write_text("@.")
    (app / ".claude/rules").mkdir(parents=True)
    (app / ".claude/rules/loop").symlink_to(".")
    if hasattr(os, "mkfifo"):
        os.mkfifo(app / "CLAUDE.md")
    for agent in ("claude", "codex", "gemini"):
        assert [file.when for file in loaded_files(agent, str(app))] == ["start"]
