"""`export` hands over to `export_FORMAT.py`, whose `export(options)` writes that format."""

from argparse import Namespace
from importlib import import_module


def export(options: Namespace) -> None:
    import_module(f".export_{options.format}", __package__).export(options)
