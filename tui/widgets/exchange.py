"""Draws the exchange around a proposal in the lines that there is room for."""

from textual.content import Content

from ...core.api.sessions import Turn
from ..format.exchange import passage, speaker
from .lines import MUTED, text, wrap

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
