"""Follows one command through its wrappers to the program that runs, and notes what that does."""

import os
import re
from collections.abc import Callable, Sequence

from memtui.agents.calls import writing
from memtui.agents.calls.arguments import Arguments
from memtui.agents.calls.call import CommandLine, Dialect
from memtui.agents.calls.files import Files
from memtui.agents.calls.programs import PROGRAMS, Effect, Program, name_of, without_suffix
from memtui.agents.calls.runs import TEMPORARY, UNKNOWN, Run, Word, locate
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository

_MOST_FORMS = 30
_MOST_RUNS = 20_000
_IN_ORDER = (
    *(Effect.DISPATCHES, Effect.WRAPS, Effect.WRAPS_WITH_INPUT),
    *(Effect.EVALUATES, Effect.IS_BASH, Effect.MENTIONS),
)
Reader = Callable[["Script", CommandLine, Sequence[Word], str], str]
"""Walks a command in its dialect, given its arguments and input, and returns what it prints."""


class Script:
    """Everything that a shell command would run and write."""

    def __init__(self, reader: Reader, *, may_write: bool) -> None:
        self._reader, self._may_write = reader, may_write
        self.runs: list[Run] = []
        self.files = Files()
        self.turns = 0
        """How many turns of loops have been followed."""

    @property
    def is_long(self) -> bool:
        """Whether to stop following each turn of a loop and each call of a function."""
        return max(len(self.runs), self.turns) > _MOST_RUNS

    def read(self, line: CommandLine, arguments: Sequence[Word] = (), input: str = UNKNOWN) -> str:
        return self._reader(self, line, arguments, input)

    def follow(self, run: Run) -> str:
        """Note what the last of a run's forms does, and return what it prints."""
        words = run.forms[-1]
        if not words or len(run.forms) > _MOST_FORMS:
            return UNKNOWN
        name = name_of(words[0].value)
        if (bare := without_suffix(re.split(r"[/\\]", words[0].value)[-1])) != words[0].value:
            run.forms.append([Word(bare), *words[1:]])
        return self._as(name, run.forms[-1], 1, run)

    def _as(self, name: str, words: Sequence[Word], start: int, run: Run) -> str:
        """Follow the words as the table's row `name`, whose arguments begin at `start`."""
        rest = words[start:]
        if name == "git rev-parse" and [word.value for word in rest] == ["--show-toplevel"]:
            return _root(run.folder)
        if not (program := PROGRAMS.get(name)):
            run.may_run_text = not self._shell_among(rest)
            self.files.are_in_doubt = True
            if Arguments(Program(), rest).has("--help"):
                _only_mention(run, words)
            return UNKNOWN
        if program.effect == Effect.PRINTS:
            for word in rest:
                word.is_text = True
            return _printed(name, [w.value for word in rest for w in self._files(word, run)])
        if program.effect == Effect.FINDS:
            return self._find(rest, run)
        if program.effect == Effect.IS_POWERSHELL:
            flags = [n for n, word in enumerate(rest) if word.value.lower() in ("-c", "-command")]
            text = " ".join(word.value for word in rest[flags[0] + 1 :]) if flags else ""
            return self.read(CommandLine(text, run.folder, Dialect.POWERSHELL))
        if program.effect == Effect.IS_CMD:
            return self._cmd(rest, run)
        if program.effect == Effect.LISTS_TRACKED and not self._may_write:
            return UNKNOWN
        arguments = Arguments(program, rest, in_order=program.effect in _IN_ORDER)
        is_wrapper = program.effect == Effect.WRAPS and arguments.has(program.needs)
        is_editor = program.effect == Effect.EDITS and arguments.has("-i -p")
        run.may_run_text = program.interprets and not (is_wrapper or is_editor)
        self.files.are_in_doubt |= run.may_run_text
        if program.effect in (Effect.SEARCHES, Effect.EDITS):
            _take_script(program, arguments)
        if arguments.has("--help"):
            _only_mention(run, words)
        if arguments.has(f"{program.idle} --help"):
            return UNKNOWN
        if program.needs and not arguments.has(program.needs):
            is_filter = program.effect == Effect.EDITS and self._may_write
            return writing.filtered(self.files, name, arguments, run) if is_filter else UNKNOWN
        for folder in arguments.values(program.folder):
            run.folder = os.path.normpath(locate(run.folder, folder))
        for script in arguments.values(program.script):
            self.read(CommandLine(script, run.folder))
        operands = arguments.operands[program.skips :]
        match program.effect:
            case Effect.DISPATCHES if operands:
                run.forms.append([*words[:start], *operands])
                return self._as(f"{name} {operands[0].value}", run.forms[-1], start + 1, run)
            case Effect.WRAPS:
                settings = (n for n, w in enumerate(operands) if not re.match(r"\w+=", w.value))
                run.forms.append(operands[next(settings, len(operands)) :])
                return self.follow(run)
            case Effect.WRAPS_WITH_INPUT:
                return self._xargs(arguments, run)
            case Effect.EVALUATES:
                return self.read(CommandLine(" ".join(w.value for w in operands), run.folder))
            case Effect.IS_BASH:
                return self._shell(arguments, run)
            case Effect.MENTIONS:
                for word in operands:
                    word.is_mention = True
                return UNKNOWN
            case Effect.MAKES_A_NAME:
                return self._mktemp(arguments, run) + "\n"
        return writing.apply(self.files, name, program, arguments, run)

    def _files(self, word: Word, run: Run) -> list[Word]:
        return (word.expanded(run.folder) if self._may_write else []) or [word]

    def _mktemp(self, arguments: Arguments, run: Run) -> str:
        """Return a stand-in for the new path, in the folder where it would be."""
        template = "".join(word.value for word in arguments.operands[:1])
        is_placed = template and not arguments.has("-t -p --tmpdir")
        temp = "" if is_placed else os.environ.get("TMPDIR") or "/tmp"
        folder = "".join(arguments.values("-p --tmpdir")[-1:]) or temp
        name = os.path.join(folder, os.path.dirname(template), f"{TEMPORARY}{len(self.runs)}")
        if arguments.has("-d --directory"):
            self.files.make_folder(locate(run.folder, name))
        return locate(run.folder, name)

    def _shell(self, arguments: Arguments, run: Run) -> str:
        operands = arguments.operands
        if operands and arguments.has("-c"):
            return self.read(CommandLine(operands[0].value, run.folder), operands[1:], run.input)
        if arguments.has("-s") or not operands or operands[0].value == "-":
            return self.read(CommandLine(run.input, run.folder))
        text = self.files.written(locate(run.folder, operands[0].value))
        return self.read(CommandLine(text or "", run.folder), operands, run.input)

    def _shell_among(self, words: Sequence[Word]) -> bool:
        """Follow an unknown wrapper's `sh -c`, if it has one. Its files may be a container's."""
        for at, word in enumerate(words[:-2]):
            is_shell = PROGRAMS.get(name_of(word.value), Program()).effect == Effect.IS_BASH
            if is_shell and re.fullmatch(r"-[a-z]*c", words[at + 1].value):
                self._without_writes(CommandLine(words[at + 2].value, UNKNOWN))
                return True
        return False

    def _cmd(self, words: Sequence[Word], run: Run) -> str:
        """Follow `cmd /c`, if its commands are so plain that Bash would read them alike."""
        flags = [n for n, word in enumerate(words) if word.value.lower() in ("/c", "//c")]
        text = " ".join(word.value for word in words[flags[0] + 1 :]) if flags else ""
        run.may_run_text = not re.fullmatch(r"(?:[\w .:/=@|-]|&&)+", text)
        if not run.may_run_text:
            self._without_writes(CommandLine(text, run.folder))
        return UNKNOWN

    def _without_writes(self, line: CommandLine) -> None:
        own, self.files = self.files, Files()
        try:
            self.read(line)
        finally:
            self.files = own

    def _xargs(self, arguments: Arguments, run: Run) -> str:
        marks = [mark or "{}" for mark in arguments.values("-I -J -i --replace")]
        text = UNKNOWN if arguments.has("-a -d") else run.input
        by_line = marks or arguments.has("-0 --null")
        items = text.splitlines() if by_line else text.split()
        run.forms.append(arguments.operands)
        if marks:
            self._for_each(arguments.operands, marks[-1], items, run.folder)
        elif arguments.operands:
            self._spawn([*arguments.operands, *map(Word, items)], run.folder)
        return UNKNOWN

    def _find(self, words: Sequence[Word], run: Run) -> str:
        from memtui.agents.calls.finding import EXECUTES, FindCommand

        find, printed = FindCommand(words, run.folder), ""
        if self._may_write:
            find.search()
        for action in find.actions:
            if action.name == "-delete":
                for name in action.paths:
                    self.files.remove(locate(run.folder, name), recursive=False)
            elif action.name in EXECUTES:
                folder = UNKNOWN if action.name.endswith("dir") else run.folder
                paths = [locate(run.folder, name) for name in action.paths]
                self._for_each(action.words, "{}", paths, folder)
            else:
                printed += "".join(f"{name}\n" for name in action.paths)
        return printed if self._may_write else UNKNOWN

    def _for_each(self, words: Sequence[Word], mark: str, items: list[str], folder: str) -> None:
        """Follow a command once for each item, which takes the place of the mark."""
        for item in items or [UNKNOWN]:
            filled = [Word(w.value.replace(mark, item)) if mark in w.value else w for w in words]
            self._spawn(filled, folder)
            if self.is_long:
                break

    def _spawn(self, words: Sequence[Word], folder: str) -> None:
        self.runs.append(run := Run(folder, words))
        self.follow(run)


def _only_mention(run: Run, words: Sequence[Word]) -> None:
    """Note that a command asks for help, in each of its forms. Its wrappers still run."""
    name, run.asks_for_help = name_of(words[0].value), True
    for word in (form[0] for form in run.forms if form):
        word.is_mention |= name_of(word.value) == name


def _take_script(program: Program, arguments: Arguments) -> None:
    """Turn a pattern or script that is given as the first operand into a `text` option."""
    # On macOS, `sed -i ''` takes a suffix as a word of its own.
    if arguments.has("-i") and arguments.operands and not arguments.operands[0].value:
        del arguments.operands[0]
    if arguments.operands and not arguments.has(program.text):
        script = arguments.operands.pop(0)
        script.is_text = not program.interprets  # To `ruby`, it is the script's file.
        arguments.options.append(("-e", script.value if script.is_text else ""))


def _root(folder: str) -> str:
    try:
        return UNKNOWN if UNKNOWN in folder else Repository.holding(folder).root + "\n"
    except Refusal:
        return UNKNOWN


def _printed(name: str, values: list[str]) -> str:
    """Return what `echo` or `printf` prints."""
    if name == "echo":
        flags = ""
        while values and re.fullmatch(r"-[neE]+", values[0]):
            flags += values.pop(0)
        text = " ".join(values) + ("" if "n" in flags else "\n")
        return unescaped(text) if "e" in flags else text
    values = values[1:] if values[:1] == ["--"] else values
    if not values or values[0] == "-v":
        return ""
    parts = re.split(r"(%%|%[-+ #\d.]*+[a-zA-Z])", unescaped(values[0]))
    waiting, printed = values[:0:-1], []
    while True:
        before = len(waiting)
        for at, part in enumerate(parts):
            if at % 2:
                part = "%" if part == "%%" else waiting.pop() if waiting else ""
            printed.append(part)
        if len(waiting) in (0, before):  # The format is used again for any values that are left.
            return "".join(printed)


def unescaped(text: str) -> str:
    """Return the text with the common backslash escapes of C replaced."""
    known = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "0": "\n"}
    return re.sub(r"\\(.)", lambda escape: known.get(escape[1], escape[0]), text)
