"""Fetches a pinned file from the model hub. Nothing else in this package uses the network."""

import os
import re
from collections.abc import Callable, Generator
from contextlib import closing
from typing import IO

from .catalogue import PinnedFile, PinnedModel
from .files import SemanticError
from .runtime import first_line

MOST_TRIES = 8  # of which all but the last must bring something
HEADERS = {"User-Agent": "memtui", "Accept-Encoding": "identity"}  # and no token
Piece = tuple[int, bytes]  # with its place in the file


def hub_address() -> str:
    """The hub as it may be shown: a mirror's address can hold a password."""
    return _without_password(_mirror() or "the Hugging Face Hub")


def download(
    model: PinnedModel, file: PinnedFile, into: IO[bytes], progress: Callable[[int], object]
) -> None:
    """Writes the file, and goes on from where it was if the connection drops."""
    for tries_left in reversed(range(MOST_TRIES)):
        before = into.tell()
        try:
            with closing(_pieces(model, file, before)) as pieces:
                for at, piece in pieces:
                    into.seek(at)
                    into.write(piece)
                    if into.tell() > file.size:
                        return  # it is another file, which its checksum will show
                    progress(into.tell())
            return
        except SemanticError:
            if into.tell() <= before or not tries_left:
                raise


def _pieces(model: PinnedModel, file: PinnedFile, start: int) -> Generator[Piece, None, None]:
    """Yields the file from `start` on.

    It streams through the hub's client, which knows of proxies, certificates and offline mode.
    The client's own download reports only every 10 MB, and leaves scraps if it is killed.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    what, at = f"{model.name}'s {file.name}", None
    try:
        from huggingface_hub import constants, get_session, hf_hub_url

        url = hf_hub_url(model.repository, file.on_hub, revision=model.revision, endpoint=_mirror())
        headers = {**HEADERS, "Range": f"bytes={start}-"} if start else HEADERS
        patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
        with get_session().stream("GET", url, headers=headers, timeout=patience) as response:
            if (status := response.status_code) in (200, 206):
                at = start if status == 206 else 0  # a mirror may know nothing of ranges
                for piece in response.iter_bytes():
                    yield at, piece
                    at += len(piece)
                return
    except Exception as error:  # the client's HTTP library differs between its versions
        cause = re.sub(r"\[Errno -?\d+\] ", "", _without_password(first_line(error))).rstrip(".")
        if type(error).__name__ == "OfflineModeIsEnabled":
            cause = "offline mode is on, as with HF_HUB_OFFLINE"
        fault = "Can't reach" if at is None else "Lost the connection to"
        raise SemanticError(f"{fault} {hub_address()}: {cause}.") from error
    raise SemanticError(f"Can't fetch {what}: {hub_address()} answered {status}.")


def _without_password(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)


def _mirror() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
