"""Turns the judge's chances into a verdict. What would merge or retire a fact must pass guards."""

from ..model import Authority, Fact
from ..semantic.judge import Judge
from .compare import Relation, Verdict, compare, describe
from .guards import may_merge, tells_of_a_change
from .sameness import unsaid_paths

SHORTLIST = 6  # the closest facts in meaning that a new one is judged against
CLOSE_ENOUGH = 0.1  # the cosine below which none is

# The chances that the judge must give. They are set on pairs that it wasn't trained on.
TO_CONFIRM = 0.3  # a clash that the rules see too
TO_DISPUTE = 0.7
# Neither side is the person's. Such facts come by the hundred, and nearly all are compatible.
TO_DISPUTE_IN_BULK = 0.9
TO_REPLACE = 0.7
TO_SUGGEST_MERGING = 0.6
TO_MERGE = 0.9


def weigh(older: Fact, newer: Fact, judge: Judge) -> Verdict:
    """Returns how two facts relate. It is slow, so never call it under the write lock."""
    by_rules = compare(older, newer)
    if by_rules.relation is Relation.SAME:
        return by_rules
    if unsaid_paths(older) != unsaid_paths(newer):  # a rule for some paths is an exception
        return Verdict(Relation.UNRELATED)
    chances = judge.chances(older.text, newer.text)
    if chances.clash >= _needed_to_dispute(older, newer, by_rules):
        replaces = chances.change >= TO_REPLACE and tells_of_a_change(newer.text)
        return Verdict(Relation.CLASH, *describe(older, newer), replaces=replaces)
    if by_rules.relation is Relation.CLASH or chances.same < TO_SUGGEST_MERGING:
        return Verdict(Relation.UNRELATED)
    is_sure = chances.same >= TO_MERGE and may_merge(older.text, newer.text)
    return Verdict(Relation.SAME if is_sure else Relation.ALIKE)


def _needed_to_dispute(older: Fact, newer: Fact, by_rules: Verdict) -> float:
    if by_rules.relation is Relation.CLASH:
        return TO_CONFIRM
    is_the_persons = max(older.authority, newer.authority) >= Authority.PERSON
    return TO_DISPUTE if is_the_persons else TO_DISPUTE_IN_BULK
