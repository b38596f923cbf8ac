"""Cuts Markdown into items, each with the lines that it came from and what stands above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from ...capture.clean import safe_text
from ...curate.agent_guard import is_imperative
from ...text.leads import BAD_MARKS, GOOD_MARKS, LONGEST_LABEL, Sense, sense
from ...text.patterns import pattern
from .code_blocks import Entry, entries
from .headings import CODE, RUNS_ON, SHOUTED, Lead, holds_no_facts, worded

LONGEST_RULE = 280
WRAPPED_FROM = 60  # a shorter line was ended on purpose
SHORTEST_STATEMENT = 5  # words, unless it is an order

OUR_OWN = re.compile(
    r"<!-- (memtui(?: rules for [\w-]+)?): begin.*?<!-- \1: end -->|<!--.*?-->", re.DOTALL
)
LONE_TAG = re.compile(r"^[ \t]*<(/?)([\w-]+)( [^<>\n]*)?>[ \t]*$", re.MULTILINE)
SUMMARY = re.compile(
    r"^[ \t]*(?:<details[^<>\n]*>\s*?)?<summary>(.*)</summary>[ \t]*$", re.MULTILINE
)
LAYOUT_TAGS = {"details", "div", "p", "span", "center", "section", "ul", "ol", "a", "table"}
PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.DOTALL | re.IGNORECASE)
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\n\n|\Z)", re.S)
ODD_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫‣⁃∙·●○■□►▸➤→–—−\uf0b7\uf0a7][ \t]*|-(?=[^\W\d_])|\(\d+\) |[a-z]\) )",
    re.MULTILINE,
)
TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d_])", re.MULTILINE)
MARKED_LINE = re.compile(rf"^[ \t]*[{BAD_MARKS}{GOOD_MARKS}]", re.MULTILINE)
LABELLED_LINE = re.compile(r"^[ \t]*\*\*[^*\n]+(?::\*\*|\*\*:) ", re.MULTILINE)
CHECKBOX = re.compile(r"^\[[ xX]\] +")
EMPHASIS = re.compile(
    r"(?<![\w*/])(\*\*|\*|_(?!_))(?=[^\s*/.]|(?<=\*\*)\.\w+\*\*)(.+?)(?<=[^\s/])\1(?![\w*/])"
)
LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)[^()]*\)")
SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_\"')]*\s+(?=[*_\"(]*[A-ZÀ-Þ`])|[。！？]\s*"
)
REFERS_BACK = re.compile(
    r"[*_(]*(?:It|Its|They|This|That|These|Those|Otherwise|Instead|Because|Except|Unless|But|However"
    r"|Only (?:if|when|for|on|in|after)|If (?:not|so)|Or|Then|See)\b"
)
GOES_ON = pattern(r"\b(?:always|never|not|must|should|don['’]t|to|use|avoid|prefer)$")
COMMENTS = re.compile(r"Th(?:is|at) (?:also )?(?:example |command )?(?:will|\w+[^si]s) (?!is\b)")
POINTS_ON = pattern(r"\b(?:following|below|these|this (?:section|list))\b")
COVERS_SECTION = pattern(r"\b(?:this section|(?:everything|all|anything|sections?) below)\b")
BOLD_LINE = re.compile(r"\W{0,3}?(\*\*|__)((?:(?!\1).)+)\1(?: ?\(.*\))?(?: [-–—] .{1,40})?:?")
LABEL = re.compile(r"((?:(?![.:] ).)+?)(?::| [-–—]) ")
CONDITION = pattern(
    r"(?:only )?(?:when(?:ever)?|if|unless|before|after|during|for|in|on) [^,]+(?=, )"
)
STEPS = pattern(r"""
    \b(?:steps?|workflow|flow|process|procedure|setup|how|order|sequence|when|before|after|must)\b
    |^(?:to|\w+ing) \w""")
NOT_STEPS = pattern(r"\b(?:rules|principles|guidelines|conventions|questions|standards|patterns)\b")
BOILERPLATE = pattern(r"""
    This (?:file|document) (?:provides|contains|gives|describes)\b|(?:@\S+ ?)+$|https?://\S+$
    |(?:\w+ )?(?:guidance|instructions) for (?:claude|ai|coding|agents)[\w ]*\.?$|~~[^~]*~~\W*$
    |\W*(?:todo|fixme)\W*:|\W*last (?:updated|modified)\b""")
DESCRIBES = pattern(r"description|purpose|meaning|what it does|details|explanation")
ALERT = re.compile(r"\[!\w+\][ \t]*")

Above = tuple[Lead, ...]


@dataclass(frozen=True)
class Rule:
    text: str  # opens with any words above it that reverse or limit it
    quote: str  # as it stands in the file
    line: int
    last_line: int  # other rules may share its first line or its last
    heading: str
    listed: bool  # an item of a list or a table, not running prose
    context: str = ""  # what stands above it, and is not in its text


class Piece(NamedTuple):
    quote: str
    line: int

    @property
    def text(self) -> str:
        return plain(self.quote)


def rules_in(markdown: str, has_title: bool = True, about: str = "") -> list[Rule]:
    """`has_title`: a lone first heading names the whole document, and so tells nothing.

    `about` stands above all of it.
    """
    reader = _Reader(markdown := visible_part(markdown))
    markdown = LONE_TAG.sub("", SUMMARY.sub("", markdown))
    markdown = TIGHT_HEADING.sub(r"\1 ", ODD_BULLET.sub(r"\1- ", markdown))
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
    return [*reader.document(Node(parser.parse(markdown)).children, has_title, about)]


def visible_part(markdown: str) -> str:
    """Removes comments, private parts and our own block, and keeps the numbers of the lines."""
    for hidden in (OUR_OWN, PRIVATE, PRIVATE_KEY):
        markdown = hidden.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    return markdown


def plain(inline: str) -> str:
    """Removes emphasis and link marks. Code keeps its backticks, and all that is inside them."""
    inline = " ".join(inline.split())
    spans = [found[0] for found in CODE.finditer(inline)]
    text = LINK.sub(_link, CODE.sub("\0", inline))
    text = EMPHASIS.sub(r"\2", EMPHASIS.sub(r"\2", text))
    kept = iter(spans)
    return re.sub("\0", lambda _: next(kept, ""), text).removesuffix("\\").strip()


def _link(found: re.Match[str]) -> str:
    label, target = found.groups()
    if target in (label, "") or target.startswith("#"):
        return label
    return target if target.endswith(f"/{label}") else f"{label} ({target})"


class _Reader:
    def __init__(self, markdown: str) -> None:
        self.lines = re.split(r"\r\n?|\n", markdown)
        self.tags = _tagged_lines(self.lines)
        self.heading = ""

    def document(self, nodes: list[Node], has_title: bool, about: str) -> Iterator[Rule]:
        starts = [place for place, node in enumerate(nodes) if node.type == "heading"]
        title = nodes[starts[0]] if has_title and _opens_with_title(nodes, starts) else None
        path = [("", Lead(about, is_heading=True))]  # each with its heading's level, such as "h2"
        for start, end in pairwise(sorted({0, *starts, len(nodes)})):
            first, body, level = nodes[start], nodes[start:end], ""
            is_parent = end < len(nodes) and (first.type != "heading" or nodes[end].tag > first.tag)
            if first.type == "heading":
                said, body, level = first.children[0].content, body[1:], first.tag
                self.heading = plain(said).rstrip(":")
                lead = Lead(_without_number(self.heading), is_heading=True)
                path = [outer for outer in path if outer[0] < level]
                if _is_a_rule(lead.words) and not is_parent and not _has_a_list(body):
                    yield from self._rule(Piece(said, _line(first)), _leads(path), listed=True)
                is_reversing = lead.sense in (Sense.FORBIDS, Sense.DISOWNS, Sense.SHELVES)
                if first is not title or is_reversing or (lead.governs and not is_parent):
                    path.append((level, lead))
            for node in body:
                last = is_parent and node is body[-1]
                path += [(level or "h1", lead) for lead in _section_leads(node, last)]
            yield from self._blocks(body, _leads(path), listed=False)

    def _blocks(self, nodes: list[Node], above: Above, listed: bool) -> Iterator[Rule]:
        """A lead holds for the lists and code after it. Over prose, it holds like a subheading."""
        outer: Above = ()  # the leads of labels, which no later label ends
        labels: Above = ()
        lead: Above = ()
        before = ""
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if node.type == "paragraph":
                label, pieces = _label_and_pieces(node, following, listed)
                if label and before == "label":
                    outer += labels
                if label or before.endswith("_list"):
                    labels = ()
                if label or not listed:
                    lead = ()
                if label and (pieces or not _is_introduced(following)):
                    labels = (label,)
                elif label:
                    lead = (label,)
                if before == "fence" and pieces and not listed and COMMENTS.match(pieces[0].quote):
                    pieces = pieces[1:]
                rules, own = self._paragraph(pieces, following, (*above, *outer, *labels), listed)
                yield from rules
                before = "label" if label and labels and not pieces else node.type
                if own and not _is_introduced(following):
                    labels, before = (*labels, *own), "label"
                elif own:
                    lead = own
                continue
            before, here = node.type, (*above, *outer, *labels, *lead)
            if node.type.endswith("_list"):
                yield from self._list(node, here)
            elif node.type == "blockquote":
                yield from self._blocks(node.children, here, listed)
            elif node.type == "fence":
                yield from self._code(node, here)
            elif node.type == "table":
                yield from self._rows(node, here)
            elif node.type == "heading":
                labels, lead = (Lead(plain(node.children[0].content).rstrip(":")),), ()
            elif node.type == "hr":
                outer = labels = lead = ()

    def _paragraph(
        self, pieces: list[Piece], following: Node | None, above: Above, listed: bool
    ) -> tuple[list[Rule], Above]:
        """Returns its rules, and what it says about the block that follows."""
        if not pieces:
            return [], ()
        first, last = pieces[0].text, pieces[-1].text
        opening = _opening(pieces[0]) if len(pieces) > 1 else ()
        lead: Above = ()
        if following and last.endswith(":"):
            is_whole = _is_whole(last[:-1])
            if not _is_introduced(following):
                lead = () if is_whole and not _limits_all(last) else (Lead(last[:-1]),)
            else:
                lead = (*opening, Lead(last.rstrip(": "), is_parent=listed))
            if not (is_whole and _says_more(last[:-1], following)):
                pieces = pieces[:-1]
        elif following and _is_introduced(following):
            warnings = [piece for piece in pieces if _warns_of_what_follows(piece.text)]
            if warnings:
                lead = tuple(Lead(piece.text.rstrip("."), is_needed=True) for piece in warnings)
                pieces = [piece for piece in pieces if piece not in warnings]
            elif listed:
                lead = (_parent(first),)
            elif POINTS_ON.search(last) and len(last.split()) <= LONGEST_LABEL:
                lead, pieces = (Lead(last.rstrip(".")),), pieces[:-1]
        rules = [
            rule
            for piece in pieces
            for rule in self._rule(piece, above if piece.text == first else above + opening, listed)
        ]
        return rules, lead

    def _list(self, node: Node, above: Above) -> Iterator[Rule]:
        telling = [lead for lead in above if not lead.is_empty]
        is_ordered = node.type == "ordered_list" and telling and telling[-1] is above[-1]
        steps = above[-1] if is_ordered and _names_a_procedure(above[-1]) else None
        is_counted = len({item.info for item in node.children}) > 1  # not "1." throughout
        for place, item in enumerate(node.children, 1):
            is_unchecked = any(
                child.children[0].content.startswith("[ ] ")
                for child in item.children[:1]
                if child.type == "paragraph"
            )
            if holds_no_facts(above, is_unchecked):
                continue
            here = above
            if steps:
                step = Lead(
                    f"{steps.words} (step {item.info if is_counted else place})", is_needed=True
                )
                here = tuple(step if lead is steps else lead for lead in above)
            elif is_unchecked and telling:
                here = tuple(replace(x, is_needed=True) if x is telling[-1] else x for x in above)
            yield from self._blocks(item.children, here, listed=True)

    def _code(self, fence: Node, above: Above) -> Iterator[Rule]:
        lines, start = fence.content.split("\n"), _line(fence) + 1
        for entry in _entries(fence, above[-1].words if above else ""):
            piece = Piece("\n".join(lines[entry.first : entry.last + 1]), start + entry.first)
            here = (*above, Lead(entry.under))
            yield from self._rule(piece, here, True, entry.text, leans=not entry.is_explained)

    def _rows(self, table: Node, above: Above) -> Iterator[Rule]:
        header, *rows = (row for part in table.children for row in part.children)
        names = [plain(cell.children[0].content).rstrip(":") for cell in header.children]
        for row in rows:
            cells = _cells(self.lines[_line(row) - 1])
            if len(cells) != len(names):
                cells = [cell.children[0].content for cell in row.children]
            pairs = [
                pair for pair in zip(names, map(plain, cells), strict=True) if pair[1].strip("-–—")
            ]
            if len(pairs) > 1 or len(names) == 1 or _has_a_side(pairs):
                yield from self._rule(
                    Piece(" | ".join(cells), _line(row)), above, True, _row(pairs)
                )

    def _rule(
        self, piece: Piece, above: Above, listed: bool, said: str = "", leans: bool = False
    ) -> Iterator[Rule]:
        """Yields the piece as a rule, if it is one. `said` is its wording, if it is no prose."""
        quote, item = " ".join(piece.quote.split()), said or piece.text.rstrip(":,; ")
        only_links = not re.search(r"\w", LINK.sub("", LINK.sub("", quote)))
        is_a_fragment = not (listed or _is_whole(item, fewest=3))
        if not said and (
            only_links or is_a_fragment or item.endswith("?") or BOILERPLATE.match(quote)
        ):
            return
        above = (*self.tags.get(piece.line, ()), *above)
        if any(lead.words == item.rstrip(".") for lead in above if not lead.is_heading):
            return  # it leads its section
        if re.search(r"\w", item) and not holds_no_facts(above, is_unchecked=False):
            text, context = worded(item, above, leans)
            last_line = piece.line + piece.quote.count("\n")
            if not _bares_a_secret(quote, text):
                yield Rule(text, quote, piece.line, last_line, self.heading, listed, context)


def _bares_a_secret(quote: str, text: str) -> bool:
    """Whether only its label or its column shows a secret to be one, so the quote would keep it."""
    if text == quote or (safe := safe_text(text)) == text:
        return False
    return any(word in text and word not in safe for word in re.findall(r"\w+", safe_text(quote)))


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 0


def _leads(path: list[tuple[str, Lead]]) -> Above:
    return tuple(lead for _, lead in path)


def _without_number(heading: str) -> str:
    return SHOUTED.sub("", re.sub(r"^\d+(?:\.\d+)*[.)] +|^\d+(?:\.\d+)+ +", "", heading))


def _opens_with_title(nodes: list[Node], starts: list[int]) -> bool:
    """The first heading is a title if it alone has the top level, or if it heads no list."""
    if not starts or nodes[starts[0]].tag != "h1":
        return False
    if all(nodes[start].tag != "h1" for start in starts[1:]):
        return True
    body = nodes[starts[0] + 1 : starts[1]]
    return bool(body) and not _has_a_list(body) and nodes[starts[1]].tag != "h1"


def _names_a_procedure(lead: Lead) -> bool:
    is_a_label = len(lead.words.split()) <= LONGEST_LABEL and not NOT_STEPS.search(lead.words)
    return (
        is_a_label and lead.sense in (Sense.TOPIC, Sense.LIMITS) and bool(STEPS.search(lead.words))
    )


def _has_a_list(nodes: Sequence[Node]) -> bool:
    return any(node.type.endswith("_list") for node in nodes)


def _is_introduced(node: Node | None) -> bool:
    return node is not None and node.type not in ("paragraph", "heading", "hr")


def _goes_on_in(node: Node | None, lead: str = "") -> bool:
    """Whether it is a block with items of its own, which an example of source code is not."""
    if node and node.type == "fence":
        return bool(_entries(node, lead))
    return _is_introduced(node)


def _entries(fence: Node, lead: str) -> list[Entry]:
    return entries(fence.content, next(iter(fence.info.lower().split()), ""), lead)


def _tagged_lines(lines: list[str]) -> dict[int, Above]:
    """Returns the leads of the lines between tags, such as <never> or a <details>' summary."""
    opened: list[tuple[str, int, str]] = []  # the name, the line and the words
    tagged: dict[int, Above] = {}
    for number, line in enumerate(lines, 1):
        if found := SUMMARY.match(line):
            opened.append(("details", number, plain(re.sub(r"</?\w+>", "", found[1])).rstrip(":")))
        elif (found := LONE_TAG.match(line)) and not found[1] and found[2] not in LAYOUT_TAGS:
            words = f"{re.sub('[-_]', ' ', found[2])}{found[3] or ''}"
            opened.append((found[2], number, re.sub(r"""=["']|["']""", " ", words).strip()))
        elif found and found[1] and found[2] in (name for name, *_ in opened):
            while (tag := opened.pop())[0] != found[2]:
                continue
            for inner in range(tag[1], number):
                tagged[inner] = (Lead(tag[2], is_heading=True), *tagged.get(inner, ()))
    return tagged


def _section_leads(node: Node, heads_sections: bool) -> Iterator[Lead]:
    """Yields the sentences that speak of their whole section, as "All below is outdated" does."""
    if node.type == "blockquote":
        for child in node.children:
            yield from _section_leads(child, heads_sections)
    elif node.type == "paragraph":
        for piece in _pieces(node.children[0].content, 0, listed=False):
            text = piece.text
            is_short = len(text.split()) <= LONGEST_LABEL
            opens_them = heads_sections and is_short and text.endswith(":")
            if (opens_them or COVERS_SECTION.search(text)) and _limits_all(text):
                yield Lead(text.rstrip(".:"))


def _label_and_pieces(
    paragraph: Node, following: Node | None, listed: bool
) -> tuple[Lead | None, list[Piece]]:
    """Parts a label on a line of its own from the rest of a paragraph."""
    inline, line = CHECKBOX.sub("", paragraph.children[0].content), _line(paragraph)
    if alert := ALERT.match(inline):
        inline = inline[alert.end() :]
    first, _, rest = inline.partition("\n")
    text, is_bold = plain(first), bool(BOLD_LINE.fullmatch(first.strip()))
    if rest:
        starts_anew = not rest.lstrip()[:1].islower() and len(first) < WRAPPED_FROM
        is_a_label = (is_bold or starts_anew) and not listed and text.endswith(":")
        is_a_label = is_a_label or (is_bold and starts_anew and not _is_a_rule(text))
    elif listed and not _goes_on_in(following):
        is_a_label = (
            text.endswith(":") and (is_bold or bool(following)) and not _is_whole(text[:-1])
        )
    elif is_bold:
        is_a_label = not _is_a_rule(text)
    else:
        is_short = len(text.split()) <= 4 and not text.endswith((".", ":")) and ": " not in text
        is_a_label = is_short and _is_introduced(following) and not _is_a_rule(text, fewest=2)
    if (
        is_a_label
        and re.search(rf"[\w{BAD_MARKS}{GOOD_MARKS}]", text)
        and not first.startswith(("![", "[!["))
    ):
        label = Lead(_without_number(text.rstrip(":")), is_parent=listed)
        return label, [*_pieces(rest, line + 1, listed)]
    return None, [*_pieces(inline, line, listed)]


def _is_a_rule(text: str, fewest: int = 3) -> bool:
    """Whether a heading or a bold line says something by itself, and is no mere label."""
    if len(text.split()) < fewest or sense(text) is Sense.FORBIDS or POINTS_ON.search(text):
        return False
    is_a_sentence = text.endswith((".", "!")) and _is_whole(text)
    is_a_title = sum(word[0].isupper() for word in text.split()[1:]) * 2 >= len(text.split())
    is_an_order = re.match(r"(?i)\W*(?:always|never|don['’]?t|do not)\b", text) or (
        is_imperative(text) and not is_a_title and len(text.split()) > fewest
    )
    return not text.endswith(":") and bool(is_a_sentence or is_an_order)


def _is_whole(text: str, fewest: int = SHORTEST_STATEMENT) -> bool:
    if not text.isascii() and len(text) > 2 * fewest and " " not in text.strip():
        return True  # a script without spaces
    words = len(CODE.sub("code", text).split())
    return words >= fewest or ": " in text or (words > 1 and is_imperative(text))


def _says_more(lead: str, following: Node) -> bool:
    """Whether a sentence that ends in a colon is a fact without what it introduces."""
    is_a_condition = CONDITION.match(f"{lead}, ") and ", " not in lead
    is_unfinished = is_a_condition or RUNS_ON.search(lead) or sense(lead) is Sense.FORBIDS
    if is_unfinished or _goes_on_in(following, lead):
        return False
    if following.type == "fence":
        return not POINTS_ON.search(lead) or len(lead.split()) > LONGEST_LABEL
    return not POINTS_ON.search(lead) and not _limits_all(lead)


def _limits_all(text: str) -> bool:
    return sense(text) not in (Sense.TOPIC, Sense.APPROVES)


def _warns_of_what_follows(text: str) -> bool:
    """As "Never do any of these." does, though it ends in no colon."""
    if len(text.split()) > 2 * LONGEST_LABEL:
        return False
    meaning = sense(text)
    is_grave = meaning in (Sense.DISOWNS, Sense.SHELVES) or re.search(
        r"(?i)\b(?:only|not|never)\b", text
    )
    return meaning is Sense.FORBIDS or bool(
        is_grave and re.search(r"(?i)\b(?:following|below)\b|^these\b|\bthese\b[\w ]*\W*$", text)
    )


def _label_of(text: str) -> str:
    found = LABEL.match(CODE.sub(lambda span: "x" * len(span[0]), text))
    label = text[: found.end(1)] if found else ""
    return label if len(label.split()) <= SHORTEST_STATEMENT + 2 else ""


def _opening(first: Piece) -> Above:
    """Returns the label and the condition that open a paragraph, for its later sentences."""
    text = SHOUTED.sub("", first.text)
    label = _label_of(text) if first.quote.lstrip(BAD_MARKS + GOOD_MARKS + " ")[:1] in "*_`" else ""
    if not label and (plain_label := _label_of(text)) and sense(plain_label) is not Sense.TOPIC:
        label = plain_label
    condition = CONDITION.match(text[len(label) :].lstrip(": -–—"))
    return tuple(Lead(words) for words in (label, condition[0] if condition else "") if words)


def _parent(text: str) -> Lead:
    """Returns what the items under a list item need of it: its label, if that will do."""
    label, text = _label_of(text), text.rstrip(".")
    if label and not _limits_all(text[len(label) :]):
        return Lead(label, is_parent=True)
    return Lead(text, is_parent=True)


def _pieces(inline: str, line: int, listed: bool) -> Iterator[Piece]:
    """An item is one rule, unless it is long. Prose has one to a sentence, or to a short line."""
    cuts = {0, len(inline), *(found.start() for found in MARKED_LINE.finditer(inline))}
    if not listed or len(inline) > LONGEST_RULE:
        shadow = CODE.sub(lambda found: "`" * len(found[0]), inline)
        ends = (found.end() for found in SENTENCE_END.finditer(shadow))
        cuts |= {end for end in ends if not REFERS_BACK.match(shadow, end)}
        if not listed:
            cuts |= _ends_of_unwrapped_lines(inline)
            cuts |= {found.start() for found in LABELLED_LINE.finditer(inline)}
    for start, end in pairwise(sorted(cuts)):
        if quote := inline[start:end].strip():
            yield Piece(quote, line + inline.count("\n", 0, inline.index(quote[0], start)))


def _ends_of_unwrapped_lines(inline: str) -> set[int]:
    # The last line matches too, or it would be tried from each of its characters.
    breaks = [found for found in re.finditer(r"(.*)(?:\n\s*(?=(.))|\Z)", inline) if found[2]]
    all_capitals = len(breaks) > 1 and all(found[2].isupper() for found in breaks)
    return {
        found.end()
        for found in breaks
        if found[2].isupper() and (all_capitals or len(found[1]) < WRAPPED_FROM)
        if not found[1].rstrip().endswith((",", ":")) and not GOES_ON.search(found[1])
    }


def _cells(row: str) -> list[str]:
    """Unlike Markdown, and like its author, it takes a bar within code for no border."""
    row = row.strip().lstrip("> ").strip("|")
    shadow = CODE.sub(lambda span: "x" * len(span[0]), row).replace("\\|", "xx")
    cuts = [-1, *(bar.start() for bar in re.finditer(r"\|", shadow)), len(row)]
    return [row[start + 1 : end].strip().replace("\\|", "|") for start, end in pairwise(cuts)]


def _row(pairs: list[tuple[str, str]]) -> str:
    """Each cell follows its column's name, unless that is "Description" or the like."""
    (name, first), *others = pairs
    if len(others) == 1 and DESCRIBES.fullmatch(others[0][0]) and sense(name) is Sense.TOPIC:
        return f"{name} {first}: {others[0][1]}".strip()
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)


def _has_a_side(pairs: list[tuple[str, str]]) -> bool:
    """A row with one cell is a subheading, unless its column is "Do" or "Don't"."""
    return any(sense(name) is not Sense.TOPIC for name, _ in pairs)
