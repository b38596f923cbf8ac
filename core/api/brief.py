"""`memory.brief`: what agents are told and what is kept back, and publishing it as a rules file."""

from pathlib import Path

from ..agents import AGENTS, agent_named, agent_row
from ..audit.report import Audit, Finding, Line, Mark, Place, Source, When
from ..config.recall import Limits
from ..errors import MemtuiError
from ..exporters import rules_file
from ..recall.brief import DISPUTED, brief
from ..recall.facts import fact_line, in_context, safe_line
from ..recall.loaded_rules import already_loaded, unread_notes
from ..recall.notices import notices_for
from ..recall.preview import Brief, Reason, Recall, Told, preview_brief, preview_recall
from ..store.published import list_published
from ..store.sessions import agents_in_use
from ..store.tellings import latest_agent
from .context import Area

__all__ = [
    "DISPUTED",
    "Audit",
    "Brief",
    "Briefs",
    "Finding",
    "Line",
    "Mark",
    "Place",
    "Reason",
    "Recall",
    "Source",
    "Told",
    "When",
    "fact_line",
    "in_context",
    "safe_line",
]

MODES = ("shared", "local", "home")


class Briefs(Area):
    """Nothing here counts as having been told to a session."""

    def text(
        self, agent: str = "", *, max_tokens: int | None = None, min_trust: float | None = None
    ) -> Told:
        """Returns the brief for the view, without what the agent's own rules files say."""
        store, view, limits = self._store, self._view, self._limits(max_tokens, min_trust)
        place = (store.db, agent_named(agent), self._memory.folder, view.project_id)
        loaded, notices = already_loaded(*place), notices_for(*place, store.now(), limits)
        own = (loaded, notices, unread_notes(*place, store.now(), limits))
        return Told(*brief(store.db, view.project_id, store.now(), limits, "", *own))

    def preview(
        self,
        agent: str = "",
        *,
        max_tokens: int | None = None,
        min_trust: float | None = None,
        folder: str = "",
    ) -> Brief:
        """Returns what a new session of one project would be told, and why the rest is left out."""
        if (project_id := self._view.project_id) is None:
            raise MemtuiError("A preview is about one project, and all of them are in view.")
        limits, folder = self._limits(max_tokens, min_trust), folder or self._memory.folder
        return preview_brief(self._store, agent_named(agent), folder, project_id, limits)

    def preview_recall(self, given: Brief, prompt: str) -> Recall:
        """Returns what the first prompt would recall, in a session that was given that brief."""
        return preview_recall(self._store, given, prompt)

    def audit(
        self,
        agent: str = "",
        *,
        max_tokens: int | None = None,
        min_trust: float | None = None,
        folder: str = "",
        follow: bool = True,
    ) -> Audit:
        """Returns all that an agent loads in one project, with its cost and each line's marks.

        The agent is by default the project's latest. Unless `follow` is off, the files that have
        changed are followed first. Until then their new lines have no marks.
        """
        from ..audit.run import audit
        from .files import Files

        self._memory.caller.require_person()  # it shows what other agents were never to be told
        hosts = [name for name, row in AGENTS.items() if row.has_hooks]
        if agent and not agent_row(agent_named(agent)).has_hooks:
            raise MemtuiError(
                f"memtui doesn't know what {agent} loads. Name one of {', '.join(hosts)}."
            )
        if follow:
            Files(self._memory).follow()
        agent = agent or latest_agent(self._store, self._view.project_id or 0, hosts)
        folder = folder or self._memory.folder
        brief = self.preview(agent, max_tokens=max_tokens, min_trust=min_trust, folder=folder)
        return audit(self._store, brief, folder)

    def agents_loading(self, file: Path | str, folder: str = "") -> list[str]:
        """Returns the agents that load a rules file, or would. The person's own come first."""
        from ..audit.loaders import agents_loading

        in_use = agents_in_use(self._store)
        found = agents_loading(str(file), folder or self._memory.folder)
        return sorted(found, key=lambda agent: agent not in in_use)

    def publish(
        self,
        mode: str = "local",
        to: Path | str | None = None,
        *,
        max_tokens: int | None = None,
        min_trust: float | None = None,
    ) -> Path:
        """Writes the brief as a rules file, which is then kept current. Returns the file.

        A "shared" one is meant to be committed, a "local" one is hidden from git, and one in
        "home" serves every project.
        """
        mode, limits = _checked(mode), self._limits(max_tokens, min_trust)
        path = Path(to).absolute() if to else None
        with self._writing():
            return rules_file.publish(self._store, mode, self._memory.folder, limits, path)

    def unpublish(self, mode: str = "local", to: Path | str | None = None) -> tuple[Path, bool]:
        """Takes published text away. Returns the file, and whether it held any."""
        checkout = rules_file.checkout_for(self._memory.folder)
        path = Path(to).absolute() if to else rules_file.default_path(_checked(mode), checkout)
        with self._writing():
            return path, rules_file.unpublish(self._store, path)

    def published(self) -> list[Path]:
        """Returns the rules files that are kept current."""
        return [Path(published.path) for published in list_published(self._store)]

    def shows_in_git(self, path: Path) -> bool:
        """Whether a commit could take the file along, so that private facts stay out of it."""
        return rules_file.shows_in_git(path)

    def _limits(self, max_tokens: int | None, min_trust: float | None) -> Limits:
        usual = self._store.config.general.limits
        return Limits(
            usual.max_tokens if max_tokens is None else max_tokens,
            usual.min_trust if min_trust is None else min_trust,
            usual.half_life_days,
        )


def _checked(mode: str) -> str:
    if mode not in MODES:
        raise MemtuiError(f"{mode!r} is no mode. Use one of {', '.join(MODES)}.")
    return mode
