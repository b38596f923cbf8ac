"""Tells whether a change replaces the whole of an older fact, or only one part of it."""

from ..distill.clause_parts import without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.patterns import pattern
from .compare import Relation, compare
from .parse import ParsedClaim, parse_claim, parse_text
from .terms import Term

_JOINT = pattern(r"""
    (?<!\be\.g)(?<!\bi\.e)(?<=[.!?]) |[;。，、]|(?:,? (?:and|but|so|plus|while|whereas
    |then|except|&|\+|und|aber|y|pero|et|mais|и|но)|,| [-–—]{1,2})[ ]
    (?!(?:not|never) \S+$)| \((?!not\b)""")
_INTRODUCES = pattern(r"(?:when|whenever|before|after|if|unless|for|in|on)\b")
_REASON_ENDS = pattern(r"(?<=[.!?;]) ")


def leaves_a_part(new: Claim, old: Claim) -> bool:
    """Whether the old fact also says something on which the new one is silent."""
    change = parse_claim(new)
    parts = [part for part in _parts(old.text) if _meaningful(parse_text(part))]
    if len(parts) > 1 and not all(_is_covered(part, new, change) for part in parts):
        return True
    # "MySQL with Redis" has two parts too.
    tools = [t for t in parse_text(old.text).asserted if t.kind == "tool" and not t.scopes]
    left = [tool for tool in tools if not _is_addressed(tool, change)]
    return 0 < len(left) < len(tools)


def _parts(text: str) -> list[str]:
    """Returns the separate statements in a text, without their reasons."""
    parts: list[str] = []
    for sentence in _REASON_ENDS.split(text):
        said, start = without_reason(sentence)[0], 0
        for joint in _JOINT.finditer(masked(said)):
            if start or joint[0] != ", " or not _INTRODUCES.match(said):
                parts.append(said[start : joint.start()])
                start = joint.end()
        parts.append(said[start:])
    return parts


def _meaningful(parsed: ParsedClaim) -> list[Term]:
    return [term for term in parsed.terms if term.weight == 1]


def _is_covered(part: str, new: Claim, change: ParsedClaim) -> bool:
    terms = _meaningful(parse_text(part))
    if all(term.key in change.keys or term.key in change.hints for term in terms):
        return True
    claim = Claim(text=part, kind=new.kind)
    return compare(claim, new).relation is Relation.CLASH and not any(
        term.kind == "tool" and not term.scopes and not _is_addressed(term, change)
        for term in terms
    )


def _is_addressed(tool: Term, change: ParsedClaim) -> bool:
    """Whether the change names the tool or a rival. Giving one up says nothing of others."""
    given_up = [term for option in change.rejected for term in option]
    rivals = {name for term in change.terms for name in term.attributes}
    rivals -= {name for term in given_up for name in term.attributes}
    return tool.key in change.keys or not rivals.isdisjoint(tool.attributes)
