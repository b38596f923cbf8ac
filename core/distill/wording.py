"""Takes a clause apart: its lead-in, scope, polarity, reason and rejected options."""

import re
from dataclasses import dataclass

from .prose import masked
from .words import pattern

_LEAD_IN = pattern(r"""
    ^(?:(?:ok(?:ay)?|so|btw|by the way|also|and|but|oh|hey|well|actually|fyi|just so you know|please
    |pls|again|yes|yeah|yep|nope|no(?=[,.!])|anyways?|ugh|hmm|wait|thanks|great|just|heads.up|since
    |for the record|for (?:future )?reference|for context|as i said|like i said|i told you(?: to)?
    |(?:remember|note|keep in mind|bear in mind|don't forget|do not forget)(?: that| to)?
    |(?:as a )?reminder|in general|generally|as a (?:general )?rule|by convention|personally
    |(?:it )?turns out(?: that)?|make sure (?:to|you)|be sure to|i (?:want|need) you to)
    \b[\s,:.!-]+)+""")
GLOBAL = pattern(r"""
    \b(?:(?:in|for|across|on) (?:(?:all|any|every|each)(?: of)?(?: my| our| the)?
    |my(?= (?:\w+ )?(?:projects|repos\b|repositories|codebases))) (?:\w+ )?
    (?:projects?|repos?|repositor(?:y|ies)|codebases?)(?: (?:of mine|(?:i
    |we) \w+(?: [io]n)?(?=$|,)))?
    |across (?:projects|repos)|(?:no matter|regardless of|whatever) (?:the|which|what)
    [ ](?:project|repo)
    |(?:everywhere,? )?not just (?:in )?this (?:one|project|repo)|^globally(?=[,:]))\b""")
LOCAL = pattern(r"""
    \b(?:(?:in|for|on|throughout) (?:this|our) (?:project|repo|repository|codebase|team|app)\b(?!')
    |(?:around )?here(?=$|,| we\b| because\b))""")
FROM_NOW_ON = pattern(r"""
    \b(?:from (?:now|here|today) on(?:wards?| out)?|(?:going|moving) forwards?|in (?:the )?future
    |(?:as of|starting) (?:today(?:'s \w+)?|now|yesterday|(?:this|last) \w+)|henceforth)\b""")
_TAIL = pattern(r"[, ]+(?:please|btw|by the way|fyi|thanks|though|ok|remember|(?<=, )ever)$")
_CHANGE = pattern(r"""
    \b(?:(?:switch|mov|migrat|chang|upgrad|downgrad|bump|renam|rais|lower|increas|reduc|port)ed
    |(?:we're|we are) (?:switch|mov|migrat)ing)\b.{0,60}?\b(?:to|from|off)\b
    |\b(?:replaced\b.{1,60}\b(?:with|by)|no longer|any ?more|(?:we|i)(?:'ve| have)? (?:dropped
    |stopped|ditched|abandoned|removed|retired|rewrote)|(?<!for )(?<!right )(?<!until )now
    |these days|nowadays|cut over|ripped|got rid of|(?:is|are) (?:gone|retired|deprecated)
    |since (?:last|yesterday|\w+day)|changed? (?:my mind|our minds|of plan)|scratch that)\b""")
_PASSIVE = pattern(r"\b(?:is|are|be|gets?|being|not|never|n't) (?:\w+ly )?$")
_REASON = pattern(r"""
    (?:,? |\()(?:because|'?cause|cuz|since(?! (?:\d|last|v\d))|so that|otherwise
    |due to)\b,? (.+)""")
_OPTION = r"((?:(?! (?:to|for|in|on|with|when|as|now|last|and)\b)[^,;()]){1,60})"
_REJECTED = [
    pattern(rf",? \(?(?:instead of|rather than) {_OPTION}\)?"),
    pattern(rf"(?:, | [-–—] |—| \(| and | but )(?:not|never|no longer) {_OPTION}\)?"),
    pattern(rf"\buse (?:\S+ ){{0,2}}\S+( not {_OPTION})"),
    pattern(
        rf"\b(?:prefer|chose|chosen|choose|picked|with|favou?r|use)\b.{{1,60}}?( over {_OPTION})"
    ),
    pattern(rf"""\b(?:switch|mov|migrat|chang|upgrad|bump|renam|rais|lower|increas|reduc|port)
        (?:ed|ing)\b.{{0,60}}?( (?:away from|from|off(?: of)?) {_OPTION})"""),
    pattern(rf"\b(replaced {_OPTION} with)\b"),
    pattern(rf"\b((?:dropped|ditched|swapped) {_OPTION} (?:for|in favou?r of))\b"),
]
_NEGATION = pattern(r"""
    \b(?:not(?! only| just)|never|no(?! (?:more|less|fewer|longer|later) than)|nobody|nothing|cannot
    |(?:do|does|ca|wo|is)nt|avoid|(?:stop|stopped|quit) \w+ing
    |hate|dislike|decided against|forbidden|banned|prohibited
    |off.limits|(?:we|i)(?:'ve| have)? (?:dropped|ditched|abandoned|removed|retired|ripped))\b
    |n't\b""")
_SUBORDINATE = pattern(r"""
    ^(?:if|when|whenever|unless|before|after|for|in|on)\b[^,]*,\s
    | (?:if|when|unless|that|which|so|and|or|but|with) .*|[,;.] .*""")


@dataclass(frozen=True)
class Parts:
    core: str  # what is asserted, without the reason and the rejected options
    rationale: str
    alternatives: tuple[str, ...]
    negated: bool


def tidy(clause: str) -> str:
    """The clause without its lead-in, scope phrase and final punctuation."""
    text = " ".join(clause.replace("**", "").split()) if "/**" not in clause else clause
    text = text.rstrip(" .!,;:")
    for phrase in (GLOBAL, FROM_NOW_ON, _TAIL, LOCAL, _LEAD_IN):
        text = text.lstrip(" ,:")
        for match in reversed(list(phrase.finditer(masked(text)))):
            text = f"{text[: match.start()].rstrip(' ,')} {text[match.end() :].lstrip()}".strip()
    if text.count(")") > text.count("("):
        text = text.removesuffix(")")
    return text.replace(" , ", ", ").strip(" ,:")


def without_reason(text: str) -> tuple[str, str]:
    if reason := _REASON.search(masked(text)):
        return text[: reason.start()], text[reason.start(1) :].rstrip(" .)")
    return text, ""


def take_apart(text: str) -> Parts:
    core, rationale = without_reason(text)
    alternatives = []
    for rejected in _REJECTED:
        match = rejected.search(masked(core))
        if match and not _PASSIVE.search(core[: match.start()]):
            # The last group is the option, and the one around it is the phrase to take out.
            option = rejected.groups
            alternatives.append(core[match.start(option) : match.end(option)].strip(" ."))
            core = core[: match.start(option - 1)] + core[match.end(option - 1) :]
    negated = bool(_NEGATION.search(_SUBORDINATE.sub("", masked(core))))
    return Parts(core, rationale, tuple(alternatives), negated)


def announces_change(clause: str) -> bool:
    shadow = masked(without_reason(clause)[0])
    # "Files are moved to the archive" describes a routine, and "we never switched" no change.
    changes = (
        m
        for m in _CHANGE.finditer(shadow)
        if m[0].lower() in ("now", "no longer") or not _PASSIVE.search(shadow[: m.start()])
    )
    return any(changes) or bool(FROM_NOW_ON.search(shadow))


def capitalised(text: str) -> str:
    """Paths and identifiers keep their case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z'’]+(?:-[a-z]+)?,?(?: |$)", text) else text
