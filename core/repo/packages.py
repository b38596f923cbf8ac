"""What a tree's settings say that its own code is imported as."""

import json
import posixpath
import re
import tomllib
from contextlib import suppress
from typing import NamedTuple

from ..jsonc import strict
from ..text.display import printable

MANIFESTS = {
    "package.json": "javascript",
    "go.mod": "go",
    "Cargo.toml": "rust",
    "pyproject.toml": "python",
}
TSCONFIG = re.compile(r"[jt]sconfig(?:\.[\w.-]+)?\.json")
LONGEST_TSCONFIG = 50_000  # with unclosed comments or strings, reading takes quadratic time
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Package(NamedTuple):
    family: str
    name: str
    folder: str


class Alias(NamedTuple):
    """For scripts in the folder and below it. A `*` in the name stands for that in the target."""

    name: str
    folder: str
    target: str  # from the root


def packages_in(path: str, text: str) -> list[Package]:
    """The one that a manifest names, if it does."""
    folder, file = posixpath.split(path)
    name = ""
    with suppress(*MALFORMED):
        if file == "package.json":
            name = json.loads(text)["name"].strip()
        elif file == "go.mod":
            name = re.findall(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)[0]
        else:
            table = "package" if file == "Cargo.toml" else "project"
            name = tomllib.loads(text)[table]["name"].replace("-", "_")
    return [Package(MANIFESTS[file], printable(name), folder)] if name else []


def aliases_in(path: str, text: str) -> list[Alias]:
    """A tsconfig's `paths` and `baseUrl`, in the order in which TypeScript tries them."""
    folder = posixpath.dirname(path)
    with suppress(*MALFORMED):
        options = json.loads(strict(text[:LONGEST_TSCONFIG]))["compilerOptions"]
        paths = sorted(options.get("paths", {}).items(), key=lambda item: _looseness(item[0]))
        base = posixpath.join(folder, options.get("baseUrl", ""))
        return [
            Alias(printable(name), folder, printable(posixpath.join(base, target)))
            for name, targets in paths + [("*", ["*"])] * ("baseUrl" in options)
            for target in targets
        ]
    return []


def _looseness(name: str) -> tuple[bool, int]:
    return "*" in name, -name.find("*")
