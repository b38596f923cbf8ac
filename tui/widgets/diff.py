"""A plan to edit files, as a diff with the files' line numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content

from ...core.api.drift import Edit, Plan
from ..format.files import file_name, with_short_paths
from .lines import MUTED, text, wrap
from .listing import Heading
from .rows import MARGINS, Rows

HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
STYLES = {"-": "$text-error", "+": "$text-success", " ": MUTED}
CHANGED = {"-": "bold strike", "+": "bold underline"}
WORDS = re.compile(r"\s+|\S+")
WARNING = "$text-warning"
TALLEST = 200  # lines; no screen is higher


class DiffLine(NamedTuple):
    lead: str
    said: str
    style: str
    sign: str = ""
    changed: tuple[int, int] | None = None  # the part that differs, if most of the line stays


class Diff(Rows[tuple[int, DiffLine]]):
    """It has no cursor: the keys that move one scroll it. It is as high as its lines."""

    def __init__(self) -> None:
        super().__init__(_draw, identify=lambda row: row[0], id="diff")

    def show_plan(self, plan: Plan | None, folder: str) -> None:
        lines: list[DiffLine | Heading] = []
        for edit in plan.edits if plan else ():
            lines.append(
                Heading(file_name(edit.path, folder), "a new file" if edit.creates else "")
            )
            lines += _narrowed([*_lines_of(edit)])
        if plan and plan.problems:
            lines += [
                Heading("Can't be mended"),
                *(DiffLine("", with_short_paths(p), WARNING) for p in plan.problems),
            ]
        rows = [line if isinstance(line, Heading) else (n, line) for n, line in enumerate(lines)]
        self.show(rows, reset=True)
        self.refresh(layout=True)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        room = max(width - MARGINS, 8)
        heights = (
            1 + bool(n) if isinstance(row, Heading) else len(_draw(row, room))
            for n, row in enumerate(self.items[:TALLEST])
        )
        return sum(heights)

    def action_step(self, direction: int) -> None:
        self._scroll(direction)

    @property
    def _shows_cursor(self) -> bool:
        return False


def _lines_of(edit: Edit) -> Iterator[DiffLine]:
    if edit.note:  # it names a link's target
        yield DiffLine(
            "", with_short_paths(edit.note), f"bold {WARNING}" if edit.outside else WARNING
        )
    numbers: dict[str, int] = {}
    for line in edit.diff.split("\n"):
        if hunk := HUNK.match(line):
            if numbers:
                yield DiffLine("   ⋮", "", MUTED)
            numbers = {"-": int(hunk[1]), "+": int(hunk[2])}
        elif numbers and (sign := line[:1]) in STYLES:
            number = numbers.get(sign, numbers["-"])
            yield DiffLine(f"{number:>4} {sign} ", line[1:], STYLES[sign], sign)
            for side in numbers:
                numbers[side] += sign in (side, " ")


def _narrowed(lines: list[DiffLine]) -> list[DiffLine]:
    """Picks out what differs where one line replaces another, which may be a whole paragraph."""
    signs = "".join(line.sign or " " for line in lines)
    for pair in re.finditer(r"(?<!-)-\+(?!\+)", signs):
        old, new = (WORDS.findall(lines[pair.start() + n].said) for n in (0, 1))
        start = _alike(old, new)
        end = _alike(old[start:][::-1], new[start:][::-1])
        if 2 * (start + end) > min(len(old), len(new)):
            for place, words in enumerate((old, new), pair.start()):
                span = len("".join(words[:start])), len("".join(words[: len(words) - end]))
                lines[place] = lines[place]._replace(changed=span)
    return lines


def _alike(a: list[str], b: list[str]) -> int:
    """Returns how many words both begin with."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((count for count, (x, y) in pairs if x != y), min(len(a), len(b)))


def _draw(row: tuple[int, DiffLine], width: int) -> list[Content]:
    lead, said, style, sign, changed = row[1]
    content = text((said, style))
    if changed:
        start, end = changed
        content = text(said[:start], (said[start:end], f"{CHANGED[sign]} {style}"), said[end:])
    return wrap(content, width, (lead, style))
