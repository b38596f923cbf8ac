import pytest

from memtui.core.distill.choices import approves, confirms_fix, read_choice, reports_failure

NUMBERED = """There are three ways to queue the jobs:

1. **Celery** - the usual pick, but it needs a broker.
2. **Procrastinate** - keeps jobs in Postgres, so queueing is transactional.
   It has fewer plugins.
3. **RQ** - small, and needs Redis.

I'd recommend option 2. Which do you want?"""
HEADED = """### Option A: wkhtmltopdf
Quick, but no longer maintained.

```sh
1. not an option
```

### Option B: WeasyPrint (recommended)
Pure Python.

Which one?"""
BULLETS = "Two ways:\n- **Polling**: simple.\n- **Webhooks**: quick.\n\nWhich do you prefer?"
TABLE = "| Option | Cost |\n|---|---|\n| A. Fly | low |\n| B. Render | high |\n\nYour pick?"


@pytest.mark.parametrize(
    ("reply", "prompt", "names"),
    [
        (NUMBERED, "yeah 2. the transactional thing sells it", ["Procrastinate"]),
        (NUMBERED, "the second one", ["Procrastinate"]),
        (NUMBERED, "1 and 3", ["Celery", "RQ"]),
        (NUMBERED, "do 1-3", ["Celery", "Procrastinate", "RQ"]),
        (NUMBERED, "go with your recommendation", ["Procrastinate"]),
        (NUMBERED, "let's use rq", ["RQ"]),
        (NUMBERED, "1. yes 2. no 3. sure", ["Celery", "RQ"]),
        (HEADED, "A it is", ["wkhtmltopdf"]),
        (HEADED, "scratch that, weasyprint then", ["WeasyPrint"]),
        (HEADED, "ok, whatever you suggest", ["WeasyPrint"]),
        (BULLETS, "webhooks please", ["Webhooks"]),
        (TABLE, "b", ["Render"]),
        ("Should we use Redis or NATS?", "nats", ["NATS"]),
        ("Should we use Redis or NATS?", "the former", ["Redis"]),
        ("I can (a) pin the version, or (b) vendor it.", "b)", ["vendor it"]),
    ],
)
def test_a_pick_is_found_however_it_is_put(reply, prompt, names):
    assert [option.name for option in read_choice(reply, prompt).picked] == names


def test_a_choice_has_the_details_the_others_and_the_reason():
    choice = read_choice(NUMBERED, "yeah 2. the transactional thing sells it")
    (picked,) = choice.picked
    assert NUMBERED[picked.start : picked.end].endswith("It has fewer plugins.")
    assert [(o.label, o.name) for o in choice.others] == [("1", "Celery"), ("3", "RQ")]
    assert NUMBERED[choice.others[1].start : choice.others[1].end].endswith("needs Redis.")
    assert choice.reason == "the transactional thing sells it"


@pytest.mark.parametrize(
    "prompt",
    [
        "what's 2?",
        "2?",
        "not 2",
        "2 is too slow",
        "2. no",
        "maybe 2",
        "7",
        "2 tests fail now",
        "a new bug came up",
        "no celery",
        "celery is a pain to run",
        "1. no 2. no",
        "explain option 2",
        "",
    ],
)
def test_a_question_a_refusal_or_another_matter_picks_nothing(prompt):
    assert read_choice(NUMBERED, prompt) is None


@pytest.mark.parametrize(
    "prompt",
    [
        "yes",
        "ok",
        "ok do it",
        "sounds good, and also bump the version",
        "let's go with that",
        "implement it",
        "LGTM",
        "yes but don't commit",
        "yep. and can you update the docs?",
        "oui, vas-y",
        "好的",
    ],
)
def test_approvals(prompt):
    assert approves(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "no",
        "yeah no",
        "yes, but not like that",
        "sure, but why?",
        "ok so what does the cache do?",
        "ok now fix the login page",
        "yeah that didn't work",
        "sounds good, let me think about it",
        "yesterday's build is gone",
        "sure?",
        "do it in Rust instead",
    ],
)
def test_what_is_no_approval(prompt):
    assert not approves(prompt)


@pytest.mark.parametrize(
    ("prompt", "confirms", "fails"),
    [
        ("that did it", True, False),
        ("works now", True, False),
        ("Nice! That fixed it. On to the docs", True, False),
        ("great, commit it", True, False),
        ("does it work now?", False, False),
        ("check that it works", False, False),
        ("it worked before", False, False),
        ("add error handling to the parser", False, False),
        ("retry if the upload fails", False, False),
        ("still broken", False, True),
        ("CI fails", False, True),
        ("it's not working", False, True),
        ("look:\nTraceback (most recent call last):\n  File 'a.py'", False, True),
    ],
)
def test_word_of_success_and_of_failure(prompt, confirms, fails):
    assert (confirms_fix(prompt), reports_failure(prompt)) == (confirms, fails)
