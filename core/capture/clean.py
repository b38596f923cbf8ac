"""Removes what nobody said: terminal codes, injected blocks, encoded data and our own output."""

import re

from ..text import UNSAFE
from ..transcripts.limits import holds_base64
from .clip import redacted_within

LONGEST_TEXT = 200_000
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
UNSAFE_RUN = re.compile(f"{UNSAFE.pattern}+")
ENCODED_DATA = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}")


def safe_text(text: str) -> str:
    """Text that may be stored: no controls, which could also hide a secret, and no secrets."""
    return redacted_within(_without_controls(text), LONGEST_TEXT)


def clean(text: str, limit: int = LONGEST_TEXT) -> str:
    """A transcript's text, as it is stored."""
    if not text:
        return text
    text = _without_controls(text)
    if "<" in text or "&lt;" in text:
        text = _without_injected_blocks(text)
    if len(text) >= 1000 and holds_base64(text.encode(), 1000):
        text = ENCODED_DATA.sub("[encoded data]", text)
    return redacted_within(text.strip("\n").rstrip(), limit).strip("\n").rstrip()


def _without_controls(text: str) -> str:
    if not UNSAFE.search(text):
        return text
    text = re.sub("(?<!\r)\r++\n", "\n", ANSI.sub("", text))
    for line_break in "\r\u2028\u2029":
        text = text.replace(line_break, "\n")
    return UNSAFE_RUN.sub("", re.sub("[\ud800-\udfff]", "\ufffd", text))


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
