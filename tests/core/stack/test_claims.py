"""How a checkout answers facts as people word them. A false conflict is the worst outcome."""

import pytest
from stack_trees import MONOREPO, SHOP_FILES, write

from memtui.core.distill.claims import parse_fact
from memtui.core.stack.compare import judge
from memtui.core.stack.survey import survey

BORNE_OUT = """We use pnpm
Use pnpm, not npm
Always use `pnpm`.
Use pnpm instead of npm or yarn
Never use npm
This repo uses pnpm workspaces
We switched from npm to pnpm
Install dependencies with pnpm
Don’t use yarn here
The package manager is pnpm because it is fast
We use Postgres
The database is PostgreSQL 16
Orders are stored in PostgreSQL
The orders db is postgres
We use Postgres for orders
Tests run with pytest
We use uv for Python dependencies
Use uv instead of pip
The backend is FastAPI
The frontend is React with TypeScript
We use Vitest, not Jest
Python 3.11+
We're on Node 20
Lint with ruff
Python line length is 100
CI runs on GitHub Actions
Use single quotes in TypeScript"""

CONTRADICTED = """We use npm
Use npm, not pnpm
Always use yarn
The package manager is Yarn.
Install dependencies with `npm install`
Use npm for everything
Run `npm test` before committing
Before pushing, always run npm run lint
Start the dev server with `yarn dev --open`
Run `poetry install` after pulling
The lock file is package-lock.json
Stick with npm for installs
Prefer npm over pnpm
Make sure to use npm
This is a yarn monorepo
Never use pnpm
We don't use pnpm anymore
pnpm is not used here
This project uses npm as its package manager
We use MySQL
The database is SQLite
The database is Postgres 14
We use Poetry for dependency management
Use pip to install dependencies
The backend uses Flask
Tests run with Jest
We use Jest for unit tests
The frontend is Vue
We use Node 18
The project uses Python 3.9
Lint with flake8
The Python line length is 88
CI is CircleCI
Use double quotes in TypeScript"""

NEITHER = """Publish with npm publish
The package is published to npm
Run npm audit before a release
Use npm for the docs site
In the legacy app, use yarn
Use npm, but only in the Docker image
We used to use npm
We might move to Bun next year
We are migrating to yarn
I prefer yarn
Never commit the npm token
Install pnpm with npm
Install uv with pip
Use uv pip install
Run `pnpm test` before committing
Don't run npm test, run pnpm test
Use `pnpm test` instead of `npm test`
Install the CLI with `npm install -g vercel`
Users install it with `npm install shop`
Run `npm test` in the docs folder
Build the docs with `npm run build`
Run `npm test` if pnpm is missing
`npm install` breaks the lock file
Never commit package-lock.json
Use npm scripts
Never run pnpm install
Don't run pytest
Don't use pnpm in CI
Don't use pnpm with Python
Never use anything but pnpm
Not npm, yarn
Don't use Postgres for the queue
Never run migrations on Postgres without a backup
Postgres needs vacuuming after a bulk load
Always use transactions in Postgres
The problem is Postgres
The analytics warehouse is MySQL
The billing service uses MongoDB
Customers import from MySQL
Tests use SQLite
We use SQLite
Use SQLite with pytest
Production runs Postgres 14
Python 3.12 is required for the docs build
We use Python 3.13
Support Python 3.8+
The lambda runs on Node 18
We use Go
The button is black
Use unittest.mock for patching
We also use Flask
The admin tool is a Flask app
Use pytest fixtures instead of setUp
Run pytest with -x
Don't use React class components
No React in emails
Use Jest-style assertions
Ruff is slow on the generated files
We use Jenkins
Line length is 88
Commit message lines are at most 72 characters
Use double quotes in SQL
Use tabs in Makefiles
Use double quotes
Wir benutzen npm nur für die Doku
Is it npm?"""


def answers(root, texts):
    seen = survey(root)
    judged = {text: judge(parse_fact(text).claim, seen) for text in texts.splitlines()}
    return {t: "no" if j.against else "yes" if j.support else "" for t, j in judged.items()}


@pytest.mark.parametrize(
    ("texts", "answer"),
    [(BORNE_OUT, "yes"), (CONTRADICTED, "no"), (NEITHER, "")],
    ids=["confirmed", "contradicted", "neither"],
)
def test_phrasings(tmp_path, texts, answer):
    given = answers(write(tmp_path, SHOP_FILES), texts)
    assert {text: said for text, said in given.items() if said != answer} == {}


def test_a_monorepo_contradicts_nothing_that_one_of_its_parts_uses(tmp_path):
    texts = """We use npm
We use pnpm
Use pnpm, not npm
Never use npm
Tests run with Jest
We use Vitest, not Jest
We use Node 18
We use Node 22
We use MySQL
The backend is Express
The backend is Django
We use Poetry
Indent with tabs
Indent with 2 spaces"""
    given = answers(write(tmp_path, MONOREPO), texts)
    assert "no" not in given.values()
    assert (given["We use npm"], given["We use pnpm"], given["Never use npm"]) == ("yes", "yes", "")
