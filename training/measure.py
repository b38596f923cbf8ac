"""Measures the reading of prompts: on real ones by project, and on `held-out/`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import messages
import train
from messages import Mark, Message

from memtui.core.distill import scorer
from memtui.core.distill.distiller import distill
from memtui.core.model import SURE, Scope, Statement
from memtui.core.text.stems import stems

SCORERS = ("fact", "fact-setting", "statement", "statement-setting")
SHARES = (
    ("precision", "right in force", "in force"),
    ("inbox precision", "right in inbox", "in inbox"),
    ("recall", "kept", "facts"),
    ("recall with inbox", "found", "facts"),
    ("with grade 2 too", "any found", "any"),
    ("junk", "junk", "empty"),
    ("junk with inbox", "inbox junk", "empty"),
)


def states(message: Message, statement: Statement, mark: Mark) -> bool:
    """Whether the statement and the marked words share half the meaningful words of the shorter."""
    marked = stems(message.text[mark.start : mark.end])
    said = stems(f"{statement.claim.text} {statement.claim.rationale}")
    return 2 * len(marked & said) >= max(min(len(marked), len(said)), 1)


def count(message: Message, found: list[Statement]) -> Counter[str]:
    """Counts a fact of grade 2 or 3 as right, and one of grade 3 as wanted."""
    n = Counter()
    for statement in found:
        where = "in force" if statement.claim.confidence >= SURE else "in inbox"
        n[where] += 1
        n[f"right {where}"] += any(states(message, statement, mark) for mark in message.facts)
    for mark in (mark for mark in message.marks if mark.grade == 3):
        claims = [s.claim for s in found if states(message, s, mark)]
        n["facts"] += 1
        n["found"] += bool(claims)
        n["kept"] += any(claim.confidence >= SURE for claim in claims)
        n["kind"] += any(claim.kind is mark.kind for claim in claims)
        n["scope"] += any((claim.scope is Scope.GLOBAL) == mark.everywhere for claim in claims)
        n["polarity"] += any(claim.negated == mark.negated for claim in claims)
    for mark in message.facts:
        n.update({"any": 1, "any found": int(any(states(message, s, mark) for s in found))})
    if not message.facts:
        n.update({"empty": 1, "junk": bool(n["in force"]), "inbox junk": bool(found)})
    return n


def report(title: str, results: Iterator[tuple[Message, list[Statement]]], *also: str) -> None:
    n = sum((count(*result) for result in results), Counter())
    print(title)
    for name, part, whole in (*SHARES, *((name, name, "found") for name in also)):
        print(f"  {name:<18} {n[part] / max(n[whole], 1):.3f}  ({n[part]:d} of {n[whole]:d})")


def out_of_fold(real: list[Message]) -> Iterator[tuple[Message, list[Statement]]]:
    """Distils each prompt with the scorers' weights as they were fitted without its project."""
    examples = train.all_clauses(real)
    for n, facts in enumerate(train.cross_validate(real, examples)[0]):
        statements = train.fit_statements(train.without_fold(examples, n))
        for model, fitted in zip(SCORERS, (*facts, *statements), strict=True):
            scorer.weights(model).clear()
            scorer.weights(model).update(fitted)
        yield from ((m, distill(m.text)) for m in real if train.fold_of(m) == n)
    scorer.weights.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, nargs="?")
    folder = parser.parse_args().histories
    held_out = [message for message in messages.written("held-out") if not message.by_agent]
    results = ((message, distill(message.text)) for message in held_out)
    report(f"{len(held_out)} written prompts", results, "kind", "scope", "polarity")
    if folder:
        real = messages.real(folder)
        report(f"{len(real):,} real prompts, by project", out_of_fold(real), "kind")


if __name__ == "__main__":
    main()
