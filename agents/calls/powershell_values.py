"""Works out the values of PowerShell's replacements and of its commands that read files."""

from collections.abc import Sequence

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
