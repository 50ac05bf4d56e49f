"""Finds what stands under one heading of a section, for an id that names just that heading."""

from memtui.store.curation.in_place.lines import FileLines
from memtui.store.entries import section_ids
from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import only_a_part
from memtui.store.errors import Refusal
from memtui.store.formats import documents
from memtui.store.repo.repository import Repository
from memtui.store.storage import transaction
from memtui.store.storage.documents.record import SectionRecord
from memtui.store.text import front_matter, titles
from memtui.store.text.sections import Heading


def named(repository: Repository, section: Entry, id: str) -> Entry:
    """Return the part of the section that the id names, or the section if it names all of it."""
    assert section.in_file
    ids = (id, SectionRecord.read(repository).moved.get(id))
    for path, first, last in section.in_file.spans:
        lines = FileLines(transaction.current(repository, path) or b"")
        for heading in lines.headings():
            if first < heading.first <= last and section_ids.of(path, heading.anchor) in ids:
                if part := under(heading, lines, path, section):
                    return part
                raise Refusal(only_a_part(heading.text, section.id))
    return section


def under(heading: Heading, lines: FileLines, path: str, section: Entry) -> Entry | None:
    """Return a subheading of the section with its text, if that can be changed by itself."""
    assert section.in_file
    others = [span for span in section.in_file.spans if span[0] != path]
    last = next(span[2] for span in section.in_file.spans if span[0] == path)
    later = (h for h in lines.headings() if h.first > heading.first and h.level <= heading.level)
    end = min([last, *(other.first - 1 for other in later)])
    body = front_matter.trim(lines.text(heading.last + 1, end))
    for part in documents.sections_of(lines.text(), down_to=body):
        if (part.heading, part.body) == (heading, body) and body in section.body:
            in_file = section.in_file._replace(
                spans=((path, part.first, part.last), *others),
                lead_in=part.lead_in,
                other_ids=(),
                part_of=section.id,
            )
            id = section_ids.of(path, heading.anchor)
            context, headline, _ = titles.parts(part.title, body)
            said = section._replace(title=part.title, context=context, headline=headline, body=body)
            return said._replace(id=id, file=f"{path}#{id}", in_file=in_file)
    return None
