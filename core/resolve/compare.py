"""Tells whether two claims repeat each other, clash, or can both hold, and explains a clash.

The trained scorer only gives chances. Fixed checks must pass too, whatever it thinks.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from itertools import combinations, pairwise

from ..distill.clause_parts import take_apart, tidy, without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.patterns import pattern
from ..text.stems import canonical
from ..text.thesaurus import HOLLOW, concepts_in
from .clashes import NAME_RANK, Denial, Rivalry
from .evidence import Evidence, Scorer, Side, gather_evidence, trained_scorer
from .parse import ParsedClaim, hints, parse_claim, parse_text, rephrased
from .sameness import differs_in_substance, says_the_same
from .terms import Term, weight

# The chance that the scorer must give. What retires a fact needs more than a dispute.
TO_DISPUTE = 0.4
TO_REPLACE = 0.45
TO_PROPOSE_MERGING = 0.6
NEVER = math.inf

MOST_SPARED = 2.8  # two words, and two general ones
# Small words that are no topic, yet change what is meant.
_NUANCE = pattern(r"""
    \b(?:(?:over|above|(?<!no )more than)(?= \d)|used to|previously|formerly|originally
    |without|with no|unless|except|too(?= \w)|either|or|some|other\b(?<!the other)
    |(?:is|are|turn\w*|to|\w+ed) off(?! limits|-limits)|scale (?:up|down)|rounde?d? (?:up|down)|if
    |only(?= (?:in|on|for|when|if|after)))\b""")
_ALWAYS_SPARE = concepts_in("code write add folder direct environment")
_SOURCE = pattern(r"\bfrom (?:the )?(\S+) (?:to|into)\b")

# For the words that explain a clash.
REASON_WIDTH = 24
VALUE_WIDTH = 40
MOST_WORDS = 3
YES_AND_NO = "Both are about {}: one says yes, the other no."
_NAMED_BY_CATEGORY = ("tool", "choice", "language", "version", "location", "stranger")

# Where one statement of a fact ends and the next begins.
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
    replaces: bool = False  # for a clash: the judge read the newer as announcing the change


def compare(a: Claim, b: Claim, scorer: Scorer | None = None) -> Verdict:
    """Returns how two claims relate, whatever their scope, age and order."""
    if says_the_same(a, b):
        return Verdict(Relation.SAME)
    if (evidence := evidence_for(a, b)) is None:
        return Verdict(Relation.UNRELATED)
    clash, same = (scorer or trained_scorer()).chances(evidence.signs)
    is_reworded = any(side.apart for side in evidence.sides)
    agrees = (same >= TO_PROPOSE_MERGING or not is_reworded) and _seems_a_repeat(evidence)
    if not agrees and clash >= max(same, _chance_needed(evidence)):
        return Verdict(Relation.CLASH, *_explain(evidence))
    agrees = agrees or (same >= TO_PROPOSE_MERGING and _have_same_stance(evidence))
    is_alike = agrees and not differs_in_substance(a, b)
    return Verdict(Relation.ALIKE if is_alike else Relation.UNRELATED)


def restates(a: Claim, b: Claim) -> bool:
    """Whether two claims say the same, perhaps in other words, with nothing added."""
    if says_the_same(a, b):
        return True
    evidence = None if differs_in_substance(a, b) else evidence_for(a, b)
    return bool(evidence and _seems_a_repeat(evidence) and _says_no_more(evidence))


def describe(a: Claim, b: Claim) -> tuple[str, str]:
    """Returns a label and a sentence for two claims that are known to clash, however found."""
    if (verdict := compare(a, b)).relation is Relation.CLASH:
        return verdict.reason, verdict.why
    theirs = parse_claim(b).keys
    topic = _topic(term for term in parse_claim(a).terms if term.key in theirs)
    about = f"Both are about “{' '.join(topic)}”, and they" if topic else "They"
    return _label(topic), f"{about} can't both hold."


def old_says_more(new: Claim, old: Claim) -> bool:
    """Whether the old fact also says something on which the new one is silent."""
    change = parse_claim(new)
    parts = [part for part in _parts(old.text) if _meaningful(parse_text(part))]
    if len(parts) > 1 and not all(_is_covered(part, new, change) for part in parts):
        return True
    # "MySQL with Redis" has two parts too.
    tools = [t for t in parse_text(old.text).asserted if t.kind == "tool" and not t.scopes]
    left = [tool for tool in tools if not _is_addressed(tool, change)]
    return 0 < len(left) < len(tools)


def evidence_for(a: Claim, b: Claim) -> Evidence | None:
    """Measures two claims against each other, or returns None if they share nothing."""
    first, second = map(parse_claim, sorted((a, b), key=lambda claim: claim.text))
    if first.main and second.main and not first.links.isdisjoint(second.links):
        return gather_evidence(first, second)
    return None


def _have_same_stance(evidence: Evidence) -> bool:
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


def _seems_a_repeat(evidence: Evidence) -> bool:
    """Whether they have the same stance, and neither adds a value, a purpose or a statement."""
    first, second = evidence.sides
    a, b = first.ours, second.ours
    return (
        _can_spare(first, second)
        and not any(_adds_a_value(side) or side.settings() for side in evidence.sides)
        and (not (a.rejected and b.rejected) or a.rejected_keys == b.rejected_keys)
        and _have_same_stance(evidence)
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


def _says_no_more(evidence: Evidence) -> bool:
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
    if _denied_keys(a, b) != _denied_keys(b, a) or _triggers(a) != _triggers(b):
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


def _denied_keys(ours: ParsedClaim, theirs: ParsedClaim) -> set[str]:
    """Returns the shared terms that it denies."""
    denied = {term.key for clause in ours.main if clause.negated for term in clause.terms}
    return denied & theirs.keys


def _triggers(parsed: ParsedClaim) -> set[tuple[str, str]]:
    pairs = pairwise(parsed.terms)
    return {(x.key, y.key) for x, y in pairs if x.is_order}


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


def _denied(denial: Denial, sentence: str = YES_AND_NO) -> tuple[str, str]:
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
