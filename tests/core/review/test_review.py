from datetime import datetime
from types import SimpleNamespace

import pytest
from untidy import NO_PYTEST, duplicated, fails_then_works, make_untidy, remembered, sessions

from memtui.core import clock
from memtui.core.curate.facts import confirm, demote, edit
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.review import answers
from memtui.core.review.scan import scan
from memtui.core.review.suggestions import CUES, lapse, suggestions
from memtui.core.store.facts import list_receipts
from memtui.core.store.view import EVERYTHING, GLOBAL_ONLY, View
from support import SHOP, facts, statuses, stored_bytes

PROJECTS = (SHOP, "/home/dev/blog", "/home/dev/game")


def review(store, view=EVERYTHING):
    return suggestions(store, view, scan(store, view))


def texts(store, view=EVERYTHING):
    return [suggestion.text for suggestion in review(store, view)]


@pytest.mark.parametrize("answer", [answers.accept, answers.dismiss, answers.reject])
def test_each_answer_is_remembered_and_can_be_undone(store, logs, answer):
    make_untidy(store, logs)
    before, found = statuses(store), review(store)
    assert [s.move for s in found] == ["rule", "rule", "merge", "promote", "confirm", "confirm"]
    assert statuses(store) == before
    for suggestion in found:
        answer(store, suggestion)
        assert [s.id for s in review(store)] == [s.id for s in found if s is not suggestion]
        undo(store)
        assert statuses(store) == before
    assert [s.id for s in review(store)] == [s.id for s in found]


def test_an_instruction_in_several_wordings_becomes_a_rule_with_its_receipts(store, logs, shop):
    wordings = iter(
        [
            "Please update the changelog.",
            "you forgot to update the changelog!",
            "Good. Update changelog too",
        ]
    )
    made = sessions(store, logs, lambda t: t.prompt(next(wordings)))
    assert not review(store, GLOBAL_ONLY)
    (suggestion,) = review(store, View(shop))
    fact = answers.accept_as(store, suggestion, "Every change gets a release note")
    assert (fact.kind, fact.status, fact.project_id) == ("rule", "current", shop)
    assert {r.session for r in list_receipts(store, fact.id)} == {t.id for t in made}
    assert not review(store)
    with pytest.raises(RefusedError, match="changed elsewhere"):
        answers.accept(store, suggestion)


def test_a_dismissed_rule_stays_away_when_it_recurs_again_or_elsewhere(store, logs):
    def ask(transcript):
        transcript.prompt("Run the linter before you commit")

    sessions(store, logs, ask)
    answers.dismiss(store, *review(store))
    sessions(store, logs, ask, folders=PROJECTS)
    assert not review(store)
    undo(store)
    assert answers.accept(store, *review(store)).scope == "global"


JUNK = """yes | y | continue | ok go ahead | keep going | /review always use tabs | try again
| commit and push | run the tests | fix the failing tests | add tests | use that one | don't do that
| Reply with exactly the word: ok | List the files | what does it do? | no worries | never mind
| make sure it works | update it | should we use Mongo? | ```\nalways use tabs\n``` | stop | no
| don't worry about the warning | run it again | use option 2 | remove line 12 | thanks
| make sure the tests pass | no errors | don't stop | no thanks | use the second one | keep both
| no, still broken | restart the server | don't see any difference | no output
| do not commit yet"""


def test_junk_is_never_a_rule(store, logs):
    sessions(store, logs, lambda t: [t.prompt(junk.strip()) for junk in JUNK.split("|")])
    assert not texts(store)


@pytest.mark.parametrize(
    "how", [{"days": (9, 5)}, {"days": (1.1, 1.05, 1)}, {"entrypoint": "sdk-cli"}]
)
def test_too_few_a_burst_and_scripts_dont_count(store, logs, how):
    sessions(store, logs, lambda t: fails_then_works(t.prompt("Always use uv")), **how)
    assert not texts(store)


def test_opposites_templates_and_known_facts_dont_count(store, logs):
    said = iter(["Use tabs in YAML", "Don't use tabs in YAML", "Use spaces in YAML"])
    template = "Never touch the vendor folder. " + "Go through each of the modules in turn. " * 5
    sessions(store, logs, lambda t: t.prompt(next(said)).prompt(template).prompt("Always use uv"))
    assert texts(store) == ["Always use uv"]
    remembered(store, "Always use uv")
    assert not texts(store)


def test_a_recurring_error_becomes_a_lesson_that_names_what_worked(store, logs):
    def play(transcript):
        fails_then_works(transcript)
        transcript.run("make db", "psql: error: connection refused", failed=True).reply("Hm.")
        transcript.run("cat notes", "cat: notes: No such file or directory", failed=True)
        transcript.call("Edit", file_path="a.py").result("Error: File has not been read yet", True)
        transcript.run("python a.py", "SyntaxError: invalid syntax at the end", failed=True)

    sessions(store, logs, play)
    assert sorted(texts(store)) == [
        "Run `uv run pytest -q` instead of `pytest -q`, which fails with"
        " “pytest: command not found”",
        "`make db` often fails with “psql: error: connection refused”",
    ]


@pytest.mark.parametrize("answer", [answers.accept, answers.dismiss, None])
def test_forget_reaches_an_answered_rule_and_a_late_answer_writes_nothing(store, logs, answer):
    error = NO_PYTEST.replace("pytest", "zanzibar")
    sessions(store, logs, lambda t: t.prompt("Always use zanzibar").run("zanzibar", error, True))
    earlier = scan(store, EVERYTHING)
    found = suggestions(store, EVERYTHING, earlier)
    for suggestion in found if answer else ():
        answer(store, suggestion)
    forget(store, text_target("zanzibar"))
    assert len(found) == 2 and not review(store) and not suggestions(store, EVERYTHING, earlier)
    with pytest.raises(RefusedError):
        answers.accept(store, found[0])
    assert b"zanzibar" not in stored_bytes(store)


def test_promotion_needs_enough_projects_and_no_dissent(store):
    for folder in PROJECTS[:2]:
        remembered(store, "We use MySQL", folder=folder, kind="stack")
    assert not review(store)
    remembered(store, "We use MySQL", folder=PROJECTS[2], kind="stack")
    fact = answers.accept(store, *review(store))
    assert (fact.scope, fact.times_said) == ("global", 3)
    demote(store, [fact])
    assert [f.status for f in facts(store)] == ["current"] * 3 and not review(store)
    undo(store), undo(store)
    remembered(store, "We use PostgreSQL", folder="/home/dev/other")
    assert not review(store)


def test_a_kept_scan_drops_facts_that_were_edited_since(store):
    first, _ = duplicated(store, "We use Alembic for migrations", "Use Alembic for migrations")
    earlier = scan(store, EVERYTHING)
    edit(store, first, "We use Flyway for releases")
    assert not suggestions(store, EVERYTHING, earlier)


def test_a_dismissed_old_fact_returns_only_after_it_has_aged_anew(store, said, monkeypatch):
    fact = remembered(store, "Invoices are rendered by WeasyPrint", 100, kind="stack")
    said("hello")
    answers.dismiss(store, *review(store))
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now + 100 * clock.DAY)
    assert not review(store)
    confirm(store, [fact])
    monkeypatch.setattr(clock, "now", lambda: now + 200 * clock.DAY)
    said("hello again")
    assert texts(store) == [fact.text]


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("The API is frozen until Friday", "2026-03-14"),
        ("No deploys until 2026-04-01", "2026-04-02"),
        ("Keep the flag until the end of January", "2027-02-01"),
        ("We'll migrate to Postgres by 15 May", "2026-05-16"),
        ("We are moving to Bun in Q2", "2026-07-01"),
        ("We plan to drop Python 3.9 next month", "2026-05-12"),
        ("Skip the e2e suite for the next two weeks", "2026-03-26"),
        ("Use the old client until the new SDK ships", "2026-04-10"),
        ("Retries are off for now", "2026-04-10"),
        ("We deploy on Friday", None),
        ("Tokens expire in 30 days", None),
        ("We will always release by Friday", None),
        ("Retry until the queue is empty", None),
        ("Unpaid invoices roll over to the next month", None),
        ("Frozen until 31 February", None),
        ("Frozen until 2026-01-01", None),
    ],
)
def test_when_a_plan_lapses(text, ends):
    wednesday = datetime(2026, 3, 11).timestamp()
    found = lapse(SimpleNamespace(text=text, valid_from=wednesday, confirmed_at=wednesday))
    assert (found and str(clock.local(found[0] + 7200).date())) == ends
    assert not ends or any(cue in text.lower() for cue in CUES)


def test_the_inbox_lists_the_surest_first(store):
    for text, confidence in (("Alpha", 0.4), ("Beta", 0.65), ("Gamma", 0.5), ("Alpha", 0.4)):
        fact = remembered(store, text)
        query = "UPDATE facts SET status = 'proposed', confidence = ? WHERE id = ?"
        store.db.execute(query, (confidence, fact.id))
    assert [fact.text for fact in facts(store)] == ["Beta", "Gamma", "Alpha"]
