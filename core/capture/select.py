"""Decides which parts of a transcript become events, and gives them their stored text."""

import hashlib
from typing import Any

from ..config import Settings
from ..model import EventKind
from ..text import one_line
from ..transcripts.base import Part, Purpose, Said, ToolCall, ToolResult
from .clean import clean
from .commands import explores, runs_memtui, runs_tests, shows_errors, shows_test_results
from .minimize import minimize

FULL_ONLY = (EventKind.OUTPUT, EventKind.FINDING, EventKind.PLAN, EventKind.SUMMARY)
SAID_ONCE = (EventKind.ERROR, EventKind.EDIT, EventKind.NOTICE)  # when repeated back to back
LONGEST_TEXT = 200_000
LONGEST = {
    EventKind.COMMAND: 2_000,
    EventKind.ERROR: 4_000,
    EventKind.TEST: 4_000,
    EventKind.OUTPUT: 20_000,
    EventKind.TITLE: 300,
}
RESULT_KINDS = {
    Purpose.ASK: EventKind.ANSWER,
    Purpose.DELEGATE: EventKind.FINDING,
    Purpose.TEST: EventKind.TEST,
    Purpose.SHELL: EventKind.OUTPUT,
    Purpose.OTHER: EventKind.OUTPUT,
}
MAY_RUN_TESTS = (Purpose.TEST, Purpose.SHELL, Purpose.OTHER)
OPEN_CALLS = 200


class Selector:
    """One transcript's events. `state` outlives a pass, because a result may follow in the next."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        self._calls: dict[str, list[str]] = state.setdefault("calls", {})

    def event(self, part: Part, settings: Settings, folder: str) -> Said | None:
        match part:
            case ToolCall():
                said = self._call(part, folder)
            case ToolResult():
                said = self._result(part)
            case Said():
                said = part
        if said is None or (said.kind in FULL_ONLY and settings.mode != "full"):
            return None
        text = clean(said.text)
        if said.kind is EventKind.REPLY and settings.minimize:
            text = minimize(text)
        if not text or self._is_echo(said.kind, text):
            return None
        return Said(said.kind, _clipped(text, LONGEST.get(said.kind, LONGEST_TEXT)))

    def _call(self, call: ToolCall, folder: str) -> Said | None:
        purpose, label = call.purpose, call.name
        if purpose is Purpose.SHELL:
            purpose, label = _shell_purpose(call.target), ""
        path = call.target if purpose is Purpose.EDIT else ""
        if folder and path.startswith((f"{folder}/", f"{folder}\\")):
            path = path[len(folder) + 1 :]
        self._calls[call.call_id] = [purpose.name, one_line(clean(label), 200), clean(path)]
        for unanswered in list(self._calls)[:-OPEN_CALLS]:
            del self._calls[unanswered]
        if call.purpose is Purpose.SHELL:
            return Said(EventKind.COMMAND, call.target)
        return Said(EventKind.PLAN, call.target) if call.purpose is Purpose.PLAN else None

    def _result(self, result: ToolResult) -> Said | None:
        name, tool, path = self._calls.pop(result.call_id, (Purpose.OTHER.name, "", ""))
        purpose, text = Purpose[name], result.text
        if purpose is Purpose.MEMTUI:
            return None
        if result.declined and text.strip():
            return Said(EventKind.ANSWER, text)
        if result.declined:
            return Said(EventKind.NOTICE, f"Declined {tool or 'the command'}")
        if purpose in MAY_RUN_TESTS and shows_test_results(text):
            return Said(EventKind.TEST, text)
        if result.failed or (purpose is Purpose.SHELL and shows_errors(text)):
            return Said(EventKind.ERROR, f"{tool}: {text}" if tool else text or "Failed")
        if purpose is Purpose.EDIT:
            return Said(EventKind.EDIT, path)
        return Said(RESULT_KINDS[purpose], text) if purpose in RESULT_KINDS else None

    def _is_echo(self, kind: EventKind, text: str) -> bool:
        digest = hashlib.sha256(text.encode()).hexdigest()[:16] if kind in SAID_ONCE else None
        last, self._state["last"] = self._state.get("last"), digest
        return digest is not None and digest == last


def _shell_purpose(command: str) -> Purpose:
    if runs_memtui(command):
        return Purpose.MEMTUI
    if runs_tests(command):
        return Purpose.TEST
    return Purpose.EXPLORE if explores(command) else Purpose.SHELL


def _clipped(text: str, limit: int) -> str:
    """A log says what ran at its start and how it went at its end, so both stay."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-(limit // 2) :]
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"
