"""The turns around a proposal, each cut to one short passage."""

import re

from ...core.api.sessions import Turn
from ...core.model import PASTED
from ...core.text.display import printable
from ...core.text.snippet import Span
from . import words

# Private-use characters carry the quote's edges through the cleaning.
OPEN, CLOSE = "\ue000", "\ue001"
MARKS = re.compile(
    r"^[ \t>]*(?:#{1,6} |```\w*|[|: -]{4,}$)|(?<![\w/*])\*\*(?=\S)|(?<=[^\s/*])\*\*(?![\w/*])"
    rf"|(?<![\w\]])\[([^\]\n]+)\]\([^()\s{OPEN}{CLOSE}]+\)",
    re.MULTILINE,
)
HEADING = re.compile(rf"^(#{{1,6}} .*[\w`)]{CLOSE}?)$", re.MULTILINE)


def speaker(turn: Turn) -> str:
    """Names who spoke. A receipt knows when a prompt's words weren't the person's."""
    if turn.receipt and turn.receipt.speaker in (PASTED, "script"):
        return "You pasted" if turn.receipt.speaker == PASTED else "A script"
    return words.event_label(turn.event.kind, turn.agent)


def passage(turns: list[Turn], turn: Turn, room: int) -> tuple[str, list[Span]]:
    """Returns a turn on one line of at most `room` characters, and the quote's spans in that.

    It is cut around its quote. One without shows the end that is next to the quoted turn.
    """
    said, spans = _flattened(turn, room)
    if spans:
        if spans[-1][1] - spans[0][0] > room:  # its lead may be far above
            spans = [max(spans, key=lambda span: span[1] - span[0])]
        spare = max(room - (spans[-1][1] - spans[0][0]), 0)
        start = min(spans[0][0] - spare // 2, len(said) - room)
    else:
        leads_up = any(later.receipt for later in turns[turns.index(turn) + 1 :])
        start = len(said) - room if leads_up else 0
    start = max(start, 0)
    end = min(start + room, len(said))
    if start:
        limit = spans[0][0] if spans else start + 20
        start = said.find(" ", start, limit) + 1 or start
    if end < len(said):
        space = said.rfind(" ", max(end - 20, spans[-1][1] if spans else 0), end)
        end = space if space > start else end - 1
    opening = "…" if start else ""
    shift = len(opening) - start
    inside = [(max(a, start) + shift, min(b, end) + shift) for a, b in spans if a < end]
    return opening + said[start:end] + ("…" if end < len(said) else ""), inside


def _flattened(turn: Turn, room: int) -> tuple[str, list[Span]]:
    said, reach = re.sub(f"[{OPEN}{CLOSE}]", "?", turn.event.text), 4 * room + 200
    for start, end in reversed(turn.quoted):
        said = f"{said[:start]}{OPEN}{said[start:end]}{CLOSE}{said[end:]}"
    if turn.quoted:
        said = said[max(said.find(OPEN) - reach, 0) : said.rfind(CLOSE) + reach]
    elif len(said) > 2 * reach:
        said = f"{said[:reach]} … {said[-reach:]}"
    said = HEADING.sub(r"\1:", said)
    said = re.sub(r"(?m)^ *[-*+] ", "• ", MARKS.sub(r"\1", said))
    plain, spans = "", []
    for number, part in enumerate(re.split(f"[{OPEN}{CLOSE}]", " ".join(printable(said).split()))):
        if number % 2:
            spans.append((len(plain), len(plain) + len(part)))
        plain += part
    return plain, spans
