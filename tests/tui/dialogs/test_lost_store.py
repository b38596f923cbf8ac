"""The app on a store that stands in for a lost one."""

import pytest
from release.surface import printed

from driving import running
from memtui.core.maintenance.lost_store import find_loss
from memtui.core.paths import Home
from memtui.core.store.open import open_store
from support import Transcript


@pytest.fixture
def lost(logs):
    def lose(backed_up):
        printed("ingest", Transcript(logs).prompt("We use Go").path)
        if backed_up:
            printed("backup")
        Home.default().store.unlink()
        return open_store(Home.default())

    return lose


async def test_it_offers_the_backup_in_place_of_the_welcome(lost):
    with lost(backed_up=True) as store:
        async with running(store, size=(80, 24)) as app:
            assert "Memory was lost" in app.screen and "There is a backup from" in app.screen
            await app.press("enter")
            assert "We use Go" in app.screen and "Restored" in app.toast
        assert not find_loss(store.home)


async def test_the_notice_stays_until_the_person_decides(lost):
    with lost(backed_up=False) as store:
        async with running(store, size=(160, 30)) as app:
            await app.press("enter")
            assert "No backup of it is known" in app.screen
            await app.press("escape")
            assert "! Memory was lost" in app.screen.partition("\n")[0]
        async with running(store) as app:
            await app.press("s")
            assert "Welcome to memtui" in app.screen
        assert not find_loss(store.home)
