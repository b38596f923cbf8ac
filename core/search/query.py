"""Parses a query as people type it. Whatever isn't understood is words to look for."""

import re
from dataclasses import dataclass, field

from ..text.terms import HUMP, MOST_TERMS, STOP_WORDS, WORD, is_unspaced, query_words

# The forms of a word that the stemmer can't see to be one: "broke" and "break".
IRREGULAR = """
    become became, begin began begun, bind bound, break broke broken, bring brought, build built,
    buy bought, catch caught, child children, choose chose chosen, come came, deal dealt,
    draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found,
    fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone going, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    index indices, keep kept, know knew known, lead led, learn learnt, lose lost, make made,
    matrix matrices, mean meant, meet met, override overrode overridden, pay paid,
    overwrite overwrote overwritten, person people, rebuild rebuilt, rerun reran,
    rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent, show shown,
    sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught,
    tell told, think thought, throw threw thrown, understand understood, undo undid undone,
    vertex vertices, wake woke woken, win won, write wrote written"""
FAMILIES = {word: tuple(row.split()) for row in IRREGULAR.split(",") for word in row.split()}
FILTERS = ("agent", "project", "kind", "file", "since", "until")
LONGEST_QUERY = 2000
LONGEST_PHRASE = 16  # words
GUESS_STRENGTH = 0.6  # of a completion, beside the word as typed
PIECE = re.compile(
    rf"""(?P<minus>-(?=[\w"]))?(?:(?P<name>(?ai:{"|".join(FILTERS)})):(?!//|:))?
    (?:"(?P<quoted>[^"]+)"|(?P<bare>(?(name)\S*|\S+)))""",
    re.VERBOSE,
)
CURLY = str.maketrans("\u201c\u201d\u2019", '""\'')
POSSESSIVE = re.compile(r"(?<=\w)'s\b")


@dataclass(frozen=True)
class Term:
    """One thing to look for. A text holds it if it holds any of the phrases or the guesses."""

    phrases: tuple[str, ...]  # as typed, and then other ways to write that
    guesses: tuple[str, ...] = ()  # completions, which count for less
    exact: bool = False  # it was quoted, so every result must hold it
    weight: float = 1.0

    @property
    def name(self) -> str:
        return (self.phrases or self.guesses)[0]

    @property
    def spellings(self) -> list[str]:
        return [*self.phrases, *self.guesses]


@dataclass(frozen=True)
class Filter:
    name: str
    value: str
    negated: bool
    typed: str


@dataclass
class Query:
    loose: list[str] = field(default_factory=list)  # as typed
    quoted: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    unfinished: str = ""  # the last piece, if the query ends inside it


def parse_query(text: str) -> Query:
    query, text = Query(), text[:LONGEST_QUERY].translate(CURLY)
    for piece in PIECE.finditer(text):
        value, minus = piece["quoted"] or piece["bare"], bool(piece["minus"])
        if piece["name"]:
            query.filters.append(Filter(piece["name"].lower(), value.strip('"'), minus, piece[0]))
        elif minus and phrase_of(value) and (piece["quoted"] or not _is_flag(value)):
            query.without.append(value)
        elif piece["quoted"] and phrase_of(value):
            query.quoted.append(value)
        else:
            query.loose.append(piece["quoted"] or piece[0])
        if piece.end() == len(text) and not piece["quoted"]:
            query.unfinished = piece[0]
    if not (query.loose or query.quoted or query.filters):  # there is nothing to exclude from
        query.loose, query.without = [f"-{value}" for value in query.without], []
    return query


def _is_flag(value: str) -> bool:
    """Whether a word after a minus is a flag or a number, as in `rm -rf` and `exit -100`."""
    return value[0].isdigit() or (value.isascii() and len(value) < 3)


def phrase_of(text: str) -> str:
    """Returns a text's words as the indexes hold them."""
    return " ".join(query_words(text)[:LONGEST_PHRASE])


def terms_of(loose: list[str], quoted: list[str]) -> list[Term]:
    """Returns the distinct terms of a query. Stop words go, unless nothing else is left."""
    terms = [Term((phrase_of(text),), exact=True) for text in quoted]
    terms += [term for text in loose for term in loose_terms(text)]
    terms = [*{term.name: term for term in reversed(terms)}.values()][::-1]
    telling = [term for term in terms if term.exact or term.name not in STOP_WORDS]
    return (telling or terms)[:MOST_TERMS]


def loose_terms(text: str) -> list[Term]:
    """Returns the terms of an unquoted word. `checkClosed` also finds `check_closed`."""
    text = POSSESSIVE.sub("", text)
    found = query_words(text)
    if is_unspaced(found):
        return [Term((word,)) for word in found]
    if not (phrase := " ".join(found[:LONGEST_PHRASE])):
        return []
    apart = phrase_of(" ".join(part for word in WORD.findall(text) for part in HUMP.split(word)))
    joined = "".join(found) if 1 < len(found) <= 4 and re.search(r"\w[-_]\w", text) else ""
    others = (apart if text.isascii() else "", joined, *_other_forms(phrase))
    return [Term(tuple(dict.fromkeys(filter(None, (phrase, *others)))))]


def _other_forms(word: str) -> tuple[str, ...]:
    """Returns the irregular forms of a word, without the word itself."""
    bases = (word, word.removesuffix("s"), word.removesuffix("ing"), word.removesuffix("ing") + "e")
    family = next((FAMILIES[base] for base in bases if base in FAMILIES), ())
    return tuple(form for form in family if form != word)
