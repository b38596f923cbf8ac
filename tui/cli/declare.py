"""What a command's declaration is made of. `commands.py` holds the declarations."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from keyword import iskeyword
from typing import Any

SHARED = "project all json limit yes"


class Argument:
    """A positional argument or a flag, as `add_argument` takes it."""

    def __init__(self, *names: str, **options: Any) -> None:
        self.names, self.options = names, options


@dataclass(frozen=True)
class Group:
    """Arguments under a title in the help. Without a title, they exclude each other."""

    arguments: Sequence[Argument]
    title: str = ""
    required: bool = False


@dataclass(frozen=True)
class Form:
    """A way in which an agent may run a command.

    `arguments` are those that it may be given, by their names in `options`, or as name=value.
    """

    arguments: str = ""
    when: Callable[[Namespace], bool] = lambda _: True

    def fits(self, options: Namespace) -> bool:
        """Whether every argument that was given is allowed."""
        allowed = {*SHARED.split(), *self.arguments.split()}
        return all(
            name in allowed or f"{name}={value}" in allowed
            for name, value in vars(options).items()
            if value not in (options.default_of(name), []) and name != "default_of"
        ) and self.when(options)


@dataclass(frozen=True)
class Command:
    """One command: its help, its arguments, its handler, and what an agent may do with it."""

    name: str
    module: str  # in this package. Its function of the same name is imported when the command runs
    help: str
    arguments: Sequence[Argument | Group] = ()
    agents: Sequence[Form] = ()  # inside an agent, any other form is refused
    writes: bool = False  # it takes --yes
    lists: bool = False  # it takes --limit, by default `limit`
    limit: int | None = None
    per_project: bool = True  # it takes --project and --all
    json: bool = True  # and with those, --json

    @property
    def handler(self) -> Callable[[Namespace], None]:
        name = f"{self.name}_" if iskeyword(self.name) else self.name
        module = import_module(f".{self.module}", __package__)
        found: Callable[[Namespace], None] = getattr(module, name)
        return found

    def add_arguments(self, parser: ArgumentParser) -> None:
        for each in self.arguments:
            if isinstance(each, Argument):
                parser.add_argument(*each.names, **each.options)
                continue
            group = (
                parser.add_argument_group(each.title)
                if each.title
                else parser.add_mutually_exclusive_group(required=each.required)
            )
            for argument in each.arguments:
                group.add_argument(*argument.names, **argument.options)


def value(name: str, metavar: str, help: str, **options: Any) -> Argument:
    """Returns a positional argument, or a flag that takes a value."""
    return Argument(name, metavar=metavar, help=help, **options)


def switch(name: str, help: str, **options: Any) -> Argument:
    return Argument(name, action="store_true", help=help, **options)


def choice(name: str, choices: Sequence[str], help: str, **options: Any) -> Argument:
    return Argument(name, choices=[*map(str, choices)], help=help, **options)


def as_a_plan(arguments: str = "") -> Form:
    """Returns the form that only shows its plan, with --dry-run."""
    return Form(f"dry_run {arguments}", lambda options: options.dry_run)


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return min(int(text), 10**9)


def _between(text: str, most: float, wanted: str) -> float:
    try:
        if 0 <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not {wanted}")


def share(text: str) -> float:
    return _between(text, 1, "a number from 0 to 1")


def seconds(text: str) -> float:
    return _between(text, 1e9, "a number of seconds")
