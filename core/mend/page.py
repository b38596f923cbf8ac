"""A Markdown file's text as it was saved: its lines, its rules, and where each rule stands."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..importers.sources.markdown import Rule, rules_in
from ..text.encoding import LINE_END, as_read
from ..text.markdown import front_matter, marked_lines

BOM = "\ufeff"
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*m|(?<=\n)\x1a\Z")
UNSEEN = re.compile(rf"{TERMINAL_CODES.pattern}|<!--.*?-->|<private>.*?</private>", re.S | re.I)
UNCOUNTED = re.compile(r"[\s>|\\\ufeff\u200b\0]")  # a quote may have lost or gained these
MARKER = re.compile(r"(?:[-*+]|\d+[.)]|\(\d+\)|[a-z]\))\s+|[•◦▪▫‣⁃∙·●○■□►▸➤→✓✔–—−\uf0b7\uf0a7]\s*")


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Line:
    start: int
    text: str  # without its ending
    ending: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def indent(self) -> str:
        """Its leading spaces, with the marks of a block quote."""
        return self.text[: len(self.text) - len(self.text.lstrip(" \t\xa0>"))]

    @property
    def depth(self) -> int:
        return len(self.indent.expandtabs(4))

    def is_under(self, other: "Line") -> bool:
        """Whether it is indented further. The mark of a quote that opens there is no indent."""
        indent = ">".join(self.indent.split(">")[: other.indent.count(">") + 1])
        return len(indent.expandtabs(4)) > other.depth

    @property
    def words(self) -> str:
        return self.text[len(self.indent) :].rstrip()

    @property
    def marker(self) -> str:
        """The bullet or number that makes it an item of a list, with the space after it."""
        found = MARKER.match(self.text, len(self.indent))
        return found[0] if found else ""


class Page:
    """Its `lines` count from 0, and a rule's from 1."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lines(self) -> list[Line]:
        lines, start = [], int(self.text.startswith(BOM))
        for found in LINE_END.finditer(self.text):
            lines.append(Line(start, self.text[start : found.start()], found[0]))
            start = found.end()
        return [*lines, Line(start, self.text[start:], "")] if self.text[start:] else lines

    @cached_property
    def body(self) -> str:
        """The text as the reader takes it, with empty lines for its front matter."""
        return front_matter(as_read(TERMINAL_CODES.sub("", self.text)))[1]

    @cached_property
    def rules(self) -> list[Rule]:
        return rules_in(self.body)

    @cached_property
    def code(self) -> set[int]:
        """The lines of code blocks, with their fences."""
        return {at for at, (_, is_code) in enumerate(marked_lines(self.body)) if is_code}

    def words_at(self, at: int) -> str:
        """What a line says. It is empty for one that is blank, or that the file doesn't have."""
        return self.lines[at].words if 0 <= at < len(self.lines) else ""

    def spliced(self, splices: Iterable[Splice]) -> "Page":
        text = self.text
        for splice in last_first(splices):
            text = text[: splice.start] + splice.text + text[splice.end :]
        return type(self)(text)

    def spans_of(self, rule: Rule) -> Iterator[tuple[int, int]]:
        """Yields where on its lines a rule's words start and end. They may stand there twice."""
        start, end = self.lines[rule.line - 1].start, self.lines[rule.last_line - 1].end
        wanted = _bare(rule.quote)
        written = self.text[start:end]
        for seen in dict.fromkeys((written, UNSEEN.sub(lambda f: " " * len(f[0]), written))):
            letters = [(at, part) for at, char in enumerate(seen, start) for part in _bare(char)]
            for found in re.finditer(re.escape(wanted), "".join(part for _, part in letters)):
                first, last = letters[found.start()][0], letters[found.end() - 1][0] + 1
                tail = rule.quote[len(rule.quote.rstrip(">|\\")) :]
                yield first, last + len(tail) * self.text.startswith(tail, last)

    def without_lines(self, first: int, last: int) -> Splice:
        """Takes out whole lines, and one blank line with them if two would meet."""
        if not self.words_at(first - 1) and not self.words_at(last + 1):
            if last + 1 < len(self.lines):
                last += 1
            elif first:
                first -= 1
        return Splice(self.lines[first].start, self.lines[last].end + len(self.lines[last].ending))


def last_first(splices: Iterable[Splice]) -> list[Splice]:
    """Returns them in the order in which none moves the next."""
    return sorted(splices, key=lambda splice: -splice.start)


def _bare(text: str) -> str:
    return UNCOUNTED.sub("", unicodedata.normalize("NFD", text))
