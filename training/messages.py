"""Reads the labelled messages: the written ones, and the real prompts of the histories."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import histories

from memtui.core.model import Kind

HERE = Path(__file__).parent
KINDS = {kind[0]: kind for kind in Kind}
MARK = re.compile(r"⟦([scdprl])([-g?]*)\|([^⟦⟧]+)⟧")
PLAN = "Implement the following plan"  # an agent wrote the rest
# Of a longer prompt, only the two ends were labelled.
READ_WHOLE, READ_FIRST, READ_LAST = 1700, 1200, 450


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: Kind | None
    grade: int  # 3: nearly any owner would keep it; 2: an owner might; 1: a near miss
    negated: bool = False  # only the written messages say this, and the next
    everywhere: bool = False


@dataclass(frozen=True)
class Message:
    text: str
    marks: tuple[Mark, ...]
    project: str = ""  # none for a written message
    line: int = 0
    by_agent: bool = False

    @property
    def facts(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.grade > 1]

    def grade_of(self, start: int, end: int) -> int:
        """Returns the best grade of a mark that is half of this span, or has half its own in it."""
        return max(
            (
                mark.grade
                for mark in self.marks
                if 2 * (min(end, mark.end) - max(start, mark.start))
                >= min(end - start, mark.end - mark.start)
            ),
            default=0,
        )

    def was_read(self, position: int) -> bool:
        length = len(self.text)
        return length < READ_WHOLE or not READ_FIRST <= position < length - READ_LAST


def written(folder: str = "messages") -> list[Message]:
    return [
        _parse(line, path.stem)
        for path in sorted((HERE / folder).glob("*.txt"))
        for line in path.read_text("utf-8").split("\n")
        if line.strip() and not line.startswith("# ")
    ]


def real(folder: Path) -> list[Message]:
    """Returns the prompts that were labelled: each project's distinct ones of 3 words or more."""
    marks, unread = defaultdict(list), set()
    for row in histories.labels("prompts"):
        place = row["project"], int(row["line"])
        if row["grade"] == "unread":
            unread.add(place)
            continue
        span, kind = (int(row["start"]), int(row["end"])), KINDS.get(row["kind"][:1])
        marks[place].append(Mark(*span, kind, int(row["grade"])))
    found: dict[tuple[str, str], Message] = {}
    for project in histories.projects(folder):
        for _, line, _, role, text in histories.turns(folder, project):
            is_typed = role == "user" and len(text.split()) >= 3 and not text.startswith(PLAN)
            if is_typed and (project, line) not in unread:
                message = Message(text, tuple(marks[project, line]), project, line)
                found.setdefault((project, text), message)
    return list(found.values())


def _parse(line: str, source: str) -> Message:
    rest = line.removeprefix("A: ").replace("\\n", "\n")
    text, marks = "", []
    while found := MARK.search(rest):
        kind, tags, words = found.groups()
        text += rest[: found.start()]
        span, grade = (len(text), len(text) + len(words)), 2 if "?" in tags else 3
        marks.append(Mark(*span, KINDS[kind], grade, "-" in tags, "g" in tags))
        text, rest = text + words, rest[found.end() :]
    if "⟦" in text + rest or "⟧" in text + rest:
        raise ValueError(f"{source}: a mark is malformed in {line!r}")
    return Message(text + rest, tuple(marks), by_agent=line.startswith("A: "))
