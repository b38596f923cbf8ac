"""How a finding stands to a stored fact. A model's verdict on the two counts only with this."""

from collections.abc import Sequence

from ..distill.clause_parts import without_reason
from .wording import Term, clauses_of, overlap, terms_of

SAME_SUBJECT = 0.3  # the share of terms, of two facts that share several


def shared_terms(first: str, second: str) -> int:
    return len(_telling(first)) - len(_missing(first, second))


def have_one_subject(first: str, second: str) -> bool:
    """Whether they share several terms, or open with the same one. An order opens with its verb."""
    if shared_terms(first, second) > 1 and overlap(first, second) >= SAME_SUBJECT:
        return True
    ours, theirs = (
        [term for clause in clauses_of(text)[:1] if not clause.orders for term in clause.terms]
        for text in (first, second)
    )
    if not (ours and theirs) or ours[0].is_light:
        return False
    return ours[0].meets(theirs[0])


def says_more(new: str, old: str) -> bool:
    """Whether it adds a name or a number, or more terms than a rewording does."""
    added = _missing(new, old)
    return len(added) > 1 or any(term.is_literal for term in added)


def keeps_all_of(rule: str, wordings: Sequence[str]) -> bool:
    """Whether these together name all that a rule does, and still forbid if it forbids."""
    together = "\n".join(wordings)
    said = without_reason(rule)[0]
    return not _missing(said, together) and (_denies(together) or not _denies(said))


def _telling(text: str) -> list[Term]:
    return [*{term.key: term for term in terms_of(text) if not term.is_light}.values()]


def _missing(text: str, other: str) -> list[Term]:
    """Returns the telling terms of a text that another lacks."""
    clauses = clauses_of(other)
    return [term for term in _telling(text) if not any(clause.has(term) for clause in clauses)]


def _denies(text: str) -> bool:
    return any(clause.denies for clause in clauses_of(text))
