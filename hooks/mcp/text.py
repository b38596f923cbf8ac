"""Puts memory into short lines for a model."""

from collections.abc import Sequence

from ...core import clock
from ...core.api import Memory, folder_parts
from ...core.api.brief import fact_line, in_context, safe_line
from ...core.model import PASTED, PERSON, Authority, Fact, Scope
from ...core.text.display import one_line

LONGEST_ANSWER = 6000
LONGEST_PART = 300  # of a reason or a quote
WAITING_RIVAL = "a later remark, which waits in the user's inbox"


def day(at: float) -> str:
    return str(clock.day_of(at))


def short(text: str) -> str:
    """Returns stored text as one short line, with nothing that could pass for our own tags."""
    return safe_line(one_line(text, LONGEST_PART))


def who(actor: str, agent: str | None = None) -> str:
    if actor == PASTED:
        return "text that the user pasted"
    if actor != PERSON:
        return short(actor)
    return f"the user, to {short(agent)}" if agent else "the user"


def line(memory: Memory, fact: Fact) -> str:
    """Returns a fact as an agent is told it. One that was replaced is marked as no longer true."""
    told = fact_line(
        fact.id,
        in_context(fact.text, fact.context, ", ".join(fact.limited_to)),
        disputed=fact.status == "disputed",
        old_since=day(fact.confirmed_at) if fact.old else "",
        by_agent=fact.authority <= Authority.AGENT,
        missing=", ".join(fact.missing),
        moves=", ".join(fact.moves),
    )
    if not fact.in_force:
        told += " (no longer true: superseded)"
    if memory.view.project_id is None and fact.scope is Scope.PROJECT and fact.project_path:
        told += f" (in {short(folder_parts(fact.project_path)[-1])})"
    return told


def rival_line(memory: Memory, fact: Fact) -> str:
    """Returns a side of a conflict. The words of one that isn't accepted are not given."""
    return line(memory, fact) if fact.in_force else WAITING_RIVAL


def line_with_reason(memory: Memory, fact: Fact) -> str:
    reason = "" if fact.rationale in fact.text else f" | why: {short(fact.rationale)}"
    return line(memory, fact) + reason


def bounded(lines: Sequence[str], most: int | None = None) -> str:
    """Returns as many whole lines as fit an answer, and a count of the rest."""
    kept: list[str] = []
    room = LONGEST_ANSWER
    for text in lines[:most]:
        if (room := room - len(text) - 1) < 0:
            break
        kept.append(text)
    if left_out := len(lines) - len(kept):
        kept.append(f"({left_out:,} more not shown)")
    return "\n".join(kept)
