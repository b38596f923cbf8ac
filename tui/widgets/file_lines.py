"""A rules file or a note as rows: its lines with their numbers and marks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from textual.content import Content

from ...core.api.brief import Audit, Finding, Line, Mark, Source
from ..format import audit as wording
from ..format.brief import Row
from .lines import MUTED, muted, text, wrap
from .listing import Heading

STYLES = {
    Mark.OVERRULED: "$text-error",
    Mark.DISPUTED: "$text-error",
    Mark.STALE: "$text-warning",
    Mark.PAST_LIMIT: "$text-warning",
    Mark.REPEATED: "$text-secondary",
    Mark.ONLY_HERE: MUTED,
}
NUMBER = "$foreground 45%"
HEADING = re.compile(r"#{1,6} +(.+)")
MOST_REMARKS = 3
LONGEST_LINE = 4000


def file_rows(source: Source, wanted: Collection[Mark]) -> list[Row | Heading]:
    """Returns the lines that have a wanted mark, or with none wanted, all of them."""
    rows: list[Row | Heading] = []
    turns, section, was_cut = Counter[str](), "", False
    if source.problem:
        rows.append(Heading("Problem", source.problem))
    for line in source.lines:
        fact_id = line.fact.id if line.fact else None
        row = Row(fact_id, line.text, turns[line.text], line)
        turns[line.text] += 1
        if not line.fact and (heading := HEADING.match(line.text)):
            section = heading[1]
        if wanted and not any(mark in wanted for mark in line.marks):
            continue
        if line.is_cut and not was_cut:
            rows.append(Heading("Past the limit", wording.limit(source)))
        elif was_cut and not line.is_cut:
            rows.append(Heading("Loaded again"))
        elif wanted and section:
            rows.append(Heading(section))  # the heading's own line is left out
        was_cut, section = line.is_cut, ""
        rows.append(row)
    return rows


def draw_line(line: Line, audit: Audit, digits: int, width: int) -> list[Content]:
    marks = line.marks
    sign = (wording.SIGNS[marks[0]], f"bold {STYLES[marks[0]]}") if marks else " "
    drawn: list[Content] = []
    for number, said in enumerate(line.text[:LONGEST_LINE].split("\n"), line.number):
        lead = text((f"{number:>{digits}} ", NUMBER), " " if drawn else sign, " ")
        drawn += wrap(text((said, _style(line))), width, lead)
    return drawn + remarks(line.findings, audit, digits + 3, width)


def remarks(findings: Iterable[Finding], audit: Audit, indent: int, width: int) -> list[Content]:
    """Returns what is said below a line about its marks."""
    lead = muted(" " * indent + "└ ")
    said = [
        text((wording.explain(finding, audit), STYLES[finding.mark]))
        for finding in findings
        if finding.mark not in wording.UNREMARKED
    ]
    if len(said) > MOST_REMARKS + 1:
        said[MOST_REMARKS:] = [muted(f"and {len(said) - MOST_REMARKS} more")]
    return [drawn for remark in said for drawn in wrap(remark, width, lead)]


def _style(line: Line) -> str:
    if Mark.OVERRULED in line.marks:
        return "strike"
    if line.fact is None and HEADING.match(line.text) and not line.is_cut:
        return "bold $text-primary"
    return "" if line.fact and not line.is_cut else MUTED
