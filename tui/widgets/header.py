"""The top line: the project, the panes with what waits in each, and capture's health."""

from collections.abc import Sequence
from contextlib import suppress

from textual.content import Content

from ...core.api import EVERYTHING, Counts, Memory
from ...core.errors import ConfigError
from ...core.text.display import one_line, plural
from ...hooks.health import capture_health
from ..format import words
from ..keys import PANE_KEYS, PANES, real_names
from .bars import Button, ButtonBar
from .lines import MUTED, dotted, text

TITLES = tuple(PANES)
LONGEST_PROJECT = 30
SHORT_PROJECT = 12
WAITING = "bold $text-warning"


class TopBar(ButtonBar):
    def __init__(self, is_demo: bool) -> None:
        super().__init__(id="header")
        self.is_demo = is_demo
        self.project, self.current = "", ""
        self.counts = Counts(0, 0, 0, 0)
        self.drift = 0  # the overruled lines that wait in Review
        self.states = [text(("demo ", "$text-warning"))] if is_demo else []
        self.model_states: list[Content] = []

    def update(self, project: str, current: str, counts: Counts) -> None:
        self.project, self.current, self.counts = project, current, counts
        self.refresh()

    def show_health(self, memory: Memory) -> None:
        """Reads the states of capture and the model, and draws again if they have changed."""
        if self.is_demo:
            return
        with suppress(ConfigError):  # `memtui model` may have changed it
            memory.model.reread()
        states = _capture_states(memory), _model_states(memory)
        if states != (self.states, self.model_states):
            self.states, self.model_states = states
            self.refresh()

    def render(self) -> Content:
        # The tabs leave room for a short project name, and for health and the model in brief.
        least = 3 + sum(form.cell_length for form in self.model_states[-1:])
        brief_state = self.states[len(self.states) // 2].cell_length if self.states else 0
        wanted = min(Content(self.project).cell_length, SHORT_PROJECT) + max(0, brief_state - 3)
        room = self.size.width - len(" ▾  ") - 1  # a gap, or the last tab runs into the state
        tabs = self._tabs(room - least - wanted)
        room -= _width(tabs)
        project = one_line(self.project, max(4, min(LONGEST_PROJECT, room - least)))
        room -= Content(project).cell_length
        # Capture's mark always keeps its two cells.
        model = next((form for form in self.model_states if form.cell_length <= room - 2), text(""))
        room -= model.cell_length
        state = next((state for state in self.states if state.cell_length <= room), text(""))
        name = " memtui" if room - state.cell_length >= len(" memtui") else ""
        self.start = [
            Button(text((name, "bold $text-primary"))),
            Button(text(" ", project, (" ▾ ", MUTED)), "switch_project"),
            *tabs,
        ]
        if _width(self.start) > self.size.width - model.cell_length - state.cell_length:
            self.start = tabs  # the current tab outlasts the project
        self.end = [Button(model, "model"), Button(state, "" if self.is_demo else "health")]
        return super().render()

    def _tabs(self, room: int) -> list[Button]:
        """Returns tabs that fit: they close up, then lose their names, and at last one is left."""
        count = len(TITLES)
        for named, gap in [(count, " "), *((n, "") for n in range(count, -1, -1))]:
            tabs = [self._tab(n, n <= named, gap) for n in range(1, count + 1)]
            if _width(tabs) <= room:
                return tabs
        return [tab for tab, title in zip(tabs, TITLES, strict=True) if title == self.current]

    def _tab(self, number: int, named: bool, gap: str) -> Button:
        title, binding = TITLES[number - 1], PANE_KEYS[number - 1]
        shown = real_names(binding, self)[0]
        counts = self.counts
        badges = {"Conflicts": counts.conflicts, "Facts": counts.proposed, "Review": self.drift}
        waiting = badges.get(title)
        badge = f" ({'99+' if waiting > 99 else waiting})" if waiting else ""
        if title == self.current:
            apart = " " if number > 1 and not gap else ""
            label = text(apart, (f" {shown} {title}{badge} ", "bold reverse"))
        elif named:
            label = text((f" {shown} ", MUTED), title, (badge, WAITING), gap)
        else:
            label = text((f" {shown}", WAITING if waiting else MUTED))
        return Button(label, binding.action)


def _width(buttons: Sequence[Button]) -> int:
    return sum(button.label.cell_length for button in buttons)


def _capture_states(memory: Memory) -> list[Content]:
    """Returns capture's state in several lengths, the longest first."""
    health, paused = capture_health(memory.home), _paused(memory)
    waiting = f"{health.pending} waiting" if health.pending else ""
    since = words.elapsed(health.last_capture) if health.last_capture else ""
    if health.loss:
        mark, style, forms = "!", "$text-error", ["Memory was lost", "memory lost", "lost"]
    elif health.failing:
        fault = one_line(str(health.last_fault), 60)
        mark, style = "!", "$text-error"
        forms = [f"{fault} {waiting}".strip(), one_line(fault, 30), "fault"]
    elif paused:
        mark, style, forms = "‖", "$text-warning", [paused, "paused"]
    elif since or waiting:
        whole = dotted(f"captured {since}" if since else "", waiting)
        mark, style, forms = "●", "$text-success", [whole, waiting or since.removesuffix(" ago")]
    else:
        mark, style, forms = "○", MUTED, ["no live capture yet", "idle"]
    lead, tone = (f"{mark} ", style), style if health.failing else MUTED
    return [*(text(lead, (f"{form} ", tone)) for form in forms), text(lead)]


def _model_states(memory: Memory) -> list[Content]:
    """Returns today's calls and their cap in several lengths, the longest first."""
    if not (settings := memory.config.model).is_on:
        return []
    used = memory.model.usage()
    count = f"{used.calls_today}/{settings.daily_calls}"
    if used.fault:
        return [text((f"{form} ", "$text-error")) for form in (f"! model {count}", f"!{count}")]
    style = "$text-warning" if used.calls_today >= settings.daily_calls else MUTED
    return [text((f"{form} ", style)) for form in (f"model {count}", count)]


def _paused(memory: Memory) -> str:
    view = memory.view
    places = {pause.project_id for pause in memory.capture.pauses() if pause.session is None}
    if memory.config.captures_nothing or places & {None, view.project_id}:
        return "capture paused"
    return f"{plural(len(places), 'project')} paused" if places and view == EVERYTHING else ""
