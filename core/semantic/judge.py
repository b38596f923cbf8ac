"""Runs the model that judges how two facts relate."""

from typing import NamedTuple, Protocol


class Chances(NamedTuple):
    """How likely each relation is. What is left of 1 is the chance that both facts simply hold."""

    conflict: float  # they can't both hold
    change: float  # nor can they here, and the newer announces that it replaces the older
    same: float

    @property
    def clash(self) -> float:
        return self.conflict + self.change


class Judge(Protocol):
    def chances(self, older: str, newer: str) -> Chances: ...
