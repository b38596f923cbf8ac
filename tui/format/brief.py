"""A preview of the brief, in words."""

from collections.abc import Hashable
from typing import NamedTuple

from ...core.agents import agent_label
from ...core.api.brief import Brief, Line, Reason, Recall
from ...core.text.display import plural

KNOWN = ("Not repeated", "the agent has these already")


def cost(brief: Brief) -> str:
    return f"{brief.tokens:,} of {brief.budget:,} tokens"


def why_left_out(brief: Brief, reason: Reason) -> tuple[str, str]:
    """Returns a title for the facts that were left out for one reason, and a remark."""
    return {
        Reason.NO_ROOM: ("No room", "a prompt can still recall these"),
        Reason.LOW_TRUST: ("Below the least trust", f"min_trust is {brief.limits.min_trust:g}"),
        Reason.INBOX: ("In the inbox", "never told until accepted"),
        Reason.OVERRIDDEN: ("Overridden here", "this project has its own"),
        Reason.RULES_FILE: ("In its rules files", f"{agent_label(brief.host)} reads these itself"),
    }[reason]


def recall_cost(recall: Recall) -> str:
    if not recall.facts:
        return "Nothing would be recalled"
    return f"Would recall {plural(len(recall.facts), 'fact')} · {plural(recall.tokens, 'token')}"


class Row(NamedTuple):
    """A line of the brief or of a file, or a fact that was left out of the brief."""

    fact_id: int | None
    said: str = ""  # the agent's own line; without it, the row shows the fact
    turn: int = 0  # a fact is told once for each conflict that it is in
    line: Line | None = None  # of a file

    @property
    def name(self) -> Hashable:
        if self.line:  # by its words, since a file that has just changed has no facts yet
            return (self.said, self.turn) if self.said.strip() else None
        return (self.fact_id, self.turn) if self.fact_id else None
