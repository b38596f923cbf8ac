"""Advice, qualifiers, merging, review and reflection: by keyboard, and by command."""

import pytest
from untidy import fails_then_works, make_untidy, remembered, sessions

from driving import running
from memtui.core.review.answers import accept
from memtui.core.review.scan import scan
from memtui.core.review.suggestions import suggestions
from memtui.core.store.view import EVERYTHING
from support import facts, memtui, memtui_json, statuses

MYSQL, POSTGRES = "We use MySQL", "We use PostgreSQL"
MARKUP = "Quote [/bold] as [@click=app.quit]is"


@pytest.fixture
def clash(store):
    return remembered(store, MYSQL, 9), remembered(store, POSTGRES, 1)


async def test_a_conflict_explains_itself_and_one_key_takes_the_suggestion(store, clash):
    async with running(store) as app:
        await app.press("2")
        assert "Why they clash" in app.screen and "Suggested: the newer" in app.screen
        await app.press("a")
        assert statuses(store) == {MYSQL: "superseded", POSTGRES: "current"}


async def test_both_are_kept_with_qualifiers(store, clash):
    async with running(store, size=(80, 24)) as app:
        await app.press("2", "B", *"for billing", "tab", *"[/b]")
        assert f"{MYSQL} for billing" in app.screen
        await app.press("enter")
        assert statuses(store) == {
            f"{MYSQL} for billing": "current",
            f"{POSTGRES} ([/b])": "current",
        }
        await app.press("u")
        assert {*statuses(store).values()} == {"disputed"}


async def test_marked_facts_are_disputed_and_then_merged(store):
    remembered(store, MARKUP), remembered(store, "Weekends stay quiet")
    async with running(store) as app:
        await app.press("3", "M")
        assert "Mark the duplicates" in app.toast
        await app.press("space", "space", "!", "2")
        assert "You marked them" in app.screen and "No suggestion" in app.screen
        await app.press("a")
        assert "No side is suggested" in app.toast
        await app.press("M", "j", "enter")
        assert statuses(store) == {MARKUP: "superseded", "Weekends stay quiet": "current"}
        await app.press("3")
        assert "Merged with: Quote [/bold]" in app.screen
        await app.press("u", "u", "m", "M", "enter")
        assert statuses(store) == {MARKUP: "current", "Weekends stay quiet": "superseded"}


async def test_suggestions_are_answered_with_one_key_and_undo_returns_to_them(store, logs):
    make_untidy(store, logs)
    async with running(store, size=(80, 24)) as app:
        await app.press("6")
        await app.press("j", "j")
        first = app.selected
        await app.press("enter")
        assert app.pane == "Timeline"
        await app.press("escape", "d")
        assert "2 of 6" in app.screen
        await app.press("u")
        assert app.selected.id == first.id
        await app.press("e", "ctrl+u", *"Be brief", "enter", "a", "e", "j", "enter", *"agdx")
        assert "This round is done" in app.screen
        kept = {"Be brief", "Use Alembic for migrations", "The API is frozen until Friday"}
        assert kept < {fact.text for fact in facts(store) if fact.in_force}
        assert statuses(store)["Invoices are rendered by WeasyPrint"] == "rejected"
        await app.press("a")
        assert "no suggestion" in app.toast


async def test_the_digest_leads_to_facts_and_sessions(store, logs):
    made = sessions(store, logs, fails_then_works)
    lesson = accept(store, *suggestions(store, EVERYTHING, scan(store, EVERYTHING)))
    remembered(store, MARKUP, 50, kind="decision")
    async with running(store) as app:
        await app.press("7")
        assert f"[m{lesson.id}]" in app.screen and made[-1].id[:8] in app.screen
        await app.press("enter")
        assert app.selected.native_id == made[-1].id
        await app.press("escape", "f")
        assert (app.pane, app.selected.id) == ("Facts", lesson.id)
        await app.press("escape", "d")
        assert MARKUP in app.screen
    (theme,) = memtui_json("reflect", "--all")["themes"]
    assert theme["facts"][0]["sessions"] == [transcript.id for transcript in made]


def test_conflicts_by_command(store, clash):
    (conflict,) = memtui_json("conflicts", "--all")
    assert conflict["why"] and conflict["suggestion"]["keep"] == 2
    memtui("resolve", 1, "--neither", "--qualify", 1, "in CI", code=2)
    kept = memtui_json("resolve", 1, "--both", "--qualify", "m1", "in CI")["facts"]
    assert [fact["text"] for fact in kept] == [f"{MYSQL} in CI", POSTGRES]
    assert memtui_json("dispute", 1, 2)["id"] == 1
    assert memtui_json("merge", 2, 1)["aliases"] == [f"{MYSQL} in CI"]


def test_review_by_command(store, logs):
    make_untidy(store, logs)
    _, _, rule, _, merge, _ = memtui_json("review", "--all")
    assert len(rule["sightings"]) == 3 and len(merge["facts"]) == 2
    assert memtui_json("review", "--accept", rule["id"], "--text", "Be brief")["text"] == "Be brief"
    assert memtui_json("review", "--dismiss", merge["id"]) == {"dismissed": merge["id"]}
    assert "no suggestion" in memtui("review", "--accept", merge["id"], code=1).stderr
    assert "“until Friday”" in memtui("review", "--all").stdout
