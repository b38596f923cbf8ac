"""Finds Markdown's code blocks and front matter, and a vault page's key. Writes code blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

OPENING = re.compile(r"([\s>]*+(?:(?:[-*+]|\d++[.)])\s++)?)(`{3,}+(?!.*`)|~{3,}+)\s*([\w+#.-]*)")
TYPED_MARK = re.compile(r'```|~~~|"""')
FENCED = r"(```|~~~).*?(?:\1|\Z)"  # for patterns that drop code wherever in a line it starts
FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.S | re.M)
FIELD = re.compile(r"^([\w-]+):[ \t]*(.*)$", re.MULTILINE)
NOTHING = ("null", "~", "None")
KEY_PROPERTY = "memtui"
KEY = re.compile(rf"""^(?:# )?{KEY_PROPERTY}: *["']?([a-z]+-[0-9a-f]+)""", re.MULTILINE)


@dataclass
class Block:
    """A run of prose, or a code block with its fences."""

    lines: list[str]
    fence: str = ""  # empty for prose
    lead: str = ""  # what stands before the opening fence: an indent, `>` or a bullet
    language: str = ""
    is_open: bool = False  # the text ends before the closing fence

    @property
    def code(self) -> list[str]:
        return self.lines[1:] if self.is_open else self.lines[1:-1]


def blocks(text: str, typed: bool = False) -> list[Block]:
    """Splits a text into prose and code blocks.

    `typed`: a person typed it, so a fence counts anywhere in a line, and so do three quotes.
    """
    found: list[Block] = []
    for line in text.split("\n"):
        if found and found[-1].is_open:
            found[-1].lines.append(line)
            found[-1].is_open = not _closes(line, found[-1].fence, typed)
        elif opened := _opened_by(line, typed):
            found.append(opened)
        elif found and not found[-1].fence:
            found[-1].lines.append(line)
        else:
            found.append(Block([line]))
    return found


def marked_lines(text: str, typed: bool = False) -> Iterator[tuple[str, bool]]:
    """Yields each line, and whether it is a fence or lies between two."""
    return ((line, bool(block.fence)) for block in blocks(text, typed) for line in block.lines)


def _opened_by(line: str, typed: bool) -> Block | None:
    if typed:
        marks = TYPED_MARK.findall(line)
        return Block([line], marks[0], is_open=True) if len(marks) % 2 else None
    found = OPENING.match(line)
    return Block([line], found[2], found[1], found[3], is_open=True) if found else None


def _closes(line: str, fence: str, typed: bool) -> bool:
    if typed:
        return fence in line
    mark = line.strip(" \t\r>")
    return mark.startswith(fence) and not mark.strip(fence[0])


def code_block(code: str, language: str) -> str:
    """Puts code between fences that nothing in it can close."""
    fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
    return f"{fence}{language}\n{code}\n{fence}"


def without_front_matter(text: str) -> str:
    return text[found.end() :] if (found := FRONT_MATTER.match(text)) else text


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Returns the fields, all as text, and the rest with its line numbers kept."""
    import yaml  # slow to import

    found = FRONT_MATTER.match(text, len(text) - len(text.lstrip()))
    if not found or (found[1] and not FIELD.search(found[1])):
        return {}, text
    try:
        fields = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = None
    # Cursor's `globs: *.ts` is not YAML, nor is all that a model writes.
    if not isinstance(fields, dict):
        fields = {name: value.strip().strip("\"'") for name, value in FIELD.findall(found[1])}
    fields = {name: value for name, value in fields.items() if value not in NOTHING}
    return fields, "\n" * text.count("\n", 0, found.end()) + text[found.end() :]


def key_in(text: str) -> str:
    """The key that marks a vault's page as ours, or "". A view has it in a comment at its top."""
    front = FRONT_MATTER.match(text)
    found = KEY.search(front[1]) if front else KEY.match(text)
    return found[1] if found else ""


def has_conflict_markers(text: str) -> bool:
    """Whether a merge has left both of its sides in it. An example in a code block is none."""
    if not (re.search(r"^={7}$", text, re.MULTILINE) and re.search(r"^>{7}", text, re.MULTILINE)):
        return False
    openings = re.finditer(r"^(?P<fence> *(?:```|~~~).*\n)|^<{7}(?= |$)", text, re.MULTILINE)
    fences, fence_ends = 0, -1
    for opening in openings:
        if opening["fence"]:
            fences, fence_ends = fences + 1, opening.end()
        elif not (fences % 2 and fence_ends == opening.start()):
            return True
    return False
