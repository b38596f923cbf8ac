"""A session's summary as labelled rows, for the command line and the app."""

import re

from ...core.api import folder_parts
from ...core.api.sessions import Summary
from . import words

FILES_SHOWN = 6
ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")


def summary_title(summary: Summary) -> str:
    return "Summary, with your model" if summary.by_model else "Summary"


def summary_rows(summary: Summary, whole: bool = False) -> list[tuple[str, str]]:
    files = summary.files if whole else [*map(_shortened, summary.files[:FILES_SHOWN])]
    more = len(summary.files) - len(files)
    rows = [
        ("Goal", summary.goal),
        ("Files", ", ".join(files) + (f" and {more} more" if more else "")),
        ("Outcome", summary.outcome),
    ]
    for fact in summary.decisions:
        state = "" if fact.status == "current" else f" ({words.flags(fact)[0]})"
        rows.append(("Decided", fact.text + state))
    return [(label, text) for label, text in rows if text]


def _shortened(file: str) -> str:
    """Shortens a file outside the session's folder, which is stored with its whole path."""
    outside = ABSOLUTE.match(file) and len(folder_parts(file)) > 2
    return "/".join(["…", *folder_parts(file)[-2:]]) if outside else file
