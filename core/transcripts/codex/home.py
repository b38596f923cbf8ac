"""What Codex keeps around a rollout: the thread's name, and the rollouts that it builds on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ...agents import AGENTS
from ...clock import parse_time
from ...text.markdown import without_front_matter
from ..base import HALF_A_TICK, Position
from ..fields import digest, text_at
from ..jsonl import first_records, read_lines
from ..templates import Template, command_files

INDEX = "session_index.jsonl"
HISTORY = ("sessions", "archived_sessions")
_ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# After a rewind the thread goes on in a new file, which has an id of its own as well.
ROLLOUT = re.compile(rf"rollout-.*?(?P<thread>{_ID})(?:_(?P<file>{_ID}))?\.jsonl(?:\.zst)?")


def thread_names(path: Path, thread: str) -> list[tuple[str, str]]:
    """Each name that the index has for it, with the time it was given. The latest is last."""
    # The last place is for rollouts in a folder that is linked into it.
    for folder in (*path.parents[:5], Path(AGENTS["codex"].folder())):
        with suppress(OSError):
            stat = (folder / INDEX).stat()
            if named := _names(folder / INDEX, stat.st_size, stat.st_mtime_ns).get(thread):
                return named
    return []


def has_rollout(path: Path, thread: str) -> bool:
    """Whether the thread's first file is near this one."""
    return _find(path, thread) is not None


def time_of_ordinal(path: Path, base: str, ordinal: int) -> float | None:
    """When the rollout called `base` came to this record. None if that file isn't there."""
    if (other := _find(path, base)) is None:
        return None
    at = 0.0
    with suppress(OSError):  # it is named when its own turn comes
        for number, line in enumerate(read_lines(other, Position())):
            at = parse_time(line.get("timestamp")) or at
            given = line.get("ordinal")
            if (given if isinstance(given, int) else number) >= ordinal:
                return at
        return at + HALF_A_TICK
    return None


def custom_prompts() -> Iterator[Template]:
    """The person's prompt files, from which older versions expand `/prompts:name`."""
    for name, text in command_files(Path(AGENTS["codex"].folder()) / "prompts", ".md"):
        yield Template(f"prompts:{name}", without_front_matter(text))


def surroundings(path: Path) -> str:
    """A mark of the thread's name and its earlier files. Empty for what is no rollout."""
    if not (named := ROLLOUT.fullmatch(path.name)):
        return ""
    names = thread_names(path, named["thread"])
    mark = f":{digest(''.join(names[-1]))[:8]}" if names else ""
    if named["file"]:
        others = _near(path, f"*{named['thread']}*.jsonl*")
        mark += f":{len({other for other in others if other.name < path.name})}"
    return mark


def _find(path: Path, name: str) -> Path | None:
    named = _near(path, f"*{name}*.jsonl*") if re.fullmatch(_ID, name) else ()
    renamed = (other for other in path.parent.glob("*.jsonl*") if not ROLLOUT.fullmatch(other.name))
    return next((p for p in chain(named, renamed) if p != path and _own_id(p) == name), None)


def _own_id(path: Path) -> str:
    """What another rollout's header calls this file."""
    if named := ROLLOUT.fullmatch(path.name):
        return named["file"] or named["thread"]
    with suppress(OSError):
        for header in first_records(path, lines=1):
            thread = text_at(header, "payload", "id")
            base = text_at(header, "payload", "history_base", "thread_id")
            return "" if base == thread else thread
    return ""


def _near(path: Path, pattern: str) -> Iterator[Path]:
    yield from path.parent.glob(pattern)
    if path.parent.name == "archived_sessions":
        live, archived = (path.parent.with_name(name) for name in HISTORY)
    elif len(path.parents) > 3 and all(folder.name.isdigit() for folder in path.parents[:3]):
        live, archived = path.parents[3], path.parents[3].parent / "archived_sessions"
    else:
        return
    yield from live.glob(f"*/*/*/{pattern}")
    yield from archived.glob(pattern)


@lru_cache(maxsize=4)
def _names(index: Path, *_version: int) -> dict[str, list[tuple[str, str]]]:
    names: dict[str, list[tuple[str, str]]] = {}
    for line in read_lines(index, Position()):
        named = text_at(line, "thread_name"), text_at(line, "updated_at")
        names.setdefault(text_at(line, "id"), []).append(named)
    return names
