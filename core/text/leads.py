"""Tells what a heading, a label or a lead line does to the words under it."""

import re
from enum import Enum, auto
from functools import lru_cache

from .patterns import pattern
from .technologies import mentions

LONGEST_READ = 600
LONGEST_LABEL = 10  # words. A longer one is a statement with a meaning of its own


class Sense(Enum):
    TOPIC = auto()  # it only says what they are about
    APPROVES = auto()  # "Good": it sets them apart from bad ones nearby
    LIMITS = auto()  # "Only for a hotfix"
    FORBIDS = auto()  # "Never", and no more than that
    DISOWNS = auto()  # "Anti-patterns": they may be the fault, or advice against it
    SHELVES = auto()  # "Deprecated", "Planned": they don't hold today


REVERSING = (Sense.FORBIDS, Sense.DISOWNS)
BAD_MARKS, GOOD_MARKS = "❌✗✘✖❎🚫⛔🛑👎🙅", "✅✓✔☑👍"
_CODE = re.compile(r"`[^`]*`")
_NO = r"(?:never|not|don'?ts?|no|cannot|\w+n't)"
_FORBIDS = pattern(r"""
    (?:(?:important|critical|hard|strict|absolute)\W+)?
    (?:(?:things?|what|stuff|patterns|practices|actions)(?: that)? )?
    (?:(?:you|we|i|agents?|claude|the agent) )?(?:(?:should|must|shall|may|will|do|please) )?
    (?:absolutely |strictly )?
    (?:(?:never|not|don'?ts?|(?:must|should|ca)n't|cannot)(?: ever)?(?: to)?(?: do)?
    |(?:to )?avoid(?: doing)?|forbidden|prohibited|banned|disallowed|not (?:allowed|permitted))
    (?: (?:this|(?:(?:any|either) of )?(?:these|those|them|the following|the above)|ever))?
    (?: (?:things|actions|patterns|practices|rules|list))?""")
_BOTH_SIDES = pattern(
    r"\bdo'?s? ?(?:and|&|/|vs\.?) ?(?:don'?t|do not)|\bgood (?:and|&|/|vs\.?) bad"
)
_DISOWNS = pattern(rf"""
    [{BAD_MARKS}]|\b(?:anti[- ]?patterns?|mistakes?|pitfalls?|bad|wrong|incorrect(?:ly)?|invalid
    |poor|red flags?|smells?|footguns?|no-?nos?|no-go|blunders?|misuses?|violations?|worst
    |counter-?examples?|to avoid|avoid(?:ed)?$|forbidden|prohibited|banned|disallowed|discouraged
    |rejects?|refuses?|unacceptable|off[- ]limits|(?:deny|black|block) ?list\w*
    |unsafe|dangerous|harmful|don'?ts
    |instead of$|rather than$|stop doing|stay away|steer clear
    |refrain|under no circumstances|{_NO}$
    |not (?:allowed|permitted|recommended|ok|okay|acceptable|wanted)
    |(?:{_NO}|avoid)\b.*\b(?:do(?=$| (?:this|it|that|any|in|on|when)\b)|these|following
    |below|like this|the(?: \w+){{0,2}} above)
    |^(?:\w+ )?(?:none|neither) of (?:these|those|them|the above)
    |(?:these|following|below)\b.*\b(?:{_NO}|avoid)
    |nie(?:mals)?|verboten|vermeiden|jamais|interdits?|[ée]viter|nunca|prohibid\w+|proibid\w+|evitar
    |ne pas|evitare|vietato|nooit|никогда|нельзя|запрещ\w+)\b|禁止|不要|避免|금지""")
_SHELVES = pattern(r"""
    \b(?:deprecated|obsolete|outdated|superseded|retired|removed|abandoned|archived|discontinued
    |rejected|unsupported|no longer|(?:out of|not in) scope|non-?goals?|old|formerly|previous(?:ly)?
    |used to|^(?:completed|done)$
    |historical|tried|(?:did|does)(?: not|n't) work|failed (?:approach|attempt)\w*|considered
    |^before$|to-?dos?|roadmap|future|planned|upcoming|backlog|wish ?list|ideas|proposed|proposals
    |open questions|someday|later$|not yet|next steps|nice to haves?)\b
    (?! (?:management|process|comments|conventions))""")
_LIMITS = pattern(rf"""
    \b(?:only|if|when(?:ever)?|unless|except(?:ions?$)?|(?<!-)before|after|during|while|until|once
    |otherwise|without|(?<!-){_NO}(?!-)|avoid|stop|optional(?:ly)?|experimental|temporar\w+|legacy
    |hotfix\w*|emergenc\w+|last resort|fallback|workarounds?|alternative\w*|either|one of|examples?
    |samples?|ask(?: \w+)? first|approval|permission|confirmation|allowed|in case)\b
    |\b(?:restrict\w+|sign-?off|traps|risky)\b|^(?:things|what|ways)\b(?!.*(?:know|remember|learn))
    |^(?:for|in|on|at|to|with|within|inside|outside|under|or|ask)\b""")
# "Adding an endpoint" is an occasion, but "Testing" and "Naming conventions" are topics.
_OCCASION = pattern(
    r"\w{2,}ing (?:an?|the|new|your)\b|(?:add|creat|modify|chang|remov|updat)ing \w"
)
_APPROVES = pattern(rf"""
    [{GOOD_MARKS}]|^(?:do'?s?|always|right|better|instead|(?:do|use) (?:this|these)(?: instead)?
    |(?:use|do) instead|what to do(?: instead)?|prefer(?:red)?|fix|solution
    |(?:good|correct|recommended|best)(?: \w+)?)$""")
_MARKS = BAD_MARKS + GOOD_MARKS
_LABEL = re.compile(rf"(?:^|(?<=[:;\ufe0f{_MARKS}] ))(?:([{_MARKS}])\ufe0f? ?|([^:;`]{{1,80}}): )")
_ONLY_AFFIRMS = pattern(rf"[{GOOD_MARKS}]|always(?: do)?|do'?s?")
_POINTS_ON = pattern(r"\b(?:following|below|above|these|this section)\b")
_CLAUSE = pattern(r"(?:we|i|it|they)\b|(?!things|what).*\b(?:is|are|was|were|has|have|got)\b")
_DENIES = pattern(r"\W*(?:don['’]?t|do not|never|no|avoid)\b")
# Under "Never", such an item may be advice: "Migrations end in .up.sql, not .sql".
_HAS_A_STANCE = pattern(r"""
    (?:always|prefer|only)\b|[^,;.(—–]*\b(?:must|should|not|never|instead|rather)\b""")


@lru_cache(maxsize=4096)
def sense(lead: str) -> Sense:
    """Returns the gravest thing that the words may do. Words in code count for nothing."""
    said = _CODE.sub("code", lead[-LONGEST_READ:].replace("’", "'"))
    marks = "".join(mark for mark in said if mark in _MARKS)
    bare = re.sub(r"^[\W\d]+|\W+$", "", said)
    if _BOTH_SIDES.search(bare):
        return Sense.DISOWNS
    if _FORBIDS.fullmatch(bare):
        return Sense.FORBIDS
    if _SHELVES.search(bare):
        return Sense.SHELVES
    if _DISOWNS.search(bare) or _DISOWNS.search(marks):
        return Sense.DISOWNS
    if _LIMITS.search(bare) or _OCCASION.match(bare):
        return Sense.LIMITS
    return Sense.APPROVES if _APPROVES.search(bare) or _APPROVES.search(marks) else Sense.TOPIC


def denies(text: str) -> bool:
    """Whether it opens with a prohibition of its own."""
    return bool(_DENIES.match(text))


@lru_cache(maxsize=4096)
def plainly(text: str) -> str | None:
    """Returns a fact in the form in which it is compared: "Never: Push" as "Never push".

    None if a label leaves open whether the words are meant, as "Common mistakes:" does. What is
    stored and told is never changed.
    """
    pieces, start = [], 0
    for found in _LABEL.finditer(text):
        label, rest = found[1] or found[2], text[found.end() :]
        meaning = sense(label)
        if meaning is not Sense.FORBIDS and not _is_a_label(label):
            continue
        is_reversed = meaning in REVERSING
        if _ONLY_AFFIRMS.fullmatch(label) or (is_reversed and denies(rest)):
            pieces.append(text[start : found.start()])
            start = found.end()
        elif meaning is Sense.FORBIDS and not _HAS_A_STANCE.match(rest):
            opening = rest[:1].lower() if rest[:2].istitle() else rest[:1]
            verb = "Avoid" if "avoid" in label.lower() else "Never"
            pieces.append(f"{text[start : found.start()]}{verb} {opening}")
            start = found.end() + 1
        elif is_reversed or meaning is Sense.SHELVES:
            return None
    return "".join((*pieces, text[start:]))


def _is_a_label(words: str) -> bool:
    """Whether they speak of what follows. "We removed Redis:" says something by itself."""
    is_short = len(words.split()) <= LONGEST_LABEL and not mentions(words)
    return bool(_POINTS_ON.search(words)) or (is_short and not _CLAUSE.match(words))
