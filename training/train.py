"""Fits the weights that read the person's prompts. Run it from a checkout: see README.md."""

import argparse
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import histories
import messages
from messages import Mark, Message
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memtui.core.distill import features, scorer
from memtui.core.distill.distiller import own_sentences, readings
from memtui.core.distill.features import PUNCTUATION
from memtui.core.distill.prose import sentences
from memtui.core.distill.scorer import BIAS, GLUE, UNIT, Candidate, is_glue
from memtui.core.distill.scorer import whole_sentence as whole
from memtui.core.model import Kind

# How much an example counts, by its grade. A near miss is worded like a fact, so it counts as one.
REAL = {0: 1.0, 1: 0.3, 2: 1.0, 3: 2.0}
WRITTEN = {0: 0.3, 2: 0.45, 3: 0.9}
# The scorer of statements learns mostly from the written ones: real prompts have too few.
REAL_STATEMENTS = {0: 0.15, 1: 0.05, 2: 0.5, 3: 1.0}
WRITTEN_STATEMENTS = {0: 1.0, 2: 0.5, 3: 1.0}
UNLABELLED = 0.05  # of the guess that prose with no fact runs on where it has no punctuation
SETTING_SCALE = 2  # the setting's few features are held back less than the many words
FEWEST_OWNERS = 3  # who must have used a feature, so that no project's own words are learned
# The inbox's room goes first to short prompts: one who only states a fact expects it to be kept.
SHORT, SHORT_GAINS = ("length 6", "length 7", "length 8"), 40
JUNK = 0.037  # the share of fact-free real prompts that may give a proposal

Weights = dict[str, int]


class Example(NamedTuple):
    features: list[str]
    label: bool
    weight: float
    message: Message
    setting: tuple[str, ...] = ()
    grade: int = 0


class Sentence(NamedTuple):
    whole: Candidate
    marks: list[Mark | None]  # for each token
    message: Message


def labelled(prompts: list[Message]) -> Iterator[Sentence]:
    for message in prompts:
        offset = 0
        for text, mask in sentences(message.text):
            offset = max(message.text.find(text, offset), offset)
            sentence = whole(text, mask)
            marks = [
                None if token.part in PUNCTUATION else _mark_at(message, offset + token.start)
                for token in sentence.tokens
            ]
            offset += len(text)
            if sentence.tokens:
                yield Sentence(sentence, marks, message)


def _mark_at(message: Message, position: int) -> Mark | None:
    return next((mark for mark in message.marks if mark.start <= position < mark.end), None)


def cuts(sentence: Sentence) -> Iterator[Example]:
    """Yields an example for each gap: a fact's edges are cuts, and its inside is not."""
    tokens, marks, start = sentence.whole.tokens, sentence.marks, 0
    message = sentence.message
    weight = 1 if message.project else 0.5
    for at in features.gaps(tokens):
        if is_glue(tokens[start:at]) or sentence.whole.is_introduction(start, at):
            continue
        behind = next((n for n in reversed(range(at)) if tokens[n].part not in PUNCTUATION), 0)
        rest = range(at, len(tokens))
        ahead = next((n for n in rest if marks[n] or tokens[n].part not in GLUE), at)
        if marks[behind] or marks[ahead]:
            is_cut = marks[behind] is not marks[ahead]
            yield Example(sentence.whole.gap_features(start, at), is_cut, weight, message)
        else:
            is_cut = tokens[at - 1].part in PUNCTUATION
            if not is_cut and not sentence.whole.breaks_at(at):
                seen = sentence.whole.gap_features(start, at)
                yield Example(seen, False, weight * UNLABELLED, message)
        start = at if is_cut else start


def clauses(message: Message) -> Iterator[Example]:
    """Yields an example for each clause that the scorer would be asked about."""
    for reading in readings(own_sentences(message.text), least=-math.inf):
        start = message.text.find(reading.passage.text) + len(reading.clause.before)
        if message.was_read(start):
            grade = message.grade_of(start, start + len(reading.clause.text))
            seen, setting = scorer.text_features(reading.text), tuple(reading.setting.features())
            yield Example(seen, grade > 0, 1, message, setting, grade)


def facts(sentence: Sentence) -> Iterator[tuple[list[str], Mark]]:
    tokens = sentence.whole.tokens
    for mark in dict.fromkeys(filter(None, sentence.marks)):
        own = [token for token, its in zip(tokens, sentence.marks, strict=True) if its is mark]
        yield features.of_clause(own), mark


def shared_features(examples: list[Example]) -> set[str]:
    """Returns the features that recur, in the written messages or in several owners' prompts."""
    seen, owners = Counter(), defaultdict(set)
    for example in examples:
        seen.update(example.features)
        for name in example.features:
            owners[name].add(histories.owner(example.message.project))
    return {
        name
        for name, its in owners.items()
        if seen[name] > 2 and ("" in its or len(its) >= FEWEST_OWNERS)
    }


def fit(examples: list[Example], strength: float, least_weight: int) -> tuple[Weights, Weights]:
    """Fits a logistic regression, and returns the weights of the words and of the setting."""
    shared, vectorizer = shared_features(examples), DictVectorizer()
    rows = vectorizer.fit_transform(
        dict.fromkeys(shared.intersection(e.features), scorer.damping(len(e.features)))
        | {f"\t{name}": SETTING_SCALE for name in e.setting}
        for e in examples
    )
    model = LogisticRegression(C=1 / strength, max_iter=1000, tol=1e-5)
    model.fit(rows, [e.label for e in examples], sample_weight=[e.weight for e in examples])
    words, setting = {BIAS: round(model.intercept_[0] * UNIT)}, {}
    for name, weight in zip(vectorizer.feature_names_, model.coef_[0] * UNIT, strict=True):
        if name.startswith("\t"):
            setting[name[1:]] = round(weight * SETTING_SCALE)
        elif abs(weight) >= least_weight:
            words[name] = round(weight)
    return words, setting


def fit_facts(examples: list[Example]) -> tuple[Weights, Weights]:
    words, setting = fit(weighted(examples, REAL, WRITTEN), 20, 2)
    return words, setting | {name: setting[name] + SHORT_GAINS for name in SHORT}


def fit_statements(examples: list[Example]) -> tuple[Weights, Weights]:
    return fit(weighted(examples, REAL_STATEMENTS, WRITTEN_STATEMENTS), 4, 6)


def weighted(
    examples: list[Example], real: dict[int, float], written: dict[int, float]
) -> list[Example]:
    return [e._replace(weight=(real if e.message.project else written)[e.grade]) for e in examples]


def without_fold(examples: list[Example], fold: int) -> list[Example]:
    return [example for example in examples if fold_of(example.message) != fold]


def fold_of(message: Message) -> int | None:
    return histories.fold(message.project) if message.project else None


def all_clauses(real: list[Message]) -> list[Example]:
    typed = real + [message for message in messages.written() if not message.by_agent]
    return [example for message in typed for example in clauses(message)]


def cross_validate(
    real: list[Message], examples: list[Example]
) -> tuple[list[tuple[Weights, Weights]], int]:
    """Returns the weights fitted without each fold of projects, and what was added to their bias.

    That is as much as makes `JUNK` of the fact-free prompts pass, in projects that weren't seen.
    """
    numbers = range(len(histories.FOLDS))
    folds = [fit_facts(without_fold(examples, n)) for n in numbers]
    best = {message: -math.inf for message in real if not message.facts}
    for example in (example for example in examples if example.message in best):
        words, setting = folds[histories.fold(example.message.project)]
        total = sum(words.get(name, 0) for name in example.features)
        total = total * scorer.damping(len(example.features)) + words[BIAS]
        total += sum(setting.get(name, 0) for name in example.setting)
        best[example.message] = max(best[example.message], total)
    threshold = sorted(best.values(), reverse=True)[round(JUNK * len(best))]
    shift = round(scorer.PLAUSIBLE_FROM * UNIT - threshold)
    for words, _ in folds:
        words[BIAS] += shift
    return folds, shift


def save(model: str, fitted: Weights) -> None:
    text = json.dumps(fitted, ensure_ascii=False, indent=0, separators=(",", ":"))
    (scorer.WEIGHTS / f"{model}.json").write_text(f"{text}\n", "utf-8", newline="\n")
    scorer.weights.cache_clear()
    print(f"{model}: {len(fitted):,} weights")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    real, written = messages.real(parser.parse_args().histories), messages.written()
    typed = real + [message for message in written if not message.by_agent]
    save("cut", fit([example for s in labelled(typed) for example in cuts(s)], 8, 4)[0])

    examples = all_clauses(real)
    words, setting = fit_facts(examples)
    words[BIAS] += cross_validate(real, examples)[1]
    save("fact", words)
    save("fact-setting", setting)
    words, setting = fit_statements(examples)
    save("statement", words)
    save("statement-setting", setting)

    stated = [
        (seen, mark.kind, sentence.message)
        for sentence in labelled([message for message in real + written if message.facts])
        for seen, mark in facts(sentence)
        if mark.grade > 1
    ]
    for kind in Kind:
        kinds = [Example(seen, its is kind, 1, message) for seen, its, message in stated]
        save(f"kind-{kind}", fit(kinds, 3, 10)[0])


if __name__ == "__main__":
    main()
