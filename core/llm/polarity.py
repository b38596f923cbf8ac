"""Checks that a finding says things the same way round as its source."""

from collections.abc import Iterator, Sequence

from ..text.patterns import wordset
from .wording import Clause, Source, keys_of, sentences_of

_PAIRS = """before/after enable/disable include/exclude allow/reject allow/deny allow/block
    first/last minimum/maximum true/false sync/async synchronous/asynchronous optional/mandatory
    increase/decrease public/private local/remote manual/automatic static/dynamic internal/external
    absolute/relative positive/negative fast/slow high/low large/small long/short client/server
    ascending/descending upper/lower lazy/eager soft/hard parallel/sequential add/remove
    show/hide open/close input/output read/write succeed/fail old/new above/below early/late
    implicit/explicit global/local inside/outside safe/unsafe valid/invalid mutable/immutable"""
_OPPOSITES = [
    (first, second)
    for pair in wordset(_PAIRS)
    for a, b in [map(keys_of, pair.split("/"))]
    for first, second in ((a, b), (b, a))
    if a and b and a != b
]


def reversed_clause(text: str, source: Source) -> str:
    """Returns the first clause that denies what its source affirms, or the other way round."""
    said = [*sentences_of(source.quote), *sentences_of(source.all)]
    quoted = len(sentences_of(source.quote))
    for sentence in sentences_of(text):
        for clause in sentence:
            closest = [*_closest(clause, keys_of(text), said, quoted)]
            if closest and all(_is_reversed(clause, sentence, theirs) for theirs in closest):
                return clause.text
            if closest and all(_has_the_opposite(clause, text, theirs) for theirs in closest):
                return clause.text
    return ""


def _closest(
    clause: Clause, whole: frozenset[str], said: Sequence[Sequence[Clause]], quoted: int
) -> Iterator[Sequence[Clause]]:
    """Yields the sentences that have most of a clause. The quote's win, if they have half."""
    held = [frozenset(key for part in sentence for key in part.keys) for sentence in said]
    scores = [len(clause.keys & keys) for keys in held]
    best = max(scores, default=0)
    if 2 * best < len(clause.keys) or not best:
        return
    if max(scores[:quoted], default=0) >= best:
        scores = scores[:quoted]
    fits = [(score, len(whole & keys)) for score, keys in zip(scores, held, strict=False)]
    most = max(fits)[1]
    for sentence, (score, fit) in zip(said, fits, strict=False):
        if score == best and fit >= most - 1:
            yield sentence


def _is_reversed(clause: Clause, own: Sequence[Clause], theirs: Sequence[Clause]) -> bool:
    parts = [part for part in theirs if part.keys & clause.keys]
    if clause.denies:
        denied = {term.key for term in clause.terms if term.denied} or clause.keys
        about_it = [part for part in parts if part.keys & denied]
        return bool(about_it) and not any(part.rules_out for part in about_it)
    nearest = max(len(part.keys & clause.keys) for part in parts)
    return not clause.rules_out and all(
        _denies(part, clause) for part in parts if len(part.keys & clause.keys) == nearest
    )


def _denies(part: Clause, clause: Clause) -> bool:
    denied = [term.key for term in part.terms if term.denied]
    return bool(denied) and 2 * len(clause.keys.intersection(denied)) >= len(set(denied))


def _has_the_opposite(clause: Clause, text: str, theirs: Sequence[Clause]) -> bool:
    held = frozenset(key for part in theirs for key in part.keys)
    return any(
        ours <= clause.keys and not ours <= held and other <= held and not other <= keys_of(text)
        for ours, other in _OPPOSITES
    )
