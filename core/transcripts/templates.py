"""Turns a custom command's expansion back into what the person typed.

Some agents store only the expansion, with no mark. It is known by the command's own file.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..model import EventKind
from .base import Part, Record, Said
from .jsonl import read_sidecar

ARGUMENTS = re.compile(r"\$ARGUMENTS|\$\d|\{\{args\}\}")
# Also named arguments, a shell command's output and a file's text.
SLOT = re.compile(rf"({ARGUMENTS.pattern}|\$[A-Z][A-Z0-9_]*|!`[^`]+`|[!@]\{{[^{{}}]*\}})")
FEWEST_CHARACTERS = 12  # of its own; with fewer, a template could match what a person typed


class Template:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        pieces = SLOT.split(text.replace("\r\n", "\n").strip())
        self._fixed, self._slots = [piece.strip() for piece in pieces[::2]], pieces[1::2]
        self.size = sum(map(len, self._fixed))

    def typed(self, prompt: str) -> str | None:
        """`/name arguments`, if the prompt was made from this template."""
        if (fillings := self._fillings(prompt.replace("\r\n", "\n").strip())) is None:
            return None
        *filled, rest = fillings
        given = [text for slot, text in zip(self._slots, filled, strict=True) if _is_typed(slot)]
        if self._slots and self._fixed[-1] == "":  # the last slot runs to the end
            given += [rest] if _is_typed(self._slots[-1]) else []
        else:
            given.append(rest)  # arguments that have no slot are added after the text
        # Where two slots touch, nothing tells the person's words from a command's output.
        if "" in self._fixed[1:-1] and not all(map(_is_typed, self._slots)):
            given = []
        return " ".join([f"/{self.name}", *dict.fromkeys(filter(None, given))])

    def _fillings(self, prompt: str) -> list[str] | None:
        """What stands in each slot, and then what follows the template."""
        first, *others = self._fixed
        if not prompt.startswith(first):
            return None
        fillings, done = [], len(first)
        for number, fixed in enumerate(others, 1):
            is_last = number == len(others) and any(map(_is_typed, self._slots))
            start = prompt.rfind(fixed, done) if fixed and is_last else prompt.find(fixed, done)
            if start < 0:
                return None
            fillings.append(prompt[done:start].strip())
            done = start + len(fixed)
        rest = prompt[done:]
        goes_on = self._fixed[-1] and rest and not rest.startswith("\n")
        return None if goes_on else [*fillings, rest.strip()]


def _is_typed(slot: str) -> bool:
    return ARGUMENTS.fullmatch(slot) is not None


def as_typed(
    records: Iterable[Record], templates_for: Callable[[str], Iterable[Template]]
) -> Iterator[Record]:
    """Turns expanded prompts back into commands, given the commands of a session's folder."""

    @cache
    def templates(folder: str) -> list[Template]:
        usable = (found for found in templates_for(folder) if found.size >= FEWEST_CHARACTERS)
        return sorted(usable, key=lambda template: -template.size)

    def unexpanded(part: Part, folder: str) -> Part:
        if not (isinstance(part, Said) and part.kind is EventKind.PROMPT):
            return part
        typed = (template.typed(part.text) for template in templates(folder))
        return replace(part, text=next(filter(None, typed), part.text))

    for record in records:
        record.parts = [unexpanded(part, record.origin.folder) for part in record.parts]
        yield record


def command_files(folder: Path, suffix: str, names: str = "**/*") -> Iterator[tuple[str, str]]:
    """The name and the text of each command in a folder, or in the folders below it."""
    try:
        paths = [path for path in folder.glob(names + suffix) if path.is_file()]
    except (OSError, ValueError):
        return
    for path in paths:
        yield path.relative_to(folder).as_posix().removesuffix(suffix), read_sidecar(path)


def with_parents(folder: str) -> list[Path]:
    return [Path(folder), *Path(folder).parents] if Path(folder).is_absolute() else []
