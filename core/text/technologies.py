"""Tools and conventions that we know by name, in categories whose members are rivals."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .patterns import pattern

_LISTED: dict[str, dict[str, list[str]]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
_ALL = _LISTED["tools"] | _LISTED["conventions"]
HINTS = {name: f"{name} {hints}" for name, (hints, _) in _ALL.items()}


class Mention(NamedTuple):
    name: str
    categories: tuple[str, ...]
    start: int
    end: int

    @property
    def is_tool(self) -> bool:
        return self.categories[0] in _LISTED["tools"]


MEMBERS: dict[str, list[str]] = {category: [] for category in _ALL}  # every spelling of each
_NAMES: dict[str, str] = {}
_CATEGORIES: dict[str, tuple[str, ...]] = {}
_EVERYDAY: set[str] = set()
for _category, (_, _members) in _ALL.items():
    for _member in _members.split():
        _aliases = re.sub(r"\+(?=[\w&])", " ", _member).split("=")
        _name = _aliases[0].lstrip("?")
        _CATEGORIES[_name] = (*_CATEGORIES.get(_name, ()), _category)
        _EVERYDAY.update(alias[1:] for alias in _aliases if alias.startswith("?"))
        for _alias in (alias.lstrip("?") for alias in _aliases):
            MEMBERS[_category].append(_alias)
            _NAMES[_alias] = _NAMES[_alias.replace(" ", "")] = _name
_BEGINNINGS = {spelling[:end] for spelling in _NAMES for end in range(1, len(spelling) + 1)}

# Only Latin letters make a word, so that a name glued to Chinese or Japanese is still found.
_START = pattern(r"(?<![a-zà-ÿ0-9_./])[a-z0-9.]")
_PIECE = pattern(r"[a-zà-ÿ]+|.")
_RUNS_ON = pattern(r"[a-zà-ÿ_/]|\.[a-z_]|(?<=\d)\d")
_BEFORE_A_NAME = pattern(r"\b(?:us(?:e|es|ing)|(?:written|built) (?:in|with)|prefer) $")
_BEFORE_A_VALUE = pattern(r"""
    \b(?:is|on|in|by|with|via|through|from|off|against|than|(?<=instead )of|(?:\w+ed|over) to)
    [ ]$""")
_AFTER_A_VALUE = pattern(r"$|[,.;)]| (?:for|now|here|and|so|to|last|these|instead|not|v?\d+)\b")
_VERSION = pattern(r" v?\d+(?:\.\d+)*\b(?! ?(?:%|[a-z]+s\b))")


def aliases(spelling: str) -> list[str]:
    """The ways to write the same name, but for those that are also everyday words."""
    name = _NAMES.get(spelling, "")
    spellings = (alias for category in _CATEGORIES.get(name, ()) for alias in MEMBERS[category])
    return [alias for alias in spellings if _NAMES[alias] == name and alias not in _EVERYDAY]


@lru_cache(maxsize=256)
def mentions(text: str) -> tuple[Mention, ...]:
    """Returns the known names in a text, in order, under their canonical spelling."""
    found: list[Mention] = []
    for first in _START.finditer(text):
        start = first.start()
        if found and start < found[-1].end:
            continue
        spelling, end = _longest_name(text, start)
        if spelling and (spelling not in _EVERYDAY or _is_written_as_a_name(text, start, end)):
            found.append(Mention(_NAMES[spelling], _CATEGORIES[_NAMES[spelling]], start, end))
    return tuple(found)


def _longest_name(text: str, start: int) -> tuple[str, int]:
    so_far, longest = "", ("", start)
    for piece in _PIECE.finditer(text, start):
        so_far += " " if piece[0] in "_-" else piece[0].lower()
        if so_far not in _BEGINNINGS:
            break
        if so_far in _NAMES and not _RUNS_ON.match(text, piece.end()):
            longest = (so_far, piece.end())
    return longest


def _is_written_as_a_name(text: str, start: int, end: int) -> bool:
    before = text[max(start - 24, 0) : start]
    opens_sentence = not before or before.endswith((". ", "! ", "? ", "\n"))
    return bool(
        (text[start].isupper() and (not opens_sentence or len(text) == end))
        or _BEFORE_A_NAME.search(before)
        or (_BEFORE_A_VALUE.search(before) and _AFTER_A_VALUE.match(text, end))
        or (text[start:end].lower() in ("node", "go") and _VERSION.match(text, end))
    )
