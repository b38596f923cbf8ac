"""How the command line and the app put a fact's ties to code into words."""

from ...core.model import Fact
from ...core.store.database import Store
from ...core.verify.links import PATHS, Link, links_of
from . import words


def link_row(link: Link) -> tuple[str, str]:
    """A label, and what follows it."""
    if link.gone_at:
        was = f", last in {link.path}" * (link.path != link.name)
        return "Gone", f"{link.kind} {link.name}{was} (noticed {words.day(link.gone_at)})"
    if link.renamed:
        return "Renamed", f"{link.name} is now {link.path}"
    found = link.path if link.kind in PATHS else f"{link.name}, {link.place}"
    return link.kind.capitalize(), found


def link_rows(store: Store, fact: Fact) -> list[tuple[str, str]]:
    """A retired fact's links are no longer kept up."""
    is_kept = fact.in_force or fact.status == "proposed"
    return [*dict.fromkeys(map(link_row, links_of(store, fact.id)))] if is_kept else []
