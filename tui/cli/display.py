"""Prints lines and tables for people. Stored text is never read as markup or terminal codes."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...core.model import Fact, LedgerEntry, Status
from ...core.text.display import printable
from ...core.text.invisible import visible
from ..format import words
from . import json_output

STATUS_STYLES: dict[str, str] = {
    Status.PROPOSED: "yellow",
    Status.CURRENT: "green",
    Status.DISPUTED: "red",
}
Piece = str | tuple[str, str]
Cell = Piece | Text
Row = TypeVar("Row")
PIPE_WIDTH = 100_000


@cache
def console() -> Console:
    terminal = Console(markup=False, emoji=False, highlight=False)
    if not terminal.is_terminal:
        terminal.width = PIPE_WIDTH  # one row to a line, for grep
    return terminal


def text(*pieces: Cell) -> Text:
    """Joins strings, (string, style) pairs and texts, with control characters made harmless."""
    joined = Text()
    for piece in pieces:
        if isinstance(piece, Text):
            joined.append_text(piece)
        else:
            said, style = (piece, "") if isinstance(piece, str) else piece
            joined.append(visible(printable(said)), style)
    return joined


def aside(notes: Iterable[str]) -> Piece:
    """Returns notes in dim brackets, to follow a line. Empty ones are left out."""
    listed = ", ".join(filter(None, notes))
    return (f"  ({listed})" if listed else "", "dim")


def say(*pieces: Cell, indent: int = 0) -> None:
    _print(Padding(text(*pieces), (0, 0, 0, indent), expand=False))


def table(rows: Iterable[Sequence[Cell]], wide_column: int) -> None:
    """Prints rows under no header. The wide column wraps; the others keep their size."""
    rows = list(rows)
    grid = Table.grid(padding=(0, 2))
    for column in range(len(rows[0]) if rows else 0):
        grid.add_column(no_wrap=column != wide_column, overflow="fold")
    for row in rows:
        grid.add_row(*map(text, row))
    _print(grid)


def _print(shown: Padding | Table) -> None:
    with console().capture() as captured:
        console().print(shown)
    print("\n".join(line.rstrip(" ") for line in captured.get().splitlines()))


def facts(found: Sequence[Fact], name_projects: bool = False) -> None:
    def row(fact: Fact) -> list[Cell]:
        where = words.places(fact) if fact.listed else ""
        notes = [*fact.limited_to, fact.context, *words.flags(fact), where]
        notes += [words.project_name(fact) if name_projects else ""]
        kind = (fact.kind, STATUS_STYLES.get(fact.state, "dim"))
        return [(f"{fact.id:>3}", "bold"), kind, text(fact.text, aside(notes))]

    table(map(row, found), wide_column=2)


def ledger(entries: Sequence[LedgerEntry]) -> None:
    def row(entry: LedgerEntry) -> list[Cell]:
        notes = [f"{label}: {note}" if label else note for label, note in words.entry_notes(entry)]
        notes.append(words.who(entry.actor, entry.agent) + (" · undone" if entry.undone else ""))
        return [
            (words.moment(entry.at), "dim"),
            (words.verb(entry), "bold" if entry.is_decision else ""),
            text(entry.text, ("".join(f"\n{note}" for note in notes), "dim")),
        ]

    table(map(row, entries), wide_column=2)


def result(options: Namespace, shape: object, *lines: str) -> None:
    """Prints what a command came to: the shape as JSON, or else the lines for people."""
    if options.json:
        json_output.emit(shape)
    elif lines:
        say("\n".join(lines))


def listing(
    options: Namespace,
    rows: Sequence[Row],
    noun: str,
    shape: Callable[[Row], json_output.Json],
    report: Callable[[Sequence[Row]], None],
) -> None:
    """Prints rows up to `--limit`, as JSON or for people."""
    if options.json:
        json_output.emit([shape(row) for row in rows[: options.limit]])
    elif rows:
        report(rows[: options.limit])
    else:
        say_none(options, noun)


def say_none(options: Namespace, noun: str) -> None:
    print(f"No {noun}." if options.all else f"No {noun} in this project. Try --all.")


def labelled(rows: Mapping[str, str | None]) -> None:
    """Prints a table of labels and values, without the empty ones."""
    table(([(name, "dim"), value] for name, value in rows.items() if value), wide_column=1)
