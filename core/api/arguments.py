"""Reads what callers pass for a date, a choice, a fact, a session, a project or several of them."""

import os
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from .. import clock
from ..errors import MemtuiError, NotFoundError
from ..model import Fact, Project, Session
from ..store.database import Store
from ..store.facts import get_fact
from ..store.projects import find_project, list_projects
from ..store.sessions import find_session, get_session
from ..text.display import printable

When = str | date | float  # such as "2026-11-03", "yesterday" or "7d", or seconds since the epoch
FactOrId = Fact | int | str  # such as 12, "12" or "m12"
SessionOrId = Session | int | str  # the store's number, or the start of the agent's own id
ProjectOrName = Project | int | str | Path
Choice = TypeVar("Choice", bound=StrEnum)

MOST_DIGITS = 17  # SQLite's integers end soon after


def seconds(when: When | None) -> float | None:
    """Returns a day's start, or an exact time, in seconds since the epoch."""
    if when is None or isinstance(when, int | float):
        return when
    return clock.parse_date(str(when))


def one_of(choices: type[Choice], given: str | None) -> Choice | None:
    """Returns the member that `given` names, so that callers can pass plain strings."""
    try:
        return choices(given) if given else None
    except ValueError:
        noun = choices.__name__.lower()
        raise MemtuiError(f"{given!r} is no {noun}. Use one of {', '.join(choices)}.") from None


def several(given: object) -> list[Any]:
    """Returns a list, also of one thing that was given alone. A string is one thing."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [*given]
    return [given]


def number(given: int | str, noun: str) -> int:
    """Returns the id in 12, "12", "#12", "m12" or "[m12]"."""
    digits = str(given).strip("[]").lstrip("#m")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= MOST_DIGITS):
        raise NotFoundError(f"There is no {noun} {given}. Its id is a number, such as 12.")
    return int(digits)


def fact_id(given: FactOrId) -> int:
    return given.id if isinstance(given, Fact) else number(given, "fact")


def fact_of(store: Store, given: FactOrId) -> Fact:
    """Returns a `Fact` as the caller saw it, or reads one by its id."""
    return given if isinstance(given, Fact) else get_fact(store, fact_id(given))


def session_of(store: Store, given: SessionOrId) -> Session:
    """Returns a `Session` as it is, or reads one by either of its ids."""
    if isinstance(given, Session):
        return given
    return get_session(store, given) if isinstance(given, int) else find_session(store, given)


def project_of(store: Store, given: ProjectOrName) -> Project:
    """Returns a `Project` as it is, or finds one by its name, path or id, or by a folder of it."""
    if isinstance(given, Project):
        return given
    name, known = str(given), list_projects(store)
    found = [project for project in known if name in (project.name, project.path)]
    found = found or [project for project in known if name == str(project.id)]
    if len(found) > 1:
        raise NotFoundError(
            f"{name} names {len(found)} projects. Give an id from `memtui projects`."
        )
    if found:
        return found[0]
    # Inside a repository, a mistyped name would pass for one of its subfolders.
    folder = os.path.expanduser(name)
    if os.path.isdir(folder) and (project := find_project(store, os.path.abspath(folder))):
        return project
    raise NotFoundError(f"There is no project {printable(name)}. `memtui projects` lists them.")
