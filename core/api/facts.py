"""`memory.facts`: listing, explaining, storing and curating facts."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import clock
from ..errors import RefusedError, StoreError
from ..history.chain import Link as Replacement
from ..history.chain import predecessors, successors
from ..model import (
    LISTED,
    LIVE,
    PERSON,
    Conflict,
    Event,
    Fact,
    Kind,
    LedgerEntry,
    Receipt,
    Scope,
    Status,
)
from ..store import facts as stored
from ..store.conflicts import conflicts_of, overrides_of
from ..store.ledger import fact_history
from ..store.links import PATHS, Link, links_of
from ..store.tellings import Reached, Telling, count_tellings, record_tellings, sessions_reached
from .arguments import FactOrId, SessionOrId, fact_id, fact_of, one_of, session_of, several
from .context import Area, as_judged

if TYPE_CHECKING:
    from ..curate.drafts import Draft as Draft
    from ..curate.keep import Kept as Kept
    from ..curate.remember import Stored as Stored

__all__ = ["PATHS", "SHOWN", "Explanation", "Facts", "Link", "Reached", "Replacement"]

SHOWN = (*LIVE, LISTED)  # unless a status is asked for
OneOrMore = FactOrId | Iterable[FactOrId]


@dataclass(frozen=True)
class Explanation:
    """All that is known about one fact."""

    fact: Fact
    receipts: list[Receipt]  # the newest first
    history: list[LedgerEntry]  # the newest first
    conflicts: list[Conflict]  # the open ones
    replaces: list[Fact]  # also duplicates that were merged into it
    replaced_by: Fact | None
    overrides: list[Fact]  # for a global fact, the projects' facts that override it
    links: list[Link]  # to the files and names that it mentions
    told: list[Reached]  # the sessions that cited it, then the others; the latest first
    times_told: int

    @property
    def rivals(self) -> list[Fact]:
        """The facts that it is in conflict with."""
        return [conflict.rival_of(self.fact) for conflict in self.conflicts]


class Facts(Area):
    """Each change is one step of undo, and returns the facts as they then stand.

    A change that is given a `Fact` is refused if that has changed since it was read.
    """

    def get(self, fact: FactOrId) -> Fact:
        """Returns one fact as it now stands, of any project."""
        return stored.get_fact(self._store, fact_id(fact))

    def get_many(self, facts: OneOrMore) -> list[Fact]:
        """Returns facts in the order given, without those that are gone."""
        return stored.facts_by_id(self._store, map(fact_id, several(facts)))

    def ids(
        self,
        statuses: Sequence[str] = SHOWN,
        kind: Kind | None = None,
        scope: Scope | None = None,
    ) -> list[list[int]]:
        """Returns the ids in view as four lists: the inbox, in force, listed and retired."""
        return stored.grouped_fact_ids(self._store, self._view, statuses, kind, scope)

    def receipts(self, fact: FactOrId, most: int = -1) -> list[Receipt]:
        """Returns where a fact was said, the newest first."""
        return stored.list_receipts(self._store, fact_id(fact), most)

    def links(self, fact: FactOrId) -> list[Link]:
        """Returns the files, symbols, packages and scripts that a fact is tied to."""
        return links_of(self._store, fact_id(fact))

    def explain(self, fact: FactOrId, most_sessions: int = -1) -> Explanation:
        """Returns a fact with its receipts, history, rivals, links and the sessions that got it."""
        store = self._store
        fact = next(iter(self.get_many(fact)), None) or fact_of(store, fact)
        return Explanation(
            fact,
            self.receipts(fact),
            fact_history(store, fact.id),
            conflicts_of(store, fact.id),
            stored.replaced_facts(store, fact.id),
            next(iter(self.get_many(filter(None, [fact.superseded_by]))), None),
            overrides_of(store, fact.id),
            self.links(fact),
            sessions_reached(store, fact.id, most_sessions),
            count_tellings(store, fact.id),
        )

    def chain(self, fact: Fact) -> tuple[list[Replacement], list[Replacement]]:
        """Returns what a fact replaced and what replaced it, as far as the line goes each way."""
        return predecessors(self._store, fact), successors(self._store, fact)

    def note_told(self, facts: Iterable[Fact]) -> None:
        """Records that the calling agent's session was given these. It changes no fact."""
        if session := self._memory.caller.session:
            agent, now = self._memory.actor, clock.now()
            with suppress(StoreError):  # the answer matters more than the record of it
                record_tellings(
                    self._store, [Telling(f.id, session, agent, "mcp", now) for f in facts]
                )

    @as_judged
    def remember(self, text: str, *, kind: str | None = None, everywhere: bool = False) -> Fact:
        """Stores one fact for this project, or `everywhere`. A repeat returns the known fact.

        Inside an agent it waits in the inbox, unless the person said it or the repository shows it.
        """
        from ..curate.remember import remember

        with self._writing(agents_too=True), self._store.writing():
            return remember(
                self._store,
                text,
                self._admit(add_project=not everywhere),
                everywhere=everywhere,
                kind=one_of(Kind, kind),
                actor=self._memory.actor,
                session=self._memory.caller.session,
            )

    def draft(
        self,
        source: Event | Receipt,
        span: tuple[int, int] | None = None,
        *,
        matching: Sequence[str] = (),
    ) -> "Draft":
        """Words a span of a turn's text as a fact, for `keep`. It stores nothing.

        With no span it takes a receipt's quote, the sentence that is most `matching`, or the one
        most like a fact. A bare "yes" or "option 2" gives what it answers.
        """
        from ..curate.drafts import draft_from, draft_from_receipt

        if isinstance(source, Receipt):
            return draft_from_receipt(self._store, source)
        return draft_from(self._store, source, span, matching)

    def draft_from(self, session: SessionOrId, words: str) -> "Draft":
        """Like `draft`, for the one sentence of a session that holds these words."""
        from ..curate.drafts import draft_from_words

        return draft_from_words(self._store, session_of(self._store, session), words)

    @as_judged
    def keep(
        self,
        draft: "Draft",
        text: str | None = None,
        *,
        kind: str | None = None,
        everywhere: bool | None = None,
    ) -> "Kept":
        """Stores a draft as the person's fact in its session's project, with the turn's receipt.

        What is given replaces what was drafted. A proposal from the same words is settled.
        """
        from ..curate.keep import keep

        with self._writing():
            text = draft.text if text is None else text
            return keep(self._store, draft, text, one_of(Kind, kind), everywhere)

    @as_judged
    def suggest(
        self,
        text: str,
        *,
        kind: str | None = None,
        everywhere: bool = False,
        quote: str = "",
        reason: str = "",
        alternatives: Sequence[str] = (),
    ) -> "Stored":
        """Stores an agent's fact, with the person's words as `quote`. Returns what came of it."""
        from ..curate.remember import remember_for, typed_statement

        agent, session = self._memory.actor, self._memory.caller.session
        if agent == PERSON:
            raise RefusedError("Only an agent suggests a fact. Use `remember` for your own.")
        statement = typed_statement(text, one_of(Kind, kind), reason, alternatives)
        with self._writing(agents_too=True):
            with self._store.writing():
                project_id = self._admit()
            return remember_for(
                agent, self._store, statement, project_id, everywhere, quote, session
            )

    def was_said(self, text: str, quote: str) -> bool:
        """Whether a captured prompt of the person's holds the quote, and there says the text."""
        from ..curate.quote_check import find_quote
        from ..curate.remember import typed_statement

        project, text = self._memory.project, typed_statement(text).claim.text
        return bool(project and find_quote(self._store, text, quote, project.id))

    def suggest_everywhere(self, fact: Fact) -> "Stored":
        """Proposes a fact for all projects, unless a global one says the same. For agents."""
        from ..curate.facts import promote
        from ..curate.remember import Stored, repeated_fact

        caller = self._memory.caller
        with self._writing(agents_too=True), self._store.writing():
            self._admit()
            if fact.in_force and (known := repeated_fact(self._store, fact, None)):
                return Stored(known, known=True)
            (proposal,) = promote(self._store, [fact], caller.actor, caller.session)
            return Stored(proposal, waits_because="only the user can make a fact global")

    @as_judged
    def accept(self, facts: OneOrMore) -> list[Fact]:
        """Puts facts into force, and confirms those that are in force already."""
        from ..curate.facts import accept

        with self._writing():
            return accept(self._store, self._read(facts))

    @as_judged
    def confirm(self, facts: OneOrMore) -> list[Fact]:
        """Renews the trust in facts. Unlike `accept`, it never brings a retired one back."""
        from ..curate.facts import confirm

        with self._writing():
            return confirm(self._store, self._read(facts))

    def reject(self, facts: OneOrMore) -> list[Fact]:
        """Rejects facts, so that they don't come back."""
        from ..curate.facts import reject

        with self._writing():
            return reject(self._store, self._read(facts))

    def pin(self, facts: OneOrMore, pinned: bool = True) -> list[Fact]:
        """Ranks facts first, or stops doing so."""
        from ..curate.facts import pin

        with self._writing():
            return pin(self._store, self._read(facts), pinned)

    @as_judged
    def promote(self, facts: OneOrMore) -> list[Fact]:
        """Makes facts hold in all projects. An agent can only propose that."""
        from ..curate.facts import promote

        caller = self._memory.caller
        with self._writing(agents_too=True):
            return promote(self._store, self._read(facts), caller.actor, caller.session)

    @as_judged
    def demote(self, facts: OneOrMore, *, here: bool = False) -> list[Fact]:
        """Takes global facts back to their projects, or `here` or if one had none, to this one."""
        from ..curate.facts import demote

        with self._writing(), self._store.writing():
            chosen = self._read(facts)
            here = here or any(fact.project_id is None for fact in chosen)
            return demote(self._store, chosen, self._memory.ensure_project().id if here else None)

    @as_judged
    def edit(
        self,
        fact: FactOrId,
        text: str | None = None,
        *,
        kind: str | None = None,
        reason: str | None = None,
        outcome: str | None = None,
    ) -> Fact:
        """Changes what is given. New words accept a proposal, and an empty reason removes it."""
        from ..curate.facts import annotate, edit

        with self._writing():
            fact = fact_of(self._store, fact)
            if text is None and not kind:
                return annotate(self._store, fact, reason, outcome)
            text = fact.text if text is None else text
            return edit(self._store, fact, text, one_of(Kind, kind), reason=reason, outcome=outcome)

    @as_judged
    def merge(self, kept: FactOrId, duplicates: OneOrMore, *, everywhere: bool = False) -> Fact:
        """Merges duplicates into one fact, whose wording stays."""
        from ..curate.facts import merge

        with self._writing():
            return merge(
                self._store, fact_of(self._store, kept), self._read(duplicates), everywhere
            )

    def best_wording_first(self, facts: Iterable[Fact]) -> list[Fact]:
        """Sorts duplicates by their claim to be the wording that stays."""
        from ..curate.facts import best_first

        return best_first(facts)

    def _read(self, facts: OneOrMore) -> list[Fact]:
        found = (fact_of(self._store, given) for given in several(facts))
        return [*{fact.id: fact for fact in found}.values()]

    def _admit(self, add_project: bool = True) -> int | None:
        """Returns the project to write to, unless an agent may not. Call it in a transaction."""
        from ..curate.remember import require_capture

        memory = self._memory
        project = memory.ensure_project() if add_project else memory.project
        project_id = project.id if project else None
        if memory.actor != PERSON:
            require_capture(self._store, project_id, memory.folder, memory.caller.session)
        return project_id

    # Last, since from here on its name hides the built-in one.
    def list(
        self, status: str | None = None, *, kind: str | None = None, scope: str | None = None
    ) -> list[Fact]:
        """Returns the facts in view: the live ones, or those of one status, "listed" or "any"."""
        statuses: Sequence[str] = SHOWN
        if status == "any":
            statuses = [*Status, LISTED]
        elif status == LISTED:
            statuses = [LISTED]
        elif only := one_of(Status, status):
            statuses = [only]
        return stored.list_facts(
            self._store, self._view, statuses, one_of(Kind, kind), one_of(Scope, scope)
        )
