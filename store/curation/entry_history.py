"""How an entry came to be: its versions, what people did to them, and the commits."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry, day
from memtui.store.entries.events import Verb
from memtui.store.entries.kinds import Status
from memtui.store.entries.schema import Event
from memtui.store.errors import GitError, explain
from memtui.store.repo import diffs, globs, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import event_log
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store

_RETIRING = (Verb.ARCHIVED, Verb.SUPERSEDED, Verb.ROTATED)


class Commit(NamedTuple):
    hash: str
    date: str
    author: str
    subject: str
    files: list[str]


class History(NamedTuple):
    """An entry's versions, newest first, with their log lines and commits."""

    versions: list[Entry]
    events: Sequence[Event] = ()
    commits: Sequence[Commit] = ()
    problem: str = ""
    """Why commits are missing, if any are."""

    def events_of(self, version: Entry) -> list[Event]:
        return [event for event in reversed(self.events) if event.id == version.id]

    def held(self, version: Entry) -> str:
        """Return when a version was live, as "since X" or "from X to Y", or "" if unknown."""
        commits = self.commits_of(version)
        began = [event.date for event in self.events_of(version)] + [c.date for c in commits]
        began = [date for date in (*began, day(version.verified)) if date]
        if version.is_proposal or not began:
            return ""
        if version.status == Status.LIVE:
            return f"since {min(began)}"
        replaced = (day(v.verified) for v in self.versions if version.id in v.supersedes)
        retired = (e.date for e in self.events_of(version) if e.did in _RETIRING)
        return f"from {min(began)} to {next(filter(None, (*retired, *replaced)), max(began))}"

    def commits_of(self, version: Entry) -> list[Commit]:
        name = version.id if version.in_file else pathname.name_of(version.file)
        return [commit for commit in self.commits if name in map(pathname.name_of, commit.files)]


def read(store: Store, catalog: Catalog, entry: Entry) -> History:
    chain = versions(catalog, entry)
    events = event_log.read(store, containing=tuple(version.id for version in chain)).events
    try:
        return History(chain, events, _commits(store.repository, chain))
    except GitError as error:
        return History(chain, events, problem=f"Its commits cannot be read: {explain(error)}")


def versions(catalog: Catalog, entry: Entry) -> list[Entry]:
    """Return every version of the entry, newest first. A proposal precedes what it replaces."""
    lineage = catalog.lineage
    newer = reversed(lineage.successors(entry.id))
    older = [*entry.supersedes, *(id for s in entry.supersedes for id in lineage.predecessors(s))]
    chain = (
        entry if id == entry.id else catalog.by_id.get(id)
        for id in dict.fromkeys([*newer, entry.id, *older])
    )
    return [version for version in chain if version]


def _commits(repository: Repository, entries: Sequence[Entry]) -> list[Commit]:
    """Return the last 50 commits that touched these entries' files, newest first.

    A file keeps its name through every move, so the name finds them all.
    """
    paths = [
        f":(glob){layout.MEMORY}/**/{globs.escape(pathname.name_of(entry.file))}"
        if entry.id in entry.file
        else f":(literal){entry.file}"
        for entry in entries
        if entry.file.startswith(layout.MEMORY)
    ]
    if not paths:
        return []
    wanted = ("-n", "50", "--no-renames", "--ignore-missing", "HEAD", "--", *paths)
    commits = []
    for header, changes in diffs.by_commit(
        repository, "--abbrev", *wanted, header="%h%n%as%n%an%n%s"
    ).items():
        hash, date, author, subject = header.split("\n", 3)
        commits.append(Commit(hash, date, author, subject, [change.path for change in changes]))
    return commits
