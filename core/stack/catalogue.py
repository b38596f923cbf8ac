"""The topics that stack facts cover, and the names that they may use."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from ..text.technologies import aliases


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    fact: str
    members: dict[str, str]
    several: str = ""
    words: str = ""
    unseen: tuple[str, ...] = ()
    is_language: bool = False
    is_style: bool = False
    at_run_time: bool = False  # a package that only the tests need is not the choice
    by_files: bool = False  # known from which files there are, whatever they hold


@dataclass(frozen=True)
class Sign:
    topic: Topic
    member: str
    is_firm: bool


COMMANDS = {"psql", "py"}  # "never use psql" says nothing against PostgreSQL
_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TOPICS = {name: Topic(name, **fields) for name, fields in _LISTED.items()}
SIGNS: dict[str, list[Sign]] = {}  # by "kind:name"
SPELLINGS: dict[str, str] = {}  # a member, by each way to write it in lower case
TOPICS_OF: dict[str, list[Topic]] = {}  # by member
for _topic in TOPICS.values():
    for _member, _entries in _topic.members.items():
        TOPICS_OF.setdefault(_member, []).append(_topic)
        if not _topic.is_style:
            SPELLINGS |= dict.fromkeys({*aliases(_member.lower())} - COMMANDS, _member)
        for _entry in (_member.lower(), *_entries.split()):
            if ":" in _entry:
                _sign = Sign(_topic, _member, not _entry.startswith("~"))
                SIGNS.setdefault(_entry.lstrip("~"), []).append(_sign)
            else:
                SPELLINGS[_entry.replace("+", " ")] = _member
