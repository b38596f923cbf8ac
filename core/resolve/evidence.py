"""Measures two claims against each other, and weighs the result with the trained scorer.

The weights are stored under the signs' names. `training/pairs/train.py` makes them.
"""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from ..text.thesaurus import SETTINGS
from .clashes import KINDS, NAME_RANK, Denial, Rivalry, denials, own_values, rejections, rivalries
from .parse import ParsedClaim, hints
from .terms import Term, agree, weight

WEIGHTS = Path(__file__).with_name("scorer.toml")
BIAS = "bias"
MOST_OF = 0.7

Signs = dict[str, float]


@dataclass(frozen=True)
class Evidence:
    signs: Signs  # the same whichever side comes first
    rivalry: Rivalry | None
    denial: Denial | None
    rejection: Denial | None
    sides: tuple["Side", "Side"]


class Side:
    """One claim as seen from the other: which of its terms the other has too."""

    def __init__(self, ours: ParsedClaim, theirs: ParsedClaim, disputed: Iterable[Term]) -> None:
        self.ours, self.theirs, self.disputed = ours, theirs, set(disputed)
        self.main = [term for clause in ours.main for term in clause.terms]
        self.met = {term.key for term in ours.terms if self._is_met(term)}
        self.topic = [term for term in self.main if term not in self.disputed]
        # Words that its own values imply add nothing: "the database is Postgres".
        self.apart = [t for t in self.topic if t.key not in self.met and t.key not in ours.implied]
        self.shared = [term for term in ours.terms if term.key in self.met]

    def _is_met(self, term: Term) -> bool:
        theirs = self.theirs
        return (
            term.key in theirs.keys
            or term.key in theirs.hints
            or any(agree(term, other) for other in theirs.terms if term.attributes)
        )

    def coverage(self, terms: list[Term]) -> float:
        """Returns the share of these terms that the other side has, or a half if none counts."""
        shared = weight(term for term in terms if term in self.shared)
        apart = weight(term for term in terms if term in self.apart)
        return (shared + 0.1) / (shared + apart + 0.2)

    @cached_property
    def nearest_clause(self) -> list[Term]:
        """The clause that holds the disputed value, or has the most in common with the other."""
        ranked = (
            (weight([t for t in clause.terms if t in self.shared or t in self.disputed]), -n)
            for n, clause in enumerate(self.ours.main)
        )
        return list(self.ours.main[-max(ranked)[1]].terms)

    def neighbours(self) -> tuple[set[str], set[str]]:
        """Returns the shared words straight after, and straight before, a word of its own."""
        own = {t for t in self.ours.terms if t in self.apart or (t in self.disputed and t.scopes)}
        pairs = [
            (x, y)
            for clause in self.ours.main
            for x, y in pairwise(clause.terms)
            if y.start - x.end <= 1 and x.kind != "quantity" and x.scopes == y.scopes
        ]
        return (
            {y.key for x, y in pairs if x in own and x.weight == 1 and y.key in self.met},
            {x.key for x, y in pairs if y in own and y.weight == 1 and x.key in self.met},
        )

    def disputes_a_modifier(self) -> bool:
        """Whether its value only describes a word of its own, as in "SKU order"."""
        return any(
            x in self.disputed and y in self.apart and y.start - x.end <= 1 and x.kind != "quantity"
            for x, y in pairwise(self.nearest_clause)
        )

    def has_own_scope(self) -> bool:
        return any(t.scopes and t.weight == 1 and t in self.apart for t in self.nearest_clause)

    def slot(self) -> str:
        """Returns the key of the term before the first thing that only this side says."""
        for before, term in pairwise(self.nearest_clause):
            if term in self.disputed or (term in self.apart and term.weight == 1):
                return before.key
        return ""

    def ends_otherwise(self) -> bool:
        """Whether it only says something else, in a word or two, of the other's subject."""
        near = self.nearest_clause
        own = [term for term in near if term in self.apart and term.weight == 1]
        is_negative = any(clause.negated for clause in self.ours.main)
        is_plain = all(not term.scopes and term.kind != "quantity" for term in own)
        return 0 < len(own) <= 3 and is_plain and not is_negative

    def settings(self) -> set[int]:
        """Returns the ways in which it is narrowed and the other isn't, as to staging."""
        narrowing = (t for t in self.main if t.key in SETTINGS and t.key not in self.theirs.keys)
        return {SETTINGS[term.key] for term in narrowing if term.key not in self.theirs.hints}

    def measures(self) -> Signs:
        """Returns the signs that each side has for itself."""
        near = self.nearest_clause
        scope = [term for term in near if term.scopes]
        hinted = [term for term in self.shared if term.key not in self.theirs.keys]
        values = own_values(self.ours, self.theirs)
        own = [term for term in near if term in self.apart]
        return {
            "named scope apart": any(term.scopes and not term.is_wording for term in own),
            "own verbs": sum(term.is_verb for term in own),
            "own nouns": weight([term for term in own if not term.is_verb]),
            "subject shared": any(t.in_subject and t.key in self.met for t in near),
            "own subject": weight([term for term in own if term.in_subject]),
            "value leads": any(t.in_subject and not t.is_wording for t in near if t in self.shared),
            "shared": weight(self.shared),
            "hinted": weight(hinted),
            "apart": weight(self.apart),
            "coverage": self.coverage(self.main),
            "near coverage": self.coverage(near),
            "near apart": weight(own),
            "scope shared": weight([term for term in scope if term in self.shared]),
            "scope apart": weight([t for t in scope if t in self.apart or t in self.disputed]),
            "rest apart": weight([t for t in near if t in self.apart and not t.scopes]),
            "lead shared": next((t.key in self.met for t in near if t not in self.disputed), True),
            "own values": sum(value in self.main and not value.is_wording for value in values),
            "own tools": sum(t.kind == "tool" and t in self.apart for t in self.main),
            "settings": len(self.settings()),
            "narrowed": len(self.neighbours()[0]),
            "has scope": bool(scope),
            "clauses": len(self.ours.main),
            "negative": all(clause.negated for clause in self.ours.main),
            "has negative": any(c.negated for c in self.ours.clauses) or bool(self.ours.rejected),
            "changes": self.ours.announces_change,
            "adds": self.ours.adds,
            "excludes": self.ours.excludes,
            "needs": self.ours.needs,
            "allows": self.ours.allows,
        }


def gather_evidence(a: ParsedClaim, b: ParsedClaim) -> Evidence:
    """Finds the plainest disagreement of each sort, and measures all the signs."""
    rivals = rivalries(a, b)
    rivalry = rivals[0] if rivals else None
    first = Side(a, b, [rivalry.first] if rivalry else [])
    second = Side(b, a, [rivalry.second] if rivalry else [])
    denial = _plainest([*denials(a, b), *denials(b, a)])
    rejection = _plainest([*rejections(a, b), *rejections(b, a)])
    signs = _rivalry_signs(rivals, first, second) | _contrasts(first, second)
    signs |= _denial_signs("denial", denial) | _denial_signs("rejection", rejection)
    signs["weak rivals"] = bool(rivalry and rivalry.rank >= NAME_RANK)
    signs["has a point"] = bool(
        rivalry
        or rejection
        or (denial and (denial.focus_met or denial.share > MOST_OF))
        or (first.apart and second.apart and (a.announces_change or b.announces_change))
        or (first.ends_otherwise() and second.ends_otherwise() and signs["same words"] >= 1)
    )
    theirs = second.measures()
    for name, ours in first.measures().items():
        signs[f"least {name}"], signs[f"most {name}"] = sorted((ours, theirs[name]))
    signs["doubtful apart"] = signs["weak rivals"] * (signs["least apart"] + signs["most apart"])
    signs["change apart"] = signs["most changes"] * signs["least apart"]
    return Evidence(signs, rivalry, denial, rejection, (first, second))


def _plainest(found: list[Denial]) -> Denial | None:
    return max(found, key=lambda denial: (denial.share, denial.focus_met), default=None)


def _denial_signs(name: str, denial: Denial | None) -> Signs:
    if denial is None:
        none = dict.fromkeys((f"{name} {sign}" for sign in ("share", "met", "focus", "value")), 0.0)
        return none | {f"{name} narrower": 0, f"{name} unmet": 0}
    unmet = [term for term in denial.denied if term not in denial.met]
    return {
        f"{name} share": denial.share,
        f"{name} met": weight(denial.met),
        f"{name} unmet": weight(unmet),
        f"{name} narrower": any(term.key in SETTINGS or not term.is_wording for term in unmet),
        f"{name} focus": denial.focus_met,
        f"{name} value": any(not term.is_wording for term in denial.met),
    }


def _rivalry_signs(rivals: list[Rivalry], first: Side, second: Side) -> Signs:
    best = rivals[0] if rivals else None
    plain = [r for r in rivals if r.rank <= NAME_RANK]
    sides = (first, second)
    signs: Signs = {f"rival {kind}": bool(best and best.kind == kind) for kind in KINDS}
    return signs | {
        "rivalry": len(KINDS) - best.rank if best else 0,
        "plain rivals": any(not (r.first.scopes or r.second.scopes) for r in plain),
        "rival scopes": any(r.first.scopes and r.second.scopes for r in plain),
        "rivals scope": best.first.scopes + best.second.scopes if best else 0,
        "rivals' job named": best is not None and any(_names_the_job(best, s) for s in sides),
        "counts elsewhere": best is not None and _counts_elsewhere(best, first, second),
        "rival modifies": any(side.disputes_a_modifier() for side in sides),
        "rival attributes": len({r.attribute for r in plain}),
        "rivals aside": any(term not in side.main for side in sides for term in side.disputed),
    }


def _counts_elsewhere(rivalry: Rivalry, first: Side, second: Side) -> bool:
    """Whether a number counts something that the other side never mentions."""
    counted = ((rivalry.first.counts, first), (rivalry.second.counts, second))
    return any(noun and noun not in side.met for noun, side in counted)


def _names_the_job(rivalry: Rivalry, side: Side) -> bool:
    """Whether a side says what the other's value is for, as "flags" does for Unleash."""
    theirs = rivalry.second if rivalry.first in side.disputed else rivalry.first
    return theirs.kind in ("tool", "choice") and not hints(theirs).isdisjoint(side.ours.keys)


def _contrasts(first: Side, second: Side) -> Signs:
    after_ours, before_ours = first.neighbours()
    after_theirs, before_theirs = second.neighbours()
    agreed = [t for t in first.ours.values if any(agree(t, other) for other in second.ours.values)]
    units = {term.counts for term in first.disputed}  # the "spaces" of "2 spaces" is no agreement
    return {
        "other setting": bool(first.settings() & second.settings()),
        "other modifier": bool(after_ours & after_theirs),  # access tokens, refresh tokens
        "other head": bool(before_ours & before_theirs),  # token length, token lifetime
        "same value": any(not (t.scopes or t.is_wording or t.key in units) for t in agreed),
        "both triggered": all(any(t.is_order for t in s.shared) for s in (first, second)),
        "same slot": first.slot() == second.slot() != "",
        "same words": weight([t for t in first.ours.terms if t.key in second.ours.keys]),
    }


def scorer_inputs(signs: Signs) -> Signs:
    """Returns the signs' square roots: the first word in common tells more than the fifth."""
    return {BIAS: 1.0} | {name: math.sqrt(value) for name, value in signs.items()}


@dataclass(frozen=True)
class Scorer:
    """Two logistic regressions over the signs."""

    clash: dict[str, float]
    same: dict[str, float]

    def chances(self, signs: Signs) -> tuple[float, float]:
        """Returns how likely two claims are to clash, and to say the same."""
        values = scorer_inputs(signs)
        return _chance(self.clash, values), _chance(self.same, values)


def _chance(weights: dict[str, float], values: Signs) -> float:
    return 1 / (1 + math.exp(-sum(weight * values[name] for name, weight in weights.items())))


@cache
def trained_scorer() -> Scorer:
    return Scorer(**tomllib.loads(WEIGHTS.read_text(encoding="utf-8")))
