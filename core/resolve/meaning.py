"""Turns the judge's chances into a verdict. What would merge or retire a fact must pass guards."""

import math

from ..model import Authority, Fact
from ..semantic.judge import Judge
from ..text.leads import plainly
from .compare import Relation, Verdict, compare, describe, may_clash
from .guards import are_plain, are_set_apart, may_merge, tells_of_a_change

SHORTLIST = 6  # the closest facts in meaning that a new one is judged against
CLOSE_ENOUGH = 0.45  # as a cosine, in a memory of some thirty facts or more
CLOSER_BY = 0.13  # for each e-fold of facts, until then

# The chances that the judge must give. They are set on pairs that it wasn't trained on.
TO_CONFIRM = 0.1  # a clash that the rules see too
TO_DISPUTE = 0.8
# Facts that aren't the person's come by the hundred, and nearly all are compatible. And across
# scopes a clash asks nothing: the project's fact silently overrides the global one.
TO_BE_SURE = 0.95
TO_REPLACE = 0.85
TO_SUGGEST_MERGING = 0.6
TO_MERGE = 0.85
LONG = 12  # words. Between two such facts it raises more false alarms, so it must be sure


def least_cosine(facts: int) -> float:
    """Returns how close a rival must be. The more facts, the more seem to clash by chance."""
    return min(CLOSER_BY * math.log(facts), CLOSE_ENOUGH)


def weigh(older: Fact, newer: Fact, judge: Judge) -> Verdict:
    """Returns how two facts relate. It is slow, so never call it under the write lock."""
    by_rules = compare(older, newer)
    if by_rules.relation is Relation.SAME:
        return by_rules
    if by_rules.relation is not Relation.CLASH and are_set_apart(older, newer):
        return Verdict(Relation.UNRELATED)
    chances = judge.chances(*(plainly(fact.text) or fact.text for fact in (older, newer)))
    if chances.clash >= _needed_to_dispute(older, newer, by_rules):
        replaces = chances.change >= TO_REPLACE and tells_of_a_change(newer.text)
        return Verdict(Relation.CLASH, *describe(older, newer), replaces=replaces)
    if by_rules.relation is Relation.CLASH or chances.same < TO_SUGGEST_MERGING:
        return Verdict(Relation.UNRELATED)
    is_sure = chances.same >= TO_MERGE and may_merge(older.text, newer.text)
    is_sure = is_sure and not may_clash(older, newer)
    return Verdict(Relation.SAME if is_sure else Relation.ALIKE)


def _needed_to_dispute(older: Fact, newer: Fact, by_rules: Verdict) -> float:
    if by_rules.relation is Relation.CLASH:
        # The judge has blind spots, and must never close the plainest of conflicts.
        is_plain = not by_rules.loose and are_plain(older, newer)
        return 0 if is_plain else TO_CONFIRM
    is_the_persons = max(older.authority, newer.authority) >= Authority.PERSON
    is_short = min(len(fact.text.split()) for fact in (older, newer)) < LONG
    return TO_DISPUTE if is_the_persons and is_short and older.scope is newer.scope else TO_BE_SURE
