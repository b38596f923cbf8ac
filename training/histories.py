"""Reads the public histories, and the labels that point into them. See README.md."""

import csv
import gzip
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).parent / "labels"
FOLDS = (  # projects that share authors stay together, and the folds are of a like size
    ("entireio",),
    ("AmbidextrousCoatie", "Firedogs2x", "IngoS11"),
    ("palimondo", "151henry151", "BenjaminScholtens", "ChrisGVE", "ClusterCockpit"),
    ("lightfastai", "roo-oliv", "EntityProcess", "ASRagab"),
    ("specstoryai", "armelhbobdad", "PackmindHub", "desplega-ai"),
)
# Kept for measuring whole sessions, and never trained on.
HELD_OUT = {"obsessiondb+chkit", "FSM1+cipher-box", "entireio+git-sync", "melagiri+code-insights"}


class Turn(NamedTuple):
    project: str
    line: int  # in the project's file, from 0
    session: str
    role: str
    text: str


@cache
def turns(folder: Path, project: str) -> list[Turn]:
    with gzip.open(folder / f"{project}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = enumerate(map(json.loads, lines))
        return [Turn(project, n, row["session"], row["role"], row["text"]) for n, row in rows]


def projects(folder: Path) -> list[str]:
    """Returns the projects that may be trained on."""
    found = {path.name.removesuffix(".jsonl.gz") for path in folder.glob("*.jsonl.gz")}
    if not found:
        raise SystemExit(f"{folder} holds no histories. See training/README.md.")
    return sorted(found - HELD_OUT)


def owner(project: str) -> str:
    return project.partition("+")[0]


def fold(project: str) -> int:
    return next(n for n, owners in enumerate(FOLDS) if owner(project) in owners)


def labels(name: str) -> Iterator[dict[str, str]]:
    """Yields the rows of a table in `labels/`."""
    with (LABELS / f"{name}.tsv").open(encoding="utf-8", newline="") as rows:
        yield from csv.DictReader(rows, delimiter="\t")
