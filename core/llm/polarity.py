"""Checks that a finding says things the same way round as its source."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations, takewhile

from ..text.patterns import pattern
from ..text.terms import words
from ..text.thesaurus import stem
from .alignment import Alignment
from .wording import Clause, Term, clauses_of, terms_of

_PAIRS = """
    before/after enable/disable include/exclude allow/reject allow/deny top/bottom top/behind
    front/behind minimum/maximum true/false sync/async synchronous/asynchronous optional/mandatory
    increase/decrease public/private local/remote manual/automatic static/dynamic internal/external
    absolute/relative positive/negative fast/slow high/low large/small long/short client/server
    ascending/descending upper/lower lazy/eager soft/hard parallel/sequential show/hide open/close
    input/output read/write succeed/fail old/new above/below early/late implicit/explicit
    global/local inside/outside safe/unsafe valid/invalid left/right mutable/immutable
    shared/separate single/multiple start/end parent/child adding/removing"""
# Words that are too common to be terms. "=" joins those that mean the same.
_PLAIN_PAIRS = """
    earlier/later more/less=fewer shorter/longer real/fake=mock=dummy optional/required=mandatory
    keep=kept/remove=delete multiple=several/one=single"""
_UNDOES = pattern(r"\b(?:stopped|wrong|drops|dropped|rejected|banned|forbidden)\b")
_TURNS_DOWN = pattern(r"(?:(?:and|but) )?(?:instead of|rather than|n?or|to avoid)\b")
_IS_AN_ASIDE = pattern(rf"{_TURNS_DOWN.pattern}|without\b|not\b")
_POINTS_BACK = pattern(r"\b(?:never|don'?t|do not)(?: ever)? do (?:that|this|it)\b")
_SUPPOSES = pattern(r"^\W*(?:without|if|when|unless)\b|n['’]?t (?:we|you|it)\b|\bwhy\b")


def is_reversed(clause: Clause, numbers: range, quote: Alignment, whole: Alignment) -> bool:
    """Whether a clause denies what its source affirms, or the other way round."""
    is_a_condition = numbers.start == 0 and clause.text.lower().startswith("without")
    if clause.denials and not is_a_condition:
        return _adds_a_denial(clause, quote, whole)
    if clause.denies or _SUPPOSES.match(clause.text):
        return False
    is_denying = any(own.denies or own.rules_out for own, _ in whole.clauses)
    if not is_denying and any(_POINTS_BACK.search(said.text) for said in quote.said):
        return True
    for number in numbers:
        term = whole.terms[number]
        parts = quote.clauses_with(number) or whole.clauses_with(number)
        is_denied_too = any(other.denied and other.key == term.key for other in whole.terms)
        if is_denied_too or (term.is_light and any(len(said.terms) > 1 for said in parts)):
            continue
        heads = filter(None, (said.first_denied for said in parts))
        if any(own.denied and own.meets(head) for head in heads for own in whole.terms):
            continue
        if parts and all(_denies(said, term, clause) for said in parts):
            return True
    return False


def _adds_a_denial(clause: Clause, quote: Alignment, whole: Alignment) -> bool:
    """Whether it says "not" more often than the clause that it comes from."""

    def agrees(said: Clause) -> bool:
        other_words = 0 if own and not is_an_aside else len(said.rules_out - own)
        denials = 0 if _affirms(said, head) else said.denials + said.goes_on_denying
        return denials + other_words >= clause.denials

    own, is_an_aside = clause.rules_out, bool(_IS_AN_ASIDE.match(clause.text))
    head = clause.first_denied
    if any(clause.letters in said.letters for said in quote.said):
        return False
    # What was turned down is often named only as the way things were.
    if is_an_aside and any(said.denies or said.rules_out - own for said in quote.said):
        return False
    if not (nearest := _likest(clause, quote.said)):
        if _TURNS_DOWN.match(clause.text):
            return False
        nearest = _likest(clause, whole.said) or quote.said
    return not any(map(agrees, nearest))


def _affirms(said: Clause, term: Term | None) -> bool:
    """Whether the term comes before the clause's "not", which is then about something else."""
    before = [*takewhile(lambda other: not other.denied, said.terms)]
    after = said.terms[len(before) :]
    return bool(term and after and any(map(term.meets, before)) and not any(map(term.meets, after)))


def _likest(clause: Clause, among: Sequence[Clause]) -> list[Clause]:
    """Returns those with the most of a clause, if that is a third. What it denies counts most."""
    head = clause.first_denied
    weights = [3 if term is head else 1 + term.denied for term in clause.terms]
    fits = [
        sum(weight for term, weight in zip(clause.terms, weights, strict=True) if said.has(term))
        for said in among
    ]
    best = max([*fits, 1])
    is_enough = 3 * best >= sum(weights)
    return [said for said, fit in zip(among, fits, strict=True) if fit == best and is_enough]


def turned_around(text: str, quote: str) -> str:
    """Returns a word that stands for its opposite in the quote, or that changed sides with it."""
    own, said = ({*map(stem, words(side))} for side in (text, quote))
    for pair in _PLAIN_PAIRS.split():
        for ours, theirs in permutations(pair.split("/")):
            new, lost = ({*map(stem, side.split("="))} for side in (ours, theirs))
            if new & own and lost & said and not (new & said or lost & own):
                return ours.partition("=")[0]
    if (undone := _UNDOES.search(text)) and not any(
        c.denies or c.rules_out for c in clauses_of(quote)
    ):
        return undone[0]
    terms, quoted = terms_of(text), terms_of(quote)
    denied = _only_denied(terms, quoted)
    return denied.word if denied and _only_denied(quoted, terms) else ""


def _only_denied(terms: Sequence[Term], others: Sequence[Term]) -> Term | None:
    """Returns a term that one text only denies, and the other only affirms."""
    for term in terms:
        here, there = ([t.denied for t in ts if term.meets(t)] for ts in (terms, others))
        if all(here) and there and not any(there):
            return term
    return None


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


def _denies(said: Clause, term: Term, own: Clause) -> bool:
    """Whether a clause denies the term, and is about the same thing as our own."""
    denied = [other for other in said.terms if other.denied]
    is_otherwise_denied = own.rules_out - said.rules_out or "error" in own.forms - said.forms
    if is_otherwise_denied or _SUPPOSES.search(said.text) or not any(map(term.meets, denied)):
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
