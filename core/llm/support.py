"""Tells whether an exchange supports a finding, clause by clause.

A fair finding rewords and condenses, so no check asks for the same words. Each asks instead whether
the finding brings something of its own: a name, a number, a reversal or a further claim.
"""

from collections.abc import Iterator

from .names import foreign_name
from .permissions import LOOSENS
from .polarity import reversed_clause
from .wording import Clause, Source, clauses_of, keys_of, windows

# Shares of a text's terms.
LEAST_OF_A_FINDING = 0.25  # in the words with authority
LEAST_OF_AN_ORDER = 0.5  # likewise, within a few sentences of each other
LEAST_OF_A_CLAUSE = 0.65  # within a few sentences, in those words or nearby


def unsupported(text: str, source: Source) -> str:
    """Returns why the source doesn't support the text, or nothing if it does."""
    return next(_faults(text, source), "")


def _faults(text: str, source: Source) -> Iterator[str]:
    if name := foreign_name(text, source):
        yield f"“{name}” isn't what was said."
    if words := reversed_clause(text, source):
        yield f"“{words}” may be the opposite of what was said."
    keys = keys_of(text)
    if len(keys & keys_of(source.vouched)) < LEAST_OF_A_FINDING * len(keys):
        yield "Most of it isn't in the words that it rests on."
    for clause in clauses_of(text):
        if not _is_supported(clause, source):
            yield f"Nothing that was said supports “{clause.text}”."


def _is_supported(clause: Clause, source: Source) -> bool:
    wanted = clause.keys
    vouched = _most_held(wanted, source.vouched)
    if LOOSENS.search(clause.text) and not _loosens_too(wanted, source.vouched):
        return False
    if clause.orders and len(vouched) < LEAST_OF_AN_ORDER * len(wanted):
        return False
    held = max(vouched, _most_held(wanted, source.context), key=len)
    if 2 * len(vouched) >= len(wanted):  # what is nearby may spell out the rest
        held = max(held, vouched | _most_held(wanted - vouched, source.context), key=len)
    if len(wanted) <= 2 and not clause.orders:  # an item of a list, or a few linking words
        return len(wanted - keys_of(source.all)) <= len(wanted) - 1 or not wanted
    return len(held) >= LEAST_OF_A_CLAUSE * len(wanted)


def _most_held(wanted: frozenset[str], text: str) -> frozenset[str]:
    return max((wanted & window.keys for window in windows(text)), key=len, default=frozenset())


def _loosens_too(wanted: frozenset[str], text: str) -> bool:
    near = (w for w in windows(text) if 2 * len(wanted & w.keys) >= len(wanted))
    return any(LOOSENS.search(window.text) or window.rules_out for window in near)
