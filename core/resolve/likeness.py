"""Tells whether two claims that may not merge unasked still seem to say the same."""

from itertools import combinations

from ..distill.clause_parts import take_apart, tidy
from ..distill.prose import masked
from ..model import Claim
from ..text.patterns import pattern
from ..text.thesaurus import HOLLOW, SETTINGS, concepts_in
from .parse import ENDED, Reading, read
from .sameness import differs_in_substance
from .terms import Sort, Term, weight

# Small words that are no terms, yet change what is meant.
_NUANCE = pattern(r"""
    \b(?:(?:over|above|(?<!no )more than)(?= \d)|without|with no|too(?= \w)|either|some|ban
    |other\b(?<!the other)|scale (?:up|down)|rounde?d? (?:up|down)|from \S+ (?=to\b|into\b))\b""")
_ALLOWS = pattern(r"\b(?:may|can|allowed|fine|ok|okay|welcome|feel free|acceptable|go ahead)\b")
_ALWAYS_SPARE = concepts_in("code write add folder direct environment")


def seem_alike(a: Claim, b: Claim) -> bool:
    """Whether they take one stance on one thing, and differ only in general words."""
    own = [*_own(a, b), *_own(b, a)]
    is_plain = all(t.sort is Sort.WORD and not (t.narrows or t.key in SETTINGS) for t in own)
    shared = [term for term in read(a).terms if term not in own]
    most = 0 if read(a).denied else 0.5  # any word may limit a prohibition
    is_close = is_plain and weight(shared) > 1 and weight(own) <= most
    is_close = is_close and read(a).announces_change == read(b).announces_change
    return (is_close and _have_one_stance(a, b)) or says_no_more(a, b)


def says_no_more(a: Claim, b: Claim) -> bool:
    """Whether they take one stance, and only one of them adds words, all of which are empty."""
    ours, theirs = _own(a, b), _own(b, a)
    # With no value to go by, a verb matters: "no tests" is not "don't run tests".
    has_a_value = all(any(t.sort is not Sort.WORD for t in read(c).asserted) for c in (a, b))
    spare = HOLLOW if has_a_value else _ALWAYS_SPARE
    is_empty = all(term.sort is Sort.WORD and term.key in spare for term in (*ours, *theirs))
    return is_empty and not (ours and theirs) and _have_one_stance(a, b)


def _own(ours: Claim, theirs: Claim) -> list[Term]:
    """Returns the terms that the other lacks. Here 3.12.4 is not 3.12, nor Postgres a database."""
    keys = {term.key for term in read(theirs).terms}
    known = (term for term in read(theirs).terms if term.sort is not Sort.LITERAL)
    implied = {key for term in known for key in term.implies}

    def is_met(term: Term) -> bool:
        if term.sort is not Sort.WORD:
            return term.key in keys
        is_a_name = term.start > 0 and term.said.istitle()  # it has no synonyms
        return term.said.lower() in theirs.text.lower() if is_a_name else term.key in keys | implied

    return [term for term in read(ours).terms if not is_met(term)]


def _have_one_stance(a: Claim, b: Claim) -> bool:
    first, second = read(a), read(b)
    return (
        all(reading.is_whole and reading.terms for reading in (first, second))
        and _stance(a) == _stance(b)
        and not differs_in_substance(a, b)
        and not _is_rearranged(first, second, (" by " in a.text) != (" by " in b.text))
    )


def _stance(claim: Claim) -> tuple[object, ...]:
    """Returns what a claim denies, turns down, allows and qualifies."""
    parts, reading = take_apart(tidy(claim.text)), read(claim)
    core = masked(parts.core).lower()
    clauses = [(clause.negated, len(clause.turned_down)) for clause in reading.clauses]
    denied = {term.key for term in reading.denied if term.key not in HOLLOW}
    allows = not parts.negated and bool(_ALLOWS.search(core))
    return parts.negated, clauses, denied, allows, {*_NUANCE.findall(core), *ENDED.findall(core)}


def _is_rearranged(a: Reading, b: Reading, is_one_passive: bool) -> bool:
    """Whether the order of words may change the meaning, as in "A calls B" and "B calls A"."""
    common = {term.key for term in a.terms} & {term.key for term in b.terms}
    ours, theirs = ([*dict.fromkeys(t.key for t in r.terms if t.key in common)] for r in (a, b))
    if ours == theirs:
        return is_one_passive and len(ours) > 2
    values = [term for term in (*a.terms, *b.terms) if term.sort is not Sort.WORD]
    if values:
        return len({t.key for t in values}) > 1 or values[0].questions == ("order",)
    backwards = {*combinations(theirs[::-1], 3)}.intersection(combinations(ours, 3))
    return bool(backwards) and not is_one_passive
