"""Finds the words that limit a statement or take it back, in its sentence and in those nearby.

A `sentence` here has its quotations masked.
"""

import re

from ..text.patterns import pattern
from .claims import names_everywhere
from .clause_parts import take_apart, tidy, without_reason
from .leads import is_neutral_lead
from .prose import VERBS, Clause, masked, split_sentences
from .wordings import Fit, plain_wording

LONGEST_AFTERTHOUGHT = 120

_EXCEPTS = rf"""only(?! (?:ever|{VERBS})\b)|unless|except\w*|as long as|so long as|provid(?:ed
    |ing)(?= that| you| the| it)|other than|apart from|aside from|save for|barring|excluding
    |with the exception|at least|(?:not|never|just) (?:on|in|for|when|if|during|with|to|at|while
    |before|after)|(?:where|when|if|wherever|whenever) (?:possible|practical|reasonable)
    |within reason|mostly|in most cases|most of the time|außer|nur|sauf|seulement|excepto|salvo|solo
    |exceto|кроме"""
_CONDITION = r"if|when|whenever|while|until|once|during|outside|for(?! example)|in|on|at|assuming"
_JOINT = r"""[\s,;(—–-]*
    (?:(?:but|and|though|although|well|ok|okay|that is|that's|i mean|aber|mais|pero),? )*"""
LIMIT = pattern(rf"{_JOINT}(?:(?P<exception>{_EXCEPTS})|{_CONDITION})\b")
_EXCEPTION = pattern(rf"(?:[,;(—–]| -| but) ?(?:but )?(?:{_EXCEPTS})\b|\b(?:unless|except)\b")
_CONTRAST = pattern(r"""
    ^[\s,;(—–-]*(?:but|though|although|however|yet|or|aber|mais|pero)\b
    |\b(?:unless|except|but only)\b|\b(?:though|however|tho)\W*$|^\s*\([A-Z]""")
_ONLY_A_LIMIT = pattern(rf"""
    {_JOINT}(?:unless|except\w*|(?:only|not|never|just) (?:on|in|for|when|if|during)|(?:don'?t
    |do not|never) do (?:it|that|this|so) (?:on|in|for|when|if|to|with))\b(?!.*, \w+ \w)""")
_LIMITS_PREVIOUS = pattern(rf"""
    {_JOINT}(?:{_EXCEPTS})\b|[\s(]*(?:but|however|although|though|that said|that's (?:if|when
    |for))\b|{_JOINT}(?:{_CONDITION})(?: [^\s,]+){{1,5}}(?:, (?:that is|i mean|anyway
    |at least))?\W*$|.*\b(?:(?:is|are|'s) (?:fine|ok|okay|allowed|exempt|different)|though
    |tho)\b""")
_LIMITS_ANY = pattern(r"""
    \b(?:(?:the|one|only|sole|an|two) exceptions?|(?<!no )exceptions?(?= ?:| is| are| for)|(?:only
    |not|just) (?:appl(?:y|ies)|holds?|counts?|goes for|matters?)|appl(?:y|ies) only|(?:this|that
    |these|it|all)(?: is| are|'s) (?:only|just) (?:for|about|in|on|when|while)|what follows
    |(?:talking|speaking) (?:only |just )?(?:about|of))\b|n't (?:apply|hold|count|go for)\b""")
_TAKES_BACK = pattern(r"""
    \b(?:i meant(?! to ask)|i mean(?! (?:it|that)\b)|meant to (?:say|type|write)|never ?mind|nvm
    |(?:scratch|strike|scrap|cancel|ignore|disregard
    |(?<!n't )(?<!not )(?<!dont )(?<!i )forget)[ ](?:that|this|it|all that|about|the (?:above|last
    |\w+ (?:thing|rule|part|bit))|what i|my \w+)|(?:no|actually),? wait|(?:wait|actually|hmm+|well
    |oh),? (?:no|not|don't|maybe)|on second thoughts?|take (?:that|it) back|my (?:bad|mistake)|oops
    |whoops|(?<!\w )typo|was a typo|i was wrong|correction|make (?:that|it) \S+$|or rather
    |or not(?!\?)|changed? my mind|wrong (?:window|chat|repo|project|terminal|tab)
    |the other way a?round)\b|(?:^|[.,;!—–-] ?)(?:(?:sorry|actually|wait|err+|erm|nope
    |nah)\b(?:[,.!]| \S+\W*$)|no[,.!]|no (?:we|i|it) (?:don'?t|doesn'?t))|(?:^| )\*\w+$""")
_OPENS_BY_TAKING_BACK = pattern(r"""
    (?:(?:sorry|oops|wait|no|actually|hm+|ah|oh|ugh|err+)\W+){0,3}(?:i meant(?! to ask)|just kidding
    |i take (?:that|it) back|wrong (?:window|chat|repo|project|terminal|tab)
    |(?:scratch|strike|ignore|disregard|forget) (?:that|what i (?:just )?said|my last)
    (?! (?!rule|message|prompt|one)\w))\b|(?:sorry|oops|whoops),? \S+(?:,? not \S+)?$|\*\w+$""")
# A place or a condition, a passing piece of work, or words that announce a text.
_LIMITS_LATER = pattern(r"""
    (?:(?:only|just|and|now|ok|so),? )*(?:for|in|on|when|while|if|during|regarding|about|re)
    (?:(?: [^\s,]+){1,6}\W*$|.*\b(?:different|otherwise|things|rules?|this|these)\b)
    |.*\b(?:throwaway|spike|prototype|proof of concept|poc|hackathon|one.off|experiment
    |(?:this|the next \w+|the rest) (?:applies|goes|is) (?:to|for)|like (?:this|so)|as follows
    |here(?:'s| is| are| it)|principles?|advice|saying|slogan|maxim|proverb|school of thought
    |philosophy|doctrine|satire|parody|style guides?|sentences?|paragraphs?)\b""")
_CONJUNCTION = pattern(r"(?:and|but|so|also|btw|by the way|fyi|then|because|oh|plus|remember)\b")
_BOUNDARY = pattern(rf"(?:[,;:(—–.!?，、；：]|\s-|\b{_CONJUNCTION.pattern})\W*$")
_FRAME = pattern(r"""
    (?:per|in|at|for|if|when|whenever|while|as|to|from|with|on|unlike|under|during|until|unless
    |only|inside|outside|within|once|before|after|the way|back|suppose|say|imagine)\b""")

# What may follow a statement and leave it as it stands: a request, more of the person's own word,
# the story behind it, or a remark on the work in hand.
_MOVES_ON = pattern(rf"""
    (?:(?:now|then|next|first|just|finally|go ahead and|can you|could you|let's
    |lets),? )*(?:(?:{VERBS}|see|we|our|i|my|you|your|always|never|ever|don't|dont|no exceptions
    |every|thanks|thank|because|otherwise|there|they|it|its|why|what|how|where|which
    |on to)\b(?![.-]\w)|[a-z]+(?<!s) (?:the|it|them|that|this|those|these|an?|all|me|up|out)\b
    |(?:that|this|those|these) (?!one|is|was|are|were|rule|appl|goes|only|just)\w+)|.*\b(?:you|your
    |here|right now|today|this morning|was|were|had|did|broke|lost|got|took|went|(?!need)\w{{3,}}ed
    |causes?|breaks?|leaks?|hurts?|faster|slower|easier|harder|safer|confus\w+)\b""")
_RULE = pattern(r"\b(?:always|never|ever|don'?t|do not|must|no|all|every|only)\b|^(?:use|avoid) ")
# Even so, it may give permission, name a case or speak of the statement itself.
_REMARKS = pattern(r"""
    \b(?:you (?:can|may|could)(?!'t|not)|feel free|don't (?:bother|mind|care)|do what\w*|no longer
    |allow\w*|exempt\w*|exclu\w+|overrid\w+|carve.?outs?|reversed|revoked|outdated|obsolete|(?:an?
    |the) (?:free )?pass|(?:one|only|special) (?:case|time|place)|appl(?:y|ies)|at any rate
    |(?:everywhere|anywhere|everything|anything) else|elsewhere|fall back|dropped|scrapped|abandoned
    |gave up|that's (?:what|how) (?!i\b|we\b)|used to|we did(?=\W*$|,)|only(?=\W*$|[;,])|my mind
    |(?:should|do|does|must|don't|doesn't)[.!]*\s*$)""")


def limit_in(clause: str) -> str:
    """Returns a clause from its first exception on, such as "but only on your own branches"."""
    found = _EXCEPTION.search(masked(clause))
    return clause[found.start() :] if found else ""


def is_qualified(clause: Clause) -> bool:
    """Whether the rest of its sentence contrasts with the clause, or takes it back."""
    taken_back = _TAKES_BACK.search(masked(clause.text), 1) or _TAKES_BACK.search(clause.after)
    return bool(taken_back or _CONTRAST.search(clause.after))


def takes_back(sentence: str) -> bool:
    return bool(_TAKES_BACK.search(sentence))


def limits_earlier(sentence: str) -> bool:
    """Whether it may limit or take back anything that was said before it."""
    return takes_back(sentence) or bool(_LIMITS_ANY.search(sentence))


def afterthought(prompt: str) -> str:
    """Returns a prompt's opening words, if they limit or take back the prompt before it."""
    opening = split_sentences(prompt[:LONGEST_AFTERTHOUGHT].partition("\n")[0])[0].strip(" .!")
    is_one = _OPENS_BY_TAKING_BACK.match(opening) or is_only_a_limit(opening)
    return opening if is_one and not opening.endswith("?") else ""


def with_afterthought(prompt: str, following: str) -> str:
    """Returns the prompt, followed by any afterthought that the next one opens with."""
    words = afterthought(following)
    return f"{prompt.rstrip('.!')}. {words}" if words else prompt


def is_only_a_limit(sentence: str) -> bool:
    """Whether it says nothing without the sentence before it, like "Never on main"."""
    return bool(_ONLY_A_LIMIT.match(sentence))


def limits_previous(sentence: str) -> bool:
    """Whether it plainly limits or takes back the sentence before it."""
    is_a_limit = _LIMITS_PREVIOUS.match(sentence) and not is_neutral_lead(sentence)
    return bool(is_a_limit) or is_only_a_limit(sentence) or limits_earlier(sentence)


def may_limit_previous(last: str, sentence: str) -> bool:
    """Whether it might limit the `last` sentence without saying so.

    After a rule, anything might unless it plainly moves on: no word marks "/health stays open" as
    an exception.
    """
    said = tidy(sentence)
    if is_neutral_lead(said) or names_everywhere(sentence) or sentence.rstrip().endswith("?"):
        return False
    if _REMARKS.search(said):
        return True
    is_a_rule = _RULE.search(without_reason(last)[0])
    if not is_a_rule or sentence.rstrip().endswith(":"):
        return False
    if _MOVES_ON.match(said) or _MOVES_ON.match(sentence):
        return False
    wording = plain_wording(take_apart(said))
    return not wording or wording.fit is Fit.BARE  # else it is another fact


def limits_later(sentence: str) -> bool:
    """Whether it limits whatever follows, like "For throwaway scripts"."""
    limits = _LIMITS_ANY.search(sentence) or _LIMITS_LATER.match(sentence)
    return bool(limits) and not is_neutral_lead(sentence) and not names_everywhere(sentence)


def is_independent(clause: Clause) -> bool:
    """Whether the words before a clause are a thought of their own, and no condition on it."""
    before = clause.before
    if is_neutral_lead(tidy(before)):
        return True
    thoughts = [tidy(thought) for thought in re.split(r"[,;]| [-–—] ", before)]
    is_framed = any(_FRAME.match(thought) and not is_neutral_lead(thought) for thought in thoughts)
    is_parted = _BOUNDARY.search(before) or _CONJUNCTION.match(clause.text)
    return not is_framed and bool(is_parted or is_neutral_lead(thoughts[-1]))
