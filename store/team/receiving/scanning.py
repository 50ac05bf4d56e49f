"""Finds what fetched branches change in the memory, from commits alone. The answer is cached."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry, packed, unpacked
from memtui.store.entries.kinds import Status
from memtui.store.entries.supersession import Lineage
from memtui.store.repo import branches, diffs, git, layout, pathname
from memtui.store.repo.branches import Branch, Forks
from memtui.store.repo.diffs import FileChange
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.branch_files import BlobEntry, BranchFiles, by_id
from memtui.store.storage.documents import listing
from memtui.store.storage.store import Store
from memtui.store.text import links, three_way
from memtui.store.text.plain import digest

_PATHS = ("--", layout.SCOPES, layout.SHARED, *(f":(icase)*{end}" for end in listing.ENDINGS))


class BranchChange(NamedTuple):
    """One entry, proposal or section that a branch adds, changes or retires."""

    branch: Branch
    author: str
    entry: Entry
    """As the branch has it, or for a retirement, as it was."""
    blob: str
    was: str
    """Its status where the branch began. Empty if it is new."""
    retires: bool
    replaces: tuple[str, ...]
    """The ids that it supersedes, directly or by way of versions that only the branch had."""


class _Delta(NamedTuple):
    branch: Branch
    before: BlobEntry | None
    after: BlobEntry | None
    replaces: tuple[str, ...]

    @property
    def said(self) -> BlobEntry:
        said = self.after or self.before
        assert said
        return said


class _Version(NamedTuple):
    commit: str
    author: str
    blob: str


def scan(store: Store, fetched: Sequence[Branch]) -> list[BranchChange]:
    """Return what the branches change that neither HEAD nor the default branch has moved past."""
    repository = store.repository
    if not (fetched and (head := git.head(repository))):
        return []
    state = head, [*map(tuple, fetched)]
    if (kept := cache.read(repository, "branches", state)) is not None:
        return [
            BranchChange(Branch(*branch), by, unpacked(*e), *rest) for branch, by, e, *rest in kept
        ]
    files = BranchFiles(repository, store.documents.ways(), git.tracked(repository))
    found = _scan(repository, head, fetched, files)
    rows = [(tuple(f.branch), f.author, packed(f.entry), *f[3:]) for f in found]
    cache.write(repository, "branches", rows, state)
    return found


def _scan(
    repository: Repository, head: str, fetched: Sequence[Branch], files: BranchFiles
) -> list[BranchChange]:
    default = fetched[0].tip if fetched[0].is_default else head
    forks = branches.forks(repository, head, default, (branch.tip for branch in fetched))
    if not (changed := files.memory_in(diffs.of_pairs(repository, forks.bases, *_PATHS))):
        return []
    history = _history(repository, head, default, forks, changed)
    asked = [
        (tip, change, _later(history, forks, change.path, tip, default))
        for tip, own in changed.items()
        for change in own
    ]
    later = {(tip, change.path): blobs for tip, change, blobs in asked}
    # Most stale branches were merged as they are, which shows without reading a file.
    changed = {}
    for tip, change, blobs in asked:
        if change.new_blob not in blobs:
            changed.setdefault(tip, []).append(change)
    pairs = [(tip, change) for tip, own in changed.items() for change in own]
    files.load(b for t, c in pairs for b in (c.blob, c.new_blob, *later[t, c.path]))
    known = {path for path, own in history.items() if any(v.commit in forks.ranks for v in own)}
    pairs = [(tip, change) for tip, change in pairs if change.old or change.path in known]
    latest = _latest(repository, head, default, forks, pairs, files)
    found = []
    for branch in fetched:
        for delta in _deltas(branch, changed.get(branch.tip, ()), files):
            entry, blob = delta.said
            if _was_had(delta, later[branch.tip, entry.path], files):
                continue
            old = (delta.before or delta.said).entry
            now = files.said(old.path, latest.get((branch.tip, old.path), "")).get(old.id)
            if offered := entry if branch.tip == default else _on_top_of(now, delta):
                by = next((v.author for v in history.get(entry.path, ()) if v.blob == blob), "")
                by = by if by and delta.after else branch.author
                retires = not delta.after or entry.status == Status.ARCHIVED
                was = str(delta.before.entry.status) if delta.before else ""
                found.append(BranchChange(branch, by, offered, blob, was, retires, delta.replaces))
    return found


def _on_top_of(now: BlobEntry | None, delta: _Delta) -> Entry | None:
    """Return what the branch offers, given what has become of its entry since it began.

    That is nothing if it has been replaced. A section that has changed in other lines is merged.
    """
    before, after = delta.before, delta.after
    if (now and now.state) == (before and before.state):
        return delta.said.entry
    if not (now and before and after and now.entry.in_file):
        return None
    body = three_way.merged(before.entry.body, now.entry.body, after.entry.body)
    if body is None or body == now.entry.body:
        return None
    return now.entry._replace(body=body, digest=digest(body.encode()))


def _history(
    repository: Repository, head: str, default: str, forks: Forks, changed: Container[str]
) -> dict[str, list[_Version]]:
    """Return each file's versions on all of these branches since the oldest fork, newest first."""
    tips = [tip for tip in forks.bases if tip in changed]
    oldest = max((forks.bases[tip] for tip in tips), key=forks.ranks.__getitem__)
    wanted = "".join(f"{commit}\n" for commit in (head, default, *tips, f"^{oldest}")).encode()
    shape = ("--stdin", "--full-history", "--no-merges", "--no-renames", *_PATHS)
    history: dict[str, list[_Version]] = {}
    for header, own in diffs.by_commit(repository, *shape, header="%H %an", input=wanted).items():
        commit, _, author = header.partition(" ")
        for change in own:
            history.setdefault(change.path, []).append(_Version(commit, author, change.new_blob))
    return history


def _later(
    history: dict[str, list[_Version]], forks: Forks, path: str, tip: str, default: str
) -> set[str]:
    """Return the blobs that a file has had since the fork, in HEAD or the default branch."""
    fork = forks.ranks[forks.bases[tip]]
    return {
        version.blob
        for version in history.get(path, ())
        if forks.ranks.get(version.commit, fork) < fork
        and not (tip == default and version.commit in forks.only_there)
    }


def _latest(
    repository: Repository,
    head: str,
    default: str,
    forks: Forks,
    pairs: Sequence[tuple[str, FileChange]],
    files: BranchFiles,
) -> dict[tuple[str, str], str]:
    """Load each changed file as it is now on the branch that the tip left, and return its blob."""
    names = {
        (tip, c.path): f"{head if forks.bases[tip] in forks.only_here else default}:{c.path}"
        for tip, c in pairs
    }
    blobs = git.blobs_named(repository, set(names.values()))
    files.load(blobs.values())
    return {key: blobs.get(name, "") for key, name in names.items()}


def _deltas(branch: Branch, changes: Sequence[FileChange], files: BranchFiles) -> Iterator[_Delta]:
    """Compare by id what the changed files said before, and what they say on the branch."""
    # A file that cannot be read on the branch has not been retired there.
    changes = [c for c in changes if not c.new or files.said(c.path, c.new_blob)]
    before = by_id([s for c in changes for s in files.said(c.path, c.blob).values()])
    after = by_id([s for c in changes for s in files.said(c.path, c.new_blob).values()])
    lineage = Lineage(said.entry for said in after.values() if not said.entry.is_proposal)
    # Words that only move are no change, unless their heading is renamed.
    was, now = ({s.words for s in side.values() if s.words} for side in (before, after))
    gone = {(s.entry.path, s.words): s for id, s in before.items() if s.words and id not in after}
    left = [s.entry for s in gone.values() if s.words not in now]
    come = [s.entry for id, s in after.items() if s.words not in was and id not in before]
    moves = _moves(left, [entry for entry in come if entry.in_file])
    moved = {id for ids in moves.values() for id in ids}
    for id in after | before:
        if id in moved:
            continue
        old, new = before.get(id), after.get(id)
        if new and not old:  # A section's id comes from its heading.
            old = gone.get((new.entry.path, new.words))
        if (old and old.state) == (new and new.state) or lineage.is_superseded(id):
            continue
        if new and new.entry.status != Status.ARCHIVED:
            if old and old.entry.id != id:
                yield _Delta(branch, old, new, (old.entry.id,))
            elif new.words not in was or (old and old.words == new.words):
                yield _Delta(branch, old, new, (*lineage.predecessors(id), *moves.get(id, ())))
        elif old and old.entry.status == Status.LIVE and old.words not in now:
            yield _Delta(branch, old, new, ())


def _moves(left: Sequence[Entry], come: Sequence[Entry]) -> dict[str, list[str]]:
    """Return, by a new section's id, the ids of those that said the same in another folder."""
    said: dict[tuple[str, str], list[str]] = {}
    for folder in {pathname.parent(new.path) for new in come}:
        for old in left:
            body = links.rebased(old.body, pathname.parent(old.path), folder)
            said.setdefault((folder, body), []).append(old.id)
    return {new.id: said.get((pathname.parent(new.path), new.body), []) for new in come}


def _was_had(delta: _Delta, blobs: set[str], files: BranchFiles) -> bool:
    """Whether one of these later versions of its file already said what the branch says."""
    if delta.after is None:
        return False
    entry = delta.after.entry
    lines = set(entry.body.split("\n"))
    added = lines - set(delta.before.entry.body.split("\n") if delta.before else ())
    # Parsing every version of a long document would take seconds.
    wanted = [line.strip().encode() for line in added or lines]
    for blob in blobs & files.data.keys():
        if all(line in files.data[blob] for line in wanted):
            for said in files.said(entry.path, blob).values():
                if said.state == delta.after.state or _takes_in(said, delta):
                    return True
    return False


def _takes_in(later: BlobEntry, delta: _Delta) -> bool:
    """Whether a later version of a section has the branch's change, among others."""
    if not (later.entry.in_file and delta.after and later.entry.id == delta.after.entry.id):
        return False
    body, theirs = later.entry.body, delta.after.entry.body
    if delta.before and delta.before.entry.body != theirs:
        return three_way.merged(delta.before.entry.body, body, theirs) == body
    return not delta.before
