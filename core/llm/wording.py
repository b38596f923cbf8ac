"""Reads a text as clauses of terms, each affirmed or denied, so that two texts can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from ..distill.prose import VERBS
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.terms import HUMP
from ..text.thesaurus import LIGHT, concepts, stem

KEY_LENGTH = 6  # letters, so that "encrypt" meets "encryption" and most typos
GOVERNED = 3  # terms after a "not"
SHORTEST_INSIDE = 5  # letters of a name, for it to be found inside a longer one

_DENIES = wordset("""
    not no never dont doesnt didnt isnt arent wasnt werent wont shouldnt mustnt cant cannot couldnt
    wouldnt havent hasnt nor neither without avoid avoids avoiding avoided instead rather nobody
    nothing none nicht kein keine nie niemals nunca jamais pas não non niet geen nooit ikke inte
    nigdy не никогда нельзя 不要 不 别 勿""")
# These languages deny with an ending, which covers the clause before it.
_DENIES_AT_THE_END = re.compile("ない|せず|ません|禁止|마세요|말아|말 것|않|금지")
_RULES_OUT = pattern(r"""
    \b(?:forbid\w*|bann?\w{0,3}|prohibit\w*|disallow\w*|blocks|blocked|stop\w*|drop(?:s|ped)?
    |remov\w+|delet\w+|reject\w*|skip\w*|ignor\w+|exclu\w+|disabl\w+|deprecat\w+|replac\w+|lack\w*
    |miss\w+|fail\w*|prevent\w*|unable|wrong|gone|rid of|omit\w*|opt.out|absent|eliminat\w+
    |un\w{3,}(?:ed|ary|able)|non-?existent|overkill|off|leave|left out|too \w+|over-?use
    |breaks?|why (?:did|do|are|is|would))\b""")
# The thesaurus passes over these, but they are what a permission is made of.
_ALLOWS = wordset("allowed permitted acceptable welcome")
_FORBIDS = wordset("forbidden banned prohibited disallowed")
# What it takes to make a remark stand alone, and adds nothing to it.
_GLUE = wordset("""
    s e g eg etc ie vs person owner developer since because though although however otherwise thus
    therefore whose like such whether until once there ensure need require plus including yet
    first later entirely eventually itself yourself themselves cause causes caused causing fix
    fixes fixed means result results via either rest except""")
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]+\**(?:\s+|$)|[。！？\n]")
_CLAUSE_END = pattern(r"""
    [;:,](?=\s)|[，；：、—–]|\s-\s|(?<!\S)\(|\)(?=[\s.,;:]|$)|[.!?]\s
    |\s(?=(?:and|or|but|so|because|since|which|while|when\w*|unless|except|if|then|plus|otherwise
    |without|instead of|rather than|even|after|before|until|as long as|provided|though|although
    |anyway|using|with all|along with|as well as)\s)""")
_CARRIES_ON = pattern(r"\s*(?:or|nor)\s")
_LEADS_ON = pattern(r"\b(?:never|avoid|don't|(?<!or )not(?: for| to)?)\W*$")  # into a list
_ORDERS = pattern(rf"""
    \b(?:always|never|must|should|ought|don['’]?t|do not|make sure|be sure
    |(?:ha(?:ve|s)|needs?) to)\b|^(?:(?:and|also|then|so|but|or|plus|just|first|please) )*
    (?:{VERBS}|upload|post|export|disable|ignore|grant|paste|print|email|share|copy|trust|turn
    |force\S*)\b(?![.(_/-])""")
_NO_DENIAL = pattern(r"""
    -|\W?(?:\w+-|without (?:it|this|that|them)\b
    |not (?:just|only)\b.*\b(?:but|also|too)\b|rather (?!than)|instead(?! of)
    |non (?=[a-z]+ing\b))""")
# Other ways to deny or to allow, with what they come to.
_PLAINER = (
    (pattern(r"\b(?:don['’]?t|do not|never) forget\b"), "remember"),
    (
        pattern(r"(\bprefer\w* (?!to )[^,;.]{1,60}?) (?:over|to(?= \w+(?: \w+)?\W*$)) (?!\d)"),
        r"\1 rather than ",
    ),
    (pattern(r"(^\W*(?:\w+ )?)stop (?=\w+ing\b)"), r"\1never "),
    (pattern(r"\b(is|are) (?:ok|okay|fine)\b"), r"\1 allowed"),
)
_SUBJECT = pattern(r"^\W*the (?:user|agent)(?:'s)? ")  # stands for "I" or "you"
CODE = re.compile(r"`[^`\n]+`")
_CHUNK = re.compile(r"(?:(?<![\w-])--?(?=[A-Za-z]))?[\w@~$]+(?:[/\\:-]+[\w@~$.]+|\.[a-z\d]\w*)*")
_IS_A_NAME = re.compile(
    r"^-|^[^\W\d]\d+[^\W\d]$|\w[_\\@]\w|\w\.[a-z]{2}|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|/.*/|://"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Term(NamedTuple):
    word: str
    key: str
    forms: frozenset[str]  # any of which is the same thing
    is_literal: bool  # a name or a number, which no rewording changes
    denied: bool = False  # it closely follows a "not"

    def meets(self, other: "Term") -> bool:
        """Whether they are the same thing, in any of their forms."""
        return not self.forms.isdisjoint(other.forms)

    @property
    def is_light(self) -> bool:
        return not self.is_literal and not self.forms.isdisjoint(LIGHT)

    @property
    def is_a_number(self) -> bool:
        return self.key[0].isdigit()

    @property
    def may_be_inside(self) -> bool:
        """Whether a longer name may hold it, as a path holds a file's name."""
        return self.is_literal and len(self.key) >= SHORTEST_INSIDE and not self.is_a_number


@dataclass(frozen=True)
class Clause:
    text: str
    terms: tuple[Term, ...]
    denials: int  # how often it says "not"
    goes_on_denying: bool  # the last clause's "not" covers it

    @property
    def denies(self) -> bool:
        return bool(self.denials or self.goes_on_denying)

    @property
    def first_denied(self) -> Term | None:
        return next((term for term in self.terms if term.denied), None)

    @cached_property
    def rules_out(self) -> frozenset[str]:
        """The starts of its words such as "removed", which can stand for a "not"."""
        return frozenset(word[:5].lower() for word in _RULES_OUT.findall(self.text))

    @property
    def orders(self) -> bool:
        return bool(_ORDERS.search(self.text))

    @cached_property
    def forms(self) -> frozenset[str]:
        """Its terms, and the words inside its names."""
        inside = (_words_of(term.word) for term in self.terms if term.is_literal)
        plain = re.findall(r"[^\W\d_]+", self.text.casefold())  # `from` may be code in the other
        return frozenset(
            chain(*(term.forms for term in self.terms), *inside, plain, map(stem, plain))
        )

    @cached_property
    def letters(self) -> str:
        return _letters(self.text)

    def has(self, term: Term) -> bool:
        if not term.forms.isdisjoint(self.forms):
            return True
        return term.may_be_inside and term.key in self.letters


Sentence = tuple[Clause, ...]


@dataclass(frozen=True)
class Source:
    """What a finding is judged against."""

    quote: str
    vouched: str  # the words with authority, the quote among them
    context: str = ""  # the turns around: they can fill in a detail, but give no order
    session: str = ""  # the rest: it can only say what a thing is called
    turned_down: str = ""  # the options that the person didn't pick

    def names(self, term: Term) -> bool:
        """Whether anyone in the session used this name."""
        if term.may_be_inside:
            return term.key in _all_letters(self.session)
        return bool(re.search(rf"\b{re.escape(term.word)}\b", self.session, re.IGNORECASE))

    @property
    def all(self) -> str:
        return f"{self.vouched}\n{self.context}"


def sentences_of(text: str) -> list[Sentence]:
    return [sentence for line in text.split("\n") for sentence in _sentences(line)]


def clauses_of(text: str) -> list[Clause]:
    return [clause for sentence in sentences_of(text) for clause in sentence]


def terms_of(text: str) -> list[Term]:
    return [term for clause in clauses_of(text) for term in clause.terms]


def share_in(text: str, other: str) -> float:
    """Returns the share of a text's terms that another has."""
    terms, clauses = {term.key: term for term in terms_of(text)}.values(), clauses_of(other)
    return sum(any(clause.has(term) for clause in clauses) for term in terms) / max(len(terms), 1)


def overlap(first: str, second: str) -> float:
    return max(share_in(first, second), share_in(second, first))


@lru_cache(maxsize=8192)
def _sentences(line: str) -> tuple[Sentence, ...]:
    found = (tuple(_clauses(sentence)) for sentence in _split(line, _SENTENCE_END))
    return tuple(filter(None, found))


def _split(text: str, at: re.Pattern[str]) -> Iterator[str]:
    """Yields the parts between the matches, but never cuts a span of code."""
    start, mask = 0, CODE.sub(lambda code: "_" * len(code[0]), text)
    for cut in at.finditer(mask):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def _clauses(sentence: str) -> Iterator[Clause]:
    last: Clause | None = None
    for wording, plainer in _PLAINER:
        sentence = wording.sub(plainer, sentence)
    for text in _split(sentence, _CLAUSE_END):
        goes_on = (
            last
            and last.denies
            and (
                _CARRIES_ON.match(text)
                or _LEADS_ON.search(last.text)
                or _is_an_item(text, sentence)
            )
        )
        clause = _clause(text.strip(), bool(goes_on))
        if clause.terms or clause.denies:
            yield (last := clause)


def _is_an_item(text: str, sentence: str) -> bool:
    """Whether it stands within a list such as "no names, paths or titles"."""
    return len(text.split()) <= 2 and bool(
        re.search(rf",{re.escape(text)}(?:,[^,;]+)*,? or ", sentence)
    )


def _clause(text: str, goes_on_denying: bool) -> Clause:
    terms, governed, denials = [], GOVERNED * goes_on_denying, 0
    for term in _terms(_SUBJECT.sub("", text)):
        if not term.forms:  # a "not"
            governed, denials = GOVERNED, denials + 1
        else:
            forbids = term.word.lower() in _FORBIDS
            terms.append(term._replace(denied=governed > 0 or forbids))
            governed, denials = governed - 1, denials + forbids
    if _DENIES_AT_THE_END.search(text):
        terms, denials = [term._replace(denied=True) for term in terms], 1
    return Clause(text, tuple(terms), denials, goes_on_denying)


def _terms(text: str) -> Iterator[Term]:
    """Yields each name whole, and the concepts of the prose between."""
    code, at = [found.span() for found in CODE.finditer(text)], 0
    for chunk in _CHUNK.finditer(text):
        word = chunk[0].rstrip(".")
        if _IS_A_NAME.search(word) or any(start < chunk.start() < end for start, end in code):
            yield from _prose_terms(text[at : chunk.start()])
            yield _name(word)
            at = chunk.end()
    yield from _prose_terms(text[at:])


def _name(word: str) -> Term:
    key = _letters(word) or word
    tools = [tool.name for tool in mentions(word) if tool.end - tool.start == len(word)]
    is_a_word = word.isalpha() and word.islower()  # in code here, but maybe not in the source
    forms = chain([key], tools, _words_of(word) if is_a_word else ())
    return Term(word, key, frozenset(forms), is_literal=True)


def _prose_terms(text: str) -> Iterator[Term]:
    at = 0
    for number in _NUMBER.finditer(text):
        yield from _words(text[at : number.start()])
        key, at = number[0].replace(",", ""), number.end()
        yield Term(number[0], key, frozenset([key]), is_literal=True)
    yield from _words(text[at:])


def _words(text: str) -> Iterator[Term]:
    text = text.replace("'T", "'t").replace("’T", "’t")  # DON'T
    tools = {at: tool.name for tool in mentions(text) for at in range(tool.start, tool.end)}
    for concept, start, end in concepts(text):
        word = text[start:end]
        plain = _letters(word)
        if plain in _DENIES and not _NO_DENIAL.match(text, max(start - 1, 0)):
            yield Term(word, plain, frozenset(), is_literal=False)
        elif plain in _ALLOWS or plain in _FORBIDS:
            yield Term(word, "allow", frozenset(["allow"]), is_literal=False)
        elif plain in _NUMBER_WORDS:
            key = str(_NUMBER_WORDS.index(plain) + 2)
            yield Term(word, key, frozenset([key]), is_literal=True)
        elif concept and plain and plain not in _GLUE and plain not in _DENIES:
            is_named = start in tools or (word[0].isupper() and text[:start].strip(" \"“'") != "")
            is_named = is_named or "/" in text[max(start - 1, 0) : end + 1]  # it may be a path
            forms = {concept[:KEY_LENGTH], concept, plain, stem(plain), tools.get(start, plain)}
            yield Term(word, concept[:KEY_LENGTH], frozenset(forms), is_named)


@lru_cache(maxsize=8192)
def _words_of(name: str) -> frozenset[str]:
    spaced = re.sub(r"[\W_]+", " ", HUMP.sub(" ", name))
    inner = (term.forms for term in _prose_terms(spaced))
    return frozenset(chain(spaced.lower().split(), _NUMBER.findall(name), *inner))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


_all_letters = lru_cache(maxsize=2)(_letters)
