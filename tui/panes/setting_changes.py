"""The changes that the Overview pane makes to settings. Each returns what to say about it."""

from ...core.api import Memory, View
from ...core.api.capture import Pause


def switch_mode(memory: Memory) -> str:
    if memory.settings.saved().mode == "lite":
        news = "Full mode: from now on, tool output, plans and summaries are kept too."
        return _set(memory, "mode", "full") or news
    news = "Lite mode: from now on, tool output, plans and summaries are left out."
    return _set(memory, "mode", "lite") or news


def set_budget(memory: Memory, given: str) -> str:
    overridden = _set(memory, "max_tokens", given)
    return overridden or f"The brief may now take {memory.settings.saved().max_tokens:,} tokens."


def _set(memory: Memory, key: str, given: str) -> str:
    """Says so if the change has no effect here."""
    settings = memory.settings
    settings.set(key, given)
    if not (above := settings.overrider(key)):
        return ""
    value, effective = getattr(settings.saved(), key), getattr(settings.in_effect(), key)
    return f"Saved {key} = {value}, but {above} overrides it with {effective}."


def pause_over(memory: Memory) -> Pause | None:
    """Returns the open pause that covers all that is in view, the widest first."""
    pauses, here = memory.capture.pauses(), Pause(memory.view.project_id or None)
    return next((what for what in (Pause(), here) if what in pauses), None)


def switch_pause(memory: Memory) -> str:
    def where(what: Pause) -> str:
        return (
            f"in {memory.projects.get(what.project_id).name}" if what.project_id else "everywhere"
        )

    if not (ended := pause_over(memory)):
        begun, _ = memory.within(View(memory.view.project_id or None)).capture.pause()
        return f"Capture is paused {where(begun)}. What is said until you resume is never stored."
    memory.within(View(ended.project_id)).capture.unpause()
    news = f"The pause {where(ended)} is over."
    if remaining := pause_over(memory):
        return f"{news} Capture is still paused {where(remaining)}."
    if not memory.settings.in_effect().sync:
        return f"{news} Capture stays off, by {memory.settings.overrider('sync') or '`sync`'}."
    return news
