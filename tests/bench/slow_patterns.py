"""Looks for code whose time grows faster than its input.

    python tests/bench/slow_patterns.py [--size 4000] [TARGET...]

Each target gets hostile text at one size and at four times that, so a ratio of 4 is linear and 16
is quadratic. A ratio within one run doesn't depend on the machine. Exits 1 if any is too high.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from memtui.core.capture import select
from memtui.core.capture.clean import clean, clean_prompt
from memtui.core.capture.minimize import minimize
from memtui.core.distill.distiller import distill
from memtui.core.redaction import patterns
from memtui.core.redaction.redact import redact
from memtui.core.transcripts.base import Position
from memtui.core.transcripts.readers import reader_for

SAMPLES = Path(__file__).parent.parent / "samples"
GROWTH, TOO_STEEP, NOISE_SECONDS = 4, 9, 0.01
FILLERS = [*" \n\r\t\0aA1-_./\\\"'`([{<*:=,#é", "a ", "a.", "a-", "A1", "\\n", "\\\n", ". ", "\n "]
SECRETS = [
    *(rule.hints.split("|")[0] for rule in (*patterns.SHAPES, *patterns.CONTEXTS)),
    *(f"{command.hints.split('|')[0]} " for command in patterns.COMMANDS),
    *("key=", "password: ", 'token="', "secret: |\n ", "--password ", "the password is ", "eyJ"),
    *("password for ", "<private>", "<token>", 'cookies":[', "Cookie: a=", "curl -u ", "x://a:"),
    *("-----BEGIN PRIVATE KEY-----", "private key " + "Ab1" * 14 + "\n", "AKIA" + "A" * 16),
    *("user,password\n", "| user | password |\n", "password,", "insert into a (b,password) values"),
    *("kind: secret\ndata:\n ", "creds are a:", "Passwort: ", "密码", "use <private> a ", "login("),
    *("pgpass a:", "oracle a/", "htpasswd -b ", "mnemonic abc ", "echo a | chpasswd ", "a1:*:"),
]
MARKUP = [
    *("\x1b[", "\x1b]", "<system-reminder>", "&lt;hook_context ", "A" * 999 + " "),
    *("</system-reminder>", '<pasted_content id="a">\n', '</pasted_content id="a">'),
    *("<a_b>x</a_b>\n", "[Image #1] "),
]
PROSE = [
    *("We use ", "always ", "never use X, ", "we decided to ", "because ", "instead of ", "not "),
    *("Great! ", "Let me know if you have any ", "Please note that ", "```\n", "> ", "- ", "“"),
    *("We use Redis. ", "Redis and ", "http://", "src/"),
    *("a:\n", "- always use x\n", "[Pasted text]", "says "),
]
SHELL = ["sudo ", "A=1 ", "a/", "; ", "=== 1 passed", "ok ", "Error", "python -m "]
WRAPPERS = [
    *("<command-name>", "<bash-stdout>", "# ", "## My request:", "Exit code: 1\n", "Command: "),
    *("*** Add File: ", "I ran the following shell command:\n```sh\n", "<session_context>"),
    *("Workspace Directories:**", "<subagent ", "<shellId: ", "memtui", "<task_result>"),
]


def judge_command(text):
    for name in ("runs_tests", "runs_memtui", "explores", "shows_test_results", "shows_errors"):
        getattr(select, name)(text)


def reading(sample):
    """Puts the text in place of everything that is said in a few records of each kind."""
    whole = sample.suffix == ".json"
    texts = [sample.read_text()] if whole else sample.read_text().splitlines()
    said = ("text", "content", "output", "command", "message", "input", "prompt", "error")

    def marked(record):
        return {k: "@@" if k in said and isinstance(v, str) else v for k, v in record.items()}

    records = (json.loads(text, object_hook=marked) for text in texts)
    kinds = {}
    for record in records:
        kinds.setdefault(frozenset(_names(record)), json.dumps(record))
    template, reader = "\n".join(kinds.values()) + "\n", reader_for(sample)

    def read(text):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, sample.name)).write_text(
                template.replace('"@@"', json.dumps(text))
            )
            return sum(1 for _ in reader.read(path, Position()))

    return read


def _names(value):
    """The keys and types in a record, which tell its kind."""
    if isinstance(value, dict):
        inner = (name for item in value.values() for name in _names(item))
        return [*value, str(value.get("type")), *inner]
    return [name for item in value for name in _names(item)] if isinstance(value, list) else []


def largest(pattern):
    return max(SAMPLES.glob(pattern), key=lambda path: path.stat().st_size)


TARGETS = {
    "redact": (redact, SECRETS),
    "clean": (clean, MARKUP),
    "prompt": (clean_prompt, MARKUP),
    "minimize": (minimize, PROSE),
    "commands": (judge_command, SHELL),
    "distill": (distill, PROSE),
    "claude": (reading(largest("claude-code/projects/*/*.jsonl")), WRAPPERS),
    "codex": (reading(largest("codex/sessions/**/*.jsonl")), WRAPPERS),
    "gemini": (reading(largest("gemini-cli/**/session-*.jsonl")), WRAPPERS),
    "copilot": (reading(largest("copilot-cli/**/events.jsonl")), WRAPPERS),
    "opencode": (reading(SAMPLES / "opencode/export.json"), WRAPPERS),
    "opencode2": (reading(SAMPLES / "opencode2/export-after-upgrade.json"), WRAPPERS),
}


def shapes(openers):
    """(start, what is repeated): each opener over and over, and each before a long run."""
    yield from (("", unit) for unit in (*openers, *FILLERS))
    yield from ((opener, unit) for opener in openers for unit in FILLERS)


def seconds(function, shape, size):
    start, unit = shape
    text = start + unit * (size // len(unit)) + "!"
    began = time.process_time()
    function(text)
    return time.process_time() - began


def measure(function, shape, size, tries=3):
    """The ratio, and seconds for a million characters."""
    large = seconds(function, shape, size * GROWTH)
    if large < NOISE_SECONDS:
        return 0.0, large * 1e6 / (size * GROWTH)
    small = seconds(function, shape, size)
    # Noise, or a step from one way of working to another, is gone at a larger size.
    if large > small * TOO_STEEP and tries > 1 and large < 5:
        return measure(function, shape, size * 2, tries - 1)
    return large / max(small, 1e-6), large * 1e6 / (size * GROWTH)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--size", type=int, default=4000)
    options, steep = parser.parse_args(), 0
    for name in options.targets or TARGETS:
        function, openers = TARGETS[name]
        found = {shape: measure(function, shape, options.size) for shape in shapes(openers)}
        slowest = max(found, key=lambda shape: found[shape][1])
        print(
            f"{name:10}{len(found):5} shapes, steepest {max(r for r, _ in found.values()):4.1f},"
            f" slowest {found[slowest][1]:5.1f} s/MB on {slowest!r}",
            flush=True,
        )
        for shape, (ratio, _) in found.items():
            if ratio > TOO_STEEP:
                steep += 1
                print(f"    {ratio:4.1f} on {shape!r}")
    return bool(steep)


if __name__ == "__main__":
    sys.exit(main())
