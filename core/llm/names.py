"""Checks a finding's names, numbers, paths and commands, which no rewording may change."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..text.technologies import mentions
from ..text.terms import words
from .wording import CODE, Source, clauses_of, keys_of, windows

_NAME = re.compile(
    r"""(?<![\w-])--?[A-Za-z][\w-]*
    | (?<![\w@~$*./\\:-])[\w@~$*./\\:-]*?(?:\w[_/\\@]\w|\w\.[A-Za-z]{2}|[a-z][A-Z]|[A-Z]{2})
      [\w@*./\\:-]*
    | (?<=[\w,]\ )[A-Z][a-z]\w*""",
    re.VERBOSE,
)
_NUMBER_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBER = re.compile(rf"\d+(?:\.\d+)*|\b(?:{'|'.join(_NUMBER_WORDS)})\b", re.IGNORECASE)
_RUNS = re.compile(r"^[a-z./][\w./-]* +[\w\"'$./-]|://")  # a command or an address
_PLACEHOLDER = re.compile(r"<[\w -]+>|\.{3}|…")
# Letters that any project may be described with.
_EVERYDAY = {"ui", "url", "pr", "api", "cli", "db", "ci", "id", "json", "http", "ux", "os", "i"}


def foreign_name(text: str, source: Source) -> str:
    """Returns the first name or number that the source doesn't have, or has another for."""
    return next(_foreign(text, source), "")


def _foreign(text: str, source: Source) -> Iterator[str]:
    for code in (found[1:-1] for found in CODE.findall(text)):
        among = source.vouched if _RUNS.search(code) and _is_to_be_run(code, text) else source.all
        if not all(_has_code(among, part) for part in _PLACEHOLDER.split(code)):
            yield code
    for name in (found.rstrip(".:-") for found in _NAME.findall(CODE.sub(" ", text))):
        among = source.vouched if "://" in name else f"{source.all}\n{source.session}"
        parts = [name] if "." in name or name.count("/") > 1 else name.split("/")
        if not all(_has_name(among, part) for part in parts):
            yield name
    ours, vouched = mentions(text), {mention.name for mention in mentions(source.vouched)}
    quoted = [m for m in mentions(source.quote) if m.name not in {own.name for own in ours}]
    for mention in (m for m in ours if m.is_tool and m.name not in vouched):
        is_a_swap = any(mention.categories[0] in other.categories for other in quoted)
        name = text[mention.start : mention.end]
        if is_a_swap or not _has_name(f"{source.all}\n{source.session}", name):
            yield name
    yield from _foreign_numbers(text, source)


def _foreign_numbers(text: str, source: Source) -> Iterator[str]:
    """A number must stand near some other word of its clause, as small ones are everywhere."""
    for clause in clauses_of(text):
        others = {key for key in clause.keys if not key[0].isdigit()} or keys_of(text)
        for number in _numbers(clause.text):
            is_dropped = _numbers(source.quote) - _numbers(text)
            among = source.vouched if is_dropped else source.all
            near = (w for w in windows(among, 1) if others & w.keys or w.text in source.quote)
            if not any(number in _numbers(window.text) for window in near):
                yield number


def _numbers(text: str) -> set[str]:
    found = _NUMBER.findall(re.sub(r"(?<=\d)[,_](?=\d{3}\b)|^\W*\d\d?[.)] ", "", text.lower()))
    return {n if n[0].isdigit() else str(_NUMBER_WORDS.index(n) + 2) for n in found}


def _is_to_be_run(code: str, text: str) -> bool:
    return any(clause.orders and code in clause.text for clause in clauses_of(text))


def _has_code(text: str, code: str) -> bool:
    """Whether the text spells it so. `Class.method` and `key=value` may be put together."""
    if _spaced(code) in _spaced(text):
        return True
    parts = re.split(r"(?<=\w)\.(?=[A-Z])|[=(),{}]|: ", code)
    return len(parts) > 1 and all(_spaced(part) in _spaced(text) for part in parts)


def _has_name(text: str, name: str) -> bool:
    spelt = _spaced(name).rstrip().removesuffix("s")
    is_a_word = name.isalpha() and keys_of(name) <= keys_of(text)
    return spelt.strip() in _EVERYDAY or is_a_word or spelt in _spaced(text)


@lru_cache(maxsize=64)
def _spaced(text: str) -> str:
    return f" {' '.join(words(text.replace('_', ' ')))} ".replace("  ", " ")
