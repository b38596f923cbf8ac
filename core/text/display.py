"""Small operations on text that several layers share."""

import re

# Controls, bidirectional overrides, line separators and lone surrogates; tab and newline stay.
UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Text that can't steer a terminal."""
    return UNSAFE.sub("\ufffd", text)


def one_line(text: str, limit: int = 10_000) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def count_tokens(characters: int) -> int:
    """An estimate that needs no tokenizer: four characters to a token."""
    return -(-characters // 4)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
