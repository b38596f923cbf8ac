"""Finds what two claims could disagree on. Whether they are about one thing is judged later."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

from .parse import ParsedClaim, hints
from .terms import LITERALS, Term, agree, weight

# The kinds of rivalry, the plainest first. The trained weights use these names.
KINDS = (
    *("tool", "version", "quantity", "choice", "location", "command", "language", "opposite"),
    *("name", "unlike numbers", "stranger", "guess", "unlike tools", "unlike values"),
    "unlike counts",
)
NAME_RANK = KINDS.index("name")  # from here on, two values may well be no rivals

_IDENTIFIER = re.compile(r"[_.=:]|^[a-z]+[A-Z]|[a-z][A-Z]\w*[a-z][A-Z]")  # code, and no product
_NAMES = {"tool", "name", "guess"}
_NUMBERS = {"quantity", "version"}


@dataclass(frozen=True)
class Rivalry:
    """A value from each side, where there may be room for only one."""

    kind: str
    attribute: str
    first: Term
    second: Term

    @property
    def rank(self) -> int:
        return KINDS.index(self.kind)


@dataclass(frozen=True)
class Denial:
    """What one side denies or turns down, and how much of that the other asserts."""

    denied: tuple[Term, ...]
    met: tuple[Term, ...]
    focus_met: bool

    @property
    def share(self) -> float:
        return weight(self.met) / weight(self.denied)


def own_values(ours: ParsedClaim, theirs: ParsedClaim) -> list[Term]:
    """Returns the values that one side asserts and the other doesn't."""
    return [
        value
        for value in ours.values
        if not any(agree(value, term) for term in theirs.asserted)
        and not (value.kind in _NAMES and any(value.key in hints(term) for term in theirs.asserted))
    ]


def rivalries(a: ParsedClaim, b: ParsedClaim) -> list[Rivalry]:
    """Returns each pair of values that may exclude each other, the plainest first."""
    pairs = product(own_values(a, b), own_values(b, a))
    found = [Rivalry(*rivalry, x, y) for x, y in pairs if (rivalry := _rivalry(x, y, a, b))]
    return sorted(found, key=lambda r: (r.first.scopes + r.second.scopes, r.rank))


def _rivalry(x: Term, y: Term, a: ParsedClaim, b: ParsedClaim) -> tuple[str, str] | None:
    """Returns the kind of rivalry between two values and their attribute, or None."""
    kinds = {x.kind, y.kind}
    shared = next((name for name in x.attributes if name in y.attributes), "")
    if x.counts and y.counts and x.counts not in b.keys and y.counts not in a.keys:
        return "unlike counts", ""
    if shared == "order" and _trigger(x, a) != _trigger(y, b):
        return None
    if shared in ("language", "format"):  # a project often has several
        return "language", shared
    if shared and "guess" in kinds:
        return "guess", ""
    if shared:
        return "opposite" if x.is_wording else x.kind, shared
    attributes = {*x.attributes, *y.attributes}
    if attributes == {"day", "period"}:
        return "quantity", "schedule"
    if attributes == {"duration", "period"}:
        is_interval = "interval" in (a if "duration" in x.attributes else b).keys
        return ("quantity", "period") if is_interval else ("unlike counts", "")
    if kinds <= _NUMBERS:
        is_bare = attributes & {"number", "version"} and not (x.counts or y.counts)
        return ("unlike numbers", "") if is_bare else None
    if attributes & {"language", "order"}:
        return None
    if x.scopes or y.scopes or "owner" in attributes:
        return None
    if "affix" in attributes:
        return ("name", "affix") if kinds <= {"name", "guess", "location"} else None
    if kinds <= _NAMES:
        if any(term.kind != "tool" and _IDENTIFIER.search(term.said) for term in (x, y)):
            return None
        tool = next(term for term in (x, y) if term.kind == "tool")
        return ("unlike tools", "") if len(kinds) == 1 else ("stranger", tool.attributes[0])
    is_a_place = "location" in kinds and (kinds & _NAMES or "placement" in attributes)
    return ("unlike values", "") if is_a_place else None


def _trigger(order: Term, parsed: ParsedClaim) -> str:
    """Returns the key after an order word: the "commit" of "before each commit"."""
    return next((y.key for x, y in pairwise(parsed.terms) if x == order), "")


def denials(no: ParsedClaim, yes: ParsedClaim) -> Iterator[Denial]:
    """Yields each negative clause of one side that the other doesn't share."""
    also_denied = _turned_down(yes)
    for clause in no.clauses:
        if clause.negated and clause.focus not in also_denied:
            met = _asserted(clause.terms, yes)
            # In "tests need a database, we don't mock it", the denial is of mocking alone.
            if not {term.key for term in met} <= {term.key for term in no.asserted}:
                yield Denial(clause.terms, met, any(term.key == clause.focus for term in met))


def rejections(chooser: ParsedClaim, other: ParsedClaim) -> Iterator[Denial]:
    """Yields each option that one side turns down or gives up, and the other asserts."""
    kept = {term.key for term in chooser.asserted}
    for option in chooser.rejected:
        denied = tuple(term for term in option if term.key not in kept)
        if met := _asserted(denied, other):
            yield Denial(denied, met, any(term.attributes for term in met))


def _asserted(terms: tuple[Term, ...], parsed: ParsedClaim) -> tuple[Term, ...]:
    literal = [t for t in parsed.asserted if t.kind in LITERALS]
    within = frozenset[str]().union(*map(hints, literal))
    categories = {name for term in parsed.asserted for name in term.attributes}
    # "Run the tests before merging" takes merging for granted, and doesn't ask for it.
    triggers = {y for x, y in pairwise(parsed.asserted) if x.is_order}
    claimed = [term for term in parsed.asserted if term not in triggers]
    return tuple(
        term
        for term in terms
        if term.key in within
        or term.key in categories  # "no ORM" denies Prisma
        or any(agree(term, other) for other in claimed)
    )


def _turned_down(parsed: ParsedClaim) -> set[str]:
    negative = [clause for clause in parsed.clauses if clause.negated]
    denied = {term.key for clause in negative for term in clause.terms} | parsed.rejected_keys
    return denied - {term.key for term in parsed.asserted} | {c.focus for c in negative}
