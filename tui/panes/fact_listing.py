"""What the Facts pane lists: its filters, its groups and its lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from textual.content import Content

from ...core.model import IN_FORCE, LIVE, Fact, Kind, Scope, Status
from .. import words
from ..widgets.fact_line import fact_words, status_mark
from ..widgets.lines import muted, spread, text
from ..widgets.rows import Heading
from .base import dotted

INBOX_SHOWN = 20
STATUSES: dict[str, Sequence[Status]] = {
    "live": LIVE,
    "proposed": [Status.PROPOSED],
    "in force": IN_FORCE,
    "disputed": [Status.DISPUTED],
    "superseded": [Status.SUPERSEDED],
    "rejected": [Status.REJECTED],
    "any": list(Status),
}


@dataclass(frozen=True)
class Filters:
    status: str = "live"
    kind: Kind | None = None
    scope: Scope | None = None
    whole_inbox: bool = False


@dataclass(frozen=True)
class MoreProposals:
    facts: list[Fact]
    id = "more"


Item = Fact | MoreProposals


def group_of(fact: Fact) -> str:
    return "Inbox" if fact.status is Status.PROPOSED else "In force" if fact.in_force else "Retired"


def grouped(listed: Sequence[Fact], whole_inbox: bool) -> list[Item | Heading]:
    items: list[Item | Heading] = []
    for title, group in groupby(listed, key=group_of):
        facts = list(group)
        cut = INBOX_SHOWN if title == "Inbox" and not whole_inbox else len(facts)
        note = f"{len(facts)} proposed, not yet in force" if title == "Inbox" else len(facts)
        items += [Heading(title, str(note)), *facts[:cut]]
        items += [MoreProposals(facts[cut:])] if facts[cut:] else []
    return items


def item_line(item: Item, project: str, width: int) -> Content:
    if isinstance(item, MoreProposals):
        return muted(f"  {len(item.facts)} more, less likely. ⏎ shows them.")
    flags = (flag for flag in words.flags(item) if flag != Status.PROPOSED)
    line = text(status_mark(item), muted(f"{item.kind:<11}" * (width > 70)), fact_words(item))
    return spread(line, muted(f" {dotted(*flags, project)}"), width)
