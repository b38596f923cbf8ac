"""Says whether two claims repeat each other, clash, or can both hold."""

import math
from dataclasses import dataclass
from enum import Enum

from ..model import Claim
from .evidence import Evidence, gather
from .explain import explain
from .parse import read
from .repeats import point_the_same_way, says_no_more, seems_a_repeat
from .sameness import differs_in_substance, says_the_same
from .scorer import Scorer, shipped

# The chance that the scorer must give. What retires a fact needs more than a dispute.
TO_DISPUTE = 0.4
TO_REPLACE = 0.45
TO_PROPOSE_MERGING = 0.6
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
    if says_the_same(a, b):
        return Verdict(Relation.SAME)
    if (evidence := evidence_for(a, b)) is None:
        return Verdict(Relation.UNRELATED)
    clash, same = (scorer or shipped()).chances(evidence.signs)
    is_reworded = any(side.apart for side in evidence.sides)
    agrees = (same >= TO_PROPOSE_MERGING or not is_reworded) and seems_a_repeat(evidence)
    if not agrees and clash >= max(same, _chance_needed(evidence)):
        return Verdict(Relation.CLASH, *explain(evidence))
    agrees = agrees or (same >= TO_PROPOSE_MERGING and point_the_same_way(evidence))
    is_alike = agrees and not differs_in_substance(a, b)
    return Verdict(Relation.ALIKE if is_alike else Relation.UNRELATED)


def restates(a: Claim, b: Claim) -> bool:
    """The same, perhaps in other words, with nothing added."""
    if says_the_same(a, b):
        return True
    evidence = None if differs_in_substance(a, b) else evidence_for(a, b)
    return bool(evidence and seems_a_repeat(evidence) and says_no_more(evidence))


def evidence_for(a: Claim, b: Claim) -> Evidence | None:
    """None for claims with nothing in common."""
    ordered = sorted((a, b), key=lambda claim: claim.text)
    first, second = (read(claim.text, claim.negated, claim.alternatives) for claim in ordered)
    if first.main and second.main and not first.links.isdisjoint(second.links):
        return gather(first, second)
    return None


def _chance_needed(evidence: Evidence) -> float:
    signs, rivalry = evidence.signs, evidence.rivalry
    is_denied = evidence.denial or evidence.rejection
    if not signs["has a point"]:  # we couldn't say what they disagree on
        return NEVER
    if rivalry and signs["other setting"]:  # one value for staging, another for production
        return NEVER
    only_rivals = rivalry and not (is_denied or signs["same words"])
    if only_rivals and rivalry and rivalry.kind.startswith("unlike"):  # nothing ties them
        return NEVER
    if signs["most adds"] and not is_denied:  # "the docs are now also in Korean"
        return NEVER
    if signs["most changes"]:
        # "We switched to Postgres for analytics" says nothing of MySQL, least of all for billing.
        narrow = [side for side in evidence.sides if side.has_own_scope()]
        is_partial = only_rivals and any(side.ours.announces_change for side in narrow)
        is_elsewhere = len(narrow) == 2 and not signs["most scope shared"]
        return NEVER if is_partial or is_elsewhere else TO_REPLACE
    if signs["same value"] and not (rivalry or is_denied):  # one value, said in two ways
        return NEVER
    if signs["both triggered"] and signs["rival command"]:  # much can be run before a commit
        return NEVER
    # "We use Python" leaves room for TypeScript, and "use tabs" for spaces in YAML.
    is_one_of_several = signs["rival language"] or signs["most named scope apart"]
    if only_rivals and is_one_of_several and not signs["most excludes"]:
        return NEVER
    return TO_DISPUTE
