"""The project of a session that is only visiting its working folder. Slow to import."""

from contextlib import closing
from pathlib import Path

from ..core.capture.moves import Moves
from ..core.config.load import Config
from ..core.paths import Home
from ..core.store.database import Store, Upgrade
from ..core.store.project_identity import find_project
from ..core.transcripts.base import Origin
from .lookup import LOCK_WAIT_SECONDS, NO_PROJECT
from .payload import Call


def project_of_session(data: str, settings: str, call: Call, now: float) -> int:
    """The one that capture gives its next turn to."""
    home = Home(Path(data), Path(settings))
    with closing(Store(home, Config(), LOCK_WAIT_SECONDS, Upgrade.NEVER)) as store:
        origin = Origin(call.session, folder=call.folder)
        project = find_project(store, Moves(store).workplace({}, call.host, origin, now))
    return project.id if project else NO_PROJECT
