"""Lays the items that memory knows of over a file's text."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..model import Fact
from ..redaction.redact import REDACTED, redact
from ..store.followed import FileLine
from .report import Line

OPENING_WORDS = 6  # by which an item is found in its lines


def lines_of_file(text: str, items: Sequence[FileLine], facts: Mapping[int, Fact]) -> list[Line]:
    """Returns the whole text, with each item as one `Line`, and each other line as one.

    An item that is no longer where memory last saw it is passed over.
    """
    rows = _without_secrets(text.replace("\r\n", "\n").removesuffix("\n")) if text else []
    known = [item for item in items if item.fact_id in facts and item.last_line <= len(rows)]
    lines, done = [], 0
    for first, last, group in _sharing_lines(known):
        lines += [Line(number + 1, rows[number]) for number in range(done, first - 1)]
        lines += _divided(rows[first - 1 : last], first, group, facts)
        done = last
    return lines + [Line(number + 1, rows[number]) for number in range(done, len(rows))]


def _without_secrets(text: str) -> list[str]:
    """Returns the lines. Each keeps its number, though a secret may run over several."""
    rows, public = text.split("\n"), redact(text).split("\n")
    if len(rows) == len(public):
        return public
    kept = {*public}
    alone = (row if row in kept else redact(row) for row in rows)
    return [row if row in kept else REDACTED for row in alone]


def _sharing_lines(items: Sequence[FileLine]) -> Iterator[tuple[int, int, list[FileLine]]]:
    """Groups the items whose lines overlap, such as the sentences of a paragraph."""
    group: list[FileLine] = []
    last = 0
    for item in sorted(items, key=lambda item: item.line):
        if group and item.line > last:
            yield group[0].line, last, group
            group = []
        group.append(item)
        last = max(last, item.line, item.last_line)
    if group:
        yield group[0].line, last, group


def _divided(
    rows: list[str], first: int, items: list[FileLine], facts: Mapping[int, Fact]
) -> list[Line]:
    """Cuts some lines where each of their items begins."""
    block, starts = "\n".join(rows), dict[int, FileLine]()
    for item in items:
        opening = r"[\s>]+".join(map(re.escape, item.quote.split()[:OPENING_WORDS]))
        offset = sum(len(row) + 1 for row in rows[: item.line - first])
        found = (match.start() for match in re.compile(opening).finditer(block, offset))
        if opening and (start := next((at for at in found if at not in starts), None)) is not None:
            starts[start] = item
    if not starts:
        return [Line(number, row) for number, row in enumerate(rows, first)]
    cuts = sorted(starts)
    lines = []
    for start, begin, end in zip(cuts, [0, *cuts[1:]], [*cuts[1:], len(block)], strict=True):
        number, said = first + block.count("\n", 0, begin), block[begin:end].rstrip()
        lines.append(Line(number, said, facts[starts[start].fact_id], number + said.count("\n")))
    return lines
