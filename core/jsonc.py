"""JSON with comments and trailing commas. What is taken out leaves spaces, so offsets stay."""

import re

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
COMMENTS = re.compile(rf"({STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
TRAILING_COMMAS = re.compile(rf"({STRING})|,(?=\s*[\]}}])")


def strict(text: str) -> str:
    """Turns the text into plain JSON."""
    return _blank(TRAILING_COMMAS, without_comments(text))


def without_comments(text: str) -> str:
    return _blank(COMMENTS, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
