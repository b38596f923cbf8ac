"""`memory.semantic`: search by meaning, with a small local model."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import RefusedError
from ..semantic import setup
from ..semantic.files import is_on, model_folder
from ..semantic.vectors import Coverage, coverage, embed_missing
from .context import Area, Progress


@dataclass(frozen=True)
class Download:
    """What turning it on would fetch."""

    model: str
    megabytes: int
    hub: str
    files: list[str]
    folder: Path


class Semantic(Area):
    """It is off until the person turns it on. The model runs on this machine."""

    @property
    def is_on(self) -> bool:
        """Whether searches also go by meaning."""
        return is_on(self.home)

    def coverage(self) -> Coverage:
        """Counts the facts and turns that have a vector, and those that wait for one."""
        return coverage(self._store)

    def plan_download(self) -> Download:
        """Returns what `turn_on` would fetch without a folder."""
        setup.require_hub()
        folder = model_folder(self.home)
        return Download(
            setup.REPOSITORY, setup.MEGABYTES, setup.hub_address(), [*setup.HUB_FILES], folder
        )

    def turn_on(self, folder: Path | str | None = None) -> None:
        """Copies the model from a folder, or else downloads it from the model hub."""
        with self._writing():
            if folder:
                setup.turn_on(self.home, Path(folder))
            else:
                setup.turn_on_from_hub(self.home)

    def turn_off(self) -> None:
        """Deletes the model and every vector."""
        with self._writing():
            setup.turn_off(self._store)

    def index(self, seconds: float | None = None, progress: Progress | None = None) -> int:
        """Makes the missing vectors, facts first, until time is up. Returns how many it made."""
        if not self.is_on:
            raise RefusedError("Semantic recall is off. `memtui semantic on` turns it on.")
        with self._writing(agents_too=True):
            return embed_missing(self._store, seconds, progress)
