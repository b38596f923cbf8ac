"""The first run: offers to read the history that it found, or else the demo."""

from collections.abc import Mapping
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.text.display import plural
from ..format import words
from ..keymap import real_names
from ..keys import IMPORT, key
from ..widgets.bars import KEY, ButtonBar, key_button
from ..widgets.lines import muted, text

READ = key("enter", "dismiss('read')", "read it", "Read the history.", "welcome.read")
DEMO = key("d", "dismiss('demo')", "see the demo", "Open the demo.", "welcome.demo")
LATER = key("escape", "dismiss", "not now", "Go on with an empty store.", "welcome.later")
IMPORTING = " to import a CLAUDE.md or another tool's memory."


class Welcome(ModalScreen[str]):
    BINDINGS = [READ, DEMO, LATER, key("q", "app.quit", "quit", "Quit.", "welcome.quit")]

    def __init__(self, found: Mapping[Path, int]) -> None:
        """`found` counts the files in each place that holds history."""
        super().__init__()
        self.found = found

    def compose(self) -> ComposeResult:
        if self.found:
            places = (
                text("  ", (words.from_home(place), "bold"), muted(f"  {plural(files, 'file')}\n"))
                for place, files in self.found.items()
            )
            news = text(
                "Your agents have left history here:\n",
                *places,
                "\nmemtui keeps its own copy with secrets removed, and never changes the"
                " originals. Nothing leaves this machine.",
            )
        else:
            news = text(
                "No agent's history was found on this machine.\n\nThe demo shows a few weeks of"
                " made-up work in a throwaway store. To read transcripts from elsewhere, run"
                " `memtui ingest PATH`."
            )
        news = text(news, "\n\nAfterwards, press ", (real_names(IMPORT, self)[0], KEY), IMPORTING)
        bar = ButtonBar()
        offers = [READ, DEMO] if self.found else [DEMO]
        bar.show([key_button(binding, self) for binding in (*offers, LATER)])
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Welcome to memtui"
            yield Static(news, id="news")
            yield bar
