"""Finds the value at a position, and tells what it looks like: code, a word or a secret."""

import re
from functools import cache

from . import patterns

# A value is judged by its start, so that rejecting one costs the same however long it is.
WINDOW = 200

Span = tuple[int, int]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def ascii_lower(text: str) -> str:
    """Unlike `str.lower()`, this keeps every offset."""
    return text.encode("ascii", "replace").lower().decode()


class Value:
    """The quoted string or single word at a position, and what follows it on its line."""

    def __init__(self, source: str, position: int) -> None:
        self._source, self._position = source, position
        self._extra = 0
        start, end, self.quoted = self._find(position + WINDOW)
        self.text = source[start:end]
        self.after = regex(r"\\n|[\r\n]").split(source[end : end + 80], maxsplit=1)[0]

    def span(self) -> Span:
        start, end, _ = self._find(len(self._source))
        return start, end + self._extra

    def take_phrase(self) -> bool:
        """Extend over the following words if they make a passphrase and not a sentence."""
        phrase = regex(r"(?: [A-Za-z]++){1,7}(?=[.,]|\s*+$)").match(self.after)
        words = phrase[0].split() if phrase else []
        if not phrase or any(map(is_ordinary, words)):
            return False
        if len(words) < 3 and is_ordinary(self.text):
            return False
        self._extra = phrase.end()
        return True

    def _find(self, limit: int) -> tuple[int, int, bool]:
        match = regex(patterns.VALUE).match(self._source, self._position, limit)
        if not match:
            return 0, 0, False
        if match["bare"]:
            stop = regex(patterns.VALUE_END).search(self._source, *match.span())
            return match.start(), stop.start() if stop else match.end(), False
        return *match.span("block" if match["block"] else "quoted"), True


def is_placeholder(text: str) -> bool:
    return bool(regex(patterns.PLACEHOLDER).fullmatch(text[:WINDOW]))


def is_literal(text: str) -> bool:
    """Whether quoted text is a value, and not a pointer to one or the gap between two strings."""
    return not (regex(patterns.NOT_A_VALUE).match(text) or regex(patterns.PATH).match(text))


def is_code(text: str) -> bool:
    return bool(regex(patterns.CODE).match(text)) and not is_random(text, hexadecimal=True)


def is_identifier(text: str) -> bool:
    return text.replace("_", "").isalpha() and (len(text) < 20 or not is_random(text))


def is_ordinary(word: str) -> bool:
    word = word.lower()
    if word in patterns.ORDINARY_WORDS or word in patterns.TYPE_WORDS:
        return True
    return is_technique(word) or bool(regex(patterns.ORDINARY_FORM).search(word))


def is_technique(word: str) -> bool:
    return bool(regex(patterns.TECHNIQUE).fullmatch(word[:WINDOW].lower()))


def is_password_like(text: str) -> bool:
    """Whether it has a digit or a symbol, as no word, version or file's name has."""
    if (
        len(text) < 4
        or " " in text
        or regex(r"v?\d++(?:[./-]\d++)++|.*\.[a-z]{1,4}").fullmatch(text)
    ):
        return False
    return bool(regex(r"\d|[!@#$%^&*+=?~].|[@#$%^&*+=~]").search(text)) and not is_technique(text)


def is_token_like(text: str) -> bool:
    if " " in text or len(text) < 6:
        return False
    return len(text) >= 16 or (not text.isdigit() and any(map(str.isdigit, text)))


def is_random(text: str, *, hexadecimal: bool = False) -> bool:
    """Whether a machine made `text`. Hashes and UUIDs count only with `hexadecimal`."""
    if not regex(r"[\w+/=.~%:-]{16,}+").fullmatch(text) or regex(patterns.PATH).match(text):
        return False
    if regex(r"[0-9a-fA-F-]++|sha\d++[-:].*").fullmatch(text):
        return hexadecimal
    # Words and dates keep to one class of character for long runs; random text doesn't.
    return any(
        len(regex(r"[A-Z][a-z]++|[a-z]++|[A-Z]|\d++").findall(run)) * 3 > len(run) * 1.1
        and not (run.isupper() and run.isalpha())
        and (hexadecimal or bool(run.strip("0123456789abcdef")))
        for run in regex(r"[A-Za-z0-9]{12,}+").findall(text)
    )
