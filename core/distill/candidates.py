"""Cuts a sentence where a new thought begins, and scores the parts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from . import features
from .prose import Clause, breaks
from .scorer import log_odds
from .tokens import PUNCTUATION, Token, tokenize

# Log odds of a cut. Between the two, it is made only to take away what is plainly no fact.
MAY_CUT_FROM = -1.5
CUT_FROM = 0.3
NO_FACT_BELOW = -0.7
LONGEST_THOUGHT = 30  # tokens
OPENS_A_THOUGHT = ("we", "i")
GLUE = PUNCTUATION | {"and", "but", "so", "then", "also", "okay", "please"}


@dataclass(frozen=True)
class Candidate:
    """A run of a sentence's tokens."""

    sentence: str
    shadow: str
    tokens: Sequence[Token]
    start: int
    end: int

    @cached_property
    def clause(self) -> Clause:
        first = self.tokens[self.start].start if self.start else 0
        last = self.tokens[self.end].start if self.end < len(self.tokens) else len(self.sentence)
        text = self.sentence[first:last].rstrip(" ,;(-–—，、；")
        return Clause(text.lstrip(), self.shadow[:first], self.shadow[first + len(text) :])

    def features(self) -> list[str]:
        return features.of_clause(self.tokens, self.start, self.end)

    def gap_features(self, start: int, at: int) -> list[str]:
        return features.of_gap(self.tokens, start, at, self.breaks_at(at))

    def breaks_at(self, at: int) -> bool:
        return any(begin <= self.tokens[at].start <= end for begin, end in self._breaks)

    def is_introduction(self, start: int, at: int) -> bool:
        """As in "Before you commit, run the tests", which is one thought."""
        return (
            self.tokens[start].part in ("before", "when", "if", "for", "in")
            and self.tokens[at - 1].part in (",", ":")
            and not any(token.part in PUNCTUATION for token in self.tokens[start : at - 1])
        )

    @cached_property
    def _breaks(self) -> list[tuple[int, int]]:
        return breaks(self.shadow)

    def up_to(self, last: "Candidate") -> "Candidate":
        return replace(self, end=last.end)


def whole(sentence: str, shadow: str) -> Candidate:
    tokens = tokenize(sentence, shadow)
    return Candidate(sentence, shadow, tokens, 0, len(tokens))


def scored(sentence: Candidate) -> Iterator[tuple[Candidate, float]]:
    """Each clause, with the log odds that it states a lasting fact."""
    for pieces in thoughts(sentence):
        odds = [log_odds("fact", piece.features()) for piece in pieces]
        kept = [n for n, its in enumerate(odds) if its >= NO_FACT_BELOW] or [0, len(pieces) - 1]
        first, last = kept[0], kept[-1]
        yield from zip(pieces[:first], odds, strict=False)
        joined = pieces[first].up_to(pieces[last])
        yield joined, odds[first] if first == last else log_odds("fact", joined.features())
        yield from zip(pieces[last + 1 :], odds[last + 1 :], strict=True)


def thoughts(sentence: Candidate) -> Iterator[list[Candidate]]:
    """The stretches between sure cuts, each as its pieces between possible ones."""
    tokens, start, pieces = sentence.tokens, 0, []
    for at in features.gaps(tokens):
        if is_glue(tokens[start:at]) or sentence.is_introduction(start, at):
            continue
        odds = log_odds("cut", sentence.gap_features(start, at))
        if tokens[at - 1].part == ";" and tokens[at].part in OPENS_A_THOUGHT:
            odds = math.inf
        if odds > MAY_CUT_FROM:
            pieces.append(replace(sentence, start=start, end=at))
            start = at
        if odds > CUT_FROM or (pieces and pieces[-1].end - pieces[0].start > LONGEST_THOUGHT):
            yield pieces
            pieces = []
    if not is_glue(tokens[start:]):
        pieces.append(replace(sentence, start=start))
    if pieces:
        yield pieces


def is_glue(tokens: Sequence[Token]) -> bool:
    return all(token.part in GLUE for token in tokens)
