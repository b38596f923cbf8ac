"""Edits JSON as text, so that layout and comments stay. `remove` undoes `put` exactly."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ...core.files import line_ending
from ...core.jsonc import strict, without_comments
from .keys import Keys, nested

GAP = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Span:
    """A member of an object, or an item of a list."""

    start: int
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(strict(text)) if text.strip() else {}


def render(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def put(text: str, keys: Keys, value: Any) -> str:
    """Replaces a value, or adds it at the end of its object or list."""
    if not text.strip():
        return render(nested(keys, value)) + "\n"
    plain = strict(text)
    span = _root(plain)
    for depth, key in enumerate(keys):
        children = _children(plain, span)
        if key not in children:
            return _append(text, span, [*children.values()], key, nested(keys[depth + 1 :], value))
        span = children[key]
    return text[: span.value] + _laid_out(text, value, _margin(text, span.start)) + text[span.end :]


def remove(text: str, keys: Keys) -> str:
    plain, bare = strict(text), without_comments(text)
    parent = span = _root(plain)
    for key in keys:
        parent, span = span, _children(plain, span)[key]
    start, end = len(text[: span.start].rstrip()), span.end
    if "//" in text[len(bare[:start].rstrip()) : start] and not re.match(r",?\r?\n", text[end:]):
        start = span.start  # the line break ends a comment, and is still needed
    before, after = len(bare[:start].rstrip()) - 1, len(bare) - len(bare[end:].lstrip())
    if bare[after] == ",":
        text = text[:start] + text[end:after] + text[after + 1 :]
    elif bare[before] == ",":
        text = text[:before] + text[before + 1 : start] + text[end:]
    else:
        text = text[:start] + text[end:]
    return text[: parent.value] + re.sub(r"\A([\[{])\s+(?=[\]}])", r"\1", text[parent.value :])


def _append(text: str, parent: Span, siblings: list[Span], key: str | int, value: Any) -> str:
    closing = parent.end - 1
    at = len(text[:closing].rstrip())  # after any comment on the last sibling
    last = max(siblings, key=lambda span: span.end, default=None)
    outer = _margin(text, parent.value)
    margin = _margin(text, last.start) if last else outer + _step(text)
    label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    if last and "\n" not in text[parent.value : closing]:
        added = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        added = line_ending(text) + margin + label + _laid_out(text, value, margin)
    if not last:
        return text[:at] + added + line_ending(text) + outer + text[closing:]
    if "," in without_comments(text[last.end : closing]):
        return text[:at] + added + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + added + text[at:]


def _root(plain: str) -> Span:
    start = len(plain) - len(plain.lstrip())
    return Span(start, start, len(plain.rstrip()))


def _children(plain: str, parent: Span) -> dict[str | int, Span]:
    def skip(at: int) -> int:
        gap = GAP.match(plain, at)
        assert gap
        return gap.end()

    children: dict[str | int, Span] = {}
    start = skip(parent.value + 1)
    while start < parent.end - 1:
        key, value = len(children), start
        if plain[parent.value] == "{":
            key, after_key = DECODER.raw_decode(plain, start)
            value = skip(after_key)
        children[key] = Span(start, value, DECODER.raw_decode(plain, value)[1])
        start = skip(children[key].end)
    return children


def _laid_out(text: str, value: Any, margin: str) -> str:
    lines = json.dumps(value, indent=_step(text), ensure_ascii=False)
    return lines.replace("\n", line_ending(text) + margin)


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "
