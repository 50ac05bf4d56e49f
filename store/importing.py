"""Turns a team's existing files into proposals. Importing again adds only what is new."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store import layout, proposals
from memtui.store.catalog import Catalog
from memtui.store.change import Outcome, changing
from memtui.store.drafts import Draft
from memtui.store.entry import digest
from memtui.store.errors import Refusal, explain
from memtui.store.formats import discovery, docs_memory, instructions
from memtui.store.formats.discovery import Original
from memtui.store.formats.findings import Finding, Reading
from memtui.store.places import Place
from memtui.store.redact import Redactor
from memtui.store.repository import Repository, Target
from memtui.store.store import Store
from memtui.store.text import count, decode, fold, read_bytes
from memtui.store.tree import Tree

MAX_FILE_BYTES = 4 * 1024 * 1024


class Report(NamedTuple):
    outcome: Outcome
    problems: list[str]
    failed: bool
    """A whole file could not be read."""


def named_original(repository: Repository, path: str) -> Original:
    """A file that a person named. One from outside the repository applies at the root."""
    if not os.path.isfile(path):
        raise Refusal(f"{path} is {'not a file' if os.path.exists(path) else 'not there'}")
    inside = repository.contains(path)
    name = repository.target(path).path if inside else os.path.realpath(path)
    lower = layout.name_of(name).lower()
    if not lower.endswith((".md", ".markdown", ".txt", ".jsonl")):
        raise Refusal(f"{path} is neither Markdown nor a JSON Lines log")
    kind = "log" if lower.endswith(".jsonl") else "facts" if lower == "facts.md" else "instructions"
    # A link such as `api/AGENTS.md -> ../docs/api.md` applies where the link is.
    link = repository.target(os.path.dirname(path)).path if inside else ""
    known = discovery.recognise(layout.join(link, os.path.basename(path))) if inside else None
    scope = known.scope if known else layout.parent(name) if inside else ""
    return Original(name, known.kind if known else kind, scope)


def run(
    store: Store,
    tree: Tree,
    originals: Sequence[Original],
) -> Report:
    problems: list[str] = []
    failed = False
    found: dict[str, tuple[str, Finding, list[dict[str, str]]]] = {}
    files = 0
    redactor = Redactor(keep_lines=True)
    for original, reading in _readings(store.repository, tree, originals, redactor):
        if isinstance(reading, str):
            problems.append(f"{original.path}: {reading}")
            failed = True
            continue
        files += 1
        problems += [f"{original.path}, {problem}" for problem in reading.problems]
        for key, finding in _keyed(original.scope, reading.findings):
            lines = f"L{finding.first}" + (f"-L{finding.last}" * (finding.last > finding.first))
            name = layout.name_of(original.path) if os.path.isabs(original.path) else original.path
            source = {"resource": f"{name}#{lines}", "digest": key}
            found.setdefault(key, (original.scope, finding, []))[2].append(source)

    with changing(store) as change:
        change.redactor.removed += redactor.removed
        known = set()
        for entry in Catalog.read(store).everything():
            keys = [source["digest"] for source in entry.sources if "digest" in source]
            known.update(keys or [_key(entry.scope, entry.body)])
        new = [value for key, value in found.items() if key not in known]
        for scope, finding, sources in change.each(new):
            place = Place.of([Target(scope, True)])
            draft = Draft(finding.body, {**finding.fields, "sources": sources}, place)
            try:
                change.entries.append(proposals.file(change, draft, by="import"))
            except Refusal as refusal:
                problems.append(f"{sources[0]['resource']}: {refusal}")
        if not change.entries:
            summary = f"Nothing new in {count(files, 'file')}"
        else:
            summary = f"Imported {count(len(change.entries), 'proposal')}"
            summary += f" from {count(files, 'file')}"
            if seen := len(found) - len(new):
                summary += f"; {seen:,} seen before"
        return Report(change.finish(summary), problems, failed)


def _readings(
    repository: Repository, tree: Tree, originals: Sequence[Original], redactor: Redactor
) -> Iterator[tuple[Original, Reading | str]]:
    """Each file once for each scope that it is not already inherited in, includes followed."""

    def exists(path: str) -> bool:
        return tree.has(Target(path, False)) and repository.contains(repository.locate(path))

    def depth(original: Original) -> tuple[int, bool, str]:
        return len(layout.ancestors(original.scope)), bool(original.same_as), original.path

    scopes_read: dict[str, list[str]] = {}
    waiting = sorted(originals, key=depth, reverse=True)
    while waiting:
        original = waiting.pop()
        real = os.path.realpath(os.path.join(repository.root, original.path))
        scopes = scopes_read.setdefault(real, [])
        if any(layout.within(original.scope, scope) for scope in scopes):
            continue
        scopes.append(original.scope)
        try:
            text = decode(read_bytes(real, MAX_FILE_BYTES))
            if "\0" in text:
                raise Refusal("it is not UTF-8 text; save the file as UTF-8")
        except (Refusal, OSError) as error:
            yield original, explain(error)
            continue
        if original.kind != "log":
            # Before it is cut up: a private span or a key can reach over several points.
            text = redactor.text(text)
        if original.kind == "log":
            reading = docs_memory.read_log(text)
        elif original.kind == "facts":
            reading = docs_memory.read_facts(text)
        elif exists(layout.join(layout.parent(original.path), text.strip())):
            # What git makes of a symbolic link on a system that has none.
            reading = Reading([], [], [layout.join(layout.parent(original.path), text.strip())])
        else:
            reading = instructions.read(original.path, text, exists)
        yield original, reading
        for path in reversed(reading.includes):
            waiting.append(
                discovery.recognise(path) or Original(path, "instructions", original.scope)
            )


def _keyed(scope: str, findings: Sequence[Finding]) -> Iterator[tuple[str, Finding]]:
    """The same words are one point in any file of a scope, unless one file repeats them."""
    first_titles: dict[str, str] = {}
    for finding in findings:
        key, title = _key(scope, finding.body), finding.fields.get("title", "")
        if first_titles.setdefault(key, title) != title:
            key = _key(scope, f"{title}\n{finding.body}")
        yield key, finding


def _key(scope: str, body: str) -> str:
    return digest(f"{scope}\n{fold(body)}".encode(errors="replace"))
