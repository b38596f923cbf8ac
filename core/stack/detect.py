"""Finds the signs of a stack in one manifest. Only catalogued names and digits leave the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ..repo.manifests import LOCKS, Manifest, table
from .catalogue import SIGNS, TOPICS, Topic
from .declared import MOST_NAMES, normal, packages_in

VERSION = r"([0-9]{1,3}(?:\.[0-9]{1,3})?)(?![0-9])"
IMAGE = re.compile(rf"(?:.*/)?([a-z]+)(?::(?:\$\{{.*|{VERSION}.*|.*))?")
QUOTED_NAME = re.compile(r"""["']([A-Za-z][\w.-]{0,99})""")
PINS = {".nvmrc": "Node.js", ".node-version": "Node.js", ".python-version": "Python"}
PINS |= {".ruby-version": "Ruby"}
FILE_SIGNS = [(key[5:], signs) for key, signs in SIGNS.items() if key.startswith("file:")]
SOURCE_FILES = re.compile(r"\b(?:py|[jt]sx?|go|rs|rb|php)\b")
WIDTH = "line length"


@dataclass(frozen=True)
class Finding:
    """One sign, in one file, that a member of a topic is in use."""

    topic: Topic
    member: str
    path: str
    line: int
    saying: str  # reads on from the path: "runs postgres:16"
    is_firm: bool = True  # False: it only shows that the member may be in use
    number: str = ""  # a version, or a width
    is_floor: bool = False  # "or later"
    language: str = ""  # whose style it is; empty for every language's


def findings_in(file: Manifest) -> Iterator[Finding]:
    yield from _versions(file)
    yield from _styles(file)
    if found := re.match(r"[a-z]+(?=@)", _word(file.data.get("packageManager"))):
        line = file.line_of("packageManager")
        yield from _signed(f"manager:{found[0]}", file, line, f"names {found[0]}")
    if "compose" in file.name and file.name.endswith("ml"):
        yield from _images(file)
    for tool, line in _tools(file):
        yield from _signed(f"tool:{tool}", file, line, f"sets up {tool}")
    for package in packages_in(file):
        name = normal(package.name) if package.system == "python" else package.name
        name = re.sub(r"/v\d+$", "", name)
        for finding in _signed(f"{package.system}:{name}", file, package.line, f"lists {name}"):
            is_aside = package.indirect or (package.is_extra and finding.topic.at_run_time)
            yield replace(finding, is_firm=False) if is_aside else finding
        if f"{package.system}:{name}" not in SIGNS:
            yield from _databases_named(name, file, package.line)
    if file.name == "setup.py":  # code, so any of its strings may be a package that it asks for
        for found in [*QUOTED_NAME.finditer(file.text)][:MOST_NAMES]:
            name, line = normal(found[1]), file.line_at(found.start())
            for finding in _signed(f"python:{name}", file, line, f"names {name}"):
                yield replace(finding, is_firm=False)
    for pattern, signs in FILE_SIGNS:
        if fnmatchcase(file.path if "/" in pattern else file.name, pattern):
            for sign in signs:
                form = "is {}'s lock file" if LOCKS.fullmatch(file.name) else "sets up {}"
                saying = form.format(sign.member)
                yield Finding(sign.topic, sign.member, file.path, 1, saying, sign.is_firm)


def _databases_named(package: str, file: Manifest, line: int) -> Iterator[Finding]:
    """Guesses the database of a driver that the catalogue lacks, such as mongoengine."""
    topic = TOPICS["the database"]
    for member in topic.members:
        if member.lower()[:5] in package.lower():
            yield Finding(topic, member, file.path, line, f"may use {member}", is_firm=False)


def _word(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def _signed(key: str, file: Manifest, line: int, saying: str) -> Iterator[Finding]:
    for sign in SIGNS.get(key, ()):
        yield Finding(sign.topic, sign.member, file.path, line, saying, sign.is_firm)


def _tools(file: Manifest) -> Iterator[tuple[str, int]]:
    if file.name == "pyproject.toml":
        yield from ((tool, file.line_of("tool", tool)) for tool in [*file.table("tool")][:100])
    if file.name == ".pre-commit-config.yaml":
        for found in [*re.finditer(r"^[ -]+id: *([\w-]+)", file.text, re.M)][:100]:
            yield found[1], file.line_at(found.start())
    elif "format" in _ruff(file):
        yield "ruff-format", file.line_of("format")


def _ruff(file: Manifest) -> dict[str, object]:
    return file.data if file.name.endswith("ruff.toml") else file.table("tool", "ruff")


def _images(file: Manifest) -> Iterator[Finding]:
    for service in [*file.table("services").values()][:200]:
        image = _word(table(service).get("image"))[:200]
        if found := IMAGE.fullmatch(image):
            name, tag = found[1], found[2] or ""
            saying = f"runs {name}:{tag}".rstrip(":")
            for finding in _signed(f"image:{name}", file, file.line_of(image), saying):
                # pgvector's tag is its own version, and MariaDB's is not MySQL's.
                is_its_own = finding.is_firm and name != "pgvector"
                yield replace(finding, number=tag if is_its_own else "")


def _versions(file: Manifest) -> Iterator[Finding]:
    def version(name: str, pattern: str, text: object, key: str, floor: bool) -> Iterator[Finding]:
        if found := re.search(pattern.format(VERSION), _word(text), re.M):
            line = file.line_of(key) if key else file.line_at(found.start())
            saying = f"asks for {name} {found[1]}{' or later' if floor else ''}"
            yield Finding(TOPICS[name], name, file.path, line, saying, True, found[1], floor)

    at_least = r"\A(?:>=|\^|~=) ?{}[^|]*\Z"
    if name := PINS.get(file.name):
        yield from version(name, r"\A(?:v|ruby-)?{}\S*\s*\Z", file.text, "", False)
    elif file.name == "pyproject.toml":
        wanted = file.table("project").get("requires-python")
        yield from version("Python", at_least, wanted, "requires-python", True)
        wanted = file.table("tool", "poetry", "dependencies").get("python")
        yield from version("Python", at_least, wanted, "python", True)
    elif file.name == "package.json":
        yield from version("Node.js", at_least, file.table("engines").get("node"), "engines", True)
    elif file.name == "go.mod":
        yield from version("Go", "^go {}", file.text, "", True)
    elif file.name == "Cargo.toml":
        package = file.table("workspace", "package") or file.table("package")
        yield from version("Rust", r"\A{}", package.get("rust-version"), "rust-version", True)
    elif file.name == "Gemfile":
        yield from version("Ruby", "^ruby ['\"]{}", file.text, "", False)


def _styles(file: Manifest) -> Iterator[Finding]:
    """The styles that are set. A formatter's defaults say nothing of what the team chose."""
    if file.name == ".editorconfig":
        yield from _editorconfig(file)
    elif file.name.endswith("rustfmt.toml"):
        yield from _width(file, "Rust", file.data, "max_width")
    elif file.name.endswith(".toml"):
        for settings in (_ruff(file), file.table("tool", "black")):
            yield from _width(file, "Python", settings, "line-length")
        if (quotes := table(_ruff(file), "format").get("quote-style")) in ("single", "double"):
            yield _style(file, "quotes", f"{quotes} quotes", "quote-style", "Python")
    elif file.name.startswith(".prettierrc") or file.name == "package.json":
        settings = file.table("prettier") if file.name == "package.json" else file.data
        said = {key: _word(value).lower() for key, value in settings.items()}
        yield from _width(file, "JavaScript", settings, "printWidth")
        if quotes := {"true": "single", "false": "double"}.get(said.get("singleQuote", "")):
            yield _style(file, "quotes", f"{quotes} quotes", "singleQuote", "JavaScript")
        if said.get("useTabs") == "true":
            yield _style(file, "indentation", "tabs", "useTabs", "JavaScript")
        elif re.fullmatch("[1-8]", width := said.get("tabWidth", "")):
            yield _style(file, "indentation", "spaces", "tabWidth", "JavaScript", width)


def _style(
    file: Manifest, topic: str, member: str, key: str, language: str, number: str = ""
) -> Finding:
    value = f"a line length of {number}" if member == WIDTH else f"{number} {member}".strip()
    line, saying = file.line_of(key), f"sets {value}"
    return Finding(TOPICS[topic], member, file.path, line, saying, number=number, language=language)


def _width(file: Manifest, language: str, settings: dict[str, object], key: str) -> list[Finding]:
    if re.fullmatch("[0-9]{2,3}", width := _word(settings.get(key))):
        return [_style(file, "the line length", WIDTH, key, language, width)]
    return []


def _editorconfig(file: Manifest) -> list[Finding]:
    """`[*]` is the project's choice, unless a section for source files has another."""
    found: list[Finding] = []
    for section in [*re.finditer(r"^\[(.*)\][ \t]*\n((?:(?!\[).*\n?)*)", file.text, re.M)][:100]:
        said = dict(re.findall(r"^[ \t]*(\w+)[ \t]*=[ \t]*(\w+)", section[2].lower(), re.M))
        size = "".join(re.findall(r"\A[1-8]\Z", said.get("indent_size", "")))
        has_tabs, is_general = said.get("indent_style") == "tab", section[1] == "*"
        if (has_tabs or size) and (is_general or SOURCE_FILES.search(section[1])):
            member, width = ("tabs", "") if has_tabs else ("spaces", size)
            style = _style(file, "indentation", member, "indent_style", "", width)
            found.append(replace(style, line=file.line_at(section.start()), is_firm=is_general))
    all_agree = len({style.saying for style in found}) == 1
    return found if all_agree else [replace(style, is_firm=False) for style in found]
