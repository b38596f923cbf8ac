"""What a check of the stack found and did. It stands apart, as the check is slow to import."""

from dataclasses import dataclass, field

from ..model import Fact
from ..stack.detect import Finding
from ..stack.survey import Choice


@dataclass
class Report:
    # Each choice, with the fact that holds it. None: it was kept out of memory.
    choices: list[tuple[Choice, Fact | None]] = field(default_factory=list)
    added: list[Fact] = field(default_factory=list)
    confirmed: list[Fact] = field(default_factory=list)  # all that the repository confirms
    contradicted: list[Fact] = field(default_factory=list)  # each is in an open conflict
    overridden: list[Fact] = field(default_factory=list)  # global, and not told in this project
    withdrawn: list[Fact] = field(default_factory=list)
    evidence: dict[int, Finding] = field(default_factory=dict)  # for or against, by a fact's id
    files_read: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path
    is_whole: bool = True
    is_main_line: bool = True
