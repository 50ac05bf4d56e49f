"""Runs a host's hooks as that host would, on a scratch repository, and judges the answers."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from memtui.agents.calls.call import Reply, Stage
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host
from memtui.store.errors import explain
from memtui.store.repo import git, layout
from memtui.store.repo.repository import Repository

# Not ASCII, so that a shell that recodes the payload or the answer is found out.
_WORD = "doctor-probe-é"
_FOLDER = "é"


def faults(host: Host, events: Sequence[str]) -> dict[str, str]:
    """Return what is wrong with each event's hook, leaving out those that work."""
    with tempfile.TemporaryDirectory() as folder:
        root = _scratch(folder)
        return {event: fault for event in events if (fault := _try(host, event, root))}


def _scratch(folder: str) -> str:
    """Make a scratch repository with one rule in the folder, and return its root.

    The real store would count the probes as deliveries, and may have no rule to try.
    """
    root = Path(folder, _FOLDER).resolve()
    (root / layout.SCOPES).mkdir(parents=True)
    git.run(Repository(str(root), "", ""), "init", "--quiet", "--template=")
    rule = f"---\ntype: rule\nforbid: {{edit: true}}\n---\n{_WORD}\n"
    (root / layout.SCOPES / "probe.md").write_text(rule, encoding="utf-8")
    return str(root)


def _try(host: Host, event: str, root: str) -> str:
    payload = json.dumps(host.sample(event, root, os.path.join(root, "a.py")), ensure_ascii=False)
    arguments, stdin = host.launch(event, payload, on_windows=sys.platform == "win32")
    try:
        done = subprocess.run(
            arguments, cwd=root, input=stdin.encode(), capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {TIMEOUT_SECONDS} seconds"
    except OSError as error:
        return f"it could not be started ({explain(error)})"
    if done.returncode:
        return f"it ended with status {done.returncode}"
    try:
        answer = json.loads(done.stdout.strip() or b"{}")
    except ValueError:
        return "its answer is not JSON"
    return _judged(host, event, answer)


def _judged(host: Host, event: str, answer: Any) -> str:
    stage = host.stages[event]
    said = next((text for text in _texts(answer) if _WORD in text), "")
    if not said and stage == Stage.BEFORE:
        return "a forbidden edit was not denied"
    if not said and stage in host.speaks_at:
        return "no context came back"
    expected = host.answer(event, Reply(denial=said) if stage == Stage.BEFORE else Reply(said))
    return (
        ""
        if answer == (expected or {})
        else f"its answer is not in a shape that {host.title} reads"
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for inner in value.values():
            yield from _texts(inner)
