"""Takes one rule out of a page, or puts other words in its place.

There are several ways to cut. Each is tried, and the page is read again, so the one that is
chosen leaves every other rule saying what it said.
"""

import re
from collections.abc import Iterator
from itertools import islice

from ..exporters.rules_file import escaped
from ..importers.sources.code_blocks import PROGRAM
from ..importers.sources.markdown import Rule
from ..importers.sources.paragraphs import takes_back
from .compare import HARMLESS, harm, is_relied_on, new_rule, opening_of
from .page import MARKER, Line, Page, Splice

OPENS_A_LINE = re.compile(rf"[\s>]*(?:{MARKER.pattern}|-|#)*\s*(?:\[[ xX]\]\s+)?\|?\s*")
ENDS_A_LINE = re.compile(r"[\s|\\]*(?:<!--.*?-->\s*)?")
FENCE = re.compile(r"```|~~~")
COMMENT = re.compile(r"#|//")
LEADS_IN = re.compile(r"[:：][*_]*$")
LAST_SENTENCE = re.compile(r".*[.!?][*_\"')]*(?=\s+[*_\"(]*[A-Z`])")
TABLE_RULE = re.compile(r"\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?")
STARTS_A_BLOCK = re.compile(r"^(\d*)(?=[.)] |#|>|[-+*] |\[[ xX]\] )")
# How a rule starts, if what follows it depends on that: "**Label:** ", "Label - " or "When …, ".
HEAD = re.compile(r"(?:`[^`]*`|[^`\r\n])+?(?::[*_]*|(?=,| [-–—] ))(?=,?\s)")
REMARK = re.compile(r"\s+(?:#|//|←|<-|->|→|[-–—]+ )")

Cut = list[Splice]


def removal(page: Page, rule: Rule) -> tuple[Cut, Page] | None:
    """Returns the best way to take a rule out, and the result. None if each harms another rule.

    The rule may be from before an earlier cut further down.
    """
    others, best = _others(page, rule), None
    copies = sum(other.text == rule.text for other in others)
    for cut in _cuts(page, rule):
        result = page.spliced(cut)
        if sum(left.text == rule.text for left in result.rules) > copies:
            continue
        if _loose_reversals(result) > _loose_reversals(page):
            continue
        if (done := harm(others, result.rules, result)) == HARMLESS:
            return cut, result
        if done is not None and (best is None or done < best[0]):
            best = done, cut, result
    return best and best[1:]


def replacement(page: Page, rule: Rule, words: str) -> tuple[Cut, Page, Rule] | None:
    """Returns the same for a rule's new words, with the rule that they make.

    None if they would mean anything else there, as under a heading that reverses them.
    """
    if rule.last_line - 1 in page.code or _table_rule_above(page, rule.line - 1):
        return None
    written = words.removeprefix(opening_of(rule))  # the page goes on saying that
    if rule.quote.endswith((".", ":")) and not written.endswith((".", "!", "?", ":", "。")):
        written += rule.quote[-1]
    for start, end in page.spans_of(rule):
        cut = [Splice(start, end, as_markdown(written))]
        if made := new_rule(_others(page, rule), result := page.spliced(cut), words):
            return cut, result, made
    return None


def as_markdown(words: str) -> str:
    """Returns words as they must be written to stay text: no import, link, heading or list."""
    return STARTS_A_BLOCK.sub(r"\1\\", escaped(" ".join(words.split())))


def _loose_reversals(page: Page) -> int:
    """Without its list, "Never do the above" would forbid whatever else stands above it."""
    return sum(takes_back(rule.quote, is_clear=True) for rule in page.rules)


def _others(page: Page, rule: Rule) -> list[Rule]:
    """Returns the page's rules but for this one, or the one that it has become a part of."""
    for other in sorted(page.rules, key=lambda other: other != rule):
        if other.line <= rule.line <= other.last_line and rule.quote in other.quote:
            return [rest for rest in page.rules if rest is not other]
    return page.rules


def _cuts(page: Page, rule: Rule) -> Iterator[Cut]:
    """Yields the ways to take a rule out, the tidiest first."""
    first, last = rule.line - 1, rule.last_line - 1
    if first in page.code:
        yield from _out_of_code(page, first, last)
        return
    if (underline := _table_rule_above(page, first)) and first == last:
        if underline == first - 1 and "|" not in page.words_at(last + 1):
            yield from _whole_lines(page, underline - 1, last)
        yield [page.without_lines(first, last)]
        return
    spans = [*page.spans_of(rule)]
    for start, end in spans:
        before = page.text[page.lines[first].start : start]
        after = page.text[end : page.lines[last].end]
        opens, ends = OPENS_A_LINE.fullmatch(before), ENDS_A_LINE.fullmatch(after)
        if opens and ends:
            yield from _whole_item(page, first, last)
        else:
            yield (cut := _sentence(page, Splice(start, end), first, last, bool(opens), bool(ends)))
            if not ends and page.words_at(last + 1) and not page.lines[last + 1].marker:
                below = page.lines[last + 1]  # what is left may look like a line of its own
                yield [*cut, Splice(page.lines[last].end, below.start + len(below.indent), " ")]
        for head in islice(HEAD.finditer(page.text, start, end), 2):
            if is_relied_on(page.text[start : head.end()], page.rules):
                yield [Splice(head.end(), end, "" if head[0].rstrip("*_")[-1:] == ":" else ":")]
    if not spans:
        yield from _whole_item(page, first, last)


def _sentence(page: Page, span: Splice, first: int, last: int, opens: bool, ends: bool) -> Cut:
    """Cuts words that share a line with others. Emphasis that runs on beyond them stays whole."""
    words, text = page.text[span.start : span.end], page.text
    odd = "**" * (re.sub("`[^`]*`", "", words).count("**") % 2)
    closes = odd if text[page.lines[first].start : span.start].count("**") % 2 else ""
    reopens = "" if closes else odd
    kept_to = len(text[: span.start].rstrip(" \t"))
    kept_from = len(text) - len(text[span.end :].lstrip(" \t"))
    if opens:
        return [Splice(span.start, kept_from, reopens)]
    if ends or closes:
        return [Splice(kept_to, span.end, closes)]
    if first == last:
        return [Splice(span.start, kept_from, reopens)]
    # The line break stays, or the two halves would make one long line.
    resumes = page.lines[last].start + len(page.lines[last].indent)
    return [
        Splice(kept_to, page.lines[last - 1].end),
        Splice(resumes, kept_from, reopens),
    ]


def _whole_item(page: Page, first: int, last: int) -> Iterator[Cut]:
    """Cuts lines of their own. What stands under them stays, unless it only illustrates them."""
    own = page.lines[first]
    end = _end_of_children(page, own, last) if own.marker else last
    if own.words.startswith("#"):  # what stands under a heading may need one
        yield [page.without_lines(first, last)]
        yield [Splice(own.start + len(own.text) - len(own.text.lstrip("# ")), own.end, "Notes")]
        return
    children = [at for at in range(last + 1, end + 1) if page.words_at(at)]
    is_held = any(last < rule.last_line - 1 and rule.line - 1 <= end for rule in page.rules)
    if not is_held and page.code.issuperset(children):
        example = _end_of_example(page, end)
        if example > end:
            yield from _whole_lines(page, first, example)
        yield from _whole_lines(page, first, end)
        return
    child = page.lines[children[0]]
    if not child.marker and children[0] not in page.code:  # it goes on, and takes the bullet
        yield [Splice(own.start + len(own.indent + own.marker), child.start + len(child.indent))]
    width = len(child.indent) - len(own.indent)
    raised = [
        Splice(line.start + len(own.indent), line.start + min(len(line.indent), len(child.indent)))
        for line in (page.lines[at] for at in children)
        if width > 0 and len(line.indent) > len(own.indent)
    ]
    yield [Splice(own.start, child.start), *raised]
    yield [Splice(own.start, page.lines[children[0] - 1].end), *raised]


def _end_of_children(page: Page, parent: Line, last: int) -> int:
    for at in range(last + 1, len(page.lines)):
        if page.words_at(at):
            if not page.lines[at].is_under(parent):
                break
            last = at
    return last


def _end_of_example(page: Page, last: int) -> int:
    """Returns the end of the code that a line leads into, or else that line."""
    at = last + 1 if page.words_at(last + 1) else last + 2
    if at not in page.code or not LEADS_IN.search(page.words_at(last)):
        return last
    return _closing_fence(page, at + 1)


def _closing_fence(page: Page, at: int) -> int:
    while at + 1 in page.code and at + 1 < len(page.lines) and not FENCE.match(page.words_at(at)):
        at += 1
    return at


def _whole_lines(page: Page, first: int, last: int) -> Iterator[Cut]:
    """A line that led into these and into nothing else goes with them."""
    lead = first - 1 if page.words_at(first - 1) else first - 2
    is_a_lead = bool(page.words_at(lead)) and lead not in page.code
    is_a_lead = is_a_lead and not page.words_at(lead).startswith(("#", "<"))
    is_orphaned = is_a_lead and _is_last_under(page, lead, first, last)
    if is_orphaned and LEADS_IN.search(page.words_at(lead)):
        yield from _with_lead(page, lead, first, last)
    yield [page.without_lines(first, last)]
    # An empty line lets a list that now starts at 2 still be a list, and keeps sentences apart.
    yield [Splice(page.lines[first].start, page.lines[last].end, page.lines[first].indent.rstrip())]
    if is_orphaned:
        yield from _with_lead(page, lead, first, last)


def _is_last_under(page: Page, lead: int, first: int, last: int) -> bool:
    above, own = page.lines[lead], page.lines[first]
    if above.marker and above.depth >= own.depth:
        return False  # they are siblings
    following = last + 1 if page.words_at(last + 1) else last + 2
    if not page.words_at(following):
        return True
    below = page.lines[following]
    goes_on = below.marker or following in page.code or following == last + 1
    return below.depth < own.depth or not goes_on


def _with_lead(page: Page, lead: int, first: int, last: int) -> Iterator[Cut]:
    """Cuts from where the lead starts: at a sentence of its last lines, or at one of them."""
    for at in range(lead, -1, -1):
        line = page.lines[at]
        if sentence := LAST_SENTENCE.match(line.text, len(line.indent + line.marker)):
            end = page.lines[last].end
            yield [Splice(line.start + sentence.end(), end)]
        below = last + 1 if page.words_at(last + 1) else last + 2
        if line.marker and page.words_at(below) and page.lines[below].is_under(line):
            rest = page.lines[below]  # it takes the bullet
            yield [
                Splice(
                    line.start + len(line.indent + line.marker),
                    rest.start + len(rest.indent + rest.marker),
                )
            ]
        if line.marker or not page.words_at(at - 1) or page.words_at(at - 1).endswith((".", ">")):
            yield from _whole_lines(page, at, last)
            return
        if page.words_at(at - 1).startswith("#") or at - 1 in page.code:
            yield [page.without_lines(at, last)]
            return


def _out_of_code(page: Page, first: int, last: int) -> Iterator[Cut]:
    """A command takes its comment along, and the last in a block takes the block."""
    if FENCE.search(page.words_at(first)):
        yield from _whole_lines(page, first, _closing_fence(page, max(last, first + 1)))
        return
    top = first
    while top - 1 in page.code and COMMENT.match(page.words_at(top - 1)):
        top -= 1
    following = page.words_at(last + 1)
    is_shared = following and not (COMMENT.match(following) or FENCE.match(following))
    for start in dict.fromkeys((first, top) if is_shared else (top, first)):
        above = next((at for at in range(start - 1, -1, -1) if page.words_at(at)), 0)
        below = next((at for at in range(last + 1, len(page.lines)) if page.words_at(at)), last)
        opens, closes = (bool(FENCE.search(page.words_at(at))) for at in (above, below))
        if opens and closes:
            yield from _whole_lines(page, above, below)
        elif (
            opens or closes
        ) and below > last:  # with the blank lines that would be left at that end
            ends = (above + 1, below - 1)
            yield [Splice(page.lines[ends[0]].start, page.lines[ends[1] + 1].start)]
        else:
            yield [page.without_lines(start, last)]
    line = page.lines[first]
    is_a_folder = first == last and "/" in line.text and not PROGRAM.match(line.words)
    if is_a_folder and (remark := REMARK.search(line.text, len(line.indent))):
        yield [Splice(line.start + remark.start(), line.end)]  # the paths under it need it


def _table_rule_above(page: Page, at: int) -> int:
    """Returns the line of dashes of the table that has this row, or 0 if it is no row."""
    while at and "|" in page.words_at(at):
        at -= 1
        if "|" in page.words_at(at) and TABLE_RULE.fullmatch(page.words_at(at)):
            return at
    return 0
