"""Linear models over named features. `training/train.py` makes their weights."""

import json
import math
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from pathlib import Path

from ..model import SURE

WEIGHTS = Path(__file__).with_name("weights")
UNIT = 100  # weights are stored as whole hundredths

# Log odds, from which a clause is proposed, and from which it goes into force.
PLAUSIBLE_FROM = 0.0
SURE_FROM = 2.3
LEAST_CONFIDENCE = 0.45
MOST_CONFIDENCE = 0.95


@cache
def weights(model: str) -> dict[str, int]:
    loaded: dict[str, int] = json.loads((WEIGHTS / f"{model}.json").read_bytes())
    return loaded


def log_odds(model: str, features: Iterable[str]) -> float:
    return sum(map(weights(model).get, features, repeat(0))) / UNIT


def confidence(odds: float) -> float:
    """Rises with the log odds, and meets the resolver's threshold at ours."""
    if odds < SURE_FROM:
        share = (odds - PLAUSIBLE_FROM) / (SURE_FROM - PLAUSIBLE_FROM)
        return math.floor(100 * (LEAST_CONFIDENCE + share * (SURE - LEAST_CONFIDENCE))) / 100
    return round(MOST_CONFIDENCE - (MOST_CONFIDENCE - SURE) * math.exp(SURE_FROM - odds), 2)
