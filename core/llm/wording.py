"""Reads a text as clauses of terms, each affirmed or denied, so that two texts can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..distill.prose import VERBS
from ..text.patterns import pattern, wordset
from ..text.terms import HUMP
from ..text.thesaurus import concepts

KEY_LENGTH = 6  # letters, so that "encrypt" meets "encryption" and most typos
GOVERNED = 3  # terms after a "not"
TOGETHER = 3  # sentences that may share one thought

# Words that set what follows aside, and words that do so for what stands on either side.
_DENIES = wordset("""
    not no never dont doesnt didnt isnt arent wasnt werent wont shouldnt mustnt cant cannot couldnt
    wouldnt havent hasnt nor neither without avoid avoids avoiding instead rather nobody nothing
    none nicht kein keine nie niemals nunca jamais pas não не никогда 不要 不""")
_RULES_OUT = pattern(r"""
    \b(?:forbid\w*|bann?\w{0,3}|prohibit\w*|disallow\w*|block\w*|stop\w*|drop\w*|remov\w+|delet\w+
    |reject\w*|skip\w*|ignor\w+|exclu\w+|disabl\w+|deprecat\w+|replac\w+|lack\w*|miss\w+|fail\w*
    |prevent\w*|unable|only|wrong|gone|rid of|omit\w*|opt.out|absent|un\w{3,}(?:ed|ary|able)
    |non-\w+|overkill|off|leave|left out|too \w+|why (?:did|do|are|is|would))\b""")
# The thesaurus passes over these, but they are what a permission is made of.
_ALLOWS = wordset("allowed permitted acceptable fine ok okay welcome free")
_FORBIDS = wordset("forbidden banned prohibited disallowed")
# What it takes to make a remark stand alone, and adds nothing to it.
_GLUE = wordset("""
    e g eg etc ie vs user person owner developer since because though although however otherwise
    thus therefore whose like such whether until once there ensure need require""")

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]+\**(?:\s+|$)|[。！？\n]")
_CLAUSE_END = pattern(r"""
    [;:,](?=\s)|[，；：、—–]|\s-\s|(?<!\S)\(|\)(?=[\s.,;:]|$)|[.!?]\s
    |\s(?=(?:and|or|but|so|because|since|which|while|when\w*|unless|except|if|then|plus|otherwise
    |without|instead of|rather than|even|after|before|until|as long as|provided
    |though|although)\s)""")
_CARRIES_ON = pattern(r"\s*(?:or|nor)\s")
CODE = re.compile(r"`[^`\n]+`")
_ORDERS = pattern(rf"""
    \b(?:always|never|must|should|ought|don['’]?t|do not|make sure|be sure
    |(?:ha(?:ve|s)|needs?) to)\b
    |^(?:(?:and|also|then|so|but|or|plus|just|first|please) )*(?:{VERBS}|ask|send|upload|post|export
    |disable|ignore|grant|paste|print|email|share|copy|store|trust|treat|force\S*)\b(?![.(_/-])""")


class Term(NamedTuple):
    key: str
    word: str
    denied: bool  # it closely follows a "not"


@dataclass(frozen=True)
class Clause:
    text: str
    terms: tuple[Term, ...]
    denies: bool  # it has a "not"
    rules_out: bool  # that, or a word such as "removed"

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @property
    def orders(self) -> bool:
        """Whether it tells a reader what to do."""
        return bool(_ORDERS.search(self.text))


class Window(NamedTuple):
    text: str
    keys: frozenset[str]
    rules_out: bool


@dataclass(frozen=True)
class Source:
    """What a finding is judged against."""

    quote: str
    vouched: str  # the words with authority, the quote among them
    context: str = ""  # the turns around: they can fill in a detail, but give no order
    session: str = ""  # the rest: it can only say what a thing is called

    @property
    def all(self) -> str:
        return f"{self.vouched}\n{self.context}"


@lru_cache(maxsize=256)
def sentences_of(text: str) -> tuple[tuple[Clause, ...], ...]:
    """Returns each sentence as its clauses."""
    found = (tuple(_clauses(sentence)) for sentence in _split(text, _SENTENCE_END))
    return tuple(filter(None, found))


def clauses_of(text: str) -> list[Clause]:
    return [clause for sentence in sentences_of(text) for clause in sentence]


@lru_cache(maxsize=256)
def keys_of(text: str) -> frozenset[str]:
    return frozenset(term.key for clause in clauses_of(text) for term in clause.terms)


@lru_cache(maxsize=32)
def windows(text: str, size: int = TOGETHER) -> tuple[Window, ...]:
    """Returns each run of adjoining sentences."""
    sentences = sentences_of(text)
    runs = (sum(sentences[at : at + size], ()) for at in range(len(sentences)))
    return tuple(
        Window(
            " ".join(clause.text for clause in run),
            frozenset().union(*(clause.keys for clause in run)),
            any(clause.rules_out for clause in run),
        )
        for run in runs
    )


def overlap(first: str, second: str) -> float:
    """Returns the share of the shorter text's terms that the other has too."""
    ours, theirs = keys_of(first), keys_of(second)
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def _split(text: str, at: re.Pattern[str]) -> Iterator[str]:
    """Yields the parts between the matches, but never cuts a span of code."""
    start, mask = 0, CODE.sub(lambda code: "_" * len(code[0]), text)
    for cut in at.finditer(mask):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def _clauses(sentence: str) -> Iterator[Clause]:
    last = None
    for text in _split(sentence, _CLAUSE_END):
        clause = _clause(text.strip(), bool(last and last.denies and _CARRIES_ON.match(text)))
        if clause.terms or (clause.denies and len(text.split()) > 1):
            yield (last := clause)


def _clause(text: str, is_denied: bool) -> Clause:
    spaced = HUMP.sub(" ", text)
    code = [found.span() for found in CODE.finditer(spaced)]
    terms, governed, denies = [], GOVERNED * is_denied, is_denied
    for concept, start, end in concepts(spaced):
        word = re.sub("['’]", "", spaced[start:end].lower())
        in_a_name = spaced[start - 1 : start] in ("-", "_") or spaced[end : end + 1] in ("-", "_")
        if word in _DENIES and not in_a_name and not any(a < start < b for a, b in code):
            governed, denies = GOVERNED, True
        elif word in _ALLOWS or word in _FORBIDS:
            terms.append(Term("allow", word, governed > 0 or word in _FORBIDS))
            denies = denies or word in _FORBIDS
        elif concept and word not in _GLUE and concept not in _GLUE:
            terms.append(Term(concept[:KEY_LENGTH], word, governed > 0))
            governed -= 1
    return Clause(text, tuple(terms), denies, denies or bool(_RULES_OUT.search(text)))
