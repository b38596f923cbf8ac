"""Whether the repository or a transcript confirms all that an agent's fact says.

No list can name every way to grant a permission, so this goes the other way round. It knows a few
kinds of statement that can be checked, and a fact with one word more is not confirmed.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..capture.select import TEST_RUNNER, explores
from ..clock import DAY
from ..distill.lessons import workaround_lessons
from ..model import Claim, Event, EventKind
from ..repo.git_command import Git
from ..stack.claims import stances
from ..stack.compare import judge
from ..stack.declared import declared, normal
from ..stack.survey import survey
from ..store.database import Store
from ..store.events import project_events
from ..store.projects import checkout_root, get_project

RECENT_DAYS = 7
MOST_EVENTS = 2000

_PLAIN = """we our the this a is are use uses using used project repo repository codebase code
    with for in as to and or later written built run runs requires targets not"""
_TASKS = {
    "test": "test tests tested suite",
    "lint": "lint linter linted linting",
    "build": "build builds built",
    "format": "format formatter formatted formatting",
    "typecheck": "typecheck type-check type types check checked checker",
}
_AROUND_A_COMMAND = "we the our is are run runs with using use via by to command project code"
_LAUNCHER = r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|python3? -m|(?:bundle|pnpm) exec|npx) "
_SCRIPT = r"(?:(?P<node>npm|pnpm|yarn|bun)(?: run)?|(?P<system>make|just|task)) (?P<script>[\w:-]+)"
_COMMAND = re.compile(rf"`?\b(?P<command>{_SCRIPT}|(?:{_LAUNCHER})?{TEST_RUNNER.pattern})`?")
_PLACE = re.compile(
    r"(?:(?:the|our) )?(?P<what>[a-z]+)(?: files| code)? (?:is|are|lives?|go(?:es)?)"
    r"(?: kept| stored| located)? (?:in|under) (?:the )?`?(?P<path>\w[\w./-]*?)/?`?"
    r"(?: folder| directory)?",
    re.IGNORECASE,
)
_ALSO_CALLED = {"test": ("spec", "__tests__"), "source": ("src", "lib"), "documentation": ("doc",)}
_PACKAGE = re.compile(
    r"(?:we|(?:the|this|our) (?:project|repo|repository)) (?:uses?|depends? on) (?:the )?"
    r"`?(?P<name>[\w@./-]+)`?(?: package| library)?",
    re.IGNORECASE,
)
# Only the way to start a program may differ. A flag or a variable could turn a safeguard off.
_LESSON = re.compile(
    rf"`(?P<program>[\w.-]+)` fail(?:s|ed)(?: here)?[,;.:]? (?:but |so )?(?:[Uu]se |[Rr]un )?"
    rf"`(?P<fixed>{_LAUNCHER}(?P=program))`(?: works| worked| instead)?"
)


class Source(NamedTuple):
    path: str
    saying: str  # reads on from the path


def evidence_for(store: Store, claim: Claim, project_id: int, at: float) -> str:
    """Says what confirms a claim made at that time. Empty if nothing confirms all of it."""
    if claim.rationale or not claim.text.isascii():
        return ""
    text = claim.text.removesuffix(".")
    events = project_events(store, project_id, at - RECENT_DAYS * DAY, at + DAY, MOST_EVENTS)
    if root := checkout_root(store, get_project(store, project_id)):
        for check in (_stack, _script, _place, _package):
            sources = [*check(claim, text, root)]
            if sources and not any(_is_an_agents(s.path, root, events) for s in sources):
                return "; ".join(dict.fromkeys(" ".join(source) for source in sources))
    return "" if claim.alternatives else _test_run(text, events) or _lesson(text, events)


def _stack(claim: Claim, text: str, root: Path) -> Iterator[Source]:
    """Confirms a choice for the whole project. A manifest doesn't show what a tool is for."""
    held = stances(text)
    if all(stance.denies for stance in held) or any(stance.is_partial for stance in held):
        return
    denied = {stance.member for stance in held if stance.denies}
    turned_down = {stance.member for option in claim.alternatives for stance in stances(option)}
    names_only_rivals = len(turned_down) == len(claim.alternatives) and turned_down <= denied
    if names_only_rivals and all(map(_only_names_tools, re.split(r"[,;] | and ", text))):
        yield from (Source(f.path, f.saying) for f in judge(claim, survey(root)).support)


def _script(claim: Claim, text: str, root: Path) -> Iterator[Source]:
    """Confirms a claim such as "Run the tests with `make test`"."""
    found, task = _command_for_a_task(text)
    if not found or found["script"] != task or claim.alternatives:
        return
    managers = {finding.member.lower() for finding in survey(root).findings if finding.is_firm}
    if found["node"] and found["node"] not in managers:
        return
    for script in declared(root).scripts:
        is_named = (script.name, script.system) == (task, found["system"] or "node")
        if is_named and "/" not in script.path:
            yield Source(script.path, f"declares {task}")


def _place(claim: Claim, text: str, root: Path) -> Iterator[Source]:
    """Confirms a claim such as "Migrations are in db/migrations/"."""
    if not (found := _PLACE.fullmatch(text)) or claim.alternatives or ".." in found["path"]:
        return
    what, folder = found["what"].lower().removesuffix("s"), root / found["path"]
    is_so_named = folder.name.lower().removesuffix("s") in (what, *_ALSO_CALLED.get(what, ()))
    if is_so_named and any(folder.glob("*")):
        yield Source(found["path"], "is in the repository")


def _package(claim: Claim, text: str, root: Path) -> Iterator[Source]:
    """Confirms a claim such as "We use httpx". The catalogue's own names are for `_stack`."""
    if (found := _PACKAGE.fullmatch(text)) and not (claim.alternatives or stances(text)):
        for package in declared(root).packages:
            if normal(package.name) == normal(found["name"]) and not package.indirect:
                yield Source(package.path, f"lists {package.name}")


def _test_run(text: str, events: list[Event]) -> str:
    """Confirms a test command that was run alone, so nothing else printed the result."""
    found, task = _command_for_a_task(text)
    if found and task == "test":
        for command, result in pairwise(events):
            ran = command.kind is EventKind.COMMAND and result.kind is EventKind.TEST
            if ran and command.text == found["command"]:
                return f"`{command.text}` ran the tests"
    return ""


def _lesson(text: str, events: list[Event]) -> str:
    if found := _LESSON.fullmatch(text):
        for seen in workaround_lessons(events):
            if re.findall("`(.*?)`", seen.claim.text) == [found["program"], found["fixed"]]:
                return seen.claim.text
    return ""


def _command_for_a_task(text: str) -> tuple[re.Match[str] | None, str]:
    """Returns the command that a text names, and the task that its other words speak of."""
    if found := _COMMAND.search(text):
        rest = {*f"{text[: found.start()]} {text[found.end() :]}".lower().replace(":", " ").split()}
        said = {word.rstrip(",") for word in rest} - {*_AROUND_A_COMMAND.split(), ""}
        for task, words in _TASKS.items():
            if said and said <= {*words.split()}:
                return found, task
    return None, ""


def _only_names_tools(part: str) -> bool:
    """Whether its other words say only what those tools are for: not "pytest for linting"."""
    said, allowed = part.lower(), {*_PLAIN.split()}
    for stance in stances(part):
        said = said.replace(stance.member.lower(), " ")
        allowed.update(stance.topic.words.split())
    words = re.findall(r"[a-z][\w'./-]*", re.sub(r"\bv?\d[\d.x+]*-?", " ", said))
    return all(word in allowed or stances(word) for word in words)


def _is_an_agents(path: str, root: Path, events: list[Event]) -> bool:
    """Whether an agent wrote to the file, and what it wrote isn't committed."""
    touched = any(
        path in event.text.replace("\\", "/")
        for event in events
        if event.kind is EventKind.EDIT or (event.kind is EventKind.COMMAND and _writes(event.text))
    )
    if not touched:
        return False
    committed = Git(root).run("cat-file", "-p", f"HEAD:./{path}")
    return committed is None or (
        (root / path).is_file() and committed.split() != (root / path).read_bytes().split()
    )


def _writes(command: str) -> bool:
    return ">" in command.replace("2>", "") or not (explores(command) or TEST_RUNNER.match(command))
