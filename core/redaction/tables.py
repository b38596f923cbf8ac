"""Finds secrets by their place: a column of a table, or a Kubernetes Secret's data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .values import (
    Span,
    ascii_lower,
    is_code,
    is_ordinary,
    is_password_like,
    is_placeholder,
    is_random,
    regex,
)

HINTS = {"pass", "pw", "secret", "token", "key", "kennwort", "senha", "contrase"}
WIDEST = 2000  # characters in a row
PASSWORD = r"(?:\w{1,20}[ _-])?(?:pass(?:word|wd|wort|phrase)?|pwd?|kennwort|senha|contrase.a)"
QUALIFIER = r"(?:[ _](?:plain(?:_?text)?|clear(?:_?text)?|\([\w ]{1,20}\)))?"
# Each has its word's length, so that offsets hold.
TRANSLATED = {"密码": "pw", "密碼": "pw", "пароль": "passwd", "Пароль": "passwd"}
TOKEN = r"(?:\w{1,20}[ _-]){0,2}(?:secret|token|(?:api|access|secret)[ _-]?key)"
# A heading's last word, before the end of its cell.
HEADING_END = (
    r"(?:pass(?:word|wd|wort|phrase)?|pwd?|secret|token|key|kennwort|senha|contrase.a)"
    + QUALIFIER
    + r"[\"'`*]{0,2}+(?: *+(?:[,;|?\t\r\n]|\\n)|  )"
)
HEADING = r"[\w #./()?-]{0,40}"
ACCOUNT = r"user|mail|login|account|name|host|role|benutzer|usu.rio|用户|账号|логин"
BREAK = r"\r?\n|(?:\\r)?\\n"
RULED = r"[\s|+:=\u2500-\u257f-]*+"
SEPARATORS = (r"[|│]", r"\t", ",", ";", r" {2,}+")
WRAPPING = " \t\"'`*"
INSERT = r"insert into [\w.\"`]{1,80}+ ?\((?P<names>[^()]{1,1000}+)\)\s{0,20}+values"
ROW_OF_VALUES = r"[\s,]{0,40}+\((?P<row>(?:'[^']{0,500}+'|[^()']|\([^()]{0,200}+\)){1,2000}+)\)"
SECRET_DATA = r"(?m)^( *+)(?:string)?data: *+\r?\n(?P<entries>(?:\1 [^\n]*+\n?)++)"
ENTRY = r"(?m)^ ++(?:[\w.-]++: ++(?![|>])|(?![\w.-]++:))[\"']?(?P<value>[^\r\n\"']++)"


class Header(NamedTuple):
    """The heading of a table, with the columns that hold secrets."""

    separator: str
    width: int
    passwords: list[int]
    tokens: list[int]
    lists_accounts: bool  # then even a plain word in the column is a password

    def cells(self, text: str, start: int, end: int) -> list[Span]:
        """Returns the cells of one row, or none if the line isn't a row."""
        cells = _cells(text, start, end, self.separator)
        is_ragged = self.lists_accounts and len(cells) > 1 and " " not in text[start:end].strip()
        return cells if len(cells) == self.width or is_ragged else []

    def secrets(self, text: str, cells: list[Span]) -> Iterator[Span]:
        for column in (n for n in (*self.passwords, *self.tokens) if n < len(cells)):
            value = text[slice(*cells[column])]
            if is_placeholder(value) or (" " in value and not is_password_like(value.split()[0])):
                continue
            if is_random(value, hexadecimal=True) or (
                column in self.passwords and self._is_password(value)
            ):
                yield cells[column]

    def _is_password(self, value: str) -> bool:
        if len(value) < 4 or is_ordinary(value) or " " in value:
            return False
        return self.lists_accounts or (is_password_like(value) and not is_code(value))


def column_values(text: str, lower: str) -> Iterator[Span]:
    """Yields the secrets in each column whose heading names one."""
    done = 0
    for header, first in headers(text, lower):
        position = first
        while done <= position < len(text):
            end, after = _line_end(text, position)
            if position == end != first:  # an empty line
                break
            if not regex(RULED).fullmatch(text, position, end):
                if not (cells := header.cells(text, position, end)):
                    break
                yield from header.secrets(text, cells)
            position = done = after


def translated_values(text: str) -> Iterator[Span]:
    """Does the same for headings in other scripts, which the text in ASCII has lost."""
    english = text
    for word, same in TRANSLATED.items():
        english = english.replace(word, same)
    if english != text:
        yield from column_values(english, ascii_lower(english))


def headers(text: str, lower: str) -> Iterator[tuple[Header, int]]:
    """Yields each line that heads a column of secrets, and where the next line starts."""
    position = 0
    while found := regex(HEADING_END).search(lower, position):
        lead = text[max(position, found.start() - WIDEST) : found.start()]
        start = found.start() - len(regex(BREAK).split(lead)[-1])
        end, position = _line_end(text, found.start())
        for separator in SEPARATORS:
            if header := _header(text, start, end, separator):
                yield header, position
                break


def inserted_values(text: str, lower: str) -> Iterator[Span]:
    """Yields the secrets in SQL such as `INSERT INTO users (name, password) VALUES (…)`."""
    for insert in regex(INSERT).finditer(lower):
        header, position = _header(text, *insert.span("names"), ","), insert.end()
        while header and (row := regex(ROW_OF_VALUES).match(text, position)):
            cells, position = header.cells(text, *row.span("row")), row.end()
            found = header._replace(lists_accounts=True).secrets(text, cells)
            yield from (span for span in found if text[span[0] - 1] in "'\"")


def kubernetes_values(lower: str) -> Iterator[Span]:
    start = 0
    for document in lower.split("\n---"):
        if regex(r"kind: [\"']?secret\b").search(document):
            for data in regex(SECRET_DATA).finditer(document):
                for entry in regex(ENTRY).finditer(document, *data.span("entries")):
                    if not is_placeholder(entry["value"]):
                        yield start + entry.start("value"), start + entry.end("value")
        start += len(document) + len("\n---")


def _line_end(text: str, start: int) -> Span:
    found = regex(BREAK).search(text, start, start + WIDEST)
    return found.span() if found else (min(len(text), start + WIDEST),) * 2


def _header(text: str, start: int, end: int, separator: str) -> Header | None:
    if not regex(separator).search(text, start, end):
        return None
    names = [text[a:b].lower() for a, b in _cells(text, start, end, separator)]
    names[0] = re.split("[:\"'] ?", names[0])[-1]  # after "the file has: " or `printf "`
    if sum(map(bool, names)) < 2 or not all(re.fullmatch(HEADING, name) for name in names):
        return None
    is_listed = separator in ",;" and f"{separator} " in text[start:end]  # code or prose, maybe
    if is_listed and not names[-1]:
        return None
    passwords, tokens = (
        [column for column, name in enumerate(names) if regex(kind + QUALIFIER).fullmatch(name)]
        for kind in (PASSWORD, TOKEN)
    )
    lists_accounts = not is_listed and any(regex(ACCOUNT).search(name) for name in names)
    # In a table of fields, "password" is a row's name, and its neighbours say what it is.
    if not (passwords or tokens) or any(name in ("yes", "no", "text", "string") for name in names):
        return None
    if not lists_accounts:  # "pass" may count tests
        passwords = [column for column in passwords if not names[column].endswith("pass")]
    return Header(separator, len(names), passwords, tokens, lists_accounts)


def _cells(text: str, start: int, end: int, separator: str) -> list[Span]:
    """Returns cells without their padding and quotes. A quoted separator is part of its cell."""
    start = end - len(text[start:end].lstrip(" "))
    quoted = r"(?<![^\s,;|])(?:\"[^\"\n]{0,500}+\"|'[^'\n]{0,500}+')"
    marks = regex(f"{quoted}|(?P<cut>{separator})").finditer(text, start, end)
    cuts = [mark.span() for mark in marks if mark["cut"]]
    cells = []
    for (_, left), (right, _) in zip([(0, start), *cuts], [*cuts, (end, 0)], strict=True):
        left = right - len(text[left:right].lstrip(WRAPPING))
        cells.append((left, left + len(text[left:right].rstrip(WRAPPING))))
    return cells
