"""Suggestions and the digest, in words."""

from collections import Counter
from collections.abc import Mapping

from ...core.api import Memory, folder_parts
from ...core.api.conflicts import advise
from ...core.api.review import ORDER, SKIPPED, Digest, Entry, Move, Suggestion
from ...core.model import Scope
from ...core.text.display import plural
from . import words

HEADINGS = {
    Move.CONFLICT: "Conflicts",
    Move.DRIFT: "Overruled, but still in a file",
    Move.PROPOSAL: "Proposed",
    Move.RULE: "Keeps recurring",
    Move.MERGE: "Near-duplicates",
    Move.PROMOTE: "In several projects",
    Move.CONFIRM: "Still true?",
}
DONE = {
    Move.CONFLICT: "Kept",
    Move.PROPOSAL: "Accepted",
    Move.RULE: "Now in force",
    Move.MERGE: "Merged",
    Move.PROMOTE: "Promoted to all projects",
    Move.CONFIRM: "Confirmed",
}
ANSWERS = {
    Move.DRIFT: {"F": "mend the file", "d": "leave it"},
    Move.PROPOSAL: {"a": "accept", "x": "reject", "e": "reword"},
    Move.CONFIRM: {"a": "still true", "x": "no longer", "e": "reword", "d": "don't ask"},
    Move.RULE: {"a": "put in force", "e": "reword", "d": "don't ask"},
    Move.MERGE: {"a": "merge", "x": "reject both", "e": "pick wording", "d": "they differ"},
    Move.PROMOTE: {"a": "promote", "x": "reject all", "e": "pick wording", "d": "keep apart"},
    Move.CONFLICT: {
        "a": "suggested",
        "o": "older",
        "n": "newer",
        "b": "both",
        "d": "not a conflict",
        "x": "neither",
        "e": "edit",
        "B": "qualify",
        "M": "merge",
    },
}
# What a round's end calls each kind, and accepting it.
TALLIED = {
    Move.CONFLICT: ("conflict", "settled"),
    Move.DRIFT: ("overruled line", "mended"),
    Move.PROPOSAL: ("proposal", "accepted"),
    Move.CONFIRM: ("stale fact", "confirmed"),
    Move.RULE: ("candidate rule", "accepted"),
    Move.MERGE: ("near-duplicate", "merged"),
    Move.PROMOTE: ("shared fact", "promoted"),
}
LOOKING = "Looking through your facts and recent sessions…"
NOTHING = (
    "Nothing to review. Conflicts, overruled lines of rules files, proposals, stale facts,"
    " instructions or errors that keep recurring, near-duplicates and facts that hold in several"
    " projects will wait here."
)
NO_QUESTION = "There is no suggestion here."
MOST_CITED = 3


def answers(suggestion: Suggestion) -> dict[str, str]:
    """Returns what each key does to a suggestion."""
    undecided = suggestion.conflict and not advise(suggestion.conflict).keep
    return {k: does for k, does in ANSWERS[suggestion.move].items() if k != "a" or not undecided}


def ending(done: Mapping[tuple[str, Move], int], more: bool) -> str:
    """Sums up a round, from the count of each answer to each kind of suggestion."""
    if not done:
        return NOTHING
    lines = []
    for move in ORDER:
        noun, accepted = TALLIED[move]
        counts: Counter[str] = Counter()
        for (verb, of), count in done.items():
            agreed = verb == "accepted" or (move is Move.CONFLICT and verb != SKIPPED)
            counts[accepted if agreed else verb] += count if of is move else 0
        if counts.total():
            how = ", ".join(f"{count} {verb}" for verb, count in counts.most_common() if count)
            lines.append(f"  {plural(counts.total(), noun)}: {how}")
    onward = "More is waiting: ⏎ starts another round." if more else "Nothing else needs you."
    if any(verb != SKIPPED for verb, _ in done):
        onward += " u takes back your last change."
    return "\n".join(("This round is done.", "", *lines, "", onward))


def project_path(memory: Memory, suggestion: Suggestion) -> str | None:
    """Returns the path of the one project that a suggestion is about."""
    if recurrence := suggestion.recurrence:
        return memory.projects.get(recurrence.project_id).path if recurrence.project_id else None
    fact = suggestion.facts[0]
    local = suggestion.move is not Move.PROMOTE and fact.scope is Scope.PROJECT
    return fact.project_path if local else None


def place(memory: Memory, suggestion: Suggestion) -> str:
    return folder_parts(path)[-1] if (path := project_path(memory, suggestion)) else "all projects"


def effect(memory: Memory, suggestion: Suggestion) -> str:
    """Says what accepting a suggestion would do."""
    if recurrence := suggestion.recurrence:
        return f"Accepting makes it a {recurrence.kind} for {place(memory, suggestion)}."
    if conflict := suggestion.conflict:
        if (advice := advise(conflict)).keep:
            return f"Accepting keeps fact {advice.keep.id}, because {advice.because}."
        return f"No side is suggested, so settle it with `memtui resolve {conflict.id}`."
    if suggestion.move is Move.PROPOSAL:
        return f"Accepting puts it in force for {place(memory, suggestion)}."
    return {
        Move.DRIFT: "Accepting shows the diff, and mends the file.",
        Move.MERGE: "Accepting keeps the first wording, with the other as its alias.",
        Move.PROMOTE: "Accepting makes them one fact for all projects.",
        Move.CONFIRM: "Accepting confirms it.",
    }[suggestion.move]


def tally(digest: Digest) -> str:
    counts = " and ".join(plural(count, kind) for kind, count in sorted(digest.kinds.items()))
    more = f", with {digest.left_out:,} earlier ones left out" if digest.left_out else ""
    return f"{counts or 'No decisions or lessons'} since {words.day(digest.since)}{more}"


def notes(entry: Entry) -> list[str]:
    """Returns the labelled lines that add to the fact's own words."""
    fact, successor = entry.fact, entry.replaced_by
    others = [option for option in fact.alternatives if option not in fact.text]
    labelled = {
        "Why": "" if fact.rationale in fact.text else fact.rationale,
        "Instead of": ", ".join(others),
        "Outcome": fact.outcome,
        "Replaced by": f"{successor.text} [m{successor.id}]" if successor else "",
    }
    return [f"{label}: {note}" for label, note in labelled.items() if note]


def citation(memory: Memory, entry: Entry) -> str:
    """Says in one line which fact an entry is, and when and where it was said."""
    fact = entry.fact
    about = [f"[m{fact.id}] {fact.kind}", *words.flags(fact), words.project_name(fact)]
    return " · ".join(filter(None, [*about, words.day(entry.at), _source(memory, entry)]))


def _source(memory: Memory, entry: Entry) -> str:
    if sessions := [receipt.session for receipt in entry.sources if receipt.session]:
        cited = ", ".join(map(memory.sessions.short_id, sessions[:MOST_CITED]))
        if len(sessions) > MOST_CITED:
            cited += f" and {len(sessions) - MOST_CITED} more"
        return f"sessions {cited}" if len(sessions) > 1 else f"session {cited}"
    files = [receipt.source for receipt in memory.facts.receipts(entry.fact) if receipt.source]
    return f"imported from {folder_parts(files[0])[-1]}" if files else "entered directly"
