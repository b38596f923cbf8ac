"""Replaces secrets and private blocks with a marker, and leaves the text around them as it was.

A pattern runs only if the text holds one of its hints: short strings that are found in one pass.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, groupby

from . import languages, names, patterns, tables
from .values import Span, ascii_lower, is_placeholder, regex

# The tag of a private block.
TAG = r"<(/?)private(?: [\w-]{1,20}=[^<>\n]{0,100}+)?\s{0,8}>"
# What shows that a tag is being talked about: the words after it, or those on both sides.
NAMED_AFTER = (
    r"\s*+\Z|[`\"'*]{0,2} (?:tag|block|section|marker|element|keyword|modifier|field|method|member"
    r"|propert|attribute|variable|function|class|constructor|visibility|placeholder|label)[a-z]*+\b"
)
GENERIC_TYPE = r"\b(?:list|vec|array|set|option|optional|box|promise|pkey|rsa)$"
VERB_BEFORE = r"\b(?:use[sd]?|using|prefer|avoid) $"
WORD_BEFORE = (
    r"\b(?:the|an?|as|of|in|with|about|does|is|are|them|it|unclosed|called|marked|literal"
    r"|to|field|method|class|member"
    r"|(?:show|print|log|say|return|display|add|mean|support|handle|strip|see)s?) $"
)
GOES_ON = (
    r"[.,;?!)](?:\s|\Z)|[ ]*+\n\n| (?:printed|shown|logged|displayed|used)\b"
    r"| (?:instead|rather|and|or|is|in|for|when|where|everywhere|here|there|do|mean|to|as|on)\b"
)
REDACTED = "[redacted]"

_MAX_PASSES = 6
_CONTEXTS = set(patterns.CONTEXTS)
_NAME_HINTS = set(names.NAME_HINTS.split("|"))
_COMMONEST_FIRST = " etaoinsrlcdhupmf.gy\nbw-vk"
_SHORTEST_END = 3
MARGIN = 16_000  # more than the longest private key

# After this, no value, indented block or continued command is still running.
_FRESH_LINE = r"(?<!\\)\n(?=[^ ])"
_ONE_TOKEN = re.compile(r"[\w+/=.~%:-]++", re.ASCII)
_OPENERS = "|".join([names.NAME_HINTS, *(command.hints for command in patterns.COMMANDS)])


def redact(text: str) -> str:
    """Returns the text with each secret replaced by `[redacted]`."""
    return redact_around(text, 0)[1]


def redact_and_clip(text: str, limit: int) -> str:
    """Returns the text redacted, with its middle left out if it is longer than `limit`.

    A log says what ran at its start and how it went at its end, so both stay. Cutting first could
    halve a secret, so each end is redacted with a margin that is then dropped.
    """
    half = limit // 2
    if len(text) > limit + 2 * MARGIN:
        # Private blocks alone can be of any length and any shape.
        text = _replace(text, sorted(_private_blocks(ascii_lower(text))))
    if len(text) > limit + 2 * MARGIN:
        head = _head(text, half)[:half]
        tail = "" if _ends_in_a_table_of_secrets(text, half) else _tail(text, half)[-half:]
    elif len(text := redact(text)) > limit:
        head, tail = text[:half], text[-half:]
    else:
        return text
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def redact_around(text: str, cut: int) -> tuple[str, str]:
    """Redacts the text as a whole, and returns what lay before `cut` and what lay after it."""
    # Removing a secret changes its neighbours' context, so go on until nothing more is found.
    for _ in range(_MAX_PASSES):
        spans = sorted(_secrets(text))
        if not spans or (cleaned := _replace(text, spans)) == text:
            break
        cut = cut and len(_replace(text[:cut], [span for span in spans if span[0] < cut]))
        text = cleaned
    return text[:cut], text[cut:]


def _replace(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += text[done:start], REDACTED
        done = max(done, end)
    return "".join(parts) + text[done:]


def _secrets(text: str) -> Iterator[Span]:
    lower = ascii_lower(text)
    found = _hints().found_in(lower)
    if not found.isdisjoint(languages.IN_ASCII) or languages.has_password_word(text):
        yield from languages.translated_values(text)
        yield from tables.translated_values(text)
    if not found:
        return
    if "<private" in found:
        yield from _private_blocks(lower)
    for rule in {rule for hint in found for rule in _rules_by_hint().get(hint, ())}:
        if isinstance(rule, patterns.Command):
            command = rf"{rule.program}(?=(?:\.exe)?\s)(?P<inside>{patterns.REST_OF_COMMAND})"
            yield from _matches_inside(command, rule.option, text)
        elif not rule.prefixes or any(prefix in text for prefix in rule.prefixes):
            yield from _matches(rule.pattern, lower if rule in _CONTEXTS else text)
    if "cookies" in found:
        cookies = f"(?P<inside>{patterns.COOKIE_LIST})"
        yield from _matches_inside(cookies, patterns.COOKIE_VALUE, lower)
    if found & _NAME_HINTS:
        yield from names.named_values(text, lower)
    if found & names.PROSE_HINTS:
        yield from names.spoken_values(text, lower)
    if found & names.PAIR_HINTS:
        yield from names.paired_values(text, lower)
    if found & tables.HINTS:
        yield from tables.column_values(text, lower)
        if "insert into " in found:
            yield from tables.inserted_values(text, lower)
        if "kind: " in found:
            yield from tables.kubernetes_values(lower)


def _private_blocks(lower: str) -> Iterator[Span]:
    """Yields each `<private>` block. One never closed runs to the end, unless it is a mention."""
    opened: list[Span] = []
    for tag in regex(TAG).finditer(lower):
        if not tag[1]:
            opened.append(tag.span())
        elif opened:
            yield opened.pop()[0], tag.end()
    for start, end in opened:
        if not _is_mentioned(lower, start, end):
            yield start, len(lower)
            return


def _is_mentioned(lower: str, start: int, end: int) -> bool:
    before, after = lower[max(0, start - 20) : start], lower[end : end + 40]
    if before[-1:] in ("`", '"', "'") and after[:1] == before[-1]:
        return True
    if regex(r"\w$").search(before) and regex(r"[;,>()\[]|::| [={]| \w+ ?[=;(]").match(after):
        return True  # a type, as in Key<Private>
    if regex(GENERIC_TYPE).search(before) and after[:1] in " .":
        return True
    if before.endswith((":", "/")) and after.startswith("/"):
        return True  # it stands for a part of a path
    if regex(NAMED_AFTER).match(lower, end):
        return True
    if regex(VERB_BEFORE).search(before) and regex(r" [a-z]++[ .,]").match(after):
        return True
    follows_a_word = regex(WORD_BEFORE).search(before) or regex(VERB_BEFORE).search(before)
    return bool(follows_a_word and regex(GOES_ON).match(after))


class Hints:
    """Finds which of many short strings a text holds, each from its rarest letter on."""

    def __init__(self, hints: Iterable[str]) -> None:
        by_end: dict[str, list[tuple[str, int]]] = {}
        for hint in set(hints):
            starts = range(max(1, len(hint) - _SHORTEST_END + 1))
            rarities = [_rarity(hint[start]) for start in starts]
            lead = rarities.index(max(rarities))
            by_end.setdefault(hint[lead:], []).append((hint, lead))
        self._search = re.compile(_tree(sorted(by_end))).search
        # The pattern finds the longest at each place, which stands for those it starts with.
        self._ending = {
            end: [hint for part in accumulate(end) for hint in by_end.get(part, ())]
            for end in by_end
        }

    def found_in(self, text: str) -> set[str]:
        found: set[str] = set()
        position = 0
        while match := self._search(text, position):
            position = match.start()
            for hint, lead in self._ending[match[0]]:
                if lead <= position and text.startswith(hint, position - lead):
                    found.add(hint)
            position += 1  # the next may overlap this one
        return found


def _rarity(letter: str) -> int:
    return _COMMONEST_FIRST.index(letter) if letter in _COMMONEST_FIRST else len(_COMMONEST_FIRST)


def _tree(words: list[str]) -> str:
    """Turns sorted words into a pattern that reads each shared beginning once."""
    branches = [
        re.escape(first) + _tree([word[1:] for word in group]) if first else ""
        for first, group in groupby(words, lambda word: word[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"


@cache
def _rules_by_hint() -> dict[str, list[patterns.Rule | patterns.Command]]:
    rules: dict[str, list[patterns.Rule | patterns.Command]] = {}
    for group in (patterns.SHAPES, patterns.CONTEXTS, patterns.COMMANDS):
        for rule in group:
            for hint in rule.hints.split("|"):
                rules.setdefault(hint, []).append(rule)
    return rules


@cache
def _hints() -> Hints:
    words = (*_NAME_HINTS, *names.PROSE_HINTS, *names.PAIR_HINTS, *tables.HINTS)
    marks = ("<private", "cookies", "insert into ", "kind: ")
    return Hints([*_rules_by_hint(), *words, *marks, *languages.IN_ASCII])


def _matches(pattern: str, text: str) -> Iterator[Span]:
    for match in regex(pattern).finditer(text):
        # A missing end is checked here, as a pattern that failed on it would rescan the body.
        if match.groupdict().get("end", "") is not None and not is_placeholder(match["secret"]):
            yield match.span("secret")


def _matches_inside(outer: str, inner: str, text: str) -> Iterator[Span]:
    for match in regex(outer).finditer(text):
        offset = match.start("inside")
        for start, end in _matches(inner, match["inside"]):
            yield offset + start, offset + end


def _head(text: str, size: int) -> str:
    head = redact_around(text[: size + MARGIN], size)[0]
    # A JWT is known by its last part, which may lie beyond the margin.
    return head.partition("eyJ")[0] if _ONE_TOKEN.fullmatch(text, size, size + MARGIN) else head


def _tail(text: str, size: int) -> str:
    """Returns the redacted end, or less of it where a secret from before the margin may run on."""
    start, cut = len(text) - size, MARGIN
    before = ascii_lower(text[: start - MARGIN // 2])  # an opening mark may straddle the edge
    if _is_in_a_key_or_cookies(before):
        return ""
    if not re.search(_FRESH_LINE, text[start - MARGIN // 2 : start]) and (
        _ONE_TOKEN.fullmatch(text, start - MARGIN, start) or _last_line_may_open_one(before)
    ):
        fresh = re.compile(_FRESH_LINE).search(text, start)
        if not fresh:
            return ""
        cut += fresh.end() - start
    return redact_around(text[start - MARGIN :], cut)[1]


def _ends_in_a_table_of_secrets(text: str, size: int) -> bool:
    """Whether the last rows belong to a heading near the start that names a secret."""
    start, lines = text[: size + MARGIN], text[-size:].splitlines()[1:2]
    found = tables.headers(start, ascii_lower(start))
    return any(header.cells(line, 0, len(line)) for header, _ in found for line in lines)


def _is_in_a_key_or_cookies(before: str) -> bool:
    """Whether the text ends inside a private key or a list of cookies."""
    last_rule = before.rfind("----")
    heading = before[max(0, last_rule - 60) : last_rule + 1]
    in_key = re.search(r"begin [a-z0-9 ]*private key", heading)
    return bool(in_key or re.compile(patterns.COOKIE_LIST).search(before, before.rfind("]") + 1))


def _last_line_may_open_one(before: str) -> bool:
    earlier = re.match(f"(?s:.*){_FRESH_LINE}", before)
    line = before[earlier.end() if earlier else 0 :]
    return any(hint in line for hint in _OPENERS.split("|"))
