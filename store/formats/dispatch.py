"""Reads originals: each with its format's reader, once, with its includes."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from memtui.store.entries import wording
from memtui.store.entries.draft import Draft
from memtui.store.errors import Refusal, explain
from memtui.store.formats import (
    activation,
    decision_records,
    discovery,
    docs_memory,
    documents,
    generated,
    host_text,
    managed_block,
    mcp_memory,
    memtui_export,
    mulch,
    notes,
    rule_files,
    together,
)
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.repository import Repository
from memtui.store.text import front_matter, merge_conflicts
from memtui.store.text.plain import decode, read_bytes
from memtui.store.text.secrets import Redactor

MAX_MARKDOWN_BYTES = 4 * 1024 * 1024
MAX_JSON_BYTES = 256 * 1024 * 1024
_READABLE = (".md", ".mdc", ".markdown", ".txt", ".jsonl", ".json", "rules")


def originals_at(repository: Repository, path: str) -> list[Original]:
    """Return the originals in a file or folder that a person named.

    One outside the repository gets the root as its scope.
    """
    if os.path.isdir(path):
        files = sorted(
            os.path.join(folder, name)
            for folder, _, names in os.walk(path)
            for name in names
            if name.lower().endswith(_READABLE)
            and name.lower() not in ("index.md", "log.md", "readme.md")
        )
        return [_original(repository, file) for file in files]
    if not os.path.isfile(path):
        raise Refusal(f"{path} is {'not a file' if os.path.exists(path) else 'not there'}")
    if not path.lower().endswith(_READABLE):
        raise Refusal(f"{path} is neither Markdown nor JSON Lines")
    return [_original(repository, path)]


def _original(repository: Repository, path: str) -> Original:
    typed = Path(os.path.abspath(path))
    if not repository.contains(path):
        # Whoever wrote the repository chose where its links lead, not the person who names one.
        for step in (typed, *typed.parents):
            if step.is_symlink() and repository.contains(str(step.parent)):
                return Original(os.path.relpath(typed, repository.root), FileKind.UNKNOWN, "")
        known = discovery.recognise(typed.as_posix().lstrip("/"))
        return Original(str(typed), known.kind if known else FileKind.UNKNOWN, "")
    # A link such as `api/AGENTS.md -> ../docs/api.md` applies where the link is.
    name = pathname.join(repository.resolve(os.path.dirname(path)).path, os.path.basename(path))
    return discovery.recognise(name) or Original(name, FileKind.UNKNOWN, "")


def read_all(
    repository: Repository, tree: Tree, originals: Sequence[Original], redactor: Redactor
) -> Iterator[tuple[Original, Reading | str]]:
    """Yield each original with its reading, or why it cannot be read. Outer scopes come first.

    A file that git tracks is read as it is. Any other goes through the redactor.
    """
    read = list(_each(repository, tree, originals, redactor))
    readings = {original: found for original, found in read if isinstance(found, Reading)}
    read_as = {
        real_path(repository, original.path): original.path for original in reversed(readings)
    }
    linked = [o._replace(same_as=read_as.get(real_path(repository, o.path), "")) for o in originals]
    readings = together.settled(
        readings,
        linked,
        lambda path: tree.has(RepoPath(path, False)),
        partial(host_text.text_of, repository),
    )
    return ((original, readings.get(original, found)) for original, found in read)


def real_path(repository: Repository, path: str) -> str:
    """Where on disk an original's path leads."""
    return os.path.realpath(os.path.join(repository.root, path))


def _each(
    repository: Repository, tree: Tree, originals: Sequence[Original], redactor: Redactor
) -> Iterator[tuple[Original, Reading | str]]:

    def depth(original: Original) -> tuple[int, bool, bool, str]:
        levels = len(pathname.ancestors(original.scope))
        return levels, original.kind != FileKind.INSTRUCTIONS, bool(original.same_as), original.path

    tracked = git.tracked(repository) if originals else set()
    root = os.path.join(os.path.realpath(repository.root), "")
    scopes_read: dict[str, list[str]] = {}
    waiting = sorted(originals, key=depth, reverse=True)
    while waiting:
        original = waiting.pop()
        real = real_path(repository, original.path)
        scopes = scopes_read.setdefault(real, [])
        if any(pathname.within(original.scope, scope) for scope in scopes):
            continue
        scopes.append(original.scope)
        is_tracked = composed(real.removeprefix(root)).replace(os.sep, "/") in tracked
        try:
            reading = _read(repository, tree, original, real, str if is_tracked else redactor.text)
        except (Refusal, OSError) as error:
            yield original, explain(error)
            continue
        yield original, reading
        for path in reversed(reading.includes):
            waiting.append(discovery.included(path, original.scope))


def _read(
    repository: Repository, tree: Tree, original: Original, real: str, redact: wording.Filter
) -> Reading:
    path = original.path
    if not (os.path.isabs(path) or repository.contains(real)):
        raise Refusal("it is a link that leads out of the repository")
    if not os.path.isfile(real):
        raise Refusal("it is not a file")
    if not real.lower().endswith(_READABLE):  # Such as `AGENTS.md -> .env`.
        raise Refusal("it is a link to a file that is neither Markdown nor JSON Lines")
    is_json = path.lower().endswith((".jsonl", ".json"))
    text = decode(read_bytes(real, MAX_JSON_BYTES if is_json else MAX_MARKDOWN_BYTES))
    if "\0" in text:
        raise Refusal("it is not UTF-8 text; save the file as UTF-8")
    if is_json:
        return _redacted(read_json(original, text), redact)

    def exists(name: str) -> bool:
        if os.path.isabs(name):  # A neighbour of a file that is itself outside.
            is_beside = os.path.isabs(path) and pathname.parent(name) == pathname.parent(path)
            return is_beside and os.path.isfile(name) and not os.path.islink(name)
        return tree.has(RepoPath(name, False)) and repository.contains(repository.locate(name))

    return read_markdown(original, text, exists, redact)


def read_json(original: Original, text: str) -> Reading:
    """Read the text of a JSON Lines file."""
    if f'"{memtui_export.MARK}"' in text[:1000]:
        return memtui_export.read_jsonl(text)
    if original.kind == FileKind.MULCH:
        return mulch.read(original.path, text)
    is_log = original.kind == FileKind.LOG or (
        original.kind == FileKind.UNKNOWN and '"summary"' in text[:2000].lower()
    )
    return docs_memory.read_log(text) if is_log else mcp_memory.read(text)


def read_markdown(
    original: Original, text: str, exists: Callable[[str], bool], redact: wording.Filter = str
) -> Reading:
    """Read the text of a Markdown file. `exists` says whether the repository has another file."""
    if not (conflicts := managed_block.conflicts_outside(text)):
        return _read_markdown(original, text, exists, redact)
    reading = _read_markdown(original, merge_conflicts.blanked(text, conflicts), exists, redact)
    torn = [
        found
        for found in reading.candidates
        if any(found.first <= lines[-1] and lines[0] <= found.last for lines in conflicts)
    ]

    def is_whole(found: Candidate) -> bool:
        lead_in = found.section.lead_in if found.section else ""
        return found not in torn and not any(one.body and one.body in lead_in for one in torn)

    firsts = [lines[0] for lines in conflicts]
    return reading._replace(
        candidates=list(filter(is_whole, reading.candidates)),
        problems=[*reading.problems, *map(merge_conflicts.problem, firsts)],
        conflicts=firsts,
    )


def _read_markdown(
    original: Original, text: str, exists: Callable[[str], bool], redact: wording.Filter
) -> Reading:
    path, kind = original.path, original.kind
    if kind not in (FileKind.INSTRUCTIONS, FileKind.RULE_FILE, FileKind.INCLUDED):
        text = managed_block.blanked(text)
    beside = posixpath.normpath(pathname.join(pathname.parent(path), text.strip()))
    if text.strip() and exists(beside):  # What git makes of a link on a system that has none.
        return Reading([], (), [beside])
    if memtui_export.MARKDOWN_MARK in text[:1000]:
        return _redacted(memtui_export.read_markdown(text), redact)
    kind = _kind_of(path, text) if kind == FileKind.UNKNOWN else kind
    if kind == FileKind.CONCEPT:
        return _redacted(memtui_export.read_concept(text), redact)
    # Before it is cut up: a private span or a key can reach over several points.
    reading = _by_kind(original._replace(kind=kind), redact(text), exists)
    hosts = discovery.hosts_of(original, exists)
    candidates = [found.for_hosts(hosts) if hosts else found for found in reading.candidates]
    return reading._replace(candidates=candidates, is_generated=generated.is_generated(text))


def _redacted(reading: Reading, redact: wording.Filter) -> Reading:
    """Redact a file that has fields only after it is parsed, so that rules' patterns stay whole."""
    if redact is str:
        return reading

    def redacted(old: Candidate) -> Candidate:
        new = Draft(None if old.text else old.body, old.fields, text=old.text).filtered(redact)
        body = front_matter.split(new.text).body if new.text else new.body or ""
        return old._replace(body=body, fields=new.fields, text=new.text)

    events = [wording.of_fields(event, redact) for event in reading.events]
    return reading._replace(candidates=[*map(redacted, reading.candidates)], events=events)


def _by_kind(original: Original, text: str, exists: Callable[[str], bool]) -> Reading:
    path = original.path
    match original.kind:
        case FileKind.RULE_FILE:
            return rule_files.read(original, text, exists)
        case FileKind.SKILL:
            return notes.read_skill(path, text)
        case FileKind.CHECKLIST:
            return notes.read_checklist(text)
        case FileKind.AUTO_MEMORY:
            return notes.read_auto_memory(path, text, exists)
        case FileKind.NOTEBOOK:
            return notes.read_notebook(path, text)
        case FileKind.FACTS:
            return docs_memory.read_facts(text)
        case FileKind.DECISIONS:
            return decision_records.read_log(text)
        case FileKind.RECORD:
            return decision_records.read_record(path, text)
        case FileKind.LESSONS:
            return notes.read_lessons(text)
    return documents.read(path, text, exists, original.like)


def _kind_of(path: str, text: str) -> FileKind:
    """Guess a file's kind from its name and text, when its location does not tell."""
    name = pathname.name_of(path).lower()
    head = block.head if (block := front_matter.of_other_tool(text)) else ""
    keys = set(re.findall(r"(?m)^\s*([\w-]+):", head.lower()))
    signs: dict[FileKind, object] = {
        FileKind.SKILL: name == "skill.md",
        FileKind.FACTS: name == "facts.md",
        FileKind.CONCEPT: {"id", "type", "scope"} <= keys,
        FileKind.RULE_FILE: name.endswith(".mdc") or keys & activation.KEYS,
        FileKind.AUTO_MEMORY: name == "memory.md" or {"name", "description", "type"} <= keys,
        FileKind.DECISIONS: "decision" in name and not name[0].isdigit(),
        FileKind.RECORD: re.search(r"(?im)^(?:#+ *status\s*$|[-* ]*status\W*:)", text[:1500]),
    }
    return next((kind for kind, sign in signs.items() if sign), FileKind.UNKNOWN)
