"""Stored text in Obsidian's Markdown and YAML, where it must never turn into markup."""

import re
from collections.abc import Mapping

import yaml

from ...text.display import printable
from ...text.markdown import code_block

JOINER = "\u2060"  # invisible. It parts a pair of signs where a backslash would show.
# Dataview runs a code span that starts with = or $=, so only plain ones stay code.
CODE_SPAN = re.compile(r"(?<!`)(`(?![\s=$])[^`\\\[\]<>%|\n]+`)(?!`)")
SIGNS = re.compile(
    r"""[\\`*\[\]<|$%^] | (?<![^\W_])_ | _(?![^\W_]) | (?<![^\W_])\# | &(?=\#?\w+;)
    | ~(?=.*~) | (?<==)= | =(?==) | (?<=:): | (?<!http)(?<!https):(?=//)""",
    re.VERBOSE,
)
BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+>=~:]))")
NOT_IN_A_LABEL = re.compile(r"[\\*\[\]<|$%^`]|(?<!\w)[#_]|==|~~|::|&#?\w+;")


def escaped(text: str) -> str:
    """One line that reads as it was typed, wherever in a line it is put."""
    pieces = CODE_SPAN.split(" ".join(printable(text).split()))
    pieces[::2] = [SIGNS.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return BLOCK_START.sub(r"\1\\", "".join(pieces))


def code(text: str) -> str:
    return escaped(f"`{text}`" if CODE_SPAN.fullmatch(f"`{text}`") else text)


def quoted(text: str) -> str:
    return "\n".join(f"> {escaped(line)}".rstrip() for line in text.strip().split("\n"))


def fenced(text: str) -> str:
    """Templater and Dataview act even inside a fence, so their openings are broken."""
    text = printable(text).strip("\n").replace("<%", f"<{JOINER}%")
    text = re.sub(r"\A(?=\s*\$?=)", JOINER, text)
    return code_block(text, "text")


def wikilink(target: str, text: str, stand_in: str = "open") -> str:
    """Nothing can be escaped inside a link, so text with signs in it goes in front of one."""
    label = CODE_SPAN.sub(lambda span: span[0][1:-1], " ".join(printable(text).split()))
    if label and not NOT_IN_A_LABEL.search(label):
        return f"[[{target}|{label}]]"
    return f"{escaped(text)} ([[{target}|{stand_in}]])".lstrip()


def property_text(text: str) -> str:
    """Obsidian makes a link of a property that looks like one, however it is quoted."""
    return re.sub(r"(?<=\[)(?=\[)|(?<=\])(?=\()|(?<=<)(?=%)", JOINER, printable(text))


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # lists as Obsidian writes them

    def ignore_aliases(self, data: object) -> bool:
        return True


def _string(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Obsidian reads YAML 1.2, which finds numbers that PyYAML doesn't, such as 1e3."""
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z0-9_./-]*", text)
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if is_word else '"')


_Dumper.add_representer(str, _string)


def as_yaml(values: Mapping[str, object]) -> str:
    return yaml.dump(dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
