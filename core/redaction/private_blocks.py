"""Finds what a person put between `<private>` and `</private>`."""

from collections.abc import Iterator

from .values import Span, regex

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


def private_blocks(lower: str) -> Iterator[Span]:
    """Yields each block. One that is never closed runs to the end, unless it is only a mention."""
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
