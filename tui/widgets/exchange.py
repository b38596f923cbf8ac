"""Draws the exchange or the part of a file around a quote, in the lines that there is room for."""

from textual.content import Content

from ...core.api.sessions import Excerpt, Turn
from ..format.exchange import passage, speaker
from .lines import MUTED, QUOTE_MARGIN, muted, text, wrap

QUOTED = "bold $text-warning"
MOST_LINES = 8  # of one turn
FEWEST_QUOTED = 3
NARROW = 60  # cells; below it, a column of names would leave too little for the words


def exchange_lines(
    turns: list[Turn], width: int, height: int, most: int = MOST_LINES
) -> list[list[Content]]:
    """Returns each turn's lines. Quotes get the room that they need, and all share the rest."""
    sizes = [len(_lines(turns, turn, width, most)) for turn in turns]
    quotes = [sum(end - start for start, end in turn.quoted) for turn in turns]
    wanted = [
        max(quote // _room(turns, width) + 2, FEWEST_QUOTED) if quote else 1 for quote in quotes
    ]
    shares = [min(pair) for pair in zip(sizes, wanted, strict=True)]
    while sum(shares) < height and shares != sizes:
        shares[min((share, n) for n, share in enumerate(shares) if share < sizes[n])[1]] += 1
    return [_lines(turns, turn, width, share) for turn, share in zip(turns, shares, strict=True)]


def excerpt_lines(excerpt: Excerpt, width: int, height: int) -> list[Content]:
    """Returns the quote's lines in full, and as many of those above and below as fit."""
    start, end = excerpt.quoted
    said = excerpt.text
    above, lead = f"\n{said[:start]}".rsplit("\n", 1)
    rest, _, below = said[end:].partition("\n")
    if len(lead) > 2 * width:  # a whole paragraph may be one line
        cut = lead.rfind(" ", 0, -width) + 1 or len(lead) - width
        above, lead = f"{above}\n{lead[:cut]}", lead[cut:]
    own = text(lead, (said[start:end], QUOTED), rest)
    quoted = wrap(own, width, QUOTE_MARGIN, QUOTE_MARGIN)
    spare = max(height - len(quoted), 0)

    def near(rows: list[str]) -> list[Content]:
        return [line for row in rows for line in wrap(muted(row), width - 2, "  ", "    ")]

    before = near([row for row in above.split("\n") if row.strip()][-spare - 1 :])
    after = near([row for row in below.split("\n") if row.strip()][:spare])
    count = min(len(before), max(spare // 2, spare - len(after)))
    return [*before[len(before) - count :], *quoted, *after[: spare - count]]


def _column(turns: list[Turn], width: int) -> int:
    return max(len(speaker(turn)) for turn in turns) + 2 if width >= NARROW else 2


def _room(turns: list[Turn], width: int) -> int:
    return max(width - _column(turns, width), 4)


def _lines(turns: list[Turn], turn: Turn, width: int, most: int) -> list[Content]:
    name, column = speaker(turn), _column(turns, width)
    label = text((name, "bold $text-accent" if name.startswith("You") else "bold $text-primary"))
    room = most * _room(turns, width)
    while True:
        said, spans = passage(turns, turn, room)
        body = text((said, "" if turn.receipt else MUTED))
        for span in spans:
            body = body.stylize(QUOTED, *span)
        if width >= NARROW:
            lines = wrap(body, width, label.pad_right(column - label.cell_length))
        else:
            lines = wrap(text(label, "  ", body), width, "", "")
        if len(lines) <= most or room < 16:  # words seldom fill a line
            return lines
        room -= max(room // 20, 4)
