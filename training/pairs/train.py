"""Trains the pair scorer and writes its weights. With --folds it only cross-validates."""

import sys
from functools import cache
from typing import Any

import numpy
from dataset import Judged, Pair, claim, compatible, judge, labelled, report, strangers
from scipy.optimize import minimize
from scipy.special import expit

from memtui.core.resolve.compare import evidence_for
from memtui.core.resolve.evidence import WEIGHTS, Scorer, Signs, scorer_inputs

FOLDS = 5
MEMORY_WEIGHT = 0.5  # their pairs are many, and mostly easy
STRANGER_WEIGHT = 0.25
MUCH_IN_COMMON = 0.6
FREEDOM = 1.0  # the inverse of the penalty on large weights

# Which way a sign may push, by the end of its name. The data is too small to be trusted with that.
IN_COMMON = ("shared", "hinted", "coverage", "same words")
OTHER_SUBJECT = ("settings", "narrowed", "adds", "other setting", "other modifier", "other head")
OWN = ("apart", "own values", "own tools", "own verbs", "own nouns", "own subject")
DISAGREEMENT = (
    "rivalry",
    "plain rivals",
    "has a point",
    " share",
    " met",
    " focus",
    "denial value",
    "rejection value",
)
FOR_A_CLASH = (*IN_COMMON, *DISAGREEMENT, "excludes", "job named")
AGAINST_A_CLASH = (
    *OTHER_SUBJECT,
    *OWN,
    *("rival scopes", "rivals scope", "counts elsewhere", "both triggered", "unmet", "narrower"),
    "modifies",
)
FOR_A_REPEAT = (*IN_COMMON, "same value")
AGAINST_A_REPEAT = (*OTHER_SUBJECT, *DISAGREEMENT, *OWN)


@cache
def signs_of(pair: Pair) -> Signs | None:
    evidence = evidence_for(claim(pair.first), claim(pair.second))
    return evidence.signs if evidence else None


@cache
def unrelated() -> list[Pair]:
    """Returns the pairs from different projects, less those that may truly clash or repeat."""

    def is_safe(signs: Signs) -> bool:
        plain = any(signs[f"rival {kind}"] for kind in ("tool", "version", "choice"))
        return bool(signs["has a point"]) and not plain and signs["least coverage"] < MUCH_IN_COMMON

    return [pair for pair in strangers() if (signs := signs_of(pair)) and is_safe(signs)]


def train(pairs: list[Pair], memories: list[Pair]) -> Scorer:
    weighted = [*((pair, 1.0) for pair in pairs), *((pair, MEMORY_WEIGHT) for pair in memories)]
    weighted += [(pair, STRANGER_WEIGHT) for pair in unrelated()]
    rows = [
        (pair, scorer_inputs(signs), weight)
        for pair, weight in weighted
        if (signs := signs_of(pair))
    ]
    names = list(rows[0][1])

    table = numpy.array([[values[name] for name in names] for _, values, _ in rows])
    importance = numpy.array([weight for _, _, weight in rows])

    def fit(relations: set[str], up: tuple[str, ...], down: tuple[str, ...]) -> dict[str, float]:
        truth = numpy.array([pair.relation in relations for pair, _, _ in rows])

        def loss(weights: Any) -> tuple[float, Any]:
            odds = table @ weights
            error = importance @ (numpy.logaddexp(0, odds) - truth * odds)
            slope = (importance * (expit(odds) - truth)) @ table
            return error + weights @ weights / (2 * FREEDOM), slope + weights / FREEDOM

        bounds = [(0 if n.endswith(up) else None, 0 if n.endswith(down) else None) for n in names]
        found = minimize(loss, numpy.zeros(len(names)), jac=True, bounds=bounds).x.round(2)
        return {name: float(weight) for name, weight in zip(names, found, strict=True) if weight}

    return Scorer(
        clash=fit({"conflict", "supersede"}, FOR_A_CLASH, AGAINST_A_CLASH),
        same=fit({"same"}, FOR_A_REPEAT, AGAINST_A_REPEAT),
    )


def write(scorer: Scorer) -> None:
    lines = ["# Written by training/pairs/train.py."]
    for table, weights in vars(scorer).items():
        lines += ["", f"[{table}]", *(f'"{name}" = {weight}' for name, weight in weights.items())]
    WEIGHTS.write_text("\n".join(lines) + "\n", encoding="utf-8")


def cross_validate(pairs: list[Pair], memories: list[Pair]) -> None:
    """Each fold holds back every fifth pair, and whole memories."""
    sources = sorted({pair.source for pair in memories})
    judged: tuple[list[Judged], list[Judged]] = ([], [])
    for fold in range(FOLDS):
        held_back = sources[fold::FOLDS]
        scorer = train(
            [pair for n, pair in enumerate(pairs) if n % FOLDS != fold],
            [pair for pair in memories if pair.source not in held_back],
        )
        judged[0].extend(judge(pairs[fold::FOLDS], scorer))
        judged[1].extend(judge((pair for pair in memories if pair.source in held_back), scorer))
    report(*judged, misses="--misses" in sys.argv)


if __name__ == "__main__":
    if "--folds" in sys.argv:
        cross_validate([*labelled()], [*compatible()])
    else:
        write(train([*labelled()], [*compatible()]))
