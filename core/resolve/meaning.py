"""Turns the judge's chances into a verdict. What would merge or retire a fact must pass guards."""

from ..model import Fact
from ..semantic.judge import Judge
from .compare import Relation, Verdict, compare

SHORTLIST = 6  # the closest facts in meaning that a new one is judged against
CLOSE_ENOUGH = 0.3  # the cosine below which none is
TO_DISPUTE = 0.8
TO_SUGGEST_MERGING = 0.8


def weigh(older: Fact, newer: Fact, judge: Judge) -> Verdict:
    """Returns how two facts relate. It is slow, so never call it under the write lock."""
    by_rules = compare(older, newer)
    if by_rules.relation is Relation.SAME:
        return by_rules
    chances = judge.chances(older.text, newer.text)
    if chances.clash >= TO_DISPUTE:
        return Verdict(Relation.CLASH, by_rules.reason, by_rules.why)
    return Verdict(Relation.ALIKE if chances.same >= TO_SUGGEST_MERGING else Relation.UNRELATED)
