"""Checks a vault's pages against each other, and against the store."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ..errors import NotFoundError, RefusedError
from ..exporters.vault.contents import grouped
from ..exporters.vault.folder import files_in, links_in, note_name, note_text, whole_vault
from ..exporters.vault.manifest import Naming, manifest_path
from ..exporters.vault.names import folded
from ..exporters.vault.sync import opened, require_presence, settings_of, update, write_vault
from ..exporters.vault.writer import Report, WriteMode
from ..store.database import Store
from ..store.published import list_vaults, unlist_vault
from ..text.markdown import key_in
from .store import Check, Problem

Fix = Callable[[], object]


def vaults_to_lint(store: Store, named: Sequence[Path]) -> list[Path]:
    """Returns the named vaults, or else every vault that is configured or was written."""
    configured = [Path(path)] if (path := store.config.vault.path) else []
    known = [*configured, *list_vaults(store)]
    for root in named:
        if root not in known and not manifest_path(root).exists():
            raise NotFoundError(f"{root} is not a vault that memtui wrote.")
    return [*dict.fromkeys(named or known)]


def lint_vault(store: Store, root: Path) -> Iterator[Problem]:
    is_configured = store.config.vault.path == str(root)
    if not (is_configured or manifest_path(root).exists()):
        if root not in list_vaults(store):
            return
        remedy = "Stops looking for it. If you moved it, run `memtui lint` on its new folder."
        unlist = partial(unlist_vault, store, root)
        yield Problem(Check.DANGLING, str(root), "", "It is gone.", remedy, unlist, is_note=True)
        return
    try:
        require_presence(store, root)
        settings = settings_of(store, root) or store.config.vault
        rewrite = partial(write_vault, store, settings)
        if not manifest_path(root).exists():
            yield Problem(
                Check.STALE, str(root), "", "It is yet to be written.", "Writes it.", rewrite
            )
            return
        with opened(store, root) as manifest:
            report = update(store, root, manifest, settings, WriteMode(thorough=True, dry=True))
            ours = {e.path for e in manifest.entries.values() if e.naming is not Naming.NOTES}
    except RefusedError as error:
        yield Problem(Check.STALE, str(root), "", str(error), "")
        return
    yield from _stale(root, report, rewrite)
    yield from _links(root, ours, report, rewrite)


def _stale(root: Path, report: Report, rewrite: Fix) -> Iterator[Problem]:
    for check, paths, finding, remedy in (
        (Check.STALE, report.added, "The page is missing.", "Writes it."),
        (Check.STALE, report.updated, "It is behind memory.", "Updates it, around your edits."),
        (Check.ORPHAN, report.removed, "What it is about is gone.", "Removes our part of it."),
    ):
        yield from (Problem(check, str(root), path, finding, remedy, rewrite) for path in paths)
    for path in report.edited:
        finding = "You changed or removed some of our lines, which are no longer updated."
        remedy = "To have them back, delete the page."
        yield Problem(Check.STALE, str(root), path, finding, remedy, is_note=True)
    for problem in report.problems:
        yield Problem(Check.STALE, str(root), "", problem, "")


def _links(root: Path, ours: set[str], report: Report, rewrite: Fix) -> Iterator[Problem]:
    """Checks the links of our folder's pages. The rest of the vault may be at either end."""
    top = whole_vault(root)
    prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
    files = [*files_in(top)]
    by_name = grouped((note_name(path), path) for path in files)
    coming = grouped((note_name(path), prefix + path) for path in (*report.added, *report.updated))
    rewritten = {*report.updated, *report.removed}
    linked: set[str | None] = set()
    theirs = {}
    for source in files:
        page, text = source.removeprefix(prefix), note_text(top / source)
        is_here = source.startswith(prefix) and source.endswith(".md")
        if is_here and page not in ours and page not in rewritten:
            theirs[source] = key_in(text)
        for target in links_in(text):
            found = _resolve(target, source, by_name[note_name(target)])
            linked.add(found if found != source else None)
            if is_here and not found:
                mends = page in rewritten or _resolve(target, source, coming[note_name(target)])
                remedy = "Updates our pages." if mends else "Change the link, or write that note."
                finding, fix = f"[[{target}]] leads nowhere.", rewrite if mends else None
                yield Problem(Check.BROKEN_LINK, str(root), page, finding, remedy, fix)
    for source, key in theirs.items():
        note = partial(Problem, Check.ORPHAN, str(root), source.removeprefix(prefix), is_note=True)
        if key:
            finding = "It is a copy of a page of ours, or one that we have no record of."
            yield note(finding, "Delete it, or its `memtui` property.")
        elif source not in linked:
            yield note("No page links to it.", "Link to it, if you like.")


def _resolve(target: str, source: str, candidates: list[str]) -> str | None:
    """Follows a link as Obsidian does: from the top, the note's folder, or by a path's end."""
    paths = {folded(path).removesuffix(".md"): path for path in candidates}
    wanted = folded(target).removesuffix(".md").lstrip("/")
    nearby = posixpath.normpath(posixpath.join(folded(posixpath.dirname(source)), wanted))
    by_its_end = (path for plain, path in paths.items() if plain.endswith(f"/{wanted}"))
    return paths.get(wanted) or paths.get(nearby) or next(by_its_end, None)
