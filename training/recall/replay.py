"""Replays real histories against the facts that were labelled in their earlier sessions.

python training/recall/replay.py HISTORIES [PROJECT...] [--unread]
"""

import argparse
import csv
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

sys.path.insert(0, str(Path(__file__).parents[1]))

import histories

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.config.load import Config
from memtui.core.config.recall import Limits
from memtui.core.curate.remember import remember
from memtui.core.errors import MemtuiError
from memtui.core.model import Kind
from memtui.core.paths import Home
from memtui.core.recall.relevant import relevant_facts
from memtui.core.store.database import Store
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from memtui.core.transcripts.plain import PlainReader

TUNING = (
    "AmbidextrousCoatie+league_analyzer",
    "armelhbobdad+bmad-module-skill-forge",
    "lightfastai+lightfast",
    "palimondo+BookMinder",
    "specstoryai+getspecstory",
)
TEST = ("entireio+cli", "roo-oliv+monodreams")
FOLDER = "/work/project"
ONE_IN = 8  # prompts are in the labelled sample


class Moment(NamedTuple):
    """A prompt, with the store as it stood when the prompt's session began."""

    store: Store
    project_id: int
    turn: histories.Turn
    places: dict[int, str]  # by a fact's id: its line and first character in the history


def is_sampled(turn: histories.Turn) -> bool:
    return crc32(turn.text.encode()) % ONE_IN == 0


def relevance() -> dict[tuple[str, int, str], bool]:
    """Returns whether a fact bears on a prompt, by project, the prompt's line and fact's place."""
    with Path(__file__).with_name("replay.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(r["project"], int(r["line"]), r["fact"]): r["relevant"] == "1" for r in rows}


def marked(project: str) -> dict[int, list[tuple[int, int, Kind | None]]]:
    """Returns by line the facts that are worth keeping, and can be understood alone."""
    found = defaultdict(list)
    for table in ("prompts", "replies"):
        for row in histories.labels(table):
            is_kept = row["grade"] in ("2", "3") and row.get("alone", "1") == "1"
            if row["project"] == project and is_kept:
                kind = Kind(row.get("kind") or "lesson")
                found[int(row["line"])].append((int(row["start"]), int(row["end"]), kind))
    return found


def moments(folder: Path, project: str) -> Iterator[Moment]:
    marks, places, turns = marked(project), {}, histories.turns(folder, project)
    began = clock.now() - len(turns) - clock.DAY
    with tempfile.TemporaryDirectory() as data, open_store(Home.at(Path(data)), Config()) as store:
        project_id = ensure_project(store, FOLDER).id
        for session, group in groupby(turns, lambda turn: turn.session):
            spoken = [*group]
            prompts = [turn for turn in spoken if turn.role == "user"]
            yield from (Moment(store, project_id, turn, places) for turn in prompts)
            lines = (
                {"role": "user", "content": t.text, "timestamp": began + t.line} for t in prompts
            )
            (log := Path(data, f"{session}.jsonl")).write_text("\n".join(map(json.dumps, lines)))
            reader = PlainReader(session=session, folder=FOLDER)
            ingest(store, [log], plain=reader, distill=False)
            for turn in spoken:
                for start, end, kind in marks[turn.line]:
                    with suppress(MemtuiError):  # too long, or a secret
                        fact = remember(store, turn.text[start:end], project_id, kind=kind)
                        places.setdefault(fact.id, f"{turn.line}:{start}")


def replay(folder: Path, project: str, list_unread: bool) -> Counter[str]:
    counts, heard, labels = Counter[str](), defaultdict(list), relevance()
    for store, project_id, turn, places in moments(folder, project):
        has = heard[turn.session]
        _, told = relevant_facts(
            store.db, project_id, turn.text, turn.session, has, clock.now(), Limits()
        )
        has += told
        counts.update({"prompts": 1, "with a fact": bool(told), "facts told": len(told)})
        for fact_id in told if is_sampled(turn) else ():
            label = labels.get((project, turn.line, places[fact_id]))
            counts[{True: "relevant", False: "not", None: "unread"}[label]] += 1
            if label is None and list_unread:
                (text,) = store.column("SELECT text FROM facts WHERE id = ?", (fact_id,))
                print(json.dumps([project, turn.line, places[fact_id], turn.text, text]))
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("projects", nargs="*", default=TEST)
    parser.add_argument("--unread", action="store_true", help="list the pairs that need a label")
    arguments = parser.parse_args()
    for name in arguments.projects:
        print(f"{name}: {dict(replay(arguments.histories, name, arguments.unread))}")
