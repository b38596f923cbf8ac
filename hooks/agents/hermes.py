"""Hermes."""

import os

from .base import Host, Part, Setup, agent_folder


def _parts(setup: Setup) -> list[Part]:
    if setup.project:
        return []
    folder = agent_folder("hermes")
    parts: list[Part] = [setup.shared_server(folder / "config.yaml", ("mcp_servers",))]
    # It reads only this file in every project. One of our own making would replace its identity.
    if os.path.isfile(soul := folder / "SOUL.md") and os.path.getsize(soul):
        parts.append(setup.rules_block(soul))
    return parts


HOST = Host("hermes", _parts, run_for_real=False)
