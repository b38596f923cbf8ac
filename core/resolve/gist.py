"""Normalises a fact's wording, so that two ways to say the same give the same words.

Every word and symbol stays, in its place, unless a rule here says that it means nothing.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..text.leads import plainly
from ..text.patterns import pattern
from ..text.technologies import Mention, mentions
from .quantities import SPELLED

_KEPT, _TOOL = "\ue000", "\ue001"  # before a word that no rule may touch, and before a tool's name
_PIECE = re.compile(r"""`[^`]+`|"[^"]+"|(?<!\w)'[^']+'(?!\w)|[^\s`]+|`""")
_PAUSE = re.compile(r"""(?<=[\w)%+#/])(?:\.+|!+|[,;:…。！])$|^[—–]$""")
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_REASON = pattern(r""",? because ((?:(?!\b(?:but|unless|except|so|if|only|never|always)\b
    |[,;:.!] ).)+)$""")
# Beside these, a capital letter may be what the fact is about.
_NAMING = pattern(r"""\b(?:nam|call|spel|capital|case|class|type|table|column|field|variable
    |function|method|branch|folder|director|file|key|header|prefix|suffix|module|tag|label|enum
    |constant|component|import|export|value|title|start|end|object|rais|throw|return|error|exception
    |model|interface|struct|trait|event|role|package|script|alias|word|letter)""")
_CAPITALS = pattern(r"""i|i'\w+|\w+days?|never|always|not|no|do|don't|must|only|all|any|ever
    |ok|btw|fyi|(?:api|ci|pr|url|id|ui|db|utc|sql|json|yaml|csv|html|css|https?|cli|orm|pdf)s?""")
# The vocabulary counts these as a tool's other names, but each is also a thing of its own.
_NOT_ALIASES = pattern(r"psql|gh|tf|rtk|redux toolkit|argon2id|ssm|mvn|pyqt|pyspark|scss|turbo")
_SHORT = {"db": "database", "deps": "dependencies", "prs": "pull requests", "pr": "pull request"}
_SHORT |= {"max": "maximum", "repo": "repository", "docs": "documentation"}
_NUMBER = re.compile(rf"(?<= )(?:{'|'.join(sorted(SPELLED, key=len, reverse=True))})(?= )")
_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60}
_SECONDS |= {"minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "day": 86400, "week": 604800}
_DURATION = re.compile(rf"(?<= )(\d{{1,6}} ?|half a |a (?!s))({'|'.join(_SECONDS)})s?(?= )")
_TRIGGER = re.compile(r"(?<!\S)(before|after|when) (?:you ([a-z]+)|([a-z]{3,})ing)(?!\S)")
# "pytest for tests" says no more than "pytest". Any other category's only job is its name.
_ONLY_JOBS = {
    "cache": "",  # Redis has other uses
    "package manager": "package manager|package management|packages|dependencies",
    "python packaging": "package manager|package management|packages|dependencies",
    "test framework": "tests|testing|test runner|test framework",
    "test runner": "tests|testing|test runner|test framework",
    "linter": "linter|linting",
    "formatter": "formatter|formatting",
    "bundler": "bundler|bundling",
}
_A_TOOL = rf"({_TOOL}\S+)"
_A_THING = r"((?:(?!(?:not|is|are|use|used|can|may|should) )[^\s,]+ ){1,4})"
_SCOPE = r"(?:in|for) (?:this|all(?: of)? (?:my|our)) (?:projects?|repos|repository|codebase)"
# In order. Each word has a space on either side, and "," stands for any pause.
_REWRITES = [
    (re.compile(phrase), plain)
    for phrase, plain in (
        (r" (?:please|btw|by the way|fyi|from now on|going forward)(?: ,)?(?= )", ""),
        (
            r"^(?: (?:ok|okay|so|also|and|oh|hey|again|actually|(?:as|like) i said|for the record"
            r"|(?:remember|note|keep in mind)(?: that| ,)|remember to|(?:yes|reminder) ,"
            rf"|(?:make|be) sure to|make sure you|i want you to|{_SCOPE})(?: ,)?(?= \S))+",
            "",
        ),
        (r"(?: ,| thanks)+ $", " "),
        (rf"^(?!.* (?:stor|put|ke[ep]|sav|commit|live|go))(.*?)(?: ,)? {_SCOPE} $", r"\1 "),
        (r" ,(?= (?:and|or|but|not|never|so|unless|except|if|when) )", ""),
        (r"^ ((?:before|after|when|if|unless|for|in|on) [^,]+), ([^,]+)$", r" \2\1"),
        (r" (is|are|should|must|do|does)n'?t(?= )", r" \1 not"),
        (r" (?:can'?t|cannot)(?= )", " can not"),
        (r"^ (?:we|you) must(?= )|^ you(?= (?:always|never) )|^ i(?= (?:always )?prefer )", ""),
        (r" (?:(?:do|does) not|never)(?: ever)?(?= )", " not"),
        (r"(?<! not)(?<! almost)(?<! nearly) always(?= (?!,)\S)", ""),
        (r"^ we(?: are|'re) (?:now |still )?using(?= )", " use"),
        (rf"^ we(?: have|'ve)? (?:switched|moved|migrated) to(?= {_TOOL})", " use"),
        (r"^ we no longer(?= )", " not"),
        (r"^ we(?: now| still)?(?= )", ""),
        (rf"^( use {_TOOL}\S+) (?:now|here) $", r"\1 "),
        (rf"^( not use {_TOOL}\S+) (?:here|anymore) $", r"\1 "),
        (r"^ (?:we're|we are) on(?= )", " use"),
        (r"^ ([^,]+) (?:is|are) (?:banned|forbidden|not allowed) $", r" not use \1 "),
        (r"^ no(?= (?!,|more|less|longer|need|\d|one))", " not use"),
        (r"^ (?:store|keep|put) ((?:[^\s,]+ ){1,3}?)in ", r" \1are stored in "),
        (r" uses(?= )", " use"),
        (r" an(?= )", " a"),
        (rf"^ {_A_TOOL} is (?:the|our) {_A_THING}$", r" use \1 for \2"),
        (rf"^ (?:the |our )?{_A_THING}is {_A_TOOL} $", r" use \2 for \1"),
        (rf"^ (use {_TOOL}\S+) as (?:the|our) ", r" \1 for "),
        (r" (?:the|our)(?= (?!,)\S)", ""),
        (rf"^ (?!i |you |they ){_A_THING}use {_A_TOOL} $", r" use \2 for \1"),
        (r" tabs for indentation $", " tabs "),
        (r"(?<=\d) (?:percent|%)(?= )", "%"),
    )
]


class Gist(NamedTuple):
    words: tuple[str, ...]
    reason: tuple[str, ...]  # what follows a closing "because"
    names: frozenset[str]  # the words that hold only as written: tools, code and quotations


@lru_cache(maxsize=16384)
def gist(text: str) -> Gist:
    """Returns the normalised words of a fact, and those of its reason."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    text = plainly(text) or text
    found = _REASON.search(text)
    if found and any(text.count(mark, 0, found.start()) % 2 for mark in '`"'):
        found = None
    row = _normalised(text[: found.start()] if found else text)
    reason = _normalised(found[1]) if found else []
    words, why = (tuple(word.lstrip(_KEPT + _TOOL) for word in part) for part in (row, reason))
    is_naming = _NAMING.search(text)
    marked = zip(words, row, strict=True)
    names = {word for word, mark in marked if word != mark or (is_naming and word == words[-1])}
    return Gist(words or (text,), why, frozenset(names))


def _normalised(text: str) -> list[str]:
    row = f" {' '.join(_words(text))} "
    for phrase, plain in _REWRITES:
        row = phrase.sub(plain, row)
    row = _NUMBER.sub(_in_digits, row)
    row = _DURATION.sub(_in_seconds, row)
    row = _TRIGGER.sub(_plain_trigger, row)
    if use := re.fullmatch(rf" use {_TOOL}(\S+) for (.+) ", row):
        kinds = [kind for tool in mentions(f"use {use[1]}") for kind in tool.categories]
        if len(kinds) == 1 and use[2] in _ONLY_JOBS.get(kinds[0], kinds[0]).split("|"):
            row = f"use {use[1]}"
    return row.split()


def _in_digits(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith(("a ", "twice")) else f"{SPELLED[found[0]]:g}"


def _in_seconds(found: re.Match[str]) -> str:
    count = {"half a ": 0.5, "a ": 1}.get(found[1]) or int(found[1])
    return f"{count * _SECONDS[found[2]]:.12g}s"


def _plain_trigger(found: re.Match[str]) -> str:
    """Turns "before you commit" into "before committing"."""
    verb = re.sub(r"e$|(?<=(\w))\1$", "", found[2] or found[3])
    return f"{found[1]} {verb}ing"


def _words(text: str) -> Iterator[str]:
    """Yields the words, with tools and quotations marked and a "," for each pause."""
    tools = {tool.start: tool for tool in mentions(text) if tool.is_tool}
    is_shouted, is_naming = text.isupper() and " " in text, bool(_NAMING.search(text))
    opens, reached = True, 0
    for piece in _PIECE.finditer(text):
        said = piece[0][max(reached - piece.start(), 0) :]
        word = _PAUSE.sub("", said) if piece.start() >= reached else ""
        if piece.start() < reached or (said in ".,;:!" and text[piece.start() - 1] in "`\"'"):
            word = ""  # the rest of a name of several words, or the stop after a quotation
        elif tool := _tool_at(text, piece, tools):
            yield _TOOL + _tool_name(tool, text[tool.start : tool.end])
            reached = tool.end + 1 if said[0] == "`" else tool.end
            word, said = "", said[reached - piece.start() :]
        elif said[0] in "`\"'" and len(said) > 1:
            yield from (_KEPT + part for part in said.strip("`").split())
        elif word:
            opening = opens and word[1:] == word[1:].lower()
            yield _lowered(word, is_shouted or opening, is_naming)
        if opens := word != said and not said.startswith(("`", '"', "'")):
            yield ","
            opens = said[-1] != ","


def _tool_at(text: str, piece: re.Match[str], tools: dict[int, Mention]) -> Mention | None:
    """Returns the tool that this piece names, if it stands alone: `pytest-xdist` is not pytest."""
    quote = "`" if piece[0][0] == "`" else ""
    tool = tools.get(piece.start() + len(quote))
    return tool if tool and re.match(rf"{quote}[.,;:!]?(?: |$)", text[tool.end :]) else None


def _tool_name(tool: Mention, said: str) -> str:
    return (said.lower() if _NOT_ALIASES.fullmatch(said) else tool.name).replace(" ", "-")


def _lowered(word: str, is_any_case: bool, is_naming: bool) -> str:
    """Returns a word in lower case, unless its capitals may tell it from another."""
    lower = word.lstrip("¡").casefold()
    if not _WORD.fullmatch(lower):
        return word
    is_title = word.istitle() and len(word) > 1 and not is_naming
    if word.islower() or is_any_case or is_title or _CAPITALS.fullmatch(lower):
        return lower if is_naming else _SHORT.get(lower, lower)
    return word
