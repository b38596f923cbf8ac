"""Where the person left off, for each working project. The file holds ids, never stored text."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from ..core.api import View
from ..core.files import write_atomically
from ..core.paths import Home

FILE = "places.json"


class LastPlace(NamedTuple):
    """The pane, its selected row and the project that were in view."""

    pane: str
    selected: int | None
    project_id: int | None


class SavedPlaces:
    """Reads and writes one working project's entry in places.json."""

    def __init__(self, home: Home, working: View) -> None:
        self.home, self.name = home, str(working.project_id)

    def recall(self) -> LastPlace | None:
        match self._read().get(self.name):
            case [str(pane), int() | None as selected, int() | None as project_id]:
                return LastPlace(pane, selected, project_id)
        return None

    def keep(self, place: LastPlace) -> None:
        if self.home.store.exists():  # or the wizard has just deleted the data
            with suppress(OSError):  # a full disk is no reason to fail at quitting
                places = {**self._read(), self.name: place}
                write_atomically(self.home.data / FILE, json.dumps(places).encode())

    def _read(self) -> dict[str, Any]:
        try:
            places = json.loads((self.home.data / FILE).read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return places if isinstance(places, dict) else {}
