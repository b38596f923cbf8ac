"""Which file a correction or a new rule goes into."""

import re

import pytest

from memtui.core.errors import RefusedError
from memtui.core.mend.targets import caution, codex_correction, file_for_fact, is_regenerated
from other_stores import write
from support import repository


def test_a_correction_has_the_name_that_codex_asks_for(home):
    summary = write(home / ".codex/memories/memory_summary.md", "v1")
    names = set()
    for wrong in ("Use `Celery`, ../always " * 9, "使用队列", "使用队列"):
        path, text = codex_correction(wrong, "Use RQ", "/work/shop", 86400, summary)
        assert path.parent == summary.parent / "extensions/ad_hoc/notes"
        assert re.fullmatch(r"1970-01-02T00-00-00-[a-z0-9-]{1,80}\.md", path.name)
        assert all(part in text for part in (wrong.strip(), "Use RQ", "cwd=/work/shop"))
        names.add(write(path, text).name)
    assert len(names) == 3
    assert is_regenerated(summary) and not is_regenerated(write(home / ".codex/AGENTS.md", ""))


@pytest.mark.parametrize(
    ("files", "for_all", "for_claude", "for_codex"),
    [
        ({}, "AGENTS.md", "AGENTS.md", "AGENTS.md"),
        ({"AGENTS.md": "a"}, "AGENTS.md", "AGENTS.md", "AGENTS.md"),
        ({"CLAUDE.md": "a"}, "CLAUDE.md", "CLAUDE.md", "AGENTS.md"),
        ({"AGENTS.md": "a", "CLAUDE.md": "a"}, "AGENTS.md", "CLAUDE.md", "AGENTS.md"),
        ({"AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md"}, "AGENTS.md", "AGENTS.md", "AGENTS.md"),
        ({"AGENTS.md": "a", "CLAUDE.local.md": "a"}, "AGENTS.md", "CLAUDE.md", "AGENTS.md"),
        ({"AGENTS.override.md": "a"}, "AGENTS.md", "AGENTS.md", "AGENTS.override.md"),
    ],
)
def test_a_projects_rule_goes_where_the_agent_loads_it(
    tmp_path, files, for_all, for_claude, for_codex
):
    app = repository(tmp_path / "app")
    for name, text in files.items():
        write(app / name, text)
    chosen = [file_for_fact(str(app), agent).name for agent in ("", "claude", "codex", "gemini")]
    assert chosen == [for_all, for_claude, for_codex, "GEMINI.md"]


def test_a_global_rule_goes_to_an_agent_that_is_in_use(home):
    (home / ".codex").mkdir()
    assert file_for_fact(None) == home / ".codex/AGENTS.md"
    assert file_for_fact(None, "claude") == home / ".claude/CLAUDE.md"
    override = write(home / ".codex/AGENTS.override.md", "a")
    assert file_for_fact(None, "codex") == override
    with pytest.raises(RefusedError, match="Cursor has no file"):
        file_for_fact(None, "cursor")


def test_the_person_is_told_who_would_miss_the_line(tmp_path, home):
    app = repository(tmp_path / "app")
    for in_use in (".claude", ".codex"):
        (home / in_use).mkdir(exist_ok=True)
    shared = write(app / "AGENTS.md", "a")
    assert caution(shared, str(app)) == ""
    hidden = "Once CLAUDE.md exists, Claude Code no longer loads AGENTS.md."
    assert caution(app / "CLAUDE.md", str(app)) == hidden
    assert caution(write(tmp_path / "blog/CLAUDE.md", "a"), str(tmp_path / "blog")) == ""
    write(app / "CLAUDE.md", "a")
    assert caution(shared, str(app)) == "Claude Code doesn't load AGENTS.md: CLAUDE.md hides it."
    assert "Codex doesn't load the end" in caution(write(shared, "a line\n" * 5000), str(app))
