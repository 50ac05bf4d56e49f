"""Reads and shows Impact's chart: what an agent was given at its start, commit by commit."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from rich.text import Text

from memtui.agents.impact import context_history
from memtui.agents.impact.context_history import ContextHistory
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions, usage
from memtui.store.text.plain import count, tokens
from memtui.tui.views import charts, impact_details
from memtui.tui.views.rows import line
from memtui.tui.widgets.drawings import Drawing


def read(repository: Repository, repo_path: RepoPath, otherwise: Sequence[str]) -> ContextHistory:
    """Return the history for the host that most sessions used, or else for one of `otherwise`."""
    used = Counter(note.host for note in sessions.notes(repository))
    used |= Counter(session.host for session in usage.sessions(repository))
    hosts = [*(host for host, _ in used.most_common()), *otherwise]
    return context_history.read(repository, repo_path.folder, hosts)


def show(pane: Drawing, history: ContextHistory) -> None:
    now = f" · {charts.brief(tokens(history.sizes[-1].total))}" if history.sizes else ""
    title = Text.assemble(f"Tokens at {history.host or 'an agent'}'s start", (now, "muted"))
    note = line(count(len(history.sizes), "change"), "muted")
    pane.caption(title, line("shallow clone", "warning") if history.is_shallow else note)
    pane.show(partial(impact_details.history_chart, history))
