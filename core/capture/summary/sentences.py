"""The prose of a message as plain sentences, without its code, logs and Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ...text.markdown import FENCED

LONGEST_READ = 6000

_HIDDEN = re.compile(rf"<!--.*?-->|{FENCED}|</?[a-z]+_[a-z_]+>", re.DOTALL)
_NOT_PROSE = re.compile(
    r"""\s*(?:[|>$+{}<│⎿]|[-=_*]{3}|//|\d+[:→|]|at\ \S+\ \(|File\ "|Traceback|[\w./-]+:\d+)
    | .*[{};]$ | (?:\ {4}|\t)""",
    re.VERBOSE,
)
_HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?$")
_ITEM = re.compile(r"( *)(?:[-*•]|\d{1,2}[.)]) +(.+)")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_BOLD = re.compile(r"(?<![\w/])\*\*(?![\s/])([^*]{1,300})\*\*")
_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?")
_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)\s+|(?<=[。！？])"
)


class Form(Enum):
    SENTENCE = auto()
    HEADING = auto()
    ITEM = auto()  # of a list, at its outermost level


@dataclass(frozen=True)
class Piece:
    form: Form
    text: str


def pieces(message: str) -> Iterator[Piece]:
    """Yields a message's sentences, headings and list items as plain text."""
    for line in _HIDDEN.sub("\n", message[:LONGEST_READ]).split("\n"):
        line = line.rstrip()
        if heading := _HEADING.match(line):
            found = [Piece(Form.HEADING, heading[1] or heading[2])]
        elif item := _ITEM.match(line):
            found = [Piece(Form.ITEM, item[2])] if len(item[1]) < 2 else []
        elif _NOT_PROSE.match(line):
            continue
        else:
            found = [Piece(Form.SENTENCE, part) for part in _BOUNDARY.split(_plain(line))]
        for piece in found:
            if any(map(str.isalnum, text := _plain(piece.text))):
                yield Piece(piece.form, text)


def _plain(text: str) -> str:
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "**" in text:
        text = _BOLD.sub(r"\1", text)
    return " ".join((text if text.isascii() else _EMOJI.sub("", text)).split())


def word_count(text: str) -> int:
    """Counts words. Scripts without spaces count two characters to a word."""
    return len(text.split()) + len(re.findall("[\u3040-\u9fff]", text)) // 2


def capitalised(text: str) -> str:
    """Capitalises a text, unless it starts with a name from code, whose case matters."""
    return text[0].upper() + text[1:] if re.match(r"[a-z']+(?:[ ,]|$)", text) else text


def ended(text: str) -> str:
    """Returns a sentence with the mark that closes it."""
    if not (text := text.rstrip(":, ")) or re.search(r"""(?:[.!?…]["”']?|:\(|[^\0-\x7f])$""", text):
        return text
    asks = re.match(r"(?i)(?:what|why|how|which|where|who) (?:is|are|do|does|did|can)\b", text)
    return text + ("?" if asks else ".")


def shortened(text: str, limit: int) -> str:
    """Cuts a text to size: after a clause if one ends late enough, or else after a word."""
    if len(text) <= limit:
        return text
    start = text[: limit - 1]
    for mark in (". ", "; ", ", ", " (", " - ", " — ", " "):
        if (end := start.rfind(mark)) > limit * 0.6:
            return start[:end] + ("." if mark == ". " else "…")
    return start + "…"
