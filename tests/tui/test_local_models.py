"""The app's offer of the local models, and their download from a hub on this machine."""

import asyncio
from functools import partial

import pytest

import driving
from memtui.core.curate.remember import remember
from memtui.core.semantic import files
from memtui.core.semantic.files import judge_folder, model_folder
from memtui.hooks.memory import LocalAgents
from support import memory_on

BASE = "model.safetensors"
LINE = "Find conflicts by meaning, with a 1 MB download"
running = partial(driving.running, size=(80, 24), offers_models=True)


@pytest.fixture(autouse=True)
def woken(hub, monkeypatch):
    """The homes for which the background was started. The stand-ins couldn't run there."""
    homes = []

    def wake(_, store, for_turns=False):
        if for_turns:
            homes.append(store.home)

    monkeypatch.setattr(LocalAgents, "wake_local_models", wake)
    return homes


@pytest.fixture
def in_use(store, shop):
    remember(store, "Prices are stored in cents", shop)
    return store


async def start_and_stall(app, hub):
    hub.faults[BASE] = ["stall"]
    await app.press("S")
    await app.send("d")
    assert await asyncio.to_thread(hub.stalled.acquire, timeout=60)
    await app.see("Downloading models")


def model_files(store):
    return {path.name for path in model_folder(store.home).rglob("*")} - {files.OFFERED}


async def test_the_first_run_offers_it_and_the_background_takes_over(store, hub, woken):
    async with running(store) as app:
        assert "Welcome" in app.screen and LINE not in app.screen
        await app.press("escape")
        assert "contradict each other" in app.screen and "d download 1 MB" in app.screen
        await app.press("enter")
        assert not hub.headers
        await app.press("d")
        assert "The local models are on" in app.toast and "Downloading" not in app.screen
        await app.press("S")
        assert "semantic off" in app.toast
    assert judge_folder(store.home) and woken == [store.home]


async def test_declining_is_remembered_and_the_palette_still_has_it(store, hub):
    async with running(store) as app:
        await app.press("escape", "escape")
    async with running(store) as app:
        await app.press("escape")
        assert "by meaning" not in app.screen
        await app.press("ctrl+p")
        await app.type("local models")
        await app.see("Download the local models")
        await app.press("enter")
        await app.see("d download 1 MB")
    assert not hub.headers


async def test_a_store_in_use_is_told_once_and_keeps_the_keyboard(in_use):
    async with running(in_use) as app:
        await app.press("3")
        assert LINE in app.screen and app.pane == "Facts"
    async with running(in_use) as app:
        assert LINE not in app.screen


async def test_neither_off_nor_the_demo_gets_an_offer(in_use):
    async with running(in_use, is_demo=True) as app:
        await app.press("S")
        assert LINE not in app.screen and "demo" in app.toast
    memory_on(in_use).semantic.turn_off()
    async with running(in_use) as app:
        assert LINE not in app.screen


async def test_without_the_extra_it_says_how_to_get_it_and_then_offers_again(in_use, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "find_spec", lambda _: None)
        async with running(in_use) as app:
            assert "with an extra package" in app.screen
            await app.press("S", "d")
            assert 'pip install ".[semantic]"' in app.screen
        async with running(in_use) as app:
            assert "by meaning" not in app.screen
    async with running(in_use) as app:
        assert LINE in app.screen


async def test_the_app_goes_on_meanwhile_and_can_cancel(in_use, hub, woken):
    async with running(in_use) as app:
        await start_and_stall(app, hub)
        await app.send("3")
        await app.see("Prices are stored in cents")
        assert "━" in app.screen and "S cancel" in app.screen
        await app.press("S")
        assert "cancelled" in app.toast and "Downloading" not in app.screen
    assert not (model_files(in_use) or woken or memory_on(in_use).semantic.is_offer_due())


async def test_quitting_ends_it_and_it_is_offered_again(in_use, hub):
    async with running(in_use) as app:
        await start_and_stall(app, hub)
    async with running(in_use) as app:
        assert LINE in app.screen and not model_files(in_use)


async def test_a_failure_is_explained_and_can_be_tried_again(in_use, hub):
    hub.faults[BASE] = ["damaged"]
    async with running(in_use) as app:
        await app.press("S", "d")
        assert "came damaged" in app.toast and "S try again" in app.screen
        assert not model_files(in_use)
        await app.press("S")
        assert "damaged" in app.screen
        await app.press("d")
    assert judge_folder(in_use.home)
