"""Reads a section's versions from git: each wording, who wrote it, and in which commit."""

from collections.abc import Iterator
from contextlib import closing

from memtui.store.curation.entry_history import Commit, History
from memtui.store.entries import section_ids
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import GitError, Refusal, explain
from memtui.store.formats import dispatch
from memtui.store.formats.discovery import Original
from memtui.store.repo import diffs, git
from memtui.store.storage import event_log
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.documents import rows
from memtui.store.storage.store import Store
from memtui.store.text.plain import decode

_MOST_COMMITS = 200


def read(store: Store, catalog: Catalog, entry: Entry) -> History:
    """Return the section's versions, newest first. Each earlier one has the id `ID~N`."""
    assert entry.in_file
    ids = (entry.id, *entry.in_file.other_ids)
    archived = [e for e in catalog.entries if any(s.get("section") in ids for s in e.sources)]
    events = event_log.read(store, containing=ids).events
    reasons = {event.id: event.why for event in events}
    replaced = {old.body: reasons.get(old.id, "") for old in archived}
    versions, commits = [entry], dict[str, Commit]()
    try:
        for commit, body in _wordings(store, entry):
            if body != versions[-1].body:
                id = f"{entry.id}~{len(versions)}"
                versions[-1] = versions[-1]._replace(supersedes=(id,), why=replaced.get(body, ""))
                versions.append(entry._replace(id=id, body=body, status=Status.ARCHIVED, why=""))
            # The oldest commit with these words is the one that wrote them.
            commits[versions[-1].id] = commit
            versions[-1] = versions[-1]._replace(verified={"by": commit.author, "at": commit.date})
        file = git.literal([entry.path])
        is_new = entry.id not in commits and git.status(store.repository, "-uall", "--", *file)
    except GitError as error:
        return History(versions, events, problem=f"Its commits cannot be read: {explain(error)}")
    written = [commit._replace(files=[id]) for id, commit in commits.items()]
    return History(versions, events, written, f"Not committed yet in {entry.path}." * bool(is_new))


def _wordings(store: Store, entry: Entry) -> Iterator[tuple[Commit, str]]:
    """Yield each commit that changed the file, newest first, with the section's text in it."""
    repository, original = store.repository, store.documents.original(entry.path, entry.scope)
    latest = (f"-{_MOST_COMMITS}", "--follow", "--ignore-missing", "HEAD", "--", entry.path)
    log = diffs.by_commit(repository, "--abbrev", *latest, header="%h%n%as%n%an%n%s")
    body, is_found = entry.body, False
    with closing(git.Objects(repository)) as objects:
        for header, changes in log.items():
            if not changes:  # A merge, which wrote nothing itself.
                continue
            try:
                text = decode(objects.data(changes[0].new_blob or "-") or b"")
                now = _text_in(text, original, entry, body)
            except Refusal:
                continue
            if now is None and is_found:
                return
            if now is not None:
                body, is_found = now, True
                hash, date, author, subject = header.split("\n", 3)
                yield Commit(hash, date, author, subject, []), body


def _text_in(text: str, original: Original, entry: Entry, later: str) -> str | None:
    """Return the section's text in one version of its file. `later` is its text in the next."""
    ids = (entry.id, *(entry.in_file.other_ids if entry.in_file else ()))
    candidates = dispatch.read_markdown(original, text, lambda path: False).candidates
    found = rows.with_ids(original, candidates)
    # Equal words first: its heading may have been renamed, or one of the same name added above.
    if later and any(candidate.body == later for _, candidate in found):
        return later
    for id, candidate in found:
        if id == entry.id:
            return candidate.body
    lines = text.split("\n")
    for _, candidate in found:  # It was not cut out of its parent yet.
        inner = candidate.section.inner if candidate.section else ()
        for at, heading in enumerate(inner):
            if section_ids.of(original.path, heading.anchor) == entry.id:
                ends = (h.first - 1 for h in inner[at + 1 :] if h.level <= heading.level)
                return "\n".join(lines[heading.last : next(ends, candidate.last)]).strip("\n")
    return next((candidate.body for id, candidate in found if id in ids), None)
