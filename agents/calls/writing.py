"""Works out which files a program from the table writes, and with what text."""

import os
import re

from memtui.agents.calls import patch
from memtui.agents.calls.arguments import Arguments
from memtui.agents.calls.files import Files
from memtui.agents.calls.programs import Effect, Program
from memtui.agents.calls.runs import UNKNOWN, Run, locate

_RECURSIVE = "-r -R --recursive -a --archive"


def apply(files: Files, name: str, program: Program, arguments: Arguments, run: Run) -> str:
    """Note a program's writes, and return what it prints."""
    folder = run.folder
    for value in arguments.values(program.output):
        if value != "-":
            files.edit(locate(folder, os.path.join(*arguments.values("--output-dir"), value)))
    if program.effect in (Effect.NONE, Effect.SEARCHES, Effect.DISPATCHES):
        return UNKNOWN
    if program.effect in (Effect.RESTORES, Effect.CLEANS, Effect.LISTS_TRACKED):
        from memtui.agents.calls import git_paths

        if program.effect == Effect.LISTS_TRACKED:
            return git_paths.tracked(arguments, folder)
        if program.effect == Effect.CLEANS:
            git_paths.clean(files, arguments, folder)
        else:
            git_paths.restore(files, name, arguments, folder)
        return UNKNOWN
    names = [found.value for word in arguments.operands for found in word.expanded(folder)]
    paths = [locate(folder, name) for name in names if name]
    match program.effect:
        case Effect.CONCATENATES if not arguments.options:
            read = (run.input if n == "-" else files.read(locate(folder, n)) for n in names)
            return "".join(read) if arguments.operands else run.input
        case Effect.NAMES if names and not arguments.options:
            return "".join(f"{line}\n" for line in _named_by(name, names, paths))
        case Effect.MAKES_FOLDERS:
            for path in paths:
                files.make_folder(path)
        case Effect.CHANGES:
            for path in paths:
                files.write(path, append=True)
        case Effect.TEES:
            for path in paths:
                files.write(path, run.input, append=arguments.has("-a --append"))
            return run.input
        case Effect.REMOVES:
            if name == "git rm":
                from memtui.agents.calls import git_paths

                paths += git_paths.matching(names, folder)
            for path in paths:
                files.remove(path, recursive=arguments.has(_RECURSIVE))
        case Effect.COPIES | Effect.MOVES | Effect.LINKS:
            _transfer(files, program.effect, arguments, paths, folder)
        case Effect.MIRRORS if len(paths) > 1 and ":" not in names[-1][2:]:
            _mirror(files, arguments, paths)
        case Effect.EDITS if "awk" not in name or "inplace" in arguments.values("-i"):
            for path in paths:
                if not files.is_folder(path):
                    _edit(files, name, program, arguments, path)
        case Effect.DUMPS:
            given = dict(name.partition("=")[::2] for name in names)
            if given.get("of"):
                text = UNKNOWN if "if" in given else run.input
                files.write(locate(folder, given["of"]), text, append="conv" in given)
        case Effect.ARCHIVES:
            mode = "".join(f"-{letter} " for letter in "".join(names[:1]))
            mode = "" if arguments.has("-f --file") else mode  # As in `tar xzf a.tgz`.
            if arguments.has("-x --extract") or "-x" in mode:
                files.edit(locate(folder, os.path.join(".", *arguments.values("-C --directory"))))
            elif arguments.has("-c --create -r -u") or ("-c" in mode and "-f" in mode):
                for archive in arguments.values("-f --file") or names[1:2]:
                    if archive != "-":
                        files.write(locate(folder, archive))
        case Effect.PATCHES if not arguments.has(program.output):
            _patch(files, name, arguments, run)
    return UNKNOWN


def filtered(files: Files, name: str, arguments: Arguments, run: Run) -> str:
    """Return what `sed` or `perl` prints, when it does not edit in place."""
    from memtui.agents.calls import stream_edits

    found = [found for word in arguments.operands for found in word.expanded(run.folder)]
    texts = [files.read(locate(run.folder, word.value)) for word in found]
    text = stream_edits.result(name, arguments, "".join(texts) if arguments.operands else run.input)
    return UNKNOWN if text is None else text


def _edit(files: Files, name: str, program: Program, arguments: Arguments, path: str) -> None:
    """Note an edit in place: exactly if it can be worked out, or else by the script's own text."""
    from memtui.agents.calls import stream_edits

    text = stream_edits.result(name, arguments, files.text_of(path))
    if text is not None:
        if suffix := "".join(arguments.values("-i --in-place")):
            files.copy(path, path + suffix, recursive=False)
        files.replace(path, text)
        return
    scripts = "\n".join(arguments.values(program.text))
    for added, removed in _changes_by(scripts, is_sed=name.endswith("sed")) or [("", "")]:
        files.edit(path, added, removed)


def _named_by(program: str, names: list[str], paths: list[str]) -> list[str]:
    """Return the lines that `ls`, `dirname`, `basename` or `realpath` prints."""
    if any(UNKNOWN in path for path in paths):
        return [UNKNOWN]
    if program == "ls":
        return names if all(map(os.path.isfile, paths)) else [UNKNOWN]
    if program == "dirname":
        return [os.path.dirname(name.rstrip("/")) or "." for name in names]
    if program == "basename":
        return [os.path.basename(names[0].rstrip("/")).removesuffix("".join(names[1:]))]
    return [os.path.realpath(path) for path in paths]


def _transfer(
    files: Files, effect: Effect, arguments: Arguments, paths: list[str], folder: str
) -> None:
    if targets := arguments.values("-t --target-directory"):
        sources, target = paths, os.path.join(locate(folder, targets[-1]), "")
    elif effect == Effect.LINKS and len(arguments.operands) == 1:
        sources, target = paths, folder
    elif len(arguments.operands) > 1 and paths:
        *sources, target = paths
    else:
        return
    if arguments.has("-T --no-target-directory") or (
        effect == Effect.LINKS and arguments.has("-n") and os.path.islink(target)
    ):
        destinations = [target] * len(sources)
    else:
        destinations = files.destinations(sources, target)
    for source, destination in zip(sources, destinations, strict=True):
        if effect == Effect.LINKS:
            files.remove(destination, recursive=False)  # The link itself is replaced.
        elif arguments.has("-n --no-clobber") and os.path.lexists(destination):
            continue
        elif effect == Effect.MOVES:
            files.move(source, destination)
        else:
            files.copy(source, destination, recursive=arguments.has(_RECURSIVE))


def _mirror(files: Files, arguments: Arguments, paths: list[str]) -> None:
    *sources, target = paths
    is_filtered = arguments.has("-f --filter --exclude --include --exclude-from --files-from")
    for source, destination in zip(sources, files.destinations(sources, target), strict=True):
        if files.is_folder(source):  # With a final slash, the base name is empty.
            destination = os.path.join(target, os.path.basename(source))
        if is_filtered:
            files.edit(destination)
            continue
        files.copy(source, destination, recursive=arguments.has(_RECURSIVE))
        if any(name.startswith("--delete") for name, _ in arguments.options):
            files.remove(destination, recursive=True)
        if arguments.has("--remove-source-files"):
            files.remove(source, recursive=True)


def _patch(files: Files, name: str, arguments: Arguments, run: Run) -> None:
    names = [word.value for word in arguments.operands]
    if name.startswith("apply"):
        for touch in patch.in_patch(names[0] if names else run.input, run.folder):
            files.edit(touch.path, touch.added, touch.removed)
        return
    target = names.pop(0) if name == "patch" and names else ""
    sources = [n for n in (*names, *arguments.values("-i --input")) if n != "-"]
    text = "\n".join(files.read(locate(run.folder, source)) for source in sources) or run.input
    depth = "".join(arguments.values("-p --strip")[-1:])
    # Without -p, `patch` keeps only the file's name.
    strip = int(depth[:4]) if depth.isdecimal() else -1 if name == "patch" else 1
    for path, added, removed in patch.in_diff(text, strip) or [("", "", "")]:
        if arguments.has("-R --reverse"):
            added, removed = removed, added
        if target or path:
            files.edit(locate(run.folder, target or path), added, removed)


def _changes_by(script: str, *, is_sed: bool) -> list[tuple[str, str]]:
    """Return the text that each command of a sed or Perl script puts in, and takes out."""
    part = r"((?:\\.|(?!\1)[^\\])*+)\1"
    address = r"(?:\s|[\d$,!{};~+]|/(?:\\.|[^\\/])*+/I?)*+"
    command = re.compile(
        rf"(?s){address}(?:s([^\w\s\\{{]){part}{part}\w*|[aic]\\?\s*((?:\\.|[^\\\n])*+)|[^;\n]++)"
    )
    found, at = [], 0
    while step := command.match(script, at):
        at = step.end()
        if step[1]:
            found.append((_plain(step[3]), _plain(step[2])))
        elif step[4] and is_sed:
            found.append((_plain(step[4]), ""))
    return found


def _plain(text: str) -> str:
    known = {"n": "\n", "t": "\t", **dict.fromkeys("123456789", UNKNOWN)}
    return re.sub(r"(?s)\\(.)", lambda escape: known.get(escape[1], escape[1]), text)
