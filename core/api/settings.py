"""Changes a setting under an open store, which follows it at once. Each returns what to say."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..config.edit import change_setting
from ..config.keys import VAULT_KEYS, parsed
from ..config.load import Settings, load_config
from ..config.vault import VaultSettings
from ..config.vault_switch import keep_current, stop_keeping
from ..exporters.vault.sync import opened, settings_of
from ..store.database import Store
from ..store.pauses import Pause, open_pauses, pause, unpause
from ..store.projects import get_project
from ..store.view import View


def reread(store: Store) -> None:
    """The variables stay as the store was opened: the demo heeds none."""
    store.config = replace(load_config(store.home), environment=store.config.environment)


def saved(store: Store) -> Settings:
    """What the file says, whatever overrides it."""
    return Settings(**store.config.file)


def in_effect(store: Store, view: View) -> Settings:
    if not view.project_id:
        return store.config.general
    folder = get_project(store, view.project_id).path
    return store.config.for_folder(folder, folder)


def overrider(store: Store, view: View, key: str) -> str:
    """What stands above the file's general value, if anything does."""
    if key in store.config.environment:
        return f"MEMTUI_{key.upper()}"
    differs = getattr(in_effect(store, view), key) != getattr(saved(store), key)
    return "this project's own setting" if differs else ""


def switch_mode(store: Store, view: View) -> str:
    if saved(store).mode == "lite":
        news = "Full mode: from now on, tool output, plans and summaries are kept too."
        return _change(store, view, "mode", "full") or news
    news = "Lite mode: from now on, tool output, plans and summaries are left out."
    return _change(store, view, "mode", "lite") or news


def set_budget(store: Store, view: View, given: str) -> str:
    overridden = _change(store, view, "max_tokens", given)
    return overridden or f"The brief may now take {saved(store).max_tokens:,} tokens."


def _change(store: Store, view: View, key: str, given: str) -> str:
    """Says so if the change has no effect here."""
    change_setting(store.home, key, given)
    reread(store)
    if not (above := overrider(store, view, key)):
        return ""
    value, effective = getattr(saved(store), key), getattr(in_effect(store, view), key)
    return f"Saved {key} = {value}, but {above} overrides it with {effective}."


def pause_over(store: Store, view: View) -> Pause | None:
    """The open pause that covers all that is in view, the widest first."""
    pauses = open_pauses(store)
    return next(
        (what for what in (Pause(), Pause(view.project_id or None)) if what in pauses), None
    )


def switch_pause(store: Store, view: View, history: Sequence[Path] = ()) -> str:
    def where(what: Pause) -> str:
        return f"in {get_project(store, what.project_id).name}" if what.project_id else "everywhere"

    if not (ended := pause_over(store, view)):
        pause(store, begun := Pause(view.project_id or None), history)
        return f"Capture is paused {where(begun)}. What is said until you resume is never stored."
    unpause(store, ended, history)
    news = f"The pause {where(ended)} is over."
    if remaining := pause_over(store, view):
        return f"{news} Capture is still paused {where(remaining)}."
    if not in_effect(store, view).sync:
        return f"{news} Capture stays off, by {overrider(store, view, 'sync') or '`sync`'}."
    return news


def set_vault(store: Store, given: str) -> VaultSettings | None:
    """Claims the folder and leaves its pages to be written. With no folder, it stops."""
    reread(store)
    if not (given := given.strip()):
        if store.config.vault.path:
            stop_keeping(store.home)
    else:
        root = Path(os.path.realpath(parsed(VAULT_KEYS["path"], given, "The vault")))
        with opened(store, root):  # a folder that can't be ours is refused before it is saved
            pass
        earlier = settings_of(store, root) if (root / "Index.md").exists() else None
        keep_current(store.home, earlier or replace(store.config.vault, path=str(root)))
    reread(store)
    return store.config.vault if given else None
