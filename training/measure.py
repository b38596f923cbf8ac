"""Measures the distiller on `held-out/`, and prints no row of it."""

from collections import Counter, defaultdict

from messages import Mark, Message, read

from memtui.core.distill.distiller import distill
from memtui.core.distill.lessons import reported_lessons
from memtui.core.model import SURE, Scope, Statement
from memtui.core.text.stems import stems


def finds(message: Message, statement: Statement, mark: Mark) -> bool:
    """Whether the statement holds at least half of the marked words that carry meaning."""
    marked = stems(message.text[mark.start : mark.end])
    claim = statement.claim
    return 2 * len(marked & stems(f"{claim.text} {claim.rationale}")) >= len(marked)


def count(message: Message) -> Counter[str]:
    found = reported_lessons(message.text) if message.by_agent else distill(message.text)
    sure = [statement for statement in found if statement.claim.confidence >= SURE]
    n = Counter(facts=len(message.marks), sure=len(sure))
    n["right"] = sum(any(finds(message, s, mark) for mark in message.marks) for s in sure)
    for mark in message.marks:
        claims = [s.claim for s in found if finds(message, s, mark)]
        n["found"] += bool(claims)
        n["in force"] += any(claim.confidence >= SURE for claim in claims)
        n["kind"] += any(claim.kind is mark.kind for claim in claims)
        n["scope"] += any((claim.scope is Scope.GLOBAL) == mark.everywhere for claim in claims)
        n["polarity"] += any(claim.negated == mark.negated for claim in claims)
    if not message.marks:
        n.update({"empty": 1, "junk": bool(sure), "inbox junk": bool(found)})
    return n


def main() -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for message in read("held-out"):
        totals[message.source].update(count(message))
    for source, n in totals.items():
        print(source)
        for name, part, whole in (
            ("precision", "right", "sure"),
            ("recall", "in force", "facts"),
            ("recall with inbox", "found", "facts"),
            ("junk", "junk", "empty"),
            ("junk with inbox", "inbox junk", "empty"),
            *((name, name, "found") for name in ("kind", "scope", "polarity")),
        ):
            print(f"  {name:<18} {n[part] / max(n[whole], 1):.3f}  ({n[part]:d} of {n[whole]:d})")


if __name__ == "__main__":
    main()
