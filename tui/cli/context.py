"""What a command acts on: the store, the project, and the rows that its arguments name."""

import os
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path

from ...core.capture.folders import WINDOWS_PATH
from ...core.capture.identity import find_project
from ...core.errors import MemtuiError, NotFoundError
from ...core.model import Fact
from ...core.paths import Home
from ...core.store.database import Store, open_store
from ...core.store.facts import get_fact
from ...core.store.projects import list_projects
from ...core.store.view import EVERYTHING, GLOBAL_ONLY, View


def own_store() -> AbstractContextManager[Store]:
    return open_store(Home.default())


def folder_of(store: Store, options: Namespace) -> str:
    """The working folder, or `--project`, which may also be a name that `sessions` shows."""
    given = options.project or "."
    if WINDOWS_PATH.match(given):
        return str(given)
    try:
        folder = Path(os.path.expanduser(given)).absolute()
    except FileNotFoundError:
        raise MemtuiError("The working folder is gone. Name a project with --project.") from None
    if not os.path.exists(folder):
        named = [p.path for p in list_projects(store) if given in (p.name, p.path)]
        if len(named) == 1:
            return named[0]
    return str(folder)


def view_of(store: Store, options: Namespace) -> View:
    if options.all:
        return EVERYTHING
    project = find_project(store, folder_of(store, options))
    return View(project.id) if project else GLOBAL_ONLY


def number(text: str, noun: str) -> int:
    digits = text.strip("[]").lstrip("#m")  # agents know fact 12 as [m12]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 18):
        raise NotFoundError(f"There is no {noun} {text}. Its id is a number, such as 12.")
    return int(digits)


def fact_named(store: Store, text: str) -> Fact:
    return get_fact(store, number(text, "fact"))
