"""Folders of rules files and notes, in which each marked line says whether its agent loads it.

tests/core/loading checks memtui against the marks, and tests/e2e the real agents.
"""

import json
import re
from dataclasses import dataclass, field

from memtui.core.loading.claude import project_name
from memtui.core.loading.loader import loaded_files
from support import git

YES, NO = "{YES}\n", "{NO}\n"
MARKED = re.compile(r"(?:YES|NO)-\d+-x*-end")
NOTES = "home/.claude/projects/{shop}/memory/"


@dataclass(frozen=True)
class Case:
    name: str
    agent: str
    files: dict[str, str | dict]  # below a folder with `home` and the repository `shop`
    folder: str = "shop"
    worktree: bool = False  # the folder is one
    variables: dict[str, str] = field(default_factory=dict)

    def lay_out(self, root):
        """Writes the files, and returns the marks that should be loaded."""
        if self.worktree:
            git(root / "shop", "worktree", "add", root / self.folder)
        (root / self.folder).mkdir(parents=True, exist_ok=True)
        marks = []

        def mark(found):
            start = f"{found[1]}-{len(marks)}-"
            marks.append(f"{start.ljust(int(found[2] or 0) - 4, 'x')}-end")
            return marks[-1]

        for name, content in self.files.items():
            path = root / name.format(
                shop=project_name(str(root / "shop")), here=project_name(str(root / self.folder))
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            before = path.read_text() if path.exists() else ""
            if isinstance(content, dict):
                content, before = json.dumps(json.loads(before or "{}") | content), ""
            content = re.sub(r"\{(YES|NO):?(\d*)\}", mark, content.replace("{root}", str(root)))
            path.write_text(content + before, encoding="utf-8")
        return {mark for mark in marks if mark.startswith("YES")}

    def said_to_load(self, root):
        files = loaded_files(self.agent, str(root / self.folder))
        return {*MARKED.findall("\n".join(file.loaded_text for file in files))}


def lines(*runs, width=100, start=""):
    """Runs of lines: so many that are loaded, then so many that aren't, and so on."""
    kinds = ("YES", "NO", "YES")
    return "".join(
        f"{start}{{{kind}:{width}}}\n" * count for kind, count in zip(kinds, runs, strict=False)
    )


def chain(depth):
    """Files that import each other, from shop/i1.md on, of which so many are loaded."""
    return {f"shop/i{n}.md": f"@i{n + 1}.md\n\n{YES if n <= depth else NO}" for n in range(1, 11)}


CASES = [
    Case(
        "rules",
        "claude",
        {
            "home/.claude/CLAUDE.md": f"@~/mine.md\n\n{YES}",
            "home/mine.md": YES,
            "home/.claude/AGENTS.md": NO,
            "home/.claude/rules/a.md": YES,
            "CLAUDE.md": YES,
            "shop/CLAUDE.md": f"<!-- {NO} -->\n\n```\n<!-- {YES} -->\n```\n{YES}",
            "shop/CLAUDE.local.md": YES,
            "shop/AGENTS.md": NO,
            "shop/.claude/CLAUDE.md": YES,
            "shop/.claude/rules/deep/b.md": f"---\nabout: {NO}globs: '*.ts'\n---\n{YES}",
            "shop/.claude/rules/c.mdc": NO,
            "shop/.claude/rules/some.md": f"---\npaths:\n  - 'src/**'\n---\n{NO}",
            "shop/.claude/rules/all.md": f"---\npaths: '**'\n---\n{YES}",
            "shop/src/CLAUDE.md": NO,
        },
    ),
    Case(
        "imports",
        "claude",
        {
            "shop/CLAUDE.md": "@i1.md `@a.md` (@b.md) **@c.md** @d.md#top @e\\ f.md @~/g.md"
            " @h.md.\n```\n@j.md\n```\n\n<!-- @k.md -->\n",
            **chain(4),
            **dict.fromkeys(("shop/a.md", "shop/b.md", "home/g.md", "shop/j.md", "shop/k.md"), NO),
            **dict.fromkeys(("shop/c.md", "shop/d.md", "shop/e f.md", "shop/h.md"), YES),
        },
    ),
    Case(
        "import-from-above",
        "claude",
        {"shop/CLAUDE.md": f"@AGENTS.md\n\n{YES}", "shop/AGENTS.md": NO},
        "shop/src",
    ),
    Case(
        "approved-import",
        "claude",
        {
            "home/.claude.json": {
                "projects": {"{root}/shop": {"hasClaudeMdExternalIncludesApproved": True}}
            },
            "shop/CLAUDE.md": "@../other.md",
            "other.md": YES,
        },
    ),
    Case(
        "fallback",
        "claude",
        {
            **dict.fromkeys(
                ("AGENTS.md", "home/.claude/CLAUDE.md", "shop/.claude/rules/a.md"), YES
            ),
            **dict.fromkeys(
                ("shop/AGENTS.md", "shop/.claude/AGENTS.md", "shop/src/AGENTS.md"), YES
            ),
            "shop/AGENTS.override.md": NO,
        },
        "shop/src",
    ),
    Case(
        "fallback-at-home",
        "claude",
        {"home/.claude/CLAUDE.md": YES, "home/app/AGENTS.md": YES},
        "home/app",
    ),
    Case("hidden-fallback", "claude", {"shop/CLAUDE.local.md": YES, "shop/AGENTS.md": NO}),
    Case(
        "settings",
        "claude",
        {
            "home/.claude/settings.json": {
                "pluginConfigs": {
                    "agents-md@builtin": {
                        "options": {"instructionFiles": "claude-md-and-agents-md"}
                    }
                },
                "claudeMdExcludes": ["**/rules/old*.md"],
                "autoMemoryDirectory": "~/notes",
            },
            **dict.fromkeys(("shop/CLAUDE.md", "shop/AGENTS.md", "home/notes/MEMORY.md"), YES),
            **dict.fromkeys(("shop/.claude/rules/older.md", NOTES + "MEMORY.md"), NO),
        },
    ),
    Case(
        "200-lines",
        "claude",
        {
            NOTES + "MEMORY.md": "\n\n" + lines(200, 30, start="- "),
            NOTES + "note.md": NO,
        },
        "shop/src",
    ),
    Case("25000-characters", "claude", {NOTES + "MEMORY.md": lines(124, 30, start="é" * 100)}),
    Case(
        "memory-off",
        "claude",
        {
            "shop/.claude/settings.local.json": {"autoMemoryEnabled": False},
            "shop/CLAUDE.md": YES,
            NOTES + "MEMORY.md": NO,
        },
        "shop/src",
    ),
    Case(
        "memory-off-by-variable",
        "claude",
        {"shop/CLAUDE.md": YES, NOTES + "MEMORY.md": NO},
        variables={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"},
    ),
    Case(
        "worktree",
        "claude",
        {
            **dict.fromkeys(("shop/CLAUDE.md", "shop/.claude/rules/a.md"), NO),
            **dict.fromkeys(("shop/CLAUDE.local.md", "shop/.claude/worktrees/w/CLAUDE.md"), YES),
            NOTES + "MEMORY.md": YES,
        },
        "shop/.claude/worktrees/w",
        worktree=True,
    ),
    Case(
        "long-name",
        "claude",
        {"home/.claude/projects/{here}/memory/MEMORY.md": YES},
        f"é😀{'a' * 200}",
    ),
    Case(
        "rules",
        "codex",
        {
            "home/.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n',
            **dict.fromkeys(("home/.codex/AGENTS.override.md", "shop/AGENTS.override.md"), YES),
            **dict.fromkeys(("home/.codex/AGENTS.md", "shop/AGENTS.md", "AGENTS.md"), NO),
            "shop/a/TEAM.md": f"@../CLAUDE.md\n<!-- {YES} -->",
            "shop/a/b/AGENTS.md": YES,
            **dict.fromkeys(("shop/a/b/TEAM.md", "shop/CLAUDE.md", "shop/a/b/c/AGENTS.md"), NO),
            "home/.codex/memories/memory_summary.md": NO,
        },
        "shop/a/b",
    ),
    Case(
        "empty-override",
        "codex",
        {
            **dict.fromkeys(("home/.codex/AGENTS.override.md", "shop/AGENTS.override.md"), "\n"),
            "home/.codex/AGENTS.md": YES,
            "shop/AGENTS.md": NO,
        },
    ),
    Case(
        "32768-bytes",
        "codex",
        {
            "home/.codex/AGENTS.md": lines(400),
            "shop/AGENTS.md": lines(300),
            "shop/a/AGENTS.md": lines(24, 10),
            "shop/a/b/AGENTS.md": NO,
        },
        "shop/a/b",
    ),
    Case(
        "own-limit",
        "codex",
        {"shop/.codex/config.toml": "project_doc_max_bytes = 302\n", "shop/AGENTS.md": lines(3, 3)},
    ),
    Case(
        "2500-tokens",
        "codex",
        {
            "home/.codex/config.toml": "features.memories = true\n",
            "home/.codex/memories/memory_summary.md": "\n" + lines(49, 32, 49),
            "home/.codex/memories/MEMORY.md": NO,
            "home/.codex/memories/extensions/ad_hoc/notes/2026-01-01T00-00-00-a.md": NO,
        },
    ),
    Case(
        "second-memory",
        "codex",
        {
            "home/.codex/config.toml": 'features.memories = true\nmemories.version = "v2"\n',
            "home/.codex/memories/memory_summary.md": NO,
            "home/.codex/memories_v2/memory_summary.md": YES,
        },
    ),
    Case(
        "memory-unused",
        "codex",
        {
            "home/.codex/config.toml": "features.memories = true\nmemories.use_memories = false\n",
            "home/.codex/memories/memory_summary.md": NO,
            "shop/AGENTS.md": YES,
        },
    ),
    Case(
        "rules",
        "gemini",
        {
            "home/.gemini/GEMINI.md": f"@mine.md @../out.md\n\n## Gemini Added Memories\n- {YES}",
            "home/.gemini/mine.md": YES,
            "home/out.md": NO,
            "shop/GEMINI.md": f"@i1.md `@a.md` @../b.md @c.md.\n\n{YES}",
            **chain(5),
            **dict.fromkeys(("shop/a.md", "b.md", "shop/c.md", "GEMINI.md", "shop/AGENTS.md"), NO),
            "shop/src/GEMINI.md": YES,
            "shop/src/deep/GEMINI.md": NO,
        },
        "shop/src",
    ),
    Case(
        "names-and-notes",
        "gemini",
        {
            "home/.gemini/settings.json": {"context": {"fileName": "AGENTS.md"}},
            **dict.fromkeys(("home/.gemini/AGENTS.md", "shop/AGENTS.md", "shop/GEMINI.md"), YES),
            "home/.gemini/projects.json": {"projects": {"{root}/shop": "shop"}},
            "home/.gemini/tmp/shop/.project_root": "{root}/shop",
            "home/.gemini/tmp/shop/memory/MEMORY.md": lines(400),
            "home/.gemini/tmp/shop/memory/note.md": NO,
        },
    ),
    Case(
        "rules",
        "copilot",
        {
            "home/.copilot/copilot-instructions.md": YES,
            "home/.copilot/instructions/a.instructions.md": YES,
            "shop/AGENTS.md": f"@i1.md\n\n{YES}",
            **chain(8),
            "shop/GEMINI.md": f"@a.md\n\n{YES}",
            **dict.fromkeys(("shop/src/CLAUDE.md", "shop/.github/copilot-instructions.md"), YES),
            "shop/.github/instructions/all.instructions.md": f"---\napplyTo: '**'\n---\n{YES}",
            "shop/.github/instructions/some.instructions.md": f"---\napplyTo: '*.ts'\n---\n{NO}",
            "shop/.claude/rules/all.md": YES,
            "shop/.claude/rules/some.md": f"---\npaths: 'a/*.ts'\n---\n{NO}",
            **dict.fromkeys(("shop/a.md", "AGENTS.md", "shop/CLAUDE.local.md"), NO),
            **dict.fromkeys(("shop/.claude/CLAUDE.md", "home/.claude/CLAUDE.md"), NO),
        },
        "shop/src",
    ),
    Case("at-the-root", "copilot", {"shop/.claude/CLAUDE.md": NO, "shop/AGENTS.md": YES}),
    Case(
        "rules",
        "opencode",
        {
            "home/.config/opencode/AGENTS.md": YES,
            "shop/AGENTS.md": f"@a.md\n\n{YES}",
            "shop/src/AGENTS.md": YES,
            **dict.fromkeys(
                ("shop/a.md", "AGENTS.md", "shop/CLAUDE.md", "home/.claude/CLAUDE.md"), NO
            ),
        },
        "shop/src",
    ),
]
