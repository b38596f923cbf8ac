"""What may stand behind a finding, in the turns around its quote.

A web page can steer the agent, and the agent's replies can steer the model. So the model's word
gives no authority. That comes from the person's own words, from their approval of a proposal, or
from a failure that the transcript shows to be over.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from ..distill.choices import option_lists, reports_failure
from ..model import ANSWERED, NOT_CHOSEN, Event, EventKind, Kind
from .answer import Finding
from .approval import approval_of, refuses
from .outcomes import accepts_the_fix, bears_on, ends_well, shows_a_failure, tells_of_a_failure
from .own_words import OwnWords, own_prose, own_words, withdraws
from .quotes import (
    LONGEST_QUOTE,
    QUOTABLE,
    Quote,
    in_whole_sentences,
    nearest_line,
    sentences_quoted,
)
from .stretch import Stretch, is_approved_plan
from .support import LEAST_VOUCHED
from .wording import Source, share_in, terms_of

NEARBY = 2  # turns on either side
TURNS_TO_CONFIRM = 3
LEAST_RESTATED = 0.6  # the share of a finding in a prompt, for the agent's words to be the person's
SHORT_REPLY = 500  # characters, all of which count as quoted


class Basis(Enum):
    REPORTED = auto()  # by the agent alone
    PROVEN = auto()  # the agent's lesson, with a failure before it and a success after
    APPROVED = auto()  # by the person, once the agent had proposed it
    SAID = auto()  # by the person


@dataclass(frozen=True)
class Grounds:
    """One way in which a finding may hold."""

    basis: Basis
    source: Source
    quotes: tuple[Quote, ...]  # for its receipts; the last one settled it
    own: OwnWords | None = None  # the person's words that it rests on


class Evidence:
    """The turn that holds a finding's quote, with the turns on either side."""

    def __init__(self, finding: Finding, stretch: Stretch, quote: Quote) -> None:
        self._finding, self._stretch, self._quote = finding, stretch, quote
        self._at = next(n for n, turn in enumerate(stretch.turns) if quote.event in turn)

    def grounds(self) -> Iterator[Grounds]:
        """Yields what may back the finding, the strongest first. A paste yields nothing."""
        event, whole = self._quote.event, in_whole_sentences(self._quote)
        if is_approved_plan(event):
            yield self._grounds(Basis.APPROVED, event.text, whole)
        elif event.kind is EventKind.ANSWER and ANSWERED in event.text:
            yield from self._picked_in_a_form()
        elif event.kind is EventKind.REPLY:
            yield from self._approved(self._at + 1, whole)
            yield from self._approved_later(whole)
            yield from self._picked_in_a_form()
            yield from self._proven(whole)
            yield from self._restated(whole)
            yield self._grounds(Basis.REPORTED, self._context, whole)
        elif own := self._own_words(self._at, self._quote):
            said = Quote(event, own.sentences)
            stated = self._grounds(Basis.SAID, self._said(own), said, own=own)
            approved = [*self._approved(self._at, None, self._quote.words)]
            others = [grounds.source.turned_down for grounds in approved] or self._options()
            stated = _turning_down(stated, "\n".join(others))
            is_stated = share_in(self._finding.text, own.text) >= LEAST_RESTATED
            yield from [stated, *approved] if is_stated else [*approved, stated]
            for reply in self._replies(self._at - 1)[-1:]:  # the quote may be "that did it"
                yield from self._proven(nearest_line(reply, self._finding.text), self._at - 1)
            for reply in self._replies(self._at)[-1:]:  # or the failure
                yield from self._proven(nearest_line(reply, self._finding.text))

    def _grounds(
        self,
        basis: Basis,
        vouched: str,
        *quotes: Quote,
        own: OwnWords | None = None,
        also: str = "",
    ) -> Grounds:
        """`also` counts as quoted, beside the sentences that the model did quote."""
        main = quotes[-1 if basis is Basis.SAID else 0].words
        further = [s for s in sentences_quoted(self._finding.quote, vouched) if s not in main]
        quote = "\n".join([main, *further, also])
        return Grounds(
            basis, Source(quote, vouched, self._context, self._stretch.spoken), quotes, own
        )

    @cached_property
    def _context(self) -> str:
        kinds = (*QUOTABLE, EventKind.COMMAND, EventKind.EDIT, EventKind.ERROR)
        near = self._events(range(self._at - 1, self._at + 2))
        return "\n".join(event.text for event in near if event.kind in kinds)

    def _events(self, turns: Iterable[int]) -> list[Event]:
        every = self._stretch.turns
        return [event for turn in turns if 0 <= turn < len(every) for event in every[turn]]

    def _prompt(self, turn: int) -> Event | None:
        return next((e for e in self._events([turn]) if e.kind is EventKind.PROMPT), None)

    def _replies(self, turn: int) -> list[Event]:
        return [event for event in self._events([turn]) if event.kind is EventKind.REPLY]

    def _own_words(self, turn: int, quote: Quote) -> OwnWords | None:
        later = [
            p.text for p in map(self._prompt, range(turn + 1, turn + 1 + TURNS_TO_CONFIRM)) if p
        ]
        own = own_words(quote.event.text, quote.words, later[0] if later else "")
        is_withdrawn = any(withdraws(p, self._finding.text, not n) for n, p in enumerate(later))
        return replace(own, is_taken_back=True) if own and is_withdrawn else own

    def _options(self) -> list[str]:
        """Returns all that the last reply offered. With no pick, any may be the wrong one."""
        offers = [reply.text for reply in self._replies(self._at - 1)[-1:] if "?" in reply.text]
        return [option.name for text in offers for some in option_lists(text) for option in some]

    def _said(self, own: OwnWords) -> str:
        """Returns the person's words there and nearby, as people give a rule over several turns."""
        near = map(self._prompt, range(self._at - NEARBY, self._at + NEARBY + 1))
        prompts = [prompt for prompt in near if prompt and not is_approved_plan(prompt)]
        names = ", ".join(term.word for term in terms_of(self._finding.text) if term.is_literal)
        is_named = share_in(names, own.sentences)
        if share_in(self._finding.text, own.text) < LEAST_VOUCHED and not is_named:
            prompts = []  # "that one" doesn't say it, whatever was asked before
        return "\n".join([own.sentences, own.text, *(own_prose(p.text) for p in prompts)])

    def _restated(self, quote: Quote) -> Iterator[Grounds]:
        """The agent often words best what the person has just told it, or has just chosen."""
        if not (prompt := self._prompt(self._at)):
            return
        nearest = nearest_line(prompt, self._finding.text)
        if is_approved_plan(prompt):
            yield self._grounds(Basis.APPROVED, prompt.text, nearest)
        elif (own := self._own_words(self._at, nearest)) and (
            share_in(self._finding.text, own.text) >= LEAST_RESTATED
        ):
            yield self._grounds(Basis.SAID, own.text, quote, Quote(prompt, own.sentences), own=own)
        yield from self._approved(self._at, None)

    def _picked_in_a_form(self) -> Iterator[Grounds]:
        for event in self._events([self._at]):
            if event.kind is EventKind.ANSWER and ANSWERED in event.text:
                lines = event.text.split("\n")
                picked = "\n".join(line for line in lines if not line.startswith(NOT_CHOSEN))
                answers = "\n".join(line for line in lines if ANSWERED in line)
                answer = nearest_line(event, self._finding.text, answers)
                grounds = self._grounds(Basis.APPROVED, picked, answer)
                others = [line.removeprefix(NOT_CHOSEN) for line in lines if line not in picked]
                yield _turning_down(grounds, "\n".join(others))

    def _approved(self, turn: int, quote: Quote | None, words: str = "") -> Iterator[Grounds]:
        """Yields the proposal that a turn's prompt picks or approves, less the other options."""
        prompt, replies = self._prompt(turn), self._replies(self._at if quote else turn - 1)
        is_a_lesson = self._finding.kind is Kind.LESSON  # leave to try a fix doesn't prove it
        if not (prompt and replies) or is_approved_plan(prompt) or is_a_lesson:
            return
        reply = quote.event if quote and quote.event in replies else replies[-1]
        assent, fact = self._assent(turn, words), self._finding.text
        found = approval_of(reply.text, prompt.text, assent, fact)
        if not found or refuses(own_prose(prompt.text), fact):
            return
        proposed = quote or nearest_line(reply, f"{fact} {found.picked}", found.proposal)
        if not proposed.is_within(found.proposal):
            return
        answer = Quote(prompt, ("" if found.picked else assent) or prompt.text[:LONGEST_QUOTE])
        asked = self._prompt(turn - 1)
        said = [found.proposal, *(own_prose(p.text) for p in (prompt, asked) if p)]
        own = self._own_words(turn, Quote(prompt, assent or prompt.text.split("\n")[0]))
        limiting = own and replace(own, voice=None, asks=False)  # as in "yes, but only in CI"
        also = found.proposal if len(found.proposal) <= SHORT_REPLY else found.picked
        grounds = self._grounds(
            Basis.APPROVED, "\n".join(said), proposed, answer, own=limiting, also=also
        )
        yield _turning_down(grounds, found.turned_down)

    def _approved_later(self, quote: Quote) -> Iterator[Grounds]:
        """People often ask a question or two first. The yes must then be about the same thing."""
        for turn in range(self._at + 2, self._at + 1 + TURNS_TO_CONFIRM):
            assent, between = self._assent(turn), self._replies(turn - 1)
            latest = "\n".join([assent, *(reply.text for reply in between)])
            if assent and share_in(self._finding.text, latest) >= LEAST_RESTATED:
                yield from self._approved(turn, quote)

    def _assent(self, turn: int, words: str = "") -> str:
        """Returns the words that the model read as a yes, if they are the person's."""
        prompt, named = self._prompt(turn), self._finding.approval or words
        own = self._own_words(turn, Quote(prompt, named)) if prompt and named else None
        return own.sentences if own and not (own.voice or own.asks or own.is_taken_back) else ""

    def _proven(self, account: Quote, at: int | None = None) -> Iterator[Grounds]:
        """Yields the agent's account of a lesson, if the trouble is shown to be over.

        The agent's word can't do for both: a tool or the person shows the success.
        """
        at = self._at if at is None else at
        if self._finding.kind is not Kind.LESSON:
            return
        before = self._events(range(at - NEARBY, at + 1))
        told = "\n".join(reply.text for reply in self._replies(at))
        failures = [event.text for event in before if shows_a_failure(event)]
        if not (failures or tells_of_a_failure(told)) or not bears_on(
            account.words, told, failures
        ):
            return
        for turn in range(at, at + TURNS_TO_CONFIRM):
            told += "".join(f"\n{reply.text}" for reply in self._replies(turn)[-1:] if turn > at)
            prompt = self._prompt(turn + 1)
            said = [prompt.text, self._assent(turn + 1)] if prompt else []
            thanks = [Quote(prompt, prompt.text[:LONGEST_QUOTE])] if prompt else []
            if not any(map(accepts_the_fix, said)):
                thanks = []
                if prompt and reports_failure(prompt.text):
                    return
            if thanks or (failures and ends_well(self._events(range(at - NEARBY, turn + 1)))):
                symptoms = [own_prose(e.text) for e in before if e.kind is EventKind.PROMPT]
                vouched, also = (
                    "\n".join([told, *symptoms[-1:]]),
                    told if len(told) <= SHORT_REPLY else "",
                )
                yield self._grounds(Basis.PROVEN, vouched, account, *thanks, also=also)
                return


def _turning_down(grounds: Grounds, options: str) -> Grounds:
    return replace(grounds, source=replace(grounds.source, turned_down=options))
