"""Writes a vault, and keeps the configured one current."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from ...config.load import VaultSettings
from ...errors import MemtuiError, RefusedError
from ...store import vaults
from ...store.database import Store
from ...text.display import printable
from ...text.markdown import key_in
from .folder import note_text
from .manifest import Manifest, manifest_path, open_manifest
from .writer import Report, WriteMode, Writer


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
    if not root.exists() and (root in vaults.list_vaults(store) or not root.parent.is_dir()):
        raise RefusedError(
            f"{root} isn't there now. `memtui export --format obsidian` with that path makes it."
        )


def update(
    store: Store, root: Path, manifest: Manifest, settings: VaultSettings, mode: WriteMode
) -> Report:
    if mode.dry:
        return Writer(root, manifest, mode).run(store, settings)
    if vaults.owes_erasure(store, root) and not mode.forgetting and manifest.entries:
        finish_erasure(store, root, manifest)
    manifest.set_note("settings", asdict(replace(settings, path="")))
    return Writer(root, manifest, mode).run(store, settings)


def finish_erasure(store: Store, root: Path, manifest: Manifest) -> Report:
    """Rewrites every page after a forget, and deletes what could still hold the old words."""
    mode = WriteMode(thorough=True, forgetting=True)
    report = Writer(root, manifest, mode).run(store, recorded_settings(root, manifest))
    for folder in {root / Path(entry.path).parent for entry in manifest.entries.values()}:
        for draft in folder.glob(f".*.md.{'[a-z0-9_]' * 8}"):  # of a write that was cut short
            draft.unlink()
    manifest.compact()
    if not report.problems:
        vaults.erasure_done(store, root)
    return report


def recorded_settings(root: Path, manifest: Manifest) -> VaultSettings:
    settings = VaultSettings(**manifest.note("settings") or {})
    return replace(settings, path=str(root), projects=tuple(settings.projects))


def settings_of(store: Store, root: Path, take_over: bool = False) -> VaultSettings | None:
    """A vault's settings: the config's for the configured one, else the last export's, or None."""
    if store.config.vault.path == str(root):
        return store.config.vault
    if not manifest_path(root).exists():
        return None
    with opened(store, root, take_over) as manifest:
        return recorded_settings(root, manifest)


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


def _claim(store: Store, root: Path, manifest: Manifest, take_over: bool) -> None:
    """A new or different store would take every page away, and they may be the last copy."""
    token = manifest.note("token")
    if not (token and vaults.is_our_token(store, token)):
        # Git and sync services bring the pages without the record.
        is_copied = root not in vaults.list_vaults(store) and key_in(note_text(root / "Index.md"))
        if (manifest.entries or is_copied) and not take_over:
            raise RefusedError(
                f"Another memtui store wrote {root}. Name another folder, or export with"
                " --take-over, which removes the pages of what this store lacks."
            )
        token = uuid.uuid4().hex  # so that the other store stops writing here
    vaults.add_vault(store, root, token)
    manifest.set_note("token", token)
