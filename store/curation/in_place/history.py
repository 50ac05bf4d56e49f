"""Reads a section's versions from git: each wording, who wrote it, and in which commit."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, partial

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
            stamp = commit and {"by": commit.author, "at": commit.date}
            versions[-1] = versions[-1]._replace(verified=stamp)
            commits |= {versions[-1].id: commit} if commit else {}
        file = git.literal([entry.path])
        is_new = entry.id not in commits and git.status(store.repository, "-uall", "--", *file)
    except GitError as error:
        return History(versions, events, problem=f"Its commits cannot be read: {explain(error)}")
    written = [commit._replace(files=[id]) for id, commit in commits.items()]
    return History(versions, events, written, f"Not committed yet in {entry.path}." * bool(is_new))


def _wordings(store: Store, entry: Entry) -> Iterator[tuple[Commit | None, str]]:
    """Yield each committed wording that led to the section's, newest first, with its commit.

    A commit wrote a wording if it has that and no parent does. Other branches' are passed over.
    """
    repository, original = store.repository, store.documents.original(entry.path, entry.scope)
    shape = ("--abbrev", "--topo-order", "--diff-merges=first-parent")
    latest = (f"-{_MOST_COMMITS}", "--ignore-missing", "HEAD", "--", entry.path)
    read_log = partial(diffs.by_commit, repository, *shape, header="%P%n%h%n%as%n%an%n%s")
    try:
        log = read_log("--follow", *latest)
    except GitError:  # Following a rename reads other files, which this clone may lack.
        log = read_log("--full-history", *latest)
    with closing(git.Objects(repository)) as objects:

        @cache
        def text_in(name: str, later: str) -> str | None:
            with suppress(Refusal):
                return _text_in(decode(objects.data(name or "-") or b""), original, entry, later)
            return None

        wanted = text_in(f"HEAD:{entry.path}", entry.body)
        for header, changes in log.items():
            if not changes:
                continue
            parents, hash, date, author, subject = header.split("\n", 4)
            now = text_in(changes[0].new_blob, entry.body if wanted is None else wanted)
            wanted = now if wanted is None else wanted
            if now is None or now != wanted:
                continue
            before = text_in(changes[0].blob, now)
            merged = (text_in(f"{other}:{changes[0].path}", now) for other in parents.split()[1:])
            if before != now and now not in merged:
                yield Commit(hash, date, author, subject, []), now
                if (wanted := before) is None:
                    return
        if wanted is not None:  # It is older than the commits that were read.
            yield None, wanted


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
