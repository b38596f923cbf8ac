"""Parses a claim: what it is about, what it asserts and denies, and what is only chatter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from ..distill.clause_parts import announces_change, take_apart, tidy, without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.patterns import pattern
from ..text.technologies import HINTS, mentions
from ..text.thesaurus import concepts_in
from . import phrases
from .terms import LITERALS, Term, terms, with_roles

LONGEST_READ = 1000
MOST_WORDS = 90
MOST_CLAUSES = 8

_NOT_WITHOUT = pattern(r"\b(?:without|unless|until)\b")
_MEASURES = {"frequency": "rate framerate", "size": "size", "rate": "rate limit"}


@dataclass(frozen=True)
class Clause:
    terms: tuple[Term, ...]
    negated: bool = False
    aside: bool = False  # a one-off request or a question beside the fact
    focus: str = ""  # the key of the term that a negative bears on


@dataclass(frozen=True)
class ParsedClaim:
    clauses: tuple[Clause, ...]
    rejected: tuple[tuple[Term, ...], ...]  # each option that was turned down or given up
    announces_change: bool
    adds: bool  # "also": it stands beside what is known
    excludes: bool  # "only": it leaves room for nothing else
    needs: bool  # "needs": one of perhaps several demands
    allows: bool
    is_whole: bool  # no clause was left out
    is_literal: bool  # nothing was passed over as a turn of phrase
    text: str

    @cached_property
    def main(self) -> tuple[Clause, ...]:
        return tuple(clause for clause in self.clauses if not clause.aside)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for clause in self.clauses for term in clause.terms)

    @cached_property
    def asserted(self) -> tuple[Term, ...]:
        return tuple(term for clause in self.clauses if not clause.negated for term in clause.terms)

    @cached_property
    def values(self) -> tuple[Term, ...]:
        return tuple(term for term in self.asserted if term.attributes)

    @cached_property
    def rejected_keys(self) -> frozenset[str]:
        return frozenset(term.key for option in self.rejected for term in option)

    @cached_property
    def keys(self) -> frozenset[str]:
        return self.rejected_keys.union(term.key for term in self.terms)

    @cached_property
    def hints(self) -> frozenset[str]:
        """All that its values imply, and its neighbouring words written as one."""
        words = (pair for pair in pairwise(self.terms) if pair[1].start - pair[0].end == 1)
        joined = concepts_in(" ".join(x.said + y.said for x, y in words if x.is_wording))
        return joined.union(*map(hints, self.terms))

    @cached_property
    def implied(self) -> frozenset[str]:
        """Words that would add nothing to it: "the database is Postgres" is "we use Postgres"."""
        known = (term for term in self.terms if term.kind not in LITERALS)
        return frozenset().union(*map(hints, known))

    @cached_property
    def links(self) -> frozenset[str]:
        """Claims with none of these in common have nothing to do with each other."""
        known = (term for term in self.terms if term.kind in ("tool", "choice"))
        categories = (f"{attribute}:" for term in known for attribute in term.attributes)
        numbers = {term.key for term in self.terms if term.attributes == ("number",)}
        return (self.keys - numbers | self.hints).union(categories)


@lru_cache(maxsize=4096)
def hints(term: Term) -> frozenset[str]:
    """Returns the concepts that a value implies, as PostgreSQL implies "database"."""
    if term.kind in LITERALS:
        return concepts_in(term.key).union(mention.name for mention in mentions(term.key))
    if term.kind in ("tool", "choice"):
        return concepts_in(", ".join(HINTS.get(name, name) for name in term.attributes))
    measures = (_MEASURES.get(dimension, "") for dimension in term.attributes)
    return concepts_in("version" if term.kind == "version" else " ".join(measures))


def parse_claim(claim: Claim) -> ParsedClaim:
    return parse_text(claim.text, claim.negated, claim.alternatives)


@lru_cache(maxsize=4096)
def parse_text(text: str, negated: bool = False, alternatives: tuple[str, ...] = ()) -> ParsedClaim:
    """Parses the text of a claim. One that is too long to be a fact gives no clauses."""
    if len(text) > LONGEST_READ or len(re.findall(r"\w+", text)) > MOST_WORDS:
        text = ""
    whole = take_apart(tidy(text))
    changed = announces_change(text)
    clauses: list[Clause] = []
    options = [option for option in alternatives if option not in whole.alternatives]
    pieces = list(_clauses(phrases.AS_EVER.sub("", text)))
    ours = [said for said in pieces if not phrases.NOT_OURS.search(masked(said[0]))][:MOST_CLAUSES]
    for said, is_remark in ours:
        clause, rejected = _read_clause(said, changed)
        if is_remark and any(not earlier.aside for earlier in clauses):
            clause = replace(clause, aside=True)
        options += rejected
        if clauses and phrases.POINTS_BACK.match(said) and not clause.aside:
            clauses[-1] = replace(clauses[-1], aside=False)  # "open it on main, that's our default"
        if clause.terms:
            clauses.append(clause)
    clauses, turned_down = _without_bare_refusals(clauses)
    if clauses and negated and not whole.negated:  # declared, beyond the wording
        clauses[0] = replace(clauses[0], negated=True)
    if all(clause.aside for clause in clauses):
        clauses = [replace(clause, aside=False) for clause in clauses]
    mask = masked(text)
    stated = [masked(said) for said, is_remark in ours if not is_remark]
    is_rephrased = any(rephrased(tidy(said)) != tidy(said) for said, _ in ours)
    return ParsedClaim(
        clauses=tuple(clauses),
        rejected=(*filter(None, (tuple(terms(f"use {o}")) for o in options)), *turned_down),
        announces_change=changed,
        adds=bool(phrases.ADDS.search(mask)),
        excludes=bool(phrases.EXCLUDES.search(mask)),
        needs=bool(phrases.NEEDS.search(mask)),
        allows=any(map(phrases.ALLOWS.search, stated)),
        is_whole=ours == pieces,
        is_literal=not (turned_down or is_rephrased or phrases.AS_EVER.search(tidy(text))),
        text=text,
    )


def _without_bare_refusals(clauses: list[Clause]) -> tuple[list[Clause], list[tuple[Term, ...]]]:
    """Splits off the clauses that only turn a rival down, as in "not Jest! We use Vitest"."""
    chosen = [term for clause in clauses if not clause.negated for term in clause.terms]
    asked = {name for term in chosen if term.kind in ("tool", "choice") for name in term.attributes}

    def refuses(clause: Clause) -> bool:
        is_rival = any(asked.intersection(term.attributes) for term in clause.terms)
        return clause.negated and is_rival and sum(term.weight for term in clause.terms) < 2

    return [c for c in clauses if not refuses(c)], [c.terms for c in clauses if refuses(c)]


def rephrased(text: str) -> str:
    """Returns the text with each roundabout phrase in its plain form."""
    for phrase, plain in phrases.REPHRASINGS:
        text = phrase.sub(plain, text)
    return text


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each clause without its reason, and whether it only remarks on the one before."""
    mask, start, joint = masked(text), 0, 0
    breaks = [match.span() for match in phrases.BREAK.finditer(mask)]
    for end, following in [*breaks, (len(text), 0)]:
        if following and mask[end] in ",:" and phrases.INTRODUCTION.fullmatch(mask, start, end):
            continue  # "Before you commit, run the tests" is one thought
        is_remark = bool(start and phrases.REMARK.match(mask[joint:end].rstrip(".")))
        yield without_reason(f" {text[start:end]}")[0].strip(), is_remark
        start, joint = following, end


def _read_clause(said: str, changed: bool) -> tuple[Clause, list[str]]:
    """Returns a clause's terms and polarity, and the options that it turns down."""
    text = rephrased(tidy(phrases.WHEN_CHANGED.sub("", said) if changed else said))
    former = phrases.FORMERLY.search(text) or (changed and phrases.BEFORE_THE_CHANGE.search(text))
    if former and not phrases.ENDED.search(text):
        return Clause(tuple(terms(text[: former.start()]))), [text[former.end() :]]
    parts = take_apart(text)
    core, options = parts.core, list(parts.alternatives)
    negated = parts.negated or bool(phrases.ENDED.search(masked(core)))
    negated = negated and not phrases.BOUND.search(core)
    if negated and _NOT_WITHOUT.search(masked(core)):  # "never merge without review" demands one
        core, negated = _NOT_WITHOUT.sub("with", core), False
    elif not negated and (lacking := phrases.LACKS.search(masked(core))):
        options.append(core[lacking.start(1) : lacking.end(1)])
        core = core[: lacking.start()] + core[lacking.end() :]
    found = with_roles(terms(core), masked(core))
    if negated:  # the words that do the denying are not among the things denied
        signs = [*phrases.NEGATOR.finditer(masked(core)), *phrases.ENDED.finditer(masked(core))]
        found = tuple(t for t in found if not any(s.start() <= t.start < s.end() for s in signs))
    mask = masked(text)
    is_request = not negated and phrases.REQUEST.match(text) and phrases.ONE_OFF.search(mask)
    aside = bool(said.endswith("?") or is_request or phrases.TROUBLE.search(mask))
    return Clause(found, negated, aside, _focus(found, core) if negated else ""), options


def _focus(found: tuple[Term, ...], core: str) -> str:
    """Returns the key of the weightiest term after the negative, or else before it."""
    negator = phrases.NEGATOR.search(masked(core))
    after = [term for term in found if negator and term.start >= negator.end()]
    candidates = after + [term for term in found if term not in after]
    return max(candidates, key=lambda term: term.weight).key if candidates else ""
