"""Qoder."""

from .base import Host, Part, Setup, shared_servers


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".qoder")
    return [
        *shared_servers(folder / "settings.json"),
        setup.rules_file(folder / "rules" / "memtui.md", "trigger: always_on"),
    ]


HOST = Host("qoder", _parts, run_for_real=False)
