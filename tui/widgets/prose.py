"""Draws a message: code is highlighted, and an agent's Markdown is lightly styled.

No Markdown library is used, because they drop HTML tags and turn links into terminal codes.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from textual.content import Content

from ...core.text.display import printable
from ...core.text.markdown import blocks
from .lines import MUTED, highlighted, muted, text, wrap

INLINE = re.compile(r"`([^`\n]+)`|(?<![\w*/])\*\*(?=\S)([^*\n]+)(?<=\S)\*\*(?![\w*/])")
FILE_LINK = re.compile(
    r"(?<![\w`\]])\[`?([\w./-]{1,200}(?::[\d-]+)?)`?\]\((?!\w+://)[\w./#:-]{1,300}\)"
)
HEADING = re.compile(r"#{1,6} +")
ITEM = re.compile(r" {0,12}(?:[-*+] +|\d{1,3}[.)] +)?")
TABLE_RULE = re.compile(r"[\s|:-]+")
LONGEST_HIGHLIGHTED = 20_000
CODE_MARGIN = ("│ ", "$foreground 25%")


def prose_lines(message: str, width: int, markdown: bool, phrases: list[str]) -> list[Content]:
    """Returns a message's lines, with the phrases highlighted."""
    drawn: list[Content] = []
    for language, lines in _stretches(message):
        if language is not None:
            code = highlighted(code_content("\n".join(lines), language), phrases)
            drawn += wrap(code, width, CODE_MARGIN, CODE_MARGIN)
            continue
        for is_table, group in groupby(lines, lambda line: markdown and line.startswith("|")):
            if is_table:
                for row in _table(list(group), width):
                    drawn += wrap(highlighted(row, phrases), width)
            else:
                drawn += [part for line in group for part in _line(line, width, markdown, phrases)]
    return drawn


def code_content(code: str, language: str) -> Content:
    if not language or len(code) > LONGEST_HIGHLIGHTED:
        return text(code)
    from textual.highlight import highlight  # Pygments is slow to import

    return highlight(printable(code).expandtabs(4), language=language.lower())


def without_markdown(message: str) -> str:
    """Returns a message without its Markdown marks, for an excerpt."""
    return INLINE.sub(lambda found: found[1] or found[2], FILE_LINK.sub(r"\1", message))


def hidden_spans(message: str, markdown: bool) -> Iterator[tuple[int, int]]:
    """Yields the parts with letters that aren't drawn: a fence's language, and a link's target."""
    at = 0
    for block in blocks(message):
        whole = "\n".join(block.lines)
        if block.fence and not block.lead.strip():
            yield at, at + len(block.lines[0])
        elif markdown:
            yield from ((at + link.end(1), at + link.end()) for link in FILE_LINK.finditer(whole))
        at += len(whole) + 1


def _stretches(message: str) -> list[tuple[str | None, list[str]]]:
    """Splits a message into runs of lines: code with its language, and prose with None."""
    stretches = [
        (block.language, block.code)
        if block.fence and not block.lead.strip()
        else (None, block.lines)
        for block in blocks(message)
    ]
    return [stretch for stretch in stretches if stretch[1]]


def _line(line: str, width: int, markdown: bool, phrases: list[str]) -> list[Content]:
    if not markdown:
        return wrap(highlighted(text(line), phrases), width)
    if heading := HEADING.match(line):
        return wrap(highlighted(_inline(line[heading.end() :]).stylize("bold"), phrases), width)
    lead = item[0] if (item := ITEM.match(line)) else ""
    body = highlighted(_inline(line[len(lead) :]), phrases)
    return wrap(body, width, muted(re.sub("[-*+]", "•", lead)))


def _inline(line: str) -> Content:
    line = FILE_LINK.sub(r"`\1`", line)
    pieces, done = [], 0
    for found in INLINE.finditer(line):
        styled = text((found[1], "$text-accent")) if found[1] else _inline(found[2]).stylize("bold")
        pieces += [text(line[done : found.start()]), styled]
        done = found.end()
    return text(*pieces, line[done:])


def _table(lines: list[str], width: int) -> list[Content]:
    """Draws a table's rows. Its columns line up if there is room."""
    rows = [
        [_inline(cell.strip()) for cell in line.strip().strip("|").split("|")]
        for line in lines
        if not TABLE_RULE.fullmatch(line)
    ]
    columns = range(max(map(len, rows), default=0))
    sizes = [max(row[n].cell_length for row in rows if n < len(row)) for n in columns]
    if sum(sizes) + 3 * len(sizes) <= width:
        rows = [[c.pad_right(sizes[n] - c.cell_length) for n, c in enumerate(r)] for r in rows]
    joined = [text((" │ ", MUTED)).join(row) for row in rows]
    return [row.stylize("bold") for row in joined[:1]] + joined[1:]
