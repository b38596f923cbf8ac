"""A fact as one entry of a list."""

from textual.content import Content

from ...core.model import Fact, Status
from ..format import words
from .lines import MUTED, text

STATUS_STYLES = {
    Status.PROPOSED: "$text-warning",
    Status.CURRENT: "$text-success",
    Status.DISPUTED: "bold $text-error",
}


def status_mark(fact: Fact) -> Content:
    return text((f"{words.STATUS_MARKS[fact.status]} ", STATUS_STYLES.get(fact.status, MUTED)))


def fact_words(fact: Fact) -> Content:
    return text((fact.text, "" if fact.status in STATUS_STYLES else MUTED))
