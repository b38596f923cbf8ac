"""Shows what connecting the agents would change, and does it only when told to."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.errors import MemtuiError
from ...hooks.install.plan import Plan, apply
from ..format import words
from ..keys import key
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, text
from .base import dialog_box

# Not Enter, which may still be held from the dialog before this one.
INSTALL = key("i", "install", "install", "Make these changes.", "connect.install")
DETAILS = key("d", "details", "details", "Show each line that changes.", "connect.details")
CLOSE = key("escape", "dismiss", "close", "Close.", "connect.close")
AGENTS_IN_VIEW = 2  # at 80x24
OFFER = (
    "Connect your agents, and memtui captures each session as it happens and tells every agent"
    " what the others learned. `memtui uninstall` takes it all back."
)


class Connect(ModalScreen[None]):
    BINDINGS = [
        INSTALL,
        DETAILS,
        CLOSE,
        key("j", "move(2)", "down", "Scroll down.", "connect.down"),
        key("k", "move(-2)", "up", "Scroll up.", "connect.up"),
    ]

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan, self.detailed, self.done = plan, False, not plan.changes
        self.page, self.bar = Static(), ButtonBar()

    def compose(self) -> ComposeResult:
        self._show(self._changes())
        yield dialog_box("Connect your agents", VerticalScroll(self.page, id="plan"), self.bar)

    def action_move(self, lines: int) -> None:
        self.query_one("#plan").scroll_relative(y=lines, animate=False)

    def action_details(self) -> None:
        if not self.done:
            self.detailed = not self.detailed
            self._show(self._changes())

    def action_install(self) -> None:
        if self.done:
            return
        self.done = True
        try:
            apply(self.plan)
        except MemtuiError as error:
            self._show([text((str(error), "$text-error"))])
            return
        partly = any(agent.left_alone for agent in self.plan.agents)
        news = "Installed, except for what was left alone." if partly else "Installed."
        steps = dict.fromkeys(step for agent in self.plan.agents for step in agent.todo)
        self._show([text(news), *(text(("To do: ", "$text-warning"), step) for step in steps)])

    def _show(self, lines: list[Content]) -> None:
        self.page.update(text("\n").join(lines))
        offers = [CLOSE] if self.done else [INSTALL, DETAILS, CLOSE]
        self.bar.show([key_button(binding, self) for binding in offers])

    def _changes(self) -> list[Content]:
        lines = [] if self.done else [text(OFFER), text("")]
        if len(titles := [agent.title for agent in self.plan.agents]) > AGENTS_IN_VIEW:
            lines += [text(f"Found {', '.join(titles)}. Scroll for each one's files."), text("")]
        for agent in self.plan.agents:
            state = "" if agent.changes or agent.left_alone else ": already connected"
            lines.append(text((agent.title, "bold"), state))
            for change in agent.changes:
                lines.append(text(f"  {change.summary:<16} ", muted(words.from_home(change.path))))
                for line in change.diff.splitlines() if self.detailed else ():
                    style = "$text-success" if line.startswith("+") else "$text-error"
                    lines.append(text((line, style)))
            for left in agent.left_alone:
                advice = (
                    f"{words.from_home(left.path)}, as {left.reason}. `memtui install` says more."
                )
                lines.append(text(("  Left alone: ", "$text-warning"), advice))
        return lines
