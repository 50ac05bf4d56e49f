"""How an entry came to be: its versions, what people did to them, and the commits."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry, day
from memtui.store.entries.schema import Event
from memtui.store.repo import git, globs, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import event_log
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store


class Commit(NamedTuple):
    hash: str
    date: str
    author: str
    subject: str
    files: list[str]


class History(NamedTuple):
    versions: list[Entry]
    events: Sequence[Event] = ()
    commits: Sequence[Commit] = ()

    def events_of(self, version: Entry) -> list[Event]:
        return [event for event in reversed(self.events) if event.id == version.id]

    def held(self, version: Entry) -> str:
        """The dates between which it was what agents were told."""
        commits = self.commits_of(version)
        began = [event.date for event in self.events_of(version)] + [c.date for c in commits]
        began = [date for date in (*began, day(version.verified)) if date]
        if version.is_proposal or not began:
            return ""
        if version.status == "live":
            return f"since {min(began)}"
        replaced = (day(v.verified) for v in self.versions if version.id in v.supersedes)
        retired = (
            e.date for e in self.events_of(version) if e.summary.startswith(("Arch", "Super"))
        )
        return f"from {min(began)} to {next(filter(None, (*retired, *replaced)), max(began))}"

    def commits_of(self, version: Entry) -> list[Commit]:
        name = pathname.name_of(version.file)
        return [commit for commit in self.commits if name in map(pathname.name_of, commit.files)]


def read(store: Store, catalog: Catalog, entry: Entry) -> History:
    chain = versions(catalog, entry)
    events = event_log.read(store, containing=tuple(version.id for version in chain)).events
    return History(chain, events, _commits(store.repository, chain))


def versions(catalog: Catalog, entry: Entry) -> list[Entry]:
    """The entry's whole chain, newest first. A proposal stands on top of what it would replace."""
    lineage = catalog.lineage
    newer = reversed(lineage.successors(entry.id))
    older = [*entry.supersedes, *(id for s in entry.supersedes for id in lineage.predecessors(s))]
    chain = (
        entry if id == entry.id else catalog.by_id.get(id)
        for id in dict.fromkeys([*newer, entry.id, *older])
    )
    return [version for version in chain if version]


def _commits(repository: Repository, entries: Sequence[Entry]) -> list[Commit]:
    """Newest first. A file keeps its name through every move, so the name finds them all."""
    paths = [
        f":(glob){layout.MEMORY}/**/{globs.escape(pathname.name_of(entry.file))}"
        if entry.id in entry.file
        else f":(literal){entry.file}"
        for entry in entries
        if entry.file.startswith(layout.MEMORY)
    ]
    if not paths:
        return []
    listed = git.run(
        repository,
        *("log", "-n", "50", "--no-show-signature", "--name-only", "--no-renames"),
        "--format=%x00%h%n%as%n%an%n%s",
        *("--", *paths),
        check=False,
    )
    records = (record.split("\n") for record in listed.split("\0")[1:])
    return [
        Commit(hash, date, author, subject, [name for name in files if name])
        for hash, date, author, subject, *files in records
    ]
