"""The table of which host reads which of a team's files. Hooks use it, so it imports little."""

from collections.abc import Mapping
from typing import NamedTuple

AGENTS, CLAUDE, GEMINI = "AGENTS.md", "CLAUDE.md", "GEMINI.md"
NESTED = (AGENTS, CLAUDE, GEMINI)
"""The files that any folder can have for itself."""
CLAUDE_RULES, CURSOR_RULES = ".claude/rules", ".cursor/rules"
COPILOT_RULES, CLINE_RULES = ".github/instructions", ".clinerules"
RULE_SUFFIX = {
    CLAUDE_RULES: ".md",
    CURSOR_RULES: ".mdc",
    COPILOT_RULES: ".instructions.md",
    CLINE_RULES: "",
}
"""How a file's name must end for the hosts to load it from each folder of rules."""


class Reads(NamedTuple):
    """What one host loads by itself."""

    nested: tuple[tuple[str, ...], ...]
    """In each folder, the first of each group that exists."""
    at_root: tuple[str, ...] = ()
    rule_folders: tuple[str, ...] = ()
    displaced_by: Mapping[str, tuple[str, ...]] = {}
    """A file that it reads nowhere, once one of some others is where it starts, or above."""
    perhaps: tuple[str, ...] = ()
    """Files that are meant for it, but that it was never seen to load."""
    nested_after: tuple[str, ...] = ("read",)
    """After which of `read` and `edit` it loads a folder's own file."""
    loads_plain_rules: bool = False
    """Whether a rule file without front matter is always loaded."""
    follows_includes: bool = False
    most_bytes: int = 1 << 30

    @property
    def files(self) -> tuple[str, ...]:
        return (*(name for group in self.nested for name in group), *self.at_root, *self.perhaps)


_CLAUDE_FILES = (CLAUDE, f".claude/{CLAUDE}")
# The first host to read a file is the one that the file is named for.
READS = {
    "codex": Reads((("AGENTS.override.md", AGENTS),), nested_after=(), most_bytes=32 * 1024),
    "claude": Reads(
        ((*_CLAUDE_FILES, AGENTS),),
        rule_folders=(CLAUDE_RULES,),
        displaced_by={AGENTS: (*_CLAUDE_FILES, "CLAUDE.local.md")},
        nested_after=("read", "edit"),
        loads_plain_rules=True,
        follows_includes=True,
    ),
    "gemini": Reads(
        ((GEMINI,),),
        perhaps=(f".gemini/{GEMINI}",),
        nested_after=("read", "edit"),
        follows_includes=True,
    ),
    "cursor": Reads(((AGENTS,),), (".cursorrules",), (CURSOR_RULES,)),
    "copilot": Reads(
        ((AGENTS,), (CLAUDE,), (GEMINI,)),
        (".github/copilot-instructions.md",),
        (CLAUDE_RULES, COPILOT_RULES),
        follows_includes=True,
    ),
    "opencode": Reads(((AGENTS, CLAUDE),)),
    "cline": Reads(((AGENTS,),), (CLINE_RULES,), (CLINE_RULES,)),
}
FILES = tuple(dict.fromkeys(name for reads in READS.values() for name in reads.files))
"""Every instruction file, as a path from the folder that it is for."""


def owner(path: str) -> str | None:
    """The host that a file is meant for, whatever its letter case."""
    path = f"/{path}".lower()
    # The folder first: `.claude/rules/gemini.md` is a rule about Gemini.
    for host, reads in READS.items():
        if any(f"/{folder}/" in path for folder in reads.rule_folders):
            return host
    for host, reads in READS.items():
        if any(path.endswith(f"/{name.lower()}") for name in reads.files):
            return host
    return None


def is_loaded(path: str) -> bool:
    """Whether some host loads a file of exactly this name and place."""
    path = f"/{path}"
    if any(f"/{folder}/" in path and path.endswith(end) for folder, end in RULE_SUFFIX.items()):
        return True
    folder, _, name = path.rpartition("/")
    if folder.endswith(("/.claude", "/.gemini")):
        return f"{folder.rpartition('/')[2]}/{name}" in FILES
    return any(path.endswith(f"/{name}") for name in FILES)
