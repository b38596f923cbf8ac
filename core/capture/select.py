"""Decides which parts of a transcript become events, by what each tool call and command does."""

import re
from typing import Any

from ..config.load import Settings
from ..model import EventKind
from ..store.events import NOTICE
from ..text.display import one_line
from ..transcripts.base import Origin, Part, Purpose, Rewound, Said, ToolCall, ToolResult
from ..transcripts.fields import digest
from .clean import LONGEST_TEXT, clean, clean_prompt
from .minimize import minimize

SEPARATOR = re.compile(r"\|\|?|&&|;|\n")
LAUNCHER = re.compile(
    r"(?:\(|\w+=\S* +|(?:sudo|time|env|npx|bunx|uvx|timeout \S+|python[\d.]* -m"
    r"|(?:uv|poetry|pipx|pdm|hatch) run|(?:bundle|pnpm) exec) +|[\w./\\~-]*[/\\])*"
)
TEST_RUNNER = re.compile(
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|playwright test"
    r"|(?:npm|pnpm|yarn|bun)(?: run)? test|node --test|cargo (?:nextest|test)"
    r"|(?:go|deno|dotnet|mix|swift|make|just|rake|rails|mvnw?|gradlew?|flutter) test)\b"
)
MEMTUI = re.compile(r"memtui(?:\.exe)?(?:\s|$)")
LOOKING = re.compile(
    r"(?:cat|cd|du|echo|fd|file|find|grep|head|less|ls|pwd|rg|sed -n|sort|stat|tail|tree|type|uniq"
    r"|wc|which|git (?:blame|diff|log|ls-files|show|status))(?:\s|$)"
)
TEST_SUMMARY = re.compile(
    r"^(?:=+ .{0,80}\b\d+ (?:passed|failed|errors?)\b|\d+ (?:passed|failed)\b.{0,80} in [\d.]+s"
    r"| {0,8}Tests?:? +\d+ (?:passed|failed)|test result: |--- (?:PASS|FAIL): |Ran \d+ tests? in "
    r"|(?:ok|FAIL)[ \t]+\S{1,200}[ \t]+[\d.]+s$|\d+ examples?, \d+ failures?|Tests run: \d+)",
    re.MULTILINE,
)
ERROR_LINE = re.compile(
    r"^(?:Traceback \(most recent call|(?:error|fatal|panic)[:\[]|warning\[|npm (?:ERR!|error)"
    r"|[\w.]{0,60}(?:Error|Exception): )",
    re.MULTILINE,
)
FULL_ONLY = (EventKind.OUTPUT, EventKind.FINDING, EventKind.PLAN, EventKind.SUMMARY)
SAID_ONCE = (EventKind.ERROR, EventKind.EDIT, EventKind.NOTICE)  # when repeated back to back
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
SESSIONS_AT_ONCE = 50


class Selector:
    """Turns a record's parts into events. `state` is kept, as a result may be read later."""

    def __init__(self, state: dict[str, Any], origin: Origin, settings: Settings) -> None:
        self._origin, self._settings = origin, settings
        self._calls: dict[str, list[str]] = state.setdefault("calls", {})
        self._echoes: dict[str, str] = state.setdefault("echoes", {})

    def events(self, part: Part) -> list[Said]:
        match part:
            case Rewound():
                return [Said(EventKind.NOTICE, NOTICE)]
            case ToolCall():
                said = self._call(part)
            case ToolResult():
                said = self._result(part)
            case Said():
                said = part
        if said is None:
            return []
        if said.kind is EventKind.PROMPT:
            return self._prompt(said.text)
        texts = said.text.split("\n") if said.kind is EventKind.EDIT else [said.text]
        return [kept for text in texts if (kept := self._kept(Said(said.kind, text)))]

    def _prompt(self, text: str) -> list[Said]:
        """Returns what was typed as the prompt, and then each paste as an event of its own."""
        prompt = clean_prompt(text)
        found = [
            Said(EventKind.NOTICE, prompt.call),
            Said(EventKind.PROMPT, prompt.typed),
            *(Said(EventKind.PASTE, paste) for paste in prompt.pastes),
        ]
        return [s for s in found if s.text.strip() and not self._is_echo(s.kind, s.text)]

    def _kept(self, said: Said) -> Said | None:
        settings = self._settings
        if said.kind in FULL_ONLY and settings.mode != "full":
            return None
        text = clean(said.text, limit := LONGEST.get(said.kind, LONGEST_TEXT))
        # A clipped reply may have lost the fence that shows which of its lines are code.
        if said.kind is EventKind.REPLY and settings.minimize and len(said.text) <= limit:
            text = minimize(text)
        if not text or self._is_echo(said.kind, text):
            return None
        return Said(said.kind, text)

    def _call(self, call: ToolCall) -> Said | None:
        purpose, label = call.purpose, call.name
        if purpose is Purpose.SHELL:
            purpose, label = _shell_purpose(call.target), ""
        files = call.target.split("\n") if purpose is Purpose.EDIT else []
        subject = clean("\n".join(_relative(file, self._origin.folder) for file in files))
        if call.purpose is Purpose.SHELL:
            subject = one_line(clean(call.target, LONGEST[EventKind.COMMAND]), 60)
        self._calls[call.call_id] = [purpose.name, one_line(clean(label), 200), subject]
        for unanswered in list(self._calls)[:-OPEN_CALLS]:
            del self._calls[unanswered]
        if call.purpose is Purpose.SHELL:
            return Said(EventKind.COMMAND, call.target)
        return Said(EventKind.PLAN, call.target) if call.purpose is Purpose.PLAN else None

    def _result(self, result: ToolResult) -> Said | None:
        is_latest = result.call_id == next(reversed(self._calls), None)
        name, tool, subject = self._calls.pop(result.call_id, (Purpose.OTHER.name, "", ""))
        purpose, text = Purpose[name], result.text
        if purpose is Purpose.MEMTUI:
            return None
        if result.declined and text.strip():
            return Said(EventKind.ANSWER, text)
        if result.declined:
            return Said(EventKind.NOTICE, f"Declined {tool or 'the command'}")
        if purpose in MAY_RUN_TESTS and TEST_SUMMARY.search(text[-2000:]):
            return Said(EventKind.TEST, text)
        # A pipe hides the exit code, and `!` gives none.
        if result.failed or (purpose is Purpose.SHELL and ERROR_LINE.search(text[:20_000])):
            text = text if text.strip() else "Failed"
            if not tool and not is_latest:  # it will be shown below a later command
                tool = subject
            return Said(EventKind.ERROR, f"{tool}: {text}" if tool else text)
        if purpose is Purpose.EDIT:
            return Said(EventKind.EDIT, subject)
        return Said(RESULT_KINDS[purpose], text) if purpose in RESULT_KINDS else None

    def _is_echo(self, kind: EventKind, text: str) -> bool:
        """Whether it repeats its own session's last event. One file may hold many sessions."""
        if kind is EventKind.TITLE:  # it comes at any time, and is no part of the conversation
            return False
        session = digest(f"{self._origin.session}:{self._origin.subagent}")
        last = self._echoes.pop(session, None)
        if kind not in SAID_ONCE:
            return False
        self._echoes[session] = digest(text)
        for quiet in list(self._echoes)[:-SESSIONS_AT_ONCE]:
            del self._echoes[quiet]
        return self._echoes[session] == last


def _relative(path: str, folder: str) -> str:
    within = folder and path.startswith((f"{folder}/", f"{folder}\\"))
    return path[len(folder) + 1 :] if within else path


def _shell_purpose(command: str) -> Purpose:
    programs = _programs(command)
    if any(map(MEMTUI.match, programs)):
        return Purpose.MEMTUI
    if any(map(TEST_RUNNER.match, programs)):
        return Purpose.TEST
    return Purpose.EXPLORE if all(map(LOOKING.match, programs)) else Purpose.SHELL


def explores(command: str) -> bool:
    """Whether a command only looks at files."""
    return all(map(LOOKING.match, _programs(command)))


def _programs(command: str) -> list[str]:
    steps = (step.strip() for step in SEPARATOR.split(command[:2000]))
    return [LAUNCHER.sub("", step[:200], count=1) for step in steps if step]
