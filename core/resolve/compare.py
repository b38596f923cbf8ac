"""Says whether two claims repeat each other, clash, or can both hold."""

import math
from dataclasses import dataclass
from enum import Enum

from ..model import Claim
from .evidence import Evidence, gather
from .explain import explain
from .reading import read
from .repeats import may_be_merged, point_the_same_way, says_no_more
from .scorer import Scorer, shipped

# The chance that the scorer must give. What retires or merges a fact needs more than what asks.
TO_DISPUTE = 0.45
TO_REPLACE = 0.5
TO_MERGE = 0.6
TO_PROPOSE_MERGING = 0.3
NEVER = math.inf


class Relation(Enum):
    SAME = "same"
    ALIKE = "alike"  # perhaps the same: only the person may merge them
    CLASH = "clash"
    UNRELATED = "unrelated"


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    reason: str = ""  # for a clash: what the claims disagree on
    why: str = ""  # for a clash: one sentence that explains it


def compare(a: Claim, b: Claim, scorer: Scorer | None = None) -> Verdict:
    """How two claims stand to each other, whatever their scope, age and order."""
    if _plain(a.text) == _plain(b.text):
        return Verdict(Relation.SAME)
    if (evidence := evidence_for(a, b)) is None:
        return Verdict(Relation.UNRELATED)
    clash, same = (scorer or shipped()).chances(evidence.signs)
    if may_be_merged(evidence):
        if same >= TO_MERGE or not any(side.apart for side in evidence.sides):
            return Verdict(Relation.SAME)
    elif clash >= max(same, _chance_needed(evidence)):
        return Verdict(Relation.CLASH, *explain(evidence))
    is_alike = same >= TO_PROPOSE_MERGING and point_the_same_way(evidence)
    return Verdict(Relation.ALIKE if is_alike else Relation.UNRELATED)


def restates(a: Claim, b: Claim) -> bool:
    """The same, with nothing added. A mere repeat may have a one-off request around it."""
    if _plain(a.text) == _plain(b.text):
        return True
    evidence = evidence_for(a, b)
    return bool(evidence and may_be_merged(evidence) and says_no_more(evidence))


def evidence_for(a: Claim, b: Claim) -> Evidence | None:
    """None for claims with nothing in common."""
    ordered = sorted((a, b), key=lambda claim: claim.text)
    first, second = (read(claim.text, claim.negated, claim.alternatives) for claim in ordered)
    if first.main and second.main and not first.links.isdisjoint(second.links):
        return gather(first, second)
    return None


def _chance_needed(evidence: Evidence) -> float:
    signs, rivalry = evidence.signs, evidence.rivalry
    if not signs["has a point"]:  # we couldn't tell the person what they disagree on
        return NEVER
    only_rivals = rivalry and not (evidence.denial or evidence.rejection or signs["same words"])
    if signs["rivals aside"] and rivalry and rivalry.first.kind == "quantity":
        return NEVER  # a number in passing sets nothing
    if signs["most changes"]:
        # "We switched to Postgres for analytics" says nothing of MySQL, least of all for billing.
        narrow = [side for side in evidence.sides if side.has_own_scope()]
        is_partial = only_rivals and any(side.ours.announces_change for side in narrow)
        is_elsewhere = len(narrow) == 2 and not signs["most scope shared"]
        return NEVER if is_partial or is_elsewhere else TO_REPLACE
    if signs["same value"] and not (rivalry or evidence.denial or evidence.rejection):
        return NEVER  # one value, said in two ways
    if signs["both triggered"] and signs["rival command"]:  # much can be run before a commit
        return NEVER
    # "We use Python" leaves room for TypeScript.
    is_one_of_several = only_rivals and signs["rival language"] and not signs["most excludes"]
    return NEVER if is_one_of_several else TO_DISPUTE


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(" .!?,;:…。！？").lstrip("¡¿")
