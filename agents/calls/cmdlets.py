"""Binds the parameters of PowerShell's commands that write, and notes their writes."""

import os
from collections.abc import Sequence

from memtui.agents.calls.files import Files
from memtui.agents.calls.runs import UNKNOWN, Word, locate

_POSITIONS = {
    "set-content": ("path", "value"),
    "add-content": ("path", "value"),
    "out-file": ("path", "encoding"),
    "move-item": ("path", "destination"),
    "copy-item": ("path", "destination"),
    "rename-item": ("path", "newname"),
    "invoke-webrequest": ("uri",),
    "get-childitem": ("path", "filter"),
}
# A parameter can be shortened. The first that fits is taken.
_VALUED = (
    *("path", "literalpath", "filepath", "value", "destination", "name", "newname", "itemtype"),
    *("type", "encoding", "inputobject", "include", "exclude", "filter", "outfile", "uri"),
    *("erroraction", "ea", "errorvariable", "warningaction", "width", "variable", "target"),
    *("method", "headers", "body", "stream", "credential"),
)
_SWITCHES = ("recurse", "force", "append", "whatif", "raw")
_SAME = {"literalpath": "path", "filepath": "path", "type": "itemtype", "inputobject": "value"}


def bind(cmdlet: str, arguments: Sequence[Sequence[Word]]) -> dict[str, Sequence[Word]]:
    """Return each parameter's values. An argument is a list, as in `a, b`."""
    bound: dict[str, Sequence[Word]] = {}
    unnamed, waiting = [], iter(arguments)
    for argument in waiting:
        if len(argument) != 1 or argument[0].value[:1] != "-" or argument[0].is_text:
            unnamed.append(argument)
            continue
        typed, _, given = argument[0].value[1:].partition(":")
        name = next((n for n in (*_SWITCHES, *_VALUED) if n.startswith(typed.lower())), "")
        if name in _VALUED:
            bound[_SAME.get(name, name)] = [Word(given)] if given else next(waiting, [])
        elif not argument[0].shown.lower().endswith(":$false"):
            bound[name] = []
    free = [name for name in _POSITIONS.get(cmdlet, ("path",)) if name not in bound]
    bound |= zip(free, unnamed, strict=False)
    for name in ("path", "destination", "newname", "name", "outfile"):
        for word in bound.get(name, ()):
            word.value = word.value.replace("\\", "/")
            word.glob = word.value.replace("[", "[[]") if "*" in word.value else ""
    for word in bound.get("value", ()):
        word.is_text = True
    return bound


def apply(
    files: Files, cmdlet: str, bound: dict[str, Sequence[Word]], folder: str, input: str
) -> None:
    """Note the writes of a command from `CMDLETS`."""

    def one(name: str, default: str = "") -> str:
        return bound[name][0].value if bound.get(name) else default

    if "whatif" in bound:
        return
    if cmdlet == "invoke-webrequest":
        bound = {"path": bound.get("outfile", ())}
    names = [found.value for word in bound.get("path", ()) for found in word.expanded(folder)]
    if "path" not in bound and cmdlet.endswith("-item"):
        names = ["."] if cmdlet == "new-item" else input.replace("\\", "/").splitlines()
    # `Env:NAME` and the like are not files.
    paths = [locate(folder, name) for name in names if name and ":" not in name[2:]]
    if bound.keys() & {"include", "exclude", "filter"}:
        paths = [
            os.path.join(p if os.path.isdir(p) else os.path.dirname(p), UNKNOWN) for p in paths
        ]
    text = "\n".join(word.value for word in bound["value"]) if "value" in bound else input
    targets = files.destinations(paths, locate(folder, one("destination", ".")))
    for path, target in zip(paths, targets, strict=True):
        match cmdlet:
            case "remove-item":
                files.remove(path, recursive="recurse" in bound)
            case "copy-item":
                files.copy(path, target, recursive="recurse" in bound)
            case "move-item":
                files.move(path, target)
            case "rename-item":
                new_name = os.path.basename(one("newname", UNKNOWN))
                files.move(path, os.path.join(os.path.dirname(path), new_name))
            case "new-item":
                path = os.path.join(path, one("name")) if "name" in bound else path
                if one("itemtype").lower().startswith("d"):
                    files.make_folder(path)
                else:
                    files.write(path, text)
            case _:
                files.write(path, text, append=cmdlet == "add-content" or "append" in bound)
