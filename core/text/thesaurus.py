"""Maps everyday words to the concept that they stand for, so that paraphrases match."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

LONGEST_PHRASE = 4

_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_ENDINGS = (
    (re.compile(r"(?<=\w\w)ie[sd]$"), "y"),
    (re.compile(r"(?<=\w\w[^su])s$|(?<=\w{4})ly$"), ""),
    (re.compile(r"(?<=\w{3})(?:ing|ed)$"), ""),
    (re.compile(r"(?<=\w{3})i[sz](?:ation|e)?$"), "iz"),
    (re.compile(r"(?<=\w{4}t)(?<!product)ion$"), ""),
    (re.compile(r"(?<=\w{5})ment$"), ""),
    (re.compile(r"(?<=\w{3})e$"), ""),
    (re.compile(r"([a-z])\1$"), r"\1"),
)


class Word(NamedTuple):
    concept: str  # empty for filler
    start: int
    end: int


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = unicodedata.normalize("NFC", word.casefold()).replace("’", "'")
    word = word.removesuffix("'s").replace("'", "")
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def _key(listed: str) -> str:
    return " ".join(map(stem, re.split(r"[+ ]", listed)))


SPELLINGS = {
    _key(group.split("=")[0]): group.replace("+", " ").split("=")
    for group in _LISTED["synonyms"].split()
}
OPPOSITES = {
    _key(word): question
    for question, words in _LISTED["opposites"].items()
    for word in words.split()
}
SETTINGS = {_key(word): n for n, line in enumerate(_LISTED["settings"]) for word in line.split()}
HOLLOW = frozenset(map(_key, _LISTED["hollow"].split()))
LIGHT = HOLLOW.union(map(_key, _LISTED["light"].split()))

# A word listed with an ending is matched as written: "setting" is a configuration and "set" none.
_AS_WRITTEN = dict.fromkeys(_LISTED["foreign_filler"].split(), "")
_BY_STEM = {key: key for key in (*OPPOSITES, *SETTINGS, *LIGHT, *SPELLINGS)}
for _word in _LISTED["filler"].split():
    if "+" in _word:
        _BY_STEM[_key(_word)] = ""
    else:
        _forms = (f"{_word}s", f"{_word}d", f"{_word}ing", f"{_word.removesuffix('e')}ing")
        _AS_WRITTEN |= dict.fromkeys((_word, *_forms) if len(_word) > 2 else (_word,), "")
for _concept, _spellings in SPELLINGS.items():
    for _word in _spellings:
        if re.fullmatch(r"[a-z]+(?:ed|ing|s)", _word):
            _AS_WRITTEN[_word] = _AS_WRITTEN[f"{_word}s"] = _concept
        else:
            _BY_STEM[_key(_word)] = _concept

_unspaced = filter(re.compile(f"[{_UNSPACED}]").match, (*_AS_WRITTEN, *_BY_STEM))
_KNOWN_UNSPACED = "|".join(sorted(_unspaced, key=len, reverse=True))
_WORD = re.compile(
    rf"{_KNOWN_UNSPACED}|[\u30a0-\u30ff]+|[\u3040-\u309f]{{3,}}|[\u3400-\u9fff]"
    rf"|(?:(?<![^\W_])[ldj]['’])?(?P<word>[^\W_{_UNSPACED}]+(?:['’][a-z]+)?)|[<>]=?|[\u2600-\u27bf\U0001f000-\U0001faff]"
)


def concepts(text: str) -> Iterator[Word]:
    """Yields each word or set phrase of a text with its concept, in order."""
    spans = [match.span("word" if match["word"] else 0) for match in _WORD.finditer(text)]
    stems = [stem(text[start:end]) for start, end in spans]
    at = 0
    while at < len(spans):
        for length in range(min(LONGEST_PHRASE, len(spans) - at), 0, -1):  # or else a single word
            key, run = " ".join(stems[at : at + length]), spans[at : at + length]
            if key in _BY_STEM and all(b[0] - a[1] == 1 for a, b in pairwise(run)):
                break
        start, end = run[0][0], run[-1][1]
        written = re.sub("['’]", "", text[start:end].lower())
        yield Word(_AS_WRITTEN.get(written, _BY_STEM.get(key, key)), start, end)
        at += length


@lru_cache(maxsize=1024)
def concepts_in(text: str) -> frozenset[str]:
    return frozenset(word.concept for word in concepts(text)) - {""}


def is_listed(concept: str) -> bool:
    return concept in _BY_STEM
