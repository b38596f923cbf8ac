"""How the command line and the app put memory into words."""

from datetime import date
from pathlib import Path

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Counts, Memory, folder_parts
from ...core.api.capture import Pause, Report
from ...core.model import PASTED, PERSON, EventKind, Fact, LedgerEntry, Receipt, Scope, Status
from ...core.text.display import plural
from ...hooks.health import Health, set_aside_folder

NOT_IN_THE_DEMO = "The demo never reads your history or touches your agents. Run memtui for that."

STATUS_MARKS = {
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
    days = (clock.today() - clock.day_of(at)).days
    if days < 2:
        return "yesterday" if days == 1 else "today"
    size, unit = (1, "day") if days < 21 else (7, "week") if days < 70 else (30, "month")
    return f"{plural(days // size, unit)} ago"


SPEAKERS = {PERSON: "you", PASTED: "pasted text", "script": "a script", "memtui": "memtui"}


def who(speaker: str, agent: str | None) -> str:
    name = SPEAKERS.get(speaker)
    if name is None:
        return agent_label(speaker)
    return f"{name}, to {agent_label(agent)}" if agent and speaker != "memtui" else name


def attribution(receipt: Receipt, two_lines: bool = False) -> str:
    between = "\n" if two_lines else " · "
    speaker = who(receipt.speaker, receipt.agent)
    if receipt.source:
        place = folder_parts(receipt.source)[-1] + (f":{receipt.line}" if receipt.line else "")
        speaker = f"{speaker if receipt.speaker == PERSON else receipt.speaker}, {place}"
    return between.join((speaker, moment(receipt.at)))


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
    filled = max(round(trust * width), round(trust * 100) > 0)  # empty only where it says 0%
    return "█" * filled + "░" * (width - filled)


def times_said(fact: Fact) -> str:
    return "said " + {1: "once", 2: "twice"}.get(fact.times_said, f"{fact.times_said} times")


def flags(fact: Fact) -> list[str]:
    """What sets a fact apart from a plain one that is in force in its project."""
    status = "expired" if fact.expired else "merged" if fact.merged else str(fact.status)
    marks = {
        status: fact.status is not Status.CURRENT,
        "global": fact.scope is Scope.GLOBAL,
        "pinned": fact.pinned,
        "old": fact.old,
        "stale": bool(fact.missing) and fact.in_force,
    }
    return [word for word, applies in marks.items() if applies]


def reasons(fact: Fact) -> list[tuple[str, str]]:
    others = ", ".join(fact.alternatives)
    given = (("Why", fact.rationale), ("Instead of", others), ("Outcome", fact.outcome))
    return [(label, value) for label, value in given if value]


def entry_notes(entry: LedgerEntry) -> list[tuple[str, str]]:
    """The labelled lines under a ledger entry."""
    own_reason = entry.is_decision or entry.action in ("learned", "remembered", "proposed")
    notes = [
        ("Why" if own_reason else "", entry.rationale),
        ("Instead of", ", ".join(entry.alternatives)),
        ("Replaced by", entry.replaced_by if entry.is_decision else None),
    ]
    return [(label, text) for label, text in notes if text]


def ingest_summary(report: Report) -> str:
    if report.capture_off:
        return "Capture is off (the `sync` setting, or MEMTUI_SYNC), so nothing was read."
    if not report.events:
        return "Nothing new."
    gained = [plural(report.sessions, "new session"), plural(report.events, "event")]
    gained.append(plural(report.facts, "fact"))
    if report.conflicts:
        gained.append(plural(report.conflicts, "conflict"))
    return f"Read {plural(report.files, 'file')}: {', '.join(gained)}."


def ingest_remarks(report: Report) -> list[str]:
    remarks = [
        (report.skipped_lines, "Skipped {}: damaged, or past a limit on size or nesting.", "line"),
        (report.unknown_files, "Skipped {} of an unknown format.", "file"),
        (report.paused_records, "Left out {}, where capture was paused or is off.", "record"),
    ]
    return [form.format(plural(count, noun)) for count, form, noun in remarks if count]


def counts_summary(counts: Counts) -> str:
    sessions, facts = plural(counts.sessions, "session"), plural(counts.facts, "fact")
    conflicts = plural(counts.conflicts, "conflict")
    return f"{sessions}, {facts} in force, {counts.proposed:,} proposed, {conflicts}"


def elapsed(at: float) -> str:
    seconds = max(0, int(clock.now() - at))
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size} {unit} ago"
    return f"{seconds} s ago"


def paused_places(memory: Memory) -> list[str]:
    def place(pause: Pause) -> str:
        if pause.project_id:
            return memory.projects.get(pause.project_id).path
        return f"session {pause.session}" if pause.session else "everything"

    by_setting = ["everything, by the `sync` setting"] * memory.config.captures_nothing
    return by_setting + [place(pause) for pause in memory.capture.pauses()]


def _next_step(memory: Memory) -> str:
    from ...hooks.install.records import load_all  # slow, and not needed once capture has begun

    if load_all(memory.home):
        return "it starts with your agent's next session"
    return "`memtui install` sets it up"


def health_rows(memory: Memory, health: Health) -> dict[str, str]:
    at, fault = health.last_capture, health.last_fault
    rows = {
        "Live capture": f"last {elapsed(at)}" if at else f"none yet; {_next_step(memory)}",
        "Waiting": plural(health.pending, "hook") * bool(health.pending),
        "Paused": ", ".join(paused_places(memory)),
        "Last fault": f"{fault} ({elapsed(fault.at)})" if fault else "",
        "Set aside": f"{health.set_aside}, in {set_aside_folder(memory.home)}"
        * bool(health.set_aside),
    }
    return {name: row for name, row in rows.items() if row}


def from_home(path: Path) -> str:
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)
