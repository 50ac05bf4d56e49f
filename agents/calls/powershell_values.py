"""Works out the values of PowerShell's replacements and of its commands that read files."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from memtui.agents.calls.files import Files
from memtui.agents.calls.runs import UNKNOWN, Word, locate
from memtui.agents.calls.substitution import Inexact, RegexSyntax, Search

_Bound = dict[str, Sequence[Word]]


def of_method(values: list[str], name: str, arguments: list[str]) -> list[str]:
    """Return what a method makes of each value. Only `Replace` is known."""
    if name.lower() != "replace" or len(arguments) != 2 or not arguments[0]:
        return [UNKNOWN]
    if UNKNOWN in "".join([*values, arguments[0]]):
        return [UNKNOWN]
    return [value.replace(arguments[0], arguments[1]) for value in values]


def of_expression(parts: list[list[str]]) -> list[str]:
    """Return the value of operands and operators in turn. Only `-replace` is known."""
    if len(parts) % 2 == 0:
        return [UNKNOWN]
    values = list(parts[0])
    for operator, operands in zip(parts[1::2], parts[2::2], strict=True):
        name = "".join(operator).lower()
        old, new = (*operands, "", "")[:2]
        is_known = name in ("-replace", "-ireplace", "-creplace")
        if not is_known or UNKNOWN in "".join(values):
            return [UNKNOWN]
        try:
            search = Search(old, RegexSyntax.PERL, ignores_case=name != "-creplace")
            new = new.replace("\\", "\\\\").replace("@", "\\@")  # Plain characters, to .NET.
            for at in search.among(values):
                values[at] = search.replaced(values[at], new, everywhere=True)
        except Inexact:
            return [UNKNOWN]
    return values


def content(files: Files, bound: _Bound, folder: str) -> list[str]:
    """Return what `Get-Content` prints."""
    if bound.keys() - {"path", "raw", "encoding"} or not bound.get("path"):
        return [UNKNOWN]
    names = [found.value for word in bound["path"] for found in word.expanded(folder)]
    texts = [files.read(locate(folder, name)) for name in names]
    return texts if "raw" in bound else [line for text in texts for line in text.splitlines()]


def children(bound: _Bound, folder: str) -> list[str]:
    """Return the paths that `Get-ChildItem` lists in plainly named folders."""
    paths = [locate(folder, word.value) for word in bound.get("path", [Word(".")])]
    glob = "".join(word.value for word in bound.get("filter", [Word("*")])).lower()
    is_plain = not bound.keys() - {"path", "filter", "force"} and "[" not in glob
    if not (is_plain and all(os.path.isdir(path) and os.access(path, os.R_OK) for path in paths)):
        return [UNKNOWN]
    return [
        os.path.join(path, name)
        for path in paths
        for name in sorted(os.listdir(path))
        if fnmatchcase(name.lower(), glob) and ("force" in bound or name[0] != ".")
    ]


def write_by_method(files: Files, method: str, arguments: list[str], folder: str) -> None:
    """Note the write of a method of `[IO.File]`."""
    path = locate(folder, arguments[0].replace("\\", "/") or UNKNOWN)
    if method == "delete":
        files.remove(path, recursive=False)
    elif method.startswith(("writeall", "appendall")) and len(arguments) > 1:
        files.write(path, arguments[1], append=method.startswith("append"))
