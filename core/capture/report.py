"""What an ingest did. It stands apart, so that showing it needs no slow import."""

from dataclasses import dataclass, field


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
