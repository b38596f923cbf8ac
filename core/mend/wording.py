"""How a fact is worded in a file, and whether it belongs there."""

import re
from pathlib import Path

from ..exporters.rules_file import shows_in_git
from ..model import Fact, Kind, Scope
from ..recall.facts import in_context
from ..review.drift import identity
from ..store.database import Store
from ..store.followed import lines_of
from ..text.sections import parts_named
from .compare import is_alike
from .page import Page

FIRST_PERSON = re.compile(r"\bI\b|\b[Mm][ey]\b")


def stated(fact: Fact, beside: Fact | None = None) -> str:
    """Returns a fact's words after the paths and the headings that limit it.

    In the place of another fact, those that it shares with that one go without saying.
    """
    paths = [f"`{path}`" for path in fact.limited_to if not (beside and path in beside.paths)]
    is_limited = parts_named(fact) and not (beside and beside.context == fact.context)
    return in_context(fact.text, fact.context if is_limited else "", ", ".join(paths))


def has_already(store: Store, path: Path, page: Page, fact: Fact) -> bool:
    """Whether a file says it: in these words, in others, or in the block that we publish."""
    file, quotes = identity(path), {rule.quote for rule in page.rules}
    lines = (line for line in lines_of(store, [fact.id]) if identity(line.path) == file)
    return any(line.quote in quotes for line in lines) or says(page, fact)


def says(page: Page, fact: Fact) -> bool:
    wordings = (fact.text, stated(fact), *fact.aliases)
    is_published = f"- [m{fact.id}] " in page.text
    return is_published or any(is_alike(r.text, words) for r in page.rules for words in wordings)


def is_personal(store: Store, fact: Fact) -> bool:
    """Whether it is the person's own affair: a taste, a global fact, or a line of a local file."""
    files = [line.path for line in lines_of(store, [fact.id])]
    is_local = bool(files) and all(file.endswith(".local.md") for file in files)
    return fact.scope is Scope.GLOBAL or fact.kind is Kind.PREFERENCE or is_local


def is_the_teams(path: Path) -> bool:
    return not path.name.endswith(".local.md") and shows_in_git(path)
