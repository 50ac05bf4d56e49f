"""The tasks that a command does (a commit, a pull request, a release), and their names."""

from collections.abc import Iterable
from enum import StrEnum


class Milestone(StrEnum):
    """A value of `when` whose entries arrive before the command that does it.

    They sort in the order in which work comes to them.
    """

    COMMIT = "commit"
    PR = "pr"
    RELEASE = "release"

    @property
    def in_words(self) -> str:
        return "a pull request" if self == Milestone.PR else f"a {self}"


NAMES = {
    **dict.fromkeys(("commit", "commits", "committing", "git commit"), Milestone.COMMIT),
    **dict.fromkeys(("pr", "prs", "pull request", "pull requests"), Milestone.PR),
    **dict.fromkeys(("mr", "mrs", "merge request", "merge requests"), Milestone.PR),
    **dict.fromkeys(("release", "releases", "releasing"), Milestone.RELEASE),
}
POINTER = "Without memtui's hooks, read "


def among(tasks: Iterable[str]) -> set[Milestone]:
    """Return the milestones that these values of `when` stand for."""
    names = (" ".join(task.lower().replace("-", " ").replace("_", " ").split()) for task in tasks)
    return {NAMES[name] for name in names if name in NAMES}


def in_words(milestones: Iterable[Milestone], joint: str = "or") -> str:
    words = [milestone.in_words for milestone in sorted(milestones)]
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def pointer(when: Iterable[str]) -> str:
    """Return the line that stays in a document whose text has moved into the store.

    It names no file, so it holds when an entry is superseded, renamed or rescoped.
    """
    meant = sorted(among(when))
    values = " or ".join(f"`{milestone}`" for milestone in meant)
    return (
        f"{POINTER}the unarchived entries under `.memory/scopes/` whose `when` has {values} "
        f"before {in_words(meant)}."
    )
