"""Cuts Markdown into items, each with the lines that it came from and what stands above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from ...capture.clean import safe_text
from ...text.leads import BAD_MARKS, GOOD_MARKS, LONGEST_LABEL, REVERSING, Sense, sense
from ...text.patterns import pattern
from .code_blocks import Entry, entries
from .headings import CODE, RUNS_ON, SHOUTED, Above, Lead, holds_no_facts, is_a_checklist, worded
from .markup import (
    BARE_TITLE,
    is_shouted,
    parse_blocks,
    tagged,
    visible_part,
)
from .paragraphs import (
    CONDITION,
    LINK,
    POINTS_ON,
    WRAPPED_FROM,
    Piece,
    as_parent,
    is_a_rule,
    is_a_short_label,
    is_whole,
    limits_all,
    opening,
    pieces_in,
    plain,
    takes_back,
    warns_of_what_follows,
    without_number,
)

CHECKBOX = re.compile(r"^\[[ xX]\] +")
COMMENTS = re.compile(r"Th(?:is|at) (?:also )?(?:example |command )?(?:will|\w+[^si]s) (?!is\b)")
COVERS_SECTION = pattern(r"\b(?:this section|(?:everything|all|anything|sections?) below)\b")
BOLD_LINE = re.compile(r"\W{0,3}?(\*\*|__)((?:(?!\1).)+)\1(?: ?\(.*\))?(?: [-–—] .{1,40})?:?")
STEPS = pattern(r"""
    \b(?:steps?|workflow|flow|process|procedure|setup|how|order|sequence|when|before|after|must)\b
    |^(?:to|\w+ing) \w""")
NOT_STEPS = pattern(
    r"\b(?:rules|principles|guidelines|conventions|questions|standards|patterns|checklist|verify|check)\b"
)
BOILERPLATE = pattern(r"""
    This (?:file|document) (?:provides|contains|gives|describes)\b|(?:@\S+ ?)+$|https?://\S+$
    |(?:\w+ )?(?:guidance|instructions) for (?:claude|ai|coding|agents)[\w ]*\.?$|~~[^~]*~~\W*$
    |\W*(?:todo|fixme)\W*:|\W*last (?:updated|modified)\b""")
ALERT = re.compile(r"\[!\w+\][ \t]*")


@dataclass(frozen=True)
class Rule:
    text: str  # opens with any words above it that reverse or limit it
    quote: str  # as it stands in the file
    line: int
    last_line: int  # other rules may share its first line or its last
    heading: str
    listed: bool  # an item of a list or a table, not running prose
    context: str = ""  # what stands above it, and is not in its text


class _Section(NamedTuple):
    level: str  # such as "h2"
    last_line: int
    lead: Lead


def rules_in(markdown: str, has_title: bool = True, about: str = "") -> list[Rule]:
    """`has_title`: a lone first heading names the whole document, and so tells nothing.

    `about` stands above all of it.
    """
    reader = _Reader(markdown := visible_part(markdown))
    return [*reader.document(parse_blocks(markdown), has_title, about)]


class _Reader:
    def __init__(self, markdown: str) -> None:
        self.lines = re.split(r"\r\n?|\n", markdown)
        self.tags: dict[int, Above] = {}
        self.tag_ends: dict[int, int] = {}
        for lines, lead in tagged(self.lines):
            for line in lines:
                self.tags[line] = (lead, *self.tags.get(line, ()))
                self.tag_ends.setdefault(line, lines.stop)
        self.heading = ""

    def document(self, nodes: list[Node], has_title: bool, about: str) -> Iterator[Rule]:
        """Reads it section by section. A heading between two tags ends with them."""
        starts = [place for place, node in enumerate(nodes) if node.type == "heading"]
        title = nodes[starts[0]] if has_title and _opens_with_title(nodes, starts) else None
        ends = [self.tag_ends.get(_line(node), len(self.lines)) for node in nodes]
        starts += [place for place in range(1, len(nodes)) if ends[place] != ends[place - 1]]
        path = [_Section("", len(self.lines), Lead(about, is_heading=True))]
        for start, end in pairwise(sorted({0, *starts, len(nodes)})):
            first, body = nodes[start], nodes[start:end]
            path = [outer for outer in path if outer.last_line >= _line(first)]
            level = first.tag if first.type == "heading" else path[-1].level or "h1"
            is_parent = any(n.type == "heading" and n.tag > level for n in nodes[end : end + 1])
            if first.type == "heading":
                said, body = first.children[0].content, body[1:]
                self.heading = plain(said).rstrip(":")
                lead = Lead(without_number(self.heading), is_heading=True)
                path = [outer for outer in path if outer.level < level]
                if is_a_rule(lead.words) and not is_parent and not _has_a_list(body):
                    yield from self._rule(Piece(said, _line(first)), _leads(path), True, lead.words)
                is_reversing = lead.sense in (*REVERSING, Sense.SHELVES)
                if first is not title or is_reversing or (lead.governs and not is_parent):
                    path.append(_Section(level, ends[start], lead))
            for node in body:
                found = _section_leads(node, is_parent and node is body[-1])
                path += [_Section(level, ends[start], lead) for lead in found]
            yield from self._blocks(body, _leads(path), listed=False)

    def _blocks(self, nodes: list[Node], above: Above, listed: bool) -> Iterator[Rule]:
        """A lead holds for the lists and code after it. Over prose, it holds like a subheading."""
        outer: Above = ()  # the leads of labels, which no later label ends
        labels: Above = ()
        lead: Above = ()
        before, nodes = "", [*_with_leads_unquoted(nodes)]
        carried: Above = ()  # from the last item of the list above
        reversal: Above = ()  # of a block, in the words below it
        for node, following, third in zip(
            nodes, [*nodes[1:], None], [*nodes[2:], None, None], strict=False
        ):
            if node.type == "paragraph":
                label, pieces = _label_and_pieces(node, following, listed)
                if reversal:
                    label, pieces, reversal = None, pieces if label else pieces[1:], ()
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
            if before in ("fence", "table") and node.type != before:
                lead = tuple(x for x in lead if listed or x.sense is Sense.LIMITS)
            here = (*above, *outer, *labels, *lead)
            reversal = _reversal_in(following, third) if _is_a_block(node) else ()
            here += reversal
            is_in_a_list = before.endswith("_list") and following and _has_a_list([following])
            before = before if is_in_a_list and node.type == "fence" else node.type
            if node.type.endswith("_list"):
                parent, carried = carried, self._lead_at_the_end(node, following)
                yield from self._list(node, here, parent, ends_in_a_lead=bool(carried))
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
        start = pieces[0]
        lead: Above = ()

        def over(piece: Piece) -> Above:
            return () if piece is start else opening(start, piece.text)

        if not following and last.endswith(":") and not listed and RUNS_ON.search(last[:-1]):
            pieces = pieces[:-1]  # the sections below finish it
        elif following and last.endswith(":"):
            stands = is_whole(last[:-1])
            if not _is_introduced(following):
                lead = () if stands and not limits_all(last) else (Lead(last[:-1]),)
            else:
                lead = (*over(pieces[-1]), Lead(last.rstrip(": "), is_parent=listed))
            if not (stands and _says_more(last[:-1], following)):
                pieces = pieces[:-1]
        elif following and _is_introduced(following):
            warnings = [piece for piece in pieces if warns_of_what_follows(piece.text)]
            if warnings:
                lead = tuple(Lead(piece.text.rstrip("."), is_needed=True) for piece in warnings)
                pieces = [piece for piece in pieces if piece not in warnings]
            elif listed:
                lead = (as_parent(first),)
            elif POINTS_ON.search(last) and len(last.split()) <= LONGEST_LABEL:
                lead, pieces = (Lead(last.rstrip(".")),), pieces[:-1]
        rules = [
            rule for piece in pieces for rule in self._rule(piece, above + over(piece), listed)
        ]
        return rules, lead

    def _lead_at_the_end(self, node: Node, following: Node | None) -> Above:
        """Returns a last item that heads the next list, indented too little to be in it."""
        said = _said_alone(node.children[-1])
        if not (said and following and _has_a_list([following])):
            return ()
        is_indented = self._indent(following) > self._indent(node.children[-1])
        is_a_label = plain(said).endswith(":") or BOLD_LINE.fullmatch(said)
        is_a_lead = is_a_label or (is_indented and warns_of_what_follows(plain(said)))
        return (Lead(plain(said).rstrip(":. ")),) if is_a_lead else ()

    def _indent(self, node: Node) -> int:
        line = self.lines[_line(node) - 1]
        return len(line) - len(line.lstrip())

    def _list(
        self, node: Node, above: Above, parent: Above, ends_in_a_lead: bool
    ) -> Iterator[Rule]:
        """`parent` heads its items, up to one that is indented less than the first."""
        telling = [lead for lead in above if not lead.is_empty]
        is_ordered = node.type == "ordered_list" and telling and telling[-1] is above[-1]
        steps = above[-1] if is_ordered and _names_a_procedure(above[-1]) else None
        is_counted = len({item.info for item in node.children}) > 1  # not "1." throughout
        label: Above = ()
        is_flat = all(map(_said_alone, node.children))  # else a label without items heads nothing
        last = plain(_said_alone(node.children[-1]))
        reverses = len(node.children) > 1 and takes_back(last, is_clear=False)
        reversal = (Lead(last.rstrip(".!"), is_needed=True),) if reverses else ()
        for place, item in enumerate(
            node.children[: -1 if ends_in_a_lead or reverses else None], 1
        ):
            parent = parent if self._indent(item) >= self._indent(node) else ()
            said = plain(_said_alone(item)) if is_flat else ""
            if said.endswith(":") and is_a_short_label(said) and item is not node.children[-1]:
                label = (Lead(said[:-1]),)
                continue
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
            yield from self._blocks(item.children, (*here, *parent, *label, *reversal), listed=True)

    def _code(self, fence: Node, above: Above) -> Iterator[Rule]:
        lines, start = fence.content.split("\n"), _line(fence) + 1
        for entry in _entries(fence, above[-1].words if above else ""):
            piece = Piece("\n".join(lines[entry.first : entry.last + 1]), start + entry.first)
            here = (*above, *map(Lead, entry.under))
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
        is_a_fragment = not (listed or is_whole(item, fewest=2 if item.endswith(".") else 3))
        if is_a_check := listed and item.endswith("?") and is_a_checklist(above):
            leans = True
        if not said and (
            only_links
            or is_a_fragment
            or (item.endswith("?") and not is_a_check)
            or BOILERPLATE.match(quote)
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


def _leads(path: list[_Section]) -> Above:
    return tuple(section.lead for section in path)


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


def _said_alone(item: Node) -> str:
    """Returns the words of an item that has nothing under it."""
    is_alone = len(item.children) == 1 and item.children[0].type == "paragraph"
    return item.children[0].children[0].content if is_alone else ""


def _with_leads_unquoted(nodes: list[Node]) -> Iterator[Node]:
    """A quote that ends in "Never:" leads into the list below it. One may reverse that above."""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        last = node.children[-1] if node.type == "blockquote" and node.children else None
        said = last.children[0].content if last and last.type == "paragraph" else ""
        leads = plain(said).endswith(":") and _is_introduced(following)
        reverses = last and _reversal_in(node.children[0], following)
        yield from node.children if leads or reverses else [node]


def _reversal_in(node: Node | None, following: Node | None) -> Above:
    """Returns the first sentence below a block, if that forbids or disowns what the block holds."""
    if not (node and node.type == "paragraph"):
        return ()
    first = next(pieces_in(ALERT.sub("", node.children[0].content), 0, listed=False), Piece("", 0))
    if not takes_back(first.text, is_clear=not _is_introduced(following)):
        return ()
    return (Lead(SHOUTED.sub("", first.text).rstrip(".!:"), is_needed=True),)


def _is_a_block(node: Node) -> bool:
    return _has_a_list([node]) or node.type in ("fence", "table")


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


def _section_leads(node: Node, heads_sections: bool) -> Iterator[Lead]:
    """Yields the sentences that speak of their whole section, as "All below is outdated" does."""
    if node.type == "blockquote":
        for child in node.children:
            yield from _section_leads(child, heads_sections)
    elif node.type == "paragraph":
        for piece in pieces_in(node.children[0].content, 0, listed=False):
            text = piece.text
            is_short = len(text.split()) <= LONGEST_LABEL
            opens_them = heads_sections and is_short and text.endswith(":")
            if (opens_them or COVERS_SECTION.search(text)) and limits_all(text):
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
        is_set_off = not rest.lstrip()[:1].islower() and len(first) < WRAPPED_FROM
        is_a_label = (is_bold or is_set_off) and not listed and text.endswith(":")
        is_a_label = is_a_label or (is_bold and is_set_off and not is_a_rule(text))
        is_a_label = is_a_label or (is_set_off and not listed and is_shouted(text))
    elif listed and following and following.type == "paragraph" and CODE.fullmatch(text):
        is_a_label = True  # a name, with its description below
    elif listed and not _goes_on_in(following):
        is_a_label = text.endswith(":") and (is_bold or bool(following)) and not is_whole(text[:-1])
    elif is_bold:
        is_a_label = not is_a_rule(text)
    else:
        is_short = len(text.split()) <= 4 and not text.endswith((".", ":")) and ": " not in text
        heads_prose = following and not listed and BARE_TITLE.fullmatch(text)
        heads = _is_introduced(following) or bool(heads_prose)
        is_a_label = is_short and heads and not is_a_rule(text, fewest=2)
    if (
        is_a_label
        and re.search(rf"[\w{BAD_MARKS}{GOOD_MARKS}]", text)
        and not first.startswith(("![", "[![", "@"))
    ):
        label = Lead(without_number(text.rstrip(":")), is_parent=listed)
        return label, [*pieces_in(rest, line + 1, listed)]
    return None, [*pieces_in(inline, line, listed)]


def _says_more(lead: str, following: Node) -> bool:
    """Whether a sentence that ends in a colon is a fact without what it introduces."""
    is_a_condition = CONDITION.match(f"{lead}, ") and ", " not in lead
    is_unfinished = is_a_condition or RUNS_ON.search(lead) or sense(lead) is Sense.FORBIDS
    if is_unfinished or POINTS_ON.search(lead):
        return False
    if following.type == "fence":
        return not _goes_on_in(following, lead)
    return Lead(lead).is_an_aside if _is_introduced(following) else not limits_all(lead)


def _cells(row: str) -> list[str]:
    """Unlike Markdown, and like its author, it takes a bar within code for no border."""
    row = row.strip().lstrip("> ").strip("|")
    shadow = CODE.sub(lambda span: "x" * len(span[0]), row).replace("\\|", "xx")
    cuts = [-1, *(bar.start() for bar in re.finditer(r"\|", shadow)), len(row)]
    return [row[start + 1 : end].strip().replace("\\|", "|") for start, end in pairwise(cuts)]


def _row(pairs: list[tuple[str, str]]) -> str:
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)


def _has_a_side(pairs: list[tuple[str, str]]) -> bool:
    """A row with one cell is a subheading, unless its column is "Do" or "Don't"."""
    return any(sense(name) is not Sense.TOPIC for name, _ in pairs)
