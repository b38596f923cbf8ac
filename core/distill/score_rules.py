"""Rules that adjust the trained scorer's odds by a clause's wording and by its prompt.

A cue is a plain way to word a fact. It counts even where the scorer never met the subject.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..model import SURE, Kind
from ..text.patterns import pattern, wordset
from ..text.stems import PATH
from ..text.technologies import mentions
from .clause_parts import FROM_NOW_ON, GLOBAL, LOCAL, Parts, take_apart
from .prose import VERBS, Clause, masked
from .scorer import SURE_FROM, Candidate
from .transient import transient_signs

PLAUSIBLE = 0.45  # the least confidence at which a cue counts

# In log odds, as the scorer gives them.
CORRECTING = 1.5  # gained by naming a rival of what the agent just used
CUED = 0.7  # gained by a wording that facts often have
MARKED = 0.5  # gained by a word that they often have
DOUBT = 1.5  # lost to a weakening doubt
DOCUMENT = 2.5  # lost in a specification or a role prompt
PLAIN = SURE_FROM + 0.5  # the least for a plain statement that nothing casts doubt on
UNSURE = SURE_FROM - 0.5  # the most for a clause with any doubt

# The longer a prompt, the more of it only specifies the task in hand.
SHORT_PROMPT = 110  # characters
LOSS_PER_DOUBLING = 0.8
MOST_SENTENCES = 30  # more than this is a specification or a paste, rather than talk

# What the signs in `transient` do to a clause: rule it out, or only lower its odds.
FATAL = frozenset({"withheld", "fragment", "question", "checking", "supposed", "expires"})
FATAL |= {"introduction", "errand", "names nothing", "breaks off"}
WEAKENING = frozenset({"tentative", "temporary", "example", "in a question", "complaint"})
_MARKS = wordset("we always never remember prefer decided switched banned uses lives kept")
_ORDERS = wordset("task inspect act use please")
_CASTS_A_ROLE = pattern(r"\s*(?:you are (?:an?|the|in)|act as|your (?:task|job|role) is)\b")

# The signs that support a cue.
_STANDING = pattern(r"""
    \b(?:remember(?! to| when)|keep in mind|for (?:future )?reference|for the record|rule:
    |(?:general|house|team|hard|as a|new) rule|(?:by|our|team|house|company) (?:convention|policy)
    |how many times|i(?:'ve| have)? (?:already )?told you|i keep telling|ever|in general
    |under (?:no|any) circumstances|no exceptions)\b""")
_AFTERTHOUGHT = pattern(r"\W+(?:that'?s )?(?:\w+ ){0,2}(?:policy|rule|convention|standard)\b")
_TRIGGER = pattern(r"""
    \b(?:whenever|(?:every|each|any) ?time (?:you|we)|(?:before|after) (?:every|each|any)
    |before (?:you )?(?:commit|push|merg|open(?:ing)? a)\w*|when (?:you )?(?:writ|add|creat
    |commit|nam)\w* (?:an? |new |\w+s\b))""")
# The lasting ways of a project, as opposed to the feature being built.
_PRACTICE = pattern(r"""
    \b(?:commits|commit messages?|branch(?:es| names?)|prs?|pull requests?|migrations?|tests
    |test files|comments|docstrings|type (?:hints|annotations)|imports|exports|dependenc(?:y|ies)
    |secrets|credentials|emojis?|semicolons|mocks|timestamps|dates|money|amounts|endpoints?|handlers
    |components|functions|classes|variables|constants|modules|file ?names|tables|columns|queries
    |errors|exceptions|logs|logging|releases|deploys|changelog|docs|documentation|config\w*|scripts
    |fixtures|types|ids|answers|responses|explanations|code|force.push\w*)\b""")
_PRODUCT = pattern(r"""
    \b(?:show|shown|display\w*|render\w*|returns?|appear\w*|visible|click\w*|buttons?|modal|dialog
    |sidebar|page|screen|popup|dropdown|tooltip|icon|scroll\w*|users? (?:can|should|must))\b""")
_NAME = re.compile(r"`|(?<= )(?!I\b)[A-Z]\w|[a-z][A-Z_]|\w-\w+-\w|\d\.\d|[a-z]\d")
_PART_OF_A_SYSTEM = pattern(r"""
    (?:we\b|this is |(?:\S+ ){0,2}(?:project|repo|codebase|app|api|backend|frontend|services?|server
    |site|db|database|workers?|ci|cli|build|tests?|suite|prod|production|staging|auth
    |everything)\b)""")

_INTRO = r"(?:(?:when|whenever|before|after|if|for|in|on|every time|each time)\b[^,]{1,80},? )?"
_DO = rf"{_INTRO}(?:please )?(?:(?:you|we) (?:should|must|need to|have to) )?"
_WE = r"(?:we|our team)(?:'ve|'re|'ll| have| are| will)?(?: (?:now|all|only|also|just|finally))?"
_NOT = r"(?: (?:don't|dont|do not|not|no longer|never|always|only))?"
# A subject of a few words. Its verb must be the clause's own, not that of "a hook that uses".
_THING = r"(?:(?!(?:i|we|you|there|let's|that|which|to|if|when|like|why)\b)[^\s,]+ ){1,5}?"
_LEADS_WITH_VERB = pattern(rf"(?:{VERBS}) (?:the|an?|all|me|my|our|some|sure|up|out|if|to)\b")
_DETERMINER = pattern(r"(?:the|an?|my|your)\b")
_ONE_THING = pattern(r"^(?:\S+ ){1,3}(?:the|my|anything)\b")


class Cue(NamedTuple):
    """A way of wording a fact. The confidences are judged, not fitted to data."""

    kind: Kind
    wording: re.Pattern[str]
    confidence: float
    support: dict[str, float]  # what each sign, when present, adds


def _cue(kind: Kind, confidence: float, wording: str, **support: float) -> Cue:
    return Cue(kind, pattern(wording), confidence, support)


_CUES = (
    _cue(Kind.DECISION, 0.5, rf"""(?:{_WE}|i|i've|(?:the )?team) (?:decided|chose|chosen|picked
        |agreed|opted|settled on|went with|going with|sticking with|standardi[sz]ed on|adopted)\b
        """, tool=0.3, name=0.2, reason=0.1, practice=0.2, contrast=0.2, choice=0.2, system=0.1),
    _cue(Kind.DECISION, 0.45, rf"""{_WE} (?:(?:switch|mov|migrat|upgrad)(?:ed|ing)|replaced|dropped
        |ditched|ripped|stopped using|got rid of)\b|(?:switched|migrated) (?:from|to)\b""",
        tool=0.4, choice=0.3, name=0.25),
    _cue(Kind.DECISION, 0.25, r"""(?:let'?s|we'll|i'?ll) (?:go with|use|stick (?:with|to)
        |standardi[sz]e on|switch to)\b|going with\b""", tool=0.3, reason=0.15, standing=0.45),
    _cue(Kind.PREFERENCE, 0.8, r"""i(?: (?:really|much|generally|usually|strongly|always))? prefer\b
        |my preference is\b|i (?:always|never|usually|only) (?:use|want|like|write|put|work)\b""",
        product=-0.3),
    _cue(Kind.PREFERENCE, 0.3, r"""i(?: really)?(?: don'?t| do not)? (?:like|love|hate|dislike|use
        |can'?t stand)\b(?! (?:the|how|what|your|to see)\b)""", tool=0.42, practice=0.42,
        choice=0.3, standing=0.45),
    _cue(Kind.PREFERENCE, 0.2, r"i(?: don'?t| do not|'d)? (?:want|like|rather|prefer)\b",
        standing=0.55),
    _cue(Kind.RULE, 0.8, rf"{_DO}(?:we )?(?:always|never|(?:don'?t|do not) ever) (?!\w+[^s]s\b)\w",
        product=-0.3),
    _cue(Kind.STACK, 0.5, rf"{_INTRO}{_WE}{_NOT} (?:use|using)\b", tool=0.35, name=0.25,
        choice=0.25, practice=0.25, local=0.25, contrast=0.2, standing=0.3, particular=-0.1),
    _cue(Kind.STACK, 0.3, rf"""{_WE}{_NOT} (?:on|(?:run|deploy|host|target|support|build|test
        |manage|pin)\b)|this is an?\b.* (?:project|app|repo|monorepo|codebase|service)\b
        |{_THING}(?:now |only |doesn't |does not )?(?:uses|runs? on|targets|(?:is|are)(?: all| now)?
        [ ](?:written|built|stored|hosted|deployed|managed|handled|served) (?:in|on|with|to|by|via)
        |lives? in|(?:goes|go) through)\b""", tool=0.3, name=0.15, system=0.12, generic=0.12,
        local=0.25, ours=0.25, standing=0.45),
    _cue(Kind.STACK, 0.25, r"""(?:our (?:\S+ ){1,3}|(?:the )?(?:\S+ )?(?:db|database|stack|backend
        |frontend|framework|orm|ci|queue|cache|manager|runner|linter|formatter) )is(?: on| in)?
        (?: \S+){1,2}$(?<!ing)(?<!ed)""", tool=0.5, name=0.25),
    _cue(Kind.CONVENTION, 0.8, r"""(?:our|the|my)(?: \w+)? (?:convention|policy|rule|standard)
        [ ]is\b(?! (?:\w+ing|not)\b)"""),
    _cue(Kind.CONVENTION, 0.55, r"""(?:this|our) (?:project|repo|repository|codebase|team) (?:uses
        |follows|enforces|requires|targets|supports|pins|(?:doesn'?t|does not) (?:use|allow))\b""",
        tool=0.25, name=0.25, choice=0.25, practice=0.25),
    _cue(Kind.CONVENTION, 0.35, rf"""{_WE}{_NOT} (?:keep|put|name|write|follow|store|prefix|squash
        |rebase|indent|format|require|allow|prefer|avoid|commit|push|merge|mock|track|release|tag
        |deploy|do|log|treat|review|version|vendor|generate)\b(?! not\b)""",
        practice=0.4, choice=0.4, tool=0.4, path=0.4, name=0.2, local=0.4, standing=0.4),
    _cue(Kind.CONVENTION, 0.3, rf"""{_THING}(?:always |all |only )?(?:(?:go|goes|lives?|belongs?
        |comes?) (?:in|to|under|from|next to|alongside|through)|use|follow|(?:start|end) with
        |(?:is|are)(?: always| all)? (?:named|prefixed|stored|kept|written|formatted|indented
        |squashed|tagged|generated))\b""", generic=0.2, practice=0.22, path=0.22, choice=0.22,
        tool=0.22, contrast=0.2, ours=0.2, local=0.25, standing=0.4, product=-0.2),
    _cue(Kind.CONVENTION, 0.1, rf"{_THING}(?:is|are)\b(?! \w+ing\b)", generic=0.15, practice=0.15,
        choice=0.2, contrast=0.1, ours=0.2, local=0.2, standing=0.45),
    _cue(Kind.RULE, 0.45, rf"""{_INTRO}(?:we |{_THING})(?:must|(?:should|has to|have to|needs? to)
        [ ]always|should never|(?:is|are) (?:forbidden|banned|not allowed|off.limits|mandatory))\b
        """, generic=0.15, practice=0.15, local=0.15, trigger=0.3, standing=0.3, product=-0.25),
    _cue(Kind.RULE, 0.2, rf"{_INTRO}(?:we |you |{_THING})(?:should|needs?|ha(?:ve|s) to|gets?)\b",
        generic=0.25, practice=0.15, choice=0.15, local=0.2, trigger=0.4, standing=0.5,
        product=-0.2),
    _cue(Kind.RULE, 0.3, rf"""{_DO}(?:(?:don'?t|do not|avoid|(?:stop|quit) \w+ing|nothing|nobody)\b
        |no (?!need)\w+)""", practice=0.2, tool=0.25, reason=0.15, local=0.25, trigger=0.45,
        folder=0.35, standing=0.5, particular=-0.15),
    _cue(Kind.CONVENTION, 0.25, rf"{_DO}(?:only )?(?:use|prefer|stick (?:to|with))\b", tool=0.25,
        choice=0.25, practice=0.15, contrast=0.15, rivals=0.15, local=0.25, trigger=0.5,
        standing=0.55, particular=-0.15),
    _cue(Kind.RULE, 0.25, rf"{_DO}(?:only )?(?:{VERBS}|be|answer|reply|respond|talk)\b",
        trigger=0.5, lasting=0.55),
    _cue(Kind.LESSON, 0.35, r""".{3,}\b(?:only works?|(?:won'?t|doesn'?t) work (?:unless|without)
        |(?:fails?|breaks?|hangs?) (?:unless|without)|or (?:else|it|they|it'll))\b""",
        name=0.15, tool=0.15, system=0.15, standing=0.3),
    _cue(Kind.CONVENTION, 0.5, rf"""{_THING}(?:expires? (?:after|in)|(?:listens?|runs?) on port
        |(?:is|are) (?:capped at|limited to)) \d""", system=0.1, generic=0.22, standing=0.3),
)  # fmt: skip


def best_cue(clause: Clause, parts: Parts) -> Cue | None:
    """Returns the cue that fits a clause best, with its signs added to the confidence."""
    core = masked(parts.core)
    if not (cues := [cue for cue in _CUES if cue.wording.match(core)]):
        return None
    signs = _signs(clause, parts, core)
    scores = [(cue, cue.confidence + sum(cue.support.get(s, 0) for s in signs)) for cue in cues]
    best, confidence = max(scores, key=lambda score: score[1])
    return best._replace(confidence=round(confidence, 2)) if confidence >= PLAUSIBLE else None


def _signs(clause: Clause, parts: Parts, core: str) -> set[str]:
    so_far = clause.before + masked(clause.text)
    known = mentions(parts.core)
    rejected = {c for option in parts.alternatives for m in mentions(option) for c in m.categories}
    lasting = FROM_NOW_ON.search(so_far) or GLOBAL.search(so_far)
    signs = {
        "tool": any(mention.is_tool for mention in known),
        "choice": any(not mention.is_tool for mention in known),
        "rivals": any(rejected.intersection(mention.categories) for mention in known),
        "name": _NAME.search(core),
        "path": PATH.search(parts.core),
        "folder": re.search(r"\w/(?!\w)", parts.core),
        "reason": parts.rationale,
        "contrast": parts.alternatives,
        "practice": _PRACTICE.search(core),
        "product": _PRODUCT.search(core),
        "generic": re.match(r"(?i)(?:all|every|any|new) |(?:\S+ ){0,2}\w+[^s\W]s ", core)
        and not _DETERMINER.match(core),
        "particular": _ONE_THING.match(core),
        "trigger": _TRIGGER.search(core),
        "local": LOCAL.search(so_far),
        "lasting": lasting,
        "system": _PART_OF_A_SYSTEM.match(core),
        "ours": re.match(r"(?i)(?:all )?our ", core),
        "standing": lasting or _STANDING.search(so_far) or _AFTERTHOUGHT.match(clause.after),
    }
    if _LEADS_WITH_VERB.match(core):  # a request: its object is not the subject of a statement
        return {sign for sign in ("trigger", "lasting") if signs[sign]}
    return {sign for sign, present in signs.items() if present}


@dataclass(frozen=True)
class PromptContext:
    """What the prompt as a whole says about each of its clauses."""

    doublings: float  # of its length, beyond a short one's
    is_a_document: bool
    lead: str = ""  # own words that stand before a sentence, such as "Remember:"

    @classmethod
    def of(cls, prompt: str, own: list[Candidate]) -> "PromptContext":
        length = sum(len(sentence.sentence) for sentence in own)
        doublings = min(math.log2(max(length / SHORT_PROMPT, 1)), 2.5)
        return cls(doublings, len(own) > MOST_SENTENCES or bool(_CASTS_A_ROLE.match(prompt)))


def adjusted_odds(
    found: Candidate, clause: Clause, text: str, odds: float, context: PromptContext, corrects: bool
) -> float:
    """Returns the log odds that a clause is a fact, adjusted by these rules.

    `text` is the clause as it would stand alone, and `corrects` says that it names a rival of a
    tool that the agent just ran.
    """
    parts = take_apart(text)
    doubted = set(transient_signs(clause, masked(parts.core)))
    if doubted & FATAL:
        return -math.inf
    own = [token.part for token in found.tokens[found.start : found.end]]
    is_marked = corrects or not _MARKS.isdisjoint(own)
    odds += (CORRECTING if corrects else 0) + (MARKED if is_marked else 0)
    cue = best_cue(replace(clause, before=context.lead + clause.before), parts)
    if context.is_a_document and not (cue or is_marked):
        return -math.inf
    is_plain = cue and cue.confidence >= SURE
    if cue:
        odds = max(odds + CUED, PLAIN) if is_plain and not doubted else odds + CUED
    elif not is_marked:
        odds -= LOSS_PER_DOUBLING * context.doublings
    odds -= (DOUBT if doubted & WEAKENING else 0) + (DOCUMENT if context.is_a_document else 0)
    # The scorer alone is relied on only in short talk, and never for a bare order.
    is_bare_order = own[0] in _ORDERS and not (cue or is_marked)
    is_reliable = is_plain or (context.doublings <= 1 and not is_bare_order)
    return odds if is_reliable and not doubted and not context.is_a_document else min(odds, UNSURE)
