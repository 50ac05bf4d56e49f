"""Reads hosts' scoped rule files."""

import posixpath
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import activation, documents, loose_front_matter, notes, record_status
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.formats.discovery import Original
from memtui.store.repo import globs, pathname
from memtui.store.repo.place import Place
from memtui.store.text import titles
from memtui.store.text.plain import fold, shorten


class _RuleGlob(NamedTuple):
    sign: str
    parts: list[str]
    folder: str
    """What comes before the first wildcard."""


def read(original: Original, text: str, exists: Callable[[str], bool]) -> Reading:
    path, scope = original.path, original.scope
    fields, body = loose_front_matter.take(text)
    applies = activation.of(path, fields)
    place = place_of(scope, applies.globs, exists)
    if applies.is_on_request:
        title = fold(str(fields.get("description") or "")) or notes.title_of(path, body, fields)
        limits = "; ".join(f"{key}: {fields[key]}" for key in applies.unknown_keys)
        title = record_status.titled(title, shorten(limits, titles.HEADLINE_WIDTH))
        whole = Candidate.whole(text, {"type": EntryType.REFERENCE, "title": title})
        reading = Reading([whole] if whole.body else [])
    else:
        reading = documents.read(path, text, exists, original.like)
    placed = [found._replace(place=place).for_hosts(applies.hosts) for found in reading.candidates]
    return reading._replace(candidates=placed)


def place_of(base: str, patterns: Sequence[str], is_file: Callable[[str], bool]) -> Place:
    """Turn a rule file's globs into a place: their shared folder as scope, the rest as `match`."""
    parsed = [_parsed(base, pattern, is_file) for pattern in patterns]
    shared = posixpath.commonpath([glob.folder for glob in parsed if not glob.sign] or [""])
    depth = len(pathname.ancestors(shared)) - 1
    rests = []
    for sign, parts, folder in parsed:
        if pathname.within(folder, shared):
            rests.append((sign, parts[depth:]))
        elif parts[:1] == ["**"]:
            rests.append((sign, parts))
    takes_all = ("", ["**"]) in rests
    match = [sign + _spelled(rest) for sign, rest in rests if rest and (sign or not takes_all)]
    return Place(pathname.join(base, globs.literal(shared) or ""), tuple(match))


def _parsed(base: str, pattern: str, is_file: Callable[[str], bool]) -> _RuleGlob:
    glob = pattern.removeprefix("!").removeprefix("./")
    parts = [part for part in glob.split("/") if part]
    if "/" not in glob and parts != ["**"]:
        parts.insert(0, "**")
    if parts[-2:] == ["**", "*"]:
        parts.pop()
    name = globs.literal("/".join(parts))
    if name and "." not in parts[-1] and not is_file(pathname.join(base, name)):
        parts.append("**")
    fixed = next((n for n, part in enumerate(parts) if not globs.literal(part)), len(parts) - 1)
    return _RuleGlob("!" if pattern.startswith("!") else "", parts, "/".join(parts[:fixed]))


def _spelled(parts: list[str]) -> str:
    if parts[0] == "**":
        return "/".join(parts[1:] if len(parts) == 2 else parts)
    if parts[-1] == "**" and globs.literal("/".join(parts[:-1])):
        return f"/{'/'.join(parts[:-1])}/"
    return "/" + "/".join(parts)
