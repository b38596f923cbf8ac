"""Finds the person's own sentences in a prompt, and cuts them into clauses.

Patterns are matched against a text's `mask`, so that quoted words and code never count.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..model import Doubt
from ..text.markdown import FENCED, blocks
from ..text.patterns import pattern

LONGEST_LINE = 3000
LONGEST_SENTENCE = 900

VERBS = """add|apply|ask|avoid|build|bump|call|change|check|clean|commit|continue|convert|create
    |delete|deploy|do|document|edit|explain|find|finish|fix|follow|format|generate|give|go|help
    |implement|include|install|investigate|keep|let|lint|look|make|mention|merge|move|name|open
    |prefer|prefix|push|put|read|rebase|redo|refactor|regenerate|remove|rename|replace|restart
    |revert|review|rewrite|run|send|set|show|squash|start|stick|stop|store|switch|take|tell|test
    |treat|try|undo|update|use|validate|verify|wrap|write"""

_QUOTED = re.compile(
    r"""`[^`\n]+`|"[^"]{1,3000}"|“[^“”]+”|(?<!\w)['‘](?:[^'‘’\n]|\b['’]\b){1,300}['’](?!\w)"""
)
_OPENING_TAG = re.compile(r"<([A-Za-z][\w:-]{0,40})(?:\s[^<>]{0,300})?>")
_MARKED = re.compile(
    FENCED + r"""|"{3}.*?(?:"{3}|\Z)|^[ \t]{0,3}>[^\n]*$(?!\n[ \t]{0,3}[^>\s])""",
    re.DOTALL | re.MULTILINE,
)
# "# Rules" leads into the person's own words. Any other heading opens a pasted document.
_OWN_HEADING = r"""(?i:\#{1,4}\ (?:(?:my|our|house|ground|standing|team|coding)\ )*
    (?:rules|conventions|preferences):?\s*$)"""
_NOT_PROSE = re.compile(
    r"""(?:\ {4}|\t)(?!\s*[-*]\ ) | \s*(?!\s)(?:
        [>$|{}\[\]+│⎿●⏺✓✔✕✗✘×❯] | (?!"""
    + _OWN_HEADING
    + r""")\# | @(?![\w-]*[./]) | // | /\* | --\ | \d+[:→|] | \d{4}[-/]\d\d | at\ \S+\ \( | File\ "
        | (?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|PASSED|npm\ (?:ERR|WARN))\b
        | (?i:[\w.]*(?:error|exception|warning)|hint|help|assistant|user|claude): | \S+:\d+
        | (?:GET|POST|PUT|PATCH|DELETE)\ https?: | diff\ - |
        E\ \  | ={3} | _{3} | (?:not\ )?ok\ \d | (?:panic|Caused\ by|Expected|Received): |
        index\ [0-9a-f]{7} | ---\ | fatal: | Traceback | Uncaught | .*\S:\d+:\d+\W*$
    )""",
    re.VERBOSE,
)
_INTRODUCES_A_PASTE = pattern(r"""
    \b(?:says?|said|wrote|writes|reads|states|told me|sent|replied|suggest\w+|pasted?|copied
    |here(?:'s| is| are)(?! (?:how we|my|our))|following|below|example|e\.g|like this|quote|excerpt
    |readme|docs?|output|logs?|error|message|email|comment|text|prompt|translate|summari[sz]e
    |proofread|rephrase|reword|ticket|issue|review|feedback|snippet|sentence|post|article
    |(?:found|got|saw|read|explain|think (?:of|about)|gave me) (?:this|these)
    |(?:from|on) (?:the |an? |their )?(?:wiki|slack|blog|forum|web ?(?:page|site)|stack ?overflow)
    |their [\w./-]{1,40}\.md)\b[^:.!?]{0,80}:(?:\s|$)""")
# These need no colon, when they end a line.
_ENDS_BY_INTRODUCING = pattern(r"""
    \b(?:(?:translate|summari[sz]e|proofread|rephrase|reword|tl;?dr|(?:grammar|typos|spelling) in)
    [ ](?:this|these|the following)|(?:copied|pasted) (?:this )?from|what do you think of this
    |(?:here(?:'s| is) (?:the|an?|their|what)|is this|the following) (?:\w+ ){0,3}
    (?:readme|e-?mail|article|post|guide|advice|text|says|said|wrote))\b[^.!?,;]{0,40}[.!?]*\s*$""")
_DOCUMENT = re.compile(
    r"#{1,4} [A-Z][\w-]*(?: \S+){0,5}\s*$|Subject: \S|(?:Hi|Hello|Hey|Dear) (?:team|all|everyone),"
)
BULLET = re.compile(r"\s*(?:(?:[-*•–]|\d{1,2}[.)])\s+)?")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)([.!?]{1,9})\s+|[。！？]")
_OPENER = rf"""(?:we|i|im|you|it|its|that|thats|this|they|there|please|pls|always|never|don't|dont
    |can|could|would|why|what|which|how|let's|lets|just|remember|nobody|no need
    |{VERBS})\b(?![-.]\w)"""
_BREAK = pattern(rf"""
    ; |: (?=\w)| [-–—]{{1,2}} (?!not\b)|—(?! ?not\b)|,? (?:but|so)(?! that| not| far)[ ]
    |, (?:and |then )?(?={_OPENER})(?!never \S+$)|, and (?=the )
    |, (?=(?:(?!not|because|since)[^\s,]+ ){{1,4}}(?:is|are|was|has|uses|needs?|can|will|should) )
    |, (?=(?:team|house|company) (?:policy|rule|convention))
    | and (?=(?:we|i|please|always|never|don't|do not|remember|from now on)\b)
    | \((?=(?:we|i|always|never|remember|note)\b)|\) (?=and\b)""")
_INTRODUCTION = pattern(r"""
    (?:(?:and|also|but|oh|ok|so|please),? )*(?:when|whenever|before|after|if|unless|for|in|on|across
    |every time|each time|any ?time|from now|going forward|as of|as a rule|by convention)\b""")


@dataclass(frozen=True)
class Clause:
    """A part of a sentence, with the words around it."""

    text: str  # an exact part of the prompt
    before: str = ""  # the rest of its sentence, with quotations masked
    after: str = ""
    # Filled in by `Passage.in_context`:
    quote: str = ""  # its whole sentence, with the lines that lead into it
    label: str = ""  # the part of those lines that changes its meaning
    limit: str = ""  # the next sentence, if it limits this one or takes it back
    doubt: Doubt | None = None


def masked(text: str) -> str:
    """Returns the text at the same length, with the inside of quotations and code hidden."""
    hidden = _QUOTED.sub(lambda match: f"`{'_' * (len(match[0]) - 2)}`", text)
    return hidden.replace("’", "'")


def is_prose(line: str) -> bool:
    """Returns False for a line of code, of a log or of a document's markup."""
    return not (_NOT_PROSE.match(line) or line.rstrip().endswith(("{", ");", "*/")))


def without_marked_blocks(prompt: str) -> str:
    """Removes what the person fenced, tagged or set off with `>`."""
    return _MARKED.sub("", _without_tagged_blocks(prompt))


def split_sentences(mask: str) -> list[str]:
    """Returns the sentences of one masked line. There is always at least one."""
    return [text for text, _ in _sentences(mask, mask, len(mask))] or [""]


def sentences(prompt: str) -> Iterator[tuple[str, str]]:
    """Yields each sentence of the person's own prose, with its mask."""
    for paragraph in _typed_paragraphs(_without_tagged_blocks(prompt)):
        for line, mask in _lines(paragraph):
            yield from _sentences(line, mask, LONGEST_SENTENCE)


def split_clauses(line: str) -> Iterator[Clause]:
    """Yields the clauses of all the sentences in one line."""
    for sentence in _sentences(line, masked(line), len(line)):
        yield from clauses_of(*sentence)


def _sentences(line: str, mask: str, longest: int) -> Iterator[tuple[str, str]]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(mask)), len(line)]:
        if 0 < end - start <= longest:
            yield line[start:end], mask[start:end]
        start = end


def _without_tagged_blocks(prompt: str) -> str:
    closed = set(re.findall(r"</([\w:-]{1,41})>", prompt))
    kept, position = [], 0
    for tag in _OPENING_TAG.finditer(prompt):
        if tag.start() < position or tag[1] not in closed:
            continue
        end = prompt.find(f"</{tag[1]}>", tag.end())
        if end < 0:
            closed.remove(tag[1])
            continue
        kept.append(prompt[position : tag.start()])
        position = end + len(tag[1]) + 3
    return "\n\n".join([*kept, prompt[position:]])


def _typed_paragraphs(prompt: str) -> Iterator[str]:
    """Yields the runs of lines that are neither code, logs nor someone else's text."""
    run: list[str] = []
    paste_follows, in_a_log = False, False
    parts = blocks(prompt, typed=True)
    rows = [(block.fence, *row) for block in parts for row in enumerate(block.lines)]
    for (fence, number, line), (_, _, following) in pairwise([*rows, ("", 0, "")]):
        # A log goes on in an indented line, and in one that stands between two of its own.
        goes_on = in_a_log and (line.startswith(" ") or (bool(line) and _is_log(following)))
        in_a_log = bool(_NOT_PROSE.match(line)) or goes_on
        is_inside_code = fence and number > 0
        if not is_inside_code and _opens_a_document(line):  # it runs to the end
            break
        if fence:
            paste_follows = False
        elif len(line) > LONGEST_LINE or not line.strip():
            pass
        elif paste_follows:
            # A marked quotation shows where it ends. A bare paste doesn't, so it takes the rest.
            if not in_a_log:
                break
            paste_follows = False
        elif not in_a_log and is_prose(line):
            mask = masked(line)
            with_colon = _INTRODUCES_A_PASTE.search(mask) if ":" in mask else None
            if not (intro := with_colon or _ENDS_BY_INTRODUCING.search(mask)):
                run.append(line)
                continue
            run.append(line[: intro.end()].rstrip())
            paste_follows = not line[intro.end() :].strip()
        if run:
            yield "\n".join(run)
            run = []
    if run:
        yield "\n".join(run)


def _is_log(line: str) -> bool:
    """Whether it is a program's output, and no quotation or heading that the person may answer."""
    return bool(_NOT_PROSE.match(line)) and not line.lstrip().startswith((">", "#"))


def _opens_a_document(line: str) -> bool:
    return bool(_DOCUMENT.match(line)) and not (line.startswith("#") and is_prose(line))


def _lines(paragraph: str) -> Iterator[tuple[str, str]]:
    """Yields each line without its bullet, and its mask. Hard-wrapped lines count as one."""
    mask = re.sub(r"(?<=[^\n]{60}[\w, ])\n(?= ?[a-z])", " ", masked(paragraph))
    for line in re.finditer(r"[^\n]+", mask):
        start = line.end() - len(BULLET.sub("", line[0], count=1))
        yield paragraph[start : line.end()], mask[start : line.end()]


def clause_breaks(mask: str) -> list[tuple[int, int]]:
    """Returns the spans of the punctuation and conjunctions that plainly end a clause."""
    return [match.span() for match in _BREAK.finditer(mask)]


def clauses_of(sentence: str, mask: str) -> Iterator[Clause]:
    """Yields the clauses of one sentence, cut at those breaks."""
    start, introduced = 0, False
    for end, following in [*clause_breaks(mask), (len(mask), 0)]:
        # "Before you commit, run the tests" is one thought.
        if following and not introduced and _INTRODUCTION.match(mask, start, end):
            introduced = mask[end] in ",:"
            if introduced:
                continue
        if text := sentence[start:end].strip():
            yield Clause(text, mask[:start], mask[end:])
        start, introduced = following, False
