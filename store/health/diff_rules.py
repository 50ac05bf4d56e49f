"""Applies rules to a git diff, so that they also hold for people and agents without hooks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries import patterns
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement
from memtui.store.errors import GitError, Refusal
from memtui.store.health import diff_summary
from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo import diffs, git, layout
from memtui.store.repo.diffs import FileChange
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.slices import rules
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import shorten

REHEARSED = 200
_PATCHES = ("-p", "-U0", "-M")


class _BrokenLine(NamedTuple):
    path: str
    line: int
    what: str


class Range(NamedTuple):
    base: str
    head: str
    """Empty for the work tree, or the index."""
    arguments: tuple[str, ...]


def parse_range(repository: Repository, text: str | None) -> Range:
    """Parse `A...B`, `A..B` or `A` as `git diff` does. None means the staged changes."""
    if text is None:
        return Range(git.head(repository) or "", "", ("--cached",))
    parts = re.fullmatch(r"(?s)(.*?)(?:(\.{2,3})(.*))?", text)
    assert parts  # Every part of the pattern is optional.
    first, dots, last = parts.groups("")
    base = revisions.find(repository, first or "HEAD").commit
    head = revisions.find(repository, last or "HEAD").commit if dots else ""
    if dots == "..." and not (base := git.ask(repository, "merge-base", base, head) or ""):
        raise Refusal(f"{text} has no common commit here; a shallow clone needs more history")
    return Range(base, head, (base, head) if head else (base,))


def check(repository: Repository, span: Range, now: Catalog) -> tuple[list[Finding], list[str]]:
    """Return findings for the rules that the range breaks, and its entry changes in Markdown."""
    before = revisions.catalog(repository, span.base, like=now) if span.base else Catalog({})
    after = revisions.catalog(repository, span.head, like=now) if span.head else now
    # A change cannot get past a rule by removing it, nor be stopped from adding what it freezes.
    new = [
        e._replace(forbid={"content": e.forbid.get("content")})
        for e in (*now.live, *after.live)
        if e.forbid
    ]
    in_force = {rule.id: rule for rule in (*new, *(e for e in before.live if e.forbid))}
    changes = diffs.between(repository, *_PATCHES, *span.arguments, "--")
    findings = []
    for rule in in_force.values():
        kind = FindingKind.BROKEN_RULE if rule.enforce == Enforcement.BLOCK else FindingKind.WARNING
        why = [f"Why: {rule.why}"] if rule.why else []
        try:
            for path, line, what in _breaches(rule, changes):
                message = f"{what} breaks “{rule.headline}”"
                findings.append(Finding(kind, message, [rule], (), why, paths=[path], line=line))
        except rules.TooSlow:
            findings.append(
                Finding(FindingKind.UNREADABLE, "its pattern is too slow to apply", [rule])
            )
    return findings, diff_summary.described(before, after)


def rehearse(repository: Repository, rule: Entry) -> list[str]:
    """Return a line for each recent commit that the rule would have denied."""
    if pattern := (rule.forbid or {}).get("content"):
        patterns.refuse_if_slow(pattern)
    denied = []
    for subject, changes in _latest_commits(repository, rule.scope).items():
        try:
            found = next(_breaches(rule, changes), None)
        except rules.TooSlow:
            raise Refusal("its pattern is too slow to apply") from None
        if found:
            denied.append(f"{shorten(subject, 60)}: {found.what} in {found.path}")
    return denied


def _latest_commits(repository: Repository, scope: str) -> dict[str, list[FileChange]]:
    """Return each recent commit's changes in the scope, by its short hash and subject."""
    latest = ("rev-list", "--no-merges", "--ignore-missing", f"-{REHEARSED}", "HEAD", "--")
    try:
        if not (commits := git.run(repository, *latest).split()):
            return {}
        wanted = ("--no-walk=unsorted", *commits, "--", *git.literal([scope]))
        return diffs.by_commit(repository, "--abbrev", *_PATCHES, *wanted, header="%h %s")
    except GitError as error:
        reason = shorten(str(error), 200)
        raise Refusal(f"this clone lacks part of the recent history ({reason})") from None


def _breaches(rule: Entry, changes: Sequence[FileChange]) -> Iterator[_BrokenLine]:
    for change in changes:
        paths = filter(None, (change.new, change.old))
        reached = [path for path in paths if rule.place.reaches(RepoPath(path, False))]
        if not reached or change.path.startswith(layout.MEMORY):
            continue
        added, removed = dict(change.added()), change.removed()
        if (rule.forbid or {}).get("edit"):
            yield _BrokenLine(reached[0], min(added, default=1), "this change")
        elif change.new in reached and (
            words := rules.broken_by_text(rule, "\n".join(removed), "\n".join(added.values()))
        ):
            first = words.strip().partition("\n")[0]
            lines = [n for n, text in added.items() if first in text and text not in removed]
            for line in lines[:20] or [min(added)]:
                yield _BrokenLine(change.new, line, f"adding `{shorten(words, 60)}`")
