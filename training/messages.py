"""Reads the labelled messages."""

import re
from dataclasses import dataclass
from pathlib import Path

from memtui.core.model import Kind

HERE = Path(__file__).parent
KINDS = {kind[0]: kind for kind in Kind}
MARK = re.compile(r"⟦([scdprl])([-g?]*)\|([^⟦⟧]+)⟧")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: Kind
    negated: bool
    everywhere: bool
    doubtful: bool


@dataclass(frozen=True)
class Message:
    text: str
    by_agent: bool
    marks: tuple[Mark, ...]
    source: str


def read(folder: str) -> list[Message]:
    return [
        _parse(line, path.stem)
        for path in sorted((HERE / folder).glob("*.txt"))
        for line in path.read_text("utf-8").split("\n")
        if line.strip() and not line.startswith("# ")
    ]


def _parse(line: str, source: str) -> Message:
    rest = line.removeprefix("A: ").replace("\\n", "\n")
    text, marks = "", []
    while found := MARK.search(rest):
        kind, tags, words = found.groups()
        text += rest[: found.start()]
        span = len(text), len(text) + len(words)
        marks.append(Mark(*span, KINDS[kind], "-" in tags, "g" in tags, "?" in tags))
        text, rest = text + words, rest[found.end() :]
    if "⟦" in text + rest or "⟧" in text + rest:
        raise ValueError(f"{source}: a mark is malformed in {line!r}")
    return Message(text + rest, line.startswith("A: "), tuple(marks), source)
