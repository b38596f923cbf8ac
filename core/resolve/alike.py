"""Checks that must pass before two claims count as alike, whatever the scorer thinks."""

from itertools import combinations, pairwise

from ..distill.clause_parts import take_apart, tidy
from ..distill.prose import masked
from ..text.patterns import pattern
from ..text.thesaurus import HOLLOW, concepts_in
from .clashes import weight
from .evidence import Evidence, Side
from .parse import ParsedClaim, rephrased

MOST_SPARED = 2.8  # two words, and two general ones

# Small words that are no topic, yet change what is meant.
_NUANCE = pattern(r"""
    \b(?:(?:over|above|(?<!no )more than)(?= \d)|used to|previously|formerly|originally
    |without|with no|unless|except|too(?= \w)|either|or|some|other\b(?<!the other)
    |(?:is|are|turn\w*|to|\w+ed) off(?! limits|-limits)|scale (?:up|down)|rounde?d? (?:up|down)|if
    |only(?= (?:in|on|for|when|if|after)))\b""")
_ALWAYS_SPARE = concepts_in("code write add folder direct environment")
_SOURCE = pattern(r"\bfrom (?:the )?(\S+) (?:to|into)\b")


def have_same_stance(evidence: Evidence) -> bool:
    """Whether the claims dispute no value, and agree in polarity, strength and direction."""
    a, b = (side.ours for side in evidence.sides)
    return (
        not (evidence.denial and evidence.denial.focus_met)
        and evidence.rejection is None
        and evidence.rivalry is None
        and not all(any(not term.is_wording for term in side.apart) for side in evidence.sides)
        and a.is_whole
        and b.is_whole
        and _stance(a) == _stance(b)
        and not _rearranged(a, b)
    )


def seems_a_repeat(evidence: Evidence) -> bool:
    """Whether they have the same stance, and neither adds a value, a purpose or a statement."""
    first, second = evidence.sides
    a, b = first.ours, second.ours
    return (
        _can_spare(first, second)
        and not any(_adds_a_value(side) or side.settings() for side in evidence.sides)
        and (not (a.rejected and b.rejected) or a.rejected_keys == b.rejected_keys)
        and have_same_stance(evidence)
    )


def _can_spare(first: Side, second: Side) -> bool:
    """Whether the words that only one side has could go."""
    extra = [*first.apart, *second.apart]
    meaningful = [term for term in extra if term.key not in HOLLOW]
    is_negative = any(clause.negated for clause in first.ours.main)
    # With no value to go by, a verb matters: "no tests" is not "don't run tests".
    if all(term.is_wording for term in first.shared):
        spare = _ALWAYS_SPARE if is_negative else HOLLOW
        return not (first.apart and second.apart) and all(term.key in spare for term in extra)
    if is_negative or any(term.scopes and not term.is_verb for term in meaningful):
        return not meaningful
    is_one_sided = any(set(meaningful) <= set(side.apart) for side in (first, second))
    is_about_the_value = any(map(_tells_of_the_value, (first, second)))
    return is_one_sided and weight(meaningful) <= MOST_SPARED and not is_about_the_value


def _tells_of_the_value(side: Side) -> bool:
    """Whether it takes the shared value for granted, as "Postgres needs vacuuming" does."""
    leads = any(term.in_subject and not term.is_wording for term in side.shared)
    return leads and any(term.key not in HOLLOW for term in side.apart)


def says_no_more(evidence: Evidence) -> bool:
    """Whether neither has a request, a remark or a meaningful word that the other lacks."""
    first, second = evidence.sides
    extra = {term.key for term in (*first.apart, *second.apart)}
    spare = _ALWAYS_SPARE if all(term.is_wording for term in first.shared) else HOLLOW
    return (
        not (first.apart and second.apart)
        and extra <= spare
        and all(own.is_literal and own.main == own.clauses for own in (first.ours, second.ours))
    )


def _adds_a_value(side: Side) -> bool:
    """Whether it has a value that the other lacks. Here 3.12.4 is not 3.12."""
    theirs = {term.key for clause in side.theirs.main for term in clause.terms}
    values = [term for term in side.main if not term.is_wording]
    return any(t.key not in (side.met if t.kind == "name" else theirs) for t in values)


def _stance(parsed: ParsedClaim) -> tuple[object, ...]:
    core = masked(take_apart(rephrased(tidy(parsed.text))).core).lower()
    negated = {clause.negated for clause in parsed.main}
    allows = parsed.allows and negated == {False}
    return negated, allows, set(_NUANCE.findall(core)), _SOURCE.findall(core)


def _rearranged(a: ParsedClaim, b: ParsedClaim) -> bool:
    """Whether the order of words changes the meaning, as in "A calls B" and "B calls A"."""
    ours, theirs = (
        list(dict.fromkeys(t.key for c in one.main for t in c.terms if t.key in other.keys))
        for one, other in ((a, b), (b, a))
    )
    if _denied(a, b) != _denied(b, a) or _triggers(a) != _triggers(b):
        return True
    if ours == theirs:
        return False
    values = {term.key: term for term in a.terms if term.key in ours and not term.is_wording}
    numbers = sum(term.kind in ("quantity", "version") for term in values.values())
    if values:
        return numbers > 1 or len(values) - numbers > 1
    words = [sorted(r.text.lower().rstrip(".").split()) for r in (a, b)]
    backwards = set(combinations(theirs[::-1], 3)).intersection(combinations(ours, 3))
    is_passive = (" by " in a.text) != (" by " in b.text)
    return words[0] == words[1] or bool(backwards and not is_passive)


def _denied(ours: ParsedClaim, theirs: ParsedClaim) -> set[str]:
    """Returns the shared terms that it denies."""
    denied = {term.key for clause in ours.main if clause.negated for term in clause.terms}
    return denied & theirs.keys


def _triggers(parsed: ParsedClaim) -> set[tuple[str, str]]:
    pairs = pairwise(parsed.terms)
    return {(x.key, y.key) for x, y in pairs if x.is_order}
