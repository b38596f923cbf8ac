"""Offers the person's own model and says what it costs, or shows how it is doing."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.agents import agent_label
from ...core.api import Memory
from ...core.errors import MemtuiError
from ..format.model import WHY, cost, destination, model_rows
from ..format.past_sessions import SKILL
from ..keys import key
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, text, wrap
from .base import dialog_box
from .prompt import Prompt

# Not Enter or a digit, which may be meant for the dialog before this one or the panes behind it.
ON = key("y", "turn_on", "use it", "Distil with this agent's model.", "model.on")
NEXT = key("a", "next_agent", "another agent", "Choose the next agent.", "model.next")
URL = key("l", "url", "use a URL", "Give a server's URL and a model.", "model.url")
OFF = key("x", "turn_off", "turn off", "Send nothing more.", "model.off")
UNDO = key("u", "undo", "undo its last batch", "Reverse its last changes.", "model.undo")
PAST = key("L", "dismiss(True)", "past sessions", "Read past history.", "model.past")
CLOSE = key("escape", "dismiss", "close", "Close.", "model.close")
URL_EXAMPLE = "http://localhost:11434/v1 qwen3:8b"
LABEL_WIDTH, PAGE_WIDTH = 15, 69


def labelled(rows: Mapping[str, str], label_width: int = LABEL_WIDTH) -> Content:
    lines = (
        line
        for name, row in rows.items()
        for line in wrap(text(row), PAGE_WIDTH, muted(name.ljust(label_width)))
    )
    return text("\n").join(lines)


def url_prompt(take: Callable[[str, str], None], verb: str = "save") -> Prompt:
    """Returns the prompt for a server's URL and a model's name."""

    def save(typed: str, _: object) -> None:
        if len(parts := typed.split()) != 2 or "://" not in parts[0]:
            raise MemtuiError(f"Give a URL and a model's name, such as {URL_EXAMPLE}")
        take(*parts)

    about = "An OpenAI-compatible URL, then the model's name. Redacted text is sent there."
    return Prompt("Your model's URL", save, context=about, hint=URL_EXAMPLE, verb=verb)


class ModelDialog(ModalScreen[bool]):
    """Its result says whether the person wants past sessions read."""

    BINDINGS = [ON, NEXT, URL, OFF, UNDO, PAST, CLOSE]

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.memory, self.agents = memory, memory.model.agents()
        self.page, self.choices, self.bar = Static(), ButtonBar(), ButtonBar()

    @property
    def is_on(self) -> bool:
        return self.memory.config.model.is_on

    def compose(self) -> ComposeResult:
        self._show()
        page = VerticalScroll(self.page, id="plan")
        yield dialog_box("Read new sessions with your own model", page, self.choices, self.bar)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        usable = {
            ON.action: not self.is_on and len(self.agents) > 0,
            NEXT.action: not self.is_on and len(self.agents) > 1,
            URL.action: not self.is_on,
            OFF.action: self.is_on,
            UNDO.action: self.is_on,
        }
        return usable.get(action, True)

    def action_next_agent(self) -> None:
        self.agents.append(self.agents.pop(0))
        self._show()

    def action_turn_on(self) -> None:
        try:
            self._turn_on(self.agents[0], None)
        except MemtuiError as error:
            self._show(str(error))

    def action_url(self) -> None:
        self.app.push_screen(url_prompt(self._turn_on))

    def action_turn_off(self) -> None:
        try:
            self.memory.model.turn_off()
            self._show("It is off. What it found stays.")
        except MemtuiError as error:
            self._show(str(error))

    def action_undo(self) -> None:
        try:
            self._show(f"Undone, with the rest of its batch: {self.memory.model.undo().summary}")
        except MemtuiError as error:
            self._show(str(error))

    def _turn_on(self, via: str, name: str | None) -> None:
        self.memory.model.turn_on(self.memory.model.plan(via, name))
        self._show("It is on. For earlier sessions, press L.")

    def _show(self, news: str = "") -> None:
        paragraphs = self._state() if self.is_on else self._offer()
        if news:
            paragraphs.append(text((news, "$text-warning")))
        self.page.update(text("\n\n").join(paragraphs))
        labels = {CLOSE: "close" if self.is_on else "not now"}
        if self.agents:
            labels[ON] = f"use {agent_label(self.agents[0])}"
        for bar, keys in ((self.choices, (NEXT, URL, UNDO, PAST)), (self.bar, (ON, OFF, CLOSE))):
            offers = [binding for binding in keys if self.check_action(binding.action, ())]
            bar.show([key_button(binding, self, labels.get(binding)) for binding in offers])

    def _offer(self) -> list[Content]:
        where = "Every agent's sessions, redacted, and related facts go to the URL that you give."
        note = f"No agent that memtui can call is on the PATH. Without a URL, {SKILL}."
        if self.agents:
            note = "Unless you turn it on, nothing is sent. O opens this again."
            with suppress(MemtuiError):  # it has left the PATH, which turning it on then says
                where = destination(self.memory.model.plan(self.agents[0]))
        return [
            text(("Recommended. ", "bold"), WHY, " Turned on, it reads each session as that ends."),
            text(("The cost. ", "bold"), f"{where} {cost(self.memory.config.model)}"),
            muted(note),
        ]

    def _state(self) -> list[Content]:
        settings = self.memory.config.model
        about = muted(f"{destination(settings)} {cost(settings)}")
        return [labelled(model_rows(self.memory)), about]
