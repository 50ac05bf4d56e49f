"""Reads the fetched branches and where each left my own, with a fixed number of git processes."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from memtui.store.repo import git

_FIELDS = ("refname:lstrip=2", "symref:lstrip=2", "objectname", "committerdate:unix", "authorname")


class Branch(NamedTuple):
    """A remote's branch as it was last fetched."""

    name: str
    """Like `origin/fix`."""
    tip: str
    time: int
    author: str
    is_default: bool = False


class Forks(NamedTuple):
    bases: dict[str, str]
    """By tip, the commit from which it is to be compared. A tip that I have is not here."""
    ranks: dict[str, int]
    """Each commit of HEAD and the default branch, numbered so that it is before its parents."""
    only_here: set[str]
    only_there: set[str]
    """The commits that only HEAD has, and those that only the default branch has."""


def fetched(repository: git.WorkTree) -> list[Branch]:
    """Every remote's branches: the default one, then the newest first.

    A clone that has none gets its own `memtui/*` branches, which is where its server pushes.
    """
    shape = "%00".join(f"%({field})" for field in _FIELDS)
    listing = partial(git.run, repository, "for-each-ref", f"--format={shape}")
    listed = listing("refs/remotes") or listing("refs/heads/memtui")
    rows = [line.split("\0") for line in listed.split("\n") if line]
    branches = {n: Branch(n, tip, int(at), by) for n, to, tip, at, by in rows if at and not to}
    # A clone that was not made by `git clone` has no record of its remote's default branch.
    named = sorted((row[1] for row in rows), key=lambda name: not name.startswith("origin/"))
    for name in (*named, "origin/main", "origin/master"):
        if name in branches:
            branches[name] = branches[name]._replace(is_default=True)
            break
    return sorted(branches.values(), key=lambda b: (not b.is_default, -b.time, b.name))


def default(repository: git.WorkTree) -> tuple[str, str]:
    """Return the default branch's name and tip as last fetched, or two of "" if there is none."""
    return next(((b.name, b.tip) for b in fetched(repository) if b.is_default), ("", ""))


def forks(repository: git.WorkTree, head: str, default: str, tips: Iterable[str]) -> Forks:
    """Find where the default branch left HEAD, and where each other tip left the two of them."""
    tips = set(tips)
    wanted = "".join(f"{commit}\n" for commit in (*tips, f"^{head}")).encode()
    listed = git.run(repository, "rev-list", "--topo-order", "--parents", "--stdin", input=wanted)
    if not (parents := {own[0]: own[1:] for own in map(str.split, listed.splitlines())}):
        return Forks({}, {}, set(), set())
    here = git.run(repository, "rev-list", "--topo-order", head, f"^{default}", "--").split()
    there = git.run(repository, "rev-list", "--topo-order", default, "--").split()
    ranks = {commit: rank for rank, commit in enumerate((*here, *there))}
    newest: dict[str, str] = {}
    for commit, own in reversed(parents.items()):
        # The default branch's own commits look past each other, to the nearest that HEAD has.
        bases = [
            newest.get(p, "") if p in parents and (commit in ranks or p not in ranks) else p
            for p in own
        ]
        if bases := [base for base in bases if base in ranks]:
            newest[commit] = min(bases, key=ranks.__getitem__)
    unmerged = (tip for tip in tips if tip in newest and (tip == default or tip not in ranks))
    return Forks({tip: newest[tip] for tip in unmerged}, ranks, set(here), parents.keys() & ranks)
