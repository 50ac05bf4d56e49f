"""Runs the git commands that could wait for a network or a password, so that none does for long."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memtui.store import debug
from memtui.store.errors import GitError
from memtui.store.repo import processes
from memtui.store.repo.git import WorkTree, in_batch

SECONDS = 120.0
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
# Without a terminal to ask on, git, ssh and gpg use their agents or fail.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GPG_TTY": ""}


class Answer(NamedTuple):
    status: int
    output: str
    remarks: str
    """What git, its hooks and the remote wrote to standard error, without credentials."""


def call(
    repository: WorkTree, *arguments: str, env: Mapping[str, str] = {}, input: bytes = b""
) -> Answer:
    """Run git with no terminal. Past the time limit, end it with all it started, and raise."""
    env = {**os.environ, **_NO_PROMPTS, "LANGUAGE": "en", **env}
    status, output, remarks = processes.run(
        ["git", *arguments], repository.root, env, input, SECONDS, spares_helpers=True
    )
    if status is None:
        raise GitError(f"git {arguments[0]} did not finish in {SECONDS:g} seconds")
    debug.note(without_credentials(f"git {' '.join(arguments)}")[:300] + f": status {status}")
    said = without_credentials(remarks.decode(errors="replace")).strip()
    return Answer(status, os.fsdecode(output).removesuffix("\n"), said)


def run(
    repository: WorkTree, *arguments: str, env: Mapping[str, str] = {}, input: bytes = b""
) -> str:
    """Like `call`, but return the output, and raise `GitError` if git fails."""
    answer = call(repository, *arguments, env=env, input=input)
    if answer.status:
        reason = answer.remarks.removeprefix("fatal: ") or "it failed, and gave no reason"
        raise GitError(f"git {arguments[0]}: {reason}")
    return answer.output


def blobs(repository: WorkTree, hashes: Iterable[str]) -> dict[str, bytes]:
    """Read these objects. A partial clone fetches those that it lacks."""
    asked = "".join(f"{hash}\n" for hash in hashes).encode()
    return in_batch(os.fsencode(run(repository, "cat-file", "--batch", input=asked)))


def without_credentials(text: str) -> str:
    """Take the user and password out of every URL in the text."""
    return _CREDENTIALS.sub("", text)
