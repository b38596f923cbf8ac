"""Previews what the hooks would tell a new session, and what they would keep back."""

from dataclasses import dataclass
from enum import StrEnum

from ..config.recall import Limits
from ..store.database import Store
from ..store.view import View
from ..text.display import count_tokens, printable
from .brief import brief_for, hook_budget
from .facts import in_force_in, known_facts
from .relevant import relevant_facts


class Reason(StrEnum):
    """Why a fact isn't in the brief."""

    NO_ROOM = "no_room"
    LOW_TRUST = "low_trust"
    INBOX = "inbox"
    OVERRIDDEN = "overridden"
    RULES_FILE = "rules_file"


@dataclass(frozen=True)
class Told:
    text: str
    facts: list[int]

    @property
    def tokens(self) -> int:
        return count_tokens(len(self.text.encode()))


@dataclass(frozen=True)
class Brief(Told):
    host: str
    project_id: int
    limits: Limits
    left_out: dict[Reason, list[int]]  # only the reasons that apply

    @property
    def budget(self) -> int:
        return hook_budget(self.limits)


@dataclass(frozen=True)
class Recall(Told):
    known: list[int]  # these bear on the prompt too, but the session has them already


def preview_brief(store: Store, host: str, folder: str, project_id: int, limits: Limits) -> Brief:
    """Returns the brief that this agent would get now, and why each other fact is left out."""
    now = store.now()
    text, told, loaded = brief_for(store.db, host, folder, project_id, now, limits)
    holds, here = in_force_in(project_id), View(project_id).facts("f")

    def ids(condition: str) -> set[int]:
        return set(store.column(f"SELECT id FROM facts f WHERE {condition}"))

    holding = trusted = ids(holds)
    if limits.min_trust > 0:
        trusted = {fact.id for fact in known_facts(store.db, holds, now, limits)}
    groups = {
        Reason.NO_ROOM: trusted - {*told, *loaded},
        Reason.LOW_TRUST: holding - trusted - {*loaded},
        Reason.INBOX: ids(f"{here} AND f.status = 'proposed' AND NOT f.listed"),
        Reason.OVERRIDDEN: ids("f.scope = 'global' AND f.status = 'current'") - holding - {*loaded},
        Reason.RULES_FILE: {*loaded},
    }
    left_out = {reason: sorted(group, reverse=True) for reason, group in groups.items() if group}
    return Brief(text, told, host, project_id, limits, left_out)


def preview_recall(store: Store, brief: Brief, prompt: str) -> Recall:
    """Returns what the first prompt would recall, in a session that was given `brief`."""
    prompt, now = printable(prompt), store.now()
    has = [*brief.facts, *brief.left_out.get(Reason.RULES_FILE, ())]
    text, told = relevant_facts(store.db, brief.project_id, prompt, "", has, now, brief.limits)
    _, bearing = relevant_facts(store.db, brief.project_id, prompt, "", [], now, brief.limits)
    return Recall(text, told, [fact_id for fact_id in bearing if fact_id in has])
