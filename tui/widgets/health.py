"""Capture's health and doctor's findings, with what is wrong first."""

import sqlite3
from dataclasses import dataclass

from textual.content import Content

from ...core.api import Memory
from ...core.api.recovery import Finding, check_store, failed_check
from ...core.errors import MemtuiError
from ...core.paths import Home
from ...core.text.display import plural
from ...hooks.health import capture_health
from ..format import words
from ..threads import on_a_daemon_thread
from .lines import MUTED, text, wrap
from .rows import Rows

# Doctor reads every event, and holds the write lock for part of that.
MOST_EVENTS_UNASKED = 20_000
STYLES = {"!": "bold $text-error", "‖": "$text-warning", "✓": "$text-success"}


@dataclass(frozen=True)
class HealthRow:
    mark: str
    name: str
    state: str

    def __str__(self) -> str:
        return f"{self.name}: {self.state}"


def _draw(row: HealthRow, width: int) -> list[Content]:
    said = text(f"{row.name}: ", (row.state, "" if row.mark == "!" else MUTED))
    mark = (f"{row.mark} ", STYLES.get(row.mark, MUTED))
    # What passed gets one line, which the list clips. Enter shows the rest.
    return [text(mark, said)] if row.mark == "✓" else wrap(said, width, mark)


class HealthPanel(Rows[HealthRow]):
    def __init__(self, memory: Memory, is_demo: bool) -> None:
        super().__init__(_draw, identify=lambda row: row.name, id="health", classes="reading")
        self.memory, self.is_demo = memory, is_demo
        self.border_title = "Health"
        self.findings: list[Finding] = []
        self.is_examining = False

    def examine_if_cheap(self, events: int) -> None:
        if not self.findings and events <= MOST_EVENTS_UNASKED:
            self.examine()

    def examine(self) -> None:
        """Runs doctor's checks in the background."""
        if not self.is_examining:
            self.is_examining = True
            self.run_worker(self._examine(), group="doctor")
            self.reload()

    def reload(self) -> None:
        failed = [
            HealthRow("!", f.check, f"{f.finding} {f.remedy}") for f in self.findings if not f.ok
        ]
        passed = [HealthRow("✓", f.check, f.finding) for f in self.findings if f.ok]
        checks = plural(len(self.findings), "check")
        if self.is_examining:
            doctor = HealthRow("…", "Doctor", "checking")
        elif not self.findings:
            doctor = HealthRow("○", "Doctor", "c runs it. It reads every event.")
        elif failed:
            doctor = HealthRow("!", "Doctor", f"{len(failed)} of {checks} failed. c checks again.")
        else:
            doctor = HealthRow("✓", "Doctor", f"all {checks} pass")
        self.show([*self._capture(), doctor, *failed, *passed])

    def _capture(self) -> list[HealthRow]:
        if self.is_demo:
            return [HealthRow("○", "Live capture", "none in the demo")]
        health = capture_health(self.memory.home)
        marks = {
            "Live capture": "●" if health.last_capture else "○",
            "Paused": "‖",
            "Last fault": "!" if health.failing else "·",
            "Set aside": "!",
        }
        rows = words.health_rows(self.memory, health)
        return [HealthRow(marks.get(name, "·"), name, state) for name, state in rows.items()]

    async def _examine(self) -> None:
        self.findings = await on_a_daemon_thread(lambda: _findings(self.memory.home, self.is_demo))
        self.is_examining = False
        self.reload()


def _findings(home: Home, is_demo: bool) -> list[Finding]:
    from ...hooks.doctor.checks import examine

    try:
        # The other checks read the agents' settings and history, which the demo never touches.
        return check_store(home) if is_demo else examine(home)
    except (MemtuiError, OSError, sqlite3.Error) as error:
        return [failed_check("checks", f"They stopped short: {error}", "c tries again.")]
