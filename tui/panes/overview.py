"""The store at a glance: charts, health, and the settings that can be changed here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from ...core.api import GLOBAL_ONLY, Memory, View
from ...core.api.overview import Figures
from ...core.errors import ConfigError, MemtuiError
from ...core.text.display import plural
from ..dialogs.prompt import Prompt
from ..format import words
from ..format.model import model_label
from ..keys import key
from ..threads import on_a_thread
from ..widgets.figures import FigureCharts
from ..widgets.health import Checkup
from ..widgets.lines import muted, text, wrap
from ..widgets.rows import Rows
from .base import Frame, Pane, after
from .setting_changes import pause_over, set_budget, switch_mode, switch_pause

PERIODS = (30, 90, 365, 7)
HEALTH_SECONDS = 5.0  # a fault changes no row, so nothing else would show it
LABEL_WIDTH = 9
ROOMY = 60
NO_VAULT_IN_THE_DEMO = "The demo writes nothing outside its throwaway folder. Run memtui for that."


@dataclass(frozen=True)
class Setting:
    name: str
    value: str
    about: str
    change: Callable[[], object]
    overrider: str = ""


def _draw(setting: Setting, width: int) -> list[Content]:
    above = (f" · by {setting.overrider}" * bool(setting.overrider), "$text-warning")
    lines = wrap(text((setting.value, "bold"), above), width, setting.name.ljust(LABEL_WIDTH))
    return lines + wrap(muted(setting.about), width, " " * LABEL_WIDTH) * (width >= ROOMY)


class OverviewPane(Pane):
    TITLE = "Overview"
    DEFAULT_CSS = """
    OverviewPane {
        #controls { height: 1fr; min-height: 7; }
        #settings { width: 45fr; }
        #checkup { width: 55fr; }
    }
    """
    BINDINGS = [
        key("enter", "open", "change", "Change the setting, or read a finding.", "overview.open"),
        key("d", "period", "days", "Chart more days, or fewer.", "overview.period"),
        key("c", "check", "doctor", "Run doctor's checks.", "overview.doctor"),
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.days, self.charts = PERIODS[0], FigureCharts()
        self.rows: Rows[Setting] = Rows(_draw, lambda setting: setting.name, id="settings")
        self.rows.border_title = "Settings"
        self.checkup = Checkup(self.memory, frame.is_demo)
        self.figures: Figures | None = None
        self._view: View | None = None
        self._is_counting = self._is_stale = False

    @property
    def main(self) -> Rows[Setting]:
        return self.rows

    def compose(self) -> ComposeResult:
        yield self.charts
        yield Horizontal(self.rows, self.checkup, id="controls")

    def on_mount(self) -> None:
        self.set_interval(HEALTH_SECONDS, self._watch_health)

    def _watch_health(self) -> None:
        if self.display and self.screen.is_active:  # the wizard may be deleting the store
            self.checkup.reload()

    def reload(self) -> None:
        with suppress(ConfigError):  # doctor reports it, and so does any change
            self.memory.settings.reread()
        self.rows.show(self._settings())
        self.checkup.reload()
        if self._view != self.frame.view:
            self._view, self.figures = self.frame.view, None
            self.charts.say("Counting…")
        self._is_stale = True
        if not self._is_counting:
            self._is_counting = True
            self.run_worker(self._count(), group="overview")

    async def _count(self) -> None:
        """One count at a time, however fast capture changes the store."""
        while self._is_stale:
            self._is_stale, view = False, self.frame.view
            try:
                figures = await on_a_thread(self.memory.within(view), Memory.overview)
            except MemtuiError as error:
                self.charts.say(str(error))
                continue
            if view == self._view:
                self.figures = figures
                self.charts.show(figures, self.days)
                self.checkup.examine_if_cheap(figures.events)
        self._is_counting = False

    def _settings(self) -> list[Setting]:
        memory, settings = self.memory, self.memory.settings
        now, model, vault = settings.in_effect(), memory.config.model, memory.config.vault
        if pause := pause_over(memory):
            capture, off_by = f"paused {'here' if pause.project_id else 'everywhere'}", ""
        elif now.sync:
            capture, off_by = "on", ""
        else:
            capture, off_by = "off", settings.overrider("sync") or "`sync`"
        return [
            Setting(
                "Capture",
                capture,
                "What is said during a pause is never stored.",
                lambda: self.change(lambda: switch_pause(memory)),
                off_by,
            ),
            Setting(
                "Mode",
                now.mode,
                "Full also keeps tool output, plans and summaries.",
                lambda: self.change(lambda: switch_mode(memory)),
                settings.overrider("mode"),
            ),
            Setting(
                "Brief",
                plural(now.max_tokens, "token"),
                "The most that an agent is told as a session starts.",
                self._ask_budget,
                settings.overrider("max_tokens"),
            ),
            Setting(
                "Model",
                model_label(model) if model.is_on else "off",
                "Distil with your own model as well.",
                lambda: self.call_next(self.screen.run_action, "model"),
            ),
            Setting(
                "Vault",
                words.from_home(Path(vault.path)) if vault.path else "off",
                "An Obsidian vault that is kept current.",
                self._ask_vault,
            ),
        ]

    def _ask_budget(self) -> None:
        def save(given: str, _: object) -> None:
            self.apply(lambda: set_budget(self.memory, given))

        value = str(self.memory.settings.saved().max_tokens)
        context = "How many tokens an agent may be told as a session starts."
        self.app.push_screen(Prompt("The brief's budget", save, value=value, context=context))

    def _ask_vault(self) -> None:
        def switch(given: str) -> str:
            self.memory.settings.set_vault(given)
            if folder := self.memory.config.vault.path:
                self.run_worker(self._write(folder), group="vault")
                return "Writing the vault…"
            return "No vault is kept current. Any pages stay where they are."

        if self.frame.is_demo:
            self.frame.tell(NO_VAULT_IN_THE_DEMO, refused=True)
            return
        prompt = Prompt(
            "Obsidian vault",
            lambda given, _: self.apply(lambda: switch(given)),
            value=self.memory.config.vault.path,
            context="The folder to keep current, with its full path. Empty it to stop.",
            hint="~/Notes/Memory",
        )
        self.app.push_screen(prompt)

    async def _write(self, folder: str) -> None:
        try:
            done = await on_a_thread(
                self.memory.within(GLOBAL_ONLY), lambda m: m.transfer.export_vault(folder)
            )
        except MemtuiError as error:
            self.frame.tell(f"The vault is out of date. {error}", refused=True)
        else:
            report = done.report
            news = f"The vault has {plural(report.pages, 'page')}, and is kept current."
            self.frame.tell("\n".join([news, *report.problems[:3]]), bool(report.problems))

    def copied_text(self) -> str | None:
        if self.checkup.has_keys:
            return str(self.checkup.selected)
        setting = self.rows.selected
        return f"{setting.name}: {setting.value}" if setting else None

    def clear_filters(self) -> None:
        self._chart(PERIODS[0])

    def action_open(self) -> None:
        if self.checkup.has_keys:
            self.frame.tell(str(self.checkup.selected))
        elif setting := self.rows.selected:
            setting.change()

    def action_period(self) -> None:
        self._chart(after(PERIODS, self.days))

    def _chart(self, days: int) -> None:
        self.days = days
        if self.figures:
            self.charts.show(self.figures, days)

    def action_check(self) -> None:
        self.frame.tell("Already checking." if self.checkup.is_examining else "Running doctor.")
        self.checkup.examine()
