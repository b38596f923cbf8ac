"""The words that every command and pane shares: for dates, speakers, facts and capture."""

from datetime import date
from pathlib import Path

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Counts, Memory, folder_parts
from ...core.api.capture import Cleaned, Pause, Report
from ...core.api.files import Followed, FollowedFile
from ...core.model import (
    LISTED,
    PASTED,
    PERSON,
    EventKind,
    Fact,
    LedgerEntry,
    Place,
    Receipt,
    Scope,
    Status,
)
from ...core.text.display import plural
from ...hooks.health import Health, set_aside_folder

NOT_IN_THE_DEMO = "The demo never reads your history or touches your agents. Run memtui for that."

SPEAKERS = {PERSON: "you", PASTED: "pasted text", "script": "a script"}
READERS = {"memtui": "memtui", "model": "your model"}  # they speak to no agent
PLAIN_VERBS = {"doubted": "held back", "dropped": "removed"}
NOTE_LABELS = {"doubted": "Why it waits", "dropped": "Why"}
STATUS_MARKS: dict[str, str] = {
    LISTED: "○",
    Status.PROPOSED: "?",
    Status.CURRENT: "●",
    Status.DISPUTED: "!",
    Status.SUPERSEDED: "→",
    Status.REJECTED: "×",
}
EVENT_MARKS = {
    EventKind.COMMAND: "$",
    EventKind.EDIT: "±",
    EventKind.ERROR: "×",
    EventKind.TEST: "»",
    EventKind.OUTPUT: "‹",
}


def calendar_day(when: date) -> str:
    year = "" if when.year == clock.today().year else f" {when.year}"
    return f"{when.day} {when:%b}{year}"


def day(at: float) -> str:
    """Returns "today", "yesterday" or a date such as "3 Nov"."""
    when = clock.day_of(at)
    return {0: "today", 1: "yesterday"}.get((clock.today() - when).days) or calendar_day(when)


def day_heading(at: float) -> str:
    when = clock.day_of(at)
    dated = f"{when:%a} {calendar_day(when)}"
    return f"{day(at).capitalize()} · {dated}" if day(at).isalpha() else dated


def time_of_day(at: float) -> str:
    return f"{clock.local(at):%H:%M}"


def moment(at: float) -> str:
    return f"{day(at)} {time_of_day(at)}"


def age(at: float) -> str:
    """Returns how long ago a day was, such as "3 weeks ago"."""
    days = (clock.today() - clock.day_of(at)).days
    if days < 2:
        return "yesterday" if days == 1 else "today"
    size, unit = (1, "day") if days < 21 else (7, "week") if days < 70 else (30, "month")
    return f"{plural(days // size, unit)} ago"


def elapsed(at: float) -> str:
    """Returns how long ago a moment was, such as "5 min ago"."""
    seconds = max(0, int(clock.now() - at))
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size} {unit} ago"
    return f"{seconds} s ago"


def who(speaker: str, agent: str | None) -> str:
    """Names a speaker, such as "you, to Codex"."""
    name = SPEAKERS.get(speaker)
    if name is None:
        return READERS.get(speaker) or agent_label(speaker)
    return f"{name}, to {agent_label(agent)}" if agent else name


def attribution(receipt: Receipt) -> str:
    """Says who said a receipt's words, and when."""
    return f"{source_of(receipt)} · {moment(receipt.at)}"


def source_of(receipt: Receipt) -> str:
    """Names a receipt's speaker, and the file that it was imported from."""
    speaker = who(receipt.speaker, receipt.agent)
    if receipt.source:
        place = file_name(receipt) + (f":{receipt.line}" if receipt.line else "")
        speaker = f"{speaker if receipt.speaker == PERSON else receipt.speaker}, {place}"
    return speaker


def file_name(receipt: Receipt) -> str:
    return folder_parts(receipt.source)[-1]


def event_label(kind: EventKind, host: str) -> str:
    labels = {
        EventKind.PROMPT: "You",
        EventKind.PASTE: "You pasted",
        EventKind.ANSWER: "You answered",
        EventKind.REPLY: agent_label(host),
        EventKind.SUMMARY: "Summary",
        EventKind.TEST: "Test result",
    }
    return labels.get(kind, kind.capitalize())


def trust_bar(trust: float, width: int = 8) -> str:
    least = 1 if round(trust * 100) > 0 else 0  # empty only where it says 0%
    filled = max(round(trust * width), least)
    return "█" * filled + "░" * (width - filled)


def times_said(fact: Fact) -> str:
    return "said " + {1: "once", 2: "twice"}.get(fact.occasions, f"{fact.occasions} times")


def flags(fact: Fact) -> list[str]:
    """Returns what sets a fact apart from a plain one that is in force in its project."""
    status = "expired" if fact.expired else "merged" if fact.merged else str(fact.state)
    marks = {
        status: fact.status is not Status.CURRENT,
        "global": fact.scope is Scope.GLOBAL,
        "pinned": fact.pinned,
        "old": fact.old,
        "stale": bool(fact.missing) and fact.in_force,
    }
    return [word for word, applies in marks.items() if applies]


def project_name(fact: Fact) -> str:
    """Returns the name of a fact's project, or nothing for a global fact."""
    path = fact.project_path if fact.scope is Scope.PROJECT else None
    return folder_parts(path)[-1] if path else ""


def place(fact: Fact, where: Place) -> str:
    """Names a line of a followed file, such as "docs/AGENTS.md:12"."""
    path, line = Path(where.path), f":{where.line}" if where.line else ""
    if where.agent:
        return f"{agent_label(where.agent)}'s note {path.name}{line}"
    if fact.project_path and path.is_relative_to(fact.project_path):
        return f"{path.relative_to(fact.project_path).as_posix()}{line}"
    return f"{from_home(path)}{line}"


def places(fact: Fact, most: int = 3) -> str:
    """Names the lines of followed files that say a fact."""
    named = ", ".join(place(fact, where) for where in fact.places[:most])
    return f"{named} +{more}" if (more := len(fact.places) - most) > 0 else named


def reasons(fact: Fact) -> list[tuple[str, str]]:
    """Returns where a fact holds, its reason, alternatives and outcome, each after its label."""
    others = ", ".join(fact.alternatives)
    places = (("Under", fact.context), ("Only in", ", ".join(fact.limited_to)))
    given = (*places, ("Why", fact.rationale), ("Instead of", others), ("Outcome", fact.outcome))
    return [(label, value) for label, value in given if value]


def verb(entry: LedgerEntry) -> str:
    """Says what a ledger entry did."""
    return PLAIN_VERBS.get(entry.action, entry.action)


def entry_notes(entry: LedgerEntry) -> list[tuple[str, str]]:
    """Returns the labelled lines under a ledger entry."""
    own_reason = entry.is_decision or entry.action in ("learned", "remembered", "proposed")
    notes = [
        ("Why" if own_reason else NOTE_LABELS.get(entry.action, ""), entry.rationale),
        ("Instead of", ", ".join(entry.alternatives)),
        ("Replaced by", entry.replaced_by if entry.is_decision else None),
    ]
    return [(label, text) for label, text in notes if text]


def ingest_summary(report: Report) -> str:
    if report.capture_off:
        return "Capture is off (the `sync` setting, or MEMTUI_SYNC), so nothing was read."
    if not report.events:
        return followed_summary(report.followed) or "Nothing new."
    gained = [plural(report.sessions, "new session"), plural(report.events, "event")]
    gained.append(plural(report.facts, "fact"))
    if report.conflicts:
        gained.append(plural(report.conflicts, "conflict"))
    read = f"Read {plural(report.files, 'file')}: {', '.join(gained)}."
    return f"{read} {followed_summary(report.followed)}".strip()


def followed_summary(done: Followed) -> str:
    """Empty if no line changed."""
    counts = {"added": done.added, "edited": done.edited, "retired": done.retired}
    changes = [f"{plural(count, 'line')} {verb}" for verb, count in counts.items() if count]
    if done.conflicts:
        changes.append(plural(done.conflicts, "conflict"))
    files = "1 rules file or note" if done.files == 1 else f"{done.files:,} rules files and notes"
    return f"Followed {files}: {', '.join(changes)}." if changes else ""


def followed_files(files: list[FollowedFile]) -> str | None:
    notes = sum(file.kind == "notes" for file in files)
    counts = ((len(files) - notes, "rules file"), (notes, "note"))
    said = " and ".join(plural(count, noun) for count, noun in counts if count)
    if troubled := sum(bool(file.problem) for file in files):
        said += f", {troubled:,} with a problem that `memtui doctor` names"
    return said or None


def ingest_remarks(report: Report) -> list[str]:
    remarks = [
        (report.skipped_lines, "Skipped {}: damaged, or past a limit on size or nesting.", "line"),
        (report.unknown_files, "Skipped {} of an unknown format.", "file"),
        (report.paused_records, "Left out {}, where capture was paused or is off.", "record"),
    ]
    skipped = [form.format(plural(count, noun)) for count, form, noun in remarks if count]
    return skipped + report.followed.problems


def clean_up_summary(done: Cleaned) -> str:
    outcomes = (
        (done.dropped, f"dropped {plural(done.dropped, 'fact')}"),
        (done.doubted, f"moved {plural(done.doubted, 'fact')} to the inbox"),
        (done.cleared, f"dropped {plural(done.cleared, 'proposal')}"),
        (done.revised, f"revised {done.revised:,}"),
        (done.closed, f"closed {plural(done.closed, 'false conflict')}"),
        (done.raised, f"found {plural(done.raised, 'conflict')}"),
        (done.merged, f"merged {plural(done.merged, 'repeat')}"),
        (done.replaced, f"retired {plural(done.replaced, 'replaced fact')}"),
        (done.overridden, f"let a project override {plural(done.overridden, 'global fact')}"),
    )
    listed = ", ".join(outcome for count, outcome in outcomes if count)
    if done.judge:
        return f"The local judge compared your facts: {listed}."
    return f"This version checked the last one's guesses: {listed}."


def how_to_undo(done: Cleaned) -> str:
    times = f", run {done.later + 1} times," if done.later else ""
    return f"`memtui undo --clean-up`{times} puts it all back."


def clean_up_news(done: Cleaned) -> str:
    return f"{clean_up_summary(done)} {how_to_undo(done)}"


def counts_summary(counts: Counts) -> str:
    sessions, facts = plural(counts.sessions, "session"), plural(counts.facts, "fact")
    conflicts = plural(counts.conflicts, "conflict")
    listed = f"{counts.listed:,} listed, " if counts.listed else ""
    return f"{sessions}, {facts} in force, {counts.proposed:,} proposed, {listed}{conflicts}"


def paused_places(memory: Memory) -> list[str]:
    """Names each project or session in which capture is paused."""

    def name(pause: Pause) -> str:
        if pause.project_id:
            return memory.projects.get(pause.project_id).path
        return f"session {pause.session}" if pause.session else "everything"

    by_setting = ["everything, by the `sync` setting"] if memory.config.captures_nothing else []
    return by_setting + [name(pause) for pause in memory.capture.pauses()]


def _next_step(memory: Memory) -> str:
    from ...hooks.install.records import load_all  # slow, and not needed once capture has begun

    if load_all(memory.home):
        return "it starts with your agent's next session"
    return "`memtui install` sets it up"


def health_rows(memory: Memory, health: Health) -> dict[str, str]:
    """Returns the labelled rows that say how capture is doing, without the empty ones."""
    at, fault, set_aside = health.last_capture, health.last_fault, health.set_aside
    rows = {
        "Live capture": f"last {elapsed(at)}" if at else f"none yet; {_next_step(memory)}",
        "Waiting": plural(health.pending, "hook") if health.pending else "",
        "Paused": ", ".join(paused_places(memory)),
        "Last fault": f"{fault} ({elapsed(fault.at)})" if fault else "",
        "Set aside": f"{set_aside}, in {set_aside_folder(memory.home)}" if set_aside else "",
    }
    return {name: row for name, row in rows.items() if row}


def from_home(path: Path) -> str:
    """Returns a path with `~` for the home folder."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)
