"""Writes a vault, keeps the configured one current, and takes what is forgotten out of each."""

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...config.load import VaultSettings
from ...errors import MemtuiError, RefusedError
from ...store import published
from ...store.database import Store
from ...store.tombstones import BLANK
from ...text.display import plural, printable
from ...text.markdown import key_in
from .folder import files_in, note_text, read
from .manifest import Manifest, Naming, manifest_path, open_manifest
from .merge import line_hash, outline
from .page import JOINER
from .writer import Report, WriteMode, Writer

if TYPE_CHECKING:
    from ...maintenance.forget import ForgetPlan

Words = Sequence[re.Pattern[str]]
ESCAPES = re.compile(rf"\\(?=[^\w\s]|_)|{JOINER}")


def write_vault(store: Store, settings: VaultSettings, take_over: bool = False) -> Report:
    """Writes or updates the whole vault. `take_over` allows one that another store wrote."""
    root = Path(settings.path)
    with opened(store, root, take_over) as manifest:
        return update(store, root, manifest, settings, WriteMode(thorough=True))


def refresh_vault(store: Store) -> list[str]:
    """Updates the configured vault. Returns its problems, which shouldn't fail the work before."""
    settings, root = store.config.vault, Path(store.config.vault.path)
    try:
        require_presence(store, root)
        with opened(store, root) as manifest:
            return update(store, root, manifest, settings, WriteMode()).problems
    except MemtuiError as error:
        return [f"The vault is out of date. {error}"]


def require_presence(store: Store, root: Path) -> None:
    """Refuses a vault that is away, so that an unplugged drive gets no second one in its place."""
    if not root.exists() and (root in published.list_vaults(store) or not root.parent.is_dir()):
        raise RefusedError(
            f"{root} isn't there now. `memtui export --format obsidian` with that path makes it."
        )


def update(
    store: Store, root: Path, manifest: Manifest, settings: VaultSettings, mode: WriteMode
) -> Report:
    if not mode.dry:
        if published.is_erasure_pending(store, root) and manifest.entries:
            _finish_erasure(store, root, manifest)
        manifest.set_note("settings", asdict(replace(settings, path="")))
    return Writer(root, manifest, mode).run(store, settings)


def settings_of(store: Store, root: Path, take_over: bool = False) -> VaultSettings | None:
    """A vault's settings: the config's for the configured one, else the last export's, or None."""
    if store.config.vault.path == str(root):
        return store.config.vault
    if not manifest_path(root).exists():
        return None
    with opened(store, root, take_over) as manifest:
        return _recorded_settings(root, manifest)


@contextmanager
def opened(store: Store, root: Path, take_over: bool = False) -> Iterator[Manifest]:
    """Opens a vault's manifest, after checking that this store may write there."""
    if root.exists() and not root.is_dir():
        raise RefusedError(f"{root} is a file. A vault needs a folder.")
    if printable(str(root)) != str(root):
        raise RefusedError(f"{root} has a name that isn't plain text. Name another folder.")
    try:
        with open_manifest(root) as manifest:
            _claim(store, root, manifest, take_over)
            yield manifest
    except OSError as error:
        raise RefusedError(f"Can't use {error.filename or root}: {error.strerror}.") from error


def prepare_vaults(store: Store, plan: "ForgetPlan") -> Words:
    """Returns the words to look for in edited lines. Call it before the store forgets."""
    from ...maintenance.erasure import erasure_of  # a refresh doesn't pay for it

    published.mark_erasures_pending(store)
    texts = [r"\s+".join(map(re.escape, fact.text.rstrip(".").split())) for fact in plan.facts]
    facts = "|".join(sorted(filter(None, texts), key=len, reverse=True))
    whole = re.compile(rf"(?<!\w)(?:{facts})(?!\w)", re.IGNORECASE) if facts else None
    return [words for words in (whole, erasure_of(store, plan.target).pattern) if words]


def forget_in_vaults(store: Store, words: Words) -> list[str]:
    """Rewrites every vault without what was forgotten. Returns what may still hold it, and why."""
    problems = []
    for root in published.list_vaults(store):
        if not manifest_path(root).exists():
            problems.append(
                f"The vault {root} isn't there now, or has lost its .memtui folder."
                " `memtui lint --fix` reaches it when it is back."
            )
            continue
        try:
            with opened(store, root) as manifest:
                report = _finish_erasure(store, root, manifest)
                problems += report.problems
                for notes in report.kept_notes:
                    problems.append(f"What you wrote on its page is in {root / notes}.")
                _blank_edited_lines(root, manifest, words)
                problems += _own_notes_with(root, manifest, words)
        except MemtuiError as error:
            problems.append(f"The vault {root} may still hold it. {error}")
    return problems


def _finish_erasure(store: Store, root: Path, manifest: Manifest) -> Report:
    """Rewrites every page after a forget, and deletes what could still hold the old words."""
    mode = WriteMode(thorough=True, forgetting=True)
    report = Writer(root, manifest, mode).run(store, _recorded_settings(root, manifest))
    for folder in {root / Path(entry.path).parent for entry in manifest.entries.values()}:
        for draft in folder.glob(f".*.md.{'[a-z0-9_]' * 8}"):  # of a write that was cut short
            draft.unlink()
    manifest.compact()
    if not report.problems:
        published.erasure_done(store, root)
    return report


def _recorded_settings(root: Path, manifest: Manifest) -> VaultSettings:
    settings = VaultSettings(**manifest.note("settings") or {})
    return replace(settings, path=str(root), projects=tuple(settings.projects))


def _claim(store: Store, root: Path, manifest: Manifest, take_over: bool) -> None:
    """A new or different store would take every page away, and they may be the last copy."""
    token = manifest.note("token")
    if not (token and published.is_our_token(store, token)):
        # Git and sync services bring the pages without the record.
        is_known = root in published.list_vaults(store)
        is_copied = not is_known and key_in(note_text(root / "Index.md"))
        if (manifest.entries or is_copied) and not take_over:
            raise RefusedError(
                f"Another memtui store wrote {root}. Name another folder, or export with"
                " --take-over, which removes the pages of what this store lacks."
            )
        token = uuid.uuid4().hex  # so that the other store stops writing here
    published.add_vault(store, root, token)
    manifest.set_note("token", token)


def _blank_edited_lines(root: Path, manifest: Manifest, words: Words) -> None:
    """A line that the person reworded is no longer updated, but may hold what we wrote."""
    for entry in manifest.entries.values() if words else ():
        path, base = root / entry.path, manifest.outline(entry.key)
        if not (base and path.suffix == ".md" and path.is_file()):
            continue
        saved = read(path)
        if outline(saved.text) == base:
            continue
        ours = {*base.lines}
        lines = saved.text.split("\n")
        blanked = [line if line_hash(line) in ours else _blanked(line, words) for line in lines]
        if blanked != lines:
            saved.write(path, "\n".join(blanked))


def _blanked(line: str, words: Words) -> str:
    for pattern in words:
        hidden = {escape.start() for escape in ESCAPES.finditer(line)}
        places = [place for place in range(len(line)) if place not in hidden]
        plain = ESCAPES.sub("", line).replace(BLANK, "\0" * len(BLANK))
        for found in [*pattern.finditer(plain)][::-1]:
            line = line[: places[found.start()]] + BLANK + line[places[found.end() - 1] + 1 :]
    return line


def _own_notes_with(root: Path, manifest: Manifest, words: Words) -> Iterator[str]:
    def holds(path: str) -> bool:
        if (naming := namings.get(path)) is None:
            path += f"\n{note_text(root / path)}"
        elif naming in (Naming.OURS, Naming.LINKED):
            return False
        return any(pattern.search(ESCAPES.sub("", path)) for pattern in words)

    namings = {entry.path: entry.naming for entry in manifest.entries.values()}
    holding = [*filter(holds, files_in(root))] if words else []
    if holding:
        more = f" and {plural(len(holding) - 1, 'other')}" if len(holding) > 1 else ""
        yield f"Notes and names of your own stay. It is in {root / holding[0]}{more}."
