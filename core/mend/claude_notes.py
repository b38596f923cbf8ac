"""Mends what repeats a note of Claude Code's: its front matter, and its entry in MEMORY.md.

Claude loads the entry at each start, and picks notes by their descriptions.
"""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from ..importers.sources.markdown import Rule
from ..recall.brief import stems
from ..text.display import one_line
from .cut import as_markdown
from .page import Page, Splice

INDEX = "MEMORY.md"
EXPLAINS = re.compile(r"[*_]*(?:why|reason|how to apply)[*_]*:", re.IGNORECASE)
FIELD = re.compile(r"(name|description):[ \t]*")
ENTRY = re.compile(r"\[(?P<title>[^\]]*)\]\(<?(?P<file>[^)>]+)>?\)[*_]*[\s:—–-]*(?P<hook>.*)")
LONGEST_HOOK, TITLE_WORDS = 150, 5


class Echo:
    """The words of a note that no longer hold, and the ones to put in their place."""

    def __init__(self, wrong: list[str], left: list[Rule], own_words: set[str]) -> None:
        said = [rule.text for rule in left if not EXPLAINS.match(rule.quote)]
        self.gist = one_line(said[0], LONGEST_HOOK) if said else ""
        self.title = " ".join(self.gist.split()[:TITLE_WORDS]).rstrip(",.:;")
        self._wrong = stems(" ".join(wrong)) - stems(" ".join(said))
        self._is_all_new = own_words.isdisjoint(said)

    def is_in(self, text: str) -> bool:
        return self._is_all_new or bool(self._wrong & stems(text))


def is_named_after(note: Path, wrong: str, right: str) -> bool:
    """Whether the file's name, which its entry shows, has words that only the wrong line has."""
    return bool(stems(note.stem) & stems(wrong) - stems(right))


def explanations(page: Page, rule: Rule) -> list[Rule]:
    """Returns the "Why:" and "How to apply:" paragraphs that follow a statement."""
    found: list[Rule] = []
    for later in page.rules[page.rules.index(rule) + 1 :]:
        between = range(found[-1].last_line, later.line - 1) if found else ()
        goes_on = found and all(map(page.words_at, between))
        if not (goes_on or EXPLAINS.match(later.quote)):
            break
        found.append(later)
    return found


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
        while _wraps(index, last + 1, line.depth):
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


def _link_span(entry: re.Match[str]) -> tuple[int, int]:
    return entry.start(), entry.string.index(")", entry.end("file")) + 1


def _wraps(index: Page, at: int, depth: int) -> bool:
    return bool(index.words_at(at)) and index.lines[at].depth > depth and not index.lines[at].marker
