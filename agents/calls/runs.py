"""The commands that a shell would run, and the lines that a rule's pattern is matched against."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

UNKNOWN = "\0"
"""Stands in a value for any part that is known only once the command runs."""
TEMPORARY = "mktemp-made-this-"
"""Begins the name that stands for one that `mktemp` makes up."""
_MOST_JOINED = 12
_MOST_WORDS = 10_000


class Word:
    """One argument, after the shell has removed its quotes and filled in its variables."""

    __slots__ = ("glob", "is_mention", "is_text", "shown", "value")

    def __init__(self, value: str, shown: str | None = None, glob: str = "") -> None:
        self.value, self.glob = value, glob
        self.shown = value if shown is None else shown
        """The value, with what is unknown left as it was typed."""
        self.is_text = " " in value or "\n" in value or "\t" in value
        """Whether it is a message, a pattern or a script, in which no rule looks for commands."""
        self.is_mention = False
        """Whether no command that runs here begins at it or after it, as with `man`'s topic."""

    def spelled(self, with_text: bool) -> str:
        if not self.is_text:
            _, is_made_up, rest = self.shown.partition(TEMPORARY)
            return f"$(mktemp){rest.lstrip('0123456789')}" if is_made_up else self.shown or "''"
        if with_text:
            return self.shown
        name, equals, _ = self.shown.partition("=")
        return (
            f"{name}=''" if equals and name.lstrip("-").replace("-", "_").isidentifier() else "''"
        )

    def expanded(self, folder: str) -> list["Word"]:
        """Return the names that its wildcards match now, or itself if it has none."""
        if not self.glob or UNKNOWN in locate(folder, self.value):
            return [self]
        import glob

        start = None if UNKNOWN in folder else folder
        found = [Word(name) for name in sorted(glob.glob(self.glob, root_dir=start))]
        # `[id].tsx` is then a name. No file is meant by a `*` that matches nothing.
        return found or ([] if "*" in self.value or "?" in self.value else [self])


class Run:
    """One command that would run."""

    def __init__(self, folder: str, words: Sequence[Word], input: str = UNKNOWN) -> None:
        self.folder, self.input = folder, input
        self.forms = [words]
        """Its words as typed, then without each wrapper such as `sudo`."""
        self.redirections: list[Word] = []
        """Operators and their files, in turn."""
        self.next: tuple[str, Run] | None = None
        """The operator and the command that follow it."""
        self.may_run_text = False
        """Whether its program might run an argument or its input, in a way that was not parsed."""
        self.asks_for_help = False

    @property
    def is_placed(self) -> bool:
        """Whether its folder is known."""
        return UNKNOWN not in self.folder

    @property
    def has_code(self) -> bool:
        """Whether it is given text that its program might run."""
        has_text = self.input.strip(UNKNOWN) or any(word.is_text for word in self.forms[-1])
        return self.may_run_text and bool(has_text)

    def lines(
        self, *, with_text: bool, across: Sequence[str], more: Iterable[Sequence[Word]] = ()
    ) -> Iterator[tuple[str, int]]:
        """Yield each way to spell it and the offset before which a match must begin.

        The commands that follow are included for as long as their operators are in `across`.
        `more` are further forms of it.
        """
        following: list[tuple[str, Run]] = []
        step = self.next
        while step and step[0] in across and len(following) < _MOST_JOINED:
            following.append(step)
            step = step[1].next
        rests = dict.fromkeys(
            "".join(
                f"{'' if operator == ';' else ' '}{operator} "
                + run.spelled(run.forms[form], with_text)
                for operator, run in following
            )
            for form in (0, -1)
        )
        for words in (*self.forms, *more):
            own = self.spelled(words, with_text)
            # A pattern may begin at the operator.
            limit = len(own) + (len(following[0][0]) + 1 if following else 0)
            if not with_text and (mentions := [n for n, w in enumerate(words) if w.is_mention]):
                limit = sum(len(word.spelled(False)) + 1 for word in words[: mentions[0]])
            yield from ((own + rest, limit) for rest in rests)

    def spelled(self, form: Sequence[Word], with_text: bool = False) -> str:
        words = " ".join(w.spelled(with_text) for w in (*form, *self.redirections))
        has_input = with_text and self.input.strip(UNKNOWN)
        return f"{words} {self.input}" if has_input else words

    def named(self) -> Iterator[tuple[str, bool]]:
        """Yield the paths that its words name, and whether each is surely a path.

        A new name in a folder that is there may as well be a branch's, or an image's.
        """
        programs = (word for form in self.forms for word in form[:1] if "/" in word.value)
        for word in (*self.forms[-1][1:], *programs, *self.redirections):
            for found in [] if word.is_text else word.expanded(self.folder):
                name = found.value.partition("=")[2] if found.value[:1] == "-" else found.value
                # A test runner takes `file:12`, `file::test` and `file[1:2]`.
                for part in dict.fromkeys((name, name.partition(":")[0], name.rpartition("[")[0])):
                    path = locate(self.folder, part)
                    is_there = part and UNKNOWN not in path and os.path.lexists(path)
                    if is_there and (part == name or os.path.isfile(path)):
                        yield path, True
                        break
                else:
                    path = locate(self.folder, name)
                    folder = os.path.dirname(path.rstrip("/"))
                    if "/" in name.rstrip("/") and UNKNOWN not in path and os.path.isdir(folder):
                        yield path, name.startswith(("./", "../")) or os.path.isabs(name)


def locate(folder: str, name: str) -> str:
    """Return the absolute path of a name, which holds `UNKNOWN` if either part leaves it open."""
    if name.startswith(UNKNOWN):
        return UNKNOWN
    if sys.platform == "win32" and name[:1] == "/" and name[1:2].isalpha() and name[2:3] in "/":
        name = f"{name[1]}:/{name[3:]}"  # Git Bash's spelling of a drive.
    return os.path.join(folder, name)


def braces(text: str, too_many: str = UNKNOWN) -> list[str]:
    """Return the words that `{a,b}` and `{1..3}` stand for."""
    done, waiting = [], [text]
    while waiting:
        text = waiting.pop()
        pattern = r"\{(?:([^{},]*+,[^{}]*+)|(\d{1,4})\.\.(\d{1,4}))\}"
        if "{" not in text or not (found := re.search(pattern, text)):
            done.append(text)
            continue
        if len(done) + len(waiting) > _MOST_WORDS:
            waiting.append(re.sub(pattern, too_many, text))
            continue
        if found[1]:
            choices = found[1].split(",")
        else:
            low, high = sorted((int(found[2]), int(found[3])))
            width = len(found[2]) if found[2][0] == "0" else 0
            choices = [str(number).zfill(width) for number in range(low, high + 1)]
        waiting += (text[: found.start()] + c + text[found.end() :] for c in reversed(choices))
    return list(dict.fromkeys(done))
