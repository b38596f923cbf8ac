"""The wizard's paths, and archived sessions in the panes, by the keyboard."""

import asyncio
import threading
from collections import Counter

import pytest
from installing import installed_hosts

from driving import running
from memtui.core.exporters.rules_file import refresh_published
from memtui.core.maintenance import archive as archives
from memtui.core.maintenance.archive import archive, plan_archive
from memtui.core.maintenance.backup import inspect_backup
from memtui.core.store.pauses import open_pauses
from memtui.core.store.projects import list_projects
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING, View
from memtui.hooks.install.plan import apply, plan_install
from memtui.tui.wizard.chart import SpaceChart
from support import SHOP, facts, memtui, stored_bytes

AGE, PROJECT, MARKED, BACK_UP, FORGET, UNINSTALL = (["A", *"j" * n, "enter"] for n in range(1, 7))


@pytest.fixture
def drive(store, said):
    """Runs a story on a store with an old session, a middling one and a new one."""
    said("We use PostgreSQL for the orders database.", "Ask [/bold] Zanzibar.", days_ago=200)
    said("Tidy the blog.", days_ago=50, cwd="/home/dev/blog")
    said("Fix the cart.")

    def run(story, **options):
        async def tell():
            async with running(store, size=(80, 24), **options) as app:
                await story(app)

        asyncio.run(tell())

    return run


def archived(store):
    return [session.archived for session in list_sessions(store, EVERYTHING)]


def test_enter_alone_archives_old_logs_and_one_key_restores(drive, store):
    async def story(app):
        await app.press("A", "enter")
        assert "1 session in 1 project" in app.screen and "* freed" in app.screen
        await app.press("escape", "escape")
        assert app.app.screen is app.main and not any(archived(store))
        await app.press("A", "enter", "enter")
        assert "Archived 1 session" in app.screen and archived(store) == [False, False, True]
        await app.press("enter", "3", "enter")  # by the fact's receipt
        assert "Press R" in app.screen
        assert "PostgreSQL" in app.main.pane.conversation.selected.subject.text
        await app.press("h")
        assert "□ archived" in app.screen
        await app.press("R")
        assert "Zanzibar" in app.screen and not any(archived(store))
        assert app.main.pane.conversation.selected.name[0] == "event"

    drive(story)


def test_archiving_the_marked_by_age_and_by_project(drive, store):
    async def story(app):
        await app.press(*MARKED)
        assert "No session is marked" in app.screen
        await app.press("escape", "G", "space", *MARKED, "enter", "enter")
        assert archived(store) == [False, False, True] and not app.main.pane.rows.marked
        await app.press(*AGE, "x", "enter")
        assert "not a date" in app.screen
        await app.press("backspace", *"7d", "enter", "enter", "enter")
        assert archived(store) == [False, True, True]
        await app.press(*PROJECT, "enter", "enter")
        assert all(archived(store))

    drive(story)


def test_a_running_step_cannot_be_left_and_its_failure_is_shown(drive, monkeypatch):
    release = threading.Event()

    def slow_disk(*_):
        release.wait(60)
        raise OSError("The disk [/bold] broke.")

    monkeypatch.setattr(archives, "archive", slow_disk)

    async def story(app):
        await app.press("A", "enter")
        await app.pilot.press("enter", "escape", "q", "ctrl+p", "ctrl+c", "enter", "ctrl+q")
        await app.pilot.pause()
        seen, exited = app.screen, app.app._exit
        release.set()
        assert "can't be left" in seen and not exited
        await app.settle()
        assert "The disk [/bold] broke." in app.screen

    drive(story)


def test_forgetting_needs_the_word_however_often_enter_is_pressed(drive, store):
    async def story(app):
        await app.press(*FORGET, "enter", *"Zanzibar", "enter", "enter", "enter")
        assert "transcript is not touched" in app.screen and b"Zanzibar" in stored_bytes(store)
        await app.press(*"forget", "enter")
        assert "Forgotten" in app.screen and b"Zanzibar" not in stored_bytes(store)

    drive(story)


def test_forgetting_a_fact_a_session_and_the_project_in_view(drive, store, shop):
    async def story(app):
        word = [*"forget", "enter", "enter"]
        await app.press("3", "X", *word)
        assert not facts(store)
        await app.press("1", "X", *word)
        assert len(archived(store)) == 2 and "Fix the cart" not in app.screen
        await app.press(*FORGET, "j", "enter", "j", "enter", *word)
        assert [project.name for project in list_projects(store)] == ["blog"]
        assert "Tidy the blog" in app.screen

    drive(story, view=View(shop))


def test_the_demo_backs_up_only_inside_itself_and_never_uninstalls(drive, store, home):
    async def story(app):
        await app.press(*UNINSTALL)
        assert "The demo never" in app.screen
        await app.press("k", "k", "enter", "~", "enter")
        assert "writes nothing outside" in app.screen
        await app.press("escape", "escape", *BACK_UP, "enter", "enter")
        assert inspect_backup(store.home.backups).counts.sessions == 3

    drive(story, is_demo=True)


def test_uninstalling_with_a_backup_and_then_deleting(drive, store, home):
    apply(plan_install(store.home, ["codex"]))
    (home / "app").mkdir()
    apply(plan_install(store.home, ["gemini"], home / "app"))

    async def story(app):
        await app.press("/", *"cart", "escape", *UNINSTALL)
        assert "Codex" in app.screen and "Gemini CLI in ~/app" in app.screen
        await app.press("enter", "j", "enter", "enter", "enter")
        assert "To remove the package" in app.screen and not installed_hosts(store.home)
        assert inspect_backup(home).counts.sessions == 3
        await app.press("enter", *UNINSTALL, "enter", "j", "j", "enter", "enter", "enter")
        assert store.home.store.exists()
        await app.press(*"delete", "enter")
        app.main.notice_outside_changes()
        assert "Deleted your memory" in app.screen
        await app.pilot.press("enter")
        assert app.app.return_code == 0

    drive(story)
    refresh_published(store)  # as the command does after the app
    assert not store.home.data.exists()


def test_search_looks_inside_archives_on_request(drive, store):
    archive(store, plan_archive(store, EVERYTHING))

    async def story(app):
        await app.press("/", *"zanz")
        assert "3 archived sessions left out" in app.screen and not app.selected
        await app.press(*"ibar", "ctrl+o")
        assert "Zanzibar" in app.selected.event.text
        await app.press("enter")
        assert app.pane == "Timeline" and "PostgreSQL" in app.selected.title

    drive(story)


def test_the_view_of_all_projects_shows_one_that_is_paused(drive, store):
    memtui("pause", "--project", SHOP)
    assert open_pauses(store)[0].project_id

    async def story(app):
        await app.pilot.resize_terminal(150, 24)
        await app.settle()
        assert "‖ 1 project paused" in app.screen

    drive(story)


@pytest.mark.parametrize(("projects", "months"), [(1, 1), (15, 18), (40, 60)])
def test_the_chart_fits_a_small_terminal(projects, months):
    cells = [(f"長い-project-name-{p}", 24300 + m) for p in range(projects) for m in range(months)]
    lines = SpaceChart(Counter(dict.fromkeys(cells, 10**7)), Counter({cells[-1]: 5})).lines(75)
    assert len(lines) <= 17 and max(line.cell_length for line in lines) <= 75
    assert sum(line.plain.count("*") for line in lines[:-1]) == 1
