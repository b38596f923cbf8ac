"""What must be true before two wordings are taken to be alike, whatever the scorer thinks."""

from itertools import combinations, pairwise

from ..distill.clause_parts import take_apart, tidy
from ..distill.prose import masked
from ..text.stems import pattern
from ..text.thesaurus import HOLLOW, concepts_in
from .clashes import weight
from .evidence import Evidence, Side
from .parse import Reading, plainly

MOST_SPARED = 2.8  # two words, and two general ones

# Small words that are no topic, yet change what is meant.
_NUANCE = pattern(r"""
    \b(?:(?:over|above|(?<!no )more than)(?= \d)|used to|previously|formerly|originally
    |without|with no|unless|except|too(?= \w)|either|or|some|other\b(?<!the other)
    |(?:is|are|turn\w*|to|\w+ed) off(?! limits|-limits)|scale (?:up|down)|rounde?d? (?:up|down)|if
    |only(?= (?:in|on|for|when|if|after)))\b""")
_ALWAYS_SPARE = concepts_in("code write add folder direct environment")
_SOURCE = pattern(r"\bfrom (?:the )?(\S+) (?:to|into)\b")


def point_the_same_way(evidence: Evidence) -> bool:
    """They dispute no value, and differ in neither polarity, strength nor direction."""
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
    """Neither has a value, a purpose or a further statement of its own. The rest is weighed."""
    first, second = evidence.sides
    a, b = first.ours, second.ours
    return (
        _can_spare(first, second)
        and not any(_adds_a_value(side) or side.settings() for side in evidence.sides)
        and (not (a.rejected and b.rejected) or _turned_down(a) == _turned_down(b))
        and point_the_same_way(evidence)
    )


def _can_spare(first: Side, second: Side) -> bool:
    """Whether the words that only one side has could go."""
    extra = [*first.apart, *second.apart]
    telling = [term for term in extra if term.key not in HOLLOW]
    is_negative = any(clause.negated for clause in first.ours.main)
    # With no value to go by, a verb matters: "no tests" is not "don't run tests".
    if all(term.is_wording for term in first.shared):
        spare = _ALWAYS_SPARE if is_negative else HOLLOW
        return not (first.apart and second.apart) and all(term.key in spare for term in extra)
    if is_negative or any(term.scopes and not term.is_verb for term in telling):
        return not telling
    is_one_sided = any(set(telling) <= set(side.apart) for side in (first, second))
    is_about_the_value = any(map(_tells_of_the_value, (first, second)))
    return is_one_sided and weight(telling) <= MOST_SPARED and not is_about_the_value


def _tells_of_the_value(side: Side) -> bool:
    """As "Postgres needs vacuuming" does, which takes the choice of Postgres for granted."""
    leads = any(term.in_subject and not term.is_wording for term in side.shared)
    return leads and any(term.key not in HOLLOW for term in side.apart)


def says_no_more(evidence: Evidence) -> bool:
    """Neither has a request, a remark or a telling word that the other lacks."""
    first, second = evidence.sides
    extra = {term.key for term in (*first.apart, *second.apart)}
    spare = _ALWAYS_SPARE if all(term.is_wording for term in first.shared) else HOLLOW
    return (
        not (first.apart and second.apart)
        and extra <= spare
        and all(
            side.ours.is_literal and side.ours.main == side.ours.clauses for side in evidence.sides
        )
    )


def _adds_a_value(side: Side) -> bool:
    """Agreeing is not enough here: 3.12.4 says more than 3.12, and src/api/ less than src/."""
    theirs = {term.key for clause in side.theirs.main for term in clause.terms}
    values = [term for term in side.main if not term.is_wording]
    return any(t.key not in (side.met if t.kind == "name" else theirs) for t in values)


def _stance(reading: Reading) -> tuple[object, ...]:
    core = masked(take_apart(plainly(tidy(reading.text))).core).lower()
    negated = {clause.negated for clause in reading.main}
    allows = reading.allows and negated == {False}
    return negated, allows, set(_NUANCE.findall(core)), _SOURCE.findall(core)


def _turned_down(reading: Reading) -> set[str]:
    return {term.key for option in reading.rejected for term in option}


def _rearranged(a: Reading, b: Reading) -> bool:
    """Word order is free around a single value, but "A calls B" is not "B calls A"."""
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


def _denied(ours: Reading, theirs: Reading) -> set[str]:
    """The shared terms that it denies."""
    denied = {term.key for clause in ours.main if clause.negated for term in clause.terms}
    return denied & theirs.keys


def _triggers(reading: Reading) -> set[tuple[str, str]]:
    pairs = pairwise(reading.terms)
    return {(x.key, y.key) for x, y in pairs if x.attributes == ("order",)}
