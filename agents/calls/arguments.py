"""Sorts a program's words into options and operands, as its row in the table says."""

from collections.abc import Sequence

from memtui.agents.calls.programs import Program
from memtui.agents.calls.runs import UNKNOWN, Word


class Arguments:
    def __init__(self, program: Program, words: Sequence[Word], *, in_order: bool = False) -> None:
        """With `in_order`, the first operand ends the options."""
        self.options: list[tuple[str, str]] = []
        self.operands: list[Word] = []
        self.before_dashes: int | None = None
        """How many operands come before `--`, if it is there."""
        texts = program.text.split()
        valued = f"{program.valued} {program.output} {program.folder} {program.script}".split()
        valued += texts
        waiting = iter(words)
        for word in waiting:
            if word.value == "--":
                self.before_dashes = len(self.operands)
                self.operands += waiting
            elif word.value[:1] != "-" or word.value == "-":
                self.operands.append(word)
                if in_order and len(self.operands) > program.skips:
                    self.operands += waiting
            else:
                for name, value in options_in(word.value, valued, program.attached.split()):
                    holder = word
                    if value is None and name in valued:
                        holder = next(waiting, Word(UNKNOWN))
                        value = holder.value
                    holder.is_text |= name in texts
                    self.options.append((name, value or ""))

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]


def options_in(word: str, valued: list[str], attached: list[str]) -> list[tuple[str, str | None]]:
    """Return the options in one word, each with the value that the same word gives it."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return [(name, value if equals else None)]
    found: list[tuple[str, str | None]] = []
    for at, letter in enumerate(word[1:], 2):
        if (name := f"-{letter}") in valued or name in attached:
            return [*found, (name, word[at:] or None)]
        found.append((name, None))
    return found
