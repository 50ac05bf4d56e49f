"""Rules applied to a diff, so that they hold for people and for agents without hooks too."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store import git, layout, past, rules
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.health.findings import Finding
from memtui.store.places import Place
from memtui.store.repository import Repository, Target, composed
from memtui.store.text import shorten

REHEARSED = 200
_SHAPE = (
    "-U0",
    "-M",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)


class Patch(NamedTuple):
    old: str
    path: str
    added: list[tuple[int, str]]
    removed: list[str]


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
    first, dots, last = re.fullmatch(r"(?s)(.*?)(?:(\.{2,3})(.*))?", text).groups("")  # type: ignore[union-attr]
    base = past.find(repository, first or "HEAD").commit
    head = past.find(repository, last or "HEAD").commit if dots else ""
    if dots == "..." and not (base := git.run(repository, "merge-base", base, head, check=False)):
        raise Refusal(f"{text} has no common commit here; a shallow clone needs more history")
    return Range(base, head, (base, head) if head else (base,))


def check(repository: Repository, span: Range, now: Catalog) -> tuple[list[Finding], list[str]]:
    """Broken rules, and in Markdown how the memory in effect changes."""
    before = past.catalog(repository, span.base) if span.base else Catalog({})
    after = past.catalog(repository, span.head) if span.head else now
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
        try:
            for path, line, what in _breaches(rule, patches):
                kind = "broken rule" if rule.enforce == "block" else "warning"
                why = [f"Why: {rule.why}"] * bool(rule.why)
                findings.append(
                    Finding(
                        kind, f"{what} breaks “{rule.headline}”", [rule], (), why, "", [path], line
                    )
                )
        except rules.TooSlow:
            findings.append(Finding("unreadable", "its pattern is too slow to apply", [rule]))
    return findings, _changes(before, after)


def rehearse(repository: Repository, rule: Entry) -> list[str]:
    """What the rule would have denied in the latest commits, a line for each commit."""
    if pattern := (rule.forbid or {}).get("content"):
        rules.refuse_if_slow(pattern)
    commits = git.run(
        repository, "rev-list", "--no-merges", f"-{REHEARSED}", "HEAD", check=False
    ).split()
    about = ("log", "--no-walk=unsorted", "--no-show-signature", "-p", "--format=%x00%h %s")
    listed = (
        git.run(repository, *about, *_SHAPE, *commits, "--", f":(literal){rule.scope or '.'}")
        if commits
        else ""
    )
    denied = []
    for commit in listed.split("\0")[1:]:
        subject, _, diff = commit.partition("\n")
        if found := next(_breaches(rule, list(_patches(diff))), None):
            denied.append(f"{shorten(subject, 60)}: {found[2]} in {found[0]}")
    return denied


def _breaches(rule: Entry, patches: Sequence[Patch]) -> Iterator[tuple[str, int, str]]:
    for patch in patches:
        reached = [p for p in (patch.path, patch.old) if rule.place.reaches(Target(p, False))]
        if not reached or patch.path.startswith(layout.MEMORY):
            continue
        if (rule.forbid or {}).get("edit"):
            yield reached[0], patch.added[0][0] if patch.added else 1, "this change"
        elif patch.path in reached:
            added = "\n".join(text for _, text in patch.added)
            if words := rules.broken_by_text(rule, "\n".join(patch.removed), added):
                first = words.strip().partition("\n")[0]
                lines = [
                    n for n, text in patch.added if first in text and text not in patch.removed
                ]
                for line in lines[:20] or [patch.added[0][0]]:
                    yield patch.path, line, f"adding `{shorten(words, 60)}`"


def _patches(diff: str) -> Iterator[Patch]:
    for part in f"\n{diff}".split("\ndiff --git ")[1:]:
        header, *hunks = part.split("\n@@ ")
        names = re.search(r"(?m)^rename from (.*)\nrename to (.*)$", header)
        first = header.partition("\n")[0]
        # Without a rename, the line is the same name twice.
        both = names.groups() if names else (first[len(first) // 2 + 1 :].replace("b/", "", 1),) * 2
        old, path = (composed(_unquoted(name)) for name in both)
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


def _changes(before: Catalog, after: Catalog) -> list[str]:
    old, new = ({entry.id: entry for entry in catalog.live} for catalog in (before, after))
    places: dict[Place, list[str]] = {}

    def note(entry: Entry, verb: str, extra: str = "") -> None:
        text = shorten(entry.label if entry.title and not entry.body_leads else entry.body, 200)
        # As code, so that an entry cannot put a link, a mention or markup into the pull request.
        places.setdefault(entry.place, []).append(
            f"- {verb} {entry.type} {entry.id}{extra}: `{text.replace('`', chr(39))}`"
        )

    for id, entry in old.items():
        if id not in new:
            note(entry, "loses")
        elif new[id].place != entry.place:
            note(entry, "loses", " (rescoped)")
    for id, entry in new.items():
        if id not in old:
            note(
                entry,
                "gains",
                f" (replaces {', '.join(entry.supersedes)})" * bool(entry.supersedes),
            )
        elif old[id].place != entry.place:
            note(entry, "gains", " (rescoped)")
        elif (old[id].meaning, old[id].priority, old[id].enforce) != (
            entry.meaning,
            entry.priority,
            entry.enforce,
        ):
            note(entry, "changes")
    return [line for place in sorted(places) for line in (f"### `{place}`", *places[place], "")]
