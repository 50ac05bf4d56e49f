"""Reads the transcripts that a repository publishes in a git ref, without a checkout."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.transcripts import capturing, sources, specstory
from memtui.store.errors import Refusal
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions

# Where the Entire CLI keeps its checkpoints.
_REFS = ("refs/heads/entire/checkpoints/*", "refs/remotes/*/entire/checkpoints/*")


class Published(NamedTuple):
    transcripts: list[sources.Transcript]
    """Those that have not been captured."""
    known: int
    """How many have."""
    absent: int
    """How many files the ref lists that this clone lacks, as a partial clone does."""


def refs(repository: Repository) -> list[str]:
    """Return the names of this clone's refs that are known to hold published transcripts."""
    return git.run(repository, "for-each-ref", "--format=%(refname:short)", *_REFS).split()


@contextmanager
def opened(repository: Repository, ref: str) -> Iterator[Published]:
    """Open the transcripts in a ref. They can be captured until the block ends."""
    blobs = _blobs(repository, ref)
    done = capturing.finished(sessions.every_note(repository))
    with closing(git.Objects(repository)) as objects:
        data = lru_cache(maxsize=1)(objects.data)

        def described(blob: str) -> sources.Transcript:
            transcript = sources.in_file(lambda: io.BytesIO(data(blob) or b""), blob, 0)
            return transcript._replace(file=blob)

        found, absent, known = [], 0, len(blobs.keys() & done)
        for blob in (blob for blob in blobs if blob not in done):
            if data(blob) is None:
                absent += 1
                continue
            with suppress(Refusal):  # A branch can hold other JSON lines.
                found.append(described(blob))
        if not (found or known or absent):
            raise Refusal(f"{ref} holds no transcript of a host that memtui knows")
        yield Published(found, known, absent)


def _blobs(repository: Repository, ref: str) -> dict[str, None]:
    tree = git.ask(repository, "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    if not tree:
        raise Refusal(f"this clone has no ref {ref}; `git branch --all` lists its branches")
    blobs: dict[str, None] = {}
    for mode, blob, path in git.ls_tree(repository, "-r", "--full-tree", tree):
        is_history = f"{specstory.HISTORY}/" in path and path.endswith(".md")
        if mode.startswith("100") and (path.endswith(".jsonl") or is_history):
            blobs[blob] = None
    return blobs
