"""Keeping a line in the app: by keys, with the mouse, from a search and from Review."""

import pytest
from proposing import APPROVAL, DOUBT, approved_proposal
from textual import events

from driving import NOW, app_on, running
from memtui.core.capture.ingest import ingest
from scenes import SMALL, stage
from support import Transcript, facts, memory_on, statuses

REPLY = """I read the importer.

- **Prices** are stored in `cents`, never as floats.
- The nightly export skips refunded orders.
- Tax comes from [the rates table](db/rates.sql) at checkout."""
PRICES = "Prices are stored in `cents`, never as floats"
EXPORT = "The nightly export skips refunded orders"
TO_THE_REPLY = ("enter", "G")


@pytest.fixture(autouse=True)
def at_a_fixed_time(monkeypatch):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)


@pytest.fixture
def session(store, logs):
    ingest(store, [Transcript(logs).prompt("look at the importer").reply(REPLY).path])


def place_of(app, words):
    (place,) = [
        (line.index(words), y) for y, line in enumerate(app.screen.split("\n")) if words in line
    ]
    return place


async def drag(app, start, end):
    for kind, (x, y) in ((events.MouseDown, start), (events.MouseMove, end), (events.MouseUp, end)):
        app.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
        await app.settle()


async def test_one_key_drafts_and_what_is_typed_is_kept_and_undone(store, session):
    async with running(store, size=SMALL) as app:
        await app.press(*TO_THE_REPLY, "K")
        assert f"│ {PRICES}" in app.screen and not facts(store)
        await app.press("tab", "ctrl+t")
        await app.send(*" [b]Ku", "enter")
        await app.settle()
        (fact,) = facts(store)
        assert (fact.text, fact.kind, fact.scope) == (f"{PRICES} [b]Ku", "lesson", "global")
        assert app.toast.startswith("Kept: Prices")
        await app.press("u")
    assert not facts(store)


async def test_arrows_move_the_draft_until_it_is_changed(store, session):
    async with running(store, size=SMALL) as app:
        await app.press(*TO_THE_REPLY, "K", "down", "s", "down", "up", "end", "enter")
    assert statuses(store) == {f"{EXPORT}s": "current"}


async def test_lines_are_picked_by_keys_and_escape_keeps_nothing(store, session):
    async with running(store, size=SMALL) as app:
        await app.press(*TO_THE_REPLY, "v", "j", "v", "j", "K", "escape")
        assert not facts(store)
        await app.press("K", "enter", "j", "K", "enter", "escape")
        assert app.main.pane.conversation.pick is None
    assert statuses(store).keys() == {
        f"{PRICES}. {EXPORT}",
        "Tax comes from the rates table at checkout",
    }


async def test_a_click_picks_a_sentence_and_a_drag_picks_words(store, session):
    async with running(store, size=(132, 34)) as app:
        await drag(app, place_of(app, "refunded"), place_of(app, "refunded"))
        await app.press("K", "enter")
        await drag(app, place_of(app, "checkout"), place_of(app, "rates"))
        await app.press("K", "enter")
    assert statuses(store).keys() == {EXPORT, "Rates table at checkout"}


async def test_a_long_selection_leaves_the_box_and_its_choices_in_sight(store, logs):
    steps = "\n".join(f"- Step {n} of the import reads one more of the files." for n in range(14))
    ingest(store, [Transcript(logs).prompt("look at the importer").reply(steps).path])
    async with running(store, size=(80, 22)) as app:
        await app.press(*TO_THE_REPLY, "v", *["shift+down"] * 13, "K")
        assert "tab kind" in app.screen and "another line" in app.screen


async def test_a_search_hit_is_kept_from_inside_the_box(store, session):
    async with running(store, size=SMALL) as app:
        await app.press("/", "K")
        assert "Keep as a fact" not in app.screen
        await app.press("backspace")
        await app.send(*"refunded", "ctrl+s")
        await app.settle()
        await app.press("enter")
    assert statuses(store) == {EXPORT: "current"}


async def test_a_refusal_says_why_and_leaves_the_dialog_open(store, session):
    async with running(store, size=SMALL) as app:
        await app.press("2", "K")
        assert "no line here to keep" in app.toast
        await app.press("1", *TO_THE_REPLY, "K", "ctrl+u", "enter")
        assert "A fact needs some text" in app.screen and "Keep as a fact" in app.screen
    assert not facts(store)


async def test_keeping_in_review_answers_the_proposal_and_leaves_both_receipts(store, logs):
    proposal = approved_proposal(store, logs)
    async with running(store, size=SMALL) as app:
        await app.press("6")
        assert DOUBT in app.screen and APPROVAL in app.screen
        await app.press("K")
        assert f"│ {proposal.text}" in app.screen
        await app.type(" while that is cheap")
        await app.press("enter")
        assert "1 accepted" in app.screen
        await app.press("4")
        assert "held back" in app.screen and "doubted" not in app.screen
    assert statuses(store) == {f"{proposal.text} while that is cheap": "current"}
    assert len(memory_on(store).facts.receipts(proposal)) == 2


@pytest.mark.parametrize("keys", ["vjvj", "K"], ids=["lines", "draft"])
def test_how_keeping_looks(snap_compare, store, session, keys):
    def run_before(pilot):
        return stage(pilot, [*TO_THE_REPLY, *keys])

    assert snap_compare(app_on(store), terminal_size=SMALL, run_before=run_before)


def test_how_an_approved_proposal_looks(snap_compare, store, logs):
    approved_proposal(store, logs)
    assert snap_compare(app_on(store), terminal_size=SMALL, run_before=lambda p: stage(p, ["6"]))
