"""Capture's health and doctor's findings, with what is wrong first."""

import asyncio
import sqlite3
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread

from textual.content import Content

from ...core.api import Memory
from ...core.api.recovery import Finding, check_store, unwell
from ...core.errors import MemtuiError
from ...core.paths import Home
from ...core.text.display import plural
from ...hooks.health import capture_health
from ..format import words
from .lines import MUTED, text, wrap
from .rows import Rows

# Doctor reads every event, and holds the write lock for part of that.
MOST_EVENTS_UNASKED = 20_000
STYLES = {"!": "bold $text-error", "‖": "$text-warning", "✓": "$text-success"}


@dataclass(frozen=True)
class Sign:
    mark: str
    name: str
    state: str

    def __str__(self) -> str:
        return f"{self.name}: {self.state}"


def _draw(sign: Sign, width: int) -> list[Content]:
    said = text(f"{sign.name}: ", (sign.state, "" if sign.mark == "!" else MUTED))
    lines = wrap(said, width, (f"{sign.mark} ", STYLES.get(sign.mark, MUTED)))
    # What passed gets one line, which the list clips. Enter shows the rest.
    return [text(("✓ ", STYLES["✓"]), said)] if sign.mark == "✓" else lines


class Checkup(Rows[Sign]):
    def __init__(self, memory: Memory, is_demo: bool) -> None:
        super().__init__(_draw, lambda sign: sign.name, id="checkup", classes="reading")
        self.memory, self.is_demo = memory, is_demo
        self.border_title = "Health"
        self.findings: list[Finding] = []
        self.is_examining = False

    def examine_if_cheap(self, events: int) -> None:
        if not self.findings and events <= MOST_EVENTS_UNASKED:
            self.examine()

    def examine(self) -> None:
        if not self.is_examining:
            self.is_examining = True
            self.run_worker(self._examine(), group="doctor")
            self.reload()

    def reload(self) -> None:
        failed = [Sign("!", f.check, f"{f.finding} {f.remedy}") for f in self.findings if not f.ok]
        passed = [Sign("✓", f.check, f.finding) for f in self.findings if f.ok]
        checks = plural(len(self.findings), "check")
        if self.is_examining:
            doctor = Sign("…", "Doctor", "checking")
        elif not self.findings:
            doctor = Sign("○", "Doctor", "c runs it. It reads every event.")
        elif failed:
            doctor = Sign("!", "Doctor", f"{len(failed)} of {checks} failed. c checks again.")
        else:
            doctor = Sign("✓", "Doctor", f"all {checks} pass")
        self.show([*self._capture(), doctor, *failed, *passed])

    def _capture(self) -> list[Sign]:
        if self.is_demo:
            return [Sign("○", "Live capture", "none in the demo")]
        health = capture_health(self.memory.home)
        marks = {
            "Live capture": "●" if health.last_capture else "○",
            "Paused": "‖",
            "Last fault": "!" if health.failing else "·",
            "Set aside": "!",
        }
        rows = words.health_rows(self.memory, health)
        return [Sign(marks.get(name, "·"), name, state) for name, state in rows.items()]

    async def _examine(self) -> None:
        found, home = Future[list[Finding]](), self.memory.home
        found.set_running_or_notify_cancel()

        def work() -> None:
            try:
                found.set_result(_findings(home, self.is_demo))
            except Exception as error:
                found.set_exception(error)

        Thread(target=work, daemon=True).start()  # not a pool's thread, which quitting waits for
        self.findings = await asyncio.wrap_future(found)
        self.is_examining = False
        self.reload()


def _findings(home: Home, is_demo: bool) -> list[Finding]:
    from ...hooks.doctor.checks import examine

    try:
        # The other checks read the agents' settings and history, which the demo never touches.
        return check_store(home) if is_demo else examine(home)
    except (MemtuiError, OSError, sqlite3.Error) as error:
        return [unwell("checks", f"They stopped short: {error}", "c tries again.")]
