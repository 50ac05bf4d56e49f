"""The table of which host reads which of a team's files. Hooks use it, so it imports little."""

from collections.abc import Mapping

AGENTS, CLAUDE, GEMINI = "AGENTS.md", "CLAUDE.md", "GEMINI.md"
NESTED = (AGENTS, CLAUDE, GEMINI)
"""The files that any folder can have for itself."""
PERSONAL = ("CLAUDE.local.md", "AGENTS.override.md")
"""The files that one person keeps in any folder, and has git ignore."""
CLAUDE_RULES, CURSOR_RULES = ".claude/rules", ".cursor/rules"
COPILOT_RULES, CLINE_RULES = ".github/instructions", ".clinerules"
RULE_SUFFIX = {
    CLAUDE_RULES: ".md",
    CURSOR_RULES: ".mdc",
    COPILOT_RULES: ".instructions.md",
    CLINE_RULES: "",
}
"""How a file's name must end for the hosts to load it from each folder of rules."""
GLOB_BREAKERS = {CURSOR_RULES: (",", " #", "---", "\n"), COPILOT_RULES: (",",)}
"""What a glob must not hold in each folder of rules, because its host would cut the glob there."""


class Reads:
    """What one host loads by itself. Not a NamedTuple, which every hook would pay to build."""

    def __init__(
        self,
        nested: tuple[tuple[str, ...], ...],
        at_root: tuple[str, ...] = (),
        rule_folders: tuple[str, ...] = (),
        *,
        displaced_by: Mapping[str, tuple[str, ...]] = {},
        perhaps: tuple[str, ...] = (),
        nested_after: tuple[str, ...] = (),
        has_nested_rules: bool = False,
        includes_in: tuple[str, ...] = (),
        reads_above_root: bool = False,
        most_bytes: int = 1 << 30,
        briefs_sub_agents: bool = False,
        bare_agents: tuple[str, ...] = (),
        rereads_on_resume: bool = False,
        rereads_on_compaction: bool = False,
        rereads_for_each_prompt: bool = False,
        may_prompt_first: bool = False,
    ) -> None:
        self.nested = nested
        """In each folder, the first of each group that exists."""
        self.at_root, self.rule_folders = at_root, rule_folders
        self.has_nested_rules = has_nested_rules
        """Any folder may have its own folder of rules, for the files below it."""
        self.displaced_by = displaced_by
        """A file that it reads nowhere, once one of some others is where it starts, or above."""
        self.perhaps = perhaps
        """Files that are meant for it, but that it was never seen to load."""
        self.nested_after = nested_after
        """The tools after which it loads a folder's own file, and the rules for that path."""
        self.includes_in = includes_in
        """The files whose `@path` lines it follows."""
        self.reads_above_root, self.most_bytes = reads_above_root, most_bytes
        self.briefs_sub_agents = briefs_sub_agents
        """Whether a sub-agent starts with the files that its parent did."""
        self.bare_agents = bare_agents
        """The types of sub-agent that start without any of these files."""
        self.rereads_on_resume = rereads_on_resume
        self.rereads_on_compaction = rereads_on_compaction
        self.rereads_for_each_prompt = rereads_for_each_prompt
        self.may_prompt_first = may_prompt_first
        """Whether the hook for its first prompt can overtake the one for its start."""

    @property
    def files(self) -> tuple[str, ...]:
        return (*(name for group in self.nested for name in group), *self.at_root, *self.perhaps)


_CLAUDE_FILES = (CLAUDE, f".claude/{CLAUDE}")
# The first host to read a file is the one that the file is named for.
READS = {
    "codex": Reads((("AGENTS.override.md", AGENTS),), most_bytes=32 * 1024, briefs_sub_agents=True),
    "claude": Reads(
        ((CLAUDE, AGENTS), (f".claude/{CLAUDE}",)),
        rule_folders=(CLAUDE_RULES,),
        displaced_by={AGENTS: (*_CLAUDE_FILES, "CLAUDE.local.md")},
        nested_after=("Read", "Edit"),
        includes_in=(CLAUDE, AGENTS),
        reads_above_root=True,
        briefs_sub_agents=True,
        bare_agents=("Explore", "Plan"),
        rereads_on_resume=True,
        rereads_on_compaction=True,
    ),
    "gemini": Reads(
        ((GEMINI,),),
        perhaps=(f".gemini/{GEMINI}",),
        nested_after=("read_file", "replace"),
        includes_in=(GEMINI,),
    ),
    "cursor": Reads(
        ((AGENTS,),),
        (".cursorrules",),
        (CURSOR_RULES,),
        nested_after=("Read",),
        has_nested_rules=True,
    ),
    "copilot": Reads(
        ((AGENTS,), (CLAUDE,), (GEMINI,)),
        (".github/copilot-instructions.md",),
        (CLAUDE_RULES, COPILOT_RULES),
        nested_after=("view", "Read"),
        includes_in=(CLAUDE, AGENTS, "copilot-instructions.md"),
        rereads_on_resume=True,
        may_prompt_first=True,
    ),
    "opencode": Reads(((AGENTS, CLAUDE),), nested_after=("read",), rereads_for_each_prompt=True),
    "cline": Reads(((AGENTS,),), (CLINE_RULES,), (CLINE_RULES,)),
}
FILES = tuple(dict.fromkeys(name for reads in READS.values() for name in reads.files))
"""Every instruction file, as a path from the folder that it is for."""
_ENDINGS = tuple(f"/{name}" for name in FILES)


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
    for folder, end in RULE_SUFFIX.items():
        if path.endswith(end) and f"/{folder}/" in path:
            return True
    folder, _, name = path.rpartition("/")
    if folder.endswith(("/.claude", "/.gemini")):
        return f"{folder.rpartition('/')[2]}/{name}" in FILES
    return path.endswith(_ENDINGS)
