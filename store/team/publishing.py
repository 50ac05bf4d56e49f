"""Builds a commit on a remote's default branch and pushes it, without the work tree or index."""

import os
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from memtui.store.errors import BranchTaken, GitError, Refusal, Unreachable
from memtui.store.repo import git, unattended
from memtui.store.repo.repository import Repository

PREFIX = "memtui/"
"""What the name of every branch that memtui pushes starts with."""

Files = Mapping[str, bytes | None]
"""Each path's bytes as git is to store them. None removes the file."""


class Base(NamedTuple):
    """A remote, its default branch, and the commit that the branch was at when last fetched."""

    remote: str
    branch: str
    commit: str


def remotes_of(repository: Repository) -> list[str]:
    """Return the names of the remotes, and refuse if there is none."""
    if not (remotes := git.run(repository, "remote").splitlines()):
        raise Refusal("this repository has no remote; add one with: git remote add origin URL")
    return remotes


def remote_of(repository: Repository, name: str = "") -> str:
    """The remote to share through: the one named, git's `pushDefault`, `origin` or the only one."""
    remotes = remotes_of(repository)
    name = name or git.ask(repository, "config", "remote.pushDefault") or ""
    chosen = name or (remotes[0] if len(remotes) == 1 else "origin")
    if chosen not in remotes:
        raise Refusal(f"there is no remote called {chosen}; there is {', '.join(remotes)}")
    return chosen


def base(repository: Repository, remote: str = "", *, fetch: bool = True) -> Base:
    """Find the remote's default branch. With `fetch`, fetch it and memtui's branches first."""
    remote = remote_of(repository, remote)
    tracking = f"refs/remotes/{remote}/"
    known = git.ask(repository, "symbolic-ref", "--quiet", f"{tracking}HEAD") or ""
    try:
        branch = known.removeprefix(tracking) or _ask_for_default(repository, remote)
        if fetch:
            unattended.run(
                repository,
                *("fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags"),
                *("--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--", remote),
                *(f"+refs/heads/{name}:{tracking}{name}" for name in (branch, f"{PREFIX}*")),
            )
    except GitError as error:
        raise Unreachable(f"could not read from {remote}: {error}") from None
    if not (commit := git.commit_named(repository, tracking + branch)):
        raise Refusal(f"{remote}/{branch} has not been fetched yet")
    if not known:
        git.run(repository, "symbolic-ref", f"{tracking}HEAD", tracking + branch)
    return Base(remote, branch, commit)


def _ask_for_default(repository: Repository, remote: str) -> str:
    listed = unattended.run(repository, "ls-remote", "--symref", "--", remote, "HEAD")
    if not listed.startswith("ref: refs/heads/"):
        raise Refusal(f"{remote} has no default branch yet; push one first")
    return listed.partition("\t")[0].removeprefix("ref: refs/heads/")


def tree(repository: Repository, parent: str, files: Files) -> str:
    """Store the parent's tree with these files changed, and return its hash."""
    written = {path: data for path, data in files.items() if data is not None}
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        names = [os.path.join(scratch, str(number)) for number in range(len(written))]
        for name, data in zip(names, written.values(), strict=True):
            with open(name, "wb") as file:
                file.write(data)
        hashing = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        hashes = git.run(repository, *hashing, input=os.fsencode("\n".join(names))).split()
        listed = git.ls_tree(repository, parent, "--", *git.literal(files))
        modes = {path: mode for mode, _, path in listed}
        lines = [f"0 {'0' * len(parent)}\t{path}\0" for path in files.keys() - written.keys()]
        for path, hash in zip(written, hashes, strict=True):
            if (mode := modes.get(path, "100644")) not in ("100644", "100755"):
                raise Refusal(f"{path} is a link or a folder on the default branch")
            lines.append(f"{mode} {hash}\t{path}\0")
        git.run(repository, "read-tree", "--no-sparse-checkout", parent, env=env)
        changes = os.fsencode("".join(lines))
        git.run(repository, "update-index", "-z", "--index-info", env=env, input=changes)
        # A partial clone lacks the contents of files that it has not needed.
        return git.run(repository, "write-tree", "--missing-ok", env=env)


def commit(
    repository: Repository, parent: str, files: Files, message: str, env: Mapping[str, str] = {}
) -> str:
    """Make a commit that no branch has, signed if the person's commits are, and return its hash.

    `env` can name its author, with git's variables.
    """
    if not message.strip():
        raise Refusal("a commit needs a message")
    git.refuse_if_nameless(repository, env)
    signs = git.ask(repository, "config", "--type=bool", "commit.gpgSign") == "true"
    built = tree(repository, parent, files)
    arguments = (*["--gpg-sign"] * signs, "-p", parent, "-m", message.strip(), built)
    return unattended.run(repository, "commit-tree", *arguments, env=env)


def push(repository: Repository, remote: str, commit: str, branch: str, replacing: str = "") -> str:
    """Create the branch, or move it if it is still at `replacing`. Return what the remote said.

    Raises `BranchTaken` if it is anywhere else, and a `Refusal` with git's reason for the rest.
    """
    ref = f"refs/heads/{branch}"
    answer = unattended.call(
        repository,
        *("push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules"),
        *(f"--force-with-lease={ref}:{replacing}", "--", remote, f"{commit}:{ref}"),
    )
    if not answer.status:
        return answer.remarks
    verdict = next((line for line in answer.output.splitlines() if line.startswith("!")), "")
    # A race that is lost on the remote's side is reported in each server's own words.
    if verdict and ("(stale info)" in verdict or tip(repository, remote, branch) != replacing):
        raise BranchTaken(f"someone else has pushed {branch} to {remote}")
    reasons = [verdict.rpartition("\t")[2]] if verdict else answer.output.splitlines()
    said = [*reasons, *answer.remarks.splitlines()]
    raise Refusal(
        f"could not push {branch} to {remote}:\n"
        + unattended.without_credentials("\n".join(line.rstrip() for line in said))
    )


def tip(repository: Repository, remote: str, branch: str) -> str:
    """Ask the remote which commit its branch is at. Return "" if it has no such branch."""
    listed = unattended.run(repository, "ls-remote", "--", remote, f"refs/heads/{branch}")
    return listed.partition("\t")[0]
