"""Has the person's own agent do the cases that have a `check`, with and without memory."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from memtui.agents.evals import headless, throwaway
from memtui.agents.evals.verdicts import Verdict
from memtui.agents.hosts.host import GUARD
from memtui.store.entries.cases import Case
from memtui.store.errors import Refusal
from memtui.store.repo import processes
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import count

_RUNNING = "MEMTUI_EVAL"
_SHELL = ("cmd", "/C") if sys.platform == "win32" else ("sh", "-c")
_MOST_NAMED = 5


class Ending(StrEnum):
    PASSED = "passed"
    CHECK_FAILED = "check failed"
    AGENT_FAILED = "agent failed"
    """It ended with an error or ran out of time, so the check was not run."""


class AgentRun(NamedTuple):
    number: int
    """That of its case."""
    with_memory: bool
    ending: Ending
    tokens: int | None
    why: str = ""


class Experiment:
    """The runs that `--agent` would make. Nothing starts before `runs` is called."""

    def __init__(
        self,
        repository: Repository,
        verdicts: Sequence[Verdict],
        host: str,
        times: int,
        seconds: float,
    ) -> None:
        if GUARD in os.environ or _RUNNING in os.environ:
            raise Refusal("this is already running inside an agent that memtui started")
        self._host, self._times, self._seconds = host, times, seconds
        self._cases = {v.number: v.case for v in verdicts if v.case.check}
        if not self._cases:
            raise Refusal("no case has a `check` command, which would judge the agent's work")
        self._program = processes.on_path(host)
        processes.on_path("memtui")  # Hooks that find none say nothing.
        self._files = throwaway.Throwaway(repository)
        self.size = 2 * times * len(self._cases)

    def describe(self) -> str:
        way, documents = headless.HEADLESS[self._host], self._files.documents
        gone = ["hooks", ".memory/", *documents[:_MOST_NAMED]]
        if documents[_MOST_NAMED:]:
            gone.append(count(len(documents) - _MOST_NAMED, "more document"))
        lines = [
            f"This starts {self._host} {self.size} times, on your account: "
            f"{count(len(self._cases), 'case')}, {count(self._times, 'run')} with memory and "
            f"{self._times} without for each, of up to {self._seconds:g} seconds.",
            "",
            "  " + way.command.replace("{home}", "TEMP"),
            "",
            headless.confinement(self._host),
            "Each run gets a throwaway copy of the tracked files, with no history and no remote.",
            f"The runs without memory lack: {', '.join(gone)}",
            "No run has your own instructions, or any other hook or MCP server.",
            "Then the case's check runs in the copy, as you, with no sandbox.",
        ]
        for number, case in self._cases.items():
            lines += ["", f"Case {number}  {case.name}".rstrip()]
            for key, text in (("prompt:", case.prompt), ("check: ", case.check)):
                lines.append(f"  {key} " + text.replace("\n", "\n" + " " * 10))
        return "\n".join(lines) + "\n"

    def runs(self) -> Iterator[AgentRun]:
        """Yield each run as it ends. They take turns, so that a rate limit hits both sides."""
        for number, case in self._cases.items():
            for with_memory in (True, False) * self._times:
                with tempfile.TemporaryDirectory(prefix="memtui-eval-") as folder:
                    ended = self._run(Path(folder).resolve(), case, with_memory)
                yield AgentRun(number, with_memory, *ended)

    def _run(self, folder: Path, case: Case, with_memory: bool) -> tuple[Ending, int | None, str]:
        host, seconds, tree, home = self._host, self._seconds, folder / "work", folder / "home"
        env = throwaway.environment(folder, tree) | {_RUNNING: "1"}
        env |= {} if with_memory else {GUARD: "1"}
        self._files.copy(tree, env, with_memory=with_memory)
        own = env | headless.furnish(host, home, with_hooks=with_memory)
        command = [self._program, *headless.HEADLESS[host].words(str(home))[1:]]
        ended = processes.run(command, str(tree), own, case.prompt.encode(), seconds)
        tokens = headless.tokens(host, home, ended.output)
        if ended.status != 0:
            return Ending.AGENT_FAILED, tokens, ended.failure(host, seconds)
        if not tree.is_dir():
            return Ending.AGENT_FAILED, tokens, f"{host} removed its own folder"
        ended = processes.run([*_SHELL, case.check], str(tree), env, b"", seconds)
        if ended.status != 0:
            return Ending.CHECK_FAILED, tokens, ended.failure("the check", seconds)
        return Ending.PASSED, tokens, ""
