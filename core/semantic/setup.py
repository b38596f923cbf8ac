"""Turns the local models on, from the model hub or from a folder, and off again.

Nothing is put in place until all of it is here and checked. So two stores need no lock to fill one
cache: each renames the same bytes into it.
"""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..paths import Home
from ..store.database import Store
from . import catalogue, copies, files, hub, vectors
from .catalogue import TOKENIZER, WEIGHTS, PinnedFile, PinnedModel, megabytes
from .files import DRAFT, FINGERPRINT, SemanticError, made_model_folder, model_folder

ABANDONED_SECONDS = 3600  # a draft lives for as long as it takes to copy a file
OR_A_FOLDER = "A folder will do instead: `memtui semantic on FOLDER`."


class Wanted(NamedTuple):
    """A file that the destination lacks."""

    model: PinnedModel
    file: PinnedFile
    source: Path | None  # a whole copy on this machine, or else it is fetched


def destination(home: Home) -> Path:
    return files.named_cache() or model_folder(home)


def wanted_files(home: Home) -> list[Wanted]:
    """Returns what is missing or damaged. A named cache is filled whatever the store has."""
    files.require_extra(*files.DOWNLOAD_PACKAGES)
    wanted = []
    for model in (catalogue.EMBEDDER, catalogue.JUDGE):
        if files.named_cache() or not copies.has_whole(home, model):
            near = [model_folder(home), *(p / model.folder_name for p in files.places(home))]
            for file in _lacking(home, model):
                whole = (f / file.name for f in near if copies.is_whole(f / file.name, file))
                wanted.append(Wanted(model, file, next(whole, None)))
    return wanted


def turn_on_from_hub(home: Home, progress: Callable[[int, int], object]) -> None:
    """Fetches what is missing or damaged. `progress` is given bytes, and may raise to cancel."""
    with _changing_nothing(destination(home)):
        _put_in_place(home, wanted_files(home), progress)
    _switch_on(home)


def turn_on(home: Home, source: Path) -> None:
    """Copies the models that a folder holds, so that it may go."""
    with _changing_nothing(destination(home)):
        embedder, judge = copies.models_in(source)
        files.require_extra(*(files.JUDGE_PACKAGES if judge else ()))
        if not (embedder or copies.has_whole(home, catalogue.EMBEDDER)):
            raise SemanticError(f"{source} holds only the judge, which needs the search model too.")
        # Another embedder is this store's alone: in a cache, it would be every store's.
        other = None if not embedder or copies.is_pinned(embedder, catalogue.EMBEDDER) else embedder
        given = {catalogue.EMBEDDER: None if other else embedder, catalogue.JUDGE: judge}
        wanted = [
            Wanted(model, file, copy[file.name])
            for model, copy in given.items()
            if copy
            for file in _lacking(home, model)
        ]
        with ExitStack() as stack:
            if other:
                stack.enter_context(_adopting(home, other))
            _put_in_place(home, wanted, lambda *_: None)
        if embedder and not other:
            _drop_own_embedder(home)
    _switch_on(home)


def turn_off(store: Store) -> None:
    """Deletes the store's own models and every vector. A cache is left as it is, and unused."""
    home = store.home
    with store.writing():  # whoever is embedding looks at the switch under this lock
        (made_model_folder(home) / files.OFF).touch(0o600)
        for table in (vectors.FACTS, vectors.EVENTS):
            store.db.execute(f"DELETE FROM {table.vectors}")
    for pattern in files.OWN_FILES:
        if pattern not in files.KEPT_WHILE_OFF:
            for path in model_folder(home).glob(pattern):
                _delete_own(home, path)


def _lacking(home: Home, model: PinnedModel) -> list[PinnedFile]:
    folder = destination(home) / model.folder_name
    return [file for file in model.files if not copies.is_whole(folder / file.name, file)]


def _put_in_place(home: Home, wanted: list[Wanted], progress: Callable[[int, int], object]) -> None:
    if not wanted:
        return
    place = files.named_cache() or made_model_folder(home)
    place.mkdir(parents=True, exist_ok=True)
    fetched = [want for want in wanted if not want.source]
    total, done = sum(want.file.size for want in fetched), 0
    with ExitStack() as stack:
        largest = max((want.file.size for want in fetched), default=0)
        _require_room(place, sum(want.file.size for want in wanted) + largest)
        opened: dict[Wanted, IO[bytes]] = {}
        for want in wanted:
            if want.source:
                opened[want] = stack.enter_context(want.source.open("rb"))
                continue
            # It has no name, so that even a killed process leaves nothing of it.
            opened[want] = stack.enter_context(tempfile.TemporaryFile(dir=place))
            _fetch(want, opened[want], done, total, progress)
            done += want.file.size
        draft = stack.enter_context(_draft_in(place))
        names = {want: Path(want.model.folder_name, want.file.name) for want in wanted}
        for want, name in names.items():
            _write(opened[want], draft / name)
        for name in names.values():
            (place / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(place / name)


def _fetch(
    want: Wanted, into: IO[bytes], done: int, total: int, progress: Callable[[int, int], object]
) -> None:
    progress(done, total)
    try:
        hub.download(want.model, want.file, into, lambda got: progress(done + got, total))
    except SemanticError as error:
        raise SemanticError(f"{error} {OR_A_FOLDER}") from error
    if copies.digest_of(into) != want.file.sha256:
        raise SemanticError(
            f"{want.model.name}'s {want.file.name} came damaged from {hub.hub_address()}:"
            " its checksum is not the expected one."
        )


def _write(source: IO[bytes], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with source, path.open("wb") as copy:
        source.seek(0)
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())  # or a power cut could leave a file of the right size, but empty


@contextmanager
def _adopting(home: Home, embedder: copies.Copy) -> Iterator[None]:
    """Tries an embedder, and makes it the store's own if the block ends well."""
    folder = made_model_folder(home)
    with _draft_in(folder) as draft:
        for name, path in embedder.items():
            _write(path.open("rb"), draft / "own" / name)
        vectors.Model(draft / "own").embed("Does it work?")
        (draft / "own" / FINGERPRINT).write_text(str(copies.fingerprint_in(draft / "own")))
        yield
        (folder / FINGERPRINT).unlink(missing_ok=True)
        for name in (WEIGHTS, TOKENIZER, FINGERPRINT):
            (draft / "own" / name).replace(folder / name)


def _switch_on(home: Home) -> None:
    """Drops the store's damaged copies that would hide whole ones, and takes back an `off`."""
    folder = made_model_folder(home)
    if files.holder(home, catalogue.EMBEDDER) and not copies.is_own_embedder_whole(home):
        _drop_own_embedder(home)
    for model in (catalogue.EMBEDDER, catalogue.JUDGE) if files.named_cache() else ():
        own = copies.copy_in(folder / model.folder_name, model)
        if not copies.is_pinned(own, model):
            for path in own.values():
                _delete_own(home, path)
    files.note_cache(home)
    (folder / files.OFF).unlink(missing_ok=True)


def _drop_own_embedder(home: Home) -> None:
    for name in (FINGERPRINT, WEIGHTS, TOKENIZER):
        _delete_own(home, model_folder(home) / name)


def _delete_own(home: Home, path: Path) -> None:
    """Deletes a file, and the folders that this empties. A link that leads out isn't followed."""
    own = model_folder(home)
    if path.parent.resolve().is_relative_to(own.resolve()) and not files.is_shared(home, path):
        with suppress(OSError):  # Windows can't delete a file that is open
            path.unlink()
            for folder in path.relative_to(own).parents[:-1]:
                (own / folder).rmdir()


def _require_room(place: Path, size: int) -> None:
    if (free := shutil.disk_usage(place).free) < size:
        raise SemanticError(
            f"The disk of {place} has {free // 10**6:,} MB free, and this needs"
            f" {megabytes(size):,} MB for a moment."
        )


@contextmanager
def _draft_in(place: Path) -> Iterator[Path]:
    for old in place.glob(f"{DRAFT}*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(old)
    with tempfile.TemporaryDirectory(dir=place, prefix=DRAFT) as draft:
        yield Path(draft)


@contextmanager
def _changing_nothing(place: Path) -> Iterator[None]:
    try:
        yield
    except SemanticError as error:
        raise SemanticError(f"{str(error).rstrip('.')}. Nothing was changed.") from error
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = "the disk is full" if is_full else error.strerror or error
        raise SemanticError(
            f"Can't put the models in {place}: {cause}. Nothing was changed."
        ) from error
