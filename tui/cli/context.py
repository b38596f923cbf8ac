"""What a command acts on: the store, the project, and the rows that its arguments name."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...core.errors import MemtuiError, NotFoundError, StoreError
from ...core.model import Fact
from ...core.paths import Home
from ...core.repo.folders import WINDOWS_PATH
from ...core.store.database import Store, explained, open_store
from ...core.store.facts import get_fact
from ...core.store.project_identity import find_project
from ...core.store.projects import list_projects
from ...core.store.published import last_action
from ...core.store.store_file import lost_at
from ...core.store.view import EVERYTHING, GLOBAL_ONLY, View
from ...core.text.display import printable


@contextmanager
def own_store() -> Iterator[Store]:
    """What is published follows whatever the command writes, even if it then fails."""
    with open_store(Home.default()) as store:
        if lost_at(store.db) is not None:
            notice = "the store was lost, and this is a new one. See `memtui status`."
            print(f"memtui: {notice}", file=sys.stderr)
        before = last_action(store)
        try:
            yield store
        finally:
            if store.db.total_changes:
                _follow(store, before)


def _follow(store: Store, action_before: int) -> None:
    from ...core.exporters.rules_file import refresh_published, refresh_rules_files

    with suppress(StoreError), explained(store.home.store):  # the command has met that fault too
        refresh = refresh_rules_files if last_action(store) == action_before else refresh_published
        for problem in refresh(store):
            print(f"memtui: {printable(problem)}", file=sys.stderr)


@contextmanager
def store_as_of(options: Namespace, searchable: bool = False) -> Iterator[Store]:
    """The store, or with `--as-of` a read-only one in which memory stands as it did then."""
    with own_store() as store:
        if options.as_of is None:
            yield store
            return
        from ...core.history.moments import last_moment
        from ...core.history.snapshot import PastStore
        from ..format.history import dated

        moment = last_moment(options.as_of)
        with closing(PastStore(store, moment, searchable)) as past:
            if not options.json:
                print(f"Memory as of {dated(moment)}:", file=sys.stderr)
            yield past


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
