"""Offers the local models: what they are for, and what would be downloaded."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from ..format.local_models import GET_THE_EXTRA, INSTALL_COMMAND, NO_BUILD, PURPOSE, download_rows
from ..keys import LOCAL_MODELS, key, real_names
from ..widgets.bars import KEY, ButtonBar, key_button
from ..widgets.lines import text
from .base import dialog_box
from .model import labelled

if TYPE_CHECKING:
    from ...core.api.semantic import Download

# Not Enter, which may be meant for the dialog before this one.
DOWNLOAD = key("d", "download", "download", "Download the models.", "models.download")
CLOSE = key("escape", "close", "not now", "Close.", "models.close")
LABEL_WIDTH = 10


class LocalModelsDialog(ModalScreen[bool]):
    """Its result is whether to download. Without a plan, it says how to get the extra."""

    BINDINGS = [DOWNLOAD, CLOSE]

    def __init__(self, download: "Download | None", fault: str = "") -> None:
        super().__init__()
        self.download, self.fault = download, fault

    def compose(self) -> ComposeResult:
        bar, opener = ButtonBar(), (real_names(LOCAL_MODELS, self)[0], KEY)
        lead = text((self.fault, "$text-warning")) if self.fault else text(PURPOSE)
        if download := self.download:
            body = labelled(download_rows(download), LABEL_WIDTH)
            later = text("You can go on working meanwhile. ", opener, " opens this again.")
            verb = f"download {download.megabytes:,} MB" if download.files else "turn them on"
            bar.show([key_button(DOWNLOAD, self, verb), key_button(CLOSE, self)])
        else:
            body = text(GET_THE_EXTRA, "\n\n  ", (INSTALL_COMMAND, "bold"))
            later = text(NO_BUILD, " Once the packages are there, memtui offers the models.")
            bar.show([key_button(CLOSE, self, "close")])
        page = Static(text("\n\n").join([lead, body, later]))
        yield dialog_box("Find conflicts by meaning", VerticalScroll(page, id="plan"), bar)

    def action_download(self) -> None:
        if self.download and self.is_active:
            self.dismiss(True)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss(False)
