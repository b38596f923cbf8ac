"""Mends what goes with a line of an agent's note: its reasons, front matter and entry in the index.

Claude Code loads the entry at each start, and picks notes by their descriptions.
"""

import json
import re
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ..importers.sources.markdown import Rule, rules_in
from ..importers.sources.notes import ASIDE, take_asides
from ..text.display import one_line
from ..text.stems import stems
from .cut import as_markdown
from .page import Line, Page, Splice

FIELD = re.compile(r"(name|description):[ \t]*")
ENTRY = re.compile(r"\[(?P<title>[^\]]*)\]\(<?(?P<file>[^)>]+)>?\)[*_]*[\s:—–-]*(?P<hook>.*)")
LONGEST_HOOK, TITLE_WORDS = 150, 5


class NotePage(Page):
    """An agent's note, in which a "Why:" paragraph is no part of the statement above it."""

    @cached_property
    def rules(self) -> list[Rule]:
        lines = self.body.split("\n")
        asides = [aside for aside, _ in take_asides(lines)]
        return sorted([*rules_in("\n".join(lines)), *asides], key=lambda rule: rule.line)


class Echo:
    """The words of a note that no longer hold, and the ones to put in their place."""

    def __init__(self, wrong: list[str], said: list[str], own_words: set[str]) -> None:
        self.gist = one_line(said[0].removesuffix("."), LONGEST_HOOK) if said else ""
        self.title = " ".join(self.gist.split()[:TITLE_WORDS]).rstrip(",.:;")
        self._wrong = stems(" ".join(wrong)) - stems(" ".join(said))
        self._is_all_new = own_words.isdisjoint(said)

    def is_in(self, text: str) -> bool:
        return self._is_all_new or bool(self._wrong & (stems(text) | _stems_in_name(text)))


def is_only_about(note: Path, page: Page, wrong: Rule, right: str) -> bool:
    """Whether a note says nothing else, and its file's name has the wrong words.

    The index shows that name, so new words in the note wouldn't be enough.
    """
    is_named = _stems_in_name(note.stem) & stems(wrong.text) - stems(right)
    return bool(is_named) and statements_in(page) == [wrong.text]


def without_reasons(page: Page, rule: Rule) -> list[Splice]:
    """Cuts the "Why:" and "How to apply:" paragraphs that belong to a statement."""
    asides = [aside for aside, _ in take_asides(page.body.split("\n"))]
    statements = [other for other in page.rules if other not in asides]
    if rule not in statements:
        return []
    # A note with a description is about one thing, which it says first.
    is_about_one = len(asides) <= 2 and "\ndescription:" in page.text
    later = [] if is_about_one else [other.line for other in statements if other.line > rule.line]
    if is_about_one and rule != statements[0]:
        return []
    own = [
        aside for aside in asides if rule.line <= aside.line < min(later, default=aside.line + 1)
    ]
    runs: list[list[int]] = []
    for aside in own:
        if runs and not any(map(page.words_at, range(runs[-1][1] + 1, aside.line - 1))):
            runs[-1][1] = aside.last_line - 1
        else:
            runs.append([aside.line - 1, aside.last_line - 1])
    return [_without_run(page, first, last) for first, last in runs]


def _without_run(page: Page, first: int, last: int) -> Splice:
    """The first may start on its statement's own line."""
    line, label = page.lines[first], ASIDE.search(page.lines[first].text)
    if before := line.text[: label.start()].rstrip() if label else "":
        return Splice(line.start + len(before), page.lines[last].end)
    return page.without_lines(first, last)


def statements_in(page: Page) -> list[str]:
    return [rule.text for rule in page.rules if not ASIDE.match(rule.quote)]


def in_front_matter(page: Page, echo: Echo) -> list[Splice]:
    """Rewords the note's name and description, or empties them with the note."""
    cut = []
    end = next((at for at, line in enumerate(page.body.split("\n")) if line), len(page.lines))
    for at, line in enumerate(page.lines[:end]):
        if field := FIELD.match(line.text):
            last = at
            while last + 1 < end and page.lines[last + 1].indent:  # a value over several lines
                last += 1
            start, stop = line.start + field.end(), page.lines[last].end
            if echo.is_in(page.text[start:stop]):
                words = echo.gist if field[1] == "description" else echo.title
                space = "" if field[0].endswith((" ", "\t")) else " "
                cut.append(Splice(start, stop, space + json.dumps(words, ensure_ascii=False)))
    return cut


def in_index(index: Page, note: Path, echo: Echo) -> list[Splice]:
    """Rewords the entries that point to the note, or takes them out if it says nothing now."""
    cut = []
    for at, line in enumerate(index.lines):
        entry = ENTRY.search(index.text, line.start, line.end)
        if not entry or Path(unquote(entry["file"])) not in (Path(note.name), note):
            continue
        last = at
        while _wraps(index, last + 1, line):
            last += 1
        end = index.lines[last].end
        if len(ENTRY.findall(line.text.replace(")", ")\n"))) > 1:  # it points to others too
            cut += [] if echo.gist else [Splice(*_link_span(entry))]
        elif not echo.gist:
            cut.append(Splice(line.start, end + len(index.lines[last].ending)))
        else:
            if echo.is_in(entry["title"]):
                title = as_markdown(re.sub(r"[\[\]]", "", echo.title))
                cut.append(Splice(*entry.span("title"), title))
            hook = entry.start("hook")
            if entry["hook"] and echo.is_in(index.text[hook:end]):
                cut.append(Splice(hook, end, as_markdown(echo.gist)))
    return cut


def _stems_in_name(name: str) -> frozenset[str]:
    return stems(re.sub("[_-]", " ", name))


def _link_span(entry: re.Match[str]) -> tuple[int, int]:
    return entry.start(), entry.string.index(")", entry.end("file")) + 1


def _wraps(index: Page, at: int, entry: Line) -> bool:
    return (
        bool(index.words_at(at)) and index.lines[at].is_under(entry) and not index.lines[at].marker
    )
