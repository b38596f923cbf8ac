"""Opens a transcript as UTF-8 bytes, however it was saved."""

import codecs
import errno
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from ..json_limits import LONGEST_DOCUMENT, parse_record
from .fields import objects_at

READ_AHEAD = 1 << 16
ZSTANDARD = b"\x28\xb5\x2f\xfd"  # Codex compresses the rollouts that it hasn't touched for a while
LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")
UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # what `>` writes in Windows PowerShell


@contextmanager
def open_transcript(path: Path) -> Iterator[BinaryIO]:
    """Damage to a compressed file is an OSError that names it."""
    with path.open("rb", buffering=READ_AHEAD) as file:
        start = file.read(64)
        file.seek(0)
        if start.startswith(ZSTANDARD):
            with _decompressed(file, path) as plain:
                yield plain
        elif start.startswith(UTF_16) or LIST.match(start):
            encoding = "utf-16" if start.startswith(UTF_16) else "utf-8-sig"
            yield io.BytesIO(_as_lines(file.read(LONGEST_DOCUMENT).decode(encoding, "replace")))
        else:
            yield file


def _as_lines(text: str) -> bytes:
    """A JSON list of records becomes one record on each line. Other text stays as it is."""
    data = text.encode()
    listed = parse_record(f'{{"all": {text}}}') if LIST.match(data) else None
    records = objects_at(listed, "all")
    return "".join(f"{json.dumps(record)}\n" for record in records).encode() or data


@contextmanager
def _decompressed(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as plain:
            yield cast(BinaryIO, plain)
    except (EOFError, zstd.ZstdError) as error:
        raise OSError(errno.EIO, "its compressed data is cut off or damaged", str(path)) from error
