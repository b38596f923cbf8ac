"""What the Facts pane lists: its filters, its groups and its lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from textual.content import Content

from ...core.api import Memory
from ...core.model import IN_FORCE, LIVE, Fact, Kind, Scope, Status
from ..format import words
from ..widgets.fact_line import fact_words, status_mark
from ..widgets.lines import fit, muted, spread, text
from ..widgets.listing import Heading, Listing
from .base import dotted

INBOX_SHOWN = 20
SHORTEST_PROJECT = 10
GROUPS = ("Inbox", "In force", "Retired")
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
    ids: list[int]
    id = "more"


Item = Fact | MoreProposals


def group_of(fact: Fact) -> str:
    return "Inbox" if fact.status is Status.PROPOSED else "In force" if fact.in_force else "Retired"


def find_groups(memory: Memory, filters: Filters) -> dict[str, list[int]]:
    groups = memory.facts.ids(STATUSES[filters.status], filters.kind, filters.scope)
    return {title: ids for title, ids in zip(GROUPS, groups, strict=True) if ids}


def grouped(memory: Memory, groups: dict[str, list[int]], whole_inbox: bool) -> Listing[Item]:
    items: Listing[Item] = Listing(memory.facts.get_many)
    for title, ids in groups.items():
        cut = INBOX_SHOWN if title == "Inbox" and not whole_inbox else len(ids)
        note = f"{len(ids):,}" + " proposed, not yet in force" * (title == "Inbox")
        items.add_ids(ids[:cut], partial(Heading, title, note))
        if ids[cut:]:
            items.add(MoreProposals(ids[cut:]))
    return items


def item_line(item: Item, project: str, width: int, news: str = "") -> Content:
    """`news` is what happened to the fact on the day in view."""
    if isinstance(item, MoreProposals):
        return muted(f"  {len(item.ids):,} more, less likely. ⏎ shows them.")
    flags = (flag for flag in words.flags(item) if flag != Status.PROPOSED)
    line = text(status_mark(item), muted(f"{item.kind:<11}" * (width > 70)), fact_words(item))
    happened = text((f" {news}" * (news not in ("", item.status)), "bold $text-warning"))
    # The fact comes first. A project's name gets the room that is left, and at least its start.
    notes = dotted(*flags)
    spare = width - line.cell_length - happened.cell_length - len(notes) - len("   · ")
    project = fit(text(project), max(spare, SHORTEST_PROJECT)).plain
    about = dotted(notes, project)
    return spread(line, text(happened, muted(f" {about}" * bool(about))), width)
