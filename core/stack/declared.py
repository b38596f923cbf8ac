"""The packages and scripts that a checkout declares, each with its file and line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..repo.manifests import Manifest, read_checkout, strings

REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)(?=[ \t]*(?:$|[\[<>=!~;@(#\\]))", re.M)
GO_MODULE = re.compile(r"^(?:require|tool)?[ \t]+([\w.-]+\.\w+/\S+)(?: v\S+)?[ \t]*(//.*)?$", re.M)
GEM = re.compile(r"""^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']""", re.M)
GEM_EXTRA = re.compile(r"\bgroups?\b.{0,40}\b(?:test|development)\b|\.add_development_")
MAKE_RULE = re.compile(r"^([\w][\w./ -]*):(?!:?=)", re.M)
JUST_RECIPE = re.compile(r"^(?:alias +([\w-]+) *:=|@?([\w-]+)(?: [^:\n]*)?:(?!=))", re.M)
CFG_LIST = re.compile(r"^(?:install_requires|tests_require) *=(.*(?:\n[ \t]+.*)*)", re.M)
NODE_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
SECTIONS = {  # by manifest: its system, and the tables that list packages
    "package.json": ("node", NODE_SECTIONS),
    "composer.json": ("php", ("require", "require-dev")),
    "Pipfile": ("python", ("packages", "dev-packages")),
}
CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
TASK_TABLES = ("poetry scripts", "pdm scripts", "poe tasks", "taskipy tasks", "pixi tasks")
MOST_NAMES = 2000  # from one file


@dataclass(frozen=True)
class Declaration:
    name: str  # as it is written
    path: str  # from the root, with forward slashes
    line: int
    # A package's: python, node, go, rust, ruby or php. A script's: those, make, just or task.
    system: str
    indirect: bool = False  # only another package asks for it
    is_extra: bool = False  # for development, or optional


@dataclass(frozen=True)
class Declared:
    packages: list[Declaration]
    scripts: list[Declaration]
    manifests: list[str]  # those that were read
    unreadable: dict[str, str]  # why, by path
    is_whole: bool  # False: the checkout is missing, or too large to look through


def declared(root: str | Path) -> Declared:
    """Reads the packages and scripts from all manifests of a checkout."""
    checkout = read_checkout(Path(root))
    return Declared(
        [package for manifest in checkout.manifests for package in packages_in(manifest)],
        [script for manifest in checkout.manifests for script in scripts_in(manifest)],
        [manifest.path for manifest in checkout.manifests],
        checkout.unreadable,
        checkout.is_whole,
    )


def normal(package: str) -> str:
    """One spelling of a package's name: most registries take Foo_Bar and foo-bar for the same."""
    return re.sub(r"[-_.]+", "-", package).lower()


def packages_in(file: Manifest) -> Iterator[Declaration]:
    if file.name in SECTIONS:
        system, sections = SECTIONS[file.name]
        for section in sections:
            yield from _keys(file, system, section)
    elif file.name == "pyproject.toml":
        yield from _pyproject_packages(file)
    elif file.name == "Cargo.toml":
        for within in ((), ("workspace",), *(("target", name) for name in file.table("target"))):
            for section in CARGO_SECTIONS:
                yield from _keys(file, "rust", *within, section)
    elif file.name == "go.mod":
        for found in _matches(GO_MODULE, file):
            indirect = "indirect" in (found[2] or "")
            yield Declaration(found[1], file.path, file.line_at(found.start()), "go", indirect)
    elif file.name == "Gemfile" or file.name.endswith(".gemspec"):
        yield from _gems(file)
    elif file.name == "setup.cfg":
        for listed in _matches(CFG_LIST, file):
            for found in [*REQUIREMENT.finditer(listed[1])][:MOST_NAMES]:
                line = file.line_at(listed.start(1) + found.start())
                yield Declaration(found[1], file.path, line, "python")
    elif file.name.endswith((".txt", ".in")):
        for found in _matches(REQUIREMENT, file):
            yield Declaration(found[1], file.path, file.line_at(found.start()), "python")


def scripts_in(file: Manifest) -> Iterator[Declaration]:
    if file.name in SECTIONS:
        yield from _keys(file, SECTIONS[file.name][0], "scripts")
    elif file.name == "pyproject.toml":
        hatch = [f"hatch envs {name} scripts" for name in file.table("tool", "hatch", "envs")]
        for section in ("scripts", "gui-scripts"):
            yield from _keys(file, "python", "project", section)
        for keys in (*TASK_TABLES, *hatch):
            yield from _keys(file, "python", "tool", *keys.split())
    elif file.name.startswith("Taskfile."):
        yield from _keys(file, "task", "tasks")
    elif file.name.lower().endswith("makefile"):
        for found in _matches(MAKE_RULE, file):
            line = file.line_at(found.start())
            yield from (Declaration(name, file.path, line, "make") for name in found[1].split())
    elif file.name.lower().endswith("justfile"):
        for found in _matches(JUST_RECIPE, file):
            yield Declaration(found[1] or found[2], file.path, file.line_at(found.start()), "just")


def _gems(file: Manifest) -> Iterator[Declaration]:
    in_extra_group = False
    for number, line in enumerate(file.text.split("\n")[: MOST_NAMES * 5], 1):
        is_extra = bool(GEM_EXTRA.search(line)) and "production" not in line
        if found := GEM.match(line):
            is_extra = is_extra or in_extra_group
            yield Declaration(found[1], file.path, number, "ruby", is_extra=is_extra)
        elif re.match(r"group\b|end\b", line):
            in_extra_group = is_extra


def _pyproject_packages(file: Manifest) -> Iterator[Declaration]:
    lists = {"dependencies": file.table("project").get("dependencies")}
    lists["dev-dependencies"] = file.table("tool", "uv").get("dev-dependencies")
    groups = (
        lists,
        file.table("project", "optional-dependencies"),
        file.table("dependency-groups"),
        file.table("tool", "pdm", "dev-dependencies"),
    )
    wanted = [(key, text) for group in groups for key in group for text in strings(group[key])]
    for key, text in wanted[:MOST_NAMES]:
        if found := REQUIREMENT.match(text):
            line, is_extra = file.line_of(key, found[1]), key != "dependencies"
            yield Declaration(found[1], file.path, line, "python", is_extra=is_extra)
    poetry = [("group", name, "dependencies") for name in file.table("tool", "poetry", "group")]
    for keys in (("dependencies",), ("dev-dependencies",), *poetry):
        yield from (d for d in _keys(file, "python", "tool", "poetry", *keys) if d.name != "python")


def _keys(file: Manifest, system: str, *keys: str) -> Iterator[Declaration]:
    is_extra = "group" in keys or bool(re.search("dev|optional|build", keys[-1]))
    for name in [*file.table(*keys)][:MOST_NAMES]:
        yield Declaration(name, file.path, file.line_of(*keys, name), system, is_extra=is_extra)


def _matches(pattern: re.Pattern[str], file: Manifest) -> list[re.Match[str]]:
    return [*pattern.finditer(file.text)][:MOST_NAMES]
