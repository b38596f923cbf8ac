"""Which part of the memory a command or a pane looks at."""

from dataclasses import dataclass

NO_PROJECT = 0  # no row has this id


@dataclass(frozen=True)
class View:
    """One project with the global facts, every project (None), or global facts alone."""

    project_id: int | None

    def sessions(self, alias: str) -> str:
        """Returns the SQL condition for rows that always belong to one project."""
        return "1" if self.project_id is None else f"{alias}.project_id = {self.project_id:d}"

    def facts(self, alias: str) -> str:
        if self.project_id is None:
            return "1"  # naming no column lets an index answer
        return f"({self.sessions(alias)} OR {alias}.scope = 'global')"

    def conflicts(self, alias: str) -> str:
        """Returns the SQL condition for conflicts with a side in view."""
        if self.project_id is None:
            return "1"
        return f"""EXISTS (SELECT 1 FROM facts side
            WHERE side.id IN ({alias}.fact_a, {alias}.fact_b) AND {self.facts("side")})"""


EVERYTHING = View(None)
GLOBAL_ONLY = View(NO_PROJECT)
