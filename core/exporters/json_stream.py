"""Reads an export an item at a time, however a tool has indented it or ordered its keys."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TextIO

from ..errors import UnreadableError
from ..store.pace import Progress
from ..store.tables import table_named
from .json_format import FORMAT, VERSION, Field, Item, ShapeError, fields_of, read_item

CHUNK = 1 << 18
LONGEST_ITEM = 1 << 25  # so that damage early in a large file doesn't pull in the rest
SPACE = re.compile(r"[ \t\r\n]*")
DECODER = json.JSONDecoder(strict=False)


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        return json.detect_encoding(file.read(4))


class _Scanner:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._place, self._lines = file, "", 0, 1

    @property
    def line(self) -> int:
        return self._lines + self._text.count("\n", 0, self._place)

    def _more(self) -> bool:
        more = self._file.read(max(CHUNK, len(self._text) - self._place))
        self._lines, self._text, self._place = self.line, self._text[self._place :] + more, 0
        return bool(more)

    def peek(self) -> str:
        while True:
            space = SPACE.match(self._text, self._place)
            self._place = space.end() if space else self._place
            if self._place < len(self._text) or not self._more():
                return self._text[self._place : self._place + 1]

    def take(self, marks: str) -> str:
        if not (mark := self.peek()) or mark not in marks:
            raise ValueError
        self._place += 1
        return mark

    def value(self) -> Any:
        self.peek()
        while True:
            with suppress(json.JSONDecodeError):
                value, end = DECODER.raw_decode(self._text, self._place)
                # A number may go on in the next chunk.
                if self._text[end : end + 1] not in "0123456789.eE+-" or len(self._text) - end > 3:
                    self._place = end
                    return value
            if len(self._text) - self._place > LONGEST_ITEM or not self._more():
                raise ValueError

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of a list or an object, for the caller to read."""
        self.take(opening)
        if self.peek() == closing:
            self.take(closing)
            return
        yield
        while self.take("," + closing) == ",":
            yield


class ExportFile:
    """An export's file. Lists that are asked for in its order cost one reading of it."""

    def __init__(self, path: Path, progress: Progress = lambda *_: None) -> None:
        self.path, self._progress = path, progress
        self._fields = self._read()
        self._names: set[str] = set()
        self._is_read_through = False

    def close(self) -> None:
        self._fields.close()

    def check_version(self) -> None:
        version = self.field("version")
        if version not in range(1, 10**6):
            raise UnreadableError(f"{self.path} is damaged: it has no `version` number.")
        if version > VERSION:
            raise UnreadableError(f"{self.path} is from a newer memtui. Upgrade to import it.")

    def field(self, name: str) -> Any:
        """Returns a top-level value. A list is an iterator, good until the next call."""
        for _ in range(2):
            if self._is_read_through and name not in self._names:
                break
            for found, value in self._fields:
                if found == name:
                    return value
            self._is_read_through, self._fields = True, self._read()
        return None

    def items(self, table_name: str, **instead: Field) -> Iterator[Item]:
        """Yields the items of a table's list. The fields that are named are read another way."""
        table = table_named(table_name)
        name, fields = table.list_name, fields_of(table) | instead
        if not isinstance(items := self.field(name) or iter(()), Iterator):
            raise UnreadableError(f"{self.path} is damaged: `{name}` is not a list.")
        for number, item in enumerate(items, 1):
            try:
                yield read_item(fields, item)
            except ShapeError as error:
                raise self.damaged(f"item {number} of `{name}` {error}") from None

    def damaged(self, how: str) -> UnreadableError:
        return UnreadableError(f"{self.path} is damaged: {how}. Nothing was imported.")

    def finish(self) -> None:
        """Reads to the end, so that a file that was cut short can't pass for a whole one."""
        for _ in () if self._is_read_through else self._fields:
            pass

    def _read(self) -> Any:
        size = self.path.stat().st_size
        with self.path.open(encoding=_encoding(self.path)) as file:
            scanner = _Scanner(file)

            def items() -> Iterator[Any]:
                try:
                    for number, _ in enumerate(scanner.members("[", "]")):
                        if not number % 500:
                            self._progress(os.lseek(file.fileno(), 0, os.SEEK_CUR), size)
                        yield scanner.value()
                except (ValueError, RecursionError) as error:
                    raise self._broken(scanner, error) from None

            try:
                for _ in scanner.members("{", "}"):
                    self._names.add(name := str(scanner.value()))
                    scanner.take(":")
                    if scanner.peek() != "[":
                        yield name, scanner.value()
                        continue
                    yield name, (unread := items())
                    for _ in unread:
                        pass
                if scanner.peek():
                    raise ValueError
            except (ValueError, RecursionError) as error:
                raise self._broken(scanner, error) from None

    def _broken(self, scanner: _Scanner, error: Exception) -> UnreadableError:
        if isinstance(error, UnicodeError):
            return self.damaged("it is not in UTF-8 or UTF-16")
        return self.damaged(f"its JSON is cut short or broken at line {scanner.line:,}")


def is_export(path: Path) -> bool:
    with path.open(encoding=_encoding(path), errors="replace") as file:
        head = file.read(4096).lstrip()
    if re.match(rf'\{{\s*"format"\s*:\s*"{FORMAT}"', head):
        return True
    with closing(ExportFile(path)) as export, suppress(UnreadableError):  # its keys may be sorted
        return head.startswith("{") and export.field("format") == FORMAT
    return False
