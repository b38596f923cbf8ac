"""Writes memory as a rules file, for agents and teammates without hooks. Only when asked."""

import re
from pathlib import Path

from ..core import clock
from ..core.capture.folders import normalise
from ..core.capture.identity import ensure_project
from ..core.capture.repository import checkout_of, find_repository
from ..core.errors import RefusedError
from ..core.files import write_atomically
from ..core.recall.brief import fact_sections
from ..core.recall.known import told_in
from ..core.recall.limits import Limits
from ..core.recall.lines import block, size
from ..core.store.database import Store
from ..core.store.published import Published, add_published, list_published, remove_published
from ..core.store.view import NO_PROJECT
from .hosts import claude

BEGIN = "<!-- memtui: begin. Written by `memtui publish`; edits up to the end mark are lost. -->"
END = "<!-- memtui: end -->"
OURS = re.compile(rb"<!-- memtui: begin.*?<!-- memtui: end -->(?:\r?\n)?", re.DOTALL)


def default_path(mode: str, checkout: Path | None) -> Path:
    if mode == "home" or checkout is None:
        return claude.config_folder() / "rules" / "memtui.md"
    return checkout / ".claude" / "rules" / ("memtui.md" if mode == "shared" else "memtui.local.md")


def checkout_for(folder: str) -> Path:
    """In a worktree, the file belongs in that worktree."""
    return Path(checkout_of(normalise(folder)))


def publish(store: Store, mode: str, folder: str, limits: Limits, to: Path | None = None) -> Path:
    """`shared` is meant to be committed. `local` is hidden from git, and `home` is for all."""
    checkout = None if mode == "home" else checkout_for(folder)
    if checkout and not checkout.is_dir():
        raise RefusedError(f"The project's folder, {checkout}, doesn't exist.")
    path = to or default_path(mode, checkout)
    if checkout and not to and not path.resolve().is_relative_to(checkout):
        raise RefusedError(f"{path} is a link out of the project. Name the file with --to.")
    project_id = ensure_project(store, folder).id if checkout else None
    published = Published(str(path), mode, project_id, limits.max_tokens, limits.min_trust)
    if mode == "local" and checkout and not to:
        _hide_from_git(checkout, path)
    _write(path, _text(store, published))
    add_published(store, published)
    return path


def unpublish(store: Store, path: Path) -> bool:
    """False if we had written nothing there."""
    found = path.is_file() and OURS.search(path.read_bytes()) is not None
    if found:
        _write(path, "")
    remove_published(store, str(path))
    return found


def refresh_published(store: Store) -> list[str]:
    """Private files and the vault follow memory. A shared file shows in git, so it doesn't.

    Returns the files' problems, none of which should fail the work that came before.
    """
    problems = []
    for published in list_published(store):
        path = Path(published.path)
        try:
            if not (path.is_file() and OURS.search(path.read_bytes())):
                remove_published(store, published.path)  # the person took it away
            elif published.mode != "shared":
                _write(path, _text(store, published))
        except (OSError, RefusedError) as error:
            problems.append(f"A published file is out of date: {error}")
    if store.config.vault.path:
        from ..core.exchange.vault.keeping import refresh_vault  # most people never pay for it

        problems += refresh_vault(store)
    return problems


def drop_forgotten_facts(store: Store, fact_ids: list[int]) -> None:
    """From shared files too, in which nothing else may change."""
    marks = [f"[m{fact_id}]" for fact_id in fact_ids]
    for path in (Path(published.path) for published in list_published(store)):
        if path.is_file() and (ours := OURS.search(path.read_bytes())):
            lines = ours[0].decode(errors="replace").splitlines()
            _write(path, "".join(f"{n}\n" for n in lines if not any(m in n for m in marks)))


def _text(store: Store, published: Published) -> str:
    condition = told_in(published.project_id or NO_PROJECT)
    if published.mode == "shared":
        condition += """ AND f.scope = 'project' AND f.id NOT IN (
            SELECT fact_a FROM open_conflicts UNION ALL SELECT fact_b FROM open_conflicts)"""
    half_life_days = store.config.general.half_life_days
    limits = Limits(published.max_tokens, published.min_trust, half_life_days)
    room = limits.max_tokens * 4 - size(BEGIN) - size(END) - size(block([]))
    lines, _ = fact_sections(store.db, condition, clock.now(), limits, room)
    body = block(lines).replace("<!--", "<\\!--")  # a fact must not hold our end mark
    return f"{BEGIN}\n{body}\n{END}\n"


def _write(path: Path, text: str) -> None:
    """Only our marked block changes. A file that holds nothing else goes with it."""
    old = path.read_bytes() if path.exists() else b""
    if b"\0" in old:
        raise RefusedError(f"{path} is not UTF-8 text, so it was left alone.")
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    ours = text.encode().replace(b"\n", newline)
    new, found = OURS.subn(lambda _: ours, old, count=1)
    if not found:
        new = old + (newline if old and not old.endswith(b"\n") else b"") + ours
    if not new.strip():
        path.unlink(missing_ok=True)
    elif new != old:
        write_atomically(path, new, new_mode=0o644)


def _hide_from_git(checkout: Path, path: Path) -> None:
    if (repository := find_repository(str(checkout))) is None:
        return
    exclude = repository.git_folder / "info" / "exclude"
    rule = f"/{path.relative_to(checkout).as_posix()}".encode()
    old = exclude.read_bytes() if exclude.exists() else b""
    if rule not in old.splitlines():
        write_atomically(exclude, b"\n".join([*old.splitlines(), rule, b""]), new_mode=0o644)
