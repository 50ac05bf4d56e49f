"""Rules applied to a diff, so that they hold for people and for agents without hooks too."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries import patterns
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.health import diff_summary
from memtui.store.health.finding import Finding
from memtui.store.repo import git, layout
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.repository import Repository
from memtui.store.slices import rules
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import shorten

REHEARSED = 200
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")
_SHAPE = ("-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", *_PREFIXES)


class Patch(NamedTuple):
    old: str
    path: str
    added: list[tuple[int, str]]
    removed: list[str]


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
    """`A...B`, `A..B` or `A`, as `git diff` reads them. None is what is staged."""
    if text is None:
        head = git.run(repository, "rev-parse", "--verify", "--quiet", "HEAD", check=False)
        return Range(head, "", ("--cached",))
    parts = re.fullmatch(r"(?s)(.*?)(?:(\.{2,3})(.*))?", text)
    assert parts  # Every part of the pattern is optional.
    first, dots, last = parts.groups("")
    base = revisions.find(repository, first or "HEAD").commit
    head = revisions.find(repository, last or "HEAD").commit if dots else ""
    if dots == "..." and not (base := git.run(repository, "merge-base", base, head, check=False)):
        raise Refusal(f"{text} has no common commit here; a shallow clone needs more history")
    return Range(base, head, (base, head) if head else (base,))


def check(repository: Repository, span: Range, now: Catalog) -> tuple[list[Finding], list[str]]:
    """Broken rules, and in Markdown how the memory in effect changes."""
    before = revisions.catalog(repository, span.base, like=now) if span.base else Catalog({})
    after = revisions.catalog(repository, span.head, like=now) if span.head else now
    # A change cannot get past a rule by removing it, nor be stopped from adding what it freezes.
    new = [
        e._replace(forbid={"content": e.forbid.get("content")})
        for e in (*now.live, *after.live)
        if e.forbid
    ]
    in_force = {rule.id: rule for rule in (*new, *(e for e in before.live if e.forbid))}
    patches = list(_patches(git.run(repository, "diff", *_SHAPE, *span.arguments)))
    findings = []
    for rule in in_force.values():
        kind = "broken rule" if rule.enforce == "block" else "warning"
        why = [f"Why: {rule.why}"] if rule.why else []
        try:
            for path, line, what in _breaches(rule, patches):
                message = f"{what} breaks “{rule.headline}”"
                findings.append(Finding(kind, message, [rule], (), why, paths=[path], line=line))
        except rules.TooSlow:
            findings.append(Finding("unreadable", "its pattern is too slow to apply", [rule]))
    return findings, diff_summary.described(before, after)


def rehearse(repository: Repository, rule: Entry) -> list[str]:
    """What the rule would have denied in the latest commits, a line for each commit."""
    if pattern := (rule.forbid or {}).get("content"):
        patterns.refuse_if_slow(pattern)
    denied = []
    for commit in _latest_commits(repository, rule.scope):
        subject, _, diff = commit.partition("\n")
        try:
            found = next(_breaches(rule, list(_patches(diff))), None)
        except rules.TooSlow:
            raise Refusal("its pattern is too slow to apply") from None
        if found:
            denied.append(f"{shorten(subject, 60)}: {found.what} in {found.path}")
    return denied


def _latest_commits(repository: Repository, scope: str) -> list[str]:
    """Each as its subject line and its diff."""
    latest = ("rev-list", "--no-merges", "--ignore-missing", f"-{REHEARSED}", "HEAD", "--")
    about = ("log", "--no-walk=unsorted", "--no-show-signature", "-p", "--format=%x00%h %s")
    try:
        commits = git.run(repository, *latest).split()
        if not commits:
            return []
        listed = git.run(repository, *about, *_SHAPE, *commits, "--", f":(literal){scope or '.'}")
    except Refusal as refusal:
        reason = shorten(str(refusal), 200)
        raise Refusal(f"this clone lacks part of the recent history ({reason})") from None
    return listed.split("\0")[1:]


def _breaches(rule: Entry, patches: Sequence[Patch]) -> Iterator[_BrokenLine]:
    for patch in patches:
        reached = [p for p in (patch.path, patch.old) if rule.place.reaches(RepoPath(p, False))]
        if not reached or patch.path.startswith(layout.MEMORY):
            continue
        if (rule.forbid or {}).get("edit"):
            yield _BrokenLine(reached[0], patch.added[0][0] if patch.added else 1, "this change")
        elif patch.path in reached:
            added = "\n".join(text for _, text in patch.added)
            if words := rules.broken_by_text(rule, "\n".join(patch.removed), added):
                first = words.strip().partition("\n")[0]
                lines = [
                    n for n, text in patch.added if first in text and text not in patch.removed
                ]
                for line in lines[:20] or [patch.added[0][0]]:
                    yield _BrokenLine(patch.path, line, f"adding `{shorten(words, 60)}`")


def _patches(diff: str) -> Iterator[Patch]:
    for part in f"\n{diff}".split("\ndiff --git ")[1:]:
        header, *hunks = part.split("\n@@ ")
        if renamed := re.search(r"(?m)^rename from (.*)\nrename to (.*)$", header):
            old, path = (composed(_unquoted(name)) for name in renamed.groups())
        else:  # The first line is the same name twice.
            first = header.partition("\n")[0]
            old = path = composed(_unquoted(first[len(first) // 2 + 1 :].replace("b/", "", 1)))
        patch = Patch(old, path, [], [])
        for hunk in hunks:
            position, *lines = hunk.split("\n")
            start = int(position.partition("+")[2].partition(" ")[0].partition(",")[0])
            patch.added.extend(
                enumerate((line[1:].rstrip("\r") for line in lines if line[:1] == "+"), start)
            )
            patch.removed.extend(line[1:].rstrip("\r") for line in lines if line[:1] == "-")
        yield patch


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode(errors="surrogateescape").decode("unicode_escape")
    return escaped.encode("latin-1").decode(errors="replace")
