"""Weighs the evidence with small decision trees, which `training/pairs/train.py` writes."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .evidence import Signs

WEIGHTS = Path(__file__).with_suffix(".toml")

Tree = Any  # a number, or [the sign's index, a threshold, the tree up to it, the tree above it]


@dataclass(frozen=True)
class Scorer:
    signs: list[str]
    clash: list[Tree]
    same: list[Tree]

    def chances(self, signs: Signs) -> tuple[float, float]:
        """How likely two claims are to clash, and to say the same."""
        values = [signs[name] for name in self.signs]
        return _chance(self.clash, values), _chance(self.same, values)


def _chance(trees: list[Tree], values: list[float]) -> float:
    total = 0.0
    for node in trees:
        while type(node) is list:
            node = node[2] if values[node[0]] <= node[1] else node[3]
        total += node
    return 1 / (1 + math.exp(-total))


@cache
def shipped() -> Scorer:
    return Scorer(**tomllib.loads(WEIGHTS.read_text(encoding="utf-8")))
