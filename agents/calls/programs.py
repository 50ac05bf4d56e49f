"""The table of programs: what each does with its operands, and which options take a value."""

from enum import Enum, auto

from memtui.store.light import NamedTuple


class Effect(Enum):
    """What a program does with its operands."""

    NONE = auto()
    DISPATCHES = auto()
    """The first is a subcommand, which may have a row of its own."""
    WRAPS = auto()
    """They are a command, which it runs."""
    WRAPS_WITH_INPUT = auto()
    EVALUATES = auto()
    """Joined, they are a shell script."""
    IS_BASH = auto()
    IS_POWERSHELL = auto()
    IS_CMD = auto()
    FINDS = auto()
    MENTIONS = auto()
    """They may spell a command, but it does not run here."""
    MAKES_A_NAME = auto()
    PRINTS = auto()
    SEARCHES = auto()
    """The first is a pattern, unless a `text` option gives it."""
    NAMES = auto()
    """It prints them, or a part of each."""
    CONCATENATES = auto()
    MAKES_FOLDERS = auto()
    CHANGES = auto()
    TEES = auto()
    REMOVES = auto()
    COPIES = auto()
    MIRRORS = auto()
    MOVES = auto()
    LINKS = auto()
    EDITS = auto()
    """The first is a script that edits the rest, unless a `text` option gives it."""
    DUMPS = auto()
    ARCHIVES = auto()
    PATCHES = auto()
    RESTORES = auto()
    CLEANS = auto()
    LISTS_TRACKED = auto()


class Program(NamedTuple):
    """One row of the table. Each string is a list of options, with spaces between."""

    effect: Effect = Effect.NONE
    valued: str = ""
    """Those that take a value, besides the ones in `text`, `output`, `folder` and `script`."""
    text: str = ""
    """The value is a message or a pattern."""
    output: str = ""
    """The value is a path that it writes."""
    folder: str = ""
    """The value is the folder that it works in."""
    script: str = ""
    """The value is a shell script that it runs."""
    attached: str = ""
    """The rest of the word, if any, is the value."""
    needs: str = ""
    """It has its effect only with one of these."""
    idle: str = ""
    """It has no effect with any of these."""
    skips: int = 0
    """How many operands come before the command that it wraps."""
    interprets: bool = False
    """It runs the code that it is given, as a file or as text."""


def each(names: str, program: Program) -> dict[str, Program]:
    return dict.fromkeys(names.split(", "), program)


_WRAPS, _DISPATCHES, _CHANGES = Effect.WRAPS, Effect.DISPATCHES, Effect.CHANGES
_TARGET = "-t --target-directory -S --suffix"
_UV = "--with --from -p --python --project --package --group --extra --env-file --spec"
_DRY = "-n --dry-run"
_PATTERNS = "-e --regexp -f --file"

# fmt: off
PROGRAMS = {
    **each("nohup, builtin, setsid, busybox, chronic, unbuffer, caffeinate", Program(_WRAPS)),
    **each("sudo, doas", Program(
        _WRAPS, "-u --user -g --group -p -h -C -T -U", folder="-D --chdir", idle="-l")),
    "env": Program(_WRAPS, "-u --unset", folder="-C --chdir", script="-S --split-string"),
    "command": Program(_WRAPS, idle="-v -V"),
    "exec": Program(_WRAPS, "-a"),
    "time": Program(_WRAPS, "-f --format", output="-o --output"),
    **each("nice, ionice", Program(_WRAPS, "-n --adjustment -c")),
    "stdbuf": Program(_WRAPS, "-i -o -e"),
    "timeout": Program(_WRAPS, "-s --signal -k --kill-after", skips=1),
    "flock": Program(_WRAPS, "-w --timeout -E", script="-c --command", skips=1),
    "xargs": Program(
        Effect.WRAPS_WITH_INPUT, "-I -J -n -L -P -s -d -E -a --max-args --max-procs",
        attached="-i"),
    "watch": Program(Effect.EVALUATES, "-n --interval"),
    **each("su, nix-shell", Program(script="-c --command --run")),
    **each("sh, bash, zsh, dash, ksh, ash", Program(Effect.IS_BASH, "-o -O --rcfile", idle="-n")),
    **each("pwsh, powershell", Program(Effect.IS_POWERSHELL)),
    "cmd": Program(Effect.IS_CMD),
    "python": Program(_WRAPS, "-W -X", text="-c", needs="-m", interprets=True),
    **each("uv, pipx, poetry, pdm, hatch, pixi, pipenv, conda, bundle, npm, pnpm, yarn", Program(
        _DISPATCHES, "--project --filter -F --prefix", folder="--directory -C --dir --cwd")),
    **each("uvx, uv run, pipx run, poetry run, pdm run, hatch run, pixi run, pipenv run", Program(
        _WRAPS, _UV, folder="--directory")),
    "uv tool": Program(_DISPATCHES),
    "uv tool run": Program(_WRAPS, _UV, folder="--directory"),
    "conda run": Program(_WRAPS, "-n --name -p --prefix", folder="--cwd"),
    **each("npx, bunx, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bundle exec", Program(
        _WRAPS, "-p --package", script="-c --call")),
    "composer": Program(_DISPATCHES, folder="-d --working-dir"),
    "composer exec": Program(_WRAPS, folder="-d --working-dir", idle="-l --list"),
    "find": Program(Effect.FINDS),
    **each("man, info, help, tldr, whatis, apropos, which, whereis, type, git help", Program(
        Effect.MENTIONS)),
    **each("ssh, mosh", Program(
        Effect.MENTIONS, "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", skips=1,
        interprets=True)),
    "mktemp": Program(Effect.MAKES_A_NAME, "-p --suffix"),

    **each("echo, printf", Program(Effect.PRINTS)),
    **each("grep, egrep, fgrep, git grep", Program(
        Effect.SEARCHES, "-A -B -C -m --include --exclude --exclude-dir", _PATTERNS)),
    "rg": Program(Effect.SEARCHES, "-A -B -C -m -g --glob -t --type -T -r", _PATTERNS),
    **each("ls, dirname, basename, realpath", Program(Effect.NAMES)),
    "cat": Program(Effect.CONCATENATES),
    "mkdir": Program(Effect.MAKES_FOLDERS, "-m --mode"),

    "touch": Program(_CHANGES, "-r --reference -d --date -t"),
    "truncate": Program(_CHANGES, "-s --size -r --reference"),
    "shred": Program(_CHANGES, "-n -s"),
    **each("gzip, gunzip, bzip2, xz", Program(_CHANGES, idle="-c --stdout -k --keep -l -t")),
    "dos2unix": Program(_CHANGES, idle="-i -n"),
    **each("gofmt, goimports, shfmt", Program(_CHANGES, needs="-w")),
    "prettier": Program(_CHANGES, "--config --ignore-path", needs="-w --write"),
    "clang-format": Program(_CHANGES, needs="-i"),
    **each("tee, sponge", Program(Effect.TEES)),
    **each("rm, unlink", Program(Effect.REMOVES)),
    "cp": Program(Effect.COPIES, _TARGET),
    "install": Program(Effect.COPIES, f"{_TARGET} -m --mode -o --owner -g --group", idle="-d"),
    "rsync": Program(
        Effect.MIRRORS, "-e --rsh -f --filter --exclude --include --exclude-from --files-from",
        idle=f"{_DRY} --list-only"),
    "mv": Program(Effect.MOVES, _TARGET),
    "ln": Program(Effect.LINKS, _TARGET),
    **each("sed, gsed", Program(
        Effect.EDITS, "-l", "-e --expression -f --file", attached="-i", needs="-i --in-place")),
    **each("perl, ruby", Program(
        Effect.EDITS, "-I -r", "-e -E", attached="-i -M -m -F -x -C -d", needs="-i",
        interprets=True)),
    **each("awk, gawk", Program(Effect.EDITS, "-F -v -i", "-f -e", needs="-i")),
    "yq": Program(Effect.EDITS, "-o -p -I", needs="-i --inplace"),
    "dd": Program(Effect.DUMPS),
    "tar": Program(Effect.ARCHIVES, "-f --file -C --directory --exclude", idle="-O --to-stdout"),
    "unzip": Program(output="-d", idle="-l -t -p"),
    "patch": Program(
        Effect.PATCHES, "-p --strip -i --input", output="-o --output", folder="-d --directory",
        idle="--dry-run"),
    **each("apply_patch, applypatch", Program(Effect.PATCHES)),
    "curl": Program(
        valued="-X -u -A -b -e -m -x -T -F -K -r --output-dir", text="-d --data -H --header -w",
        output="-o --output -D --dump-header -c --cookie-jar", interprets=True),
    "wget": Program(output="-O --output-document -o --output-file -P --directory-prefix"),
    "sort": Program(valued="-k -t -S -T", output="-o --output"),
    "memtui": Program(_DISPATCHES, folder="-C"),
    **each("memtui propose, memtui search, memtui slice, memtui log", Program()),
    **each("gh, glab, hub, jq, head, tail, wc, cut, tr, uniq, diff, less, pbcopy", Program()),
    "memtui export": Program(output="-o --output"),

    "git": Program(_DISPATCHES, "-c --git-dir --work-tree --namespace", folder="-C"),
    **each("git commit, git tag, git stash, git merge, git notes", Program(text="-m --message")),
    **each("git log, git show, git diff", Program(
        text="-S -G --grep --author", output="--output")),
    "git ls-files": Program(Effect.LISTS_TRACKED),
    "git rm": Program(Effect.REMOVES, idle=f"{_DRY} --cached"),
    "git mv": Program(Effect.MOVES, idle=_DRY),
    "git checkout": Program(Effect.RESTORES, "-b -B --orphan", idle="-b -B --orphan --detach"),
    "git restore": Program(Effect.RESTORES, "-s --source"),
    "git clean": Program(Effect.CLEANS, "-e --exclude", idle=_DRY),
    "git apply": Program(
        Effect.PATCHES, "-p --directory", idle="--check --stat --numstat --cached --directory"),
}
# fmt: on

CMDLETS = {
    alias: names[0]
    for names in map(
        str.split,
        (
            *("set-content sc", "add-content ac", "clear-content clc", "out-file"),
            *("tee-object tee", "new-item ni", "remove-item ri rm del erase rd rmdir"),
            *("move-item mi mv move", "copy-item cpi cp copy", "rename-item rni ren"),
            "invoke-webrequest iwr invoke-restmethod irm",
        ),
    )
    for alias in names
}
"""PowerShell's commands that write, by each of their names."""

_WRITING = {
    *(_CHANGES, Effect.TEES, Effect.REMOVES, Effect.COPIES, Effect.MIRRORS, Effect.MOVES),
    *(Effect.LINKS, Effect.EDITS, Effect.DUMPS, Effect.ARCHIVES, Effect.PATCHES),
    *(Effect.RESTORES, Effect.CLEANS),
}
WRITERS = {
    *(
        name.rpartition(" ")[2]
        for name, program in PROGRAMS.items()
        if program.effect in _WRITING or program.output not in ("", "--output")
    ),
    *CMDLETS,
    *("-delete", "--output"),
}
"""A command that has none of these words, and no `>`, writes nothing that can be seen."""


def without_suffix(name: str) -> str:
    """Return a program's name without the ending that it has on Windows."""
    return name[:-4] if name.lower().endswith((".exe", ".cmd", ".bat")) else name


def name_of(word: str) -> str:
    """Return a program's name in the table, from the way that a command spells it."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = without_suffix(name)
    name = name.partition("@")[0].partition("==")[0]
    return "python" if name.rstrip("0123456789.") in ("python", "py", "pypy") else name
