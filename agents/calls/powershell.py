"""Walks a PowerShell script in the order in which it would run."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import pairwise

from memtui.agents.calls import cmdlets, powershell_values
from memtui.agents.calls.powershell_syntax import PowerShellToken, TokenKind, tokens
from memtui.agents.calls.programs import CMDLETS
from memtui.agents.calls.running import Script
from memtui.agents.calls.runs import UNKNOWN, Run, Word, locate
from memtui.agents.calls.shell_state import ShellState

_Tokens = Sequence[PowerShellToken]
_INSIDE_QUOTES = r"(?s)`(.)|\$\(((?:[^()]|\([^()]*+\))*+)\)|\$\{?([\w:]*\w)\}?"
_END = PowerShellToken(TokenKind.OPERATOR, ";", [])
_KEYWORDS = ("if", "elseif", "else", "while", "for", "do", "try", "catch", "finally", "switch")


class PowerShell:
    def __init__(self, script: Script, folder: str) -> None:
        self._script, self._state = script, ShellState(folder)
        self._start = folder
        self._wants_items = False
        """Whether the next command takes files. Any other would get a table of them."""

    def read(self, text: str) -> str:
        """Walk a script, and return what it prints, an item on each line."""
        return "\n".join(self._sequence(tokens(text)))

    def _sequence(self, parts: _Tokens) -> list[str]:
        printed: list[str] = []
        piped: list[str] = []
        last: Run | None = None
        statements, assigned = list(_statements(parts)), None
        for (operator, statement), (after, following) in pairwise([*statements, (";", ())]):
            if operator != "|":
                piped, assigned = [UNKNOWN], _assignment(statement)
                statement = assigned[2] if assigned else statement
            run = Run(self._state.folder, [], "\n".join(piped))
            taker = CMDLETS.get(following[0].text.lower(), "") if after == "|" and following else ""
            self._wants_items = taker.endswith("-item")
            piped = self._statement(statement, run) if statement else [UNKNOWN]
            if last:
                last.next = (operator, run)
            last = run
            if after != "|" and assigned:
                self._state.set(assigned[0], piped if assigned[1] else [UNKNOWN])
            elif after != "|":
                printed += piped
        return printed

    def _statement(self, parts: _Tokens, run: Run) -> list[str]:
        first = parts[0].text.lower()
        if first in ("function", "filter", "class"):
            return []
        if first == "foreach" and (loop := _loop(parts)):
            for value in self._sequence(loop[1]) or [UNKNOWN]:
                self._state.set(loop[0], [value])
                self._sequence(loop[2])
                self._script.turns += 1
                if self._script.is_long:
                    break
            return [UNKNOWN]
        if (call := re.fullmatch(r"\[(?:system\.)?io\.file\]::(\w+)", first)) and parts[1:]:
            # .NET's folder does not follow `cd`, so after one a relative path is left open.
            folder = self._start if run.folder == self._start else UNKNOWN
            given = self._values(parts[1].inside)
            powershell_values.write_by_method(self._script.files, call[1], given, folder)
            return [UNKNOWN]
        if first in _KEYWORDS:
            with nullcontext() if first == "try" else self._state.perhaps():
                for part in parts:
                    self._sequence(part.inside)
            return [UNKNOWN]
        arguments, outputs = self._arguments(parts, run)
        is_command = parts[0].kind == TokenKind.OPERATOR or (
            parts[0].kind == TokenKind.BARE and first[0] not in "$["
        )
        if is_command and arguments and arguments[0]:
            run.forms = [[word for argument in arguments for word in argument]]
            self._script.runs.append(run)
            printed = self._command(arguments[0][0].value.lower(), arguments[1:], run)
        else:
            printed = powershell_values.of_expression([[w.value for w in a] for a in arguments])
        for operator, name in outputs:
            text = "\n".join(printed) if operator[0] in ">1*" else UNKNOWN
            path = locate(run.folder, name.replace("\\", "/"))
            self._script.files.write(path, text, append=">>" in operator)
        return printed

    def _command(self, name: str, arguments: list[list[Word]], run: Run) -> list[str]:
        words, state = [word for argument in arguments for word in argument], self._state
        operands = [word.value for word in words if word.value == "-" or word.value[:1] != "-"]
        if name in CMDLETS:
            bound = cmdlets.bind(CMDLETS[name], arguments)
            cmdlets.apply(self._script.files, CMDLETS[name], bound, run.folder, run.input)
            return [run.input] if CMDLETS[name] == "tee-object" else []
        if name in ("cd", "chdir", "sl", "set-location", "pushd", "push-location"):
            target = operands[0].replace("\\", "/") if operands else UNKNOWN
            (state.push if name.startswith("push") else state.enter)(target)
        elif name in ("popd", "pop-location"):
            state.pop()
        elif name in ("pwd", "gl", "get-location"):
            return [state.folder]
        elif name in ("get-content", "gc", "cat", "type"):
            bound = cmdlets.bind("get-content", arguments)
            return powershell_values.content(self._script.files, bound, run.folder)
        elif name in ("get-childitem", "gci", "dir", "ls") and self._wants_items:
            return powershell_values.children(cmdlets.bind("get-childitem", arguments), run.folder)
        elif name == "join-path":
            return ["/".join(operands)]
        elif name in ("echo", "write", "write-output", "write-host", "select-string", "sls"):
            for word in words:
                word.is_text = True
            return operands if name in ("echo", "write", "write-output") else [UNKNOWN]
        elif name in ("iex", "invoke-expression"):
            return [self.read(operands[0] if operands else run.input)]
        else:
            for word in words:
                if not word.is_text:
                    word.value = word.value.replace("\\", "/")
            return [self._script.follow(run).rstrip("\n")]
        return []

    def _arguments(
        self, parts: _Tokens, run: Run
    ) -> tuple[list[list[Word]], list[tuple[str, str]]]:
        """Return a statement's arguments, each a list, and its redirections with their files."""
        arguments: list[list[Word]] = []
        outputs: list[tuple[str, str]] = []
        operator, method, is_joined, is_listed = "", "", False, False
        for part, after in pairwise([*parts, _END]):
            if part.text == "(" and is_joined and arguments and method:
                given = self._values(part.inside)
                values = [word.value for word in arguments[-1]]
                arguments[-1] = [*map(Word, powershell_values.of_method(values, method, given))]
                method = ""
                continue
            method = ""
            if after.text == "(" and (call := re.fullmatch(r"(\$\w+)?\.(\w+)", part.text)):
                method = call[2]
                if not call[1]:
                    continue
                part = part._replace(text=call[1])
            if part.kind == TokenKind.REDIRECTION:
                run.redirections.append(Word(part.text))
                operator = "" if "&" in part.text else part.text
            elif part.kind == TokenKind.COMMA:
                is_listed = bool(arguments)
            elif part.kind not in (TokenKind.SPACE, TokenKind.OPERATOR):
                words = self._words(part)
                if operator:
                    run.redirections += words
                    outputs += ((operator, word.value) for word in words)
                elif is_joined and arguments and arguments[-1] and words:
                    left = arguments[-1].pop()
                    is_member = left.value[:1] != "-" and re.fullmatch(r"\.\w+", part.text)
                    if part.text.lower() == ".path":
                        value = left.value
                    elif is_member or part.text[0] in "([":  # A property, a call or an item.
                        value, arguments[-1] = UNKNOWN, []
                    else:
                        value = left.value + words[0].value
                    arguments[-1].append(Word(value, left.shown + words[0].shown))
                elif is_listed:
                    arguments[-1] += words
                else:
                    arguments.append(words)
                operator, is_joined, is_listed = "", True, False
                continue
            is_joined = False
        return arguments, outputs

    def _values(self, parts: _Tokens) -> list[str]:
        """Return the arguments of a method. Each is `UNKNOWN` unless it is one string."""
        groups: list[list[PowerShellToken]] = [[]]
        for part in parts:
            if part.kind == TokenKind.COMMA:
                groups.append([])
            else:
                groups[-1].append(part)
        return [found[0] if len(found) == 1 else UNKNOWN for found in map(self._sequence, groups)]

    def _words(self, part: PowerShellToken) -> list[Word]:
        text = part.text
        if part.kind == TokenKind.GROUP:
            return [Word(value) for value in self._sequence(part.inside)]
        if part.kind == TokenKind.BLOCK:
            if text == "{":
                with self._state.perhaps():
                    self._sequence(part.inside)
            return [Word(UNKNOWN, "{}")]
        if part.kind == TokenKind.BARE:
            if re.fullmatch(r"\$\w+", text):
                return [Word(v, text if UNKNOWN in v else v) for v in self._variable(text[1:])]
            if re.match(r"\$\w+[.\[]", text):  # A property or an item.
                text = re.sub(r"(?i)^\$pwd\.path", "$pwd", text, count=1)
                text = text if text.startswith("$pwd") else UNKNOWN
            text = re.sub(r"^~(?![^/\\])", lambda _: os.path.expanduser("~"), text)
        elif text[0] == "@":
            text = text[text.index("\n") + 1 : -3]
        else:
            text = text[1:-1].replace(text[0] * 2, text[0])
        if part.kind == TokenKind.VERBATIM:
            return [Word(text)]
        value = re.sub(_INSIDE_QUOTES, self._filled, text)
        return [Word(value, text if UNKNOWN in value else value)]

    def _filled(self, found: re.Match[str]) -> str:
        if found[1]:
            return {"n": "\n", "t": "\t", "r": "\r"}.get(found[1], found[1])
        return " ".join(self._variable(found[3])) if found[3] else self.read(found[2])

    def _variable(self, name: str) -> Sequence[str]:
        values = self._state.get("PWD" if name.lower() == "pwd" else name.lower())
        return values if 20 * len(values) + sum(map(len, values)) < 1_000_000 else [UNKNOWN]


def _statements(parts: _Tokens) -> Iterator[tuple[str, _Tokens]]:
    """Yield each command or expression, with the operator before it."""
    statement: list[PowerShellToken] = []
    operator = ";"
    for part in (*parts, _END):
        if part.kind == TokenKind.OPERATOR and part.text != "&":
            if statement:
                yield operator, statement
                operator, statement = part.text.replace("\n", ";"), []
        elif statement or part.kind != TokenKind.SPACE:
            statement.append(part)
            if part.kind == TokenKind.BLOCK and statement[0].text.lower() == "function":
                statement = []


def _loop(parts: _Tokens) -> tuple[str, _Tokens, _Tokens] | None:
    """Return the variable, the values and the body of `foreach ($name in VALUES) { BODY }`."""
    brackets = [part.inside for part in parts if part.inside]
    if len(brackets) < 2:
        return None
    head = [n for n, part in enumerate(brackets[0]) if part.kind != TokenKind.SPACE]
    if len(head) < 3:
        return None
    return brackets[0][head[0]].text[1:].lower(), brackets[0][head[2] :], brackets[1]


def _assignment(parts: _Tokens) -> tuple[str, bool, _Tokens] | None:
    """Return the variable that a statement sets, whether with a plain `=`, and the value."""
    text = ""
    for at, part in enumerate(parts[:3]):
        text += part.text if part.kind in (TokenKind.BARE, TokenKind.SPACE) else UNKNOWN
        if found := re.fullmatch(r"\$([\w:]+)\s*([+-]?)=(\S*)", text):
            rest = [*tokens(found[3]), *parts[at + 1 :]]
            while rest and rest[0].kind == TokenKind.SPACE:
                del rest[0]
            return found[1].lower(), not found[2], rest
    return None
