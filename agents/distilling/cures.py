"""Finds what an agent did, after a command failed, that made the same job work without an edit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

from memtui.store.storage.sessions import Moment, MomentKind, Result
from memtui.store.text.plain import shorten

if TYPE_CHECKING:
    from tree_sitter import Node

MOST_MOMENTS = 12
_MOST_PARSED = 5000
_LONGEST_SHOWN = 160
_LOOKING = frozenset(
    (
        *(
            "ls",
            "cat",
            "head",
            "tail",
            "nl",
            "wc",
            "grep",
            "rg",
            "find",
            "sed",
            "which",
            "pwd",
            "ps",
        ),
        *("git status", "git log", "git diff", "git show", "git branch", "git rev-parse"),
    )
)
_SHELLS_OWN = frozenset(("cd", "echo", "printf", "true", "sleep", "set", "export"))


class Command(NamedTuple):
    """One program's run within a shell command, as it was typed."""

    text: str
    words: tuple[str, ...]
    """An option and its value are two words, whether or not `=` joins them."""

    @property
    def name(self) -> str:
        """The program and its subcommand, if it seems to have one."""
        words = list(dropwhile(lambda word: "=" in word, self.words))
        has_subcommand = re.fullmatch(r"[a-z]+", "".join(words[1:2]))
        return " ".join(words[: 2 if has_subcommand else 1])

    @property
    def only_looks(self) -> bool:
        return self.name in _LOOKING or self.name.partition(" ")[0] in _LOOKING


class Cure(NamedTuple):
    """A failed command and the one that then worked: another spelling, or the same after steps."""

    error: str
    failed: Command
    worked: Command
    steps: tuple[Command, ...] = ()

    @property
    def added(self) -> list[str]:
        return [word for word in self.worked.words if word not in self.failed.words]

    @property
    def removed(self) -> list[str]:
        return [word for word in self.failed.words if word not in self.worked.words]

    @property
    def advice(self) -> str:
        """What happened, in words that can begin an entry."""
        worked = f"It works after {in_turn(self.steps)}" if self.steps else ""
        worked = worked or f"{code(self.worked.text)} works"
        return f"{code(self.failed.text)} fails with {code(self.error)}. {worked}."


def after(moments: Sequence[Moment], number: int) -> list[Cure]:
    """Return each way in which the next commands may have cured the failure at `number`.

    An edit ends the search: the code was then at fault, which teaches nothing lasting.
    """
    failure, steps, retries = moments[number], list[Command](), list[Cure]()
    error, failed = failure.failure.partition("\n")[0], _commands(failure.text)
    for moment in moments[number + 1 : number + MOST_MOMENTS] if failed else ():
        if moment.kind in (MomentKind.EDIT, MomentKind.PERSON):
            break
        if moment.kind != MomentKind.COMMAND or moment.result == Result.REFUSED:
            continue
        if moment.failure and kind_of(moment.failure) == kind_of(error):
            continue  # To fail with another error is to have got past the first.
        ran = _commands(moment.text)
        steps += (c for c in ran if c not in failed and not (moment.failure or c.only_looks))
        if set(failed) <= set(ran):
            # Without a status, a filter may only have hidden the error.
            if moment.result == Result.PASSED and steps:
                return [Cure(error, failed[-1], failed[-1], tuple(dict.fromkeys(steps)))]
        elif not retries:
            retries = [Cure(error, a, b) for a in failed for b in ran if _is_retry(a, b)]
    return retries


def in_turn(steps: Sequence[Command]) -> str:
    return ", then ".join(code(step.text) for step in steps)


def kind_of(error: str) -> str:
    """Return the error's first line, without the numbers and hashes that differ on each run."""
    return re.sub(r"\b[0-9a-f]{7,}\b|\d+", "0", error.partition("\n")[0])


def words_in(script: str) -> set[str]:
    """Return the words of all of a script's commands."""
    return {word for command in _commands(script) for word in command.words}


def code(text: str) -> str:
    """Return the text as a Markdown code span on one line."""
    text = shorten(text, _LONGEST_SHOWN)
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _is_retry(failed: Command, other: Command) -> bool:
    """Whether the other does the same job, with other options, a wrapper or another version."""
    old, new = set(failed.words), set(other.words)
    program, others = (command.name.partition(" ")[0] for command in (failed, other))
    if program != others and _unnumbered(program) == _unnumbered(others):
        return True
    is_alike = len(old & new) * 2 >= len(old) and len(old & new) * 3 >= len(new)
    is_wrapped = program != others and (old < new or new < old)
    return new != old and is_alike and (failed.name == other.name or is_wrapped)


def _unnumbered(program: str) -> str:
    return program.rpartition("/")[2].rstrip("0123456789.")


@lru_cache(maxsize=1000)
def _commands(script: str) -> list[Command]:
    """Return a script's commands, less the shell's own and those that filter another's output."""
    from memtui.agents.calls import bash_syntax

    def runs(nodes: Sequence["Node"]) -> Iterator[Command]:
        for node in nodes:
            if node.type == "command":
                parts = [bash_syntax.text_of(child) for child in node.named_children]
                words = [
                    word
                    for part in parts
                    for word in (part.split("=", 1) if part.startswith("-") else [part])
                ]
                if words and words[0] not in _SHELLS_OWN:
                    yield Command(" ".join(parts), tuple(words))
            else:
                yield from runs(node.children[:1] if node.type == "pipeline" else node.children)

    if len(script) <= _MOST_PARSED:
        with suppress(RecursionError):
            return list(runs(bash_syntax.statements(script, {})))
    return []
