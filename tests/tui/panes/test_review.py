"""The review's walk: its order, its keys, its count and its end."""

import pytest
from untidy import fails_then_works, make_untidy, remembered

from driving import NOW, app_on, running
from memtui.core.capture.ingest import ingest
from memtui.core.curate import conflicts
from memtui.core.curate.facts import pin
from memtui.core.review import answers
from memtui.core.review.scan import Scan, scan
from memtui.core.review.walk import ROOM, Walk
from memtui.core.store.view import EVERYTHING
from scenes import SMALL, stage
from support import Transcript, facts, memtui, memtui_json, statuses

MYSQL, POSTGRES, IDEA = "We use MySQL", "We use PostgreSQL", "Exports run at night"


def proposed(store, text):
    fact = remembered(store, text)
    store.db.execute("UPDATE facts SET status = 'proposed' WHERE id = ?", (fact.id,))


@pytest.fixture
def backlog(store, said, monkeypatch):
    """Nothing that takes a scan to find."""
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    remembered(store, "Invoices are rendered by WeasyPrint", 100)
    said("hello", days_ago=2)  # a fact ages only while its project goes on
    proposed(store, IDEA)
    return remembered(store, MYSQL, 9), remembered(store, POSTGRES, 1)


def test_the_most_harmful_comes_first_and_no_fact_twice(store, logs):
    make_untidy(store, logs)
    proposed(store, IDEA)
    pin(store, [remembered(store, "We use tabs for indentation", 9)], True)
    for text in ("We use spaces for indentation", MYSQL, POSTGRES, "We use SQLite"):
        remembered(store, text)
    # Old as well as duplicated.
    store.db.execute("UPDATE receipts SET at = at - 2e7 WHERE quote LIKE '%Alembic%'")
    store.db.execute("UPDATE facts SET curated_at = NULL WHERE text LIKE '%Alembic%'")
    waiting = Walk(store, EVERYTHING).refresh(scan(store, EVERYTHING))
    moves = "conflict conflict proposal confirm confirm confirm rule rule promote"
    assert [s.move for s in waiting] == moves.split() and "tabs" in waiting[0].text
    asked = [fact.id for s in waiting for fact in s.facts]
    assert len(asked) == len({*asked})


def test_a_round_is_bounded_and_the_next_puts_the_skipped_last(store, monkeypatch):
    monkeypatch.setitem(ROOM, "proposal", 2)
    for text in ("Alpha", "Delta", "Gamma"):
        proposed(store, text)
    walk = Walk(store, EVERYTHING)
    for suggestion in walk.refresh(Scan()):
        walk.skip(suggestion)
    assert not walk.refresh(Scan()) and walk.total == 2
    assert [s.text for s in walk.next_round().refresh(Scan())] == ["Alpha", "Gamma"]


def test_a_lesson_in_the_inbox_is_not_suggested_again(store, logs):
    for days in (9, 5, 2):
        fails_then_works(log := Transcript(logs, days_ago=days).prompt(f"Look into ticket {days}"))
        ingest(store, [log.path])
    found = scan(store, EVERYTHING)
    assert [fact.kind for fact in facts(store)] == ["lesson"] and not found.candidates
    (only,) = Walk(store, EVERYTHING).refresh(found)
    answers.reject(store, only)
    assert not Walk(store, EVERYTHING).refresh(scan(store, EVERYTHING))


async def test_one_key_each_to_the_end_with_a_count_that_survives_undo(store, backlog):
    async with running(store, size=SMALL) as app:
        await app.press("6")
        for shown in ("Suggested: the newer", f"┃ {MYSQL}", f"┃ {POSTGRES}", "M merge"):
            assert shown in app.screen
        await app.press("d")
        assert "Not a conflict" in app.toast and "2 of 3" in app.screen
        await app.press("u")
        assert "1 of 3" in app.screen
        await app.press("o", "n")
        assert "for a conflict" in app.toast and "2 of 3" in app.screen
        assert f"┃ {IDEA}" in app.screen
        await app.press("3", "u", "6", "g")
        assert "1 of 3" in app.screen
        await app.press("a", "a", "s")
        for shown in ("3 of 3", "1 conflict: 1 settled", "1 accepted", "1 skipped", "More is"):
            assert shown in app.screen
        await app.press("u")
        assert app.selected.text == IDEA
        await app.press("x", "enter")
        assert "1 of 1" in app.screen
        await app.press("a")
        assert "Nothing else needs you" in app.screen
    assert [statuses(store)[t] for t in (MYSQL, POSTGRES, IDEA)] == [
        "superseded",
        "current",
        "rejected",
    ]


async def test_capture_joins_the_round_and_no_key_acts_on_the_unseen(
    store, backlog, said, monkeypatch
):
    monkeypatch.setattr("memtui.tui.panes.review.GLANCE_SECONDS", 600)
    async with running(store, size=(200, 50)) as app:
        await app.press("6")
        first = app.selected
        said("We use tabs for indentation", days_ago=9), said("We use spaces for indentation")
        app.main.reload()
        await app.settle()
        assert app.selected.id == first.id and "1 of 4" in app.screen
        conflicts.keep_both(store, first.conflict)
        await app.press("x")  # before the app has looked at the store again
        assert "settled elsewhere" in app.toast
        await app.press("x")
        assert "just changed" in app.toast and "rejected" not in statuses(store).values()
        await app.press("j", "k", "e", "ctrl+u", *"Use gofmt", "enter")
        assert statuses(store)["Use gofmt"] == "current" and "2 of 3" in app.screen


def test_by_command(store, backlog):
    conflict, proposal, *_ = memtui_json("review", "--all")
    assert (conflict["id"], len(conflict["facts"]), proposal["type"]) == (
        "conflict-1",
        2,
        "proposal",
    )
    memtui("review", "--dismiss", "conflict-1")
    assert memtui_json("conflicts", "--all") == []
    memtui("undo")
    assert memtui_json("review", "--accept", "conflict-1")["text"] == POSTGRES
    assert memtui_json("review", "--accept", proposal["id"])["status"] == "current"


@pytest.mark.parametrize(("size", "keys"), [((200, 50), "6"), (SMALL, "6aas")], ids=["wide", "end"])
def test_screen(snap_compare, store, backlog, size, keys):
    async def play(pilot):
        await stage(pilot, keys)
        pilot.app.clear_notifications()
        await pilot.pause()

    assert snap_compare(app_on(store), terminal_size=size, run_before=play)
