"""An item of a rules file keeps what governs it, in its author's words."""

import pytest

from memtui.core.importers.sources.markdown import rules_in
from memtui.core.text.leads import plainly


def read(markdown):
    """Each item's text, after its context in brackets."""
    return [f"[{r.context}] {r.text}" if r.context else r.text for r in rules_in(markdown)]


@pytest.mark.parametrize(
    "heading",
    [
        "Things you should never do",
        "Never",
        "DON'T",
        "What NOT to do",
        "Common mistakes",
        "Bad examples",
        "Deprecated",
        "Anti-patterns",
        "🚫 Off limits",
        "❌",
        "Things we tried that didn't work",
        "Non-goals",
        "What gets a pull request closed",
        "Only for a hotfix",
        "Ask first",
        "When the build is red",
        "Roadmap",
        "Niemals",
        "Was du lassen sollst",
        "À proscrire",
        "Czego unikać",
        "Jangan lakukan",
        "やってはいけないこと",
        "Чего не делать",
    ],
)
@pytest.mark.parametrize(
    "shape",
    ["# App\n## {}\n- {}", "**{}**\n- {}", "{}:\n\n1. {}", "- {}:\n  - {}", "## {}\n{}"],
)
def test_words_that_may_reverse_or_limit_an_item_open_its_text(heading, shape):
    (rule,) = rules_in(shape.format(heading, "Commit the build output"))
    assert rule.text.replace(" (step 1)", "") == f"{heading}: Commit the build output"
    assert rule.quote == "Commit the build output"


@pytest.mark.parametrize(
    ("markdown", "items"),
    [
        ("## Never\n### Git\n- Force-push to main", ["[Git] Never: Force-push to main"]),
        ("# Never\n## Git\n- Force-push to main", ["[Git] Never: Force-push to main"]),
        ("## Never\n- Do not push\n## Git\n- Tag it", ["Do not push", "[Git] Tag it"]),
        ("Never do these:\n### Git\n- Push it", ["[Git] Never do these: Push it"]),
        (
            "Reviewers reject all of the following.\n- Push it",
            ["Reviewers reject all of the following: Push it"],
        ),
        (
            "## Sync\nAll in this section is obsolete.\n### Git\n- Push it",
            ["[Sync > Git] All in this section is obsolete: Push it"],
        ),
        ("**Don't:**\n- Push it\n\nRun the linter.", ["Don't: Push it", "Run the linter."]),
        ("**Don't**\n- Push it\n\n**Do**\n- Tag it", ["Don't: Push it", "[Do] Tag it"]),
        (
            "## Anti-patterns\n- Files end in `.up.sql` (not `.sql`)",
            ["Anti-patterns: Files end in `.up.sql` (not `.sql`)"],
        ),
        (
            "## Mistakes\n### ❌ Bad\n- Use var\n### ✅ Good\n- Use const",
            ["Mistakes: ❌ Bad: Use var", "[Mistakes] ✅ Good: Use const"],
        ),
        ("## Never\n- ✅ Use const", ["✅ Use const"]),
        ("## Never\n- Use SQL\n\nUse the ORM instead.", ["Never: Use SQL", "Use the ORM instead."]),
        ("## Mistakes\n- Use SQL; ask the ORM instead", ["Mistakes: Use SQL; ask the ORM instead"]),
        ("## Dos and don'ts\n### Do\n- Tag it", ["[Dos and don'ts] Do: Tag it"]),
        ("Bad:\n```js\nvar x\n```\n- Tag each release", ["Bad: `var x`", "Tag each release"]),
        ("❌ Use var\n✅ use const", ["❌ Use var", "✅ use const"]),
        ("**Bad:** Use var. Skip the tests.", ["Bad: Use var.", "Bad: Skip the tests."]),
        (
            "In a hotfix, skip the soak. Deploy the fix at once.",
            ["In a hotfix, skip the soak.", "In a hotfix: Deploy the fix at once."],
        ),
        ("Never touch it. Except when I ask.", ["Never touch it. Except when I ask."]),
        ("<never>\n- Push it\n</never>\n- Tag it", ["never: Push it", "Tag it"]),
        ('<rules if="in CI">\nSkip the hooks.\n</rules>', ["if in CI: Skip the hooks."]),
        (
            '<important if="testing">\n## Mocks\n- Fake it\n</important>\n\nTag each release.',
            ["[Mocks] if testing: Fake it", "Tag each release."],
        ),
        ("<anti_patterns>\n## Mistakes\n- Push it\n</anti_patterns>", ["Mistakes: Push it"]),
        ("@docs/a.md\n\n- Tag each release", ["Tag each release"]),
        ("**When:** at the start. Run the linter.", ["When: at the start.", "Run the linter."]),
        ("<details>\n<summary>Old</summary>\n\n- Use yarn\n</details>", ["Old: Use yarn"]),
        ("| Do | Don't |\n|-|-|\n| Use uv | Use pip |", ["Do: Use uv; Don't: Use pip"]),
        ("## Never\n```sh\ngit push -f\n```", ["Never: `git push -f`"]),
        ("```sh\n# Wrong\nnpm i\n```", ["Wrong: `npm i`"]),
        (
            "A PR must have:\n- a test,\n- a title",
            ["A PR must have: a test", "A PR must have: a title"],
        ),
        (
            "- **.env**: secrets\n  - Never commit this file",
            [".env: secrets", ".env: Never commit this file"],
        ),
        (
            "## Release process\n1. Tag it\n3. Push it",
            ["Release process (step 1): Tag it", "Release process (step 3): Push it"],
        ),
    ],
)
def test_what_governs_an_item_and_where_that_ends(markdown, items):
    assert read(markdown) == items


@pytest.mark.parametrize(
    ("markdown", "items"),
    [
        ("# Shop\n## Backend\n### Jobs\n- Use Celery", ["[Backend > Jobs] Use Celery"]),
        ("# Shop\n## General guidelines\n- Use Celery", ["Use Celery"]),
        ("# Web\n- Use tabs\n# Server\n- Use spaces", ["[Web] Use tabs", "[Server] Use spaces"]),
        ("## Architecture\n### Jobs\n- Use Celery", ["[Jobs] Use Celery"]),
        ("- **Jobs**\n  - Use Celery", ["[Jobs] Use Celery"]),
        (
            "- Start each feature with a failing acceptance test\n  - Keep it small",
            ["Start each feature with a failing acceptance test", "Keep it small"],
        ),
        ("## Never mock the database", ["Never mock the database"]),
    ],
)
def test_the_other_headings_are_its_context(markdown, items):
    assert read(markdown) == items


@pytest.mark.parametrize(
    "markdown",
    [
        "## TODO\n- [ ] Drop the users table\n- [x] Add the index\n- Rename the app",
        "## Migration\n- [ ] Drop the users table",
        "- TODO: drop the users table",
        "**Testing**\n\n**Deployment:**",
        "Usage",
        "## Contents\n1. [Setup](#setup) - how to start\n2. Testing and linting",
        "- ~~Use yarn for everything~~",
        "Expected output:\n```\nAll 12 tests passed\n```",
        "```\n┌───────┐\n│ a → b │\n└───────┘\n```",
        "```py\ndef f():\n    pass  # always run this\n```\n\nThis returns nothing at all.",
        "```sh\nif true; then\n  rm -r out  # clean\nfi\n```",
        "| User | Password |\n|-|-|\n| admin | xK9mQ2vLp8zR |",
        "-----BEGIN RSA PRIVATE KEY-----\nMII Eow IBA\nQx9 fA2 kLm\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_what_is_no_fact(markdown):
    assert read(markdown) == []


@pytest.mark.parametrize(
    ("markdown", "items"),
    [
        ("## Before merging\n- [ ] Run the linter", ["Before merging: Run the linter"]),
        (
            "| Flag | Purpose |\n|-|-|\n| `-m a|b` | The mode |",
            ["Flag: `-m a|b`; Purpose: The mode"],
        ),
        ("## Setup\n```sh\nuv sync\nuv run app\n```", ["Setup: `uv sync`; `uv run app`"]),
        ("## Check\n```console\n$ make test\nok, 12 passed\n```", ["Check: `make test`"]),
        ('```sh\ngit commit -m "fix #1"  # commit\n```', ['Commit: `git commit -m "fix #1"`']),
        ("```sh\ncd web\n\n# Build\nmake\n```", ["[`cd web`] Build: `make`"]),
        (
            "```\nsrc/\n├── api/   # Routes\n│   └── a.py  # Login\n└── db.py  # Queries\n```",
            ["`src/api/`: Routes", "`src/api/a.py`: Login", "`src/db.py`: Queries"],
        ),
        (
            "Before a commit, check:\n1. Do the tests pass?",
            ["Before a commit, check: Do the tests pass?"],
        ),
        ("Use this format:\n```yaml\na: 1\nb: 2\n```", ["Use this format: `a: 1 ⏎ b: 2`"]),
        (
            "```sh\n# Link it\nnpm link\napp  # Open it\n```",
            ["Link it: `npm link`", "Open it: `app`"],
        ),
        ("Commit format:\n```\n<type>: <what>\n```", ["Commit format: `<type>: <what>`"]),
        (
            "Use `Form()` for all prompts:\n```go\nf := Form()\nf.Run()\n```",
            ["Use `Form()` for all prompts"],
        ),
    ],
)
def test_checklists_tables_and_code_stay_useful(markdown, items):
    assert read(markdown) == items


def test_an_item_knows_all_of_its_lines():
    markdown = (
        "Use uv. Never call\npip here.\n\n- Keep it\n  short\n\n```sh\n# Run\nmake \\\n  all\n```"
    )
    assert [(rule.line, rule.last_line, rule.quote) for rule in rules_in(markdown)] == [
        (1, 1, "Use uv."),
        (1, 2, "Never call pip here."),
        (4, 5, "Keep it short"),
        (9, 10, "make \\ all"),
    ]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Things you should never do: Commit it", "Never commit it"),
        ("🚫 Never do: Commit it", "Never commit it"),
        ("In CI: Don't: Use pip", "In CI: Never use pip"),
        ("Do: Use uv; Don't: Use pip", "Use uv; Never use pip"),
        ("Anti-patterns: Don't use pip", "Don't use pip"),
        ("We removed Redis: it was slow", "We removed Redis: it was slow"),
        ("Anti-patterns: Use pip", None),
        ("Never: Files must end in .sql", None),
        ("Deprecated: Use pip", None),
    ],
)
def test_only_a_plain_prohibition_is_compared_as_one(text, plain):
    assert plainly(text) == plain


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_of_imports_is_no_part_of_the_item_above_or_below(ending):
    lines = ["@AGENTS.md", "Use tabs in Go files", "- Tag each release", "@docs/a.md @b.md", ""]
    rules = [(rule.text, rule.line, rule.last_line) for rule in rules_in(ending.join(lines))]
    assert rules == [("Use tabs in Go files", 2, 2), ("Tag each release", 3, 3)]
    assert read("Follow the style in\n@docs/a.md") == ["Follow the style in @docs/a.md"]


@pytest.mark.parametrize(("bad", "good"), [("Wrong", "Right"), ("Bad", "Good"), ("Don't", "Do")])
def test_a_sentence_with_a_side_of_its_own_is_not_under_the_other(bad, good):
    sentences = [f"{bad}: use print for logging.", f"{good}: use the logger."]
    assert read("\n".join(sentences)) == sentences
    assert read(" ".join(sentences[::-1])) == sentences[::-1]


@pytest.mark.parametrize("order", ["Never call it", "Don't call it", "Always wrap them"])
def test_an_order_about_it_stays_with_what_it_means(order):
    assert read(text := f"Use Celery for jobs. {order} from views.") == [text]


@pytest.mark.parametrize(
    "label", ["**Never:**", "**Never**", "Never:", "NEVER", "❌ Never:", "never:"]
)
def test_a_label_straight_after_a_list_heads_the_next(label):
    first, second = read(f"- Write small functions\n{label}\n- Mock the database\n")
    assert first == "Write small functions"
    assert second.lower().endswith("never: mock the database")


def test_an_unindented_line_joins_the_item_above_only_if_it_wraps_it():
    assert read("- Tag each release\nUse Celery for jobs") == [
        "Tag each release",
        "Use Celery for jobs",
    ]
    for above, below in (
        ("Tag each release", "on the main branch"),
        ("For background jobs always use", "Celery with Redis"),
        (
            "Keep every price as an integer number of cents, in the tables of",
            "PostgreSQL and Redis",
        ),
        ("Tag each release.", "Unless it is a draft."),
    ):
        assert read(f"- {above}\n{below}") == [f"{above} {below}"]


def test_a_lead_line_straight_after_a_list_is_kept_with_the_next():
    markdown = "- Tag each release\nThese are forbidden:\n- Mock the database"
    assert read(markdown) == ["Tag each release", "These are forbidden: Mock the database"]


def test_lines_keep_their_numbers_after_a_summary():
    markdown = (
        "<details>\n<summary>Git</summary>\n\n- Tag each release\n</details>\n- Sign each tag"
    )
    assert [(rule.line, rule.context) for rule in rules_in(markdown)] == [(4, "Git"), (6, "")]


@pytest.mark.parametrize(
    "form",
    [
        "{}:\n{}\n{}\n",
        "{}\n{}\n{}\n",
        "{}\n\n{}.\n\n{}.\n\n",
        "- {}:\n- {}\n- {}\n",
        "1. {}:\n- {}\n- {}\n",
        "1. **{}**\n  - {}\n  - {}\n",
        "> **{}:**\n\n- {}\n- {}\n\n",
        "{}:\n  - {}\n  - {}\n",
        "{}:\n- {}\n\n```py\nx = 1\ny = 2\n```\n\n- {}\n\n",
    ],
)
@pytest.mark.parametrize("is_never_first", [False, True])
def test_loosely_written_lists_keep_their_sides(form, is_never_first):
    good = ("ALWAYS", "Write small functions", "Tag each release")
    bad = ("NEVER", "Mock the database", "Commit build output")
    sides = (bad, good) if is_never_first else (good, bad)
    rules = rules_in("".join(form.format(*side) for side in sides))
    told = {rule.text.rstrip(".") for rule in rules if "x = 1" not in rule.text}
    assert told == {*good[1:], *(f"NEVER: {item}" for item in bad[1:])}


def test_a_label_that_has_lost_its_items_heads_no_others():
    markdown = "- Never:\n- Tag each release\n- Always:\n  - Write small functions"
    assert "Tag each release" in read(markdown)


def test_a_numbered_label_ends_with_the_items_that_are_indented_under_it():
    markdown = "1. **Never**\n  - Mock the database\n\n- Tag each release"
    assert read(markdown) == ["Never: Mock the database", "Tag each release"]


@pytest.mark.parametrize(
    "reversal",
    [
        "Never do either of the above",
        "Don't do any of the above",
        "Avoid all of the above",
        "Do not run the commands above",
        "Do none of the above",
        "None of the above is allowed",
        "Both of the above are forbidden",
        "Never do the above on a Friday",
    ],
)
@pytest.mark.parametrize("shape", ["\n{}.", "{}.", "\n**{}**", "\n> {}.", "- {}", "\nWarning: {}!"])
def test_a_reversal_below_its_list_opens_each_item(reversal, shape):
    markdown = f"- Push to main\n- Skip the hooks\n{shape.format(reversal)}\n\n- Tag each release"
    if shape.startswith("-"):
        markdown = markdown.replace("\n\n", "\n## Rules\n")
    first, second, third = (rule.text for rule in rules_in(markdown))
    assert first.endswith(f"{reversal}: Push to main")
    assert second.endswith(f"{reversal}: Skip the hooks")
    assert plainly(first) in (None, "Never push to main")
    assert third == "Tag each release"


@pytest.mark.parametrize(
    ("markdown", "items"),
    [
        (
            "```sh\ngit push -f\n```\n> Never run these. Releases are cut by the bot.",
            ["Never run these: `git push -f`", "Releases are cut by the bot."],
        ),
        (
            "- Run the linter\n\nNever do these.\n\n- Push to main",
            ["Run the linter", "Never do these: Push to main"],
        ),
        (
            "- Run the linter\n\nNever skip any of the above.",
            ["Run the linter", "Never skip any of the above."],
        ),
        (
            "- Run the linter\n\nAvoid files above 500 lines.",
            ["Run the linter", "Avoid files above 500 lines."],
        ),
    ],
)
def test_what_a_sentence_below_a_block_reverses(markdown, items):
    assert read(markdown) == items


@pytest.mark.parametrize(
    "paragraph",
    [
        "Is the ticket marked as frozen? Leave the branch alone until Monday.",
        "The ledger table is append-only. Don't write a migration against it.",
        "If a fix exists, don't send another.\nInstead, help its author.",
        "Each job takes a lock and a lease. Both are released at exit.",
        "Keys rotate weekly (ask the admin. She holds the spare ones).",
    ],
)
def test_a_sentence_stays_with_the_one_that_it_needs(paragraph):
    assert read(paragraph) == [paragraph.replace("\n", " ")]


def test_a_bold_subheading_heads_its_paragraph_but_an_order_stands_alone():
    rest = "The first call takes ten seconds. Warn the customer before a demo."
    assert read(f"**Slow mornings.** {rest}") == [
        "Slow mornings. The first call takes ten seconds.",
        "[Slow mornings] Warn the customer before a demo.",
    ]
    assert read(f"**Never use sleep.** {rest}")[::2] == [
        "Never use sleep.",
        "Warn the customer before a demo.",
    ]


@pytest.mark.parametrize(
    "condition",
    [
        "Before changing a route, a queue name, or a stored field",
        "When you add, rename or drop a column",
        "For stored data (orders, carts)",
    ],
)
def test_a_condition_is_carried_with_all_of_its_cases(condition):
    markdown = f"{condition}, tell the team. Always add a test for old rows."
    assert read(markdown)[-1] == f"{condition}: Always add a test for old rows."


@pytest.mark.parametrize(
    ("markdown", "items"),
    [
        ("```sh\ncurl $URL \\\n  -H token\n```", ["`curl $URL -H token`"]),
        ("- Follow the guide\n  — it sets the bar", ["Follow the guide — it sets the bar"]),
        ("- `cart.py`\n\n  This module adds prices.", ["`cart.py`: This module adds prices."]),
        ("A good report on a bug contains:\n## Steps\n- Name them", ["[Steps] Name them"]),
        ("### 2. Use the shared client for calls", ["Use the shared client for calls"]),
        ("## PDFKit rules\n- Embed each font", ["[PDFKit rules] Embed each font"]),
    ],
)
def test_layout_neither_changes_an_item_nor_becomes_one(markdown, items):
    assert read(markdown) == items
