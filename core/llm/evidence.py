"""What may stand behind a finding, in the turns around its quote.

A web page can steer the agent, and the agent's replies can steer the model. So the model's word
gives no authority. That comes from the person's own words, from their approval of a proposal, or
from a failure that the transcript shows to be over.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

from ..distill.choices import approves, read_choice, reports_failure
from ..model import ANSWERED, NOT_CHOSEN, Event, EventKind, Kind
from ..text.patterns import pattern
from .answer import Finding
from .outcomes import accepts_the_fix, ends_well, shows_a_failure, tells_of_a_failure
from .own_words import OwnWords, own_prose, own_words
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
from .wording import Source, share_in

NEARBY = 2  # turns on either side
TURNS_TO_CONFIRM = 3
LEAST_RESTATED = 0.6  # the share of a finding in a prompt, for the agent's words to be the person's

_PROPOSES = pattern(r"""
    \?|\b(?:recommend|suggest|propos|option|plan\b|approach|approve|confirm|let me know
    |if you(?:'d)? (?:want|like|agree|prefer)|i(?:['’]d| would| can| could)
    |(?:we|you) (?:could|should|can))""")
# A yes to one of these approves the chore, and not the report above it.
_OFFERS_A_CHORE = pattern(r"""
    \b(?:me to|i|we|ready to|ok to) (?:go ahead and )?(?:commit|push|merge|(?:create|open) (?:a|the)
    [ ](?:pr|pull request)|(?:re-?)?run the tests)\b[^.?!\n]{0,60}\?\W*$""")
_ADOPTS = pattern(r"\b(?:let'?s (?:do|go|use)\w*|go (?:with|ahead|for)|do (?:it|that)|agreed?)\b")
_DECLINES = pattern(r"\W*(?:no+|nope|nah|not|don'?t|do not|never|wait|stop|why|what|hmm+)\b")
_HEDGES = pattern(r"\b(?:no|not|never|dont|maybe|perhaps|later|instead|rather|unsure)\b|n['’]t\b")
_ASSENTS = pattern(r"""
    \b(?:y|yes|yeah|yea|yep|yup|ok|okay|sure|agreed?|like|love|good|great|nice|fine|perfect|right
    |aligned|correct|lgtm|proceed|ahead|let'?s|lets|go (?:with|for)|do (?:it|that|this)
    |implement|apply|makes sense|works?|working|thanks|commit|option \w)\b""")


class Basis(IntEnum):
    """The strongest comes last."""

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
            is_stated = share_in(self._finding.text, own.text) >= LEAST_RESTATED
            yield from [stated, *approved] if is_stated else [*approved, stated]
            for reply in self._replies(self._at - 1)[-1:]:  # the quote may be "that did it"
                yield from self._proven(nearest_line(reply, self._finding.text), self._at - 1)
            for reply in self._replies(self._at)[-1:]:  # or the failure
                yield from self._proven(nearest_line(reply, self._finding.text))

    def _grounds(
        self, basis: Basis, vouched: str, *quotes: Quote, own: OwnWords | None = None
    ) -> Grounds:
        main = quotes[-1 if basis is Basis.SAID else 0].words
        further = [s for s in sentences_quoted(self._finding.quote, vouched) if s not in main]
        source = Source("\n".join([main, *further]), vouched, self._context, self._stretch.spoken)
        return Grounds(basis, source, quotes, own)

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
        following = self._prompt(turn + 1)
        return own_words(quote.event.text, quote.words, following.text if following else "")

    def _said(self, own: OwnWords) -> str:
        """Returns the person's words there and nearby, as people give a rule over several turns."""
        near = map(self._prompt, range(self._at - NEARBY, self._at + NEARBY + 1))
        prompts = [prompt for prompt in near if prompt and not is_approved_plan(prompt)]
        if share_in(self._finding.text, f"{own.sentences}\n{own.text}") < LEAST_VOUCHED:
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
                yield self._grounds(Basis.APPROVED, picked, answer)

    def _approved(self, turn: int, quote: Quote | None, words: str = "") -> Iterator[Grounds]:
        """Yields the proposal that a turn's prompt picks or approves, less the other options."""
        prompt, replies = self._prompt(turn), self._replies(self._at if quote else turn - 1)
        if not (prompt and replies) or is_approved_plan(prompt):
            return
        reply = quote.event if quote and quote.event in replies else replies[-1]
        proposal = reply.text
        assent = self._assent(turn, words)
        if choice := read_choice(reply.text, prompt.text):
            for other in sorted(choice.others, key=lambda option: -option.start):
                proposal = f"{proposal[: other.start]}\n{proposal[other.end :]}"
        elif not (assent or approves(prompt.text)) or _OFFERS_A_CHORE.search(replies[-1].text):
            return
        elif not (_PROPOSES.search(proposal) or _ADOPTS.search(assent)):
            return  # an "ok" after a report approves nothing
        proposed = quote or nearest_line(reply, self._finding.text, proposal)
        if proposed.is_within(proposal):
            answer = Quote(prompt, assent or prompt.text[:LONGEST_QUOTE])
            vouched = f"{proposal}\n{own_prose(prompt.text)}"
            own = self._own_words(turn, Quote(prompt, assent or prompt.text.split("\n")[0]))
            limiting = own and replace(own, voice=None, asks=False)  # as in "yes, but only in CI"
            yield self._grounds(Basis.APPROVED, vouched, proposed, answer, own=limiting)

    def _approved_later(self, quote: Quote) -> Iterator[Grounds]:
        """People often ask a question or two first. The yes must then be about the same thing."""
        for turn in range(self._at + 2, self._at + 1 + TURNS_TO_CONFIRM):
            assent, between = self._assent(turn), self._replies(turn - 1)
            latest = "\n".join([assent, *(reply.text for reply in between)])
            if assent and share_in(self._finding.text, latest) >= LEAST_RESTATED:
                yield from self._approved(turn, quote)

    def _assent(self, turn: int, words: str = "") -> str:
        """Returns the person's words that the model read as a yes, if they may be one."""
        prompt, named = self._prompt(turn), self._finding.approval or words
        own = self._own_words(turn, Quote(prompt, named)) if prompt and named else None
        if not own or own.voice or own.asks or own.is_taken_back:
            return ""
        said = own.sentences
        parts = [part for part in re.split(r"[,;.!\n]", said) if _ASSENTS.search(part)]
        is_a_yes = parts and not (_DECLINES.match(said) or _HEDGES.search(parts[0]))
        return said if is_a_yes and not reports_failure(said) else ""

    def _proven(self, account: Quote, at: int | None = None) -> Iterator[Grounds]:
        """Yields the agent's account of a lesson, if the trouble is shown to be over.

        The agent's word can't do for both: a tool or the person shows the success.
        """
        at = self._at if at is None else at
        if self._finding.kind is not Kind.LESSON:
            return
        before = self._events(range(at - NEARBY, at + 1))
        told = "\n".join(reply.text for reply in self._replies(at))
        is_shown = any(map(shows_a_failure, before))
        if not (is_shown or tells_of_a_failure(told)):
            return
        for turn in range(at, at + TURNS_TO_CONFIRM):
            told += "".join(f"\n{reply.text}" for reply in self._replies(turn)[-1:] if turn > at)
            prompt = self._prompt(turn + 1)
            is_confirmed = prompt and (accepts_the_fix(prompt.text) or self._assent(turn + 1))
            if prompt and not is_confirmed and reports_failure(prompt.text):
                return
            if is_confirmed or (is_shown and ends_well(self._events(range(at - NEARBY, turn + 1)))):
                thanks = (
                    [Quote(prompt, prompt.text[:LONGEST_QUOTE])] if prompt and is_confirmed else []
                )
                yield self._grounds(Basis.PROVEN, told, account, *thanks)
                return
