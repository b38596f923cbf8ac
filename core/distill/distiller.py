"""Turns the clauses that state something lasting into claims."""

import re
from dataclasses import replace

from ..model import Claim, Kind, Scope, Statement
from ..search.terms import words
from . import wording
from .cues import judge, kind_of
from .keywords import keywords
from .prose import Clause, clauses, masked
from .vocabulary import mentions
from .words import PATH, pattern

SHORT = 120  # up to this length a fact keeps its reason in the text
LONGEST_FACT = 220
MOST_CLAUSES = 40  # more than this is a specification or a paste, rather than talk
MOST_FACTS = 10
UNSURE = 0.6
LONGEST_READ = 1000

_TRIPLE = pattern(r"""
    (.{1,40}?) (?:(?:don't|do not|doesn't|does not|always|never|now|no longer) )?(uses?|prefer|chose
    |went with|(?:switched|moved|migrated) to|(?:is|are) \w+(?:ed|en|lt) (?:in|on|with|to)
    |(?:lives?|go|goes) in|runs? on|is|are) (?:not )?(.{1,60})""")
_SHARED = pattern(r"\b(?:we|our|this (?:project|repo|repository|codebase))\b")
_PERSONAL = pattern(r"i(?: \w+ly)? (?:prefer|always|never|hate|dislike|usually)\b")


def distill(prompt: str) -> list[Statement]:
    """The lasting facts in one prompt that the person typed."""
    found: dict[str, Statement] = {}
    own = list(clauses(prompt))
    for clause in own:
        text = wording.tidy(clause.text)
        parts = wording.take_apart(text)
        if not (judgement := judge(clause, parts)):
            continue
        kind, confidence = judgement
        if len(own) > MOST_CLAUSES:
            confidence = min(confidence, UNSURE)
        if len(text) > SHORT:
            text = wording.without_reason(text)[0]
        if len(text) <= LONGEST_FACT:
            claim = _claim(wording.capitalised(text), parts, kind, clause.before + clause.text)
            statement = Statement(
                replace(claim, confidence=confidence),
                clause.text,
                wording.announces_change(clause.text),
            )
            found.setdefault(text.casefold(), statement)
    best = sorted(found.values(), key=lambda statement: -statement.claim.confidence)[:MOST_FACTS]
    return [statement for statement in found.values() if statement in best]


def describe(text: str) -> Statement:
    """A fact that the person typed on purpose, kept in their words."""
    collapsed = " ".join(text.split())
    said = collapsed[:LONGEST_READ]
    parts = wording.take_apart(wording.tidy(said))
    claim = _claim(collapsed, parts, kind_of(parts), said)
    return Statement(claim, text.strip(), wording.announces_change(said))


def says(prompt: str, quote: str) -> list[Clause]:
    """The person's own clauses that a quote reaches into, whole, so that no "don't" is cut off.

    Empty if the prompt doesn't hold the quote, or holds it only in a paste.
    """
    spoken, wanted = (f" {' '.join(words(text))} " for text in (prompt, quote))
    spans = [found.span() for found in re.finditer(re.escape(wanted), spoken)]
    reached, start = [], 0
    for clause in clauses(prompt) if wanted.strip() and spans else ():
        own = f" {' '.join(words(clause.text))} "
        if (at := spoken.find(own, start)) >= 0:
            start = at + len(own) - 1
            if any(begin < start and at < end - 1 for begin, end in spans):
                reached.append(clause)
    return reached


def _claim(text: str, parts: wording.Parts, kind: Kind, said: str) -> Claim:
    triple = _TRIPLE.fullmatch(parts.core)
    subject, predicate, object_ = triple.groups() if triple else ("", "", "")
    paths = (path.rstrip(".") for path in PATH.findall(parts.core))
    return Claim(
        text=text,
        kind=kind,
        scope=_scope(masked(said), parts.core),
        negated=parts.negated,
        subject=subject,
        predicate=predicate,
        object=object_,
        keywords=keywords(parts),
        paths=tuple(dict.fromkeys(path for path in paths if not mentions(path))),
        rationale=parts.rationale,
        alternatives=parts.alternatives,
    )


def _scope(said: str, core: str) -> Scope:
    if wording.GLOBAL.search(said):
        return Scope.GLOBAL
    # A person's taste travels with them, unless they tie it to this project.
    if _PERSONAL.match(core) and not (wording.LOCAL.search(said) or _SHARED.search(said)):
        return Scope.GLOBAL
    return Scope.PROJECT
