"""Makes every call to git. A failure raises `GitError`, so an empty answer always means "none"."""

import os
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, Protocol

from memtui.store import debug
from memtui.store.errors import GitError, Refusal
from memtui.store.repo import layout
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath, composed

# What a person's own settings must not change about git's answers.
_SETTINGS = (
    *("core.quotePath=false", "i18n.logOutputEncoding=UTF-8", "submodule.recurse=false"),
    *("log.follow=false", "log.showRoot=true", "log.showSignature=false"),
    *("diff.autoRefreshIndex=true", "diff.renameLimit=1000", "diff.suppressBlankEmpty=false"),
    *("diff.algorithm=myers", "diff.context=3", "diff.interHunkContext=0"),
)
# A status in the background must not take a lock that the user's git needs, and a partial clone
# must not go to the network.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_ENVIRONMENT |= {f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
_PATHS_PER_COMMAND = 500
_HASHES_PER_PIPE = 60
"""So many fit the smallest pipe. More could leave git and memtui each waiting for the other."""
_NOT_INSTALLED = "git is not installed, or not on PATH"
_Header = tuple[str, str, int]
"""An object's hash, type and size."""
Listing = list[tuple[str, str, str]]
"""The mode, the hash and the path of each thing in a tree."""


class WorkTree(Protocol):
    """Anything with a `root` folder to run git in, such as a `Repository`."""

    @property
    def root(self) -> str: ...


def run(
    repository: WorkTree, *arguments: str, env: Mapping[str, str] = {}, input: bytes = b""
) -> str:
    """Run git and return its output, without the last newline."""
    return _output(_call(repository, arguments, env, input), arguments[0])


def ask(repository: WorkTree, *arguments: str) -> str | None:
    """Run git like `run`, but return None if it says "no" by ending with status 1."""
    done = _call(repository, arguments, {})
    return None if done.returncode == 1 else _output(done, arguments[0])


def _call(
    repository: WorkTree, arguments: Sequence[str], env: Mapping[str, str], input: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    began = time.monotonic()
    stdin = subprocess.PIPE if input else subprocess.DEVNULL
    with _started(repository, arguments, env, stdin) as process:
        try:
            output, errors = process.communicate(input or None)
        except BaseException:
            process.kill()
            raise
    took = f"{(time.monotonic() - began) * 1000:.0f} ms"
    debug.note(f"git {' '.join(arguments)[:300]}: status {process.returncode} in {took}")
    return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def _started(
    repository: WorkTree,
    arguments: Sequence[str],
    env: Mapping[str, str],
    stdin: int,
    errors: int = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    try:
        return subprocess.Popen(
            ["git", *settings, *arguments],
            cwd=repository.root,
            env={**os.environ, **_ENVIRONMENT, **env},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
    except FileNotFoundError as error:
        if error.filename == repository.root:
            raise
        raise GitError(_NOT_INSTALLED) from None


def _output(done: subprocess.CompletedProcess[bytes], command: str) -> str:
    if done.returncode:
        raise _failure(command, done.stderr or done.stdout)
    return os.fsdecode(done.stdout.removesuffix(b"\n"))


def _failure(command: str, said: bytes) -> GitError:
    reason = said.decode(errors="replace").strip().removeprefix("fatal: ")
    return GitError(f"git {command}: {reason or 'it failed, and gave no reason'}")


def _send(process: Any, question: bytes) -> None:
    with debug.tolerating(BrokenPipeError):  # It has ended, and its answer says why.
        process.stdin.write(question)
        process.stdin.flush()


class Objects:
    """Reads any number of objects through one git process. Close it after use.

    An object's name is its hash, or `commit:path`.
    """

    def __init__(self, repository: WorkTree) -> None:
        self._root = repository.root
        self._processes: dict[str, Any] = {}

    def kind(self, name: str) -> str | None:
        """Return the object's type, such as `blob` or `tree`, or None if there is none."""
        header = self._header("--batch-check", name)
        return header and header[1]

    def blob(self, name: str) -> str | None:
        """Return the hash of a file's contents, or None if the name is no file's."""
        header = self._header("--batch-check", name)
        return header[0] if header and header[1] == "blob" else None

    def data(self, name: str) -> bytes | None:
        """Return the object's contents, or None if there is no such object."""
        return self._contents(self._header("--batch", name))

    def each(self, hashes: Sequence[str]) -> Iterator[bytes | None]:
        """Yield the `data` of each hash. Asking for many at once saves waiting for each answer."""
        for start in range(0, len(hashes), _HASHES_PER_PIPE):
            some = hashes[start : start + _HASHES_PER_PIPE]
            self._ask("--batch", "\n".join(some))
            yield from [self._contents(self._answer("--batch")) for _ in some]

    def close(self) -> None:
        while self._processes:
            process = self._processes.popitem()[1]
            process.communicate()

    def _contents(self, header: _Header | None) -> bytes | None:
        return header and bytes(self._processes["--batch"].stdout.read(header[2] + 1)[:-1])

    def _header(self, mode: str, name: str) -> _Header | None:
        if "\n" in name:
            return None
        self._ask(mode, name)
        return self._answer(mode)

    def _ask(self, mode: str, names: str) -> None:
        process = self._processes.get(mode) or self._processes.setdefault(mode, self._start(mode))
        _send(process, os.fsencode(names) + b"\n")

    def _answer(self, mode: str) -> _Header | None:
        # GitPython's own reading of this line takes a SHA-256 hash for an error.
        if not (line := self._processes[mode].stdout.readline()):
            raise _failure("cat-file", self._processes.pop(mode).communicate()[1])
        *about, size = os.fsdecode(line).split()
        return (about[0], about[1], int(size)) if size.isdigit() else None

    def _start(self, mode: str) -> Any:
        # Without this, importing GitPython prints a page of advice when git is missing.
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        from git import Git, GitCommandNotFound

        try:
            git = Git(self._root)
            return git.cat_file(mode, as_process=True, istream=subprocess.PIPE, env=_ENVIRONMENT)
        except GitCommandNotFound:
            raise GitError(_NOT_INSTALLED) from None


def blobs_named(repository: WorkTree, names: Iterable[str]) -> dict[str, str]:
    """Return the hash for each `commit:path` that is a file, in one process."""
    return {name: hash for name, hash, _ in _sized(repository, names)}


def blobs(repository: WorkTree, hashes: Iterable[str], most_bytes: int) -> dict[str, bytes]:
    """Read many blobs in two processes. Those that are too large, or missing, are left out."""
    if not (small := {hash for _, hash, size in _sized(repository, hashes) if size <= most_bytes}):
        return {}
    done = _call(repository, ("cat-file", "--batch"), {}, "\n".join(small).encode() + b"\n")
    if done.returncode:
        raise _failure("cat-file", done.stderr)
    return in_batch(done.stdout)


def in_batch(output: bytes) -> dict[str, bytes]:
    """Return each object that `cat-file --batch` has printed, by its hash."""
    found, at = {}, 0
    while at < len(output):
        start = output.index(b"\n", at) + 1
        hash, _, size = output[at:start].split()
        found[hash.decode()] = output[start : start + int(size)]
        at = start + int(size) + 1
    return found


def _sized(repository: WorkTree, names: Iterable[str]) -> list[tuple[str, str, int]]:
    if not (asked := [name for name in names if "\n" not in name]):
        return []
    wanted = os.fsencode("\n".join(asked) + "\n")
    lines = run(repository, "cat-file", "--batch-check", input=wanted).split("\n")
    answers = zip(asked, (line.split(" ") for line in lines), strict=True)
    return [(name, a[0], int(a[2])) for name, a in answers if a[-2] == "blob" and a[-1].isdigit()]


def hashes_of(data: bytes) -> list[str]:
    """Return each name that git could give these bytes, with either hash and either line end."""
    import hashlib

    return [
        algorithm(b"blob %d\0%b" % (len(stored), stored)).hexdigest()
        for stored in {data, data.replace(b"\r\n", b"\n")}
        for algorithm in (hashlib.sha1, hashlib.sha256)
    ]


def ls_tree(repository: WorkTree, *arguments: str) -> Listing:
    """Run `git ls-tree` with these arguments, and return its rows."""
    lines = run(repository, "ls-tree", "-z", *arguments).split("\0")[:-1]
    rows = (line.partition("\t") for line in lines)
    return [(about[:6], about.rpartition(" ")[2], path) for about, _, path in rows]


def literal(paths: Iterable[str]) -> list[str]:
    """Pathspecs that name just these paths, whatever characters they hold."""
    return [f":(literal){path or '.'}" for path in paths]


def commit_named(repository: WorkTree, revision: str) -> str | None:
    """The hash of the commit that a revision names, if it names one."""
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return None if "\0" in revision else ask(repository, *verify)


def head(repository: WorkTree) -> str | None:
    """The hash of HEAD. None on a branch that has no commit yet."""
    return ask(repository, "rev-parse", "--verify", "--quiet", "HEAD")


def files(repository: WorkTree, folder: str = "") -> list[str]:
    """List the tracked files and the new ones that are not ignored, sorted, without `.memory/`."""
    listed = run(
        repository,
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
        # Some versions of git list nothing in a hidden folder if anything is excluded.
        *("--", *literal([folder]), *([] if folder else [f":(exclude){layout.MEMORY}"])),
    )
    return sorted({path.rstrip("/") for path in composed(listed).split("\0") if path})


def user_name(repository: WorkTree) -> str:
    if name := os.environ.get("GIT_AUTHOR_NAME") or ask(repository, "config", "user.name"):
        return name
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, ImportError, OSError):  # A container's user often has only a number.
        return "unknown"


def refuse_if_nameless(repository: WorkTree, env: Mapping[str, str] = {}) -> None:
    try:
        run(repository, "var", "GIT_COMMITTER_IDENT", env=env)
    except GitError as error:
        advice = "git does not know who you are; set user.name and user.email with git config"
        raise Refusal(advice) from error


def hidden_by_sparse_checkout(repository: WorkTree, folder: str) -> bool:
    listed = run(repository, "ls-files", "-t", "-z", "--", folder)
    return any(line.startswith("S ") for line in listed.split("\0"))


def committed(repository: WorkTree, paths: Sequence[str]) -> list[str]:
    """Return those of the files and folders that HEAD has."""
    if not (paths and (commit := head(repository))):
        return []
    listed: set[str] = set()
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        some = literal(paths[start : start + _PATHS_PER_COMMAND])
        listed.update(run(repository, "ls-tree", "-tz", "--name-only", commit, *some).split("\0"))
    return [path for path in paths if path in listed]


def tracked(repository: WorkTree) -> set[str]:
    """Return the files in git's index."""
    return set(composed(run(repository, "ls-files", "-z")).split("\0")[:-1])


def status(repository: WorkTree, *arguments: str) -> dict[str, str]:
    """Run `git status` with these arguments, and return git's two letters for each file."""
    listed = run(repository, "status", "--porcelain", "-z", "--no-renames", *arguments)
    return {line[3:]: line[:2] for line in listed.split("\0")[:-1]}


def to_commit(repository: WorkTree, *, unstaged: bool) -> list[str]:
    """Return the files that are staged, and with `unstaged` all that are changed or new."""
    if unstaged:
        return [*map(composed, status(repository, "-uall"))]
    listed = run(repository, "diff", "--cached", "--name-only", "-z", "--no-renames")
    return composed(listed).split("\0")[:-1]


def unmerged(repository: WorkTree, *folders: str) -> list[str]:
    """Return the files in these folders that a merge has left in conflict."""
    lines = composed(run(repository, "ls-files", "--unmerged", "-z", "--", *folders)).split("\0")
    return list(dict.fromkeys(line.partition("\t")[2] for line in lines[:-1]))


def is_ignored(repository: WorkTree, path: str) -> bool:
    with closing(Ignored(repository)) as ignored:
        return path in ignored


class Ignored:
    """The paths that git ignores, asked of one git process. Close it after use.

    A tracked file is not ignored, nor is a folder that holds one.
    """

    def __init__(self, repository: WorkTree) -> None:
        self._repository = repository
        self._process: Any = None

    def __contains__(self, path: str) -> bool:
        if not self._matches(path):
            return False
        name = composed(path).rstrip("/")
        return not (self._tracked.count(name) or self._tracked.has(RepoPath(name, False)))

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def _matches(self, path: str) -> bool:
        # With the index, git would go through every tracked file for each path.
        asking = ("check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
        self._process = self._process or _started(
            self._repository, asking, {"GIT_FLUSH": "1"}, subprocess.PIPE, subprocess.STDOUT
        )
        _send(self._process, os.fsencode(f"./{path}\0"))
        said = b""
        while said.count(b"\0") < 4:
            if not (more := self._process.stdout.read1()):
                self.close()
                raise _failure(asking[0], said)
            said += more
        # Any warning stands before the first of: the ignore file, the line, the pattern, the path.
        pattern = said.split(b"\0")[2]
        return bool(pattern) and not pattern.startswith(b"!")

    @cached_property
    def _tracked(self) -> Tree:
        return Tree(sorted(tracked(self._repository)))
