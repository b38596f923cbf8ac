"""Trains the pair scorer and writes its trees. With --folds it only cross-validates."""

import json
import sys
from functools import cache
from typing import Any

from dataset import Judged, Pair, claim, compatible, judge, labelled, report, strangers
from sklearn.ensemble import HistGradientBoostingClassifier

from memtui.core.resolve.compare import evidence_for
from memtui.core.resolve.evidence import Signs
from memtui.core.resolve.scorer import WEIGHTS, Scorer, Tree

FOLDS = 5
MEMORY_WEIGHT = 0.5  # their pairs are many, and mostly easy
STRANGER_WEIGHT = 0.05
MUCH_IN_COMMON = 0.6

# Which way a sign may push, by the end of its name. The data is too small to be trusted with that.
IN_COMMON = ("shared", "hinted", "coverage", "same words")
OTHER_SUBJECT = ("settings", "narrowed", "adds", "other setting", "other modifier", "other head")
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
    *("scope apart", "own tools", "rival scopes", "rivals scope", "counts elsewhere"),
    *("both triggered", "unmet", "narrower"),
)
FOR_A_REPEAT = (*IN_COMMON, "same value")
AGAINST_A_REPEAT = (*OTHER_SUBJECT, *DISAGREEMENT, "apart", "own values", "own tools")


@cache
def signs_of(pair: Pair) -> Signs | None:
    evidence = evidence_for(claim(pair.first), claim(pair.second))
    return evidence.signs if evidence else None


@cache
def unrelated() -> list[Pair]:
    """Strangers are unlabelled, so those that may truly clash or repeat each other are left out."""

    def is_safe(signs: Signs) -> bool:
        plain = any(signs[f"rival {kind}"] for kind in ("tool", "version", "choice"))
        return bool(signs["has a point"]) and not plain and signs["least coverage"] < MUCH_IN_COMMON

    return [pair for pair in strangers() if (signs := signs_of(pair)) and is_safe(signs)]


def train(pairs: list[Pair], memories: list[Pair]) -> Scorer:
    weighted = [*((pair, 1.0) for pair in pairs), *((pair, MEMORY_WEIGHT) for pair in memories)]
    weighted += [(pair, STRANGER_WEIGHT) for pair in unrelated()]
    rows = [(pair, signs, weight) for pair, weight in weighted if (signs := signs_of(pair))]
    names = list(rows[0][1])

    def trees(relations: set[str], count: int, up: tuple[str, ...], down: tuple[str, ...]) -> Any:
        model = HistGradientBoostingClassifier(
            max_iter=count,
            learning_rate=12 / count,
            max_depth=4,
            min_samples_leaf=8,
            l2_regularization=2,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
            monotonic_cst=[name.endswith(up) - name.endswith(down) for name in names],
        ).fit(
            [[float(signs[name]) for name in names] for _, signs, _ in rows],
            [pair.relation in relations for pair, _, _ in rows],
            sample_weight=[weight for _, _, weight in rows],
        )
        baseline = round(model._baseline_prediction.item(), 3)
        return [baseline, *(_tree(predictor.nodes, 0) for (predictor,) in model._predictors)]

    return Scorer(
        names,
        clash=trees({"conflict", "supersede"}, 200, FOR_A_CLASH, AGAINST_A_CLASH),
        same=trees({"same"}, 80, FOR_A_REPEAT, AGAINST_A_REPEAT),
    )


def _tree(nodes: Any, at: int) -> Tree:
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    split = [int(node["feature_idx"]), round(float(node["num_threshold"]), 3)]
    return [*split, _tree(nodes, node["left"]), _tree(nodes, node["right"])]


def write(scorer: Scorer) -> None:
    lines = ["# Written by training/pairs/train.py."]
    for name, items in vars(scorer).items():
        rows = (f"{json.dumps(item, separators=(',', ':'))}," for item in items)
        lines += [f"{name} = [", *rows, "]"]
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
