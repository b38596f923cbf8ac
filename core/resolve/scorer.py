"""Weighs the evidence by logistic regression, with weights from `training/pairs/train.py`."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .evidence import Signs

WEIGHTS = Path(__file__).with_suffix(".toml")
BIAS = "bias"


def inputs(signs: Signs) -> Signs:
    """Roots, because the first word in common tells more than the fifth."""
    return {BIAS: 1.0} | {name: math.sqrt(value) for name, value in signs.items()}


@dataclass(frozen=True)
class Scorer:
    clash: dict[str, float]
    same: dict[str, float]

    def chances(self, signs: Signs) -> tuple[float, float]:
        """How likely two claims are to clash, and to say the same."""
        values = inputs(signs)
        return _chance(self.clash, values), _chance(self.same, values)


def _chance(weights: dict[str, float], values: Signs) -> float:
    return 1 / (1 + math.exp(-sum(weight * values[name] for name, weight in weights.items())))


@cache
def shipped() -> Scorer:
    return Scorer(**tomllib.loads(WEIGHTS.read_text(encoding="utf-8")))
