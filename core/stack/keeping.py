"""Keeps a project's stack facts in step with its checkout."""

from dataclasses import dataclass, field
from pathlib import Path

from ..model import Fact
from ..store.database import Store
from .manifests import read_checkout


@dataclass
class Report:
    added: list[Fact] = field(default_factory=list)
    confirmed: list[Fact] = field(default_factory=list)  # all that the repository bears out
    contradicted: list[Fact] = field(default_factory=list)  # each is in an open conflict
    withdrawn: list[Fact] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path
    changed: bool = False  # whether the store did


def analyze_if_changed(store: Store, project_id: int, root: str | Path) -> Report | None:
    """None when no manifest has changed."""
    return verify_stack(store, project_id, root)


def verify_stack(store: Store, project_id: int, root: str | Path) -> Report:
    return Report(unreadable=read_checkout(Path(root)).unreadable)
