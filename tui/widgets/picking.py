"""A part of a message that the person has picked, and where that is in the message as drawn."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Self

from textual.content import Content

from ...core.api.sessions import lines_of
from ...core.model import Event
from ...core.text.sentences import overlap
from ...core.text.snippet import Span
from .prose import hidden_spans

PICKED = "on $primary 45%"
PICKED_WITHOUT_COLOUR = "reverse"


@dataclass(frozen=True)
class Pick:
    """It runs from the anchor, which stays, to the head, which moves."""

    event: Event
    lines: list[Span]
    anchor: Span
    head: Span

    @classmethod
    def of(cls, event: Event, span: Span) -> Self:
        lines = lines_of(event)
        inside = [(max(a, span[0]), min(b, span[1])) for a, b in lines if overlap((a, b), span)]
        return cls(event, lines, (inside or [span])[0], (inside or [span])[-1])

    @property
    def span(self) -> Span:
        return min(self.anchor[0], self.head[0]), max(self.anchor[1], self.head[1])

    @property
    def text(self) -> str:
        return self.event.text[slice(*self.span)]

    def stepped(self, direction: int, extend: bool) -> Self | None:
        """Returns the pick one line further on, or None at the end of the message."""
        if direction > 0:
            head = next((line for line in self.lines if line[0] >= self.head[1]), None)
        else:
            head = next((line for line in self.lines[::-1] if line[1] <= self.head[0]), None)
        return head and replace(self, head=head, anchor=self.anchor if extend else head)


class Layout:
    """Ties the letters and digits that are drawn to their offsets in the message.

    Drawing adds and drops marks, but keeps the letters in order, apart from the hidden ones.
    """

    def __init__(self, said: str, drawn: list[Content], markdown: bool | None) -> None:
        """`markdown` is None for a tool's text, of which nothing is hidden."""
        self.said, self.drawn = said, drawn
        shown = [*said]
        for start, end in () if markdown is None else hidden_spans(said, markdown):
            shown[start:end] = " " * (end - start)
        source, at = "".join(shown), 0
        self.places: list[list[tuple[int, int]]] = []  # of each line: offsets, with their columns
        for line in drawn:
            self.places.append([])
            for column, character in enumerate(line.plain):
                if character.isalnum() and (found := source.find(character, at)) >= 0:
                    self.places[-1].append((found, column))
                    at = found + 1

    def rows_of(self, span: Span) -> list[int]:
        rows = enumerate(self.places)
        return [n for n, own in rows if own and overlap((own[0][0], own[-1][0] + 1), span)]

    def span_of(self, rows: range) -> Span | None:
        offsets = [
            at for row in self.places[max(rows.start, 0) : max(rows.stop, 0)] for at, _ in row
        ]
        return (offsets[0], offsets[-1] + 1) if offsets else None

    def word_at(self, row: int, cell: int) -> Span | None:
        """Returns the word at a cell, or the nearest one."""
        filled = [n for n, own in enumerate(self.places) if own]
        if not filled:
            return None
        near = min(filled, key=lambda n: (abs(n - row), n))
        own, line = self.places[near], self.drawn[near]
        if near == row:
            place = bisect_left(own, cell, key=lambda spot: line[: spot[1]].cell_length)
        else:
            place = len(own) if near < row else 0
        start = end = own[min(place, len(own) - 1)][0]
        while start and _is_of_a_word(self.said[start - 1]):
            start -= 1
        while end + 1 < len(self.said) and _is_of_a_word(self.said[end + 1]):
            end += 1
        return start, end + 1

    def highlighted(self, span: Span, style: str) -> list[Content]:
        lines = [*self.drawn]
        for row in self.rows_of(span):
            if columns := [column for at, column in self.places[row] if span[0] <= at < span[1]]:
                plain, start, end = lines[row].plain, columns[0], columns[-1] + 1
                while start and _is_a_sign(plain[start - 1]):
                    start -= 1
                while _is_a_sign(plain[end : end + 1] or " "):
                    end += 1
                lines[row] = lines[row].stylize(style, start, end)
        return lines


def _is_of_a_word(character: str) -> bool:
    """Scripts that put no space between words are picked by the letter."""
    return not character.isspace() and character < "\u2e80"


def _is_a_sign(character: str) -> bool:
    return not (character.isalnum() or character.isspace())
