"""The plain ways to state a lasting fact. Only a clause that is worded so can go into force.

On real prompts a trained scorer is never sure enough alone: see docs/figures.md.
"""

import re
from enum import StrEnum
from typing import NamedTuple

from ..model import Kind
from ..text.patterns import pattern
from ..text.stems import PATH
from ..text.technologies import mentions
from .clause_parts import GLOBAL, Parts
from .prose import VERBS, masked

_RULES_FILE = r"""(?:(?:the|your|our|my) )?(?:(?:global|project|root) )?(?:@?[~./\w-]{0,30}(?:claude
    |agents|gemini)\.md|memory)(?: file)?"""
_RULES_FILES = rf"{_RULES_FILE}(?: (?:and|or) {_RULES_FILE})?"
_WRITE = r"(?:(?:can|could) you (?:also |please )*)?(?:add|put|save|write|note|record|document)"
# "…and add this to AGENTS.md", which is about the clause beside it.
ASKS_TO_KEEP = pattern(rf"""
    (?:^|,? (?:and|so) |, )(?:please |also |then )*(?:{_WRITE} (?:this|that|it)(?: rule)?(?: down)?
    [ ](?:to|in|into) {_RULES_FILES}|remember (?:this|that))(?: too| as well| please)?\W*$""")
# "Add to AGENTS.md that…", which leads into the fact.
DICTATES = pattern(rf"""
    (?:{_WRITE}(?: a (?:rule|note|line))? (?:to|in)|update) {_RULES_FILES}
    (?::|,?(?: to say| saying)? that| to say| saying) """)
_SAYS_IT_LASTS = pattern(r"""
    \b(?:from (?:now|here|today) on|going forward|henceforth|remember(?: that\b|[:,](?! to\b))
    |for future reference|as a (?:general )?rule(?! of)|by convention|make it a (?:habit|rule)
    |remember to\b.*\b(?:whenever|always|never|(?:every|each) time)\b)
    |^\W*in (?:the )?future\b|, (?:always|no exceptions)\W*$""")

# An errand for the checkouts that are open is worded so too: "bump it in all repos".
_AT_HAND = pattern(r"\b(?:all|every) repo\w*$")

# How the feature in hand should behave, which is often said with "always" or "never".
_PRODUCT = pattern(r"""
    \b(?:show(?! me)|shown|display\w*|render\w*|returns|appear\w*|visible|click\w*|buttons?|modal
    |dialog|sidebar|page|screen|popup|dropdown|tooltip|icon|scroll\w*
    |users? (?:can|should|must))\b""")
_IS = pattern(r"\b(?:is|are|we're)(?: an?| all| just| now| on)? $")
_EVERYWHERE = pattern(r"\b(?:everywhere|anywhere|ever|without asking|(?:for|in) (?:all|any))\b")
_NAME = re.compile(r"`|(?<= )(?!I\b)[A-Z]\w")

_WHEN = r"(?:(?:when|whenever|before|after|for|in|on)\b[^,]{1,80},? )?"
_WE = r"(?:we|our team)(?:'ve|'re| have| are)?(?: (?:now|all|only|also|just|finally))?"
_NOT = r"(?: (?:don't|dont|do not|not|no longer))?"
# A subject of a few words. Its verb must be the clause's own, not that of "a hook that uses".
_THING = rf"""(?!(?:{VERBS}) (?:the|an?|all|my|our)\b)
    (?:(?!(?:i|we|you|there|let'?s|that|which|to|if|when|like|why)\b)[^\s,]+ ){{1,4}}?"""
# Not "never more than 3", "always fails" or "we always want".
_A_DEED = r"""(?!\w+[^s]s\b|(?:more|less|want|need|on|in|for|when|at|with|getting|seeing
    |hitting)\b)\w"""
_OCCASION = r"""(?:whenever(?! you(?:'re| are| can| get| like| want))|(?:every|each) time
    |(?:before|after) (?:every|each|any)|before (?:you )?
    (?:commit|push|merg|open(?:ing)? a)\w*)\b"""


class Fit(StrEnum):
    """How much a wording says for a clause. The less, the surer the scorer must be."""

    PLAIN = "plain"
    LOOSE = "loose"  # remarks on the task are often worded so too
    BARE = "bare"  # it only has the form of a statement or a ban


class Wording(NamedTuple):
    name: str
    kind: Kind
    pattern: re.Pattern[str]
    needs: frozenset[str]  # one of these signs, if any are given
    fit: Fit


def _wording(name: str, kind: Kind, source: str, needs: str = "", fit: Fit = Fit.PLAIN) -> Wording:
    return Wording(name, kind, pattern(source), frozenset(needs.split()), fit)


ALWAYS = "always"
_WORDINGS = (
    _wording(ALWAYS, Kind.RULE, rf"""{_WHEN}(?:please )?(?:(?:you|we) (?:should |must )?)?
        (?:always|never|(?:don'?t|do not) ever) {_A_DEED}"""),
    _wording("we only", Kind.RULE, rf"we only (?:{VERBS}|release|support)\b"),
    _wording("each time", Kind.RULE, rf"""{_OCCASION}[^,]*, (?:please )?(?:{VERBS})\b
        |(?:{VERBS}) .+ before (?:you (?:commit|push|merge)|committing|pushing|merging)$
        |(?!let'?s).+ (?:before|after|with) (?:every|each|any) (?:commit|push|merge|release
        |pr)$"""),
    _wording("decided", Kind.DECISION, rf"""(?:{_WE}|i|i've) (?:decided|chose|chosen|picked|opted
        |settled on|went with|sticking with|staying on|standardi[sz]ed on|replaced|dropped
        |stopped using|(?:switch|migrat|mov|upgrad)ed (?:\S+ ){{0,3}}(?:from|to))\b
        |(?:went with|settled on|decided on)\b""", "tool choice name"),
    _wording("i prefer", Kind.PREFERENCE, r"""i(?: (?:really|much|generally|usually|strongly
        |always))? prefer (?!the\b|to (?:keep|go|wait|leave)\b)|i (?:always|never) (?:use|want
        |write)\b"""),
    _wording("we use", Kind.STACK, rf"{_WHEN}{_WE}{_NOT} (?:use|using)\b", "tool choice name"),
    _wording("runs on", Kind.STACK, rf"""{_WE} (?:on|(?:run|deploy|host) (?:on|to|with))\b
        |{_THING}(?:now |only )?(?:uses?|runs? on|lives? in|(?:is|are) (?:written|built|stored
        |hosted|deployed|managed) (?:in|on|with|to|by))\b""", "tool"),
    _wording("the part is", Kind.STACK, r"""(?:(?:the|our) )?(?:\S+ )?(?:db|database|stack|backend
        |frontend|framework|orm|ci|queue|cache|manager|runner|linter|formatter) is\b""",
        "complement"),
    _wording("one for another", Kind.STACK, r"use\b", "rivals"),
    _wording("lives in", Kind.CONVENTION, rf"""{_THING}(?:lives?|belongs?|go(?:es)?|(?:is|are)
        [ ](?:kept|stored)) (?:in|under|as)\b""", "path choice"),
    _wording("our rule", Kind.CONVENTION, r"""(?:our|my)(?: \w+)? (?:convention|policy|rule)
        [ ]is\b(?! (?:\w+ing|not)\b)"""),
    _wording("we do", Kind.CONVENTION, rf"""{_WHEN}{_WE}{_NOT} (?:use|keep|put|name|write|follow
        |store|prefix|squash|rebase|indent|format|require|allow|prefer|avoid|commit|push|merge|mock
        |track|release|tag|deploy|log|treat|run(?! in)|host|target|support|build|test|manage|pin
        |ship|accept|bundle|version)\b""", fit=Fit.LOOSE),
    _wording("we name a tool", Kind.STACK, rf"""{_WE}{_NOT} (?!\w+(?:ed|ing)\b|(?:can|could|should
        |would|might|will|need|want|have|had|got|get|did|were|don'?t|do)\b)""", "tool",
        fit=Fit.LOOSE),
    _wording("is always", Kind.CONVENTION, rf"""{_THING}(?:(?:is|are|should) )?(?:always|never)[ ]
        |{_THING}(?:must|ha(?:s|ve) to|(?:is|are) (?:forbidden|banned|not allowed|off.limits))\b
        """, fit=Fit.LOOSE),
    _wording("goes in", Kind.CONVENTION, rf"""{_THING}(?:all |only )?(?:(?:go|goes|lives?|belongs?
        |comes?) (?:in|to|under|from|next to|through)|uses?|follows?|runs? (?:on|in)|(?:start|end)s?
        [ ]with|(?:is|are|gets?) (?:named|prefixed|stored|kept|written|formatted|tracked|handled
        |managed|built|deployed|hosted|generated|pinned|defined))\b""",
        "tool choice name path contrast reason", fit=Fit.LOOSE),
    _wording("is a tool", Kind.STACK, rf"{_THING}(?:is|are) |we're ", "complement", fit=Fit.LOOSE),
    _wording("i like", Kind.PREFERENCE, r"""i (?:really )?(?:hate|dislike|can'?t stand|don'?t like
        |like .+ over|use)\b(?! (?:the|your|how|what)\b)""", fit=Fit.LOOSE),
    _wording("order for all", Kind.RULE, r"(?:use|don'?t|do not|avoid|prefer)\b", "everywhere",
        fit=Fit.LOOSE),
    _wording("this is a", Kind.STACK, r"""(?:this|it) is an? (?:\S+ ){1,4}(?:project|app|repo
        |monorepo|codebase|service|library)\b""", "tool", fit=Fit.LOOSE),
    _wording("ban", Kind.RULE, rf"""{_WHEN}(?:don'?t|do not|avoid|stop \w+ing|nobody
        |no \w+s)\b""", fit=Fit.BARE),
    _wording("occasion", Kind.RULE, r"""(?:when|whenever|after|before) (?:you|any|every|each
        |\w+ing)\b|.+ (?:whenever|(?:any|every|each) time|(?:after|before) (?:any|every|each))\b
        """, fit=Fit.BARE),
    _wording("states", Kind.CONVENTION, rf"""{_WE} (?!\w+ed\b|went|gave|chose)|(?:all|every|our)[ ]
        |(?!no ){_THING}(?:is|are|ha(?:s|ve)|needs?|should|only|stays?|gets?|go(?:es)?|uses?
        |runs?|requires?)\b""", fit=Fit.BARE),
)  # fmt: skip


def signs_in(parts: Parts) -> set[str]:
    """Returns the names of the things that a clause holds, such as "tool" or "reason"."""
    core, known = masked(parts.core), mentions(parts.core)
    rejected = {c for option in parts.alternatives for m in mentions(option) for c in m.categories}
    signs = {
        "tool": any(mention.is_tool for mention in known),
        "choice": any(not mention.is_tool for mention in known),
        "rivals": any(rejected.intersection(mention.categories) for mention in known),
        "complement": any(_IS.search(parts.core[: mention.start]) for mention in known),
        "name": _NAME.search(core),
        "path": PATH.search(parts.core),
        "attachment": re.search(r"(?<!\S)@[\w.]", core),
        "everywhere": _EVERYWHERE.search(core),
        "reason": parts.rationale,
        "contrast": parts.alternatives,
        "product": _PRODUCT.search(core),
    }
    return {sign for sign, present in signs.items() if present}


def plain_wording(parts: Parts) -> Wording | None:
    """Returns the plain wording that a clause has, if any."""
    core = masked(parts.core)
    fitting = [wording for wording in _WORDINGS if wording.pattern.match(core)]
    signs = signs_in(parts) if fitting else set()
    return next((found for found in fitting if not found.needs or found.needs & signs), None)


def says_it_lasts(words: str) -> bool:
    """Whether masked words hold a phrase like "from now on" or "in all my projects"."""
    everywhere = GLOBAL.search(words)
    return bool(_SAYS_IT_LASTS.search(words) or (everywhere and not _AT_HAND.search(everywhere[0])))
