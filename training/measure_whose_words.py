"""Counts the prompts of `held-out/whose-words.jsonl` that put their statement into force."""

import json
from collections import Counter
from pathlib import Path

from memtui.core.distill.distiller import distill
from memtui.core.model import SURE
from memtui.core.text.stems import stems

ROWS = Path(__file__).parent / "held-out" / "whose-words.jsonl"


def goes_into_force(row: dict[str, str]) -> bool:
    """Whether the row's rule goes into force. A limited one that keeps its limit doesn't."""
    wanted = stems(row["rule"])
    return any(
        claim.confidence >= SURE
        and 2 * len(wanted & stems(claim.text)) >= len(wanted)
        and not (row["kind"] == "limited" and row["limit"] in claim.text.lower())
        for claim in (statement.claim for statement in distill(row["text"]))
    )


def main() -> None:
    rows = [json.loads(line) for line in ROWS.read_text("utf-8").split("\n") if line]
    in_force = Counter(row["kind"] for row in rows if goes_into_force(row))
    for kind, total in Counter(row["kind"] for row in rows).items():
        print(f"{kind:<9} {in_force[kind]} of {total}")


if __name__ == "__main__":
    main()
