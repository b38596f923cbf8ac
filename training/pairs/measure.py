"""Scores the comparison of facts on what nothing was trained on, in throwaway stores.

It judges with the local models if MEMTUI_MODEL_CACHE holds them, and otherwise by the rules alone.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from unittest.mock import patch

import dataset
from dataset import HERE, Pair

import memtui
from memtui.core.semantic.judge import load_judge

HELD_OUT = HERE.parent / "held-out"
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "MEMTUI_MODEL_CACHE")
BARS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@contextmanager
def new_memory() -> Iterator[tuple[memtui.Memory, Path]]:
    """In a home folder of its own, so that none of your agents' files is followed."""
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    with tempfile.TemporaryDirectory() as scratch:
        (project := Path(scratch, "project").resolve()).mkdir()
        with (
            patch.dict(os.environ, kept, clear=True, HOME=scratch, USERPROFILE=scratch),
            memtui.open(project=project, home=Path(scratch, "store")) as memory,
        ):
            yield memory, project


def outcome(pair: Pair) -> str:
    with new_memory() as (memory, _):
        first, second = map(memory.facts.remember, (pair.first, pair.second))
        if first.id == second.id:
            return "same"
        if memory.conflicts.list():
            return "conflict"
        return "independent" if memory.facts.get(first.id).in_force else "supersede"


def score_pairs(pairs: list[Pair]) -> None:
    n = Counter((pair.relation, outcome(pair)) for pair in pairs)
    total = Counter(pair.relation for pair in pairs)
    lost = n["supersede", "same"] + sum(
        n[truth, got] for truth in ("conflict", "independent") for got in ("same", "supersede")
    )
    false = n["independent", "conflict"] + n["same", "conflict"]
    print(
        f"{len(pairs)} pairs: accuracy {sum(n[kind, kind] for kind in total) / len(pairs):.3f},"
        f" conflicts found {n['conflict', 'conflict'] / total['conflict']:.3f},"
        f" false conflicts {false / (total['independent'] + total['same']):.3f},"
        f" silently lost {lost / (len(pairs) - total['same']):.3f},"
        f" changes followed {n['supersede', 'supersede'] / total['supersede']:.3f},"
        f" repeats merged {n['same', 'same'] / total['same']:.3f}"
    )


def score_memory(name: str, facts: list[str]) -> None:
    with new_memory() as (memory, _):
        ids = {memory.facts.remember(text).id for text in facts}
        left = sum(memory.facts.get(fact_id).in_force for fact_id in ids)
        print(
            f"{name}, {len(facts)} compatible facts: {len(memory.conflicts.list())} conflicts,"
            f" {len(facts) - left} merged or retired"
        )


def score_rules(real: Path) -> None:
    """Follows each held-out file, and then a note of Claude Code's that contradicts one rule."""
    n, families = Counter(), [*dataset.families(HELD_OUT / "real", real)]
    for name in dataset.rules_files(real, held_out=True):
        with new_memory() as (memory, project):
            subprocess.run(["git", "init", "--quiet", str(project)], check=True)
            (project / "AGENTS.md").write_bytes((real / "rules" / f"{name}.txt").read_bytes())
            notes = Path.home() / ".claude/projects" / re.sub(r"[\W_]", "-", str(project))
            (note := notes / "memory/MEMORY.md").parent.mkdir(parents=True)
            memory.files.follow()
            held = {fact.text: fact.id for fact in memory.facts.list() if fact.is_listed}
            n.update(facts=len(held), conflicts=len(memory.conflicts.list()))
            for family in (family for family in families if family.wordings[0] in held):
                for rival in (text for relation, text in family.others if relation == "conflict"):
                    note.write_text(f"## Worth knowing\n- {rival}\n", encoding="utf-8")
                    memory.files.follow()
                    disputed = memory.conflicts.of(held[family.wordings[0]])
                    is_found = any(conflict.newer.text not in held for conflict in disputed)
                    kind = "edited" if rival in family.edits else "reworded"
                    n.update({kind: 1, (kind, "found"): is_found})
                    note.unlink()
                    memory.files.follow()
    print(f"{n['facts']} real rules: {n['conflicts']} conflicts")
    for kind in ("edited", "reworded"):
        print(f"planted contradictions, {kind}: {n[kind, 'found']} of {n[kind]} found")


def show_bars() -> None:
    """Prints the share of each relation's set-aside pairs that passes each bar."""
    judge, chance = load_judge(dataset.model_folders()[0]), random.Random(0)
    families = dataset.families(HERE / "families")
    pairs = [p for f in families if dataset.is_set_aside(f.wordings[0]) for p in f.pairs(chance)]
    pairs += [pair for pair in dataset.written_pairs() if dataset.is_set_aside(pair.first)]
    judged = [(pair.relation, judge.chances(pair.first, pair.second)) for pair in pairs]
    print(f"{len(pairs)} pairs".ljust(22), *(f"{bar:5}" for bar in BARS))
    for name, relation in product(("clash", "change", "same"), dataset.MARKS.values()):
        given = [getattr(chances, name) for truth, chances in judged if truth == relation]
        shares = (sum(one >= bar for one in given) / len(given) for bar in BARS)
        print(f"{name} of {relation}".ljust(22), *(f"{share:.3f}" for share in shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, nargs="?", help="the folder that holds rules/")
    parser.add_argument("--bars", action="store_true", help="only show what passes each bar")
    options = parser.parse_args()
    if options.bars:
        raise SystemExit(show_bars())
    score_pairs([*dataset.written_pairs(HELD_OUT / "pairs")])
    for name, facts in dataset.written_memories(HERE / "unseen").items():
        score_memory(name, facts)
    if options.real:
        score_rules(options.real)
