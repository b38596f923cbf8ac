"""A few weeks of made-up history, passed through the real pipeline into a throwaway store."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import clock
from ..capture.ingest import ingest
from ..config import Config
from ..paths import Home
from ..store.database import open_store
from .transcripts import write_transcripts


@contextmanager
def demo_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="memtui-demo-", ignore_cleanup_errors=True) as folder:
        home, transcripts = Home.at(Path(folder)), Path(folder, "transcripts")
        write_transcripts(transcripts, clock.now())
        with open_store(home, Config()) as store:
            ingest(store, [transcripts])
        yield home
