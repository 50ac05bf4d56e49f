"""Asks git which files `git checkout`, `restore`, `rm` and `clean` would change."""

import os

from memtui.agents.calls.arguments import Arguments
from memtui.agents.calls.files import Files
from memtui.agents.calls.runs import UNKNOWN, braces, locate
from memtui.store.errors import Refusal
from memtui.store.repo import git
from memtui.store.repo.repository import Repository

_MOST_GLOBBED = 300


def restore(files: Files, command: str, arguments: Arguments, folder: str) -> None:
    """Note what `git checkout` or `git restore` writes in the work tree."""
    names, source = _names(arguments, folder), arguments.values("-s --source")[-1:]
    if command == "git restore":
        if arguments.has("-S --staged") and not arguments.has("-W --worktree"):
            return
    elif arguments.before_dashes is not None:
        source, names = names[: arguments.before_dashes], names[arguments.before_dashes :]
    elif names and (UNKNOWN in names[0] or _is_revision(names[0], folder)):
        source, names = names[:1], names[1:]
    # What is named counts even if it has not changed yet. Inside a folder, only what differs.
    paths = [locate(folder, name) for name in names if "*" not in name]
    if len(paths) < len(names) or any(map(os.path.isdir, paths)):
        differing = ("diff", "--name-only", "--no-renames", "--diff-filter=a", "-z")
        paths += _listed(folder, *differing, "--end-of-options", *source, "--", *names)
    for path in paths:
        files.edit(path)


def matching(names: list[str], folder: str) -> list[str]:
    """Return the tracked files that git's own wildcards match."""
    globs = [name for name in names if "*" in name]
    return _listed(folder, "ls-files", "-z", "--full-name", "--", *globs) if globs else []


def globbed(globs: list[str], excluded: list[str], folder: str) -> list[str]:
    """Return the files that a tool's globs match: the first few, then one of a kind per folder."""
    wanted, unwanted = ([one for g in own for one in braces(g)] for own in (globs, excluded))
    specs = [*(f":(glob){glob}" for glob in wanted), *(f":(glob,exclude){g}" for g in unwanted)]
    options = ("-z", "--full-name", "--cached", "--others", "--exclude-standard")
    paths = _listed(folder, "ls-files", *options, "--", *specs) if wanted else []
    kinds = {(os.path.dirname(p), os.path.splitext(p)[1]): p for p in paths[_MOST_GLOBBED:]}
    return [*paths[:_MOST_GLOBBED], *kinds.values()][: 3 * _MOST_GLOBBED]


def tracked(arguments: Arguments, folder: str) -> str:
    """Return what a plain `git ls-files` prints."""
    if any(name != "-z" for name, _ in arguments.options):
        return UNKNOWN
    paths = _listed(folder, "ls-files", "-z", "--full-name", "--", *_names(arguments, folder))
    start = os.path.realpath(folder) if paths else ""
    return "".join(f"{os.path.relpath(path, start)}\n" for path in paths) or UNKNOWN


def clean(files: Files, arguments: Arguments, folder: str) -> None:
    """Note what `git clean` removes."""
    names = _names(arguments, folder)
    for path in filter(os.path.isdir, (locate(folder, name) for name in names)):
        files.edit(path)
    options = ["--others", *(f"--exclude={glob}" for glob in arguments.values("-e --exclude"))]
    options += [] if arguments.has("-x") else ["--exclude-standard"]
    options += ["--ignored"] if arguments.has("-X") else []
    options += ["--directory", "--no-empty-directory"]
    for path in _listed(folder, "ls-files", "-z", "--full-name", *options, "--", *names):
        # Without -d or a path, git leaves untracked folders.
        files.remove(path, recursive=bool(names) or arguments.has("-d"))


def _names(arguments: Arguments, folder: str) -> list[str]:
    """Return the operands. A wildcard that the shell cannot match is left to git."""
    return [w.value for word in arguments.operands for w in word.expanded(folder) or [word]]


def _is_revision(name: str, folder: str) -> bool:
    if not os.path.lexists(locate(folder, name)):
        return not _listed(folder, "ls-files", "-z", "--", name)
    return bool(_listed(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{tree}}"))


def _listed(folder: str, *arguments: str) -> list[str]:
    """Run a git command that only reads, and return the paths that it lists from the root."""
    if any(UNKNOWN in word for word in (folder, *arguments)):
        return []
    try:
        repository = Repository.holding(folder)
        listed = git.run(repository, "-C", folder, "-c", "diff.relative=false", *arguments)
    except Refusal:  # The agent's own command would fail as well.
        return []
    return [os.path.join(repository.root, name) for name in listed.split("\0") if name]
