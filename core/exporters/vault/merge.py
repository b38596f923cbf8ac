"""Updates a page around the person's edits: a three-way merge in which their side always wins.

What we last wrote is known only by a hash of each line, so the record holds no forgotten text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ...text.markdown import FRONT_MATTER, KEY_PROPERTY
from .names import digest

PROPERTY_START = re.compile(r"^(?=[^\s-])", re.MULTILINE)
LINK_FOLDERS = re.compile(r"(?<=\[\[)[^\[\]|]*/")


@dataclass(frozen=True)
class Outline:
    """Hashes of a page's properties, by name, and of its lines."""

    properties: dict[str, str]
    lines: list[str]


def outline(text: str) -> Outline:
    properties, lines = _split(text)
    return Outline({n: _value_hash(b) for n, b in properties.items()}, [*map(line_hash, lines)])


def seal(text: str) -> str:
    """A hash that goes into a page, and shows that it is unedited even if the manifest is lost."""
    found = outline(text)
    found.properties.pop(KEY_PROPERTY, None)
    return digest(sorted(found.properties.items()), found.lines, size=4)


def line_hash(line: str) -> str:
    """A hash of a line that ignores trimming and shortened links, which editors do unasked."""
    line = LINK_FOLDERS.sub("", line).rstrip()
    return digest(line, size=5) if line else ""


def _value_hash(block: str) -> str:
    """Obsidian quotes every property anew when one of them is edited."""
    return digest(re.sub(r"""["'\\]""", "", LINK_FOLDERS.sub("", block)).split(), size=5)


def _split(text: str) -> tuple[dict[str, str], list[str]]:
    """Properties as they are written, and lines. A comment counts as a property."""
    properties: dict[str, str] = {}
    if front := FRONT_MATTER.match(text):
        for block in filter(None, PROPERTY_START.split(front[1])):
            name = block.partition(":")[0]
            properties[name] = properties.get(name, "") + block
        text = text[front.end() :]
    return properties, text.removesuffix("\n").split("\n") if text else []


def merge(base: Outline, theirs: str, ours: str) -> str:
    """Merges our new page into theirs. With nothing of ours, what the person wrote is left."""
    (their_properties, their_lines), (our_properties, our_lines) = _split(theirs), _split(ours)
    properties = {}
    for name, block in their_properties.items():
        hashed = _value_hash(block)
        if hashed != base.properties.get(name):
            properties[name] = block
        elif name in our_properties:
            is_same = hashed == _value_hash(our_properties[name]) and "[[" not in block
            properties[name] = block if is_same else our_properties[name]
    if their_properties:
        new = [n for n in our_properties if n not in base.properties and n not in properties]
        properties |= {name: our_properties[name] for name in new}
    front = f"---\n{''.join(properties.values())}---\n" if properties else ""
    lines = _merged_lines(base.lines, their_lines, our_lines)
    merged = front + "".join(f"{line}\n" for line in lines)
    lacks_only_its_last_newline = merged == f"{theirs}\n" and not theirs.endswith("\n")
    return theirs if lacks_only_its_last_newline else merged


def hides_something(text: str, ours: str) -> bool:
    """Whether the person changed or removed something that we would show."""
    found, wanted = outline(text), outline(ours)
    for name in ("tags", KEY_PROPERTY):  # neither tells anything of memory
        wanted.properties.pop(name, None)
    lacks_lines = {*wanted.lines} - {*found.lines, ""}
    return bool(lacks_lines or wanted.properties.items() - found.properties.items())


@dataclass(frozen=True)
class _Changes:
    kept: dict[int, str]  # by place in the base
    added: dict[int, tuple[range, list[str]]]  # by the place they precede, with what they replace


def _changes(base: Sequence[str], lines: Sequence[str]) -> _Changes:
    changes = _Changes({}, {})
    hashes = [*map(line_hash, lines)]
    # Blank lines would pair off unrelated sections.
    matcher = SequenceMatcher(lambda hashed: not hashed, base, hashes)
    for step, start, end, first, last in matcher.get_opcodes():
        if step == "equal":
            changes.kept.update(zip(range(start, end), lines[first:last], strict=True))
        elif last > first:
            changes.added[end] = (range(start, end), [*lines[first:last]])
    return changes


def _additions(base: Sequence[str], lines: Sequence[str]) -> _Changes | None:
    """For the usual edit, which only adds. A diff may take a repeated line of ours for theirs."""
    changes = _Changes({}, {})
    for line in lines:
        place = len(changes.kept)
        if place < len(base) and line_hash(line) == base[place]:
            changes.kept[place] = line
        else:
            changes.added.setdefault(place, (range(0), []))[1].append(line)
    return changes if len(changes.kept) == len(base) else None


def _merged_lines(base: Sequence[str], theirs: list[str], ours: list[str]) -> list[str]:
    their, our = _additions(base, theirs) or _changes(base, theirs), _changes(base, ours)
    fresh = {*map(line_hash, ours)}
    outdated = {*base} - fresh - {""}  # ours still, wherever the person has moved them
    removed = {*base} - {*map(line_hash, theirs), ""}
    if not any(base[place] for place in their.kept):  # they have rewritten all of it
        return [line for line in theirs if line_hash(line) not in outdated]
    theirs_alone = {line_hash(line) for _, lines in their.added.values() for line in lines} - {""}
    unwanted = removed | theirs_alone
    merged: list[str] = []
    for place in range(len(base) + 1):
        if place in our.added:
            replaced, lines = our.added[place]
            # A line that they took out or rewrote doesn't come back in a new form.
            if len(replaced) == len(lines):
                pairs = zip(replaced, lines, strict=True)
                lines = [line for at, line in pairs if base[at] not in removed]
            merged += [line for line in lines if line_hash(line) not in unwanted]
        if place in their.added:
            merged += [n for n in their.added[place][1] if line_hash(n) not in outdated]
        if place in their.kept and place in our.kept:
            merged.append(our.kept[place])
    return merged
