"""How far a round has come, as a count and a bar."""

from textual.content import Content
from textual.widget import Widget

from .lines import muted, text


class Progress(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(id="progress")
        self.done = self.total = 0
        self.note = ""

    def show(self, done: int, total: int, note: str) -> None:
        self.done, self.total, self.note = done, total, note
        self.display = total > 0
        self.refresh()

    def render(self) -> Content:
        count = f"{min(self.done + 1, self.total)} of {self.total} "
        note = f" {self.note}" * bool(self.note)
        room = max(self.size.width - len(count) - len(note), 0)
        full = room * self.done // max(self.total, 1)
        bar = text(("━" * full, "$text-success"), ("─" * (room - full), "$foreground 25%"))
        return text((count, "bold"), bar, muted(note))
