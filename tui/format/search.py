"""How the app and the commands say why a fact matched."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...core.api.search import Why

LEAST_SHOWN = 0.005


def why_rows(why: "Why") -> dict[str, list[tuple[str, float]]]:
    """Returns the parts of a match's score, the largest first."""
    groups = {"words": why.terms, "bonuses": why.bonuses}
    return {
        title: sorted(shown, key=lambda part: -part[1])
        for title, parts in groups.items()
        if (shown := [(name, part) for name, part in parts.items() if part >= LEAST_SHOWN])
    }


def why_line(why: "Why") -> str:
    rows = (
        f"{title}: {' + '.join(f'{name} {part:.2f}' for name, part in parts)}"
        for title, parts in why_rows(why).items()
    )
    return " · ".join((f"score {why.score:.2f}", *rows))
