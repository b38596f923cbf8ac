"""Redacts a text and clips it to a limit, at a cost that the limit bounds.

A log says what ran at its start and how it went at its end, so both stay. Cutting first could
halve a secret beyond recognition, so each end is redacted with a margin that is then dropped.
"""

import re

from . import patterns
from .names import NAME_HINTS
from .redact import redact, redact_around, without_private_blocks
from .tables import headers
from .values import ascii_lower

MARGIN = 16_000  # more than the longest private key

# After this, no value, indented block or continued command is still running.
_FRESH_LINE = r"(?<!\\)\n(?=[^ ])"
_ONE_TOKEN = re.compile(r"[\w+/=.~%:-]++", re.ASCII)
_OPENERS = "|".join([NAME_HINTS, *(command.hints for command in patterns.COMMANDS)])


def redact_and_clip(text: str, limit: int) -> str:
    """Returns the text redacted, with its middle left out if it is longer than `limit`."""
    half = limit // 2
    if len(text) > limit + 2 * MARGIN:
        text = without_private_blocks(text)  # these alone can be of any length and any shape
    if len(text) > limit + 2 * MARGIN:
        head = _head(text, half)[:half]
        tail = "" if _ends_in_a_table_of_secrets(text, half) else _tail(text, half)[-half:]
    elif len(text := redact(text)) > limit:
        head, tail = text[:half], text[-half:]
    else:
        return text
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def _head(text: str, size: int) -> str:
    head = redact_around(text[: size + MARGIN], size)[0]
    # A JWT is known by its last part, which may lie beyond the margin.
    return head.partition("eyJ")[0] if _ONE_TOKEN.fullmatch(text, size, size + MARGIN) else head


def _tail(text: str, size: int) -> str:
    """Returns the redacted end, or less of it where a secret from before the margin may run on."""
    start, cut = len(text) - size, MARGIN
    before = ascii_lower(text[: start - MARGIN // 2])  # an opening mark may straddle the edge
    if _is_in_a_key_or_cookies(before):
        return ""
    if not re.search(_FRESH_LINE, text[start - MARGIN // 2 : start]) and (
        _ONE_TOKEN.fullmatch(text, start - MARGIN, start) or _last_line_may_open_one(before)
    ):
        fresh = re.compile(_FRESH_LINE).search(text, start)
        if not fresh:
            return ""
        cut += fresh.end() - start
    return redact_around(text[start - MARGIN :], cut)[1]


def _ends_in_a_table_of_secrets(text: str, size: int) -> bool:
    """Whether the last rows belong to a heading near the start that names a secret."""
    start, lines = text[: size + MARGIN], text[-size:].splitlines()[1:2]
    found = headers(start, ascii_lower(start))
    return any(header.cells(line, 0, len(line)) for header, _ in found for line in lines)


def _is_in_a_key_or_cookies(before: str) -> bool:
    """Whether the text ends inside a private key or a list of cookies."""
    last_rule = before.rfind("----")
    in_key = re.search(
        r"begin [a-z0-9 ]*private key", before[max(0, last_rule - 60) : last_rule + 1]
    )
    return bool(in_key or re.compile(patterns.COOKIE_LIST).search(before, before.rfind("]") + 1))


def _last_line_may_open_one(before: str) -> bool:
    earlier = re.match(f"(?s:.*){_FRESH_LINE}", before)
    line = before[earlier.end() if earlier else 0 :]
    return any(hint in line for hint in _OPENERS.split("|"))
