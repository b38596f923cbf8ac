"""What a vault holds and how it is laid out: the `[vault]` table, or an export's flags."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class VaultSettings:
    path: str = ""  # empty: no vault is kept current
    projects: tuple[str, ...] = ()  # their folders; empty: every project
    per_project: bool = False
    raw_logs: bool = False
    subfolders: Mapping[str, str] = field(default_factory=dict)  # by a project's folder
