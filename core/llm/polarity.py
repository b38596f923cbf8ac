"""Checks that a finding says things the same way round as its source."""

from collections.abc import Sequence
from functools import cache

from ..text.patterns import pattern
from .alignment import Alignment
from .wording import Clause, Term, terms_of

_PAIRS = """
    before/after enable/disable include/exclude allow/reject allow/deny top/bottom top/behind
    front/behind minimum/maximum true/false sync/async synchronous/asynchronous optional/mandatory
    increase/decrease public/private local/remote manual/automatic static/dynamic internal/external
    absolute/relative positive/negative fast/slow high/low large/small long/short client/server
    ascending/descending upper/lower lazy/eager soft/hard parallel/sequential show/hide open/close
    input/output read/write succeed/fail old/new above/below early/late implicit/explicit
    global/local inside/outside safe/unsafe valid/invalid left/right mutable/immutable
    shared/separate single/multiple start/end parent/child"""
_TURNS_DOWN = pattern(r"(?:(?:and|but) )?(?:instead of|rather than|n?or|to avoid)\b")
_IS_AN_ASIDE = pattern(rf"{_TURNS_DOWN.pattern}|without\b|not\b")
_SUPPOSES = pattern(r"^\W*(?:without|if|when|unless)\b|n['’]?t (?:we|you|it)\b|\bwhy\b")


def is_reversed(clause: Clause, numbers: range, quote: Alignment, whole: Alignment) -> bool:
    """Whether a clause denies what its source affirms, or the other way round."""
    if denied := [n for n in numbers if whole.terms[n].denied]:
        terms = [whole.terms[n] for n in denied]
        nearest = quote.clauses_near(denied)
        quoted = [said for said in nearest if _has_most(said, terms)]
        if any(s.rules_out for s in quoted) or any(_denies_any(s, clause) for s in nearest):
            return False
        if _IS_AN_ASIDE.match(clause.text) and any(s.rules_out for s in quote.said):
            return False
        if quoted and numbers.start == 0 and any(all(map(s.has, terms)) for s in quoted):
            return True
        # What was turned down is often named only as the way things were.
        nearby = [] if _TURNS_DOWN.match(clause.text) else whole.clauses_near(denied)
        affirming = quoted or [said for said in nearby if _has_most(said, terms)]
        agrees = any(said.denies and _has_most(said, terms) for said in whole.said)
        return bool(affirming) and not (agrees or any(said.rules_out for said in affirming))
    for number in () if clause.rules_out else numbers:
        term = whole.terms[number]
        parts = quote.clauses_with(number) or whole.clauses_with(number)
        is_denied_too = any(other.denied and other.key == term.key for other in whole.terms)
        if (
            parts
            and not (term.is_light or is_denied_too)
            and all(_denies(said, term, clause) for said in parts)
        ):
            return True
    return False


def opposite_said(number: int, quote: Alignment, whole: Alignment) -> Term | None:
    """Returns a term's opposite, if the source has that beside the same words, and not the term."""
    term = whole.terms[number]
    own = {other.key for other in whole.terms}
    if not (opposites := [o for o in _opposites().get(term.key, ()) if o.key not in own]):
        return None
    near = [n for n in (number - 1, number + 1) if 0 <= n < len(whole.terms)]
    is_quoted = any(map(quote.hold, near))
    sentences = quote.sentences if is_quoted else [s for n in near for s in whole.closest(n)]
    parts = [said for sentence in sentences for said in sentence]
    if any(said.has(term) for said in parts):
        return None
    return next((other for other in opposites if any(said.has(other) for said in parts)), None)


def _has_most(said: Clause, terms: Sequence[Term]) -> bool:
    return 2 * sum(map(said.has, terms)) >= len(terms)


def _denies_any(said: Clause, own: Clause) -> bool:
    return any(term.denied and own.has(term) for term in said.terms)


def _denies(said: Clause, term: Term, own: Clause) -> bool:
    """Whether a clause denies the term, and is about the same thing as our own."""
    denied = [other for other in said.terms if other.denied]
    if _SUPPOSES.search(said.text) or all(term.forms.isdisjoint(o.forms) for o in denied):
        return False
    shared = sum(map(own.has, denied))
    return shared == len(denied) or (2 * shared > len(denied) and _has_most(said, own.terms))


@cache
def _opposites() -> dict[str, list[Term]]:
    found: dict[str, list[Term]] = {}
    for pair in _PAIRS.split():
        if len(terms := terms_of(pair.replace("/", ", "))) == 2:
            for term, other in (terms, terms[::-1]):
                found.setdefault(term.key, []).append(other)
    return found
