"""A fact's line as Markdown in a rules file, where it must stay the plain words that it is."""

import re

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
# An import (`@file`, `#file:`, `#[[file:]]`), a link or an image, HTML, or the start of code.
ACTIVE = re.compile(
    r"(\\*)((?<![A-Za-z0-9])@|`|<(?=[A-Za-z!?/])|(?<=\])[(\[]|(?<=#)\[|(?<=#file):|$)"
)
# Some agents tell code from text loosely, and would take this for an import.
IMPORT_IN_CODE = re.compile(r"(?<=\s)@")
ESCAPE = re.compile(r"\\(?=[\\@`<(\[:/!])")


def escaped(line: str) -> str:
    """A line that imports no file, and hides nothing when it is rendered."""
    pieces, done = [], 0
    for span in CODE_SPAN.finditer(line):
        pieces += [_as_text(line[done : span.start()]), IMPORT_IN_CODE.sub(r"\\@", span[0])]
        done = span.end()
    return "".join(pieces) + _as_text(line[done:])


def unescaped(line: str) -> str:
    """Near enough to the fact's own words to search in."""
    return ESCAPE.sub("", line)


def _as_text(text: str) -> str:
    """The fact's own backslashes are doubled, or they would cancel ours."""
    return ACTIVE.sub(lambda found: found[1] * 2 + (found[2] and f"\\{found[2]}"), text)
