"""Qoder."""

from .base import Host, Part, Setup


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".qoder")
    rules = setup.rules_file(folder / "rules" / "memtui.md", "trigger: always_on")
    return [setup.shared_server(folder / "settings.json"), rules]


HOST = Host("qoder", _parts, run_for_real=False)
