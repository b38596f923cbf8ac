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
PLACES = (" for the admin app", " in the docs site", " for the legacy service", " for billing")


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
    """Yields seven pairs a round."""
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
        yield Pair("same", say(USES, a, place), say(USES, a, place))
        if chance.random() < 0.5:
            yield Pair("conflict", say(USES, a), say(BANS, a))
        else:
            yield Pair("independent", say(USES, a), say(BANS, b))
        for forms in (USES, USES + CHANGES) if stranger not in ours else ():
            yield Pair("independent", say(USES, a, place), say(forms, stranger, place))
