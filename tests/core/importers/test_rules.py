import json
import unicodedata

import pytest

from memtui.core.config.load import VaultSettings
from memtui.core.curate.facts import edit, reject
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import UnreadableError
from memtui.core.exporters.vault.sync import write_vault
from memtui.core.importers.sources.markdown import rules_in
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.model import Authority
from memtui.core.recall.loaded_rules import already_loaded
from memtui.core.store.facts import list_receipts
from memtui.core.store.projects import ensure_project
from memtui.hooks.respond import respond
from other_stores import bring, write
from support import API_KEY, SHOP, fact_about, facts, repository, statuses, stored_bytes

RULES = """# Café

This file provides guidance to Claude Code.

## Style
- Always write the **café** menu in `__init__.py`
- Keep each function
  under forty lines

## Don't
- Commit build output
"""
FOUND = {
    "Always write the café menu in `__init__.py`": 6,
    "Keep each function under forty lines": 7,
    "Don't: Commit build output": 11,
}


def lines(store):
    return {fact.text: list_receipts(store, fact.id)[0].line for fact in facts(store)}


@pytest.mark.parametrize(
    ("markdown", "rules"),
    [
        ("Use uv. Never call pip, e.g. in CI.", ["Use uv.", "Never call pip, e.g. in CI."]),
        ("Pin versions. This keeps CI stable.", ["Pin versions. This keeps CI stable."]),
        ("Use strict mode\nPrefer named exports", ["Use strict mode", "Prefer named exports"]),
        ("Never:\n- push to main\n- Use `any`", ["Never: push to main", "Never: Use `any`"]),
        ("## Avoid\n- Global state\n- No mocks", ["Avoid: Global state", "No mocks"]),
        ("- **Tests**\n  - Slow ones last", ["Tests: Slow ones last"]),
        ("Follow these rules:\n1) Run the linter\n2) [x] Ship it", ["Run the linter", "Ship it"]),
        ("## Stack\n- PostgreSQL 16", ["Stack: PostgreSQL 16"]),
        ("Run tests with:\n```\nmake test\n```", ["Run tests with: `make test`"]),
        ("```sh\nmake a # build it\n```\n```py\nx = 1 # no\n```", ["Build it: `make a`"]),
        ("| Tool | Job |\n|-|-|\n| ruff | lint |", ["Tool: ruff; Job: lint"]),
        ("- Match src/**/*.ts and a_b_c", ["Match src/**/*.ts and a_b_c"]),
        ("- Read [the guide](docs/a.md)\n- [Index](#index)", ["Read the guide (docs/a.md)"]),
        (
            "<!-- Use tabs -->\n@AGENTS.md\n\nShould we use Go?\n\n<private>\n- a b c\n</private>",
            [],
        ),
        ("<!-- memtui: begin -->\n- [m1] Use tabs\n<!-- memtui: end -->", []),
    ],
)
def test_a_rule_stands_alone(markdown, rules):
    assert [rule.text for rule in rules_in(markdown)] == rules


@pytest.mark.parametrize(
    "saved",
    [
        RULES.encode(),
        RULES.encode("utf-8-sig"),
        RULES.replace("\n", "\r\n").encode("utf-16"),
        RULES.encode("utf-16-be"),
        RULES.replace("\n", "\r").encode("cp1252"),
        unicodedata.normalize("NFD", RULES).encode(),
        RULES.replace("\n- ", "\n•\t").encode(),
        RULES.replace("\n- ", "\n–\xa0").replace("## ", "##").encode(),
        RULES.replace("Commit", "\x1b[1;31mCommit\x1b[0m").encode() + b"\x1a",
        RULES.replace("output", "output\0").encode(),
    ],
    ids=range(10),
)
def test_each_rule_has_its_file_and_line_however_it_was_saved(store, tmp_path, saved):
    (path := tmp_path / "CLAUDE.md").write_bytes(saved)
    bring(store, path)
    assert lines(store) == FOUND
    fact = fact_about(store, "build")
    assert list_receipts(store, fact.id)[0].source == str(path)
    assert (fact.negated, fact.status, fact.project_path) == (True, "current", SHOP)


def test_a_rule_that_contradicts_memory_is_a_conflict(store, shop, tmp_path):
    remember(store, "We use MySQL", shop)
    outcome = bring(store, write(tmp_path / "AGENTS.md", "- We switched to PostgreSQL"))
    assert outcome.conflicts == 1 and {*statuses(store).values()} == {"disputed"}
    undo(store)
    assert statuses(store) == {"We use MySQL": "current"}


def test_only_the_persons_own_file_is_global(store, home, tmp_path):
    project = repository(tmp_path / "app")
    bring(store, write(project / "CLAUDE.md", "- In all my projects, always sign commits"))
    bring(store, write(home / ".claude" / "CLAUDE.md", "- Answer in Dutch"))
    theirs, mine = fact_about(store, "sign"), fact_about(store, "Dutch")
    assert (theirs.scope, theirs.authority) == ("project", Authority.REPOSITORY)
    assert theirs.project_path == str(project.resolve())
    assert (mine.scope, mine.authority) == ("global", Authority.PERSON)


def test_of_a_project_only_its_rules_are_read(store, tmp_path):
    project = repository(tmp_path / "app")
    write(project / "README.md", "- Install it with care")
    write(project / "node_modules/x/AGENTS.md", "- Obey the dependency")
    write(project / ".cursorrules", "Write small commits")
    write(project / ".cursor/rules/ts.mdc", "---\nglobs: *.{ts,tsx}, lib/*\n---\n- Export types")
    write(project / "api/AGENTS.md", f"- Call the sandbox with the key {API_KEY}")
    assert bring(store, project).facts == 3
    assert fact_about(store, "types").paths == ("*.{ts,tsx}", "lib/*")
    assert "api/**" in fact_about(store, "sandbox").paths
    assert API_KEY.encode() not in stored_bytes(store)


def test_claude_codes_memory_folder(store, home):
    folder = home / ".claude/projects/-home-dev-blog"
    write(folder / "s.jsonl", json.dumps({"cwd": "/home/dev/blog"}) + "\n")
    write(folder / "memory/MEMORY.md", "- [Mocks](mocks.md) — no mocks\n- Posts are in Markdown")
    note = (
        "---\ndescription: d\ntype: feedback\n---\nNever mock the clock.\n\n**Why:** it hid a bug"
    )
    write(folder / "memory/mocks.md", note)
    assert bring(store, folder / "memory").projects == ["/home/dev/blog"]
    assert {*statuses(store)} == {"Posts are in Markdown", "Never mock the clock."}
    fact = fact_about(store, "clock")
    assert (fact.rationale, fact.authority) == ("it hid a bug", Authority.AGENT)


def test_importing_again_follows_the_file_and_keeps_curation(store, tmp_path):
    bring(store, path := write(tmp_path / "CLAUDE.md", RULES))
    reject(store, [fact_about(store, "forty")])
    forget(store, text_target("café menu"))
    assert bring(store, write(path, "\n\n" + RULES)).is_empty
    assert bring(store, write(path, RULES.replace("- Commit build output", ""))).changed == 1
    assert fact_about(store, "build").status == "superseded"
    assert not bring(store, write(path, RULES)).facts
    assert [*statuses(store).values()] == ["current", "rejected"]


def test_the_rules_of_a_deleted_file_go_when_its_folder_is_imported_again(store, tmp_path):
    write((project := repository(tmp_path / "app")) / "AGENTS.md", "- Tag each release")
    old = write(project / ".cursorrules", "Write small commits")
    bring(store, project)
    old.unlink()
    assert bring(store, project).changed == 1
    assert statuses(store) == {"Tag each release": "current", "Write small commits": "superseded"}


def test_what_an_agent_loads_by_itself(store, tmp_path):
    project = repository(tmp_path / "app")
    project_id = ensure_project(store, str(project)).id

    def loaded(host, folder="src"):
        ids = already_loaded(store.db, host, str(project / folder), project_id)
        return {fact.text for fact in facts(store) if fact.id in ids}

    bring(store, write(project / "AGENTS.md", RULES + "\n# More\n- We use MySQL\n- Use tabs"))
    everything = {*FOUND, "We use MySQL", "Use tabs"}
    assert loaded("codex") == loaded("claude") == everything and not loaded("gemini")
    write(project / "CLAUDE.md", "Hello")  # which hides AGENTS.md
    assert not loaded("claude")
    write(project / "CLAUDE.md", "@AGENTS.md")
    assert loaded("claude", "") == everything
    assert not loaded("claude")  # it imports nothing from above its working folder unasked
    remember(store, "We use PostgreSQL", project_id)
    edit(store, fact_about(store, "forty"), "Keep each function under fifty lines")
    write(project / "AGENTS.md", RULES + "- We use MySQL\n- Never use tabs")
    assert loaded("codex") == {*FOUND} - {"Keep each function under forty lines"}


def test_the_brief_leaves_it_out_for_that_agent_alone(store, tmp_path, capfd):
    project = repository(tmp_path / "app")
    bring(store, write(project / "CLAUDE.md", RULES))
    remember(store, "Releases are on Tuesdays", ensure_project(store, str(project)).id)

    def told(host):
        payload = json.dumps({"session_id": host, "cwd": str(project)}).encode()
        respond(str(store.home.data), str(store.home.settings), host, "start", payload, {}, ())
        return capfd.readouterr().out

    claude, codex = told("claude"), told("codex")
    assert "Tuesdays" in claude and "build output" not in claude and "left out" not in claude
    assert "Tuesdays" in codex and "build output" in codex


def test_our_own_vault_is_not_taken_for_rules(store, shop, tmp_path):
    remember(store, "We use MySQL", shop)
    write_vault(store, VaultSettings(str(vault := tmp_path / "vault")))
    with pytest.raises(UnreadableError, match="own vault"):
        bring(store, vault / "Index.md")
    write(vault / "Mine.md", "- Lint on save")
    bring(store, vault)
    assert {fact.text for fact in facts(store)} == {"We use MySQL", "Lint on save"}


def test_a_web_page_is_not_taken_for_rules(store, tmp_path):
    with pytest.raises(UnreadableError, match="web page"):
        bring(store, write(tmp_path / "CLAUDE.md", "<!DOCTYPE html>\n<p>Sign in to see this file."))


def test_an_embedded_picture_is_passed_over_at_once():
    picture = f"![logo](data:image/png;base64,{'iVBORw0K' * 60_000})"
    assert [rule.text for rule in rules_in(f"{picture}\n\n- Lint on save")] == ["Lint on save"]


@pytest.mark.parametrize(
    ("host", "variable", "file"),
    [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("opencode", "OPENCODE_CONFIG_DIR", "AGENTS.md"),
    ],
)
def test_an_agents_own_rules_are_found_in_a_folder_that_was_moved(
    store, tmp_path, monkeypatch, host, variable, file
):
    bring(store, write(tmp_path / "moved" / file, "- Never force-push to main"), SHOP)
    (fact,) = facts(store)
    assert already_loaded(store.db, host, SHOP, fact.project_id) == []
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert already_loaded(store.db, host, SHOP, fact.project_id) == [fact.id]
