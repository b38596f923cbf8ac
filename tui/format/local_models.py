"""What the command and the app say about the local models."""

from typing import TYPE_CHECKING

from ...core.text.display import plural
from .words import from_home

if TYPE_CHECKING:
    from ...core.api import Memory
    from ...core.api.semantic import Download

PURPOSE = (
    "Two small models find facts that contradict each other in different words, and let search go"
    " by meaning. Without them, memtui finds only the plainest conflicts."
)
CANCELLED = "The download was cancelled. Nothing was changed."
GET_THE_EXTRA = (
    "They need packages that this installation lacks. In memtui's clone, repeat the command that"
    ' installed it with ".[semantic]" in place of the dot, as in:'
)
NO_BUILD = "If pip finds no onnxruntime, use an older Python."
INSTALL_COMMAND = 'pip install ".[semantic]"'


def download_rows(download: "Download") -> dict[str, str]:
    rows = {"Kept in": from_home(download.folder)}
    if download.files:
        rows = {
            "Download": f"{download.megabytes:,} MB, once, from {download.hub}",
            "Models": download.model,
            "Licence": "Apache-2.0",
            **rows,
        }
    return {**rows, "Privacy": "They run on this machine. None of your data is sent."}


def judge_state(memory: "Memory") -> str:
    if not memory.semantic.has_judge:
        return "The judge is off. `memtui semantic on` has it find conflicts by meaning."
    if fault := memory.semantic.fault():
        return fault
    if waiting := memory.semantic.count_unjudged():
        return f"The judge is on, with {plural(waiting, 'fact')} still to compare."
    return "The judge is on, and finds conflicts by meaning."
