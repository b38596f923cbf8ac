"""Reads the labelled pairs and the memories, and scores `compare` on them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from zlib import crc32

from memtui.core.distill.clause_parts import announces_change, take_apart, tidy
from memtui.core.model import Claim, Kind
from memtui.core.resolve.compare import Relation, compare

HERE = Path(__file__).parent
STRANGERS = 700
CHANGES = 40


@dataclass(frozen=True)
class Pair:
    relation: str  # conflict, supersede, same or independent
    first: str
    second: str
    source: str


Judged = tuple[Pair, str]


def _lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]


def labelled(folder: Path = HERE) -> Iterator[Pair]:
    for path in sorted(folder.glob("*.txt")):
        relation = ""
        for line in _lines(path):
            if " || " in line:
                first, second = line.split(" || ")
                yield Pair(relation, first, second, path.stem)
            else:
                relation = line.strip("[]")


def compatible(folder: Path = HERE) -> Iterator[Pair]:
    """Yields every pair of facts within each memory."""
    for path in sorted(folder.glob("memories/*.txt")):
        for first, second in combinations(_lines(path), 2):
            yield Pair("independent", first, second, path.stem)


def strangers() -> Iterator[Pair]:
    """Yields pairs from a sample of the facts in the distiller's messages, of many projects."""
    texts = (path.read_text(encoding="utf-8") for path in HERE.parent.glob("messages/*.txt"))
    facts = {fact for text in texts for fact in re.findall(r"⟦[^|⟧]*\|([^⟧]*)⟧", text)}
    shuffled = sorted(facts, key=lambda fact: crc32(fact.encode()))
    # Changes are rare, and do the most harm when they are taken to be about something else.
    changes = [*filter(announces_change, shuffled[STRANGERS:])][-CHANGES:]
    for first, second in combinations([*shuffled[:STRANGERS], *changes], 2):
        yield Pair("independent", first, second, "messages")


@cache
def claim(text: str) -> Claim:
    parts = take_apart(tidy(text))
    return Claim(
        text=text, kind=Kind.CONVENTION, negated=parts.negated, alternatives=parts.alternatives
    )


def judge(pairs: Iterable[Pair]) -> Iterator[Judged]:
    """Yields each pair with what the resolver would make of the second, said after the first."""
    for pair in pairs:
        relation = compare(claim(pair.first), claim(pair.second)).relation
        if relation is Relation.CLASH:
            yield pair, "supersede" if announces_change(pair.second) else "conflict"
        else:
            yield pair, "same" if relation is Relation.SAME else "independent"


def report(pairs: list[Judged], memories: list[Judged], misses: bool) -> None:
    for pair, got in (*pairs, *memories):
        if misses and got != pair.relation:
            print(f"{pair.relation} read as {got}: {pair.first} || {pair.second}")
    n = Counter((pair.relation, got) for pair, got in pairs)
    total = Counter(pair.relation for pair, _ in pairs)
    lost = n["supersede", "same"] + sum(
        n[truth, got] for truth in ("conflict", "independent") for got in ("same", "supersede")
    )
    false = n["independent", "conflict"] + n["same", "conflict"]
    print(
        f"{len(pairs)} pairs: accuracy {sum(n[kind, kind] for kind in total) / len(pairs):.3f},"
        f" conflicts found {n['conflict', 'conflict'] / total['conflict']:.3f},"
        f" false conflicts {false / (total['independent'] + total['same']):.3f},"
        f" silently lost {lost / (len(pairs) - total['same']):.3f}"
    )
    for source in dict.fromkeys(pair.source for pair, _ in memories):
        outcomes = Counter(got for pair, got in memories if pair.source == source)
        print(
            f"memory {source}, {outcomes.total()} pairs: {outcomes['conflict']} conflicts,"
            f" {outcomes['supersede']} retired, {outcomes['same']} merged"
        )
