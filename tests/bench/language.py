"""Text for a made-up history: Zipf-distributed words, with each project's own names and paths."""

import re
import sysconfig
from collections import Counter
from itertools import accumulate
from pathlib import Path
from random import Random

VOCABULARY_SIZE = 120_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
# Strewn at random, these would make facts that the history doesn't count on.
CUES = "always avoid decided don i instead must never prefer remember should use uses using we"
EXTENSIONS = ["py", "ts", "tsx", "go", "rs", "sql", "md", "yaml"]
RIVALS = [
    ["PostgreSQL", "MySQL", "SQLite", "MongoDB"],
    ["React", "Vue", "Svelte", "Angular"],
    ["pytest", "unittest"],
    ["npm", "pnpm", "yarn"],
    ["Django", "Flask", "FastAPI"],
    ["Kafka", "RabbitMQ"],
]
REQUESTS = ["Fix the", "Can you look at the", "Add a", "Now update the", "Explain the", "Check the"]
QUESTIONS = ["Why does the", "Is there a", "What about the", "How does the"]


def english():
    """Real words, the commonest first, from the comments and docstrings of Python's library."""
    counts = Counter()
    for source in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        text = source.read_text(errors="replace")
        for prose in re.findall(r'(?s:""".*?""")|# .*', text):
            counts.update(re.findall(r"\b(?:a|[a-z]{2,14})\b", prose.lower()))
    return [word for word, _ in counts.most_common() if word not in CUES.split()]


def zipf(count, flattening=2):
    return list(accumulate(1 / (rank + flattening) ** 1.1 for rank in range(count)))


class Language:
    def __init__(self):
        chance, words = Random(0), dict.fromkeys(english())
        self.nouns = [word for word in list(words)[150:4000] if len(word) > 3]
        while len(words) < VOCABULARY_SIZE:
            words["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4)))] = None
        self.words, self.weights = list(words), zipf(VOCABULARY_SIZE)


class Project:
    """A code base: what its parts, files and identifiers are called, and what is said about it."""

    def __init__(self, language, number):
        self.language, chance = language, Random(f"project {number}")
        nouns = chance.sample(language.nouns, 400)
        self.name = f"{nouns[0]}-{chance.choice(['api', 'web', 'cli', 'sync'])}"
        self.identifiers = [_identifier(chance, nouns) for _ in range(3000)]
        self.paths = [
            f"src/{chance.choice(nouns[:12])}/{_identifier(chance, nouns)}.{extension}"
            for extension in chance.choices(chance.sample(EXTENSIONS, 3), k=500)
        ]
        self.nouns = nouns
        self.source = "\n".join(Topic(self, chance).code(6) for _ in range(150))
        self.choices = []  # (a part of the project, the tools it could use, the one it does)


def _identifier(chance, nouns):
    first, *rest = chance.sample(nouns, chance.randint(2, 3))
    if chance.random() < 0.5:
        return "_".join([first, *rest])
    return first + "".join(map(str.capitalize, rest))


class Topic:
    """What one session is about. Its few words come up again and again, as real ones do."""

    def __init__(self, project, chance):
        self.project, self.chance = project, chance
        self.paths = chance.sample(project.paths, 12)
        self.names = chance.sample(project.identifiers, 20)
        self.own = [*chance.sample(project.nouns, 12), *self.names, *self.paths[:4]]

    def length(self, median, spread=0.8):
        return max(2, min(int(median * self.chance.lognormvariate(0, spread)), median * 30))

    def words(self, count):
        chance, language = self.chance, self.project.language
        found = chance.choices(language.words, cum_weights=language.weights, k=count)
        for _ in range((count + 4) // 8):
            found[chance.randrange(count)] = chance.choice(self.own)
        return " ".join(found)

    def sentences(self, count):
        said = (self.words(min(14, count - done)) for done in range(0, count, 14))
        return " ".join(f"{words[0].upper()}{words[1:]}." for words in said)

    def code(self, lines):
        names = [self.chance.sample(self.names, 3) for _ in range(lines)]
        return "\n".join(f"    {a} = {b}({c}, {self.chance.randrange(99)})" for a, b, c in names)

    def listing(self, median):
        start = self.chance.randrange(len(self.project.source) // 2)
        return self.project.source[start : start + self.length(median)]

    def prompt(self):
        """A request, and maybe questions: random words in a statement would pass for a fact."""
        request = f"{self.chance.choice(REQUESTS)} {self.words(self.length(7, 0.4))}"
        more = self.length(20) // 10 if self.chance.random() < 0.4 else 0
        asked = (f" {self.chance.choice(QUESTIONS)} {self.words(10)}?" for _ in range(more))
        return f"{request}{'?' if request.startswith('Can') else '.'}{''.join(asked)}"

    def report(self):
        points = (f"- `{self.chance.choice(self.names)}`: {self.words(9)}" for _ in range(3))
        code = f"\n\n```python\n{self.code(4)}\n```" if self.chance.random() < 0.2 else ""
        return f"{self.sentences(self.length(45))}\n\n" + "\n".join(points) + code

    def command(self):
        path, name = self.chance.choice(self.paths), self.chance.choice(self.names)
        commands = [
            f"rg -n {name} {path.rpartition('/')[0]}",
            f"git diff {path}",
            f"sed -n '1,{self.length(80)}p' {path}",
            f"git show {self.chance.getrandbits(28):07x} --stat",
            f'git commit -am "{self.words(6)}"',
            f"make build && ./bin/{self.project.name} --{self.own[0]} {path}",
        ]
        return self.chance.choice(commands)

    def failure(self):
        frames = "".join(
            f'  File "{path}", line {self.length(120)}, in {self.chance.choice(self.names)}\n'
            for path in self.chance.sample(self.paths, 3)
        )
        return f"Traceback (most recent call last):\n{frames}ValueError: {self.words(8)}"

    def statement(self):
        """Something worth remembering. One in twenty-five goes against an earlier choice."""
        chance, choices = self.chance, self.project.choices
        a, b, c = chance.sample(self.project.nouns, 3)
        name, roll = chance.choice(self.names), chance.random()
        if choices and roll < 0.06:
            part, tools, tool = choices.pop(chance.randrange(len(choices)))
            rival = chance.choice([other for other in tools if other != tool])
            if roll < 0.04:
                return f"We use {rival} for the {part}."
            return f"We switched from {tool} to {rival} for the {part}."
        if roll < 0.3:
            tools = chance.choice(RIVALS)
            choices.append((part := f"{a} {b}", tools, tool := chance.choice(tools)))
            return f"We use {tool} for the {part}."
        statements = [
            f"Always run the {a} {b} checks before changing {name}.",
            f"Never import {name} from the {a} {b} module.",
            f"We decided to keep the {a} {b} in {name} because the {c} is slow.",
            f"I prefer short {a} functions in the {b} {c} module.",
        ]
        return chance.choice(statements)
