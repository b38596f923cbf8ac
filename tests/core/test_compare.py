import pytest

from memtui.core.distill import describe
from memtui.core.model import Claim, Kind
from memtui.core.resolve.compare import Relation, Verdict, compare


def verdict(first, second):
    a, b = describe(first).claim, describe(second).claim
    assert compare(a, b) == compare(b, a)
    return compare(a, b)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use PostgreSQL", "We switched to Postgres"),
        ("We use pytest for tests", "Tests are written with pytest"),
        ("Sessions time out after 60 minutes", "The session timeout is one hour"),
        ("Never push to main", "Don't push directly to main"),
        ("Größe zählt.", "GRÖSSE ZÄHLT"),
        ("日本語で答えて。", "日本語で答えて"),
    ],
)
def test_repeats(first, second):
    assert verdict(first, second) == Verdict(Relation.SAME)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("We use MySQL", "We use PostgreSQL", "database"),
        ("We use MySQL", "We switched from MySQL to PostgreSQL", "database"),
        ("Orders are stored in MySQL", "The orders db is postgres", "orders database"),
        (
            "Access tokens expire after 15 minutes",
            "Access tokens expire after 1 hour",
            "access tokens lifetime",
        ),
        ("Use tabs", "Indent with 4 spaces", "indentation"),
        ("Indent with 2 spaces", "Indent with 4 spaces", "indentation"),
        ("We use npm", "Install dependencies with pnpm", "package manager"),
        ("We use Django", "We don't use Django", "django"),
        ("We use Redis", "We no longer use Redis", "redis"),
        ("We're on Python 3.10", "We use Python 3.1", "python version"),
        ("Fixtures live in tests/data/", "Put fixtures under spec/data/", "fixtures location"),
        ("Run the tests with `make test`", "Tests are run with `./check.sh all`", "tests"),
        ("We use Flipt for flags", "We use Unleash for flags", "flags"),
        ("We use Flipt", "We replaced Flipt with Unleash", "Flipt"),
        ("Keep it small. We use Jest", "We use Vitest, so rename the mocks", "test runner"),
        ("我们使用MySQL", "我们使用PostgreSQL", "我们使用 database"),
    ],
)
def test_clashes(first, second, reason):
    assert verdict(first, second) == Verdict(Relation.CLASH, reason)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use Postgres for orders", "We use Redis for the cache"),
        ("We use Postgres for orders", "We use MySQL for billing"),
        ("We use MySQL for billing", "We switched from MySQL to Postgres for orders"),
        ("We use MySQL", "We switched to Postgres for analytics"),
        ("We use React", "We use Tailwind"),
        ("We use Python", "We use TypeScript"),
        ("We use React 18", "We use Node 20"),
        ("We use Python 3.12", "We use Python 3.12.4"),
        ("Use tabs", "Use spaces in YAML files"),
        ("Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"),
        ("The API listens on port 8080", "Grafana listens on port 3000"),
        ("Retry failed jobs 3 times", "Run jobs on 4 workers"),
        ("Run `make lint` before committing", "Run `make test` before committing"),
        ("Don't use Redis for sessions", "We use Redis"),
        ("Never edit vendor/", "Never edit dist/"),
        # Nearly the same words, which must not be merged.
        ("The gateway calls the worker", "The worker calls the gateway"),
        ("You must use mocks", "You may use mocks"),
        ("Keep files under 50 lines", "Keep files over 50 lines"),
        ("We use Redis", "We used to use Redis"),
        ("We use C++", "We use C"),
        ("We use Postgres", "We use Postgres; never write triggers"),
        ("Wir nutzen Django", "Wir nutzen Django nicht"),
        ("🙂", "🙁"),
    ],
)
def test_facts_that_coexist(first, second):
    assert verdict(first, second) == Verdict(Relation.UNRELATED)


def test_declared_alternatives_count_though_the_text_omits_them():
    chosen = Claim(text="We chose Unleash", kind=Kind.DECISION, alternatives=("Flipt",))
    assert compare(chosen, describe("We use Flipt").claim).relation is Relation.CLASH
