"""Fetches one commit of another repository into a scratch folder, and reads its entries."""

import os
import re
import tempfile
from contextlib import closing
from typing import NamedTuple

from memtui.store.errors import GitError, Refusal
from memtui.store.repo import git, layout, unattended
from memtui.store.repo.repository import Repository
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.documents import past
from memtui.store.storage.parse_cache import MAX_FILE_BYTES

MOST_FILES = 20_000
MOST_BYTES = 20 * 1024 * 1024
_SCHEMES = ("https", "http", "ssh", "git", "file")


class Fetched(NamedTuple):
    commit: str
    catalog: Catalog
    """Its store's entries and its instruction files' sections."""


def is_path(url: str) -> bool:
    """Whether git takes it for a folder: it has no colon before its first slash."""
    return os.path.isabs(url) or ":" not in url.partition("/")[0]


def refuse_if_unsafe(url: str, ref: str) -> None:
    """Refuse what could run a program, pass for an option, or put a credential in the repository.

    No message repeats the URL, which may hold one.
    """
    if not url or not url.isprintable() or url != url.strip() or re.search(r"(^|@|://)\[?-", url):
        raise Refusal("that is no URL of a git repository")
    if not is_path(url):
        scheme, _, rest = url.partition("://") if "://" in url else ("ssh", "", url)
        if scheme not in _SCHEMES or re.match(r"[^/\[]*::", url):
            raise Refusal(f"a source's URL is a path, or uses one of {', '.join(_SCHEMES)}")
        user = rest.rpartition("@")[0] if scheme != "file" else ""
        if ":" in user or (user and scheme != "ssh") or "?" in rest or "#" in rest:
            raise Refusal(
                "the URL would be committed, so it cannot hold a password, a token or a query; "
                "leave those to git's credential helper, or use ssh"
            )
    if ref and not (ref.isprintable() and re.fullmatch(r"[^-+\s:*?\[\\^~][^\s:*?\[\\^~]*", ref)):
        raise Refusal("a source follows a branch, a tag or a whole commit hash")


def start_of_paths(repository: Repository) -> str:
    """Where a relative path starts: at the main work tree's root, so that linked ones agree."""
    main, name = os.path.split(repository.common_dir)
    return main if name == ".git" else repository.root


def fetch(repository: Repository, url: str, ref: str) -> Fetched:
    """Read what a ref holds now."""
    refuse_if_unsafe(url, ref)
    where = os.path.join(start_of_paths(repository), url) if is_path(url) else url
    own = (repository.common_dir, *repository.work_trees())
    if is_path(url) and os.path.realpath(where) in map(os.path.realpath, own):
        raise Refusal("that is this repository; a source is another one")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        git_dir = os.path.join(folder, ".git")
        scratch = Repository(folder, git_dir, git_dir)
        env = {"GIT_DIR": git_dir, "GIT_ALLOW_PROTOCOL": ":".join(_SCHEMES)}
        git.run(scratch, "init", "--quiet", "--template=", env=env)
        options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        try:
            unattended.run(scratch, "fetch", *options, "--", where, ref or "HEAD", env=env)
        except GitError as error:
            reason = str(error)
            if "couldn't find remote ref" in reason:
                lacks = f"branch or tag {ref}, and a commit needs its whole hash"
                reason = f"it has no {lacks if ref else 'commit on its default branch'}"
            raise Refusal(f"{url} could not be fetched, so nothing was changed: {reason}") from None
        try:
            commit = git.run(scratch, "rev-parse", "--verify", "FETCH_HEAD^{commit}", env=env)
            return Fetched(commit, _read(scratch, commit))
        except Refusal as refusal:
            raise Refusal(f"{url}: {refusal}") from None


def _read(scratch: Repository, commit: str) -> Catalog:
    listed = git.run(scratch, "ls-tree", "-r", "-l", "-z", commit, layout.SCOPES, layout.CONFIG)
    sizes = [line.split()[3] for line in listed.split("\0") if line]
    if len(sizes) > MOST_FILES or sum(int(s) for s in sizes if s.isdigit()) > MOST_BYTES:
        raise Refusal(f"its store has more than {MOST_FILES:,} files or {MOST_BYTES >> 20} MB")
    folders = revisions.catalog(scratch, commit, with_sources=False).folders
    with closing(_Bounded(scratch)) as objects:
        return Catalog(folders | {layout.DOCUMENTS: past.sections(scratch, commit, objects)})


class _Bounded(git.Objects):
    """Reads documents, and refuses before they could fill the memory."""

    _room = MOST_BYTES

    def data(self, name: str) -> bytes | None:
        *_, size = self._header("--batch-check", name) or ("", "", 0)
        self._room -= size
        if size > MAX_FILE_BYTES or self._room < 0:
            raise Refusal(f"its instruction files hold over 1 MB each or {MOST_BYTES >> 20} MB")
        return super().data(name)
