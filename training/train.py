"""Fits the distiller's weights to `messages/`. Run it from a checkout: see README.md."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from messages import Mark, Message, read
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memtui.core.distill import features, scorer
from memtui.core.distill.features import PUNCTUATION
from memtui.core.distill.prose import sentences
from memtui.core.distill.scorer import GLUE, Candidate, cut_sentence, is_glue
from memtui.core.distill.scorer import whole_sentence as whole
from memtui.core.model import Kind

DOUBTFUL = 0.4  # the weight of a label that reasonable people would differ on
UNLABELLED = 0.05  # of the guess that prose with no fact runs on where it has no punctuation
REMNANT = 0.3  # of the lesser part of a fact that was cut in two


class Example(NamedTuple):
    features: list[str]
    label: bool
    weight: float = 1.0


class Sentence(NamedTuple):
    whole: Candidate
    marks: list[Mark | None]  # for each token
    by_agent: bool


def labelled(messages: list[Message]) -> Iterator[Sentence]:
    for message in messages:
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
                yield Sentence(sentence, marks, message.by_agent)


def _mark_at(message: Message, position: int) -> Mark | None:
    return next((mark for mark in message.marks if mark.start <= position < mark.end), None)


def cuts(sentence: Sentence) -> Iterator[Example]:
    """Yields an example for each gap: a fact's edges are cuts, and its inside is not."""
    tokens, marks, start = sentence.whole.tokens, sentence.marks, 0
    for at in features.gaps(tokens):
        if is_glue(tokens[start:at]) or sentence.whole.is_introduction(start, at):
            continue
        behind = next((n for n in reversed(range(at)) if tokens[n].part not in PUNCTUATION), 0)
        rest = range(at, len(tokens))
        ahead = next((n for n in rest if marks[n] or tokens[n].part not in GLUE), at)
        if marks[behind] or marks[ahead]:
            is_cut = marks[behind] is not marks[ahead]
            yield Example(sentence.whole.gap_features(start, at), is_cut)
        else:
            is_cut = tokens[at - 1].part in PUNCTUATION
            if not is_cut and not sentence.whole.breaks_at(at):
                yield Example(sentence.whole.gap_features(start, at), False, UNLABELLED)
        start = at if is_cut else start


def clauses(sentence: Sentence) -> Iterator[Example]:
    """Yields an example for each clause as the cutter makes it, which is what the scorer meets."""
    for candidate in _runs(sentence.whole):
        own = [
            sentence.marks[at]
            for at in range(candidate.start, candidate.end)
            if not is_glue([candidate.tokens[at]])
        ]
        marked = [mark for mark in own if mark]
        if not marked:
            yield Example(candidate.features(), False)
        elif 2 * len(marked) >= len(own):
            opens = sentence.marks.index(marked[0]) >= candidate.start
            is_most = 2 * len(marked) >= sentence.marks.count(marked[0])
            weight = (DOUBTFUL if marked[0].doubtful else 1) * (1 if opens or is_most else REMNANT)
            yield Example(candidate.features(), True, weight)


def _runs(sentence: Candidate) -> Iterator[Candidate]:
    for pieces in cut_sentence(sentence):
        yield from pieces
        if len(pieces) > 1:
            yield pieces[0].up_to(pieces[-1])


def facts(sentence: Sentence) -> Iterator[tuple[list[str], Mark]]:
    tokens = sentence.whole.tokens
    for mark in dict.fromkeys(filter(None, sentence.marks)):
        own = [token for token, its in zip(tokens, sentence.marks, strict=True) if its is mark]
        yield features.of_clause(own, 0, len(own)), mark


def fit(examples: list[Example], strength: float, least_weight: int) -> dict[str, int]:
    """Fits a logistic regression, less the features seen once or weighing next to nothing."""
    seen = Counter(name for example in examples for name in example.features)
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {name: scorer.damping(len(e.features)) for name in e.features if seen[name] > 1}
        for e in examples
    )
    model = LogisticRegression(C=1 / strength, max_iter=1000, tol=1e-5)
    model.fit(rows, [e.label for e in examples], sample_weight=[e.weight for e in examples])
    fitted = dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))
    rounded = {name: round(weight * scorer.UNIT) for name, weight in fitted.items()}
    kept = {name: weight for name, weight in rounded.items() if abs(weight) >= least_weight}
    return {scorer.BIAS: round(model.intercept_[0] * scorer.UNIT), **kept}


def save(model: str, examples: list[Example], strength: float, least_weight: int) -> None:
    fitted = fit(examples, strength, least_weight)
    text = json.dumps(fitted, ensure_ascii=False, indent=0, separators=(",", ":"))
    (scorer.WEIGHTS / f"{model}.json").write_text(f"{text}\n", "utf-8", newline="\n")
    positive = sum(example.label for example in examples)
    print(f"{model}: {len(examples):,} examples, {positive:,} positive, {len(fitted):,} weights")


def main() -> None:
    everything = list(labelled(read("messages")))
    typed = [sentence for sentence in everything if not sentence.by_agent]
    save("cut", [example for sentence in typed for example in cuts(sentence)], 8, 4)
    save("fact", [example for sentence in typed for example in clauses(sentence)], 3, 7)

    stated = [fact for sentence in everything for fact in facts(sentence)]
    for kind in Kind:
        save(f"kind-{kind}", [Example(seen, mark.kind is kind) for seen, mark in stated], 3, 10)


if __name__ == "__main__":
    main()
