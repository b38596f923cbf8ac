"""The `[model]` table of config.toml. No variable and no repository's file can set any of it."""

import ipaddress
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from ..clock import parse_iso

KEY_VARIABLE = "MEMTUI_MODEL_KEY"
BATCH_TOKENS, LOCAL_BATCH_TOKENS = 6000, 2400


@dataclass(frozen=True)
class ModelSettings:
    via: str = ""  # an agent's name, or a URL
    enabled: bool = True
    name: str = ""
    since: float = 0.0  # sessions that ended before this are not sent
    daily_calls: int = 20
    batch_tokens: int | None = None
    timeout_seconds: float = 180.0
    exclude: tuple[str, ...] = ()
    routing: Mapping[str, str] | None = field(default=None, hash=False)

    @property
    def is_on(self) -> bool:
        return self.enabled and bool(self.via)

    @property
    def batch_size(self) -> int:
        """Tokens in a batch. Local servers often have 4,096 for the request and its answer."""
        return self.batch_tokens or (LOCAL_BATCH_TOKENS if self.is_local else BATCH_TOKENS)

    @property
    def is_url(self) -> bool:
        return "://" in self.via

    @property
    def is_local(self) -> bool:
        host = (urlsplit(self.via).hostname or "") if self.is_url else ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def _via(value: object) -> str:
    via = value if isinstance(value, str) else ""
    with suppress(ValueError):  # from a bad host or port
        is_url = re.fullmatch(r"https?://[!-~]+", via) and not re.search("[@?#]", via)
        url = urlsplit(via)
        if re.fullmatch("[a-z]+", via) or (is_url and url.hostname and url.port != 0):
            return via
    raise ValueError("an agent's name or an http(s) URL, with no key, query or password in it")


def _name(value: object) -> str:
    """It becomes an argument, which on Windows passes through cmd.exe."""
    if not isinstance(value, str) or not re.fullmatch(r"(?:[\w@][\w.:/@+\[\]-]{0,200})?", value):
        raise ValueError("a model's name, such as haiku or qwen3:8b")
    return value


def _moment(value: object) -> float:
    try:
        return parse_iso(str(value) if isinstance(value, date | str) else "")
    except ValueError:
        raise ValueError("a date, such as 2026-11-03") from None


def _whole(least: int, most: float = math.inf) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if type(value) is not int or not least <= value <= most:
            span = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"a whole number {span}")
        return value

    return parse


def _seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 3600:
        raise ValueError("a number of seconds above 0, up to 3600")
    return value


def _variables(value: object) -> Mapping[str, str]:
    if not isinstance(value, dict) or not all(isinstance(v, str) for v in value.values()):
        raise ValueError("a table of variables and their text")
    return value


MODEL_KEYS: dict[str, Callable[[object], Any]] = {
    "via": _via,
    "name": _name,
    "since": _moment,
    "daily_calls": _whole(0),
    "batch_tokens": _whole(1000, 100_000),
    "timeout_seconds": _seconds,
    "routing": _variables,
}
