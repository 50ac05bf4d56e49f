"""Writes sample transcripts, and reads back what was captured."""

import json
from pathlib import Path

from memtui.store.storage import sessions


def claude(*turns, session="s", cwd=""):
    """A turn is the person's words, or a tool's name, arguments, and the error that it gave."""
    rows = []
    for n, turn in enumerate(turns):
        if isinstance(turn, str):
            rows.append(("user", turn))
        else:
            rows.append(
                (
                    "assistant",
                    [{"type": "tool_use", "id": str(n), "name": turn[0], "input": turn[1]}],
                )
            )
            rows.append(
                (
                    "user",
                    [
                        {
                            "type": "tool_result",
                            "tool_use_id": str(n),
                            "content": turn[2],
                            "is_error": bool(turn[2]),
                        }
                    ],
                )
            )
    return [
        {"type": role, "sessionId": session, "cwd": str(cwd), "message": {"content": said}}
        for role, said in rows
    ]


def write(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return str(path)


def captured(repo):
    """Every captured moment, the oldest session's first."""
    repository = repo.store().repository
    notes = reversed(sessions.notes(repository))
    return [moment for note in notes for moment in sessions.moments(repository, note)]


def words(repo):
    """What the person said, and how."""
    return [(m.text, m.via) for m in captured(repo) if m.kind == "person"]


def capture(repo, *turns, session="s"):
    rows = claude(*turns, session=session, cwd=repo.root)
    repo.run("capture", write(repo.root.parent / f"{session}.jsonl", rows))


def learn(repo, *turns, session="s"):
    """Capture a session, and return the proposals that are distilled from it."""
    capture(repo, *turns, session=session)
    return repo.json("distill")


def ran(command, error=""):
    return ("Bash", {"command": command}, error)
