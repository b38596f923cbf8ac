"""Turns a "yes" to the agent's proposal, or a choice among its options, into a decision."""

from dataclasses import replace

from ..model import ANSWERED, Kind, Scope, Statement
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.terms import words
from . import clause_parts
from .claims import make_claim
from .exchange import Exchange
from .prose import Clause, masked, sentences
from .score_rules import UNSURE
from .scorer import PLAUSIBLE_FROM, SURE_FROM, confidence, log_odds, whole_sentence
from .transient import transient_signs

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


def agreed_decisions(prompt: str, exchange: Exchange) -> list[Statement]:
    """Returns the agent's last proposal as a decision, if the prompt agrees and it will last."""
    answer = prompt.strip()
    if len(answer) > LONGEST_ANSWER or not _YES.match(answer) or _RESERVATION.search(answer):
        return []
    closing = [text.strip() for text, _ in sentences((exchange.closing_reply() or "")[-1500:])]
    proposals = [
        text for text in closing[-CLOSING_SENTENCES:] if _PROPOSAL.match(_unformatted(text))
    ]
    if not proposals:
        return []
    proposal = proposals[-1]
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


def _unformatted(text: str) -> str:
    return text.replace("**", "").replace("’", "'")


def _tools(text: str) -> set[str]:
    return {mention.name for mention in mentions(text) if mention.is_tool}


def _decision(proposal: str, answer: str, is_clear: bool) -> list[Statement]:
    parsed = _PROPOSAL.match(_unformatted(proposal))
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
