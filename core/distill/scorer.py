"""The trained scorer: where to cut a sentence, and how likely each clause is to be a fact.

Each model is linear over the names in `features`. `training/train.py` makes the weights.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path

from ..model import SURE
from ..text.patterns import pattern
from . import features
from .features import PUNCTUATION, Token, tokenize
from .prose import VERBS, Clause, clause_breaks, masked

WEIGHTS = Path(__file__).with_name("weights")
BIAS = "(bias)"
USUAL_FEATURES = 70
UNIT = 100  # weights are stored as whole hundredths

# Log odds, from which a clause is proposed, and from which it goes into force.
PLAUSIBLE_FROM = -0.3
SURE_FROM = 2.2
LEAST_CONFIDENCE = 0.45
MOST_CONFIDENCE = 0.95

# Log odds of a cut. Between the two, it is made only to take away what is plainly no fact.
MAY_CUT_FROM = -0.5
CUT_FROM = 0.3
NO_FACT_BELOW = -1.5
BEFORE_A_REQUEST = 1.5  # gained by a cut there
LONGEST_CLAUSE = 30  # tokens
GLUE = PUNCTUATION | {"and", "but", "so", "then", "also", "okay", "please"}
_ASKS_FOR_ONE_THING = pattern(rf"(?:{VERBS}) an? ")


@cache
def weights(model: str) -> dict[str, int]:
    loaded: dict[str, int] = json.loads((WEIGHTS / f"{model}.json").read_bytes())
    return loaded


def log_odds(model: str, features: Sequence[str]) -> float:
    """Returns what the named model, a file in weights/, makes of these features."""
    known = weights(model)
    total = sum(map(known.get, features, repeat(0))) * damping(len(features))
    return (known[BIAS] + total) / UNIT


def damping(features: int) -> float:
    """Returns the factor that keeps a long clause from being surer for its length alone."""
    return math.sqrt(USUAL_FEATURES / features)


def confidence(odds: float) -> float:
    """Maps log odds to a confidence, so that `SURE_FROM` becomes the resolver's `SURE`."""
    if odds < SURE_FROM:
        share = (odds - PLAUSIBLE_FROM) / (SURE_FROM - PLAUSIBLE_FROM)
        return math.floor(100 * (LEAST_CONFIDENCE + share * (SURE - LEAST_CONFIDENCE))) / 100
    return round(MOST_CONFIDENCE - (MOST_CONFIDENCE - SURE) * math.exp(SURE_FROM - odds), 2)


@dataclass(frozen=True)
class Candidate:
    """A run of a sentence's tokens that may be a fact."""

    sentence: str
    mask: str
    tokens: Sequence[Token]
    start: int
    end: int

    @cached_property
    def clause(self) -> Clause:
        first = self.tokens[self.start].start if self.start else 0
        last = self.tokens[self.end].start if self.end < len(self.tokens) else len(self.sentence)
        text = self.sentence[first:last].rstrip(" ,;(-–—，、；")
        return Clause(text.lstrip(), self.mask[:first], self.mask[first + len(text) :])

    def features(self) -> list[str]:
        return features.of_clause(self.tokens[self.start : self.end])

    def gap_features(self, start: int, at: int) -> list[str]:
        return features.of_gap(self.tokens, start, at, self.breaks_at(at))

    def breaks_at(self, at: int) -> bool:
        return any(begin <= self.tokens[at].start <= end for begin, end in self._breaks)

    def surely_parts_at(self, at: int) -> bool:
        """Whether a new statement begins there, as in "…; we use X" and "…, and never do Y"."""
        parts = [token.part for token in self.tokens[at - 1 : at + 3]]
        is_a_rule = parts[:2] == [",", "and"] and parts[2:3] in (["always"], ["never"])
        return parts[:2] in ([";", "we"], [";", "i"]) or (is_a_rule and parts[3:] != ["in"])

    def turns_to_a_request_at(self, at: int) -> bool:
        """Whether a comma leads on to one piece of work, as in "…, add an index"."""
        asks = _ASKS_FOR_ONE_THING.match(self.mask, self.tokens[at].start)
        return bool(asks) and self.tokens[at - 1].part == ","

    def is_introduction(self, start: int, at: int) -> bool:
        """Whether the tokens are like "Before you commit,", which belongs to what follows."""
        goes_on = self.tokens[at].part in ("please", "also", "then")
        return (
            self.tokens[start].part in ("before", "when", "if", "for", "in")
            and (self.tokens[at - 1].part in (",", ":") or goes_on)
            and not any(token.part in PUNCTUATION for token in self.tokens[start : at - 1])
        )

    def gives_a_reason_at(self, at: int) -> bool:
        """Whether "because" or "so that" stands there, which belongs to what went before."""
        words = [token.word for token in self.tokens[at : at + 2]]
        return words[0] in ("because", "hence") or words == ["so", "that"]

    @cached_property
    def _breaks(self) -> list[tuple[int, int]]:
        return clause_breaks(self.mask)

    def up_to(self, last: "Candidate") -> "Candidate":
        return replace(self, end=last.end)


def text_features(text: str) -> list[str]:
    return features.of_clause(tokenize(text, masked(text)))


def whole_sentence(sentence: str, mask: str) -> Candidate:
    tokens = tokenize(sentence, mask)
    return Candidate(sentence, mask, tokens, 0, len(tokens))


def scored_clauses(sentence: Candidate) -> Iterator[tuple[Candidate, float]]:
    """Yields each clause of a sentence, with the log odds that it states a lasting fact."""
    for pieces in cut_sentence(sentence):
        odds = [log_odds("fact", piece.features()) for piece in pieces]
        kept = [n for n, its in enumerate(odds) if its >= NO_FACT_BELOW] or [0, len(pieces) - 1]
        first, last = kept[0], kept[-1]
        yield from zip(pieces[:first], odds, strict=False)
        joined = pieces[first].up_to(pieces[last])
        yield joined, odds[first] if first == last else log_odds("fact", joined.features())
        yield from zip(pieces[last + 1 :], odds[last + 1 :], strict=True)


def cut_sentence(sentence: Candidate) -> Iterator[list[Candidate]]:
    """Yields the stretches between sure cuts, each as its pieces between possible cuts."""
    tokens, start, pieces = sentence.tokens, 0, []
    for at in features.gaps(tokens):
        if is_glue(tokens[start:at]) or sentence.is_introduction(start, at):
            continue
        odds = log_odds("cut", sentence.gap_features(start, at))
        if sentence.surely_parts_at(at):
            odds = math.inf
        elif sentence.gives_a_reason_at(at):
            continue
        elif sentence.turns_to_a_request_at(at):
            odds += BEFORE_A_REQUEST
        if odds > MAY_CUT_FROM:
            pieces.append(replace(sentence, start=start, end=at))
            start = at
        if odds > CUT_FROM or (pieces and pieces[-1].end - pieces[0].start > LONGEST_CLAUSE):
            yield pieces
            pieces = []
    if not is_glue(tokens[start:]):
        pieces.append(replace(sentence, start=start))
    if pieces:
        yield pieces


def is_glue(tokens: Sequence[Token]) -> bool:
    return all(token.part in GLUE for token in tokens)
