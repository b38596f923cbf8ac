"""What an ingest did. It stands apart, so that showing it needs no slow import."""

from dataclasses import dataclass, field


@dataclass
class Followed:
    """What following rules files and agents' notes did."""

    files: int = 0
    read: int = 0  # the others hadn't changed
    added: int = 0  # these three count lines
    edited: int = 0
    retired: int = 0
    conflicts: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass
class Report:
    files: int = 0
    unchanged_files: int = 0
    unknown_files: int = 0
    paused_records: int = 0
    skipped_lines: int = 0
    sessions: int = 0
    events: int = 0
    facts: int = 0
    conflicts: int = 0
    raw_tokens: int = 0
    stored_tokens: int = 0
    capture_off: bool = False
    problems: list[str] = field(default_factory=list)
    followed: Followed = field(default_factory=Followed)
