"""Walks a Bash script in the order in which it would run."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from enum import StrEnum

from memtui.agents.calls import bash_syntax, bash_tests
from memtui.agents.calls.bash_steps import REDIRECTS, BashStep, steps_in
from memtui.agents.calls.bash_syntax import Node, text_of
from memtui.agents.calls.bash_words import Expander
from memtui.agents.calls.running import Script
from memtui.agents.calls.runs import UNKNOWN, Run, Word, locate
from memtui.agents.calls.shell_state import ShellState

_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignments")
_BLOCKS = ("compound_statement", "do_group")
_BRANCHES = ("elif_clause", "else_clause", "case_item")
_CHOICES = ("case_statement", "while_statement", "c_style_for_statement")


class _Jump(StrEnum):
    CONTINUE = "continue"
    BREAK = "break"
    RETURN = "return"
    EXIT = "exit"


class Bash:
    def __init__(self, script: Script, folder: str, arguments: Sequence[Word]) -> None:
        self._script, self._state = script, ShellState(folder)
        self._expand = Expander(self._state.get, self._substitute)
        self._documents: dict[str, tuple[str, bool]] = {}
        self._functions: dict[str, Node] = {}
        self._last: Run | None = None
        self._operator = ";"
        self._succeeded: bool | None = None
        """Whether the last command did, if that is sure."""
        self._jump: _Jump | None = None
        """One that is sure to be taken, and has not landed yet."""
        if arguments:
            self._set_arguments(arguments)

    def read(self, text: str, input: str = UNKNOWN) -> str:
        """Walk a script, and return what it prints."""
        return self._sequence(bash_syntax.statements(text, self._documents), input)

    def _sequence(self, nodes: Sequence[Node], input: str) -> str:
        steps, printed, piped = steps_in(nodes), [], input
        will_run: bool | None = True
        for step, after in zip(steps, [*steps[1:], BashStep(";", None)], strict=False):
            if step.operator in ("&&", "||"):
                is_known = self._succeeded is not None
                will_run = self._succeeded == (step.operator == "&&") if is_known else None
            elif step.operator != "|":
                will_run = True
            if self._jump or will_run is False:
                continue
            if step.operator != ";":
                self._operator = step.operator
            is_apart = step.operator == "|" or after.operator in ("|", "&")
            scope = self._state.perhaps if step.operator == "||" and not will_run else nullcontext
            folder = self._state.folder
            with self._state.subshell() if is_apart else scope():
                piped = self._step(step, piped if step.operator == "|" else input)
            if is_apart or not will_run:
                self._succeeded = self._jump = None
            elif step.is_negated and self._succeeded is not None:
                self._succeeded = not self._succeeded
            is_lost = self._state.folder != folder and after.operator != "&&"
            if is_lost and not self._script.files.is_folder(self._state.folder):
                self._state.set("PWD")  # What follows runs whether or not the `cd` fails.
            if after.operator != "|":
                printed.append(piped)
        return "".join(printed)

    def _step(self, step: BashStep, input: str) -> str:
        node, folder = step.node, self._state.folder
        is_simple = node is None or node.type in (*_SIMPLE, "variable_assignment")
        parts = (
            [] if not (node and is_simple) else node.children if node.type in _SIMPLE else [node]
        )
        run = Run(folder, [], input)
        settings: list[Word] = []
        words: list[Word] = []
        outputs: list[tuple[str, str, Word]] = []
        for part in (*parts, *step.redirects):
            if part.type in REDIRECTS:
                words += self._redirect(part, run, outputs)
            elif part.type == "variable_assignment":
                lasts = node is not None and node.type != "command"
                (words if words else settings).append(self._assign(part, lasts=lasts))
            elif part.type == "subshell":  # As in `time (make)`.
                self._block(part, input)
            elif part.type != "comment":
                words += self._expand.words(part)
        run.forms = [[*settings, *words], words] if settings else [words]
        self._succeeded = None
        printed = "" if is_simple or not node else self._block(node, run.input)
        if run.forms[0] or run.redirections:
            self._script.runs.append(run)
            if self._last:
                self._last.next = (self._operator, run)
            self._last, self._operator = run, ";"
        if words and is_simple:
            printed = self._command(words, run)
        for stream, operator, target in outputs:
            text = printed if stream in ("", "1") else UNKNOWN
            for word in target.expanded(folder) if target.value else ():
                self._script.files.write(locate(folder, word.value), text, append=">>" in operator)
            printed = "" if stream in ("", "1") else printed
        return printed

    def _redirect(self, node: Node, run: Run, outputs: list[tuple[str, str, Word]]) -> list[Word]:
        """Note a redirection, and return the command's words that the grammar put inside it."""
        parts = [child for child in node.children if child.type != "comment"]
        stream = text_of(parts.pop(0)) if parts[0].type == "file_descriptor" else ""
        operator = parts[0].type
        if len(parts) < 2 or operator.endswith("-"):
            return [word for part in parts[1:] for word in self._expand.words(part)]
        target = self._expand.value(parts[1])
        if operator == "<<<":
            run.input, target = target.value + "\n", Word("")
        elif operator == "<" and target.value in self._documents:
            text, is_expanded = self._documents[target.value]
            run.input = self._expand.document(text) if is_expanded else text
            operator, target = "<<", Word("")
        elif operator == "<":
            run.input = self._script.files.read(locate(run.folder, target.value))
        elif operator.endswith("&") and (target.value.isdigit() or UNKNOWN in target.value):
            operator, target = operator + target.shown, Word("")
            outputs.append((stream, operator, target))
        elif ">" in operator:
            outputs.append((stream, operator, target))
        run.redirections += [Word(stream + operator), *([target] if target.value else [])]
        return [word for part in parts[2:] for word in self._expand.words(part)]

    def _assign(self, node: Node, *, lasts: bool) -> Word:
        name, sign, *rest = node.children
        if rest and rest[0].type == "array":
            items = [word for item in rest[0].named_children for word in self._expand.words(item)]
            values = [w.value for word in items for w in word.expanded(self._state.folder)]
            word = Word(" ".join(values) + " ")
        else:
            word = self._expand.value(rest[0]) if rest else Word("")
            values = [word.value]
        if lasts:
            if sign.type == "+=":
                old = self._state.get(text_of(name))
                is_list = rest and rest[0].type == "array"
                values = [*old, *values] if is_list else ["".join([*old, *values])]
            is_plain = name.type == "variable_name"
            self._state.set(text_of(name).partition("[")[0], values if is_plain else [UNKNOWN])
        return Word(f"{text_of(name)}={word.value}", f"{text_of(name)}={word.shown}")

    def _command(self, words: list[Word], run: Run) -> str:
        while (
            len(words) > 1 and words[0].value in ("builtin", "command") and words[1].value == "cd"
        ):
            words = words[1:]
        name, state = words[0].value, self._state
        operands = [w for w in words[1:] if w.value == "-" or not w.value.startswith("-")]
        if name in self._functions and not self._script.is_long:
            body = self._functions.pop(name)  # Or one that calls itself would never end.
            outer = [Word(value) for value in (UNKNOWN, *state.get("@"))]
            self._set_arguments(words)
            printed = self._block(body, run.input)
            self._set_arguments(outer)
            self._functions[name] = body
            self._jump = self._jump if self._jump == _Jump.EXIT else None
            return printed
        if name in ("cd", "pushd"):
            found = operands[0].expanded(state.folder) if operands else []
            target = found[0].value if len(found) == 1 else UNKNOWN
            (state.enter if name == "cd" else state.push)(target)
        elif name in tuple(_Jump):
            is_far = name in (_Jump.CONTINUE, _Jump.BREAK) and operands
            self._jump = None if is_far else _Jump(name)
        elif name == "test":
            self._succeeded = bash_tests.decide(words[1:], self._script, run.folder)
        elif name == "popd":
            state.pop()
        elif name == "pwd":
            return state.folder + "\n"
        elif name == "eval":
            self._last = None
            return self.read(" ".join(word.value for word in words[1:]), run.input)
        elif name == "trap" and operands:
            self._substitute(operands[0].value)
        elif name in ("read", "unset", "mapfile", "readarray", "getopts"):
            for word in operands:
                state.set(word.value)
        elif name in ("shift", "set"):
            self._set_arguments([Word(UNKNOWN)] * 2)
        elif name not in ("export", "local", "declare", ":", "true"):
            return self._script.follow(run)
        return ""

    def _set_arguments(self, words: Sequence[Word]) -> None:
        values = [word.value for word in words]
        self._state.set("@", values[1:])
        for number, value in enumerate([*values, *[UNKNOWN] * 10][:10]):
            self._state.set(str(number), [value])

    def _block(self, node: Node, input: str) -> str:
        children, state = node.children, self._state
        if node.type == "subshell":
            with state.subshell():
                printed = self._sequence(children, input)
            self._jump = None
            return printed
        if node.type == "test_command":
            words = list(bash_tests.words_of(children[1:-1], self._expand))
            has_globs = children[0].type == "[["
            holds = bash_tests.decide(words, self._script, state.folder, has_globs=has_globs)
            self._succeeded = holds if children[0].type in ("[", "[[") else None
            return ""
        if node.type == "if_statement":
            return self._if(children, input)
        if node.type == "case_statement" and (taken := self._case(node)) is not None:
            return self._sequence(taken, input)
        if node.type in _BLOCKS and children[0].type != "((":
            return self._sequence(children, input)
        if node.type == "for_statement":
            typed = node.children_by_field_name("value")
            words = [word for item in typed for word in self._expand.words(item)]
            values = [found.value for word in words for found in word.expanded(state.folder)]
            return self._loop(text_of(children[1]), values, children[-1], input)
        if node.type == "while_statement" and (variable := _read_by(node)) and UNKNOWN not in input:
            return self._loop(variable, input.splitlines(), children[-1], "")
        if node.type in _CHOICES:
            own = [child for child in children if child.type not in _BRANCHES]
            branches = (own, *(child.children for child in children if child.type in _BRANCHES))
            return self._any_of(branches, input)
        if node.type == "function_definition":
            name, body = (node.child_by_field_name(field) for field in ("name", "body"))
            if name and body:
                self._functions[text_of(name)] = body
        elif node.type == "command_substitution":
            self._expand.value(node)
        else:
            self._expand.run_inside(node)
        return ""

    def _if(self, nodes: Sequence[Node], input: str) -> str:
        """Walk the branch that an `if` takes, or every branch that it may take."""
        own = [node for node in nodes if node.type not in _BRANCHES]
        clauses = [own, *(node.children for node in nodes if node.type in _BRANCHES)]
        possible: list[Sequence[Node]] = []
        for clause in clauses:
            then = next((at for at, node in enumerate(clause) if node.type == "then"), 0)
            self._succeeded = True  # An `else` has no condition.
            self._sequence(clause[:then], input)
            if self._succeeded and not possible:
                self._succeeded = None
                return self._sequence(clause[then:], input)
            if self._succeeded is not False:
                possible.append(clause[then:])
            if self._succeeded:
                break
        return self._any_of(possible, input)

    def _case(self, node: Node) -> Sequence[Node] | None:
        """Return the commands that a `case` runs, or None if that cannot be told."""
        subject = node.child_by_field_name("value")
        items = [child for child in node.children if child.type == "case_item"]
        if not subject or any(item.children[-1].type in (";&", ";;&") for item in items):
            return None
        value = self._expand.value(subject).value
        for item in items:
            typed = item.children_by_field_name("value")
            fits = bash_tests.fits(value, list(bash_tests.words_of(typed, self._expand)))
            if fits is not False:
                start = [child.type for child in item.children].index(")")
                return item.children[start:] if fits else None
        return []

    def _any_of(self, branches: Sequence[Sequence[Node]], input: str) -> str:
        printed = ""
        for branch in self._state.one_of(branches):
            printed += self._sequence(branch, input)
            self._jump = None
        self._succeeded = None
        return printed

    def _loop(self, name: str, values: list[str], body: Node, input: str) -> str:
        printed = []
        for value in values or [UNKNOWN]:
            is_last = self._script.is_long
            self._script.turns += 1
            self._state.set(name, [UNKNOWN if is_last else value])
            printed.append(self._block(body, input))
            jump, self._succeeded = self._jump, None
            if jump in (_Jump.CONTINUE, _Jump.BREAK) or UNKNOWN in value:
                self._jump = None
            if is_last or self._jump or jump == _Jump.BREAK:
                break
        return "".join(printed)

    def _substitute(self, commands: Sequence[Node] | str) -> tuple[str, str]:
        outer, first = (self._last, self._operator), len(self._script.runs)
        self._last = None
        with self._state.subshell():
            if isinstance(commands, str):
                printed = self.read(commands)
            else:
                printed = self._sequence(commands, UNKNOWN)
        self._last, self._operator = outer
        self._succeeded = self._jump = None
        inner = self._script.runs[first : first + 1]
        is_read = any(node.type == "file_redirect" for node in commands if isinstance(node, Node))
        shown = inner[0].spelled(inner[0].forms[0])[:200] if inner else ""
        return UNKNOWN if is_read else printed, shown


def _read_by(loop: Node) -> str:
    """Return the variable of a loop that begins `while read NAME`, or ""."""
    found = re.fullmatch(
        r"(?:IFS= )?read(?: -r| -d (?:''|\$'\\0'))* (\w+)", text_of(loop.children[1])
    )
    return found[1] if found else ""
