"""What a shell command is for, judged by the programs that it starts."""

import re
from functools import lru_cache

SEPARATOR = re.compile(r"\|\|?|&&|;|\n")
LAUNCHER = re.compile(
    r"(?:\(|\w+=\S* +|(?:sudo|time|env|npx|bunx|uvx|timeout \S+|python[\d.]* -m"
    r"|(?:uv|poetry|pipx|pdm|hatch) run|(?:bundle|pnpm) exec) +|[\w./\\~-]*[/\\])*"
)
TEST_RUNNER = re.compile(
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|playwright test"
    r"|(?:npm|pnpm|yarn|bun)(?: run)? test|node --test|cargo (?:nextest|test)"
    r"|(?:go|deno|dotnet|mix|swift|make|just|rake|rails|mvnw?|gradlew?|flutter) test)\b"
)
LOOKING = re.compile(
    r"(?:cat|cd|du|echo|fd|file|find|grep|head|less|ls|pwd|rg|sed -n|sort|stat|tail|tree|type|uniq"
    r"|wc|which|git (?:blame|diff|log|ls-files|show|status))(?:\s|$)"
)
TEST_SUMMARY = re.compile(
    r"^(?:=+ .{0,80}\b\d+ (?:passed|failed|errors?)\b|\d+ (?:passed|failed)\b.{0,80} in [\d.]+s"
    r"| {0,8}Tests?:? +\d+ (?:passed|failed)|test result: |--- (?:PASS|FAIL): |Ran \d+ tests? in "
    r"|(?:ok|FAIL)[ \t]+\S{1,200}[ \t]+[\d.]+s$|\d+ examples?, \d+ failures?|Tests run: \d+)",
    re.MULTILINE,
)
ERROR_LINE = re.compile(
    r"^(?:Traceback \(most recent call|(?:error|fatal|panic)[:\[]|warning\[|npm (?:ERR!|error)"
    r"|[\w.]{0,60}(?:Error|Exception): )",
    re.MULTILINE,
)


@lru_cache(maxsize=1)  # each command is asked three questions
def _programs(command: str) -> list[str]:
    steps = (step.strip() for step in SEPARATOR.split(command[:2000]))
    return [LAUNCHER.sub("", step[:200], count=1) for step in steps if step]


def runs_tests(command: str) -> bool:
    return any(TEST_RUNNER.match(program) for program in _programs(command))


def runs_memtui(command: str) -> bool:
    return any(re.match(r"memtui(?:\.exe)?(?:\s|$)", program) for program in _programs(command))


def explores(command: str) -> bool:
    """Whether a command only looks at files."""
    return all(LOOKING.match(program) for program in _programs(command))


def shows_test_results(output: str) -> bool:
    return TEST_SUMMARY.search(output[-2000:]) is not None


def shows_errors(output: str) -> bool:
    """Whether output reads like a failure. A pipe hides the exit code, and `!` gives none."""
    return ERROR_LINE.search(output[:20_000]) is not None
