"""Which part of the memory a command or a pane looks at."""

from dataclasses import dataclass

NO_PROJECT = 0  # no row has this id


@dataclass(frozen=True)
class View:
    """One project with the global facts, every project (None), or global facts alone."""

    project_id: int | None

    def sessions(self, alias: str) -> str:
        """The SQL condition for rows that always belong to one project."""
        return "1" if self.project_id is None else f"{alias}.project_id = {self.project_id:d}"

    def facts(self, alias: str) -> str:
        return f"({self.sessions(alias)} OR {alias}.scope = 'global')"


EVERYTHING = View(None)
GLOBAL_ONLY = View(NO_PROJECT)
