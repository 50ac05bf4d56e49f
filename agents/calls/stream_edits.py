"""Works out what a simple `sed` or `perl -p` script makes of a text."""

import re

from memtui.agents.calls.arguments import Arguments
from memtui.agents.calls.runs import UNKNOWN
from memtui.agents.calls.substitution import Inexact, RegexSyntax, Search

_ADDRESS = r"(?:\d{1,9}|\$|/(?:\\.|[^\\/\n])++/)"
_PART = r"(?:\\.|(?!(?P=mark))[^\\\n])*+"
_COMMAND = rf"""(?sx) [\s;]*+ (?P<first>{_ADDRESS})? (?P<last>,{_ADDRESS})? [ ]*+
    (?: s(?P<mark>[^\w\s\\{{(\[<']) (?P<old>{_PART})(?P=mark) (?P<new>{_PART})(?P=mark)
        (?P<flags>[gIi]*+) [ ]*+ (?=[;\n]|\Z)
      | (?P<delete>d) [ ]*+ (?=[;\n]|\Z)
      | [aic] (?:\\.|[^\\\n])*+
    ) [\s;]*+"""
_OPTIONS = {
    "sed": ("-e", "--expression", "-i", "--in-place", "-E", "-r", "--regexp-extended"),
    "perl": ("-e", "-E", "-i", "-p", "-w"),
}


def result(program: str, arguments: Arguments, text: str) -> str | None:
    """Return the edited text, or None if that takes running the program."""
    program = "sed" if program == "gsed" else program
    script = "\n".join(arguments.values("-e --expression" if program == "sed" else "-e -E"))
    is_plain = all(name in _OPTIONS.get(program, ()) for name, _ in arguments.options)
    if not (script and is_plain) or UNKNOWN in script or UNKNOWN in text:
        return None
    syntax = RegexSyntax.EXTENDED if arguments.has("-E -r --regexp-extended") else RegexSyntax.BASIC
    try:
        if program == "sed":
            return _edited(script, syntax, text)
        return _edited(script, RegexSyntax.PERL, text) if arguments.has("-p") else None
    except Inexact:
        return None


def _edited(script: str, syntax: RegexSyntax, text: str) -> str:
    # Perl's lines keep their ends.
    end = "" if syntax == RegexSyntax.PERL else "\n"
    found = re.findall(r"[^\n]*\n|[^\n]+", text)
    lines = {number: line.removesuffix(end) for number, line in enumerate(found, 1)}
    at = 0
    while at < len(script):
        command = re.compile(_COMMAND).match(script, at)
        if not command or (not end and (command["first"] or not command["mark"])):
            raise Inexact
        _apply(command, syntax, lines, len(found))
        at = command.end()
    edited = "".join(line + end for line in lines.values())
    return edited.removesuffix(end) if len(found) in lines and text[-1] != "\n" else edited


def _apply(command: re.Match[str], syntax: RegexSyntax, lines: dict[int, str], count: int) -> None:
    """Change the lines, which are by number, as one command would."""
    first, mark = command["first"], command["mark"]
    if not first:
        chosen = list(lines)
    elif first[0] == "/":
        chosen = _matching(Search(first[1:-1], syntax), lines, list(lines))
    else:
        chosen = [n for n in [count if first == "$" else int(first)] if n in lines]
    if command["last"] and (chosen or (first or "")[:1] != "/"):
        chosen = list(lines)  # More than the range holds, which is enough to show an idle `s`.
    if mark:
        if mark in "|.*+?^$" and f"\\{mark}" in command["old"]:
            raise Inexact  # Versions of sed differ on whether that is the character itself.
        search = Search(command["old"], syntax, ignores_case="i" in command["flags"].lower())
        chosen = _matching(search, lines, chosen)
    if chosen and (command["last"] or not (mark or command["delete"])):
        raise Inexact
    for number in chosen:
        if mark:
            everywhere = "g" in command["flags"]
            lines[number] = search.replaced(lines[number], command["new"], everywhere=everywhere)
        else:
            del lines[number]


def _matching(search: Search, lines: dict[int, str], numbers: list[int]) -> list[int]:
    return [numbers[at] for at in search.among([lines[number] for number in numbers])]
