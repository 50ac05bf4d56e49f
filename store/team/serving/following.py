"""A server's own checkout of a remote's default branch. It is a cache, and nobody works in it."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_cache_dir

from memtui.store.debug import tolerating
from memtui.store.errors import GitError, Refusal
from memtui.store.repo import git, unattended
from memtui.store.repo.repository import Repository
from memtui.store.team import publishing
from memtui.store.text.plain import digest

REMOTE = "origin"
_FOLLOWED = "refs/followed"
# A checkout runs nothing that the repository names, and has no link that could lead out of it.
_SETTINGS = {"core.hooksPath": os.devnull, "core.fsmonitor": "false", "core.symlinks": "false"}
_ATTRIBUTES = "* -filter -text -ident\n"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_SIGNING_IN = r"^(core\.sshcommand|credential\..*)$"


class Upstream(NamedTuple):
    """What a checkout follows."""

    name: str
    url: str
    ref: str = "HEAD"
    clone: Repository | None = None
    """A clone of it on this machine, which is only ever read."""
    remote: str = ""
    """What that clone calls it."""

    @classmethod
    def at(cls, where: str) -> "Upstream":
        """A git URL, a bare repository, or a clone's remote. A clone that has none is its own."""
        if not os.path.isdir(where):
            if ":" not in where:
                raise Refusal(f"{where} is neither a folder nor a git URL")
            return cls(_name(where), where)
        folder = os.path.realpath(where)
        if all(os.path.exists(os.path.join(folder, part)) for part in ("HEAD", "objects", "refs")):
            return cls(_name(folder), folder)
        clone = Repository.holding(folder)
        if not git.run(clone, "remote"):
            # The branch is fixed now, so that its owner can go on to work on another.
            branch = git.ask(clone, "symbolic-ref", "--quiet", "HEAD")
            if not branch:
                raise Refusal(f"{clone.root} has no remote, so check out the branch to serve")
            return cls(_name(clone.root), clone.root, branch)
        remote = publishing.remote_of(clone)
        url = git.run(clone, "remote", "get-url", "--", remote)
        if os.path.isabs(url) or ":" not in url:
            url = os.path.normpath(os.path.join(clone.root, os.path.expanduser(url)))
        return cls(_name(clone.root), url, clone=clone, remote=remote)

    def __str__(self) -> str:
        branch = "the default branch" if self.ref == "HEAD" else self.ref.split("/", 2)[2]
        return f"{branch} of {unattended.without_credentials(self.url)}"


class ServedCheckout:
    """One process has it at a time. The next to follow the same remote goes on from its commit."""

    def __init__(self, upstream: Upstream) -> None:
        self.upstream = upstream
        root, self._claim = _claimed(upstream)
        git_dir = os.path.join(root, ".git")
        self.repository = Repository(root, git_dir, git_dir)
        # Were its git folder deleted, git would otherwise look for a repository above it.
        self._own = {"GIT_DIR": git_dir, "GIT_WORK_TREE": root}
        self._prepare()

    def fetched(self) -> str | None:
        """The remote's commit as it was last fetched."""
        return git.commit_named(self.repository, _FOLLOWED)

    def fetch(self) -> None:
        self._fetch(self.upstream.ref, _FOLLOWED)

    def fetch_branch(self, branch: str) -> str:
        """Fetch one of the remote's branches and return its commit, or "" if it is not there."""
        if not publishing.tip(self.repository, REMOTE, branch):
            return ""
        self._fetch(f"refs/heads/{branch}", "refs/fetched")
        return self._git("rev-parse", "refs/fetched")

    def move_to(self, commit: str) -> None:
        """Make the files exactly that commit's."""
        self._git("checkout", "--quiet", "--force", "--detach", commit, "--")
        self._git("clean", "-ffdxq")

    def _git(self, *arguments: str) -> str:
        return git.run(self.repository, *arguments, env=self._own)

    def _fetch(self, theirs: str, ours: str) -> None:
        refs = ("--update-shallow", "--", REMOTE, f"+{theirs}:{ours}")
        unattended.run(self.repository, *_FETCH, *refs, env=self._own)

    def _prepare(self) -> None:
        clone, git_dir = self.upstream.clone, Path(self.repository.git_dir)
        # Left by a server that was killed.
        for stale in (*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")):
            stale.unlink()
        if not (git_dir / "HEAD").exists():
            self._git("init", "--quiet", "--template=", f"--object-format={self._hash_kind()}")
        (git_dir / "info").mkdir(exist_ok=True)
        (git_dir / "info" / "attributes").write_text(_ATTRIBUTES, encoding="ascii")
        for key, value in (_SETTINGS | {f"remote.{REMOTE}.url": self.upstream.url}).items():
            self._git("config", "--", key, value)
        if clone:
            self._sign_in_like(clone)
            if not self.fetched() and (known := _last_seen(clone, self.upstream.remote)):
                with tolerating(GitError):  # A partial clone cannot give all of it.
                    self._git(*_FETCH, "--update-shallow", clone.root, f"+{known}:{_FOLLOWED}")

    def _hash_kind(self) -> str:
        if self.upstream.clone:
            return git.run(self.upstream.clone, "rev-parse", "--show-object-format")
        asked = ("ls-remote", "--", self.upstream.url, self.upstream.ref)
        if not (listed := unattended.run(self.repository, *asked)):
            raise Refusal(f"{self.upstream} has no commit yet")
        return "sha256" if len(listed.partition("\t")[0]) == 64 else "sha1"

    def _sign_in_like(self, clone: Repository) -> None:
        for key in dict(_signing_in(self.repository)):
            self._git("config", "--unset-all", "--", key)
        for key, value in _signing_in(clone):
            self._git("config", "--add", "--", key, value)


def forget_surrounding_repository() -> None:
    """Unset the variables, such as GIT_DIR, that would turn each git call to another repository."""
    for name in ("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "CONFIG"):
        os.environ.pop(f"GIT_{name}", None)


def _name(where: str) -> str:
    last = re.split(r"[/\\:]", where.rstrip("/\\").removesuffix(".git").rstrip("/\\"))[-1]
    return re.sub(r"[^\w.-]+", "-", last).strip(".-") or "repository"


def _signing_in(repository: Repository) -> list[tuple[str, str]]:
    listed = git.ask(repository, "config", "--local", "-z", "--get-regexp", _SIGNING_IN) or ""
    return [item.partition("\n")[::2] for item in listed.split("\0") if item]


def _last_seen(clone: Repository, remote: str) -> str:
    """The ref at which a clone last saw the remote's default branch, or "" if it does not know."""
    tracking = f"refs/remotes/{remote}/"
    refs = git.run(clone, "for-each-ref", "--format=%(refname)", tracking).splitlines()
    if f"{tracking}HEAD" in refs:
        return f"{tracking}HEAD"
    refs = [ref for ref in refs if not ref.startswith(tracking + publishing.PREFIX)]
    return refs[0] if len(refs) == 1 else ""


def _claimed(upstream: Upstream) -> tuple[str, object]:
    """Return a folder that no other running server has, and the lock that keeps it so."""
    served = os.path.realpath(os.path.join(user_cache_dir("memtui"), "served"))
    os.makedirs(served, mode=0o700, exist_ok=True)
    stem = os.path.join(served, digest(os.fsencode(f"{upstream.url} {upstream.ref}")))
    numbers = count(1)
    while True:
        root = f"{stem}-{next(numbers)}"
        with suppress(Timeout):
            lock = FileLock(f"{root}.lock", thread_local=False)
            lock.acquire(timeout=0)
            os.makedirs(root, exist_ok=True)
            return root, lock
