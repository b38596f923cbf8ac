"""The store at a glance: charts, health, and the settings that can be changed here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from ...core.api import GLOBAL_ONLY, Memory, View
from ...core.api.capture import Pause
from ...core.api.overview import Figures
from ...core.errors import ConfigError, MemtuiError, RefusedError
from ...core.text.display import plural
from ..dialogs.prompt import Prompt
from ..format import words
from ..format.model import model_label
from ..keys import key
from ..threads import on_a_thread
from ..widgets.charts import FigureCharts
from ..widgets.health import HealthPanel
from ..widgets.lines import muted, text, wrap
from ..widgets.rows import Rows
from .base import Pane, PaneScreen, next_option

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
    overrider: str = ""  # what stands above the saved value


def _draw(setting: Setting, width: int) -> list[Content]:
    above = (f" · by {setting.overrider}" if setting.overrider else "", "$text-warning")
    lines = wrap(text((setting.value, "bold"), above), width, setting.name.ljust(LABEL_WIDTH))
    if width >= ROOMY:
        lines += wrap(muted(setting.about), width, " " * LABEL_WIDTH)
    return lines


class OverviewPane(Pane):
    TITLE = "Overview"
    DEFAULT_CSS = """
    OverviewPane {
        #controls { height: 1fr; min-height: 7; }
        #settings { width: 45fr; }
        #health { width: 55fr; }
    }
    """
    BINDINGS = [
        key("enter", "open", "change", "Change the setting, or read a finding.", "overview.open"),
        key("d", "period", "days", "Chart more days, or fewer.", "overview.period"),
        key("c", "check", "doctor", "Run doctor's checks.", "overview.doctor"),
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.days, self.charts = PERIODS[0], FigureCharts()
        self.rows: Rows[Setting] = Rows(_draw, identify=lambda s: s.name, id="settings")
        self.rows.border_title = "Settings"
        self.health = HealthPanel(self.memory, main_screen.is_demo)
        self.figures: Figures | None = None
        self._view: View | None = None
        self._is_counting = self._is_stale = False

    def compose(self) -> ComposeResult:
        yield self.charts
        yield Horizontal(self.rows, self.health, id="controls")

    def on_mount(self) -> None:
        self.set_interval(HEALTH_SECONDS, self._watch_health)

    def _watch_health(self) -> None:
        if self.display and self.screen.is_active:  # the wizard may be deleting the store
            self.health.reload()

    def reload(self) -> None:
        with suppress(ConfigError):  # doctor reports it, and so does any change
            self.memory.settings.reread()
        self.rows.show(self._settings())
        self.health.reload()
        if self._view != self.memory.view:
            self._view, self.figures = self.memory.view, None
            self.charts.say("Counting…")
        self._is_stale = True
        if not self._is_counting:
            self._is_counting = True
            self.run_worker(self._count(), group="overview")

    async def _count(self) -> None:
        """Counts until the figures are current, one count at a time however fast capture writes."""
        while self._is_stale:
            self._is_stale, view = False, self.memory.view
            try:
                figures = await on_a_thread(self.memory.within(view), Memory.overview)
            except MemtuiError as error:
                self.charts.say(str(error))
                continue
            if view == self._view:
                self.figures = figures
                self.charts.show(figures, self.days)
                self.health.examine_if_cheap(figures.events)
        self._is_counting = False

    def _settings(self) -> list[Setting]:
        memory, settings = self.memory, self.memory.settings
        now, model, vault = settings.in_effect(), memory.config.model, memory.config.vault
        if pause := _pause_over(memory):
            capture, off_by = f"paused {'here' if pause.project_id else 'everywhere'}", ""
        elif now.sync:
            capture, off_by = "on", ""
        else:
            capture, off_by = "off", settings.overridden_by("sync") or "`sync`"
        return [
            Setting(
                "Capture",
                capture,
                "What is said during a pause is never stored.",
                lambda: self.report(switch_pause(memory)),
                off_by,
            ),
            Setting(
                "Mode",
                now.mode,
                "Full also keeps tool output, plans and summaries.",
                lambda: self.report(switch_mode(memory)),
                settings.overridden_by("mode"),
            ),
            Setting(
                "Brief",
                plural(now.max_tokens, "token"),
                "The most that an agent is told as a session starts.",
                self._ask_budget,
                settings.overridden_by("max_tokens"),
            ),
            Setting(
                "Model",
                model_label(model) if model.is_on else "off",
                "Recommended: your own model reads new sessions.",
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
            self.report(set_budget(self.memory, given))

        value = str(self.memory.settings.saved().max_tokens)
        context = "How many tokens an agent may be told as a session starts."
        self.app.push_screen(Prompt("The brief's budget", save, value=value, context=context))

    def _ask_vault(self) -> None:
        def save(given: str, _: object) -> None:
            self.memory.settings.set_vault(given)
            if folder := self.memory.config.vault.path:
                self.run_worker(self._write_vault(folder), group="vault")
                self.report("Writing the vault…")
            else:
                self.report("No vault is kept current. Any pages stay where they are.")

        if self.main_screen.is_demo:
            raise RefusedError(NO_VAULT_IN_THE_DEMO)
        path, hint = self.memory.config.vault.path, "~/Notes/Memory"
        context = "The folder to keep current, with its full path. Empty it to stop."
        self.app.push_screen(Prompt("Obsidian vault", save, value=path, context=context, hint=hint))

    async def _write_vault(self, folder: str) -> None:
        try:
            done = await on_a_thread(
                self.memory.within(GLOBAL_ONLY), lambda m: m.transfer.export_vault(folder)
            )
        except MemtuiError as error:
            self.tell(f"The vault is out of date. {error}", refused=True)
        else:
            report = done.report
            news = f"The vault has {plural(report.pages, 'page')}, and is kept current."
            self.tell("\n".join([news, *report.problems[:3]]), bool(report.problems))

    def copied_text(self) -> str | None:
        if self.health.has_keys:
            return str(self.health.selected)
        setting = self.rows.selected
        return f"{setting.name}: {setting.value}" if setting else None

    def clear_filters(self) -> None:
        self._chart(PERIODS[0])

    def action_open(self) -> None:
        if self.health.has_keys:
            self.tell(str(self.health.selected))
        elif setting := self.rows.selected:
            setting.change()

    def action_period(self) -> None:
        self._chart(next_option(PERIODS, self.days))

    def _chart(self, days: int) -> None:
        self.days = days
        if self.figures:
            self.charts.show(self.figures, days)

    def action_check(self) -> None:
        self.tell("Already checking." if self.health.is_examining else "Running doctor.")
        self.health.examine()


def switch_mode(memory: Memory) -> str:
    """Switches between lite and full mode, and returns what to say about it."""
    if memory.settings.saved().mode == "lite":
        news = "Full mode: from now on, tool output, plans and summaries are kept too."
        return _set(memory, "mode", "full") or news
    news = "Lite mode: from now on, tool output, plans and summaries are left out."
    return _set(memory, "mode", "lite") or news


def set_budget(memory: Memory, given: str) -> str:
    """Saves the brief's budget, and returns what to say about it."""
    overridden = _set(memory, "max_tokens", given)
    return overridden or f"The brief may now take {memory.settings.saved().max_tokens:,} tokens."


def _set(memory: Memory, key: str, given: str) -> str:
    """Saves a setting. Returns a warning if that has no effect here."""
    settings = memory.settings
    settings.set(key, given)
    if not (above := settings.overridden_by(key)):
        return ""
    value, effective = getattr(settings.saved(), key), getattr(settings.in_effect(), key)
    return f"Saved {key} = {value}, but {above} overrides it with {effective}."


def _pause_over(memory: Memory) -> Pause | None:
    """Returns the open pause that covers all that is in view, the widest first."""
    pauses, here = memory.capture.pauses(), Pause(memory.view.project_id or None)
    return next((what for what in (Pause(), here) if what in pauses), None)


def switch_pause(memory: Memory) -> str:
    """Pauses capture for the view, or ends its pause. Returns what to say about it."""

    def where(what: Pause) -> str:
        return (
            f"in {memory.projects.get(what.project_id).name}" if what.project_id else "everywhere"
        )

    if not (ended := _pause_over(memory)):
        begun, _ = memory.within(View(memory.view.project_id or None)).capture.pause()
        return f"Capture is paused {where(begun)}. What is said until you resume is never stored."
    memory.within(View(ended.project_id)).capture.unpause()
    news = f"The pause {where(ended)} is over."
    if remaining := _pause_over(memory):
        return f"{news} Capture is still paused {where(remaining)}."
    if not memory.settings.in_effect().sync:
        return f"{news} Capture stays off, by {memory.settings.overridden_by('sync') or '`sync`'}."
    return news
