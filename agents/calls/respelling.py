"""Spells a command in the other ways that mean the same, for the patterns that ask to see them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise, permutations

from memtui.agents.calls.arguments import Arguments, options_in
from memtui.agents.calls.programs import PROGRAMS, Effect, Program, each, name_of, without_suffix
from memtui.agents.calls.runs import Run, Word

_DRY = "-n --dry-run"
_MOST_FLAGS = 5
_MOST_KEPT = 6
_MOST_STARTS = 40

# fmt: off
_LEADING = {
    **each("docker, podman", Program(
        valued="-c --context -H --host -l --log-level --config --tlscacert --tlscert --tlskey")),
    **each("docker compose, podman compose, docker-compose", Program(
        valued="-f --file -p --project-name --profile --env-file --project-directory --ansi "
        "--progress --parallel")),
    **each("gh, gh pr, gh issue, gh release, gh run, gh workflow, glab, glab mr", Program(
        valued="-R --repo")),
    **each("kubectl, helm", Program(
        valued="-n --namespace --context --kube-context --kubeconfig --cluster --user --as -s "
        "--server -f --filename -l --selector -o --output")),
    **each("terraform, tofu", Program()),
    "cargo": Program(valued="--color --config --explain -C -Z"),
    **each("pip, pip3", Program(valued="--python --log --proxy --cache-dir --timeout --retries")),
    **each("gradle, gradlew", Program(
        valued="-x --exclude-task -p --project-dir -b --build-file -c --settings-file -g "
        "--gradle-user-home -I --init-script --include-build -D -P --console --warning-mode "
        "--max-workers", idle="-m -h -v")),
    **each("mvn, mvnw", Program(
        valued="-D --define -P --activate-profiles -f --file -s --settings -l --projects -T "
        "--threads --resume-from", idle="-h -v")),
    "make": Program(
        valued="-I -o -W", attached="-j -l -O",
        idle="-n --just-print -q --question -h -v -C --directory -f --file"),
}
"""The options that may stand before a subcommand. With one of `idle`, it is another command."""

_FLAGS = {
    "git commit": (
        Program(
            valued="-m --message -F --file -C -c -t --author --date --trailer", attached="-S -u"),
        "-n --no-verify -a --all -s --signoff"),
    "git push": (
        Program(valued="-o --push-option --repo", idle=_DRY),
        "-f --force -d --delete -u --set-upstream"),
    "git add": (Program(idle=_DRY), "-A --all -f --force -u --update -p --patch"),
    "git clean": (Program(valued="-e --exclude", idle=_DRY), "-f --force"),
    "git checkout": (Program(valued="-b -B --orphan", attached="-t"), "-f --force"),
    "git rebase": (
        Program(valued="-s -X -x --exec --onto", attached="-S -C -r"), "-i --interactive"),
    "git tag": (
        Program(valued="-m --message -F --file -u --local-user", attached="-n"),
        "-a --annotate -s --sign -d --delete -f --force"),
    "git branch": (Program(valued="-u --set-upstream-to"), "-d --delete -f --force -m --move"),
    "git stash": (Program(valued="-m --message"), "-u --include-untracked -a --all"),
    "rm": (Program(), "-r --recursive -R --recursive -f --force"),
}
"""The commands whose short options are known, and each short one with its long name."""

_INTERPRETERS = {
    "php": Program(valued="-d -c -z", idle="-r -l -s -w -a -S -R -B -E -h -v -i -m --syntax-check"),
    "node": Program(
        valued="-r --require --import --loader --env-file -C --conditions",
        idle="-e --eval -p --print -c --check -h -v --run"),
    "python": Program(valued="-W -X", idle="-c -m -h -V"),
    **each("ruby, perl", Program(
        valued="-I -r", attached="-M -m -F -x -C -i -W", idle="-e -E -c -h")),
}
"""Their first operand is a script that they run, but not with one of `idle`."""
# fmt: on

_INSTALLS = ("npm i", "npm add", "pnpm i", "bun i")
"""Other names for `install`."""
_LAUNCHERS = ("npx", "bunx", "uvx")
_DISPATCHERS = ("git", "uv")
"""Their first operand is always a subcommand of their own, as in `git rm` and `uv pip`."""


def sure(run: Run) -> Iterator[Sequence[Word]]:
    """Yield the forms that the tables vouch for."""
    if (words := _plain(run)) and words is not run.forms[-1]:
        yield words
    if " ".join(word.value for word in words[:2]) in _INSTALLS:
        yield [words[0], Word("install"), *words[2:]]
    if words and (launchers := [f[0] for f in run.forms[:-1] if f and f[0].value in _LAUNCHERS]):
        package = Word(re.sub(r"(?<=.)@.*", "", words[0].value))  # Less its version.
        yield from ([package, *words[1:]], [launchers[-1], package, *words[1:]])
    command = ""
    for start in range(1, min(len(words), 3)):
        command = f"{command} {words[start - 1].value}" if command else name_of(words[0].value)
        if command in _FLAGS:
            yield from ([*words[:start], *own] for own in _with_flags(command, words[start:]))
        elif program := _LEADING.get(command):
            arguments = Arguments(program, words[start:], in_order=True)
            if arguments.has(f"{program.idle} --dry-run --version") or not arguments.operands:
                return
            yield (words := [*words[:start], *arguments.operands])
            if len(words) <= start + 1:
                return


def guessed(run: Run, wanted: Collection[str], *, anywhere: bool) -> Iterator[Sequence[Word]]:
    """Yield a command with only some of the wanted words left in it, in their order.

    With `anywhere`, a program that may run its arguments is left out too. What is left out may
    change the meaning, so these are guesses.
    """
    last = [] if run.asks_for_help else run.forms[-1]
    if not last or _is_idle(last):
        return
    forms = [*run.forms, _plain(run)]
    if anywhere and run.may_run_text and name_of(last[0].value) not in _DISPATCHERS:
        for at, word in enumerate(last[1:_MOST_STARTS], 1):
            name = name_of(word.value)
            # `pip3?` spells `pip` too.
            is_wanted = any(own.lower() in (name, f"{name}3") for own in wanted)
            if is_wanted and not (word.is_text or word.is_mention):
                forms.append(last[at:])
                yield [_program(word), *last[at + 1 :]]
    for words in filter(None, forms):
        first = [_program(words[0])]
        if (name := name_of(words[0].value)) in _DISPATCHERS:
            words = [*first, *Arguments(PROGRAMS[name], words[1:], in_order=True).operands]
            first = words[:2]
        kept = [*_among(wanted, words, len(first))][:_MOST_KEPT]
        for size in range(len(kept) + 1):
            yield from ([*first, *own] for own in combinations(kept, size))


def _program(word: Word) -> Word:
    return Word(without_suffix(word.value.rpartition("/")[2]))


def _among(wanted: Collection[str], words: Sequence[Word], start: int) -> Iterator[Word]:
    """Yield the arguments that are wanted. Joined letters count one by one too."""
    command = _command_in(words, {*_FLAGS, *_LEADING, "find"})
    if command in _FLAGS:  # Its options are known, and so are their values.
        words = [*words[:start], *(w for w, _ in _apart(_FLAGS[command][0], words[start:]))]
    are_operands, valued = False, _LEADING.get(command, Program()).valued.split()
    for before, word in pairwise(words[start - 1 :]):
        are_operands |= word.value == "--" and command in _FLAGS
        is_value = before.value in valued or (are_operands and word.value[:1] == "-")
        if word.is_text or word.is_mention or is_value:
            continue
        is_joined = not command and re.fullmatch(r"-[a-zA-Z]{2,}", word.value)
        letters = [f"-{letter}" for letter in word.value[1:]] if is_joined else []
        yield from (Word(own) for own in (word.value, *letters) if own in wanted)


def _is_idle(words: Sequence[Word]) -> bool:
    """Whether it is known to change nothing, as a dry run or a search is."""
    name = name_of(words[0].value)
    if program := _INTERPRETERS.get(name):
        return Arguments(program, words[1:], in_order=True).has(program.idle)
    if PROGRAMS.get(name, Program()).effect in (Effect.SEARCHES, Effect.PRINTS, Effect.MENTIONS):
        return True
    command = _command_in(words, {*_FLAGS, *_LEADING})
    program = _FLAGS[command][0] if command in _FLAGS else _LEADING.get(command, Program())
    return Arguments(program, words[1:]).has(f"{program.idle} --dry-run")


def _command_in(words: Sequence[Word], known: Collection[str]) -> str:
    """Return the known command that the words begin with, or ""."""
    name = name_of(words[0].value)
    longer = " ".join([name, *(word.value for word in words[1:2])])
    return next((own for own in (longer, name) if own in known), "")


def may_ignore_help(run: Run) -> bool:
    """Whether it asks for help from a program that may run all the same, as a script may."""
    name = name_of(run.forms[-1][0].value) if run.asks_for_help else ""
    return bool(name) and run.may_run_text and name not in ("git", *_LEADING)


def _plain(run: Run) -> Sequence[Word]:
    """Return the last form, with a script in its interpreter's place, and without an idle `--`."""
    words = [] if run.asks_for_help else run.forms[-1]
    name = name_of(words[0].value) if words else ""
    program = _INTERPRETERS.get(name)
    if (shell := PROGRAMS.get(name)) and shell.effect == Effect.IS_BASH:
        program = shell._replace(idle=f"{shell.idle} -c -s")
    if program:
        arguments = Arguments(program, words[1:], in_order=True)
        if arguments.operands and not arguments.has(program.idle):
            script, *rest = arguments.operands
            words = [_program(script), *rest]
            if Arguments(Program(), rest).has("--help"):
                return []
    if shell and shell.effect == Effect.IS_POWERSHELL:
        words = _powershell_script(words)
    values = [word.value for word in words]
    if "--" in values[1:]:
        at = values.index("--", 1)
        # Without it, a word may be taken for an option, or by git for a branch.
        changes = r"-|[\w/-]+$" if name == "git" else "-"
        if not any(re.match(changes, value) for value in values[at + 1 :]):
            return [*words[:at], *words[at + 1 :]]
    return words


def _powershell_script(words: Sequence[Word]) -> Sequence[Word]:
    """Return the script that PowerShell is given, with its arguments, or else all the words."""
    for at, word in enumerate(words):
        if word.value.lower() in ("-c", "-command"):  # That is read as a command line of its own.
            break
        if word.value.lower().endswith(".ps1"):
            return [_program(Word(word.value.replace("\\", "/"))), *words[at + 1 :]]
    return words


def _with_flags(command: str, words: Sequence[Word]) -> Iterator[list[Word]]:
    """Yield the arguments with short options apart, by their other names, and joined anew."""
    program, names = _FLAGS[command]
    if Arguments(program, words).has(f"{program.idle} --dry-run -h"):
        return
    pairs = list(zip(names.split()[::2], names.split()[1::2], strict=True))
    apart = list(_apart(program, words))
    longer, shorter = dict(pairs), {long: short for short, long in reversed(pairs)}
    long = [(Word(longer.get(w.value, w.value)) if flag else w, flag) for w, flag in apart]
    short = [(Word(shorter.get(w.value, w.value)) if flag else w, flag) for w, flag in long]
    yield from ([word for word, _ in form] for form in (apart, long, short))
    letters = dict.fromkeys(w.value[1] for w, flag in short if flag and len(w.value) == 2)
    rest = [word for word, flag in short if not (flag and len(word.value) == 2)]
    for size in (2, 3) if len(letters) <= _MOST_FLAGS else ():
        yield from ([Word("-" + "".join(own)), *rest] for own in permutations(letters, size))


def _apart(program: Program, words: Sequence[Word]) -> Iterator[tuple[Word, bool]]:
    """Yield each option as a word of its own, and whether it is one that takes no value.

    Values become text, so that none is taken for an option.
    """
    valued, waiting = program.valued.split(), iter(words)
    for word in waiting:
        if word.value == "--":
            yield from ((own, False) for own in (word, *waiting))
        elif word.value[:1] != "-" or word.value == "-":
            yield word, False
        else:
            for name, value in options_in(word.value, valued, program.attached.split()):
                has_value = value is not None or name in valued
                yield Word(name), not has_value
                if has_value:
                    given = next(waiting, Word("")) if value is None else Word(value)
                    hidden = Word(given.value, given.shown)
                    hidden.is_text = True
                    yield hidden, False
