"""Summaries in the timeline, and the offer of the person's own model."""

import pytest

from driving import NOW, app_on, running
from memtui.core.capture.ingest import ingest
from memtui.core.config.load import load_config
from memtui.core.store.model_calls import begin_call, end_call
from own_model import Server, configure, finding, pose_as
from scenes import SMALL, stage
from support import SHOP, Transcript, facts, memtui


@pytest.fixture(autouse=True)
def agents(tmp_path, monkeypatch):
    for name in ("claude", "copilot"):
        pose_as(name, tmp_path, monkeypatch)


async def test_a_long_session_opens_with_its_summary(store, logs):
    log = Transcript(logs).prompt("Can you please make list[int] [/b] parse?")
    for number in range(8):
        log.call("Edit", file_path=f"{SHOP}/part{number}.py").result("ok")
    ingest(store, [log.reply("Great! The parser takes brackets now.").path])
    async with running(store, size=(140, 30)) as app:
        assert "Goal     Make list[int] [/b] parse." in app.screen
        assert "Outcome  The parser takes brackets now." in app.screen
        assert "part5.py and 2 more" in app.screen
        await app.press("enter", "enter")
        assert "part7.py" in app.screen
        assert app.main.pane.copied_text().startswith("Goal: Make")


async def test_a_first_run_without_history_offers_it_with_its_cost_and_one_key_takes_it(
    store, home
):
    (history := home / ".claude" / "projects" / "shop").mkdir(parents=True)
    Transcript(history).prompt("An old session, which is not sent.")
    async with running(store, size=SMALL) as app:
        await app.press("escape")
        await app.see("Connect your agents")
        await app.press("escape", "enter")
        assert "At most 20 calls" in " ".join(app.screen.replace("│", "").split())
        assert "Anthropic" in app.screen and not store.home.config_file.exists()
        await app.press("a", "y")
        assert load_config(store.home).model.via == "copilot"
        assert "0 of 20" in app.screen and "Yet to read" not in app.screen
        await app.press("escape")
        assert "0/20" in app.screen.splitlines()[0]
        await app.press("O", "x")
        assert not load_config(store.home).model.is_on


async def test_a_url_is_checked_before_it_is_saved(store, said):
    said("hello")
    with Server() as server:
        async with running(store) as app:
            await app.press("O", "l", *(url := f"{server.url}/layx"), "enter")  # the dialog's keys
            assert "Give a URL and a model's name" in app.screen
            await app.press("space", "m", "enter")
            assert f"m at {url}" in app.screen and "on this machine" in app.screen
        assert server.requests == []


async def test_the_header_follows_calls_and_faults_and_a_batch_is_undone(store, said):
    said("Could you look at the Zanzibar counter?")
    with Server() as server:
        async with running(store, size=(140, 30)) as app:
            before = len(facts(store))
            memtui("model", "on", server.url, "--name", "m", "--since", "7d")
            await app.see("model 0/20")
            server.status = 500
            memtui("model", "run", code=1)
            await app.see("! model 1/20")
            server.status = 200
            summary = {"goal": "Look at the counter.", "outcome": "Done."}
            server.says(finding("Look at the Zanzibar counter"), summary=summary)
            memtui("model", "run")
            await app.see("Summary, with your model")
            assert "  model 2/20" in app.screen and len(facts(store)) == before + 1
            await app.press("O", "u")
            assert "Undone" in app.screen and len(facts(store)) == before


@pytest.mark.parametrize("state", ["offer", "fault"])
def test_dialog(snap_compare, store, said, monkeypatch, state):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    said("Please look into the checkout total.", days_ago=0.1)
    if state == "fault":
        configure(store, "claude", name="haiku")
        call = begin_call(store, 20, 4200)
        end_call(store, call, 0, "Claude Code asks you to sign in. Open it, and do so.")
    app = app_on(store)
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: stage(pilot, ["O"]))
