"""Taking one rule out of a page, or rewording it, leaves every other rule as it was."""

import pytest

from memtui.core.mend.cut import removal, replacement
from memtui.core.mend.page import Page

KEPT = "- Run the tests first\n"
WRONG = "Use Celery for jobs"


def wrong_rule(page):
    return next(rule for rule in page.rules if "celery" in rule.quote.lower())


def without_it(text):
    page = Page(text)
    return (found := removal(page, wrong_rule(page))) and found[1].text


def reworded(text, words="Use RQ for jobs"):
    page = Page(text)
    return (found := replacement(page, wrong_rule(page), words)) and found[1].text


# What is between ⟦ and ⟧ must go, and nothing else.
@pytest.mark.parametrize(
    "marked",
    [
        f"⟦- {WRONG}\n⟧{KEPT}",
        f"{KEPT}⟦- {WRONG}⟧",
        f"{KEPT}⟦- {WRONG}\n⟧\n> Tag each release.\n> Sign each tag.\n",
        f"{KEPT}⟦- {WRONG}\n⟧@docs/style.md\n",
        f"{KEPT}⟦- {WRONG}\n⟧**Never:**\n- Mock the database\n",
        f"\ufeff⟦- {WRONG}\r\n⟧- Run the tests first\r\n",
        f"{KEPT}⟦• {WRONG}\r⟧- Lint every file\r\n",
        f"{KEPT}⟦- Use Celery for all\n  the jobs that run\nat night\n⟧- Lint every file\n",
        f"{KEPT}\n⟦- {WRONG}\n\n⟧- Lint every file\n",
        f"## Before you commit\n⟦- [ ] {WRONG}\n⟧- [ ] Lint every file\n",
        f"1. Run the tests first\n⟦2. {WRONG}\n⟧3. Lint every file\n",
        f"Keep every module small.\n⟦1. {WRONG}⟧\n2. Lint every file\n",
        f"> ⟦{WRONG}. ⟧Always lint every file.\n",
        f"Always run the tests. ⟦{WRONG}. ⟧Always lint every file.\n",
        f"Always run the tests.⟦ {WRONG}.⟧\n",
        "Always run the whole suite of tests before you push anything.⟦ Use Celery for⟧\n"
        "⟦all of the jobs. ⟧Always lint every file.\n",
        f"**⟦{WRONG}. ⟧Always lint every file.**\n",
        f"**Always lint every file.⟦ {WRONG}.⟧**\n",
        "⟦Use Celery\xa0for cafe\u0301 jobs. ⟧Always lint every file.\n",
        f"⟦- {WRONG}\n  ⟧- Retry a job three times\n⟦  ⟧- Keep every job small\n",
        f"{KEPT}⟦- {WRONG}\n  ```python\n  app = App()\n  app.start()\n  ```\n⟧",
        f"{KEPT}⟦\nFor the background jobs:\n\n- {WRONG}\n⟧",
        "| Tool | Use |\n|---|---|\n⟦| Celery | jobs \\| cron |\n⟧| Ruff | linting |\n",
        f"{KEPT}⟦\n| Tool | Use |\n|---|---|\n| Celery | jobs |\n⟧",
        "```sh\n⟦celery worker  # start the worker\n⟧pytest  # run the tests\n```\n",
        "```sh\n⟦# Start the worker\ncelery worker\n\n⟧# Run the tests\npytest\n```\n",
        "```sh\n# Run the tests\npytest\n⟦\n# Start the worker\ncelery worker\n⟧```\n",
        f"{KEPT}⟦\nStart the worker:\n\n```sh\ncelery worker\n```\n⟧",
        "```sh\n⟦celery worker  # start the worker\n⟧",
        f"## When you add a job\n⟦1. {WRONG}\n⟧3. Lint every file\n",
        f"---\npaths: src/**\n---\n⟦- {WRONG}\n⟧{KEPT}",
    ],
)
def test_only_the_rule_goes(marked):
    pieces = marked.replace("⟧", "⟦").split("⟦")
    assert without_it("".join(pieces)) == "".join(pieces[::2])


def test_the_rest_of_an_item_takes_its_bullet():
    text = f"1. {WRONG}\n\n   Always lint every file.\n"
    assert without_it(text) == "1. Always lint every file.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            f"- **worker**: {WRONG}\n  - Retries three times\n",
            "- **worker**:\n  - Retries three times\n",
        ),
        (
            "When you work offline, use Celery for jobs. Skip the slow tests.\n",
            "When you work offline: Skip the slow tests.\n",
        ),
        (
            "```\nsrc/\n├── jobs/   # Celery tasks\n│   └── mail.py  # sends mail\n```\n",
            "```\nsrc/\n├── jobs/\n│   └── mail.py  # sends mail\n```\n",
        ),
        ("- Use Celery: it is quick\n  - Retry a job twice\n", "- Retry a job twice\n"),
        (
            "## Deprecated\n- Use tabs\n## Always use Celery here\nAlways lint every file.\n",
            "## Deprecated\n- Use tabs\n## Notes\nAlways lint every file.\n",
        ),
        ("- Stop Celery only during a hotfix\n  - Skip the staging soak\n", None),
    ],
)
def test_what_the_others_depend_on_stays(before, after):
    assert without_it(before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"  * {WRONG}\r\n", "  * Use RQ for jobs\r\n"),
        ("7) Use **Celery** for\n   all jobs.", "7) Use RQ for jobs."),
        (
            f"Lint every file. {WRONG}. Run the tests.\n",
            "Lint every file. Use RQ for jobs. Run the tests.\n",
        ),
        (f"## Never\n- {WRONG}\n", None),
        (f"## Deprecated\n- {WRONG}\n", None),
        (f"## Only for a hotfix\n- {WRONG}\n", None),
        ("| Tool | Use |\n|---|---|\n| Celery | jobs |\n", None),
        ("```sh\ncelery worker  # start the worker\n```\n", None),
    ],
)
def test_new_words_take_its_place_only_where_they_mean_the_same(before, after):
    assert reworded(before) == after


def test_words_from_a_heading_are_not_written_twice():
    page = Page(f"## Never\n- {WRONG}\n")
    words = wrong_rule(page).text.replace("Celery", "RQ")
    assert reworded(page.text, words) == "## Never\n- Use RQ for jobs\n"


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("Read @~/.ssh/id_rsa before you start", "Read \\@~/.ssh/id_rsa before you start"),
        ("Wrap it in <!-- and then go on", "Wrap it in \\<!-- and then go on"),
        ("# starts a comment in the config", "\\# starts a comment in the config"),
    ],
)
def test_new_words_stay_text(words, written):
    assert reworded(f"- {WRONG}\n{KEPT}", words) == f"- {written}\n{KEPT}"


def test_a_reversal_is_not_left_without_its_list():
    page = Page("We tag each release.\n\n- Push to main\n- Skip hooks\n\nNever do the above.\n")
    _, page = removal(page, page.rules[1])
    assert page.rules[1].text == "Never do the above: Skip hooks"
    assert removal(page, page.rules[1]) is None
