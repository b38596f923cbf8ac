"""Cuts a sentence into words, each with the part that it plays."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..text.technologies import mentions

_TOKEN = re.compile(
    r"""`_*` | [\u3040-\u30ff\u3400-\u9fff] | [~.]{0,2}/?[^\W\u3040-\u30ff\u3400-\u9fff]+
        (?:(?:[-'./*+\#@]{1,3}|:/{0,2}(?=\S))[^\W\u3040-\u30ff\u3400-\u9fff]+){0,20}/?
        | (?<=\s)[-–]{1,2}(?=\s) | -> | [,;:?!()=&+—，、；：？]""",
    re.VERBOSE,
)
_MARKS = {"，": ",", "、": ",", "；": ";", "：": ":", "？": "?", "--": "—", "-": "—", "–": "—"}
PUNCTUATION = frozenset(",;:?!()—")
_SHAPES = (
    ("URL", re.compile(r"\w+://")),
    ("NUMBER", re.compile(r"\d+$")),
    ("VERSION", re.compile(r"v?\d+(?:\.[\dx]+)+$")),
    ("AMOUNT", re.compile(r"\d")),
    ("ABSOLUTE", re.compile(r"~?/\w+/\w+/")),
    ("FOLDER", re.compile(r".*/$")),
    ("PATH", re.compile(r".*/|\.")),
    ("FILE", re.compile(r".*\w\.[A-Za-z]")),
    ("IDENTIFIER", re.compile(r".*(?:_|[a-z][A-Z]|[A-Za-z]\d)")),
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ly|(?<![su])s|ion|able)$")


class Token(NamedTuple):
    word: str  # names, numbers and code stand as their shape
    part: str
    start: int
    end: int


def tokenize(sentence: str, shadow: str) -> list[Token]:
    """`shadow` is the sentence with its quotations masked."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(shadow):
        start, end = match.span()
        if shadow[start] == "`":
            word = part = "CODE" if sentence[start] == "`" else "QUOTE"
        else:
            word, part = _read(match[0])
            part = "word" if part == "Word" and not tokens else part
        tokens.append(Token(word, part, start, end))
    return tokens


@cache
def _classes() -> dict[str, str]:
    listed = tomllib.loads(Path(__file__).with_name("word_classes.toml").read_text("utf-8"))
    return {word: name for name, words in reversed(listed.items()) for word in words.split()}


@lru_cache(maxsize=20_000)
def _read(written: str) -> tuple[str, str]:
    written = _MARKS.get(written, written)
    if written.lower() == "we're":  # without its apostrophe it would be "were"
        return "we're", "we"
    word = written.lower().replace("'", "")
    if part := _classes().get(word):
        return word, part
    if not word[-1].isalnum() and len(word) <= 2:
        return word, word
    if known := mentions(written):
        shape = "TOOL" if known[0].is_tool else "CHOICE"
        return shape if known[0].is_tool else word, shape
    for shape, wording in _SHAPES:
        if wording.match(written):
            return shape, shape
    if ending := _ENDING.search(word):
        return word, f"-{ending[0]}"
    return word, "Word" if written[0].isupper() else "word-word" if "-" in word else "word"
