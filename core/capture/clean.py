"""Removes what nobody said: terminal codes, injected blocks, encoded data and our own output."""

import re

from ..text import UNSAFE
from .redact import redact

ANSI = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"  # titles, links, clipboard
    r"|\x1b[ -/]{0,8}[0-~]"
)
INJECTED_TAGS = (
    "memtui-context",
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "task-notification",
    "user-prompt-submit-hook",
    "session-start-hook",
    "claude-mem-context",
    # Codex
    "environment_context",
    "hook_prompt",
    "subagent_notification",
    "user_instructions",
    # Gemini CLI
    "hook_context",
    "loaded_context",
    "session_context",
    "system_note",
    # Copilot CLI
    "current_datetime",
    "system_notification",
    "system_reminder",
)
# Gemini CLI escapes the angle brackets in a hook's text.
INJECTED_START = re.compile(rf"(<|&lt;)({'|'.join(INJECTED_TAGS)})(?: [^<>\n]{{0,200}}?)?(>|&gt;)")
ENCODED_DATA = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}")


def safe_text(text: str) -> str:
    """Text that may be stored: no controls, which could also hide a secret, and no secrets."""
    return redact(_without_controls(text))


def clean(text: str) -> str:
    """A transcript's text, as it is stored."""
    text = _without_controls(text)
    if "<" in text or "&lt;" in text:
        text = _without_injected_blocks(text)
    if len(text) >= 1000:
        text = ENCODED_DATA.sub("[encoded data]", text)
    return redact(text).strip("\n").rstrip()


def _without_controls(text: str) -> str:
    if not UNSAFE.search(text):
        return text
    text = re.sub("\r+\n|[\u2028\u2029]", "\n", ANSI.sub("", text))
    return UNSAFE.sub(_replacement, text)


def _replacement(found: re.Match[str]) -> str:
    if found[0] == "\r":
        return "\n"
    return "\ufffd" if "\ud800" <= found[0] <= "\udfff" else ""


def _without_injected_blocks(text: str) -> str:
    """A tag that is never closed was only mentioned, and stays."""
    kept, done, unclosed = [], 0, set()
    for start in INJECTED_START.finditer(text):
        closing = f"{start[1]}/{start[2]}{start[3]}"
        if start.start() < done or closing in unclosed:
            continue
        end = text.find(closing, start.end())
        if end < 0:
            unclosed.add(closing)
            continue
        kept.append(text[done : start.start()])
        done = end + len(closing)
    return "".join(kept) + text[done:]
