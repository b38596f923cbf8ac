"""Fits the scorer of agents' replies to `labels/replies.tsv`, and measures it. See README.md."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import histories
import messages
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memtui.core.distill.lessons import FORCE_FROM, PROPOSED_FROM
from memtui.core.distill.replies import features_of, may_stand_alone, reply_sentences
from memtui.core.distill.scorer import BIAS, UNIT, WEIGHTS, damping

STRENGTH = 20
SIGNS_COUNT = 1.5  # a sign holds across projects better than a word does
WRITTEN_COUNTS = 0.25  # any more costs precision on real replies
FEWEST_OWNERS = 3  # who used a feature, so that no project's own words are kept
LEAST_WEIGHT = 3


class Example(NamedTuple):
    project: str
    features: list[str]
    grade: int  # 0: not worth keeping, 1: an owner could keep it, 2: nearly any would
    stands_alone: bool
    is_of_design: bool  # it only measures: fitted to these too, the scorer was less precise


def examples(folder: Path) -> Iterator[Example]:
    for row in histories.labels("replies"):
        reply = histories.turns(folder, row["project"])[int(row["line"])].text
        for sentence in reply_sentences(reply):
            if sentence.start == int(row["start"]):
                alone = may_stand_alone(sentence.quote)
                grade, of_design = int(row["grade"]), row["picked"] == "design"
                yield Example(row["project"], features_of(sentence), grade, alone, of_design)


@cache
def written() -> list[Example]:
    """Returns the sentences of the written replies, which teach how a plain lesson is worded."""
    return [
        Example("", features_of(sentence), int(is_a_lesson), True, False)
        for message in messages.written()
        if message.by_agent
        for sentence in reply_sentences(message.text)
        for is_a_lesson in [message.grade_of(sentence.start, sentence.end) > 1]
        if is_a_lesson or may_stand_alone(sentence.quote)
    ]


def fit(real: list[Example]) -> dict[str, int]:
    labelled = [example for example in real if not example.is_of_design] + written()
    owners = defaultdict(set)
    for example in labelled:
        for name in example.features:
            owners[name].add(histories.owner(example.project))
    scale = {
        name: SIGNS_COUNT if name[0] in "@`" else 1
        for name, users in owners.items()
        if len(users) >= FEWEST_OWNERS
    }
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {name: scale[name] * damping(len(e.features)) for name in e.features if name in scale}
        for e in labelled
    )
    model = LogisticRegression(C=1 / STRENGTH, max_iter=1000, tol=1e-5)
    counts = [max(e.grade, 1) if e.project else WRITTEN_COUNTS for e in labelled]
    model.fit(rows, [example.grade > 0 for example in labelled], sample_weight=counts)
    fitted = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    rounded = {name: round(weight * scale[name] * UNIT) for name, weight in fitted}
    kept = {name: weight for name, weight in rounded.items() if abs(weight) >= LEAST_WEIGHT}
    return {BIAS: round(model.intercept_[0] * UNIT), **kept}


def out_of_fold(labelled: list[Example]) -> Iterator[tuple[float, Example]]:
    """Yields each example's log odds, by weights fitted without its project's fold."""
    for fold in range(len(histories.FOLDS)):
        weights = fit([e for e in labelled if histories.fold(e.project) != fold])
        for example in labelled:
            if histories.fold(example.project) == fold:
                total = sum(weights.get(name, 0) for name in example.features)
                yield (weights[BIAS] + total * damping(len(example.features))) / UNIT, example


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, help="the folder of public histories")
    labelled = list(examples(parser.parse_args().histories))
    scored = [(odds, e.grade) for odds, e in out_of_fold(labelled) if e.stands_alone]
    wanted = sum(example.grade > 0 for example in labelled)
    print(f"{len(labelled):,} sentences, {wanted} worth keeping. Out of fold:")
    for bar in sorted({PROPOSED_FROM, 0, FORCE_FROM}):
        grades = [grade for odds, grade in scored if odds >= bar]
        right = sum(grade > 0 for grade in grades)
        shares = f"precision {right / len(grades):.2f}, recall {right / wanted:.2f}"
        print(f"  from log odds {bar:4}: {len(grades):3} sentences, {shares}")
    text = json.dumps(fit(labelled), ensure_ascii=False, indent=0, separators=(",", ":"))
    (WEIGHTS / "reply.json").write_text(f"{text}\n", "utf-8", newline="\n")


if __name__ == "__main__":
    main()
