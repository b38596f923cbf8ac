"""The lines of a brief or a recall as rows, and the facts that were left out."""

import re
from collections import Counter
from collections.abc import Iterable

from textual.content import Content

from ...core.api.brief import DISPUTED, Brief, Recall, Told
from ...core.model import Fact
from ..format.brief import KNOWN, Row, why_left_out
from .lines import MUTED, dotted, fact_words, muted, spread, status_mark, text, wrap
from .listing import Heading

FACT = re.compile(r"(- |VERSUS )(\[m(\d+)\])")
OTHER_SIDE = re.compile(r" (?=VERSUS \[m\d+\] )")


def told_rows(told: Told) -> list[Row]:
    """Returns a row for each line, and one for each side of a conflict so that it can be chosen."""
    rows, turns, section = [], Counter[int](), ""
    for line in told.text.split("\n") if told.text else ():
        section = section if line.startswith("- ") else line
        for part in OTHER_SIDE.split(line) if section == DISPUTED else [line]:
            if (found := FACT.match(part)) and (fact_id := int(found[3])) in told.facts:
                rows.append(Row(fact_id, part, turns[fact_id]))
                turns[fact_id] += 1
            else:
                rows.append(Row(None, part))
    return rows


def left_out_rows(brief: Brief) -> list[Row | Heading]:
    groups = (_group(why_left_out(brief, why), ids) for why, ids in brief.left_out.items())
    return [row for group in groups for row in group]


def recall_rows(recall: Recall) -> list[Row | Heading]:
    return [*told_rows(recall), *(_group(KNOWN, recall.known) if recall.known else ())]


def _group(heading: tuple[str, str], ids: Iterable[int]) -> list[Row | Heading]:
    return [Heading(*heading), *map(Row, ids)]


def draw_row(row: Row, fact: Fact | None, width: int) -> list[Content]:
    if fact and not row.said:
        about = dotted("pinned" if fact.pinned else "", fact.kind, f"trust {fact.trust:.0%}")
        return [spread(text(status_mark(fact), fact_words(fact)), muted(about), width)]
    if fact and (found := FACT.match(row.said)):
        lead = ("- ", MUTED) if found[1] == "- " else text("  ", (found[1], "$text-error"))
        pin = ("  ◂ pinned" if fact.pinned else "", "italic $text-secondary")
        return wrap(text((found[2], "$text-accent"), row.said[found.end() :], pin), width, lead)
    if row.said.startswith("- "):
        return wrap(muted(row.said[2:]), width, ("- ", MUTED))
    style = "bold $text-primary" if row.said.endswith(":") else MUTED
    return wrap(text((row.said, style)), width)
