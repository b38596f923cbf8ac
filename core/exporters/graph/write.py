"""Puts the graph, its page and the libraries into one file."""

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template

from ...errors import MemtuiError, RefusedError
from ...files import write_atomically
from .data import Graph

HERE = Path(__file__).parent
SCRIPTS = (
    *("vendor/force-graph.min.js", "vendor/3d-force-graph.min.js"),
    *("page/memory.js", "page/labels.js", "page/views.js", "page/panel.js", "page/main.js"),
)


def write_graph(graph: Graph, path: Path) -> None:
    """Writes the page, whole or not at all. Only its owner can read a new file."""
    try:
        if path.exists() and not path.is_file():
            raise RefusedError(f"{path} is not a file. Name one, such as {path / 'memory.html'}.")
        if path.exists() and path.stat().st_size and not _is_a_graph(path):
            raise RefusedError(f"{path} exists and is no memtui graph. Name another file.")
        write_atomically(path, page_of(graph).encode())
    except OSError as error:
        raise MemtuiError(f"Couldn't write {path}: {error.strerror}.") from None


def _is_a_graph(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    return b"<title>memtui</title>" in head and b"default-src 'none'" in head


def page_of(graph: Graph) -> str:
    """The HTML. Stored text is only in its JSON, and its policy runs no script but ours."""
    scripts = [_own(name) for name in SCRIPTS]
    data = json.dumps(vars(graph), ensure_ascii=False, separators=(",", ":"))
    return Template(_own("page/page.html")).substitute(
        allowed_scripts=" ".join(f"'sha256-{_hash(script)}'" for script in scripts),
        style=_own("page/style.css"),
        licences=html.escape(_own("vendor/LICENSES.txt")),
        data=data.replace("<", "\\u003c"),  # nothing in it can end its element
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _own(name: str) -> str:
    return (HERE / name).read_text("utf-8")


def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
