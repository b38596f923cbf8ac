"""Fixed checks that must pass before the judge's word merges, disputes or retires a fact."""

import re

from ..distill.clause_parts import announces_change, without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.leads import plainly
from ..text.patterns import pattern
from ..text.sections import hold_apart
from ..text.technologies import mentions
from ..text.thesaurus import LIGHT, concepts_in, stem
from .gist import gist
from .parse import read
from .quantities import quantities
from .sameness import has_swapped_words
from .terms import Sort, Term, weight

MOST_EXTRA = 2  # telling words by which one wording may be the longer
SMALL_EDIT = 2  # words of each that the other lacks

# What no rewording changes: code, quotations, paths, flags, identifiers and symbols.
_LITERAL = re.compile(
    r"""`[^`]+`|"[^"]+"|(?<![\w-])--?[a-z][\w-]*|[\w.*~@-]*(?:[/_]|\.[a-z]{2})[\w/.*-]*
    |\b[a-z]+[A-Z]\w*|[#@]\w[\w-]*|[<>]=?|==+|(?<=\w)[+#]+|[$€£]""",
    re.VERBOSE,
)
_ARTICLES = ("one", "a single")
_LIMITS = [
    pattern(rf"\b(?:{words})\b")
    for words in (
        "unless|except|apart from|other than|but not",
        "if|when|whenever|while|as long as|provided",
        "most|mostly|some|usually|generally|often|sometimes|rarely|ideally|prefer\\w*|try",
        "(?<!not )(?<!n't )(?<!nt )(?:may|can|could|might|allowed|fine|ok|okay)(?!'t| not| never)",
    )
]
_SINCE = pattern(r"""
    \b(?:now|new|anymore|longer|again|instead|after all|actually|correction|update[d:]|scra(?:p
    |tch)|forget|ignore|disregard|as of|since|starting|effective|from (?:here|today|next|this)
    |going forward|last \w+|yesterday|today|recently|these days|this (?:week|month|sprint|release
    |quarter|morning)|went|gone|got|became|began|took|left|back|cut|rewr(?:ote|itten)|rebuilt
    |sped|threw|tore|gave|brought|fell|rose|grew|shrank|was|were|has been|have been
    |(?<!is )(?<!are )(?<!be )\w{3,}ed)\b""")


def may_merge(first: str, second: str) -> bool:
    """Whether they name the same values and limits, and neither is much the fuller."""
    first, second = (without_reason(text)[0] for text in (first, second))
    ours, theirs = (concepts_in(text) - LIGHT for text in (first, second))
    return (
        _has_the_values_of(first, second)
        and _has_the_values_of(second, first)
        and _limits(first) == _limits(second)
        and abs(len(ours) - len(theirs)) <= MOST_EXTRA
        and not has_swapped_words(first, second)
        and not _is_a_small_edit(first, second)
    )


def are_set_apart(a: Claim, b: Claim) -> bool:
    """Whether they hold in different places, may not be meant, or name tools for different jobs."""
    if hold_apart(a, b) or plainly(a.text) is None or plainly(b.text) is None:
        return True
    jobs, others = _jobs_if_bare(a), _jobs_if_bare(b)
    if jobs and others and jobs.isdisjoint(others):
        return True
    ours, theirs = _where_it_holds(a), _where_it_holds(b)
    return bool(ours and theirs) and not any(x.agrees(y) for x in ours for y in theirs)


def are_plain(a: Claim, b: Claim) -> bool:
    """Whether they differ in a word or two, or only name a tool each. The rules know those best."""
    return _is_a_small_edit(a.text, b.text) or bool(_jobs_if_bare(a) and _jobs_if_bare(b))


def tells_of_a_change(text: str) -> bool:
    """Whether it has any word by which a change is told. The judge says whether one is."""
    return announces_change(text) or bool(_SINCE.search(masked(text)))


def _jobs_if_bare(claim: Claim) -> set[str]:
    """Returns the tools' categories, if it says no more than that they are used."""
    terms = read(claim).terms
    tools = [term for term in terms if term.sort is Sort.TOOL]
    implied = {key for tool in tools for key in tool.implies}
    is_bare = not weight(term for term in terms if term not in tools and term.key not in implied)
    return {job for tool in tools for job in tool.questions} if is_bare else set()


def _where_it_holds(claim: Claim) -> list[Term]:
    return [term for term in read(claim).terms if term.narrows and "location" in term.questions]


def _has_the_values_of(text: str, other: str) -> bool:
    """Whether a text names each tool, amount and literal that the other does."""
    known = {tool.name for tool in mentions(text)}
    amounts = {amount.value for amount in quantities(text)}
    tools = {other[tool.start : tool.end]: tool.name for tool in mentions(other) if tool.is_tool}
    literals = {found.strip("`").rstrip("./") for found in _LITERAL.findall(other)}
    counted = (
        amount.value
        for amount in quantities(other)
        if amounts or other[amount.start : amount.end] not in _ARTICLES
    )
    return (
        all(name in known or _names(text.lower(), said.lower()) for said, name in tools.items())
        and all(_names(text, literal) for literal in literals - tools.keys())
        and amounts.issuperset(counted)
    )


def _names(text: str, name: str) -> bool:
    """Whether it has the name whole: `src/db` isn't in `src/db/old`."""
    before = r"(?<![\w/])" if name[:1].isalnum() else ""
    after = r"(?![\w-]|[./]\w)" if name[-1:].isalnum() else "(?![=+])"
    return bool(re.search(before + re.escape(name) + after, text))


def _limits(text: str) -> list[bool]:
    prose = masked(text)
    return [bool(limit.search(prose)) for limit in _LIMITS]


def _is_a_small_edit(first: str, second: str) -> bool:
    """Between texts that are nearly alike, the one word that differs is likely to be the point."""
    ours, theirs = ({*map(stem, gist(text).words)} for text in (first, second))
    return max(len(ours - theirs), len(theirs - ours)) <= SMALL_EDIT
