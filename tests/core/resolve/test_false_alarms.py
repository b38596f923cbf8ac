"""What is a conflict and what is none, through the commands, with and without the real judge."""

import pytest

from support import memtui, memtui_json, repository

SQUASH = ("Always squash commits before merging", "Never squash commits before merging")
PLAIN = [
    SQUASH,
    ("We use pnpm", "We use yarn"),
    ("We use Jest", "The test runner in this project is Vitest"),
    ("Use tabs", "Use spaces"),
    ("The request timeout is 30 seconds", "The request timeout is 2 minutes"),
]
COMPATIBLE = [
    ("`just schema-up` applies migrations", "`just schema-down` reverts one"),
    ("`make lint` runs the linter", "`make test` runs the tests", "`make docs` builds the docs"),
    ("Lint: `npm run lint`", "Test: `npm test`", "Build: `npm run build`"),
    ("`src/api/` - the HTTP handlers", "`src/db/` - the queries", "`src/ui/` - the pages"),
    ("Handlers live in `src/api/`", "Queries live in `src/db/`"),
    ("The log level is debug in staging", "The log level is warn in production"),
    ("We use PostgreSQL", "We use SQLite for the test cache"),
    ("Use 2 spaces for `*.ts`", "Use 4 spaces for `*.py`"),
    ("`acme` is the main package", "The package was renamed from acx to acme"),
]
# They may be entries of a list, or rivals. The rules let them be, and the judge may ask.
DOUBTFUL = [
    ("Add the handler in `src/api/`", "Add the handler in `src/jobs/`"),
    ("Serve with live reload: `make dev`", "Serve (no live reload): `make demo`"),
    ("Schema in `db/schema.sql`", "Schema version in `db/version.go`"),
    ("Do not commit", "Commit messages follow the template"),
    ("Supported databases: SQLite", "Supported databases: MySQL"),
]
# These are compatible, but the judge takes a change that another fact already shows for a clash.
RENAMED = [
    ("`acme` is the main package", "This package was renamed to acme"),
    ("`acme` is the CLI", "The CLI is released as acme, instead of @acme/cli"),
]


@pytest.fixture(
    autouse=True, params=["rules", pytest.param("judge", marks=pytest.mark.real_models)]
)
def has_the_judge(request):
    return request.param == "judge" and bool(request.getfixturevalue("real_models"))


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / "depot")


def by_remembering(project, lines):
    for line in lines:
        memtui("remember", line, "--project", project)


def by_two_rules_files(project, lines):
    for name, half in (("AGENTS.md", lines[::2]), ("CLAUDE.md", lines[1::2])):
        (project / name).write_text("".join(f"- {line}\n" for line in half))
    memtui("import", project, "--project", project, "--yes")


def held():
    return {fact["id"]: fact["text"] for fact in memtui_json("facts", "--all")}


def disputes():
    texts = held()
    return [{texts[one] for one in found["facts"]} for found in memtui_json("conflicts", "--all")]


WAYS = pytest.mark.parametrize("way", [by_remembering, by_two_rules_files])


@WAYS
@pytest.mark.parametrize("lines", PLAIN)
def test_opposites_and_plain_rivals_conflict(project, way, lines):
    way(project, lines)
    assert disputes() == [{*lines}]


@WAYS
@pytest.mark.parametrize("lines", COMPATIBLE)
def test_lists_purposes_and_paths_raise_no_conflict(project, way, lines):
    way(project, lines)
    assert (len(held()), disputes()) == (len(lines), [])


@WAYS
def test_a_command_for_another_package_manager_disputes_the_managers_fact(project, way):
    (project / "uv.lock").write_text("")
    (project / "pyproject.toml").write_text('[project]\nname = "depot"\n')
    stale, sound = "Install deps with `poetry install`", "Run tests with `uv run pytest`"
    way(project, (stale, sound))
    memtui("analyze", "--project", project)
    (dispute,) = disputes()
    (rival,) = dispute - {stale}
    assert rival != sound
    assert "uv" in rival


@pytest.mark.parametrize(
    ("rules", "conflicts"),
    [
        ("- Customers sign in:\n  - Login with Okta\n  - Login with Keycloak\n", 0),
        ("- Format with `gofmt`\n- Format with `prettier`\n", 0),
        ("- We use npm\n- We use pnpm\n", 1),
        ("- The line length is 88\n- The line length is 120\n", 1),
        ("- Exit codes that mean a retry:\n  - 69 from the gateway\n  - 75 from the gateway\n", 0),
        (f"- {SQUASH[0]}\n- {SQUASH[1]}\n", 1),
    ],
)
def test_one_file_may_list_rivals_but_can_still_contradict_itself(project, rules, conflicts):
    (project / "AGENTS.md").write_text(rules)
    memtui("import", project, "--project", project, "--yes")
    assert (len(held()), len(disputes())) == (2, conflicts)


@WAYS
@pytest.mark.parametrize("has_the_judge", [False])
@pytest.mark.parametrize("lines", [*DOUBTFUL, *RENAMED])
def test_the_rules_raise_no_doubtful_conflict(project, way, lines):
    way(project, lines)
    assert (len(held()), disputes()) == (len(lines), [])


def test_only_the_judge_finds_a_conflict_in_other_words(project, has_the_judge):
    lines = (
        "Ask me before you add a dependency",
        "pull in whatever libraries you need, no need to check with me",
    )
    by_remembering(project, lines)
    assert disputes() == ([{*lines}] if has_the_judge else [])


@pytest.mark.parametrize("has_the_judge", [False])
def test_a_change_that_may_be_about_something_else_disputes_and_retires_nothing(project):
    lines = ("The storefront is packed by webpack", "Vite now prepares the storefront")
    by_remembering(project, lines)
    assert disputes() == [{*lines}]


def test_a_rules_file_waits_on_a_mere_sign_of_going_against_a_global_rule(project):
    memtui("remember", "Never force-push", "--global")
    risky, harmless = "Force-push your tidied branch once the reviewers agree", "Name tests clearly"
    by_two_rules_files(project, (risky, harmless))
    statuses = {f["text"]: f["status"] for f in memtui_json("facts", "--all", "--status", "any")}
    assert (statuses[risky], statuses[harmless]) == ("proposed", "current")
