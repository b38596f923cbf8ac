"""Checks a clash with a fact that came from the repository against the checkout itself.

Such a fact is worded for the whole project, so by words alone "npm for the docs site" would clash
with "The package manager is pnpm".
"""

from ..model import Authority, Fact
from ..repo.folders import is_foreign
from ..store.database import Store

SPEAKER = "repository"
# Of a fact's receipts: the repository gave one, and none of the others weighs as much.
RESTS_ON_IT = (
    f"max(speaker = '{SPEAKER}')"
    f" AND min(speaker = '{SPEAKER}' OR authority < {Authority.REPOSITORY:d})"
)


def is_real_clash(store: Store, a: Fact, b: Fact) -> bool:
    """Whether the checkout confirms the clash, or neither fact rests on it alone."""
    return all(
        _contradicts(ours, other) for ours, other in ((a, b), (b, a)) if _rests_on_it(store, ours)
    )


def _rests_on_it(store: Store, fact: Fact) -> bool:
    query = f"SELECT {RESTS_ON_IT} FROM receipts WHERE fact_id = ?"
    return fact.authority is Authority.REPOSITORY and bool(store.value(query, (fact.id,)))


def _contradicts(ours: Fact, other: Fact) -> bool:
    from ..stack.compare import judge  # seldom needed, and slow to import
    from ..stack.survey import is_worded_for, survey

    if not ours.project_path or is_foreign(ours.project_path):
        return False
    against = judge(other, survey(ours.project_path)).against
    return any(is_worded_for(ours.text, finding) for finding in against)
