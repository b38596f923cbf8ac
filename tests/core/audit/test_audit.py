"""What each agent loads, what it costs, and what is the matter with its lines."""

import os
from functools import partial

import pytest
from auditing import Workplace

from memtui.core.audit.report import Mark, When
from memtui.core.verify.project import verify
from support import memtui, memtui_json


@pytest.fixture
def workplace(store, home, logs):
    return partial(Workplace, store, home, logs)


def named(audit):
    return {os.path.basename(source.file) or "brief": source for source in audit.sources}


def marked(source, mark):
    return [line.number for line in source.lines if mark in line.marks]


def test_each_agent_has_its_own_sources_and_the_total_counts_what_always_loads(workplace, home):
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("- Answer in British English\n")
    shop = workplace(
        {
            "CLAUDE.md": "Read @docs/style.md first.\n<!-- " + "unsent " * 50 + "-->\n",
            "docs/style.md": "- Indent with tabs\n",
            "AGENTS.md": "- Never push to main\n",
            ".claude/rules/db.md": "---\npaths: [db/**]\n---\n- Never drop a table\n",
            "web/CLAUDE.md": "- Use Tailwind for styling\n",
        },
        notes="- The sandbox is reset every night\n",
    )
    audit = shop.memory.brief.audit()
    found = {os.path.relpath(s.file, shop.root): s for s in audit.sources[1:] if s.kind == "rules"}
    assert audit.agent == "claude" and audit.others == ["codex"]
    assert {name: (source.when, source.paths) for name, source in found.items()} == {
        "../.claude/CLAUDE.md": (When.ALWAYS, ()),
        "CLAUDE.md": (When.ALWAYS, ()),
        "docs/style.md": (When.ALWAYS, ()),
        ".claude/rules/db.md": (When.PATHS, ("db/**",)),
        "web/CLAUDE.md": (When.PATHS, ("web/**",)),
        "AGENTS.md": (When.NEVER, ()),
    }
    assert found["CLAUDE.md"].tokens == 7 and "CLAUDE.md" in found["AGENTS.md"].why
    assert audit.tokens == audit.brief.tokens + 7 + 7 + 5 + 9
    assert audit.later_tokens == found[".claude/rules/db.md"].tokens + found["web/CLAUDE.md"].tokens
    assert [*named(shop.memory.brief.audit("codex"))] == ["brief", "AGENTS.md"]


def test_a_repeat_is_marked_in_both_places_only_where_one_agent_gets_both(workplace):
    rules = "- Never push to main\n- Indent with tabs\n- Use pnpm to install\n- Indent with tabs\n"
    files = {"CLAUDE.md": rules, "AGENTS.md": "- Use pnpm to install\n"}
    audit = workplace(files, notes="- Never push to main\n").memory.brief.audit()
    sources = named(audit)
    assert marked(sources["CLAUDE.md"], Mark.REPEATED) == [1, 2, 4]
    (finding,) = (f for f in sources["MEMORY.md"].lines[0].findings if f.mark is Mark.REPEATED)
    assert finding.places == ((sources["CLAUDE.md"].file, 1),)


def test_what_the_brief_repeats_is_marked(workplace):
    shop = workplace({".claude/rules/db.md": "---\npaths: [db/**]\n---\n- Never drop a table\n"})
    shop.memory.facts.accept([shop.fact("drop a table")])
    sources = named(shop.memory.brief.audit())
    assert sources["brief"].marks == sources["db.md"].marks == {Mark.REPEATED: 1}


def test_a_dispute_names_its_rival_and_once_settled_the_line_is_overruled(workplace):
    shop = workplace({"AGENTS.md": "# Shop\n\n- Indent with tabs\n"}, "- Indent with spaces\n")
    line = named(shop.memory.brief.audit("codex"))["AGENTS.md"].lines[2]
    dispute = line.findings[0]
    assert (dispute.mark, dispute.other.text) == (Mark.DISPUTED, "Indent with spaces")
    assert dispute.places == ((str(shop.notes), 1),)
    shop.memory.conflicts.keep(dispute.conflict_id, dispute.other)
    (finding,) = named(shop.memory.brief.audit("codex"))["AGENTS.md"].lines[2].findings
    assert (finding.mark, finding.other.text) == (Mark.OVERRULED, "Indent with spaces")


def test_a_line_that_codex_was_left_a_note_about_is_marked_while_it_loads(workplace, home):
    (home / ".codex/memories").mkdir(parents=True)
    (home / ".codex/config.toml").write_text("[features]\nmemories = true\n")
    summary = home / ".codex/memories/memory_summary.md"
    summary.write_text("## User preferences\n\n- Indent with tabs\n")
    memory = (shop := workplace({})).memory
    memory.facts.reject([shop.fact("tabs")])
    memory.drift.apply(memory.drift.plan(memory.drift.list()))
    (finding,) = named(memory.brief.audit("codex"))[summary.name].lines[2].findings
    assert (finding.mark, finding.is_noted, memory.review.list()) == (Mark.OVERRULED, True, [])


def test_a_line_that_names_what_is_gone_is_stale(workplace):
    shop = workplace(
        {"CLAUDE.md": "- Seed the database with `tools/seed.py`\n", "tools/seed.py": ""}
    )
    verify(shop.store, shop.project)
    shop.remove("tools/seed.py")
    shop.commit()
    verify(shop.store, shop.project)
    (line,) = named(shop.memory.brief.audit())["CLAUDE.md"].lines
    assert [f.why for f in line.findings if f.mark is Mark.STALE] == ["tools/seed.py"]


def test_what_only_one_agent_knows_is_shown_from_both_sides_until_it_is_accepted(workplace):
    shop = workplace(
        {"AGENTS.md": "- Never push to main\n"}, notes="- The sandbox resets nightly\n"
    )
    claude, codex = map(shop.memory.brief.audit, ("claude", "codex"))
    assert [s.marks for s in claude.sources] == [{}, {}, {Mark.ONLY_HERE: 1}]
    assert claude.lacking == []
    (lacked,) = codex.lacking
    assert (lacked.agents, lacked.lines[0].text) == (("claude",), "- The sandbox resets nightly")
    shop.memory.facts.accept([lacked.lines[0].fact])
    claude, codex = map(shop.memory.brief.audit, ("claude", "codex"))
    assert not any(source.marks for source in claude.sources) and codex.lacking == []


def test_an_agent_that_the_person_doesnt_use_counts_for_nothing(workplace):
    files = {"CLAUDE.md": "- Indent with tabs\n", "GEMINI.md": "- Never push to main\n"}
    audit = workplace(files, agents=["claude"]).memory.brief.audit()
    assert (audit.others, audit.lacking, audit.sources[1].marks) == ([], [], {})


def test_lines_past_the_limit_cost_nothing_and_repeat_nothing(workplace):
    notes = "# Notes\n" + "\n" * 199 + "- Never push to main\n- The sandbox resets nightly\n"
    sources = named(workplace({"CLAUDE.md": "- Never push to main\n"}, notes).memory.brief.audit())
    index = sources["MEMORY.md"]
    assert (index.cut, index.tokens, index.cut_tokens) == (range(201, 203), 2, 13)
    assert index.marks == {Mark.PAST_LIMIT: 2} and Mark.REPEATED not in sources["CLAUDE.md"].marks


def test_the_lines_hold_every_word_of_the_file_and_each_item_its_own(workplace):
    rules = (
        "# Shop\r\n\r\nAlways run the linter before a commit. Never push\r\nto main.\r\n\r\n"
        "- Use pnpm to install\r\n  the packages\r\n```sh\r\npnpm test\r\n```"
    )
    shop = workplace({"CLAUDE.md": rules})
    lines = named(shop.memory.brief.audit())["CLAUDE.md"].lines
    assert " ".join(line.text for line in lines).split() == rules.split()
    (line,) = (line for line in lines if line.fact and "to main" in line.fact.text)
    assert (line.number, line.last) == (3, 4) and line.text.endswith("Never push\nto main.")


def test_an_edit_is_followed_first_and_a_secret_is_never_shown(workplace):
    shop = workplace({"CLAUDE.md": "- Indent with tabs\n"})
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----"
    shop.write(
        {"CLAUDE.md": f"{key}\n\n- Indent with tabs\n- Log in with password=hunter2hunter2\n"}
    )
    lines = named(shop.memory.brief.audit())["CLAUDE.md"].lines
    assert (lines[4].number, lines[4].fact.text) == (5, "Indent with tabs")
    assert not any("hunter2" in line.text or "MIIE" in line.text for line in lines)


def test_a_file_that_cant_be_followed_says_why(workplace):
    shop = workplace({"CLAUDE.md": "- Indent with tabs\n"})
    (shop.root / "CLAUDE.md").write_bytes(b"- Indent with tabs\n" * 200_000)
    assert named(shop.memory.brief.audit())["CLAUDE.md"].problem


def test_who_loads_a_file_is_known_before_it_is_made(workplace, home):
    shop = workplace({"AGENTS.md": "- Never push to main\n"})
    loading = shop.memory.brief.agents_loading
    assert loading(shop.root / "AGENTS.md")[:2] == ["claude", "codex"]
    assert loading(shop.root / "CLAUDE.md") == ["claude", "copilot", "vscode"]
    assert loading(home / ".codex/AGENTS.md") == ["codex"]
    shop.write({"CLAUDE.md": "- Indent with tabs\n"})
    assert "claude" not in loading(shop.root / "AGENTS.md")


def test_the_command_prints_the_table_and_the_marked_lines(workplace):
    files = {"CLAUDE.md": "- Indent with tabs\n", "AGENTS.md": "- Never push to main\n"}
    shop = workplace(files, notes="- Indent with spaces\n")
    printed = memtui("brief", "--audit", cwd=shop.root).stdout
    assert "Claude Code starts with" in printed and "Disputed by CLAUDE.md:1" in printed
    assert "AGENTS.md (only for Codex)" in printed
    found = memtui_json("brief", "--audit", "--agent", "codex", cwd=shop.root)
    brief, rules = found["sources"]
    assert found["tokens"] == brief["tokens"] + rules["tokens"] and brief["file"] is None
    assert (rules["when"], rules["marks"]) == ("always", {"only_here": 1})
    assert [len(source["lines"]) for source in found["lacking"]] == [1, 1]


def test_the_command_refuses_an_agent_an_unknown_one_and_flags_that_dont_fit(workplace):
    audit = partial(memtui, "brief", "--audit", cwd=workplace({}).root)
    assert "Claude Code" in audit(env={"CLAUDECODE": "1"}, code=1).stderr
    assert "Name one of claude" in audit("--agent", "clod", code=1).stderr
    assert "goes without" in audit("--why", code=2).stderr
    assert "loads no rules file or note" in audit().stdout
