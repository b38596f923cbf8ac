"""Tells whether an exchange supports a finding, term by term.

A fair finding rewords and condenses, so no check asks for the same words. Each asks instead whether
the finding brings something of its own: a name, a number, a reversal or a further claim.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from ..distill.claims import names_everywhere
from ..distill.grants import LOOSENS
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.thesaurus import stem
from .alignment import Alignment, Hold
from .polarity import is_reversed, opposite_said, turned_around
from .wording import CODE, Clause, Source, Term, clauses_of, share_in, terms_of

# Shares of terms.
LEAST_VOUCHED = 0.25  # of a finding or a clause, in the words with authority
LEAST_OF_AN_ORDER = 0.5  # likewise, of an order, a permission or an exception
REWORDS_THE_QUOTE = 0.3  # of a clause, in the quote

COSTS = {Hold.ABSENT: 1.0, Hold.STRAY: 0.8, Hold.LOOSE: 0.4, Hold.FIRM: 0.0}
LIGHT_SHARE = 0.6  # of the cost, for a word such as "set"
# What a clause may cost, in all and for each term. The further from the quote, the less.
HEART_MAY_COST, QUOTED_MAY_COST, OTHER_MAY_COST = (2.7, 0.55), (1.5, 0.5), (0.9, 0.2)
SHORT_ORDER = 3  # terms
OPENING = 3  # terms, that may name the subject

_RUNS = re.compile(r"[a-z./][\w./-]* +[\w\"'$./-]")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\.{3}|…")
_EXCEPTS = pattern(r"\b(?:except|unless|other than|apart from|only (?:if|when)|as long as)\b")
_LIMITS = pattern(r"\b(?:except\w*|unless|other|apart|if|when|until|but|long as|otherwise|with)\b")
_ORDERED_VERB = pattern(
    r"(?:(?:and|also|then|so|but|or|always|never|do|not|don't|to|on|in) )*(\w+)"
)
_SETS_THE_SCENE = pattern(r"(?:in|for|on|when|while|during|with|to|at|after|before)\b")
# Any project may be described with these.
_EVERYDAY = wordset("ui url urls pr prs api apis cli db ci e2e id ids json http ux os")


def unsupported(text: str, source: Source) -> str:
    """Returns why the source doesn't support the text, or nothing if it does."""
    return next(_Judgement(text, source).faults(), "")


class _Judgement:
    def __init__(self, text: str, source: Source) -> None:
        self.text, self.source = text, source
        self.quote, self.vouched = Alignment(text, source.quote), Alignment(text, source.vouched)
        self.all = Alignment(text, source.all)
        self.terms = self.all.terms
        self.quoted = {
            n for n in range(len(self.terms)) if self.quote.hold(n) or self.quote.misspells(n)
        }
        self.holds = [
            Hold.FIRM if n in self.quoted else self.all.hold(n) for n in range(len(self.terms))
        ]

    def faults(self) -> Iterator[str]:
        if share_in(self.text, self.source.vouched) < LEAST_VOUCHED:
            yield "Most of it isn't in the words that it rests on."
        if names_everywhere(self.text) and not names_everywhere(self.source.quote):
            yield "Nothing that was said makes it hold in other projects."
        if word := turned_around(self.text, self.source.quote):
            yield f"“{word}” may be the opposite of what was said."
        for clause, numbers in self.all.clauses:
            if self._names_the_losers(clause):
                continue
            if loser := self._loser_among(numbers):
                yield f"“{loser.word}” is from an option that you didn't pick."
            if self._brings_its_own(clause, numbers) or self._lacks_authority(clause, numbers):
                yield f"Nothing that was said supports “{clause.text}”."
            elif is_reversed(clause, numbers, self.quote, self.all):
                yield f"“{clause.text}” may be the opposite of what was said."
        for number, term in enumerate(self.terms):
            if term.denied and self._is_turned_down(term):
                continue
            if self._is_foreign(number):
                yield f"“{term.word}” isn't what was said."
            elif rival := self._rival(number):
                yield f"It has “{term.word}” where “{rival.word}” was said."

    def _is_turned_down(self, term: Term) -> bool:
        return any(said.has(term) for said in clauses_of(self.source.turned_down))

    def _names_the_losers(self, clause: Clause) -> bool:
        """Whether it only says what wasn't picked, as "instead of Celery" does."""
        denied = [term for term in clause.terms if term.denied and self._is_turned_down(term)]
        is_all_of_it = denied and len(denied) == len(clause.terms) and not clause.orders
        return bool(is_all_of_it) and not self._are_quoted(denied)

    def _are_quoted(self, terms: list[Term]) -> bool:
        return all(any(said.has(term) for said in self.quote.said) for term in terms)

    def _loser_among(self, numbers: range) -> Term | None:
        # The subject is often named only where another option is described.
        rest = (n for n in numbers if n > 0 or self.terms[n].is_literal)
        stray = (self.terms[n] for n in rest if not self.vouched.hold(n))
        affirmed = (term for term in stray if not (term.denied or term.is_light))
        return next(filter(self._is_turned_down, affirmed), None)

    def _brings_its_own(self, clause: Clause, numbers: range) -> bool:
        telling = [n for n in numbers if not self.terms[n].is_light] or numbers
        # To repeat the subject is not to reword the quote.
        earlier = {term.key for term in self.terms[: numbers.start]}
        quoted = [n for n in telling if n in self.quoted and self.terms[n].key not in earlier]
        is_free = len(quoted) >= REWORDS_THE_QUOTE * len(numbers) or _opens(clause, numbers)
        if not is_free and any(self.terms[n].denied and not self.holds[n] for n in numbers):
            return True
        tail = [self.holds[n] for n in numbers[-2:]]
        if numbers.stop == len(self.terms) and len(tail) == 2 and max(tail) <= Hold.STRAY:
            return True
        if LOOSENS.search(clause.text) and not all(self.holds[n] for n in numbers):
            return True  # a permission has no room for even a synonym
        most, for_each = QUOTED_MAY_COST if is_free else OTHER_MAY_COST
        if numbers == self._heart:
            most, for_each = HEART_MAY_COST
            # A synonym takes another word's place, and an addition takes none.
            most = min(most, OTHER_MAY_COST[0] + self.quote.unused(numbers))
        return sum(map(self._cost, numbers)) > min(most, for_each * len(numbers))

    @cached_property
    def _heart(self) -> range | None:
        """The clause that has the most of the quote."""
        every = (numbers for _, numbers in self.all.clauses)
        best = max(every, key=lambda numbers: len(self.quoted.intersection(numbers)))
        return best if self.quoted.intersection(best) else None

    def _cost(self, number: int) -> float:
        term = self.terms[number]
        if term.word.lower() in _EVERYDAY:
            return 0
        return COSTS[self.holds[number]] * (LIGHT_SHARE if term.is_light else 1)

    def _lacks_authority(self, clause: Clause, numbers: range) -> bool:
        """Whether it rests on the turns around, which may only say what something is called."""
        vouched = sum(n in self.quoted or self.vouched.hold(n) >= Hold.LOOSE for n in numbers)
        loosens, excepts = LOOSENS.search(clause.text), _EXCEPTS.search(clause.text)
        if not (clause.orders or loosens or excepts):
            is_a_claim = sum(not self.terms[n].is_literal for n in numbers) > 1
            is_ours = vouched >= LEAST_VOUCHED * len(numbers) or _opens(clause, numbers)
            return is_a_claim and not is_ours
        said = self.vouched.clauses_near(numbers)
        if excepts and not any(
            part.denies or part.rules_out or _LIMITS.search(part.text) for part in said
        ):
            return True
        if loosens and not any(part.denies or LOOSENS.search(part.text) for part in said):
            return True
        if numbers != self._heart and numbers.start and not self._is_ordered(clause):
            return True
        return vouched < LEAST_OF_AN_ORDER * len(numbers) or not self._spells_commands(clause)

    def _is_ordered(self, clause: Clause) -> bool:
        """Whether one clause with authority gives a further order. A short one is given whole."""
        # Its code tells it best, and its light words hardly at all.
        terms = [*terms_of(" ".join(CODE.findall(clause.text)))] or [*clause.terms]
        terms = [term for term in terms if not term.is_light] or terms
        enough = len(terms) if len(terms) <= SHORT_ORDER else LEAST_OF_AN_ORDER * len(terms)
        if all(term.is_light for term in terms) and len(terms) > 1:
            enough = 1
        is_code = bool(CODE.search(clause.text))
        found = _ORDERED_VERB.match(clause.text) if len(clause.terms) < 2 else None
        return any(
            sum(map(said.has, terms)) >= enough
            and (is_code or 2 * sum(map(said.has, clause.terms)) >= len(clause.terms))
            and (not found or stem(found[1]) in said.forms)
            and (said.denies or said.rules_out or not clause.denies)
            for said in self.vouched.said
        )

    def _spells_commands(self, clause: Clause) -> bool:
        commands = (code[1:-1] for code in CODE.findall(clause.text) if _RUNS.match(code, 1))
        said = " ".join(self.source.vouched.split()).casefold()
        parts = (part for command in commands for part in _PLACEHOLDER.split(command))
        return all(" ".join(part.split()).casefold() in said for part in parts)

    def _is_foreign(self, number: int) -> bool:
        """Whether it is a name or a number that nobody gave for this."""
        term, hold = self.terms[number], self.holds[number]
        if not term.is_literal or number in self.quoted or term.word.lower() in _EVERYDAY:
            return False
        if "://" in term.word or term.is_a_number:
            return self.vouched.hold(number) < Hold.FIRM
        if not self.vouched.hold(number) and self._has_a_rival_tool(term):
            return True
        if number >= OPENING:
            return hold <= Hold.STRAY
        return not hold and not self.source.names(term)

    def _has_a_rival_tool(self, term: Term) -> bool:
        """Whether the turns around name another tool for the same job, which may be meant."""
        own = {tool.name: tool.categories[0] for tool in mentions(self.text) if tool.is_tool}
        jobs = {job for name, job in own.items() if name in term.forms}
        others = (
            (tool for tool in mentions(self.source.all) if tool.name not in own) if jobs else ()
        )
        return any(tool.categories[0] in jobs for tool in others)

    def _rival(self, number: int) -> Term | None:
        """Returns what was said instead of a term: another in its place, or its opposite."""
        if number not in self.quoted and (copied := self.quote.overwritten(number)):
            return copied
        if not self.terms[number].is_literal:
            return opposite_said(number, self.quote, self.all)
        if rival := self.quote.in_its_clause(number):
            return rival
        if number not in self.quoted:
            # The more firmly it is held itself, the more words must agree around the other.
            in_quote = 2 if self.vouched.hold(number) is Hold.FIRM else 1
            elsewhere = 3 if self.holds[number] is Hold.FIRM else 2
            rival = self.quote.namesake(number) or self.quote.in_its_place(number, in_quote)
            if rival := rival or self.all.in_its_place(number, elsewhere):
                return rival
        return self.all.swapped_with(number)


def _opens(clause: Clause, numbers: range) -> bool:
    """Whether it says where the rest holds, as "In the changelog," does."""
    return numbers.start == 0 and bool(_SETS_THE_SCENE.match(clause.text))
