"""Writing a fact into a rules file."""

import os
from pathlib import Path

import pytest

import memtui

RULE = "Always run the tests before you push"


@pytest.fixture
def fact(project):
    return project.memory.facts.remember(RULE, kind="rule")


def test_it_is_the_same_fact_with_one_more_receipt_and_is_not_told_twice(project, fact):
    before = project.memory.facts.list()
    assert RULE in project.brief("codex")
    assert project.add(fact).summary == "Added to AGENTS.md"
    path = project.folder / "AGENTS.md"
    assert path.read_text() == f"## Rules\n\n- {RULE}\n"
    project.memory.files.follow()
    assert [f.id for f in project.memory.facts.list("any")] == [f.id for f in before]
    receipts = project.memory.facts.explain(fact.id).receipts
    assert sorted(receipt.place for receipt in receipts) == ["", f"{path}:3"]
    assert RULE not in project.brief("codex") and RULE in project.brief("gemini")
    with pytest.raises(memtui.RefusedError, match="already says that"):
        project.add(fact)

    project.memory.undo()
    assert not path.exists() and project.memory.facts.list() == before
    assert RULE in project.brief("codex")


def test_adding_a_line_does_not_put_the_files_other_lines_in_force(project, fact):
    (project.folder / "AGENTS.md").write_text("- Deploy from a laptop\n")
    project.add(fact)
    project.file((project.folder / "AGENTS.md").read_text() + "- Indent with tabs\n")
    assert project.fact("laptop").is_listed and project.fact("tabs").is_listed


# The fact must come where ⟦ and ⟧ are, with what is between them.
@pytest.mark.parametrize(
    "marked",
    [
        "## Style\n* Use tabs\n\n## Testing\n* Use pytest\n  * Keep them quick\n"
        "⟦* {}\n⟧\n## Git\n* Sign it\n",
        "## Style\r\n- Use tabs.\r\n## Rules\r\n- Be brief.\r\n\r\n- Be kind.⟦\r\n\r\n- {}.⟧",
        "+ Use tabs\n⟦+ {}\n⟧",
        "## Never\n### Testing\n* Skip a test\n⟦\n## Rules\n\n* {}\n⟧",
        "# Deprecated\n## Rules\n- Use tabs⟦\n\n# Rules\n\n- {}\n⟧",
        "## Testing\nA report must include:\n- the name of the test\n⟦\n## Rules\n\n- {}\n⟧",
        "## Testing\n1. Start the database\n2. Run pytest\n⟦\n## Rules\n\n- {}\n⟧",
        "## Testing\n```md\n- Use pytest\n```\n⟦\n## Rules\n\n- {}\n⟧",
        '<important if="you add a test">\n\n## Testing\n- Use pytest\n\n</important>\n'
        "⟦\n## Rules\n\n- {}\n⟧",
        "## Frontend\n### Testing\n- Use Vitest\n⟦\n## Rules\n\n- {}\n⟧",
        "## Gemini Added Memories\n- Use tabs\n⟦\n## Rules\n\n- {}\n⟧",
    ],
)
def test_it_goes_under_a_fitting_heading_in_the_files_style(project, fact, marked):
    pieces = marked.format(RULE).replace("⟧", "⟦").split("⟦")
    path = project.file("".join(pieces[::2]))
    project.add(fact)
    assert path.read_bytes().decode() == "".join(pieces)
    project.memory.undo()
    assert path.read_bytes().decode() == "".join(pieces[::2])


def test_it_stays_out_of_the_block_that_memtui_publishes(project):
    path = project.file("## Rules\n")
    project.memory.brief.publish("shared", path)
    published = path.read_text()
    with pytest.raises(memtui.RefusedError, match="already says that"):
        project.add(project.fact("Tuesdays"))
    project.add(project.memory.facts.remember(RULE, kind="rule"))
    assert path.read_text() == f"{published}\n## Rules\n\n- {RULE}\n"


def test_a_file_that_ends_inside_a_code_block_is_refused(project, fact):
    project.file("## Build\n```sh\nmake\n")
    with pytest.raises(memtui.RefusedError, match="close the code block"):
        project.drift.plan_addition(fact, "AGENTS.md")


def test_its_paths_and_reason_go_along_and_it_stays_text(project):
    project.memory.transfer.import_path(
        project.file("- Ask @docs/owner.md first\n", "legacy/AGENTS.md")
    )
    fact = project.memory.facts.edit(project.fact("first"), reason="they know the code")
    count = len(project.memory.facts.list("any"))
    project.add(fact)
    line = "- In `legacy/**`: Ask \\@docs/owner.md first (why: they know the code)\n"
    assert (project.folder / "AGENTS.md").read_text().endswith(line)
    assert len(project.memory.facts.list("any")) == count and project.listed() == []


def test_a_new_claude_md_keeps_agents_md_in_view(project, fact):
    project.memory.transfer.import_path(project.file("- Indent with tabs\n"))
    with pytest.raises(memtui.RefusedError, match=r"AGENTS\.md already says that"):
        project.add(project.fact("tabs"), "CLAUDE.md")
    project.add(fact, "CLAUDE.md")
    assert (project.folder / "CLAUDE.md").read_text() == f"@AGENTS.md\n\n## Rules\n\n- {RULE}\n"
    assert "tabs" not in project.brief("claude") and RULE not in project.brief("claude")
    project.memory.undo()
    assert not (project.folder / "CLAUDE.md").exists()


def test_only_a_global_fact_goes_into_a_global_file(project, fact, home):
    assert [target.name for target in project.drift.targets(fact)] == ["AGENTS.md", "CLAUDE.md"]
    with pytest.raises(memtui.RefusedError, match="holds only in"):
        project.add(fact, "claude")
    project.memory.facts.promote([fact])
    assert project.drift.targets(fact.id)[0].path == str(home / ".claude" / "CLAUDE.md")
    assert "your team" in project.drift.plan_addition(fact.id, "AGENTS.md").edits[0].note
    project.add(fact, "claude")
    assert RULE in (home / ".claude" / "CLAUDE.md").read_text()
    assert RULE not in project.brief("claude") and project.fact("push").times_said == 2
    project.memory.undo()
    assert not (home / ".claude").exists()


def test_what_is_not_in_force_or_has_no_place_there_is_refused(project, fact):
    project.file("- Indent with tabs\n", "CLAUDE.md")
    project.reject("Tuesdays")
    for given, to, cause in (
        (project.fact("tabs"), "AGENTS.md", "only listed"),
        (project.fact("Tuesdays"), "AGENTS.md", "is rejected"),
        (fact, project.folder / "main.py", "no rules file"),
        (fact, project.folder.parent / "AGENTS.md", "not a file of that project"),
    ):
        with pytest.raises(memtui.RefusedError, match=cause):
            project.drift.plan_addition(given, to)


@pytest.mark.skipif(os.name != "posix", reason="links")
@pytest.mark.parametrize("target", ["../.profile.md", ".git/config"])
def test_a_clones_link_cannot_lead_the_line_elsewhere(project, fact, target):
    (project.folder / "AGENTS.md").symlink_to(target)
    plan = project.drift.plan_addition(fact, "AGENTS.md")
    assert plan.outside == [str(Path(project.folder, target).resolve())]
    with pytest.raises(memtui.RefusedError, match="out of the repository"):
        project.drift.apply(plan)
