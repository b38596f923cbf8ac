"""Cuts an agent's reply into sentences, and scores how likely each is to be worth keeping.

The weights are stored under the features' names, so any change here needs
`training/train_replies.py`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..text.markdown import FENCED
from ..text.patterns import pattern
from ..text.technologies import mentions
from ..text.terms import words
from .features import STEM, tokenize
from .prose import masked
from .scorer import log_odds, weights

READ_OF_A_REPLY = 8000  # characters, at its end
SHORTEST = 40
LONGEST = 280
CODE_PROMISES = 25  # in the weights' units

_HEADING = re.compile(r"#+ (.*)|\*\*([^*]*)\*\*:?$")
_BULLET = re.compile(r"\s*(?:>\s*)?(?:(?:[-*•]|\d{1,2}[.)])\s+)?(?:\[[ x]\] )?")
_SENTENCE = re.compile(r"\S.*?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]\**(?=\s+[A-Z`*])|$)")
_BREAKS_A_SENTENCE = re.compile(r"[\w,`]\n *[a-z`]")
_LETTERS = re.compile(r"[a-z]+")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]*\)")
_PLACE_IN_CODE = pattern(r"""
    [ ]\((?:see |at |in )?(?:`?[\w./-]+:\d[\d,–-]*`?|(?:`?[\w./-]+`?,? )?lines? ~?\d[\d,– -]*)\)
    |(?<=\w\.\w\w):\d[\d,–-]*\b|(?<=\w\.\w\w\w):\d[\d,–-]*\b""")
# What an agent says before it comes to the point.
_LEAD_IN = pattern(r"""
    [^\w`"'./~@$(-]*(?:(?:(?:but|so|and|also|however|actually|ah|oh|ok(?:ay)?|yes|no|right|good
    |great|perfect|done|fixed|confirmed|found it|got it|i see|interesting|exactly|importantly
    |in short|that explains[\w ]{1,30}|you're (?:absolutely )?right
    |good (?:catch|news|question)|that's (?:it|expected))(?: ?[,:.!—–]+| -) ?
    |(?:but|so|and) (?!far|that)
    |(?:[\w']+ ){0,3}(?:cause|issue|problem|bug|culprit|catch|reason|note|gotcha|lesson|finding
    |insight|subtlety|caveat|diagnosis|answer|why|takeaway|learning|constraint|limitation|important
    |heads.up)s?
    (?: (?:here|found|identified|confirmed|is clear(?: from the \w+)?|\d))?(?:(?: is| was)?(?::| —
    | -) |,? (?:is|was) that )|(?:it )?turn(?:s|ed) out,? (?:that )?|note that[ ]
    |(?:this|that|it)(?: error| failure)? (?:happens because|comes from|is because|is caused by)[ ]
    |i (?:found|see|confirmed|learned) that ) *)*""")

_WITHHELD = re.compile(r"\[(?:redacted|forgotten|…\]|m\d)")  # the last cites one of our facts
_COMMENTARY = pattern(r"""
    \b(?:let me|let's|i|i'(?:ll|m|ve|d)|my|me|likely|probably|might|maybe|perhaps|seems?|would)\b
    |^(?:it|its|it's|this(?! (?:repo|project|codebase))|that|that's|these|those|they|both|same|which
    |then|now|if|once|or|your|here|pros?|cons?|option|phase|step|before|after|requires|the error
    |uses|adds|runs|returns|shows|handles|checks|creates|don't forget)\b""")
# Of the sentences that score well, those with these words were seldom worth keeping.
_OF_THE_MOMENT = pattern(r"""
    \b(?:phase|step|story|task|option|item|finding|comment|test|ac|pr|issue|epic)[ -]\#?\d|\#\d|§
    |(?<!until )(?<!unless )(?<!when )\byou\b
    |\b(?:yet|currently|remaining|right now|today|so far|at the moment|anyway|passed|green
    |0 errors|the (?:plan|doc|pr|branch|grep)|above|below|earlier)\b
    |\b(?:is|are|isn't|aren't|we're|it's) (?:not )?(?:\w+ly )?(?!miss|\w*thing)\w+ing\b
    |^(?:check|look|investigat|updat|add|creat|fix|remov|kick|verify|switch)ing\b""")

_SIGNS = {
    name: pattern(wording)
    for name, wording in {
        "platform": r"""
            \b(?:macos|windows|linux|ubuntu|ios|android|wsl|ci|docker|github|git|npm|npx|pnpm|bun
            |node|chrome|safari|firefox|browsers?|sdk|sandbox|shell|bash|zsh|vercel|aws|sqlite
            |postgres\w*|oauth|compiler|bundler|runner|driver|linter|library|upstream|production
            |kernel|os)\b""",
        "limit": r"""
            \b(?:(?:doesn't|does not|don't|do not|can't|cannot|won't) (?:\w+ly )?(?:support|accept
            |allow|expose|respect|read|resolve|inherit|fire|honou?r|follow|work|run|load|trigger
            |throw)|only (?:supports|accepts|works|reads|runs|fires|allows)|requires|rejects
            |refuses|ignores|treats|defaults to|by default|silently|not supported|unsupported
            |incompatible)\b""",
        "setup": r"""
            \b(?:env(?:ironment)? var\w*|gitignore\w*|lockfile|install\w*|config\w*|flag|version
            |build|hooks?|cache[sd]?|token|permissions?|port|publish\w*|deploy\w*|migrations?)\b""",
        "cause": r"\b(?:because|caus(?:e[sd]?|ing)|due to|which is why|that's why)\b|[,—] so ",
        "trouble": r"\b(?:fail|error|crash|hang|break|broke|flak|time[sd]? ?out|stale|leak|lock)",
        "cure": r"\b(?:the fix|fix:|workaround|instead|must|needs? to|ha(?:s|ve) to)\b",
        "so it must": r"""
            [,;—] so .*\b(?:must|needs?|ha(?:s|ve) to|requires?|only|always|until|unless)\b""",
        "fails unless": r"""
            \b(?:fails?|breaks?|hangs?|crash(?:es)?|times? out|works?|effect)\b.*\b(?:because
            |unless|until|without|when)\b""",
        "listener": r"\byou(?:r|'re|'ll|'d|'ve)?\b",
        "pointer": r"\b(?:this|these|those|here|above|below|earlier|the same|both|other)\b",
        "unreal": r"\b(?:could|should|may|if we|will)\b",
        "passing": r"""
            \b(?:now|currently|still|already|yet|today|no longer|previously|existing|new|old
            |pr|phase|step|option|plan|task|review|finding|lines? \d+)\b|\#\d""",
        "edit": r"^(?:\w+ed|kept|made|wrote|add|update|remove|create)\b",
        "past": r"\b(?:was|were|wasn't|weren't|didn't|had)\b",
        "labelled": r"^(?:\S+ ){0,4}\S+(?::| [—–-]) ",
        "asides": r"\(.*\(",
        "numbered": r"\(\w?\d+\)|\b[a-z]\d\d?\b|\b\d+/\d+\b",
        "joined": r";|→| \+ ",
        "list": r",[^,]{1,30},[^,]{1,30},",
        "harmless": r"""
            \b(?:harmless|unaffected|unrelated|no-op|fine|correct(?:ly)?|safe|as-is|expected
            |matching|consistent|intentional\w*|(?:doesn't|don't|no) (?:need|matter|conflict
            |affect))\b""",
        "reports": r"""
            \b(?:added|removed|changed|updated|rewrote|replaced|moved|renamed|kept|left|committed
            |pushed|verified|checked|ran)\b""",
        "contrast": r"[,—] not |rather than|instead of",
        "denial": r"n't\b|\b(?:not|never|cannot|no)\b",
        "opens with a limit": r"""
            ^(?:the )?(?:\S+ ){0,3}(?:doesn't|does not|requires|can't|cannot|only|expects|ignores
            |treats|has no|rejects)\b""",
        "opens with a condition": r"^(?:on|in|with|without|since|because|under) ",
        "version": r"\bv?\d+\.\d+",
        "amount": r"\b\d\d+\b",
        "test": r"\b(?:tests?|assert\w*|mock\w*|fixtures?)\b",
        "screen": r"\b(?:button|column|table|css|colou?r|chart|display\w*|click\w*|page|ui)s?\b",
    }.items()
}
_CODE_SHAPES = {
    "option": re.compile(r"(?:^| )--?\w"),
    "variable": re.compile(r"^\$?[A-Z_]{5,}"),
    "call": re.compile(r"\("),
    "command": re.compile(r"^[a-z-]+ [a-z-]"),
    "settings": re.compile(r"^[~.]|\.(?:json|ya?ml|toml|lock)\b"),
    "source": re.compile(r"\.(?:go|tsx?|py|js|cs|rs|java|rb|html)\b"),
    "document": re.compile(r"\.md\b"),
    "package": re.compile(r"^@|^[a-z]+(?:-[a-z]+)+$"),
    "setting": re.compile(r"\w(?:=|: )\S"),
    "camel": re.compile(r"^[A-Za-z][a-z]+[A-Z]\w+(?:\(\))?$"),
    "snake": re.compile(r"^_?[a-z]+_\w+(?:\(\))?$"),
}
# A trap is mostly some other program's, and such a sentence opens with its name.
_OPENS_WITH_A_NAME = re.compile(
    r"(?!(?:The|An?|No|All|If|When|We) )[A-Z]\w+(?:'s)? (?:\S+ ){0,2}(?:\w+s|doesn't|can't)\b"
)


@dataclass(frozen=True)
class Sentence:
    """A sentence of a reply's prose."""

    start: int
    end: int
    quote: str  # exactly as written
    heading: str  # the last one above it
    is_item: bool  # its line is an item of a list
    opens_line: bool


def reply_sentences(reply: str) -> Iterator[Sentence]:
    """Yields the sentences outside code blocks, tables and headings."""
    prose = re.sub(FENCED, lambda code: "\n" * len(code[0]), reply, flags=re.DOTALL)
    heading = ""
    for line in re.compile(r"[^\n]+").finditer(prose, max(len(prose) - READ_OF_A_REPLY, 0)):
        if title := _HEADING.match(line[0]):
            heading = title[1] or title[2] or ""
        elif not line[0].lstrip().startswith("|"):
            bullet = _BULLET.match(line[0])
            first = line.start() + (bullet.end() if bullet else 0)
            is_item = bool(bullet and bullet[0].strip())
            for found in _SENTENCE.finditer(prose, first, line.end()):
                if not _is_wrapped(prose, *found.span()):
                    opens_line = found.start() == first
                    yield Sentence(*found.span(), found[0], heading, is_item, opens_line)


def _is_wrapped(prose: str, start: int, end: int) -> bool:
    """Whether a line break cuts the sentence, so that this is only a piece of it."""
    before = len(prose[max(start - 9, 0) : start].rstrip(" ")) + max(start - 9, 0) - 1
    return any(at > 0 and _BREAKS_A_SENTENCE.match(prose, at - 1) for at in (before, end))


def plain(quote: str) -> str:
    """Returns an agent's words without markup, lead-in, line numbers and final stop."""
    text = re.sub(r"(?<!/)\*\*(?!/)|(?<![\w*/`])\*(?=\w)|(?<=\w)\*(?![\w*/`.])", "", quote)
    text = _PLACE_IN_CODE.sub("", _LINK.sub(r"\1", " ".join(text.split())))
    lead = _LEAD_IN.match(text)
    return text[lead.end() if lead else 0 :].rstrip(" .:!")


def is_whole(text: str) -> bool:
    """Whether all that the text opens is closed, and none of it was withheld."""
    is_closed = text.count("`") % 2 == 0 and text.count("(") == text.count(")")
    return is_closed and not _WITHHELD.search(text)


def may_stand_alone(quote: str) -> bool:
    """Whether a sentence is whole, and is neither a question nor the agent's running commentary."""
    text = plain(quote)
    if not SHORTEST <= len(text) <= LONGEST or not is_whole(text):
        return False
    mask = masked(text)
    return not (
        quote.rstrip("*").endswith("?") or _COMMENTARY.search(mask) or _OF_THE_MOMENT.search(mask)
    )


def is_promising(quote: str) -> bool:
    """Whether the bare words speak for a sentence. This spares most of them the full scoring."""
    if len(quote) < SHORTEST:
        return False
    known, said = weights("reply"), {*_LETTERS.findall(quote.lower().replace("'", ""))}
    total = sum(known.get(word, 0) + known.get(f"{word[:STEM]}…", 0) for word in said)
    return total + (CODE_PROMISES if "`" in quote else 0) > 0


def worth(sentence: Sentence) -> float:
    """Returns the log odds that the project's owner would keep the sentence."""
    return log_odds("reply", features_of(sentence))


def features_of(sentence: Sentence) -> list[str]:
    """Returns the features of a sentence, with those of the words that `plain` drops."""
    text = plain(sentence.quote)
    found = _wording_features(text)
    lead = sentence.quote[: max(sentence.quote.find(text[:8]), 0)]
    found += [f"@lead {word}" for word in words(lead)[:6]]
    found += [f"@under {word}" for word in words(sentence.heading)[:6]]
    found.append(f"@item {sentence.is_item} {sentence.opens_line}")
    last = sentence.quote.rstrip("*)")[-1:]
    found.append(f"@ends {last if last in '.:' else ''}")
    return list(dict.fromkeys(found))


def _wording_features(text: str) -> list[str]:
    mask = masked(text)
    tokens = tokenize(text, mask)
    said, parts = [token.word for token in tokens], [token.part for token in tokens]
    signs = [name for name, wording in _SIGNS.items() if wording.search(mask)]
    if _OPENS_WITH_A_NAME.match(mask):
        signs.append("opens with a name")
    named = mentions(text)
    if named and named[0].start < 20:
        signs.append("opens with a tool")
    signs += [f"tools {min(len(named), 3)}", *(f"is {c}" for m in named for c in m.categories)]
    code = re.findall(r"`([^`]+)`", text)
    found = [f"@size {len(text) // 40}", f"@code {min(len(code), 5)}"]
    found.append(f"@capital {text[:1].isupper()} {text[:1] == '`'}")
    found += [f"@names {min(parts.count('Word'), 3)}", f"@the {min(said.count('the'), 4)}"]
    found += [*said, *(f"{word[:STEM]}…" for word in said if len(word) > STEM)]
    found += [f"<{part}" for part in parts]
    found += [f"{a} {b}" for a, b in pairwise(["^", *said])]
    found += [f"^<{' '.join(parts[:1])}", f"^<{' '.join(parts[:2])}"]
    found += [f"@{sign}" for sign in signs]
    found += [f"`{name}" for name, shape in _CODE_SHAPES.items() if any(map(shape.search, code))]
    return list(dict.fromkeys(found))
