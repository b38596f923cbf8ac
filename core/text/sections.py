"""Tells a heading that names a part of a project, such as "Backend", from a mere topic."""

from functools import lru_cache

from ..model import Claim
from .patterns import wordset
from .stems import stems
from .technologies import HINTS, mentions

# A heading made of these says nothing about what follows.
EMPTY = wordset("""
    a an the of and for to this these our your my here is are be it s follow following follows below
    please keep in mind remember apply use general important key core main common critical basic
    essential additional other more some misc miscellaneous final quick project repo repository
    codebase code coding development rule rules guideline guidelines guide guidance note notes
    instruction instructions convention conventions standard standards principle principles pattern
    patterns practice practices requirement requirements overview summary introduction about detail
    details points reference context information usage tips considerations memory memories md agent
    agents claude gemini copilot cursor ai""")
# Any project's file may have these, and they add nothing to a heading under them.
CHAPTERS = EMPTY | wordset("""
    architecture structure layout directories build commands tech technology stack concepts style
    workflow workflows documentation organization module setup getting started best""")
# What stands under these holds for the whole project.
TOPICS = CHAPTERS | wordset("""
    git commit commits branch branches branching pull requests pr prs review reviews version control
    tooling tools dependencies packages management manager libraries frameworks environment
    configuration formatting linting naming quality security performance errors error handling
    logging documentation comments database data storage deployment release releases process
    contributing collaboration communication preferences feedback user personal decisions lessons
    learned learnings gotchas facts design infrastructure running building working always do good
    correct recommended preferred required mandatory strict hard golden added""")
# These name a part of a project in any file.
AREAS = wordset("""
    frontend backend client server mobile ios android web desktop browser api service app cli
    sdk library plugin extension admin test e2e script docs site website production staging ci
    windows linux macos""")
_TOPIC_STEMS, _AREA_STEMS = stems(" ".join(TOPICS)), stems(" ".join(AREAS))
_stems = lru_cache(maxsize=4096)(stems)


def hold_apart(a: Claim, b: Claim) -> bool:
    """Whether paths or well-known headings give two claims different parts of the project.

    Two files seldom word a topic alike, so other headings part only the items of one file.
    """
    if {*a.limited_to} != {*b.limited_to}:
        return True
    return bool(a.context and b.context and _own_areas(a, b) and _own_areas(b, a))


def differ_in_heading(a: Claim, b: Claim) -> bool:
    """Whether two items, if they are of one file, were set apart by its author."""
    return a.context != b.context and parts_named(a) != parts_named(b)


def is_for_one_area(claim: Claim) -> bool:
    """Whether its headings name a well-known part of a project, and its own words don't."""
    return not _AREA_STEMS.isdisjoint(parts_named(claim) - _topics(claim.text))


def parts_named(claim: Claim) -> set[str]:
    """Returns the stems in its context that may name a part, since they name no topic of its."""
    named = _stems(claim.context) - _TOPIC_STEMS
    return {word for word in named if word in _AREA_STEMS or word not in _topics(claim.text)}


def _own_areas(claim: Claim, other: Claim) -> set[str]:
    """Returns the areas and the technologies in its context that the other's lacks."""
    tools = {tool.name for tool in mentions(claim.context)}
    tools -= {tool.name for tool in (*mentions(other.context), *mentions(claim.text))}
    return tools | (_stems(claim.context) & _AREA_STEMS) - _stems(other.context)


@lru_cache(maxsize=4096)
def _topics(text: str) -> frozenset[str]:
    """Returns its stems, and those of what its tools are for."""
    kinds = (HINTS[kind] for tool in mentions(text) for kind in tool.categories)
    return _stems(" ".join((text, *kinds)))
