"""Shortens a turn for a request. It leaves out whole lines, those least likely to hold a fact."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ..distill.prose import is_prose
from ..text.markdown import blocks
from ..text.patterns import pattern

GAP = "…"
LONGEST_LINE = 700
SHORT_CODE = 4  # lines; a longer block is a listing, and no command
LOG_LINES = 3  # that are kept at each end of a pasted log
NEAR_THE_END = 700  # characters

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +(?=[A-Z`*])")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_OPTION = pattern(r"[#| ]*(?:option |[a-d][.)] |\d[.)] .{1,40}$)")
_NARRATES = pattern(r"""
    \W*(?:(?:good|great|ok|okay|now|next|first|then|finally|also|so)\W+)*
    (?:let me|let's|i['’]ll|i will|i['’]m (?:\w+ )?\w+ing|i need to|now\b|(?:check|read|look|updat
    |add|runn|verify|search|creat|fix|review|inspect)ing\b)""")
_EXPLAINS = pattern(r"""
    \b(?:because|caus(?:e|es|ed|ing)|turn(?:s|ed) out|due to|the (?:\w+ )?(?:fix|issue|problem
    |culprit|reason|bug)|workaround|gotcha|lesson|learn\w+|silently|limitation)\b""")
_STATES = pattern(r"""
    \b(?:unless|only|requires?|must|ha(?:s|ve) to|needs?|always|never|instead|rather than|default
    |convention|rule|policy|decid\w+|decision|recommend\w*|(?:git)?ignored|doesn't|does not|can't
    |cannot|won't|no longer|since|so|note|uses?)\b""")
_REPORTS = pattern(r"""
    \b(?:tests? pass\w*|passed|committed|pushed|lint\w* (?:is )?clean|\d+ (?:files?|tests?
    |insertions))\b|^\W*(?:added|updated|removed|created|renamed|modified)\b|[✅✓]""")


@dataclass(frozen=True)
class _Line:
    text: str
    source: int  # which of the texts it is from
    worth: float


def shortened_prompt(prompt: str, room: int, keep: Collection[str] = ()) -> str:
    """Returns a prompt within `room` characters. Logs and code go before any of its prose."""
    if len(prompt) <= room // 8:
        return prompt
    lines, in_a_row = [], 0
    found = [*_pieces(prompt, typed=True)]
    for place, (text, is_code) in enumerate(found):
        in_a_row = in_a_row + 1 if is_code or not is_prose(text) else 0
        is_buried = in_a_row > LOG_LINES and place < len(found) - LOG_LINES
        nearest_end = min(place, len(found) - 1 - place)
        worth = _worth(text) + (1 if in_a_row else 3) + 4 / (1 + nearest_end)
        lines.append(_Line(text, 0, 0 if is_buried and not _is_heading(text) else worth))
    return _best(lines, 1, room, keep)[0]


def shortened_replies(
    replies: Sequence[str], room: int, is_answered: bool, keep: Collection[str] = ()
) -> list[str]:
    """Returns a turn's replies within `room` characters in all. Some may be left empty.

    If the person goes on to answer them, what they ask or propose at the end comes first.
    """
    found = [(n, *piece) for n, reply in enumerate(replies) for piece in _pieces(reply)]
    left, lines = sum(len(text) for _, text, _ in found), []
    for source, text, is_code in found:
        left -= len(text)
        said = text if is_code else _without_narration(text)
        worth = 0.5 if is_code else 1 + _worth(said)
        if is_answered:
            worth += 8 / (1 + left / NEAR_THE_END)
        elif left < NEAR_THE_END and said.endswith("?"):
            worth += 4
        lines.append(_Line(said, source, worth if said else 0))
    return _best(lines, len(replies), room, keep)


def _pieces(text: str, typed: bool = False) -> Iterator[tuple[str, bool]]:
    """Yields each line and whether it is code. A long line comes a sentence at a time."""
    for block in blocks(text, typed):
        if block.fence and not typed:
            if len(block.code) <= SHORT_CODE:
                yield _cut("\n".join(block.lines)), True
            continue
        for line in block.lines:
            line = " ".join((line if typed else _LINK.sub(r"\1", line).replace("**", "")).split())
            if any(map(str.isalnum, line)) or block.fence:
                parts = _SENTENCE_END.split(line) if len(line) > LONGEST_LINE else [line]
                yield from ((_cut(part), bool(block.fence)) for part in parts)


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE].rpartition(' ')[0]} {GAP}"


def _without_narration(line: str) -> str:
    sentences = _SENTENCE_END.split(line)
    return " ".join(s for s in sentences if not _NARRATES.match(s) or _EXPLAINS.search(s))


def _is_heading(line: str) -> bool:
    return line.startswith("#")


def _worth(line: str) -> float:
    """Rates a line by its wording: a cause first, then a constraint, and a status report last."""
    worth = 3.0 * bool(_EXPLAINS.search(line)) + min(len(_STATES.findall(line)), 2)
    is_filler = _REPORTS.search(line) or line.startswith(("|", "#")) or len(line) < 30
    is_filler = is_filler and not _OPTION.match(line)
    return worth + 0.5 * ("`" in line) - 0.9 * bool(is_filler)


def _best(lines: Sequence[_Line], sources: int, room: int, keep: Collection[str]) -> list[str]:
    """Returns each text's best lines in their order, with a mark where some are missing."""

    def rank(place: int) -> float:
        line = lines[place]
        # What follows a cause is often its fix.
        lent = lines[place - 1].worth / 4 if place and line.worth else 0
        return 100 if line.text and any(words in line.text for words in keep) else line.worth + lent

    ranks, chosen = [*map(rank, range(len(lines)))], set()
    for place in sorted(range(len(lines)), key=lambda place: -ranks[place]):
        if ranks[place] > 0 and len(lines[place].text) < room:
            room -= len(lines[place].text) + 2
            chosen.add(place)
    kept: list[list[str]] = [[] for _ in range(sources)]
    for place, line in enumerate(lines):
        own = kept[line.source]
        if place in chosen:
            own.append(line.text)
        elif line.text and own and own[-1] != GAP:
            own.append(GAP)
    return ["\n".join(own) for own in kept]
