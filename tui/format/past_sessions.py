"""A reading of past history in words: what it would send and cost, and how it went."""

from typing import TYPE_CHECKING

from ...core.agents import agent_label
from ...core.text.display import plural
from . import words
from .model import model_label, recipient, tally_words

if TYPE_CHECKING:
    from ...core.api.model import HistoryPlan, HistoryRun

SKILL = "ask any connected agent to use its memtui-read-history skill"


def plan_rows(plan: "HistoryPlan") -> dict[str, str]:
    """Returns the labelled rows that the person agrees to. The longest comes last."""
    settings, projects = plan.settings, plan.projects
    where = projects[0][0] if len(projects) == 1 else plural(len(projects), "project")
    since = f" since {words.moment(settings.since)}" if settings.since else ""
    agents = [f"{count:,} from {agent_label(agent)}" for agent, count in plan.agents.items()]
    whose = f"all from {agent_label(*plan.agents)}" if len(agents) == 1 else ", ".join(agents)
    listed = ", ".join(f"{name} ({count:,})" for name, count in projects)
    rows = {
        "Sessions": f"{len(plan.sessions):,} in {where}{since}: {whose}",
        "Read by": f"{model_label(settings)}, with no tools",
        "Sent to": f"{recipient(settings)}. {_crossing(plan)}Secrets are removed first.",
        "Cost": _cost(plan),
        "Left out": left_out(plan),
        "In order": listed if len(projects) > 1 else "",
    }
    return {name: row for name, row in rows.items() if row}


def left_out(plan: "HistoryPlan") -> str:
    return (
        f"{plural(plan.left_out, 'session')}: excluded, paused or scripted" if plan.left_out else ""
    )


def nothing_to_read(plan: "HistoryPlan") -> str:
    where = "" if plan.view.project_id is None else " in this project"
    barred = f" Left out: {left_out(plan)}." if plan.left_out else ""
    return f"No session{where} is left for a model to read.{barred}"


def _crossing(plan: "HistoryPlan") -> str:
    """Names the other agents, whose sessions this reader's vendor would not have seen."""
    if plan.settings.is_local:
        return ""
    others = [agent_label(agent) for agent in plan.agents if agent != plan.settings.via]
    if not others:
        return ""
    named = " and ".join(filter(None, (", ".join(others[:-1]), others[-1])))
    too = " too" if len(others) < len(plan.agents) else ""
    return f"It gets your {named} sessions{too}. "


def _cost(plan: "HistoryPlan") -> str:
    cost = plan.cost
    tokens = round(cost.tokens, 2 - len(str(cost.tokens)))  # two digits, as it is an estimate
    sampled = ", going by a sample" if cost.is_sampled else ""
    return (
        f"About {plural(cost.calls, 'call')} and {tokens:,} tokens{sampled}, plus the answers."
        " No daily cap applies."
    )


def found_so_far(run: "HistoryRun") -> str:
    return f"{plural(run.tally.added, 'fact')}, {run.tally.proposed:,} proposed"


def run_summary(run: "HistoryRun") -> str:
    read = plural(run.sessions, "session")
    if run.read < run.sessions:
        read = f"{run.read:,} of {read}"
    if run.calls == bool(run.fault):  # none was answered
        return f"Read {read}."
    spent = f"{plural(run.calls, 'call')}, about {run.tokens:,} tokens"
    return f"Read {read} in {spent}: {tally_words(run.tally)}."
