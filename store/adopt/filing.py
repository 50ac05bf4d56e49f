"""Turns an imported passage into an entry's draft, and files it as a proposal."""

from typing import Any

from memtui.store.adopt.passages import Passage
from memtui.store.curation import proposals
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Priority, Status
from memtui.store.formats import audience
from memtui.store.storage.change import Change


def draft(passage: Passage) -> Draft:
    candidate = passage.candidate
    fields: dict[str, Any] = {**candidate.fields, "id": passage.id}
    if candidate.text is not None:
        return Draft(None, fields, passage.place, candidate.text)
    supersedes = list(dict.fromkeys(passage.supersedes))
    related = [id for id in dict.fromkeys(passage.related) if id not in supersedes]
    sources = [copy.source for copy in (passage, *passage.copies)]
    fields |= {"sources": sources, "supersedes": supersedes, "related": related}
    fields["agents"] = list(passage.hosts)
    if passage.is_retired:
        fields["status"] = "deprecated"
    return Draft(candidate.body, fields, passage.place)


def propose(change: Change, passage: Passage, old: Entry | None) -> Entry:
    """File the passage. As a new version of `old`, it keeps that one's place and curated keys."""
    new, affects = draft(passage), []
    if old and new.text is None:
        fields = dict(new.fields)
        curated = {"tags": list(old.tags), "when": list(old.when)}
        curated = {key: value for key, value in curated.items() if not fields.get(key)}
        fields |= curated | ({} if old.priority == Priority.NORMAL else {"priority": old.priority})
        if old is passage.widens:
            fields["agents"] = list(audience.union([old.agents, passage.hosts]))
            fields["sources"] = [*old.sources, *fields["sources"]]
        if old.status == Status.LIVE:
            affects = [old]
        else:  # Nobody has decided on the earlier wording yet.
            fields |= {"id": old.id, "supersedes": [*fields["supersedes"], *old.supersedes]}
            change.put(old.file, None)
        new = Draft(new.body, fields, new.place if passage.is_narrower_than(old) else old.place)
    new = new._replace(mine=passage.is_mine or bool(old and old.is_mine))
    return proposals.file(change, new, affects, by="import", verbatim=True)
