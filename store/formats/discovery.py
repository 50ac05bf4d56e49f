"""Finds the files that memtui can import: by name and place, and in doubt by their text."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.store.formats.host_text import CODE_BLOCK
from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository

# Folders that hold documents about the folder above them.
_SHELF = r"(?:(?:docs?|tasks|notes|memory|architecture|\.[\w-]+)/)*"
_KINDS = {
    "instructions": r"(?:\.claude/|\.gemini/)?(?:agents|claude|gemini)\.md"
    r"|\.cursorrules|\.clinerules|\.github/copilot-instructions\.md",
    "rule file": r"\.claude/rules/.+\.md|\.cursor/rules/.+\.mdc?|\.clinerules/.+\.(?:md|txt)"
    r"|\.github/instructions/.+\.md",
    "skill": r"(?:\.[\w-]+/)?skills/(?:[^/]+/)+skill\.md",
    "auto memory": r"\.claude/agent-memory/.+\.md",
    "notebook": r"\.serena/memories/.+\.md|memory-bank/.+\.md",
    "facts": r"docs/memory/facts\.md",
    "log": r"docs/memory/memory-log\.jsonl",
    "graph": _SHELF + r"memory\.jsonl",
    "checklist": _SHELF + r"review[-_]checklist\.md",
    "decisions": _SHELF + r"decisions?(?:[-_]log)?\.md",
    "record": _SHELF
    + r"(?:adrs?|decisions|decision-records)/(?!.*template)(?:adr[-_]?)?\d[^/]*\.md",
    "lessons": _SHELF + r"lessons(?:[-_]learned)?\.md",
    "rules": _SHELF + r"rules\.md",
}
_PATTERN = "(?i)((?:[^/]+/)*?)(?:" + "|".join(f"({shape})" for shape in _KINDS.values()) + ")"
_ENDINGS = (".md", ".mdc", ".jsonl", "rules", ".txt")
_WORDS = r"(?i)agent|claude|gemini|rules|instructions|skill|memor|checklist|decision|adr|lessons"

_AGENT_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_PAGES = (
    r"(?i)(?:^|/)(?:[^/]*[-_])?(?:docs?|documentation|guides?|tutorials?|manuals?|references?|wiki"
    r"|book|site|website|content|pages|posts|blog|courses?)(?:[-_][^/]*)?(?:/|$)"
)
_NOT_CODE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg")
_SAMPLED_BYTES = 64 * 1024
_DATED = (
    r"^(?:#+ .{0,120}?|[-*+|][ *~\[]{0,5}|[-* ]{0,5}date\W{1,6})"
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[./]\d\d?[./]\d{4}|\w{3,9}\.? \d\d?, \d{4})"
)
_DECIDED = (
    rf"{_DATED}|^[#*|\[ -]{{1,9}}(?:(?:ADR|DR|DEC|D)[- #]?|Decision #?)\d"
    r"|\bstatus\W{1,9}(?:accepted|proposed|superse[dc]ed|rejected|deprecated|decided|approved)"
    r"|^[-*+ ]{0,9}(?:why|rationale|ruled[ _-]out|alternatives considered)\**:"
    r"|^#+ (?:decision outcome|consequences|considered options) *$|\bwe (?:decided|chose)\b"
    r"|^# .{0,60}\b(?:decision (?:log|record)|(?:design|architectur\w+|technical) decisions)"
    r"|^\| *decision *\|.{0,200}\b(?:why|rationale|reason|date|status)\b"
)
# What shows that a file with one of these everyday names is a team's memory.
_SIGNS = {
    "decisions": _DECIDED,
    "record": _DECIDED,
    "lessons": rf"{_DATED}|^#+ .{{0,60}}\blessons learn|^[-*+ ]{{0,9}}(?:mistake|root cause)\**:",
    "rules": r"(?:^[-*+\d. ]{2,6}(?:always|never|do not|don't|avoid|prefer|must)\b.*\n+){2}"
    r"|^# .{0,60}\b(?:agent|assistant|coding|project|team) rules",
    "graph": r'"entityType"|"relationType"',
}
_BANK_NAMES = ("projectbrief.md", "activecontext.md", "systempatterns.md", "techcontext.md")
# Spelled as hosts look for them.
_READ_BY_HOSTS = (
    r"(?:.+/)?(?:(?<!\.claude/)(?<!\.gemini/)(?:AGENTS|CLAUDE|GEMINI)\.md|\.claude/CLAUDE\.md"
    r"|\.gemini/GEMINI\.md|\.cursorrules|\.clinerules(?:/.+)?|\.claude/rules/.+\.md"
    r"|\.cursor/rules/.+\.mdc|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md"
    r"|docs/memory/facts\.md)"
)


class Original(NamedTuple):
    """A file in which a team already keeps what its agents should know."""

    path: str
    """From the root, or absolute if it lies outside the repository."""
    kind: str
    scope: str
    size: int = 0
    same_as: str = ""
    """The file that this one is a link to."""


def discover(repository: Repository, paths: Sequence[str]) -> list[Original]:
    """The originals among these paths. A link that leads out of the repository is not one."""
    found = []
    may_be = re.compile(_WORDS).search
    is_meant = _Survey(repository, paths).is_meant
    for path in paths:
        if path.lower().endswith(_ENDINGS) and may_be(path) and (original := recognise(path)):
            on_disk = repository.locate(path)
            if os.path.isfile(on_disk) and repository.contains(on_disk) and is_meant(original):
                real = repository.resolve(on_disk).path
                twin = recognise(real) if real != path else None
                same_as = real if twin and is_meant(twin) else ""
                found.append(original._replace(size=os.path.getsize(on_disk), same_as=same_as))
    return found + _auto_memory(repository)


class _Survey:
    """Tells a team's memory from a page that happens to have its name."""

    def __init__(self, repository: Repository, paths: Sequence[str]) -> None:
        self._repository, self._paths = repository, paths

    def is_meant(self, original: Original) -> bool:
        path, kind, scope = original.path, original.kind, original.scope
        if kind != "skill" and not self._skill_folders.isdisjoint(pathname.ancestors(path)):
            return False
        if kind == "instructions" and _is_miscased(path):
            is_in_place = pathname.parent(path) != scope or not scope
            # Under `.claude/commands/` and the like, it names a command.
            is_aside = re.search(_PAGES, scope) or "/." in f"/{scope}"
            return is_in_place or (not is_aside and scope in self._folders_with_code)
        if kind == "skill":
            return path.endswith("/SKILL.md") or not re.search(_PAGES, scope)
        if kind == "notebook" and "/.serena/" not in f"/{path}" and re.search(_PAGES, scope):
            return scope in self._scopes_with_bank
        # A nested rules.md is far more often a product's manual than a team's rules.
        if kind == "rules" and scope:
            return False
        return kind not in _SIGNS or _is_in_usual_place(original) or self._shows_signs(original)

    def _shows_signs(self, original: Original) -> bool:
        try:
            with open(self._repository.locate(original.path), "rb") as file:
                text = file.read(_SAMPLED_BYTES).decode("utf-8-sig", "replace")
        except OSError:
            return False
        # A site's front matter dates every page, and sample code can say anything.
        text = re.sub(r"\A---\n(?s:.*?)\n---", _status_only, text.replace("\r\n", "\n"))
        prose = re.sub(CODE_BLOCK, "", text)
        return bool(re.search(f"(?im){_SIGNS[original.kind]}", f"{prose}\n"))

    @cached_property
    def _folders_with_code(self) -> set[str]:
        folders = {pathname.parent(p) for p in self._paths if not p.lower().endswith(_NOT_CODE)}
        return {above for folder in folders for above in pathname.ancestors(folder)}

    @cached_property
    def _skill_folders(self) -> set[str]:
        """All that such a folder holds is part of the skill, whatever its name."""
        named = (recognise(path) for path in self._paths if path.endswith("/SKILL.md"))
        return {pathname.parent(o.path) for o in named if o and o.kind == "skill"}

    @cached_property
    def _scopes_with_bank(self) -> set[str]:
        named = (recognise(path) for path in self._paths if path.lower().endswith(_BANK_NAMES))
        return {original.scope for original in named if original}


def _status_only(front_matter: re.Match[str]) -> str:
    return "\n".join(re.findall(r"(?im)^status:.*", front_matter[0]))


def _is_miscased(path: str) -> bool:
    name = pathname.name_of(path)
    return name not in _AGENT_NAMES and name.lower() in map(str.lower, _AGENT_NAMES)


def _is_in_usual_place(original: Original) -> bool:
    folder, name = pathname.parent(original.path), pathname.name_of(original.path)
    shelf = folder.removeprefix(original.scope)
    if re.search(r"(?i)(?:^|/)(?:\.|(?:adrs?|decision-records)(?:/|$))", shelf):
        return True
    if re.search(r"(?i)[-_](?:log|learned)\.md$", name):
        return True
    is_in_capitals = name.rpartition(".")[0].isupper()
    if original.scope:
        is_set_apart = is_in_capitals or shelf.endswith(("/tasks", "/memory", "/notes"))
        return is_set_apart and not re.search(_PAGES, original.scope)
    # `docs/` is where decisions are kept, but its rules and lessons are as often the product's.
    is_everyday = original.kind in ("rules", "lessons") or name.lower() == "decision.md"
    return is_in_capitals or not (is_everyday and folder.lower() in ("doc", "docs"))


def is_read_by_a_host(repository: Repository, original: Original) -> bool:
    """Hosts ask for exact names, so `Claude.md` counts only where `CLAUDE.md` leads to it."""
    path = name_for_hosts(original)
    if path != original.path:
        one, other = repository.locate(original.path), repository.locate(path)
        if not (os.path.isfile(other) and os.path.samefile(one, other)):
            return False
    return bool(re.fullmatch(_READ_BY_HOSTS, path))


def name_for_hosts(original: Original) -> str:
    """The path as hosts spell it: `CLAUDE.md` for `Claude.md`."""
    path = original.path
    if original.kind == "instructions" and _is_miscased(path):
        return pathname.join(pathname.parent(path), pathname.name_of(path)[:-3].upper() + ".md")
    return path


def other_case(repository: Repository, path: str) -> str:
    """The name of the file that this path opens only because the disk ignores case, if any."""
    if not os.path.lexists(repository.locate(path)):
        return ""
    name, listed = pathname.name_of(path), os.listdir(repository.locate(pathname.parent(path)))
    if name in listed:
        return ""
    return next((other for other in listed if other.lower() == name.lower()), "")


def included(path: str, scope: str) -> Original:
    """A file that another brings in. A page such as `docs/gemini.md` has no scope of its own."""
    original = recognise(path)
    is_page = original and original.kind == "instructions" and _is_miscased(path)
    return original if original and not is_page else Original(path, "included", scope)


def recognise(path: str) -> Original | None:
    # `Repository.resolve` takes a backslash for a separator, so the name could mean another file.
    if "\\" in path or len(path) > layout.MAX_PATH:
        return None
    found = re.fullmatch(_PATTERN, path)
    if not found or pathname.name_of(path).startswith("memtui-"):
        return None
    return Original(path, list(_KINDS)[(found.lastindex or 2) - 2], found[1].rstrip("/"))


def claude_project_folder(root: str) -> str:
    """Where Claude Code keeps what belongs to the project at this path."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.join(home, "projects", re.sub(r"[^A-Za-z0-9]", "-", root))


def _auto_memory(repository: Repository) -> list[Original]:
    folder = os.path.join(claude_project_folder(os.path.dirname(repository.common_dir)), "memory")
    if not os.path.isdir(folder):
        return []
    files = sorted(os.scandir(folder), key=lambda file: file.name)
    return [
        Original(file.path, "auto memory", "", file.stat().st_size)
        for file in files
        if file.name.endswith(".md") and file.is_file()
    ]
