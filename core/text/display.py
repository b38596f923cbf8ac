"""Makes text fit to show: printable, on one line, or counted."""

import re

# Controls, bidirectional overrides, line separators and lone surrogates; tab and newline stay.
UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Replaces the characters that could steer a terminal."""
    return UNSAFE.sub("\ufffd", text)


def one_line(text: str, limit: int = 10_000) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def count_tokens(characters: int) -> int:
    """Estimates tokens without a tokenizer: four characters to a token."""
    return -(-characters // 4)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
