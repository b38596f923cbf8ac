"""How far a fact can be relied on today."""

AUTHORITY_WEIGHTS = {1: 0.5, 2: 0.6, 3: 0.8, 4: 0.9, 5: 1.0}  # by model.Authority
OLD_BELOW = 0.25  # facts below this trust are marked as old


def trust(confidence: float, authority: int, days_old: float, half_life_days: float) -> float:
    """A fact's confidence, weighed by its authority and faded by its age."""
    if days_old < -1:  # a wrong clock, so nobody knows its age
        days_old = half_life_days
    fading: float = 0.5 ** (max(days_old, 0.0) / half_life_days)
    return confidence * AUTHORITY_WEIGHTS[authority] * fading


def standing(trust: float, pinned: bool, times_cited: int) -> float:
    """A fact's weight in any ranking. Being cited shows that it is useful, not true."""
    return trust + 0.3 * pinned + times_cited / (times_cited + 3)
