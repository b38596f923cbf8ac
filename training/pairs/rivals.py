"""Makes pairs from memtui's own list of tools, so that the judge learns which exclude each other.

Written pairs are seldom as bare as "We use pnpm", and a memory is full of bare facts that all hold.
"""

import random
from collections.abc import Iterator

from dataset import Pair

from memtui.core.text.technologies import MEMBERS, aliases, mentions

# A project often has several of these.
SEVERAL = {"language", "shell", "editor", "hosting", "monitoring", "model provider", "chat"}
STYLES = {"indentation", "quotes", "versioning", "line endings", "modules", "branch model"}
USES = ("We use {}", "Use {}", "we're on {}", "This project uses {}", "Always use {}", "It's {}")
BANS = ("Don't use {}", "Never use {}", "we don't use {}", "no {} in this repo")
CHANGES = ("We switched to {}", "we use {} now", "we've moved to {}", "From now on, use {}")
PLACES = (
    *(" for the admin app", " in the docs site", " for the legacy service", " for billing"),
    *(" in tests", " for the offline index", " for one-off scripts", " in the prototype"),
)
SETTINGS = (
    *("Wrap lines at {} columns", "The timeout is {}s", "Keep files under {} lines"),
    *("Indent by {}", "Retry {} times", "Coverage must reach {}%", "Run {} workers"),
)
SCOPES = (
    [f" for `*.{kind}`" for kind in ("go", "rs", "md", "tsx", "rb", "sql", "java")],
    [f" in `{folder}/`" for folder in ("api", "web", "tools", "vendor", "docs", "pkg/core")],
    [f" in {name}" for name in ("Go", "Python", "YAML files", "TypeScript", "shell scripts")],
    [" in production", " on staging", " in CI", " locally"],
)


def _tools() -> list[list[list[str]]]:
    """Returns the categories, with the spellings of each member."""
    found = []
    for category, spellings in MEMBERS.items():
        are_tools = any(one.is_tool for one in mentions(f"use {spellings[0]}"))
        members = sorted({tuple(aliases(spelling)) for spelling in spellings} - {()})
        if len(members) > 1 and (category in STYLES or (are_tools and category not in SEVERAL)):
            found.append([*map(list, members)])
    return found


def rival_pairs(chance: random.Random, rounds: int) -> Iterator[Pair]:
    """Yields about ten pairs a round."""
    categories = _tools()

    def say(forms: tuple[str, ...], member: list[str], place: str = "") -> str:
        name = member[0] if chance.random() < 0.6 else chance.choice(member)
        return chance.choice(forms).format(chance.choice((name, name.title())) + place)

    for _ in range(rounds):
        ours, others = chance.sample(categories, 2)
        (a, b), stranger = chance.sample(ours, 2), chance.choice(others)
        here, there = chance.sample(PLACES, 2)
        place = chance.choice(("", "", here))
        yield Pair("conflict", say(USES, a, place), say(USES, b, place))
        yield Pair("supersede", say(USES, a, place), say(CHANGES, b, place))
        yield Pair("independent", say(USES, a, here), say(USES + CHANGES, b, there))
        yield Pair("independent", say(USES, a), say(USES, b, there))  # an exception
        yield from _values(chance)
        yield Pair("same", say(USES, a, place), say(USES, a, place))
        if chance.random() < 0.5:
            yield Pair("conflict", say(USES, a), say(BANS, a))
        else:
            yield Pair("independent", say(USES, a), say(BANS, b))
        for forms in (USES, USES + CHANGES) if stranger not in ours else ():
            yield Pair("independent", say(USES, a, place), say(forms, stranger, place))


def _values(chance: random.Random) -> Iterator[Pair]:
    """Yields two values of one setting: for one place, and for two."""
    first, second = map(chance.choice(SETTINGS).format, chance.sample((2, 3, 4, 8, 60, 80, 100), 2))
    here, there = chance.sample(chance.choice(SCOPES), 2)
    yield Pair("conflict", first + here, second + here)
    yield Pair("independent", first + here, second + there)
