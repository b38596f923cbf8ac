"""Scores facts, and keeps what each score is made of: its terms' shares, and the bonuses."""

from dataclasses import dataclass

from ..store.database import Store
from ..store.rank import phrase_scores
from ..text.terms import WITH_FACTS, any_of
from ..trust import rank_boosts
from .files import facts_about
from .plan import Plan
from .query import GUESS_STRENGTH

PATH_BONUS = 0.5
DATE_BONUS = 0.5


@dataclass(frozen=True)
class Why:
    """The parts of a fact's score."""

    terms: dict[str, float]  # by the word that matched
    bonuses: dict[str, float]  # by their reason

    @property
    def score(self) -> float:
        return sum(self.terms.values()) + sum(self.bonuses.values())


def term_shares(store: Store, plan: Plan, index: str) -> dict[int, dict[str, float]]:
    """Returns each matching fact's score by word. Of a term's spellings only the best counts."""
    phrases, condition = plan.phrases, plan.fact_condition
    if (chosen := _candidates(store, plan, index)) is not None:
        condition = f"+docid IN ({','.join(map(str, chosen))}) AND {condition}"
    weighted = [
        [
            (phrases.index(phrase), term.weight * (1 if phrase in term.phrases else GUESS_STRENGTH))
            for phrase in term.spellings
        ]
        for term in plan.terms
    ]
    shares: dict[int, dict[str, float]] = {}
    for fact_id, scores in phrase_scores(store.db, phrases, condition, index).items():
        shares[fact_id] = {}
        for spellings in weighted:
            # The typed word, where it stands, and not a completion that has the same stem.
            held = [(weight, scores[place], -place) for place, weight in spellings if scores[place]]
            if held:
                weight, score, place = max(held)
                shares[fact_id][phrases[-place]] = weight * score
    return shares


def _candidates(store: Store, plan: Plan, index: str) -> set[int] | None:
    """Returns each term's newest facts and those with all terms, or None if all can be ranked."""
    budget = plan.budget.facts
    if store.value(f"SELECT coalesce(max(docid), 0) FROM {index}_docsize") <= budget:
        return None
    limit = budget // (len(plan.terms) + 1)
    query = f"""SELECT docid FROM {index} {WITH_FACTS} WHERE {index} MATCH ?
        AND {plan.fact_condition} ORDER BY docid DESC LIMIT {limit}"""
    each = [any_of(term.spellings) for term in plan.terms]
    # Only some builds of FTS4 know parentheses, so each spelling of the last term is asked apart.
    *others, last = plan.terms
    all_others = " ".join(any_of([term.name]) for term in others)
    together = [f"{all_others} {any_of([one])}" for one in last.spellings[:3] if others]
    chosen: set[int] = set()
    for expression in (*each, *together):
        ids = store.column(query, (expression,))
        plan.cut_short |= len(ids) == limit
        chosen.update(ids)
    return chosen


def explain_scores(store: Store, plan: Plan, scores: dict[int, float]) -> dict[int, Why]:
    """Divides each score among its terms, and adds the fact's bonuses."""
    lifted = rank_boosts(store.db, [*scores], store.now(), store.config.general.half_life_days)
    typed = (piece.strip("\"'`,;?()").replace("\\", "/") for piece in plan.text.split())
    files = [piece for piece in typed if "/" in piece or "." in piece.strip(".")]
    on_path = {*facts_about(store, [*files, *plan.bounds.files], [*scores])}
    query = f"""SELECT fact_id FROM receipts
        WHERE fact_id IN ({",".join(map(str, scores))}) AND {plan.period_condition}"""
    said_then = set(store.column(query) if plan.period else ())
    found = {}
    for fact_id, lift in lifted.items():
        own = plan.shares.get(fact_id) or {"meaning": 1.0}
        scale = scores[fact_id] / sum(own.values())
        lift["path"] = PATH_BONUS if fact_id in on_path else 0
        lift["date"] = DATE_BONUS if fact_id in said_then else 0
        terms = {word: share * scale for word, share in own.items()}
        found[fact_id] = Why(terms, {reason: bonus for reason, bonus in lift.items() if bonus})
    return found
