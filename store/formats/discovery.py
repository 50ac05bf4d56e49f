"""Finds the files that memtui can import: by name and place, and in doubt by their text."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple

from memtui.store.formats import audience, claude_folders, host_files
from memtui.store.formats.generated import is_generated as is_generated
from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.text import front_matter
from memtui.store.text.markdown import without_blocks


class FileKind(StrEnum):
    """Which reader a file needs."""

    INSTRUCTIONS = "instructions"
    RULE_FILE = "rule file"
    SKILL = "skill"
    AUTO_MEMORY = "auto memory"
    NOTEBOOK = "notebook"
    FACTS = "facts"
    LOG = "log"
    GRAPH = "graph"
    MULCH = "mulch"
    CHECKLIST = "checklist"
    DECISIONS = "decisions"
    RECORD = "record"
    LESSONS = "lessons"
    RULES = "rules"
    CONCEPT = "concept"
    INCLUDED = "included"
    """Another file brings it in."""
    UNKNOWN = "unknown"
    """Someone named it, and its name and place tell nothing."""


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names))


# Folders that hold documents about the folder above them.
_SHELF = r"(?:(?:docs?|tasks|notes|memory|architecture|\.[\w-]+)/)*"
_KINDS: dict[FileKind, str] = {
    FileKind.INSTRUCTIONS: rf"(?:\.claude/|\.gemini/)?(?:{_any_of(host_files.NESTED)})"
    rf"|{_any_of([*host_files.FILES, *audience.OTHER_FILES])}",
    FileKind.RULE_FILE: r"(?!\.ruler/(?:skills|agents)/)"
    rf"(?:{_any_of([*host_files.RULE_SUFFIX, *audience.OTHER_FOLDERS])}|\.roo/rules-[\w-]+)"
    r"/.+\.(?:mdc?|txt)",
    FileKind.MULCH: r"\.mulch/expertise/[^/]+\.jsonl",
    FileKind.SKILL: r"(?:\.[\w-]+/)?skills/(?:[^/]+/)+skill\.md",
    FileKind.AUTO_MEMORY: r"\.claude/agent-memory/.+\.md",
    FileKind.NOTEBOOK: r"\.serena/memories/.+\.md|memory-bank/.+\.md",
    FileKind.FACTS: r"docs/memory/facts\.md",
    FileKind.LOG: r"docs/memory/memory-log\.jsonl",
    FileKind.GRAPH: _SHELF + r"memory\.jsonl",
    FileKind.CHECKLIST: _SHELF + r"review[-_]checklist\.md",
    FileKind.DECISIONS: _SHELF + r"decisions?(?:[-_]log)?\.md",
    FileKind.RECORD: _SHELF
    + r"(?:adrs?|decisions|decision-records)/(?!.*template)(?:adr[-_]?)?\d[^/]*\.md"
    + rf"|(?:{_SHELF}|(?:docs?|\.[\w-]+)/(?:[^/]+/){{1,4}})adr[-_]?\d(?![^/]*template)[^/]*\.md",
    FileKind.LESSONS: _SHELF + r"lessons(?:[-_]learned)?\.md",
    FileKind.RULES: _SHELF + r"rules\.md",
}
_PATTERN = "(?i)((?:[^/]+/)*?)(?:" + "|".join(f"({shape})" for shape in _KINDS.values()) + ")"
_ENDINGS = (".md", ".mdc", ".jsonl", "rules", ".txt")
_WORDS = (
    r"agent|claude|gemini|rule[sr]|instructions|skill|memor|checklist|decision|adr|lessons"
    r"|\.kiro/|\.junie/|\.mulch/"
)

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
_SIGNS: dict[FileKind, str] = {
    FileKind.DECISIONS: _DECIDED,
    FileKind.RECORD: _DECIDED,
    FileKind.LESSONS: rf"{_DATED}|^#+ .{{0,60}}\blessons learn"
    r"|^[-*+ ]{0,9}(?:mistake|root cause)\**:",
    FileKind.RULES: r"(?:^[-*+\d. ]{2,6}"
    r"(?:always|never|do not|don't|avoid|prefer|must)\b.*\n+){2}"
    r"|^# .{0,60}\b(?:agent|assistant|coding|project|team) rules",
    FileKind.GRAPH: r'"entityType"|"relationType"',
}
_BANK_NAMES = ("projectbrief.md", "activecontext.md", "systempatterns.md", "techcontext.md")


class Original(NamedTuple):
    """A file in which a team already keeps what its agents should know."""

    path: str
    """From the root, or absolute if it lies outside the repository."""
    kind: FileKind
    scope: str
    size: int = 0
    same_as: str = ""
    """The file that this one is a link to."""
    like: str = ""
    """Another version's text, if this one is to be cut into the same sections to compare them."""


def discover(repository: Repository, paths: Sequence[str]) -> list[Original]:
    """Return the originals among these paths, and Claude Code's auto memory for the project.

    A link that leads out of the repository is left out.
    """

    def opening(path: str) -> bytes:
        try:
            with open(repository.locate(path), "rb") as file:
                return file.read(_SAMPLED_BYTES)
        except OSError:
            return b""

    found = []
    is_meant = Survey(paths, opening).is_meant
    for original in named(paths):
        on_disk = repository.locate(original.path)
        if os.path.isfile(on_disk) and repository.contains(on_disk) and is_meant(original):
            real = repository.resolve(on_disk).path
            twin = recognise(real) if real != original.path else None
            same_as = real if twin and is_meant(twin) else ""
            found.append(original._replace(size=os.path.getsize(on_disk), same_as=same_as))
    return found + _auto_memory(repository)


def named(paths: Iterable[str]) -> Iterator[Original]:
    """Yield what `recognise` makes of these paths. Most are ruled out far more quickly."""
    may_be = re.compile(_WORDS).search
    for path in paths:
        lower = path.lower()
        if lower.endswith(_ENDINGS) and may_be(lower) and (original := recognise(path)):
            yield original


def importable(repository: Repository, paths: Sequence[str]) -> list[Original]:
    """Like `discover` for all that git does not ignore, with a person's own files beside those."""
    folders = {
        up for folder in set(map(pathname.parent, paths)) for up in pathname.ancestors(folder)
    }
    found = discover(repository, paths)
    for folder, name in product(sorted(folders | {""}), host_files.PERSONAL):
        on_disk = repository.locate(path := pathname.join(folder, name))
        if os.path.isfile(on_disk) and repository.contains(on_disk) and path not in paths:
            found.append(Original(path, FileKind.INSTRUCTIONS, folder, os.path.getsize(on_disk)))
    return found


class Survey:
    """Tells a team's memory from a page that happens to have its name."""

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes]) -> None:
        self._paths, self._read = paths, read

    def is_meant(self, original: Original) -> bool:
        path, kind, scope = original.path, original.kind, original.scope
        if kind != FileKind.SKILL and not self._skill_folders.isdisjoint(pathname.ancestors(path)):
            return False
        if kind == FileKind.INSTRUCTIONS and _is_miscased(path):
            is_in_place = pathname.parent(path) != scope or not scope
            # Under `.claude/commands/` and the like, it names a command.
            is_aside = re.search(_PAGES, scope) or "/." in f"/{scope}"
            return is_in_place or (not is_aside and scope in self._folders_with_code)
        if kind == FileKind.SKILL:
            return path.endswith("/SKILL.md") or not re.search(_PAGES, scope)
        if kind == FileKind.NOTEBOOK and "/.serena/" not in f"/{path}" and re.search(_PAGES, scope):
            return scope in self._scopes_with_bank
        # A nested rules.md is far more often a product's manual than a team's rules.
        if kind == FileKind.RULES and scope:
            return False
        return kind not in _SIGNS or _is_in_usual_place(original) or self._shows_signs(original)

    def _shows_signs(self, original: Original) -> bool:
        text = self._read(original.path)[:_SAMPLED_BYTES].decode("utf-8-sig", "replace")
        # A site's front matter dates every page, and sample code can say anything.
        if block := front_matter.of_other_tool(text := text.replace("\r\n", "\n")):
            status = re.findall(r"(?im)^status:.*\n", block.head)
            text = "".join([f"{block.top}\n", *status, text[block.end :]])
        prose = without_blocks(text)
        return bool(re.search(f"(?im){_SIGNS[original.kind]}", f"{prose}\n"))

    @cached_property
    def _folders_with_code(self) -> set[str]:
        folders = {pathname.parent(p) for p in self._paths if not p.lower().endswith(_NOT_CODE)}
        return {above for folder in folders for above in pathname.ancestors(folder)}

    @cached_property
    def _skill_folders(self) -> set[str]:
        """The folders that hold a skill. Every file in one is part of it, whatever its name."""
        found = named(path for path in self._paths if path.endswith("/SKILL.md"))
        return {pathname.parent(o.path) for o in found if o.kind == FileKind.SKILL}

    @cached_property
    def _scopes_with_bank(self) -> set[str]:
        found = named(path for path in self._paths if path.lower().endswith(_BANK_NAMES))
        return {original.scope for original in found}


def _is_miscased(path: str) -> bool:
    name = pathname.name_of(path)
    return name not in host_files.NESTED and name.lower() in map(str.lower, host_files.NESTED)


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
    is_everyday = (
        original.kind in (FileKind.RULES, FileKind.LESSONS) or name.lower() == "decision.md"
    )
    return is_in_capitals or not (is_everyday and folder.lower() in ("doc", "docs"))


def is_read_by_a_host(repository: Repository, original: Original) -> bool:
    """Whether a host would load the original.

    Hosts ask for exact names, so `Claude.md` counts only where `CLAUDE.md` leads to it.
    """
    path = name_for_hosts(original)
    if audience.of_other_tool(_from_scope(original)) is not None:
        return False
    if path != original.path:
        one, other = repository.locate(original.path), repository.locate(path)
        if not (os.path.isfile(other) and os.path.samefile(one, other)):
            return False
    return original.kind == FileKind.FACTS or host_files.is_loaded(path)


def hosts_of(original: Original, has: Callable[[str], bool]) -> tuple[str, ...]:
    """The hosts that a file is for, or () for all. `has` says whether a path is a file.

    A file is also for the hosts of each file that includes it or links to it: see `audience.union`.
    """
    if original.kind not in (FileKind.INSTRUCTIONS, FileKind.RULE_FILE):
        return ()
    return audience.of_file(original.scope, _from_scope(original), has)


def _from_scope(original: Original) -> str:
    return name_for_hosts(original).removeprefix(f"{original.scope}/")


def name_for_hosts(original: Original) -> str:
    """The path as hosts spell it: `CLAUDE.md` for `Claude.md`."""
    path = original.path
    if original.kind == FileKind.INSTRUCTIONS and _is_miscased(path):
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
    """Return the `Original` for a file that another file, of scope `scope`, includes.

    A page such as `docs/gemini.md` has no scope of its own, and takes that one.
    """
    original = recognise(path)
    is_page = original and original.kind == FileKind.INSTRUCTIONS and _is_miscased(path)
    return original if original and not is_page else Original(path, FileKind.INCLUDED, scope)


def recognise(path: str) -> Original | None:
    """Return the `Original` that a path would be, judging by its name and folder, or None."""
    # `Repository.resolve` takes a backslash for a separator, so the name could mean another file.
    if "\\" in path or len(path) > layout.MAX_PATH:
        return None
    found = re.fullmatch(_PATTERN, path)
    if not found or pathname.name_of(path).startswith("memtui-"):
        return None
    return Original(path, list(_KINDS)[(found.lastindex or 2) - 2], found[1].rstrip("/"))


def base_of_globs(path: str) -> str | None:
    """Return the folder that a rule file's globs start from, or None for any other file."""
    original = recognise(path)
    return original.scope if original and original.kind == FileKind.RULE_FILE else None


def _auto_memory(repository: Repository) -> list[Original]:
    folder = claude_folders.auto_memory(repository)
    if not os.path.isdir(folder):
        return []
    files = sorted(os.scandir(folder), key=lambda file: file.name)
    return [
        Original(file.path, FileKind.AUTO_MEMORY, "", file.stat().st_size)
        for file in files
        if file.name.endswith(".md") and file.is_file()
    ]
