"""Finds signs that a clause is not meant to last, or would not stand alone."""

import re

from ..text.patterns import pattern
from .prose import Clause, masked

_WITHHELD = pattern(r"\[(?:redacted|forgotten)")
_SUPPOSED = pattern(r"""
    ^(?:\w+,? )?(?:if (?:we|i) (?!ask|say|tell)|what if|suppose|supposing|imagine|pretend|let's say
    |hypothetical\w*|in theory|(?:for|an) example|for instance|e\.g|something like)""")
_TENTATIVE = pattern(r"""
    \b(?:if (?:we|i)|suppose|supposing|imagine|pretend|assum(?:e|ing)|hypothetical\w*|maybe
    |perhaps|might|wonder\w*|not sure|whether|considering|thinking (?:of|about)|probably|i guess
    |i thought|used to|wish|someday|(?:it|he|she|docs?|readme|\w+\.md) (?:says?|said)|claims? that
    |according to|apparently
    |you are an?|(?:last|old|previous|other|another) (?:job|company|team|project)|their|^they)\b""")
_EXAMPLE = pattern(r"\b(?:(?:for|an) example|for instance|e\.g|something like|sentence|phrase)\b")
_FOR_THIS_TASK = r"""
    for now|for the (?:moment|time being)|temporarily|this (?:time|once)|just kidding
    |(?:for|in|on|during) this (?:one|task|pr|session|change|fix|test|case|run|step|demo|phase)"""
_EXPIRES = pattern(rf"(?<!not just )(?<!not only )\b(?:{_FOR_THIS_TASK})\b")
_TEMPORARY = pattern(rf"""
    \b(?:{_FOR_THIS_TASK}|right now|at the moment|temporary|yet|tonight|lines? \d+
    |until(?! i (?:say|ask|tell|approve|confirm))|throwaway|so far
    |(?<!as of )(?<!starting )(?<!from )(?<!just )today)\b""")
_QUESTION = pattern(r"""
    ^(?:(?:what(?! (?:we|i) (?:use|do)\b.* is )|why|how|where|which|who)\b
    |(?:should|shall|can|could|would|will|is|are|does|did
    |isn't|aren't|doesn't|shouldn't) |(?:do|don't|have|when do) (?:we|you|i)\b)""")
POLITE = pattern(r"(?:can|could|would) (?:you|we) (?:please )?(?=(?:not|stop|always|never|avoid) )")
_ASKS_FOR_WORK = pattern(r"\b(?:(?:can|could|would|will) you|why|how|what)\b")
_CHECKING = pattern(r"\W*(?:right|correct|no|yes|or not|(?:don'?t|aren'?t|isn'?t) \w+)\?+\s*")
# Words that point into the conversation.
_POINTS_BACK = pattern(r"""
    \b(?:this(?! (?:project|repo|repository|codebase|app|service|is an?)\b)|these(?! days)|those
    |above|below|here|earlier|(?:option|approach|step|phase|plan) (?:\d|[a-d]\b)|(?:that|which) one
    |the (?:first|second|third|last|former|latter|other|same|wrong)|your (?:\w+ )?(?:version|idea
    |approach|suggestion|plan))\b
    |^(?:\S+ ){0,3}(?:its?|them)\b|^(?:\S+ ){0,2}thats?\b
    |\b(?:that|there)(?: again| way)?$|\b(?:do|like|for|with|on) that\b""")
# Of those, the ones that leave a later reader with no way to tell what was meant.
_NAMES_NOTHING = pattern(r"""
    ^(?:[^\s,;]+ ){1,3}(?:these|those|the (?:former|latter)|that one)
    \b(?! (?:days|who|that|which|with|in)\b)|\b(?:the|as) (?:above|below)$""")
# A last preposition is at home only in a relative clause: "anything you write tests for".
_BREAKS_OFF = pattern(r"""
    \b(?:an|the|my|our|your)$
    |^(?!.+ (?:what|which|who|that|you|we|i|to|is|are|be)\b).+ (?:for|of|with|from|at)$""")
# What is wanted as this turn's answer.
_ERRAND = pattern(r"""
    \b(?:to|and) (?:give|show|tell|get|find) (?:me|us) (?:an?|the|some|what|which|how)\b
    |^(?:reply|respond|answer) (?:with )?(?:exactly|only with|with only|just) """)
_RECURS = pattern(r"\b(?:always|never|when(?:ever)?|each|every|any|from now|before|after|if)\b")
_COMPLAINT = pattern(r"""
    \b(?:(?<!are )(?<!be )(?:always|never) (?:gets?|sees?|seems?|ends? up|hit|forget|mind|had|have
    |got|saw|seen|been|thought|heard|knew|did|ran|made|the|an?|\w+[^e]ed|\w{3,}ing)
    |i keep (?:getting|seeing|hitting)
    |still|broken|failing|wrong|crash(?:es|ing)|too (?:much|many)|supposed to)\b""")
# The work in hand: what the person wants done next, or says about what just happened.
_WORK = """add|create|implement|build|fix|update|change|remove|delete|rename|move|refactor|rework
    |merge|do|see|check|test|try|start|end up|get|be able|enable|append|show|display|look|find"""
_THIS_TASK = pattern(rf"""
    (?:i|we)(?:'d| would| just| only| also| now| really| basically| first)* (?:(?:want|wanna|like
    |need|have|should|can|could|will|are going)(?: you| us| we)?(?: to)? (?:\w+ly )?(?:{_WORK})\b
    |wanted\b)|(?:{_WORK}|investigate|continue|proceed|confirm|go|push|revert|undo|review|read
    |tell|give|\w+ check|take the chance|weigh in on|spawn|evaluate)
    (?: back| up| through)? (?:the|an?|me|us|that|if|to|some|my|our)\b""")
_SMALL_TALK = pattern(r"""
    (?:i(?:'ll| will| mean| have been| don'?t think
    |'?m (?:not sure|mostly|just|still|asking|seeing))
    |don'?t (?:think|worry|forge\w*)|never ?mind|no (?:we|i|also|only|it|need)|sure|good|perfect|bro
    |we(?:'ve| have)? (?:now|just|already|recently) (?:made|did|ran|examined|added|fixed|tested)
    |(?:always|i keep) (?:getting|seeing|hitting)
    |their|makes sense|seems|looks|might|want to|first
    |you(?:'re| are| can| do| basically)(?! not| never| always))\b""")
_OUTPUT = pattern(r"""
    \b(?:(?<!an )(?<!on )(?<!any )\w*error|failed|uncaught|exception|warning|re|any ideas
    |fix this)(?::|$)
    |\b(?:uncaught|is not defined|cannot (?:use|find|read))\b|\]>|\b\d{6}|\b\d+/\d+/\d{4}""")


def is_about_this_task(core: str) -> bool:
    """Whether a masked clause is an errand or a remark on the work in hand, and nothing more."""
    is_an_errand = _THIS_TASK.match(core) and not _RECURS.search(core)
    return bool(is_an_errand or _SMALL_TALK.match(core)) or is_output(core)


def is_output(text: str) -> bool:
    """Whether it reads as a program's output, or as what introduces some."""
    return bool(_OUTPUT.search(text))


def transient_signs(clause: Clause, core: str) -> list[str]:
    """Returns the names of the signs that a clause shows. `core` is its assertion, masked."""
    sentence = clause.before + masked(clause.text) + clause.after
    found = {
        "withheld": _WITHHELD.search(clause.text),
        "fragment": _is_fragment(core),
        "question": (clause.text.endswith(("?", "？")) and not POLITE.search(clause.text))
        or _QUESTION.match(core),
        "in a question": ("?" in clause.after and not _ASKS_FOR_WORK.search(clause.after))
        or _QUESTION.match(clause.before),
        "checking": _CHECKING.fullmatch(clause.after),
        "introduction": clause.text.endswith(":"),
        "supposed": _SUPPOSED.match(sentence),
        "tentative": _TENTATIVE.search(clause.before + core),
        "example": _EXAMPLE.search(clause.before + core.partition(",")[0]),
        "expires": _EXPIRES.search(core),
        "temporary": _TEMPORARY.search(sentence),
        "points back": _POINTS_BACK.search(core),
        "names nothing": _NAMES_NOTHING.search(core),
        "breaks off": _BREAKS_OFF.search(core),
        "errand": _ERRAND.search(core) and not _RECURS.search(sentence),
        "complaint": _COMPLAINT.search(core),
    }
    return [doubt for doubt, present in found.items() if present]


def _is_fragment(core: str) -> bool:
    words = core.split()
    is_one_word = len(words) < 2 and not re.search(r"[\u3040-\u9fff]{3}", core)
    return is_one_word or all(word.startswith(".") for word in words)  # ".js, .mjs"
