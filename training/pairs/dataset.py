"""Reads the labelled pairs, the families of statements and the memories. See README.md."""

import os
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memtui.core.importers.sources.markdown import Rule, rules_in
from memtui.core.semantic.catalogue import EMBEDDER, JUDGE
from memtui.core.semantic.files import CACHE_VARIABLE

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))
import histories  # noqa: E402

MARKS = {"=": "same", "!": "conflict", ">": "supersede", "~": "independent", "+": "overlaps"}
HELD_OUT = {*histories.HELD_OUT, "EntityProcess+agentv", "ClusterCockpit+cc-backend"}
SET_ASIDE = 10  # one pair or family in so many sets the bars, and isn't trained on


class Pair(NamedTuple):
    relation: str  # one of `MARKS`, or "compatible" if all we know is that both hold
    first: str
    second: str


class Family(NamedTuple):
    """Wordings of one claim, and statements that each relate to it in one way."""

    wordings: list[str]
    others: list[tuple[str, str]]  # a relation and a text
    position: str  # of the first wording, if it is real text
    edits: list[str]  # those of the others that were made by changing a few of its words

    def pairs(self, chance: random.Random) -> Iterator[Pair]:
        """Yields each statement once, beside any one wording."""
        if len(self.wordings) > 1:
            yield Pair("same", *chance.sample(self.wordings, 2))
        # Real text is scarce, so it is chosen more often.
        wordings = self.wordings + self.wordings[:1] * 2 * bool(self.position)
        for relation, text in self.others:
            yield Pair(relation, chance.choice(wordings), text)


def model_folders() -> tuple[Path, Path]:
    """Returns the folders of the judge's base and of the embedder."""
    cache = Path(os.environ.get(CACHE_VARIABLE, "")).expanduser()
    if not (cache / JUDGE.folder_name).is_dir():
        raise SystemExit(f"{CACHE_VARIABLE} must name a folder with the models. See README.md.")
    return cache / JUDGE.folder_name, cache / EMBEDDER.folder_name


def is_set_aside(text: str) -> bool:
    return crc32(text.encode()) % SET_ASIDE == 0


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.startswith("# ")]


def _texts(folder: Path) -> Iterator[str]:
    return (path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt")))


def written_pairs(folder: Path = HERE) -> Iterator[Pair]:
    for text in _texts(folder):
        relation = ""
        for line in _lines(text):
            if " || " in line:
                yield Pair(relation, *line.split(" || "))
            else:
                relation = line.strip("[]")


def families(folder: Path, real: Path | None = None) -> Iterator[Family]:
    for text in _texts(folder):
        for block in filter(None, map(_lines, text.split("\n\n"))):
            yield _family([line.split(" ", 1) for line in block], real)


def _family(lines: list[list[str]], real: Path | None) -> Family:
    position = lines[0][1] if lines[0][0] == "@" else ""
    wordings, others, edits = [text_at(real, position)] if position else [], [], []
    for mark, text in lines[bool(position) :]:
        if mark.endswith("e"):
            edits.append(text := _edited(wordings[0], text))
        if mark[0] == "=":
            wordings.append(text)
        elif text not in wordings:  # an edit that no longer applies
            others.append((MARKS[mark[0]], text))
    return Family(wordings, others, position, edits)


def _edited(text: str, edits: str) -> str:
    for edit in edits.split(" ;; "):
        old, _, new = edit.partition(" =>")
        text = text.replace(old, new.strip(), 1)
    return text


@cache
def rules_of(real: Path, project: str) -> list[Rule]:
    return rules_in((real / "rules" / f"{project}.txt").read_text(encoding="utf-8"))


def text_at(real: Path, position: str) -> str:
    kind, project, line, *span = position.split(":")
    if kind == "rules":
        # The line may go on from an earlier one, or be the label of the next.
        rules, at = rules_of(real, project), int(line)
        return min((r for r in rules if r.last_line >= at), key=lambda r: r.line != at).text
    turn = histories.turns(real / "histories", project)[int(line)]
    return " ".join(turn.text[int(span[0]) : int(span[1])].split())


def written_memories(folder: Path = HERE) -> dict[str, list[str]]:
    paths = sorted(folder.glob("memories/*.txt"))
    return {path.stem: _lines(path.read_text(encoding="utf-8")) for path in paths}


def rules_files(real: Path, held_out: bool = False) -> dict[str, list[str]]:
    """Returns each project's rules, which nearly always all hold at once."""
    projects = sorted(path.stem for path in real.glob("rules/*.txt"))
    return {
        project: [*dict.fromkeys(rule.text for rule in rules_of(real, project))]
        for project in projects
        if (project in HELD_OUT) == held_out
    }


def history_pairs(real: Path) -> Iterator[Pair]:
    """Yields the labelled pairs of facts that one project's history holds."""
    for row in histories.labels("pairs"):
        yield Pair(row["relation"], text_at(real, row["older"]), text_at(real, row["newer"]))


def close_pairs(facts: list[str], embed, most: int, least: float) -> Iterator[tuple[str, str]]:
    """Yields each fact after each of the closest earlier ones, as a memory would meet them."""
    import numpy

    vectors = numpy.array([numpy.frombuffer(embed(fact), numpy.int8) for fact in facts], float)
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    for n, fact in enumerate(facts):
        cosines = vectors[:n] @ vectors[n]
        yield from ((facts[m], fact) for m in (-cosines).argsort()[:most] if cosines[m] >= least)
