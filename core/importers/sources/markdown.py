"""Cuts Markdown into rules that stand alone, each with the line that it came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from ...curate.agent_guard import is_imperative

LONGEST_RULE = 280
WRAPPED_FROM = 60  # a shorter line was ended on purpose
SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "powershell")

OUR_OWN = re.compile(
    r"<!-- (memtui(?: rules for [\w-]+)?): begin.*?<!-- \1: end -->|<!--.*?-->", re.DOTALL
)
LONE_TAG = re.compile(r"^[ \t]*</?[\w-]+(?: [^<>\n]*)?>[ \t]*$", re.MULTILINE)
PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.DOTALL | re.IGNORECASE)
ODD_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫‣⁃∙·●○■□►▸➤→✓✔–—−\uf0b7\uf0a7][ \t]*|-(?=[^\W\d_])|\(\d+\) |[a-z]\) )",
    re.MULTILINE,
)
TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d_])", re.MULTILINE)
CHECKBOX = re.compile(r"^\[[ xX]\] +")
CODE = re.compile(r"(`+).+?\1")
EMPHASIS = re.compile(r"(?<![\w*/])(\*\*|\*|_(?!_))(?=[^\s*/.])(.+?)(?<=[^\s/])\1(?![\w*/])")
LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)[^()]*\)")
SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_\"')]*\s+(?=[*_\"(]*[A-ZÀ-Þ`])|[。！？]\s*"
)
REFERS_BACK = re.compile(r"(?:It|They|This|That|These|Those|Otherwise|Instead|Because)\b")
FORBIDS = re.compile(
    r"\W*(?:(?:things|what|patterns|practices) (?:to avoid|not to do)|don['’]?ts?|do not|never"
    r"(?: do(?: this| these)?)?|avoid|forbidden|prohibited|anti-?patterns|(?:you )?must not"
    r"|(?:do not|don['’]t|never) do (?:this|these|(?:any of )?the following))\W*",
    re.IGNORECASE,
)
NEGATIVE = re.compile(r"\W*(?:don['’]?t|do not|never|no|avoid)\b", re.IGNORECASE)
RUNS_ON = re.compile(r"\b(?:always|never|not|must|should|don['’]t|to|use|avoid|prefer)$", re.I)
SAYS_NOTHING = re.compile(
    r"(?:(?:general|important|key|some|project|code|coding) )?(?:rules|guidelines|notes|conventions"
    r"|instructions|important|do|dos|style)|.*\b(?:following|follows|these|below)\b.*",
    re.IGNORECASE,
)
BOILERPLATE = re.compile(
    r"This (?:file|document) (?:provides|contains|gives|describes)\b|@\S+$|\[!\w+\]|https?://\S+$"
)
SHOUTED = re.compile(r"^(?:important|note|critical|warning)[:!] +", re.IGNORECASE)
COMMENTED = re.compile(r"(?:\$ )?([^#\s].*?)\s+#\s*(\S.*)")


@dataclass(frozen=True)
class Rule:
    text: str
    quote: str  # as it stands in the file
    line: int
    last_line: int  # other rules may share its first line or its last
    heading: str
    listed: bool  # an item of a list or a table, not running prose
    context: str = ""  # what stands above it, and is not in its text


def rules_in(markdown: str) -> list[Rule]:
    for hidden in (OUR_OWN, PRIVATE, LONE_TAG):
        markdown = hidden.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    markdown = TIGHT_HEADING.sub(r"\1 ", ODD_BULLET.sub(r"\1- ", markdown))
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
    found = _blocks(Node(parser.parse(markdown)).children, "", "", listed=False)
    return [rule for rule in found if _is_a_statement(rule)]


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
    return label if target in (label, "") or target.startswith("#") else f"{label} ({target})"


def _is_a_statement(rule: Rule) -> bool:
    only_links = not re.search(r"\w", LINK.sub("", LINK.sub("", rule.quote)))
    return not (only_links or rule.text.endswith("?") or BOILERPLATE.match(rule.quote))


def _blocks(nodes: list[Node], heading: str, lead: str, listed: bool) -> Iterator[Rule]:
    """`lead` is the unfinished sentence that these blocks go on from, such as "Never"."""
    opening = ""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        before, opening = opening, ""
        if node.type == "heading":
            heading = plain(node.children[0].content).rstrip(":")
        elif node.type == "paragraph":
            pieces = [*_pieces(node.children[0].content, _line(node), listed)]
            if pieces and following and _introduces(pieces[-1][0], following, listed):
                opening = _joined(lead, plain(pieces.pop()[0]).rstrip(": "))
            for quote, line in pieces:
                text = _standing_alone(plain(quote), lead, heading, listed)
                last_line = line + quote.count("\n")
                yield Rule(text, " ".join(quote.split()), line, last_line, heading, listed)
        elif node.type.endswith("_list"):
            for item in node.children:
                yield from _blocks(item.children, heading, before or lead, listed=True)
        elif node.type == "blockquote":
            yield from _blocks(node.children, heading, lead, listed)
        elif node.type == "fence":
            yield from _commands(node, heading, before)
        elif node.type == "table":
            yield from _rows(node, heading)


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 0


def _introduces(quote: str, following: Node, listed: bool) -> bool:
    if following.type in ("paragraph", "heading", "hr") or quote.startswith(("![", "[![")):
        return False
    text = plain(quote)
    is_a_label = len(text.split()) <= 3 and not text.endswith(".") and not is_imperative(text)
    return text.endswith(":") or (following.type.endswith("_list") and is_a_label)


def _pieces(inline: str, line: int, listed: bool) -> Iterator[tuple[str, int]]:
    """An item is one rule, unless it is long. Prose has one to a sentence, or to a short line."""
    inline = CHECKBOX.sub("", inline)
    cuts = {0, len(inline)}
    if not listed or len(inline) > LONGEST_RULE:
        shadow = CODE.sub(lambda found: "`" * len(found[0]), inline)
        ends = (found.end() for found in SENTENCE_END.finditer(shadow))
        cuts |= {end for end in ends if not REFERS_BACK.match(shadow, end)}
        if not listed:
            cuts |= _ends_of_unwrapped_lines(inline)
    for start, end in pairwise(sorted(cuts)):
        if quote := inline[start:end].strip():
            yield quote, line + inline.count("\n", 0, start)


def _ends_of_unwrapped_lines(inline: str) -> set[int]:
    # The last line matches too, or it would be tried from each of its characters.
    breaks = [found for found in re.finditer(r"(.*)(?:\n\s*(?=(.))|\Z)", inline) if found[2]]
    all_capitals = len(breaks) > 1 and all(found[2].isupper() for found in breaks)
    return {
        found.end()
        for found in breaks
        if found[2].isupper() and (all_capitals or len(found[1]) < WRAPPED_FROM)
        if not found[1].rstrip().endswith((",", ":")) and not RUNS_ON.search(found[1])
    }


def _standing_alone(text: str, lead: str, heading: str, listed: bool) -> str:
    """Under "Don't", an item means the opposite of its words."""
    text = SHOUTED.sub("", text)
    if not lead and listed:
        is_a_fragment = len(text.split()) < 3 and ":" not in text and not is_imperative(text)
        lead = heading if is_a_fragment or FORBIDS.fullmatch(heading) else ""
    return _joined(lead, text)


def _joined(lead: str, text: str) -> str:
    lowered = text[:1].lower() + text[1:] if is_imperative(text) else text
    if FORBIDS.fullmatch(lead):
        if NEGATIVE.match(text):
            return text
        is_a_verb = is_imperative(text) or (text[:1].islower() and "avoid" not in lead.lower())
        return f"Never {lowered}" if is_a_verb else f"Avoid {text}"
    if not lead or (SAYS_NOTHING.fullmatch(lead) and not re.search(r"(?i)n['’]t|not|never", lead)):
        return text
    return f"{lead} {lowered}" if RUNS_ON.search(lead) else f"{lead}: {text}"


def _commands(fence: Node, heading: str, lead: str) -> Iterator[Rule]:
    """Code is an example, unless it is a command that a sentence or a comment explains."""
    if fence.info.strip().lower() not in SHELLS:
        return
    numbered = enumerate(map(str.strip, fence.content.split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line]
    comment = ""
    for number, line in lines:
        command, about = line.removeprefix("$ "), comment
        if found := COMMENTED.fullmatch(line):
            command, about = found.groups()
        elif len(lines) == 1:
            about = lead or (heading if fence.info else "")
        comment = line.lstrip("# ") if line.startswith("# ") and fence.info else ""
        if about and re.match(r"[\w./]", command) and not command.endswith("\\"):
            text = f"{about[0].upper()}{about[1:]}: `{command}`"
            place = _line(fence) + number
            yield Rule(text, line, place, place, heading, True)


def _rows(table: Node, heading: str) -> Iterator[Rule]:
    header, *rows = (row for part in table.children for row in part.children)
    names = [plain(cell.children[0].content) for cell in header.children]
    for row in rows:
        cells = [cell.children[0].content for cell in row.children]
        pairs = zip(names, map(plain, cells), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
        yield Rule(text, " | ".join(cells), _line(row), _line(row), heading, True)
