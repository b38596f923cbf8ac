"""`export` hands over to `export_FORMAT.py`, whose `export(options)` writes that format."""

from argparse import Namespace
from importlib import import_module


def export(options: Namespace) -> None:
    import_module(f".export_{_format(options)}", __package__).export(options)


def _format(options: Namespace) -> str:
    switches = (options.keep_current, options.per_project, options.raw_logs)
    is_vault = options.take_over or any(switch is not None for switch in switches)
    is_page = options.path.lower().endswith((".html", ".htm"))
    name: str = options.format or ("obsidian" if is_vault else "html" if is_page else "json")
    if is_vault and name != "obsidian":
        options.usage_error("the vault's flags go with --format obsidian")
    if options.path == "-" and name != "json":
        options.usage_error("only --format json goes to standard output")
    return name
