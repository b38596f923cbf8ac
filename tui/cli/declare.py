"""What a command's declaration is made of. `commands.py` holds the declarations."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from keyword import iskeyword
from typing import Any, Self

SHARED = "project all json limit yes"

Condition = Callable[[Namespace], bool]


class Argument:
    """A positional argument or a flag, as `add_argument` takes it."""

    def __init__(self, *names: str, **options: Any) -> None:
        self.names, self.options = names, options

    def add_to(self, parser: ArgumentParser) -> None:
        parser.add_argument(*self.names, **self.options)


class Group:
    """Arguments under a title in the help. Without a title, they exclude each other."""

    def __init__(self, *arguments: Argument, title: str = "", required: bool = False) -> None:
        self.arguments, self.title, self.required = arguments, title, required

    def add_to(self, parser: ArgumentParser) -> None:
        if self.title:
            group = parser.add_argument_group(self.title)
        else:
            group = parser.add_mutually_exclusive_group(required=self.required)
        for argument in self.arguments:
            group.add_argument(*argument.names, **argument.options)


def value(name: str, metavar: str, help: str, **options: Any) -> Argument:
    """Returns a positional argument, or a flag that takes a value."""
    return Argument(name, metavar=metavar, help=help, **options)


def switch(name: str, help: str, **options: Any) -> Argument:
    return Argument(name, action="store_true", help=help, **options)


def choice(name: str, choices: Sequence[str], help: str, **options: Any) -> Argument:
    return Argument(name, choices=[*map(str, choices)], help=help, **options)


JSON = switch("--json", "print one JSON value")
PROJECT = Group(
    value("--project", "DIR", "this project, not the working folder's", default=SUPPRESS),
    switch("--all", "every project", default=SUPPRESS),
)


@dataclass(frozen=True)
class Form:
    """A way in which an agent may run a command."""

    arguments: str  # that it may be given, by their names in `options`, or as name=value
    when: Condition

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
    arguments: Sequence[Argument | Group] = (PROJECT, JSON)
    agents: Sequence[Form] = ()  # inside an agent, any other form is refused

    def takes(self, *arguments: Argument | Group) -> Self:
        """Adds arguments, which the help lists in this order."""
        return replace(self, arguments=[*self.arguments, *arguments])

    def without(self, *usual: Argument | Group) -> Self:
        return replace(self, arguments=[each for each in self.arguments if each not in usual])

    def for_agents(self, arguments: str = "", when: Condition = lambda _: True) -> Self:
        """Lets an agent run the command, with these arguments and the shared ones."""
        return replace(self, agents=[*self.agents, Form(arguments, when)])

    def dry_run_for_agents(self, arguments: str = "") -> Self:
        """Lets an agent see the command's plan."""
        return self.for_agents(f"dry_run {arguments}", when=lambda options: options.dry_run)

    @property
    def handler(self) -> Callable[[Namespace], None]:
        name = f"{self.name}_" if iskeyword(self.name) else self.name
        module = import_module(f".{self.module}", __package__)
        found: Callable[[Namespace], None] = getattr(module, name)
        return found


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
