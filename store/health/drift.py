"""Entries that cite what was there when they were last verified, and has gone or changed."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import pairwise

from memtui.store import git, layout, mentions
from memtui.store.entry import Entry
from memtui.store.evidence import cited_file, cited_lines
from memtui.store.health import moves
from memtui.store.health.findings import Finding, Fix
from memtui.store.health.timeline import Step, Timeline
from memtui.store.places import Place
from memtui.store.repository import Repository, Target

_KEPT_OF_LINES, _KEPT_OF_FILE = 0.5, 0.3
_MOST_OLD_FILES = 6000
_IS_TEST = re.compile(r"(?i)(?:^|[/_.])(?:tests?|specs?)[/_.]")


class Drift:
    def __init__(self, repository: Repository, timeline: Timeline, objects: git.Objects) -> None:
        self._repository, self._timeline, self._objects = repository, timeline, objects
        self._resolver = mentions.Resolver(repository, timeline.tree)
        self._wanted: set[bytes] = set()
        self._named: dict[str, Set[bytes]] = {}
        self._left: dict[str, list[str]] = {}
        for path in timeline.changed(Target("", True)):
            if not timeline.tree.has(Target(path, False)) and not path.startswith(layout.MEMORY):
                for above in layout.ancestors(path)[1:]:
                    self._left.setdefault(layout.name_of(above), []).append(above)

    def find(self, entries: Sequence[Entry], pause: Callable[[], object]) -> Iterator[Finding]:
        names = {entry.file: mentions.identifiers(entry.body) for entry in entries}
        is_sparse = os.path.exists(
            os.path.join(self._repository.git_dir, "info", "sparse-checkout")
        )
        # What is not checked out cannot be searched, so nothing can be called gone.
        every = set() if is_sparse or self._timeline.is_partial else set().union(*names.values())
        gone = every - mentions.users_of(self._repository, self._timeline.tree, every, pause).keys()
        self._wanted = {name.encode() for name in gone}
        for entry in entries:
            pause()
            age = self._timeline.baseline(entry)
            found = (
                *self._paths(entry, age),
                *self._identifiers(entry, age, names[entry.file] & gone),
                *self._code(entry, age),
            )
            current = [
                (reason, step, fix)
                for reason, step, fix in found
                if not self._is_known(entry, step)
            ]
            if current:
                reason, step, fix = current[0]
                fixes = [
                    *([fix] if fix else []),
                    Fix("confirm", "still true", [entry]),
                    Fix("archive", "archive", [entry]),
                ]
                others = [other for other, _, _ in current[1:]]
                yield Finding(
                    "drift",
                    reason,
                    [entry],
                    fixes,
                    others,
                    step.commit,
                    [*filter(None, (step.old, step.new))],
                )

    def _paths(self, entry: Entry, age: int) -> Iterator[tuple[str, Step, Fix | None]]:
        cited = (cited_file(s.get("resource", "")) for s in entry.sources if "digest" not in s)
        for name in dict.fromkeys([*mentions.path_names(entry.body), *cited]):
            former = [
                p
                for p in dict.fromkeys(self._left.get(layout.name_of(name), ()))
                if f"/{p}".endswith(f"/{name}")
            ]
            near = [layout.join(above, name) for above in layout.ancestors(entry.scope)]
            # A bare name means a file nearby, if it means one at all.
            former = [path for path in former if path in near or layout.within(path, entry.scope)]
            here = self._resolver.ending_in(name) if former else []
            if not former or any(
                path in near or layout.within(path, entry.scope)
                for path in here
                if name not in former or path in near
            ):
                continue
            path = min(former, key=lambda path: (path not in near, len(path)))
            target = Target(path, not self._timeline.steps_of(path))
            if moves.is_there(self._timeline, target) or not self._objects.exists(
                f"{self._timeline.commits[age - 1]}:{path}"
            ):
                continue
            if fate := moves.fate(self._timeline, target):
                fix, where = None, "was deleted"
                if fate.targets:
                    where = f"moved to {Place.of(fate.targets)}"
                if len(fate.targets) == 1:
                    if f"/{fate.targets[0].path}".endswith(f"/{name}") and name != path:
                        continue  # As the entry spells it, it is still right.
                    fix = Fix(
                        "reword", "update the path", [entry], replacing=(name, fate.targets[0].path)
                    )
                yield f"{path} {where}", fate.steps[-1], fix

    def _identifiers(
        self, entry: Entry, age: int, gone: set[str]
    ) -> Iterator[tuple[str, Step, None]]:
        cited = (
            [
                Target(path, False)
                for name in mentions.path_names(entry.body)
                for path in self._resolver.ending_in(name)[:3]
            ]
            if gone
            else []
        )
        paths = (
            path
            for target in (*cited, Target(entry.scope, True))
            for path in self._timeline.changed(target)
        )
        for path in paths if gone else ():
            # A name that only a test had was an example, not something to rely on.
            is_relevant = mentions.is_code(path) and (
                not _IS_TEST.search(path) or _IS_TEST.search(entry.scope + "/")
            )
            steps = self._timeline.steps_of(path, age) if is_relevant else []
            if not steps or self._timeline.born.get(path, age) < age:
                continue
            for name in sorted(
                name for name in gone if name.encode() in self._named_in(steps[0].blob)
            ):
                gone.remove(name)
                last = next(
                    step for step in reversed(steps) if name.encode() in self._named_in(step.blob)
                )
                yield f"`{name}` is gone from {path}", last, None
            if not gone:
                return

    def _code(self, entry: Entry, age: int) -> Iterator[tuple[str, Step, None]]:
        resources = [s.get("resource", "") for s in entry.sources if "digest" not in s]
        resources += [anchor.path for anchor in entry.place.anchors()[:3]]
        resources += [name for name in mentions.path_names(entry.body) if "/" in name]
        for resource in dict.fromkeys(resources) if not self._timeline.is_partial else ():
            path, span = cited_file(resource), cited_lines(resource)
            steps = self._timeline.steps_of(path, age)
            on_disk = self._repository.locate(path)
            if (
                not steps
                or not mentions.is_code(path)
                or not os.path.isfile(on_disk)
                or os.path.islink(on_disk)
            ):
                continue
            before = self._objects.data(steps[0].blob) or b""
            before = b"\n".join(before.split(b"\n")[span[0] - 1 : span[1]]) if span else before
            with open(on_disk, "rb") as file:
                kept = _kept(before, file.read(mentions.MAX_CODE_BYTES))
            if kept < (_KEPT_OF_LINES if span else _KEPT_OF_FILE):
                yield f"{1 - kept:.0%} of {resource} has changed", steps[-1], None

    def _named_in(self, blob: str) -> Set[bytes]:
        if blob not in self._named and len(self._named) < _MOST_OLD_FILES:
            self._named[blob] = mentions.named_in(self._objects.data(blob) or b"", self._wanted)
        return self._named.get(blob, set())

    def _is_known(self, entry: Entry, step: Step) -> bool:
        """Someone who confirmed the entry after an uncommitted change has seen that change."""
        if step.age or not self._timeline.is_uncommitted(entry):
            return False
        places = (self._repository.locate(above) for above in reversed(layout.ancestors(step.old)))
        changed = os.lstat(next(filter(os.path.lexists, places))).st_mtime_ns
        return os.lstat(self._repository.locate(entry.file)).st_mtime_ns > changed


def _kept(before: bytes, after: bytes) -> float:
    """By pairs of words, which reformatting and moving code within the file leave alone."""
    old, new = (
        Counter(pairwise(re.findall(rb"\w+", text[: mentions.MAX_CODE_BYTES])))
        for text in (before, after)
    )
    return (old & new).total() / old.total() if old.total() >= 3 else 1
