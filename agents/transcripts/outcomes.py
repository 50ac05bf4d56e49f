"""Says what is known of how a command ended, and which lines of its output name the error."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from memtui.store.storage.sessions import Result

if TYPE_CHECKING:
    from tree_sitter import Node

# Colours, and the name that a task runner puts before each line of a task.
_DECORATION = re.compile(r"(?m)\x1b\[[0-9;?]*[A-Za-z]|^\[[a-z][\w:-]*\] ")
_STATUS = re.compile(
    r"(?i)(?:exit (?:code|status):? -?\d+|<.*exit code \d+>|Shell cwd was reset.*|\W*"
    r"|(?:Process Group PGID|Signal|Background PIDs): .*|Error: \(none\))"
)
# The forms in which programs report an error, from those that give its cause to mere verdicts.
_FORMS = [
    re.compile(form)
    for form in (
        r"(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?: +\S"
        r"|(?i:error|fatal(?: error)?|panic)(?:\[\w+\])?: +\S"
        r"|[^\s:]+(?::\d+:\d+:|\(\d+,\d+\):) (?!warning|note)\S|vet: \S"
        r"|(?!warning)[^\s:]+:(?: ?(?:line )?\d+:)? (?:.{0,200}: )?(?i:command not found"
        r"|no such file or directory|permission denied|operation not permitted|no matches found)",
        r" *(?:--- FAIL: |FAILED |FAIL +\S|npm (?:ERR!|error) |ERR_\w+ |(?:mise )?ERROR:? )",
        r"FAIL\b|make(?:\[\d+\])?: \*\*\*| *ELIFECYCLE|[= ]*(?:Tests:? +)?[1-9]\d* failed\b",
    )
]
_WORDS = re.compile(r"(?i)\b(?:error|fail|fatal|denied|not found|cannot|no such|unknown|invalid)")
_LAST_LINES = 6
_MOST_PARSED = 20_000
_PREPARING = ("cd", "echo", "printf", "set", "source", ".", "sleep", "pushd", "mkdir")
_RUNNERS = r"pytest|jest|vitest|rspec|tox|nox|phpunit|mocha|ctest|gotestsum|unittest"
_LAUNCHERS = (
    r"go|cargo|make|just|mise|task|p?npm|npx|yarn|bunx?|deno|uvx?|poetry|python[\d.]*"
    r"|bundle|mix|dotnet|swift|mvnw?|gradlew?|rake"
)
_TEST_RUN = re.compile(
    r"(?m)(?:^|[;&|(]) *+(?:\w+=\S*+ +|(?:env|time|timeout \w+) +)*+(?:[\w./-]*/)?"
    rf"(?:{_RUNNERS}|(?:{_LAUNCHERS}) +(?:[^\s;&|]++ +){{0,4}}?(?:{_RUNNERS}|tests?|check))"
    r"(?![\w./])"
)


def is_test_run(command: str) -> bool:
    return bool(_TEST_RUN.search(command))


def known(command: str, reported: Result, output: str) -> tuple[Result, bool]:
    """Return the result that the host's report proves, and whether the output holds an error."""
    if reported == Result.REFUSED:
        return reported, False
    if reported == Result.FAILED:
        # With nothing said, the status may be that of a filter which matched nothing.
        has_error = bool(_best(lines := _lines(output)) or _WORDS.search(output))
        return (
            (reported, bool(lines))
            if has_error or _shows_status(command)
            else (Result.UNKNOWN, False)
        )
    if reported == Result.PASSED and _shows_status(command):
        return reported, False
    return Result.UNKNOWN, bool(_best(_lines(output[-2000:])[-_LAST_LINES:]))


def failure_in(output: str) -> str:
    """Return the line or two of a failed command's output that name the error."""
    lines = _lines(output)
    return _best(lines) or next(filter(_WORDS.search, reversed(lines)), "".join(lines[-1:])).strip()


def _lines(output: str) -> list[str]:
    lines = (line.rstrip()[:1000] for line in _DECORATION.sub("", output).splitlines())
    return [line for line in lines if not _STATUS.fullmatch(line)]


def _best(lines: list[str]) -> str:
    for form in _FORMS:
        for number, line in enumerate(lines):
            if form.match(line):
                goes_on = line.endswith(":") or "--- FAIL" in line
                after = [n for n in lines[number + 1 : number + 2] if goes_on and n[0].isspace()]
                return "\n".join(part.strip() for part in (line, *after))
    return ""


@lru_cache(maxsize=1000)
def _shows_status(command: str) -> bool:
    """Whether the script's exit status is 0 only if all the work in it succeeded."""
    if not re.search(r"[|;\n!]|&(?![&>\d])", command.replace("&&", "").strip()):
        return True
    if len(command) > _MOST_PARSED:
        return False
    from memtui.agents.calls import bash_syntax

    nodes = [n for n in bash_syntax.statements(command, {}) if n.type not in (";", "comment")]
    options = " ".join(bash_syntax.text_of(node) for node in nodes if _program(node) == "set")
    stops, pipes = bool(re.search(r" -\w*e", options)), "pipefail" in options
    is_prepared = stops or all(map(_prepares, nodes[:-1]))
    return bool(nodes) and is_prepared and all(_passes_on(node, pipes) for node in nodes)


def _program(node: "Node") -> str:
    name = node.child_by_field_name("name") if node.type == "command" else None
    return (name.text or b"").decode(errors="replace") if name else ""


def _prepares(node: "Node") -> bool:
    is_setting = node.type in ("variable_assignment", "declaration_command", "unset_command")
    return is_setting or _program(node) in _PREPARING


def _passes_on(node: "Node", pipes: bool) -> bool:
    """Whether a failure anywhere in this statement becomes the statement's own status."""
    if node.type == "redirected_statement":
        return _passes_on(node.children[0], pipes)
    if node.type == "list" or (node.type == "pipeline" and pipes):
        return all(n.type in ("&&", "|", "|&") or _passes_on(n, pipes) for n in node.children)
    if node.type == "subshell":
        return node.named_child_count == 1 and _passes_on(node.named_children[0], pipes)
    is_plain = node.type == "command" and _program(node) not in ("bash", "sh", "zsh", "eval")
    return is_plain or node.type == "test_command" or _prepares(node)
