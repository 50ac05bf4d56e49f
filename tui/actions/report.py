"""The actions that copy the Markdown report for the team, or write it to a file."""

import os
from collections.abc import Callable

from memtui.agents.impact import measuring, report
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.text.plain import write_file
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Ask

_FILE = "memory-report.md"


def copy(performer: Performer, repo_path: RepoPath, since: str) -> None:
    _count(performer, repo_path, since, lambda text: performer.copy(text, "the report"))


def write(performer: Performer, repo_path: RepoPath, since: str) -> None:
    def ask(text: str) -> None:
        def save(name: str) -> None:
            write_file(path := _new_file(name), text)
            performer.say(f"Wrote the report to {path}.", "")

        performer.open(Ask("Write the report to…", _FILE, save, _new_file))

    _count(performer, repo_path, since, ask)


def _count(
    performer: Performer, repo_path: RepoPath, since: str, then: Callable[[str], object]
) -> None:
    """Count again, since the tab's figures take in personal entries and the team's must not."""

    def markdown() -> str:
        impact = measuring.measure(performer.workspace.memory, repo_path, since=since)
        if not impact.sessions:
            raise Refusal("there is no session to report on; D captures them")
        return report.as_markdown(impact, repo_path.path, measuring.first_day(since))

    performer.wait_for("Counting", markdown, then)


def _new_file(name: str) -> str:
    path = os.path.abspath(os.path.expanduser(name.strip() or _FILE))
    if os.path.lexists(path):
        raise Refusal(f"{path} exists; choose another name")
    return path
