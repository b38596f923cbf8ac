"""The first run, and what works in every pane."""

import pyperclip
import pytest
from textual import events as terminal

from driving import running
from memtui.core.curate.remember import remember
from support import Transcript, events, facts, memtui


@pytest.fixture
def history(home):
    folder = home / ".claude" / "projects" / "-home-dev-shop"
    folder.mkdir(parents=True)
    return Transcript(folder).prompt("We use Go.").reply("Noted.")


async def test_the_first_run_offers_to_read_and_stays_usable(store, history):
    async with running(store) as app:
        assert "~/.claude/projects  1 file" in app.screen and events(store) == []
        shown = []
        app.main.watch(
            app.main.first_run, "progress", lambda: shown.append(app.main.first_run.display)
        )
        await app.press("enter")
        assert any(shown)
        await app.see("Connect your agents")
        await app.press("escape")
        await app.press("escape", "3")
        assert app.selected.text == "We use Go" and not app.main.first_run.display
        history.prompt("We use ruff.")
        await app.press("r")
        assert len(facts(store)) == 2


async def test_declining_reads_nothing_and_empty_panes_say_what_fills_them(store, history):
    async with running(store) as app:
        for _ in ("read", "connect", "model"):
            await app.press("escape")
        for key, advice in zip(
            "1234", ("Sessions", "No conflicts", "No facts", "Deci"), strict=True
        ):
            await app.press(key, "j", "enter", "y", "x", "a", "p", "e", "f", "space", "m", "l")
            assert advice in app.screen
        assert events(store) == []


async def test_the_first_run_offers_to_connect_the_agents(store, history, home):
    settings = home / ".claude" / "settings.json"
    async with running(store) as app:
        await app.press("escape")
        await app.press("enter")
        assert "~/.claude/settings.json" in app.screen and not settings.exists()
        await app.press("d")
        assert "SessionStart" in app.screen
        await app.press("i")
        assert "Installed." in app.screen and "memtui_hook" in settings.read_text()
        await app.press("escape")
        await app.press("escape", "C")
        assert "Claude Code: already connected" in app.screen


async def test_the_header_shows_a_capture_arrive_then_a_fault_and_a_pause(store, said, hooks, logs):
    said("earlier", days_ago=3)
    async with running(store, size=(150, 30)) as app:
        assert "no live capture yet" in app.screen
        hooks.fire("stop", Transcript(logs).prompt("told just now"))
        await app.see("told just now")
        await app.see("● captured")
        hooks.wait_for_worker()
        memtui("pause", "--all")
        await app.see("capture paused")
        hooks.raw("prompt", b"garbled")
        await app.see("! The claude hook failed")
        await app.press("H")
        assert "not a JSON object" in app.toast and "Paused: everything" in app.toast


async def test_with_no_history_it_offers_the_demo(store):
    async with running(store) as app:
        assert "No agent's history was found" in app.screen
        await app.press("enter")
        assert app.app.return_value == "demo"


async def test_a_failure_while_reading_is_shown(store, history):
    async with running(store) as app:
        store.home.config_file.write_text("mode = 3")
        await app.press("enter")
        assert "mode must be" in app.toast


async def test_the_demo_never_touches_real_history_or_agents(store, history, said, home):
    said("hi")
    async with running(store, is_demo=True) as app:
        await app.press("r", "C", "i")
        assert facts(store) == [] and "never reads" in app.toast
        assert not (home / ".claude" / "settings.json").exists()


async def test_switching_project(store, said):
    said("We use Go.")
    said("We use Hugo.", "In all my projects, we use ruff.", cwd="/home/dev/blog")
    async with running(store) as app:
        await app.type("3wshop")
        await app.press("enter")
        assert {*app.listed} == {"We use Go", "We use ruff"}
        await app.press("enter")  # the global fact was said in the other project
        assert app.selected.project_path == "/home/dev/blog"
        await app.press("escape", "w", *"glob", "enter")
        assert app.listed == ["We use ruff"]


async def test_copy_falls_back_to_the_terminal(store, said, monkeypatch):
    said("We use Go.")
    async with running(store) as app:
        monkeypatch.setattr(pyperclip, "copy", pyperclip.init_no_clipboard()[0])
        await app.press("3", "y")
        assert app.app.clipboard == "We use Go" and app.toast.startswith("Sent to the terminal")
        copied = []
        monkeypatch.setattr(pyperclip, "copy", copied.append)
        await app.press("y")
        assert copied == ["We use Go"] and app.toast.startswith("Copied")


async def test_help_and_the_palette(store, said):
    said("We use Go.")
    async with running(store) as app:
        await app.press("3", "?")
        assert "Promote to all projects" in app.screen
        await app.press("x", "escape", "ctrl+p")
        await app.type("promote")
        await app.press("enter")
        await app.settle()
        assert [(fact.scope, fact.status) for fact in facts(store)] == [("global", "current")]


async def test_the_mouse(store, said):
    said("We use Go.", "We use ruff.")
    async with running(store) as app:
        await app.pilot.click(offset=(app.screen.index("3 Facts"), 0))
        await app.settle()
        row = next(n for n, line in enumerate(app.screen.splitlines()) if "We use Go" in line)
        await app.pilot.click(offset=(10, row))
        assert app.selected.text == "We use Go"
        await app.pilot.double_click(offset=(10, row))
        await app.settle()
        assert app.pane == "Timeline"


async def test_keys_that_arrive_in_one_burst_act_in_order(store, said):
    said("We use Go.", "We use ruff.", "We use Redis for the cache.")
    async with running(store) as app:
        for key in ("3", "j", "x", "slash", "x", "a"):
            app.app.post_message(terminal.Key(key, "/" if key == "slash" else key))
        await app.settle()
        assert [fact.text for fact in facts(store) if fact.status == "rejected"] == ["We use ruff"]
        assert app.main.pane.query_input.value == "xa"


@pytest.mark.parametrize("typed", ["[/", "[b", "list[int]", "[@click=app.quit]x"])
async def test_stored_text_is_shown_as_typed_and_steers_nothing(store, said, typed):
    said(f"{typed} hello", cwd=f"/home/{typed.replace('/', '')}", gitBranch=typed)
    remember(store, f"{typed} matters", None)
    store.db.execute("UPDATE events SET text = text || ?", ("\x1b[2J\r\x08\u202e",))
    async with running(store, size=(130, 30)) as app:
        for keys in (["1"], ["3"], ["P"], ["e"], ["escape", "4"], ["/", *typed]):
            await app.press(*keys)
            assert typed in app.screen and not set(app.screen) & set("\x1b\r\x08\u202e")
        assert typed in app.toast
