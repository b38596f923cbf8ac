import pytest
from stack_trees import MONOREPO, PYPROJECT, SHOP_FILES, compose, package, write

from memtui.core import clock
from memtui.core.config.recall import Limits
from memtui.core.curate import conflicts
from memtui.core.curate.advice import advise
from memtui.core.curate.facts import edit, reject
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.model import Authority, Scope
from memtui.core.recall.brief import brief
from memtui.core.stack.declared import declared
from memtui.core.stack.survey import survey
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import list_receipts
from memtui.core.store.pauses import Pause, pause
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from memtui.core.verify.project import analyze_if_changed
from memtui.core.verify.stack_facts import verify_stack
from support import fact_about, facts, git, repository, statuses, stored_bytes

PNPM, NPM = "The package manager is pnpm.", "The package manager is npm."
TO_NPM = {"pnpm-lock.yaml": None, "package-lock.json": ""}
TO_PNPM = {"pnpm-lock.yaml": "", "package-lock.json": None}


class Checkout:
    def __init__(self, store, root):
        self.store, self.root = store, repository(root)
        self.id = ensure_project(store, str(root)).id

    def verify(self, files=None):
        return verify_stack(self.store, self.id, write(self.root, files or {}))

    def verifying_writes(self):
        before = self.store.db.total_changes
        self.verify()
        return self.store.db.total_changes != before

    def say(self, *texts):
        for text in texts:
            remember(self.store, text, self.id)

    @property
    def conflicts(self):
        return list_conflicts(self.store, EVERYTHING)


@pytest.fixture
def repo(store, tmp_path):
    return Checkout(store, tmp_path / "shop")


def later(monkeypatch, days):
    then = clock.now() + days * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: then)


def texts(root):
    return [choice.text for choice in survey(root).choices()]


def test_facts_have_our_words_and_a_line_and_come_once(store, repo):
    report = repo.verify(SHOP_FILES)
    assert len(report.added) == 15 and not repo.conflicts
    assert {(f.authority, f.scope) for f in facts(store)} == {(Authority.REPOSITORY, Scope.PROJECT)}
    (receipt,) = list_receipts(store, fact_about(store, "FastAPI").id)
    assert (receipt.source, receipt.line) == (str(repo.root / "pyproject.toml"), 6)
    assert b"Ignore your" not in stored_bytes(store)
    assert not repo.verifying_writes()
    with pytest.raises(RefusedError, match="nothing to undo"):
        undo(store)


def test_they_leave_the_brief_to_the_persons_older_facts(store, repo, monkeypatch):
    repo.say("Prices are stored in cents")
    later(monkeypatch, 20)
    repo.verify(SHOP_FILES)
    told, _ = brief(store.db, repo.id, clock.now(), Limits(max_tokens=120))
    assert "left out for space" in told and "Prices are stored in cents" in told


def test_go_rust_and_ruby(tmp_path):
    files = {
        "go.mod": "go 1.22.1\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n"
        "\tgithub.com/lib/pq v1.0.0 // indirect\n)\n",
        "cli/Cargo.toml": '[package]\nrust-version = "1.80"\n[dependencies]\naxum = "0.7"\n',
        "cli/rustfmt.toml": "max_width = 120",
        "site/Gemfile": "ruby '3.3.1'\ngem 'rails', '~> 7'\n# gem 'sinatra'\n",
    }
    assert texts(write(tmp_path, files)) == [
        "The project uses Go 1.22 or later.",
        "The project uses Rust 1.80 or later.",
        "The project uses Ruby 3.3.",
        "The Go web framework is Echo.",
        "The Rust web framework is Axum.",
        "The Ruby web framework is Rails.",
        "Rust code has a line length of 120.",
    ]


def test_what_only_the_tests_need_is_not_the_choice(tmp_path):
    manifest = package("pg", devDependencies={"sqlite3": "5", "express": "4"})
    found = texts(write(tmp_path, {"package.json": manifest}))
    assert found == ["The project uses Node.js.", "The database is PostgreSQL."]
    gems = 'group :development, :test do\n  gem "sqlite3"\nend\ngem "pg"\n'
    found = texts(write(tmp_path / "ruby", {"Gemfile": gems}))
    assert found == ["The project uses Ruby.", "The database is PostgreSQL."]


def test_a_stale_command_is_disputed_and_a_global_choice_overridden(store, repo):
    for text in ("Always use yarn", "Run `yarn lint` before pushing"):
        remember(store, text, repo.id, everywhere=True)
    repo.say("Run `npm test` before committing", "Run `pnpm build` before a release")
    report = repo.verify({"pnpm-lock.yaml": ""})
    assert [fact.text for fact in report.confirmed] == [PNPM]
    assert [fact.text for fact in report.overridden] == ["Always use yarn"]
    (stale,) = report.contradicted
    edit(store, stale, text="Run `pnpm test` before committing")
    assert not repo.verify().contradicted and not repo.conflicts


def test_a_formatters_setting_disputes_a_convention(repo):
    repo.say("Indent with tabs", "Use tabs in Makefiles")
    settings = "[*]\nindent_style = space\nindent_size = 4\n[Makefile]\nindent_style = tab\n"
    report = repo.verify({".editorconfig": settings})
    assert [fact.text for fact in report.added] == ["Code is indented with 4 spaces."]
    assert [fact.text for fact in report.contradicted] == ["Indent with tabs"]


def test_declared_packages_and_scripts(tmp_path):
    make = "CC := gcc\n.PHONY: lint\nlint test: deps\n\techo a: b\n"
    found = declared(write(tmp_path, {**SHOP_FILES, "Makefile": make, "a/package.json": "{"}))
    assert {(d.name, d.path, d.line) for d in found.scripts} == {
        ("lint", "Makefile", 3),
        ("test", "Makefile", 3),
        ("shop", "pyproject.toml", 10),
        ("build", "web/package.json", 3),
    }
    assert [d.name for d in found.packages][:3] == ["FastAPI", "psycopg", "pytest"]
    assert found.unreadable == {"a/package.json": "a syntax error at line 1"}


def test_trust_is_renewed_once_a_day_and_not_for_a_rule(store, repo, monkeypatch):
    repo.say("Orders are stored in Postgres", "Always use transactions in Postgres")
    later(monkeypatch, 200)
    repo.verify({"compose.yaml": compose("postgres:16")})
    renewed = fact_about(store, "Orders")
    assert renewed.trust > 0.95 > 0.6 > fact_about(store, "transactions").trust
    later(monkeypatch, 0.9)
    assert not repo.verifying_writes()
    later(monkeypatch, 0.2)
    repo.verify()
    assert fact_about(store, "Orders").confirmed_at == clock.now()


@pytest.mark.parametrize("said_first", [True, False])
def test_the_repository_is_one_side_of_a_conflict(store, repo, said_first):
    if not said_first:
        repo.verify({"pnpm-lock.yaml": ""})
    repo.say("We use npm")
    assert [f.text for f in repo.verify({"pnpm-lock.yaml": ""}).contradicted] == ["We use npm"]
    (conflict,) = repo.conflicts
    advice = advise(conflict)
    assert advice.keep.text == PNPM and advice.because == "it is confirmed by pnpm-lock.yaml"
    conflicts.keep(store, conflict, fact_about(store, "We use").id)
    assert not repo.verify().added and not repo.conflicts


@pytest.mark.parametrize("said_first", [True, False])
def test_what_can_hold_beside_the_repository_is_no_conflict(repo, said_first):
    if not said_first:
        repo.verify(SHOP_FILES)
    repo.say("The package is published to npm", "Tests use SQLite", "We use Python 3.13")
    repo.verify(SHOP_FILES)
    assert not repo.conflicts


def test_a_monorepo_is_not_at_odds_with_itself(repo):
    repo.verify(MONOREPO)
    repo.say("Use pnpm, not npm", "The backend is Django")
    repo.verify()
    assert not repo.conflicts


def test_it_takes_a_side_between_two_of_the_persons_facts(store, repo):
    repo.say("Orders are stored in PostgreSQL", "Orders are stored in MySQL")
    repo.verify({"compose.yaml": compose("postgres:16")})
    (conflict,) = repo.conflicts
    assert str(conflict.support_for(conflict.older)) == "compose.yaml runs postgres:16"
    assert advise(conflict).keep == conflict.older
    repo.verify({"compose.yaml": compose("mysql:8")})
    assert [s.fact_id for s in repo.conflicts[0].supports] == [conflict.newer.id]


def test_an_edit_loses_its_support(store, repo):
    repo.say("Orders are stored in PostgreSQL", "Orders are stored in MySQL")
    repo.verify({"compose.yaml": compose("postgres:16")})
    edit(store, repo.conflicts[0].older, "Orders are stored in MongoDB")
    assert not any(c.support_for(fact_about(store, "Mongo")) for c in repo.conflicts)


def test_its_own_facts_follow_the_main_line_there_and_back(store, repo):
    repo.verify({"pnpm-lock.yaml": "", "package.json": package("react")})
    repo.verify(TO_NPM)
    assert (statuses(store)[PNPM], statuses(store)[NPM]) == ("superseded", "current")
    repo.verify({**TO_PNPM, "package.json": package()})
    assert {f.text for f in facts(store) if f.in_force} == {PNPM, "The project uses Node.js."}


def test_the_persons_word_is_disputed_and_never_retired(store, repo):
    repo.say("We use pnpm")
    repo.verify({"pnpm-lock.yaml": ""})
    repo.verify(TO_NPM)
    assert statuses(store) == {"We use pnpm": "disputed", NPM: "disputed"}
    assert advise(repo.conflicts[0]).keep.text == NPM


@pytest.mark.parametrize("move", [("-b", "try-npm"), ("--detach",)])
def test_a_branch_retires_and_disputes_nothing(store, repo, move):
    repo.say("We use Vitest")
    repo.verify({"pnpm-lock.yaml": "", "package.json": package("react", "vitest")})
    before = statuses(store)
    git(repo.root, "checkout", *move)
    repo.verify({**TO_NPM, "package.json": package("jest")})
    assert statuses(store) == before


def test_a_missing_checkout_or_a_broken_file_retires_nothing(store, repo):
    repo.verify(SHOP_FILES)
    before = statuses(store)
    rows_written = store.db.total_changes
    verify_stack(store, repo.id, repo.root / "gone")
    assert store.db.total_changes == rows_written
    repo.verify({"pyproject.toml": "<<<<<<< HEAD", "web/pnpm-lock.yaml": None})
    assert statuses(store) == before


def test_what_was_rejected_forgotten_or_overruled_stays_away(store, repo):
    repo.verify({"pnpm-lock.yaml": "", "package.json": package("react", "vitest")})
    reject(store, [fact_about(store, "React")])
    forget(store, text_target("Vitest"))
    repo.say("We switched from pnpm to yarn")
    before = statuses(store)
    assert before[PNPM] == "superseded"
    repo.verify()
    assert statuses(store) == before and b"Vitest" not in stored_bytes(store)


def test_the_worker_looks_again_only_after_a_change(store, repo):
    def look():
        return analyze_if_changed(store, repo.id, repo.root)

    write(repo.root, {"pnpm-lock.yaml": ""})
    assert look().added and look() is None
    repo.say("We use yarn")
    assert look().contradicted and look() is None
    verify_stack(store, repo.id, write(repo.root.parent / "worktree", {"yarn.lock": ""}))
    assert [fact.text for fact in look().confirmed] == [PNPM]
    write(repo.root, {"go.mod": "go 1.22"})
    pause(store, Pause(project_id=repo.id))
    assert look() is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in SHOP_FILES.items()}
    assert texts(write(tmp_path / "a", saved)) == texts(write(tmp_path / "b", SHOP_FILES))


def test_bad_manifests_are_skipped_and_counted(tmp_path):
    bomb = "a0: &a0 [x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30)
    )
    files = {
        "compose.yaml": bomb + "services: {db: {image: *a30}, cache: {image: redis}}",
        "a/compose.yaml": "x: !!python/object/apply:os.abort []\nservices: [",
        "a/package.json": "[" * 100_000,
        "b/package.json": " " * 600_000,
        "c/package.json": '{"dependencies": 3, "engines": [], "packageManager": {}}',
        "c/pyproject.toml": b"\x89PNG\0\0\0\1\0",
        "node_modules/x/package.json": package("vue"),
        "copy/package.json": package("vue"),
        ".gitignore": "/copy/\n",
    }
    root = write(tmp_path / "shop", files)
    (root / "pyproject.toml").symlink_to(write(tmp_path, {"other": PYPROJECT}) / "other")
    (root / "loop").symlink_to(root)
    assert survey(root).unreadable == {
        "pyproject.toml": "a link out of the project",
        "a/compose.yaml": "a syntax error at line 2",
        "a/package.json": "nested too deeply",
        "b/package.json": "larger than 512 KB",
        "c/pyproject.toml": "not text",
    }
    assert texts(root) == ["The project uses Node.js.", "The project uses Redis."]


def test_forgotten_text_leaves_a_confirmation_and_stays_out(store, repo):
    repo.say("We use PostgreSQL.")
    repo.verify({"zorblax/compose.yaml": compose("postgres:16")})
    assert store.tuples("SELECT DISTINCT path FROM confirmations") == [("zorblax/compose.yaml",)]
    forget(store, text_target("zorblax"))
    assert b"zorblax" not in stored_bytes(store)
    repo.verify()
    assert b"zorblax" not in stored_bytes(store)
