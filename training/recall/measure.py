"""Measures how often recall is silent on unrelated prompts, and finds a fact for related ones.

python training/recall/measure.py tuning|test|blind [--mistakes] [--search [--model FOLDER]]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memtui.core import clock
from memtui.core.config.load import Config
from memtui.core.config.recall import Limits
from memtui.core.curate.remember import remember
from memtui.core.model import Fact
from memtui.core.paths import Home
from memtui.core.recall.relevant import MOST_FACTS, relevant_facts
from memtui.core.search.find import search_facts
from memtui.core.semantic.setup import turn_on
from memtui.core.semantic.vectors import embed_missing
from memtui.core.store.database import Store
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import View

RELATED = ("direct", "paraphrase", "related long", "related paste")
UNRELATED = ("elsewhere", "near", "reply", "long", "paste")


@dataclass(frozen=True)
class Prompt:
    section: str
    text: str
    keys: list[str]


@dataclass(frozen=True)
class Memory:
    name: str
    store: Store
    project_id: int
    ids: dict[str, int]
    prompts: list[Prompt]


def read(path: Path) -> tuple[dict[str, str], list[Prompt]]:
    facts, prompts, section = {}, [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            section = line[3:]
        elif section == "facts":
            key, text = line.split(": ", 1)
            assert key not in facts, key
            facts[key] = text
        elif section in RELATED:
            keys, text = line.split(" | ", 1)
            prompts.append(Prompt(section, text.replace("\\n", "\n"), keys.split(",")))
        elif section in UNRELATED:
            prompts.append(Prompt(section, line.replace("\\n", "\n"), []))
    return facts, prompts


@contextmanager
def memory_of(path: Path) -> Iterator[Memory]:
    facts, prompts = read(path)
    with tempfile.TemporaryDirectory() as data, open_store(Home.at(Path(data)), Config()) as store:
        project_id = ensure_project(store, f"/work/{path.stem}").id
        ids = {key: remember(store, text, project_id).id for key, text in facts.items()}
        yield Memory(f"{path.stem}, {len(facts)} facts", store, project_id, ids, prompts)


def injected(memory: Memory, text: str) -> list[int]:
    return relevant_facts(memory.store.db, memory.project_id, text, "", [], clock.now(), Limits())[
        1
    ]


def searched(memory: Memory, text: str) -> list[int]:
    found = search_facts(memory.store, View(memory.project_id), text, MOST_FACTS)
    return [hit.id for hit in found if isinstance(hit, Fact)]


def measure(part: str, options: argparse.Namespace) -> None:
    right, total = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for path in sorted(Path(__file__).with_name(part).glob("*.txt")):
        with memory_of(path) as memory:
            if options.model:
                turn_on(memory.store.home, options.model)
                embed_missing(memory.store)
            for prompt in memory.prompts:
                if options.search and not prompt.keys:
                    continue  # a search is never silent on purpose
                told = (searched if options.search else injected)(memory, prompt.text)
                labelled = {memory.ids[key] for key in prompt.keys}.intersection(told)
                is_right = bool(labelled) if prompt.keys else not told
                for group in ("all", prompt.section, memory.name):
                    right["found" if prompt.keys else "silent", group] += is_right
                    total["found" if prompt.keys else "silent", group] += 1
                right["told facts that are labelled", "all"] += len(labelled)
                total["told facts that are labelled", "all"] += len(told)
                if options.mistakes and not is_right:
                    keys = [key for key, fact_id in memory.ids.items() if fact_id in told]
                    print(f"{prompt.text[:80]!r}: wanted {prompt.keys}, told {keys}")
    for row in sorted(total, key=lambda row: (row[0], "," in row[1], row[1])):
        print(f"{': '.join(row):40} {right[row] / total[row]:6.1%}  {right[row]}/{total[row]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("tuning", "test", "blind"))
    parser.add_argument("--mistakes", action="store_true", help="list them; for tuning only")
    parser.add_argument("--search", action="store_true", help="measure `memtui recall` instead")
    parser.add_argument("--model", type=Path, help="with semantic recall, from this folder")
    arguments = parser.parse_args()
    measure(arguments.part, arguments)
