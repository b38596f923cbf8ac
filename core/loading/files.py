"""One file as an agent takes it: its limit, its front matter and its imports."""

import os

from .folders import MOST_ENTRIES, entries, small_text

START, PATHS, ON_DEMAND, NEVER = "start", "paths", "demand", "never"
RULES, NOTES = "rules", "notes"
INDEX = "MEMORY.md"
LARGEST_FILE = 1 << 18


class AgentFile:
    """A rules file or a note, as one agent takes it."""

    def __init__(
        self, path: str, kind: str, when: str = START, why: str = "", text: str | None = None
    ) -> None:
        self.path, self.real, self.kind = path, os.path.realpath(path), kind
        self.when = when
        self.why = why  # why it isn't loaded at the start, or why it is cut
        self.paths: tuple[str, ...] = ()  # that it waits for
        self.cut = range(0)  # the numbers of the lines that the agent's limit leaves out
        self.imported_by = ""
        self.hides_markup = False  # the model gets neither its front matter nor its comments
        self._text = text

    @property
    def text(self) -> str:
        """All of it. It is read when first asked for."""
        if self._text is None:
            self._text = small_text(self.path, LARGEST_FILE)
        return self._text

    @property
    def problem(self) -> str:
        return "" if os.access(self.path, os.R_OK) else "It can't be read."

    @property
    def lines(self) -> list[str]:
        """Its lines, with those blank that no model would get."""
        lines = self.text.split("\n")
        return _without_markup(lines) if self.hides_markup else lines

    @property
    def loaded_text(self) -> str:
        """What the model has of it at the start of a session."""
        lines = self.lines if self.when == START else []
        return "\n".join(line for number, line in enumerate(lines, 1) if number not in self.cut)

    @property
    def cut_text(self) -> str:
        return "\n".join(self.lines[self.cut.start - 1 : self.cut.stop - 1]) if self.cut else ""

    def loads(self, line: int) -> bool:
        return self.when == START and line not in self.cut

    def cut_after(self, last: int, why: str) -> None:
        if last < (count := len(self.text.rstrip().split("\n"))):
            self.cut, self.why = range(last + 1, count + 1), why


def notes_in(folder: str, index: str, is_on: bool = True) -> list[AgentFile]:
    """The index, which is loaded at the start, and then the notes beside it."""
    paths = [path for path in entries(folder) if path.endswith(".md") and os.path.isfile(path)]
    notes = []
    for path in sorted(paths, key=lambda path: os.path.basename(path) != index)[:MOST_ENTRIES]:
        if not is_on:
            notes.append(AgentFile(path, NOTES, NEVER, "its memory is switched off"))
        elif os.path.basename(path) == index:
            notes.append(AgentFile(path, NOTES))
        else:
            notes.append(AgentFile(path, NOTES, ON_DEMAND, "when the agent looks it up"))
    return notes


def lines_within(lines: list[str], room: int, in_bytes: bool = True) -> int:
    """How many whole lines fit: in bytes, or else in characters as JavaScript counts them."""
    for count, line in enumerate(lines):
        room -= len(line.encode()) if in_bytes else len(line) + sum(c > "\uffff" for c in line)
        if room < 0:
            return count
        room -= 1
    return len(lines)


def front_matter(text: str) -> dict[str, list[str]]:
    """Each field's values, from a list or from a line with commas."""
    lines = text.split("\n", 200)
    fields: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines[1 : _front_matter_end(lines)]:
        name, colon, value = line.partition(":")
        if colon and name.isidentifier():
            values = fields[name] = []
        else:
            value = line.strip().removeprefix("- ")
        for piece in value.split(" #")[0].strip().strip("[]").split(","):
            if values and values[-1].count("{") > values[-1].count("}"):
                piece = f"{values.pop()},{piece}"
            if (
                (piece := piece.strip().strip("\"'"))
                and piece not in ("---", "null")
                and piece[0] != "#"
            ):
                values.append(piece)
    return fields


def _front_matter_end(lines: list[str]) -> int:
    """How many lines the front matter has, with its marks."""
    if lines[0].rstrip() != "---":
        return 0
    return next((n for n, line in enumerate(lines[1:], 2) if line.rstrip() == "---"), 0)


def _without_markup(lines: list[str]) -> list[str]:
    """Blanks the front matter, and comments that start a line outside code."""
    end = _front_matter_end(lines)
    kept, in_code, in_comment = [""] * end, False, False
    for line in lines[end:]:
        if in_comment or (not in_code and line.lstrip(" ").startswith("<!--")):
            _, closed, line = line.partition("-->")
            in_comment = not closed
        elif line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        kept.append(line)
    return kept


def imports_in(file: AgentFile, marks: str) -> list[str]:
    """The files that it names after an @, outside code."""
    if "@" not in file.text:
        return []
    prose = " ".join("\n".join(file.lines).replace("\n~~~", "\n```").split("```")[::2])
    spans = (line.split("`")[::2] for line in prose.replace("\\ ", "\0").split("\n"))
    words = (word.strip(marks) for pieces in spans for piece in pieces for word in piece.split())
    names = [word[1:].replace("\0", " ") for word in words if word.startswith("@")]
    if marks:
        names = [os.path.expanduser(name.partition("#")[0]) for name in names]
    folder = os.path.dirname(file.real)
    paths = (os.path.normpath(os.path.join(folder, name)) for name in names[:MOST_ENTRIES])
    return [*filter(os.path.isfile, dict.fromkeys(paths))]
