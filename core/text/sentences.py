"""Finds a message's sentences and lines, and where a quote stands in it."""

import re
from collections.abc import Iterator, Sequence

from .markdown import blocks
from .patterns import pattern
from .snippet import Span, match_spans

LONGEST_SENTENCE = 600  # a longer one is a paste, and is cut into pieces
MARKER = re.compile(r"[ \t>]*(?:#{1,6} +|(?:[-*+•–]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] +)?)?")
_SEALED = re.compile(r'`[^`\n]+`|\]\([^()\s]+\)|"[^"\n]{1,200}"|“[^“”\n]{1,200}”|\*\*\w{1,2}\. ')
_END = re.compile(
    r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\bapprox)(?<!\.)(?:\.|[!?]{1,9})[*_)"”]{0,3}
    (?=\s+(?!\s))|[。！？]""",
    re.VERBOSE,
)
_WRAPPED = re.compile(r"(?<=[^\n]{60}[\w,`])\n(?= {0,3}[a-z])")
_LASTING = pattern(r"""
    \b(?:always|never|must|don'?t|do not|only|prefer\w*|instead|rather than|from now on|because
    |root cause|the (?:fix|issue|problem|cause|bug) (?:is|was)|requires?|recommend\w*|decid\w+
    |should|convention|by default|we use|important|remember|every|avoid)\b""")
_PASSING = pattern(r"""
    \W*(?:(?:now|next|first|ok(?:ay)?|good|great|perfect),? )?(?:let me|i'?ll|i'?m|i will|want me
    |would you|shall i|should i|here'?s|here (?:is|are)|done|you'?re (?:\w+ )?right)\b
    |.*[?:]\W*$""")


def sentence_spans(text: str, by_line: bool = False) -> list[Span]:
    """Returns each sentence, table row and line of code, without its bullet. A fence is none."""
    spans: list[Span] = []
    at = 0
    for block in blocks(text):
        whole = "\n".join(block.lines)
        is_prose = not (by_line or block.fence)
        lines = [*re.finditer(r"[^\n]+", _WRAPPED.sub(" ", whole) if is_prose else whole)]
        if block.fence:
            lines = lines[1:] if block.is_open else lines[1:-1]
        for line in lines:
            for start, end in _sentences(line[0]) if is_prose else [(0, len(line[0]))]:
                spans += _pieces(text, at + line.start() + start, at + line.start() + end)
        at += len(whole) + 1
    return spans


def _sentences(line: str) -> Iterator[Span]:
    start = marker.end() if (marker := MARKER.match(line)) else 0
    if not line.startswith("|", start):
        for end in _END.finditer(_SEALED.sub(lambda found: "x" * len(found[0]), line), start):
            yield start, end.end()
            start = end.end()
    yield start, len(line)


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            stop = text.rfind(" ", start, limit) + 1 or limit
        if any(map(str.isalnum, text[start:stop])):
            yield trimmed(text, (start, stop))
        start = stop


def trimmed(text: str, span: Span) -> Span:
    """Returns the span without the space at its ends."""
    part = text[span[0] : span[1]]
    start = span[0] + len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def likeliest(text: str, spans: Sequence[Span], phrases: Sequence[str] = ()) -> Span:
    """Returns the sentence with the most of the phrases, or else the one most like a fact."""
    matches = [match_spans(text, [phrase]) for phrase in phrases if phrase.strip()]

    def rank(span: Span) -> tuple[int, ...]:
        said = text[span[0] : min(span[1], span[0] + LONGEST_SENTENCE)].replace("’", "'")
        # A word and its longer form are two phrases, but one match.
        firsts = (next((m for m in its[:200] if overlap(span, m)), None) for its in matches)
        found = len({first[0] for first in firsts if first})
        is_whole = len(said.split()) > 3 and not _PASSING.match(said)
        return found, is_whole, min(len(_LASTING.findall(said)), 2), said.endswith(".")

    return max(spans, key=rank)


def find_words(text: str, words: str) -> list[Span]:
    """Returns where these words stand, whatever the case, the spaces and the marks between them."""
    if (at := text.find(words := words.strip())) >= 0 and text.count(words) == 1 and words:
        return [(at, at + len(words))]
    if not (parts := re.findall(r"[^\W_]+", words)):
        return []
    between = r"(?:\]\([^()\s]+\)|[\W_])+?"  # a link shows only its name
    return [found.span() for found in re.finditer(between.join(parts), text, re.IGNORECASE)]


def quoted_spans(text: str, pieces: Sequence[str]) -> list[Span]:
    """Returns where a quote's pieces stand in a text, in order. Those it lacks are left out."""
    spans: list[Span] = []
    for piece in pieces:
        if found := find_words(text, piece):
            after = spans[-1][1] if spans else 0
            spans.append(next((span for span in found if span[0] >= after), found[0]))
    return sorted(spans)
