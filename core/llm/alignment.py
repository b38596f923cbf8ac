"""Lines a finding's terms up with the sentences of a source."""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, takewhile
from operator import eq

from ..text.technologies import mentions
from ..text.terms import HUMP, words
from ..text.thesaurus import is_listed
from .wording import Clause, Sentence, Term, clauses_of, sentences_of

ALIKE, A_TYPO = 0.7, 0.85  # shares of two words' letters
SHORTEST_MISSPELT = 6  # letters
COPIED = 3  # words around a term
ARTICLES = ("a", "an", "the")
NEAR = 3  # terms on either side
FEWEST_ON_TOPIC, SHARE_ON_TOPIC = 4, 0.3  # of a finding's terms, within three sentences


class Hold(IntEnum):
    """How firmly a source has a term."""

    ABSENT = 0
    STRAY = 1  # only where it speaks of something else
    LOOSE = 2  # where it speaks of this, or beside the same word
    FIRM = 3  # both


class Alignment:
    """A finding's terms are named by their numbers, in order."""

    def __init__(self, finding: str, source: str) -> None:
        own = clauses_of(finding)
        ends = accumulate(len(clause.terms) for clause in own)
        self.clauses = [(c, range(n - len(c.terms), n)) for c, n in zip(own, ends, strict=True)]
        self.terms = _terms(own)
        self.sentences = sentences_of(source)
        self.said = [clause for sentence in self.sentences for clause in sentence]
        self._held = [
            frozenset(n for n, term in enumerate(self.terms) if any(c.has(term) for c in said))
            for said in self.sentences
        ]

    def hold(self, number: int) -> Hold:
        near = {number - 1, number + 1}
        beside = near.intersection(self._clause_of(number)) or near
        holds = (
            Hold(1 + self._on_topic[at] + bool(beside & held))
            for at, held in enumerate(self._held)
            if number in held
        )
        return max(holds, default=Hold.ABSENT)

    def misspells(self, number: int) -> bool:
        """Whether the source has the word with a typo."""
        own = self.terms[number]
        said = (
            term
            for term in _terms(self.said)
            if not is_listed(term.key) and term.word[0] == own.word[0]
        )
        is_a_word = not own.is_literal and len(own.word) >= SHORTEST_MISSPELT
        return is_a_word and any(_is_spelt_alike(own, term, A_TYPO) for term in said)

    def closest(self, number: int) -> list[Sentence]:
        """Returns the sentences with a term that have most of its clause, and of the finding."""
        clause = self._clause_of(number)
        fits = {
            at: 2 * len(held.intersection(clause)) + len(held)
            for at, held in enumerate(self._held)
            if number in held
        }
        best = max(fits.values(), default=0)
        return [self.sentences[at] for at, fit in fits.items() if fit >= best - 1]

    def clauses_with(self, number: int) -> list[Clause]:
        term = self.terms[number]
        return [said for sentence in self.closest(number) for said in sentence if said.has(term)]

    def clauses_near(self, numbers: Collection[int]) -> list[Clause]:
        """Returns the clauses of the sentences that have the most of these terms."""
        counts = [len(held.intersection(numbers)) for held in self._held]
        most = max([*counts, 1])
        return [
            c for said, n in zip(self.sentences, counts, strict=True) if n == most for c in said
        ]

    def unused(self, numbers: Collection[int]) -> int:
        """Counts the terms that stand with these in the source, and that the finding lacks."""
        own = [clause for clause, _ in self.clauses]
        said = _terms(self.clauses_near(numbers))
        return sum(not any(clause.has(term) for clause in own) for term in said)

    def in_its_place(self, number: int, agreeing: int) -> Term | None:
        """Returns another term that the source has between the same words, or beside so many."""
        own = self.terms[number]
        nearby = set(range(number - NEAR, number + NEAR + 1)) - {number}
        own_fit = max((len(held & nearby) for held in self._held if number in held), default=0)
        for said, held in zip(self.sentences, self._held, strict=True):
            if number not in held and len(held & nearby) > max(own_fit, 1):
                for term, left, right in self._slots(number, _terms(said)):
                    is_alike = _shape(term) == _shape(own) and left + right >= agreeing
                    fits = is_alike or (left and right and not term.is_light)
                    if fits and not self._has(term):
                        return term
        return None

    def in_its_clause(self, number: int) -> Term | None:
        """Returns the like value that the source gives, if it gives ours for something else."""
        own, numbers = self.terms[number], self._clause_of(number)
        rest = [self.terms[n] for n in numbers if n != number and not self.terms[n].is_light]
        subject = [term for term in rest[:1] if numbers.start < number and len(numbers) <= NEAR]
        about_it = [said for said in self.said if subject and said.has(subject[0])]
        if not any(said.has(own) for said in self.said) or any(said.has(own) for said in about_it):
            return None
        values = (term for term in _terms(about_it) if _shape(term) == _shape(own) != "name")
        return next((v for v in values if not any(_is_same(v, term) for term in rest)), None)

    def overwritten(self, number: int) -> Term | None:
        """Returns the word that ours replaces in a phrase that is otherwise copied.

        A fair rewording seldom changes just the one word that matters.
        """
        own = self.terms[number]
        clause = next(clause for clause, numbers in self.clauses if number in numbers)
        before, after = _around(clause, own)
        for said in self.said if own.word.isascii() else ():  # elsewhere, endings vary too much
            for term in said.terms:
                is_ours_too = any(_is_same(term, other) for other in self.terms)
                if is_ours_too or (term.is_light and own.is_light) or _is_spelt_alike(term, own):
                    continue
                sides = zip((before, after), _around(said, term), strict=True)
                left, right = (sum(takewhile(bool, map(eq, ours, its))) for ours, its in sides)
                is_a_command = left and mentions(" ".join(before[:left][::-1]))
                if before and (is_a_command or left + right >= COPIED + (not (left and right))):
                    return term
        return None

    def namesake(self, number: int) -> Term | None:
        """Returns a name that the finding lacks, and that differs from ours only in a part."""
        own = set(words(HUMP.sub(" ", self.terms[number].word).replace("_", " ")))
        for term in _terms(self.said) if len(own) > 1 else ():
            parts = set(words(HUMP.sub(" ", term.word).replace("_", " ")))
            if term.is_literal and not self._has(term) and 2 * len(own & parts) > len(own | parts):
                return term
        return None

    def swapped_with(self, number: int) -> Term | None:
        """Returns a later name of the finding, if each stands where the source has the other."""
        own = self.terms[number]
        for later, other in enumerate(self.terms[number + 2 :], number + 2):
            if other.is_literal and not _is_same(own, other):
                swapped = self._fit(number, other), self._fit(later, own)
                as_given = self._fit(number, own) + self._fit(later, other)
                if all(swapped) and sum(swapped) > as_given + 1:
                    return other
        return None

    def _has(self, said: Term) -> bool:
        """Whether the finding has this term of the source too."""
        return any(_is_same(own, said) for own in self.terms)

    def _fit(self, number: int, term: Term) -> int:
        """Counts the words around a place that the source has around this term, in order."""
        slots = (slot for terms in self._related for slot in self._slots(number, terms))
        return max((left + right for said, left, right in slots if _is_same(term, said)), default=0)

    def _slots(self, number: int, said: Sequence[Term]) -> Iterator[tuple[Term, int, int]]:
        """Yields each term, with how many before and after it agree with those around ours."""
        before, after = self.terms[:number][::-1], self.terms[number + 1 :]
        for at, term in enumerate(said):
            yield term, _run(before, said[:at][::-1]), _run(after, said[at + 1 :])

    def _clause_of(self, number: int) -> range:
        return next(numbers for _, numbers in self.clauses if number in numbers)

    @cached_property
    def _related(self) -> list[list[Term]]:
        names = {n for n, term in enumerate(self.terms) if term.is_literal}
        pairs = zip(self.sentences, self._held, strict=True)
        return [_terms(said) for said, held in pairs if len(held) > 1 and held & names]

    @cached_property
    def _on_topic(self) -> list[bool]:
        count = len(self.terms)
        enough = min(max(FEWEST_ON_TOPIC, SHARE_ON_TOPIC * count), count)
        return [
            len(held.union(*self._held[max(at - 1, 0) : at + 2])) >= enough
            for at, held in enumerate(self._held)
        ]


def _terms(clauses: Sequence[Clause]) -> list[Term]:
    return [term for clause in clauses for term in clause.terms]


def _around(clause: Clause, term: Term) -> tuple[list[str], list[str]]:
    """Returns all the words before a term and after it, the nearest first. "" marks each end."""
    before, _, after = clause.text.partition(term.word)
    left, right = (
        [word for word in words(side) if word not in ARTICLES] for side in (before, after)
    )
    return [*left[::-1], ""] if left else [], [*right, ""]


def _is_spelt_alike(first: Term, second: Term, least: float = ALIKE) -> bool:
    """A typo, or another ending."""
    return SequenceMatcher(None, first.word.lower(), second.word.lower()).ratio() >= least


def _run(ours: Sequence[Term], theirs: Sequence[Term]) -> int:
    return sum(takewhile(bool, map(_is_same, ours, theirs)))


def _is_same(ours: Term, theirs: Term) -> bool:
    is_inside = ours.may_be_inside and theirs.key.endswith(ours.key)
    return is_inside or ours.meets(theirs)


def _shape(term: Term) -> str:
    if not term.is_literal:
        return "word"
    if term.is_a_number:
        return "number"
    if "/" in term.word or "." in term.word:
        return "path"
    return "flag" if term.word[0] == "-" else "name"
