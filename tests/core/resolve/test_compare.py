from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.core.distill.claims import parse_fact
from memtui.core.model import Claim, Kind
from memtui.core.resolve.compare import Relation, Verdict, compare, describe, may_clash, restates


def verdict(first, second):
    a, b = parse_fact(first).claim, parse_fact(second).claim
    assert compare(a, b) == compare(b, a)
    return compare(a, b)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use PostgreSQL", "We switched to Postgres"),
        ("The debounce is 500ms", "Debounce for half a second"),
        ("Größe zählt.", "GRÖSSE ZÄHLT"),
        ("日本語で答えて。", "日本語で答えて"),
    ],
)
def test_repeats(first, second):
    assert verdict(first, second) == Verdict(Relation.SAME)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use pytest for tests", "Tests are written with pytest"),
        ("Sessions time out after 60 minutes", "The session timeout is one hour"),
        ("Never push to main", "Don't push directly to main"),
        ("Uploads are limited to 1 GB", "Max upload size is 1024 MB"),
        ("Backups run nightly", "Backups run every 24 hours"),
        ("Receipts are kept for 2 years", "Receipts are kept for 24 months"),
        ("Wir benutzen Postgres", "We use PostgreSQL"),
    ],
)
def test_a_repeat_in_other_words_is_only_alike(first, second):
    assert verdict(first, second) == Verdict(Relation.ALIKE)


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
        ("We use Inkwell", "We replaced Inkwell with Quill", "inkwell"),
        ("Keep it small. We use Jest", "We use Vitest, so rename the mocks", "test runner"),
        ("我们使用MySQL", "我们使用PostgreSQL", "database"),
        ("We render PDFs with weasyprint", "PDFs are rendered by inkwell", "pdfs rendered"),
        ("Standup is at 9:30", "Standup is at 2pm", "standup"),
        ("We release on Mondays", "We release monthly", "release"),
        ("Keep answers short", "I want detailed answers", "answers"),
        ("We use Prisma", "There is no ORM here", "orm"),
        ("can you fix the typo? btw the queue is kafka", "We use RabbitMQ", "queue"),
        ("Wir nutzen Django", "Wir nutzen Django nicht", "django"),
    ],
)
def test_clashes(first, second, reason):
    found = verdict(first, second)
    assert (found.relation, found.reason) == (Relation.CLASH, reason)


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (
            "Orders are stored in MySQL",
            "The orders db is Postgres",
            "Both are about the orders database: one says “MySQL”, the other “Postgres”.",
        ),
        (
            "We use Django",
            "We don't use Django",
            "Both are about “Django”: one says yes, the other no.",
        ),
        (
            "We use Inkwell",
            "We replaced Inkwell with Quill",
            "They differ: one says “Quill”, the other “Inkwell”.",
        ),
    ],
)
def test_a_clash_says_why(first, second, why):
    assert verdict(first, second).why == why


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use Postgres for orders", "We use Redis for the cache"),
        ("We use Postgres for orders", "We use MySQL for billing"),
        ("We use MySQL for billing", "We switched from MySQL to Postgres for orders"),
        ("We use MySQL", "We switched to Postgres for analytics"),
        ("We use React", "We use Tailwind"),
        ("The docs are translated into Japanese", "The docs are now also available in Korean"),
        ("Money is stored as integer cents", "Yen amounts have no minor unit"),
        ("We use Python", "We use TypeScript"),
        ("We use React 18", "We use Node 20"),
        ("Use tabs", "Use spaces in YAML files"),
        ("Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"),
        ("The API listens on port 8080", "Grafana listens on port 3000"),
        ("Retry failed jobs 3 times", "Run jobs on 4 workers"),
        ("Run `make lint` before committing", "Run `make test` before committing"),
        ("Don't use Redis for sessions", "We use Redis"),
        ("Never edit vendor/", "Never edit dist/"),
        ("The log level is debug in staging", "The log level is warn in production"),
        ("We chose Zustand instead of Redux", "We switched from npm to pnpm"),
        ("Orders are stored in Postgres", "Always lock stock rows in SKU order"),
        ("Min replicas is 2", "Max replicas is 10"),
        ("We use Jest", "We might switch to Vitest"),
        ("We use Vue", "My last team used Angular"),
        ("Never push to main", "Run the tests before pushing"),
        ("All three apps share one project", "From now on be brief, like two or three lines"),
        # Nearly the same words, which must not be merged.
        ("The gateway calls the worker", "The worker calls the gateway"),
        ("You must use mocks", "You may use mocks"),
        ("Keep files under 50 lines", "Keep files over 50 lines"),
        ("We use Redis", "We used to use Redis"),
        ("We use C++", "We use C"),
        ("We use Postgres", "We use Postgres; never write triggers"),
        ("Copy config from staging to prod", "Copy config from prod to staging"),
        ("🙂", "🙁"),
    ],
)
def test_facts_that_coexist(first, second):
    assert verdict(first, second) == Verdict(Relation.UNRELATED)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We use Python 3.12", "We use Python 3.12.4"),
        ("Never edit src/", "Never edit src/generated/"),
        ("Don't run tests", "Don't write tests"),
        ("We use Redis", "We use Redis for rate limiting"),
        ("Postgres for orders, Redis for carts", "Redis for orders, Postgres for carts"),
        ("Lint before testing", "Test before linting"),
        ("We use Postgres", "We use Postgres, and maybe we drop the replica"),
        ("We use Postgres", "Postgres needs vacuuming"),
        ("The default branch is main", "main is protected"),
        ("The login timeout is 30s", "The upload timeout is 30s"),
        ("Push to main", "Push to main without review"),
        ("Retry on errors", "Retry unless errors"),
    ],
)
def test_facts_that_differ_a_little_are_not_merged(first, second):
    assert verdict(first, second).relation is not Relation.SAME


def test_a_probable_duplicate_is_left_to_the_person():
    found = verdict("Never commit secrets", "Never commit secret files")
    assert found.relation is Relation.ALIKE


def test_a_repeat_inside_a_request_is_neither_the_same_nor_a_restatement():
    plain, buried, reworded = (
        parse_fact(text).claim
        for text in ("We use SQLite", "can you add an index? the db is sqlite3", "The db is sqlite")
    )
    assert compare(plain, buried).relation is Relation.UNRELATED
    assert not restates(plain, buried)
    assert restates(plain, reworded)


@pytest.mark.parametrize(
    ("said", "claimed"),
    [
        ("We use Vitest", "We use Vitest. Never Jest"),
        ("We use Vitest", "We use Vitest, that didn't change so skip the review"),
        ("Never commit secrets", "Never commit secrets, not even encrypted ones"),
        ("We use Vitest", "We use Vitest. The release check is broken"),
        ("Logs are JSON", "We emit structured JSON logs"),
        ("No deploys on Fridays", "The Friday deploy ban is over"),
        ("Test classes end with Tests", "Test classes are suffixed Spec"),
        ("Reviews are optional", "Reviews are disabled"),
        ("Never go over 300 lines", "Go over 300 lines"),
        ("Run the migrations", "You may run the migrations"),
        ("We use Postgres", "We use Postgres. Maybe drop the replica"),
    ],
)
def test_what_a_repeat_may_pass_over_is_no_restatement(said, claimed):
    assert not restates(parse_fact(said).claim, parse_fact(claimed).claim)


PIECES = """we use not never no , . ? ` " ( ) 1 2.5.1 1e9 16x16 every other day a per s v2 from to
    instead of Postgres mysql src/ / . - was now before for 日本語 İ 🙂 is
    rather than starts with"""
texts = st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join) | st.text(max_size=40)


@given(texts, texts)
def test_any_two_texts_compare_alike_in_either_order(first, second):
    a, b = (Claim(text=text, kind=Kind.RULE) for text in (first, second))
    found = compare(a, b)
    assert found == compare(b, a)
    assert bool(found.reason and found.why) is (found.relation is Relation.CLASH)


def test_declared_alternatives_count_though_the_text_omits_them():
    chosen = Claim(text="We chose Unleash", kind=Kind.DECISION, alternatives=("Flipt",))
    assert compare(chosen, parse_fact("We use Flipt").claim).relation is Relation.CLASH


@pytest.mark.parametrize(
    ("spelled", "digits"),
    [("six", 6), ("sixty", 60), ("thirteen", 13), ("twenty-six", 26), ("two hundred", 200)],
)
def test_a_spelled_number_keeps_its_value_and_its_unit(spelled, digits):
    said = f"Sessions expire after {spelled} hours"
    assert verdict(said, f"Sessions expire after {digits} hours").relation is Relation.SAME
    assert verdict(said, f"Sessions expire after {spelled} days").relation is Relation.CLASH


def test_a_clash_that_the_rules_cannot_see_is_described_by_its_subject():
    texts = ("Friendly fire is always on", "Friendly fire only hurts enemies")
    reason, why = describe(*(parse_fact(text).claim for text in texts))
    assert reason == "friendly fire"
    assert "friendly fire" in why.lower()


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("We use npm", "We use pnpm", "one says “npm”, the other “pnpm”"),
        ("We use pnpm", "We use npm", "one says “pnpm”, the other “npm”"),
        ("We use MySQL", "We switched from MySQL to Postgres", "“MySQL”, the other “Postgres”"),
        ("提交信息要简短", "提交信息要详细", "“提交信息"),
        ("Be bold", "Ask first", "They seem to contradict each other."),
    ],
)
def test_a_description_quotes_the_first_claim_first(first, second, said):
    assert said in describe(parse_fact(first).claim, parse_fact(second).claim)[1]


LONG = (
    "Release checks (all of them run in CI): after you touch `schema/` or `api/`, always regenerate"
    " the client with `npm run gen -- --retries 3`, and commit it. The job fails otherwise."
)


@pytest.mark.parametrize(("was", "planted"), [("always", "never"), ("3", "5"), ("npm", "yarn")])
def test_one_changed_word_in_a_long_line_is_a_clash(was, planted):
    assert verdict(LONG, LONG.replace(was, planted)).relation is Relation.CLASH


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never use moment, dayjs or luxon", "We use luxon"),
        ("Never: push to main", "Push to main"),
        ("Commit the lockfile", "Keep the lockfile out of commits"),
        ("Always use semicolons", "No semicolons in our JS"),
        ("The build target is ES2017", "The build target is ES2022"),
        ("Line length: 88", "Line length: 120"),
        ("The mirror honours the quota", "The mirror ignores the quota"),
        ("Sign the changelog", "Leave the signature out of the changelog"),
        ("Nadia is the release captain", "The release captain is Otto"),
        ("Target Ruby 3.1", "The Ruby version is 3.3"),
        ("Invoices are grouped by month", "Invoices are grouped by customer"),
        ("The lease lasts a quarter of an hour", "The lease lasts 60 minutes"),
    ],
)
def test_other_ways_to_deny_or_to_give_a_value(first, second):
    assert verdict(first, second).relation is Relation.CLASH


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The bastion forwards traffic from the office network", "We have no bastion"),
        ("Use mixins for shared validation behaviour", "Avoid mixins"),
        ("The gateway is nginx", "The gateway terminates public traffic arriving over Caddy"),
    ],
)
def test_a_brief_fact_disputes_a_wordy_one_but_cannot_retire_it(first, second):
    found = verdict(first, second)
    assert (found.relation, found.loose) == (Relation.CLASH, True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Flag: `--depth`; How deep to go (default 3)", "Flag: `--jobs`; How many (default 8)"),
        ("Step 1 of the release checklist", "Step 2 of the release checklist"),
        ("Importer: writes to the cache", "Exporter: never writes to the cache"),
        ("Defined in `src/cart.py`", "Defined in `src/stock.py`"),
        ("Every PR needs one approval", "PRs stay under 400 lines"),
        ("Backups run hourly", "Backups are kept for 35 days"),
        ("Never merge without a review", "Every merge needs a review"),
        ("Binaries are built with `-Os`", "Binaries are built with `-Werror`"),
        ("They are not cached", "Thumbnails are cached"),
        ("Install deps with `poetry install`", "Always lint with `uv run ruff check`"),
        ("Icons are 24px", "We renamed the icons folder to glyphs/"),
        ("gRPC (buf): Config: `buf.yaml`", "Errors of the REST API are JSON"),
        ("The API is gRPC", "Paging is the same as the REST API"),
        ("Exports are capped at 50 MB", "Exports are capped at 20 files"),
        ("`lib/` never imports `app/`", "`app/` imports `lib/`"),
        ("Strip trailing whitespace", "Always strip trailing whitespace from fixtures"),
        ("The shop is written in TypeScript", "Don't use any in TypeScript"),
        ("The lease lasts an hour and a half", "The lease on a shard lasts 90 minutes"),
    ],
)
def test_entries_of_a_list_and_aspects_of_one_thing_coexist(first, second):
    assert verdict(first, second).relation is Relation.UNRELATED


def test_a_rule_for_some_paths_is_an_exception_to_a_general_one():
    general = parse_fact("Always write new tests").claim
    limited = replace(parse_fact("Never write new tests").claim, paths=("legacy/**",))
    assert compare(general, limited).relation is Relation.UNRELATED
    assert may_clash(general, limited)


@given(texts, texts)
def test_every_clash_is_a_possible_one_and_any_two_texts_can_be_described(first, second):
    a, b = (Claim(text=text, kind=Kind.RULE) for text in (first, second))
    assert may_clash(a, b) or compare(a, b).relation is not Relation.CLASH
    assert all(describe(a, b))
