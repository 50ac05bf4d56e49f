"""Makes entries of parsed documents. Equal text with equal reach is one entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.in_file import InFile
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import FILES
from memtui.store.formats import audience
from memtui.store.light import TYPE_CHECKING, Any
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage.documents.record import SectionRecord

if TYPE_CHECKING:
    from memtui.store.storage.documents.listing import Listed


def entries(
    repository: Repository,
    read: Sequence[tuple[bool, Listed, Any]],
    committed_digests: Callable[[Listed], list[str]],
) -> list[Entry]:
    """Return the sections of these documents. With each comes whether a host loads it unasked."""
    record = SectionRecord.read(repository)
    former: dict[str, list[str]] = {}
    for old, new in record.moved.items():
        former.setdefault(new, []).append(old)
    included = {(listed[0], path) for _, listed, parsed in read for path in parsed["includes"]}
    merged: dict[object, Entry] = {}
    sources: dict[str, list[object]] = {}
    # A generated file comes last, since its sources say where its text applies.
    for is_loaded, listed, parsed in sorted(read, key=lambda one: one[2].get("is_generated", 0)):
        path, _, scope, hosts, blob, includer = listed
        if includer and (includer, path) not in included:
            continue
        if "problem" in parsed:
            merged[path] = _withheld(path, scope, parsed["problem"])
            continue
        for problem in parsed.get("conflicts", ()):
            merged[path, problem] = _withheld(path, scope, problem, anchor=problem)
        is_changed = blob[:12] not in parsed["blobs"]
        vouched = {*committed_digests(listed), *record.accepted.get(path, ())} if is_changed else ()
        generated = (path,) if parsed["is_generated"] else ()
        for row in parsed["rows"]:
            values = row["entry"]
            ids = (values["id"], *row["inner"])
            in_file = InFile(
                ((path, row["lines"][0], row["lines"][1]),),
                generated,
                row["lead_in"],
                (*row["inner"], *(old for id in ids for old in former.get(id, ()))),
                not is_loaded,
                is_changed and values["digest"] not in vouched,
            )
            entry = Entry(
                **values,
                agents=hosts,
                file=f"{path}#{values['id']}",
                origin=FILES,
                in_file=in_file,
                type=EntryType(row["type"]),
            )
            key: object = (row["says"], is_loaded, in_file.is_uncommitted)
            if not generated:
                sources.setdefault(row["words"], []).append(key)
            elif entry.body and not in_file.is_uncommitted:
                own = sources.get(row["words"], ())
                key = next((k for k in own if pathname.within(merged[k].scope, scope)), key)
            if key in merged and _is_said_again(merged[key], entry):
                key = entry.id
            merged[key] = _joined(merged[key], entry) if key in merged else entry
    return list(merged.values())


def _is_said_again(first: Entry, other: Entry) -> bool:
    """Whether one file has the same section twice. Each then has its own place in the text."""
    return first.path == other.path and first.id != other.id


def _joined(first: Entry, copy: Entry) -> Entry:
    assert first.in_file and copy.in_file
    one, other = first.in_file, copy.in_file
    ids = dict.fromkeys((*one.other_ids, copy.id, *other.other_ids))
    in_file = one._replace(
        spans=tuple(dict.fromkeys((*one.spans, *other.spans))),
        generated=(*one.generated, *other.generated),
        other_ids=tuple(id for id in ids if id != first.id),
    )
    return first._replace(in_file=in_file, agents=audience.union([first.agents, copy.agents]))


def _withheld(path: str, scope: str, problem: str, anchor: str = "") -> Entry:
    from memtui.store.entries import section_ids

    id = section_ids.of(path, anchor)
    entry = Entry(id, path, "", scope, (), FILES, headline=path, problem=problem)
    return entry._replace(status=Status.WITHHELD, in_file=InFile(((path, 1, 1),)))
