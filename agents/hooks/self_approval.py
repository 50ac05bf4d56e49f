"""Keeps an agent from changing approved memory, and from reading what nobody has approved.

This stops accidents. Against a determined agent, the boundary is code review.
"""

from collections.abc import Sequence

from memtui.agents.calls.call import Touch
from memtui.store.entries.kinds import SHARED, Status
from memtui.store.errors import Refusal
from memtui.store.light import TYPE_CHECKING, suppress
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath

if TYPE_CHECKING:
    from memtui.agents.calls.runs import Run

CURATING = (
    "token",
    *("add", "approve", "reject", "archive", "restore"),
    *("rescope", "confirm", "edit", "cut", "merge", "undo", "redo", "uninstall"),
    *("share", "offer", "withdraw"),
    *("fetch", "use", "dismiss"),
)
_CURATING_OPTIONS = ("--apply", "--remove-originals", "--to", "--keep-secret")
_UNAPPROVED = (Status.PROPOSED, Status.REJECTED, Status.SET_ASIDE, Status.WITHHELD, SHARED)
_PROPOSE = (
    "Only a person changes approved memory. Suggest it instead, with the `propose` tool or "
    '`memtui propose "TEXT" --scope PATH`; add `--supersedes ID` to replace an entry.'
)
_ACCESS = "Only a person decides who can reach the team's memory, and which server agents ask."
_SERVING_OPTIONS = ("--http", "--server")
_SOURCES = "Only a person adds, updates or removes a source. `memtui source list` names them."
_PERSONAL = "Only a person exports or copies their own entries. `memtui slice` prints them."
_BUDGET = "Only a person has memtui call their agent, which spends their model budget."
_OUTSIDE = "The text outside the block is free to edit."
_UNREAD = (
    "That would print text that no person has approved, which agents do not read. "
    "`memtui search`, `memtui slice` and `memtui list` give the approved entries."
)


def refusal(touched: Sequence[tuple[Touch, RepoPath]], runs: Sequence["Run"]) -> tuple[str, str]:
    """Return what a call with these writes and commands may not do, and why. Or two of ""."""
    from memtui.agents.hooks import synced_block

    for touch, repo_path in touched:
        if touch.writes and is_guarded(repo_path.path):
            return f"Changing {repo_path.path}", _PROPOSE
        if touch.writes and synced_block.is_changed_by(touch, repo_path.path):
            return f"Changing memtui's block in {repo_path.path}", f"{_PROPOSE} {_OUTSIDE}"
    for run in runs:
        if reason := _by_command(run):
            # Its arguments stay out of the usage record, as they may be a secret.
            return f"Running `memtui {run.forms[-1][1].shown}`", reason
    return "", ""


def for_personal(path: str) -> tuple[str, str]:
    """Return the refusal of a write among the person's own entries."""
    return f"Changing {path}", f"{_PROPOSE} With `--mine`, it is for this person alone."


def is_guarded(path: str) -> bool:
    """Whether only a person may write to this path of the repository."""
    path = path.lower()
    is_ours = pathname.within(path, layout.MEMORY) or pathname.within(path, layout.PRIVATE)
    return is_ours and not path.startswith((f"{layout.SHARED}/", f"{layout.LOG}/"))


def _by_command(run: "Run") -> str:
    from memtui.agents.calls.arguments import Arguments
    from memtui.agents.calls.programs import Program, name_of

    words = run.forms[-1]  # The table has taken `-C` away.
    if len(words) < 2 or name_of(words[0].value) != "memtui":
        return ""
    command = words[1].value
    valued = "--status --why --reason --title --text --ruled-out --to --origin"
    arguments = Arguments(Program(valued=valued), words[2:])
    if command.startswith("-") or arguments.has("-h --help"):
        return ""
    if command == "token" or any(name in _SERVING_OPTIONS for name, _ in arguments.options):
        return _ACCESS
    if command in CURATING or any(name in _CURATING_OPTIONS for name, _ in arguments.options):
        return "" if command == "sync" and arguments.has("--dry-run --check") else _PROPOSE
    if command in ("check", "eval") and any(name == "--agent" for name, _ in arguments.options):
        return _BUDGET
    if arguments.has("--with-mine") or (
        command == "export" and "mine" in arguments.values("--origin")
    ):
        return _PERSONAL
    if command == "source":  # Even a dry run prints text that nobody here has approved.
        return "" if [word.value for word in arguments.operands] in ([], ["list"]) else _SOURCES
    if command in ("show", "history"):
        is_unread = arguments.has("--shared") or any(
            _is_unapproved(word.value, run.folder) for word in arguments.operands
        )
    elif command == "list":
        is_unread = any(status in _UNAPPROVED for status in arguments.values("--status")[-1:])
    else:
        is_unread = command == "distill" or (command == "import" and arguments.has("--json"))
    return _UNREAD if is_unread else ""


def _is_unapproved(id: str, folder: str) -> bool:
    """Whether `memtui show` would find a proposal or an offer by this name."""
    from memtui.agents.calls.runs import UNKNOWN
    from memtui.store.api import Memory

    if UNKNOWN not in id + folder:
        with suppress(Refusal):
            memory = Memory.open(folder)
            with suppress(Refusal):
                return memory.get(id).status in _UNAPPROVED
            return memory.team.find(id) is not None
    return False
