"""Works out what each imported passage replaces, or is related to."""

from collections.abc import Sequence

from memtui.store.adopt.passages import Passage
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.repo import pathname
from memtui.store.storage.catalog import Catalog
from memtui.store.text.similarity import ALIKE, likeness


def link(found: Sequence[Passage]) -> None:
    """Fill in each passage's `related` and `supersedes` ids from the names that it refers to."""
    by_name: dict[tuple[str, str], list[Passage]] = {}
    for passage in found:
        for name in set(passage.candidate.names):
            by_name.setdefault((pathname.parent(passage.original.path), name), []).append(passage)
    for passage in found:
        folder = pathname.parent(passage.original.path)
        for relation, names in passage.candidate.links.items():
            for name in names:
                others = [p for p in by_name.get((folder, name), ()) if p is not passage]
                if len(others) != 1:
                    continue
                old, new = (passage, *others) if relation == "superseded_by" else (*others, passage)
                if relation == "related":
                    passage.related.append(others[0].id)
                else:
                    new.supersedes.append(old.id)
                    old.is_retired = True


def still_standing(found: Sequence[Passage], catalog: Catalog) -> set[str]:
    """Return the ids of entries that still have their passage, or a rewording in the Inbox."""
    replaced = {id for proposal in catalog.inbox for id in proposal.supersedes}
    return {passage.id for passage in found} | replaced


def rewordings(
    new: Sequence[Passage], found: Sequence[Passage], catalog: Catalog
) -> dict[str, Entry]:
    """Map the id of each new passage to the entry or proposal that it is a new version of.

    A section is known by its id, or under a new heading by its digest. An item of a list has no
    id, so for one of those the closest item that has gone is suggested.
    """
    standing = still_standing(found, catalog)
    sections: dict[tuple[str, str], Entry] = {}
    items: dict[str, dict[str, Entry]] = {}
    for entry in (*catalog.live, *catalog.inbox):
        for source in filter(is_import, () if entry.id in standing else entry.sources):
            file = cited_file(source.get("resource", ""))
            if "section" in source:
                sections[file, source["section"]] = sections[file, source["digest"]] = entry
            else:
                items.setdefault(file, {})[entry.id] = entry
    pairs = {
        passage.id: passage.widens
        for passage in new
        if passage.widens and passage.widens.status in (Status.LIVE, Status.PROPOSED)
    }
    copies = [(passage, copy) for passage in new for copy in (passage, *passage.copies)]
    # The digest first: a section added under a repeated heading shifts the ids of the others.
    likely = [(p.id, sections.get((c.file, c.key))) for p, c in copies if c.candidate.body]
    likely += [(p.id, sections.get((c.file, c.section_id))) for p, c in copies]
    scored = [
        (likeness(passage.candidate.body, entry.body), passage.id, entry)
        for passage in new
        if not passage.section_id or passage.fields["type"] == EntryType.SKILL
        for entry in items.get(passage.file, {}).values()
    ]
    scored.sort(key=lambda scoring: -scoring[0])
    likely += [(id, entry) for score, id, entry in scored if score >= ALIKE]
    taken = {entry.id for entry in pairs.values()}
    for id, old in likely:
        if old and id not in pairs and old.id not in taken:
            pairs[id] = old
            taken.add(old.id)
    return pairs
