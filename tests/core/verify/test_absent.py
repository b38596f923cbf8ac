"""A line of a rules file is flagged if it needs what the checkout never had."""

import pytest
from checkouts import Checkout

from memtui.core.curate.facts import confirm
from memtui.core.store.facts import get_fact
from memtui.core.verify.project import verify
from other_stores import bring
from support import memtui

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask", "psycopg"]\n',
    "src/shop/db.py": "open('state/orders.json')\n",
    "docs/history.md": "We once had Celery.\n",
    ".gitignore": "private/\n",
}
STALE = {
    "Background jobs use Celery": "Celery",
    "Sessions are cached in Redis": "Redis",
    "Queries live in src/shop/queries.py": "src/shop/queries.py",
    "Read `ARCHITECTURE.md` before you change the schema": "ARCHITECTURE.md",
    "Deploy with `./scripts/deploy.sh --prod`": "scripts/deploy.sh",
    "Carts are in `web-shop/src/cart.py`": "web-shop/src/cart.py",
    "Migrations live in `db/migrations/`": "db/migrations/",
    "Never merge without running `scripts/check.sh`": "scripts/check.sh",
}
SOUND = """
- The API uses Flask
- Orders are stored in PostgreSQL
- Tests use unittest
- The connection is in `shop/db.py`
- Never use Celery
- Don't edit `src/old.py`
- Use Flask instead of Django
- Validate with Pydantic or Marshmallow
- Pick a mature runner, such as Sidekiq
- Name tests after their module, e.g. `tests/test_cart.py`
- Create `CHANGELOG.md` at the first release
- Read `PLAN.md` if it exists
- Keys are in `private/keys.json`
- The bundle is `dist/app.js`
- Orders are kept in `state/orders.json`
- Handlers live in `src/<name>/handler.py`
- Score a file: `shop score data/seed.json`
- Rebase on `origin/main`
- Put tests under `tests/`
- The `shop-demos` repo lists them in `scripts/demos.json`
- The code is in `web-shop/src/shop/`
- Settings are in `~/.config/shop.toml`

## Deprecated
- Jobs use Huey

## Never
- Use `src/globals.py`
"""


def flagged(repo):
    return {fact.text: fact.missing for fact in verify(repo.store, repo.project).stale}


@pytest.fixture
def repo(store, tmp_path):
    rules = "".join(f"- {line}\n" for line in STALE)
    return Checkout(store, tmp_path / "shop", {**FILES, "AGENTS.md": rules + SOUND})


def test_only_what_a_rule_needs_and_lacks_is_flagged(store, repo):
    bring(store, repo.root)
    assert flagged(repo) == {text: (name,) for text, name in STALE.items()}


def test_a_listed_line_is_flagged_too(repo):
    memtui("ingest", cwd=repo.root)
    assert "Missing: package Celery" in memtui("verify", cwd=repo.root).stdout
    assert "Celery" not in memtui("brief", cwd=repo.root).stdout


def test_the_flag_goes_when_the_thing_comes_or_the_person_confirms(store, repo):
    bring(store, repo.root)
    stale = {fact.missing[0]: fact for fact in verify(store, repo.project).stale}
    assert get_fact(store, stale["Redis"].id) in verify(store, repo.project, routine=True).stale
    repo.write({"src/shop/queries.py": "", "requirements.txt": "celery\n"})
    confirm(store, [stale["Redis"]])
    left = {name for (name,) in flagged(repo).values()}
    assert left == {*STALE.values()} - {"src/shop/queries.py", "Celery", "Redis"}


def test_without_git(store, tmp_path):
    rules = "- Background jobs use Celery\n- Orders are kept in `state/orders.json`"
    repo = Checkout(store, tmp_path / "shop", {**FILES, "AGENTS.md": rules}, git=False)
    bring(store, repo.root)
    assert flagged(repo) == {"Background jobs use Celery": ("Celery",)}


def test_the_persons_own_words_may_speak_of_what_is_to_come(repo):
    assert not repo.learn("Reports live in src/shop/reports.py").missing


@pytest.mark.parametrize(
    ("folder", "is_flagged"), [("src/app_templates", False), ("{{name}}", False), ("src", True)]
)
def test_a_templates_rules_describe_another_project(store, tmp_path, folder, is_flagged):
    rules = {f"{folder}/AGENTS.md": "- The entry point is `server/start.py`\n"}
    repo = Checkout(store, tmp_path / "shop", {**FILES, **rules})
    memtui("ingest", cwd=repo.root)
    assert ("server/start.py" in memtui("verify", cwd=repo.root).stdout) == is_flagged
