"""Tells whether two claims repeat each other, clash, or can both hold, and explains a clash."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from ..distill.clause_parts import without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.patterns import pattern
from ..text.stems import canonical
from ..text.thesaurus import HOLLOW
from .alike import have_same_stance, says_no_more, seems_a_repeat
from .clashes import NAME_RANK, Denial, Rivalry
from .evidence import Evidence, Scorer, Side, gather_evidence, trained_scorer
from .parse import ParsedClaim, hints, parse_claim, parse_text
from .sameness import differs_in_substance, says_the_same
from .terms import Term

# The chance that the scorer must give. What retires a fact needs more than a dispute.
TO_DISPUTE = 0.4
TO_REPLACE = 0.45
TO_PROPOSE_MERGING = 0.6
NEVER = math.inf

# For the words that explain a clash.
REASON_WIDTH = 24
VALUE_WIDTH = 40
MOST_WORDS = 3
_NAMED_BY_CATEGORY = ("tool", "choice", "language", "version", "location", "stranger")
_JOINT = pattern(r"""
    (?<!\be\.g)(?<!\bi\.e)(?<=[.!?]) |[;。，、]|(?:,? (?:and|but|so|plus|while|whereas
    |then|except|&|\+|und|aber|y|pero|et|mais|и|но)|,| [-–—]{1,2})[ ]
    (?!(?:not|never) \S+$)| \((?!not\b)""")
_INTRODUCES = pattern(r"(?:when|whenever|before|after|if|unless|for|in|on)\b")
_REASON_ENDS = pattern(r"(?<=[.!?;]) ")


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
    """Returns how two claims relate, whatever their scope, age and order."""
    if says_the_same(a, b):
        return Verdict(Relation.SAME)
    if (evidence := evidence_for(a, b)) is None:
        return Verdict(Relation.UNRELATED)
    clash, same = (scorer or trained_scorer()).chances(evidence.signs)
    is_reworded = any(side.apart for side in evidence.sides)
    agrees = (same >= TO_PROPOSE_MERGING or not is_reworded) and seems_a_repeat(evidence)
    if not agrees and clash >= max(same, _chance_needed(evidence)):
        return Verdict(Relation.CLASH, *_explain(evidence))
    agrees = agrees or (same >= TO_PROPOSE_MERGING and have_same_stance(evidence))
    is_alike = agrees and not differs_in_substance(a, b)
    return Verdict(Relation.ALIKE if is_alike else Relation.UNRELATED)


def restates(a: Claim, b: Claim) -> bool:
    """Whether two claims say the same, perhaps in other words, with nothing added."""
    if says_the_same(a, b):
        return True
    evidence = None if differs_in_substance(a, b) else evidence_for(a, b)
    return bool(evidence and seems_a_repeat(evidence) and says_no_more(evidence))


def evidence_for(a: Claim, b: Claim) -> Evidence | None:
    """Measures two claims against each other, or returns None if they share nothing."""
    ordered = sorted((a, b), key=lambda claim: claim.text)
    first, second = (parse_claim(claim) for claim in ordered)
    if first.main and second.main and not first.links.isdisjoint(second.links):
        return gather_evidence(first, second)
    return None


def _chance_needed(evidence: Evidence) -> float:
    """Returns the chance of a clash that the scorer must give for it to count."""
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


def _explain(evidence: Evidence) -> tuple[str, str]:
    """Returns a label for what the claims disagree on, and a sentence that says how."""
    rivalry, denial, rejection = evidence.rivalry, evidence.denial, evidence.rejection
    is_plain = rivalry and rivalry.rank < NAME_RANK
    if denial and denial.focus_met and not (is_plain and denial.share < 1):
        return _denied(denial)
    if rejection and not is_plain:
        return _denied(rejection, "One keeps {}, and the other turns that down or replaces it.")
    if rivalry:
        return _rivals(rivalry, evidence.sides[0])
    if denial:
        return _denied(denial)
    first, second = (_phrase(side.apart) for side in evidence.sides)
    return _differing(_topic(evidence.sides[0].shared), first, second)


def _denied(
    denial: Denial, sentence: str = "Both are about {}: one says yes, the other no."
) -> tuple[str, str]:
    return _label(_topic(denial.met)), sentence.format(f"“{_phrase(denial.met)}”")


def _rivals(rivalry: Rivalry, side: Side) -> tuple[str, str]:
    category = rivalry.attribute if rivalry.kind in _NAMED_BY_CATEGORY else ""
    implied = hints(rivalry.first) | hints(rivalry.second) if category != "location" else set()
    shared = [t for t in side.shared if t not in side.disputed and t.key in side.theirs.keys]
    if category:  # "orders database", and not "orders db database"
        shared = [t for t in shared if t.key not in implied and t.key not in category.split()]
    topic = _topic(shared, category) or [rivalry.attribute]
    if any(term.key in ("spaces", "tabs") for term in shared):
        topic = ["indentation"]
    return _differing(topic, _phrase([rivalry.first]), _phrase([rivalry.second]))


def _differing(topic: list[str], first: str, second: str) -> tuple[str, str]:
    about = f"the {' '.join(topic)}" if any(topic) else "one thing"
    how = f"one says “{first}”, the other “{second}”" if first and second else "they seem to differ"
    return _label(topic), f"Both are about {about}: {how}."


def _topic(terms: Iterable[Term], category: str = "") -> list[str]:
    among = [term for term in terms if not term.is_order]
    telling = [term for term in among if term.key not in HOLLOW] or ([] if category else among)
    words = [canonical(term.said.lower().strip('`"')) for term in telling]
    return [*list(dict.fromkeys(words))[:MOST_WORDS], *filter(None, [category])]


def _phrase(terms: Iterable[Term]) -> str:
    said = " ".join(dict.fromkeys(term.said.strip('`"') for term in terms))
    return said if len(said) <= VALUE_WIDTH else f"{said[: VALUE_WIDTH - 1]}…"


def _label(topic: list[str]) -> str:
    """Joins as many of the leading words as fit, and always the last."""
    kept = list(topic)
    while len(kept) > 1 and len(" ".join(kept)) > REASON_WIDTH:
        del kept[-2]
    return " ".join(kept)[:REASON_WIDTH] or "wording"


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
