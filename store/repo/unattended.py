"""Runs the git commands that could wait for a network or a password, so that none does for long."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

from memtui.store import debug
from memtui.store.errors import GitError
from memtui.store.repo.git import WorkTree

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
    # Files, because a pipe stays open for as long as an ssh master connection lives.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as remarks:
        given.write(input)
        given.seek(0)
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=repository.root,
            env={**os.environ, **_NO_PROMPTS, "LANGUAGE": "en", **env},
            stdin=given,
            stdout=output,
            stderr=remarks,
            start_new_session=True,
        )
        # `wait` with a time limit would poll, and so be late by up to half of what git took.
        deadline, timer = time.monotonic() + SECONDS, threading.Timer(SECONDS, _end, [process])
        timer.daemon = True
        timer.start()
        try:
            status = process.wait()
        finally:
            timer.cancel()
            _end(process)
        if status and time.monotonic() >= deadline:
            raise GitError(f"git {arguments[0]} did not finish in {SECONDS:g} seconds")
        debug.note(without_credentials(f"git {' '.join(arguments)}")[:300] + f": status {status}")
        output.seek(0)
        remarks.seek(0)
        said = without_credentials(remarks.read().decode(errors="replace")).strip()
        return Answer(status, os.fsdecode(output.read()).removesuffix("\n"), said)


def run(
    repository: WorkTree, *arguments: str, env: Mapping[str, str] = {}, input: bytes = b""
) -> str:
    """Like `call`, but return the output, and raise `GitError` if git fails."""
    answer = call(repository, *arguments, env=env, input=input)
    if answer.status:
        reason = answer.remarks.removeprefix("fatal: ") or "it failed, and gave no reason"
        raise GitError(f"git {arguments[0]}: {reason}")
    return answer.output


def without_credentials(text: str) -> str:
    """Take the user and password out of every URL in the text."""
    return _CREDENTIALS.sub("", text)


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    if sys.platform != "win32":
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)  # Git removes its lock files on this signal.
            process.wait(2)
    process.kill()
    process.wait()
