"""Asking about a file, and answering a stale fact, by keys."""

import pytest
from checkouts import Checkout, source

from driving import NOW, app_on, running
from memtui.core.store.facts import get_fact

FILES = {path: source(path) for path in ("src/db.py", "src/api/auth.py", "src/tax.py")}
TEXTS = ("Queries live in src/db.py", "Login is in src/api/auth.py", "VAT is set in src/tax.py")


@pytest.fixture
def repo(store, tmp_path, monkeypatch):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW - 60)
    repo = Checkout(store, tmp_path / "shop", FILES)
    repo.facts = [repo.learn(text) for text in TEXTS]
    repo.remove("src/db.py")
    repo.move("src/tax.py", "src/billing/vat.py")
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    return repo


def listed(driver):
    return [item.fact.text for item in driver.main.pane.rows.items if hasattr(item, "fact")]


async def test_ask_about_a_path_then_confirm_what_is_stale(store, repo):
    queries = repo.facts[0]
    async with running(store, repo.view) as driver:
        await driver.press("9", "8")
        assert driver.pane == "Brief"
        await driver.press("9", "f")
        assert listed(driver) == [TEXTS[0], TEXTS[2], TEXTS[1]]
        await driver.type("api/a")
        assert listed(driver) == [TEXTS[1]]
        await driver.press("enter")
        assert (driver.pane, driver.selected.text) == ("Facts", TEXTS[1])
        await driver.press("escape", "escape", "escape")
        assert driver.selected.fact.id == queries.id
        await driver.press("a")
        assert not get_fact(store, queries.id).missing
        await driver.press("u", "6")
        await driver.see("src/db.py is gone")
        await driver.press("x")
        assert get_fact(store, queries.id).status == "rejected"


def test_screen(snap_compare, store, repo):
    repo.check(repo.facts[0])
    app = app_on(store, repo.view)
    assert snap_compare(app, terminal_size=(80, 24), press=["9"])
