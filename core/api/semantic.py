"""`memory.semantic`: the local models, which search and find conflicts by meaning."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import RefusedError
from ..judging.waiting import clear_fault, last_fault, note_fault, take_fault
from ..semantic import files, offer, setup
from ..semantic.catalogue import megabytes
from ..semantic.files import SemanticError, is_on
from ..semantic.hub import hub_address
from ..semantic.judge import VERSION
from ..semantic.vectors import Coverage, coverage, embed_missing
from ..store.judged import waiting_ids
from .context import Area, Progress, no_progress


@dataclass(frozen=True)
class Download:
    """What turning it on would fetch. With no files, the models are on this machine already."""

    model: str
    megabytes: int
    hub: str
    files: list[str]
    folder: Path


class Semantic(Area):
    """It is off until the person turns it on or names a cache. The models run on this machine."""

    @property
    def is_on(self) -> bool:
        """Whether searches also go by meaning."""
        return is_on(self.home)

    @property
    def has_judge(self) -> bool:
        """Whether conflicts are also found by meaning."""
        return files.judge_folder(self.home) is not None

    def missing_packages(self) -> list[str]:
        """Returns the packages of the `semantic` extra that aren't installed."""
        return files.missing_packages(*files.DOWNLOAD_PACKAGES)

    def is_offer_due(self) -> bool:
        """Whether the app should offer the models unasked, which it does once."""
        return offer.is_due(self.home)

    def note_offer(self, is_settled: bool = True) -> None:
        """Notes that the offer needn't be made again, or that it should be."""
        self._memory.caller.require_person()
        offer.note(self.home, is_settled)

    def coverage(self) -> Coverage:
        """Counts the facts and turns that have a vector, and those that wait for one."""
        return coverage(self._store)

    def plan_download(self) -> Download:
        """Returns what `turn_on` would fetch without a folder: what is missing or damaged."""
        fetched = [want for want in setup.wanted_files(self.home) if not want.source]
        return Download(
            " and ".join(dict.fromkeys(want.model.repository for want in fetched)),
            megabytes(sum(want.file.size for want in fetched)),
            hub_address(),
            [f"{want.model.repository}/{want.file.on_hub}" for want in fetched],
            setup.destination(self.home),
        )

    def turn_on(self, folder: Path | str | None = None, progress: Progress = no_progress) -> None:
        """Copies the models from a folder, or else downloads them from the model hub.

        `progress` is given bytes. Raise from it to cancel, which changes nothing.
        """
        with self._writing():
            if folder:
                setup.turn_on(self.home, Path(folder))
            else:
                setup.turn_on_from_hub(self.home, progress)
            clear_fault(self.home)  # its cause may just have been mended

    def turn_off(self) -> None:
        """Deletes the store's own models and every vector, and leaves a shared cache unused."""
        with self._writing():
            setup.turn_off(self._store)

    def count_unjudged(self) -> int:
        """Counts the facts that wait for the local judge. With no judge, none does."""
        return len(waiting_ids(self._store, VERSION)) if self.has_judge else 0

    def fault(self, only_news: bool = False) -> str:
        """Says why the local judge isn't working, if so. With `only_news`, it says that once."""
        return take_fault(self.home) if only_news else last_fault(self.home)

    def wake(self, for_turns: bool = True) -> None:
        """Leaves what waits to a background process, so that this one loads no model."""
        with suppress(OSError):
            self._agents.wake_local_models(self._store, for_turns)

    def judge(self, progress: Progress = no_progress) -> None:
        """Judges every fact that waits, now, even if the judge failed lately.

        `capture.clean_up_news` then tells what it did to the facts that were here before it.
        """
        if not self.has_judge:
            return
        from ..judging.run import judge_all

        with self._writing(agents_too=True):
            try:
                judge_all(self._store, progress)
            except SemanticError as error:
                note_fault(self.home, error)
                take_fault(self.home)  # the error tells it
                raise
            clear_fault(self.home)

    def index(self, seconds: float | None = None, progress: Progress | None = None) -> int:
        """Makes the missing vectors, facts first, until time is up. Returns how many it made."""
        if not self.is_on:
            raise RefusedError("Semantic recall is off. `memtui semantic on` turns it on.")
        with self._writing(agents_too=True):
            return embed_missing(self._store, seconds, progress)
