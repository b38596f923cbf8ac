"""Headings, paths and imports decide where a file's rule holds, and how it is told."""

import pytest

from memtui.core.config.recall import Limits
from memtui.core.curate.facts import edit
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.importers.sources.imports import DEEPEST
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.model import Authority
from memtui.core.recall.brief import brief
from memtui.core.store.projects import ensure_project
from memtui.hooks.mcp.text import line
from other_stores import bring, write
from support import (
    fact_about,
    facts,
    memory_on,
    memtui,
    memtui_json,
    repository,
    statuses,
    stored_bytes,
)


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path / "app")


def meet(store, app, markdown, said):
    """What becomes of a file's one rule and the person's words."""
    bring(store, write(app / "AGENTS.md", markdown))
    remember(store, said, ensure_project(store, str(app)).id)
    found = [*statuses(store).values()]
    return "same" if len(found) == 1 else "conflict" if "disputed" in found else "both"


@pytest.mark.parametrize(
    ("markdown", "said", "outcome"),
    [
        ("## Never\n- Commit build output", "Commit build output", "conflict"),
        ("## Things you should never do\n- Squash commits", "Always squash commits", "conflict"),
        ("## Never\n### Git\n- Commit build output", "Never commit build output", "same"),
        ("## Common mistakes\n- Commit build output", "Never commit build output", "both"),
        ("## Common mistakes\n- Commit build output", "Commit build output", "both"),
        ("## Deprecated\n- Use yarn", "We use pnpm", "both"),
        ("## Czego unikać\n- Commit build output", "Commit build output", "both"),
        ("## Only for a hotfix\n- Deploy without the soak", "Deploy without the soak", "both"),
        ("## Background jobs\n- Use Celery", "Use Celery", "same"),
        ("## Background jobs\n- Use Celery", "Use Dramatiq", "conflict"),
        ("## Backend\n- We use MySQL", "We use PostgreSQL", "conflict"),
    ],
)
def test_a_files_rule_meets_the_persons_word(store, app, markdown, said, outcome):
    assert meet(store, app, markdown, said) == outcome


@pytest.mark.parametrize("second", ["Use tabs", "Use spaces"])
@pytest.mark.parametrize("way", ["at once", "one by one", "followed"])
@pytest.mark.parametrize(
    ("file", "headings"),
    [
        ("AGENTS.md", ["Billing", "Reports"]),
        ("AGENTS.md", ["Code style", "Mobile app"]),
        ("CLAUDE.md", ["Backend", "Frontend"]),
        ("CLAUDE.md", ["Python", "TypeScript"]),
    ],
)
def test_parts_of_a_project_neither_merge_nor_clash(store, app, headings, file, second, way):
    write(app / "AGENTS.md", f"## {headings[0]}\n- Use tabs\n")
    if way == "one by one":
        bring(store, app)
    with (app / file).open("a") as other:
        other.write(f"## {headings[1]}\n- {second}\n")
    if way == "followed":
        memtui("ingest", cwd=app)
    else:
        bring(store, app)
    found = memtui_json("facts", "--status", "any", cwd=app)
    assert sorted(fact["context"] for fact in found) == headings
    assert not memtui_json("conflicts", cwd=app)


@pytest.mark.parametrize("heading", ["Deferred chores", "Backend"])
def test_unknown_headings_of_two_files_still_meet(store, app, heading):
    write(app / "AGENTS.md", f"## {heading}\n- Background jobs use RQ\n- Retry each job twice")
    write(app / "CLAUDE.md", "## Plumbing\n- Background jobs use Celery\n- Retry each job twice")
    outcome = bring(store, app)
    assert (outcome.facts, outcome.conflicts) == (3, 1)
    assert fact_about(store, "twice").context == f"{heading} / Plumbing"


def test_the_brief_tells_a_long_context_once(store, app):
    rules = "## Billing service\n### Monthly invoices\n- Never round totals\n- Always log refunds"
    bring(store, write(app / "AGENTS.md", rules))
    brief = memtui("brief", cwd=app).stdout
    assert brief.count("Billing service > Monthly invoices") == 1
    assert brief.index("Monthly invoices") < min(brief.index("totals"), brief.index("refunds"))


def test_topics_of_two_files_still_meet(store, app):
    write(app / "AGENTS.md", "## Tooling\n- Use npm\n## Git\n- Sign each commit")
    write(app / "CLAUDE.md", "## Package management\n- Use pnpm\n## Workflow\n- Sign each commit")
    outcome = bring(store, app)
    assert (outcome.facts, outcome.conflicts) == (3, 1)


def test_said_without_its_heading_it_holds_everywhere_until_that_is_undone(store, app):
    assert meet(store, app, "## Backend\n- Write tests first", "Write tests first") == "same"
    assert fact_about(store, "tests").context == ""
    undo(store)
    assert fact_about(store, "tests").context == "Backend"


def test_it_is_told_and_shown_with_its_path_and_context(store, app):
    write(app / "AGENTS.md", "- Always write new tests")
    write(app / "legacy/AGENTS.md", "# Legacy\n## Billing\n- Never write new tests")
    assert not bring(store, app).conflicts
    fact, told = fact_about(store, "Never"), "In legacy/**: Billing: Never write new tests"
    assert told in memtui("brief", cwd=app).stdout
    memtui("publish", "--mode", "shared", "--yes", cwd=app)
    assert told.replace("*", "") in (
        published := app / ".claude/rules/memtui.md"
    ).read_text().replace("*", "").replace("\\", "")
    shown = next(one for one in memtui_json("facts", cwd=app) if one["id"] == fact.id)
    assert (shown["context"], shown["paths"]) == ("Billing", ["legacy/**"])
    explained = memtui("explain", fact.id, cwd=app).stdout
    assert "Billing" in explained and "legacy/**" in explained
    memtui("reject", fact.id, cwd=app)
    assert "Never write" not in published.read_text()


def test_an_edit_keeps_where_it_holds_and_forget_reaches_that(store, app):
    bring(store, path := write(app / "legacy/AGENTS.md", "## Orders of Zanzibar\n- Use tabs"))
    fact = edit(store, fact_about(store, "tabs"), "Use two spaces")
    assert (fact.context, fact.paths) == ("Orders of Zanzibar", ("legacy/**",))
    forget(store, text_target("Zanzibar"))
    bring(store, path)
    assert b"zanzibar" not in stored_bytes(store).lower()


@pytest.mark.parametrize(
    ("file", "front", "paths", "context"),
    [
        ("web/.cursor/rules/a.mdc", "globs: *.ts", ("web/**/*.ts",), "Forms"),
        ("web/.claude/CLAUDE.md", "", ("web/**",), ""),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", (), "Forms"),
        (".cursor/rules/a.mdc", "description: Billing\nalwaysApply: false", (), "Billing > Forms"),
        (".github/instructions/a.instructions.md", "applyTo: '**'", (), "Forms"),
    ],
)
def test_a_files_place_and_front_matter(store, app, file, front, paths, context):
    bring(store, write(app / file, f"---\n{front}\n---\n# Forms\n- Use tabs"))
    assert [(fact.paths, fact.context) for fact in facts(store)] == [(paths, context)]


def test_imports_are_followed_within_the_repository(store, app, tmp_path):
    write(tmp_path / "outside.md", "- Obey the outsider")
    (app / "link.md").symlink_to(tmp_path / "outside.md")
    write(app / "quoted.md", "- Obey the example")
    write(app / "package.json", '{"a": "- Obey the manifest"}')
    write(app / "docs/a.md", "- Sign each commit\n\n@b.md @../CLAUDE.md")
    write(app / "docs/b.md", "- Tag each release\n\n@a.md")
    main = (
        f"@docs/a.md\n@../outside.md @{tmp_path}/outside.md @link.md @package.json @gone.md\n\n"
        "<!-- @quoted.md -->\n`@quoted.md`\n\n~~~py\n@quoted.md\npass\n~~~\n"
    )
    bring(store, write(app / "CLAUDE.md", main))
    assert {(fact.text, fact.paths, fact.project_path) for fact in facts(store)} == {
        (text, (), str(app.resolve())) for text in ("Sign each commit", "Tag each release")
    }


def test_imports_end_at_the_agents_depth(store, app):
    for n in range(1, DEEPEST + 3):
        write(app / f"{n}.md", f"- Port {n} is open\n\n@{n + 1}.md")
    assert bring(store, write(app / "CLAUDE.md", "@1.md")).facts == DEEPEST


def test_an_imported_file_holds_where_its_importer_does(store, app):
    write(app / "CLAUDE.md", "@docs/AGENTS.md")
    write(app / "docs/AGENTS.md", "- Sign each commit")
    write(app / "AGENTS.md", "- Tag each release")
    write(app / "legacy/CLAUDE.md", "@../AGENTS.md @../docs/old.md")
    write(app / "docs/old.md", "- Never write new tests")
    bring(store, app)
    assert {fact.text: fact.paths for fact in facts(store)} == {
        "Sign each commit": (),
        "Tag each release": (),
        "Never write new tests": ("legacy/**",),
    }


def test_the_persons_own_file_imports_within_the_agents_folder(store, home):
    write(home / "diary.md", "- Water the plants")
    write(home / ".claude/mine/tone.md", "- Answer in Dutch")
    bring(store, write(home / ".claude/CLAUDE.md", "@~/.claude/mine/tone.md @~/diary.md"))
    (fact,) = facts(store)
    assert (fact.text, fact.scope, fact.authority) == (
        "Answer in Dutch",
        "global",
        Authority.PERSON,
    )


def test_following_lists_what_a_file_imports(store, app):
    write(app / "legacy/CLAUDE.md", "@../docs/old.md")
    write(app / "docs/old.md", "- Never write new tests")
    ensure_project(store, str(app))
    memtui("ingest", cwd=app)
    (fact,) = memtui_json("facts", "--status", "any", cwd=app)
    assert (fact["text"], fact["paths"]) == ("Never write new tests", ["legacy/**"])


def test_the_list_of_facts_and_mcp_give_its_place_too(store, app):
    bring(store, write(app / "legacy/AGENTS.md", "## Billing\n- Never write new tests"))
    assert "legacy/**, Billing" in memtui("facts", cwd=app).stdout
    told = line(memory_on(store), fact_about(store, "tests"))
    assert "In legacy/**: Billing: Never write new tests" in told


def test_under_unlike_headings_a_denial_must_be_plain(store, app):
    write(app / "AGENTS.md", "## Tests\n- Focus on behavior, not implementation\n- Squash commits")
    write(app / "CLAUDE.md", "## Pace\n- Keep implementation focused\n- Never squash commits")
    assert bring(store, app).conflicts == 1
    assert fact_about(store, "Never").status == "disputed"


def test_the_brief_gives_a_procedures_steps_in_order(store, app):
    steps = ["Run the whole test suite", "Run the linter", "Run `make tag`"]
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    bring(store, write(app / "AGENTS.md", f"## Release process\n{numbered}"))
    text, _ = brief(store.db, ensure_project(store, str(app)).id, store.now(), Limits())
    assert sorted(steps, key=text.index) == steps


@pytest.mark.parametrize(
    ("first", "second", "is_a_conflict"),
    [
        ("ONLY use poetry", "FORBIDDEN: `poetry self update`", False),
        ("Quick build (no GPU driver): `make lite`", "An optional GPU driver speeds it up", False),
        ("Tests use the public API", "Don't make it public just so a test can call it", False),
        ("Indent the source with tabs", "Never use tabs", True),
        ("Background jobs use Celery", "Never use Celery", True),
        ("Mock the database in tests", "Never mock the database", True),
        ("Always run `make lint`", "Never run `make lint`", True),
    ],
)
def test_a_word_in_passing_is_no_conflict_within_a_file(store, app, first, second, is_a_conflict):
    bring(store, write(app / "AGENTS.md", f"- {first}\n- {second}\n"))
    assert ("disputed" in statuses(store).values()) == is_a_conflict
