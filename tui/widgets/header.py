"""The top line: the project, and the panes with what waits in each."""

from textual.content import Content

from ...core.store.counts import Counts
from ...core.text import one_line, plural
from .bars import Button, ButtonBar
from .lines import MUTED, muted, text


class TopBar(ButtonBar):
    def __init__(self, is_demo: bool) -> None:
        super().__init__(id="header")
        self.name_shown = "memtui demo" if is_demo else "memtui"
        self.project, self.current = "", ""
        self.titles: list[str] = []
        self.counts = Counts(0, 0, 0, 0)

    def update(self, project: str, titles: list[str], current: str, counts: Counts) -> None:
        self.project, self.titles, self.current, self.counts = project, titles, current, counts
        self.refresh()

    def render(self) -> Content:
        tabs = [self._tab(number, title) for number, title in enumerate(self.titles, 1)]
        room = self.size.width - sum(tab.label.cell_length for tab in tabs)
        name = self.name_shown if room > len(self.project) + 16 else self.name_shown.split()[-1]
        project = one_line(self.project, max(4, min(30, room - len(name) - 5)))
        self.start = [
            Button(text((f" {name} ", "bold $text-primary"))),
            Button(text(project, (" ▾ ", MUTED)), "switch_project"),
            *tabs,
        ]
        totals = f"{plural(self.counts.sessions, 'session')} · {plural(self.counts.facts, 'fact')} "
        self.end = [Button(muted(totals))] if room > len(name + project + totals) + 8 else []
        return super().render()

    def _tab(self, number: int, title: str) -> Button:
        waiting = {"Conflicts": self.counts.conflicts, "Facts": self.counts.proposed}.get(title)
        badge = f" ({min(waiting, 99)}{'+' * (waiting > 99)})" if waiting else ""
        if title == self.current:
            label = text((f" {number} {title}{badge} ", "bold reverse"))
        else:
            label = text((f" {number} ", MUTED), title, (badge, "bold $text-warning"), " ")
        return Button(label, f"pane({number})")
