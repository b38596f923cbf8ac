"""What `lint` found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum


class Check(StrEnum):
    BROKEN_LINK = "broken link"
    ORPHAN = "orphan"
    DANGLING = "dangling reference"
    STALE = "stale"


@dataclass(frozen=True)
class Problem:
    check: Check
    vault: str | None  # None: in the store
    subject: str  # such as a fact, or a page's path
    finding: str
    remedy: str
    # Only what loses nothing. Problems may share one, which then runs once.
    fix: Callable[[], object] | None = field(default=None, compare=False)
    is_note: bool = False  # worth knowing, but nothing is wrong
    fixed: bool = False
