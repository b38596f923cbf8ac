"""Linear models over named features. `training/train.py` makes their weights."""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

from ..model import SURE

WEIGHTS = Path(__file__).with_name("weights")
BIAS = "(bias)"
USUAL_FEATURES = 70
UNIT = 100  # weights are stored as whole hundredths

# Log odds, from which a clause is proposed, and from which it goes into force.
PLAUSIBLE_FROM = -0.3
SURE_FROM = 2.2
LEAST_CONFIDENCE = 0.45
MOST_CONFIDENCE = 0.95


@cache
def weights(model: str) -> dict[str, int]:
    loaded: dict[str, int] = json.loads((WEIGHTS / f"{model}.json").read_bytes())
    return loaded


def log_odds(model: str, features: Sequence[str]) -> float:
    known = weights(model)
    total = sum(map(known.get, features, repeat(0))) * damping(len(features))
    return (known[BIAS] + total) / UNIT


def damping(features: int) -> float:
    """So that a long clause isn't surer for its length alone."""
    return math.sqrt(USUAL_FEATURES / features)


def confidence(odds: float) -> float:
    """Rises with the log odds, and meets the resolver's threshold at ours."""
    if odds < SURE_FROM:
        share = (odds - PLAUSIBLE_FROM) / (SURE_FROM - PLAUSIBLE_FROM)
        return math.floor(100 * (LEAST_CONFIDENCE + share * (SURE - LEAST_CONFIDENCE))) / 100
    return round(MOST_CONFIDENCE - (MOST_CONFIDENCE - SURE) * math.exp(SURE_FROM - odds), 2)
