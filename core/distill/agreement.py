"""Reads a prompt against the turn before it, and turns a "yes" or a choice into a decision."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from ..model import ANSWERED, Event, EventKind, Kind, Scope, Statement
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.terms import words
from . import clause_parts
from .claims import make_claim
from .prose import Clause, masked, sentences
from .score_rules import UNSURE
from .scorer import PLAUSIBLE_FROM, SURE_FROM, confidence, log_odds, whole_sentence
from .transient import transient_signs

LONGEST_COMMAND = 80
REMEMBER = re.compile(r"[/$](?:memtui:)?memtui[-:]remember")
LONGEST_ANSWER = 120
LONGEST_PROPOSAL = 200
CLOSING_SENTENCES = 3

_YES = pattern(r"""
    (?:yes|yeah|yep|yup|y|sure|agreed|i agree|ok(?:ay)?(?=[,.!]?$|, (?:do|go|let))|sounds (?:good
    |right|great)|(?:let'?s )?(?:do|go with) (?:it|that)|go (?:ahead|for it)|makes sense
    |ja|oui|sí)\b""")
_RESERVATION = pattern(r"""
    \b(?:but|except|not|no|don'?t|instead|for now|only|later|first|maybe|perhaps|actually|rather
    |let me|i'?ll (?:ask|check|think)|move on|as if|yeah right)\b|\?""")
_NEXT_REQUEST = pattern(r"[.!;] |\b(?:and|then|also|because|since)\b")
_ASSENT = wordset("""
    yes yeah yep yup y sure agreed agree ok okay sounds good right great perfect fine exactly
    definitely absolutely please pls thanks let lets s do go ahead for it that with makes sense
    works idea call plan i me to we us a the is so use always from now on going forward every time
    remember as rule ja oui sí""")
_PERMANENT = pattern(r"\b(?:always|from now on|going forward|every time|remember|as a rule)\b")
_PROPOSAL = pattern(r"""
    (?:\w+, )?(?:(?:should|shall) (?:i|we)|(?:do you |would you )?(?:want|like) (?:me )?to
    |(?:is it )?ok(?:ay)? (?:to|if (?:i|we))|how about we|(?:my recommendation is to)
    |i(?:'d| would)? (?:recommend|suggest|propose)(?: that)?(?: we)?|i think we should|i'd)[ ]
    (?P<verb>us(?:e|ing)|go(?:ing)? with|always|never
    |(?:switch|migrat|standardi[sz]|adopt|stick|stor|keep|pin)\w*)\b(?P<rest>.*?)[.?!]*\s*$""")
_ASKS_PERMISSION = pattern(r"""
    (?:(?:should|shall) i|(?:do you )?want me to|would you like me to|ok to) (?:go ahead|proceed)
    |(?:does that )?sounds? (?:good|ok|right)|(?:is that )?ok(?:ay)?(?: with you)?\?|agreed?\?""")
_PURPOSE = pattern(r" for [^?]{3,60}(?=\?$)")
_BASE_FORMS = {
    "using": "use",
    "going with": "go with",
    "storing": "store",
    "pinning": "pin",
    "migrating": "migrate",
    "standardizing": "standardize",
    "standardising": "standardise",
}


class Exchange:
    """The turn before a prompt. `earlier` gives the session's latest events, newest first."""

    def __init__(self, earlier: Callable[[], Sequence[Event]]) -> None:
        self._earlier = earlier

    @cached_property
    def _events(self) -> Sequence[Event]:
        return self._earlier()

    @cached_property
    def turn(self) -> list[Event]:
        """The events since the last prompt, newest first."""
        return list(takewhile(lambda event: event.kind is not EventKind.PROMPT, self._events))

    def last_prompt(self) -> str:
        return next((event.text for event in self._events if event.kind is EventKind.PROMPT), "")

    def asks_to_remember(self) -> bool:
        """Whether the prompt is the argument of our own skill, called by its name."""
        last = self.turn[0] if self.turn else None
        return bool(last and last.kind is EventKind.NOTICE and REMEMBER.fullmatch(last.text))

    def closing_reply(self) -> str | None:
        closes = self.turn and self.turn[0].kind is EventKind.REPLY
        return self.turn[0].text if closes else None

    def last_command(self) -> str | None:
        """Returns the command that was the last action, if it is short enough for a rule."""
        command = self._last_action(EventKind.COMMAND)
        fits = command and len(command) <= LONGEST_COMMAND and not re.search(r"[\n`]", command)
        return command if fits else None

    def last_edit(self) -> str | None:
        """Returns the file that was edited last, if no other was edited in the turn."""
        edited = {event.text for event in self.turn if event.kind is EventKind.EDIT}
        return self._last_action(EventKind.EDIT) if len(edited) == 1 else None

    def _last_action(self, kind: EventKind) -> str | None:
        actions = (e for e in self.turn if e.kind in (EventKind.COMMAND, EventKind.EDIT))
        return action.text if (action := next(actions, None)) and action.kind is kind else None

    def rival_of(self, text: str) -> str | None:
        """Returns the tool that the agent just ran, if the text names another in its place."""
        if not (named := [mention for mention in mentions(text) if mention.is_tool]):
            return None
        names, wanted = {mention.name for mention in named}, set(named[0].categories)
        commands = (event.text for event in self.turn if event.kind is EventKind.COMMAND)
        ran = [mention for command in commands for mention in mentions(command[:200])]
        if any(mention.name == named[0].name for mention in ran):
            return None
        rivals = (m.name for m in ran if m.name not in names and wanted.intersection(m.categories))
        return next(rivals, None)


NOTHING_BEFORE = Exchange(list)


def agreed_decisions(prompt: str, exchange: Exchange) -> list[Statement]:
    """Returns the agent's last proposal as a decision, if the prompt agrees and it will last."""
    answer = prompt.strip()
    if len(answer) > LONGEST_ANSWER or not _YES.match(answer) or _RESERVATION.search(answer):
        return []
    closing = [text.strip() for text, _ in sentences((exchange.closing_reply() or "")[-1500:])]
    proposal = next(filter(_parse_proposal, reversed(closing[-CLOSING_SENTENCES:])), None)
    if not proposal:
        return []
    following = closing[closing.index(proposal) + 1 :]
    # Another question after it may be the one that was answered.
    if any(text.endswith("?") and not _ASKS_PERMISSION.match(text) for text in following):
        return []
    assent = _NEXT_REQUEST.split(answer)[0]
    if not _tools(assent) <= _tools(proposal):
        return []
    # An "ok" to a reply that went on to other matters may be meant for those.
    was_asked = not following or any(text.endswith("?") for text in (proposal, *following))
    is_plain = {*words(assent)} <= _ASSENT | {*words(proposal)}
    return _decision(proposal, answer, was_asked and is_plain)


def chosen_decisions(answers: str) -> list[Statement]:
    """Returns the tools picked in the agent's form, as in "Which queue should we use? → NATS"."""
    found = []
    for line in answers.split("\n"):
        question, _, choice = line.partition(ANSWERED)
        named = [mention for mention in mentions(choice) if mention.is_tool]
        if len(named) == 1 and len(line) <= LONGEST_PROPOSAL and not _RESERVATION.search(choice):
            name = choice[named[0].start : named[0].end]
            purpose = _PURPOSE.search(question)
            text = f"Use {name}{purpose[0] if purpose else ''}"
            claim = make_claim(text, text, "")
            claim = replace(claim, kind=Kind.DECISION, confidence=confidence(PLAUSIBLE_FROM + 1))
            found.append(Statement(claim, line))
    return found


def _parse_proposal(text: str) -> re.Match[str] | None:
    return _PROPOSAL.match(text.replace("**", "").replace("’", "'"))


def _tools(text: str) -> set[str]:
    return {mention.name for mention in mentions(text) if mention.is_tool}


def _decision(proposal: str, answer: str, is_clear: bool) -> list[Statement]:
    parsed = _parse_proposal(proposal)
    if not parsed or len(proposal) > LONGEST_PROPOSAL or " or " in masked(parsed["rest"]):
        return []
    verb = parsed["verb"].lower()
    text = clause_parts.tidy(_BASE_FORMS.get(verb, verb.removesuffix("ing")) + parsed["rest"])
    if transient_signs(Clause(text), masked(clause_parts.take_apart(text).core)):
        return []
    settled = f"we {text}"
    odds = log_odds("fact", whole_sentence(settled, masked(settled)).features())
    if _PERMANENT.search(f"{answer} {text}"):
        odds = max(odds, SURE_FROM)
    elif not _tools(text):  # the agent's everyday "shall I use a loop here?" settles nothing
        odds = min(odds - SURE_FROM, UNSURE)
    elif verb.startswith(("switch", "migrat", "adopt", "standardi")):  # these outlast a task
        odds = max(odds, UNSURE)
    if odds < PLAUSIBLE_FROM:
        return []
    if not is_clear:
        odds = min(odds, UNSURE)
    claim = make_claim(clause_parts.capitalised(text), text, "")
    # The words are the agent's, so they never reach beyond this project.
    claim = replace(claim, kind=Kind.DECISION, scope=Scope.PROJECT, confidence=confidence(odds))
    return [Statement(claim, proposal + ANSWERED + answer, verb.startswith(("switch", "migrat")))]
