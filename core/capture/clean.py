"""Removes what nobody said: terminal codes, injected blocks, encoded data and our own output."""

import re

from ..json_limits import holds_base64
from ..redaction.redact import redact_and_clip
from ..text.display import UNSAFE
from ..text.invisible import visible
from ..transcripts.spans import Prompt, split_prompt, with_doubt_marked, without_program_text

LONGEST_TEXT = 200_000
ANSI = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"  # titles, links, clipboard
    r"|\x1b[ -/]{0,8}[0-~]"
)
UNSAFE_RUN = re.compile(f"{UNSAFE.pattern}+")
ENCODED_DATA = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}")


def safe_text(text: str) -> str:
    """Returns text that may be stored: with no secrets, and no controls, which could hide one."""
    return redact_and_clip(_without_controls(text), LONGEST_TEXT)


def clean(text: str, limit: int = LONGEST_TEXT) -> str:
    """Returns a transcript's text as it is stored."""
    return text and _stored(without_program_text(_without_controls(text)), limit)


def clean_prompt(text: str) -> Prompt:
    """Splits a prompt into typed words and pastes, after redacting it whole.

    A `<private>` span may run across a paste.
    """
    return split_prompt(_stored(with_doubt_marked(_without_controls(text)), LONGEST_TEXT))


def _stored(text: str, limit: int) -> str:
    if len(text) >= 1000 and holds_base64(text.encode(), 1000):
        text = ENCODED_DATA.sub("[encoded data]", text)
    return redact_and_clip(text.strip("\n").rstrip(), limit).strip("\n").rstrip()


def _without_controls(text: str) -> str:
    if not UNSAFE.search(text):
        return visible(text)
    text = re.sub("(?<!\r)\r++\n", "\n", ANSI.sub("", text))
    for line_break in "\r\u2028\u2029":
        text = text.replace(line_break, "\n")
    return visible(UNSAFE_RUN.sub("", re.sub("[\ud800-\udfff]", "\ufffd", text)))
