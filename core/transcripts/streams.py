"""Opens a transcript as UTF-8 bytes, however it was saved."""

import codecs
import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from .limits import LONGEST_DOCUMENT

READ_AHEAD = 1 << 16
ZSTANDARD = b"\x28\xb5\x2f\xfd"  # Codex compresses the rollouts that it hasn't touched for a while
UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # what `>` writes in Windows PowerShell


@contextmanager
def open_transcript(path: Path) -> Iterator[BinaryIO]:
    """Damage to a compressed file is an OSError that names it."""
    with path.open("rb", buffering=READ_AHEAD) as file:
        start = file.read(len(ZSTANDARD))
        file.seek(0)
        if start == ZSTANDARD:
            with _decompressed(file, path) as plain:
                yield plain
        elif start.startswith(UTF_16):
            yield io.BytesIO(file.read(LONGEST_DOCUMENT).decode("utf-16", "replace").encode())
        else:
            yield file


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
