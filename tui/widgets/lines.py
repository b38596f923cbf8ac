"""Builds the lines that lists draw. Stored text goes in as text, never as markup."""

from textual.content import Content

from ...core.model import Fact, Status
from ...core.text.display import printable
from ...core.text.snippet import match_spans
from ..format import words

MUTED = "$foreground 60%"  # $text-muted loses its transparency inside a line
MATCH = "bold underline $text-warning"
QUOTE_MARGIN = ("┃ ", "$primary")
Piece = str | tuple[str, str] | Content
STATUS_STYLES: dict[str, str] = {
    Status.PROPOSED: "$text-warning",
    Status.CURRENT: "$text-success",
    Status.DISPUTED: "bold $text-error",
}


def text(*pieces: Piece) -> Content:
    """Joins strings, (string, style) pairs and content, with control characters made visible."""

    def safe(piece: Piece) -> Content:
        if isinstance(piece, Content):
            return piece
        words, style = (piece, "") if isinstance(piece, str) else piece
        content = Content(printable(words).expandtabs(4))
        return content.stylize(style) if style else content

    return safe(pieces[0]) if len(pieces) == 1 else Content("").join(map(safe, pieces))


def muted(words: str) -> Content:
    return text((words, MUTED))


def dotted(*parts: str) -> str:
    """Joins the parts that aren't empty."""
    return " · ".join(filter(None, parts))


def highlighted(content: Content, phrases: list[str]) -> Content:
    for start, end in match_spans(content.plain, phrases)[:200] if phrases else ():
        content = content.stylize(MATCH, start, end)
    return content


def fit(line: Content, width: int) -> Content:
    return line.truncate(max(width, 1), ellipsis=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """Returns one line with `right` at its far end. The left side gives way, up to a point."""
    right, gap = (fit(right, width * 2 // 3), 1) if right.plain else (right, 0)
    left = fit(left, width - right.cell_length - gap)
    return text(left, " " * (width - left.cell_length - right.cell_length), right)


def wrap(
    content: Content, width: int, lead: Piece = "", hang: Piece | None = None
) -> list[Content]:
    """Wraps content. `lead` starts the first line, and `hang` (by default spaces) the others."""
    first = text(lead)
    rest = text(" " * first.cell_length if hang is None else hang)
    room = max(width - first.cell_length, 4)
    lines: list[Content] = []
    for line in content.split("\n", allow_blank=True):
        lines += [line] if line.cell_length <= room else line.wrap(room)
    return [text(rest if number else first, line) for number, line in enumerate(lines)]


def status_mark(fact: Fact) -> Content:
    return text((f"{words.STATUS_MARKS[fact.state]} ", STATUS_STYLES.get(fact.state, MUTED)))


def fact_words(fact: Fact) -> Content:
    """The fact, and after it where it holds, since two lines may differ in that alone."""
    where = dotted(", ".join(fact.limited_to), fact.context)
    said = (fact.text, "" if fact.status in STATUS_STYLES else MUTED)
    return text(said, muted(f" · {where}" if where else ""))
