"""Applies rules to a git diff, so that they also hold for people and agents without hooks."""

import codecs
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from memtui.store.entries import overrides, patterns
from memtui.store.entries.drafted_rule import is_exact
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement
from memtui.store.errors import GitError, Refusal
from memtui.store.health import diff_summary, versions_in_git
from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo import diffs, git, layout, pathname
from memtui.store.repo.diffs import Changed, FileChange
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.slices import rules
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import shorten

REHEARSED = 200
_STAGED = ("--cached",)
# UTF-32 comes first, since one of its marks starts like one of UTF-16's.
_MARKED = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


class _BrokenLine(NamedTuple):
    path: str
    line: int
    what: str


class _Versions:
    """Reads a changed file as it was and as it is. What is not text reads as empty."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._objects = repository, git.Objects(repository)
        self._read = lru_cache(4)(lambda hash: self._text(self._blob(hash)))

    def before(self, change: FileChange) -> str:
        return self._read(change.blob)

    def after(self, change: FileChange) -> str:
        if change.new_blob:
            return self._read(change.new_blob)
        path = Path(self._repository.locate(change.new))
        return self._text(path.read_bytes()) if path.is_file() and not path.is_symlink() else ""

    def close(self) -> None:
        self._objects.close()

    def _blob(self, hash: str) -> bytes:
        data = self._objects.data(hash) if hash else b""
        if data is None:
            raise GitError(f"git cat-file: this clone does not have {hash}")
        return data

    @staticmethod
    def _text(data: bytes) -> str:
        marked = next((name for name, marks in _MARKED.items() if data.startswith(marks)), "")
        if not marked and b"\0" in data[:8000]:  # Git's own test for a binary file.
            return ""
        return data.decode(marked or "utf-8-sig", "replace").replace("\r\n", "\n")


class Range(NamedTuple):
    base: str
    head: str
    """Empty for the work tree, or the index."""
    arguments: tuple[str, ...]


def parse_range(repository: Repository, text: str | None) -> Range:
    """Parse `A...B`, `A..B` or `A` as `git diff` does. None means the staged changes."""
    if text is None:
        return Range(git.head(repository) or "", "", _STAGED)
    parts = re.fullmatch(r"(?s)(.*?)(?:(\.{2,3})(.*))?", text)
    assert parts  # Every part of the pattern is optional.
    first, dots, last = parts.groups("")
    base = revisions.find(repository, first or "HEAD").commit
    head = revisions.find(repository, last or "HEAD").commit if dots else ""
    if dots == "..." and not (base := git.ask(repository, "merge-base", base, head) or ""):
        raise Refusal(f"{text} has no common commit here; a shallow clone needs more history")
    return Range(base, head, (base, head) if head else (base,))


def check(store: Store, span: Range, now: Catalog) -> tuple[list[Finding], list[str]]:
    """Return the range's broken rules and faulty entry files, and its entry changes in Markdown."""
    repository = store.repository
    listing = cache(partial(revisions.listing, repository))

    def at(commit: str) -> Catalog:
        listed = listing(commit)
        return revisions.catalog(repository, commit, like=now, listed=listed, with_proposals=True)

    before = at(span.base) if span.base else Catalog({})
    after = at(span.head) if span.head else now
    # A change cannot get past a rule by removing it, nor be stopped from adding what it freezes.
    new = [
        e._replace(forbid={"content": e.forbid.get("content")})
        for e in (*now.live, *after.live)
        if e.forbid
    ]
    in_force = {
        (rule.id, rule.is_mine): rule for rule in (*new, *(e for e in before.live if e.forbid))
    }
    changes = _changes(repository, span)
    findings = []
    overriding = overrides.in_force(before.entries)
    with closing(_Versions(repository)) as versions:
        for rule in in_force.values():
            blocks = rule.enforce == Enforcement.BLOCK
            kind = FindingKind.BROKEN_RULE if blocks else FindingKind.WARNING
            why = [f"Why: {rule.why}"] if rule.why else []
            try:
                for path, line, what in _breaches(rule, changes, versions):
                    if any(pathname.within(path, own.scope) for own in overriding.get(rule.id, ())):
                        continue
                    message = (
                        f"{what} {'breaks' if is_exact(rule) else 'may break'} “{rule.headline}”"
                    )
                    findings.append(
                        Finding(kind, message, [rule], (), why, paths=[path], line=line)
                    )
            except rules.TooSlow:
                message = "its pattern is too slow to apply"
                findings.append(Finding(FindingKind.UNREADABLE, message, [rule]))
    commit = None if span.arguments == _STAGED else span.head or git.head(repository)
    findings += versions_in_git.errors(repository, commit, now, listing)
    on_sections = diff_summary.on_sections(repository, span.base, span.head, now, changes)
    described = diff_summary.described(before, after.without_mine(), on_sections)
    if any(origin.is_read_only for origin in (*before.origins, *after.origins)):
        from memtui.store.health import in_sources

        findings += in_sources.withheld_at(span.head, after, now)
        described[:0] = in_sources.described(store, span.base, span.head, before, after)
    return findings, described


def _changes(repository: Repository, span: Range) -> list[FileChange]:
    """Return the range's changes, with each file that left along with its whole folder as a move.

    Git pairs files by their contents, so it loses a short one that was also edited.
    """

    @cache
    def is_gone(folder: str) -> bool:
        listing = ("ls-tree", span.head) if span.head else ("ls-files",)
        return not git.run(repository, *listing, "--", *git.literal([folder]))

    changes = diffs.between(repository, "-M", *span.arguments, "--")
    deleted: dict[str, list[FileChange]] = {}
    for change in changes:
        if change.how == Changed.DELETED:
            deleted.setdefault(change.name, []).append(change)
    found, moved = [], set()
    for change in changes:
        namesakes = deleted.get(change.name, ()) if change.how == Changed.ADDED else ()
        if left := [old for old in namesakes if is_gone(pathname.parent(old.old))]:
            was = max(left, key=lambda old: _shared_ending(old.old, change.new))
            moved.add(was)
            found.append(change._replace(how=Changed.MOVED, old=was.old, blob=was.blob))
        else:
            found.append(change)
    return [change for change in found if change not in moved]


def _shared_ending(one: str, other: str) -> int:
    """Count the names that two paths have in the same place, from their ends."""
    return sum(map(str.__eq__, reversed(one.split("/")), reversed(other.split("/"))))


def rehearse(repository: Repository, rule: Entry) -> list[str]:
    """Return what the rule would have denied in the latest commits, a line for each commit."""
    if pattern := (rule.forbid or {}).get("content"):
        patterns.refuse_if_slow(pattern)
    return in_latest_commits(repository, [rule])[rule.id]


def in_latest_commits(
    repository: Repository, tried: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> dict[str, list[str]]:
    """Return, by id, a line for each of the latest commits that breaks a rule."""
    denied: dict[str, list[str]] = {rule.id: [] for rule in tried}
    scope = posixpath.commonpath([rule.scope for rule in tried])
    with _trying(repository) as versions:
        for subject, changes in _latest_commits(repository, scope).items():
            pause()
            for id, found in _first_breaches(tried, changes, versions).items():
                denied[id].append(f"{shorten(subject, 60)}: {found.what} in {found.path}")
    return denied


def in_files(
    repository: Repository, tried: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> dict[str, list[str]]:
    """Return, by id, `PATH:LINE` for each file of HEAD that would break a rule if it were new."""
    holding: dict[str, list[str]] = {rule.id: [] for rule in tried}
    with _trying(repository) as versions:
        nothing = git.run(repository, "hash-object", "-t", "tree", "--stdin", input=b"").strip()
        for change in diffs.between(repository, nothing, "HEAD", "--"):
            pause()
            for id, found in _first_breaches(tried, [change], versions).items():
                holding[id].append(f"{found.path}:{found.line}")
    return holding


@contextmanager
def _trying(repository: Repository) -> Iterator[_Versions]:
    try:
        with closing(_Versions(repository)) as versions:
            yield versions
    except rules.TooSlow:
        raise Refusal("its pattern is too slow to apply") from None
    except GitError as error:
        reason = shorten(str(error), 200)
        raise Refusal(f"this clone lacks part of the recent history ({reason})") from None


def _first_breaches(
    tried: Sequence[Entry], changes: Sequence[FileChange], versions: _Versions
) -> dict[str, _BrokenLine]:
    """Return where each rule is first broken, by id. Each file is read once for all of them."""
    broken: dict[str, _BrokenLine] = {}
    for change in changes:
        for rule in tried:
            if rule.id not in broken and (found := next(_breaches(rule, [change], versions), None)):
                broken[rule.id] = found
    return broken


def _latest_commits(repository: Repository, scope: str) -> dict[str, list[FileChange]]:
    """Return what each of the latest commits changed in the scope, by short hash and subject."""
    latest = ("rev-list", "--no-merges", "--ignore-missing", f"-{REHEARSED}", "HEAD", "--")
    if not (commits := git.run(repository, *latest).split()):
        return {}
    wanted = ("--no-walk=unsorted", *commits, "--", *git.literal([scope]))
    return diffs.by_commit(repository, "-M", "--abbrev", *wanted, header="%h %s")


def _breaches(
    rule: Entry, changes: Sequence[FileChange], versions: _Versions
) -> Iterator[_BrokenLine]:
    """Yield where the changes break a rule.

    Whole files are compared, not patches, which attributes and settings can hide or reshape.
    """
    forbid = rule.forbid or {}
    for change in changes:
        paths = (p for p in (change.new, change.old) if p and not pathname.within(p, layout.MEMORY))
        reached = [path for path in paths if rule.place.reaches(RepoPath(path, False))]
        if reached and forbid.get("edit"):
            yield _BrokenLine(reached[0], 1, "this change")
        elif reached and change.new and forbid.get("content"):
            after = versions.after(change)
            if not rules.broken_by_text(rule, "", after):
                continue
            # All that a file holds is new to the rule if it came from beyond the rule's reach.
            before = versions.before(change) if change.old in reached else ""
            if words := rules.broken_by_text(rule, before, after):
                for line in _lines_with(words, before, after):
                    yield _BrokenLine(change.new, line, f"adding `{shorten(words, 60)}`")


def _lines_with(words: str, before: str, after: str) -> list[int]:
    """Return the numbers of the new lines on which the words begin."""
    first, old = words.strip().partition("\n")[0], set(before.split("\n"))
    holding = {n: line for n, line in enumerate(after.split("\n"), 1) if first in line}
    return [n for n, line in holding.items() if line not in old][:20] or [max(holding, default=1)]
