"""Parses Markdown as people write it: with odd bullets, lazy labels, tags and hidden parts."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode as Node

from ...text.leads import Sense, sense
from ...text.patterns import pattern
from .headings import Lead
from .paragraphs import (
    is_a_short_label,
    plain,
    starts_anew,
)

DEEPEST_TAGS = 20
OUR_OWN = re.compile(
    r"<!-- (memtui(?: rules for [\w-]+)?): begin.*?<!-- \1: end -->|<!--.*?-->", re.DOTALL
)
LONE_TAG = re.compile(r"^[ \t]*<(/?)([\w-]+)( [^<>\n]*)?>[ \t]*$", re.MULTILINE)
SUMMARY = re.compile(
    r"^[ \t]*(?:<details[^<>\n]*>[ \t]*)?<summary>(.*)</summary>[ \t]*$", re.MULTILINE
)
LAYOUT_TAGS = {"details", "div", "p", "span", "center", "section", "ul", "ol", "a", "table"}
PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.DOTALL | re.IGNORECASE)
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\n\n|\Z)", re.S)
ODD_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫‣⁃∙·●○■□►▸➤→–—−\uf0b7\uf0a7][ \t]*|-(?=[^\W\d_])|\(\d+\) |[a-z]\) )",
    re.MULTILINE,
)
FENCED = re.compile(r"^[ \t>]*(`{3,}(?![^\n]*`)|~{3,}).*?(?:^[ \t>]*\1|\Z)", re.M | re.S)
WRAPS_AT_A_DASH = re.compile(r"(?<=[^\s:])[ \t\r]*\n[ \t]+[–—] [a-z]")
TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d_])", re.MULTILINE)
# Markdown would join such a line to the item above it, and a mend would cut it with that item.
ONLY_IMPORTS = re.compile(r"^[ \t]*(?:@[\w~./-]*\.(?:md|mdc|txt)[ \t]*)+\r?$", re.MULTILINE)
LEADS_TO_A_FILE = pattern(r"(?::|,|\b(?:see|read|follow|in|at|from|to|and|or|of|with|per))$")
BARE_TITLE = re.compile(r"[A-Z][A-Za-z'’-]+(?: [A-Za-z-]+)?")


def parse_blocks(markdown: str) -> list[Node]:
    """Returns its top blocks, each on the lines that it has in the text."""
    markdown = ONLY_IMPORTS.sub(_end_of_a_block, LONE_TAG.sub("", SUMMARY.sub("", markdown)))
    markdown = TIGHT_HEADING.sub(r"\1 ", _with_plain_bullets(markdown))
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
    parser.block.ruler.before("paragraph", "end_of_item", _ends_an_item, {"alt": ["paragraph"]})
    return Node(parser.parse(markdown)).children


def _with_plain_bullets(markdown: str) -> str:
    """Leaves alone a command's option, and a dash at which a sentence was wrapped."""
    code = {at for found in FENCED.finditer(markdown) for at in range(*found.span())}
    dashes = {found.end() - 1 for found in WRAPS_AT_A_DASH.finditer(markdown)}

    def bullet(found: re.Match[str]) -> str:
        return found[0] if found.start() in code or found.end() in dashes else f"{found[1]}- "

    return ODD_BULLET.sub(bullet, markdown)


def _ends_an_item(state: StateBlock, line: int, _: int, is_asking: bool) -> bool:
    """Markdown joins an unindented line to the item above it, even the next list's "Never:"."""
    if not is_asking or state.sCount[line]:
        return False
    above, own = (state.src[state.bMarks[at] : state.eMarks[at]].strip() for at in (line - 1, line))
    is_a_label = (plain(own).endswith(":") and is_a_short_label(plain(own))) or is_shouted(own)
    return bool(state.blkIndent or is_a_label) and starts_anew(above, own)


def _end_of_a_block(imports: re.Match[str]) -> str:
    """Keeps them where they finish a sentence, as after "The style guide is in"."""
    end = max(imports.start() - 1, 0)
    above = imports.string[imports.string.rfind("\n", 0, end) + 1 : end].rstrip()
    return imports[0] if LEADS_TO_A_FILE.search(above) else ""


def visible_part(markdown: str) -> str:
    """Removes comments, private parts and our own block, and keeps the numbers of the lines."""
    for hidden in (OUR_OWN, PRIVATE, PRIVATE_KEY):
        markdown = hidden.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    return markdown


def is_shouted(line: str) -> bool:
    """Whether it is a heading of plain text, such as NEVER or TESTING."""
    return line.isupper() and bool(BARE_TITLE.fullmatch(line))


def tagged(lines: list[str]) -> Iterator[tuple[range, Lead]]:
    """Yields the lines between two tags, such as <never> or <details>, the innermost first."""
    opened: list[tuple[str, int, str]] = []  # the name, the line and the words
    for number, line in enumerate(lines, 1):
        if len(opened) > DEEPEST_TAGS:  # those were never closed, or are no layout
            del opened[0]
        if found := SUMMARY.match(line):
            opened.append(("details", number, plain(re.sub(r"</?\w+>", "", found[1])).rstrip(":")))
        elif (found := LONE_TAG.match(line)) and not found[1] and found[2] not in LAYOUT_TAGS:
            after = next(filter(None, map(str.strip, lines[number : number + 3])), "")
            opened.append((found[2], number, _tags_words(found[2], found[3] or "", after)))
        elif found and found[1] and found[2] in (name for name, *_ in opened):
            while (tag := opened.pop())[0] != found[2]:
                continue
            yield range(tag[1], number), Lead(tag[2], is_heading=True)


def _tags_words(name: str, attributes: str, next_line: str) -> str:
    """A tag says nothing if a heading follows that will do in its place."""
    name = re.sub("[-_]", " ", name)
    is_repeated = next_line.startswith("#") and sense(name) in (Sense.TOPIC, sense(next_line))
    attributes = re.sub(r"""=(["'])(.*?)\1""", r" \2", attributes)
    return f"{'' if is_repeated or Lead(name).is_empty else name}{attributes}".strip()
