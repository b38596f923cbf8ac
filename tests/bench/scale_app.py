"""The app's rows of the scale benchmark: the real command, on a pseudo-terminal."""

import sys
from functools import partial

from history import RECENT_SESSIONS
from measuring import MEMTUI, in_turns, report, report_growth
from terminal import Terminal

APP = MEMTUI  # outside a project it shows them all, which is the slowest view
EMPTY_APP = """
from textual.app import App
from textual.widgets import TabbedContent, TabPane

TITLES = "Timeline Conflicts Facts Ledger Search Review Reflect Brief Code Overview"

class Empty(App):
    def compose(self):
        with TabbedContent():
            for title in TITLES.split():
                yield TabPane(title)

Empty().run()
"""
FIRST_FRAME = ("Ledger", " sessions", "Goal")  # the tabs, the list, and the newest session
PANES = {"Conflicts": "2", "Facts": "3", "Ledger": "4", "Timeline": "1"}
PAGE_DOWN = "\x1b[6~"


def first_frame(command, environment, *texts):
    with Terminal(command, environment) as terminal:
        return terminal.wait_for(*texts)


def measure_start(large, rounds):
    def another_pane():
        with Terminal(APP, large.environment) as app:
            return app.wait_for(*FIRST_FRAME).cpu + app.press("2", "Older")

    ours, whole, empty = in_turns(
        rounds,
        lambda: first_frame(APP, large.environment, *FIRST_FRAME).cpu,
        another_pane,
        lambda: first_frame([sys.executable, "-c", EMPTY_APP], large.environment, "Ledger").cpu,
    )
    detail = f"{ours * 1000:.0f} ms, against {empty * 1000:.0f} ms"
    report("First frame at 1M / empty app", ours / empty, detail, at_most=1.3)
    report("  going on at once to another pane", whole / empty, f"{whole * 1000:.0f} ms")


def measure_keys(small, large, rounds):
    with Terminal(APP, small.environment) as one, Terminal(APP, large.environment) as other:

        def compare(what, trial, *first):
            for app in (one, other):
                for keys in first:
                    app.press(keys)
            report_growth(what, *in_turns(rounds, partial(trial, one), partial(trial, other)))

        for app in (one, other):
            app.wait_for(*FIRST_FRAME)
            app.settle()
        for title, key in PANES.items():
            compare(f"Switching to {title}", partial(switch, key))
        for title in ("Timeline", "Facts", "Ledger"):
            compare(f"Scrolling {title}", scroll, PANES[title])
        compare("Opening a 10,000-event session", open_next, "1g", "j" * (RECENT_SESSIONS - 1))
        compare("Scrolling that session", lambda app: app.press(PAGE_DOWN), "j\r")
        compare("Resolving a conflict", resolve, "2")
        other.press("5")
        for letter in "the value of":
            other.press(letter)
        detail = f"{one.megabytes:.0f} MB at 100k"
        report("Peak memory of the app at 1M, MB", other.megabytes, detail, at_most=200)


def switch(key, app):
    app.press("2" if key != "2" else "1")
    return app.press(key)


def scroll(app):
    return sum(map(app.press, ["j", "j", PAGE_DOWN, "G", "g"])) / 5


def open_next(app):
    seconds = app.press("j\r")
    app.press("hk")
    return seconds


def resolve(app):
    seconds = app.press("n", "Kept")
    app.press("u", "Undone")
    return seconds
