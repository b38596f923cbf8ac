"""A conflict in words: who raised it, what is suggested, and where each side was said."""

from pathlib import PurePath

from ...core.api.conflicts import Advice
from ...core.api.review import Saying
from ...core.model import Conflict, Fact, Party
from . import words

RAISED = {
    Party.RULES: "found by wording",
    Party.JUDGE: "found by the local judge",
    Party.REPOSITORY: "found by checking the repository",
    Party.MODEL: "found by your model",
    Party.IMPORT: "marked in an import",
    Party.PERSON: "marked by you",
}


def suggestion(conflict: Conflict, advice: Advice) -> tuple[str, str]:
    """Returns the start of a sentence that says what to keep, and the rest that says why."""
    if advice.keep is None:
        return "No suggestion", f": {advice.because}."
    side = "older" if advice.keep.id == conflict.older.id else "newer"
    return f"Suggested: the {side}", f", because {advice.because}."


def whereabouts(conflict: Conflict, fact: Fact) -> str:
    """Says which files hold a side, and whether it is the global one of the two."""
    is_global = conflict.local and fact is not conflict.local
    lines = (
        f"{'listed' if fact.listed else 'written'} in {words.places(fact)}" if fact.places else ""
    )
    return ", ".join(filter(None, ("for all projects" if is_global else "", lines)))


def origin(fact: Fact, saying: Saying) -> tuple[str, str]:
    """Returns a heading for a saying, and a note to follow it."""
    receipt, excerpt = saying.receipt, saying.excerpt
    if saying.turns:
        return words.moment(receipt.at), saying.title
    if not receipt.source:
        return words.moment(receipt.at), words.who(receipt.speaker, receipt.agent)
    # Two files often share a name, so one in the project comes with its folder.
    path, root = PurePath(receipt.source), fact.project_path or receipt.source
    is_inside = path.parent.is_relative_to(root)
    name = path.relative_to(root).as_posix() if is_inside else words.file_name(receipt)
    line = excerpt.line if excerpt else receipt.line
    under = f"under “{excerpt.heading}”" if excerpt and excerpt.heading else ""
    return f"{name}:{line}" if line else name, under
