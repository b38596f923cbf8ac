"""Gives a fact's words their kind, scope, polarity, keywords and paths."""

from ..model import SURE, Claim, Kind, Statement
from ..text.stems import PATH, pattern
from ..text.technologies import mentions
from . import clause_parts
from .candidates import whole
from .cues import judge
from .keywords import keywords
from .prose import Clause, masked
from .scope import scope_of
from .scorer import log_odds

LONGEST_READ = 1000

_TRIPLE = pattern(r"""
    (.{1,40}?) (?:(?:don't|do not|doesn't|does not|always|never|now|no longer) )?(uses?|prefer|chose
    |went with|(?:switched|moved|migrated) to|(?:is|are) \w+(?:ed|en|lt) (?:in|on|with|to)
    |(?:lives?|go|goes) in|runs? on|is|are) (?:not )?(.{1,60})""")


def describe(text: str) -> Statement:
    """A fact that the person typed on purpose, kept in their words."""
    collapsed = " ".join(text.split())
    said = collapsed[:LONGEST_READ]
    claim = claim_of(collapsed, clause_parts.tidy(said), said)
    return Statement(claim, text.strip(), clause_parts.announces_change(said))


def claim_of(text: str, tidied: str, said: str) -> Claim:
    """`tidied` still has its reason, and `said` is the whole sentence."""
    parts = clause_parts.take_apart(tidied)
    triple = _TRIPLE.fullmatch(parts.core)
    subject, predicate, object_ = triple.groups() if triple else ("", "", "")
    paths = (path.rstrip(".") for path in PATH.findall(parts.core))
    return Claim(
        text=text,
        kind=_kind(tidied, parts),
        scope=scope_of(masked(said), parts.core),
        negated=parts.negated,
        subject=subject,
        predicate=predicate,
        object=object_,
        keywords=keywords(parts),
        paths=tuple(dict.fromkeys(path for path in paths if not mentions(path))),
        rationale=parts.rationale,
        alternatives=parts.alternatives,
    )


def _kind(text: str, parts: clause_parts.Parts) -> Kind:
    worded = judge(Clause(text, "", ""), parts)
    if worded and worded[0] not in (Kind.STACK, Kind.CONVENTION) and worded[1] >= SURE:
        return worded[0]
    seen = whole(text, masked(text)).features()
    kind = max(Kind, key=lambda kind: log_odds(f"kind-{kind}", seen))
    if kind is Kind.RULE and worded and worded[0] in (Kind.STACK, Kind.CONVENTION):
        kind = worded[0]  # it says how things are, and orders nothing
    named = mentions(parts.core)
    is_a_style = named and not any(mention.is_tool for mention in named)  # "we use tabs"
    return Kind.CONVENTION if kind is Kind.STACK and is_a_style else kind
