"""Finds broken links, orphans, dangling references and stale pages, in the store and the vaults."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..store.database import Store
from .store import Problem, lint_store
from .vault import lint_vault, vaults_to_lint


def lint(store: Store, folders: Sequence[Path] = (), fix: bool = False) -> list[Problem]:
    """Returns the problems. With `fix`, it repairs them, and marks those that are then gone."""
    roots = vaults_to_lint(store, folders)
    problems = _find_and_fix(partial(lint_store, store), fix)  # first: the pages are made from it
    for root in roots:
        problems += _find_and_fix(partial(lint_vault, store, root), fix)
    return problems


def _find_and_fix(look: Callable[[], Iterable[Problem]], fix: bool) -> list[Problem]:
    found = [*look()]
    repairs = dict.fromkeys(problem.fix for problem in found if problem.fix and fix)
    if not repairs:
        return found
    for repair in repairs:
        repair()
    left = dict.fromkeys(look())
    return [*(replace(p, fixed=True) for p in found if p not in left), *left]
