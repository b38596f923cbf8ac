"""Cuts a Markdown paragraph into statements, and tells a statement from a label."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...curate.agent_guard import instructs, is_imperative
from ...text.leads import BAD_MARKS, GOOD_MARKS, LONGEST_LABEL, REVERSING, Sense, sense
from ...text.patterns import pattern
from .headings import CODE, SHOUTED, Above, Lead

LONGEST_RULE = 280
WRAPPED_FROM = 60  # a shorter line was ended on purpose
SHORTEST_STATEMENT = 5  # words, unless it is an order

MARKED_LINE = re.compile(rf"^[ \t]*[{BAD_MARKS}{GOOD_MARKS}]", re.MULTILINE)
LABELLED_LINE = re.compile(r"^[ \t]*\*\*[^*\n]+(?::\*\*|\*\*:) ", re.MULTILINE)
EMPHASIS = re.compile(
    r"(?<![\w*/])(\*\*|\*|_(?!_))(?=[^\s*/.]|(?<=\*\*)\.\w+\*\*)(.{1,400}?)(?<=[^\s/])\1(?![\w*/])"
)
LINK = re.compile(r"!?\[([^\[\]]*)\]\(((?:[^()\s]|\([^()\s]*\))*+)[^()]*\)")
SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_\"')]*\s+(?=[*_\"(]*[A-ZÀ-Þ`])|[。！？]\s*"
)
REFERS_BACK = re.compile(
    r"[*_(]*(?:It|Its|They|This|That|These|Those|Otherwise|Instead|Because|Except|Unless|But|However"
    r"|Only (?:if|when|for|on|in|after)|If (?:not|so)|Or|Then|See|Enforced"
    r"|So|The same|In particular|(?:Both|Each|All|Neither) (?:are|is|must|should)"
    r"|(?:[A-Z][a-z]+|(?:Never|Always|Don['’]t|Do not) [a-z]+) (?:it|them|both|those|so))\b|\("
    # A short sentence that ends in a pronoun has no room for what it stands for.
    r"|(?:[^\s.,;:]+\s+){1,7}(?:it|them|instead|(?:that|those) \w+)(?=\.|\s\()"
)
RUN_IN = re.compile(r"\*\*((?:[^\s*]+ ){0,3}[^\s*]+?)(?:\.\*\*|\*\*\.)\s+")
BRACKETS = re.compile(r"\([^()]*\)")
GOES_ON = pattern(r"\b(?:always|never|not|must|should|don['’]t|to|use|avoid|prefer)$")
POINTS_ON = pattern(r"\b(?:following|below|these|this (?:section|list))\b")
LABEL = re.compile(r"((?:(?![.:] ).)+?)(?::| [-–—]) ")
CONDITION = pattern(r"""
    (?:only )?(?:when(?:ever)?|if|unless|before|after|during|for|in|on) [^,]+
    (?:(?:, [^,\s]+(?: [^,\s]+){0,2})+, (?:or|and) [^,]+|, [^,\s]+ or [^,]+)?(?=, )""")
THOSE_ABOVE = r"(?:(?:any|either|all|both|none|neither) of )?(?:the above|these|those|them)\b"
TAKES_BACK = pattern(rf"""
    \W*(?:but |(?:you|we) (?:must |should )?|please )?
    (?:(?:never|don['’]t|(?:do )?not)(?: ever)? (?:do|use|run|try|follow)|avoid(?: doing| using)?)
    [ ](?:{THOSE_ABOVE}|(?:\w+ ){{1,4}}above\b(?! \d))
    |(?:do|use) (?=n){THOSE_ABOVE}
    |(?=n){THOSE_ABOVE}(?: \w+){{1,3}} (?:allowed|permitted|acceptable|ok|okay|done|used)\b
    |(?:{THOSE_ABOVE}(?: \w+)?|(?:\w+ ){{1,3}}above) (?:is|are) (?:all |both |strictly |now )?
    (?:forbidden|prohibited|banned|not (?:allowed|permitted)|wrong|mistakes|anti-?patterns
    |deprecated|obsolete|outdated)\b""")
ORDERS = pattern(r"\W*(?:always|never|don['’]?t|do not)\b")


class Piece(NamedTuple):
    quote: str
    line: int

    @property
    def text(self) -> str:
        return plain(self.quote)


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


def without_number(heading: str) -> str:
    return SHOUTED.sub("", re.sub(r"^\d+(?:\.\d+)*[.)] +|^\d+(?:\.\d+)+ +", "", heading))


def pieces_in(inline: str, line: int, listed: bool) -> Iterator[Piece]:
    """An item is one rule, unless it is long. Prose has one to a sentence, or to a short line."""
    cuts = {0, len(inline), *(found.start() for found in MARKED_LINE.finditer(inline))}
    if not listed or len(inline) > LONGEST_RULE:
        shadow = _masked(inline)
        ends = {found.end() for found in SENTENCE_END.finditer(shadow)}
        if not listed:
            ends |= _ends_of_unwrapped_lines(inline)
            cuts |= {found.start() for found in LABELLED_LINE.finditer(inline)}
        cuts |= {end for end in ends if not _goes_on_at(shadow, end)}
    for start, end in pairwise(sorted(cuts)):
        if quote := inline[start:end].strip():
            yield Piece(quote, line + inline.count("\n", 0, inline.index(quote[0], start)))


def _masked(inline: str) -> str:
    """Hides the stops and commas in code and in brackets. It keeps the length."""
    shadow = CODE.sub(lambda found: "`" * len(found[0]), inline)
    return BRACKETS.sub(lambda found: re.sub(r"[,.!?](?=\s)", "_", found[0]), shadow)


def _run_in(inline: str) -> re.Match[str] | None:
    """Finds a bold subheading that opens a paragraph. An order is none."""
    found = RUN_IN.match(inline)
    return None if not found or ORDERS.match(found[1]) or is_imperative(found[1]) else found


def _goes_on_at(inline: str, end: int) -> bool:
    """Whether a sentence needs the one before it, or that one is its subheading or its question."""
    is_headed = (run_in := _run_in(inline)) and run_in.end() == end
    is_asked = inline[max(end - 20, 0) : end].rstrip().rstrip("*_").endswith("?")
    return bool(REFERS_BACK.match(inline, end) or is_headed or is_asked)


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


def starts_anew(above: str, line: str) -> bool:
    """Whether a line is a label, a table or a sentence of its own, and no wrap of the one above."""
    if above.endswith((",", ":")) or GOES_ON.search(above):
        return False
    if takes_back(plain(line), is_clear=False):
        return True
    words = line.lstrip(f"*_ {BAD_MARKS}{GOOD_MARKS}\ufe0f").rstrip("*_")
    is_a_label = words.endswith(":") or (line.startswith("**") and line.endswith("**"))
    is_short, is_capital = len(words.split()) <= SHORTEST_STATEMENT, words[:1].isupper()
    if is_a_label and (is_capital or is_short) and sense(words.rstrip(":*_")) is not Sense.TOPIC:
        return True
    has_ended = len(above) < WRAPPED_FROM or above.endswith(".") or (is_a_label and is_short)
    return line.startswith(("|", "![")) or (
        is_capital and has_ended and not REFERS_BACK.match(line)
    )


def is_a_short_label(text: str) -> bool:
    return len(text.split()) <= 3 or warns_of_what_follows(text.rstrip(":"))


def is_a_rule(text: str, fewest: int = 3) -> bool:
    """Whether a heading or a bold line says something by itself, and is no mere label."""
    if len(text.split()) < fewest or sense(text) is Sense.FORBIDS or POINTS_ON.search(text):
        return False
    is_a_sentence = text.endswith((".", "!")) and is_whole(text)
    is_a_title = sum(word[0].isupper() for word in text.split()[1:]) * 2 >= len(text.split())
    is_a_topic = is_a_title or len(text.split()) <= fewest or text.startswith(("Wh", "How"))
    is_an_order = ORDERS.match(text) or (is_imperative(text) and not is_a_topic)
    return not text.endswith(":") and bool(is_a_sentence or is_an_order)


def is_whole(text: str, fewest: int = SHORTEST_STATEMENT) -> bool:
    if not text.isascii() and len(text) > 2 * fewest and " " not in text.strip():
        return True  # a script without spaces
    words = len(CODE.sub("code", text).split())
    return words >= fewest or ": " in text or (words > 1 and is_imperative(text))


def limits_all(text: str) -> bool:
    return sense(text) not in (Sense.TOPIC, Sense.APPROVES)


def warns_of_what_follows(text: str) -> bool:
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


def takes_back(text: str, is_clear: bool) -> bool:
    """As "Never do either of the above" does. `is_clear`: "these" can only be what precedes it."""
    found = TAKES_BACK.match(SHOUTED.sub("", text))
    return bool(found and ((is_clear and not text.endswith(":")) or "above" in found[0].lower()))


def opening(first: Piece, later: str) -> Above:
    """Returns what a later sentence needs of the label and the condition that open a paragraph."""
    text = SHOUTED.sub("", first.text)
    run_in = _run_in(first.quote)
    label = plain(run_in[1]) if run_in else _label_of(text)
    if _takes_a_side(label) and _takes_a_side(_label_of(later)):
        return ()  # "Wrong: … Right: …"
    rest = text[len(label) :].lstrip(":. -–—")
    condition = rest[: found.end()] if (found := CONDITION.match(_masked(rest))) else ""
    is_marked = first.quote.lstrip(BAD_MARKS + GOOD_MARKS + " ")[:1] in "*_`"
    if sense(label) is Sense.LIMITS:  # "When:" heads one sentence, and "In CI:" all of them
        goes_on = bool(CONDITION.match(f"{label}, ")) or "only" in label.lower()
    else:
        goes_on = is_marked or sense(label) is not Sense.TOPIC
    words = (label if goes_on else "", condition if condition and instructs(later) else "")
    return tuple(map(Lead, filter(None, words)))


def as_parent(text: str) -> Lead:
    """Returns what the items under a list item need of it: its label, if that will do."""
    label, text = _label_of(text), text.rstrip(".")
    if label and not limits_all(text[len(label) :]):
        return Lead(label, is_parent=True)
    return Lead(text, is_parent=True, is_whole=len(text.split()) > SHORTEST_STATEMENT + 2)


def _label_of(text: str) -> str:
    found = LABEL.match(CODE.sub(lambda span: "x" * len(span[0]), text))
    label = text[: found.end(1)] if found else ""
    return label if len(label.split()) <= SHORTEST_STATEMENT + 2 else ""


def _takes_a_side(label: str) -> bool:
    return sense(label) in (*REVERSING, Sense.APPROVES)
