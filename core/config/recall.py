"""The settings that shape what an agent is told."""

MAX_TOKENS = 800
MIN_TRUST = 0.0
HALF_LIFE_DAYS = 30.0


class Limits:
    def __init__(
        self,
        max_tokens: int = MAX_TOKENS,
        min_trust: float = MIN_TRUST,
        half_life_days: float = HALF_LIFE_DAYS,
    ) -> None:
        self.max_tokens = max_tokens
        self.min_trust = min_trust
        self.half_life_days = half_life_days
