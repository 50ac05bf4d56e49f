"""Defines the sync targets, and works out which entries belong in each of their files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import EntryType
from memtui.store.errors import Refusal
from memtui.store.formats import host_files, host_text, managed_block
from memtui.store.formats.block_items import Item
from memtui.store.formats.discovery import FileKind, Original, recognise
from memtui.store.repo import pathname
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.sync import rule_heads, shaping, target_hosts
from memtui.store.text import titles, yaml_keys
from memtui.store.text.plain import digest, fold

NESTED = {name.removesuffix(".md").lower(): name for name in host_files.NESTED}
RULES = {
    "claude-rules": host_files.CLAUDE_RULES,
    "cursor": host_files.CURSOR_RULES,
    "copilot": host_files.COPILOT_RULES,
}
SKILL_FOLDERS = (".agents/skills", ".claude/skills")
_IN_SKILL_FOLDER = re.compile(r"(?:^|/)\.[\w-]+/skills/.+/SKILL\.md$")
LISTS = {
    "decisions": ("DECISIONS.md", EntryType.DECISION),
    "docs-memory": ("docs/memory/facts.md", EntryType.FACT),
}
FACT_LOG = "docs/memory/memory-log.jsonl"
WRITES = {
    **{name: f"{file} in each scope's folder" for name, file in NESTED.items()},
    **{name: f"{folder}/" for name, folder in RULES.items()},
    "skills": " and ".join(f"{folder}/" for folder in SKILL_FOLDERS),
    **{name: file for name, (file, _) in LISTS.items()},
}
_OTHER_NAMES = {
    **{file.lower(): name for name, file in NESTED.items()},
    **{folder: name for name, folder in RULES.items()},
    "codex": "agents",
    "opencode": "agents",
    "decisions.md": "decisions",
    "docs/memory": "docs-memory",
}


class BlockStyle(StrEnum):
    """How a synced file lays its entries out."""

    ITEMS = "items"
    RULES = "rules"
    """The file's front matter says the place."""
    LIST = "list"
    """Entries of several scopes, under a heading each."""
    SKILL = "skill"
    """One entry, whole."""


class SyncedFile(NamedTuple):
    path: str
    entries: Sequence[Entry]
    place: Place = Place()
    """Where something that is added to it by hand would apply."""
    head: str = ""
    """What a new file starts with."""
    preface: str = ""
    style: BlockStyle = BlockStyle.ITEMS
    obstacle: str = ""
    """Why it must not be written."""
    target: str = ""

    def item(self, entry: Entry) -> Item:
        if self.style == BlockStyle.SKILL:
            return Item.of("", entry.body or entry.title)
        if self.style == BlockStyle.LIST:
            return shaping.item(entry, heading=f"In {entry.scope}/" if entry.scope else "")
        return shaping.item(entry, says_globs=self.style != BlockStyle.RULES)


def known(names: Sequence[str]) -> list[str]:
    """Return these sync targets by their own names, refusing unknown ones. `none` is dropped."""
    typed = [name.strip().lower().rstrip("/") for listed in names for name in listed.split(",")]
    found = [_OTHER_NAMES.get(name, name) for name in typed if name != "none"]
    if unknown := [name for name in found if name not in WRITES]:
        raise Refusal(f"{unknown[0]} is no sync target; they are {', '.join(WRITES)} and none")
    return [name for name in WRITES if name in found]


def in_use(originals: Sequence[Original]) -> list[str]:
    """Return the default sync targets: one for each host that the team has files for."""
    used = {*map(_target_for, originals)}
    return [name for name in WRITES if name in used] or ["agents"]


def _target_for(original: Original) -> str | None:
    if original.kind == FileKind.FACTS:
        return "docs-memory"
    host = host_files.owner(original.path)
    return host and (host if host in WRITES else "agents")


def serving(original: Original, targets: Sequence[str]) -> list[str]:
    """Return the targets whose files are read by the host that reads this one."""
    if original.kind == FileKind.FACTS or not (host := host_files.owner(original.path)):
        return [name for name in targets if name == (_target_for(original) or "agents")]
    return _read_by(host, targets)


def _read_by(host: str, targets: Sequence[str]) -> list[str]:
    reads = host_files.READS[host]
    loaded = {*reads.files, *reads.rule_folders} - reads.displaced_by.keys()
    return [target for target in targets if (NESTED | RULES).get(target) in loaded]


def listable(repository: Repository, targets: Sequence[str], entry: Entry) -> bool:
    """Whether instruction files and rule files get the entry, or a line that names it."""
    if entry.drafted_words:
        return False
    if entry.type == EntryType.REFERENCE:
        return not os.path.isfile(repository.locate(imported_from(entry)))
    return entry.type != EntryType.SKILL or not (
        "skills" in targets or _host_finds(repository, entry)
    )


def nested_files(
    targets: Sequence[str], folder: str, entries: Sequence[Entry], text_of: Callable[[str], str]
) -> Iterator[SyncedFile]:
    """Yield the instruction files to sync in one folder.

    `text_of` must give a file as this sync leaves it, or the next sync would choose otherwise.
    """
    for name in NESTED:
        if name in targets:
            yield _nested_file(targets, name, folder, entries, text_of)


def rule_files(
    targets: Sequence[str], scope: str, entries: Sequence[Entry], text_of: Callable[[str], str]
) -> Iterator[SyncedFile]:
    """Yield the rule files to sync for one scope."""
    for name in RULES:
        if name in targets:
            beside = _read_by(target_hosts.HOSTS[name][0], [t for t in targets if t in NESTED])
            own = [entry for entry in entries if not _is_section_in(beside, entry)]
            for document in _rule_files(name, scope, own):
                taken = _taken(name, document.entries, text_of(document.path))
                yield document._replace(entries=taken)


def _is_section_in(targets: Sequence[str], entry: Entry) -> bool:
    """Whether the entry is a section that one of these targets holds, and so needs no copy."""
    return shaping.is_section(entry) and any(target_hosts.takes(name, entry) for name in targets)


def _taken(target: str, entries: Sequence[Entry], text: str) -> list[Entry]:
    """Return the entries for a target's file. One with no `agents` stays where it was synced."""
    return [
        entry
        for entry in entries
        if target_hosts.takes(target, entry) or (not entry.agents and f" {entry.id}:" in text)
    ]


def _host_finds(repository: Repository, skill: Entry) -> bool:
    """Whether the skill's own file still lies where a host lists it without being told."""
    path = imported_from(skill)
    original = recognise(path)
    is_listed = _IN_SKILL_FOLDER.search(path) or (original and original.kind == FileKind.RULE_FILE)
    return bool(is_listed) and os.path.isfile(repository.locate(path))


def _nested_file(
    targets: Sequence[str],
    name: str,
    scope: str,
    entries: Sequence[Entry],
    text_of: Callable[[str], str],
) -> SyncedFile:
    path, agents = pathname.join(scope, NESTED[name]), pathname.join(scope, NESTED["agents"])
    document = SyncedFile(path, _taken(name, entries, text_of(path)), target=name)
    if name == "agents":
        return document
    own_text = _outside_block(text_of(path))
    is_shared = "agents" in targets
    shared = {entry.id for entry in _taken("agents", entries, text_of(agents)) if is_shared}
    rest = [entry for entry in document.entries if entry.id not in shared]
    has_agents = bool(shared) if is_shared else bool(_outside_block(text_of(agents)))
    wants_all = all(name in e.agents for e in entries if e.agents and e.id in shared)
    if name == "claude" and has_agents and wants_all and not own_text:
        # Claude stops reading AGENTS.md once there is a CLAUDE.md, unless that includes it.
        return document._replace(entries=rest, preface=managed_block.INCLUDE if entries else "")
    if is_shared and agents in dict(host_text.includes(path, own_text)).values():
        return document._replace(entries=rest)
    return document


def _outside_block(text: str) -> str:
    with suppress(Refusal):  # Writing the file will say what is wrong with it.
        text = managed_block.blanked(text)
    return text.strip()


def _rule_files(name: str, scope: str, entries: Sequence[Entry]) -> Iterator[SyncedFile]:
    folder = RULES[name]
    suffix = host_files.RULE_SUFFIX[folder]
    places: dict[Place, list[Entry]] = {}
    for entry in entries:
        places.setdefault(entry.place, []).append(entry)
    for place, own in places.items():
        narrowed = f"-{digest(repr(place.match).encode())[:4]}" if place.match else ""
        path = f"{folder}/{host_text.rule_prefix(scope)}{narrowed}{suffix}"
        document = SyncedFile(path, own, place, rule_heads.head(name, place), "", BlockStyle.RULES)
        document = document._replace(target=name)
        for breaker in host_files.GLOB_BREAKERS.get(folder, ()):
            if any(breaker in glob for glob in rule_heads.globs_of(place)):
                why = f"{folder}/ gets no rule for {place}: a glob there cannot hold {breaker!r}."
                document = document._replace(obstacle=why)
        yield document


def draw_on_all(targets: Sequence[str]) -> bool:
    """Whether one of these targets has files that draw on every scope."""
    return not {"skills", *LISTS}.isdisjoint(targets)


def for_store(
    targets: Sequence[str], entries: Sequence[Entry], is_free: Callable[[str], bool]
) -> Iterator[SyncedFile]:
    """Yield the synced files that draw on every scope: decision and fact lists, and skills.

    `is_free` returns False for a path that holds someone else's skill.
    """
    for name, (path, type) in LISTS.items():
        if name in targets:
            yield SyncedFile(
                path, [entry for entry in entries if entry.type == type], style=BlockStyle.LIST
            )
    if "skills" not in targets:
        return
    names: set[str] = set()
    for skill in (entry for entry in entries if entry.type == EntryType.SKILL):
        name = titles.slug(skill.headline) or skill.id
        name = f"{name}-{skill.id}" if name in names else name
        names.add(name)
        where = f" For {skill.place}." if skill.place != Place() else ""
        about = {"name": name, "description": (fold(skill.why or skill.label) + where)[:1000]}
        head = f"---\n{yaml_keys.change('', about, tuple(about))}---\n"
        for folder in SKILL_FOLDERS:
            if is_free(path := f"{folder}/{name}/SKILL.md"):
                yield SyncedFile(path, [skill], skill.place, head, style=BlockStyle.SKILL)
