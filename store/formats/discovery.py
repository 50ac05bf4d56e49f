"""Finds the files that memtui can import, by their names and places alone."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from memtui.store import layout
from memtui.store.repository import Repository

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


class Original(NamedTuple):
    """A file in which a team already keeps what its agents should know."""

    path: str
    """From the root, or absolute if it lies outside the repository."""
    kind: str
    scope: str
    size: int = 0
    same_as: str = ""
    """The file that this one is a link to."""

    @property
    def is_loaded(self) -> bool:
        """Whether agents always read it by themselves, as text of its own."""
        return self.kind == "instructions" and not self.same_as


def discover(repository: Repository, paths: Iterable[str]) -> list[Original]:
    """The originals among these paths. A link that leads out of the repository is not one."""
    found = []
    may_be = re.compile(_WORDS).search
    for path in paths:
        if path.lower().endswith(_ENDINGS) and may_be(path) and (original := recognise(path)):
            on_disk = repository.locate(path)
            # A nested rules.md is far more often a product's manual than a team's rules.
            is_manual = original.kind == "rules" and original.scope
            if os.path.isfile(on_disk) and repository.contains(on_disk) and not is_manual:
                real = repository.target(on_disk).path
                is_twin = real != path and recognise(real) is not None
                size = os.path.getsize(on_disk)
                found.append(original._replace(size=size, same_as=real if is_twin else ""))
    return found + _auto_memory(repository)


def recognise(path: str) -> Original | None:
    # `Repository.target` takes a backslash for a separator, so such a name could mean another file.
    if "\\" in path or len(path) > layout.MAX_PATH:
        return None
    found = re.fullmatch(_PATTERN, path)
    if not found or layout.name_of(path).startswith("memtui-"):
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
