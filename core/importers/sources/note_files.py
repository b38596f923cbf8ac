"""Finds the notes that agents write for themselves. It loads no parser, and opens no note."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...agents import AGENTS
from ...loading import claude, codex, gemini, vscode
from ...loading.files import INDEX, notes_in
from ...loading.folders import entries, is_inside, main_checkout, small_text
from ...transcripts.jsonl import first_records
from .values import words

CODEX_FILES = (codex.SUMMARY, INDEX)


@dataclass(frozen=True)
class NoteFile:
    path: Path
    agent: str
    project: str = ""  # the folder that it is about. None if it is global, or about several
    is_in_place: bool = True  # where the agent keeps it, and not a copy


def note_files(projects: Iterable[str]) -> list[NoteFile]:
    """Lists every agent's notes on these projects, and its global ones. It opens none of them."""
    roots = {os.path.normcase(os.path.realpath(project)): project for project in projects}
    found: dict[Path, NoteFile] = {}
    for agent, folder, project in (*_claudes_folders(roots.values()), *_others_folders()):
        if (
            not project
            or os.path.normcase(main_checkout(project)) in roots
            or project in roots.values()
        ):
            for path in (Path(note.path) for note in notes_in(folder, INDEX)):
                if agent != "codex" or path.name in CODEX_FILES:
                    found.setdefault(path, NoteFile(path, agent, project))
    if os.path.isfile(own := geminis_own_file()):
        found[own] = NoteFile(own, "gemini")
    return [*found.values()]


def note_at(path: Path) -> NoteFile | None:
    """Tells whose note a file is, if it is one: by where it lies, or by what lies beside it."""
    if path.suffix != ".md":
        return None
    if path == geminis_own_file():
        return NoteFile(path, "gemini")
    folder, claude_row = path.parent, AGENTS["claude"]
    for above in path.parents[:4]:
        is_codexs = above.name.startswith("memories") and _is_same(
            above.parent, AGENTS["codex"].folder()
        )
        if is_codexs or (
            folder == above and path.name in CODEX_FILES and (above / codex.SUMMARY).exists()
        ):
            return NoteFile(path, "codex", is_in_place=is_codexs)
    if _is_same(folder, claude.chosen_folder(claude.settings_in(claude_row))):
        return NoteFile(path, "claude")
    if "memory-tool" in folder.parts[-3:-1]:
        known = (found for found in _others_folders() if _is_same(folder, found[1]))
        return next((NoteFile(path, agent, project) for agent, _, project in known), None)
    if folder.name != "memory":
        return None
    if project := small_text(str(folder.parent / ".project_root")).strip():
        return NoteFile(
            path,
            "gemini",
            project,
            _is_same(folder.parent.parent.parent, AGENTS["gemini"].folder()),
        )
    is_in_place = _is_same(folder.parent.parent, os.path.join(claude_row.folder(), "projects"))
    if is_in_place or (folder / INDEX).is_file():
        return NoteFile(path, "claude", _claudes_project(folder.parent), is_in_place)
    return None


def _claudes_folders(projects: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Yields the agent, a folder of its notes, and their project."""
    agent = AGENTS["claude"]
    for_all = claude.chosen_folder(claude.settings_in(agent))
    if for_all:
        yield agent.name, for_all, ""
    for project in projects:
        chosen = claude.chosen_folder(claude.settings_in(agent, project))
        if not chosen:
            yield agent.name, claude.usual_folder(agent, project), project
        elif chosen != for_all and os.path.isfile(os.path.join(chosen, INDEX)):
            # A clone's settings may name any folder of the person's, or another project's notes.
            is_private = chosen == claude.chosen_folder(claude.settings_in(agent, project, False))
            real = os.path.realpath(chosen)
            is_anothers = is_inside(
                real, os.path.realpath(os.path.join(agent.folder(), "projects"))
            )
            if (is_private and not is_anothers) or is_inside(real, os.path.realpath(project)):
                yield agent.name, chosen, project


def _others_folders() -> Iterator[tuple[str, str, str]]:
    agent = AGENTS["codex"]
    yield agent.name, codex.notes_folder(agent, codex.settings_in(agent)), ""
    places = gemini.notes_folders(AGENTS["gemini"])
    yield from (("gemini", folder, project) for folder, project in places if project)
    for user in vscode.user_folders():
        yield "vscode", vscode.global_notes(user), ""
        places = vscode.workspace_notes(user)
        yield from (("vscode", folder, project) for folder, project in places if project)


def geminis_own_file() -> Path:
    return Path(AGENTS["gemini"].folder(), "GEMINI.md")


def _is_same(folder: Path, other: str) -> bool:
    return bool(other) and os.path.realpath(folder) == os.path.realpath(other)


def _claudes_project(own: Path) -> str:
    """A folder's name in `projects` has a dash for every mark, so a transcript must tell.

    Those are deleted after a month. Then the folders on the disk tell, or else the name must do.
    """
    folders = filter(None, map(folder_of_session, sorted(own.glob("*.jsonl"))))
    if folder := next(folders, ""):
        return folder
    if own.parent.name != "projects":
        return ""
    places = [os.path.abspath(os.sep)]
    for place in places:  # it grows with each folder whose name fits so far
        for inner in entries(place):
            if (name := claude.project_name(inner)) == own.name and os.path.isdir(inner):
                return inner
            if own.name.startswith(f"{name}-"):
                places.append(inner)
    return own.name


def folder_of_session(transcript: Path) -> str:
    return next(
        filter(None, (words(record.get("cwd")) for record in first_records(transcript))), ""
    )
