"""Tells exactly which parsed command or MCP tool commits, opens a pull request or releases."""

from collections.abc import Sequence

from memtui.agents.calls import tools
from memtui.agents.calls.arguments import Arguments
from memtui.agents.calls.programs import PROGRAMS, Program, name_of
from memtui.agents.calls.runs import Run
from memtui.store.entries.milestone_commands import COMMANDS
from memtui.store.entries.milestones import Milestone
from memtui.store.light import NamedTuple


class Resemblance(NamedTuple):
    """A command that has a milestone's words."""

    milestone: Milestone
    idle: list[str]
    """The options with which it does nothing of the kind."""
    arguments: Arguments


def of_run(run: Run) -> Milestone | None:
    found = resemblance(run)
    return found.milestone if found and not found.idle else None


def takes_unstaged(runs: Sequence[Run]) -> bool:
    """Whether a commit among these commands may hold changes that are not staged yet."""
    for run in runs:
        name, *rest = [word.value for word in run.forms[-1][:2]] or [""]
        if name_of(name) == "git" and rest in (["add"], ["stage"]):
            return True
        found = resemblance(run)
        is_commit = found and found.milestone == Milestone.COMMIT
        if found and is_commit and (name_of(name) == "jj" or found.arguments.has("-a --all")):
            return True
    return False


def resemblance(run: Run) -> Resemblance | None:
    if not run.forms[-1]:
        return None
    name = name_of(run.forms[-1][0].value)
    # The last form has lost the options before the subcommand, and `--dry-run` may be one.
    words = next(form for form in run.forms if form and name_of(form[0].value) == name)
    own = PROGRAMS.get(name, Program())
    for command, (milestone, valued, idle) in COMMANDS.items():
        program, *wanted = command.split()
        if program != name:
            continue
        # What follows git's `-S` and `-u` is their value, and no row of further options.
        row = Program(valued=f"{own.valued} {own.folder} {valued}", attached="-S -u")
        arguments = Arguments(row, words[1:])
        # `cargo +nightly` chooses a toolchain.
        given = [word.value for word in arguments.operands if word.value[:1] != "+"]
        pairs = zip(wanted, given, strict=False)
        is_it = len(given) >= len(wanted) and all(want in (word, "*") for want, word in pairs)
        if is_it:
            options = f"{idle} -h --help".split()
            used = [name for name in options if set(arguments.values(name)) - {"false"}]
            return Resemblance(Milestone(milestone), used, arguments)
    return None


def of_tool(tool: str) -> Milestone | None:
    is_it = tools.mcp_name(tool.lower(), ("create_pull_request", "create_merge_request"))
    return Milestone.PR if is_it else None
