"""Themes, remapped keys, the last place, Markdown, and the person's editor."""

import json
import os
import shlex
import sys
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import pyperclip
import pytest

from driving import running
from memtui import Memory
from memtui.core.config.load import load_config
from memtui.core.errors import ConfigError
from memtui.core.store.view import EVERYTHING, View
from memtui.hooks.install.uninstall import own_files
from memtui.hooks.memory import local_caller
from memtui.tui.cli.open_app import go_to_starting_place
from memtui.tui.keys import checked_keymap
from memtui.tui.places import FILE, LastPlace, SavedPlaces
from memtui.tui.screens.main_keys import key_scopes
from support import SHOP


def configure(store, text):
    store.home.config_file.write_text(text)
    store.config = load_config(store.home)


def segments(app):
    return [part for strip in app.app.screen._compositor.render_strips() for part in strip]


async def test_the_theme_is_switched_and_remembered(store, said):
    said("We use Go.")
    configure(store, "# mine\nmax_tokens = 900\n")
    async with running(store) as app:
        await app.press("T")
        assert segments(app)[-1].style.bgcolor.triplet.red > 200
    assert store.home.config_file.read_text().startswith("# mine\nmax_tokens = 900\n")
    store.config = load_config(store.home)
    async with running(store) as app:
        assert not app.app.current_theme.dark
        store.home.config_file.write_text("broken [")
        await app.press("T")
        assert app.app.current_theme.dark and "won't be remembered" in app.toast


async def test_without_colour_the_selection_and_the_focus_show(store, said, monkeypatch):
    said("We use Go.")
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(store) as app:
        styles = [part.style for part in segments(app) if part.style]
        assert all(c is None or c.is_default for s in styles for c in (s.color, s.bgcolor))
        assert any(part.style.underline and "We use Go" in part.text for part in segments(app))
        assert app.screen.splitlines()[2].startswith("┏")
        await app.press("l")
        assert app.screen.splitlines()[2].endswith("┓")


async def test_remapped_keys_act_and_are_shown_but_letters_still_type(store, said):
    said("We use Go.", "We use ruff.")
    configure(
        store,
        '[keys]\nfacts.edit = "x"\n"facts.reject" = ["e", "f2"]\n"list.up" = "ctrl+p"\n'
        'palette = ":"\n"search.open" = "z"',
    )
    async with running(store) as app:
        await app.press("3")
        first = app.selected
        assert " e reject  x edit " in app.screen
        await app.press("j", "ctrl+p", "x")
        assert "Edit the fact" in app.screen and app.selected == first
        await app.press("escape", "f2", "?")
        assert len(app.listed) == 1 and "e f2         Reject it" in app.screen
        await app.press("i")
        assert "facts.reject" in app.screen
        commands = {c.title: c.help for c in app.app.get_system_commands(app.main)}
        assert commands["Edit its words or its kind"] == "Key: x"
        await app.press("escape", "5", "z", ":")
        assert app.main.pane.query_input.value == "z:"


async def test_a_newer_action_gives_way_to_a_key_that_the_person_chose(store, said):
    said("We use Go.", "We use ruff.")
    configure(store, '[keys]\n"list.up" = "K"\n"facts.edit" = "L"\n"facts.reject" = "f2"')
    async with running(store) as app:
        await app.press("3")
        first = app.selected
        await app.press("j", "K", "L")
        assert "Edit the fact" in app.screen and app.selected == first and not app.toasts
        await app.press("escape", "ctrl+s")
        assert "Keep as a fact" in app.screen
        await app.press("escape", "f4")
        assert "Read your history with your own model" in app.screen


def test_every_key_that_the_release_left_free_can_still_be_taken():
    for id, key in product(("quit", "list.up"), ("K", "L", "ctrl+s", "shift+up", "shift+down")):
        assert checked_keymap({id: [key]}, key_scopes())[id] == [key]
    assert checked_keymap({"timeline.mark": ["v"]}, key_scopes())["timeline.pick"] == ["f2"]
    assert checked_keymap({"facts.edit": ["v"]}, key_scopes()) == {"facts.edit": ["v"]}
    with pytest.raises(ConfigError, match="K is the key of both"):
        checked_keymap({"quit": ["K"], "keep": ["K"]}, key_scopes())


async def test_a_mistake_in_the_keys_is_told_and_the_defaults_apply(store, said):
    said("We use Go.")
    configure(store, '[keys]\n"facts.edit" = "3"')
    async with running(store) as app:
        assert any("[keys]: 3 is the key of both" in toast for toast in app.toasts)
        await app.press("3")
        assert app.pane == "Facts"


@pytest.mark.parametrize(
    ("id", "key", "complaint"),
    [
        ("facts.edt", "E", "Is it 'facts.edit'"),
        ("quit", "banana", "is no key"),
        ("quit", "hyper+x", "is no key"),
        ("quit", "ctrl+", "is no key"),
        ("quit", "shift+x", "never arrives"),
        ("undo", "ctrl+q", "always quits"),
        ("quit", "[", r"\[ is the key of both 'quit' and 'past.earlier'"),
        ("facts.edit", "j", "'list.down' and 'facts.edit'"),
    ],
)
def test_bad_keys_are_named(id, key, complaint):
    with pytest.raises(ConfigError, match=complaint):
        checked_keymap({id: [key]}, key_scopes())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[app]\ntheme = "pink"', '"dark" or "light"'),
        ("[keys]\nquit = 1", "quit must be a key in quotes"),
        ("keys = 1", r"under \[keys\]"),
    ],
)
def test_bad_settings_are_named(store, text, complaint):
    with pytest.raises(ConfigError, match=complaint):
        configure(store, text)


async def test_the_last_place_comes_back_and_holds_no_text(store, said):
    said("We use Go.", "We use ruff.")
    places = SavedPlaces(store.home, EVERYTHING)
    async with running(store, places=places) as app:
        await app.press("3", "j")
        fact = app.selected
        await app.press("/", "G", "o")
    file = store.home.data / FILE
    assert json.loads(file.read_text()) == {"None": ["Facts", fact.id, None]}
    async with running(store, places=places) as app:
        assert (app.pane, app.selected.id) == ("Facts", fact.id) and app.main.pane.rows.has_keys
    assert file in own_files(store.home)


def test_the_last_project_gives_way_to_the_command_line(store, shop, said):
    said("We use Go.")

    def view(project=None):
        memory = Memory(store, local_caller(project or ""))
        places = go_to_starting_place(memory)
        return memory.view, places

    here, named = view()[1], view(SHOP)[1]
    here.keep(LastPlace("Facts", 1, shop))
    named.keep(LastPlace("Ledger", 1, None))
    assert view()[0] == view(SHOP)[0] == View(shop)
    assert (here.recall().pane, named.recall().pane) == ("Facts", "Ledger")
    here.keep(LastPlace("Facts", 1, 10**30))  # forgotten since
    assert view()[0] == EVERYTHING


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[1]", b'{"None": ["Facts", [], 1]}'])
def test_a_damaged_file_of_places_is_replaced(store, damage):
    (store.home.data / FILE).write_bytes(damage)
    places = SavedPlaces(store.home, EVERYTHING)
    assert places.recall() is None
    places.keep(place := LastPlace("Facts", 1, None))
    assert places.recall() == place


def test_no_place_is_written_once_the_data_is_deleted(tmp_path, store):
    gone = type(store.home).at(tmp_path / "gone")
    SavedPlaces(gone, EVERYTHING).keep(LastPlace("Facts", 1, None))
    assert not gone.data.exists()


async def test_copying_as_markdown(store, said, monkeypatch):
    said("We use Postgres.")
    said("We use MySQL.")
    copies = []
    monkeypatch.setattr(pyperclip, "copy", copies.append)
    async with running(store) as app:
        await app.press("2", "Y", "3", "Y", "space", "space", "Y", "4", "Y")
        await app.press("5", *"MySQL")
        await app.see("You")
        await app.press("escape", "G", "Y", "0", "Y")
        assert "nothing here to copy" in app.toast
    conflict, fact, marked, entry, hit = copies
    assert conflict.startswith("### Conflict 1") and "#### Newer\n\n**We use MySQL**" in conflict
    assert fact.startswith("**We use ") and "\n>\n> — you, to Claude Code, 20" in fact
    assert marked.count("**We use") == 2 and entry.startswith("**")
    assert "(You, 20" in hit and hit.endswith("\n\n> We use MySQL.")


EDITOR = """
import os, pathlib, sys
path = pathlib.Path(sys.argv[2])
with open(sys.argv[1], "w") as log:
    print(path.stat().st_mode & 0o777, path, file=log)
path.with_suffix(".swp").write_text("left behind")
path.write_text(path.read_text() + "for  services\\n")
sys.exit(int(os.environ["STATUS"]))
"""


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes and quoting")
async def test_the_editor(store, said, monkeypatch, tmp_path):
    said("We use Go.")
    script, log = tmp_path / "my editor.py", tmp_path / "log"
    script.write_text(EDITOR)
    async with running(store) as app:
        monkeypatch.setattr(app.app, "suspend", nullcontext)  # there is no terminal to hand over
        await app.press("3", "e", "ctrl+g")
        assert "Set VISUAL or EDITOR" in app.screen
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await app.press("ctrl+g")
        assert "no-such-editor, was not found" in app.screen
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, str(script), str(log)]))
        monkeypatch.setenv("STATUS", "3")
        await app.press(*" 2", "ctrl+g")
        assert "status 3" in app.screen and app.app.screen.line.value == "We use Go 2"
        monkeypatch.setenv("STATUS", "0")
        await app.press("ctrl+g", "enter")
        assert app.listed == ["We use Go 2 for services"]
    mode, path = log.read_text().strip().split(" ", 1)
    assert int(mode) == 0o600 and not Path(path).parent.exists()
