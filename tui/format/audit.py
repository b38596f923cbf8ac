"""An audit of what an agent loads, in words."""

from collections.abc import Sequence
from pathlib import Path

from ...core.agents import agent_label
from ...core.api.brief import Audit, Finding, Mark, Place, Source, When
from ...core.text.display import one_line, plural
from .files import file_name, overruled_because

BRIEF = "memtui's brief"
SIGNS = {
    Mark.OVERRULED: "×",
    Mark.DISPUTED: "!",
    Mark.STALE: "~",
    Mark.PAST_LIMIT: "↓",
    Mark.REPEATED: "=",
    Mark.ONLY_HERE: "○",
}
NAMES = {
    **{mark: str(mark) for mark in Mark},
    Mark.PAST_LIMIT: "past the limit",
    Mark.ONLY_HERE: "only here",
}
WHEN = {
    When.ALWAYS: "always",
    When.PATHS: "for paths",
    When.ON_DEMAND: "on demand",
    When.NEVER: "not loaded",
}
UNREMARKED = (Mark.PAST_LIMIT, Mark.ONLY_HERE)  # they come by the hundred, so a sign will do
MOST_NAMED = 2  # of agents
MOST_PLACES = 3


def source_name(source: Source, folder: str) -> str:
    return file_name(source.file, folder) if source.file else BRIEF


def total(audit: Audit) -> str:
    later = f", up to {audit.later_tokens:,} more later" if audit.later_tokens else ""
    return f"{agent_label(audit.agent)} starts with {plural(audit.tokens, 'token')}{later}"


def remark(audit: Audit) -> str:
    """Says that the agent has no files, or else how much it lacks."""
    if len(audit.sources) == 1:
        return f"{agent_label(audit.agent)} loads no rules file or note of its own here"
    lines = sum(len(source.lines) for source in audit.lacking)
    return f"other agents have {plural(lines, 'line')} that it lacks" if lines else ""


def agents(names: Sequence[str]) -> str:
    labels = [*map(agent_label, names)]
    if len(labels) > MOST_NAMED + 1:
        labels[MOST_NAMED:] = [f"{len(labels) - MOST_NAMED} more"]
    *first, last = labels
    return f"{', '.join(first)} and {last}" if first else last


def loading(source: Source) -> str:
    """Says when a source loads, and why."""
    if source.agents:
        return f"only for {agents(source.agents)}"
    if source.when is When.PATHS and source.paths:
        return reason(source)
    return ", ".join(filter(None, (WHEN[source.when], reason(source))))


def reason(source: Source) -> str:
    """Says what a source waits for, or how it comes to be loaded."""
    if source.when is When.ALWAYS:
        return f"through {Path(source.imported_by).name}" if source.imported_by else ""
    return f"for {', '.join(source.paths)}" if source.paths else source.why


def limit(source: Source) -> str:
    """Says what lies past a source's limit, if anything does."""
    if not (cut := source.cut):
        return ""
    last = min(cut[-1], max((max(line.number, line.last) for line in source.lines), default=cut[0]))
    lines = f"lines {cut[0]}-{last}" if last > cut[0] else f"line {cut[0]}"
    return ", ".join(filter(None, (lines, plural(source.cut_tokens, "token"), source.why)))


def counted(mark: Mark, count: int) -> str:
    return f"{count:,} {NAMES[mark]}"


def explain(finding: Finding, audit: Audit) -> str:
    """Says what is the matter with a line."""
    other, where = finding.other, _places(finding.places, audit.folder)
    match finding.mark:
        case Mark.OVERRULED:
            noted = " (its agent has been left a note)" if finding.is_noted else ""
            return overruled_because(finding.why, other.text if other else "") + noted
        case Mark.DISPUTED:
            where = where or (f"fact {other.id}" if other else "")
            return f"Disputed by {where}: {one_line(other.text if other else '', 200)}"
        case Mark.STALE:
            return f"The repository no longer has {finding.why}"
        case Mark.REPEATED:
            return f"Also in {where}"
        case Mark.PAST_LIMIT:
            return f"{agent_label(audit.agent)} doesn't load this far"
    return f"Not told to {agents(audit.others)}"


def _places(places: Sequence[Place], folder: str) -> str:
    named = [f"{file_name(file, folder)}:{line}" if file else BRIEF for file, line in places]
    more = f" and {len(named) - MOST_PLACES} more" if len(named) > MOST_PLACES else ""
    return ", ".join(named[:MOST_PLACES]) + more
