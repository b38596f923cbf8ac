"""Tells what a prompt approves of the reply before it, and what it turns down."""

import re
from typing import NamedTuple

from ..distill.choices import Choice, approves, option_lists, read_choice, recommended
from ..distill.prose import split_sentences
from ..text.patterns import pattern
from .wording import clauses_of, share_in, terms_of

_PROPOSES = pattern(r"""
    \b(?:recommend|suggest|propos|option|plan\b|approach|approve|confirm|let me know
    |if you(?:'d)? (?:want|like|agree|prefer)|i(?:['’]d| would| can| could)
    |(?:we|you) (?:could|should|can))""")
# A yes to one of these approves the chore, and not the report above it.
_OFFERS_A_CHORE = pattern(r"""
    \b(?:me to|i|we|ready to|ok to) (?:go ahead and )?(?:commit|push|merge|(?:create|open) (?:a|the)
    [ ](?:pr|pull request)|(?:re-?)?run the tests)\b[^.?!\n]{0,60}\?\W*$""")
_ASKS_TO_GO_ON = pattern(r"""
    \b(?:go ahead|proceed|implement|apply|do (?:that|this|it|so|both)|sounds?|looks?|agree|ok(?:ay)?
    |sense|which|prefer|plan|approach|this|these|that|it)\b""")
_ASKS_WHICH = pattern(r"\b(?:which|prefer)\b[^.?\n]*\?\W*$")
_OR_ELSE = pattern(r"\W*(?:or|alternatively|another (?:option|way)|otherwise)\b")
# Ways to say yes that only count once the model has read them so.
_ADOPTS = pattern(r"""
    \b(?:let'?s (?:do|go with|use)\w*|go(?:ing)? (?:with|ahead|for)|do (?:it|that)|agreed?|aligned
    |i (?:\w+ly )?(?:like|love|prefer)|(?:is|are|sounds?|looks?|all) (?:good|fine|ok|great|perfect)
    |fine by me|makes sense|yes to)\b""")
_HEDGES = pattern(r"""
    \b(?:no(?! problem| objection)|not|never|dont|maybe|perhaps|later|instead|unsure)\b|n['’]t\b""")


class Approval(NamedTuple):
    proposal: str  # the reply, less what was turned down
    picked: str  # if it is a choice
    turned_down: str


def approval_of(reply: str, prompt: str, assent: str, fact: str) -> Approval | None:
    """Reads a prompt as an answer. `assent` is the part of it that the model took for a yes."""
    choice = read_choice(reply, prompt) or (read_choice(reply, assent) if assent else None)
    if not choice:
        if not _is_a_yes(reply, prompt, assent) or _asks_something_else(reply, fact):
            return None
        choice = _recommended(reply)
        if not choice and _ASKS_WHICH.search(reply) and option_lists(reply):
            return None
    spans = [(option.start, option.end) for option in choice.others] if choice else []
    others = [reply[start:end] for start, end in spans]
    for start, end in sorted(spans, reverse=True):
        reply = f"{reply[:start]}\n{reply[end:]}"
    picked = [option.name for option in choice.picked] if choice else []
    for sentence in () if choice else filter(_OR_ELSE.match, _sentences(reply)):
        others.append(sentence)
        reply = reply.replace(sentence, "")
    return Approval(reply, "\n".join(picked), "\n".join(others))


def refuses(prompt: str, fact: str) -> bool:
    """Whether a prompt says no to this very thing, as in "yes to paging, no to versioning"."""
    own = [term for term in terms_of(fact) if not term.denied]
    if any(clause.denies or clause.rules_out for clause in clauses_of(fact)):
        return False
    heads = (clause.first_denied for clause in clauses_of(prompt))
    return any(head and head.meets(term) for head in heads for term in own[:2])


def _is_a_yes(reply: str, prompt: str, assent: str) -> bool:
    parts = [part for part in re.split(r"[,;.!\n]", assent) if _ADOPTS.search(part)]
    adopts = bool(parts) and not _HEDGES.search(parts[0])
    if _OFFERS_A_CHORE.search(reply):
        return False
    # An "ok" after a report approves nothing.
    is_proposed = "?" in reply or _PROPOSES.search(reply)
    return adopts or bool(is_proposed and (approves(prompt) or (assent and approves(assent))))


def _asks_something_else(reply: str, fact: str) -> bool:
    """Whether the reply proposes nothing but its last question, which isn't about the fact."""
    *report, last = _sentences(reply) or [""]
    if not last.endswith("?") or _ASKS_TO_GO_ON.search(last) or any(map(_PROPOSES.search, report)):
        return False
    return bool(terms_of(last)) and not share_in(last, fact)


def _recommended(reply: str) -> Choice | None:
    for options in option_lists(reply):
        if favourite := recommended(reply, options):
            return Choice((favourite,), tuple(o for o in options if o is not favourite))
    return None


def _sentences(text: str) -> list[str]:
    return [s.strip() for line in text.split("\n") for s in split_sentences(line) if s.strip()]
