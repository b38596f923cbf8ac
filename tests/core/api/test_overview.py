"""The overview's figures, and settings changed under an open store."""

import sqlite3

import pytest

from memtui.core.api.overview import gather
from memtui.core.config.load import load_config
from memtui.core.errors import ConfigError, MemtuiError
from memtui.core.model import Status
from memtui.core.store.pauses import Pause, open_pauses, pause
from memtui.core.store.tellings import Telling, record_tellings
from memtui.core.store.view import EVERYTHING, GLOBAL_ONLY, View
from memtui.tui.panes.overview import set_budget, switch_mode, switch_pause
from support import SHOP, facts, memory_on

COMMENTED = '# Mine.\nmode = "lite"  # for now\n\n# Own.\n[model]\n# Cheap.\ndaily_calls = 3\n'


def test_the_figures_follow_the_store_and_read_no_event(store, said):
    said("We use Postgres for orders.")
    said("Never commit to main.", days_ago=200)
    new = next(fact for fact in facts(store) if "Postgres" in fact.text)
    record_tellings(store, [Telling(new.id, name, "claude", "brief", 1.0) for name in "abcd"])
    (store.home.backups / "one").mkdir(parents=True)
    (store.home.backups / "one" / "copy").write_bytes(b"x" * 77)
    store.db.set_authorizer(
        lambda _, table, *rest: sqlite3.SQLITE_DENY if table == "events" else sqlite3.SQLITE_OK
    )
    figures = gather(store, EVERYTHING)
    recent, old = sorted(figures.activity["claude"].elements())
    assert recent <= 1 and 199 <= old <= 201
    assert figures.statuses == {Status.CURRENT: 2}
    assert figures.trust[0] == 1 and sum(figures.trust[2:]) == 1
    assert figures.injected == len(f"[m{new.id}] {new.text}\n")  # four times, at four a token
    assert (figures.captured, figures.stored, figures.events) == (14, 15, 4)  # each rounds up
    assert (figures.space["archives"], figures.space["backups"]) == (0, 77)
    assert gather(store, GLOBAL_ONLY).activity == {}


def test_a_change_keeps_comments_and_takes_effect(store):
    store.home.config_file.write_text(COMMENTED)
    switch_mode(memory_on(store))
    set_budget(memory_on(store), " 1200 ")
    kept = store.home.config_file.read_text().splitlines()
    assert set(COMMENTED.replace("lite", "full").splitlines()) < set(kept)
    assert kept[kept.index("[model]") - 1] == "# Own."
    assert store.config == load_config(store.home)
    assert (store.config.general.mode, store.config.general.max_tokens) == ("full", 1200)


@pytest.mark.parametrize(
    "text", ["# Only this", "minimize = true", "model.name = 'm'", "# Own.\r\n[model]\r\n"]
)
def test_a_new_setting_fits_into_any_file(store, text):
    store.home.config_file.write_bytes(text.encode())
    set_budget(memory_on(store), "5")
    assert store.config.general.max_tokens == 5
    assert text.encode() in store.home.config_file.read_bytes()


@pytest.mark.parametrize("given", ["", "lots", "-1", "1.5", "inf", "nan", "1e30"])
def test_a_bad_budget_is_refused_with_the_cause(store, given):
    with pytest.raises(ConfigError, match="max_tokens must be"):
        set_budget(memory_on(store), given)
    assert not store.home.config_file.exists()


def test_a_file_with_a_mistake_is_left_alone(store):
    store.home.config_file.write_text("moed = 1\n")
    with pytest.raises(ConfigError, match="unknown setting 'moed'"):
        switch_mode(memory_on(store))
    assert store.home.config_file.read_text() == "moed = 1\n"


def test_a_projects_own_setting_is_named(store, shop):
    store.home.config_file.write_text(f"[projects.'{SHOP}']\nmode = 'lite'\n")
    assert "this project's own setting overrides it" in switch_mode(memory_on(store, View(shop)))


def test_the_widest_pause_ends_first(store, shop):
    switch_pause(memory_on(store, View(shop)))
    pause(store, Pause())
    assert "still paused in" in switch_pause(memory_on(store, View(shop)))
    assert open_pauses(store) == [Pause(shop)]


def test_a_folder_that_cannot_be_a_vault_is_not_saved(store, home):
    (home / "file").touch()
    for given, cause in (("notes", "full path"), ("~/file", "is a file")):
        with pytest.raises(MemtuiError, match=cause):
            memory_on(store).settings.set_vault(given)
    assert not store.home.config_file.exists()
