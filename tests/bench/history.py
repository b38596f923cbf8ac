"""A year of work with two agents, as transcript files in a home folder. Seeded, so repeatable."""

import os
from random import Random

from language import Language, Project, Topic, zipf
from logs import ClaudeLog, CodexLog

from memtui.core import clock
from support import repository

PROJECTS = 30
LONG_SESSION = 10_000  # events
MEDIAN_SESSION = 100
RECENT_SESSIONS = 40  # those listed above the long one
STATEMENT_SHARE = 0.05  # of prompts
CODEX_SHARE = 0.2


def make_projects(folder):
    """Each project, with the repository that it lives in."""
    language = Language()
    projects = [Project(language, number) for number in range(PROJECTS)]
    for project in projects:
        project.folder = folder / project.name
        if not project.folder.exists():
            repository(project.folder)
    return projects


def write_history(home, projects, events):
    """The long session and the newest few are alike at every size, so that sizes compare."""
    chance, now = Random(events), clock.now()
    for project in projects:
        project.choices.clear()
    events -= write_session(home, projects[0], now - 3 * clock.DAY, LONG_SESSION, Random(0))
    for number in range(1, RECENT_SESSIONS + 1):
        at = now - clock.DAY - number * 3600
        events -= write_session(home, projects[number % 4], at, MEDIAN_SESSION, Random(number))
    sizes = []
    while events > 0:
        sizes.append(min(events, 3000, int(MEDIAN_SESSION * chance.lognormvariate(0, 1.2)) + 3))
        events -= sizes[-1]
    days_ago = sorted((chance.uniform(5, 365) for _ in sizes), reverse=True)
    weights = zipf(len(projects))
    for size, days in zip(sizes, days_ago, strict=True):
        (project,) = chance.choices(projects, cum_weights=weights)
        write_session(home, project, now - days * clock.DAY, size, chance)


def write_session(home, project, at, events, chance):
    """Returns how many events memtui should keep of it in `lite` mode."""
    agent = CodexLog if chance.random() < CODEX_SHARE else ClaudeLog
    log, topic, left = agent(home, project.folder, at, chance), Topic(project, chance), events
    with log.file:
        while left > 0:
            left -= write_turn(log, topic, left)
    os.utime(log.path, (log.at, log.at))
    return events - left


def write_turn(log, topic, most):
    chance = topic.chance
    stated = f" {topic.statement()}" if chance.random() < STATEMENT_SHARE else ""
    log.prompt(topic.prompt() + stated)
    events, steps = 2, topic.length(5)
    for path in chance.sample(topic.paths, min(steps, len(topic.paths))):
        if events >= most:
            break
        events += write_step(log, topic, path)
    log.reply(topic.report())
    return events


def write_step(log, topic, path):
    roll = topic.chance.random()
    if roll < 0.15:
        log.read(path, topic.listing(1200))
        return 0
    if roll < 0.40:
        log.reply(topic.sentences(topic.length(16)))
    elif roll < 0.60:
        log.edit(path, topic.listing(100), topic.listing(150))
    elif roll < 0.88:
        log.run(topic.command(), topic.listing(300))
    elif roll < 0.95:
        summary = f"==== {topic.length(30)} passed in {topic.length(4)}.1s ===="
        log.run(f"pytest -q -k {topic.chance.choice(topic.names)}", f"{path} ....\n{summary}")
        return 2
    else:
        log.run(f"python {path}", topic.failure(), failed=True)
        return 2
    return 1
