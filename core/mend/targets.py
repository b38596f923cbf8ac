"""Says where to write: a correction for an agent that rewrites its notes, and a new rule."""

import os
import re
import time
from pathlib import Path

from ..agents import AGENTS, agent_row
from ..errors import RefusedError
from ..importers.sources.note_files import note_at
from ..loading.files import RULES, START, AgentFile
from ..loading.loader import loaded_files

SHARED = "AGENTS.md"  # most agents load it
AD_HOC_NOTES = Path("extensions", "ad_hoc", "notes")
LONGEST_SLUG = 60  # Codex takes 80 letters, digits and dashes


def is_regenerated(path: Path) -> bool:
    """Whether its agent writes it anew from other files, so that an edit wouldn't last."""
    note = note_at(path)
    return note is not None and agent_row(note.agent).regenerates_notes


def codex_correction(
    wrong: str, right: str, project: str, now: float, memory_file: Path
) -> tuple[Path, str]:
    """Returns a new note that asks Codex to drop a line when it next rewrites its memory.

    `right` is what holds instead, if anything. `project` is the line's folder, if it has one.
    """
    stamp = time.strftime("%Y-%m-%dT%H-%M-%S", time.gmtime(now))
    slug = "-".join(["memtui", *re.findall("[a-z0-9]+", wrong.lower())])[:LONGEST_SLUG].strip("-")
    path = memory_file.parent / AD_HOC_NOTES / f"{stamp}-{slug}.md"
    for number in range(2, 1000):
        if os.path.lexists(path):
            path = path.with_name(f"{stamp}-{slug}-{number}.md")
    lines = [
        "# Correction from the user",
        "",
        *([f"applies_to: cwd={project}", ""] if project else []),
        "Delete this from MEMORY.md and memory_summary.md, in any wording. It does not hold:",
        "",
        f"> {' '.join(wrong.split())}",
        *(["", "Add this in its place:", "", f"> {' '.join(right.split())}"] if right else []),
    ]
    return path, "\n".join(lines) + "\n"


def file_for_fact(checkout: str | None, agent: str = "") -> Path:
    """Returns the file that a new rule belongs in: the project's, or with None the person's own.

    With an agent, it is one that this agent loads. It is never a new file that hides another.
    """
    if checkout is None:
        return _own_file(agent)
    if not agent:
        rows = (row for row in AGENTS.values() if row.loader)
        names = [SHARED, *(name for row in rows for name in row.project_rules if _is_shared(name))]
        existing = (path for name in names if (path := Path(checkout, name)).is_file())
        return next(existing, Path(checkout, SHARED))
    row = agent_row(agent)
    usual = [name for name in (*row.project_rules, *row.fallback_rules) if _is_shared(name)]
    loaded = {file.real for file in loaded_files(agent, checkout) if file.when == START}
    for name in (SHARED, *row.project_rules, *row.fallback_rules):
        if ".local." not in name and os.path.realpath(Path(checkout, name)) in loaded:
            return Path(checkout, name)
    is_hidden = Path(checkout, SHARED).exists() or any(
        Path(checkout, name).is_file() for name in row.project_rules
    )
    return Path(checkout, SHARED if not usual or (SHARED in usual and not is_hidden) else usual[0])


def caution(path: Path, checkout: str) -> str:
    """Says which agent in use wouldn't get a line at a file's end, or what creating it hides."""
    sentences = []
    for row in (row for row in AGENTS.values() if row.loader and os.path.isdir(row.folder())):
        files = {file.real: file for file in loaded_files(row.name, checkout) if file.kind == RULES}
        if (file := files.get(os.path.realpath(path))) and (file.when != START or file.cut):
            part = f"the end of {path.name}" if file.when == START else path.name
            sentences.append(f"{row.label} doesn't load {part}: {file.why}.")
        elif not path.exists() and (hidden := _hidden_by(path, row.name, [*files.values()])):
            sentences.append(f"Once {path.name} exists, {row.label} no longer loads {hidden}.")
    return " ".join(sentences)


def _hidden_by(path: Path, agent: str, files: list[AgentFile]) -> str:
    row = agent_row(agent)
    fallbacks = (f for f in files if f.when == START and f.path.endswith(row.fallback_rules))
    is_its_own = path.name in row.project_rules
    return next((os.path.basename(file.path) for file in fallbacks if is_its_own), "")


def _is_shared(name: str) -> bool:
    return not name.endswith("/") and ".local." not in name and ".override." not in name


def _own_file(agent: str) -> Path:
    """That of the agent, or else of the first that has one or is in use."""
    rows = [row for row in AGENTS.values() if row.home_rules and agent in ("", row.name)]
    paths = [Path(row.folder(), name) for row in rows for name in row.home_rules if name[-1] != "/"]
    usual = [path for path in paths if _is_shared(path.name)]
    if not usual:
        raise RefusedError(f"{agent_row(agent).label} has no file of rules for all projects.")
    filled = (path for path in paths if path.is_file() and path.stat().st_size)
    return next(filled, next((path for path in usual if path.parent.is_dir()), usual[0]))
